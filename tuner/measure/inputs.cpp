#include "tuner/measure/inputs.h"

#include <algorithm>
#include <cstring>

#include "tuner/backends/target.h"

namespace gemmtune {
namespace {

/// A whole number from -most to most.
int exponent(GemmOperand matrix, std::int64_t key, int most) {
  return static_cast<int>(std::lround(most * uniform(matrix, key, -2)));
}

/// Turns a uniform value of A or B into one of another kind. No product or sum overflows.
double hard_value(InputKind kind, double value, GemmOperand matrix, std::int64_t original, std::int64_t depth,
                  std::int64_t k) {
  switch (kind) {
    case InputKind::uniform: break;
    case InputKind::positive: return std::abs(value);
    case InputKind::scaled: return std::ldexp(value, exponent(matrix, original, 50));
    // In the next two, B undoes the scale of A, so that every term of a sum counts.
    case InputKind::wide:
      return std::ldexp(value + std::copysign(1.0, value), (matrix == kA ? 1 : -1) * exponent(kA, depth, 126));
    case InputKind::subnormal: return std::ldexp(value, (depth % 2 == 0) == (matrix == kA) ? -127 : 100);
    case InputKind::non_finite: {
      // Some lines have one such element, all at one depth, so that they meet each other.
      constexpr std::array kSpecial{HUGE_VAL, -HUGE_VAL, double{NAN}, 0.0};
      const std::int64_t place = original % (matrix == kA ? 7 : 9);
      return depth == k / 2 && place < std::ssize(kSpecial) ? kSpecial.at(place) : value;
    }
  }
  return value;
}

}  // namespace

InputLines::InputLines(const Problem& problem, GemmOperand matrix, InputKind kind)
    : matrix_(matrix),
      kind_(kind),
      type_(operands_of(problem)[matrix].type),
      k_(problem.k),
      along_k_(matrix == kA ? !problem.trans_a : problem.trans_b) {
  const Storage storage = matrix == kA ? storage_of_a(problem) : storage_of_b(problem);
  const auto primes = matrix == kA ? std::array{251, 241, 239, 233} : std::array{257, 263, 269, 271};
  by_address_ = storage.stride != 0 && operands_of(problem)[matrix].overlaps();
  // -128 has no opposite in int8.
  has_signs_ = !by_address_ && kind != InputKind::positive && traits(type_).is_floating;
  if (by_address_) {
    // No leading dimension is a multiple of all four.
    originals_ = period_ = *std::ranges::find_if(primes, [&](int prime) { return storage.ld % prime != 0; });
    product_step_ = storage.stride % period_;
    line_step_ = along_k_ ? storage.ld : 1;
    depth_step_ = along_k_ ? 1 : storage.ld;
  } else {
    const std::int64_t lines = matrix == kA ? problem.m : problem.n;
    period_ = primes.front();
    product_step_ = storage.stride == 0 ? 0 : lines;
    originals_ = std::min((problem.batch - 1) * product_step_ + lines, period_);
  }
}

inline double InputLines::value(std::int64_t original, std::int64_t depth, std::int64_t part) const {
  const double drawn = by_address_ ? uniform(matrix_, (original + depth * depth_step_) % period_, part)
                                   : uniform(matrix_, original, depth * parts_ + part);
  return kind_ == InputKind::uniform ? in_range_of(type_, drawn)
                                     : hard_value(kind_, drawn, matrix_, original, depth, k_);
}

void InputLines::read_original(std::int64_t original, std::int64_t depth, std::span<double> into) const {
  for (auto next = into.begin(); next != into.end(); ++depth) {
    for (std::int64_t part = 0; part < parts_; ++part) *next++ = value(original, depth, part);
  }
}

void InputLines::generate(std::int64_t product, std::int64_t line, std::int64_t place, std::span<double> into) const {
  if (along_k_) {
    read_original(original_of(product, line), place, into);
    const double sign = sign_of(product, line);
    for (double& one : into) one *= sign;
    return;
  }
  std::int64_t original = original_of(product, place);
  for (auto next = into.begin(); next != into.end(); ++place) {
    for (std::int64_t part = 0; part < parts_; ++part) *next++ = sign_of(product, place) * value(original, line, part);
    if (++original == period_) original = 0;
  }
}

void generate(const Problem& problem, GemmOperand matrix, InputKind kind, std::int64_t first,
              std::span<std::byte> into) {
  const Operand operand = operands_of(problem)[matrix];
  const ElementTraits& type = traits(operand.type);
  const InputLines lines(problem, matrix == kA ? kA : kB, kind);
  if (operand.used_bytes() < operand.bytes() || operand.overlaps()) std::memset(into.data(), kPoison, into.size());
  std::array<double, kRunLength> buffer{};
  for_each_run(operand, first, first + std::ssize(into) / type.bytes, [&](const LineRun& run) {
    const auto values = std::span(buffer).first(run.count * type.reals());
    if (matrix == kA || matrix == kB) {
      lines.generate(run.product, run.line, run.place * type.block, values);
    } else {
      generate_result(problem, matrix, run, values);
    }
    encode(values, operand.type, &into[run.offset * type.bytes]);
  });
}

void generate_result(const Problem& problem, GemmOperand matrix, const LineRun& run, std::span<double> into) {
  const ElementType type = problem.c_type();
  std::int64_t place = run.place * traits(type).parts;
  for (double& value : into) value = in_range_of(type, uniform(matrix, run.product * problem.m + run.line, place++));
}

}  // namespace gemmtune
