#include <filesystem>
#include "report/tables/fields.h"
#include "report/tables/tables.h"
#include "results/ceilings.h"
#include "tuner/cli/common.h"
#include "tuner/cli/machine.h"
#include "tuner/cli/shapes.h"
#include "tuner/cli/view.h"
#include "tuner/runtime/chooser.h"
#include "tuner/sweep/cells.h"

namespace gemmtune {
namespace {

Table per_device(const std::vector<Leaderboard>& leaderboards) {
  const std::vector<SingleChoice> choices = single_choices(leaderboards);
  for (const SingleChoice& choice : choices) {
    if (choice.row != nullptr || choice.problems == 0) continue;
    tell("No candidate has been timed on all {} {} problems of {}. Run them as one sweep, or narrow with --sweep.",
         choice.problems, name_of(choice.precision), choice.device->label);
  }
  return single_choice_table(choices);
}

/// What the library would run on each OpenCL device of the database, or without one, of this machine.
Table choices_for(const Arguments& arguments, const std::vector<Request>& requests) {
  const bool stored = std::filesystem::exists(arguments.text("--db"));
  const Chooser chooser(stored ? view_of(arguments, Extent::leaders) : Snapshot());
  std::vector<StoredDevice> devices;
  for (const auto& entry : chooser.snapshot().devices) devices.push_back(entry.second);
  if (!stored) {
    tell("There is no database {}, so these are the defaults for this machine.", arguments.text("--db"));
    for (const Device& device : find_devices()) devices.push_back({device_id(device), device.name, device});
  }
  const std::vector<std::string> selectors =
      arguments.has("--device") ? parsed(arguments, "--device", parse_list) : std::vector<std::string>{"all"};
  Table table;
  for (const StoredDevice& one : devices) {
    const auto is_named = [&](const std::string& selector) {
      return selector == one.label || matches(one.device, selector);
    };
    if (one.device.type == DeviceType::host || std::ranges::none_of(selectors, is_named)) continue;
    for (const Request& request : requests) {
      const Choice choice = chooser.choose(request.problem, one.device);
      const auto time = choice.origin == Origin::tuned ? std::optional(choice.row->time.median) : std::nullopt;
      table.rows.push_back(Fields{{"device", one.label}} + problem_fields(request.problem, "") +
                           Fields{{"variant", choice.candidate.variant->name},
                                  {"parameters", describe(choice.candidate.configuration)},
                                  {"time_ms", in_ms(time)},
                                  {"gflops", time ? figure(flops(request.problem) / time->count() / 1e9) : Datum()},
                                  {"origin", name_of(choice.origin)},
                                  {"stale", std::int64_t{choice.stale}, !choice.stale},
                                  {"reason", choice.reason}});
    }
  }
  if (table.rows.empty()) throw EnvironmentError("there is no OpenCL device to choose a kernel for");
  table.heading = table.rows.front();
  return table;
}

ExitStatus best(const Arguments& arguments) {
  const Format format = format_of(arguments);
  if (int{arguments.has("--per-variant")} + int{arguments.has("--per-device")} + int{arguments.has("--total")} +
          int{arguments.has("--size")} >
      1) {
    throw InputError("give only one of --per-variant, --per-device, --total and --size");
  }
  if (const std::vector<Request> requests = shapes_of(arguments); !requests.empty()) {
    if (arguments.has("--include")) throw InputError("give only one of --include and --size");
    print(choices_for(arguments, requests), format);
    return ExitStatus::done;
  }
  const bool transfers = arguments.has("--include");
  if (transfers && arguments.text("--include") != "transfers") {
    throw InputError("--include: unknown cost '{}'; only 'transfers' can be included", arguments.text("--include"));
  }
  Snapshot snapshot = view_of(arguments, arguments.has("--per-device") ? Extent::all : Extent::leaders);
  if (transfers) include_transfers(snapshot);
  const std::vector<Leaderboard> leaderboards = leaderboards_of(snapshot);
  print(arguments.has("--per-device") ? per_device(leaderboards)
        : arguments.has("--total")    ? total_table(totals(leaderboards))
        : transfers                   ? transfer_table(leaderboards, arguments.has("--per-variant"))
                                      : best_table(leaderboards, arguments.has("--per-variant")),
        format);
  return ExitStatus::done;
}

}  // namespace

Command best_command() {
  const std::vector<Option> own{
      {"--per-variant", "The best of each variant", Takes::nothing},
      {"--per-device", "The one kernel to ship for all shapes, and what that choice loses", Takes::nothing},
      {"--total", "Each variant's time for the whole weighted sweep", Takes::nothing},
      {"--include", "Count the copies to and from each device, and rank the host with them", Takes::one, "transfers"},
      format_option()};
  return {"best", "Show the fastest correct candidate for each device and problem", "gemmtune best --per-device",
          view_options() + own + shape_options(), best};
}

}  // namespace gemmtune
