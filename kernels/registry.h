#pragma once

#include <vector>

#include "tuner/space/manifest/manifest.h"

namespace gemmtune {

/// The kernels of this folder, which are part of the program.
const std::vector<SharedVariant>& built_in_kernels();

/// Applies a bias and an activation to a finished C.
const Variant& epilogue_pass_kernel();

}  // namespace gemmtune
