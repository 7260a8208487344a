#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/tables/listing.h"
#include "report/tables/table.h"

namespace gemmtune {

/// What a command has to show once its work is done.
struct CommandOutput {
  Table table;
  bool succeeded = true;
  std::vector<std::string> notes;  ///< Lines for the user that follow the table.
  std::optional<Listing> listing;  ///< What a terminal shows in place of the table.
};

}  // namespace gemmtune
