#pragma once

#include <Eigen/Cholesky>
#include <array>
#include <cstdint>
#include <vector>

#include "tuner/space/space.h"

namespace gemmtune {

struct Prediction {
  double mean = 0;
  double deviation = 0;
};

/// A Gaussian process over a space's points. Two points are alike to the degree that each parameter's values are:
/// equal, close in order, and divisible by the same power of two. It learns how much each of these matters.
class Model {
 public:
  explicit Model(const Space& space);

  /// Fits scores of about zero mean and unit spread, and takes `steps` steps towards likelier weights.
  void fit(const std::vector<Point>& points, const std::vector<double>& scores, int steps, Random& random);

  [[nodiscard]] Prediction predict(const Point& point) const;

 private:
  /// Each value's place in its parameter's sorted values.
  using Code = std::vector<std::uint32_t>;
  /// Differing at all, distance in order, and difference in trailing zero bits.
  using Traits = std::array<double, 3>;

  struct Axis {
    std::vector<std::int64_t> values;
    std::vector<double> order;
    std::vector<double> evenness;
    Traits log_weights{};
    Traits weights{};

    void set(const Traits& logs);
    [[nodiscard]] double distance(std::uint32_t first, std::uint32_t second) const;
  };

  [[nodiscard]] Code encode(const Point& point) const;
  /// The axis's share of the distance between each pair of fitted points, in the lower triangle.
  [[nodiscard]] Eigen::MatrixXd distances(std::size_t axis) const;
  /// Factors the covariance and returns the log probability of the scores and the weights.
  double factor(const Eigen::MatrixXd& distances);

  std::vector<Axis> axes_;
  std::vector<Code> codes_;
  Eigen::VectorXd scores_;
  Eigen::LLT<Eigen::MatrixXd> cholesky_;
  Eigen::VectorXd whitened_scores_;
};

}  // namespace gemmtune
