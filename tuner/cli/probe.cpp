#include "report/tables/cost_tables.h"
#include "results/ceilings.h"
#include "tuner/cli/common.h"
#include "tuner/cli/machine.h"
#include "tuner/cli/probing.h"
#include "tuner/core/interrupt.h"
#include "tuner/sweep/cells.h"

namespace gemmtune {
namespace {

void summarise(const StoredDevice& device) {
  std::vector<std::string> parts;
  for (const char* name : Names<Precision>::kNames) {
    if (const auto rate = peak_rate(device, parse_name<Precision>(name))) {
      parts.push_back(fmt::format("{} {:.0f} GFLOP/s", name, *rate / 1e9));
    }
  }
  if (const auto rate = memory_rate(device)) parts.push_back(fmt::format("memory {:.1f} GB/s", *rate / 1e9));
  tell("{}: {}.", device.label, parts.empty() ? "no ceiling could be measured" : join(parts, ", "));
}

ExitStatus probe(const Arguments& arguments) {
  const Format format = format_of(arguments);
  const std::vector<std::string> selectors = parsed(arguments, "--device", parse_list);
  catch_interrupts();
  const std::vector<Device> machine = find_devices(arguments);
  if (machine.size() == 1) tell("No OpenCL device was found, so only the host is probed. `gemmtune doctor` says why.");
  std::vector<Device> devices;
  for (const std::string& selector : selectors)
    std::ranges::move(select_devices(machine, selector), std::back_inserter(devices));
  devices.push_back(machine.back());

  const auto store = open_store(arguments, machine);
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
  print(probe_table(probed), format);
  for (const StoredDevice* device : probed) summarise(*device);
  return sound ? ExitStatus::done : ExitStatus::no_answer;
}

}  // namespace

Command probe_command() {
  return {"probe",
          "Measure each device's peak rate, memory bandwidth, launch latency and transfers",
          "gemmtune probe --device gpu",
          {database_option(),
           {"--device", "An index, part of a name, cpu, gpu or all", Takes::one, "A|B", "all"},
           format_option()},
          probe};
}

}  // namespace gemmtune
