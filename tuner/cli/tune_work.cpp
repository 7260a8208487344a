#include "tuner/cli/tune_work.h"
#include <set>
#include "tuner/cli/common.h"
#include "tuner/cli/diagnosis.h"
#include "tuner/cli/machine.h"
#include "tuner/cli/progress.h"
#include "tuner/cli/t1_settings.h"
#include "tuner/core/interrupt.h"
#include "tuner/tuning/tuner.h"

namespace gemmtune {
namespace {

constexpr Seconds kDefaultBudgetPerProblem{30};
constexpr Seconds kTimeToPrintARow{60e-6};

void announce(const Work& work, const std::vector<Device>& devices, const Settings& settings) {
  std::vector<std::string> names;
  std::ranges::transform(devices, std::back_inserter(names), &Device::name);
  tell("Tuning {} problem{} on {}{}.", work.requests.size(), work.requests.size() == 1 ? "" : "s", join(names, " and "),
       settings.budget ? fmt::format(", with a budget of {}", describe(*settings.budget)) : "");
}

void warn_of_slowdowns(const Work& work) {
  for (const Variant* variant : work.assignments.variants()) {
    if (const std::string slowdown = known_slowdown(*variant); !slowdown.empty()) tell("warning: {}.", slowdown);
  }
}

void list_problems(const char* why, const std::vector<Problem>& problems) {
  constexpr std::size_t kMostListed = 5;
  if (problems.size() > kMostListed)
    return tell("{}: {} and {} more problems", why, describe(problems.front()), problems.size() - 1);
  for (const Problem& problem : problems) tell("{}: {}", why, describe(problem));
}

void summarise(const RunSummary& summary, Seconds elapsed) {
  tell("{} {}: {} candidates tried, {} of them not ok; {} reused from the database.",
       interrupted() != 0 ? "Interrupted after" : "Done in", describe(elapsed), summary.measured, summary.failed,
       summary.reused);
  tell("Time, summed over workers: build {:.1f} s, check {:.1f} s, measure {:.1f} s, search {:.1f} s.",
       summary.effort.build.count(), summary.effort.check.count(), summary.effort.measure.count(),
       summary.search_time.count());
  list_problems(interrupted() != 0 ? "not reached" : "not reached within the budget", summary.unreached);
  list_problems("no correct candidate", summary.unsolved);
  if (summary.failed > 0 || !summary.unsolved.empty())
    tell("`gemmtune results` gives each candidate's status and reason.");
}

}  // namespace

std::vector<Option> search_options() {
  const std::vector<Option> own{
      {"--strategy", "auto (the default), exhaustive or random", Takes::one, "NAME"},
      {"--budget", "Time for the whole run (30s a problem, unless --evals or exhaustive is given)", Takes::one, "TIME"},
      {"--evals", "The most candidates for each problem and device, stored ones counted", Takes::one, "N"},
      {"--seed", "Fixes the search's choices", Takes::one, "N", "0"},
      {"--no-warm-start", "Take no hints from earlier runs or the reference results", Takes::nothing},
      {"--fresh", "Ignore the stored results, and measure again", Takes::nothing},
      database_option()};
  return own + limit_options();
}

Settings settings_of(const Arguments& arguments) {
  Settings settings;
  if (arguments.has("--strategy")) settings.strategy = parsed(arguments, "--strategy", parse_name<StrategyKind>);
  settings.seed = whole_number(arguments, "--seed", 0);
  if (arguments.has("--budget")) settings.budget = parsed(arguments, "--budget", parse_duration);
  if (arguments.has("--evals")) settings.evals = whole_number(arguments, "--evals", 1);
  settings.limits = limits_of(arguments);
  settings.warm_start = !arguments.has("--no-warm-start");
  if (format_of(arguments) != Format::table) settings.output_per_answer = kTimeToPrintARow;
  settings.fresh = arguments.has("--fresh");
  settings.cold_starts = arguments.has("--backend");
  return settings;
}

std::vector<Device> devices_in_use(const Work& work) { return work.assignments.devices(); }

ExitStatus status_of(const RunSummary& summary) {
  return summary.unreached.empty() && summary.unsolved.empty() ? ExitStatus::done : ExitStatus::no_answer;
}

RunSummary tune_work(const Arguments& arguments, Settings settings, const Work& work, Executor& executor,
                     Instant start) {
  const auto store = open_store(arguments, work.devices, work.catalog);
  for (const auto& [device, library] : work.own_libraries) store->remember(library, device);
  // An empty shard still leaves a database to merge.
  if (work.requests.empty()) return {};
  apply_t1_settings(arguments, work, settings);
  if (!settings.budget && !settings.evals && settings.strategy != StrategyKind::exhaustive) {
    settings.budget = kDefaultBudgetPerProblem * work.requests.size();
  }
  warn_of_slowdowns(work);
  announce(work, devices_in_use(work), settings);
  RunSummary summary = [&] {
    ProgressDisplay display;
    return tune(work.assignments, settings, start, executor, *store,
                [&](const Progress& progress) { display.show(progress); });
  }();

  summarise(summary, since(start));
  return summary;
}

}  // namespace gemmtune
