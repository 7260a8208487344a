#include "tuner/tuning/assignments.h"

#include <algorithm>
#include <set>

namespace gemmtune {
namespace {

using Variants = std::vector<const CatalogEntry*>;

std::string place_of(const Selection& selection, const char* column) { return selection.row.cells.at(column).place; }

/// Libraries, which may compile for long, come after the kernels.
std::int64_t priority(const CatalogEntry* entry) { return entry->manifest ? entry->manifest->priority : -1000; }

std::string stock_name(const std::string& name) {
  return name.ends_with(kTunedSuffix) ? name.substr(0, name.size() - kTunedSuffix.size()) : name;
}

Variants variants_of(const Selection& selection, const Catalog& catalog) {
  Variants result;
  for (const std::string& name : selection.variants) {
    result.push_back(catalog.find(name));
    if (result.back() != nullptr) continue;
    if (std::ranges::count(known_libraries(), stock_name(name), &KnownLibrary::name) > 0) {
      throw EnvironmentError("{}: the library for '{}' is not installed", place_of(selection, "variant"), name);
    }
    throw InputError("{}: unknown variant '{}'; {}", place_of(selection, "variant"), name,
                     suggestion(name, catalog.names()));
  }
  // A tuned library must beat its own stock settings.
  for (const CatalogEntry* entry : Variants(result)) {
    if (entry->variant->kind != VariantKind::clblast_tuned) continue;
    const CatalogEntry* stock = catalog.find(stock_name(entry->variant->name));
    if (std::ranges::count(result, stock) == 0) result.push_back(stock);
  }
  if (result.empty()) {
    for (const CatalogEntry& entry : catalog.entries()) result.push_back(&entry);
  }
  std::ranges::stable_sort(result, std::greater(), priority);
  return result;
}

void check_parameters(const Selection& selection, const Variants& variants) {
  std::set<std::string> known;
  for (const CatalogEntry* entry : variants) {
    if (!entry->manifest) continue;
    for (const Parameter& parameter : entry->manifest->parameters) known.insert(parameter.name);
  }
  for (const auto& [name, values] : selection.overrides.front()) {
    const bool from_workgroup = selection.row.cells.contains("workgroup") && (name == "WG_X" || name == "WG_Y");
    if (known.contains(name) || from_workgroup) continue;
    throw InputError("{}: no chosen variant has the parameter '{}'{}", place_of(selection, "params"), name,
                     known.empty() ? "" : "; " + suggestion(name, {known.begin(), known.end()}));
  }
}

/// The chosen devices, and beside them the host.
std::vector<Device> devices_of(const Selection& selection, const std::vector<Device>& devices) {
  std::vector<Device> result;
  std::vector<std::string> selectors = selection.devices;
  selectors.emplace_back("host");
  for (const std::string& selector : selectors) {
    for (const Device& device : select_devices(devices, selector)) {
      if (std::ranges::count(result, device.index, &Device::index) == 0) result.push_back(device);
    }
  }
  return result;
}

Options library_options(const Variant& library, const Problem& problem, const Device& device) {
  Options options;
  const std::string why = why_library_cannot(library.kind, problem, device);
  why.empty() ? options.starts.push_back({}) : options.refused.push_back({{}, why});
  return options;
}

void add_entries(const CatalogEntry& entry, const Selection& selection, Assignment& assignment) {
  const Problem& problem = assignment.request.problem;
  const Device& device = assignment.device;
  if (!belongs_to(entry.variant->kind, device) || entry.variant->family != problem.family) return;
  const bool named = !selection.variants.empty();
  if (!entry.manifest) {
    Options options = library_options(*entry.variant, problem, device);
    if (named || !options.starts.empty())
      assignment.entries.push_back({entry.variant, std::move(options), selection.iterations});
    return;
  }
  // A kernel that the user has added always gets a row.
  if (!named && !entry.variant->given && !suits(*entry.manifest, problem, device)) return;
  std::set<Overrides> seen;
  for (Overrides overrides : selection.overrides) {
    std::erase_if(overrides, [&](const auto& setting) {
      return std::ranges::count(entry.manifest->parameters, setting.first, &Parameter::name) == 0;
    });
    if (!seen.insert(overrides).second) continue;
    assignment.entries.push_back(
        {entry.variant, options_of(*entry.manifest, problem, device, overrides), selection.iterations});
  }
}

void refuse_if_too_large(Assignment& assignment) {
  const std::string why = why_too_large(assignment.request.problem, assignment.device);
  if (why.empty()) return;
  for (Entry& entry : assignment.entries) {
    Options& options = entry.options;
    if (!options.starts.empty()) options.refused.push_back({options.space.configuration(options.starts.front()), why});
    options.starts.clear();
    options.named.clear();
  }
}

}  // namespace

std::vector<Assignment> assign(const std::vector<Request>& requests, const std::vector<Device>& devices,
                               const Catalog& catalog) {
  return assign(requests, catalog, [&](const Selection& selection) { return devices_of(selection, devices); });
}

std::vector<Assignment> assign(const std::vector<Request>& requests, const Catalog& catalog,
                               const std::function<std::vector<Device>(const Selection&)>& devices_for) {
  // Every row is checked before any problem is worked out, so that a mistake in the last one shows at once.
  std::map<const Selection*, std::pair<Variants, std::vector<Device>>> resolved;
  for (const Request& request : requests) {
    for (const auto& selection : request.selections) {
      if (resolved.contains(selection.get())) continue;
      const Variants variants = variants_of(*selection, catalog);
      check_parameters(*selection, variants);
      resolved[selection.get()] = {variants, devices_for(*selection)};
    }
  }
  std::vector<Assignment> assignments;
  for (const Request& request : requests) {
    std::map<std::pair<bool, int>, Assignment> by_device;
    for (const auto& selection : request.selections) {
      const auto& [variants, chosen] = resolved.at(selection.get());
      for (const Device& device : chosen) {
        const std::pair order(device.type == DeviceType::host, device.index);
        Assignment& assignment = by_device.try_emplace(order, Assignment{request, device, {}}).first->second;
        for (const CatalogEntry* entry : variants) add_entries(*entry, *selection, assignment);
      }
    }
    for (auto& [order, assignment] : by_device) {
      refuse_if_too_large(assignment);
      if (!assignment.entries.empty()) assignments.push_back(std::move(assignment));
    }
  }
  return assignments;
}

}  // namespace gemmtune
