#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "tuner/core/problem.h"
#include "tuner/core/time.h"

namespace gemmtune {

/// Bytes on each side of a buffer that catch stray writes. A sub-buffer may start at any multiple of this.
inline constexpr std::size_t kGuardBytes = 4096;

/// Every byte set to this is a NaN in each precision.
inline constexpr unsigned char kPoison = 0xff;

/// Memory of a target, with a guard on each side. Offsets count from the start of the first guard.
class Buffer {
 public:
  virtual ~Buffer() = default;

  virtual void read(std::size_t offset, std::span<std::byte> into) = 0;
  virtual void write(std::size_t offset, std::span<const std::byte> from) = 0;
  /// Sets every byte, the guards too, to kPoison.
  virtual void poison() = 0;
  /// What a solver is given for the bytes between the guards: a cl_mem or a pointer.
  [[nodiscard]] virtual void* handle() const = 0;

  /// Whether the guard that starts at the offset still holds only poison.
  bool is_guard_whole(std::size_t offset) {
    std::array<std::byte, kGuardBytes> guard{};
    read(offset, guard);
    return std::ranges::count(guard, std::byte{kPoison}) == std::ssize(guard);
  }
};

/// Where a back end's data lives and its calls are timed: an OpenCL queue, a CUDA stream or the host.
class Target {
 public:
  virtual ~Target() = default;

  virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;
  /// Host memory that buffers copy to and from quickly.
  virtual std::span<std::byte> staging() = 0;
  /// The time from before the calls until they have ended, by the device's clock.
  virtual Seconds time(const std::function<void()>& calls) = 0;
  /// Pushes the matrices out of the caches, and waits for that.
  virtual void flush_caches() = 0;
  /// Whether its fp32 arithmetic has subnormal numbers. OpenCL lets a device take them for 0.
  [[nodiscard]] virtual bool has_subnormals() const { return true; }
  /// What starts one pass over a row-major problem's C that applies its bias and activation.
  virtual std::function<void()> epilogue_pass(const Problem& problem, const std::vector<void*>& handles) = 0;

 protected:
  static constexpr std::size_t kStagingBytes = std::size_t{64} << 20U;
  /// Over twice the last-level cache of today's GPUs, and of a processor's core complex.
  static constexpr std::size_t kFlushBytes = std::size_t{256} << 20U;
};

}  // namespace gemmtune
