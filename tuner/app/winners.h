#pragma once

#include <vector>

#include "tuner/app/run.h"
#include "tuner/app/view.h"

namespace gemmtune {

/// The winners of a run's answered problems on its devices, among all that the database holds.
CommandOutput winners_of(const RunOptions& options, const Plan& plan, const RunSummary& summary);

/// What the library would run on each OpenCL device of the database, or without one, of this machine.
Table library_choices(const View& view, const std::vector<Request>& requests);

}  // namespace gemmtune
