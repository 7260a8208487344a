#pragma once

#include <string>
#include <vector>

#include "results/leaderboard.h"

/// What a device's kernels gain over each library on a whole weighted workload.
namespace gemmtune {

struct WeightedProblem {
  const Problem* problem = nullptr;
  double weight = 1;
};

struct LibraryGain {
  std::string library;
  bool on_host = false;
  Seconds own_time{};  ///< The sum of weight times time over the problems that count.
  Seconds library_time{};
  std::size_t measured = 0;   ///< The problems that have both times.
  std::size_t estimated = 0;  ///< Those that take both from the nearest such problem, scaled by their operations.
  std::size_t left_out = 0;   ///< Those that either side failed, or whose precision has no pair of times at all.
};

/// Compares each problem's best kernel on the device with each library, those of the device first and then the host's.
/// The leaderboards need not cover the workload.
std::vector<LibraryGain> library_gains(const std::vector<Leaderboard>& leaderboards, const StoredDevice& device,
                                       const std::vector<WeightedProblem>& workload);

}  // namespace gemmtune
