#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>

#include "tuner/core/names.h"

namespace gemmtune {

enum class Precision { fp32, fp64, fp16, bf16, tf32 };
enum class Layout { row, col };
enum class Cache { warm, cold };

template <>
struct Names<Precision> {
  static constexpr auto kWhat = "precision";
  static constexpr std::array kNames{"fp32", "fp64", "fp16", "bf16", "tf32"};
};
template <>
struct Names<Layout> {
  static constexpr auto kWhat = "layout";
  static constexpr std::array kNames{"row", "col"};
};
template <>
struct Names<Cache> {
  static constexpr auto kWhat = "cache state";
  static constexpr std::array kNames{"warm", "cold"};
};

/// Bytes in one stored element.
std::int64_t element_bytes(Precision precision);
/// Bytes in one sum, alpha or beta.
std::int64_t real_bytes(Precision precision);

/// C = alpha op(A) op(B) + beta C, `batch` times over matrices that follow each other in memory.
struct Problem {
  Precision precision = Precision::fp32;
  std::int64_t m = 1;
  std::int64_t n = 1;
  std::int64_t k = 1;
  std::int64_t batch = 1;
  Layout layout = Layout::row;
  bool trans_a = false;
  bool trans_b = false;
  std::int64_t lda = 0;
  std::int64_t ldb = 0;
  std::int64_t ldc = 0;
  double alpha = 1;
  double beta = 0;
  Cache cache = Cache::warm;

  auto operator<=>(const Problem&) const = default;
};

/// How a matrix lies in memory: `lines` runs of `length` elements, `ld` apart.
struct Storage {
  std::int64_t lines = 0;
  std::int64_t length = 0;
  std::int64_t ld = 0;

  [[nodiscard]] std::int64_t stride() const { return lines * ld; }
};

Storage storage_of_a(const Problem& problem);
Storage storage_of_b(const Problem& problem);
Storage storage_of_c(const Problem& problem);

/// The problem with each leading dimension that is 0 set to its least value.
Problem with_tight_defaults(Problem problem);

/// The problem as every variant sees it: a column-major product is the row-major product of the transposes.
Problem as_row_major(const Problem& problem);

double flops(const Problem& problem);
/// Bytes of A, B and C.
std::array<double, 3> matrix_bytes(const Problem& problem);

/// The same on every machine.
std::string problem_id(const Problem& problem);
/// "1024x512x64 fp32 NT", and whatever else is not the default.
std::string describe(const Problem& problem);

/// How unlike two problems are to a kernel. A doubling of one size counts about 1.
double distance(const Problem& first, const Problem& second);

}  // namespace gemmtune
