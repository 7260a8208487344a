#pragma once

#include <optional>
#include <vector>

#include "tuner/search/model.h"
#include "tuner/search/strategy.h"

namespace gemmtune {

/// The `auto` strategy: it asks for the point with the greatest expected improvement under a model of log time,
/// among random points and moves from the best ones. docs/search.md gives the reasons.
class GuidedSearch : public Strategy {
 public:
  GuidedSearch(const Space& space, std::uint64_t seed, std::size_t picks_per_fit = 1)
      : Strategy(space, seed), model_(space), picks_per_fit_(picks_per_fit) {}

 private:
  struct Observation {
    Point point;
    double log_time = 0;  ///< Infinite for a failure.
  };

  std::optional<Point> propose() override;
  void learn(const Point& point, std::optional<Seconds> time) override;

  /// Fits the model and returns the best score that it was shown.
  double refit();
  std::vector<Point> local_moves();
  std::vector<Point> wide_moves();
  std::optional<Point> mutation(Point point);

  Model model_;
  std::size_t picks_per_fit_;
  std::vector<Observation> observations_;  ///< Fastest first.
  std::deque<Point> random_pool_;
  std::size_t proposals_ = 0;
};

}  // namespace gemmtune
