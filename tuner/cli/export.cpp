#include <set>

#include "report/exports/clblast_export.h"
#include "report/exports/json_export.h"
#include "report/exports/source_files.h"
#include "report/exports/t4_export.h"
#include "results/summaries.h"
#include "tuner/cli/common.h"
#include "tuner/cli/inputs.h"
#include "tuner/cli/shapes.h"
#include "tuner/cli/view.h"
#include "tuner/core/files.h"
#include "tuner/runtime/chooser.h"
#include "tuner/sweep/cells.h"

namespace gemmtune {
namespace {

struct Exported {
  Candidate candidate;
  Problem problem;
  const StoredDevice* device = nullptr;
};

/// The one kernel for all of a device's shapes in one precision.
Exported single_kernel(const Arguments& arguments, std::vector<Leaderboard> leaderboards) {
  for (Leaderboard& leaderboard : leaderboards)
    std::erase_if(leaderboard.ranking, [](const Row* row) {
      return row->variant->kind != VariantKind::kernel || !row->variant->family.empty();
    });
  std::vector<SingleChoice> choices = single_choices(leaderboards);
  std::erase_if(choices, [&](const SingleChoice& one) {
    return one.problems == 0 ||
           (arguments.has("--precision") && one.precision != parsed(arguments, "--precision", parse_precision));
  });
  if (choices.empty())
    throw InputError("the database has no correct GEMM kernel in that precision; --as json describes other kernels");
  if (choices.size() > 1) throw InputError("several precisions are tuned; choose one with --precision");
  const Row* row = choices[0].row;
  if (row == nullptr)
    throw InputError("no kernel has been timed on all shapes; name one shape with --size, or some with --sweep");
  if (row->stale) tell("warning: the winner is stale.");
  return {candidate_of(*row), row->problem->problem, row->device};
}

Exported pick(const Arguments& arguments, const Chooser& chooser) {
  std::map<std::string, const StoredDevice*> devices;
  for (const Leaderboard& leaderboard : chooser.leaderboards()) {
    if (leaderboard.device->device.type != DeviceType::host) devices[leaderboard.device->label] = leaderboard.device;
  }
  if (devices.empty()) throw InputError("the database has no result on an OpenCL device");
  if (devices.size() > 1)
    throw InputError("several devices are tuned; choose one, as in --device '{}'", devices.begin()->first);
  const std::vector<Request> requests = shapes_of(arguments, "--precision");
  if (requests.empty()) return single_kernel(arguments, chooser.leaderboards());
  if (requests.size() > 1) throw InputError("name one problem; these options stand for {}", requests.size());
  const Choice choice = chooser.choose(requests[0].problem, devices.begin()->second->device);
  tell("{}: {}.", choice.candidate.variant->name, choice.reason);
  return {choice.candidate, requests[0].problem, devices.begin()->second};
}

void export_source(const Arguments& arguments) {
  Snapshot snapshot = view_of(arguments);
  const std::vector<Input> inputs = inputs_of(arguments, {&snapshot});
  std::set<std::string> known_sources;
  for (const auto& entry : snapshot.variants) known_sources.insert(entry.second->source);
  const Chooser chooser(std::move(snapshot));
  const auto [candidate, problem, device] = pick(arguments, chooser);
  const std::vector<Output> outputs =
      source_outputs(candidate, problem, device->device, arguments.text("--out"), known_sources);
  if (outputs[0].path.has_parent_path()) make_folder(outputs[0].path.parent_path());
  write_outputs(outputs, inputs);
  tell("Wrote {} and {}: {}.", outputs[0].path.string(), outputs[1].path.string(), describe(candidate));
}

ExitStatus export_winners(const Arguments& arguments) {
  using Writer = std::string (*)(const std::vector<Leaderboard>&);
  const std::map<std::string, Writer> writers{{"clblast", clblast_header}, {"json", winners_json}, {"t4", t4_json}};
  const std::string format = arguments.text("--as");
  if (format != "source" && !writers.contains(format))
    throw InputError("--as: {}", suggestion(format, {"source", "json", "t4", "clblast"}));
  if (arguments.text("--out").empty()) throw InputError("name the file to write with --out");
  if (format == "source") {
    export_source(arguments);
    return ExitStatus::done;
  }
  Snapshot snapshot = view_of(arguments, format == "t4" ? Extent::samples : Extent::all);
  if (const std::vector<Request> requests = shapes_of(arguments); !requests.empty()) narrow_to(requests, snapshot);
  write_outputs({{.path = arguments.text("--out"), .bytes = writers.at(format)(leaderboards_of(snapshot))}},
                inputs_of(arguments, {&snapshot}));
  tell("Wrote {}.", arguments.text("--out"));
  return ExitStatus::done;
}

}  // namespace

Command export_command() {
  const std::vector<Option> own{
      {"--as",
       "source: one kernel and a header that launches it; json: all winners; t4: all results; clblast: a header that "
       "tunes CLBlast",
       Takes::one, "FORMAT"},
      {"--out", "The file to write. For source: a folder, or NAME.cl or NAME.h for both of these", Takes::one, "PATH"}};
  return {"export", "Write the winners in a form that other programs can use",
          "gemmtune export --as source --size 1024 --out sgemm.cl", view_options() + own + shape_options(),
          export_winners};
}

}  // namespace gemmtune
