#include "tuner/sweep/logs/nvidia.h"

#include <array>
#include <utility>

#include "tuner/sweep/logs/call.h"

namespace gemmtune {

std::string_view nvidia_type(std::string_view name) {
  // An emulated type is as accurate as the real one.
  static constexpr std::array<std::pair<const char*, const char*>, 10> kTypes{{
      {"fp16", "R_16F COMPUTE_16F COMPUTE_16F_PEDANTIC"},
      {"bf16", "R_16BF"},
      {"fp32", "R_32F COMPUTE_32F COMPUTE_32F_PEDANTIC COMPUTE_32F_EMULATED_16BFX9"},
      {"fp64", "R_64F COMPUTE_64F COMPUTE_64F_PEDANTIC COMPUTE_64F_EMULATED_FIXEDPOINT"},
      {"tf32", "COMPUTE_32F_FAST_TF32"},
      {"complex64", "C_32F"},
      {"complex128", "C_64F"},
      {"int8", "R_8I"},
      {"int32", "R_32I COMPUTE_32I COMPUTE_32I_PEDANTIC"},
      {"fp8", "R_8F_E4M3"},
  }};
  if (name.starts_with("CUDA_") || name.starts_with("CUBLAS_")) take_until(name, "_");
  for (const auto& [ours, theirs] : kTypes) {
    if (is_one_of(name, theirs)) return ours;
  }
  return name;
}

}  // namespace gemmtune
