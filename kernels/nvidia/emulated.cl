// fp32 on Hopper's tensor cores, in three launches:
//
//   split_planes   writes each operand as a high and a low fp16 plane (see fp16_planes.cl)
//   gemm           computes  low x high + high x low + high x high,  and tests each sum (see plane_guard.cl)
//   fall_back      computes those again that it could not prove accurate (see fall_back.cl)
//
// Quantized weights are decoded as they are split. The parameters are those of wgmma.cl.

#define PROMOTES 1
#define WARPS (BM / 16)

#include "fall_back.cl"
#include "wgmma_pipeline.cl"

// `a` and `b` are the planes.
__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm(GEMM_ARGUMENTS, GRID_ARGUMENTS, GUARD_ARGUMENTS,
                                                                      int batch, Map maps) {
  DECLARE_ACCUMULATORS();
  DECLARE_RING(ring);
  const Grid grid = OWN_GRID(m, n);
  const uint warp = own_warp();
  const Block first = set_up_pipeline(&grid, maps, ring, warp, planes_of(a, m, k, A_ALONG_K),
                                      planes_of(b, n, k, B_ALONG_K), c, batch, ldc, stride_c);

  if (warp >= WARPS) {
    run_producer(&grid, first, ring, maps);
  } else {
    start_consumer(maps);
    PipelineState state = {0, 0};
    const int lane = get_local_id(0) % 32;
    EACH_BLOCK(index, &grid) {
      const Block block = block_at(&grid, index);
      const int row = block.row + 16 * warp;
      // The products hide the loads of the scales, unless a wide block needs all registers.
      Accumulators accumulators;
      if (BN > 128) multiply_block(accumulators, ring, warp, block.depth, &state);
      __global const LineScale* own = SCALES_OF(block.product, block.part, part_count);
      const LineScale row_scale = scale_of_line(own, row + lane % 16, m);
      LineScale column_scales[BN / 32];
      UNROLL for (int g = 0; g < BN / 32; ++g) {
        column_scales[g] = scale_of_line(own + m, block.column + 32 * g + lane, n);
      }
      if (BN <= 128) multiply_block(accumulators, ring, warp, block.depth, &state);
      OUTPUT_OF(out, block);
      UNROLL for (int g = 0; g < BN / 32; ++g) {
        const Marks doubtful =
            guard(accumulators[g], row_scale, column_scales[g], k, DOUBTS_OF(index) + g * BM + 16 * warp);
        store_group(&out, accumulators[g], doubtful, &block, warp, 0, g, lane_bias(&out, row, block.column + 32 * g),
                    ring, maps, &state);
      }
    }
    finish_consumer();
  }
}
