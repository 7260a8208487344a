#include "tuner/cli/program.h"

#include <fcntl.h>
#include <unistd.h>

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
  // So is a pipe whose reader has left. Unlike SIG_IGN, a handler is not passed on to the workers.
  std::signal(SIGPIPE, [](int) {});
  // A closed stream's number would go to the next file or socket, and the messages into that.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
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
