#pragma once

#include "results/store.h"

namespace gemmtune {

/// Measures the device's ceilings in workers and stores them. False if one of them failed.
bool probe_device(const Device& device, const std::vector<Device>& machine, Store& store);

}  // namespace gemmtune
