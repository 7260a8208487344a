#include "tuner/tuning/closing_round.h"

#include <algorithm>
#include <cmath>

namespace gemmtune {
namespace {

using Searches = std::vector<ProblemSearch*>;

constexpr std::size_t kMostLeaders = 64;
constexpr std::size_t kNearestTimed = 6;
constexpr int kMostAllRounders = 4;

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

/// The best kernel that every problem admits, and that has not had its turn.
std::optional<Candidate> next_all_rounder(const Searches& searches, const std::vector<Candidate>& leaders) {
  for (const Candidate& candidate : by_added_merit(searches, {})) {
    const auto is_same = [&](const Candidate& leader) { return describe(leader) == describe(candidate); };
    if (std::ranges::all_of(searches, [&](const ProblemSearch* one) { return one->allows(candidate); }) &&
        std::ranges::none_of(leaders, is_same)) {
      return candidate;
    }
  }
  return std::nullopt;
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

ClosingRound::ClosingRound(const Searches& searches, const SharedLeaders& shared) : shared_(shared) {
  std::map<Kind, Searches> by_kind;
  for (ProblemSearch* search : searches) {
    if (search->best_time()) by_kind[kind_of(search->problem())].push_back(search);
  }
  for (auto& [kind, its_searches] : by_kind) open_.push_back({kind, std::move(its_searches)});
}

bool ClosingRound::queue_next_leader(KindRound& round) {
  const std::size_t place = round.leaders.size();
  if (place == kMostLeaders) return false;
  std::vector<Candidate>& shared = shared_[round.kind];
  // The best single kernel comes first, then each one that adds most to the set, and last the single one's rivals.
  const std::vector<Candidate> additions = by_added_merit(round.searches, round.leaders);
  std::optional<Candidate> leader;
  bool is_all_rounder = place == 0;
  if (place < shared.size()) {
    leader = shared[place];
  } else if ((place == 0 || additions.empty()) && round.all_rounders++ < kMostAllRounders) {
    leader = next_all_rounder(round.searches, round.leaders);
    is_all_rounder = true;
  }
  if (!leader && additions.empty()) return false;
  if (!leader) leader = additions.front();
  if (place == shared.size() && place < kTimedEverywhere) shared.push_back(*leader);

  Searches wanting = round.searches;
  std::erase_if(wanting, [&](const ProblemSearch* one) {
    return !one->allows(*leader) || (!is_all_rounder && is_outclassed(*leader, *one, round.leaders));
  });
  sort_by_nearness(*leader, round.searches, wanting);
  if (place >= kTimedEverywhere && !is_all_rounder) wanting.resize(std::min(wanting.size(), 1 + kNearestTimed));
  for (ProblemSearch* search : wanting) queue_.push_back({search, *leader});
  round.leaders.push_back(*leader);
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
