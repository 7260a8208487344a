#pragma once

#include <string>
#include <vector>

#include "tuner/core/device.h"
#include "tuner/workers/descriptor.h"

namespace gemmtune {

/// Marks devices as in use for as long as it lives, so that a second run on this machine can warn.
class DeviceLocks {
 public:
  explicit DeviceLocks(const std::vector<Device>& devices);

  /// The names of the devices that another run holds.
  [[nodiscard]] const std::vector<std::string>& contested() const { return contested_; }

 private:
  std::vector<Descriptor> locks_;
  std::vector<std::string> contested_;
};

}  // namespace gemmtune
