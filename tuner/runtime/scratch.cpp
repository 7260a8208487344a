#include "tuner/runtime/scratch.h"

#include <algorithm>

namespace gemmtune {
namespace {

constexpr double kMebibyte = 1 << 20;

double scratch_limit(const Problem& problem, const Device& device) {
  // Packed panels and the parts of split-K grow with the number of work-groups that run at once.
  const double for_groups = std::max(256 * kMebibyte, 16 * kMebibyte * static_cast<double>(device.compute_units));
  const double for_aligned_copies = 1.5 * moved_bytes(problem);
  double limit = std::max(for_groups, for_aligned_copies);
  for (const std::int64_t bytes : {device.global_memory / 4, device.max_allocation}) {
    // A device that comes from a database may not tell.
    if (bytes > 0) limit = std::min(limit, static_cast<double>(bytes));
  }
  return limit;
}

}  // namespace

Choice choose_within_memory(const Chooser& chooser, const Problem& problem, const Device& device,
                            const std::function<std::string(const Choice&)>& refusal,
                            std::span<const BuiltKernel> built) {
  const double limit = scratch_limit(problem, device);
  return chooser.choose(
      problem, device,
      [&](const Choice& choice) -> std::string {
        double needed = 0;
        for (const auto& buffer : choice.call.scratch) needed += static_cast<double>(buffer.second);
        if (needed <= limit) return refusal ? refusal(choice) : "";
        return fmt::format("it needs {:.0f} MiB of scratch memory, and the limit for this problem is {:.0f} MiB",
                           needed / kMebibyte, limit / kMebibyte);
      },
      built);
}

const cl::Buffer& ScratchBuffers::at(std::size_t slot, std::size_t bytes) {
  if (slot >= slots_.size()) slots_.resize(slot + 1);
  Slot& held = slots_[slot];
  if (held.bytes >= bytes) return held.buffer;
  if (bytes > largest_)
    throw InputError("the call needs a copy of {} bytes, and the device's largest buffer has {}", bytes, largest_);
  ++version_;
  held = {};  // So that both never hold memory at once.
  held = {bytes, cl::Buffer(context_, CL_MEM_READ_WRITE, bytes)};
  return held.buffer;
}

}  // namespace gemmtune
