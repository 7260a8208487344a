#pragma once

#include <vector>

#include "tuner/tuning/batch.h"

namespace gemmtune {

/// Whether the budget is too short to search each of the run's problems.
bool has_too_many_problems(const RunState& run);

/// Searches the costliest representatives, tries their winners on the other problems, and searches further problems
/// with what time is left. The requests are given by cost; `unanswered` are those that have no stored answer.
void tune_many_problems(RunState& run, const std::vector<const Request*>& requests,
                        const std::vector<const Request*>& unanswered);

}  // namespace gemmtune
