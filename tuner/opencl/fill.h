#pragma once

#include <algorithm>
#include <vector>

#include "tuner/opencl/api.h"

namespace gemmtune {

/// NVIDIA's driver hangs or faults if a fill reaches a buffer's pattern number 2³¹, whatever its offset.
inline constexpr std::size_t kMostFilledPatterns = 2'000'000'000;

/// As clEnqueueFillBuffer, for a region of any size near a buffer's start. It copies what it does not fill.
template <typename Pattern, std::size_t kMostPatterns = kMostFilledPatterns>
void enqueue_fill(const cl::CommandQueue& commands, const cl::Buffer& buffer, Pattern pattern, cl_buffer_region region,
                  const std::vector<cl::Event>* waits = nullptr, cl::Event* ends = nullptr) {
  const std::size_t filled = std::min(region.size, kMostPatterns * sizeof pattern);
  if (filled == region.size) {
    commands.enqueueFillBuffer(buffer, pattern, region.origin, filled, waits, ends);
    return;
  }
  cl::Event last;
  commands.enqueueFillBuffer(buffer, pattern, region.origin, filled, waits, &last);
  for (std::size_t done = filled; done < region.size; done += filled) {
    const std::vector before{last};
    commands.enqueueCopyBuffer(buffer, buffer, region.origin, region.origin + done,
                               std::min(filled, region.size - done), &before, &last);
  }
  if (ends != nullptr) *ends = last;
}

}  // namespace gemmtune
