#pragma once

#include "tuner/core/device.h"
#include "tuner/opencl/api.h"

namespace gemmtune {

/// Adds to `info` what the device's extensions tell: its identity, its sub-groups and its vendor's own figures.
void read_extensions(const cl::Device& device, Device& info);

}  // namespace gemmtune
