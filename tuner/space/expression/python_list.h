#pragma once

#include "tuner/space/expression/expression.h"

namespace gemmtune {

/// The values of a Python list: `[1, 2]`, `range(32, 129, 32)`, `list(...)`, `[2**i for i in range(4) if i != 1]`, and
/// sums of those. Throws InputError for anything else.
std::vector<Value> values_of_list(std::string_view text);

/// The same as the values of a parameter. Numbers are whole if they all are, unless `as_reals` is set.
std::vector<std::int64_t> parameter_values_of_list(const std::string& text, bool as_reals = false);

/// A real number as a compiler takes it for one: 2.0, not 2.
std::string real_text(double value);

}  // namespace gemmtune
