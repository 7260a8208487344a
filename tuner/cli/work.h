#pragma once

#include <vector>

#include "tuner/cli/command.h"
#include "tuner/tuning/assignments.h"

namespace gemmtune {

/// What `plan` and `run` are asked to do, worked out for this machine or a cluster.
struct Work {
  std::vector<Request> requests;
  std::vector<Device> devices;
  Catalog catalog;
  Assignments assignments;
  /// Back ends that differ between devices, and so are not in the catalog.
  std::vector<std::pair<Device, Variant>> own_libraries;
};

/// The sweep files, an option for each column, `--shard`, `--kernel` and `--backend`.
std::vector<Option> work_options();

/// Only the requests and the kernels. A shard may have no request.
Work asked_work(const Arguments& arguments);

/// Throws if there are requests and nothing can run them.
void require_assignments(const Work& work);

/// The work for this machine. Files are read first, so that a mistake in one shows before any driver is loaded.
Work work_of(const Arguments& arguments);

}  // namespace gemmtune
