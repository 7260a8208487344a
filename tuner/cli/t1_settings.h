#pragma once

#include "tuner/cli/work.h"
#include "tuner/tuning/settings.h"

namespace gemmtune {

/// Takes the budget and the search from a T1 file among the work's kernels, unless the command line sets them.
void apply_t1_settings(const Arguments& arguments, const Work& work, Settings& settings);

}  // namespace gemmtune
