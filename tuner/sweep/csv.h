#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gemmtune {

struct CsvRow {
  unsigned line = 0;
  std::vector<std::string> cells;
};

/// The rows of the text with their cells trimmed and unquoted. Blank rows and # comments are left out.
/// The separator is a comma, a semicolon or a tab. Throws InputError, naming `file`, unless the text is UTF-8.
std::vector<CsvRow> read_csv(std::string_view text, char separator, const std::string& file);

/// The same one row at a time, until `take` returns false.
void scan_csv(std::string_view text, char separator, const std::string& file, const std::function<bool(CsvRow)>& take);

}  // namespace gemmtune
