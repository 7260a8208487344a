#pragma once

#include <string>

#include "tuner/core/device.h"

namespace gemmtune {

/// The name that a database gives to one of several machines with one host name, like `vm (AMD EPYC)`.
std::string qualified_host(const std::string& host, const std::string& hardware);

/// The name that the machine gives itself.
std::string host_name_in(const std::string& host);

/// The id that the device has where its machine's name needs no qualifying, as `gemmtune devices` prints it.
std::string plain_device_id(Device device);

}  // namespace gemmtune
