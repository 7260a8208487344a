#pragma once

#include "report/tables/table.h"
#include "tuner/cli/work.h"

namespace gemmtune {

/// Prints the winners of the answered problems on the work's devices, among all that `--db` holds.
void print_best(const Arguments& arguments, const Work& work, std::vector<const Request*> answered, Format format);

}  // namespace gemmtune
