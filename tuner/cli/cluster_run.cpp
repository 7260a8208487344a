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

Inventory take_inventory(const std::vector<std::string>& backends) {
  Inventory inventory{.devices = {host_device()}};
  try {
    inventory.devices = find_devices();
  } catch (const EnvironmentError& error) {
    inventory.trouble = error.what();
  }
  Catalog catalog;
  try {
    add_libraries(catalog, inventory.devices, {{{"--backend", backends}}});
  } catch (const InputError& error) {
    inventory.refusal = error.what();
  }
  for (const SharedVariant& entry : catalog.variants()) {
    if (entry->kind != VariantKind::kernel) inventory.libraries.push_back(*entry);
  }
  return inventory;
}

ClusterLayout discover_cluster(Link& link, const Idle& idle, const Arguments& arguments, const Work& work) {
  const std::vector<Inventory> inventories = collect_inventories(link, idle, arguments.list("--backend"));
  for (const Inventory& inventory : inventories) {
    if (!inventory.refusal.empty()) throw InputError("on {}: {}", inventory.devices.back().host, inventory.refusal);
  }
  if (host_device().compute_units == 1 && sysconf(_SC_NPROCESSORS_ONLN) > 1) {
    tell("warning: rank 0 and its workers are bound to one core. Give mpirun --bind-to none, or srun --cpus-per-task.");
  }
  ClusterLayout layout = plan_layout(inventories, selectors_of(work.requests));
  if (work.requests.empty()) return layout;
  for (const std::string& remark : layout.remarks) tell("{}", remark);
  return layout;
}

void tell_of_pools(const ClusterLayout& layout, const Work& work) {
  for (const Device& device : devices_in_use(work)) {
    const DevicePool& pool = *std::ranges::find(layout.pools, device_id(device),
                                                [](const DevicePool& one) { return device_id(one.device); });
    std::set<std::string> machines;
    for (const DeviceSlot& slot : pool.slots) machines.insert(slot.device.host);
    tell("{}: {} on {} machine{}.", device.name,
         pool.slots.size() == 1 ? "1 device" : fmt::format("{} devices that share a search", pool.slots.size()),
         machines.size(), machines.size() == 1 ? "" : "s");
  }
}

std::vector<Device> local_devices(const ClusterLayout& layout) {
  const std::string here = host_device().host;
  std::vector<Device> devices;
  for (const DevicePool& pool : layout.pools) {
    for (const DeviceSlot& slot : pool.slots) {
      if (slot.device.host == here) devices.push_back(slot.device);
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
  const ClusterLayout layout = discover_cluster(link, idle, arguments, work);
  for (const DevicePool& pool : layout.pools) {
    work.devices.push_back(pool.device);
    for (const Variant& library : pool.libraries) work.own_libraries.emplace_back(pool.device, library);
  }
  work.assignments = assign(work.requests, layout, work.catalog);
  require_assignments(work);
  tell_of_pools(layout, work);
  const DeviceLocks locks = lock_devices(local_devices(layout));
  Coordinator coordinator(link, layout, batch, idle);
  const RunSummary summary = tune_work(arguments, settings, work, coordinator, start);
  print_best(arguments, work, summary.answered, format);
  return status_of(summary);
}

}  // namespace

int run_rank(Link& link, int argc, const char* const* argv) {
  catch_interrupts();
  const auto pool = start_pool({host_device()});
  Agent agent(link, *pool, take_inventory);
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
  stop_ranks(link);
  return status;
}

}  // namespace gemmtune
