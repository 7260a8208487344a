#pragma once

#include <string>
#include <vector>

#include "tuner/app/preloaded_program.h"

namespace gemmtune {

/// Runs the command, and writes its GEMM calls to a sweep file, however it ends. Without calls, nothing is written.
ProgramEnd record_program(const std::vector<std::string>& command, const std::string& sweep);

}  // namespace gemmtune
