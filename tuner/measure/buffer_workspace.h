#pragma once

#include "tuner/measure/contents.h"
#include "tuner/measure/workspace.h"
#include "tuner/space/manifest/manifest.h"

namespace gemmtune {

/// The buffers of a kernel that is no GEMM, with what they hold before a call and must hold after it.
class BufferWorkspace : public Workspace {
 public:
  /// Runs the reference, or the default configuration if there is none. Throws CandidateFailure if that fails.
  BufferWorkspace(Backend& backend, const Task& task, const Announce& announce);

  /// The memory that one would take, on the device and the host together.
  static double bytes_for(const Task& task);

  [[nodiscard]] Operands operands() const override;
  void reset() override;
  double check() override;

 private:
  struct Held {
    BufferForm form;
    std::unique_ptr<Buffer> buffer;
    Elements initial;
    Elements expected;
  };

  static Elements download(const Held& held);
  void check_surroundings();
  void run_reference(Backend& backend, const Task& task, const Manifest& manifest, const Announce& announce);

  Problem problem_;
  std::vector<Held> buffers_;
};

}  // namespace gemmtune
