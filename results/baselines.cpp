#include "results/baselines.h"

#include <algorithm>

namespace gemmtune {

Baselines::Baselines(const std::vector<Leaderboard>& leaderboards) {
  for (const Leaderboard& leaderboard : leaderboards) {
    std::ranges::copy(leaderboard.leaders(),
                      std::back_inserter(leaders_[{leaderboard.problem, leaderboard.device->device.host}]));
  }
}

Speedups Baselines::speedups(const Row& row) const {
  const auto rivals = leaders_.find({row.problem, row.device->device.host});
  if (row.status != Status::ok || rivals == leaders_.end()) return {};
  const auto vendor = runs_on_host_cores(row.device->device) ? VariantKind::cblas : VariantKind::cublas;
  Speedups result;
  for (const Row* other : rivals->second) {
    const bool beside = other->device == row.device || other->device->device.type == DeviceType::host;
    if (!beside || other->stale != row.stale) continue;
    const double speedup = other->time.median / row.time.median;
    if (other->variant->baseline && !result.naive) result.naive = speedup;
    if (other->variant->kind == VariantKind::clblast && !result.clblast) result.clblast = speedup;
    if (other->variant->kind == vendor && !result.vendor) result.vendor = speedup;
  }
  return result;
}

}  // namespace gemmtune
