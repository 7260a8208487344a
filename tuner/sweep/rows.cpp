#include "tuner/sweep/rows.h"

#include <algorithm>
#include <set>

#include "tuner/core/errors.h"
#include "tuner/core/text.h"
#include "tuner/space/files.h"
#include "tuner/sweep/csv.h"

namespace gemmtune {
namespace {

/// "Trans B", "trans-b" and "transB" are one heading.
std::string letters_of(const std::string& heading) {
  std::string letters = lower_case(heading);
  std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return letters;
}

/// Empty for an unknown heading.
std::string column_for(const std::string& heading, const Families& families) {
  for (const SweepColumn& column : sweep_columns()) {
    if (letters_of(column.name) == letters_of(heading)) return column.name;
  }
  for (const bool exactly : {true, false}) {
    for (const Family& family : families) {
      for (const auto& size : family.general.sizes) {
        if (exactly ? size.first == heading : letters_of(size.first) == letters_of(heading)) return size.first;
      }
    }
  }
  return {};
}

struct Sheet {
  char separator = ',';
  std::vector<CsvRow> rows;  ///< The header first.
};

/// The header is the row near the top, under any separator, that has the most known headings.
Sheet find_sheet(const std::string& text, const std::string& file, const Families& families) {
  const auto known_headings = [&](const CsvRow& row) {
    return std::ranges::count_if(row.cells,
                                 [&](const std::string& cell) { return !column_for(cell, families).empty(); });
  };
  constexpr std::ptrdiff_t kMostTitleRows = 20;
  Sheet best;
  std::ptrdiff_t most = 0;
  for (const char separator : {',', ';', '\t'}) {
    const std::vector<CsvRow> rows = read_csv(text, separator, file);
    if (rows.empty()) continue;
    const auto top = rows.begin() + std::min(std::ssize(rows), kMostTitleRows);
    const auto header = std::ranges::max_element(rows.begin(), top, {}, known_headings);
    if (known_headings(*header) > most) {
      most = known_headings(*header);
      best = {separator, {header, rows.end()}};
    }
  }
  if (most == 0)
    throw InputError(
        "{}:1: no header row names the columns; start with `size` or `m,n,k`, or give your kernel's manifest too",
        file);
  return best;
}

std::vector<std::string> read_header(const CsvRow& header, const std::string& file, const Families& families) {
  std::vector<std::string> columns;
  for (const std::string& heading : header.cells) {
    const std::string place = fmt::format("{}:{}: column {}", file, header.line, columns.size() + 1);
    const std::string column = column_for(heading, families);
    if (column.empty() && !heading.empty()) {
      std::vector<std::string> known;
      for (const SweepColumn& each : sweep_columns()) known.emplace_back(each.name);
      for (const Family& family : families) {
        for (const auto& size : family.general.sizes) known.push_back(size.first);
      }
      throw InputError("{}: unknown column '{}'; {}", place, heading, suggestion(heading, known));
    }
    if (!column.empty() && std::ranges::count(columns, column) > 0) {
      throw InputError("{}: the column '{}' stands twice; remove one", place, column);
    }
    columns.push_back(column);
  }
  return columns;
}

/// A spreadsheet's last row of sums would pass for one more, very large, problem.
void refuse_totals(const std::vector<SweepRow>& rows) {
  const auto name = rows.back().cells.find("name");
  if (rows.size() < 2 || name == rows.back().cells.end()) return;
  const std::string word = lower_case(name->second.text);
  if (word != "total" && word != "totals" && word != "sum") return;
  throw InputError("{}: '{}' looks like a row of sums; remove the row, or give the problem another name",
                   name->second.place, name->second.text);
}

void apply_options(const std::map<std::string, std::string>& options, SweepRow& row) {
  if (options.contains("size")) {
    for (const char* column : {"m", "n", "k"}) row.cells.erase(column);
  }
  for (const auto& [column, text] : options) {
    row.cells.erase(column);
    if (!trim(text).empty()) row.cells[column] = {std::string(trim(text)), option_for(column)};
  }
}

}  // namespace

const std::vector<SweepColumn>& sweep_columns() {
  static const std::vector<SweepColumn> columns{
      {"name", "A label for the problems"},
      {"size", "m, n and k at once: 1024, or MxNxK"},
      {"m", "Rows of op(A) and C"},
      {"n", "Columns of op(B) and C"},
      {"k", "Columns of op(A) and rows of op(B)"},
      {"batch", "Products in one call (1)"},
      {"precision", "fp32 (the default), fp64, fp16, bf16 or tf32"},
      {"layout", "row (the default) or col"},
      {"trans_a", "N (the default) or T"},
      {"trans_b", "N (the default) or T"},
      {"lda", "Leading dimension of A (tight)"},
      {"ldb", "Leading dimension of B (tight)"},
      {"ldc", "Leading dimension of C (tight)"},
      {"alpha", "Factor of the product (1)"},
      {"beta", "Factor of the old C (0)"},
      {"cache", "warm (the default), or cold to flush caches before each call"},
      {"sizes", "For a kernel that is no GEMM, its own sizes, like 'width=512|1024 height=64'"},
      {"weight", "Calls made of this shape (1)"},
      {"variant", "Kernels and back ends, like 'tiled|clblast' (all that suit)"},
      {"workgroup", "WG_X and WG_Y, like '8x8|16x16'"},
      {"params", "Parameter values, like 'TILE_K=8|16 VEC=4'"},
      {"device", "An index, part of a name, cpu, gpu, host or all (the strongest)"},
      {"iterations", "A fixed number of samples"},
  };
  return columns;
}

std::string option_for(std::string column) {
  std::ranges::replace(column, '_', '-');
  return "--" + column;
}

std::vector<SweepRow> parse_sweep(const std::string& text, const std::string& file, const Families& families) {
  const Sheet sheet = find_sheet(text, file, families);
  const std::vector<std::string> columns = read_header(sheet.rows.front(), file, families);
  if (sheet.rows.size() == 1) throw InputError("{}:{}: no rows follow the header", file, sheet.rows[0].line);
  std::vector<SweepRow> rows;
  for (auto source = sheet.rows.begin() + 1; source != sheet.rows.end(); ++source) {
    SweepRow& row = rows.emplace_back();
    row.place = fmt::format("{}:{}", file, source->line);
    for (std::size_t i = 0; i < source->cells.size(); ++i) {
      const std::string& cell = source->cells[i];
      if (cell.empty()) continue;
      if (i >= columns.size() || columns[i].empty()) {
        throw InputError("{}: column {}: '{}' has no heading; look for a stray separator, as in 1,024", row.place,
                         i + 1, cell);
      }
      row.cells[columns[i]] = {cell, fmt::format("{}: column {} ({})", row.place, i + 1, columns[i]),
                               sheet.separator != ','};
    }
  }
  refuse_totals(rows);
  return rows;
}

std::vector<SweepRow> read_sweeps(const std::vector<std::string>& files,
                                  const std::map<std::string, std::string>& options, const Families& families) {
  std::vector<SweepRow> rows;
  if (files.empty()) rows.push_back({"the command line", {}});
  for (const std::string& file : files) {
    std::ranges::move(parse_sweep(read_file(file), file, families), std::back_inserter(rows));
  }
  for (SweepRow& row : rows) apply_options(options, row);
  return rows;
}

std::string column_of_size(const std::string& size) {
  const std::string column = column_for(size, {});
  return column.empty() ? size : column;
}

bool can_name_a_size(const std::string& column) {
  static const std::set<std::string> shared{"name",    "precision", "cache",  "sizes",  "weight",
                                            "variant", "workgroup", "params", "device", "iterations"};
  return !shared.contains(column);
}

}  // namespace gemmtune
