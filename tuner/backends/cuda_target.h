#pragma once

#include <memory>

#include "tuner/backends/target.h"
#include "tuner/core/device.h"

namespace gemmtune {

/// The card that is this OpenCL device, through CUDA's driver library. Its primary context becomes current.
std::unique_ptr<Target> open_cuda_target(const Device& device);

}  // namespace gemmtune
