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

Eigen::MatrixXd Model::distances(std::size_t axis) const {
  const auto count = std::ssize(codes_);
  Eigen::MatrixXd result = Eigen::MatrixXd::Zero(count, count);
  for (Eigen::Index j = 0; j < count; ++j) {
    for (Eigen::Index i = j; i < count; ++i) result(i, j) = axes_[axis].distance(codes_[i][axis], codes_[j][axis]);
  }
  return result;
}

double Model::factor(const Eigen::MatrixXd& distances) {
  Eigen::MatrixXd covariance = distances;
  covariance.triangularView<Eigen::Lower>() = distances.unaryExpr(&likeness);
  covariance.diagonal().array() += kNoise;
  whitened_scores_ = cholesky_.compute(covariance).matrixL().solve(scores_);
  double log_probability = -cholesky_.matrixLLT().diagonal().array().log().sum() - whitened_scores_.squaredNorm() / 2;
  for (const Axis& axis : axes_) {
    for (std::size_t trait = 0; trait < kPriorLogWeights.size(); ++trait) {
      log_probability -= std::pow((axis.log_weights[trait] - kPriorLogWeights[trait]) / kPriorSpread, 2) / 2;
    }
  }
  return log_probability;
}

void Model::fit(const std::vector<Point>& points, const std::vector<double>& scores, int steps, Random& random) {
  scores_ = Eigen::VectorXd::Map(scores.data(), std::ssize(scores));
  codes_.clear();
  for (const Point& point : points) codes_.push_back(encode(point));
  Eigen::MatrixXd total = distances(0);
  for (std::size_t axis = 1; axis < axes_.size(); ++axis) total += distances(axis);

  // A Metropolis walk: sampled weights keep the search from trusting one reading of few data.
  double current = factor(total);
  for (int step = 0; step < steps; ++step) {
    const std::size_t axis = pick(random, axes_.size());
    const Traits before = axes_[axis].log_weights;
    Eigen::MatrixXd changed = total - distances(axis);
    Traits after = before;
    for (double& log_weight : after) log_weight += std::normal_distribution(0.0, 0.6)(random);
    axes_[axis].set(after);
    changed += distances(axis);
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
  Eigen::VectorXd cross(codes_.size());
  for (Eigen::Index i = 0; i < cross.size(); ++i) {
    double distance = 0;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis)
      distance += axes_[axis].distance(code[axis], codes_[i][axis]);
    cross[i] = likeness(distance);
  }
  cross = cholesky_.matrixL().solve(cross);
  return {cross.dot(whitened_scores_), std::sqrt(std::max(1 - cross.squaredNorm(), 1e-9))};
}

}  // namespace gemmtune
