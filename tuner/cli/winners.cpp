#include "tuner/cli/winners.h"

#include <set>

#include "report/tables.h"
#include "tuner/cli/common.h"
#include "tuner/cli/tune_work.h"
#include "tuner/cli/view.h"

namespace gemmtune {
namespace {

/// Each back end's time for the whole sweep, and its cold start.
void tell_of_libraries(const std::vector<Standing>& standings) {
  std::map<std::pair<const StoredDevice*, std::string>, const Row*> libraries;
  for (const Row* row : latest_rows(standings)) {
    if (row->variant->kind == VariantKind::kernel) continue;
    const Row*& held = libraries[{row->device, row->variant->name}];
    if (held == nullptr || !held->cold_start_time) held = row;
  }
  for (const Total& total : totals(standings)) {
    const Row* row = libraries[{total.device, total.variant}];
    if (row == nullptr) continue;
    tell("{} on {}: {}{}{}.", total.variant, total.device->label,
         total.time > Seconds(0) ? describe(total.time) + " for the sweep" : "no correct result",
         total.time > Seconds(0) && total.problems_failed > 0
             ? fmt::format(", less {} problems that it failed or did not reach", total.problems_failed)
             : "",
         row->cold_start_time ? fmt::format("; first call from a cold start {}", describe(*row->cold_start_time)) : "");
  }
}

}  // namespace

void print_best(const Arguments& arguments, const Work& work, Format format) {
  Snapshot snapshot = read_snapshot(arguments.text("--db"), Extent::leaders);
  mark_changed_kernels(snapshot);
  narrow_to(work.requests, snapshot);
  std::set<std::string> ids;
  for (const Device& device : devices_in_use(work)) ids.insert(device_id(device));
  std::erase_if(snapshot.rows, [&](const Row& row) { return row.stale || !ids.contains(row.device->id); });
  const std::vector<Standing> standings = standings_of(snapshot);
  if (arguments.has("--backend")) tell_of_libraries(standings);
  const Table table = best_table(standings, false);
  if (!table.rows.empty() || format != Format::table) print(table, format);
}

}  // namespace gemmtune
