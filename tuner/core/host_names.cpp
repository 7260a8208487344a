#include "tuner/core/host_names.h"

#include <fmt/format.h>

namespace gemmtune {

std::string qualified_host(const std::string& host, const std::string& hardware) {
  return fmt::format("{} ({})", host_name_in(host), hardware);
}

std::string host_name_in(const std::string& host) {
  return host.starts_with(kPooledPrefix) ? host : host.substr(0, host.find(" ("));
}

std::string plain_device_id(Device device) {
  device.host = host_name_in(device.host);
  return device_id(device);
}

}  // namespace gemmtune
