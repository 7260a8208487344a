#include "tuner/app/cluster_run.h"
#include "tuner/cli/commands.h"
#include "tuner/cli/common.h"
#include "tuner/cluster/coordinator.h"
#include "tuner/cluster/mpi_link.h"
#include "tuner/core/interrupt.h"
#include "tuner/opencl/devices.h"

namespace gemmtune {
namespace {

/// One rank's part, with its exit status. Only rank 0 reads the command line and the files.
int run_rank(Link& link, int argc, const char* const* argv) {
  catch_interrupts();
  const auto pool = start_pool({host_device()});
  Agent agent(link, *pool, take_inventory);
  if (link.rank() != 0) {
    return exit_status_of([&] {
      agent.serve();
      return ExitStatus::done;
    });
  }
  const auto run = [&](CommandLine& line) {
    RunOptions options;
    std::optional<std::size_t> batch;
    add_run_options(line, options);
    line.value({"--tasks-per-job", "N", "Candidates that a rank is sent at once (as many as keep its device busy)"},
               batch, whole_number(1));
    options.format = parse_with_format(line);
    return print(run_on_cluster(options, batch, link, agent), options.format);
  };
  const Command command{"run", run, "Tune the problems of sweep files on all ranks' devices, and print the winners",
                        "mpirun -n 8 --bind-to none gemmtune-mpi run sweeps/alexnet.csv --budget 10m"};
  const int status = exit_status_of([&] { return run_command_line("gemmtune-mpi", {command}, argc, argv); });
  stop_ranks(link);
  return status;
}

}  // namespace
}  // namespace gemmtune

int main(int argc, char** argv) {
  gemmtune::begin_program(argc, argv);
  gemmtune::MpiLink link(argc, argv);
  const int status = gemmtune::run_rank(link, argc, argv);
  link.finish(status);
  return status;
}
