// For processors. A work-group is one item, which takes whole blocks of C and keeps a tile in vector registers.
//
//                    <------- NC ------->
//               B    | NR | NR | NR | NR |  KC     The item packs KC x NC of B into panels. They stay in its L2
//                                                  cache while every row of the block passes by.
//   A  <- KC ->      +----+----+----+----+
//   MR [______]   C  |tile| -> |    |    |         A tile is MR rows of NV vectors: NR = NV x VEC columns.
//      [______]      |    |    |    |    |
//
// VEC       elements in a vector
// MR, NV    the register tile's rows and vectors
// PACK_A    copy A into panels of MR rows too; that pays where A is transposed
// PACK_B    0 reads B where it lies; that pays where few rows share it
// UNROLL_K  steps of the innermost loop in one pass
// KC, NC    the most depth and columns in a packed block
// TASKS     blocks of C for each compute unit, at least; rows are split to reach it

#include "common.cl"
#include "vectors.cl"
// This needs the vectors.
#include "epilogue.cl"

#define NR (NV * VEC)
// Elements in a cache line.
#define LINE (64 / (int)sizeof(REAL))
#define STRIP_ROWS (STRIP_PANELS * MR)

// OpenCL's prefetch() does nothing on PoCL.
#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address))
#else
#define PREFETCH(address)
#endif

// Transposes VEC vectors by taking even and odd lanes apart, once for each bit of VEC.
INLINE void transpose(Vector* square) {
  UNROLL for (int bit = 1; bit < VEC; bit *= 2) {
    Vector next[VEC];
    UNROLL for (int i = 0; i < VEC / 2; ++i) {
      next[i] = (Vector)(square[2 * i].even, square[2 * i + 1].even);
      next[i + VEC / 2] = (Vector)(square[2 * i].odd, square[2 * i + 1].odd);
    }
    UNROLL for (int i = 0; i < VEC; ++i) square[i] = next[i];
  }
}

// Where the vector that starts at this column lies in its panel's first line.
INLINE __global Vector* in_panel(__global Vector* panels, int column, int depth) {
  return panels + (long)(column / NR) * NV * depth + column % NR / VEC;
}

// Packs the columns from `first` to `columns`, with zeros up to a whole vector.
INLINE void pack_b(__global const STORAGE* b, long ldb, int depth, int first, int columns, __global Vector* panels) {
  const int whole = columns / VEC * VEC;
#if TRANS_B
  for (int column = first; column < whole; column += VEC) {
    __global Vector* to = in_panel(panels, column, depth);
    int step = 0;
    for (; step + VEC <= depth; step += VEC) {
      Vector square[VEC];
      UNROLL for (int i = 0; i < VEC; ++i) square[i] = load_vector(b + (column + i) * ldb + step, false);
      transpose(square);
      UNROLL for (int i = 0; i < VEC; ++i) to[(step + i) * NV] = square[i];
    }
    for (; step < depth; ++step) to[step * NV] = gather(b + column * ldb + step, ldb, VEC);
  }
#else
  for (int step = 0; step < depth; ++step) {
    for (int column = first; column < whole; column += VEC) {
      PREFETCH(b + (step + 4) * ldb + column);
      in_panel(panels, column, depth)[step * NV] = load_vector(b + step * ldb + column, false);
    }
  }
#endif
  for (int step = 0; whole < columns && step < depth; ++step) {
    __global const STORAGE* from = b + (TRANS_B ? whole * ldb + step : step * ldb + whole);
    in_panel(panels, whole, depth)[step * NV] = gather(from, TRANS_B ? ldb : 1, columns - whole);
  }
}

// Packs up to STRIP_ROWS rows into panels of MR. The last row stands in for those that are missing.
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

// The MR rows of A that a row of tiles reads.
typedef struct {
  __global const REAL* row[MR];
  long step;
} Rows;

// The bound is NV, because a compiler may unroll before it has inlined and knows the count.
#define EACH_VECTOR(j, count) UNROLL for (int j = 0; j < NV; ++j) if (j < (count))

// The part of C from (row, column) on.
INLINE Output moved_to(Output out, long row, long column) {
  out.c += row * out.ldc + column;
  if (BIAS_M || BIAS_N) out.bias += BIAS_M ? row : column;
  return out;
}

INLINE void store_tile(const int vectors, Vector accumulators[MR][NV], const Output* out, int rows, int columns) {
  UNROLL for (int i = 0; i < MR; ++i) {
    if (i >= rows) continue;
    if (columns >= vectors * VEC) {
      EACH_VECTOR(j, vectors) store_elements(out, i, j * VEC, accumulators[i][j], false);
    } else {
      Lanes last;
      EACH_VECTOR(j, vectors) last.vector = accumulators[i][j];
      EACH_VECTOR(j, vectors - 1) store_elements(out, i, j * VEC, accumulators[i][j], false);
      for (int j = (vectors - 1) * VEC; j < columns; ++j) store_element(out, i, j, last.lane[j % VEC]);
    }
  }
}

// The micro-kernel: a tile of `vectors` vectors, of which `rows` x `columns` elements lie in C.
INLINE void micro_kernel(const int vectors, int depth, const Rows* a, __global const REAL* b, long b_step, Output out,
                         int rows, int columns) {
  Vector accumulators[MR][NV];
  UNROLL for (int i = 0; i < MR; ++i) {
    EACH_VECTOR(j, vectors) {
      accumulators[i][j] = 0;
      PREFETCH(out.c + i * out.ldc + j * VEC);
    }
  }
#pragma unroll UNROLL_K
  for (long step = 0; step < depth; ++step) {
    Vector line[NV];
    EACH_VECTOR(j, vectors) line[j] = ((__global const Unaligned*)(b + step * b_step))[j].vector;
    UNROLL for (int i = 0; i < MR; ++i) {
      const Vector factor = a->row[i][step * a->step];
      // PoCL makes a fused multiply-add of this form, and something slower of fma() and mad().
      EACH_VECTOR(j, vectors) accumulators[i][j] += factor * line[j];
    }
  }
  store_tile(vectors, accumulators, &out, rows, columns);
}

// One block of C that is no deeper than a packed panel.
INLINE void multiply_block(int rows, int columns, int depth, __global const STORAGE* a, long lda,
                           __global const STORAGE* b, long ldb, Output out, __global Vector* b_panels,
                           __global REAL* a_panels) {
  const int whole = columns / NR * NR;
  const int share = (depth / max(whole / NR, 1) + LINE - 1) / LINE * LINE;
  pack_b(b, ldb, depth, PACK_B ? 0 : whole, columns, b_panels);
  for (int row = 0; row < rows; row += MR) {
    if (PACK_A && row % STRIP_ROWS == 0)
      pack_a(a + (TRANS_A ? row : row * lda), lda, depth, min(STRIP_ROWS, rows - row), a_panels);
    Rows lines;
    lines.step = PACK_A ? MR : TRANS_A ? lda : 1;
    UNROLL for (int i = 0; i < MR; ++i) {
      lines.row[i] = PACK_A ? a_panels + (long)(row % STRIP_ROWS) * depth + i
                            : (__global const REAL*)a + min(row + i, rows - 1) * (TRANS_A ? 1 : lda);
    }
    for (int column = 0; column < whole; column += NR) {
      // Each tile asks for its share of the next rows of A.
      for (int step = column / NR * share; !TRANS_A && step < min(depth, column / NR * share + share); step += LINE) {
        UNROLL for (int i = 0; i < MR; ++i) PREFETCH(a + (row + MR + i) * lda + step);
      }
      __global const REAL* panel =
          PACK_B ? (__global const REAL*)in_panel(b_panels, column, depth) : (__global const REAL*)b + column;
      micro_kernel(NV, depth, &lines, panel, PACK_B ? NR : ldb, moved_to(out, row, column), rows - row, NR);
    }
    // The last panel gets a tile with just as many vectors as it needs.
    UNROLL for (int vectors = 1; vectors <= NV; ++vectors) {
      if (vectors != (columns - whole + VEC - 1) / VEC) continue;
      micro_kernel(vectors, depth, &lines, (__global const REAL*)in_panel(b_panels, whole, depth), NR,
                   moved_to(out, row, whole), rows - row, columns - whole);
    }
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm(GEMM_ARGUMENTS, int batch, int block_rows,
                                                                  int block_columns, int block_depth,
                                                                  __global Vector* b_panels, __global REAL* a_panels) {
  b_panels += get_group_id(0) * block_depth * (long)(block_columns / VEC);
  a_panels += get_group_id(0) * block_depth * (long)(PACK_A * STRIP_ROWS);
  const int down = (m + block_rows - 1) / block_rows;
  const int across = (n + block_columns - 1) / block_columns;
  for (long block = get_group_id(0); block < (long)batch * down * across; block += get_num_groups(0)) {
    const long product = block / down / across;
    const long row = block / across % down * block_rows;
    const long column = block % across * block_columns;
    for (long first = 0; first < k; first += block_depth) {
      Output out = OUTPUT(product);
      if (first > 0) out.beta = 1;
      out.last = first + block_depth >= k;
      multiply_block(min((long)block_rows, m - row), min((long)block_columns, n - column),
                     min((long)block_depth, k - first),
                     a + product * stride_a + (TRANS_A ? first * lda + row : row * lda + first), lda,
                     b + product * stride_b + (TRANS_B ? column * ldb + first : first * ldb + column), ldb,
                     moved_to(out, row, column), b_panels, a_panels);
    }
  }
}
