// The wgmma instruction, with which a warpgroup multiplies 64 rows of a stage's A by WIDTH columns of its B. The
// compiler refuses it, so it is a PTX comment until the manifest's ptx_target takes the mark out.

#pragma once

#include "tma_pipeline.cl"

// The strips of 64 rows that a warpgroup owns, and the groups of 32 columns in each.
#define STRIPS (BM / (16 * BLOCK_WARPS))
#define GROUPS ((BN + 31) / 32)

#define TEXT_(value) #value
#define TEXT(value) TEXT_(value)

// One instruction takes up to 128 accumulators. They are PTX registers with names of their own: sumS_G_0 to sumS_G_15
// for each strip S of 64 rows and each group G of 32 columns. The last group may have fewer.
#if WIDTH <= 32
#define EARLIER_GROUPS(X)
#elif WIDTH <= 64
#define EARLIER_GROUPS(X) X(0)
#elif WIDTH <= 96
#define EARLIER_GROUPS(X) X(0) X(1)
#elif WIDTH <= 128
#define EARLIER_GROUPS(X) X(0) X(1) X(2)
#elif WIDTH <= 160
#define EARLIER_GROUPS(X) X(0) X(1) X(2) X(3)
#elif WIDTH <= 192
#define EARLIER_GROUPS(X) X(0) X(1) X(2) X(3) X(4)
#elif WIDTH <= 224
#define EARLIER_GROUPS(X) X(0) X(1) X(2) X(3) X(4) X(5)
#else
#define EARLIER_GROUPS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6)
#endif
enum { last = (WIDTH - 1) / 32 };

// A group's accumulators after its first, for so many columns.
#define LATER_8(X, g) X(g, 1) X(g, 2) X(g, 3)
#define LATER_16(X, g) LATER_8(X, g) X(g, 4) X(g, 5) X(g, 6) X(g, 7)
#define LATER_24(X, g) LATER_16(X, g) X(g, 8) X(g, 9) X(g, 10) X(g, 11)
#define LATER_32(X, g) LATER_24(X, g) X(g, 12) X(g, 13) X(g, 14) X(g, 15)
#if WIDTH % 32 == 8
#define LATER_OF_LAST LATER_8
#elif WIDTH % 32 == 16
#define LATER_OF_LAST LATER_16
#elif WIDTH % 32 == 24
#define LATER_OF_LAST LATER_24
#else
#define LATER_OF_LAST LATER_32
#endif

// The strip S is the assembly's operand %1, which must be a constant. The statement finds it in `kStrip`.
#define IN_STRIP(strip, ...) \
  if (strip == 0) {          \
    enum { kStrip = 0 };     \
    __VA_ARGS__;             \
  } else {                   \
    enum { kStrip = 1 };     \
    __VA_ARGS__;             \
  }
#define NAME(g, i) "sum%1_" #g "_" #i

#define DECLARE_GROUP(g) ".reg ." SUM_TYPE " sum0_" #g "_<16>; .reg ." SUM_TYPE " sum1_" #g "_<16>;"
#define LIST_ACCUMULATOR(g, i) ", " NAME(g, i)
#define LIST_GROUP(g) NAME(g, 0) LATER_32(LIST_ACCUMULATOR, g) ", "
#define ALL_ACCUMULATORS "{" EARLIER_GROUPS(LIST_GROUP) NAME(last, 0) LATER_OF_LAST(LIST_ACCUMULATOR, last) "}"
#define READ_ACCUMULATOR(g, i) \
  if (group == g) __asm__ volatile("mov.b32 %0, " NAME(g, i) ";" : "=" SUM_REGISTER(sums[i / 4][i % 4]) : "n"(kStrip));
#define READ_GROUP(g) READ_ACCUMULATOR(g, 0) LATER_32(READ_ACCUMULATOR, g)

#define DECLARE_ACCUMULATORS() __asm__ volatile(EARLIER_GROUPS(DECLARE_GROUP) DECLARE_GROUP(last))

INLINE void read_accumulators(REAL sums[4][4], int strip, int group) {
  IN_STRIP(strip, EARLIER_GROUPS(READ_GROUP) READ_ACCUMULATOR(last, 0) LATER_OF_LAST(READ_ACCUMULATOR, last))
}

// Only 16-bit tiles can be read across K.
#define SIGNS_AND_TRANSPOSES ", 1, 1, " TEXT(A_ACROSS_K) ", " TEXT(B_ACROSS_K)
#if A_IS_DECODED
#define TYPES "k16.f32.bf16.bf16"
#define FLAGS ", 1, 1, 0"
#elif defined(PRECISION_fp16) || PLANES > 1
#define TYPES "k16.f32.f16.f16"
#define FLAGS SIGNS_AND_TRANSPOSES
#elif defined(PRECISION_bf16)
#define TYPES "k16.f32.bf16.bf16"
#define FLAGS SIGNS_AND_TRANSPOSES
#elif defined(PRECISION_tf32)
#define TYPES "k8.f32.tf32.tf32"
#define FLAGS ", 1, 1"
#elif defined(PRECISION_fp8)
#define TYPES "k32.f32.e4m3.e4m3"
#define FLAGS ", 1, 1"
#elif defined(PRECISION_int8)
#define TYPES "k32.s32.s8.s8"
#define FLAGS ""
#endif

#ifdef PRECISION_int8
#define SUM_TYPE "s32"
#else
#define SUM_TYPE "f32"
#endif

// Tells the hardware where one step of a tile starts, how far apart its slabs and its eights of lines are, and its
// shuffle. Distances are in 16 bytes.
INLINE ulong descriptor(uint tile, int step, bool along_k) {
  const ulong start = (tile + step * (along_k ? 32 : 16 * SWIZZLE)) / 16 & 0x3fff;
  const ulong slabs = along_k ? 1 : SLAB_BYTES / 16;
  return start | slabs << 16 | (ulong)(8 * SWIZZLE / 16) << 32 | (ulong)(SWIZZLE == 128 ? 1 : 2) << 62;
}

#define STEPS (SWIZZLE / 32)
// A tf32 tile of A that lies across K goes through registers.
#ifdef PRECISION_tf32
#define A_IN_REGISTERS A_ACROSS_K
#else
#define A_IN_REGISTERS 0
#endif

// Unless %0 `adds`, the product replaces the accumulators. %2 describes B.
#define WGMMA(a_text)                                                                                  \
  "//@{ .reg .pred adds; setp.ne.b32 adds, %0, 0; wgmma.mma_async.sync.aligned.m64n" TEXT(WIDTH) TYPES \
      " " ALL_ACCUMULATORS ", " a_text ", %2, adds" FLAGS "; }"

// The first of a warp's 16 rows of the block.
INLINE uint row_of_warp(uint warp, int strip) { return 16 * (strip * BLOCK_WARPS + warp % BLOCK_WARPS); }

INLINE void multiply_tiles(uint a_tile, uint b_tile, uint warp, int adds) {
  UNROLL for (int i = 0; i < STEPS * STRIPS; ++i) {
    const int step = i / STRIPS, strip = i % STRIPS;
    const ulong a = descriptor(a_tile + row_of_warp(warp & -4, strip) * SWIZZLE, step, A_ALONG_K);
    const ulong b = descriptor(b_tile, step, B_ALONG_K);
    IN_STRIP(strip, __asm__ volatile(WGMMA("%3")::"r"(step > 0 ? 1 : adds), "n"(kStrip), "l"(b), "l"(a)))
  }
}

// One step of a single strip, for which each lane has four words of A.
INLINE void multiply_registers(const uint a[4], uint b_tile, int step, int adds) {
  __asm__ volatile(WGMMA("{%3, %4, %5, %6}")::"r"(adds), "n"(0), "l"(descriptor(b_tile, step, B_ALONG_K)), "r"(a[0]),
                   "r"(a[1]), "r"(a[2]), "r"(a[3]));
}

// These stand before and after the products that are waited for together.
#define OPEN_PRODUCTS() __asm__ volatile("//@wgmma.fence.sync.aligned;")
#define COMMIT_PRODUCTS() __asm__ volatile("//@wgmma.commit_group.sync.aligned;" ::: "memory")

// Starts the products of a stage's tiles, from this column of the block on. `with_low` asks for the two that have a low
// plane instead.
INLINE void start_products(uint tiles, int column, bool with_low, uint warp, int adds) {
  const uint b_tile = tiles + A_BYTES + column * SWIZZLE;
#if A_IN_REGISTERS
  const uint lane = get_local_id(0) % 32;
  uint a[STEPS][4];
  UNROLL for (int i = 0; i < 4 * STEPS; ++i) {
    const uint row = 16 * warp + lane / 4 + i % 2 * 8;
    const uint place = row / BK * SLAB_BYTES + swizzled((lane % 4 + i % 4 / 2 * 4) * SWIZZLE + row % BK * 4);
    __asm__ volatile("ld.shared.b32 %0, [%1];" : "=r"(a[i / 4][i % 4]) : "r"(tiles + place + i / 4 * 8 * SWIZZLE));
  }
#endif
  OPEN_PRODUCTS();
#if A_IN_REGISTERS
  UNROLL for (int step = 0; step < STEPS; ++step) multiply_registers(a[step], b_tile, step, step > 0 ? 1 : adds);
#else
  if (with_low) multiply_tiles(tiles + PLANE_BYTES, b_tile, warp, adds);
  multiply_tiles(tiles, b_tile + with_low * PLANE_BYTES, warp, with_low ? 1 : adds);
#endif
  COMMIT_PRODUCTS();
}

// Waits for the products that were started, all but the newest.
#define AWAIT_PRODUCTS(newest) __asm__ volatile("//@wgmma.wait_group.sync.aligned %0;" ::"n"(newest) : "memory")
