#include "results/comparison.h"
#include <algorithm>
#include <cmath>
#include <set>

namespace gemmtune {
namespace {

/// A device's id, a problem, and a variant's name or nothing.
using Subject = std::tuple<std::string, Problem, std::string>;
using Identity =
    std::tuple<const StoredDevice*, const StoredProblem*, const Variant*, std::string_view, std::string_view>;

Identity identity_of(const Row& row) {
  return {row.device, row.problem, row.variant.get(), row.parameters, row.driver};
}

/// For each subject the latest measurement of its best candidate, or a failure if it has no correct one.
std::vector<std::pair<Subject, const Row*>> representatives(const Snapshot& snapshot, bool per_variant) {
  std::vector<std::pair<Subject, const Row*>> result;
  for (const Standing& standing : standings_of(snapshot)) {
    std::map<std::string_view, std::string_view> leaders;
    for (const Row* row : standing.leaders()) leaders[row->variant->name] = row->parameters;
    std::set<std::string> seen;
    for (const Row* row : standing.latest) {
      const auto leader = leaders.find(row->variant->name);
      const bool stands_for_variant =
          row->status != Status::ok || (leader != leaders.end() && leader->second == row->parameters);
      const std::string variant = per_variant ? row->variant->name : "";
      if (stands_for_variant && seen.insert(variant).second) {
        result.emplace_back(Subject{standing.device->id, standing.problem->problem, variant}, row);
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
  const double noise = std::hypot(sampling, drift);
  const bool matters = std::abs(change) > std::log1p(threshold);
  Verdict verdict = !matters && sampling <= std::max(drift, std::log1p(threshold)) ? Verdict::same : Verdict::unsure;
  if (matters && std::abs(change) > noise) verdict = change > 0 ? Verdict::slower : Verdict::faster;
  return {verdict, &before, &after, std::expm1(noise)};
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
  std::map<std::string, std::string> matches;
  std::vector<Device> unclaimed = after;
  for (const bool by_name : {false, true}) {
    for (const Device& old : before) {
      const auto found = std::ranges::find_if(unclaimed, [&](const Device& one) {
        return by_name ? one.name == old.name : device_id(one) == device_id(old);
      });
      if (found != unclaimed.end() && matches.emplace(device_id(old), device_id(*found)).second) unclaimed.erase(found);
    }
  }
  return matches;
}

std::vector<Change> compare(const Snapshot& before, const Snapshot& after, const ComparisonRules& rules) {
  const auto matches = match_devices(measured_devices(before), measured_devices(after));
  const std::map<Identity, double> drifts = drifts_in(before);
  std::map<Subject, const Row*> later;
  for (const auto& [subject, row] : representatives(after, rules.per_variant)) {
    // What a copy of the old database brought along says nothing of today.
    if (!row->stale) later[subject] = row;
  }

  std::vector<Change> changes;
  for (auto [subject, row] : representatives(before, rules.per_variant)) {
    if (row->status != Status::ok) continue;
    std::string& device = std::get<0>(subject);
    device = matches.contains(device) ? matches.at(device) : "";
    const auto found = later.extract(subject);
    if (!found) {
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
    if (row->status == Status::ok) changes.push_back({Verdict::added, nullptr, row});
  }
  return changes;
}

}  // namespace gemmtune
