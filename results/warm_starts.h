#pragma once

#include <string>
#include <vector>

#include "results/leaderboard.h"

namespace gemmtune {

/// A candidate that did well on some problem and device.
struct WarmStart {
  std::string device;
  Problem problem;
  std::string variant;
  Configuration configuration;
  int place = 0;      ///< 0 for the variant's best.
  bool wins = false;  ///< In a reference table, it is the first kernel of its problem.
};

/// The best few of each variant in each leaderboard.
std::vector<WarmStart> warm_starts_in(const std::vector<Leaderboard>& leaderboards);

/// The rows of the tables in results/reference/, which are part of the program.
std::vector<WarmStart> reference_warm_starts();

}  // namespace gemmtune
