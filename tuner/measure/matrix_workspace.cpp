#include "tuner/measure/matrix_workspace.h"

#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "tuner/measure/parallel.h"

namespace gemmtune {
namespace {

constexpr std::array kMatrices{Matrix::a, Matrix::b, Matrix::c};
/// Large enough to be worth a thread.
constexpr std::int64_t kPieceBytes = 1 << 20;

[[noreturn]] void refuse(const std::string& reason) { throw CandidateFailure(Status::wrong, reason); }

}  // namespace

MatrixWorkspace::MatrixWorkspace(Target& target, const Problem& problem)
    : target_(target), layout_(problem.layout), problem_(as_row_major(problem)) {
  for (const Matrix matrix : kMatrices) buffers_.at(static_cast<std::size_t>(matrix)) = target.allocate(bytes(matrix));
}

Operands MatrixWorkspace::operands() const {
  return {problem_, buffers_[0]->handle(), buffers_[1]->handle(), buffers_[2]->handle(), layout_};
}

std::size_t MatrixWorkspace::bytes(Matrix matrix) const {
  return storage_of(problem_, matrix).stride() * problem_.batch * element_bytes(problem_.precision);
}

char MatrixWorkspace::letter(Matrix matrix) const {
  return std::string_view(layout_ == Layout::row ? "ABC" : "BAC").at(static_cast<std::size_t>(matrix));
}

std::uint64_t MatrixWorkspace::transfer(Matrix matrix, Direction direction, const PieceWork& work) {
  const std::span<std::byte> staging = target_.staging();
  std::atomic<std::uint64_t> hash = 0;
  for (std::size_t offset = 0; offset < bytes(matrix); offset += staging.size()) {
    const auto part = staging.first(std::min(staging.size(), bytes(matrix) - offset));
    if (direction == Direction::from_target) buffer(matrix).read(kGuardBytes + offset, part);
    in_parallel(std::ssize(part), kPieceBytes, [&](std::int64_t first, std::int64_t last) {
      const auto piece = part.subspan(first, last - first);
      const std::int64_t start = static_cast<std::int64_t>(offset) + first;
      if (work) work(start / element_bytes(problem_.precision), piece);
      if (matrix != Matrix::c) hash += XXH3_64bits_withSeed(piece.data(), piece.size(), start);
    });
    if (direction == Direction::to_target) buffer(matrix).write(kGuardBytes + offset, part);
  }
  return hash;
}

std::uint64_t MatrixWorkspace::fill(Matrix matrix) {
  buffer(matrix).poison();
  return transfer(matrix, Direction::to_target,
                  [&](std::int64_t first, std::span<std::byte> piece) { generate(problem_, matrix, first, piece); });
}

void MatrixWorkspace::reset() {
  if (!inputs_whole_) input_hashes_ = {fill(Matrix::a), fill(Matrix::b)};
  inputs_whole_ = false;
  if (problem_.beta == 0) {
    buffer(Matrix::c).poison();
  } else {
    fill(Matrix::c);
  }
}

std::string MatrixWorkspace::explain(const Mismatch& mismatch) const {
  auto position = std::pair(mismatch.line % problem_.m, mismatch.place);
  if (layout_ == Layout::col) std::swap(position.first, position.second);
  std::string element = fmt::format("C[{}, {}]", position.first, position.second);
  if (problem_.batch > 1) element += fmt::format(" of product {}", mismatch.line / problem_.m);
  if (mismatch.place >= problem_.n) return "wrote into the padding of C, at " + element;
  if (std::isnan(mismatch.found)) {
    return fmt::format("{} is NaN: unwritten, or made from padding or from the old C at beta = 0", element);
  }
  return fmt::format("{} is {:.9g}, and should be {:.9g} within {:.2g}", element, mismatch.found, mismatch.expected,
                     mismatch.tolerance);
}

double MatrixWorkspace::check() {
  for (const Matrix matrix : kMatrices) check_guards(buffer(matrix), bytes(matrix), std::string(1, letter(matrix)));
  for (const Matrix matrix : {Matrix::a, Matrix::b}) {
    if (transfer(matrix, Direction::from_target, {}) == input_hashes_.at(static_cast<std::size_t>(matrix))) continue;
    refuse(fmt::format("changed its input {}", letter(matrix)));
  }
  inputs_whole_ = true;

  if (!reference_) reference_.emplace(problem_);
  Comparison all;
  std::mutex mutex;
  transfer(Matrix::c, Direction::from_target, [&](std::int64_t first, std::span<std::byte> piece) {
    const Comparison part = reference_->compare(first, piece);
    const std::scoped_lock lock(mutex);
    all.merge(part);
  });
  if (all.first_mismatch) refuse(explain(*all.first_mismatch));
  return all.max_error;
}

}  // namespace gemmtune
