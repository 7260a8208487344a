#pragma once

#include <CL/opencl.hpp>
#include <string>
#include <vector>

namespace gemmtune {

/// "clFinish gave CL_OUT_OF_RESOURCES (-5)".
std::string describe(const cl::Error& error);

/// Cuts a region into pieces that clEnqueueFillBuffer can take. NVIDIA's driver hangs or faults on 2³¹ patterns.
std::vector<cl_buffer_region> fillable_pieces(cl_buffer_region whole);

}  // namespace gemmtune
