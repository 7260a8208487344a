#pragma once

#include <functional>

#include "tuner/core/energy.h"
#include "tuner/energy/sensor.h"

namespace gemmtune {

/// Repeats `work`, which makes some calls, waits for them and returns their number, until the sensor gives a sample.
/// Throws EnvironmentError if the sensor fails or does not move.
EnergySample sample_energy(Sensor& sensor, const std::function<int()>& work);

}  // namespace gemmtune
