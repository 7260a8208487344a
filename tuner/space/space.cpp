#include "tuner/space/space.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gemmtune {
namespace {

constexpr double kMostCounted = 2e6;
/// What an estimate may take, and a walk through a space that is unlikely to end.
constexpr std::int64_t kStepsToEstimate = 100'000;
/// They take about as long as the walk did.
constexpr int kDrawsAfterWalk = 1000;
/// For a point that the caller can do without.
constexpr std::int64_t kStepsOfShortWalk = 2'000;

}  // namespace

Space::Space(std::vector<Parameter> parameters, std::vector<Rule> rules)
    : parameters_(std::move(parameters)), rules_by_depth_(parameters_.size() + 1) {
  for (Rule& rule : rules) rules_by_depth_.at(rule.last_parameter + 1).push_back(std::move(rule));
}

const Rule* Space::broken_rule(const Point& point) const {
  for (const auto& rules : rules_by_depth_) {
    for (const Rule& rule : rules) {
      if (!rule.holds(point)) return &rule;
    }
  }
  return nullptr;
}

bool Space::allows(const Point& point, std::size_t set) const {
  return std::ranges::all_of(rules_by_depth_[set], [&](const Rule& rule) { return rule.holds(point); });
}

Space::Orders Space::listed_orders() const {
  Orders orders;
  for (const Parameter& parameter : parameters_) orders.push_back(parameter.values);
  return orders;
}

bool Space::walk(const Orders& orders, const std::optional<Point>& after, std::int64_t steps,
                 const std::function<bool(const Point&)>& visit) const {
  Point point(orders.size());
  const auto descend = [&](const auto& self, std::size_t depth, bool resuming) -> bool {
    if (--steps < 0) return false;
    if (!allows(point, depth)) return true;
    if (depth == orders.size()) return resuming || visit(point);
    const auto& values = orders[depth];
    for (auto value = resuming ? std::ranges::find(values, (*after)[depth]) : values.begin(); value != values.end();
         ++value) {
      point[depth] = *value;
      if (!self(self, depth + 1, std::exchange(resuming, false))) return false;
    }
    return true;
  };
  return descend(descend, 0, after.has_value());
}

std::optional<Point> Space::first(const Orders& orders, const std::optional<Point>& after, std::int64_t steps) const {
  std::optional<Point> found;
  walk(orders, after, steps, [&](const Point& point) {
    found = point;
    return false;
  });
  return found;
}

Count Space::count_group(std::size_t begin, std::size_t end, std::int64_t steps) const {
  double combinations = 1;
  for (std::size_t i = begin; i < end; ++i) combinations *= static_cast<double>(parameters_[i].values.size());
  Point point(parameters_.size());
  // A walk through a larger space ends only if its rules cut it down early, which a short one shows.
  std::int64_t left = combinations <= kMostCounted ? steps : std::min(steps, kStepsToEstimate);
  const auto valid_values = [&](std::size_t depth) {
    std::vector<std::int64_t> valid;
    for (const std::int64_t value : parameters_[depth].values) {
      point[depth] = value;
      if (allows(point, depth + 1)) valid.push_back(value);
    }
    left -= std::ssize(parameters_[depth].values);
    return valid;
  };
  const auto count_below = [&](const auto& self, std::size_t depth) -> double {
    const std::vector<std::int64_t> valid = valid_values(depth);
    if (depth + 1 == end) return static_cast<double>(valid.size());
    double sum = 0;
    for (auto value = valid.begin(); value != valid.end() && left >= 0; ++value) {
      point[depth] = *value;
      sum += self(self, depth + 1);
    }
    return sum;
  };
  const double seen = count_below(count_below, begin);
  if (left >= 0 || begin + 1 == end) return {seen, true};

  // Knuth's estimate: the mean over random descents of the product of the valid values at each depth.
  std::minstd_rand random;
  double sum = 0;
  double descents = 0;
  left = std::min(steps, kStepsToEstimate);
  while (left >= 0) {
    ++descents;
    double product = 1;
    for (std::size_t depth = begin; depth < end && product > 0; ++depth) {
      const std::vector<std::int64_t> valid = valid_values(depth);
      product *= static_cast<double>(valid.size());
      if (!valid.empty()) point[depth] = valid[random() % valid.size()];
    }
    sum += product;
  }
  return {std::max(seen, std::round(sum / descents)), false};
}

Count Space::count(std::int64_t steps) const {
  Count total{allows(Point(parameters_.size()), 0) ? 1.0 : 0.0, true};
  for (int end = static_cast<int>(parameters_.size()), begin = end - 1; end > 0; end = begin--) {
    for (int depth = end; depth > begin; --depth) {
      for (const Rule& rule : rules_by_depth_[depth]) begin = std::min(begin, rule.first_parameter);
    }
    const Count group = count_group(begin, end, steps);
    total = {total.configurations * group.configurations, total.exact && group.exact};
  }
  return total;
}

bool Space::is_known_to_be_empty() const {
  return walk(listed_orders(), std::nullopt, kStepsToSearch / 10, [](const Point&) { return false; });
}

std::optional<Point> Space::next(const std::optional<Point>& after) const {
  return first(listed_orders(), after, kStepsToSearch);
}

std::optional<Point> Space::sample(Random& random) const {
  // Rejection is uniform. Where valid points are too rare for it, a walk in a random order still finds one.
  Point point(parameters_.size());
  if (!allows(point, 0)) return std::nullopt;
  for (int attempt = 0; attempt < 100; ++attempt) {
    std::size_t depth = 0;
    for (; depth < point.size(); ++depth) {
      point[depth] = parameters_[depth].values[pick(random, parameters_[depth].values.size())];
      if (!allows(point, depth + 1)) break;
    }
    if (depth == point.size()) return point;
  }
  Orders orders = listed_orders();
  for (auto& values : orders) std::shuffle(values.begin(), values.end(), random);
  return first(orders, std::nullopt, kStepsOfShortWalk);
}

Space::Orders Space::orders_from(const Configuration& preferred) const {
  Orders orders = listed_orders();
  for (std::size_t i = 0; i < orders.size(); ++i) {
    const auto wanted = preferred.find(parameters_[i].name);
    if (wanted == preferred.end()) continue;
    std::ranges::stable_sort(orders[i], {}, [&](std::int64_t value) {
      return std::abs(static_cast<double>(value) - static_cast<double>(wanted->second));
    });
  }
  return orders;
}

std::optional<Point> Space::nearest_with(const Configuration& fixed, const Configuration& preferred) const {
  Orders orders = orders_from(preferred);
  for (std::size_t i = 0; i < orders.size(); ++i) {
    if (const auto value = fixed.find(parameters_[i].name); value != fixed.end()) orders[i] = {value->second};
  }
  return first(orders, std::nullopt, kStepsOfShortWalk);
}

std::optional<Point> Space::nearest(const Configuration& preferred) const {
  std::optional<Point> found;
  const bool is_empty = walk(orders_from(preferred), std::nullopt, kStepsToSearch / 10, [&](const Point& point) {
    found = point;
    return false;
  });
  // A walk can spend all its steps under one bad value of an early parameter, where draws do not stay.
  Random random;
  for (int draws = 0; draws < kDrawsAfterWalk && !found && !is_empty; ++draws) found = sample(random);
  return found;
}

std::vector<Point> Space::neighbours(const Point& point) const {
  std::vector<Point> result;
  for (std::size_t i = 0; i < point.size(); ++i) {
    Point other = point;
    for (const std::int64_t value : parameters_[i].values) {
      other[i] = value;
      if (value != point[i] && broken_rule(other) == nullptr) result.push_back(other);
    }
  }
  return result;
}

Configuration Space::configuration(const Point& point) const {
  Configuration result;
  for (std::size_t i = 0; i < point.size(); ++i) result[parameters_[i].name] = point[i];
  return result;
}

std::optional<Point> Space::point(const Configuration& configuration) const {
  if (configuration.size() != parameters_.size()) return std::nullopt;
  Point result;
  for (const Parameter& parameter : parameters_) {
    const auto found = configuration.find(parameter.name);
    if (found == configuration.end() || std::ranges::count(parameter.values, found->second) == 0) return std::nullopt;
    result.push_back(found->second);
  }
  return result;
}

}  // namespace gemmtune
