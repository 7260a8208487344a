#include "tuner/measure/inputs.h"

#include <algorithm>
#include <cstring>

#include "tuner/backends/target.h"
#include "tuner/measure/elements.h"

namespace gemmtune {
namespace {

void generate_run(const Problem& problem, GemmOperand matrix, const Storage& storage, std::int64_t line,
                  std::int64_t place, std::span<double> run) {
  if (matrix == kC) {
    for (double& element : run) element = uniform(matrix, line, place++);
    return;
  }
  const std::int64_t period = matrix == kA ? kDistinctRows : kDistinctColumns;
  const bool along_k = matrix == kA ? !problem.trans_a : problem.trans_b;
  if (along_k) {
    const std::int64_t original = line % period;
    const double sign = is_negated(matrix, line) ? -1 : 1;
    for (double& element : run) element = sign * uniform(matrix, original, place++);
    return;
  }
  std::int64_t across = line / problem.k * storage.length + place;
  std::int64_t original = across % period;
  const std::int64_t depth = line % problem.k;
  for (double& element : run) {
    element = std::copysign(1.0, uniform(matrix, across++, -1)) * uniform(matrix, original, depth);
    if (++original == period) original = 0;
  }
}

}  // namespace

void generate(const Problem& problem, GemmOperand matrix, std::int64_t first, std::span<std::byte> into) {
  const Operand operand = operands_of(problem)[matrix];
  const std::int64_t bytes = traits(operand.type).bytes;
  std::array<double, kRunLength> values{};
  for_each_run(first, first + std::ssize(into) / bytes, operand.storage.ld,
               [&](auto line, auto place, auto count, auto offset) {
                 const std::int64_t used = std::clamp<std::int64_t>(operand.storage.length - place, 0, count);
                 generate_run(problem, matrix, operand.storage, line, place, std::span(values).first(used));
                 encode(std::span(values).first(used), operand.type, &into[offset * bytes]);
                 std::memset(into.data() + (offset + used) * bytes, kPoison, (count - used) * bytes);
               });
}

}  // namespace gemmtune
