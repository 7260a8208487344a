#include "results/summaries.h"

#include <algorithm>
#include <tuple>

namespace gemmtune {
namespace {

/// The runs of neighbouring leaderboards that have the same key.
template <typename Key>
std::vector<std::span<const Leaderboard>> grouped(const std::vector<Leaderboard>& leaderboards, const Key& key) {
  std::vector<std::span<const Leaderboard>> groups;
  for (auto first = leaderboards.begin(); first != leaderboards.end();) {
    const auto last =
        std::find_if(first, leaderboards.end(), [&](const Leaderboard& one) { return key(one) != key(*first); });
    groups.emplace_back(first, last);
    first = last;
  }
  return groups;
}

SingleChoice choose(std::span<const Leaderboard> group) {
  SingleChoice best{group.front().device, group.front().problem->problem.precision};
  std::map<std::pair<std::string_view, std::string_view>, SingleChoice> candidates;
  double weights = 0;
  for (const Leaderboard& leaderboard : group) {
    std::vector<const Row*> rows = leaderboard.ranking;
    std::erase_if(rows, [&](const Row* row) {
      return row->variant->kind == VariantKind::cublas || row->stale != leaderboard.winner()->stale;
    });
    if (rows.empty()) continue;
    ++best.problems;
    weights += leaderboard.problem->weight;
    for (const Row* row : rows) {
      SingleChoice& choice = candidates.try_emplace({row->variant->name, row->parameters}, best).first->second;
      const double loss = std::max(row->time.median / rows.front()->time.median - 1, 0.0);
      choice.problems = choice.row == nullptr ? 1 : choice.problems + 1;
      choice.row = row;
      choice.mean_loss += loss * leaderboard.problem->weight;
      choice.worst_loss = std::max(choice.worst_loss, loss);
    }
  }
  for (auto& [name, choice] : candidates) {
    choice.mean_loss /= weights;
    if (choice.problems == best.problems && (best.row == nullptr || choice.mean_loss < best.mean_loss)) best = choice;
  }
  return best;
}

}  // namespace

std::vector<SingleChoice> single_choices(const std::vector<Leaderboard>& leaderboards) {
  std::vector<SingleChoice> choices;
  const auto key = [](const Leaderboard& one) {
    return std::tie(one.device, one.problem->problem.family, one.problem->problem.precision);
  };
  for (const auto group : grouped(leaderboards, key)) choices.push_back(choose(group));
  return choices;
}

std::vector<Total> totals(const std::vector<Leaderboard>& leaderboards) {
  std::vector<Total> result;
  for (const auto group : grouped(
           leaderboards, [](const Leaderboard& one) { return std::tie(one.device, one.problem->problem.family); })) {
    std::map<std::string, Total> by_variant;
    for (const Leaderboard& leaderboard : group) {
      for (const Row* row : leaderboard.latest) {
        by_variant.try_emplace(
            row->variant->name,
            Total{leaderboard.device, row->variant->name, {}, group.size(), row->variant->checks_itself});
      }
      for (const Row* row : leaderboard.leaders()) {
        Total& total = by_variant.at(row->variant->name);
        total.time += leaderboard.problem->weight * row->time.median;
        --total.problems_failed;
      }
    }
    const auto first = std::ssize(result);
    for (const auto& entry : by_variant) result.push_back(entry.second);
    std::sort(result.begin() + first, result.end(), [](const Total& a, const Total& b) {
      return std::tie(a.problems_failed, a.time) < std::tie(b.problems_failed, b.time);
    });
  }
  return result;
}

}  // namespace gemmtune
