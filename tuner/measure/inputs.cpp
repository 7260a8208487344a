#include "tuner/measure/inputs.h"

#include <algorithm>
#include <cstring>

#include "tuner/backends/target.h"

namespace gemmtune {

InputLines::InputLines(const Problem& problem, GemmOperand matrix)
    : matrix_(matrix), along_k_(matrix == kA ? !problem.trans_a : problem.trans_b) {
  const Operand operand = operands_of(problem)[matrix];
  const Storage& storage = operand.storage;
  const auto primes = matrix == kA ? std::array{251, 241, 239, 233} : std::array{257, 263, 269, 271};
  by_address_ = storage.stride != 0 && operand.overlaps();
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

void InputLines::generate(std::int64_t product, std::int64_t line, std::int64_t place, std::span<double> into) const {
  if (along_k_) {
    const std::int64_t original = original_of(product, line);
    const double sign = sign_of(product, line);
    for (double& value : into) value = sign * element(original, place++);
    return;
  }
  std::int64_t original = original_of(product, place);
  for (double& value : into) {
    value = sign_of(product, place++) * element(original, line);
    if (++original == period_) original = 0;
  }
}

void generate(const Problem& problem, GemmOperand matrix, std::int64_t first, std::span<std::byte> into) {
  const Operand operand = operands_of(problem)[matrix];
  const std::int64_t bytes = traits(operand.type).bytes;
  const InputLines lines(problem, matrix == kA ? kA : kB);
  if (operand.used_bytes() < operand.bytes() || operand.overlaps()) std::memset(into.data(), kPoison, into.size());
  std::array<double, kRunLength> buffer{};
  for_each_run(operand, first, first + std::ssize(into) / bytes, [&](const LineRun& run) {
    const auto values = std::span(buffer).first(run.count);
    if (matrix == kA || matrix == kB) {
      lines.generate(run.product, run.line, run.place, values);
    } else {
      for (std::int64_t i = 0; i < run.count; ++i)
        values[i] = uniform(matrix, run.product * problem.m + run.line, run.place + i);
    }
    encode(values, operand.type, &into[run.offset * bytes]);
  });
}

}  // namespace gemmtune
