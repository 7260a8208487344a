// Quantized weights through mma.sync, in one launch (see quant_runs.cl).
//
//   [ warp 0 | warp 1 | warp 0 | .. ]  line 0     A work-group owns THIN rows of A and LINES lines of B. Its warps take
//   [ warp 0 | warp 1 | warp 0 | .. ]  line 1     turns at runs of eight blocks, and each has a ring of its own.
//
// THIN    rows of A: 1, 2, 4, or a multiple of 8
// LINES   lines of B, and so columns of C
// WARPS   warps that share K, and add up their accumulators in local memory
// STAGES  runs in a warp's ring

#include "../lib/epilogue.cl"
#include "quant_runs.cl"

// A tile is 16 lines by 8 slots. Lane L has its lines L / 4 and eight further on, and its slots 2 (L % 4) and the next.
// A slot is a row of A. With fewer than 8 rows, the slots hold them for SLOT_BLOCKS neighbouring blocks, so that no two
// lanes split the same elements.
#define SLOTS (THIN < 8 ? 8 : THIN)
#define SLOT_BLOCKS (SLOTS / THIN)

INLINE void multiply(float sums[4], const uint quants[4], const uint part[2]) {
  __asm__(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
      "%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(quants[0]), "r"(quants[1]), "r"(quants[2]), "r"(quants[3]), "r"(part[0]), "r"(part[1]));
}

// A lane's share of one block of each of its slots: two steps of 16, in three parts.
typedef uint Parts[SLOTS / 8][2][3][2];

INLINE void split_block(Parts parts, __global const float* slots[SLOTS / 8], int first_step) {
  UNROLL for (int i = 0; i < SLOTS / 4; ++i) {
    split_four(parts[i / 2][i % 2], *(__global const float4*)(slots[i / 2] + first_step + i % 2 * 16));
  }
}

INLINE void add_block(float tiles[LINES / 16][SLOTS / 8][4], __local const uchar* stage, int block, Parts parts) {
  const int lane = get_local_id(0) % 32;
  UNROLL for (int j = 0; j < LINES / 16; ++j) {
    __local const uchar* lines = stage + 16 * j * RUN_BYTES;
    uint quants[2][4];
    read_quants(quants, lines, block);
    const int scaled =
        THIN < 8 ? block / SLOT_BLOCKS * SLOT_BLOCKS + (lane % 4 * 2 + (THIN == 1) * block % 2) / THIN : block;
    const float scales[2] = {scale_at(OWN_LINE(lines, 0), scaled), scale_at(OWN_LINE(lines, 1), scaled)};
    UNROLL for (int i = 0; i < SLOTS / 8; ++i) {
      float sums[4] = {0};
      // The small parts come first, so that the tensor core truncates them against a small sum.
      UNROLL for (int p = 5; p >= 0; --p) multiply(sums, quants[p % 2], parts[i][p % 2][p / 2]);
      UNROLL for (int e = 0; e < 4; ++e) {
        if (scaled == block && (THIN > 1 || e % 2 == block % 2)) tiles[j][i][e] += scales[e / 2] * sums[e];
      }
    }
  }
}

// Inlined, this would slow the usual path.
__attribute__((noinline)) float rare_sum(__global const float* row, __global const STORAGE* line, int k) {
  return plain_sum(row, line, k);
}

__kernel __attribute__((reqd_work_group_size(32 * WARPS, 1, 1))) void gemm(GEMM_ARGUMENTS) {
  __local uint4 memory[WARPS][STAGES * RUNS_BYTES / 16];
  SELECT_PRODUCT(get_group_id(1));
  const uint thin_groups = (m + THIN - 1) / THIN;
  const int first_row = (uint)get_group_id(0) % thin_groups * THIN;
  const long first_line = (uint)get_group_id(0) / thin_groups * LINES;
  const uint warp = (uint)get_local_id(0) / 32;
  const uint lane = get_local_id(0) % 32;
  __local uchar* const ring = (__local uchar*)memory[warp];

  // Rows and lines past the edge repeat the last ones.
  __global const float* slots[SLOTS / 8];
  UNROLL for (int i = 0; i < SLOTS / 8; ++i) {
    const int slot = 8 * i + lane / 4;
    slots[i] = a + (long)min(first_row + slot % THIN, m - 1) * lda + slot / THIN * B_BLOCK + lane % 4 * 4;
  }
  int offsets[COPIES];
  find_offsets(offsets, n - first_line, ldb);
  __global const BYTE* lines = block_of(b, first_line * ldb);
  const int runs = k / RUN;
#define COPY_RUN(run, stage) copy_run(ring + (stage)*RUNS_BYTES, lines + (run)*RUN_BYTES, offsets, (run) < runs)
  UNROLL for (int i = 0; i < STAGES - 1; ++i) COPY_RUN(warp + i * WARPS, i);

  float tiles[LINES / 16][SLOTS / 8][4] = {0};
  uint stage = 0;
#pragma unroll 1
  for (int run = warp; run < runs; run += WARPS, stage = (stage + 1) % STAGES) {
    COPY_RUN(run + (STAGES - 1) * WARPS, (stage + STAGES - 1) % STAGES);
    Parts parts;
    split_block(parts, slots, run * RUN);
    AWAIT_RUNS(STAGES - 1);
    UNROLL for (int block = 0; block < 8; ++block) {
      if (block > 0 && block % SLOT_BLOCKS == 0) split_block(parts, slots, run * RUN + block * B_BLOCK);
      add_block(tiles, ring + stage * RUNS_BYTES, block, parts);
    }
    __asm__ volatile("bar.warp.sync -1;" ::: "memory");
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < LINES * SLOTS / 32; ++i) {
    const int j = i / (SLOTS / 2), tile = i / 4 % (SLOTS / 8), e = i % 4;
    ((__local float*)ring)[(8 * tile + lane % 4 * 2 + e % 2) * LINES + 16 * j + e / 2 * 8 + lane / 4] =
        tiles[j][tile][e];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const Output out = OUTPUT(get_group_id(1));
  for (uint index = get_local_id(0); index < THIN * LINES; index += 32 * WARPS) {
    const int row = first_row + index / LINES;
    const long column = first_line + index % LINES;
    if (row >= m || column >= n) continue;
    float sum = 0;
    UNROLL for (int i = 0; i < WARPS * SLOTS / THIN; ++i) {
      sum += ((__local const float*)memory[i % WARPS])[i / WARPS * THIN * LINES + index];
    }
    if (!isfinite(sum)) sum = rare_sum(a + (long)row * lda, B_PLUS(b, column * ldb), k);
    store_element(&out, row, column, sum);
  }
}
