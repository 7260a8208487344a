#include "report/page.h"
#include "tuner/cli/common.h"
#include "tuner/cli/view.h"

namespace gemmtune {
namespace {

ExitStatus report(const Arguments& arguments) {
  const Snapshot snapshot = view_of(arguments);
  const std::filesystem::path folder = arguments.text("--out");
  write_report(standings_of(snapshot), folder);
  tell("The report is {}; best.csv and results.csv are beside it.", absolute(folder / "index.html").string());
  return ExitStatus::done;
}

}  // namespace

Command report_command() {
  const std::vector<Option> own{{"--out", "The folder to write into", Takes::one, "DIR", "gemmtune-report"}};
  return {"report", "Write an HTML page and CSV files", "gemmtune report --out my-report", view_options() + own,
          report};
}

}  // namespace gemmtune
