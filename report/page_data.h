#pragma once

#include "results/comparison.h"
#include "results/standings.h"

namespace gemmtune {

/// What a report shows.
struct ReportContents {
  const Snapshot& snapshot;
  const std::vector<Standing>& standings;
  std::string baseline;         ///< The name of the database that it is compared with; empty for none.
  std::vector<Change> changes;  ///< Since that database.
};

/// The JSON that report/data.js reads. Long lists hold arrays, with numbers for what recurs, to keep the page small.
std::string page_data(const ReportContents& contents);

}  // namespace gemmtune
