#pragma once

#include <memory>
#include <vector>

#include "results/store.h"
#include "tuner/cli/command.h"
#include "tuner/tuning/catalog.h"
#include "tuner/workers/device_lock.h"

/// What this machine offers. Drivers and libraries are loaded only in workers, which they are free to crash.
namespace gemmtune {

/// Sets up the kernel cache at the first call. Says why it cannot be written; empty if it can.
const std::string& kernel_cache_trouble();

/// The OpenCL devices, and last the host.
std::vector<Device> find_devices();

/// The same, under the name that `--db` has for this machine. Whatever reads or writes their rows needs these.
std::vector<Device> find_devices(const Arguments& arguments);

Option kernel_option();

/// Whether a file among the sweeps is a manifest or a T1 file.
bool is_kernel_file(const std::string& path);

/// Those files, and the ones of `--kernel`.
std::vector<std::string> kernel_files_of(const Arguments& arguments);

/// The built-in kernels and those.
Catalog kernel_catalog(const Arguments& arguments);

/// The path that starts this program again, as a worker.
std::string own_program();

std::unique_ptr<Executor> start_pool(const std::vector<Device>& devices);

/// Warns about each device that another run is timing on.
DeviceLocks lock_devices(const std::vector<Device>& devices);

/// Opens `--db` for a new run on the devices, and notes their drivers as the current ones.
std::unique_ptr<Store> open_store(const Arguments& arguments, const std::vector<Device>& devices);

/// The same, and notes the variants too.
std::unique_ptr<Store> open_store(const Arguments& arguments, const std::vector<Device>& devices,
                                  const Catalog& catalog);

}  // namespace gemmtune
