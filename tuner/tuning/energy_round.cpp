#include "tuner/tuning/energy_round.h"

#include <map>

#include "tuner/tuning/round.h"

namespace gemmtune {

std::vector<const Row*> energy_candidates(const Leaderboard& leaderboard) {
  constexpr std::size_t kMostOfVariant = 4;
  // A busy device hardly draws less than a third of its peak, so a slower candidate cannot win.
  constexpr double kSlowest = 3;
  std::map<std::string_view, std::size_t> counts;
  std::multimap<std::size_t, const Row*> by_place;
  for (const Row* row : leaderboard.ranking) {
    if (row->stale || row->time.median > kSlowest * leaderboard.winner()->time.median) continue;
    if (const std::size_t place = counts[row->variant->name]++; place < kMostOfVariant) by_place.emplace(place, row);
  }
  std::vector<const Row*> rows;
  for (const auto& entry : by_place) rows.push_back(entry.second);
  return rows;
}

std::vector<Outcome> run_energy_round(Executor& executor, const std::vector<Task>& tasks, Seconds allowance,
                                      Instant deadline) {
  constexpr int kTurns = 6;  // The fewest that give a 95% interval.
  constexpr int kTurnsToPlanFor = 3;
  const Instant start = now();
  Round round(executor, tasks, Action::energy);
  // The first turn shows how many candidates fit.
  std::size_t count = 0;
  while (count < tasks.size() && (count == 0 || since(start) * (count + 1) / count < allowance / kTurnsToPlanFor))
    round.sample(count++, deadline);
  for (int turn = 1; turn < kTurns && (turn < 2 || since(start) * (turn + 1) / turn < allowance); ++turn) {
    for (std::size_t i = 0; i < count; ++i) round.sample((turn + i) % count, deadline);
  }
  std::vector<Outcome> outcomes = round.outcomes();
  std::erase_if(outcomes, [](const Outcome& one) {
    return one.measurement.status == Status::ok && one.measurement.energies.size() < 2;
  });
  return outcomes;
}

}  // namespace gemmtune
