#pragma once

#include "tuner/opencl/api.h"
#include "tuner/space/call.h"

namespace gemmtune {

/// The launch's kernel. Throws CandidateFailure if there is none, or if the arguments do not fit it in number or,
/// where the driver tells them, in address space and type.
cl::Kernel matching_kernel(const cl::Program& program, const Launch& launch);

}  // namespace gemmtune
