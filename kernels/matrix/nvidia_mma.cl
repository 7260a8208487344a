// NVIDIA's mma.sync, with which 32 lanes multiply a tile of 16 x 16 in two halves. It lets this kernel be timed against
// `mma`.
//
// The instruction gets B as its first operand. Lane L then has columns L / 4 and eight further on of B and C, and row
// L / 4 of each half of A. Each of four neighbours holds other steps of K, and two rows of each half of C.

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

typedef JOIN(REAL, 8) Sums;
typedef uint4 FragmentA;
typedef uint4 FragmentB;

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
  return read_squares(first + lane / 8 % 2 * slab + lane / 16 * 8 + lane % 8);
}

INLINE FragmentB read_b(__local const uint4* first, uint slab, uint lane) {
  return read_squares(first + lane / 16 * slab + lane % 16);
}

INLINE JOIN(REAL, 4) multiply_eight_rows(uint2 rows, FragmentB b, JOIN(REAL, 4) sums) {
  REAL d[4] = {sums.x, sums.y, sums.z, sums.w};
  __asm__("mma.sync.aligned." SHAPE " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : SUM(d[0]), SUM(d[1]), SUM(d[2]), SUM(d[3])
          : "r"(b.x), "r"(b.y), "r"(b.z), "r"(b.w), "r"(rows.x), "r"(rows.y));
  return (JOIN(REAL, 4))(d[0], d[1], d[2], d[3]);
}

INLINE Sums multiply(FragmentA a, FragmentB b, Sums sums) {
  return (Sums)(multiply_eight_rows(a.lo, b, sums.lo), multiply_eight_rows(a.hi, b, sums.hi));
}

INLINE uint2 place_of_sum(uint lane, uint sum) {
  return (uint2)(sum / 4 * 8 + lane % 4 * 2 + sum % 2, lane / 4 + sum / 2 % 2 * 8);
}
