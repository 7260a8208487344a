#pragma once

#include <sys/mman.h>

#include <atomic>

#include "tuner/backends/backend.h"
#include "tuner/workers/descriptor.h"

namespace gemmtune {

/// A worker's phase and its start, in memory shared with the tuner. A message would wake the tuner, and take a core
/// from the launch that it announces.
class SharedPhase {
 public:
  explicit SharedPhase(int shared_file) {
    checked(ftruncate(shared_file, sizeof *word_), "size a worker's shared memory");
    void* memory = mmap(nullptr, sizeof *word_, PROT_READ | PROT_WRITE, MAP_SHARED, shared_file, 0);
    checked(memory == MAP_FAILED ? -1 : 0, "map a worker's shared memory");
    word_ = static_cast<std::atomic<std::int64_t>*>(memory);
  }
  SharedPhase(const SharedPhase&) = delete;
  SharedPhase& operator=(const SharedPhase&) = delete;
  ~SharedPhase() { munmap(word_, sizeof *word_); }

  void enter(Phase phase) {
    *word_ = Clock::now().time_since_epoch().count() / kPhases * kPhases + static_cast<int>(phase);
  }

  [[nodiscard]] std::pair<Phase, Instant> read() const {
    const std::int64_t word = *word_;
    return {static_cast<Phase>(word % kPhases), Clock::time_point(Clock::duration(word))};
  }

 private:
  static constexpr int kPhases = 3;
  std::atomic<std::int64_t>* word_ = nullptr;
};

}  // namespace gemmtune
