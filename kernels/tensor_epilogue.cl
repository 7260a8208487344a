// What the tensor-core kernels share on the way out. A warp holds 16 x 32 of C as four tiles of 16 x 8. In each, lane L
// has columns 2 (L % 4) and the next, of rows L / 4 and eight further down. Needs epilogue.cl and tensor_blocks.cl.

typedef JOIN(REAL, 2) Pair;

DEFINE_EPILOGUE(pair_epilogue, Pair)

// PLAIN_STORES promises that beta is 0.
#define OUTPUT_OF(name, block)                                                                                   \
  Output name = PARTIAL_OUTPUT(block.product, SPLIT, parts + (block.product * part_count + block.part) * m * n); \
  if (PLAIN_STORES) name.beta = 0

// A lane's two results in one row of a tile, where C is not read.
INLINE Pair finished_pair(const Output* out, const REAL accumulators[4], int half_index) {
  return pair_epilogue(out, (Pair)(accumulators[2 * half_index], accumulators[2 * half_index + 1]), (Pair)0);
}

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
INLINE void exchange(uint* first, uint* second, int bit) {
  const bool upper = get_local_id(0) & bit;
  uint value = upper ? *first : *second;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(bit));
  *first = upper ? value : *first;
  *second = upper ? *second : value;
}

// Four lanes exchange their pairs, so that each stores 16 bytes of one tile.
INLINE void store_aligned(const Output* out, REAL accumulators[4][4], int half_index, int row, int column) {
  uint pairs[4];
  UNROLL for (int j = 0; j < 4; ++j) {
    const Pair pair = finished_pair(out, accumulators[j], half_index);
    pairs[j] = narrow_pair(pair.x, pair.y);
  }
  exchange(&pairs[0], &pairs[1], 1);
  exchange(&pairs[2], &pairs[3], 1);
  exchange(&pairs[0], &pairs[2], 2);
  exchange(&pairs[1], &pairs[3], 2);
  column += get_local_id(0) % 4 * 8;
  if (row < out->m && column < out->n) {
    *(__global uint4*)(out->c + (long)row * out->ldc + column) = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
  }
}

#else

INLINE void store_aligned(const Output* out, REAL accumulators[4][4], int half_index, int row, int column) {
  column += get_local_id(0) % 4 * 2;
  UNROLL for (int j = 0; j < 4; ++j) {
    if (row >= out->m || column + 8 * j >= out->n) continue;
    *(__global Pair*)(out->c + (long)row * out->ldc + column + 8 * j) = finished_pair(out, accumulators[j], half_index);
  }
}

#endif

INLINE void store_tiles(const Output* out, REAL accumulators[4][4], int first_row, int first_column) {
  const int lane = get_local_id(0) % 32;
  UNROLL for (int half_index = 0; half_index < 2; ++half_index) {
    const int row = first_row + lane / 4 + 8 * half_index;
    if (PLAIN_STORES) {
      store_aligned(out, accumulators, half_index, row, first_column);
      continue;
    }
    UNROLL for (int i = 0; i < 8; ++i) {
      const int column = first_column + i / 2 * 8 + lane % 4 * 2 + i % 2;
      if (row < out->m && column < out->n) store_element(out, row, column, accumulators[i / 2][2 * half_index + i % 2]);
    }
  }
}
