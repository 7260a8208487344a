// Hopper's tensor cores through wgmma, which reads A and B straight from local memory and runs in the background.
//
//                 B  [ BK x BN ]            A warpgroup is 128 items, and owns 64 rows of the block, or 128 of a
//   A [ BM x BK ]    [ warpgroup ]  C       very large one. A producer warp has TMA fill the ring (see
//                    [ warpgroup ]          tma_pipeline.cl).
//
// BM, BN    the block's rows and columns
// SWAP      let A and B change places, so that BM counts columns of C, and BN's finer steps count its rows
// SWIZZLE   bytes in a tile's line, and so the tile's depth BK (see tensor_blocks.cl)
// STAGES    tiles in local memory
// PINGPONG  give each of two warpgroups whole blocks, in turns
// BOXES     64 x 32 boxes of C that a warpgroup can leave for TMA; with 0 it stores them itself
// SPLIT_K   blocks that share their K (see split_k.cl)
// STREAM_K  share out the K of the last wave's blocks (see stream_k.cl)
// GROUP_M   rows of blocks that run together, to share B in the cache
// RESIDENT  work-groups for each compute unit, which then take block after block; 0 gives each block its own
//
// In tf32 only the tile of A can lie across K. Where B's would, the two are always SWAPPED.

#include "../lib/split_k.cl"
#include "tensor_pack.cl"
#include "wgmma_pipeline.cl"

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm(GEMM_ARGUMENTS, GRID_ARGUMENTS, int pack_a,
                                                                      int pack_b, int batch, Map maps) {
  DECLARE_ACCUMULATORS();
  DECLARE_RING(ring);
  const Grid grid = OWN_GRID(SWAPPED ? n : m, SWAPPED ? m : n);
  const uint warp = own_warp();
  const Block first = set_up_pipeline(&grid, maps, ring, warp, SWAPPED ? B_OPERAND : A_OPERAND,
                                      SWAPPED ? A_OPERAND : B_OPERAND, c, batch, ldc, stride_c);

  if (warp >= WARPS) {
    run_producer(&grid, first, ring, maps);
  } else {
    start_consumer(maps);
    PipelineState state = {0, 0};
    uint number = 0;
    EACH_BLOCK(index, &grid) {
      const Block block = block_at(&grid, index);
      if (passes_block(number++, block.depth, ring, warp, &state)) continue;
      OUTPUT_OF(out, block);
      REAL biases[STRIPS * GROUPS];
      UNROLL for (int i = 0; i < STRIPS * GROUPS; ++i) {
        biases[i] = lane_bias(&out, block.row + row_of_warp(warp, i / GROUPS), block.column + i % GROUPS * 32);
      }
      Accumulators accumulators;
      multiply_block(accumulators, ring, warp, block.depth, &state);
      UNROLL for (int i = 0; i < STRIPS * GROUPS; ++i) {
        store_group(&out, accumulators[i], 0, &block, warp, i / GROUPS, i % GROUPS, biases[i], ring, maps, &state);
      }
    }
    finish_consumer();
  }
}
