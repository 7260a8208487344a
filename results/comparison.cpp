#include "results/comparison.h"
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>

#include "tuner/core/host_names.h"

namespace gemmtune {
namespace {

/// A device's id, a problem, and a variant's name or nothing.
using Subject = std::tuple<std::string, Problem, std::string>;
using Identity = std::tuple<const StoredDevice*, const StoredProblem*, const Variant*, std::string_view,
                            std::string_view, DeviceClock>;

Identity identity_of(const Row& row) {
  return {row.device, row.problem, row.variant.get(), row.parameters, row.driver, row.clock};
}

/// For each subject the latest measurement of its best candidate, or a failure if it has no correct one.
std::vector<std::pair<Subject, const Row*>> representatives(const Snapshot& snapshot, bool per_variant) {
  std::vector<std::pair<Subject, const Row*>> result;
  for (const Leaderboard& leaderboard : leaderboards_of(snapshot)) {
    std::map<std::string_view, std::string_view> leaders;
    for (const Row* row : leaderboard.leaders()) leaders[row->variant->name] = row->parameters;
    std::set<std::string> seen;
    for (const Row* row : leaderboard.latest) {
      const auto leader = leaders.find(row->variant->name);
      const bool stands_for_variant =
          row->status != Status::ok || (leader != leaders.end() && leader->second == row->parameters);
      const std::string variant = per_variant ? row->variant->name : "";
      if (stands_for_variant && seen.insert(variant).second) {
        result.emplace_back(Subject{leaderboard.device->id, leaderboard.problem->problem, variant}, row);
      }
    }
  }
  return result;
}

/// How far each unchanged candidate's median has moved between its measurements, as a logarithm.
std::map<Identity, double> drifts_in(const Snapshot& snapshot) {
  std::map<Identity, std::vector<Seconds>> medians;
  for (const Row& row : snapshot.rows) {
    if (row.status == Status::ok && row.sample_count >= 3) medians[identity_of(row)].push_back(row.time.median);
  }
  std::map<Identity, double> drifts;
  for (const auto& [identity, times] : medians)
    drifts[identity] = std::log(std::ranges::max(times) / std::ranges::min(times));
  return drifts;
}

Change judge(const Row& before, const Row& after, double threshold, double drift) {
  const double change = std::log(after.time.median / before.time.median);
  const auto doubt = [](const Estimate& time, bool upwards) {
    return std::abs(std::log((upwards ? time.high : time.low) / time.median));
  };
  // The sides of the two intervals that face each other, and the drift, are independent errors.
  const double sampling = std::hypot(doubt(before.time, change > 0), doubt(after.time, change < 0));
  const double spread = std::hypot(sampling, drift);
  // A time can double by chance as easily as it halves, so the noise is a smaller share downwards than upwards.
  const double noise = std::abs(std::expm1(std::copysign(spread, change)));
  const double size = std::abs(std::expm1(change));
  Verdict verdict = size <= threshold ? Verdict::same : Verdict::unsure;
  // The change may be that of the clock alone.
  if (size > threshold && size > noise && before.clock == after.clock)
    verdict = change > 0 ? Verdict::slower : Verdict::faster;
  return {verdict, &before, &after, noise};
}

/// What a device is recognised by in another database, where its machine's name may be qualified or another's.
struct DeviceTraits {
  const Device* device;
  std::string id;
  std::string plain_id;
  std::string processor;
};

std::vector<DeviceTraits> traits_of(const std::vector<Device>& devices) {
  std::map<std::string, std::string> processors;
  for (const Device& device : devices) {
    if (device.type == DeviceType::host) processors[device.host] = device.vendor;
  }
  std::vector<DeviceTraits> traits;
  traits.reserve(devices.size());
  for (const Device& device : devices)
    traits.push_back({&device, device_id(device), plain_device_id(device), processors[device.host]});
  return traits;
}

}  // namespace

std::vector<Device> measured_devices(const Snapshot& snapshot) {
  std::set<const StoredDevice*> measured;
  for (const Row& row : snapshot.rows) measured.insert(row.device);
  std::vector<Device> devices;
  for (const auto& [id, stored] : snapshot.devices) {
    if (measured.contains(&stored)) devices.push_back(stored.device);
  }
  return devices;
}

std::map<std::string, std::string> match_devices(const std::vector<Device>& before, const std::vector<Device>& after) {
  struct Pairing {
    std::array<bool, 4> likeness;
    std::string old_id;
    std::string new_id;
  };
  const std::vector<DeviceTraits> later = traits_of(after);
  std::vector<Pairing> pairings;
  for (const DeviceTraits& old : traits_of(before)) {
    for (const DeviceTraits& one : later) {
      if (!is_same_model(*one.device, *old.device)) continue;
      pairings.push_back({{one.plain_id == old.plain_id, one.processor == old.processor,
                           one.device->compute_units == old.device->compute_units, one.id == old.id},
                          old.id,
                          one.id});
    }
  }
  std::ranges::stable_sort(pairings, std::greater(), &Pairing::likeness);
  std::map<std::string, std::string> matches;
  std::set<std::string> claimed;
  for (const Pairing& pairing : pairings) {
    if (!claimed.contains(pairing.new_id) && matches.emplace(pairing.old_id, pairing.new_id).second)
      claimed.insert(pairing.new_id);
  }
  return matches;
}

std::vector<Change> compare(const Snapshot& before, const Snapshot& after, const ComparisonRules& rules) {
  const auto matches = match_devices(measured_devices(before), measured_devices(after));
  const std::map<Identity, double> drifts = drifts_in(before);
  std::map<Subject, const Row*> later;
  for (const auto& [subject, row] : representatives(after, rules.per_variant)) later[subject] = row;

  std::vector<Change> changes;
  for (auto [subject, row] : representatives(before, rules.per_variant)) {
    if (row->status != Status::ok) continue;
    std::string& device = std::get<0>(subject);
    device = matches.contains(device) ? matches.at(device) : "";
    const auto found = later.extract(subject);
    // What a copy of the old database brought along says nothing of today, unless it was stale there already.
    if (!found || (found.mapped()->stale && !(row->stale && row->measured_at == found.mapped()->measured_at))) {
      changes.push_back({Verdict::missing, row});
    } else if (found.mapped()->status != Status::ok) {
      changes.push_back({Verdict::failing, row, found.mapped()});
    } else {
      const auto seen = drifts.find(identity_of(*row));
      const double drift = std::max(std::log1p(rules.drift), seen != drifts.end() ? seen->second : 0);
      changes.push_back(judge(*row, *found.mapped(), rules.threshold, drift));
    }
  }
  for (const auto& [subject, row] : later) {
    if (row->status == Status::ok && !row->stale) changes.push_back({Verdict::added, nullptr, row});
  }
  return changes;
}

}  // namespace gemmtune
