#pragma once

#include <string>

#include "tuner/opencl/devices.h"

namespace gemmtune {

/// Throws CandidateFailure with the compiler's log.
cl::Program build_source(const Queue& queue, const std::string& source, const std::string& options);

/// Builds what `binary_of` gave, in this process or another.
/// OpenCL asks for the options that the binary was made with.
cl::Program build_binary(const Queue& queue, const std::string& binary, const std::string& options);

/// The program's binary, retargeted unless `ptx_target` is empty.
std::string binary_of(const cl::Program& program, const std::string& ptx_target);

/// A program that can be launched, retargeted likewise.
cl::Program build_kernel(const Queue& queue, const std::string& source, const std::string& options,
                         const std::string& ptx_target);

/// The most work-items in a group of this kernel. Its registers may allow fewer than the device's limit.
std::int64_t largest_group(const Queue& queue, const cl::Kernel& kernel);

}  // namespace gemmtune
