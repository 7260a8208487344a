#pragma once

#include <string>
#include <vector>

#include "tuner/app/preloaded_program.h"

namespace gemmtune {

/// Runs the command with its CLBlast and clBLAS GEMMs served by gemmtune, and says how many were. An empty database
/// stands for the built-in defaults. With `fp32e`, fp32 calls run in that precision.
ProgramEnd exec_program(const std::vector<std::string>& command, const std::string& database, bool fp32e);

}  // namespace gemmtune
