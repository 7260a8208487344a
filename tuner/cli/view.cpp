#include "tuner/cli/view.h"

#include <algorithm>
#include <set>

#include "tuner/cli/common.h"
#include "tuner/sweep/cells.h"

namespace gemmtune {
namespace {

/// The sweeps as they read with the database's kernels that are no GEMM, and without them.
std::vector<Request> requests_of(const std::vector<std::string>& files, const Snapshot& snapshot) {
  std::map<std::string, const Variant*> newest;
  for (const Row& row : snapshot.rows) {
    if (!row.variant->family.empty()) newest[row.variant->family + '\n' + row.variant->name] = row.variant.get();
  }
  Families families;
  for (const auto& entry : newest) add_to_family(*entry.second, families);
  std::vector<Request> requests = expand(read_sweeps(files, {}, families), families);
  try {
    if (!families.empty()) std::ranges::move(expand(read_sweeps(files, {}, families)), std::back_inserter(requests));
  } catch (const InputError&) {
    // They are no sweeps of GEMM.
  }
  return requests;
}

void narrow_to_devices(const std::vector<std::string>& selectors, bool must_match, Snapshot& snapshot) {
  std::set<const StoredDevice*> chosen;
  for (const std::string& selector : selectors) {
    std::vector<std::string> labels;
    bool found = false;
    for (const auto& [id, stored] : snapshot.devices) {
      labels.push_back(stored.label);
      if (selector != stored.label && !matches(stored.device, selector)) continue;
      chosen.insert(&stored);
      found = true;
    }
    if (!found && must_match)
      throw EnvironmentError("no device in the database matches '{}'; it has: {}", selector, join(labels, ", "));
  }
  std::erase_if(snapshot.rows, [&](const Row& row) { return !chosen.contains(row.device); });
}

void narrow_to_variants(const std::vector<std::string>& names, bool must_match, Snapshot& snapshot) {
  std::set<std::string> known;
  for (const auto& entry : snapshot.variants) known.insert(entry.second->name);
  for (const std::string& name : names) {
    if (known.contains(name) || !must_match) continue;
    throw InputError("--variant: the database has no variant '{}'; {}", name,
                     suggestion(name, {known.begin(), known.end()}));
  }
  std::erase_if(snapshot.rows, [&](const Row& row) { return std::ranges::count(names, row.variant->name) == 0; });
}

}  // namespace

std::vector<Option> view_options() { return std::vector{database_option()} + narrowing_options(); }

std::vector<Option> narrowing_options() {
  return {{"--device", "Only these devices: an index, part of a name, cpu, gpu or host", Takes::one, "A|B"},
          {"--variant", "Only these variants", Takes::one, "A|B"},
          {"--sweep", "Only this sweep's problems, with its names and weights; may be repeated", Takes::many, "FILE"}};
}

void narrow_to(const std::vector<Request>& requests, Snapshot& snapshot) {
  std::set<const StoredProblem*> chosen;
  for (const Request& request : requests) {
    const auto stored = snapshot.problems.find(problem_id(request.problem));
    if (stored == snapshot.problems.end()) continue;
    if (!request.name.empty()) stored->second.name = request.name;
    stored->second.weight = request.weight;
    chosen.insert(&stored->second);
  }
  std::erase_if(snapshot.rows, [&](const Row& row) { return !chosen.contains(row.problem); });
}

Snapshot view_of(const Arguments& arguments, Extent extent, const std::string& database) {
  Snapshot snapshot = read_snapshot(arguments.text(database), extent);
  mark_changed_kernels(snapshot);
  narrow(arguments, snapshot);
  return snapshot;
}

void narrow(const Arguments& arguments, Snapshot& snapshot, bool must_match) {
  if (arguments.has("--device")) narrow_to_devices(parsed(arguments, "--device", parse_list), must_match, snapshot);
  if (arguments.has("--variant")) narrow_to_variants(parsed(arguments, "--variant", parse_list), must_match, snapshot);
  if (arguments.has("--sweep")) narrow_to(requests_of(arguments.list("--sweep"), snapshot), snapshot);
}

}  // namespace gemmtune
