#include "results/summaries.h"

#include <algorithm>
#include <tuple>

namespace gemmtune {
namespace {

/// The runs of neighbouring standings that have the same key.
template <typename Key>
std::vector<std::span<const Standing>> grouped(const std::vector<Standing>& standings, const Key& key) {
  std::vector<std::span<const Standing>> groups;
  for (auto first = standings.begin(); first != standings.end();) {
    const auto last =
        std::find_if(first, standings.end(), [&](const Standing& one) { return key(one) != key(*first); });
    groups.emplace_back(first, last);
    first = last;
  }
  return groups;
}

SingleChoice choose(std::span<const Standing> group) {
  SingleChoice best{group.front().device, group.front().problem->problem.precision};
  std::map<std::pair<std::string_view, std::string_view>, SingleChoice> candidates;
  double weights = 0;
  for (const Standing& standing : group) {
    std::vector<const Row*> rows = standing.ranking;
    std::erase_if(rows, [&](const Row* row) {
      return row->variant->kind == VariantKind::cublas || row->stale != standing.winner()->stale;
    });
    if (rows.empty()) continue;
    ++best.problems;
    weights += standing.problem->weight;
    for (const Row* row : rows) {
      SingleChoice& choice = candidates.try_emplace({row->variant->name, row->parameters}, best).first->second;
      const double loss = std::max(row->time.median / rows.front()->time.median - 1, 0.0);
      choice.problems = choice.row == nullptr ? 1 : choice.problems + 1;
      choice.row = row;
      choice.mean_loss += loss * standing.problem->weight;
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

std::vector<SingleChoice> single_choices(const std::vector<Standing>& standings) {
  std::vector<SingleChoice> choices;
  const auto key = [](const Standing& one) {
    return std::tie(one.device, one.problem->problem.family, one.problem->problem.precision);
  };
  for (const auto group : grouped(standings, key)) choices.push_back(choose(group));
  return choices;
}

std::vector<Total> totals(const std::vector<Standing>& standings) {
  std::vector<Total> result;
  for (const auto group :
       grouped(standings, [](const Standing& one) { return std::tie(one.device, one.problem->problem.family); })) {
    std::map<std::string, Total> by_variant;
    for (const Standing& standing : group) {
      for (const Row* row : standing.latest) {
        by_variant.try_emplace(
            row->variant->name,
            Total{standing.device, row->variant->name, {}, group.size(), row->variant->checks_itself});
      }
      for (const Row* row : standing.leaders()) {
        Total& total = by_variant.at(row->variant->name);
        total.time += standing.problem->weight * row->time.median;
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
