#include "tuner/workers/device_lock.h"

#include <fcntl.h>

#include <set>

namespace gemmtune {

DeviceLocks::DeviceLocks(const std::vector<Device>& devices) {
  std::set<std::string> seen;
  for (const Device& device : devices) {
    const std::string hardware =
        runs_on_host_cores(device)
            ? "processor"
            : fingerprint(device.name + (device.board.empty() ? device.instance : device.bus_address));
    if (!seen.insert(hardware).second) continue;
    // Runs of all users must meet in one file. O_CREAT is refused on another user's file in /tmp, so it comes second.
    const std::string path = "/tmp/gemmtune-" + hardware + ".lock";
    int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0) file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_CREAT, 0444);
    locks_.emplace_back(file);
    // Every run holds a shared lock, and asks whether any other does.
    struct flock lock {};
    lock.l_type = F_RDLCK;
    fcntl(file, F_OFD_SETLK, &lock);
    lock.l_type = F_WRLCK;
    if (fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK) contested_.push_back(device.name);
  }
}

}  // namespace gemmtune
