#include "tuner/search/replay.h"

#include <algorithm>

namespace gemmtune {
namespace {

std::vector<Point> warm_starts(const Recording& prior, const Space& space) {
  std::vector<std::pair<Seconds, const Point*>> ranked;
  for (const auto& [point, time] : prior.times) {
    if (time) ranked.emplace_back(*time, &point);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  const Space prior_space(prior.parameters, {});
  std::vector<Point> points;
  for (const auto& entry : ranked) {
    const auto point = space.point(prior_space.configuration(*entry.second));
    if (point && space.broken_rule(*point) == nullptr) points.push_back(*point);
    if (points.size() == kWarmStarts) break;
  }
  return points;
}

}  // namespace

ReplayResult replay(const Recording& recording, const Recording& prior, StrategyKind kind, std::size_t evaluations,
                    std::uint64_t seed) {
  // A rule for each length of prefix, so that a sparse recording is sampled as fast as a manifest's space.
  std::vector<Rule> rules;
  for (std::size_t length = 1; length <= recording.parameters.size(); ++length) {
    const auto recorded = [&recording, length](std::span<const std::int64_t> point) {
      const Point prefix(point.begin(), point.begin() + static_cast<std::ptrdiff_t>(length));
      const auto next = recording.times.lower_bound(prefix);
      return next != recording.times.end() && std::equal(prefix.begin(), prefix.end(), next->first.begin());
    };
    rules.push_back({recorded, static_cast<int>(length) - 1, "recorded"});
  }
  const Space space(recording.parameters, rules);
  const auto strategy = make_strategy(kind, space, seed);
  for (const Point& point : warm_starts(prior, space)) strategy->suggest(point);

  const Instant start = now();
  Seconds found = kForever;
  std::size_t count = 0;
  for (; count < evaluations; ++count) {
    const auto point = strategy->ask();
    if (!point) break;
    const auto time = recording.times.at(*point);
    strategy->tell(*point, time);
    found = std::min(found, time.value_or(kForever));
  }
  const Seconds spent = since(start);
  Seconds optimum = kForever;
  for (const auto& entry : recording.times) optimum = std::min(optimum, entry.second.value_or(kForever));
  return {found == kForever ? 0 : optimum / found, spent / std::max<std::size_t>(count, 1)};
}

}  // namespace gemmtune
