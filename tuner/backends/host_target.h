#pragma once

#include <memory>

#include "tuner/backends/target.h"

namespace gemmtune {

/// The host's memory and clock.
std::unique_ptr<Target> open_host_target();

}  // namespace gemmtune
