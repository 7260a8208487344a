#include "tuner/cli/shapes.h"

#include <algorithm>
#include <array>

namespace gemmtune {
namespace {

constexpr std::array kColumns{"size", "batch", "precision", "layout", "trans_a", "trans_b",
                              "lda",  "ldb",   "ldc",       "alpha",  "beta"};

}  // namespace

std::vector<Option> shape_options() {
  std::vector<Option> options;
  for (const SweepColumn& column : sweep_columns()) {
    if (std::ranges::count(kColumns, std::string_view(column.name)) > 0)
      options.push_back({option_for(column.name), column.help, Takes::one, "CELL"});
  }
  return options;
}

std::vector<Request> shapes_of(const Arguments& arguments, const std::string& free) {
  std::map<std::string, std::string> cells;
  for (const char* column : kColumns) {
    const std::string option = option_for(column);
    if (!arguments.has(option)) continue;
    if (!arguments.has("--size") && option != free) throw InputError("{} needs --size", option);
    cells[column] = arguments.text(option);
  }
  return arguments.has("--size") ? expand(read_sweeps({}, cells)) : std::vector<Request>();
}

}  // namespace gemmtune
