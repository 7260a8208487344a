// NVIDIA's management library, loaded at run time. A build does not need its header.

#include "tuner/backends/library.h"
#include "tuner/energy/sensor.h"

namespace gemmtune {
namespace {

/// A device's UUID as NVML writes it; empty if the driver gave none.
std::string nvml_uuid(const Device& device) {
  std::string uuid = device.instance;
  if (uuid.size() != 32) return {};
  for (const std::size_t place : {20, 16, 12, 8}) uuid.insert(place, "-");
  return "GPU-" + uuid;
}

class Nvml : public Sensor {
 public:
  explicit Nvml(const Device& device) {
    check(library_.require<int()>("nvmlInit_v2")());
    const std::string uuid = nvml_uuid(device);
    const char* const finder = uuid.empty() ? "nvmlDeviceGetHandleByPciBusId_v2" : "nvmlDeviceGetHandleByUUID";
    check(library_.require<int(const char*, void**)>(finder)((uuid.empty() ? device.bus_address : uuid).c_str(),
                                                             &handle_));
    Nvml::joules();
  }

  double joules() override {
    unsigned long long millijoules = 0;
    check(total_energy_(handle_, &millijoules));
    return 1e-3 * static_cast<double>(millijoules);
  }

 private:
  void check(int status) const {
    if (status == 0) return;
    throw EnvironmentError("NVML says '{}'; its energy counter needs a whole card of the Volta generation or later",
                           library_.require<const char*(int)>("nvmlErrorString")(status));
  }

  using TotalEnergy = int(void*, unsigned long long*);
  Library library_{"libnvidia-ml.so.1"};
  TotalEnergy* total_energy_ = library_.require<TotalEnergy>("nvmlDeviceGetTotalEnergyConsumption");
  void* handle_ = nullptr;
};

}  // namespace

std::unique_ptr<Sensor> open_nvml(const Device& device) try {
  return std::make_unique<Nvml>(device);
} catch (const InputError& error) {
  throw EnvironmentError("it needs NVML, which comes with NVIDIA's driver: {}", error.what());
}

}  // namespace gemmtune
