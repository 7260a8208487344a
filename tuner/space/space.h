#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "tuner/core/variant.h"

namespace gemmtune {

using Random = std::mt19937_64;

/// A value for each of a space's parameters, in their order.
using Point = std::vector<std::int64_t>;

struct Parameter {
  std::string name;
  std::vector<std::int64_t> values;  ///< The first is the default.
};

struct Rule {
  std::function<bool(std::span<const std::int64_t>)> holds;
  int last_parameter = -1;  ///< The rule reads no later one, so a walk can apply it early.
  std::string text;
  int first_parameter = 0;  ///< It reads no earlier one.
};

struct Count {
  double configurations = 0;
  bool exact = true;
};

/// The combinations of parameter values that obey some rules. It never lists them unasked.
class Space {
 public:
  /// A walk that finds no valid point in this many steps, a few seconds' worth, takes the rest to be empty.
  static constexpr std::int64_t kStepsToSearch = 30'000'000;

  Space() : Space({}, {}) {}
  Space(std::vector<Parameter> parameters, std::vector<Rule> rules);

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }

  /// The first rule that the point breaks, or null.
  [[nodiscard]] const Rule* broken_rule(const Point& point) const;

  /// Exact where a walk of about `steps` steps gives it, and estimated by sampling otherwise.
  [[nodiscard]] Count count(std::int64_t steps = kStepsToSearch) const;

  /// Whether a walk has seen the whole space and found no valid point. False too if it is too large to see.
  [[nodiscard]] bool is_known_to_be_empty() const;

  /// The valid point that follows in the order of the parameters' values; without `after`, the first.
  [[nodiscard]] std::optional<Point> next(const std::optional<Point>& after) const;

  /// A random valid point, if a bounded effort finds one.
  std::optional<Point> sample(Random& random) const;

  /// A valid point that keeps as many of the wish's leading values as it can.
  [[nodiscard]] std::optional<Point> nearest(const Configuration& preferred) const;
  /// The same among the points with the `fixed` values. It gives up soon.
  [[nodiscard]] std::optional<Point> nearest_with(const Configuration& fixed, const Configuration& preferred) const;

  /// The valid points that differ from this one in a single parameter.
  [[nodiscard]] std::vector<Point> neighbours(const Point& point) const;

  [[nodiscard]] Configuration configuration(const Point& point) const;
  /// The configuration as a point, if each of its values is listed. It may still break a rule.
  [[nodiscard]] std::optional<Point> point(const Configuration& configuration) const;

 private:
  using Orders = std::vector<std::vector<std::int64_t>>;

  [[nodiscard]] Orders listed_orders() const;
  [[nodiscard]] Orders orders_from(const Configuration& preferred) const;
  /// Whether the rules hold that can be judged once the first `set` parameters have values.
  [[nodiscard]] bool allows(const Point& point, std::size_t set) const;
  /// Visits valid points depth first until `visit` returns false or the steps run out. True if it saw all.
  bool walk(const Orders& orders, const std::optional<Point>& after, std::int64_t steps,
            const std::function<bool(const Point&)>& visit) const;
  [[nodiscard]] std::optional<Point> first(const Orders& orders, const std::optional<Point>& after,
                                           std::int64_t steps) const;
  /// The count of the parameters from `begin` to `end`, which no rule ties to any other.
  [[nodiscard]] Count count_group(std::size_t begin, std::size_t end, std::int64_t steps) const;

  std::vector<Parameter> parameters_;
  std::vector<std::vector<Rule>> rules_by_depth_;
};

/// A uniform index below `count`, the same with every standard library.
inline std::size_t pick(Random& random, std::size_t count) { return random() % count; }

}  // namespace gemmtune
