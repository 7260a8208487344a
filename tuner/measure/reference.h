#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "tuner/core/problem.h"

namespace gemmtune {

struct Mismatch {
  std::int64_t line = 0;   ///< Counted through the batch.
  std::int64_t place = 0;  ///< Past the line's length, it is padding.
  double found = 0;
  double expected = 0;
  double tolerance = 0;
};

struct Comparison {
  double max_error = 0;  ///< Over the typical size of an element.
  std::optional<Mismatch> first_mismatch;

  void merge(const Comparison& other);
};

/// What C must be for a row-major problem with the inputs of inputs.h, from fp64 arithmetic that no candidate shares.
class Reference {
 public:
  explicit Reference(const Problem& problem);

  /// Compares C's stored elements from the `first` on.
  [[nodiscard]] Comparison compare(std::int64_t first, std::span<const std::byte> elements) const;

 private:
  template <typename Element>
  void multiply();
  template <typename Element>
  void compare_run(std::int64_t line, std::int64_t place, std::span<const Element> run, Comparison& result) const;

  Problem problem_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::vector<double> products_;
  std::vector<double> column_signs_;
};

}  // namespace gemmtune
