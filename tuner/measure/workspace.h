#pragma once

#include "tuner/backends/backend.h"

namespace gemmtune {

/// A problem's data on a target, made once and shared by its candidates.
class Workspace {
 public:
  virtual ~Workspace() = default;

  [[nodiscard]] virtual Operands operands() const = 0;

  /// Gives the data its values from before a call.
  virtual void reset() = 0;

  /// Checks all the data after one call. Returns the largest error over the size of a typical element, or throws
  /// CandidateFailure.
  virtual double check() = 0;
};

/// Throws CandidateFailure if anything has written beside the buffer's bytes.
void check_guards(Buffer& buffer, std::size_t bytes, const std::string& name);

}  // namespace gemmtune
