#include "report/exports/t4_export.h"

#include "report/exports/configuration_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include "report/tables/tables.h"

namespace gemmtune {
namespace {

using Json = nlohmann::ordered_json;

const char* invalidity_of(Status status) {
  switch (status) {
    case Status::ok: return "correct";
    case Status::wrong: return "correctness";
    case Status::build_failed: return "compile";
    case Status::timeout:
    case Status::skipped: return "timeout";
    case Status::unsupported: return "constraints";
    default: return "runtime";
  }
}

Json result_json(const Row& row) {
  const bool ok = row.status == Status::ok;
  Json runtimes = Json::array();
  for (const Seconds sample : row.samples) runtimes.push_back(milliseconds(sample));
  Json measurements = Json::array();
  if (ok) measurements.push_back({{"name", "time"}, {"value", milliseconds(row.time.median)}, {"unit", "ms"}});
  const double build = milliseconds(row.build_time.value_or(Seconds(0)));
  // Readers differ on the name of the build's time.
  return {{"timestamp", row.measured_at},
          {"configuration", configuration_json(parse_configuration(row.parameters))},
          {"times", {{"compilation_time", build}, {"compilation", build}, {"runtimes", runtimes}}},
          {"invalidity", invalidity_of(row.status)},
          {"correctness", int{ok}},
          {"measurements", measurements},
          {"objectives", Json::array({"time"})}};
}

}  // namespace

std::string t4_json(const std::vector<Leaderboard>& leaderboards) {
  std::vector<const Row*> rows = latest_rows(leaderboards);
  std::erase_if(rows, [](const Row* row) { return row->stale; });
  if (rows.empty()) throw InputError("the database has no fresh result to export");
  std::ranges::stable_sort(rows, {}, &Row::measured_at);
  const auto varies = [&](const auto& key) {
    return std::ranges::any_of(rows, [&](const Row* row) { return key(*row) != key(*rows[0]); });
  };
  const bool devices = varies([](const Row& row) { return row.device; });
  const bool problems = varies([](const Row& row) { return row.problem; });
  const bool variants = varies([](const Row& row) { return row.variant; });
  Json results = Json::array();
  for (const Row* row : rows) {
    Json result = result_json(*row);
    if (devices) result["configuration"]["device"] = row->device->label;
    if (problems) result["configuration"]["problem"] = describe(row->problem->problem);
    if (variants) result["configuration"]["variant"] = row->variant->name;
    results.push_back(std::move(result));
  }
  const Json document{{"schema_version", "1.0.0"}, {"metadata", {{"timeunit", "milliseconds"}}}, {"results", results}};
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace gemmtune
