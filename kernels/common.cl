// What all the built-in kernels share: the arguments of a GEMM, and elements of each precision as REAL values.

#ifdef PRECISION_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define JOIN_(first, second) first##second
#define JOIN(first, second) JOIN_(first, second)

// An element of C or of the bias.
#if NARROW_C
typedef STORAGE Result;
#else
typedef REAL Result;
#endif

// A buffer adds to the cost of a launch on some drivers, even a null one.
#if BIAS_M || BIAS_N
#define BIAS_ARGUMENT , __global const Result* restrict bias
#define BIAS bias
#else
#define BIAS_ARGUMENT
#define BIAS 0
#endif

// The arguments that each manifest lists first. A batch's matrices are `stride` elements apart.
#define GEMM_ARGUMENTS                                                                                             \
  int m, int n, int k, REAL alpha, __global const STORAGE *restrict a, int lda, long stride_a,                     \
      __global const STORAGE *restrict b, int ldb, long stride_b, REAL beta, __global Result *restrict c, int ldc, \
      long stride_c BIAS_ARGUMENT

#define SELECT_PRODUCT(index) (a += (index)*stride_a, b += (index)*stride_b)

// bf16 is the upper half of a float. This rounds a float's bits to the nearest such half, ties to even.
#define ROUNDED_TO_BF16(bits) (((bits) + 0x7fffu + (((bits) >> 16) & 1u)) >> 16)

INLINE REAL load(__global const STORAGE* from) {
#if defined(PRECISION_fp16)
  return vload_half(0, from);
#elif defined(PRECISION_bf16)
  return as_float((uint)*from << 16);
#else
  return *from;
#endif
}

INLINE REAL load_result(__global const Result* from) {
#if NARROW_C
  return load(from);
#else
  return *from;
#endif
}

INLINE void store_result(REAL value, __global Result* to) {
#if !NARROW_C
  *to = value;
#elif defined(PRECISION_fp16)
  vstore_half(value, 0, to);
#else
  *to = (ushort)ROUNDED_TO_BF16(as_uint(value));
#endif
}

// Elements of op(A) and op(B).
#define A_AT(row, depth) load(a + (TRANS_A ? (long)(depth)*lda + (row) : (long)(row)*lda + (depth)))
#define B_AT(depth, column) load(b + (TRANS_B ? (long)(column)*ldb + (depth) : (long)(depth)*ldb + (column)))
