#pragma once

#include <vector>

#include "tuner/space/manifest/manifest.h"

namespace gemmtune {

/// The kernels of this folder, which are part of the program.
const std::vector<SharedVariant>& built_in_kernels();

/// Null if there is none of this name.
SharedVariant find_built_in(std::string_view name);

/// Applies a bias and an activation to a finished C.
const Variant& epilogue_pass_kernel();

}  // namespace gemmtune
