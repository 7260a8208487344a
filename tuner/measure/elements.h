#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <tuple>

#include "tuner/core/element_type.h"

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

/// Calls the function with a value of the C++ type that stands for the element type.
template <typename Function>
void with_element(ElementType type, const Function& function) {
  using Types = std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                           std::int64_t, std::uint64_t, Half, float, double, BFloat>;
  int place = 0;
  std::apply([&](auto... each) { ((place++ == static_cast<int>(type) ? function(each) : void()), ...); }, Types());
}

inline void encode(std::span<const double> values, ElementType type, std::byte* into) {
  with_element(type, [&]<typename Element>(Element) {
    std::ranges::transform(values, reinterpret_cast<Element*>(into), [](double value) { return Element(value); });
  });
}

inline void decode(const std::byte* from, ElementType type, std::span<double> values) {
  with_element(type, [&]<typename Element>(Element) {
    std::ranges::transform(std::span(reinterpret_cast<const Element*>(from), values.size()), values.begin(),
                           [](Element one) { return static_cast<double>(one); });
  });
}

/// The most values that the reference converts at once.
inline constexpr std::int64_t kRunLength = 512;

/// Gives up to kRunLength values what is left of them once they are stored.
inline void round_to(ElementType type, std::span<double> values) {
  alignas(double) std::array<std::byte, kRunLength * sizeof(double)> stored;
  encode(values, type, stored.data());
  decode(stored.data(), type, values);
}

}  // namespace gemmtune
