#pragma once

#include <functional>

#include "tuner/cli/command.h"

namespace gemmtune {

/// The first thing that a program does. In a worker it never returns.
void begin_program(int argc, const char* const* argv);

/// Does the work, and returns the process's exit status. An error is told to the user.
int exit_status_of(const std::function<ExitStatus()>& work);

}  // namespace gemmtune
