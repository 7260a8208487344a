#pragma once

#include <filesystem>
#include "report/page_data.h"

namespace gemmtune {

/// Writes index.html, best.csv and results.csv into the folder, which it makes if need be.
void write_report(const ReportContents& contents, const std::filesystem::path& folder);

}  // namespace gemmtune
