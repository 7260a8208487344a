#include "report/tables/best_listing.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "report/tables/fields.h"
#include "report/tables/table_listing.h"
#include "results/baselines.h"

namespace gemmtune {
namespace {

/// Up to this many winners are shown with their parameters, however narrow the terminal is.
constexpr std::size_t kFewWinners = 3;

bool is_library(const Row& row) { return row.variant->kind != VariantKind::kernel; }

/// The column of each library, by its name: first those on a device, and then the host's.
using LibraryColumns = std::map<std::pair<bool, std::string>, std::string>;

LibraryColumns library_columns(const std::vector<Leaderboard>& leaderboards) {
  LibraryColumns columns;
  for (const Leaderboard& leaderboard : leaderboards) {
    for (const Row* row : leaderboard.leaders()) {
      const std::string& name = row->variant->name;
      if (is_library(*row)) columns[{row->device->device.type == DeviceType::host, name}] = "vs_" + name;
    }
  }
  return columns;
}

/// The variant, and the other kernels that cannot be told apart from it. A library's tie shows in its own column.
std::string with_ties(const Row& row, const std::vector<const Row*>& rivals) {
  std::string text = row.variant->name;
  for (const Row* other : rivals) {
    if (other != &row && !is_library(*other) && is_tie(row.time, other->time)) text += " = " + other->variant->name;
  }
  return text;
}

Fields library_fields(const Row& row, const std::vector<const Row*>& rivals, const LibraryColumns& columns) {
  Fields fields;
  for (const auto& entry : columns) {
    const auto library = std::ranges::find_if(
        rivals, [&](const Row* one) { return one != &row && one->variant->name == entry.first.second; });
    std::string text;
    if (library != rivals.end())
      text = is_tie(row.time, (*library)->time) ? "tie" : ratio_text((*library)->time.median / row.time.median);
    fields.push_back({entry.second.c_str(), text});
  }
  return fields;
}

/// The commonest way in which the candidates of a leaderboard without a winner failed.
const Row& typical_failure(const Leaderboard& leaderboard) {
  return *std::ranges::max(leaderboard.latest, {}, [&](const Row* row) {
    return std::ranges::count(leaderboard.latest, row->status, &Row::status);
  });
}

void add_remarks(const std::vector<Leaderboard>& leaderboards, Listing& listing) {
  std::map<std::string, std::map<Status, std::string>> failures;
  std::map<std::string, std::set<std::string>> unchecked;
  for (const Leaderboard& leaderboard : leaderboards) {
    const std::string& device = leaderboard.device->label;
    if (leaderboard.winner() == nullptr) {
      const Row& row = typical_failure(leaderboard);
      failures[device].emplace(row.status, row.reason);
    } else if (leaderboard.winner()->variant->checks_itself) {
      unchecked[device].insert(leaderboard.winner()->variant->name);
    }
  }
  // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile libstdc++'s reverse_view
  for (auto section = listing.rbegin(); section != listing.rend(); ++section) {
    for (const auto& [status, reason] : std::exchange(failures[section->title], {})) {
      section->remarks.push_back(fmt::format("{}: {}", name_of(status), reason));
      section->remarks.push_back(
          fmt::format("To list those candidates: gemmtune results --status {}", name_of(status)));
    }
    for (const std::string& name : std::exchange(unchecked[section->title], {}))
      section->remarks.push_back(fmt::format("{} is checked only against its default configuration.", name));
  }
}

}  // namespace

std::vector<Leaderboard> without_rivals(const std::vector<Leaderboard>& leaderboards) {
  const Baselines baselines(leaderboards);
  std::vector<Leaderboard> listed;
  std::ranges::copy_if(leaderboards, std::back_inserter(listed),
                       [&](const Leaderboard& one) { return !baselines.is_only_a_rival(*one.latest.front()); });
  return listed;
}

Listing best_listing(const std::vector<Leaderboard>& leaderboards, bool per_variant) {
  const Baselines baselines(leaderboards);
  const LibraryColumns libraries = library_columns(leaderboards);
  const std::vector<Leaderboard> listed = without_rivals(leaderboards);
  const char* parameters = listed.size() <= kFewWinners && !per_variant ? "parameters" : "configuration";
  const auto fields = [&](const Leaderboard& leaderboard, const Row& row, const std::vector<const Row*>& rivals) {
    const bool ok = row.status == Status::ok;
    const std::string label = !ok ? "none: " + name_of(row.status)
                              : leaderboard.objective == Objective::energy || (per_variant && &row != rivals.front())
                                  ? row.variant->name
                                  : with_ties(row, rivals);
    const double doubt =
        ok ? std::max(row.time.high - row.time.median, row.time.median - row.time.low) / row.time.median : 0;
    Fields times = time_fields(row, false);
    return Fields{{"device", leaderboard.device->label}} + problem_fields(row.problem->problem, row.problem->name) +
           Fields{{per_variant ? "variant" : "winner", label}} + std::move(times) +
           library_fields(row, rivals, libraries) +
           Fields{{"vs_naive", row.variant->baseline ? Datum() : figure(baselines.speedups(row).naive)},
                  {"interval", ok ? fmt::format("±{:.1f}%", 100 * doubt) : ""},
                  {"stale", std::int64_t{row.stale}, !row.stale},
                  clock_field(row),
                  {parameters, ok ? row.parameters : ""}};
  };
  Table table;
  for (const Leaderboard& leaderboard : listed) {
    if (leaderboard.winner() == nullptr) {
      table.rows.push_back(fields(leaderboard, typical_failure(leaderboard), {}));
      continue;
    }
    std::vector<const Row*> rivals = baselines.beside(*leaderboard.winner());
    if (!per_variant) {
      table.rows.push_back(fields(leaderboard, *leaderboard.winner(), rivals));
      continue;
    }
    std::erase_if(rivals, [&](const Row* row) { return row->device == leaderboard.device; });
    std::ranges::copy(leaderboard.leaders(), std::back_inserter(rivals));
    std::ranges::stable_sort(rivals, {}, [&](const Row* row) {
      return std::tuple(row->stale, leaderboard.objective == Objective::energy ? joules_of(*row) : 0, row->time.median);
    });
    for (const Row* row : rivals) table.rows.push_back(fields(leaderboard, *row, rivals));
  }
  if (!table.rows.empty()) table.heading = table.rows.front();
  Listing listing = listing_of(table);
  add_remarks(listed, listing);
  return listing;
}

}  // namespace gemmtune
