#pragma once

#include <vector>

#include "tuner/core/task.h"

namespace gemmtune {

/// Candidates that are sampled in turns, so that drift and noise fall on all alike.
class Round {
 public:
  /// The most that a final takes of each candidate. They give an interval of about ±0.7 standard deviations.
  static constexpr int kSamples = 15;

  Round(Executor& executor, const std::vector<Task>& participants, Action action = Action::sample);

  /// Takes one more sample of an participant. False if it has failed, now or before, or the time has passed first.
  bool sample(std::size_t participant, Instant until);

  /// Takes one sample of each participant that wants more, starting with another one each time. False if none did.
  bool take_turns(Instant until);

  /// Each participant's samples so far, or its failure.
  [[nodiscard]] const std::vector<Outcome>& outcomes() const { return outcomes_; }

 private:
  Executor& executor_;
  std::vector<Outcome> outcomes_;
  std::size_t turns_ = 0;
};

}  // namespace gemmtune
