#include <filesystem>

#include "tuner/app/exec.h"
#include "tuner/app/record.h"
#include "tuner/cli/commands.h"
#include "tuner/cli/common.h"

namespace gemmtune {

ExitStatus record_command(CommandLine& line) {
  std::string sweep;
  line.value({"--out", "FILE", "The sweep file to write"}, sweep);
  const std::vector<std::string> command = line.parse_with_program();
  if (sweep.empty()) throw InputError("name the sweep file to write, as in --out app.csv");
  return static_cast<ExitStatus>(end_like(record_program(command, sweep)));
}

ExitStatus exec_command(CommandLine& line) {
  std::string database;
  const CommandLine::Binding& option = line.value(
      {"--db", "FILE", "The database; if the default one is absent, the built-in kernels are used", "gemmtune.db"},
      database, database_name);
  bool fp32e = false;
  line.flag("--fp32e", "Serve fp32 calls in fp32e, that is, by any method that is as accurate", fp32e);
  const std::vector<std::string> command = line.parse_with_program();
  if (std::error_code absent; !option.given && !std::filesystem::exists(database, absent)) database.clear();
  return static_cast<ExitStatus>(end_like(exec_program(command, database, fp32e)));
}

}  // namespace gemmtune
