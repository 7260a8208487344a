#include "tuner/search/cheapest.h"

#include <algorithm>
#include <set>

namespace gemmtune {
namespace {

constexpr int kSampledPoints = 200;
constexpr std::size_t kDescents = 8;
constexpr std::size_t kCheapestKept = 4;
/// A smaller difference in cost means nothing.
constexpr double kNoticeable = 1.015;

using CostOf = std::function<double(const Point&)>;
using Priced = std::pair<double, Point>;

Priced descend(const Space& space, Priced at, const CostOf& cost) {
  for (;;) {
    Priced best = at;
    for (const Point& neighbour : space.neighbours(at.second)) best = std::min(best, {cost(neighbour), neighbour});
    if (kNoticeable * best.first >= at.first) return at;
    at = best;
  }
}

Priced towards(const Point& start, const Space& space, Priced at, const CostOf& cost) {
  const double limit = kNoticeable * at.first;
  for (std::size_t i = 0; i < start.size(); ++i) {
    Point plainer = at.second;
    plainer[i] = start[i];
    if (space.broken_rule(plainer) == nullptr && cost(plainer) <= limit) at.second = plainer;
  }
  return at;
}

}  // namespace

std::vector<Point> cheapest_points(const Space& space, const Point& start, const std::vector<Point>& hints,
                                   const CostOf& cost) {
  Random random(start.size());
  std::set<Priced> sampled{{cost(start), start}};
  for (const Point& hint : hints) sampled.emplace(cost(hint), hint);
  for (int i = 0; i < kSampledPoints; ++i) {
    const auto point = space.sample(random);
    if (!point) break;
    sampled.emplace(cost(*point), *point);
  }
  std::set<Priced> minima;
  auto next = sampled.begin();
  for (std::size_t i = 0; i < kDescents && next != sampled.end(); ++i, ++next)
    minima.insert(towards(start, space, descend(space, *next, cost), cost));
  std::vector<Point> points;
  for (const auto& [price, point] : minima) {
    if (points.size() < kCheapestKept && std::ranges::count(points, point) == 0) points.push_back(point);
  }
  return points;
}

}  // namespace gemmtune
