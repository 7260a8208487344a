#pragma once

#include "results/leaderboard.h"

namespace gemmtune {

/// A rival's best time over a row's; empty where that rival has none.
struct Speedups {
  std::optional<double> naive;
  std::optional<double> clblast;
  std::optional<double> vendor;
};

/// The leaders that a row is compared with: those of its own device, and those of its machine's host.
class Baselines {
 public:
  explicit Baselines(const std::vector<Leaderboard>& leaderboards);

  [[nodiscard]] std::vector<const Row*> beside(const Row& row) const;
  [[nodiscard]] Speedups speedups(const Row& row) const;

 private:
  std::map<std::pair<const StoredProblem*, std::string_view>, std::vector<const Row*>> leaders_;  ///< By machine.
};

}  // namespace gemmtune
