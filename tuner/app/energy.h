#pragma once

#include "tuner/app/run.h"

namespace gemmtune {

/// The plan's devices that have a sensor. Throws EnvironmentError if one lacks it that is not just the host beside the
/// others, and InputError for a problem whose energy cannot be measured.
std::vector<Device> devices_with_sensors(const Plan& plan);

/// Measures and stores the energy of the answered problems' leading candidates. Returns the problems that got none.
std::vector<Problem> measure_energy(const RunOptions& options, const Plan& plan, const std::vector<Device>& devices,
                                    const RunSummary& summary, Executor& executor, Store& store, Instant deadline);

}  // namespace gemmtune
