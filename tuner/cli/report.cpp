#include "report/page/page.h"
#include "tuner/cli/common.h"
#include "tuner/cli/inputs.h"
#include "tuner/cli/view.h"
#include "tuner/core/files.h"

namespace gemmtune {
namespace {

ExitStatus report(const Arguments& arguments) {
  const Snapshot snapshot = view_of(arguments);
  const std::filesystem::path folder = arguments.text("--out");
  const std::vector<Leaderboard> leaderboards = leaderboards_of(snapshot);
  ReportContents contents{snapshot, leaderboards};
  Snapshot baseline;
  if (arguments.has("--baseline")) {
    baseline = read_snapshot(arguments.text("--baseline"));
    narrow(arguments, baseline, false);
    contents.baseline = std::filesystem::path(arguments.text("--baseline")).filename();
    contents.changes = compare(baseline, snapshot, {});
  }
  make_folder(folder);
  write_outputs(report_outputs(contents, folder), inputs_of(arguments, {&snapshot, &baseline}));
  tell("The report is {}; best.csv and results.csv are beside it.", absolute(folder / "index.html").string());
  return ExitStatus::done;
}

}  // namespace

Command report_command() {
  const std::vector<Option> own{{"--out", "The folder to write into", Takes::one, "DIR", "gemmtune-report"},
                                {"--baseline", "An older database to compare with", Takes::one, "OLD.db"}};
  return {"report", "Write an HTML page and CSV files", "gemmtune report --out my-report", view_options() + own,
          report};
}

}  // namespace gemmtune
