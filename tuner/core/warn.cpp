#include "tuner/core/warn.h"

#include <cstdio>
#include <mutex>
#include <set>

#include "tuner/core/text.h"

namespace gemmtune {

void warn_once(const std::string& note) {
  static std::mutex mutex;
  static std::set<std::string> printed;
  const std::scoped_lock lock(mutex);
  if (printed.insert(note).second) std::fputs((printable(note) + "\n").c_str(), stderr);
}

}  // namespace gemmtune
