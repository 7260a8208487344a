#pragma once

#include <optional>

#include "results/standings.h"
#include "tuner/tuning/contest.h"

namespace gemmtune {

struct Past {
  std::optional<Timed> winner;
  bool settled = false;  ///< Its last final came after all its searching.
};

/// Gives a contest the stored results that still hold: the fresh ones, less those that wider limits would retry.
Past resume(Contest& contest, const Standing& standing, const Limits& limits);

}  // namespace gemmtune
