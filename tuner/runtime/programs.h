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

  /// Offers the choice's program to other problems of the same precision and epilogue.
  void share(const Problem& problem, const Choice& choice);
  std::vector<BuiltKernel> shared_by(const Problem& problem);

 private:
  using Kind = std::tuple<Precision, Bias, Activation, bool>;
  static Kind kind_of(const Problem& p) { return {p.precision, as_row_major(p).bias, p.activation, p.fp32_output}; }

  std::filesystem::path binaries_;
  std::mutex mutex_;
  std::map<std::string, BuiltProgram> built_;
  std::map<std::string, CandidateFailure> failed_;
  std::map<Kind, std::vector<BuiltKernel>> shared_;
};

}  // namespace gemmtune
