#pragma once

#include <optional>
#include <vector>

#include "tuner/tuning/problem_search.h"

namespace gemmtune {

/// The time that the host's libraries may still take in a run on GPUs, where they are only rivals.
class HostAllowance {
 public:
  HostAllowance(const std::vector<Device>& devices, const Settings& settings);

  /// The time left for this search, which is one of its problem's `searches`. Nothing if there is no limit: the
  /// search is a device's, its row names its variants, or no device has an answer.
  [[nodiscard]] std::optional<Seconds> left_for(const ProblemSearch& search,
                                                const std::vector<ProblemSearch*>& searches) const;

  void charge(const Outcome& outcome);

 private:
  std::optional<Seconds> left_;
};

}  // namespace gemmtune
