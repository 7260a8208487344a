#include "results/precedents.h"

#include <set>
#include "embedded/reference_files.h"
#include "results/staleness.h"
#include "tuner/sweep/cells.h"
#include "tuner/sweep/csv.h"

namespace gemmtune {

std::vector<Precedent> precedents_in(const std::vector<Standing>& standings) {
  constexpr int kPlaces = 3;
  std::vector<Precedent> result;
  for (const Standing& standing : standings) {
    std::map<std::string_view, int> places;
    for (const Row* row : standing.ranking) {
      const int place = places[row->variant->name]++;
      if (place >= kPlaces) continue;
      result.push_back({standing.device->device.name, standing.problem->problem, row->variant->name,
                        parse_configuration(row->parameters), place});
    }
  }
  return result;
}

std::vector<Precedent> reference_precedents() {
  std::vector<Precedent> result;
  for (const auto& [file, text] : reference_files()) {
    const std::vector<CsvRow> rows = read_csv(std::string(text), ',', file);
    const std::vector<std::string>& header = rows.at(0).cells;
    std::set<Problem> answered;
    for (const CsvRow& row : std::span(rows).subspan(1)) {
      const auto cell = [&](const char* column) {
        return row.cells.at(std::ranges::find(header, column) - header.begin());
      };
      const auto size = [&](const char* column) { return to_integer(cell(column)).value(); };
      const Problem problem{parse_precision(cell("precision")),
                            size("m"),
                            size("n"),
                            size("k"),
                            size("batch"),
                            parse_layout(cell("layout")),
                            parse_transpose(cell("trans_a")),
                            parse_transpose(cell("trans_b")),
                            size("lda"),
                            size("ldb"),
                            size("ldc")};
      const bool is_kernel = std::ranges::count(built_in_kernels(), cell("variant"), &Variant::name) > 0;
      result.push_back({cell("device"), problem, cell("variant"), parse_configuration(cell("parameters")), 0,
                        is_kernel && answered.insert(problem).second});
    }
  }
  return result;
}

}  // namespace gemmtune
