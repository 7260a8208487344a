// NVIDIA's mma.sync, with which 32 lanes multiply a tile of 8 x 16. It lets this kernel be timed against `mma`.
//
// The instruction gets B as its first operand, so that eight lanes store neighbouring elements. Lane L then has columns
// L / 4 and eight further on of B and C, and row L / 4 of A. Each of four neighbours holds other steps of K, and two
// rows of C.

#pragma once

#include "../lib/common.cl"

#if defined(PRECISION_fp16)
#define SHAPE "m16n8k16.row.col.f32.f16.f16.f32"
#define SUM "+f"
#elif defined(PRECISION_bf16)
#define SHAPE "m16n8k16.row.col.f32.bf16.bf16.f32"
#define SUM "+f"
#else
#define SHAPE "m16n8k32.row.col.s32.s8.s8.s32"
#define SUM "+r"
#endif

typedef JOIN(REAL, 4) Sums;
typedef uint4 FragmentA;
typedef uint8 FragmentB;

// Each eight lanes name the lines of one square, and every lane gets a word of each of the four.
INLINE uint4 read_squares(__local const uint4* line) {
  uint words[4];
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                   : "r"((uint)(size_t)line)
                   : "memory");
  return (uint4)(words[0], words[1], words[2], words[3]);
}

INLINE FragmentA read_a(__local const uint4* first, uint slab, uint lane) {
  return read_squares(first + lane / 8 * slab + lane % 8);
}

INLINE FragmentB read_b(__local const uint4* first, uint slab, uint lane) {
  first += lane / 16 * slab + lane % 16;
  return (uint8)(read_squares(first), read_squares(first + 2 * slab));
}

INLINE Sums multiply(FragmentA a, FragmentB b, Sums sums) {
  REAL d[4] = {sums.x, sums.y, sums.z, sums.w};
  UNROLL for (int i = 0; i < 2; ++i) {
    const uint4 columns = i == 0 ? b.lo : b.hi;
    const uint2 row = i == 0 ? a.lo : a.hi;
    __asm__("mma.sync.aligned." SHAPE " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : SUM(d[0]), SUM(d[1]), SUM(d[2]), SUM(d[3])
            : "r"(columns.x), "r"(columns.y), "r"(columns.z), "r"(columns.w), "r"(row.x), "r"(row.y));
  }
  return (Sums)(d[0], d[1], d[2], d[3]);
}

INLINE uint2 place_of_sum(uint lane, uint sum) { return (uint2)(lane % 4 * 2 + sum % 2, lane / 4 + sum / 2 * 8); }
