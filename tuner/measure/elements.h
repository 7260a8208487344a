#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "tuner/core/problem.h"

/// The stored element types, each convertible to and from double.
namespace gemmtune {

struct Half {
  std::uint16_t bits = 0;

  Half() = default;
  /// Rounds towards zero. For inputs only: finite and within its range.
  explicit Half(double value) {
    const auto rebiased = std::bit_cast<std::uint32_t>(static_cast<float>(value) * 0x1p-112F);
    bits = ((rebiased >> 16U) & 0x8000U) | ((rebiased >> 13U) & 0x7fffU);
  }

  explicit operator double() const {
    const std::uint64_t magnitude = bits & 0x7fffU;
    const std::uint64_t sign = std::uint64_t{bits & 0x8000U} << 48U;
    const double finite = std::bit_cast<double>(sign | magnitude << 42U) * 0x1p1008;
    return magnitude >= 0x7c00U ? NAN : finite;
  }
};

struct BFloat {
  std::uint16_t bits = 0;

  BFloat() = default;
  /// Rounds towards zero.
  explicit BFloat(double value) : bits(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16U) {}

  explicit operator double() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

/// Calls the function with a value of the precision's element type.
template <typename Function>
auto with_element(Precision precision, const Function& function) {
  if (precision == Precision::fp64) return function(double{});
  if (precision == Precision::fp16) return function(Half{});
  if (precision == Precision::bf16) return function(BFloat{});
  return function(float{});
}

}  // namespace gemmtune
