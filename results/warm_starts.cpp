#include "results/warm_starts.h"

#include <set>
#include "embedded/reference_files.h"
#include "kernels/registry.h"
#include "tuner/sweep/cells.h"
#include "tuner/sweep/csv.h"

namespace gemmtune {

std::vector<WarmStart> warm_starts_in(const std::vector<Leaderboard>& leaderboards) {
  constexpr int kPlaces = 3;
  std::vector<WarmStart> result;
  for (const Leaderboard& leaderboard : leaderboards) {
    std::map<std::string_view, int> places;
    for (const Row* row : leaderboard.ranking) {
      const int place = places[row->variant->name]++;
      if (place >= kPlaces) continue;
      result.push_back({leaderboard.device->device.name, leaderboard.problem->problem, row->variant->name,
                        parse_configuration(row->parameters), place});
    }
  }
  return result;
}

std::vector<WarmStart> reference_warm_starts() {
  std::vector<WarmStart> result;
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
