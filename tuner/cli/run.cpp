#include <algorithm>

#include "report/tables.h"
#include "tuner/cli/common.h"
#include "tuner/cli/machine.h"
#include "tuner/cli/progress.h"
#include "tuner/cli/view.h"
#include "tuner/cli/work.h"
#include "tuner/core/interrupt.h"

namespace gemmtune {
namespace {

constexpr Seconds kDefaultBudgetPerProblem{30};

Settings settings_of(const Arguments& arguments) {
  Settings settings;
  settings.strategy = parsed(arguments, "--strategy", parse_name<StrategyKind>);
  settings.seed = whole_number(arguments, "--seed", 0);
  if (arguments.has("--budget")) settings.budget = parsed(arguments, "--budget", parse_duration);
  if (arguments.has("--evals")) settings.evals = whole_number(arguments, "--evals", 1);
  settings.limits = limits_of(arguments);
  settings.warm_start = !arguments.has("--no-warm-start");
  settings.fresh = arguments.has("--fresh");
  return settings;
}

std::vector<Device> devices_in_use(const Work& work) {
  std::vector<Device> devices = work.devices;
  std::erase_if(devices, [&](const Device& device) {
    return std::ranges::none_of(work.assignments,
                                [&](const Assignment& one) { return one.device.index == device.index; });
  });
  return devices;
}

void announce(const Work& work, const std::vector<Device>& devices, const Settings& settings) {
  std::vector<std::string> names;
  std::ranges::transform(devices, std::back_inserter(names), &Device::name);
  tell("Tuning {} problem{} on {}{}.", work.requests.size(), work.requests.size() == 1 ? "" : "s", join(names, " and "),
       settings.budget ? fmt::format(", with a budget of {}", describe(*settings.budget)) : "");
}

void list_problems(const char* why, const std::vector<Problem>& problems) {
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

void print_best(const std::string& path, const Work& work, const std::vector<Device>& devices, Format format) {
  Snapshot snapshot = read_snapshot(path);
  mark_changed_kernels(snapshot);
  narrow_to(work.requests, snapshot);
  std::set<std::string> ids;
  for (const Device& device : devices) ids.insert(device_id(device));
  std::erase_if(snapshot.rows, [&](const Row& row) { return row.stale || !ids.contains(row.device->id); });
  const Table table = best_table(standings_of(snapshot), false);
  if (!table.rows.empty() || format != Format::table) print(table, format);
}

/// Adds the problems that no variant was assigned to.
void add_unassigned(const Work& work, std::vector<Problem>& unsolved) {
  std::set<Problem> assigned;
  for (const Assignment& assignment : work.assignments) assigned.insert(assignment.request.problem);
  for (const Request& request : work.requests) {
    if (!assigned.contains(request.problem)) unsolved.push_back(request.problem);
  }
}

ExitStatus run(const Arguments& arguments) {
  const Instant start = now();
  const Format format = format_of(arguments);
  Settings settings = settings_of(arguments);
  catch_interrupts();
  const Work work = work_of(arguments);
  if (!settings.budget && !settings.evals && settings.strategy != StrategyKind::exhaustive) {
    settings.budget = kDefaultBudgetPerProblem * work.requests.size();
  }
  const auto store = open_store(arguments, work.devices, work.catalog);
  const std::vector<Device> devices = devices_in_use(work);
  const DeviceLocks locks = lock_devices(devices);
  announce(work, devices, settings);

  const auto pool = start_pool(work.devices);
  RunSummary summary = [&] {
    ProgressDisplay display;
    return tune(work.assignments, settings, start, *pool, *store,
                [&](const Progress& progress) { display.show(progress); });
  }();
  add_unassigned(work, summary.unsolved);
  summarise(summary, since(start));
  print_best(store->path(), work, devices, format);
  return summary.unreached.empty() && summary.unsolved.empty() ? ExitStatus::done : ExitStatus::no_answer;
}

}  // namespace

Command run_command() {
  const std::vector<Option> own{
      {"--strategy", "auto, exhaustive or random", Takes::one, "NAME", "auto"},
      {"--budget", "Time for the whole run (30s a problem, unless --evals or exhaustive is given)", Takes::one, "TIME"},
      {"--evals", "The most candidates for each problem and device, stored ones counted", Takes::one, "N"},
      {"--seed", "Fixes the search's choices", Takes::one, "N", "0"},
      {"--no-warm-start", "Take no hints from earlier runs or the reference results", Takes::nothing},
      {"--fresh", "Ignore the stored results, and measure again", Takes::nothing},
      database_option(),
      format_option()};
  return {"run", "Tune the problems of sweep files, and print the winners", "gemmtune run --size 1024 --budget 60s",
          work_options() + own + limit_options(), run};
}

}  // namespace gemmtune
