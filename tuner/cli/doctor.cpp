#include <algorithm>

#include "tuner/cli/common.h"
#include "tuner/cli/diagnosis.h"
#include "tuner/cli/libraries.h"
#include "tuner/cli/machine.h"
#include "tuner/space/variant_space.h"

namespace gemmtune {
namespace {

/// Builds, checks and times the baseline kernel on a tiny problem.
Measurement try_device(const Device& device, const Catalog& catalog, Executor& executor) {
  const auto baseline = *std::ranges::find_if(catalog.variants(), &Variant::baseline);
  const Problem tiny = with_tight_defaults({Precision::fp32, 16, 16, 16});
  const VariantSpace options = variant_space(*baseline->manifest, tiny, device, {});
  if (options.starts.empty()) return failed(Status::unsupported, options.refused.front().reason);
  executor.submit({Action::measure, device, tiny, {baseline, options.space.configuration(options.starts.front())}});
  return executor.wait(now() + kForever).value().measurement;
}

ExitStatus examine(const Arguments& arguments) {
  const std::string& cache_trouble = kernel_cache_trouble();
  const std::vector<Device> devices = find_devices();
  bool healthy = true;
  const auto say = [&](std::string_view verdict, const std::string& text) {
    print_text(fmt::format("{:9}{}\n", verdict, printable(text)));
    healthy = healthy && verdict != "problem";
  };
  Catalog catalog;
  const auto executor = start_pool(devices);
  for (const Device& device : std::span(devices).first(devices.size() - 1)) {
    const Measurement result = try_device(device, catalog, *executor);
    const bool ok = result.status == Status::ok;
    say(ok ? "ok" : "problem",
        fmt::format("device {}, {} (driver {}): {}", device.index, device.name, device.driver,
                    ok ? "a small kernel gave the right result"
                       : fmt::format("{}: {}. Update or reinstall its driver", name_of(result.status), result.reason)));
  }
  add_libraries(catalog, devices, arguments);
  for (const SharedVariant& entry : catalog.variants()) {
    if (entry->manifest != nullptr) continue;
    say("ok", fmt::format("back end {}: {}", entry->name, entry->version));
    if (const std::string slowdown = known_slowdown(*entry); !slowdown.empty()) say("warning", slowdown);
  }
  if (!cache_trouble.empty()) say("problem", cache_trouble);
  for (const std::string& finding : diagnose(devices, "/")) say("problem", finding);
  return healthy ? ExitStatus::done : ExitStatus::environment;
}

}  // namespace

Command doctor_command() {
  return {"doctor", "Try each device, and say how to mend what is wrong", "gemmtune doctor", {}, examine};
}

}  // namespace gemmtune
