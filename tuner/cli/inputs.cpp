#include "tuner/cli/inputs.h"

#include <set>
#include <utility>

#include "tuner/core/errors.h"
#include "tuner/core/files.h"
#include "tuner/space/manifest/kernel_files.h"

namespace gemmtune {
namespace {

namespace fs = std::filesystem;

/// The files that a stored variant is made of, by its manifest as it is now and as it was measured.
std::set<fs::path> files_of(const Variant& stored) {
  std::set<fs::path> files{stored.path};
  if (stored.kind != VariantKind::kernel) return files;
  const auto load = [](const fs::path& manifest, const FileReader& read) {
    try {
      load_kernel(manifest, read);
    } catch (const InputError&) {
      // A kernel that is being edited may not load. Its files up to the mistake are noted all the same.
    }
  };
  load(stored.path, [&](const fs::path& path) { return read_file(*files.insert(path).first); });
  // A T1 file is stored as TOML. A file that is gone must not hide those after it.
  const fs::path as_measured = stored.path + ".toml";
  load(as_measured, [&](const fs::path& path) {
    if (path == as_measured) return stored.manifest_text;
    std::error_code absent;
    return is_regular_file(path, absent) ? read_file(*files.insert(path).first) : std::string();
  });
  return files;
}

}  // namespace

std::vector<Input> inputs_of(const Arguments& arguments, const std::vector<const Snapshot*>& snapshots) {
  std::vector<Input> inputs;
  for (const char* option : kDatabaseOptions) {
    if (arguments.has(option)) inputs.push_back({arguments.text(option), fmt::format("the database of {}", option)});
  }
  for (const std::string& sweep : arguments.list("--sweep")) inputs.push_back({sweep, "the file of --sweep"});
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const Snapshot* snapshot : snapshots) {
    for (const auto& [hash, variant] : snapshot->variants) {
      if (variant->path.empty() || !seen.emplace(variant->path, variant->manifest_text).second) continue;
      for (const fs::path& file : files_of(*variant)) {
        if (std::error_code absent; exists(file, absent))
          inputs.push_back({file, fmt::format("a file of the variant '{}'", variant->name)});
      }
    }
  }
  return inputs;
}

}  // namespace gemmtune
