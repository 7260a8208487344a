#include "tuner/cli/program.h"

#include <csignal>
#include <string_view>

#include "tuner/cli/common.h"
#include "tuner/core/interrupt.h"
#include "tuner/workers/serve.h"

namespace gemmtune {

void begin_program(int argc, const char* const* argv) {
  if (argc == 2 && std::string_view(argv[1]) == kWorkerArgument) serve();
  // A limit on file sizes is then an error of the write, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

int exit_status_of(const std::function<ExitStatus()>& work) {
  ExitStatus status = ExitStatus::own_fault;
  try {
    status = work();
  } catch (const InputError& error) {
    tell("gemmtune: {}", error.what());
    status = ExitStatus::bad_input;
  } catch (const EnvironmentError& error) {
    if (interrupted() == 0) tell("gemmtune: {}", error.what());
    status = ExitStatus::environment;
  } catch (const std::exception& error) {
    tell("gemmtune: internal error: {}", error.what());
  }
  return interrupted() != 0 ? 128 + interrupted() : static_cast<int>(status);
}

}  // namespace gemmtune
