#include "tuner/cli/work.h"

#include "tuner/cli/common.h"
#include "tuner/cli/libraries.h"
#include "tuner/cli/machine.h"
#include "tuner/sweep/shard.h"

namespace gemmtune {

std::vector<Option> work_options() {
  std::vector<Option> options{
      {"sweeps",
       "Sweep files, manifests (.toml) and T1 files (.json); an option below replaces its column in every row",
       Takes::many, "FILE"}};
  for (const SweepColumn& column : sweep_columns())
    options.push_back({option_for(column.name), column.help, Takes::one, "CELL"});
  options.push_back({"--shard", "Only part I of N of the problems, counting from 1", Takes::one, "I/N"});
  options.push_back(kernel_option());
  options.push_back(backend_option());
  return options;
}

Work asked_work(const Arguments& arguments) {
  std::map<std::string, std::string> cells;
  for (const SweepColumn& column : sweep_columns()) {
    if (arguments.has(option_for(column.name))) cells[column.name] = arguments.text(option_for(column.name));
  }
  std::vector<std::string> sweeps = arguments.list("sweeps");
  std::erase_if(sweeps, is_kernel_file);
  Work work{.catalog = kernel_catalog(arguments)};
  Families families;
  for (const SharedVariant& entry : work.catalog.variants()) add_to_family(*entry, families);
  if (sweeps.empty() && families.empty() && !cells.contains("size") && !cells.contains("m")) {
    throw InputError("name a sweep file or a size, like --size 1024");
  }
  work.requests = expand(read_sweeps(sweeps, cells, families), families);
  if (arguments.has("--shard")) {
    const std::size_t all = work.requests.size();
    work.requests = share_of(parsed(arguments, "--shard", parse_shard), std::move(work.requests));
    tell("Shard {} has {} of the sweep's {} problems.", arguments.text("--shard"), work.requests.size(), all);
  }
  return work;
}

void require_assignments(const Work& work) {
  if (work.assignments.devices().empty() && !work.requests.empty()) {
    throw EnvironmentError("nothing can run: no chosen variant belongs to a chosen device; see `gemmtune variants`");
  }
}

Work work_of(const Arguments& arguments) {
  Work work = asked_work(arguments);
  work.devices = find_devices(arguments);
  if (work.devices.size() == 1) {
    tell("No OpenCL device was found, so only the host's back ends can run. `gemmtune doctor` says why.");
  }
  add_libraries(work.catalog, work.devices, arguments);
  work.assignments = assign(work.requests, work.devices, work.catalog);
  require_assignments(work);
  return work;
}

}  // namespace gemmtune
