#include "tuner/cli/cluster_run.h"
#include "tuner/cli/program.h"
#include "tuner/cluster/mpi_link.h"

int main(int argc, char** argv) {
  gemmtune::begin_program(argc, argv);
  gemmtune::MpiLink link(argc, argv);
  const int status = gemmtune::run_rank(link, argc, argv);
  link.finish(status);
  return status;
}
