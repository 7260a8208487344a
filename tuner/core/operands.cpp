#include "tuner/core/operands.h"

namespace gemmtune {
namespace {

/// The first matrix that shares an element with matrix 0; 0 if there is none.
std::int64_t first_overlap(const Storage& c, std::int64_t matrices) {
  const std::int64_t span = (c.lines - 1) * c.ld + c.length;
  // By the pigeonhole principle this ends within ld / length + 1 steps.
  for (std::int64_t matrix = 1, start = c.stride; matrix < matrices && start < span; ++matrix, start += c.stride) {
    const std::int64_t place = start % c.ld;
    if (place < c.length || (place + c.length > c.ld && start / c.ld + 1 < c.lines)) return matrix;
  }
  return 0;
}

}  // namespace

double Operand::bytes() const {
  const double elements = static_cast<double>(matrices - 1) * static_cast<double>(storage.stride) +
                          static_cast<double>(storage.lines * storage.ld);
  return elements * static_cast<double>(traits(type).bytes);
}

double Operand::used_bytes() const {
  const double elements = static_cast<double>(storage.lines * storage.length) * static_cast<double>(matrices);
  // Matrices that overlap are read once.
  return std::min(elements * static_cast<double>(traits(type).bytes), bytes());
}

bool Operand::overlaps() const { return first_overlap(storage, matrices) != 0; }

std::vector<Operand> operands_of(const Problem& p) {
  const PrecisionTraits& types = traits(p.precision);
  std::vector<Operand> operands{{"a", "A", Role::input, types.a, storage_of_a(p), p.batch},
                                {"b", "B", Role::input, types.b, storage_of_b(p), p.batch},
                                {"c", "C", Role::output, p.c_type(), storage_of_c(p), p.batch}};
  if (p.bias != Bias::none) {
    const std::int64_t length = p.bias == Bias::m ? p.m : p.n;
    operands.push_back({"bias", "the bias", Role::input, p.c_type(), {1, length, length, length}});
  }
  return operands;
}

double total_bytes(const std::vector<Operand>& operands) {
  double bytes = 0;
  for (const Operand& operand : operands) bytes += operand.bytes();
  return bytes;
}

std::optional<ProblemError> problem_error(const Problem& problem) {
  if (problem.fp32_output && traits(traits(problem.precision).c).bytes > 4) {
    return ProblemError{"output", fmt::format("fp32 would narrow the result of {}; it is for 16-bit inputs",
                                              name_of(problem.precision))};
  }
  for (const Operand& operand : operands_of(problem)) {
    const Storage& storage = operand.storage;
    if (storage.ld < storage.length) {
      return ProblemError{"ld" + operand.name, fmt::format("{} is too small for {}; it must be at least {}", storage.ld,
                                                           describe(problem), storage.length)};
    }
    if (const std::int64_t other = operand.role == Role::output ? first_overlap(storage, operand.matrices) : 0) {
      return ProblemError{
          "stride_" + operand.name,
          fmt::format("{} makes matrices 0 and {} of {} overlap in {}; packed ones are {} apart", storage.stride, other,
                      operand.label, describe(problem), storage.lines * storage.ld)};
    }
  }
  return std::nullopt;
}

}  // namespace gemmtune
