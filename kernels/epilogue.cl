// The epilogue: what happens to an accumulator on its way into C. Every kernel stores through this file.
// Needs common.cl, and vectors.cl for vectors.

// Where a work-item's results go.
typedef struct {
  int m, n;
  REAL alpha, beta;
  __global STORAGE* c;
  long ldc;
  bool split;  // The accumulators are only a part of K, and go to `partials` as they are (see split_k.cl).
  __global REAL* partials;
} Output;

// From the kernel's GEMM_ARGUMENTS, for one product of the batch.
#define PARTIAL_OUTPUT(product, split, partials) \
  { m, n, alpha, beta, c + (product)*stride_c, ldc, split, partials }
#define OUTPUT(product) PARTIAL_OUTPUT(product, false, 0)

// The one formula, for a scalar or any vector.
#define DEFINE_EPILOGUE(name, Type)                                   \
  INLINE Type name(const Output* out, Type accumulator, Type old_c) { \
    Type value = out->alpha * accumulator;                            \
    if (out->beta != 0) value += out->beta * old_c;                   \
    return value;                                                     \
  }

DEFINE_EPILOGUE(epilogue, REAL)

// With beta = 0 the old C is not read, since it may hold NaN.
INLINE void store_element(const Output* out, long row, long column, REAL accumulator) {
  __global STORAGE* c = out->c + row * out->ldc + column;
  if (out->split) {
    out->partials[row * out->n + column] = accumulator;
  } else {
    store(epilogue(out, accumulator, out->beta != 0 ? load(c) : 0), c);
  }
}

#ifdef VECTOR_OF
DEFINE_EPILOGUE(vector_epilogue, Vector)

// VEC neighbours in a row, which all lie in C. With split-K they must be aligned.
INLINE void store_elements(const Output* out, long row, long column, Vector accumulators, bool aligned) {
  __global STORAGE* c = out->c + row * out->ldc + column;
  if (out->split) {
    *(__global Vector*)(out->partials + row * out->n + column) = accumulators;
  } else {
    store_vector(vector_epilogue(out, accumulators, out->beta != 0 ? load_vector(c, aligned) : (Vector)0), c, aligned);
  }
}
#endif
