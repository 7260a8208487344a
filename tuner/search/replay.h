#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuner/search/strategy.h"

namespace gemmtune {

/// A whole space with the time of each point, to stand in for a device.
struct Recording {
  std::vector<Parameter> parameters;
  std::map<Point, std::optional<Seconds>> times;  ///< No time marks a failure.
};

struct ReplayResult {
  double fraction_of_optimum = 0;
  Seconds time_per_choice{};
};

/// One search of `evaluations` points. The prior's fastest points are suggested, as a warm start's would be.
ReplayResult replay(const Recording& recording, const Recording& prior, StrategyKind kind, std::size_t evaluations,
                    std::uint64_t seed);

}  // namespace gemmtune
