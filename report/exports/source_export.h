#pragma once

#include "tuner/core/task.h"

namespace gemmtune {

/// A C header that builds and launches the kernel, for this problem or any other that its constraints allow.
/// Its names start with `name`, which is an identifier.
std::string source_header(const Candidate& candidate, const Problem& problem, const Device& device,
                          const std::string& name);

}  // namespace gemmtune
