#pragma once

#include <array>
#include <cstdint>
#include <optional>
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

/// What calls are timed by, the most exact first: the events of two markers around them, the events of two empty
/// kernels around them, or the host's clock.
enum class DeviceClock { events, kernel_events, host };

template <>
struct Names<DeviceClock> {
  static constexpr auto kWhat = "clock";
  static constexpr std::array kNames{"events", "kernel_events", "host"};
};

struct Device {
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver;
  DeviceType type = DeviceType::host;
  std::string host;      ///< The machine's name.
  std::string instance;  ///< The device's UUID, a hash of its board and bus address, or its place on its platform.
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
  std::string board;        ///< The product's name, where several products have one `name`.
  /// The `instance` under which release 1 stored it, if that is another.
  std::string former_instance;
  std::int64_t sub_group_size = 0;   ///< 0 if the driver does not tell.
  bool has_own_local_memory = true;  ///< Otherwise local memory is only a part of global memory.
  bool unified_memory = false;       ///< It shares the host's memory, as an integrated GPU does.
  std::int64_t opencl_c = 120;       ///< The newest version of the language that it compiles, times 100.
  std::string extensions;
  std::optional<DeviceClock> clock;  ///< Nothing until it has been checked or chosen.
};

inline DeviceClock clock_of(const Device& device) {
  return device.type == DeviceType::host ? DeviceClock::host : device.clock.value_or(DeviceClock::events);
}

/// Its name for people, with its board.
std::string model_of(const Device& device);

/// Whether results from one hold for the other. A board that was not recorded may be any.
bool is_same_model(const Device& first, const Device& second);

/// One of nvidia, amd, intel, arm, qualcomm, apple, imagination, mesa (for its llvmpipe) and other.
std::string_view vendor_of(const Device& device);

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
