#include "tuner/tuning/schedule.h"

#include <algorithm>
#include <cmath>

namespace gemmtune {
namespace {

/// This much of the time is shared equally, so that a small problem is not left at its defaults.
constexpr double kEqualShare = 0.6;
constexpr std::size_t kBorrowEvery = 3;
constexpr std::size_t kNeighbours = 6;
constexpr std::size_t kAllRounders = 3;

double load_of(const Contest& contest) {
  return contest.assignment().request.weight * contest.best_time().value_or(Seconds(0)).count();
}

}  // namespace

Schedule::Schedule(std::vector<Contest*> contests, const Settings& settings, AllRounders& all_rounders)
    : contests_(std::move(contests)),
      open_(contests_),
      leaders_(all_rounders),
      borrows_(settings.strategy == StrategyKind::automatic) {
  if (contests_.size() > 1 && settings.evals) spare_ = std::min(kAllRounders, *settings.evals / 4);
}

std::size_t Schedule::pending() const {
  std::size_t sum = 0;
  for (const Contest* contest : contests_) sum += contest->pending();
  return sum;
}

bool Schedule::awaits_answers() const {
  return std::ranges::any_of(contests_, [](const Contest* one) { return !one->best_time() && one->has_required(); });
}

std::optional<Pick> Schedule::next_answer() {
  while (true) {
    const auto is_served = [](const Contest* one) {
      return !one->has_required() || one->best_time() || one->pending() > 0;
    };
    Contest* contest = *std::ranges::min_element(
        contests_, {}, [&](const Contest* one) { return std::pair(is_served(one), one->tried()); });
    if (is_served(contest)) return std::nullopt;
    if (auto candidate = contest->next_required()) return Pick{contest, std::move(*candidate)};
  }
}

std::optional<Pick> Schedule::next_required() {
  while (true) {
    Contest* contest = *std::ranges::min_element(contests_, {}, [](const Contest* one) {
      return std::tuple(!one->has_required(), one->best_time() || one->pending() > 0, one->tried());
    });
    if (!contest->has_required()) return std::nullopt;
    if (auto candidate = contest->next_required()) return Pick{contest, std::move(*candidate)};
  }
}

Contest* Schedule::most_deserving() const {
  double total = 1e-12;
  for (const Contest* contest : open_) total += load_of(*contest);
  return *std::ranges::min_element(open_, {}, [&](const Contest* one) {
    const double share = kEqualShare / static_cast<double>(open_.size()) + (1 - kEqualShare) * load_of(*one) / total;
    return one->spent() / share;
  });
}

std::optional<Candidate> Schedule::borrow(Contest& contest) {
  std::vector<Contest*> near = contests_;
  std::erase_if(near, [&](const Contest* one) { return one == &contest || one->ranking().empty(); });
  std::ranges::stable_sort(near, {}, [&](const Contest* one) { return distance(one->problem(), contest.problem()); });
  near.resize(std::min(near.size(), kNeighbours));
  for (const Contest* other : near) {
    const Candidate& leader = other->ranking().front().candidate;
    if (contest.admit(leader, &Options::space, spare_)) return leader;
  }
  return std::nullopt;
}

std::optional<Pick> Schedule::next() {
  if (auto pick = next_required()) return pick;
  while (!open_.empty()) {
    Contest* contest = most_deserving();
    auto candidate = borrows_ && contest->tried() % kBorrowEvery == 0 ? borrow(*contest) : std::nullopt;
    if (!candidate) candidate = contest->next_searched(spare_);
    if (candidate) return Pick{contest, std::move(*candidate)};
    std::erase(open_, contest);
  }
  return std::nullopt;
}

std::vector<Candidate> Schedule::all_rounders(const Kind& kind) const {
  // A candidate earns its share of the winner's speed on each shape; cubing it favours near-winners.
  std::map<std::string, std::pair<double, Candidate>> scores;
  for (const Contest* contest : contests_) {
    if (kind_of(*contest) != kind) continue;
    for (const Timed& one : contest->ranking()) {
      if (one.candidate.variant->kind != VariantKind::kernel) continue;
      auto& score = scores.try_emplace(describe(one.candidate), 0, one.candidate).first->second.first;
      score += contest->assignment().request.weight * std::pow(contest->ranking().front().time / one.time, 3);
    }
  }
  std::vector<Candidate> result;
  while (result.size() < kAllRounders && !scores.empty()) {
    const auto best = std::ranges::max_element(scores, {}, [](const auto& entry) { return entry.second.first; });
    result.push_back(best->second.second);
    scores.erase(best);
  }
  return result;
}

std::optional<Pick> Schedule::next_closing() {
  if (!closing_) {
    closing_.emplace();

    for (const Contest* contest : contests_) {
      const Kind kind = kind_of(*contest);
      if (leaders_[kind].empty()) leaders_[kind] = all_rounders(kind);
    }
    // One candidate at a time over all shapes, so that a round cut short has still finished its first.
    for (std::size_t place = 0; place < kAllRounders; ++place) {
      for (Contest* contest : contests_) {
        const auto& candidates = leaders_.at(kind_of(*contest));
        if (place < candidates.size()) closing_->push_back({contest, candidates[place]});
      }
    }
  }
  while (!closing_->empty()) {
    Pick pick = std::move(closing_->front());
    closing_->pop_front();
    if (pick.contest->admit(pick.candidate, &Options::allowed, 0)) return pick;
  }
  return std::nullopt;
}

Seconds Schedule::closing_cost() const {
  Seconds sum{};
  if (contests_.size() == 1 || device().type == DeviceType::host) return sum;
  for (const Contest* contest : contests_) sum += contest->cost_of(contest->best_time().value_or(Seconds(0)));
  return sum * (kAllRounders - 1);
}

}  // namespace gemmtune
