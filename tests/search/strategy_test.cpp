#include "tuner/search/strategy.h"

#include <cmath>

#include "tests/support/expect.h"
#include "tuner/search/replay.h"

namespace gemmtune {
namespace {

/// Each parameter runs from 1 to `values`, and the first two differ.
Space grid(int parameters, int values) {
  std::vector<Parameter> axes;
  for (int i = 0; i < parameters; ++i) {
    Parameter& axis = axes.emplace_back(Parameter{fmt::format("P{}", i), {}});
    for (int value = 1; value <= values; ++value) axis.values.push_back(value);
  }
  return {axes, {{[](std::span<const std::int64_t> point) { return point[0] != point[1]; }, 1, "P0 != P1"}}};
}

/// A bowl with its floor at 2, 3, 4 and so on. Points whose last value is under 3 fail.
std::optional<Seconds> bowl(const Point& point) {
  if (point.back() < 3) return std::nullopt;
  double log_time = 0;
  for (std::int64_t i = 0; i < std::ssize(point); ++i) log_time += 0.2 * std::abs(point[i] - i - 2);
  return Seconds(1e-3 * std::exp(log_time));
}

std::vector<Point> search(StrategyKind kind, const Space& space, std::uint64_t seed, std::size_t most) {
  const auto strategy = make_strategy(kind, space, seed);
  std::vector<Point> asked;
  while (asked.size() < most) {
    const auto point = strategy->ask();
    if (!point) break;
    asked.push_back(*point);
    strategy->tell(*point, bowl(*point));
  }
  return asked;
}

Recording record(const Space& space) {
  Recording recording{space.parameters(), {}};
  for (auto point = space.next({}); point; point = space.next(point)) recording.times[*point] = bowl(*point);
  return recording;
}

TEST(Strategy, EachFinishesASmallSpaceWithoutRepeats) {
  const Space space = grid(3, 4);
  for (const auto kind : {StrategyKind::automatic, StrategyKind::exhaustive, StrategyKind::random}) {
    const std::vector<Point> asked = search(kind, space, 1, 1000);
    EXPECT_THAT(asked, SizeIs(48)) << name_of(kind);
    EXPECT_THAT(std::set(asked.begin(), asked.end()), SizeIs(48)) << name_of(kind);
    for (const Point& point : asked) EXPECT_NE(point[0], point[1]);
  }
}

TEST(Strategy, ASeedFixesTheChoices) {
  const Space space = grid(5, 8);
  for (const auto kind : {StrategyKind::automatic, StrategyKind::random}) {
    EXPECT_EQ(search(kind, space, 7, 30), search(kind, space, 7, 30));
    EXPECT_NE(search(kind, space, 7, 30), search(kind, space, 8, 30));
  }
}

TEST(Strategy, PointsThatAreOutTogetherDiffer) {
  const Space space = grid(5, 8);
  const auto strategy = make_strategy(StrategyKind::automatic, space, 1);
  for (const Point& point : search(StrategyKind::random, space, 1, 20)) strategy->tell(point, bowl(point));
  std::set<std::optional<Point>> out;
  for (int i = 0; i < 16; ++i) out.insert(strategy->ask());
  EXPECT_EQ(out.size(), 16);
}

TEST(Strategy, ChoosesAmongABillionIn20Milliseconds) {
  const Space space = grid(9, 10);
  const Instant start = now();
  EXPECT_THAT(search(StrategyKind::automatic, space, 1, 100), SizeIs(100));
  EXPECT_LT(since(start).count() / 100, 0.02 * kSlack);
  EXPECT_EQ(space.count().configurations, 9e8);
  // A rule between the first and the last parameter leaves no part that can be counted alone.
  const auto ends_differ = [](std::span<const std::int64_t> point) { return point[0] != point[8]; };
  const Count count = Space(space.parameters(), {{ends_differ, 8, "P0 != P8"}}).count();
  EXPECT_FALSE(count.exact);
  EXPECT_NEAR(count.configurations, 9e8, 2e7);
}

TEST(Strategy, AMillionAreFilteredInASecond) {
  const Instant start = now();
  const Count count = grid(6, 10).count();
  EXPECT_LT(since(start).count(), kSlack);
  EXPECT_TRUE(count.exact);
  EXPECT_EQ(count.configurations, 900'000);
}

TEST(Strategy, ValidSuggestionsComeFirst) {
  const Space space = grid(3, 8);
  const auto strategy = make_strategy(StrategyKind::automatic, space, 1);
  for (const Point& point : {Point{5, 5, 5}, {8, 7, 6}, {8, 7, 6}, {1, 2, 3}}) strategy->suggest(point);
  EXPECT_EQ(strategy->ask(), (Point{8, 7, 6}));
  EXPECT_EQ(strategy->ask(), (Point{1, 2, 3}));
}

TEST(Strategy, AutoLearnsToAvoidFailures) {
  const auto failures = [](StrategyKind kind) {
    std::int64_t sum = 0;
    for (int seed = 0; seed < 4; ++seed) {
      for (const Point& point : search(kind, grid(5, 8), seed, 60)) sum += bowl(point) ? 0 : 1;
    }
    return sum;
  };
  EXPECT_LT(3 * failures(StrategyKind::automatic), 2 * failures(StrategyKind::random));
}

TEST(Replay, AutoComesNearTheOptimumWhereRandomDoesNot) {
  const Recording recording = record(grid(5, 8));
  const auto fraction = [&](StrategyKind kind) {
    double sum = 0;
    for (int seed = 0; seed < 5; ++seed) sum += replay(recording, {}, kind, 80, seed).fraction_of_optimum;
    return sum / 5;
  };
  EXPECT_GT(fraction(StrategyKind::automatic), 0.9);
  EXPECT_LT(fraction(StrategyKind::random), 0.7);
}

TEST(Replay, APriorsWinnerIsTriedFirstAndMeasuredAgain) {
  const Recording recording = record(grid(3, 8));
  EXPECT_EQ(replay(recording, recording, StrategyKind::automatic, 1, 0).fraction_of_optimum, 1);
  Recording misleading = recording;
  misleading.times[{2, 3, 5}] = Seconds(1e-9);
  EXPECT_NEAR(replay(recording, misleading, StrategyKind::automatic, 1, 0).fraction_of_optimum, std::exp(-0.2), 1e-9);
}

}  // namespace
}  // namespace gemmtune
