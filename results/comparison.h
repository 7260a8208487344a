#pragma once

#include <optional>
#include <vector>
#include "results/leaderboard.h"

namespace gemmtune {

enum class Verdict { same, faster, slower, unsure, failing, missing, added };

template <>
struct Names<Verdict> {
  static constexpr auto kWhat = "verdict";
  static constexpr std::array kNames{"same", "faster", "slower", "unsure", "failing", "missing", "new"};
};

struct ComparisonRules {
  double threshold = 0.05;  ///< A smaller change does not matter.
  double drift = 0.1;       ///< The least that a time may move between runs for no reason.
  bool per_variant = false;
};

/// What became of a problem, or of one variant on it, between two databases.
struct Change {
  Verdict verdict = Verdict::same;
  const Row* before = nullptr;
  const Row* after = nullptr;  ///< For `failing`, a row that failed.
  double noise = 0;            ///< The change in that direction that sampling and drift could explain.

  [[nodiscard]] const Row& any_row() const { return after != nullptr ? *after : *before; }
  [[nodiscard]] bool is_regression() const {
    return verdict == Verdict::slower || verdict == Verdict::failing || verdict == Verdict::missing;
  }
};

std::vector<Change> compare(const Snapshot& before, const Snapshot& after, const ComparisonRules& rules);

/// For each old device that is still there, the id of the new one: the same device, or else the likest unclaimed one
/// of its name, since a build machine may get a new host name every night.
std::map<std::string, std::string> match_devices(const std::vector<Device>& before, const std::vector<Device>& after);

/// The devices that have rows.
std::vector<Device> measured_devices(const Snapshot& snapshot);

}  // namespace gemmtune
