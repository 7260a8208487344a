#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "tuner/core/problem.h"

namespace gemmtune {

/// `host` is the machine's processor as BLAS libraries use it, without OpenCL.
enum class DeviceType { cpu, gpu, accelerator, host };

template <>
struct Names<DeviceType> {
  static constexpr auto kWhat = "device type";
  static constexpr std::array kNames{"cpu", "gpu", "accelerator", "host"};
};

struct Device {
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver;
  DeviceType type = DeviceType::host;
  std::string host;      ///< The machine's name.
  std::string instance;  ///< The device's UUID, or else its place on its platform.
  int index = -1;        ///< Its place among all OpenCL devices; -1 for the host.

  std::int64_t compute_units = 1;
  std::int64_t clock_mhz = 0;
  std::int64_t max_work_group_size = 1;
  std::array<std::int64_t, 3> max_work_item_sizes{1, 1, 1};
  std::int64_t local_memory = 0;
  std::int64_t global_memory = 0;
  std::int64_t max_allocation = 0;
  std::int64_t vector_bytes = 4;
  std::int64_t compute_capability = 0;  ///< 90 for NVIDIA's 9.0; 0 for other vendors.
  bool has_fp64 = true;
  std::int64_t vendor_id = 0;
  std::string bus_address;  ///< Its place on the PCI bus, if the driver tells.
};

/// Tells two devices of one name apart, and survives a change of driver.
std::string device_id(const Device& device);

/// Whether a compiler that runs at the same time would slow the device.
bool runs_on_host_cores(const Device& device);

/// Whether timing one would disturb the other: both use one machine's processor, or are one card under two platforms.
bool share_hardware(const Device& first, const Device& second);

/// A pooled device stands for all of a cluster's devices of one model. Its `host` starts with this, as no machine's
/// does.
inline constexpr std::string_view kPooledPrefix = "any ";
inline bool is_pooled(const Device& device) { return device.host.starts_with(kPooledPrefix); }

/// Whether `--device` or a sweep's `device` cell names it: an index, a type, `all`, an id or part of a name.
bool matches(const Device& device, const std::string& selector);

/// The devices that the selector names; an empty one names the strongest. Throws when there is none.
std::vector<Device> select_devices(const std::vector<Device>& devices, const std::string& selector);

/// Why the problem's matrices do not fit in the device's memory; empty if they do.
std::string why_too_large(const Problem& problem, const Device& device);

}  // namespace gemmtune
