#pragma once

#include <filesystem>
#include <memory>

#include "tuner/core/device.h"

namespace gemmtune {

/// A counter of the energy that one device has used.
class Sensor {
 public:
  virtual ~Sensor() = default;

  /// The joules since some moment. It may stand still for a while, and must be read every few seconds to stay right.
  /// Throws EnvironmentError.
  virtual double joules() = 0;
};

/// The device's sensor. Throws EnvironmentError, which says what is needed.
std::unique_ptr<Sensor> open_sensor(const Device& device);

// The kinds of sensor. `sys` is where Linux's sysfs is mounted.
std::unique_ptr<Sensor> open_nvml(const Device& device);
/// Null if the card has none.
std::unique_ptr<Sensor> open_hwmon(const std::filesystem::path& sys, const std::string& bus_address);
/// All of the machine's processor packages together.
std::unique_ptr<Sensor> open_powercap(const std::filesystem::path& sys);

}  // namespace gemmtune
