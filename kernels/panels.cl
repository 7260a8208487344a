// The packed panels of blocked.cl. A panel of B has a line of NR columns for each step of K, except in two cases:
//
//   complex  A step has two lines, B and i B. The micro-kernel multiplies them by the real and the imaginary part of A,
//            so it does real arithmetic only. This is the 1m method of BLIS.
//   int8     Where the processor has a dot product, each 32-bit lane of A and B holds DOT_STEPS steps.
//
// Needs vectors.cl.

#define NR (NV * VEC)
// Elements in a cache line.
#define LINE (64 / (int)sizeof(REAL))
#define STRIP_ROWS (STRIP_PANELS * MR)

// vpdpbusd multiplies unsigned bytes by signed ones, so B is packed with 128 added, and the sums start from what that
// adds too much. Without it the bytes are widened for vpmaddwd, because vpmaddubsw saturates.
#if !defined(PRECISION_int8) || VEC < 4
#define DOT_STEPS 1
#elif defined(__AVX512VNNI__)
#define DOT_STEPS 4
#define ADD_PACKED_PRODUCT(sum, a, b) __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(b), "v"(a))
#elif defined(__AVXVNNI__) && VEC <= 8
#define DOT_STEPS 4
#define ADD_PACKED_PRODUCT(sum, a, b) __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(b), "x"(a))
#elif defined(__AVX512BW__) || (defined(__AVX2__) && VEC <= 8)
#define DOT_STEPS 2
INLINE Vector dot_of_pairs(Vector a, Vector b) {
  Vector sums;
  __asm__("vpmaddwd %2, %1, %0" : "=v"(sums) : "v"(b), "v"(a));
  return sums;
}
#define ADD_PACKED_PRODUCT(sum, a, b) ((sum) += dot_of_pairs(a, b))
#else
#define DOT_STEPS 1
#endif

#if DOT_STEPS == 1
// PoCL makes a fused multiply-add of this form, and something slower of fma() and mad().
#define ADD_PACKED_PRODUCT(sum, a, b) ((sum) += (a) * (b))
#endif

#define PACKED_STEPS(depth) (((depth) + DOT_STEPS - 1) / DOT_STEPS)

// Transposes VEC vectors by taking even and odd lanes apart, once for each bit of VEC.
INLINE void transpose(Vector* square) {
  UNROLL for (int bit = 1; bit < VEC; bit *= 2) {
    Vector next[VEC];
    UNROLL for (int i = 0; i < VEC; ++i) {
      const Lanes pair[2] = {{square[2 * i % VEC]}, {square[2 * i % VEC + 1]}};
#if COMPLEX
      Lanes picked;
      UNROLL for (int j = 0; j < VEC; ++j) picked.lane[j] = pair[2 * j / VEC].lane[2 * j % VEC + 2 * i / VEC];
      next[i] = picked.vector;
#else
      next[i] = i < VEC / 2 ? (Vector)(pair[0].vector.even, pair[1].vector.even)
                            : (Vector)(pair[0].vector.odd, pair[1].vector.odd);
#endif
    }
    UNROLL for (int i = 0; i < VEC; ++i) square[i] = next[i];
  }
}

// Where the vector that starts at this column lies in its panel's first line.
INLINE __global Vector* in_panel(__global Vector* panels, int column, int depth) {
  return panels + (long)(column / NR) * NV * PARTS_OF_REAL * PACKED_STEPS(depth) + column % NR / VEC;
}

// Writes DOT_STEPS vectors of B, from this step on, into their panel.
INLINE void put_steps(const Vector* values, __global Vector* to, int step) {
  Vector line = values[0];
#if DOT_STEPS == 2
  line = (line & 0xffff) | values[1] << 16;
#elif DOT_STEPS == 4
  line = (line + 128) | (values[1] + 128) << 8 | (values[2] + 128) << 16 | (values[3] + 128) << 24;
#elif COMPLEX
  if (CONJ_B) line.odd = -line.odd;
  to[(2 * step + 1) * NV] = CONJ_A ? -times_i_Vector(line) : times_i_Vector(line);
#endif
  to[step / DOT_STEPS * PARTS_OF_REAL * NV] = line;
}

// Packs `count` columns element by element, with zeros after them and after the last step.
INLINE void pack_b_slowly(__global const STORAGE* b, long ldb, int step, int depth, int column, int count,
                          __global Vector* to) {
  for (; step < depth; step += DOT_STEPS) {
    Lanes values[DOT_STEPS];
    UNROLL for (int s = 0; s < DOT_STEPS; ++s) {
      UNROLL for (int i = 0; i < VEC; ++i) values[s].lane[i] =
          i < count && step + s < depth ? B_AT(step + s, column + i) : 0;
    }
    put_steps(&values[0].vector, to, step);
  }
}

// Packs the columns from `first` to `columns`, with zeros up to a whole vector.
INLINE void pack_b(__global const STORAGE* b, long ldb, int depth, int first, int columns, __global Vector* panels) {
  const int whole = columns / VEC * VEC;
  const int deep = TRANS_B ? depth / VEC * VEC : depth / DOT_STEPS * DOT_STEPS;
#if TRANS_B
  for (int column = first; column < whole; column += VEC) {
    __global Vector* to = in_panel(panels, column, depth);
    for (int step = 0; step < deep; step += VEC) {
      Vector square[VEC];
      UNROLL for (int i = 0; i < VEC; ++i) square[i] = load_b_vector(B_PLUS(b, (column + i) * ldb), step, false);
      transpose(square);
      UNROLL for (int i = 0; i < VEC; i += DOT_STEPS) put_steps(&square[i], to, step + i);
    }
  }
#else
  for (int step = 0; step < deep; step += DOT_STEPS) {
    for (int column = first; column < whole; column += VEC) {
      Vector values[DOT_STEPS];
      UNROLL for (int s = 0; s < DOT_STEPS; ++s) {
        PREFETCH(b + (step + s + 4) * ldb + column);
        values[s] = load_vector(b + (step + s) * ldb + column, false);
      }
      put_steps(values, in_panel(panels, column, depth), step);
    }
  }
#endif
  for (int column = deep < depth ? first : whole; column < columns; column += VEC)
    pack_b_slowly(b, ldb, column < whole ? deep : 0, depth, column, columns - column, in_panel(panels, column, depth));
}

// pack_a() packs up to STRIP_ROWS rows, and the last row stands in for those that are missing. packed_row() gives row i
// of the panel that starts at this row, and its steps are PACKED_A_STEP apart.
#if DOT_STEPS == 1

#define PACKED_A_STEP MR

INLINE __global REAL* packed_row(__global REAL* panels, int row, int i, int depth) {
  return panels + (long)row * depth + i;
}

INLINE void pack_a(__global const STORAGE* a, long lda, int depth, int rows, __global REAL* panels) {
  const int whole = TRANS_A ? rows / MR * MR : 0;
  for (int step = 0; whole > 0 && step < depth; ++step) {
    for (int row = 0; row < whole; row += LINE) PREFETCH(a + (step + 8) * lda + row);
    for (int row = 0; row < whole; row += MR) {
      REAL values[MR];
      UNROLL for (int i = 0; i < MR; ++i) values[i] = load(a + step * lda + row + i);
      UNROLL for (int i = 0; i < MR; ++i) panels[(long)row * depth + step * MR + i] = values[i];
    }
  }
  for (int row = whole; row < rows; row += MR) {
    for (int step = 0; step < depth; ++step) {
      UNROLL for (int i = 0; i < MR; ++i) panels[(long)row * depth + step * MR + i] =
          A_AT(min(row + i, rows - 1), step);
    }
  }
}

#else

#define PACKED_A_STEP 1

#if DOT_STEPS == 2
typedef short __attribute__((may_alias)) PackedA;
#else
typedef char PackedA;
#endif

INLINE __global REAL* packed_row(__global REAL* panels, int row, int i, int depth) {
  return panels + (long)(row + i) * PACKED_STEPS(depth);
}

INLINE void pack_a(__global const STORAGE* a, long lda, int depth, int rows, __global REAL* panels) {
  for (int row = 0; row < (rows + MR - 1) / MR * MR; ++row) {
    __global REAL* packed = packed_row(panels, row, 0, depth);
    packed[PACKED_STEPS(depth) - 1] = 0;
    __global PackedA* restrict to = (__global PackedA*)packed;
    for (int step = 0; step < depth; ++step) to[step] = A_AT(min(row, rows - 1), step);
  }
}

#endif

// What takes the 128 in B out again.
INLINE PART start_of_sums(__global const REAL* packed_row, int depth) {
  Vector sums = 0;
  PART total = 0;
#if DOT_STEPS == 4
  int step = 0;
  for (; step + VEC <= PACKED_STEPS(depth); step += VEC)
    ADD_PACKED_PRODUCT(sums, ((__global const Unaligned*)(packed_row + step))->vector, (Vector)0x01010101);
  for (step *= 4; step < depth; ++step) total += ((__global const char*)packed_row)[step];
  UNROLL for (int i = 0; i < VEC; ++i) total += ((Lanes){sums}).lane[i];
#endif
  return -128 * total;
}
