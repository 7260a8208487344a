#pragma once

#include "tuner/cli/work.h"
#include "tuner/core/task.h"
#include "tuner/tuning/tuner.h"

namespace gemmtune {

/// The options that steer a search, with `--db` and the deadlines.
std::vector<Option> search_options();

Settings settings_of(const Arguments& arguments);

/// The devices that have something to do.
std::vector<Device> devices_in_use(const Work& work);

ExitStatus status_of(const RunSummary& summary);

/// Tunes the work into `--db`, with progress and a summary on standard error. The budget counts from `start`.
RunSummary tune_work(const Arguments& arguments, Settings settings, const Work& work, Executor& executor,
                     Instant start);

}  // namespace gemmtune
