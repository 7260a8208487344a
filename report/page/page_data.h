#pragma once

#include "results/comparison.h"
#include "results/leaderboard.h"

namespace gemmtune {

/// What a report shows.
struct ReportContents {
  const Snapshot& snapshot;
  const std::vector<Leaderboard>& leaderboards;
  std::string baseline;         ///< The name of the database that it is compared with; empty for none.
  std::vector<Change> changes;  ///< Since that database.
};

/// The JSON that report/page/data.js reads. Long lists hold arrays, with numbers for what recurs, to keep the page
/// small.
std::string page_data(const ReportContents& contents);

}  // namespace gemmtune
