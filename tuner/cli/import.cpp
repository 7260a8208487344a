#include "report/tables/tables.h"
#include "tuner/cli/common.h"
#include "tuner/core/files.h"
#include "tuner/sweep/logs.h"

namespace gemmtune {
namespace {

ExitStatus import_log(const Arguments& arguments) {
  if (!arguments.has("log")) throw InputError("name a PyTorch TunableOp list, or a rocBLAS or hipBLASLt bench log");
  const std::string file = arguments.text("log");
  const Log log = read_log(read_file(file), file);
  for (const auto& [line, reason] : log.left_out) tell("{}:{}: left out: {}", file, line, reason);
  if (log.problems.empty())
    throw InputError("{} has no TunableOp, rocBLAS or hipBLASLt call that a sweep can express", file);

  Table table;
  std::int64_t total = 0;
  for (const auto& [problem, calls] : log.problems) {
    table.rows.push_back(sweep_fields(problem, "") + Fields{{"weight", calls}});
    total += calls;
  }
  table.heading = table.rows.front();
  print(table, Format::csv);
  tell("Calls: {}; shapes: {}; calls left out: {}; other lines: {}.", total, log.problems.size(), log.left_out.size(),
       log.other_lines);
  return ExitStatus::done;
}

}  // namespace

Command import_command() {
  return {"import",
          "Turn a program's log of GEMM calls into a sweep file",
          "gemmtune import tunableop_untuned0.csv > model.csv",
          {{"log", "A PyTorch TunableOp list, or a rocBLAS or hipBLASLt bench log", Takes::one, "FILE"}},
          import_log};
}

}  // namespace gemmtune
