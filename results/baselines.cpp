#include "results/baselines.h"

#include <algorithm>

namespace gemmtune {

Baselines::Baselines(const std::vector<Leaderboard>& leaderboards) {
  for (const Leaderboard& leaderboard : leaderboards) {
    std::ranges::copy(leaderboard.leaders(),
                      std::back_inserter(leaders_[{leaderboard.problem, leaderboard.device->device.host}]));
  }
}

std::vector<const Row*> Baselines::beside(const Row& row) const {
  const auto found = leaders_.find({row.problem, row.device->device.host});
  std::vector<const Row*> rows = found != leaders_.end() ? found->second : std::vector<const Row*>();
  std::erase_if(rows, [&](const Row* other) {
    return (other->device != row.device && other->device->device.type != DeviceType::host) || other->stale != row.stale;
  });
  return rows;
}

Speedups Baselines::speedups(const Row& row) const {
  if (row.status != Status::ok) return {};
  const bool on_host = runs_on_host_cores(row.device->device);
  Speedups result;
  for (const Row* other : beside(row)) {
    const double speedup = other->time.median / row.time.median;
    if (other->variant->baseline && !result.naive) result.naive = speedup;
    if (other->variant->kind == VariantKind::clblast && !result.clblast) result.clblast = speedup;
    if (on_host ? other->variant->kind == VariantKind::cblas : uses_cuda(other->variant->kind))
      result.vendor = std::min(speedup, result.vendor.value_or(speedup));
  }
  return result;
}

}  // namespace gemmtune
