#pragma once

#include <string>

#include "tuner/opencl/devices.h"

namespace gemmtune {

/// Throws CandidateFailure with the compiler's log.
cl::Program build_source(const Queue& queue, const std::string& source, const std::string& options);

/// Builds what `binary_of` gave, in this process or another.
cl::Program build_binary(const Queue& queue, const std::string& binary);

/// The program's binary, retargeted unless `ptx_target` is empty.
std::string binary_of(const cl::Program& program, const std::string& ptx_target);

/// A program that can be launched, retargeted likewise.
cl::Program build_kernel(const Queue& queue, const std::string& source, const std::string& options,
                         const std::string& ptx_target);

}  // namespace gemmtune
