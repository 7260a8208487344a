#include "tuner/workers/kernel_cache.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <vector>
#include "tuner/workers/descriptor.h"

namespace gemmtune {
namespace {

namespace fs = std::filesystem;

struct Entry {
  fs::path path;
  fs::file_time_type used = fs::file_time_type::min();
  std::uintmax_t bytes = 0;
};

Entry entry_at(const fs::path& path) {
  Entry entry{path};
  const auto add = [&](const fs::directory_entry& file) {
    if (!file.is_regular_file()) return;
    entry.bytes += file.file_size();
    entry.used = std::max(entry.used, file.last_write_time());
  };
  add(fs::directory_entry(path));
  if (is_directory(path)) std::ranges::for_each(fs::recursive_directory_iterator(path), add);
  return entry;
}

fs::path from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

fs::path kernel_cache_folder() {
  if (auto own = from_environment("GEMMTUNE_CACHE"); !own.empty()) return own;
  const fs::path shared = from_environment("XDG_CACHE_HOME");
  return (shared.empty() ? from_environment("HOME") / ".cache" : shared) / "gemmtune";
}

std::string use_kernel_cache() {
  const char* setting = from_environment("POCL_CACHE_DIR").empty() ? "GEMMTUNE_CACHE" : "POCL_CACHE_DIR";
  setenv("POCL_CACHE_DIR", (kernel_cache_folder() / "pocl").c_str(), 0);
  setenv("CUDA_CACHE_PATH", (kernel_cache_folder() / "nvidia").c_str(), 0);
  setenv("CUDA_CACHE_MAXSIZE", std::to_string(kKernelCacheBytes).c_str(), 0);
  const fs::path folder = from_environment("POCL_CACHE_DIR");
  std::error_code error;
  create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (!error) return {};
  return fmt::format(
      "the kernel cache {} cannot be written ({}), and without it PoCL shows no device. Set {} to a folder "
      "that you can write",
      folder.string(), error.message(), setting);
}

void trim_kernel_cache(const fs::path& folder, std::uintmax_t bound) {
  try {
    // PoCL keeps each program two folders down, and what a killed build leaves behind at the top.
    std::vector<Entry> entries;
    for (const auto& top : fs::directory_iterator(folder / "pocl")) {
      if (!top.is_directory()) {
        entries.push_back(entry_at(top));
        continue;
      }
      for (const auto& program : fs::directory_iterator(top)) entries.push_back(entry_at(program));
    }
    std::ranges::sort(entries, std::greater(), &Entry::used);
    std::uintmax_t total = 0;
    for (const Entry& entry : entries) {
      total += entry.bytes;
      if (total > bound) remove_all(entry.path);
    }
  } catch (const fs::filesystem_error&) {
    // There is no cache yet, or another run is changing it; the next trim makes up for this one.
  }
}

EmptyCache::EmptyCache() : path_(from_environment("POCL_CACHE_DIR") / "cold-XXXXXX") {
  checked(mkdtemp(path_.data()) == nullptr ? -1 : 0, "make an empty kernel cache");
}

EmptyCache::~EmptyCache() {
  std::error_code left_for_the_next_trim;
  fs::remove_all(path_, left_for_the_next_trim);
}

void point_drivers_at(const std::string& folder) {
  for (const char* name :
       {"POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR", "MESA_SHADER_CACHE_DIR", "AMD_COMGR_CACHE_DIR"}) {
    setenv(name, folder.c_str(), 1);
  }
}

}  // namespace gemmtune
