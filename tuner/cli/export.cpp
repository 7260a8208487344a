#include "report/clblast_export.h"
#include "tuner/cli/common.h"
#include "tuner/cli/view.h"
#include "tuner/space/files.h"

namespace gemmtune {
namespace {

ExitStatus export_winners(const Arguments& arguments) {
  if (arguments.text("--as") != "clblast") throw InputError("--as: choose from clblast");
  if (!arguments.has("--out")) throw InputError("name the file to write with --out");
  const Snapshot snapshot = view_of(arguments);
  write_file(arguments.text("--out"), clblast_header(standings_of(snapshot)));
  tell("Wrote {}.", arguments.text("--out"));
  return ExitStatus::done;
}

}  // namespace

Command export_command() {
  const std::vector<Option> own{{"--as", "clblast: a header that tunes CLBlast", Takes::one, "FORMAT"},
                                {"--out", "The file to write", Takes::one, "PATH"}};
  return {"export", "Write the winners in a form that other programs can use",
          "gemmtune export --as clblast --out tuned_clblast.h", view_options() + own, export_winners};
}

}  // namespace gemmtune
