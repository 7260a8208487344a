#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

/// The drivers' disk caches of compiled kernels, kept in one folder of gemmtune's so that they can have a bound.
namespace gemmtune {

inline constexpr std::uintmax_t kKernelCacheBytes = std::uintmax_t{1} << 30U;

/// $GEMMTUNE_CACHE, or else gemmtune/ in the user's cache folder.
std::filesystem::path kernel_cache_folder();

/// Points later workers' drivers there, unless the user has pointed them elsewhere.
/// Returns why PoCL's cache cannot be written, and how to mend that; empty if it can.
std::string use_kernel_cache();

/// Removes the least recently used of PoCL's programs until the rest fit. NVIDIA's driver keeps to the bound itself.
void trim_kernel_cache(const std::filesystem::path& folder = kernel_cache_folder(),
                       std::uintmax_t bound = kKernelCacheBytes);

/// A new folder within PoCL's cache that goes with the object.
class EmptyCache {
 public:
  EmptyCache();
  EmptyCache(const EmptyCache&) = delete;
  EmptyCache& operator=(const EmptyCache&) = delete;
  ~EmptyCache();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Makes the drivers that this process has not yet loaded keep their caches in the folder.
void point_drivers_at(const std::string& folder);

}  // namespace gemmtune
