#include "results/crossover.h"
#include <algorithm>
#include <cmath>
#include <functional>
#include "results/ceilings.h"

namespace gemmtune {
namespace {

const Problem& problem_of(const HostComparison& host_comparison) { return host_comparison.device->problem->problem; }

bool is_plain_square(const HostComparison& host_comparison) {
  const Problem& p = problem_of(host_comparison);
  return p == with_tight_defaults({p.precision, p.m, p.m, p.m});
}

Crossover settle(const std::vector<HostComparison>& host_comparisons, bool with_transfers) {
  Crossover crossover{with_transfers, host_comparisons};
  for (auto host_comparison = host_comparisons.rbegin();
       host_comparison != host_comparisons.rend() && host_comparison->device_wins(); ++host_comparison)
    crossover.from = *host_comparison;
  return crossover;
}

}  // namespace

bool HostComparison::device_wins() const {
  const Estimate& time = device->time;
  return gain() > Seconds(0) &&
         !is_tie({time.median + transfers, time.low + transfers, time.high + transfers}, host->time);
}

std::optional<std::int64_t> HostComparison::calls_to_repay() const {
  if (!device->cold_start_time || gain() <= Seconds(0)) return std::nullopt;
  return std::max<std::int64_t>(1, std::ceil((*device->cold_start_time - device->time.median) / gain()));
}

std::vector<Crossover> crossovers(const std::vector<Leaderboard>& leaderboards) {
  std::map<std::pair<std::string_view, const StoredProblem*>, const Row*> host_winners;
  for (const Leaderboard& leaderboard : leaderboards) {
    const Device& device = leaderboard.device->device;
    if (device.type == DeviceType::host) host_winners[{device.host, leaderboard.problem}] = leaderboard.winner();
  }
  std::map<std::tuple<std::string_view, std::string_view, Precision>, std::vector<HostComparison>> groups;
  for (const Leaderboard& leaderboard : leaderboards) {
    const StoredDevice& stored = *leaderboard.device;
    const HostComparison host_comparison{leaderboard.winner(), host_winners[{stored.device.host, leaderboard.problem}]};
    if (host_comparison.device == nullptr || host_comparison.host == nullptr ||
        host_comparison.device == host_comparison.host)
      continue;
    if (!host_comparison.device->stale && !host_comparison.host->stale) {
      groups[{stored.label, stored.id, problem_of(host_comparison).precision}].push_back(host_comparison);
    }
  }

  std::vector<Crossover> result;
  for (auto& [key, host_comparisons] : groups) {
    if (std::ranges::count_if(host_comparisons, is_plain_square) >= 3)
      std::erase_if(host_comparisons, std::not_fn(is_plain_square));
    std::ranges::stable_sort(host_comparisons, {},
                             [](const HostComparison& host_comparison) { return flops(problem_of(host_comparison)); });
    result.push_back(settle(host_comparisons, false));
    if (!transfer_time(result.back().device(), problem_of(host_comparisons.front()))) continue;
    for (HostComparison& host_comparison : host_comparisons)
      host_comparison.transfers =
          transfer_time(*host_comparison.device->device, problem_of(host_comparison)).value_or(Seconds(0));
    result.push_back(settle(host_comparisons, true));
  }
  return result;
}

}  // namespace gemmtune
