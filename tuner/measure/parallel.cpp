#include "tuner/measure/parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace gemmtune {

void in_parallel(std::int64_t count, std::int64_t grain, const std::function<void(std::int64_t, std::int64_t)>& work) {
  // More threads than this only queue for memory.
  static const std::int64_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  std::atomic<std::int64_t> next = 0;
  const auto take_pieces = [&] {
    for (std::int64_t first = next.fetch_add(grain); first < count; first = next.fetch_add(grain)) {
      work(first, std::min(first + grain, count));
    }
  };
  std::vector<std::jthread> helpers;
  for (std::int64_t i = 1; i < std::min(cores, (count + grain - 1) / grain); ++i) helpers.emplace_back(take_pieces);
  take_pieces();
}

}  // namespace gemmtune
