#pragma once

#include <optional>
#include <set>

#include "results/standings.h"
#include "tuner/tuning/contest.h"

namespace gemmtune {

struct Past {
  std::set<std::string> passed;  ///< The candidates that were correct.
  std::optional<Timed> winner;
  bool settled = false;  ///< Its last final came after all its searching.
};

/// Gives a contest the stored results that still hold: the fresh ones, less those that wider limits would retry.
/// It leaves out those from before the time stamp `since`.
Past resume(Contest& contest, const Standing& standing, const Limits& limits, const std::string& since);

}  // namespace gemmtune
