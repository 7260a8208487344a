#include "report/tables/fields.h"
#include "report/analysis/slowness.h"
#include "results/ranking/disturbance.h"
#include "tuner/core/gemm_fields.h"
#include "tuner/support/text.h"

namespace gemmtune {
namespace {

Datum datum_of(std::int64_t number, const Gemm& /*gemm*/) { return number; }
Datum datum_of(Stride stride, const Gemm& /*gemm*/) { return stride.value(); }
Datum datum_of(Factor factor, const Gemm& /*gemm*/) { return factor.im == 0 ? Datum(factor.re) : describe(factor); }
Datum datum_of(OutputType /*output*/, const Gemm& gemm) { return traits(gemm.c_type()).name; }
template <typename Enum>
Datum datum_of(Enum word, const Gemm& /*gemm*/) {
  return name_of(word);
}

}  // namespace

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

Field check_field(bool checks_itself) {
  return {"checked_against", checks_itself ? "default configuration" : "reference", !checks_itself};
}

Field clock_field(const Row& row) {
  return {"clock", name_of(row.clock), row.clock == DeviceClock::events || row.device->device.type == DeviceType::host};
}

Fields subject_fields(const Row& row) {
  return Fields{{"device", row.device->label}} + problem_fields(row.problem->problem, row.problem->name) +
         Fields{
             {"variant", row.variant->name}, {"parameters", row.parameters}, check_field(row.variant->checks_itself)};
}

Fields time_fields(const Row& row, bool show_interval) {
  const auto if_ok = [&](auto value) { return row.status == Status::ok ? std::optional(value) : std::nullopt; };
  const Problem& problem = row.problem->problem;
  const auto rate = [&](double amount) {
    return amount > 0 ? figure(if_ok(amount / row.time.median.count() / 1e9)) : Datum();
  };
  const auto energy = [&](double Energy::*member) { return row.energy ? figure(if_ok(*row.energy.*member)) : Datum(); };
  return {{"time_ms", in_ms(if_ok(row.time.median))},
          {"gflops", rate(flops(problem))},
          {"gb_per_s", rate(moved_bytes(problem)), problem.gemm() != nullptr},
          {"low_ms", in_ms(if_ok(row.time.low)), !show_interval},
          {"high_ms", in_ms(if_ok(row.time.high)), !show_interval},
          {"joules", energy(&Energy::joules)},
          {"watts", energy(&Energy::watts)},
          {"low_joules", energy(&Energy::low_joules), !show_interval},
          {"high_joules", energy(&Energy::high_joules), !show_interval}};
}

Fields detail_fields(const Row& row) {
  return {{"samples", row.sample_count, kHidden},
          {"kernel_ms", in_ms(row.kernel_time), kHidden},
          {"host_ms", in_ms(row.host_time), kHidden},
          {"build_ms", in_ms(row.build_time), kHidden},
          {"first_call_ms", in_ms(row.first_call_time), kHidden},
          {"cold_start_ms", in_ms(row.cold_start_time)},
          {"weight", row.problem->weight, kHidden},
          {"driver", row.driver, kHidden},
          {"library_version", row.variant->version, kHidden},
          {"measured_at", row.measured_at, kHidden},
          {"stale", std::int64_t{row.stale}, !row.stale},
          clock_field(row),
          {"load", figure(row.load), kHidden},
          {"busy", std::int64_t{is_disturbed(row)}, !is_disturbed(row)}};
}

Fields slowness_fields(const Row& row, const Roofs& roofs) {
  Fields fields;
  for (const auto& [name, member] : kResourceFields) {
    const std::optional<std::int64_t> value = row.resources.*member;
    fields.push_back({name, value ? Datum(*value) : Datum()});
  }
  const std::optional<RoofShare> of_roof = roofs.share_of(row);
  return std::move(fields) + Fields{{"bound", of_roof ? Datum(name_of(of_roof->bound)) : Datum()},
                                    {"share_of_bound", of_roof ? figure(of_roof->share) : Datum()},
                                    {"why_slow", why_slow(row, of_roof)}};
}

Fields sweep_fields(const Problem& problem, const std::string& name) {
  const Gemm gemm = gemm_columns(problem);
  Gemm spelt_out = gemm;
  for (const auto matrix : kMatrices) (spelt_out.*matrix).stride = storage_of(gemm, matrix).stride;
  Fields fields{{"name", name}};
  for (const GemmField& field : gemm_fields()) {
    const std::string_view column = field.name;
    const Datum value = field.visit(spelt_out, [&](auto member) { return datum_of(member, gemm); });
    const bool applies = problem.gemm() != nullptr || column == "precision";
    fields.push_back({field.name, applies ? value : Datum(), column != "precision" && is_default(field, gemm)});
  }
  return std::move(fields) + Fields{{"cache", name_of(problem.cache), problem.cache == Cache::warm}};
}

Fields problem_fields(const Problem& problem, const std::string& name) {
  return sweep_fields(problem, name) + Fields{{"family", problem.family()}, {"sizes", describe(problem.named_sizes())}};
}

}  // namespace gemmtune
