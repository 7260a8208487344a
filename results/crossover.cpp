#include "results/crossover.h"
#include <algorithm>
#include <cmath>
#include <functional>
#include "results/ceilings.h"

namespace gemmtune {
namespace {

const Problem& problem_of(const Duel& duel) { return duel.device->problem->problem; }

bool is_plain_square(const Duel& duel) {
  const Problem& p = problem_of(duel);
  return p == with_tight_defaults({p.precision, p.m, p.m, p.m});
}

Crossover settle(const std::vector<Duel>& duels, bool with_transfers) {
  Crossover crossover{with_transfers, duels};
  for (auto duel = duels.rbegin(); duel != duels.rend() && duel->device_wins(); ++duel) crossover.from = *duel;
  return crossover;
}

}  // namespace

bool Duel::device_wins() const {
  const Estimate& time = device->time;
  return gain() > Seconds(0) &&
         !is_tie({time.median + transfers, time.low + transfers, time.high + transfers}, host->time);
}

std::optional<std::int64_t> Duel::calls_to_repay() const {
  if (!device->cold_start_time || gain() <= Seconds(0)) return std::nullopt;
  return std::max<std::int64_t>(1, std::ceil((*device->cold_start_time - device->time.median) / gain()));
}

std::vector<Crossover> crossovers(const std::vector<Standing>& standings) {
  std::map<std::pair<std::string_view, const StoredProblem*>, const Row*> host_winners;
  for (const Standing& standing : standings) {
    const Device& device = standing.device->device;
    if (device.type == DeviceType::host) host_winners[{device.host, standing.problem}] = standing.winner();
  }
  std::map<std::tuple<std::string_view, std::string_view, Precision>, std::vector<Duel>> groups;
  for (const Standing& standing : standings) {
    const StoredDevice& stored = *standing.device;
    const Duel duel{standing.winner(), host_winners[{stored.device.host, standing.problem}]};
    if (duel.device == nullptr || duel.host == nullptr || duel.device == duel.host) continue;
    if (!duel.device->stale && !duel.host->stale) {
      groups[{stored.label, stored.id, problem_of(duel).precision}].push_back(duel);
    }
  }

  std::vector<Crossover> result;
  for (auto& [key, duels] : groups) {
    if (std::ranges::count_if(duels, is_plain_square) >= 3) std::erase_if(duels, std::not_fn(is_plain_square));
    std::ranges::stable_sort(duels, {}, [](const Duel& duel) { return flops(problem_of(duel)); });
    result.push_back(settle(duels, false));
    if (!transfer_time(result.back().device(), problem_of(duels.front()))) continue;
    for (Duel& duel : duels)
      duel.transfers = transfer_time(*duel.device->device, problem_of(duel)).value_or(Seconds(0));
    result.push_back(settle(duels, true));
  }
  return result;
}

}  // namespace gemmtune
