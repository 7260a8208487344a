#include "report/exports/source_files.h"

#include <algorithm>

#include "tuner/core/errors.h"
#include "tuner/core/files.h"
#include "tuner/core/text.h"
#include "tuner/space/expression/tokens.h"

namespace gemmtune {
namespace {

namespace fs = std::filesystem;

/// Version control may change the line ends, so they do not count.
std::string checksum_line(std::string text) {
  std::erase(text, '\r');
  return fmt::format("/* Exported by gemmtune. Checksum of the rest: {} */", fingerprint(text));
}

std::string with_checksum(const std::string& text) { return checksum_line(text) + '\n' + text; }

bool is_unedited(std::string_view file) {
  return file.starts_with(checksum_line(std::string(file.substr(file.find('\n') + 1))));
}

/// Release 1 wrote no checksums.
bool is_release_1_header(std::string_view file) {
  const std::string_view first_line = file.substr(0, file.find('\n'));
  return first_line.starts_with("/* The tuned kernel in ") &&
         first_line.find("written by `gemmtune export --as source`") != std::string_view::npos;
}

bool is_release_1_source(std::string_view file, const fs::path& header) {
  std::error_code absent;
  return file.starts_with("#line 1 \"") && is_regular_file(header, absent) && is_release_1_header(read_file(header));
}

}  // namespace

std::vector<Output> source_outputs(const SourceExport& exported, const fs::path& out,
                                   const std::set<std::string>& known_sources) {
  const fs::path path = out.extension() == ".cl" || out.extension() == ".h" ? out : out / "tuned_gemm.cl";
  std::string name = path.stem();
  std::ranges::replace(name, '-', '_');
  if (!is_identifier(name))
    throw InputError("--out: '{}' starts the header's C names, so it needs letters, digits and _", name);
  const fs::path header = fs::path(path).replace_extension(".h");
  const auto is_our_source = [header, known_sources](std::string_view file) {
    return is_unedited(file) || is_release_1_source(file, header) || known_sources.contains(std::string(file));
  };
  const auto is_our_header = [](std::string_view file) { return is_unedited(file) || is_release_1_header(file); };
  std::vector<Output> outputs{
      {fs::path(path).replace_extension(".cl"), is_our_source, with_checksum(source_program(exported))},
      {header, is_our_header, with_checksum(source_header(exported, name))}};
  for (Output& output : outputs) {
    if (output.path == out) output.is_ours = nullptr;
  }
  return outputs;
}

}  // namespace gemmtune
