// Stand-ins for the GEMM routines of the host's BLAS, which are only recorded.
//
// A library's integers may have 32 or 64 bits under the same name. So they are passed on as whole registers or as
// pointers, and only their low 32 bits are read.
#include "tuner/preload/intercept.h"

namespace gemmtune {
namespace {

using Register = std::intptr_t;

int cblas_transpose(char letter) {
  const int upper = letter & ~0x20;
  return upper == 'N' ? 111 : upper == 'T' ? 112 : upper == 'C' ? 113 : 0;
}

/// CBLAS passes a real factor by value and a complex one by address.
template <typename T>
Factor factor_of(T value) {
  return Number<T>::factor(value);
}

template <typename T>
Factor factor_of(const T* value) {
  return Number<T>::factor(*value);
}

template <typename T, typename Given>
InterceptedCall host_call(int layout, int trans_a, int trans_b, std::int32_t m, std::int32_t n, std::int32_t k,
                          Given alpha, std::int32_t lda, std::int32_t ldb, Given beta, std::int32_t ldc) {
  InterceptedCall call{shape_of<T>(Callee::host_blas, layout, trans_a, trans_b, m, n, k, lda, ldb, ldc)};
  if (is_valid(call.shape)) call.first = {factor_of(alpha), factor_of(beta)};
  return call;
}

}  // namespace
}  // namespace gemmtune

// NOLINTBEGIN(bugprone-macro-parentheses): T and Given are types.
#define CBLAS_ROUTINE(name, T, Given)                                                                               \
  extern "C" void name(int layout, int trans_a, int trans_b, Register m, Register n, Register k, Given alpha,       \
                       const T* a, Register lda, const T* b, Register ldb, Given beta, T* c, Register ldc) {        \
    intercept(host_call<T>(layout, trans_a, trans_b, m, n, k, alpha, lda, ldb, beta, ldc),                          \
              __builtin_return_address(0), name, layout, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, \
              ldc);                                                                                                 \
  }

/// Fortran passes the lengths of its two strings last.
#define FORTRAN_ROUTINE(name, T)                                                                                     \
  extern "C" void name(const char* trans_a, const char* trans_b, const int* m, const int* n, const int* k,           \
                       const T* alpha, const T* a, const int* lda, const T* b, const int* ldb, const T* beta, T* c,  \
                       const int* ldc, size_t length_a, size_t length_b) {                                           \
    intercept(host_call<T>(102, cblas_transpose(*trans_a), cblas_transpose(*trans_b), *m, *n, *k, alpha, *lda, *ldb, \
                           beta, *ldc),                                                                              \
              __builtin_return_address(0), name, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc,     \
              length_a, length_b);                                                                                   \
  }

/// The builds of OpenBLAS that come with NumPy and SciPy have "scipy_" before a name or "64_" after it.
#define HOST_ROUTINES(letter, T, Given)                  \
  CBLAS_ROUTINE(cblas_##letter##gemm, T, Given)          \
  CBLAS_ROUTINE(cblas_##letter##gemm64_, T, Given)       \
  CBLAS_ROUTINE(scipy_cblas_##letter##gemm, T, Given)    \
  CBLAS_ROUTINE(scipy_cblas_##letter##gemm64_, T, Given) \
  FORTRAN_ROUTINE(letter##gemm_, T)                      \
  FORTRAN_ROUTINE(letter##gemm_64_, T)                   \
  FORTRAN_ROUTINE(scipy_##letter##gemm_, T)              \
  FORTRAN_ROUTINE(scipy_##letter##gemm_64_, T)
// NOLINTEND(bugprone-macro-parentheses)

namespace gemmtune {

HOST_ROUTINES(s, float, float)
HOST_ROUTINES(d, double, double)
HOST_ROUTINES(c, Complex<float>, const Complex<float>*)
HOST_ROUTINES(z, Complex<double>, const Complex<double>*)

}  // namespace gemmtune
