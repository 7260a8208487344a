#include "report/exports/json_export.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include "report/tables/tables.h"
#include "tuner/space/call.h"

namespace gemmtune {
namespace {

using Json = nlohmann::ordered_json;

Json argument_json(const Argument& argument) {
  if (argument.kind == ArgumentKind::operand || argument.kind == ArgumentKind::scratch) return argument.text;
  const Json value = std::visit([](auto number) { return Json(number); }, argument.value);
  return argument.kind == ArgumentKind::local ? Json{{"local_bytes", value}} : value;
}

Json kernel_json(const Row& row) {
  const Candidate candidate = candidate_of(row);
  const Manifest& manifest = *row.variant->manifest;
  const Call call = plan_call(manifest, row.problem->problem, row.device->device, candidate.configuration);
  Json launches = Json::array();
  for (const Launch& launch : call.launches) {
    Json arguments = Json::array();
    for (const Argument& argument : launch.arguments) arguments.push_back(argument_json(argument));
    launches.push_back(
        {{"kernel", launch.kernel}, {"arguments", arguments}, {"global", launch.global}, {"local", launch.local}});
  }
  return {{"variant", row.variant->name},
          {"parameters", candidate.configuration},
          {"time_ms", milliseconds(row.time.median)},
          {"source_hash", row.variant->hash},
          {"options", call.options},
          {"ptx_target", manifest.ptx_target},
          {"scratch_bytes", std::map(call.scratch.begin(), call.scratch.end())},
          {"launches", launches}};
}

}  // namespace

std::string winners_json(const std::vector<Leaderboard>& leaderboards) {
  Json rows = Json::parse(render(best_table(leaderboards, false), Format::json));
  auto row = rows.begin();
  for (const Leaderboard& leaderboard : leaderboards) {
    if (leaderboard.winner() == nullptr) continue;
    const auto kernel =
        std::ranges::find(leaderboard.ranking, VariantKind::kernel, [](const Row* one) { return one->variant->kind; });
    (*row++)["kernel"] = kernel != leaderboard.ranking.end() ? kernel_json(**kernel) : Json();
  }
  return rows.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace gemmtune
