#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tuner/core/problem.h"

namespace gemmtune {

struct LoggedProblem {
  Problem problem;
  std::int64_t calls = 0;
};

struct LeftOut {
  int line = 0;
  std::string reason;
};

struct Log {
  std::vector<LoggedProblem> problems;  ///< In the order of their first calls.
  std::vector<LeftOut> left_out;        ///< Calls that no sweep row can express.
  int other_lines = 0;                  ///< Lines that are no calls, such as the program's own output.
};

/// Reads PyTorch TunableOp lists and the bench logs of rocBLAS and hipBLASLt. Throws InputError unless it is text.
Log read_log(const std::string& text, const std::string& file);

}  // namespace gemmtune
