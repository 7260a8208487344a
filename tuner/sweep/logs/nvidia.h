#pragma once

#include <string_view>

namespace gemmtune {

/// "fp16" for CUDA_R_16F or R_16F, and "tf32" for COMPUTE_32F_FAST_TF32. A type that gemmtune lacks keeps its name.
std::string_view nvidia_type(std::string_view name);

}  // namespace gemmtune
