#pragma once

#include <vector>

#include "tuner/cli/command.h"
#include "tuner/tuning/catalog.h"

namespace gemmtune {

Option backend_option();

/// Adds the back ends: the installed libraries that can run on one of the devices, those of `--backend`, and those that
/// an earlier run on these devices was given, if there is a `--db`.
void add_libraries(Catalog& catalog, const std::vector<Device>& devices, const Arguments& arguments);

}  // namespace gemmtune
