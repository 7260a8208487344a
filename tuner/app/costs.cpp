#include "tuner/app/costs.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "kernels/registry.h"
#include "report/analysis/ceilings.h"
#include "report/tables/cost_tables.h"
#include "results/ranking/results.h"
#include "tuner/app/run.h"
#include "tuner/bench/bench.h"
#include "tuner/opencl/devices.h"
#include "tuner/space/variant_space.h"
#include "tuner/support/interrupt.h"
#include "tuner/support/statistics.h"
#include "tuner/support/warn.h"
#include "tuner/workers/worker.h"

namespace gemmtune {
namespace {

/// No portable loop reaches a vendor's matrix units. The variants that require such a device do, on a large product, so
/// the one with the highest priority is timed for each precision.
std::vector<Probe> tensor_core_peaks(const Device& device, const std::vector<Device>& machine,
                                     const std::vector<Precision>& precisions) {
  std::vector<SharedVariant> kernels = built_in_kernels();
  std::ranges::stable_sort(kernels, std::greater(), [](const SharedVariant& one) { return one->manifest->priority; });
  const auto executor = start_pool(machine);
  for (const Precision precision : precisions) {
    const Problem problem =
        with_tight_defaults({.precision = precision, .m = 8192, .n = 8192, .k = 8192, .b = {Transpose::plain}});
    for (const SharedVariant& kernel : kernels) {
      const Manifest& manifest = *kernel->manifest;
      if (manifest.requirements.empty() || !suits(manifest, problem, device)) continue;
      const VariantSpace options = variant_space(manifest, problem, device, {});
      if (options.starts.empty() || !why_too_large(problem, device).empty()) continue;
      executor->submit(
          {Action::measure, device, problem, {kernel, options.space.configuration(options.starts.front())}});
      break;
    }
  }
  std::vector<Probe> probes;
  while (const auto outcome = executor->wait(now() + kForever)) {
    const auto& [task, measurement] = *outcome;
    probes.push_back({.subject = name_of(task.problem.precision()),
                      .method = task.candidate.variant->name,
                      .flops = flops(task.problem),
                      .time = estimate(measurement.samples).median,
                      .failure = measurement.reason});
  }
  return probes;
}

std::string describe_ceilings(const StoredDevice& device) {
  std::vector<std::string> parts;
  for (const Precision precision : every<Precision>()) {
    if (const auto rate = peak_rate(device, precision))
      parts.push_back(fmt::format("{} {:.0f} GFLOP/s", name_of(precision), *rate / 1e9));
  }
  if (const auto rate = memory_rate(device)) parts.push_back(fmt::format("memory {:.1f} GB/s", *rate / 1e9));
  return fmt::format("{}: {}.", device.label, parts.empty() ? "no ceiling could be measured" : join(parts, ", "));
}

bool has_transfers(const StoredDevice& device) {
  return std::ranges::count(device.probes, ProbeKind::write, &Probe::kind) > 0;
}

/// Empty if one of them fails.
std::vector<Probe> ceilings_of(const Device& device, const std::vector<Device>& machine,
                               const std::vector<Precision>& precisions, Seconds limit) {
  std::vector<Probe> probes;
  for (const Precision sums : {Precision::fp32, Precision::fp64}) {
    if (std::ranges::count(precisions, needs_fp64(sums), needs_fp64) == 0) continue;
    Order order{Operation::ceilings, {.device = device, .problem = Gemm{sums}, .limits = {.build = limit}}};
    const Reply reply = ask_once(own_program(), order);
    if (reply.measurement.status != Status::ok) return {};
    // Tensor cores may raise the other precisions' peaks, so those stay unknown.
    std::ranges::copy_if(reply.probes, std::back_inserter(probes), [&](const Probe& one) {
      return one.kind != ProbeKind::peak || std::ranges::count(precisions, parse_name<Precision>(one.subject)) > 0;
    });
  }
  std::ranges::move(tensor_core_peaks(device, machine, precisions), std::back_inserter(probes));
  return probes;
}

constexpr const char* kLadder = "16..2048*2";
/// Fewer problems than this show no trend.
constexpr std::size_t kFewestHostComparisons = 3;

/// The crossovers that the options ask for, with the results that they point into.
struct StoredCrossovers {
  explicit StoredCrossovers(const CrossoverOptions& options) {
    if (options.stored || std::filesystem::exists(options.database.path))
      results = Results::load({options.database.path});
    all = crossovers(results.leaderboards);
    std::erase_if(all, [&](const Crossover& one) {
      return (options.device && !matches(one.device().device, *options.device)) ||
             (options.precision && one.precision() != *options.precision);
    });
  }

  Results results;
  std::vector<Crossover> all;
};

const Device* find_here(const std::vector<Device>& machine, const Crossover& crossover) {
  const auto found = std::ranges::find(machine, crossover.device().id, device_id);
  return found != machine.end() ? &*found : nullptr;
}

void tune_squares(const CrossoverOptions& options, const std::vector<Device>& machine,
                  const std::vector<Crossover>& known) {
  const Instant start = now();
  const auto needs_no_tuning = [&](const Crossover& one) {
    return one.host_comparisons.size() >= kFewestHostComparisons || find_here(machine, one) == nullptr;
  };
  if (std::ranges::any_of(known, needs_no_tuning)) return;
  RunOptions run;
  run.database = options.database;
  run.settings = {.budget = options.budget, .limits_host = false};
  run.plan.cells["size"] = kLadder;
  if (options.device) run.plan.cells["device"] = *options.device;
  if (options.precision) run.plan.cells["precision"] = name_of(*options.precision);
  Plan plan = local_plan(run.plan, options.database.path);
  settle_clocks(plan, std::nullopt);
  const std::vector<Device>& devices = plan.assignments.devices();
  if (std::ranges::count(devices, DeviceType::host, &Device::type) == 0 || devices.size() < 2)
    throw EnvironmentError("a crossover needs an OpenCL device, and a host library that runs the precision");
  tell("The database has too few shapes on both the device and the host, so the squares {} are tuned first.", kLadder);
  const DeviceLocks locks = lock_devices(devices);
  tune_plan(run, plan, *start_pool(machine), start);
}

void probe_devices(const CrossoverOptions& options, const std::vector<Device>& machine,
                   const std::vector<Crossover>& known) {
  std::set<const Device*> done{nullptr};
  for (const Crossover& one : known) {
    const Device* device = find_here(machine, one);
    if (has_transfers(one.device()) || !done.insert(device).second) continue;
    const DeviceLocks locks = lock_devices({*device});
    probe_device(*device, machine, *open_store(options.database, machine));
  }
}

void time_cold_starts(const CrossoverOptions& options, const std::vector<Device>& machine,
                      const std::vector<Crossover>& known) {
  std::set<const Row*> done;
  Catalog catalog;
  bool has_libraries = false;
  for (const Crossover& one : known) {
    const Device* device = find_here(machine, one);
    if (device == nullptr || !one.from || one.from->device->cold_start_time) continue;
    const Row& row = *one.from->device;
    if (!done.insert(&row).second) continue;
    if (row.variant->kind != VariantKind::kernel && !std::exchange(has_libraries, true))
      add_libraries(catalog, machine, {}, {options.database.path});
    Candidate candidate = candidate_of(row);
    candidate.variant = catalog.find(row.variant->name);
    if (candidate.variant == nullptr || candidate.variant->hash != row.variant->hash) continue;
    const auto store = open_store(options.database, machine);
    const auto outcome = start_cold(*start_pool(machine), {Action::measure, *device, row.problem->problem, candidate});
    if (outcome) store->add({*outcome}, Stage::bench);
    store->commit();
  }
}

}  // namespace

bool probe_device(const Device& device, const std::vector<Device>& machine, Store& store) {
  tell("Probing {}.", device.name);
  std::vector<Probe> probes = tensor_core_peaks(device, machine, every<Precision>());
  for (const ProbeKind kind : every<ProbeKind>()) {
    Order order{Operation::probe};
    order.probe = kind;
    order.task.device = device;
    const Reply reply = ask_once(own_program(), order);
    if (interrupted() != 0) return false;
    if (reply.measurement.status != Status::ok)
      probes.push_back({.kind = order.probe, .failure = reply.measurement.reason});
    probes.insert(probes.end(), reply.probes.begin(), reply.probes.end());
  }
  store.add(probes, device);
  store.commit();
  return std::ranges::all_of(probes, &std::string::empty, &Probe::failure);
}

void probe_missing_ceilings(const Plan& plan, Store& store, Seconds limit, bool quiet) {
  const Snapshot snapshot = read_snapshot(store.path(), Extent::leaders, {});
  for (const Device& device : plan.assignments.devices()) {
    if (device.type == DeviceType::host || is_simulator(device)) continue;
    const StoredDevice& stored = snapshot.devices.at(device_id(device));
    // Only a device's last probes count, so they must be whole.
    std::vector<Precision> precisions;
    bool is_missing = false;
    for (const Precision precision : every<Precision>()) {
      const bool is_known = std::ranges::count(stored.probes, name_of(precision), &Probe::subject) > 0;
      const auto has_it = [&](const Request& request) { return request.problem.precision() == precision; };
      const bool is_needed = (device.has_fp64 || !needs_fp64(precision)) && std::ranges::any_of(plan.requests, has_it);
      if (is_known || is_needed) precisions.push_back(precision);
      is_missing |= is_needed && !is_known;
    }
    if (!is_missing || has_transfers(stored)) continue;
    if (!quiet) tell("Measuring the ceilings of {}, which this database lacks.", model_of(device));
    const std::vector<Probe> probes = ceilings_of(device, plan.devices, precisions, limit);
    if (interrupted() != 0) return;
    if (probes.empty())
      tell("warning: the ceilings of {} stay unknown; `gemmtune probe` has more time for them.", model_of(device));
    store.add(probes, device);
    store.commit();
  }
}

CommandOutput probe_machine(const RunDatabase& database, const std::vector<std::string>& selectors) {
  catch_interrupts();
  std::vector<Device> machine = find_devices(database.path);
  if (machine.size() == 1) tell("No OpenCL device was found, so only the host is probed. `gemmtune doctor` says why.");
  std::vector<Device> devices;
  for (const std::string& selector : selectors) {
    settle_clocks(machine, select_devices(machine, selector));
    std::ranges::move(select_devices(machine, selector), std::back_inserter(devices));
  }
  devices.push_back(machine.back());

  const auto store = open_store(database, machine);
  const DeviceLocks locks = lock_devices(devices);
  std::vector<std::string> done;
  bool sound = true;
  for (const Device& device : devices) {
    if (interrupted() != 0 || std::ranges::count(done, device_id(device)) > 0) continue;
    sound &= probe_device(device, machine, *store);
    done.push_back(device_id(device));
  }

  const Snapshot snapshot = read_snapshot(store->path());
  std::vector<const StoredDevice*> probed(done.size());
  std::ranges::transform(done, probed.begin(), [&](const std::string& id) { return &snapshot.devices.at(id); });
  CommandOutput output{probe_table(probed), sound};
  for (const StoredDevice* device : probed) output.notes.push_back(describe_ceilings(*device));
  return output;
}

CommandOutput find_crossovers(const CrossoverOptions& options) {
  if (!options.stored) {
    catch_interrupts();
    for (const auto step : {tune_squares, probe_devices, time_cold_starts}) {
      // A step may store a device's clock, which the next must use.
      if (interrupted() == 0) step(options, find_devices(options.database.path), StoredCrossovers(options).all);
    }
  }
  const StoredCrossovers stored(options);
  CommandOutput output{crossover_table(stored.all), !stored.all.empty()};
  for (const Crossover& one : stored.all) {
    output.notes.push_back(describe(one));
    if (!has_transfers(one.device()))
      output.notes.push_back(fmt::format("For its transfers, run `gemmtune probe` on {}.", one.device().device.host));
  }
  if (stored.all.empty()) output.notes.emplace_back("No problem has a fresh result on both a device and its host.");
  return output;
}

}  // namespace gemmtune
