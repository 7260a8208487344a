#include "tuner/tuning/closing_round.h"

#include <algorithm>
#include <cmath>

namespace gemmtune {
namespace {

using Searches = std::vector<ProblemSearch*>;

constexpr std::size_t kMostLeaders = 64;
constexpr std::size_t kNearestTimed = 6;

/// A candidate earns its share of the winner's speed on a problem; cubing it favours near-winners.
double merit_on(const ProblemSearch& search, Seconds time) {
  return search.assignment().request.weight * std::pow(search.ranking().front().time / time, 3);
}

std::optional<Seconds> least_time(const ProblemSearch& search, const std::vector<Candidate>& candidates) {
  std::optional<Seconds> least;
  for (const Candidate& candidate : candidates) {
    if (const auto time = search.time_of(candidate)) least = std::min(*time, least.value_or(kForever));
  }
  return least;
}

/// The kernels that would add to the merit of `taken`, the one that adds most first.
std::vector<Candidate> by_added_merit(const Searches& searches, const std::vector<Candidate>& taken) {
  std::map<std::string, std::pair<double, const Candidate*>> gains;
  for (const ProblemSearch* search : searches) {
    const std::optional<Seconds> reached = least_time(*search, taken);
    for (const Timed& one : search->ranking()) {
      if (reached && one.time >= *reached) break;
      if (one.candidate.variant->kind != VariantKind::kernel) continue;
      gains.try_emplace(describe(one.candidate), 0, &one.candidate).first->second.first +=
          merit_on(*search, one.time) - (reached ? merit_on(*search, *reached) : 0);
    }
  }
  std::vector<std::pair<double, const Candidate*>> order;
  order.reserve(gains.size());
  for (const auto& entry : gains) order.push_back(entry.second);
  std::ranges::stable_sort(order, std::greater(), [](const auto& one) { return one.first; });
  std::vector<Candidate> result;
  result.reserve(order.size());
  for (const auto& one : order) result.push_back(*one.second);
  return result;
}

/// The first is the best kernel that every problem admits. Each later one adds most to those before it.
std::optional<Candidate> next_leader(const Searches& searches, const std::vector<Candidate>& leaders) {
  const std::vector<Candidate> order = by_added_merit(searches, leaders);
  if (order.empty()) return std::nullopt;
  if (!leaders.empty()) return order.front();
  const auto everywhere = std::ranges::find_if(order, [&](const Candidate& candidate) {
    return std::ranges::all_of(searches, [&](const ProblemSearch* one) { return one->allows(candidate); });
  });
  return everywhere != order.end() ? *everywhere : order.front();
}

/// Whether even the best of the candidate's variant is far behind the earlier leaders on the problem.
bool is_outclassed(const Candidate& candidate, const ProblemSearch& search, const std::vector<Candidate>& leaders) {
  constexpr double kFarBehind = 2;
  const auto best = std::ranges::find(
      search.ranking(), candidate.variant->hash,
      [](const Timed& one) -> const auto& { return one.candidate.variant->hash; });
  const std::optional<Seconds> reached = least_time(search, leaders);
  return best != search.ranking().end() && reached && best->time > kFarBehind * *reached;
}

/// Puts the problems in the order of their distance from the one where the candidate did best, if it has run on any.
void sort_by_nearness(const Candidate& candidate, const Searches& all, Searches& searches) {
  const auto speed = [&](const ProblemSearch* one) {
    const auto time = one->time_of(candidate);
    return time ? *one->best_time() / *time : 0.0;
  };
  const ProblemSearch* home = std::ranges::max(all, {}, speed);
  if (speed(home) == 0) return;
  std::ranges::stable_sort(searches, {},
                           [&](const ProblemSearch* one) { return distance(one->problem(), home->problem()); });
}

}  // namespace

ClosingRound::ClosingRound(const Searches& searches, SharedLeaders& shared) {
  std::map<Kind, Searches> by_kind;
  for (ProblemSearch* search : searches) {
    if (search->best_time()) by_kind[kind_of(search->problem())].push_back(search);
  }
  for (auto& [kind, its_searches] : by_kind) open_.push_back({std::move(its_searches), &shared[kind]});
}

bool ClosingRound::queue_next_leader(KindRound& kind) {
  const std::size_t place = kind.leaders.size();
  if (place == kMostLeaders) return false;
  const std::optional<Candidate> leader =
      place < kind.shared->size() ? (*kind.shared)[place] : next_leader(kind.searches, kind.leaders);
  if (!leader) return false;
  if (place == kind.shared->size() && place < kTimedEverywhere) kind.shared->push_back(*leader);
  Searches wanting = kind.searches;
  std::erase_if(wanting, [&](const ProblemSearch* one) {
    return !one->allows(*leader) || is_outclassed(*leader, *one, kind.leaders);
  });
  sort_by_nearness(*leader, kind.searches, wanting);
  if (place >= kTimedEverywhere) wanting.resize(std::min(wanting.size(), 1 + kNearestTimed));
  for (ProblemSearch* search : wanting) queue_.push_back({search, *leader});
  kind.leaders.push_back(*leader);
  return true;
}

std::optional<Pick> ClosingRound::next() {
  // One kernel at a time, so that a round cut short has still finished its first. The kinds take turns.
  while (!queue_.empty() || !open_.empty()) {
    if (queue_.empty()) {
      if (queue_next_leader(open_.front())) open_.push_back(std::move(open_.front()));
      open_.pop_front();
      continue;
    }
    Pick pick = std::move(queue_.front());
    queue_.pop_front();
    if (pick.search->admit(pick.candidate, &VariantSpace::allowed, 0)) return pick;
  }
  return std::nullopt;
}

}  // namespace gemmtune
