#include "tuner/cli/cluster_run.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "tuner/cli/common.h"
#include "tuner/cli/libraries.h"
#include "tuner/cli/machine.h"
#include "tuner/cli/program.h"
#include "tuner/cli/tune_work.h"
#include "tuner/cli/winners.h"
#include "tuner/cluster/agent.h"
#include "tuner/cluster/coordinator.h"
#include "tuner/core/interrupt.h"
#include "tuner/opencl/devices.h"

namespace gemmtune {
namespace {

/// More would only fill the coordinator's memory.
constexpr std::int64_t kLargestBatch = 10'000;

Survey survey_machine(const std::vector<std::string>& backends) {
  Survey survey{.devices = {host_device()}};
  try {
    survey.devices = find_devices();
  } catch (const EnvironmentError& error) {
    survey.trouble = error.what();
  }
  Catalog catalog;
  try {
    add_libraries(catalog, survey.devices, {{{"--backend", backends}}});
  } catch (const InputError& error) {
    survey.refusal = error.what();
  }
  for (const CatalogEntry& entry : catalog.entries()) {
    if (entry.variant->kind != VariantKind::kernel) survey.libraries.push_back(*entry.variant);
  }
  return survey;
}

Fleet muster(Link& link, const Idle& idle, const Arguments& arguments, const Work& work) {
  const std::vector<Survey> surveys = survey_ranks(link, idle, arguments.list("--backend"));
  for (const Survey& survey : surveys) {
    if (!survey.refusal.empty()) throw InputError("on {}: {}", survey.devices.back().host, survey.refusal);
  }
  if (host_device().compute_units == 1 && sysconf(_SC_NPROCESSORS_ONLN) > 1) {
    tell("warning: rank 0 and its workers are bound to one core. Give mpirun --bind-to none, or srun --cpus-per-task.");
  }
  Fleet fleet = form_fleet(surveys, selectors_of(work.requests));
  if (work.requests.empty()) return fleet;
  for (const std::string& remark : fleet.remarks) tell("{}", remark);
  return fleet;
}

void tell_of_teams(const Fleet& fleet, const Work& work) {
  for (const Device& device : devices_in_use(work)) {
    const Team& team =
        *std::ranges::find(fleet.teams, device_id(device), [](const Team& one) { return device_id(one.device); });
    std::set<std::string> machines;
    for (const Post& post : team.posts) machines.insert(post.device.host);
    tell("{}: {} on {} machine{}.", device.name,
         team.posts.size() == 1 ? "1 device" : fmt::format("{} devices that share a search", team.posts.size()),
         machines.size(), machines.size() == 1 ? "" : "s");
  }
}

std::vector<Device> local_devices(const Fleet& fleet) {
  const std::string here = host_device().host;
  std::vector<Device> devices;
  for (const Team& team : fleet.teams) {
    for (const Post& post : team.posts) {
      if (post.device.host == here) devices.push_back(post.device);
    }
  }
  return devices;
}

ExitStatus coordinate(Link& link, Agent& own_agent, const Arguments& arguments) {
  const Instant start = now();
  const Format format = format_of(arguments);
  const Settings settings = settings_of(arguments);
  std::optional<std::size_t> batch;
  if (arguments.has("--tasks-per-job")) batch = std::min(whole_number(arguments, "--tasks-per-job", 1), kLargestBatch);
  Work work = asked_work(arguments);
  const Idle idle = [&](Instant until) { own_agent.step(until); };
  const Fleet fleet = muster(link, idle, arguments, work);
  for (const Team& team : fleet.teams) {
    work.devices.push_back(team.device);
    for (const Variant& library : team.libraries) work.own_libraries.emplace_back(team.device, library);
  }
  work.assignments = assign(work.requests, fleet, work.catalog);
  require_assignments(work);
  tell_of_teams(fleet, work);
  const DeviceLocks locks = lock_devices(local_devices(fleet));
  Coordinator coordinator(link, fleet, batch, idle);
  const RunSummary summary = tune_work(arguments, settings, work, coordinator, start);
  print_best(arguments, work, summary.answered, format);
  return status_of(summary);
}

}  // namespace

int run_rank(Link& link, int argc, const char* const* argv) {
  catch_interrupts();
  const auto pool = start_pool({host_device()});
  Agent agent(link, *pool, survey_machine);
  if (link.rank() != 0) {
    return exit_status_of([&] {
      agent.serve();
      return ExitStatus::done;
    });
  }
  const std::vector<Option> own{
      {"--tasks-per-job", "Candidates that a rank is sent at once (as many as keep its device busy)", Takes::one, "N"},
      format_option()};
  const Command command{"run", "Tune the problems of sweep files on all ranks' devices, and print the winners",
                        "mpirun -n 8 --bind-to none gemmtune-mpi run sweeps/alexnet.csv --budget 10m",
                        work_options() + search_options() + own,
                        [&](const Arguments& arguments) { return coordinate(link, agent, arguments); }};
  const int status = exit_status_of([&] { return run_command_line("gemmtune-mpi", {command}, argc, argv); });
  dismiss_ranks(link);
  return status;
}

}  // namespace gemmtune
