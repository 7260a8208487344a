#include "tuner/tuning/tuner.h"

#include <algorithm>

#include "results/snapshot.h"
#include "tuner/core/interrupt.h"
#include "tuner/tuning/batch.h"
#include "tuner/tuning/problem_order.h"

namespace gemmtune {
namespace {

/// The most problems that are set up at a time. It bounds a run's memory, and the work for each choice.
constexpr std::size_t kBatchSize = 500;
/// Less time than this for a problem does not improve on its default, so a short budget goes to the first batches.
constexpr Seconds kShortestSearch{3};

/// Calls `work` with each batch and the number of problems from there on, until the time is up.
template <typename End, typename Work>
void for_each_batch(Batch requests, const End& end, const Work& work) {
  while (!requests.empty() && now() < end() && interrupted() == 0) {
    const Batch batch = requests.first(std::min(requests.size(), kBatchSize));
    work(batch, requests.size());
    requests = requests.subspan(batch.size());
  }
}

/// Notes the requests that earlier runs have answered, and returns the others.
std::vector<const Request*> unanswered(RunState& run, const std::vector<const Request*>& requests) {
  if (run.settings.fresh) return requests;
  std::map<const Device*, std::unordered_set<std::string>> answered;
  std::vector<const Request*> rest;
  for (const Request* request : requests) {
    const Device* device = run.assignments.main_device(*request);
    if (device != nullptr && !answered.contains(device))
      answered[device] = read_answered_problems(run.store.path(), *device);
    if (!answered[device].contains(problem_id(request->problem))) {
      rest.push_back(request);
      continue;
    }
    run.solved[request] = true;
    // Its name and weight may have changed, and its batch may not be reached.
    if (interrupted() == 0) run.store.remember(request->problem, request->name, request->weight);
    run.store.commit_if_due();
  }
  run.store.commit();
  return rest;
}

}  // namespace

RunSummary tune(const Assignments& assignments, const Settings& settings, Instant start, Executor& executor,
                Store& store, const std::function<void(const Progress&)>& report) {
  RunState run{assignments, settings, start, executor, store, report, Seconds(1)};
  const auto end = [&] {
    return start + run.budget() - std::min(settings.output_per_answer * run.solved.size(), run.budget() / 2);
  };
  const std::vector<const Request*> requests = by_cost(assignments.requests());
  if (requests.size() <= kBatchSize) {
    tune_batch(run, in_answering_order(requests, assignments, run.budget()), end());
  } else {
    run.grace = std::min(run.grace, run.budget() / 50);
    for_each_batch(in_answering_order(unanswered(run, requests), assignments, run.budget()), end,
                   [&](Batch batch, std::size_t /*left*/) { answer_batch(run, batch, end()); });
    for_each_batch(requests, end, [&](Batch batch, std::size_t left) {
      const Seconds for_each = std::max<Seconds>((end() - now()) / left, kShortestSearch);
      tune_batch(run, batch, std::min<Instant>(end(), now() + for_each * batch.size()));
    });
  }
  for (const Request* request : requests) {
    const auto solved = run.solved.find(request);
    if (solved == run.solved.end()) {
      run.summary.unreached.push_back(request->problem);
    } else if (solved->second) {
      run.summary.answered.push_back(request);
    } else {
      run.summary.unsolved.push_back(request->problem);
    }
  }
  return std::move(run.summary);
}

}  // namespace gemmtune
