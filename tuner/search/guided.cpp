#include "tuner/search/guided.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace gemmtune {
namespace {

constexpr std::size_t kFewestToModel = 6;
/// A fit costs the cube of this, and a choice may take 20 ms.
constexpr std::size_t kMostToModel = 128;
/// By the time the model is full its weights have settled, and fewer steps follow them.
constexpr int kWeightSteps = 10;
constexpr std::size_t kLocalEvery = 8;
constexpr std::size_t kLeaders = 6;
constexpr std::size_t kMutations = 150;
constexpr std::size_t kRandomPool = 200;
constexpr std::size_t kFreshRandomPoints = 40;
/// Scores are the log of this plus the log time above the best, which spreads out the points near the best.
constexpr double kSoftness = 0.2;
constexpr double kCeilingQuantile = 0.9;

double expected_improvement(const Prediction& prediction, double best) {
  const double z = (best - prediction.mean) / prediction.deviation;
  const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return prediction.deviation * (z * std::erfc(-z / std::numbers::sqrt2) / 2 + density);
}

void standardise(std::vector<double>& scores) {
  const auto count = static_cast<double>(scores.size());
  double mean = 0;
  double variance = 1e-12;
  for (const double score : scores) mean += score / count;
  for (const double score : scores) variance += (score - mean) * (score - mean) / count;
  for (double& score : scores) score = (score - mean) / std::sqrt(variance);
}

}  // namespace

void GuidedSearch::learn(const Point& point, std::optional<Seconds> time) {
  const double log_time = time ? std::log(time->count()) : std::numeric_limits<double>::infinity();
  observations_.insert(std::ranges::upper_bound(observations_, log_time, {}, &Observation::log_time),
                       {point, log_time});
}

double GuidedSearch::refit() {
  // Past the bound, the model sees the fastest points and an even spread of the rest.
  const std::size_t count = std::min(observations_.size(), kMostToModel);
  const std::size_t kept = count / 2;
  const double fastest = observations_.front().log_time;
  // How slow a slow point is says little about the fast ones, so the slowest count as equal, and failures with them.
  const auto working =
      std::ranges::count_if(observations_, [](const auto& one) { return std::isfinite(one.log_time); });
  const double ceiling =
      observations_[static_cast<std::size_t>(kCeilingQuantile * static_cast<double>(working - 1))].log_time + 0.01;
  std::vector<Point> points;
  std::vector<double> scores;
  for (std::size_t i = 0; i < count; ++i) {
    const Observation& one =
        observations_[i < kept ? i : kept + (i - kept) * (observations_.size() - kept) / (count - kept)];
    points.push_back(one.point);
    scores.push_back(std::log(std::min(one.log_time, ceiling) - fastest + kSoftness));
  }
  standardise(scores);
  const double best = scores.front();
  model_.fit(points, scores, count < kMostToModel ? kWeightSteps : kWeightSteps / 3, random());
  return best;
}

std::optional<Point> GuidedSearch::mutation(Point point) {
  // Constraints tie parameters together, so some good points are two or three changes away from every other.
  for (std::size_t changes = 2 + pick(random(), 2); changes > 0; --changes) {
    const std::size_t which = pick(random(), point.size());
    const auto& values = space().parameters()[which].values;
    point[which] = values[pick(random(), values.size())];
  }
  return space().broken_rule(point) == nullptr ? std::optional(point) : std::nullopt;
}

std::vector<Point> GuidedSearch::local_moves() {
  for (std::size_t rank = 0; rank < std::min(observations_.size(), kLeaders); ++rank) {
    std::vector<Point> moves = space().neighbours(observations_[rank].point);
    std::erase_if(moves, [&](const Point& move) { return is_taken(move); });
    if (!moves.empty()) return moves;
  }
  return {};
}

std::vector<Point> GuidedSearch::wide_moves() {
  const std::size_t leaders = std::min(observations_.size(), kLeaders);
  std::vector<Point> moves = space().neighbours(observations_.front().point);
  for (int i = 0; i < 2; ++i) {
    std::ranges::move(space().neighbours(observations_[pick(random(), leaders)].point), std::back_inserter(moves));
  }
  for (std::size_t attempt = 0, found = 0; attempt < 6 * kMutations && found < kMutations; ++attempt) {
    if (auto move = mutation(observations_[pick(random(), leaders)].point)) {
      moves.push_back(std::move(*move));
      ++found;
    }
  }
  for (std::size_t i = 0; i < kFreshRandomPoints; ++i) {
    if (auto point = space().sample(random())) random_pool_.push_back(std::move(*point));
    if (random_pool_.size() > kRandomPool) random_pool_.pop_front();
  }
  moves.insert(moves.end(), random_pool_.begin(), random_pool_.end());
  std::erase_if(moves, [&](const Point& move) { return is_taken(move); });
  return moves;
}

std::optional<Point> GuidedSearch::propose() {
  if (space().parameters().empty() || observations_.empty() || std::isinf(observations_.front().log_time)) {
    return random_point();
  }
  if (observations_.size() < kFewestToModel) return random_point();
  std::vector<Point> moves = ++proposals_ % kLocalEvery == 0 ? local_moves() : std::vector<Point>();
  if (moves.empty()) moves = wide_moves();
  if (moves.empty()) return std::nullopt;
  // Parameters with thousands of values have more neighbours than there is time to rate.
  constexpr std::size_t kMostMoves = 500;
  std::shuffle(moves.begin(), moves.end(), random());
  moves.resize(std::min(moves.size(), kMostMoves));
  const double best = refit();
  std::vector<double> gains;
  gains.reserve(moves.size());
  for (const Point& move : moves) gains.push_back(expected_improvement(model_.predict(move), best));
  const auto take_likeliest = [&] {
    const auto gain = std::ranges::max_element(gains);
    *gain = -std::numeric_limits<double>::infinity();
    return moves[gain - gains.begin()];
  };
  Point likeliest = take_likeliest();
  for (std::size_t picks = 1; picks < std::min(picks_per_fit_, moves.size()); ++picks) suggest(take_likeliest());
  return likeliest;
}

}  // namespace gemmtune
