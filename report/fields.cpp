#include "report/fields.h"
#include "tuner/core/text.h"

namespace gemmtune {

Datum figure(std::optional<double> value) {
  if (!value) return {};
  return to_double(fmt::format("{:.6g}", *value)).value_or(0);
}

Datum in_ms(std::optional<Seconds> time) { return time ? figure(milliseconds(*time)) : Datum(); }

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
          {"cold_start_ms", in_ms(row.cold_start_time)},
          {"weight", row.problem->weight, kDull},
          {"driver", row.driver, kDull},
          {"library_version", row.variant->version, kDull},
          {"measured_at", row.measured_at, kDull},
          {"stale", std::int64_t{row.stale}, !row.stale}};
}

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

}  // namespace gemmtune
