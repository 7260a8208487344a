#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>
#include "tuner/sweep/families.h"

namespace gemmtune {

struct Cell {
  std::string text;
  std::string place;  ///< "file:line: column 3 (n)" or "--n", for messages.
  bool decimal_comma = false;
};

/// A row's cells that are not empty, by column.
struct SweepRow {
  std::string place;
  std::map<std::string, Cell> cells;
};

struct SweepColumn {
  const char* name;
  const char* help;
};

const std::vector<SweepColumn>& sweep_columns();

/// Finds the header and the separator, and refuses unknown columns. The families' sizes are columns too.
std::vector<SweepRow> parse_sweep(const std::string& text, const std::string& file, const Families& families = {});

/// The rows of the files with the options in place of their columns; with no file, the options as one row.
std::vector<SweepRow> read_sweeps(const std::vector<std::string>& files,
                                  const std::map<std::string, std::string>& options, const Families& families = {});

/// "--trans-a" for the column "trans_a".
std::string option_for(std::string column);

/// The key of the cell that sets a family's size: a GEMM's column if the names are alike.
std::string column_of_size(const std::string& size);

/// False for the columns that mean the same in every row, such as `device`.
bool can_name_a_size(const std::string& column);

}  // namespace gemmtune
