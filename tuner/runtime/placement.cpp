#include "tuner/runtime/placement.h"

namespace gemmtune {

Placement::Placement(Location location, const Operand& operand)
    : lines_(operand.storage.lines * operand.matrices),
      width_(operand.storage.length * traits(operand.type).bytes),
      pitch_(operand.storage.ld * traits(operand.type).bytes) {
  if (location.buffer == nullptr) throw InputError("the buffer of {} is null", operand.label);
  buffer_ = cl::Buffer(location.buffer, true);
  size_ = buffer_.getInfo<CL_MEM_SIZE>();
  clGetMemObjectInfo(location.buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &root_, nullptr);
  if (root_ == nullptr) root_ = location.buffer;
  // In floating point, so that no size can overflow.
  const auto real = [](std::size_t value) { return static_cast<double>(value); };
  const double end =
      real(location.offset) * real(traits(operand.type).bytes) + real(lines_ - 1) * real(pitch_) + real(width_);
  if (end > real(size_)) throw InputError("{} ends at byte {:.0f}, and its buffer has {}", operand.label, end, size_);
  start_ = location.offset * traits(operand.type).bytes;
}

cl::Buffer Placement::in_place(std::size_t alignment) const {
  const auto host_memory = reinterpret_cast<std::uintptr_t>(buffer_.getInfo<CL_MEM_HOST_PTR>());
  if (start_ % alignment != 0 || host_memory % alignment != 0 || start_ + whole_bytes() > size_) return {};
  if (start_ == 0) return buffer_;
  // A sub-buffer cannot have one of its own.
  const cl_buffer_region region{buffer_.getInfo<CL_MEM_OFFSET>() + start_, whole_bytes()};
  return cl::Buffer(root_, true).createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

void Placement::copy(Direction direction, const cl::Buffer& copy, const cl::CommandQueue& commands,
                     const std::vector<cl::Event>* after, cl::Event* event) const {
  // PoCL crashes in a rectangular copy of a sub-buffer.
  const cl::Buffer root(root_, true);
  const std::size_t start = buffer_.getInfo<CL_MEM_OFFSET>() + start_;
  using Place = std::array<std::size_t, 3>;
  const Place theirs{start % pitch_, start / pitch_, 0};
  const Place extent{width_, lines_, 1};
  if (direction == Direction::to_copy) {
    commands.enqueueCopyBufferRect(root, copy, theirs, Place{}, extent, pitch_, 0, pitch_, 0, after, event);
  } else {
    commands.enqueueCopyBufferRect(copy, root, Place{}, theirs, extent, pitch_, 0, pitch_, 0, after, event);
  }
}

}  // namespace gemmtune
