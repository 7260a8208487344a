#include "tuner/runtime/call_shape.h"

#include <string_view>

namespace gemmtune {

Problem problem_of(const CallShape& shape, Factor alpha, Factor beta) {
  return with_tight_defaults({.precision = parse_name<Precision>(shape.precision.data()),
                              .m = shape.m,
                              .n = shape.n,
                              .k = shape.k,
                              .batch = shape.batch,
                              .layout = shape.layout == 'R' ? Layout::row : Layout::col,
                              .trans_a = shape.trans_a != 'N',
                              .trans_b = shape.trans_b != 'N',
                              .lda = shape.lda,
                              .ldb = shape.ldb,
                              .ldc = shape.ldc,
                              .alpha = alpha,
                              .beta = beta,
                              .bias = static_cast<Bias>(shape.bias),
                              .activation = static_cast<Activation>(shape.activation),
                              .stride_a = shape.stride_a,
                              .stride_b = shape.stride_b,
                              .stride_c = shape.stride_c,
                              .fp32_output = shape.fp32_output,
                              .conj_a = shape.trans_a == 'C',
                              .conj_b = shape.trans_b == 'C'});
}

void record_call(const Problem& problem) {
  if (gemmtune_private_record == nullptr) return;
  CallShape shape{.m = problem.m,
                  .n = problem.n,
                  .k = problem.k,
                  .lda = problem.lda,
                  .ldb = problem.ldb,
                  .ldc = problem.ldc,
                  .batch = problem.batch,
                  .stride_a = storage_of_a(problem).stride,
                  .stride_b = storage_of_b(problem).stride,
                  .stride_c = storage_of_c(problem).stride,
                  .callee = Callee::gemmtune,
                  .layout = problem.layout == Layout::row ? 'R' : 'C',
                  .trans_a = name_of(problem.op_a())[0],
                  .trans_b = name_of(problem.op_b())[0],
                  .bias = static_cast<std::uint8_t>(problem.bias),
                  .activation = static_cast<std::uint8_t>(problem.activation),
                  .fp32_output = problem.fp32_output,
                  .is_complex = is_complex(problem.precision)};
  std::string_view(traits(problem.precision).name).copy(shape.precision.data(), shape.precision.size() - 1);
  gemmtune_private_record(&shape, problem.alpha, problem.beta);
}

}  // namespace gemmtune
