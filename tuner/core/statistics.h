#pragma once

#include <span>

#include "tuner/core/time.h"

namespace gemmtune {

/// A median with its 95% confidence interval.
struct Estimate {
  Seconds median{};
  Seconds low{};
  Seconds high{};
};

/// The interval comes from order statistics, so it assumes no distribution. Under six samples it is their range.
Estimate estimate(std::span<const Seconds> samples);

/// Whether there are enough samples for a true interval, and it lies within 1% of the median.
bool is_tight(std::span<const Seconds> samples);

/// Whether the evidence cannot order the two: their intervals overlap, or they differ by under 1%.
bool is_tie(const Estimate& first, const Estimate& second);

double geometric_mean(std::span<const double> values);

}  // namespace gemmtune
