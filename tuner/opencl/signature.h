#pragma once

#include <string>

#include "tuner/opencl/api.h"
#include "tuner/space/call.h"

namespace gemmtune {

/// The launch's kernel. Throws CandidateFailure if the program has none of that name, or if its arguments differ from
/// the launch's. The kinds and types are compared only where the driver tells them, and never for an untyped scalar.
cl::Kernel matching_kernel(const cl::Program& program, const Launch& launch);

/// The types of the program's scalar arguments, as one line of text that outlasts a binary. It is empty unless the
/// driver tells them, which it must for a program that was built from source with -cl-kernel-arg-info.
std::string scalar_signatures(const cl::Program& program);

/// By those, the `argument_types` of a call's untyped scalars.
std::string argument_types_of(const Call& call, const std::string& signatures);

}  // namespace gemmtune
