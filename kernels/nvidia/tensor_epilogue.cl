// What the tensor-core kernels share on the way out. A warp holds 16 x 32 of C as four tiles of 16 x 8. In each, lane L
// has columns 2 (L % 4) and the next, of rows L / 4 and eight further down. In a complex product, those two are
// the parts of one element.

#pragma once

#include "../lib/split_k.cl"
#include "tensor_blocks.cl"

typedef JOIN(PART, 2) Pair;

// A lane's column j of its eight, and a set of its 16 accumulators, in which MARK is the one in its row i and column j.
#define COLUMN_OF(lane, j) ((j) / 2 * 8 + (lane) % 4 * 2 + (j) % 2)
typedef uint Marks;
#define MARK(i, j) (1u << (8 * (i) + (j)))

// How inline PTX takes an accumulator of 32 bits.
#ifdef PRECISION_int8
#define SUM_REGISTER "r"
#else
#define SUM_REGISTER "f"
#endif

// SWAPPED says that B has taken the role of A, so that the tiles hold the transpose of C. It rules out PLAIN_STORES,
// unless C is narrow.
#ifndef SWAPPED
#define SWAPPED 0
#endif

// The row and the column of C at this place in the tiles.
INLINE int2 in_c(int row, int column) { return SWAPPED ? (int2)(column, row) : (int2)(row, column); }

// PLAIN_STORES promises that beta is 0, that K is not split and that the lines of C are aligned. Where the block
// ends within a group of 32 columns, C seems to end there too.
#define OUTPUT_OF(name, block)                                                             \
  Output name = PARTIAL_OUTPUT(block.product, !PLAIN_STORES && part_count > 1,             \
                               PARTS + (block.product * part_count + block.part) * m * n); \
  if (PLAIN_STORES) name.beta = 0;                                                         \
  if (BN % 32 != 0 && SWAPPED) name.m = min(m - BN, block.column) + BN;                    \
  if (BN % 32 != 0 && !SWAPPED) name.n = min(n - BN, block.column) + BN;                   \
  DIVERT_SEGMENT(name, block)
#if STREAM_K
#define DIVERT_SEGMENT(name, block) \
  if (block.segment_sums != 0) divert(&name, block.segment_sums, block.row, block.column / PARTS_OF_REAL)
#else
#define DIVERT_SEGMENT(name, block)
#endif

// The bias of one of the tiles' rows or columns. A warp can fetch these long before it needs them.
INLINE REAL lane_bias(const Output* out, int first_row, int first_column) {
  const int lane = get_local_id(0) % 32;
  const int2 at = in_c(first_row + lane % 16, first_column + lane);
  return bias_at(out, min(at.x, out->m - 1), min(at.y, out->n - 1));
}

INLINE uint word_of_lane(uint word, int lane) {
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
  return word;
}

// A lane's two results in one row of a tile.
INLINE Pair pair_of(const PART tile[4], int half_index) {
  return (Pair)(tile[2 * half_index], tile[2 * half_index + 1]);
}

#if PLAIN_STORES

#if NARROW_C
// The hardware's tanh is one instruction, and is as exact as a 16-bit result.
INLINE float fast_gate(float x, float z) {
  __asm__("tanh.approx.f32 %0, %0;" : "+f"(z));
  return 0.5f * x * z + 0.5f * x;
}
DEFINE_EPILOGUE(tile_epilogue, REAL, fast_gate)
#else
DEFINE_EPILOGUE(tile_epilogue, REAL, GATE)
#endif

INLINE REAL value_of_lane(REAL value, int lane) {
#ifdef PRECISION_fp64
  return as_double((uint2)(word_of_lane(as_uint2(value).x, lane), word_of_lane(as_uint2(value).y, lane)));
#else
  return JOIN(as_, REAL)(word_of_lane(as_uint(value), lane));
#endif
}

// Turns the accumulators into results, where C is not read.
INLINE void finish_tiles(const Output* out, REAL tiles[4][4], REAL own_bias) {
  const int lane = get_local_id(0) % 32;
  const bool by_row = SWAPPED ? BIAS_N : BIAS_M;
  REAL biases[8];
  UNROLL for (int i = 0; i < 8; ++i) {
    biases[i] = 0;
    if (SWAPPED ? BIAS_M : BIAS_N) biases[i] = value_of_lane(own_bias, COLUMN_OF(lane, i));
    if (by_row && i < 2) biases[i] = value_of_lane(own_bias, lane / 4 + 8 * i);
  }
  UNROLL for (int i = 0; i < 16; ++i) {
    const REAL bias = biases[by_row ? i % 4 / 2 : i / 4 * 2 + i % 2];
    tiles[i / 4][i % 4] = tile_epilogue(out, tiles[i / 4][i % 4], 0, bias);
  }
}

#if NARROW_C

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

// Stores four of the eight 8 x 8 squares. Four lanes exchange their pairs, so that each stores a row of one square.
INLINE void store_aligned(const Output* out, REAL accumulators[4][4], int half_index, int first_row, int first_column) {
  uint pairs[4];
  UNROLL for (int j = 0; j < 4; ++j) {
    const Pair pair =
        SWAPPED ? pair_of(accumulators[2 * half_index + j / 2], j % 2) : pair_of(accumulators[j], half_index);
    pairs[j] = narrow_pair(pair.x, pair.y);
    if (SWAPPED) __asm__ volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(pairs[j]));
  }
  exchange(&pairs[0], &pairs[1], 1);
  exchange(&pairs[2], &pairs[3], 1);
  exchange(&pairs[0], &pairs[2], 2);
  exchange(&pairs[1], &pairs[3], 2);
  const int lane = get_local_id(0) % 32;
  const int2 square = SWAPPED ? (int2)(lane % 2, 2 * half_index + lane / 2 % 2) : (int2)(half_index, lane % 4);
  const int2 at = in_c(first_row + 8 * square.x, first_column + 8 * square.y) + (int2)(lane / 4, 0);
  if (at.x < out->m && at.y < out->n) {
    *(__global uint4*)(out->c + (long)at.x * out->ldc + at.y) = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
  }
}

#else

INLINE void store_aligned(const Output* out, REAL accumulators[4][4], int half_index, int first_row, int first_column) {
  const int lane = get_local_id(0) % 32;
  const int row = first_row + lane / 4 + 8 * half_index;
  const int column = first_column + lane % 4 * 2;
  UNROLL for (int j = 0; j < 4; ++j) {
    if (row >= out->m || column + 8 * j >= out->n) continue;
    *(__global Pair*)(out->c + (long)row * out->ldc + column + 8 * j) = pair_of(accumulators[j], half_index);
  }
}

#endif
#endif

// A segment's sums fill a whole tile, whatever the edges of C.
INLINE void store_segment(const Output* out, PART accumulators[4][4], long first_row, int first_column) {
  const int lane = get_local_id(0) % 32;
  UNROLL for (int i = 0; i < 8; ++i) {
    const long index = (first_row + lane / 4 + i % 2 * 8) * BN + first_column + COLUMN_OF(lane, i / 2 * 2);
    *(__global Pair*)((__global PART*)out->partials + index) = pair_of(accumulators[i / 2], i % 2);
  }
}

// A later launch computes the `pending` elements. Where it needs the old C for that, they are left alone.
INLINE void store_tiles(const Output* out, PART accumulators[4][4], Marks pending, int first_row, int first_column,
                        REAL own_bias) {
  const int lane = get_local_id(0) % 32;
  if (STREAM_K && out->split) {
    store_segment(out, accumulators, first_row, first_column);
    return;
  }
#if PLAIN_STORES
  finish_tiles(out, accumulators, own_bias);
#endif
  UNROLL for (int half_index = 0; half_index < 2; ++half_index) {
    const int row = first_row + lane / 4 + 8 * half_index;
#if PLAIN_STORES
    store_aligned(out, accumulators, half_index, first_row, first_column);
#elif COMPLEX
    UNROLL for (int i = 0; i < 4; ++i) {
      const int column = first_column / 2 + 4 * i + lane % 4;
      if (row < out->m && column < out->n) store_element(out, row, column, pair_of(accumulators[i], half_index));
    }
#else
    UNROLL for (int i = 0; i < 8; ++i) {
      const int2 at = in_c(row, first_column + COLUMN_OF(lane, i));
      if (at.x < out->m && at.y < out->n && !(pending & MARK(half_index, i)))
        store_element(out, at.x, at.y, accumulators[i / 2][2 * half_index + i % 2]);
    }
#endif
  }
}
