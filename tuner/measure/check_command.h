#pragma once

#include <map>
#include <span>
#include <string>

#include "tuner/core/task.h"

namespace gemmtune {

/// Runs the manifest's `check_command` on a folder that holds these files, and on one that describes the call. Throws
/// CandidateFailure unless the command says that they are right.
void run_check_command(const Variant& variant, const Problem& problem, const Configuration& configuration,
                       const std::map<std::string, std::span<const std::byte>>& files);

}  // namespace gemmtune
