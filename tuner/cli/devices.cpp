#include "tuner/cli/common.h"
#include "tuner/cli/machine.h"

namespace gemmtune {
namespace {

Fields fields_of(const Device& device, bool is_default) {
  const bool host = device.type == DeviceType::host;
  const auto unless_host = [&](std::int64_t value) { return host ? Datum() : Datum(value); };
  return {{"index", unless_host(device.index)},
          {"device", device.name},
          {"type", name_of(device.type)},
          {"default", is_default ? "yes" : ""},
          {"compute_units", device.compute_units},
          {"memory_mib", device.global_memory >> 20U},
          {"local_memory_kib", unless_host(device.local_memory >> 10U)},
          {"max_work_group_size", unless_host(device.max_work_group_size), true},
          {"fp64", device.has_fp64 ? "yes" : "no"},
          {"platform", device.platform},
          {"driver", device.driver},
          {"vendor", device.vendor, true},
          {"id", device_id(device), true}};
}

ExitStatus list(const Arguments& arguments) {
  const Format format = format_of(arguments);
  const std::vector<Device> devices = find_devices();
  const int chosen = select_devices(devices, "").front().index;
  Table table{fields_of({}, false)};
  for (const Device& device : devices) table.rows.push_back(fields_of(device, device.index == chosen));
  print(table, format);
  if (devices.size() == 1) tell("No OpenCL device was found. `gemmtune doctor` says why.");
  return ExitStatus::done;
}

}  // namespace

Command devices_command() {
  return {"devices", "List the OpenCL devices and the host", "gemmtune devices", {format_option()}, list};
}

}  // namespace gemmtune
