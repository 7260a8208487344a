#include <csignal>
#include <string_view>

#include "tuner/cli/common.h"
#include "tuner/core/interrupt.h"
#include "tuner/workers/serve.h"

namespace gemmtune {
namespace {

ExitStatus run_program(int argc, const char* const* argv) {
  try {
    return run_command_line(
        {devices_command(), doctor_command(), variants_command(), plan_command(), run_command(), results_command(),
         best_command(), bench_command(), report_command(), replay_command(), import_command(), probe_command(),
         crossover_command(), compare_command(), export_command(), precompile_command(), new_command()},
        argc, argv);
  } catch (const InputError& error) {
    tell("gemmtune: {}", error.what());
    return ExitStatus::bad_input;
  } catch (const EnvironmentError& error) {
    if (interrupted() == 0) tell("gemmtune: {}", error.what());
    return ExitStatus::environment;
  } catch (const std::exception& error) {
    tell("gemmtune: internal error: {}", error.what());
    return ExitStatus::own_fault;
  }
}

}  // namespace
}  // namespace gemmtune

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == gemmtune::kWorkerArgument) gemmtune::serve();
  // A limit on file sizes is then an error of the write, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  const auto status = static_cast<int>(gemmtune::run_program(argc, argv));
  return gemmtune::interrupted() != 0 ? 128 + gemmtune::interrupted() : status;
}
