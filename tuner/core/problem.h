#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>

#include <map>
#include <optional>
#include <tuple>
#include "tuner/core/factor.h"
#include "tuner/core/precision.h"

namespace gemmtune {

enum class Layout { row, col };
enum class Cache { warm, cold };
/// `m` adds a value to each row of C, and `n` one to each column.
enum class Bias { none, m, n };
/// `gelu` is the form with tanh.
enum class Activation { none, relu, gelu, silu };

/// What op() does to a matrix, in the order of BLAS.
enum class Transpose { none, plain, conjugate };

template <>
struct Names<Transpose> {
  static constexpr auto kWhat = "transpose";
  static constexpr std::array kNames{"N", "T", "C"};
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

template <>
struct Names<Bias> {
  static constexpr auto kWhat = "bias";
  static constexpr std::array kNames{"none", "m", "n"};
};
template <>
struct Names<Activation> {
  static constexpr auto kWhat = "activation";
  static constexpr std::array kNames{"none", "relu", "gelu", "silu"};
};

/// The elements from one matrix of a batch to the next; nothing if each follows the last line of the one before.
using Stride = std::optional<std::int64_t>;
inline constexpr std::int64_t kLargestStride = std::int64_t{1} << 53;

/// C = activation(alpha op(A) op(B) + beta C + bias), for each of `batch` sets of matrices.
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
  Factor alpha = 1;
  Factor beta = 0;
  Cache cache = Cache::warm;
  Bias bias = Bias::none;
  Activation activation = Activation::none;
  Stride stride_a;
  Stride stride_b;
  Stride stride_c;
  bool fp32_output = false;  ///< C is fp32, in place of the precision's narrower type.
  bool conj_a = false;       ///< The transpose is the conjugate one.
  bool conj_b = false;

  // A problem that is no GEMM has these, a precision and a cache state. Its other members keep their defaults.
  std::string family;  ///< Shared by the kernels that solve it; empty for a GEMM.
  std::map<std::string, std::int64_t> sizes;
  double stated_flops = 0;  ///< What its manifest counts; no part of its identity.
  double stated_bytes = 0;

  [[nodiscard]] bool is_gemm() const { return family.empty(); }
  [[nodiscard]] bool has_epilogue() const { return bias != Bias::none || activation != Activation::none; }
  [[nodiscard]] bool is_packed() const { return !stride_a && !stride_b && !stride_c; }
  /// The type of C and of the bias.
  [[nodiscard]] ElementType c_type() const { return fp32_output ? ElementType::float32 : traits(precision).c; }

  [[nodiscard]] Transpose op_a() const { return static_cast<Transpose>(trans_a ? 1 + int{conj_a} : 0); }
  [[nodiscard]] Transpose op_b() const { return static_cast<Transpose>(trans_b ? 1 + int{conj_b} : 0); }
  void set_op_a(Transpose op) {
    std::tie(trans_a, conj_a) = std::pair(op != Transpose::none, op == Transpose::conjugate);
  }
  void set_op_b(Transpose op) {
    std::tie(trans_b, conj_b) = std::pair(op != Transpose::none, op == Transpose::conjugate);
  }

  [[nodiscard]] auto identity() const {
    return std::tie(family, precision, m, n, k, batch, layout, trans_a, trans_b, lda, ldb, ldc, alpha, beta, sizes,
                    cache, bias, activation, stride_a, stride_b, stride_c, fp32_output, conj_a, conj_b);
  }
  auto operator<=>(const Problem& other) const { return identity() <=> other.identity(); }
  bool operator==(const Problem& other) const { return identity() == other.identity(); }
};

/// How a matrix lies in memory: `lines` runs of `length` elements, `ld` apart.
struct Storage {
  std::int64_t lines = 0;
  std::int64_t length = 0;
  std::int64_t ld = 0;
  std::int64_t stride = 0;  ///< The elements from one matrix of a batch to the next.
};

Storage storage_of_a(const Problem& problem);
Storage storage_of_b(const Problem& problem);
Storage storage_of_c(const Problem& problem);

/// The one spelling of the problem. A leading dimension that is 0, or is too small but cannot matter, gets its least
/// value. Strides, an output and conjugates that change nothing are dropped.
Problem with_tight_defaults(Problem problem);

/// The problem as every variant sees it: a column-major product is the row-major product of the transposes.
Problem as_row_major(const Problem& problem);

/// 0 if the problem is no GEMM and its manifest does not say.
double flops(const Problem& problem);

/// The bytes that a call must move at least; 0 likewise.
double moved_bytes(const Problem& problem);

/// The product of the same sizes with packed matrices, no epilogue and the precision's own output.
Problem plain_product(Problem problem);

/// Whether an int32 can hold the factor.
bool is_whole(Factor factor);
/// "1.5" or "1.5-2i".
std::string describe(Factor factor);

/// The same on every machine.
std::string problem_id(const Problem& problem);
/// "1024x512x64 fp32 NT", and whatever else is not the default.
std::string describe(const Problem& problem);

/// How unlike two problems are to a kernel. A doubling of one size counts about 1.
double distance(const Problem& first, const Problem& second);

}  // namespace gemmtune
