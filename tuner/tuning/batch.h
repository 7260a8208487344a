#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <span>

#include "tuner/tuning/host_allowance.h"
#include "tuner/tuning/passes.h"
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
  std::map<std::string, std::vector<KnownWinner>> winners;  ///< Those of the quick searches, by the device's id.
  std::set<Problem> quickly_searched;
  HostAllowance host_allowance{assignments.devices(), settings};
  std::size_t problems_sharing = assignments.requests().size();  ///< How many problems the budget is for.

  [[nodiscard]] Seconds budget() const { return settings.budget.value_or(kForever); }
  /// The budget's end, less the time for printing the answers.
  [[nodiscard]] Instant end() const {
    return start + budget() - std::min(settings.output_per_answer * solved.size(), budget() / 2);
  }
};

using Batch = std::span<const Request* const>;

/// The most problems that are set up at a time. It bounds a run's memory, and the work for each choice.
inline constexpr std::size_t kBatchSize = 500;

/// Takes the problems through the pass, as far as the time allows.
void run_batch(RunState& run, Batch batch, Pass pass, Instant end);

/// Calls `work` with each batch of that size and the number of problems from there on, until the time is up.
void for_each_batch(Batch requests, std::size_t size, const std::function<Instant()>& end,
                    const std::function<void(Batch, std::size_t)>& work);

}  // namespace gemmtune
