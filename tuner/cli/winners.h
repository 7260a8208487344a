#pragma once

#include "report/table.h"
#include "tuner/cli/work.h"

namespace gemmtune {

/// Prints the winners of the work's problems and devices, among all that `--db` holds.
void print_best(const Arguments& arguments, const Work& work, Format format);

}  // namespace gemmtune
