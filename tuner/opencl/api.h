#pragma once

#include <CL/opencl.hpp>
#include <string>

namespace gemmtune {

/// "clFinish gave CL_OUT_OF_RESOURCES (-5)".
std::string describe(const cl::Error& error);

}  // namespace gemmtune
