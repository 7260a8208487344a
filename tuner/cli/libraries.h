#pragma once

#include <vector>

#include "tuner/cli/command.h"
#include "tuner/tuning/catalog.h"

namespace gemmtune {

Option backend_option();

/// Adds the back ends. A name goes to the first that has it of: those of `--backend`, those that an earlier run on
/// these devices was given, and the installed libraries that can run on one of the devices.
void add_libraries(Catalog& catalog, const std::vector<Device>& devices, const Arguments& arguments);

}  // namespace gemmtune
