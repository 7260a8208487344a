// Hopper's tensor cores through wgmma, which reads A and B straight from local memory and runs in the background.
//
//                 B  [ BK x BN ]            A warpgroup is 128 items, and owns 64 rows of the block. A producer warp
//   A [ BM x BK ]    [ warpgroup ]  C       has TMA fill the ring. Each stage has a barrier that says it
//                    [ warpgroup ]          is full, and one that says it is free again.
//
// BM, BN    the block's rows and columns
// SWIZZLE   bytes in a tile's line, and so the tile's depth BK (see tensor_blocks.cl)
// STAGES    tiles in local memory
// BOXES     16 x 32 boxes of C that a warp can leave for TMA; with 0 it stores them itself
// SPLIT_K   blocks that share their K (see split_k.cl)
// GROUP_M   rows of blocks that run together, to share B in the cache
// RESIDENT  work-groups for each compute unit, which then take block after block; 0 gives each block its own
//
// The compiler refuses some of these instructions, so they are PTX comments until the manifest's ptx_target takes their
// marks out.

#define WARPS (BM / 16)

#include "common.cl"
#include "epilogue.cl"
#include "repack.cl"
#include "split_k.cl"
#include "tensor_blocks.cl"
// These need the blocks.
#include "tensor_epilogue.cl"
#include "tma.cl"

#define BOX_LINE (32 * (int)sizeof(Result))
#define BOX_BYTES (16 * BOX_LINE)
#define STORES_BOXES (BOXES > 0 && PLAIN_STORES)

// After the ring come the boxes, the drafts of the three maps, and the barriers.
#define DRAFTS(ring) ((ring) + STAGES * STAGE_BYTES + WARPS * BOXES * BOX_BYTES)
#define FULL(ring, stage) (DRAFTS(ring) + 3 * MAP_BYTES + 16 * (stage))
#define FREE(ring, stage) (FULL(ring, stage) + 8)

#define TEXT_(value) #value
#define TEXT(value) TEXT_(value)

// One instruction takes up to 128 accumulators. They are PTX registers with names of their own: sumG_0 to sumG_15 for
// each group G of 32 columns.
#if BN == 32
#define LATER_GROUPS(X)
#elif BN == 64
#define LATER_GROUPS(X) X(1)
#elif BN == 96
#define LATER_GROUPS(X) X(1) X(2)
#elif BN == 128
#define LATER_GROUPS(X) X(1) X(2) X(3)
#elif BN == 160
#define LATER_GROUPS(X) X(1) X(2) X(3) X(4)
#elif BN == 192
#define LATER_GROUPS(X) X(1) X(2) X(3) X(4) X(5)
#elif BN == 224
#define LATER_GROUPS(X) X(1) X(2) X(3) X(4) X(5) X(6)
#elif BN == 256
#define LATER_GROUPS(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#endif
#define EACH_GROUP(X) X(0) LATER_GROUPS(X)
#define LATER_ACCUMULATORS(X, g) \
  X(g, 1)                        \
  X(g, 2) X(g, 3) X(g, 4) X(g, 5) X(g, 6) X(g, 7) X(g, 8) X(g, 9) X(g, 10) X(g, 11) X(g, 12) X(g, 13) X(g, 14) X(g, 15)
#define EACH_ACCUMULATOR(X, g) X(g, 0) LATER_ACCUMULATORS(X, g)

#define DECLARE_GROUP(g) ".reg .f32 sum" #g "_<16>;"
#define LIST_ACCUMULATOR(g, i) ", sum" #g "_" #i
#define LIST_GROUP(g) EACH_ACCUMULATOR(LIST_ACCUMULATOR, g)
#define ALL_ACCUMULATORS "{sum0_0" LATER_ACCUMULATORS(LIST_ACCUMULATOR, 0) LATER_GROUPS(LIST_GROUP) "}"
#define READ_ACCUMULATOR(g, i) __asm__ volatile("mov.f32 %0, sum" #g "_" #i ";" : "=f"(accumulators[i / 4][i % 4]));
#define STORE_GROUP(g) \
  EACH_ACCUMULATOR(READ_ACCUMULATOR, g) store_group(&out, accumulators, &block, warp, g, biases[g], boxes, c_map);

#if defined(PRECISION_tf32)
#define TYPES "k8.f32.tf32.tf32"
#define TRANSPOSES ""
#else
#ifdef PRECISION_fp16
#define TYPES "k16.f32.f16.f16"
#else
#define TYPES "k16.f32.bf16.bf16"
#endif
#define TRANSPOSES ", " TEXT(A_ACROSS_K) ", " TEXT(B_ACROSS_K)
#endif

// Tells the hardware where one step of a tile starts, how far apart its slabs and its eights of lines are, and its
// shuffle. Distances are in 16 bytes.
INLINE ulong descriptor(uint tile, int step, bool along_k) {
  const ulong start = (tile + step * (along_k ? 32 : 16 * SWIZZLE)) / 16 & 0x3fff;
  const ulong slabs = along_k ? 1 : SLAB_BYTES / 16;
  return start | slabs << 16 | (ulong)(8 * SWIZZLE / 16) << 32 | (ulong)(SWIZZLE == 128 ? 1 : 2) << 62;
}

// A place in the ring, with the parity of the times that it has been round.
typedef struct {
  uint stage;
  uint phase;
} PipelineState;

INLINE void advance(PipelineState* state) {
  if (++state->stage == STAGES) state->stage = 0, state->phase ^= 1;
}

INLINE void map_operand(Map map, uint draft, Operand x, int lines, int k, int batch, int extent, bool along_k) {
  make_map(map, draft, x.matrix, sizeof(STORAGE), along_k ? k : lines, along_k ? lines : k, batch, x.ld, x.stride,
           SWIZZLE, along_k ? extent : BK);
}

INLINE void load_lines(uint to, Map map, int line, int extent, int step, int product, bool along_k, uint full) {
  if (along_k) load_box(to, map, step, line, product, full);
  UNROLL for (int slab = 0; slab < 256 / BK; ++slab) {
    if (!along_k && slab * BK < extent) load_box(to + slab * SLAB_BYTES, map, line + slab * BK, step, product, full);
  }
}

INLINE void run_producer(const Grid* grid, uint ring, Map a_map, Map b_map) {
  acquire_map(a_map);
  acquire_map(b_map);
  PipelineState state = {0, 1};
  EACH_BLOCK(index, grid) {
    const Block block = block_at(grid, index);
    for (int step = block.first_step; step - block.first_step < block.depth; step += BK, advance(&state)) {
      const uint tiles = ring + state.stage * STAGE_BYTES;
      const uint full = FULL(ring, state.stage);
      await_phase(FREE(ring, state.stage), state.phase);
      arrive_expecting(full, STAGE_BYTES);
      load_lines(tiles, a_map, block.row, BM, step, block.product, A_ALONG_K, full);
      load_lines(tiles + A_BYTES, b_map, block.column, BN, step, block.product, B_ALONG_K, full);
    }
  }
}

// One item speaks for its warpgroup.
INLINE void free_stage(uint ring, uint stage) {
  if (get_local_id(0) % 128 == 0) arrive(FREE(ring, stage));
}

INLINE void run_main_loop(uint ring, uint warp, int depth, PipelineState* state) {
  uint previous = 0;
#pragma unroll 1
  for (int left = depth; left > 0; left -= BK, advance(state)) {
    const uint tiles = ring + state->stage * STAGE_BYTES;
    await_phase(FULL(ring, state->stage), state->phase);
    __asm__ volatile("//@wgmma.fence.sync.aligned;");
    UNROLL for (int step = 0; step < SWIZZLE / 32; ++step) {
      // A block's first product replaces the accumulators of the block before.
      __asm__ volatile("//@{ .reg .pred adds; setp.ne.b32 adds, %2, 0; wgmma.mma_async.sync.aligned.m64n" TEXT(BN) TYPES
                       " " ALL_ACCUMULATORS ", %0, %1, adds, 1, 1" TRANSPOSES
                       "; }" ::"l"(descriptor(tiles + warp / 4 * 64 * SWIZZLE, step, A_ALONG_K)),
                       "l"(descriptor(tiles + A_BYTES, step, B_ALONG_K)), "r"(step > 0 ? 1 : depth - left));
    }
    __asm__ volatile("//@wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
    if (left < depth) free_stage(ring, previous);
    previous = state->stage;
  }
  __asm__ volatile("//@wgmma.wait_group.sync.aligned 0;" ::: "memory");
  free_stage(ring, previous);
}

// Stores a warp's accumulators for one group of 32 columns.
INLINE void store_group(const Output* out, REAL accumulators[4][4], const Block* block, uint warp, int group,
                        REAL own_bias, uint boxes, Map c_map) {
  const int row = block->row + 16 * warp;
  const int column = block->column + 32 * group;
#if STORES_BOXES
  const uint lane = get_local_id(0) % 32;
  const uint box = boxes + group % BOXES * BOX_BYTES;
  finish_tiles(out, accumulators, own_bias);
  if (lane == 0) AWAIT_STORES(BOXES - 1);
  SYNC_WARP();
  UNROLL for (int i = 0; i < 8; ++i) {
    const uint to =
        box + swizzled_in((lane / 4 + i % 2 * 8) * BOX_LINE + (i / 2 * 8 + lane % 4 * 2) * sizeof(Result), BOX_LINE);
    const Pair pair = pair_of(accumulators[i / 2], i % 2);
#if !NARROW_C
    __asm__ volatile("st.shared.v2.f32 [%0], {%1, %2};" ::"r"(to), "f"(pair.x), "f"(pair.y));
#else
    __asm__ volatile("st.shared.b32 [%0], %1;" ::"r"(to), "r"(narrow_pair(pair.x, pair.y)));
#endif
  }
  __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
  SYNC_WARP();
  if (lane == 0) store_box(box, c_map, column, row, block->product);
#else
  store_tiles(out, accumulators, row, column, own_bias);
#endif
}

__kernel __attribute__((reqd_work_group_size(32 * WARPS + 32, 1, 1))) void gemm(TENSOR_ARGUMENTS, int batch, Map maps) {
  __asm__ volatile(EACH_GROUP(DECLARE_GROUP));
  DECLARE_RING(ring);
  const Grid grid = {m, n, k, blocks, part_count, part_depth, group_m};
  // Taken from one lane, it is known to be the same in all, so the descriptors can live in uniform registers.
  uint warp = get_local_id(0) / 32;
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(warp));
  const bool leads_warp = get_local_id(0) % 32 == 0;

  const Map a_map = maps + get_group_id(0) * 3 * MAP_BYTES;
  const Map b_map = a_map + MAP_BYTES;
  const Map c_map = b_map + MAP_BYTES;
  const uint draft = DRAFTS(ring) + warp * MAP_BYTES;
  if (warp == 0) map_operand(a_map, draft, operand_of(a, lda, stride_a, pack_a, m, k), m, k, batch, BM, A_ALONG_K);
  if (warp == 1) map_operand(b_map, draft, operand_of(b, ldb, stride_b, pack_b, n, k), n, k, batch, BN, B_ALONG_K);
  if (warp == 2 && STORES_BOXES) make_map(c_map, draft, c, sizeof(Result), n, m, batch, ldc, stride_c, BOX_LINE, 16);
  if (warp == 3 && leads_warp) {
    for (int stage = 0; stage < STAGES; ++stage) {
      init_barrier(FULL(ring, stage), 1);
      init_barrier(FREE(ring, stage), WARPS / 4);
    }
    __asm__ volatile("fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cta;" ::: "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp == WARPS) {
    if (leads_warp) run_producer(&grid, ring, a_map, b_map);
  } else {
    if (STORES_BOXES && leads_warp) acquire_map(c_map);
    const uint boxes = ring + STAGES * STAGE_BYTES + warp * BOXES * BOX_BYTES;
    PipelineState state = {0, 0};
    EACH_BLOCK(index, &grid) {
      const Block block = block_at(&grid, index);
      OUTPUT_OF(out, block);
      REAL biases[BN / 32];
      UNROLL for (int g = 0; g < BN / 32; ++g) biases[g] =
          lane_bias(&out, block.row + 16 * warp, block.column + 32 * g);
      run_main_loop(ring, warp, block.depth, &state);
      REAL accumulators[4][4];
      EACH_GROUP(STORE_GROUP)
    }
    if (leads_warp) AWAIT_STORES(0);
  }
}
