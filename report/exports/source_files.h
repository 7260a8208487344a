#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "tuner/core/outputs.h"
#include "tuner/core/task.h"

namespace gemmtune {

/// An exported kernel's .cl file, then its header. `out` names one of the two, or a folder for both.
/// A file that holds one of the `known_sources` may be replaced, since the database has it too.
std::vector<Output> source_outputs(const Candidate& candidate, const Problem& problem, const Device& device,
                                   const std::filesystem::path& out, const std::set<std::string>& known_sources);

}  // namespace gemmtune
