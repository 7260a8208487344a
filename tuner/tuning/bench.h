#pragma once

#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "tuner/core/task.h"

namespace gemmtune {

struct BenchParticipant {
  std::string name;
  Task task;  ///< Its `iterations` is the number of repetitions.
};

/// Measures the task once in a new worker with empty driver caches. Nothing if a signal arrives first.
std::optional<Outcome> start_cold(Executor& executor, Task task);

/// Runs each group of participants as Google Benchmark benchmarks, their repetitions interleaved at random, with manual
/// time from the executor's samples. Hands each group's outcomes to `done`, and writes the library's JSON for all.
void run_bench(Executor& executor, const std::vector<std::vector<BenchParticipant>>& groups, std::ostream& json,
               const std::function<void(const std::vector<Outcome>&)>& done);

}  // namespace gemmtune
