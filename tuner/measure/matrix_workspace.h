#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>

#include "tuner/backends/backend.h"
#include "tuner/measure/inputs.h"
#include "tuner/measure/reference.h"
#include "tuner/measure/workspace.h"

namespace gemmtune {

/// A problem's matrices on a target, made once and shared by all its candidates.
class MatrixWorkspace : public Workspace {
 public:
  MatrixWorkspace(Target& target, const Problem& problem);

  [[nodiscard]] Operands operands() const override;

  /// Gives C its values from before a call, and mends A and B unless the last check found them whole.
  /// A C that beta = 0 leaves unread is all NaN.
  void reset() override;

  /// Checks C, its padding, A, B and all guards after one call. Returns the largest error in C,
  /// or throws CandidateFailure.
  double check() override;

 private:
  /// Takes the first element's index and the bytes of one piece; many run at once.
  using PieceWork = std::function<void(std::int64_t, std::span<std::byte>)>;
  enum class Direction { to_target, from_target };

  Buffer& buffer(Matrix matrix) { return *buffers_.at(static_cast<std::size_t>(matrix)); }
  [[nodiscard]] std::size_t bytes(Matrix matrix) const;
  /// The matrix as the user knows it: a column-major problem's A is the kernel's B.
  [[nodiscard]] char letter(Matrix matrix) const;
  /// Moves the matrix through the staging memory, and returns a hash of its bytes if it is an input.
  std::uint64_t transfer(Matrix matrix, Direction direction, const PieceWork& work);
  std::uint64_t fill(Matrix matrix);
  [[nodiscard]] std::string explain(const Mismatch& mismatch) const;

  Target& target_;
  Layout layout_;
  Problem problem_;
  std::array<std::unique_ptr<Buffer>, 3> buffers_;
  std::array<std::uint64_t, 2> input_hashes_{};
  bool inputs_whole_ = false;
  std::optional<Reference> reference_;
};

}  // namespace gemmtune
