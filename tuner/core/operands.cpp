#include "tuner/core/operands.h"

namespace gemmtune {

double Operand::bytes() const {
  const double elements = static_cast<double>(matrices - 1) * static_cast<double>(storage.stride) +
                          static_cast<double>(storage.lines * storage.ld);
  return elements * static_cast<double>(traits(type).bytes);
}

double Operand::used_bytes() const {
  return static_cast<double>(storage.lines * storage.length) * static_cast<double>(matrices * traits(type).bytes);
}

std::vector<Operand> operands_of(const Problem& p) {
  const PrecisionTraits& types = traits(p.precision);
  return {{"a", "A", Role::input, types.a, storage_of_a(p), p.batch},
          {"b", "B", Role::input, types.b, storage_of_b(p), p.batch},
          {"c", "C", Role::output, types.c, storage_of_c(p), p.batch}};
}

double total_bytes(const std::vector<Operand>& operands) {
  double bytes = 0;
  for (const Operand& operand : operands) bytes += operand.bytes();
  return bytes;
}

std::optional<LayoutError> layout_error(const Problem& problem) {
  for (const Operand& operand : operands_of(problem)) {
    if (operand.storage.ld < operand.storage.length)
      return LayoutError{"ld" + operand.name, operand.storage.ld, operand.storage.length};
  }
  return std::nullopt;
}

}  // namespace gemmtune
