#pragma once

#include <vector>

#include "results/snapshot.h"
#include "tuner/cli/command.h"
#include "tuner/core/outputs.h"

namespace gemmtune {

/// What a command's outputs must spare: the files that its options name, and those of the snapshots' variants.
std::vector<Input> inputs_of(const Arguments& arguments, const std::vector<const Snapshot*>& snapshots);

}  // namespace gemmtune
