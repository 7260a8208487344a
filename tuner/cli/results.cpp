#include "report/tables/tables.h"
#include "tuner/cli/common.h"
#include "tuner/cli/view.h"

namespace gemmtune {
namespace {

ExitStatus list_results(const Arguments& arguments) {
  const Format format = format_of(arguments);
  const Snapshot snapshot = view_of(arguments);
  std::vector<const Row*> rows;
  if (arguments.has("--history")) {
    for (const Row& row : snapshot.rows) rows.push_back(&row);
  } else {
    rows = latest_rows(leaderboards_of(snapshot));
  }
  print(results_table(rows), format);
  return ExitStatus::done;
}

}  // namespace

Command results_command() {
  const std::vector<Option> own{{"--history", "Every measurement, not only each candidate's latest", Takes::nothing},
                                format_option()};
  return {"results", "List every candidate, failures too", "gemmtune results --variant tiled --format csv",
          view_options() + own, list_results};
}

}  // namespace gemmtune
