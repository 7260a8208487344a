#pragma once

#include <vector>

#include "results/leaderboard.h"
#include "results/staleness.h"
#include "tuner/cli/command.h"
#include "tuner/sweep/requests.h"

namespace gemmtune {

/// `--device`, `--variant` and `--sweep`.
std::vector<Option> narrowing_options();

/// Keeps the rows that those options select. With `must_match`, a device or variant that is not there is an error.
void narrow(const Arguments& arguments, Snapshot& snapshot, bool must_match = true);

/// `--db`, and the options that narrow what is read from it.
std::vector<Option> view_options();

/// The database's rows that those options select. Rows of a kernel that has changed since are marked stale.
Snapshot view_of(const Arguments& arguments, Extent extent = Extent::all, const std::string& database = "--db");

/// Keeps the rows of the requests' problems, and gives those problems the requests' labels.
void narrow_to(const std::vector<Request>& requests, Snapshot& snapshot);

}  // namespace gemmtune
