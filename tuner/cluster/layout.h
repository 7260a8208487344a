#pragma once

#include <set>
#include <string>
#include <vector>

#include "tuner/cluster/rank_messages.h"
#include "tuner/tuning/assignments.h"

namespace gemmtune {

/// A physical device, and the rank that measures on it.
struct DeviceSlot {
  int rank = 0;
  Device device;
  std::size_t depth = 1;
};

/// The devices of one model, driver and set of libraries. They share a search, under one pooled device.
struct DevicePool {
  Device device;
  std::vector<Variant> libraries;
  std::vector<DeviceSlot> slots;
};

struct ClusterLayout {
  std::vector<DevicePool> pools;
  std::vector<std::string> remarks;  ///< What the user should hear of machines and ranks that have no device.
};

/// Gives each rank a device that one of the selectors names and no earlier rank of its machine has, and the host to
/// each machine's first rank. An empty selector names a machine's cards, or else its processors. With `all`, ranks take
/// more than one until none is left. Throws EnvironmentError if a selector names nothing anywhere.
ClusterLayout plan_layout(const std::vector<Inventory>& by_rank, const std::set<std::string>& selectors);

/// The selectors that the requests' rows use.
std::set<std::string> selectors_of(const std::vector<Request>& requests);

/// What each pool is to try of the kernels and its own libraries.
Assignments assign(const std::vector<Request>& requests, const ClusterLayout& layout, const Catalog& kernels);

}  // namespace gemmtune
