#include "tuner/measure/reference.h"

#include <algorithm>
#include <tuple>

#include "tuner/backends/target.h"
#include "tuner/measure/elements.h"
#include "tuner/measure/inputs.h"
#include "tuner/measure/parallel.h"

namespace gemmtune {
namespace {

/// An element may be off by `absolute + relative * (|alpha AB| + |beta C|)`. docs/correctness.md derives both.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

Tolerance tolerance_for(const Problem& problem) {
  constexpr double kUnit32 = 0x1p-24;
  constexpr double kUnit64 = 0x1p-53;
  const auto k = static_cast<double>(problem.k);
  const double alpha = std::abs(problem.alpha);
  const double summing = alpha * (2.5 * k + 4);
  // Tensor cores truncate their sums, so their errors do not cancel.
  const double truncating = kUnit32 * (summing + alpha * k * std::sqrt(k) / 4);
  switch (problem.precision) {
    case Precision::fp32: return {kUnit32 * summing, 8 * kUnit32};
    case Precision::fp64: return {2 * kUnit64 * summing, 8 * kUnit64};
    case Precision::fp16: return {truncating + 0x1p-24, 0x1p-10};
    case Precision::bf16: return {truncating, 0x1p-7};
    case Precision::tf32: return {truncating + alpha * 0x1p-10 * (1.5 * std::sqrt(k) + 2), 0x1p-9};
  }
  throw std::logic_error("unknown precision");
}

}  // namespace

void Comparison::merge(const Comparison& other) {
  max_error = std::max(max_error, other.max_error);
  const auto position = [](const Mismatch& one) { return std::tuple(one.line, one.place); };
  if (other.first_mismatch && (!first_mismatch || position(*other.first_mismatch) < position(*first_mismatch))) {
    first_mismatch = other.first_mismatch;
  }
}

Reference::Reference(const Problem& problem)
    : problem_(problem),
      rows_(std::min(problem.batch * problem.m, kDistinctRows)),
      columns_(std::min(problem.batch * problem.n, kDistinctColumns)),
      products_(rows_ * columns_) {
  for (std::int64_t j = 0; j < problem.batch * problem.n; ++j)
    column_signs_.push_back(is_negated(Matrix::b, j) ? -1 : 1);
  with_element(problem.precision, [&]<typename Element>(Element) { multiply<Element>(); });
}

template <typename Element>
void Reference::multiply() {
  const auto stored = [](Matrix matrix, std::int64_t line, std::int64_t depth) {
    return static_cast<double>(Element(uniform(matrix, line, depth)));
  };
  // Each piece has whole rows, so that the order of the sums does not depend on the threads.
  constexpr std::int64_t kRowsInPiece = 16;
  in_parallel(rows_, kRowsInPiece, [&](std::int64_t first, std::int64_t last) {
    std::vector<double> b(columns_);
    for (std::int64_t depth = 0; depth < problem_.k; ++depth) {
      for (std::int64_t j = 0; j < columns_; ++j) b[j] = stored(Matrix::b, j, depth);
      for (std::int64_t i = first; i < last; ++i) {
        const double a = stored(Matrix::a, i, depth);
        double* const sums = &products_[i * columns_];
        for (std::size_t j = 0; j < b.size(); ++j) sums[j] += a * b[j];
      }
    }
  });
}

template <typename Element>
void Reference::compare_run(std::int64_t line, std::int64_t place, std::span<const Element> run,
                            Comparison& result) const {
  const Tolerance tolerance = tolerance_for(problem_);
  const double* const products = &products_[line % kDistinctRows * columns_];
  const std::int64_t first_column = line / problem_.m * problem_.n + place;
  const double* const signs = &column_signs_[first_column];
  const double factor = is_negated(Matrix::a, line) ? -problem_.alpha : problem_.alpha;
  const double beta = problem_.beta;
  std::int64_t original = first_column % kDistinctColumns;
  double largest = result.max_error;
  for (std::int64_t j = 0; j < std::ssize(run); ++j) {
    const double product = factor * signs[j] * products[original];
    const double old = beta == 0 ? 0 : beta * static_cast<double>(Element(uniform(Matrix::c, line, place + j)));
    const auto found = static_cast<double>(run[j]);
    const double error = std::abs(found - (product + old));
    const double allowed = tolerance.absolute + tolerance.relative * (std::abs(product) + std::abs(old));
    if (!(error <= allowed) && !result.first_mismatch)
      result.first_mismatch = {line, place + j, found, product + old, allowed};
    largest = std::max(largest, error);
    if (++original == kDistinctColumns) original = 0;
  }
  result.max_error = largest;
}

Comparison Reference::compare(std::int64_t first, std::span<const std::byte> elements) const {
  Comparison result;
  with_element(problem_.precision, [&]<typename Element>(Element) {
    const auto* const values = reinterpret_cast<const Element*>(elements.data());
    const auto last = first + static_cast<std::int64_t>(elements.size() / sizeof(Element));
    for_each_run(first, last, problem_.ldc, [&](auto line, auto place, auto count, auto offset) {
      const std::int64_t used = std::clamp<std::int64_t>(problem_.n - place, 0, count);
      if (used > 0) compare_run(line, place, std::span(values + offset, used), result);
      const auto padding = std::as_bytes(std::span(values + offset + used, count - used));
      const auto damage = std::ranges::find_if(padding, [](std::byte byte) { return byte != std::byte{kPoison}; });
      if (damage != padding.end() && !result.first_mismatch) {
        result.first_mismatch = {line, place + used + (damage - padding.begin()) / std::int64_t{sizeof(Element)}};
      }
    });
  });
  const double typical = std::abs(problem_.alpha) * std::sqrt(problem_.k) / 3 + std::abs(problem_.beta) / 2;
  if (typical > 0) result.max_error /= typical;
  return result;
}

}  // namespace gemmtune
