#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tuner/core/device.h"
#include "tuner/core/variant.h"

namespace gemmtune {

/// What keeps this machine's hardware from OpenCL, each with its mend. `root` is the file system's root.
std::vector<std::string> diagnose(const std::vector<Device>& devices, const std::filesystem::path& root);

/// Why a back end is far slower here than it could be, with the mend; empty if nothing is known.
std::string known_slowdown(const Variant& library);

}  // namespace gemmtune
