#pragma once

#include <vector>
#include "tuner/core/device.h"
#include "tuner/core/probe.h"

namespace gemmtune {

/// Measures one kind of ceiling over its sizes. The host has only the vector add.
std::vector<Probe> run_probes(ProbeKind kind, const Device& device);

}  // namespace gemmtune
