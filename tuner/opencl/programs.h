#pragma once

#include <string>

#include "tuner/opencl/devices.h"

namespace gemmtune {

/// Throws CandidateFailure with the compiler's log.
cl::Program build_source(const Queue& queue, const std::string& source, const std::string& options);

/// Builds what `binary_of` gave, in this process or another.
cl::Program build_binary(const Queue& queue, const std::string& binary);

std::string binary_of(const cl::Program& program);

}  // namespace gemmtune
