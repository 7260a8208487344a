#pragma once

#include <map>
#include <set>
#include <span>

#include "tuner/tuning/scheduler.h"
#include "tuner/tuning/tuner.h"

namespace gemmtune {

/// What the batches of a run share.
struct RunState {
  const Assignments& assignments;
  const Settings& settings;
  Instant start;
  Executor& executor;
  Store& store;
  const std::function<void(const Progress&)>& report;
  Seconds grace;  ///< How long a phase waits for the candidate that is under way at its end.

  RunSummary summary;
  /// Whether a request has a correct candidate. Those that have not been reached are absent.
  std::map<const Request*, bool> solved;
  std::map<std::string, SharedLeaders> shared_leaders;  ///< By the device's id.
  std::set<std::tuple<std::string, std::string, Precision>> started_cold;

  [[nodiscard]] Seconds budget() const { return settings.budget.value_or(kForever); }
};

using Batch = std::span<const Request* const>;

/// Gives each problem one correct candidate, as far as the time allows.
void answer_batch(RunState& run, Batch batch, Instant end);

/// Takes the problems through all phases: first answers, the search, the closing round and the finals.
void tune_batch(RunState& run, Batch batch, Instant end);

}  // namespace gemmtune
