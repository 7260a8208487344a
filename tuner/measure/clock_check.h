#pragma once

#include <string>

#include "tuner/core/device.h"

namespace gemmtune {

/// Times a small kernel by the device's clock and by the host's. Says how they disagree; empty if they do not.
std::string check_clock(const Device& device);

}  // namespace gemmtune
