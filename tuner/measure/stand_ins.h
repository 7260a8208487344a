#pragma once

#include <vector>

#include "tuner/measure/inputs.h"

/// Problems that are run in the place of a task's own.
namespace gemmtune {

/// Sizes are cut to about this for the smallest trial. What is left over stays, so that alignment does.
inline constexpr std::int64_t kSmallestTrial = 128;

/// The problem with no size far above `size`, and each size and padding the same modulo kSmallestTrial.
Problem shrunk(const Problem& problem, std::int64_t size);

/// One of the further checks of an emulated precision.
struct AccuracyCheck {
  InputKind kind;
  std::vector<Problem> problems;  ///< The first that the candidate supports is used.
};

/// Empty for any other precision.
std::vector<AccuracyCheck> accuracy_checks(const Problem& problem);

}  // namespace gemmtune
