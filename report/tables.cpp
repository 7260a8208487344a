#include "report/tables.h"

#include <algorithm>

namespace gemmtune {
namespace {

constexpr bool kDull = true;

/// Six digits are more than any measurement holds.
Datum figure(std::optional<double> value) {
  if (!value) return {};
  return to_double(fmt::format("{:.6g}", *value)).value_or(0);
}

Datum in_ms(std::optional<Seconds> time) { return time ? figure(milliseconds(*time)) : Datum(); }

/// Stands in for a row where a table has none.
const Row& blank_row() {
  static const StoredDevice device;
  static const StoredProblem problem{with_tight_defaults({})};
  static const Row row{&device, &problem, std::make_shared<const Variant>()};
  return row;
}

Fields subject_fields(const Row& row) {
  return Fields{{"device", row.device->label}} + problem_fields(row.problem->problem, row.problem->name) +
         Fields{{"variant", row.variant->name}, {"parameters", row.parameters}};
}

Fields time_fields(const Row& row, bool show_interval) {
  const auto if_ok = [&](auto value) { return row.status == Status::ok ? std::optional(value) : std::nullopt; };
  return {{"time_ms", in_ms(if_ok(row.time.median))},
          {"gflops", figure(if_ok(flops(row.problem->problem) / row.time.median.count() / 1e9))},
          {"low_ms", in_ms(if_ok(row.time.low)), !show_interval},
          {"high_ms", in_ms(if_ok(row.time.high)), !show_interval}};
}

Fields detail_fields(const Row& row) {
  return {{"samples", row.sample_count, kDull},
          {"kernel_ms", in_ms(row.kernel_time), kDull},
          {"host_ms", in_ms(row.host_time), kDull},
          {"build_ms", in_ms(row.build_time), kDull},
          {"first_call_ms", in_ms(row.first_call_time), kDull},
          {"weight", row.problem->weight, kDull},
          {"driver", row.driver, kDull},
          {"library_version", row.variant->version, kDull},
          {"measured_at", row.measured_at, kDull},
          {"stale", std::int64_t{row.stale}, !row.stale}};
}

/// The leaders that a row is compared with: those of its own device, and the host's if that is the same hardware.
class Yardsticks {
 public:
  explicit Yardsticks(const std::vector<Standing>& standings) {
    for (const Standing& standing : standings) {
      std::ranges::copy(standing.leaders(), std::back_inserter(leaders_[standing.problem]));
    }
  }

  [[nodiscard]] Fields speedups(const Row& row) const {
    const auto vendor = runs_on_host_cores(row.device->device) ? VariantKind::cblas : VariantKind::cublas;
    return {{"vs_naive", over(row, [](const Variant& one) { return one.baseline; })},
            {"vs_clblast", over(row, [](const Variant& one) { return one.kind == VariantKind::clblast; })},
            {"vs_vendor", over(row, [&](const Variant& one) { return one.kind == vendor; })}};
  }

 private:
  template <typename Condition>
  Datum over(const Row& row, const Condition& condition) const {
    if (row.status != Status::ok || !leaders_.contains(row.problem)) return {};
    for (const Row* other : leaders_.at(row.problem)) {
      const Device& device = other->device->device;
      const bool beside =
          other->device == row.device || (device.type == DeviceType::host && device.host == row.device->device.host);
      if (beside && condition(*other->variant) && other->stale == row.stale)
        return figure(other->time.median / row.time.median);
    }
    return {};
  }

  std::map<const StoredProblem*, std::vector<const Row*>> leaders_;
};

Fields rival_fields(const Row& row, const Row* next) {
  if (next == nullptr)
    return {{"tie", std::int64_t{0}, kDull}, {"runner_up", {}}, {"runner_up_parameters", {}}, {"runner_up_ms", {}}};
  return {{"tie", std::int64_t{is_tie(row.time, next->time)}},
          {"runner_up", next->variant->name},
          {"runner_up_parameters", next->parameters, kDull},
          {"runner_up_ms", in_ms(next->time.median)}};
}

}  // namespace

Fields problem_fields(const Problem& p, const std::string& name) {
  return {{"name", name},
          {"m", p.m},
          {"n", p.n},
          {"k", p.k},
          {"batch", p.batch, p.batch == 1},
          {"precision", name_of(p.precision)},
          {"layout", name_of(p.layout), p.layout == Layout::row},
          {"trans_a", p.trans_a ? "T" : "N", !p.trans_a},
          {"trans_b", p.trans_b ? "T" : "N", !p.trans_b},
          {"lda", p.lda, p.lda == storage_of_a(p).length},
          {"ldb", p.ldb, p.ldb == storage_of_b(p).length},
          {"ldc", p.ldc, p.ldc == storage_of_c(p).length},
          {"alpha", p.alpha, p.alpha == 1},
          {"beta", p.beta, p.beta == 0},
          {"cache", name_of(p.cache), p.cache == Cache::warm}};
}

Table best_table(const std::vector<Standing>& standings, bool per_variant) {
  const Yardsticks yardsticks(standings);
  const auto fields = [&](const Row& row, const Row* next) {
    return subject_fields(row) + time_fields(row, true) + yardsticks.speedups(row) + rival_fields(row, next) +
           detail_fields(row);
  };
  Table table{fields(blank_row(), nullptr)};
  for (const Standing& standing : standings) {
    const std::vector<const Row*> rows = per_variant ? standing.leaders() : standing.ranking;
    for (std::size_t i = 0; i < rows.size() && (per_variant || i == 0); ++i) {
      const bool has_next = i + 1 < rows.size() && rows[i + 1]->stale == rows[i]->stale;
      table.rows.push_back(fields(*rows[i], has_next ? rows[i + 1] : nullptr));
    }
  }
  return table;
}

Table bench_table(const std::vector<Standing>& standings) {
  const Yardsticks yardsticks(standings);
  const auto fields = [&](const Row& row) {
    return subject_fields(row) + time_fields(row, true) + yardsticks.speedups(row) +
           Fields{{"status", name_of(row.status), row.status == Status::ok}, {"reason", row.reason}} +
           detail_fields(row);
  };
  Table table{fields(blank_row())};
  for (const Row* row : latest_rows(standings)) table.rows.push_back(fields(*row));
  return table;
}

Table results_table(const std::vector<const Row*>& rows) {
  const auto fields = [](const Row& row) {
    return subject_fields(row) +
           Fields{{"stage", name_of(row.stage)},
                  {"status", name_of(row.status)},
                  {"reason", row.reason},
                  {"max_error", figure(row.max_error)}} +
           time_fields(row, false) + detail_fields(row) + Fields{{"log", row.log, kDull}};
  };
  Table table{fields(blank_row())};
  for (const Row* row : rows) table.rows.push_back(fields(*row));
  return table;
}

Table single_choice_table(const std::vector<SingleChoice>& choices) {
  const auto fields = [](const SingleChoice& choice) {
    return Fields{{"device", choice.device->label},
                  {"precision", name_of(choice.precision)},
                  {"variant", choice.row->variant->name},
                  {"parameters", choice.row->parameters},
                  {"mean_loss", figure(choice.mean_loss)},
                  {"worst_loss", figure(choice.worst_loss)},
                  {"problems", static_cast<std::int64_t>(choice.problems)}};
  };
  Table table{fields({blank_row().device, Precision::fp32, &blank_row()})};
  for (const SingleChoice& choice : choices) {
    if (choice.row != nullptr) table.rows.push_back(fields(choice));
  }
  return table;
}

Table total_table(const std::vector<Total>& totals) {
  const auto fields = [](const Total& total) {
    return Fields{{"device", total.device->label},
                  {"variant", total.variant},
                  {"total_ms", total.time > Seconds(0) ? in_ms(total.time) : Datum()},
                  {"problems_failed", static_cast<std::int64_t>(total.problems_failed)}};
  };
  Table table{fields({blank_row().device})};
  for (const Total& total : totals) table.rows.push_back(fields(total));
  return table;
}

std::vector<const Row*> latest_rows(const std::vector<Standing>& standings) {
  std::vector<const Row*> rows;
  for (const Standing& standing : standings) rows.insert(rows.end(), standing.latest.begin(), standing.latest.end());
  return rows;
}

}  // namespace gemmtune
