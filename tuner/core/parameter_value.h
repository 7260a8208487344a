#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

/// A parameter's value is a whole number, a real number or a word. Spaces and searches know only whole numbers, so the
/// other two have a code. It is the same in every process, and can be read back in one that has seen its text.
namespace gemmtune {

/// The codes lie below this.
inline constexpr std::int64_t kLeastWholeValue = std::numeric_limits<std::int64_t>::min() + (std::int64_t{1} << 56);

/// Throws InputError if the text cannot be passed to a compiler as a macro's value.
std::int64_t parameter_value(std::string_view text);

/// As the compiler gets it.
std::string parameter_text(std::int64_t value);

/// Nothing for a word.
std::optional<double> parameter_number(std::int64_t value);

}  // namespace gemmtune
