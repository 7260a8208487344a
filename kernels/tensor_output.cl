// What the tensor-core kernels share on the way out. A warp holds 16 x 32 of C as four tiles of 16 x 8. In each, lane L
// has columns 2 (L % 4) and the next, of rows L / 4 and eight further down. Needs tensor_blocks.cl.

typedef JOIN(REAL, 2) Pair;

typedef struct {
  int m, n;
  REAL alpha, beta;
  __global STORAGE* c;
  int ldc;
  __global REAL* part;  // With SPLIT, the sums go here (see split_k.cl).
} Output;

#define OUTPUT_OF(block) \
  { m, n, alpha, beta, c + block.product *stride_c, ldc, parts + (block.product * part_count + block.part) * m *n }

#if defined(PRECISION_fp16) || defined(PRECISION_bf16)

INLINE uint narrow_pair(float first, float second) {
  uint bits;
#ifdef PRECISION_fp16
  __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(bits) : "f"(first), "f"(second));
#else
  __asm__("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(bits) : "f"(first), "f"(second));
#endif
  return bits;
}

// Of two lanes that differ in `bit`, the lower gives its second value for the upper's first.
INLINE void trade(uint* first, uint* second, int bit) {
  const bool upper = get_local_id(0) & bit;
  uint value = upper ? *first : *second;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(bit));
  *first = upper ? value : *first;
  *second = upper ? *second : value;
}

// Four lanes trade their pairs, so that each stores 16 bytes of one tile.
INLINE void store_aligned(const Output* out, REAL sums[4][4], int half_index, int row, int column) {
  uint pairs[4];
  UNROLL for (int j = 0; j < 4; ++j) {
    pairs[j] = narrow_pair(out->alpha * sums[j][2 * half_index], out->alpha * sums[j][2 * half_index + 1]);
  }
  trade(&pairs[0], &pairs[1], 1);
  trade(&pairs[2], &pairs[3], 1);
  trade(&pairs[0], &pairs[2], 2);
  trade(&pairs[1], &pairs[3], 2);
  column += get_local_id(0) % 4 * 8;
  if (row < out->m && column < out->n) {
    *(__global uint4*)(out->c + (long)row * out->ldc + column) = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
  }
}

#else

INLINE void store_aligned(const Output* out, REAL sums[4][4], int half_index, int row, int column) {
  column += get_local_id(0) % 4 * 2;
  UNROLL for (int j = 0; j < 4; ++j) {
    if (row >= out->m || column + 8 * j >= out->n) continue;
    *(__global Pair*)(out->c + (long)row * out->ldc + column + 8 * j) =
        out->alpha * (Pair)(sums[j][2 * half_index], sums[j][2 * half_index + 1]);
  }
}

#endif

INLINE void store_tiles(const Output* out, REAL sums[4][4], int first_row, int first_column) {
  const int lane = get_local_id(0) % 32;
  UNROLL for (int half_index = 0; half_index < 2; ++half_index) {
    const int row = first_row + lane / 4 + 8 * half_index;
    if (PLAIN_STORES) {
      store_aligned(out, sums, half_index, row, first_column);
      continue;
    }
    UNROLL for (int i = 0; i < 8; ++i) {
      const int column = first_column + i / 2 * 8 + lane % 4 * 2 + i % 2;
      const REAL sum = sums[i / 2][2 * half_index + i % 2];
      if (row >= out->m || column >= out->n) continue;
      if (SPLIT) {
        out->part[(long)row * out->n + column] = sum;
      } else {
        update(out->c + (long)row * out->ldc + column, out->alpha, sum, out->beta);
      }
    }
  }
}
