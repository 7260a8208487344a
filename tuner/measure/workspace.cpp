#include "tuner/measure/workspace.h"

namespace gemmtune {

void check_guards(Buffer& buffer, std::size_t bytes, const std::string& name) {
  for (const bool after : {true, false}) {
    if (buffer.is_guard_whole(after ? kGuardBytes + bytes : 0)) continue;
    throw CandidateFailure(
        Status::wrong, fmt::format("wrote out of bounds, {} of {}", after ? "past the end" : "before the start", name));
  }
}

}  // namespace gemmtune
