#include "tuner/cli/machine.h"

#include <algorithm>
#include <filesystem>

#include "results/machines.h"
#include "tuner/cli/common.h"
#include "tuner/opencl/devices.h"
#include "tuner/space/manifest/kernel_files.h"
#include "tuner/workers/kernel_cache.h"
#include "tuner/workers/pool.h"

namespace gemmtune {

std::string own_program() {
  // The link still leads to this very program after its file has been replaced.
  const std::string link = "/proc/self/exe";
  const std::filesystem::path path = std::filesystem::read_symlink(link);
  return exists(path) ? path.string() : link;
}

const std::string& kernel_cache_trouble() {
  static const std::string trouble = use_kernel_cache();
  return trouble;
}

std::vector<Device> find_devices() {
  const std::string& cache_trouble = kernel_cache_trouble();
  const Reply reply = ask_once(own_program(), {Operation::list_devices});
  if (reply.measurement.status != Status::ok) {
    throw EnvironmentError("an OpenCL driver failed while listing its devices: {} {}", reply.measurement.reason,
                           trim(reply.measurement.log));
  }
  if (!cache_trouble.empty()) tell("warning: {}.", cache_trouble);
  return reply.devices;
}

std::vector<Device> find_devices(const Arguments& arguments) {
  return arguments.has("--db") ? as_named_in(arguments.text("--db"), find_devices()) : find_devices();
}

Option kernel_option() {
  return {"--kernel", "Add a variant from its manifest; may be repeated", Takes::many, "MANIFEST"};
}

bool is_kernel_file(const std::string& path) {
  return lower_case(path).ends_with(".toml") || lower_case(path).ends_with(".json");
}

std::vector<std::string> kernel_files_of(const Arguments& arguments) {
  std::vector<std::string> files = arguments.list("--kernel");
  std::ranges::copy_if(arguments.list("sweeps"), std::back_inserter(files), is_kernel_file);
  return files;
}

Catalog kernel_catalog(const Arguments& arguments) {
  Catalog catalog;
  for (const std::string& path : kernel_files_of(arguments)) {
    Variant variant = load_kernel(path);
    const SharedVariant earlier = catalog.find(variant.name);
    if ((earlier != nullptr && !earlier->path.empty() && earlier->hash != variant.hash) ||
        std::ranges::count(known_libraries(), variant.name, &KnownLibrary::name) > 0) {
      throw InputError("{}: the name '{}' is taken; give the variant another", path, variant.name);
    }
    if (earlier != nullptr && earlier->path.empty()) tell("{} replaces the built-in '{}'.", path, variant.name);
    catalog.add(std::move(variant));
  }
  return catalog;
}

std::unique_ptr<Executor> start_pool(const std::vector<Device>& devices) {
  return std::make_unique<Pool>(own_program(), devices.back().compute_units);
}

DeviceLocks lock_devices(const std::vector<Device>& devices) {
  DeviceLocks locks(devices);
  for (const std::string& name : locks.contested()) {
    tell("warning: another gemmtune run is timing on {} at the same time, so the times of both will be disturbed.",
         name);
  }
  return locks;
}

std::unique_ptr<Store> open_store(const Arguments& arguments, const std::vector<Device>& devices) {
  auto store = std::make_unique<Store>(arguments.text("--db"),
                                       RunInfo{host_device().host, arguments.command_line, GEMMTUNE_VERSION});
  for (const Device& device : devices) store->remember(device);
  store->commit();
  return store;
}

std::unique_ptr<Store> open_store(const Arguments& arguments, const std::vector<Device>& devices,
                                  const Catalog& catalog) {
  auto store = open_store(arguments, devices);
  for (const Device& device : devices) {
    for (const SharedVariant& entry : catalog.variants()) {
      if (belongs_to(entry->kind, device)) store->remember(*entry, device);
    }
  }
  store->commit();
  return store;
}

}  // namespace gemmtune
