#include "tuner/search/strategy.h"

#include "tuner/search/guided.h"

namespace gemmtune {
namespace {

class RandomSearch : public Strategy {
 public:
  using Strategy::Strategy;

 private:
  std::optional<Point> propose() override { return random_point(); }
};

}  // namespace

std::optional<Point> Strategy::ask() {
  while (!suggestions_.empty()) {
    const Point point = std::move(suggestions_.front());
    suggestions_.pop_front();
    if (take(point)) return point;
  }
  if (finished_) return std::nullopt;
  std::optional<Point> point = propose();
  if (!point) point = next_in_order();
  if (point) take(*point);
  return point;
}

std::optional<Point> Strategy::ask_anywhere() {
  const auto point = random_point();
  return point && take(*point) ? point : ask();
}

void Strategy::tell(const Point& point, std::optional<Seconds> time) {
  take(point);
  learn(point, time);
}

void Strategy::suggest(const Point& point) {
  if (space_.broken_rule(point) == nullptr) suggestions_.push_back(point);
}

std::optional<Point> Strategy::random_point() {
  for (int attempt = 0; attempt < 30; ++attempt) {
    auto point = space_.sample(random_);
    if (point && !is_taken(*point)) return point;
  }
  return std::nullopt;
}

std::optional<Point> Strategy::next_in_order() {
  do {
    cursor_ = space_.next(cursor_);
  } while (cursor_ && is_taken(*cursor_));
  finished_ = !cursor_;
  return cursor_;
}

std::unique_ptr<Strategy> make_strategy(StrategyKind kind, const Space& space, std::uint64_t seed,
                                        std::size_t picks_per_fit) {
  if (kind == StrategyKind::automatic) return std::make_unique<GuidedSearch>(space, seed, picks_per_fit);
  if (kind == StrategyKind::random) return std::make_unique<RandomSearch>(space, seed);
  return std::make_unique<Strategy>(space, seed);
}

}  // namespace gemmtune
