#pragma once

#include "tuner/cli/command.h"
#include "tuner/cluster/link.h"

namespace gemmtune {

/// One rank's part in `gemmtune-mpi`, with its exit status. Only rank 0 reads the command line and the files.
int run_rank(Link& link, int argc, const char* const* argv);

}  // namespace gemmtune
