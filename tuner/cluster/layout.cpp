#include "tuner/cluster/layout.h"

#include <algorithm>
#include <map>

namespace gemmtune {
namespace {

void check_selectors(const std::vector<Inventory>& by_rank, const std::set<std::string>& selectors) {
  for (const std::string& selector : selectors) {
    std::set<std::string> names;
    bool found = selector.empty();
    for (const Inventory& inventory : by_rank) {
      for (const Device& device : inventory.devices) {
        names.insert(model_of(device));
        found = found || matches(device, selector);
      }
    }
    if (!found)
      throw EnvironmentError("no device matches '{}'; the ranks have: {}", selector,
                             join({names.begin(), names.end()}, ", "));
  }
}

/// The OpenCL devices of a rank that the selectors name.
std::vector<DeviceSlot> choices_of(int rank, const Inventory& inventory, const std::set<std::string>& selectors,
                                   bool machine_has_card) {
  std::vector<DeviceSlot> choices;
  for (std::size_t i = 0; i + 1 < inventory.devices.size(); ++i) {
    const Device& device = inventory.devices[i];
    const auto names = [&](const std::string& selector) {
      return selector.empty() ? machine_has_card != runs_on_host_cores(device) : matches(device, selector);
    };
    if (std::ranges::any_of(selectors, names)) choices.push_back({rank, device, inventory.depths[i]});
  }
  return choices;
}

/// 0 for hardware that nobody has, 1 for another device on hardware that is in use, and 2 for a device that is taken.
int crowding(const DeviceSlot& choice, const std::vector<DeviceSlot>& taken) {
  int most = 0;
  for (const DeviceSlot& slot : taken) {
    if (share_hardware(slot.device, choice.device))
      most = std::max(most, device_id(slot.device) == device_id(choice.device) ? 2 : 1);
  }
  return most;
}

/// Each rank sees the machine through its own environment, so a device's index means nothing to another rank.
std::vector<DeviceSlot> distribute(const std::vector<Inventory>& by_rank, const std::vector<int>& ranks,
                                   const std::set<std::string>& selectors) {
  const bool has_card = std::ranges::any_of(
      ranks, [&](int rank) { return !std::ranges::all_of(by_rank[rank].devices, runs_on_host_cores); });
  std::vector<DeviceSlot> taken;
  for (bool again = true; again;) {
    again = false;
    for (const int rank : ranks) {
      const std::vector<DeviceSlot> choices = choices_of(rank, by_rank[rank], selectors, has_card);
      const auto best = std::ranges::min_element(choices, {}, [&](const DeviceSlot& one) {
        return std::pair(crowding(one, taken), one.device.unified_memory);
      });
      if (best == choices.end() || crowding(*best, taken) == 2) continue;
      taken.push_back(*best);
      again = selectors.contains("all");
    }
  }
  return taken;
}

/// A processor's times are weighed against its own host's, so both carry its name.
Device pooled(Device device, const Device& host) {
  device.host = fmt::format("{}{}node", kPooledPrefix, runs_on_host_cores(device) ? host.vendor + " " : "");
  device.instance = fmt::format("{} units", device.compute_units);
  device.former_instance = device.board.empty() ? "" : device.instance;
  if (!device.board.empty()) device.instance += ", " + device.board;
  device.bus_address.clear();
  return device;
}

std::vector<DevicePool> pools_of(const std::vector<DeviceSlot>& slots, const std::vector<Inventory>& by_rank) {
  // By model, and then by what else changes a time.
  std::map<std::string, std::map<std::string, DevicePool>> models;
  for (const DeviceSlot& slot : slots) {
    const Inventory& inventory = by_rank[slot.rank];
    DevicePool fresh{pooled(slot.device, inventory.devices.back()), inventory.libraries};
    std::erase_if(fresh.libraries, [&](const Variant& library) { return !belongs_to(library.kind, slot.device); });
    std::string software = slot.device.driver;
    for (const Variant& library : fresh.libraries) software += ' ' + library.hash;
    DevicePool& pool = models[device_id(fresh.device)].try_emplace(software, fresh).first->second;
    pool.device.global_memory = std::min(pool.device.global_memory, slot.device.global_memory);
    pool.device.max_allocation = std::min(pool.device.max_allocation, slot.device.max_allocation);
    pool.slots.push_back(slot);
  }
  std::vector<DevicePool> pools;
  for (auto& model : models) {
    int setups = 0;
    for (auto& [software, pool] : model.second) {
      if (++setups > 1) {
        pool.device.instance += fmt::format(", setup {}", setups);
        pool.device.former_instance.clear();
      }
      pools.push_back(std::move(pool));
    }
  }
  std::stable_partition(pools.begin(), pools.end(),
                        [](const DevicePool& pool) { return pool.device.type != DeviceType::host; });
  return pools;
}

bool is_for(const Selection& selection, const DevicePool& pool) {
  return pool.device.type == DeviceType::host ||
         std::ranges::any_of(selection.devices, [&](const std::string& selector) {
           return selector.empty() || std::ranges::any_of(pool.slots, [&](const DeviceSlot& slot) {
                    return matches(slot.device, selector);
                  });
         });
}

}  // namespace

ClusterLayout plan_layout(const std::vector<Inventory>& by_rank, const std::set<std::string>& selectors) {
  check_selectors(by_rank, selectors);
  std::map<std::string, std::vector<int>> machines;
  for (int rank = 0; rank < std::ssize(by_rank); ++rank) machines[by_rank[rank].devices.back().host].push_back(rank);
  ClusterLayout layout;
  std::vector<DeviceSlot> slots;
  for (const auto& [name, ranks] : machines) {
    const std::vector<DeviceSlot> assigned = distribute(by_rank, ranks, selectors);
    const Inventory& first = by_rank[ranks.front()];
    slots.insert(slots.end(), assigned.begin(), assigned.end());
    slots.push_back({ranks.front(), first.devices.back(), first.depths.back()});
    if (selectors == std::set<std::string>{"host"}) continue;
    if (assigned.empty()) {
      layout.remarks.push_back(
          fmt::format("{} has no usable OpenCL device, so only its host back ends run. {}", name,
                      first.trouble.empty() ? "`gemmtune doctor` there says why." : first.trouble));
    } else if (assigned.size() < ranks.size()) {
      layout.remarks.push_back(fmt::format("{} has a device for only {} of its {} ranks; the others wait.", name,
                                           assigned.size(), ranks.size()));
    }
  }
  layout.pools = pools_of(slots, by_rank);
  return layout;
}

std::set<std::string> selectors_of(const std::vector<Request>& requests) {
  std::set<std::string> selectors;
  for (const Request& request : requests) {
    for (const auto& selection : request.selections) {
      for (const std::string& selector : selection->devices) selectors.insert(lower_case(selector));
    }
  }
  return selectors;
}

Assignments assign(const std::vector<Request>& requests, const ClusterLayout& layout, const Catalog& kernels) {
  // A row may name a library that only some pools have.
  Catalog anywhere = kernels;
  for (const DevicePool& pool : layout.pools) {
    for (const Variant& library : pool.libraries) anywhere.add(library);
  }
  Assignments assignments(requests);
  for (const DevicePool& pool : layout.pools) {
    Catalog catalog = anywhere;
    for (const Variant& library : pool.libraries) catalog.add(library);
    const auto lacks = [&](const Variant& variant) {
      return variant.kind != VariantKind::kernel &&
             std::ranges::count(pool.libraries, variant.hash, &Variant::hash) == 0;
    };
    const auto devices_for = [&](const Selection& selection) {
      return std::vector(is_for(selection, pool) ? 1 : 0, pool.device);
    };
    assignments.offer(catalog, devices_for, lacks);
  }
  return assignments;
}

}  // namespace gemmtune
