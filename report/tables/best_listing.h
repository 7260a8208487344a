#pragma once

#include <vector>

#include "report/tables/listing.h"
#include "results/leaderboard.h"

namespace gemmtune {

/// Each winner, or with `per_variant` the best of each variant, for a person. Every library that it competes with has a
/// column. The host is listed only for the problems that no device of its machine has a result for.
Listing best_listing(const std::vector<Leaderboard>& leaderboards, bool per_variant);

/// Those leaderboards: all but the host's that only serve a device as rivals.
std::vector<Leaderboard> without_rivals(const std::vector<Leaderboard>& leaderboards);

}  // namespace gemmtune
