#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "report/exports/source_export.h"
#include "tuner/core/outputs.h"

namespace gemmtune {

/// The exported kernels' .cl file, then their header. `out` names one of the two, or a folder for both.
/// A file that holds one of the `known_sources` may be replaced, since the database has it too.
std::vector<Output> source_outputs(const SourceExport& exported, const std::filesystem::path& out,
                                   const std::set<std::string>& known_sources);

}  // namespace gemmtune
