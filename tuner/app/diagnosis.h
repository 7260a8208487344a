#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tuner/core/device.h"
#include "tuner/core/variant.h"

namespace gemmtune {

/// What keeps this machine's hardware from OpenCL, each with its mend. `root` is the file system's root.
std::vector<std::string> diagnose(const std::vector<Device>& devices, const std::filesystem::path& root);

/// Why a back end is far slower here than it could be, with the mend; empty if nothing is known.
std::string known_slowdown(const Variant& library);

/// Tries each device and back end, and reports each verdict when it is known: "ok", "warning" or "problem".
void examine_machine(const std::function<void(std::string_view verdict, const std::string& text)>& report);

}  // namespace gemmtune
