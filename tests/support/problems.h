#pragma once

#include <rapidcheck.h>

#include "tuner/core/problem.h"

namespace gemmtune {

/// Within a property, a number from `least` to `most`.
inline std::int64_t draw(std::int64_t least, std::int64_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

/// Within a property, a problem that kernels see with the model's precision, transposes and epilogue. Its sizes are 1,
/// primes, multiples of a vector or anything up to `largest`.
inline Problem draw_problem_like(const Problem& model, std::int64_t largest) {
  const std::int64_t unit = draw(0, 2) == 0 ? 16 : 1;
  const auto size = [&] {
    if (unit == 1 && draw(0, 2) == 0) return *rc::gen::element<std::int64_t>(1, 1, 2, 3, 7, 17, 31);
    return unit * draw(1, largest / unit);
  };
  Problem problem{model.precision, size(), size(), size(), *rc::gen::element(1, 1, 3)};
  const std::int64_t block = b_block(model.precision);
  problem.k = (problem.k + block - 1) / block * block;
  problem.set_op_a(model.op_a());
  problem.set_op_b(model.op_b());
  problem = with_tight_defaults(problem);
  for (std::int64_t* ld : {&problem.lda, &problem.ldb, &problem.ldc}) *ld += unit * *rc::gen::element(0, 0, 1, 5);
  problem.ldb = (problem.ldb + block - 1) / block * block;
  problem.bias = model.bias;
  problem.activation = model.activation;
  problem.fp32_output = model.fp32_output;
  if (problem.batch > 1 && draw(0, 1) == 0) {
    // Inputs are shared, overlap or have gaps. C has gaps, or its matrices interleave.
    for (const auto& [stride, storage] :
         {std::pair{&problem.stride_a, storage_of_a(problem)}, {&problem.stride_b, storage_of_b(problem)}})
      *stride = *rc::gen::element<std::int64_t>(0, unit, storage.ld, storage.stride + 3 * unit);
    problem.stride_b = problem.stride_b.value_or(0) / block * block;
    const bool interleaved = draw(0, 1) == 0;
    problem.stride_c = interleaved ? problem.ldc : problem.m * problem.ldc + unit;
    if (interleaved) problem.ldc *= problem.batch;
  }
  const double fraction = is_integer(model.precision) ? 1 : 0.75;
  const auto imaginary = [&] { return is_complex(model.precision) ? *rc::gen::element(0.0, -1.5) : 0; };
  problem.alpha = {*rc::gen::element(1.0, 1.0, -fraction, 3.0, 0.0), imaginary()};
  problem.beta = {*rc::gen::element(0.0, 0.0, 1.0, -3 * fraction), imaginary()};
  if (block > 1 || draw(0, 1) == 0) return problem;
  problem.layout = Layout::col;
  problem = as_row_major(problem);
  problem.layout = Layout::col;
  return problem;
}

}  // namespace gemmtune
