#pragma once

#include "tests/support/samples.h"
#include "tuner/cluster/rank_messages.h"

namespace gemmtune {

inline Device card(const std::string& uuid, const std::string& model = "Fake GPU") {
  Device device = fake_gpu();
  device.name = model;
  device.instance = uuid;
  return device;
}

inline Device processor(const std::string& instance) {
  Device device = card(instance, "Fake CPU");
  device.type = DeviceType::cpu;
  return device;
}

/// What a rank finds on a made-up machine that shows it these devices.
inline Inventory inventory_of(const std::string& machine, std::vector<Device> devices,
                              std::vector<Variant> libraries = {}) {
  for (int index = 0; index < std::ssize(devices); ++index) devices[index].index = index;
  devices.push_back({.name = "host", .vendor = "Acme", .global_memory = 1 << 30, .max_allocation = 1 << 30});
  for (Device& device : devices) device.host = machine;
  return {devices, std::vector<std::size_t>(devices.size(), 2), std::move(libraries)};
}

}  // namespace gemmtune
