#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "tuner/app/command_output.h"
#include "tuner/app/view.h"

namespace gemmtune {

/// An empty set leaves the problems as they are.
struct PrecompileOptions {
  View view;  ///< Its sweeps take the place of the tuned problems.
  std::optional<std::filesystem::path> folder;
  std::string device = "all";
  std::set<Precision> precisions;
  std::set<Transpose> trans_a;
  std::set<Transpose> trans_b;
  Limits limits;
};

/// Builds and checks the kernels that the library would choose, and writes their binaries.
CommandOutput precompile_choices(const PrecompileOptions& options);

}  // namespace gemmtune
