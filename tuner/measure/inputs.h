#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tuner/core/operands.h"
#include "tuner/measure/elements.h"

/// A row-major problem's inputs, as functions of the position. Every element is uniform in [-1, 1).
///
/// The rows of op(A) repeat after kDistinctRows, and the columns of op(B) after kDistinctColumns, each time with a
/// new random sign. So all of C follows from one small product, at any size. Both numbers are primes, so that no
/// tile size lines up with them. A batch continues the count of rows and columns.
namespace gemmtune {

inline constexpr std::int64_t kDistinctRows = 251;
inline constexpr std::int64_t kDistinctColumns = 257;

/// SplitMix64's mixing function.
inline std::uint64_t scramble(std::uint64_t key) {
  key = (key ^ (key >> 30U)) * 0xbf58476d1ce4e5b9U;
  key = (key ^ (key >> 27U)) * 0x94d049bb133111ebU;
  return key ^ (key >> 31U);
}

inline double uniform(GemmOperand matrix, std::int64_t line, std::int64_t place) {
  const auto key = (static_cast<std::uint64_t>(line) << 32U) + static_cast<std::uint64_t>(place);
  const std::uint64_t bits = scramble((key * 4 + matrix + 1) * 0x9e3779b97f4a7c15U);
  return static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-63;
}

/// Whether this row of op(A), or column of op(B), is the negative of the one that it repeats.
inline bool is_negated(GemmOperand matrix, std::int64_t line) { return uniform(matrix, line, -1) < 0; }

/// Writes the matrix's stored elements from the `first` on. Padding is poison.
void generate(const Problem& problem, GemmOperand matrix, std::int64_t first, std::span<std::byte> into);

/// Calls `visit(line, place, count, offset)` for each short run of [first, last) that lies within one stored line.
template <typename Visit>
void for_each_run(std::int64_t first, std::int64_t last, std::int64_t ld, const Visit& visit) {
  for (std::int64_t at = first; at < last;) {
    const std::int64_t place = at % ld;
    const std::int64_t count = std::min({ld - place, last - at, kRunLength});
    visit(at / ld, place, count, at - first);
    at += count;
  }
}

}  // namespace gemmtune
