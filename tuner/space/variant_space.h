#pragma once

#include <map>
#include <string>
#include <vector>

#include "tuner/core/device.h"
#include "tuner/space/applicability.h"
#include "tuner/space/space.h"

namespace gemmtune {

/// Values that replace a manifest's, by parameter name.
using Overrides = std::map<std::string, std::vector<std::int64_t>>;

struct Refusal {
  Configuration configuration;
  std::string reason;
};

/// What one variant offers for one problem on one device.
struct VariantSpace {
  Space space;                   ///< What a search explores.
  Space allowed;                 ///< What can run: the same without the manifest's `focus`.
  std::vector<Point> starts;     ///< The default first. Empty if nothing can run.
  std::vector<Point> named;      ///< One for each combination of the values that the user named.
  std::vector<Refusal> refused;  ///< The default or named combinations that cannot run.
  bool may_hide_starts = false;  ///< None was found, but the space is too large to be sure.
};

/// Whether the kernel is worth trying when the user names no variant.
bool suits(const Manifest& manifest, const Problem& problem, const Device& device);

VariantSpace variant_space(const Manifest& manifest, const Problem& problem, const Device& device,
                           const Overrides& overrides);

/// The configuration with each combination of the adaptable values that ask for another program, such as its tile's
/// sizes. The other parameters change as little as the space allows, and a combination that it rules out is left out.
std::vector<Point> adapted_programs(const Manifest& manifest, const Space& space, const Configuration& configuration);

}  // namespace gemmtune
