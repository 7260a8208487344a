#include "report/page/page_data.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include "report/tables/cost_tables.h"
#include "report/tables/fields.h"
#include "results/baselines.h"
#include "results/ceilings.h"
#include "results/insights.h"
#include "results/summaries.h"
#include "tuner/sweep/rows.h"

namespace gemmtune {
namespace {

using PageJson = nlohmann::json;

/// The rest is in results.csv.
constexpr std::size_t kMostFailureGroups = 200;
constexpr std::size_t kLongestLog = 4000;

/// The page shows three digits. Zero stands for no value.
PageJson rounded(std::optional<double> value) {
  return value ? PageJson(to_double(fmt::format("{:.4g}", *value)).value_or(0)) : PageJson(0);
}

PageJson ms(Seconds time) { return rounded(milliseconds(time)); }

/// A list in the page's data that other lists point into.
template <typename Key>
class Numbered {
 public:
  template <typename Make>
  std::size_t number(const Key& key, const Make& make) {
    const auto [place, added] = numbers_.emplace(key, numbers_.size());
    if (added) items.push_back(make());
    return place->second;
  }

  PageJson items = PageJson::array();

 private:
  std::map<Key, std::size_t> numbers_;
};

/// The options of `run` that the problem needs beside its size.
std::string options_for(const Problem& problem) {
  std::string options = problem.sizes.empty() ? "" : fmt::format(" --sizes '{}'", describe(problem.sizes));
  for (const Field& field : sweep_fields(problem, "")) {
    const std::string_view column = field.column;
    if (field.hidden || column == "name" || column.size() == 1) continue;
    options += fmt::format(" {}={}", option_for(field.column), exact_text(field.value));
  }
  return options;
}

PageJson device_data(const StoredDevice& stored) {
  const Device& device = stored.device;
  PageJson peaks = PageJson::object();
  for (const char* name : Names<Precision>::kNames) {
    if (const auto rate = peak_rate(stored, parse_name<Precision>(name))) peaks[name] = rounded(*rate / 1e9);
  }
  return {{"label", stored.label},
          {"selector", stored.label == device.name ? device.name : stored.id},
          {"type", name_of(device.type)},
          {"machine", device.host},
          {"vendor", device.vendor},
          {"platform", device.platform},
          {"driver", device.driver},
          {"computeUnits", device.compute_units},
          {"peaks", peaks},
          {"bandwidth", rounded(memory_rate(stored).value_or(0) / 1e9)}};
}

PageJson variant_data(const Variant& variant) {
  const bool is_kernel = variant.kind == VariantKind::kernel;
  PageJson adds = PageJson::array();
  if (variant.given && is_kernel) adds = {"--kernel", variant.path};
  if (variant.given && !is_kernel)
    adds = {"--backend", variant.name + "=" + name_of(variant.kind) + ":" + variant.path};
  return {{"name", variant.name},  {"isRival", variant.baseline || (variant.manifest == nullptr && !is_kernel)},
          {"isKernel", is_kernel}, {"version", variant.version},
          {"hash", variant.hash},  {"checksItself", variant.checks_itself},
          {"adds", adds}};
}

class PageData {
 public:
  PageJson of(const ReportContents& contents) {
    PageJson data{{"leaders", leaders(contents.leaderboards)},
                  {"searches", searches(contents)},
                  {"choices", choices(contents.leaderboards)},
                  {"crossovers", host_comparisons(contents.leaderboards)},
                  {"failures", failures(contents.leaderboards)},
                  {"changes", changes(contents.changes)},
                  {"baseline", contents.baseline},
                  {"measurements", contents.snapshot.rows.size()}};
    const std::vector<Row>& rows = contents.snapshot.rows;
    data["dates"] = rows.empty() ? PageJson::array() : PageJson{rows.front().measured_at, rows.back().measured_at};
    data["devices"] = std::move(devices_.items);
    data["problems"] = std::move(problems_.items);
    data["variants"] = std::move(variants_.items);
    data["texts"] = std::move(texts_.items);
    return data;
  }

 private:
  std::size_t text(const std::string& value) {
    return texts_.number(value, [&] { return value; });
  }

  std::size_t device(const Row& row) {
    return devices_.number(row.device, [&] { return device_data(*row.device); });
  }

  std::size_t variant(const Row& row) {
    return variants_.number(row.variant.get(), [&] { return variant_data(*row.variant); });
  }

  std::size_t problem(const Row& row) {
    return problems_.number(row.problem, [&] {
      const auto& [p, name, weight] = *row.problem;
      // What follows a GEMM's size recurs, so it is kept apart.
      const std::string size = p.is_gemm() ? fmt::format("{}x{}x{}", p.m, p.n, p.k) : "";
      return PageJson{size,
                      text(describe(p).substr(size.size())),
                      text(options_for(p)),
                      text(name_of(p.precision)),
                      text(p.family),
                      text(name),
                      weight,
                      flops(p),
                      moved_bytes(p)};
    });
  }

  PageJson leaders(const std::vector<Leaderboard>& leaderboards) {
    const Baselines baselines(leaderboards);
    PageJson list = PageJson::array();
    for (const Leaderboard& leaderboard : leaderboards) {
      for (const Row* row : leaderboard.leaders()) {
        const bool wins = row == leaderboard.winner();
        const Row* rival = !wins                            ? leaderboard.winner()
                           : leaderboard.ranking.size() > 1 ? leaderboard.ranking[1]
                                                            : nullptr;
        const bool tie = rival != nullptr && rival->stale == row->stale && is_tie(row->time, rival->time);
        PageJson level = PageJson::array();
        for (const Row* other : baselines.beside(*row)) {
          if (other != row && is_tie(row->time, other->time)) level.push_back(variant(*other));
        }
        const Speedups speedups = baselines.speedups(*row);
        list.push_back({device(*row), problem(*row), variant(*row), text(row->parameters), ms(row->time.median),
                        ms(row->time.low), ms(row->time.high), int{wins}, int{row->stale},
                        text(tie ? rival->variant->name : ""), rounded(speedups.naive), rounded(speedups.clblast),
                        rounded(speedups.vendor), level});
      }
    }
    return list;
  }

  PageJson work_groups(const WorkGroupMap& map) {
    PageJson cells = PageJson::array();
    for (const auto& [size, row] : map.cells) {
      cells.push_back(
          {size.first, size.second, row->status == Status::ok ? ms(row->time.median) : PageJson(name_of(row->status))});
    }
    return {{"widths", map.widths}, {"heights", map.heights}, {"cells", cells}};
  }

  PageJson spaces(const Leaderboard& leaderboard) {
    std::map<std::string_view, std::vector<const Row*>> by_variant;
    for (const Row* row : leaderboard.latest) {
      if (row->stale == leaderboard.latest.front()->stale) by_variant[row->variant->name].push_back(row);
    }
    PageJson list = PageJson::array();
    for (const auto& [name, rows] : by_variant) {
      if (rows.size() < 2) continue;
      PageJson space;
      for (const auto& [parameter, share] : parameter_effects(rows))
        space["effects"][parameter] = std::lround(100 * share);
      if (const WorkGroupMap map = work_group_map(rows); !map.cells.empty()) space["workGroups"] = work_groups(map);
      if (space.empty()) continue;
      space["variant"] = variant(*rows.front());
      space["tried"] = rows.size();
      list.push_back(std::move(space));
    }
    return list;
  }

  /// The searches that tried the most.
  PageJson searches(const ReportContents& contents) {
    constexpr std::size_t kMostSearches = 1000;
    std::map<std::pair<const StoredDevice*, const StoredProblem*>, std::vector<const Row*>> histories;
    for (const Row& row : contents.snapshot.rows) histories[{row.device, row.problem}].push_back(&row);
    std::vector<const Leaderboard*> largest;
    for (const Leaderboard& leaderboard : contents.leaderboards) {
      if (leaderboard.latest.size() > 1) largest.push_back(&leaderboard);
    }
    std::ranges::stable_sort(largest, std::greater(), [](const Leaderboard* one) { return one->latest.size(); });
    largest.resize(std::min(largest.size(), kMostSearches));
    PageJson list = PageJson::array();
    for (const Leaderboard* leaderboard : largest) {
      PageJson steps = PageJson::array();
      for (const auto& [tuning, best] : improvements(histories.at({leaderboard->device, leaderboard->problem}))) {
        steps.push_back({rounded(tuning.count()), ms(best->time.median), variant(*best)});
      }
      const Row& any = *leaderboard->latest.front();
      list.push_back(
          {{"device", device(any)}, {"problem", problem(any)}, {"steps", steps}, {"spaces", spaces(*leaderboard)}});
    }
    return list;
  }

  PageJson choices(const std::vector<Leaderboard>& leaderboards) {
    PageJson list = PageJson::array();
    for (const SingleChoice& choice : single_choices(leaderboards)) {
      if (choice.row == nullptr) continue;
      list.push_back({{"device", device(*choice.row)},
                      {"problem", problem(*choice.row)},
                      {"variant", variant(*choice.row)},
                      {"parameters", choice.row->parameters},
                      {"meanLoss", choice.mean_loss},
                      {"worstLoss", choice.worst_loss}});
    }
    return list;
  }

  PageJson host_comparisons(const std::vector<Leaderboard>& leaderboards) {
    constexpr std::size_t kMostPoints = 200;
    PageJson list = PageJson::array();
    for (const Crossover& crossover : crossovers(leaderboards)) {
      PageJson points = PageJson::array();
      for (std::size_t i = 0; i < crossover.host_comparisons.size();
           i += 1 + crossover.host_comparisons.size() / kMostPoints) {
        const HostComparison& pair = crossover.host_comparisons[i];
        points.push_back(
            {problem(*pair.device), ms(pair.device->time.median + pair.transfers), ms(pair.host->time.median)});
      }
      list.push_back({{"device", device(*crossover.host_comparisons.front().device)},
                      {"precision", name_of(crossover.precision())},
                      {"withTransfers", crossover.with_transfers},
                      {"answer", describe(crossover)},
                      {"points", points},
                      {"from", crossover.from ? PageJson(problem(*crossover.from->device)) : PageJson()}});
    }
    return list;
  }

  PageJson failures(const std::vector<Leaderboard>& leaderboards) {
    const std::vector<FailureGroup> groups = failure_groups(leaderboards);
    PageJson list = PageJson::array();
    for (const auto& [row, count] : std::span(groups).first(std::min(groups.size(), kMostFailureGroups))) {
      list.push_back({{"device", device(*row)},
                      {"problem", problem(*row)},
                      {"variant", variant(*row)},
                      {"parameters", row->parameters},
                      {"status", name_of(row->status)},
                      {"stale", row->stale},
                      {"count", count},
                      {"reason", printable(row->reason.substr(0, kLongestLog))},
                      {"log", printable(row->log.substr(0, kLongestLog), true)}});
    }
    return {{"shown", list}, {"causes", groups.size()}};
  }

  PageJson changes(const std::vector<Change>& all) {
    const auto time = [](const Row* row) {
      return row != nullptr && row->status == Status::ok ? ms(row->time.median) : PageJson(0);
    };
    PageJson list = PageJson::array();
    for (const Change& change : all) {
      const Row& row = change.any_row();
      list.push_back({device(row), problem(row), variant(row), time(change.before), time(change.after),
                      text(name_of(change.verdict))});
    }
    return list;
  }

  Numbered<const StoredDevice*> devices_;
  Numbered<const StoredProblem*> problems_;
  Numbered<const Variant*> variants_;
  Numbered<std::string> texts_;
};

}  // namespace

std::string page_data(const ReportContents& contents) {
  return PageData().of(contents).dump(-1, ' ', false, PageJson::error_handler_t::replace);
}

}  // namespace gemmtune
