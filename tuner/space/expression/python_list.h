#pragma once

#include "tuner/space/expression/expression.h"

namespace gemmtune {

/// The values of a Python list: `[1, 2]`, `range(32, 129, 32)`, `list(...)`, `[2**i for i in range(4) if i != 1]`, and
/// sums of those. Throws InputError for anything else.
std::vector<Value> values_of_list(std::string_view text);

std::vector<std::int64_t> whole_numbers_of_list(const std::string& text);

}  // namespace gemmtune
