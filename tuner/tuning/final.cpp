#include "tuner/tuning/final.h"

#include <algorithm>

#include "tuner/tuning/round.h"

namespace gemmtune {
namespace {

constexpr std::size_t kFastest = 3;
/// A search's short measurement is never off by this factor.
constexpr double kNear = 1.5;
constexpr int kFewestSamples = 3;

/// A short call is sampled twice, the first time to warm up.
Seconds turn_cost(const Finalist& finalist) {
  return std::min(2 * finalist.timed.time, finalist.timed.time + Seconds(0.03)) + Seconds(4e-3);
}

}  // namespace

std::vector<Finalist> finalists_of(const ProblemSearch& search, const std::optional<Timed>& previous_winner) {
  std::vector<Finalist> result;
  std::set<std::string> variants;
  std::map<VariantKind, std::vector<Seconds>> times;
  for (const Timed& one : search.ranking()) {
    const bool leads_variant = variants.insert(one.candidate.variant->name).second;
    // Kernels are weighed against kernels, and a tuned library's configurations against each other.
    if (one.candidate.variant->manifest != nullptr) {
      std::vector<Seconds>& rivals = times[one.candidate.variant->kind];
      rivals.push_back(one.time);
      if (one.time > kNear * rivals.front() || (rivals.size() > kFastest && !leads_variant)) continue;
    }
    result.push_back({&search, one});
  }
  if (previous_winner && std::ranges::none_of(result, [&](const Finalist& one) {
        return describe(one.timed.candidate) == describe(previous_winner->candidate);
      })) {
    result.push_back({&search, *previous_winner});
  }
  return result;
}

Seconds final_cost(const std::vector<Finalist>& finalists) {
  Seconds sum{};
  for (const Finalist& one : finalists)
    sum += Round::kSamples * turn_cost(one) + one.search->cost_of(one.timed.time) / 4;
  return sum;
}

std::vector<Outcome> run_final(Executor& executor, std::vector<Finalist> finalists, const Limits& limits,
                               Seconds allowance, Instant deadline) {
  const Instant end = now() + allowance;
  std::ranges::stable_sort(finalists, {}, turn_cost);
  std::vector<Task> participants;
  Seconds least{};
  for (const Finalist& one : finalists) {
    least += (kFewestSamples + 1) * turn_cost(one);
    if (least > allowance) break;
    Task task{Action::sample, one.search->device(), one.search->problem(), one.timed.candidate, limits};
    task.iterations = one.search->iterations_for(*task.candidate.variant);
    // A slow back end is a baseline, not a rival, and must not use up the rivals' turns.
    if (task.iterations == 0 && turn_cost(one) > 4 * turn_cost(finalists.front()) && turn_cost(one) > Seconds(0.05)) {
      task.iterations = kFewestSamples;
    }
    participants.push_back(std::move(task));
  }
  Round round(executor, participants);
  for (int turn = 0; turn < kFewestSamples || now() < end; ++turn) {
    if (!round.take_turns(deadline)) break;
  }
  std::vector<Outcome> outcomes = round.outcomes();
  std::erase_if(outcomes, [](const Outcome& one) {
    const int wanted = one.task.iterations > 0 ? one.task.iterations : kFewestSamples;
    return one.measurement.status == Status::ok && std::ssize(one.measurement.samples) < wanted;
  });
  return outcomes;
}

}  // namespace gemmtune
