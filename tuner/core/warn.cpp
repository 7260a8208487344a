#include "tuner/core/warn.h"

#include <cstdio>
#include <mutex>
#include <set>

#include "tuner/core/text.h"

namespace gemmtune {

void print_message(const std::string& line) { std::fputs((printable(line) + '\n').c_str(), stderr); }

void warn_once(const std::string& note) {
  static std::mutex mutex;
  static std::set<std::string> printed;
  const std::scoped_lock lock(mutex);
  if (printed.insert(note).second) print_message(note);
}

}  // namespace gemmtune
