#include <filesystem>
#include <set>
#include "report/tables/cost_tables.h"
#include "tuner/cli/common.h"
#include "tuner/cli/machine.h"
#include "tuner/cli/probing.h"
#include "tuner/cli/tune_work.h"
#include "tuner/cli/view.h"
#include "tuner/core/interrupt.h"
#include "tuner/sweep/cells.h"
#include "tuner/tuning/bench.h"

namespace gemmtune {
namespace {

constexpr const char* kLadder = "16..2048*2";
/// Fewer problems than this show no trend.
constexpr std::size_t kFewestHostComparisons = 3;

/// The crossovers that the options ask for, with the snapshot that they point into.
struct Findings {
  explicit Findings(const Arguments& arguments) {
    if (arguments.has("--stored") || std::filesystem::exists(arguments.text("--db"))) {
      snapshot = read_snapshot(arguments.text("--db"));
    }
    mark_changed_kernels(snapshot);
    all = crossovers(leaderboards_of(snapshot));
    std::erase_if(all, [&](const Crossover& one) {
      return (arguments.has("--device") && !matches(one.device().device, arguments.text("--device"))) ||
             (arguments.has("--precision") && one.precision() != parsed(arguments, "--precision", parse_precision));
    });
  }

  Snapshot snapshot;
  std::vector<Crossover> all;
};

const Device* find_here(const std::vector<Device>& machine, const Crossover& crossover) {
  const auto found = std::ranges::find(machine, crossover.device().id, device_id);
  return found != machine.end() ? &*found : nullptr;
}

void tune_squares(const Arguments& arguments, const std::vector<Device>& machine) {
  const Instant start = now();
  if (std::ranges::any_of(Findings(arguments).all, [&](const Crossover& one) {
        return one.host_comparisons.size() >= kFewestHostComparisons || find_here(machine, one) == nullptr;
      })) {
    return;
  }
  Arguments ladder = arguments;
  ladder.values["--size"] = {kLadder};
  const Work work = work_of(ladder);
  if (std::ranges::count(devices_in_use(work), DeviceType::host, &Device::type) == 0 ||
      devices_in_use(work).size() < 2) {
    throw EnvironmentError("a crossover needs an OpenCL device, and a host library that runs the precision");
  }
  tell("The database has too few shapes on both the device and the host, so the squares {} are tuned first.", kLadder);
  const DeviceLocks locks = lock_devices(devices_in_use(work));
  tune_work(ladder, {.budget = parsed(arguments, "--budget", parse_duration)}, work, *start_pool(machine), start);
}

void probe_devices(const Arguments& arguments, const std::vector<Device>& machine) {
  const Findings findings(arguments);
  std::set<const Device*> done{nullptr};
  for (const Crossover& one : findings.all) {
    const Device* device = find_here(machine, one);
    if (!one.device().probes.empty() || !done.insert(device).second) continue;
    const DeviceLocks locks = lock_devices({*device});
    probe_device(*device, machine, *open_store(arguments, machine));
  }
}

void time_cold_starts(const Arguments& arguments, const std::vector<Device>& machine) {
  const Findings findings(arguments);
  std::set<const Row*> done;
  for (const Crossover& one : findings.all) {
    const Device* device = find_here(machine, one);
    if (device == nullptr || !one.from || one.from->device->cold_start_time) continue;
    const Row& row = *one.from->device;
    if (!done.insert(&row).second) continue;
    const auto store = open_store(arguments, machine);
    const auto outcome =
        start_cold(*start_pool(machine), {Action::measure, *device, row.problem->problem, candidate_of(row)});
    if (outcome) store->add({*outcome}, Stage::bench);
    store->commit();
  }
}

ExitStatus crossover(const Arguments& arguments) {
  const Format format = format_of(arguments);
  parsed(arguments, "--budget", parse_duration);
  if (!arguments.has("--stored")) {
    catch_interrupts();
    const std::vector<Device> machine = find_devices(arguments);
    for (const auto step : {tune_squares, probe_devices, time_cold_starts}) {
      if (interrupted() == 0) step(arguments, machine);
    }
  }
  const Findings findings(arguments);
  print(crossover_table(findings.all), format);
  for (const Crossover& one : findings.all) {
    tell("{}", describe(one));
    if (one.device().probes.empty()) tell("For its transfers, run `gemmtune probe` on {}.", one.device().device.host);
  }
  if (!findings.all.empty()) return ExitStatus::done;
  tell("No problem has a fresh result on both a device and its host.");
  return ExitStatus::no_answer;
}

}  // namespace

Command crossover_command() {
  return {"crossover",
          "Say from what size a device beats the host, and when its compile time is repaid",
          "gemmtune crossover --device gpu",
          {database_option(),
           {"--device", "Only this device: an index, part of a name, cpu or gpu"},
           {"--precision", "Only this precision: fp32 or fp64"},
           {"--budget", "Time to tune squares, if the database has too few shapes", Takes::one, "TIME", "60s"},
           {"--stored", "Use only what the database holds, and measure nothing", Takes::nothing},
           format_option()},
          crossover};
}

}  // namespace gemmtune
