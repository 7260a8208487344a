#include "tuner/runtime/placement.h"

#include <array>

namespace gemmtune {
namespace {

/// Unlike cl::Buffer::getInfo, this retains and releases nothing.
template <typename Value>
Value buffer_info(cl_mem buffer, cl_mem_info name) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles.
  const cl_int error = clGetMemObjectInfo(buffer, name, sizeof(Value), &value, nullptr);
  if (error != CL_SUCCESS) throw cl::Error(error, "clGetMemObjectInfo");
  return value;
}

/// The bytes from the operand's first element to the end of its last.
double extent_of(const Operand& operand) {
  return operand.bytes() -
         static_cast<double>((operand.storage.ld - operand.storage.length) * traits(operand.type).bytes);
}

}  // namespace

std::vector<Rectangle> rectangles_of(const Operand& operand) {
  const auto bytes = [&](std::int64_t elements) -> std::size_t { return elements * traits(operand.type).bytes; };
  const Storage& storage = operand.storage;
  Rectangle lines{0, bytes(storage.length), static_cast<std::size_t>(storage.lines), bytes(storage.ld)};
  if (operand.matrices == 1 || storage.stride == storage.lines * storage.ld) {
    lines.rows *= operand.matrices;
    return {lines};
  }
  if (operand.role == Role::input) {
    const auto extent = static_cast<std::size_t>(extent_of(operand));
    return {{0, extent, 1, extent}};
  }
  // One rectangle for each matrix, or one for the same line of all matrices: whichever makes fewer.
  Rectangle matrices{0, lines.width, static_cast<std::size_t>(operand.matrices), bytes(storage.stride)};
  if (matrices.rows > lines.rows) std::swap(lines, matrices);
  std::vector<Rectangle> parts(matrices.rows, lines);
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i].start = i * matrices.pitch;
  return parts;
}

Placement::Placement(Location location, const Operand& operand) : buffer_(location.buffer) {
  if (buffer_ == nullptr) throw InputError("the buffer of {} is null", operand.label);
  size_ = buffer_info<std::size_t>(buffer_, CL_MEM_SIZE);
  root_ = buffer_info<cl_mem>(buffer_, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (root_ == nullptr) root_ = buffer_;
  const std::size_t block = traits(operand.type).block;
  if (location.offset % block != 0)
    throw InputError("the offset of {} is {}, which is inside a block of {}", operand.label, location.offset, block);
  location.offset /= block;
  // In floating point, so that no size can overflow.
  const double end =
      static_cast<double>(location.offset) * static_cast<double>(traits(operand.type).bytes) + extent_of(operand);
  if (end > static_cast<double>(size_))
    throw InputError("{} ends at byte {:.0f}, and its buffer has {}", operand.label, end, size_);
  start_ = location.offset * traits(operand.type).bytes;
  whole_bytes_ = static_cast<std::size_t>(operand.bytes());
}

std::size_t Placement::start_in_root() const { return buffer_info<std::size_t>(buffer_, CL_MEM_OFFSET) + start_; }

cl_mem Placement::in_place(std::size_t alignment) {
  const auto host_memory = reinterpret_cast<std::uintptr_t>(buffer_info<void*>(buffer_, CL_MEM_HOST_PTR));
  if (start_ % alignment != 0 || host_memory % alignment != 0 || start_ + whole_bytes_ > size_) return nullptr;
  if (start_ == 0) return buffer_;
  // A sub-buffer cannot have one of its own.
  const cl_buffer_region region{start_in_root(), whole_bytes_};
  sub_buffer_ = cl::Buffer(root_, true).createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  return sub_buffer_();
}

void Placement::copy(Direction direction, const Rectangle& part, cl_mem copy, const cl::CommandQueue& commands,
                     const std::vector<cl::Event>* after, cl::Event* event) const {
  using Place = std::array<std::size_t, 3>;
  const auto place = [&](std::size_t byte) { return Place{byte % part.pitch, byte / part.pitch, 0}; };
  // PoCL crashes in a rectangular copy of a sub-buffer.
  std::pair from{cl::Buffer(root_, true), start_in_root() + part.start};
  std::pair to{cl::Buffer(copy, true), part.start};
  if (direction == Direction::from_copy) std::swap(from, to);
  if (part.width == part.pitch) {
    commands.enqueueCopyBuffer(from.first, to.first, from.second, to.second, part.rows * part.width, after, event);
  } else {
    commands.enqueueCopyBufferRect(from.first, to.first, place(from.second), place(to.second),
                                   Place{part.width, part.rows, 1}, part.pitch, 0, part.pitch, 0, after, event);
  }
}

}  // namespace gemmtune
