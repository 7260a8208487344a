#include "tuner/cli/probing.h"
#include "tuner/cli/common.h"
#include "tuner/cli/machine.h"
#include "tuner/core/interrupt.h"
#include "tuner/core/statistics.h"
#include "tuner/space/variant_space.h"
#include "tuner/workers/worker.h"

namespace gemmtune {
namespace {

/// No portable loop reaches a vendor's matrix units. The variants that require such a device do, on a large product.
std::vector<Probe> tensor_core_peaks(const Device& device, const std::vector<Device>& machine) {
  const Catalog catalog;
  const auto executor = start_pool(machine);
  std::vector<Probe> probes;
  for (const SharedVariant& variant : catalog.variants()) {
    const auto& manifest = variant->manifest;
    if (!manifest || manifest->requirements.empty()) continue;
    for (const Precision precision : manifest->precisions) {
      const Problem problem =
          with_tight_defaults({.precision = precision, .m = 8192, .n = 8192, .k = 8192, .trans_b = true});
      const VariantSpace options = variant_space(*manifest, problem, device, {});
      if (options.starts.empty() || !why_too_large(problem, device).empty()) continue;
      executor->submit(
          {Action::measure, device, problem, {variant, options.space.configuration(options.starts.front())}});
      const auto outcome = executor->wait(now() + kForever);
      if (!outcome) return probes;
      probes.push_back({.subject = name_of(precision),
                        .method = variant->name,
                        .flops = flops(problem),
                        .time = estimate(outcome->measurement.samples).median,
                        .failure = outcome->measurement.reason});
    }
  }
  return probes;
}

}  // namespace

bool probe_device(const Device& device, const std::vector<Device>& machine, Store& store) {
  tell("Probing {}.", device.name);
  std::vector<Probe> probes = tensor_core_peaks(device, machine);
  for (const char* name : Names<ProbeKind>::kNames) {
    Order order{Operation::probe};
    order.probe = parse_name<ProbeKind>(name);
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

}  // namespace gemmtune
