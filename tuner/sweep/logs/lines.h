#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <string>
#include <string_view>

namespace gemmtune {

/// No call's text is longer.
inline constexpr std::size_t kLongestRecord = 1U << 16U;

/// Calls `take` for each line that is not blank, and `keep` for each block of the stream before its lines. A CR ends a
/// line too, as progress bars write it, but only an LF counts in the line's number. Of a longer line than
/// kLongestRecord only the end is given, where a call would stand. Throws InputError, naming `file`, unless it is text.
void scan_lines(std::istream& stream, const std::string& file, const std::function<void(std::string_view)>& keep,
                const std::function<void(std::string_view line, std::int64_t number)>& take);

}  // namespace gemmtune
