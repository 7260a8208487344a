#pragma once

#include <vector>

#include "tuner/cli/command.h"
#include "tuner/tuning/assignments.h"

namespace gemmtune {

/// What `plan` and `run` are asked to do, worked out for this machine.
struct Work {
  std::vector<Request> requests;
  std::vector<Device> devices;
  Catalog catalog;
  std::vector<Assignment> assignments;
};

/// The sweep files, an option for each column, `--kernel` and `--backend`.
std::vector<Option> work_options();

/// Files are read first, so that a mistake in one shows before any driver is loaded.
Work work_of(const Arguments& arguments);

}  // namespace gemmtune
