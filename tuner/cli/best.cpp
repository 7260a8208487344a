#include "report/tables.h"
#include "results/ceilings.h"
#include "tuner/cli/common.h"
#include "tuner/cli/view.h"

namespace gemmtune {
namespace {

Table per_device(const std::vector<Standing>& standings) {
  const std::vector<SingleChoice> choices = single_choices(standings);
  for (const SingleChoice& choice : choices) {
    if (choice.row != nullptr || choice.problems == 0) continue;
    tell("No candidate has been timed on all {} {} problems of {}. Run them as one sweep, or narrow with --sweep.",
         choice.problems, name_of(choice.precision), choice.device->label);
  }
  return single_choice_table(choices);
}

ExitStatus best(const Arguments& arguments) {
  const Format format = format_of(arguments);
  if (int{arguments.has("--per-variant")} + int{arguments.has("--per-device")} + int{arguments.has("--total")} > 1) {
    throw InputError("give only one of --per-variant, --per-device and --total");
  }
  const bool transfers = arguments.has("--include");
  if (transfers && arguments.text("--include") != "transfers") {
    throw InputError("--include: unknown cost '{}'; only 'transfers' can be included", arguments.text("--include"));
  }
  Snapshot snapshot = view_of(arguments, arguments.has("--per-device") ? Extent::all : Extent::leaders);
  if (transfers) include_transfers(snapshot);
  const std::vector<Standing> standings = standings_of(snapshot);
  print(arguments.has("--per-device") ? per_device(standings)
        : arguments.has("--total")    ? total_table(totals(standings))
        : transfers                   ? transfer_table(standings, arguments.has("--per-variant"))
                                      : best_table(standings, arguments.has("--per-variant")),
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
          view_options() + own, best};
}

}  // namespace gemmtune
