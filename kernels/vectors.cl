// Vectors of VEC elements, for a VEC of 2, 4, 8 or 16. Needs common.cl.

#define VECTOR_OF(type) JOIN(type, VEC)
typedef VECTOR_OF(REAL) Vector;

typedef union {
  Vector vector;
  REAL lane[VEC];
} Lanes;

// A vector at any element's address. A processor's compiler makes one instruction of it, which vloadn is not.
typedef struct __attribute__((packed, aligned(sizeof(REAL)))) {
  Vector vector;
} Unaligned;

// `aligned` promises an address that is a multiple of the vector's size. It should be a constant.
INLINE Vector load_reals(__global const REAL* from, bool aligned) {
  return aligned ? *(__global const Vector*)from : ((__global const Unaligned*)from)->vector;
}

INLINE Vector load_vector(__global const STORAGE* from, bool aligned) {
#if defined(PRECISION_fp16)
  return aligned ? VECTOR_OF(vloada_half)(0, from) : VECTOR_OF(vload_half)(0, from);
#elif defined(PRECISION_bf16)
  const VECTOR_OF(ushort) bits = aligned ? *(__global const VECTOR_OF(ushort)*)from : VECTOR_OF(vload)(0, from);
  return VECTOR_OF(as_float)(VECTOR_OF(convert_uint)(bits) << 16);
#else
  return load_reals(from, aligned);
#endif
}

INLINE Vector load_results(__global const Result* from, bool aligned) {
#if NARROW_C
  return load_vector(from, aligned);
#else
  return load_reals(from, aligned);
#endif
}

INLINE void store_results(Vector value, __global Result* to, bool aligned) {
#if NARROW_C && defined(PRECISION_fp16)
  aligned ? VECTOR_OF(vstorea_half)(value, 0, to) : VECTOR_OF(vstore_half)(value, 0, to);
#elif NARROW_C
  const VECTOR_OF(ushort) bits = VECTOR_OF(convert_ushort)(ROUNDED_TO_BF16(VECTOR_OF(as_uint)(value)));
  if (aligned) {
    *(__global VECTOR_OF(ushort)*)to = bits;
  } else {
    VECTOR_OF(vstore)(bits, 0, to);
  }
#else
  if (aligned) {
    *(__global Vector*)to = value;
  } else {
    ((__global Unaligned*)to)->vector = value;
  }
#endif
}

// The first `count` elements, `step` apart, and zeros after them.
INLINE Vector gather(__global const STORAGE* from, long step, int count) {
  Lanes lanes;
  UNROLL for (int i = 0; i < VEC; ++i) lanes.lane[i] = i < count ? load(from + i * step) : 0;
  return lanes.vector;
}
