// Quantized weights on Hopper's tensor cores (see quant_runs.cl), in two launches:
//
//   split_rows   writes A as three bf16 planes
//   gemm         multiplies them by the quants
//
// wgmma takes only its A from registers, so the operands are SWAPPED. A warp decodes 16 lines of the weights, and TMA
// fills the ring with the planes.
//
// BM, BN   the block's lines of the weights, and its rows of A
// STAGES   tiles of the planes in local memory
// RUNS     runs in a warp's ring
// SPLIT_K  blocks that share their K (see split_k.cl)
// GROUP_M  rows of blocks that run together, to share the planes in the cache

#define PLANES 3
#define A_IS_DECODED 1
#define SWAPPED 1
#define LINES 16
#define WARPS (BM / 16)
#define TEAM 128

#include "quant_runs.cl"
#include "tma_pipeline.cl"
#include "wgmma_instruction.cl"

// A narrow instruction is no faster than one of 32 columns. The planes' tiles follow each other, so it takes all three.
#define STACKED (WIDTH > BN)
#define TILE_BLOCKS (BK / B_BLOCK)

// An item splits four steps of a row, and puts them in the order in which read_quants() finds the quants.
__kernel void split_rows(int m, int k, __global const float* restrict a, int lda, long stride_a,
                         __global uint* restrict planes) {
  const long step = 4 * get_global_id(0);
  const uint row = get_group_id(1) % m, product = get_group_id(1) / m;
  uint parts[3][2];
  split_four(parts, *(__global const float4*)(a + product * stride_a + (long)row * lda + step));
  UNROLL for (int i = 0; i < 6; ++i) {
    planes[((3L * product + i / 2) * m + row) * (k / 2) + step / 16 * 8 + i % 2 * 4 + step / 4 % 4] =
        parts[i / 2][i % 2];
  }
}

INLINE void start_block(const uint quants[2][4], uint tiles, int first_step) {
  OPEN_PRODUCTS();
  // The small parts come first, so that the tensor core truncates them against a small sum.
  UNROLL for (int i = 0; i < (STACKED ? 2 : 6); ++i) {
    multiply_registers(quants[i % 2], tiles + (STACKED ? 0 : 2 - i / 2) * PLANE_BYTES, first_step + i % 2, i > 0);
  }
  COMMIT_PRODUCTS();
}

INLINE void add_scaled(float accumulators[GROUPS][4][4], const float scales[2]) {
  float sums[(WIDTH + 31) / 32][4][4];
  UNROLL for (int group = 0; 32 * group < WIDTH; ++group) read_accumulators(sums[group], 0, group);
#define SUM_AT(i) sums[(i) / 16][(i) / 4 % 4][(i) % 4]
  UNROLL for (int i = 0; i < BN / 2; ++i) {
    float sum = SUM_AT(i);
    if (STACKED) sum += SUM_AT(STACKED * (BN + i)) + SUM_AT(STACKED * (BN / 2 + i));
    accumulators[i / 16][i / 4 % 4][i % 4] += scales[i % 4 / 2] * sum;
  }
}

// While one warpgroup decodes or adds, the tensor cores work for the others. Unrolled, the loop would take twice the
// registers.
INLINE void multiply_run(float accumulators[GROUPS][4][4], __local const uchar* lines, uint ring,
                         PipelineState* state) {
#pragma unroll 1
  for (int tile = 0; tile < RUN / BK; ++tile, lines += TILE_BLOCKS * BLOCK_BYTES, advance(state)) {
    uint quants[TILE_BLOCKS][2][4];
    UNROLL for (int block = 0; block < TILE_BLOCKS; ++block) read_quants(quants[block], lines, block);
    await_phase(FULL(ring, state->stage), state->phase);
    UNROLL for (int block = 0; block < TILE_BLOCKS; ++block) {
      start_block(quants[block], ring + state->stage * STAGE_BYTES, 2 * block);
      const float scales[2] = {scale_at(OWN_LINE(lines, 0), block), scale_at(OWN_LINE(lines, 1), block)};
      AWAIT_PRODUCTS(0);
      if (block == TILE_BLOCKS - 1) free_stage(ring, state->stage);
      add_scaled(accumulators, scales);
    }
  }
}

// Sums that are not finite are computed again.
INLINE void store_or_sum_plainly(const Output* out, float tiles[4][4], const Block* block, int first_line,
                                 int first_row, __global const float* a, int lda, __global const STORAGE* b, int ldb) {
  const int lane = get_local_id(0) % 32;
  Marks marks = 0;
  UNROLL for (int i = 0; i < 16; ++i) {
    if (!isfinite(tiles[i / 4][i % 4])) marks |= MARK(i % 4 / 2, i / 4 * 2 + i % 2);
  }
  store_tiles(out, tiles, marks, first_line, first_row, 0);
  for (; marks != 0; marks &= marks - 1) {
    const int mark = 31 - clz(marks & -marks);
    const long2 at = convert_long2(in_c(first_line + lane / 4 + mark / 8 * 8, first_row + COLUMN_OF(lane, mark % 8)));
    if (at.x >= out->m || at.y >= out->n) continue;
    const long step = block->first_step;
    store_element(out, at.x, at.y, plain_sum(a + at.x * lda + step, B_PLUS(b, at.y * ldb + step), block->depth));
  }
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm(GEMM_ARGUMENTS, GRID_ARGUMENTS, int batch,
                                                                      __global const ushort* planes, Map maps) {
  DECLARE_ACCUMULATORS();
  DECLARE_RING(ring);
  __local uint4 runs[WARPS][RUNS * RUNS_BYTES / 16];
  const Grid grid = GRID(n, m);
  const Block block = block_at(&grid, get_group_id(0));
  const uint warp = own_warp();
  const int first_line = block.row + 16 * warp;
  const int run_count = warp < WARPS ? block.depth / RUN : 0;
  __local uchar* const own_runs = (__local uchar*)runs[warp % WARPS];
  int offsets[COPIES];
  find_offsets(offsets, n - first_line, ldb);
  __global const BYTE* lines = block_of(b, block.product * stride_b + (long)first_line * ldb + block.first_step);
#define COPY_RUN(run) \
  copy_run(own_runs + (uint)(run) % RUNS * RUNS_BYTES, lines + (run)*RUN_BYTES, offsets, (run) < run_count)
  UNROLL for (int run = 0; run < RUNS - 1; ++run) COPY_RUN(run);
  const Operand rows = {planes, k, (long)m * k, 0};
  const Block first = set_up_pipeline(&grid, maps, ring, warp, rows, rows, c, batch, ldc, stride_c);

  if (warp >= WARPS) {
    run_producer(&grid, first, ring, maps);
  } else {
    start_consumer(maps);
    PipelineState state = {0, 0};
    float accumulators[GROUPS][4][4] = {0};
#pragma unroll 1
    for (int run = 0; run < run_count; ++run) {
      SYNC_WARP();
      COPY_RUN(run + RUNS - 1);
      AWAIT_RUNS(RUNS - 1);
      multiply_run(accumulators, own_runs + (uint)run % RUNS * RUNS_BYTES, ring, &state);
    }
    OUTPUT_OF(out, block);
    SELECT_PRODUCT(block.product);
    UNROLL for (int g = 0; g < GROUPS; ++g) {
      store_or_sum_plainly(&out, accumulators[g], &block, first_line, block.column + 32 * g, a, lda, b, ldb);
    }
  }
}
