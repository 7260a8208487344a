#include "tuner/app/export.h"

#include <algorithm>
#include <regex>
#include <set>

#include "embedded/starter_files.h"
#include "report/exports/clblast_export.h"
#include "report/exports/json_export.h"
#include "report/exports/source_files.h"
#include "report/exports/t4_export.h"
#include "report/page/page.h"
#include "results/summaries.h"
#include "tuner/core/errors.h"
#include "tuner/core/files.h"
#include "tuner/core/outputs.h"
#include "tuner/core/warn.h"
#include "tuner/runtime/chooser.h"
#include "tuner/space/expression/tokens.h"
#include "tuner/sweep/cells.h"

namespace gemmtune {
namespace {

struct Exported {
  Candidate candidate;
  Problem problem;
  const StoredDevice* device = nullptr;
};

Precision precision_in(const OptionCells& shapes) {
  try {
    return parse_precision(shapes.at("precision"));
  } catch (const InputError& error) {
    throw InputError("--precision: {}", error.what());
  }
}

/// The one kernel for all of a device's shapes in one precision.
Exported single_kernel(const OptionCells& shapes, std::vector<Leaderboard> leaderboards) {
  for (Leaderboard& leaderboard : leaderboards)
    std::erase_if(leaderboard.ranking, [](const Row* row) {
      return row->variant->kind != VariantKind::kernel || !row->variant->family.empty();
    });
  std::vector<SingleChoice> choices = single_choices(leaderboards);
  std::erase_if(choices, [&](const SingleChoice& one) {
    return one.problems == 0 || (shapes.contains("precision") && one.precision != precision_in(shapes));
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

Exported pick(const OptionCells& shapes, const Chooser& chooser) {
  std::map<std::string, const StoredDevice*> devices;
  for (const Leaderboard& leaderboard : chooser.leaderboards()) {
    if (leaderboard.device->device.type != DeviceType::host) devices[leaderboard.device->label] = leaderboard.device;
  }
  if (devices.empty()) throw InputError("the database has no result on an OpenCL device");
  if (devices.size() > 1)
    throw InputError("several devices are tuned; choose one, as in --device '{}'", devices.begin()->first);
  const std::vector<Request> requests = shapes_of(shapes, "precision");
  if (requests.empty()) return single_kernel(shapes, chooser.leaderboards());
  if (requests.size() > 1) throw InputError("name one problem; these options stand for {}", requests.size());
  const Choice choice = chooser.choose(requests[0].problem, devices.begin()->second->device);
  tell("{}: {}.", choice.candidate.variant->name, choice.reason);
  return {choice.candidate, requests[0].problem, devices.begin()->second};
}

void export_source(Snapshot snapshot, const OptionCells& shapes, const std::string& path,
                   const std::vector<Input>& inputs) {
  std::set<std::string> known_sources;
  for (const auto& entry : snapshot.variants) known_sources.insert(entry.second->source);
  const Chooser chooser(std::move(snapshot));
  const auto [candidate, problem, device] = pick(shapes, chooser);
  const std::vector<Output> outputs = source_outputs(candidate, problem, device->device, path, known_sources);
  if (outputs[0].path.has_parent_path()) make_folder(outputs[0].path.parent_path());
  write_outputs(outputs, inputs);
  tell("Wrote {} and {}: {}.", outputs[0].path.string(), outputs[1].path.string(), describe(candidate));
}

}  // namespace

void export_winners(const View& view, const OptionCells& shapes, ExportFormat format, const std::string& path) {
  Snapshot snapshot = read_view(view, format == ExportFormat::t4 ? Extent::samples : Extent::all);
  const std::vector<Input> inputs = inputs_of(view, {&snapshot});
  if (format == ExportFormat::source) return export_source(std::move(snapshot), shapes, path, inputs);
  if (const std::vector<Request> requests = shapes_of(shapes); !requests.empty()) narrow_to(requests, snapshot);
  const auto text_of = format == ExportFormat::json ? winners_json
                       : format == ExportFormat::t4 ? t4_json
                                                    : clblast_header;
  write_outputs({{.path = path, .bytes = text_of(leaderboards_of(snapshot))}}, inputs);
  tell("Wrote {}.", path);
}

void write_report(const View& view, const std::string& baseline, const std::filesystem::path& folder) {
  const Snapshot snapshot = read_view(view);
  const std::vector<Leaderboard> leaderboards = leaderboards_of(snapshot);
  ReportContents contents{snapshot, leaderboards};
  Snapshot before = baseline.empty() ? Snapshot() : read_snapshot(baseline);
  std::vector<Input> inputs = inputs_of(view, {&snapshot, &before});
  if (!baseline.empty()) {
    inputs.push_back({baseline, "the database of --baseline"});
    narrow(view, before, false);
    contents.baseline = std::filesystem::path(baseline).filename();
    contents.changes = compare(before, snapshot, {});
  }
  make_folder(folder);
  write_outputs(report_outputs(contents, folder), inputs);
}

void write_starter(const std::filesystem::path& stem) {
  const std::string name = stem.filename();
  std::string function = name;
  std::ranges::replace(function, '-', '_');
  if (!is_identifier(function))
    throw InputError("give the kernel a name of letters, digits, - and _, as in: gemmtune new blur");
  const auto path_for = [&](const std::filesystem::path& starter) {
    return stem.string() + starter.extension().string();
  };
  for (const auto& file : starter_files()) {
    if (std::filesystem::exists(path_for(file.first)))
      throw InputError("{} exists already; choose another name", path_for(file.first));
  }
  if (stem.has_parent_path()) make_folder(stem.parent_path());
  std::vector<Output> outputs;
  for (const auto& [file, text] : starter_files()) {
    // With a suffix, no name can clash with one of OpenCL's, such as `min` or `dot`.
    const std::string named = std::regex_replace(std::string(text), std::regex("STARTER_"), function + "_");
    outputs.push_back({.path = path_for(file), .bytes = std::regex_replace(named, std::regex("STARTER"), name)});
  }
  write_outputs(outputs, {});
}

}  // namespace gemmtune
