#pragma once

#include <filesystem>
#include <mutex>
#include "tuner/opencl/devices.h"
#include "tuner/runtime/chooser.h"

namespace gemmtune {

struct BuiltProgram {
  cl::Program program;
  bool precompiled = false;
};

/// The programs of one context and device, which its queues share. Threads may share it too.
class Programs {
 public:
  /// An empty folder stands for none.
  explicit Programs(std::filesystem::path binaries) : binaries_(std::move(binaries)) {}

  /// Throws CandidateFailure if the source does not compile, at once if it has failed before.
  BuiltProgram obtain(const Queue& queue, const Choice& choice);

 private:
  std::filesystem::path binaries_;
  std::mutex mutex_;
  std::map<std::string, BuiltProgram> built_;
  std::map<std::string, CandidateFailure> failed_;
};

}  // namespace gemmtune
