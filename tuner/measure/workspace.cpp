#include "tuner/measure/workspace.h"

#include <algorithm>

namespace gemmtune {

void check_guards(Buffer& buffer, std::size_t bytes, const std::string& name) {
  std::array<std::byte, kGuardBytes> guard{};
  for (const bool after : {true, false}) {
    buffer.read(after ? kGuardBytes + bytes : 0, guard);
    if (std::ranges::count(guard, std::byte{kPoison}) == std::ssize(guard)) continue;
    throw CandidateFailure(
        Status::wrong, fmt::format("wrote out of bounds, {} of {}", after ? "past the end" : "before the start", name));
  }
}

}  // namespace gemmtune
