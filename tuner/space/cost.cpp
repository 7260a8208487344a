#include "tuner/space/cost.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "tuner/space/manifest/facts.h"

namespace gemmtune {
namespace {

/// Times that overlap add up as a 3-norm, which is a smooth maximum. This gives each its share of that.
void overlap(std::span<double> times) {
  double cubes = 0;
  for (const double time : times) cubes += time * time * time;
  for (double& time : times) time = cubes > 0 ? std::cbrt(cubes) * time * time * time / cubes : 0;
}

}  // namespace

std::optional<CallCosts> costs_of(const Manifest& manifest, const Problem& problem, const Device& device,
                                  const Configuration& configuration) {
  const bool on_host = runs_on_host_cores(device);
  // Some Mali and Adreno drivers report a few MHz.
  const double hertz = device.clock_mhz >= 50 ? 1e6 * static_cast<double>(device.clock_mhz) : 2e9;
  const double unit_cycles = hertz * static_cast<double>(device.compute_units);
  const double bytes_in_cycle = on_host ? 6 : 12;
  constexpr double kLaunchSeconds = 6e-6;
  constexpr double kPlainFlopsInCycle = 4;

  CallCosts costs{};
  const auto add = [&](CostTerm term, double seconds) { costs.at(static_cast<std::size_t>(term)) += seconds; };
  add(CostTerm::memory, moved_bytes(problem) / bytes_in_cycle / unit_cycles);
  if (manifest.costs.empty()) add(CostTerm::compute, flops(problem) / kPlainFlopsInCycle / unit_cycles);
  const std::vector<Value> facts = facts_of(problem, device);
  Point point;
  for (const Parameter& parameter : manifest.parameters) {
    const auto value = configuration.find(parameter.name);
    if (value == configuration.end()) return std::nullopt;
    point.push_back(value->second);
  }
  try {
    for (const auto& [term, cycles] : manifest.costs)
      add(term, std::max(real_number(cycles.evaluate({facts, point})), 0.0) / hertz);
    for (const LaunchForm& launch : manifest.launches) {
      if (!launch.when || launch.when->holds({facts, point})) add(CostTerm::launches, kLaunchSeconds);
    }
  } catch (const InputError&) {
    return std::nullopt;
  }
  return costs;
}

CallCosts shares_of(const CallCosts& costs) {
  // The host enqueues a launch while the device runs the one before, so only a part of its cost stalls the device.
  constexpr double kStallingPart = 0.15;
  constexpr auto kOverlapping = static_cast<std::size_t>(CostTerm::setup);
  constexpr auto kLaunches = static_cast<std::size_t>(CostTerm::launches);
  CallCosts shares = costs;
  overlap(std::span(shares).first(kOverlapping));
  shares[kLaunches] *= kStallingPart;
  const double on_device = std::accumulate(shares.begin(), shares.end(), 0.0);
  std::array sides{on_device, costs[kLaunches]};
  overlap(sides);
  for (double& share : shares) share *= on_device > 0 ? sides[0] / on_device : 0;
  shares[kLaunches] += sides[1];
  return shares;
}

Seconds total_of(const CallCosts& costs) {
  const CallCosts shares = shares_of(costs);
  return Seconds(std::accumulate(shares.begin(), shares.end(), 0.0));
}

}  // namespace gemmtune
