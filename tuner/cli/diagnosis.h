#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tuner/core/device.h"

namespace gemmtune {

/// What keeps this machine's hardware from OpenCL, each with its mend. `root` is the file system's root.
std::vector<std::string> diagnose(const std::vector<Device>& devices, const std::filesystem::path& root);

}  // namespace gemmtune
