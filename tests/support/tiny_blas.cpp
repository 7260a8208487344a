// A BLAS of one function, for untransposed row-major calls with beta = 0. FACTOR scales its results.

#include <cstdint>

extern "C" void cblas_sgemm(int /*layout*/, int /*trans_a*/, int /*trans_b*/, int m, int n, int k, float alpha,
                            const float* a, int lda, const float* b, int ldb, float /*beta*/, float* c, int ldc) {
  for (std::int64_t i = 0; i < m; ++i) {
    for (std::int64_t j = 0; j < n; ++j) {
      float sum = 0;
      for (std::int64_t depth = 0; depth < k; ++depth) sum += a[i * lda + depth] * b[depth * ldb + j];
      c[i * ldc + j] = FACTOR * alpha * sum;
    }
  }
}
