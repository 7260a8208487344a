#pragma once

#include <memory>

#include "tuner/backends/target.h"
#include "tuner/core/device.h"

namespace gemmtune {

/// What NVIDIA recommends for cuBLAS on Hopper, and more than it asks for on earlier cards.
inline constexpr std::size_t kCublasWorkspaceBytes = std::size_t{32} << 20U;

/// The card that is this OpenCL device, through CUDA's driver library. Its primary context becomes current.
std::unique_ptr<Target> open_cuda_target(const Device& device);

}  // namespace gemmtune
