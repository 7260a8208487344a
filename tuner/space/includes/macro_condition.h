#pragma once

#include <optional>
#include <string_view>

#include "tuner/space/includes/macros.h"

namespace gemmtune {

/// The truth of an #if's condition. It is empty if the compiler's options decide it, or if the condition needs more
/// than decimal numbers, plain macros, `defined`, sums, comparisons and logic.
std::optional<bool> condition_holds(std::string_view condition, const Macros& macros);

}  // namespace gemmtune
