#pragma once

#include "tuner/core/operands.h"
#include "tuner/opencl/api.h"

namespace gemmtune {

/// Where a caller's matrix starts.
struct Location {
  cl_mem buffer = nullptr;
  std::size_t offset = 0;  ///< In elements.
};

/// A caller's matrix, in bytes. Kernels are tuned and checked on matrices that start a buffer and have whole lines.
class Placement {
 public:
  /// Throws InputError unless the matrix lies within its buffer.
  Placement(Location location, const Operand& operand);

  /// The bytes that a kernel may touch.
  [[nodiscard]] std::size_t whole_bytes() const { return lines_ * pitch_; }

  [[nodiscard]] bool shares_buffer_with(const Placement& other) const { return root_ == other.root_; }

  /// The matrix as a buffer that starts with it; null if it is misaligned, or its last line is cut short.
  [[nodiscard]] cl::Buffer in_place(std::size_t alignment) const;

  enum class Direction { to_copy, from_copy };

  /// Copies the elements, but not the padding between their lines.
  void copy(Direction direction, const cl::Buffer& copy, const cl::CommandQueue& commands,
            const std::vector<cl::Event>* after, cl::Event* event) const;

 private:
  cl::Buffer buffer_;
  cl_mem root_ = nullptr;  ///< The buffer itself, or the one that it is a sub-buffer of.
  std::size_t size_ = 0;
  std::size_t start_ = 0;
  std::size_t lines_;
  std::size_t width_;
  std::size_t pitch_;
};

}  // namespace gemmtune
