#include "report/tables.h"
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
  const Snapshot snapshot = view_of(arguments);
  const std::vector<Standing> standings = standings_of(snapshot);
  print(arguments.has("--per-device") ? per_device(standings)
        : arguments.has("--total")    ? total_table(totals(standings))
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
      format_option()};
  return {"best", "Show the fastest correct candidate for each device and problem", "gemmtune best --per-device",
          view_options() + own, best};
}

}  // namespace gemmtune
