#pragma once

#include <memory>

#include "tuner/measure/inputs.h"
#include "tuner/measure/workspace.h"

namespace gemmtune {

/// A GEMM's operands with the inputs of inputs.h. C is checked against fp64 arithmetic that no candidate shares.
std::unique_ptr<Workspace> gemm_workspace(Target& target, const Problem& problem, InputKind kind = InputKind::uniform);

}  // namespace gemmtune
