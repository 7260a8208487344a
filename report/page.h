#pragma once

#include <filesystem>

#include "results/standings.h"

namespace gemmtune {

/// Writes index.html, best.csv and results.csv into the folder, which it makes if need be.
void write_report(const std::vector<Standing>& standings, const std::filesystem::path& folder);

}  // namespace gemmtune
