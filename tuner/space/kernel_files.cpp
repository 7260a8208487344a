#include "tuner/space/kernel_files.h"

#include <set>
#include <sstream>

#include "tuner/space/files.h"
#include "tuner/space/manifest.h"
#include "tuner/space/t1.h"

namespace gemmtune {
namespace {

namespace fs = std::filesystem;

/// The file that a line includes; empty for any other line.
std::string included_by(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#') || !trim(line.substr(1)).starts_with("include")) return {};
  const auto pieces = split(line, '"');
  return pieces.size() >= 3 ? pieces[1] : "";
}

std::string with_includes(const fs::path& path, const FileReader& read, std::set<fs::path> open) {
  if (!open.insert(path.lexically_normal()).second) throw InputError("{} includes itself", path.string());
  std::string text = read(path);
  if (text.find('\0') != std::string::npos) throw InputError("{} is not UTF-8 text; save it as UTF-8", path.string());
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  std::erase(text, '\r');
  // The #line marks make a compiler's messages point into the files as they were written.
  const auto mark = [&](int number) { return fmt::format("#line {} {:?}\n", number, path.filename().string()); };
  std::string result = mark(1);
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const std::string file = included_by(line);
    result += file.empty() ? line + "\n" : with_includes(path.parent_path() / file, read, open) + mark(number + 1);
  }
  return result;
}

}  // namespace

Variant load_kernel(const fs::path& manifest, const FileReader& read) {
  Variant variant;
  variant.manifest = manifest.extension() == ".json" ? read_t1(read(manifest), manifest).manifest : read(manifest);
  const Manifest parsed = parse_manifest(variant.manifest, manifest.string());
  std::erase(variant.manifest, '\r');
  variant.name = parsed.name;
  variant.baseline = parsed.baseline;
  variant.source = with_includes(manifest.parent_path() / parsed.source, read, {});
  if (!parsed.reference_source.empty()) {
    variant.files[parsed.reference_source] = with_includes(manifest.parent_path() / parsed.reference_source, read, {});
  }
  if (parsed.general) {
    variant.family = parsed.general->family;
    for (const BufferForm& buffer : parsed.general->buffers) {
      for (const std::string& file : {buffer.initial.file, buffer.expected.file}) {
        if (!file.empty()) variant.files[file] = read(manifest.parent_path() / file);
      }
      variant.checks_itself |= buffer.role == Role::output && buffer.expected.kind == Contents::Kind::none &&
                               parsed.reference_launches.empty();
    }
  }
  std::string all = variant.manifest + '\0' + variant.source;
  std::size_t file_bytes = 0;
  for (const auto& file : variant.files) {
    all += fingerprint(file.second);
    file_bytes += file.second.size();
  }
  // They travel with each task, and are stored with each version of the kernel.
  constexpr std::size_t kMostFileMib = 256;
  if (file_bytes > kMostFileMib << 20U)
    throw InputError("{}: its data files hold over {} MiB", manifest.string(), kMostFileMib);
  variant.hash = fingerprint(all);
  return variant;
}

Variant load_kernel(const fs::path& manifest) {
  Variant variant = load_kernel(manifest, read_file);
  variant.path = fs::absolute(manifest).lexically_normal();
  variant.given = true;
  return variant;
}

}  // namespace gemmtune
