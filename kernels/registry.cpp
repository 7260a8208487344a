#include "kernels/registry.h"

#include "embedded/kernel_files.h"
#include "tuner/space/manifest/kernel_files.h"

namespace gemmtune {

const std::vector<SharedVariant>& built_in_kernels() {
  static const std::vector<SharedVariant> kernels = [] {
    const auto read = [](const std::filesystem::path& path) { return std::string(kernel_files().at(path)); };
    std::vector<SharedVariant> loaded;
    for (const auto& [name, text] : kernel_files()) {
      if (name.ends_with(".toml") && !name.ends_with(".inc.toml"))
        loaded.push_back(std::make_shared<const Variant>(load_kernel(name, read)));
    }
    return loaded;
  }();
  return kernels;
}

}  // namespace gemmtune
