// fp64 and complex128 on Hopper's tensor cores, which have no wgmma for them. The warps multiply as in mma.cl, but TMA
// fills the ring (see tma_pipeline.cl). So they do not wait for each other, and one work-group with a large block fills
// a compute unit.
//
// The parameters are those of mma.cl.

#define WARPS ((BM / WM) * (BN / WN))
#define TEAM 32
#define SWIZZLE 128
#define FP64_ROWS 16
#define BOXES 0

#include "../lib/split_k.cl"
#include "mma_instruction.cl"
#include "tensor_pack.cl"
#include "tma_pipeline.cl"

INLINE void multiply_stage(Accumulators accumulators, uint tiles, uint warp) {
  UNROLL for (int step = 0; step < STEPS; ++step) {
    Fragments fragments;
    read_fragments(&fragments, tiles, warp, step);
    multiply_fragments(accumulators, &fragments);
  }
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm(GEMM_ARGUMENTS, GRID_ARGUMENTS, int pack_a,
                                                                      int pack_b, int batch, Map maps) {
  DECLARE_RING(ring);
  const Grid grid = OWN_GRID(m, n);
  const uint warp = own_warp();
  const Block first = set_up_pipeline(&grid, maps, ring, warp, A_OPERAND, B_OPERAND, c, batch, ldc, stride_c);

  if (warp >= WARPS) {
    run_producer(&grid, first, ring, maps);
  } else {
    start_consumer(maps);
    PipelineState state = {0, 0};
    EACH_BLOCK(index, &grid) {
      const Block block = block_at(&grid, index);
      Accumulators accumulators;
      clear(accumulators);
      // A warp that lies wholly past the edge of C leaves the tensor cores to the others.
      const bool inside = WHOLE_BLOCKS || (block.row + WARP_ROW(warp) < m && block.column + WARP_COLUMN(warp) < grid.n);
#pragma unroll 1
      for (int left = block.depth; left > 0; left -= BK, advance(&state)) {
        await_phase(FULL(ring, state.stage), state.phase);
        if (inside) multiply_stage(accumulators, ring + state.stage * STAGE_BYTES, warp);
        FENCE_FOR_TMA();
        SYNC_WARP();
        free_stage(ring, state.stage);
      }
      OUTPUT_OF(out, block);
      store_accumulators(&out, accumulators, &block, warp);
    }
  }
}
