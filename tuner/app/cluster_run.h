#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/app/run.h"
#include "tuner/cluster/agent.h"

namespace gemmtune {

/// This machine's devices and back ends, for rank 0.
Inventory take_inventory(const std::vector<std::string>& backends);

/// Rank 0's part: tunes on all ranks' devices, and gives the winners. A rank is sent `batch` tasks at once.
CommandOutput run_on_cluster(const RunOptions& options, std::optional<std::size_t> batch, Link& link, Agent& own_agent);

}  // namespace gemmtune
