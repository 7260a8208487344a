#pragma once

#include <cstdint>
#include <functional>

namespace gemmtune {

/// Calls `work(first, last)` for each piece of [0, count), `grain` long, on all of the machine's cores.
/// Only one thread may call it at a time.
void in_parallel(std::int64_t count, std::int64_t grain, const std::function<void(std::int64_t, std::int64_t)>& work);

}  // namespace gemmtune
