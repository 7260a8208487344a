#pragma once

#include <algorithm>
#include <array>

#include "tuner/core/element_type.h"
#include "tuner/core/names.h"

namespace gemmtune {

/// In the order of kPrecisions, and of the library's gemmtune_precision.
enum class Precision { fp32, fp64, fp16, bf16, tf32 };

/// The terms of a correct result's largest error. docs/correctness.md derives them.
struct ErrorTerms {
  double sum_unit = 0;     ///< The rounding of one addition.
  bool truncates = false;  ///< Tensor cores truncate their sums, so those errors do not cancel.
  double input_unit = 0;   ///< The rounding of an input before it is multiplied.
  double absolute = 0;     ///< The spacing of C's subnormal numbers.
  double relative = 0;     ///< The rounding of the result.
};

/// All that the program knows of a precision.
struct PrecisionTraits {
  const char* name;
  const char* other_names;  ///< What a sweep may also call it.
  ElementType a;
  ElementType b;
  ElementType c;
  ElementType accumulator;  ///< Also the type of alpha and beta.
  ErrorTerms error;
  bool in_blas;  ///< The classic BLAS has a routine for it.
  int cublas_compute_type;
};

inline constexpr auto kPrecisions = [] {
  using enum ElementType;
  // clang-format off
  return std::to_array<PrecisionTraits>({
      {"fp32", "float single float32 f32", float32,  float32,  float32,  float32, {0x1p-24, false, 0,       0,       0x1p-21}, true,  68},
      {"fp64", "double float64 f64",       float64,  float64,  float64,  float64, {0x1p-52, false, 0,       0,       0x1p-50}, true,  70},
      {"fp16", "half float16 f16",         float16,  float16,  float16,  float32, {0x1p-24, true,  0,       0x1p-24, 0x1p-10}, false, 68},
      {"bf16", "bfloat16",                 bfloat16, bfloat16, bfloat16, float32, {0x1p-24, true,  0,       0,       0x1p-7},  false, 68},
      {"tf32", "",                         float32,  float32,  float32,  float32, {0x1p-24, true,  0x1p-10, 0,       0x1p-9},  false, 77},
  });
  // clang-format on
}();

constexpr const PrecisionTraits& traits(Precision precision) {
  return kPrecisions.at(static_cast<std::size_t>(precision));
}

template <>
struct Names<Precision> {
  static constexpr auto kWhat = "precision";
  static constexpr auto kNames = [] {
    std::array<const char*, kPrecisions.size()> names{};
    std::ranges::transform(kPrecisions, names.begin(), &PrecisionTraits::name);
    return names;
  }();
};

/// Bytes in one element of A.
constexpr std::int64_t element_bytes(Precision precision) { return traits(traits(precision).a).bytes; }

/// Bytes in one accumulator, alpha or beta.
constexpr std::int64_t real_bytes(Precision precision) { return traits(traits(precision).accumulator).bytes; }

constexpr bool needs_fp64(Precision precision) { return traits(precision).accumulator == ElementType::float64; }

}  // namespace gemmtune
