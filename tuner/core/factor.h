#pragma once

#include <compare>

namespace gemmtune {

/// Alpha or beta. Only a complex precision takes an imaginary part.
struct Factor {
  constexpr Factor(double re = 0, double im = 0) : re(re), im(im) {}

  double re;
  double im;

  auto operator<=>(const Factor&) const = default;
};

}  // namespace gemmtune
