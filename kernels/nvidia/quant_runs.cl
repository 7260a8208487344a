// Quantized weights on their way to NVIDIA's tensor cores. A quant is exact in bf16, and an fp32 element of A is
// exactly the sum of three bf16 parts. So a block takes three products, whose sum is scaled and added up outside the
// tensor core.
//
// Each warp copies runs of eight blocks of its LINES lines of B into a ring of its own. The kernel defines LINES.

#pragma once

#include "../lib/common.cl"

// Eight blocks are the fewest that fill whole copies of 16 bytes.
#define RUN (8 * B_BLOCK)
#define RUN_BYTES (8 * BLOCK_BYTES)
#define RUNS_BYTES (LINES * RUN_BYTES)
#define COPIES ((RUNS_BYTES / 16 + 31) / 32)

// Where each of a lane's copies starts, from the warp's first line on. Lines past the edge repeat the last one.
INLINE void find_offsets(int offsets[COPIES], int lines_left, int ldb) {
  UNROLL for (int i = 0; i < COPIES; ++i) {
    const uint place = 16 * (32 * i + get_local_id(0) % 32);
    offsets[i] = min((int)(place / RUN_BYTES), lines_left - 1) * (ldb / RUN * RUN_BYTES) + place % RUN_BYTES;
  }
}

// Starts a run of each line on its way. Each call is one group of copies, even past the end of K.
INLINE void copy_run(__local const uchar* stage, __global const BYTE* from, const int offsets[COPIES], bool exists) {
  const uint lane = get_local_id(0) % 32;
  UNROLL for (int i = 0; i < COPIES; ++i) {
    if (!exists || 32 * i + lane >= RUNS_BYTES / 16) continue;
    __asm__ volatile(
        "cp.async.cg.shared.global.L2::256B [%0], [%1], 16;" ::"r"((uint)(size_t)stage + 16 * (32 * i + lane)),
        "l"(from + offsets[i])
        : "memory");
  }
  __asm__ volatile("cp.async.commit_group;");
}

// Waits for the warp's runs, all but the newest.
#define AWAIT_RUNS(newest) __asm__ volatile("cp.async.wait_group %0; bar.warp.sync -1;" ::"n"(newest) : "memory")

// Takes the leading eight bits off two values, as a pair of bf16 numbers.
INLINE uint take_leading_bits(float* first, float* second) {
  uint pair;
  __asm__("prmt.b32 %0, %1, %2, 0x7632;" : "=r"(pair) : "r"(as_uint(*first)), "r"(as_uint(*second)));
  *first -= as_float(as_uint(*first) & 0xffff0000);
  *second -= as_float(as_uint(*second) & 0xffff0000);
  return pair;
}

// A lane has four neighbouring steps of K, which A and B both pair up as (0, 2) and (1, 3).
INLINE void split_four(uint parts[3][2], float4 four) {
  float values[4] = {four.x, four.y, four.z, four.w};
  UNROLL for (int i = 0; i < 6; ++i) parts[i / 2][i % 2] = take_leading_bits(&values[i % 2], &values[i % 2 + 2]);
}

// Of 16 lines, a lane has one in each half.
#define OWN_LINE(lines, half_index) ((lines) + (8 * (half_index) + (uint)get_local_id(0) % 32 / 4) * RUN_BYTES)

// The four bytes at a place in a run. Every other block's quants start in the middle of a word.
INLINE uint word_at(__local const uchar* line, int place) {
  __local const uint* words = (__local const uint*)(line + place / 4 * 4) + get_local_id(0) % 4;
  return place % 4 == 0 ? words[0] : words[0] >> 16 | words[1] << 16;
}

INLINE uint with_masked_bits(uint base, uint word, uint mask) {
  __asm__("lop3.b32 %0, %1, %2, %0, 0xea;" : "+r"(base) : "r"(word), "r"(mask));
  return base;
}

// The quants in a word's bytes 0 and 2, as bf16 numbers. Seven bits q after the bits of 128 make 128 + q.
INLINE uint quant_pair(uint word, int step) {
#ifdef PRECISION_q4_0
  const uint raised = with_masked_bits(0x43004300, word >> 4 * step, 0x000f000f);
  const uint offset = 0xc308c308;  // -136
#else
  const uint raised = with_masked_bits(0x43004300, word, 0x007f007f);
  const uint offset = with_masked_bits(0xc300c300, word, 0x00800080);  // -128, or -256 with the sign bit
#endif
  uint pair;
  __asm__("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(pair) : "r"(raised), "r"(0x3f803f80), "r"(offset));
  return pair;
}

INLINE float scale_at(__local const uchar* line, int block) {
  float scale;
  __asm__("cvt.f32.f16 %0, %1;" : "=f"(scale) : "h"(*(__local const ushort*)(line + block * BLOCK_BYTES)));
  return scale;
}

// A lane's share of one block of 16 lines, as the A of two steps of the instruction.
INLINE void read_quants(uint quants[2][4], __local const uchar* lines, int block) {
  UNROLL for (int i = 0; i < 4; ++i) {
    const int h = i / 2, step = i % 2;
    const uint word = word_at(OWN_LINE(lines, h), block * BLOCK_BYTES + BYTE_OF(16 * step));
    quants[step][h] = quant_pair(word, step);
    quants[step][h + 2] = quant_pair(word >> 8, step);
  }
}

// The lower parts of an infinity are NaN, so only plain arithmetic can tell what a sum that is not finite should be.
INLINE float plain_sum(__global const float* row, __global const STORAGE* line, int k) {
  float sum = 0;
#pragma unroll 1
  for (int step = 0; step < k && !isnan(sum); ++step) sum += row[step] * load_b(line, step);
  return sum;
}
