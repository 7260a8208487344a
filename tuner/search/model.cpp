#include "tuner/search/model.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace gemmtune {
namespace {

/// What each trait's weight is expected to be, in logs, and how far the data may easily move it.
constexpr std::array kPriorLogWeights{-3.0, -1.5, -2.5};
constexpr double kPriorSpread = 1.2;
/// The share of the scores' variance that is taken for noise.
constexpr double kNoise = 0.03;
/// Below 1, the walk over the weights stays near the likeliest ones.
constexpr double kTemperature = 0.5;

std::size_t row_start(std::size_t row) { return row * (row + 1) / 2; }

double dot(const double* first, const double* second, std::size_t count) {
  return std::transform_reduce(first, first + count, second, 0.0);
}

double likeness(double distance) { return std::exp(-distance); }

}  // namespace

void Model::Axis::set(const Traits& logs) {
  log_weights = logs;
  std::ranges::transform(logs, weights.begin(), [](double log) { return std::exp(log); });
}

double Model::Axis::distance(std::uint32_t first, std::uint32_t second) const {
  if (first == second) return 0;
  return weights[0] + weights[1] * std::abs(order[first] - order[second]) +
         weights[2] * std::abs(evenness[first] - evenness[second]);
}

Model::Model(const Space& space) {
  for (const Parameter& parameter : space.parameters()) {
    Axis& axis = axes_.emplace_back();
    axis.values = parameter.values;
    std::ranges::sort(axis.values);
    const double span = std::max(static_cast<double>(axis.values.size()) - 1, 1.0);
    for (const std::int64_t value : axis.values) {
      axis.order.push_back(static_cast<double>(axis.order.size()) / span);
      axis.evenness.push_back(value == 0 ? 0 : std::countr_zero(static_cast<std::uint64_t>(value)) / 3.0);
    }
    axis.set(kPriorLogWeights);
  }
}

Model::Code Model::encode(const Point& point) const {
  Code code(point.size());
  for (std::size_t i = 0; i < point.size(); ++i) {
    code[i] = std::ranges::lower_bound(axes_[i].values, point[i]) - axes_[i].values.begin();
  }
  return code;
}

std::vector<double> Model::distances(std::size_t axis) const {
  std::vector<double> result;
  result.reserve(row_start(codes_.size()));
  for (std::size_t i = 0; i < codes_.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) result.push_back(axes_[axis].distance(codes_[i][axis], codes_[j][axis]));
  }
  return result;
}

void Model::solve_lower(std::vector<double>& vector) const {
  for (std::size_t i = 0; i < vector.size(); ++i) {
    const double* row = &cholesky_[row_start(i)];
    vector[i] = (vector[i] - dot(row, vector.data(), i)) / row[i];
  }
}

double Model::factor(const std::vector<double>& distances) {
  cholesky_.resize(distances.size());
  double log_probability = 0;
  for (std::size_t i = 0; i < codes_.size(); ++i) {
    double* row = &cholesky_[row_start(i)];
    for (std::size_t j = 0; j < i; ++j) {
      const double* above = &cholesky_[row_start(j)];
      row[j] = (likeness(distances[row_start(i) + j]) - dot(row, above, j)) / above[j];
    }
    row[i] = std::sqrt(std::max(1 + kNoise - dot(row, row, i), kNoise));
    log_probability -= std::log(row[i]);
  }
  whitened_scores_ = scores_;
  solve_lower(whitened_scores_);
  log_probability -= dot(whitened_scores_.data(), whitened_scores_.data(), scores_.size()) / 2;
  for (const Axis& axis : axes_) {
    for (std::size_t trait = 0; trait < kPriorLogWeights.size(); ++trait) {
      log_probability -= std::pow((axis.log_weights[trait] - kPriorLogWeights[trait]) / kPriorSpread, 2) / 2;
    }
  }
  return log_probability;
}

void Model::fit(const std::vector<Point>& points, std::vector<double> scores, int steps, Random& random) {
  scores_ = std::move(scores);
  codes_.clear();
  for (const Point& point : points) codes_.push_back(encode(point));
  const auto add = [](std::vector<double>& sum, double sign, const std::vector<double>& part) {
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += sign * part[i];
  };
  std::vector<double> total(row_start(codes_.size()));
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) add(total, 1, distances(axis));

  // A Metropolis walk: sampled weights keep the search from trusting one reading of few data.
  double current = factor(total);
  for (int step = 0; step < steps; ++step) {
    const std::size_t axis = pick(random, axes_.size());
    const Traits before = axes_[axis].log_weights;
    std::vector<double> changed = total;
    add(changed, -1, distances(axis));
    Traits after = before;
    for (double& log_weight : after) log_weight += std::normal_distribution(0.0, 0.6)(random);
    axes_[axis].set(after);
    add(changed, 1, distances(axis));
    const double proposed = factor(changed);
    if (proposed > current - kTemperature * std::exponential_distribution()(random)) {
      current = proposed;
      total = std::move(changed);
    } else {
      axes_[axis].set(before);
    }
  }
  factor(total);
}

Prediction Model::predict(const Point& point) const {
  const Code code = encode(point);
  std::vector<double> cross(codes_.size());
  for (std::size_t i = 0; i < codes_.size(); ++i) {
    double distance = 0;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis)
      distance += axes_[axis].distance(code[axis], codes_[i][axis]);
    cross[i] = likeness(distance);
  }
  solve_lower(cross);
  return {dot(cross.data(), whitened_scores_.data(), cross.size()),
          std::sqrt(std::max(1 - dot(cross.data(), cross.data(), cross.size()), 1e-9))};
}

}  // namespace gemmtune
