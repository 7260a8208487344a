#include "tuner/cli/program.h"

int main(int argc, char** argv) {
  using namespace gemmtune;
  begin_program(argc, argv);
  return exit_status_of([&] {
    return run_command_line("gemmtune",
                            {devices_command(), doctor_command(), variants_command(), plan_command(), run_command(),
                             results_command(), best_command(), bench_command(), report_command(), replay_command(),
                             import_command(), probe_command(), crossover_command(), compare_command(),
                             export_command(), precompile_command(), new_command(), merge_command()},
                            argc, argv);
  });
}
