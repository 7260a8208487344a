#pragma once

#include "tuner/cli/command.h"
#include "tuner/sweep/requests.h"

namespace gemmtune {

/// `--size`, and the other columns of a problem as options.
std::vector<Option> shape_options();

/// The problems that they name; none without `--size`. `free` may be given without it, and the others not.
std::vector<Request> shapes_of(const Arguments& arguments, const std::string& free = "");

}  // namespace gemmtune
