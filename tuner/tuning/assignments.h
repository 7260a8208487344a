#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "tuner/space/options.h"
#include "tuner/sweep/requests.h"
#include "tuner/tuning/catalog.h"

namespace gemmtune {

/// One variant's part in an assignment. Rows that narrow a variant in different ways give it several.
struct Entry {
  std::shared_ptr<const Variant> variant;
  Options options;
  int iterations = 0;
};

/// All that is to be tried for one problem on one device, the most promising variant first.
struct Assignment {
  Request request;
  Device device;
  std::vector<Entry> entries;
};

/// Throws InputError for an unknown variant or parameter, and EnvironmentError for an absent device or library.
std::vector<Assignment> assign(const std::vector<Request>& requests, const std::vector<Device>& devices,
                               const Catalog& catalog);

/// The same, where the caller says which devices a row is for.
std::vector<Assignment> assign(const std::vector<Request>& requests, const Catalog& catalog,
                               const std::function<std::vector<Device>(const Selection&)>& devices_for);

}  // namespace gemmtune
