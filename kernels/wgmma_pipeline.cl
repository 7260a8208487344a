// The pipeline of the wgmma kernels. A producer warp has TMA fill the ring, and warpgroups of 128 items each multiply
// 64 rows of the block. Each stage has a barrier that says it is full, and one that says it is free again.
//
// With PROMOTES, the tensor core sums only one tile's products, for WIDTH columns at a time. Ordinary additions, which
// round where it truncates, then add those to the block's accumulators. Needs tensor_blocks.cl.

#include "tensor_epilogue.cl"
#include "tma.cl"
#include "wgmma_instruction.cl"

#define WARPS (BM / 16)
#define ITEMS (32 * WARPS + (TRADES_REGISTERS ? 128 : 32))

#define BOX_LINE (32 * (int)sizeof(Result))
#define BOX_BYTES (16 * BOX_LINE)
#define STORES_BOXES (BOXES > 0 && PLAIN_STORES)

// After the ring come the boxes, the drafts of the three maps, and the barriers.
#define DRAFTS(ring) ((ring) + STAGES * STAGE_BYTES + WARPS * BOXES * BOX_BYTES)
#define FULL(ring, stage) (DRAFTS(ring) + 3 * MAP_BYTES + 16 * (stage))
#define FREE(ring, stage) (FULL(ring, stage) + 8)

// A place in the ring, with the parity of the times that it has been round.
typedef struct {
  uint stage;
  uint phase;
} PipelineState;

INLINE void advance(PipelineState* state) {
  if (++state->stage == STAGES) state->stage = 0, state->phase ^= 1;
}

INLINE void load_lines(uint to, Map map, int line, int extent, int step, int product, bool along_k, uint full) {
  if (along_k) load_box(to, map, step, line, product, full);
  UNROLL for (int slab = 0; slab < 256 / BK; ++slab) {
    if (!along_k && slab * BK < extent) load_box(to + slab * SLAB_BYTES, map, line + slab * BK, step, product, full);
  }
}

// A work-group's maps of A, B and C. The planes of a product count as matrices of the batch.
#define OWN_MAP(maps, index) ((maps) + (get_group_id(0) * 3 + (index)) * MAP_BYTES)

INLINE void map_operand(Map maps, uint ring, int index, __global const void* matrix, long ld, long stride, int lines,
                        int k, int batch) {
  const bool along_k = index == 0 ? A_ALONG_K : B_ALONG_K;
  make_map(OWN_MAP(maps, index), DRAFTS(ring) + index * MAP_BYTES, matrix, TILE_ELEMENT_BYTES, along_k ? k : lines,
           along_k ? lines : k, batch * PLANES, ld, stride, SWIZZLE,
           !along_k     ? BK
           : index == 0 ? BM
                        : BN);
}

// Taken from one lane, it is known to be the same in all, so the descriptors can live in uniform registers.
INLINE uint own_warp(void) { return word_of_lane(get_local_id(0) / 32, 0); }

// Warps 0 and 1 must have mapped the operands.
INLINE void finish_setup(Map maps, uint ring, uint warp, __global Result* c, int m, int n, int batch, int ldc,
                         long stride_c) {
  if (warp == 2 && STORES_BOXES) {
    make_map(OWN_MAP(maps, 2), DRAFTS(ring) + 2 * MAP_BYTES, c, sizeof(Result), n, m, batch, ldc, stride_c, BOX_LINE,
             16);
  }
  if (get_local_id(0) == 96) {
    for (int stage = 0; stage < STAGES; ++stage) {
      init_barrier(FULL(ring, stage), 1);
      init_barrier(FREE(ring, stage), WARPS / 4);
    }
    __asm__ volatile("fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cta;" ::: "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// With TRADES_REGISTERS the producer is a whole warpgroup, which gives most of its registers to the two others.
INLINE void run_producer(const Grid* grid, uint ring, Map maps) {
  if (TRADES_REGISTERS) __asm__ volatile("//@setmaxnreg.dec.sync.aligned.u32 40;");
  if (get_local_id(0) != 32 * WARPS) return;
  acquire_map(OWN_MAP(maps, 0));
  acquire_map(OWN_MAP(maps, 1));
  PipelineState state = {0, 1};
  EACH_BLOCK(index, grid) {
    const Block block = block_at(grid, index);
    for (int step = block.first_step; step - block.first_step < block.depth; step += BK, advance(&state)) {
      const uint full = FULL(ring, state.stage);
      await_phase(FREE(ring, state.stage), state.phase);
      arrive_expecting(full, STAGE_BYTES);
      UNROLL for (int plane = 0; plane < PLANES; ++plane) {
        const uint tiles = ring + state.stage * STAGE_BYTES + plane * PLANE_BYTES;
        const int matrix = block.product * PLANES + plane;
        load_lines(tiles, OWN_MAP(maps, 0), block.row, BM, step, matrix, A_ALONG_K, full);
        load_lines(tiles + A_BYTES, OWN_MAP(maps, 1), block.column, BN, step, matrix, B_ALONG_K, full);
      }
    }
  }
}

INLINE void start_consumer(Map maps) {
  if (TRADES_REGISTERS) __asm__ volatile("//@setmaxnreg.inc.sync.aligned.u32 232;");
  if (STORES_BOXES && get_local_id(0) % 32 == 0) acquire_map(OWN_MAP(maps, 2));
}

INLINE void finish_consumer(void) {
  if (get_local_id(0) % 32 == 0) AWAIT_STORES(0);
}

// One item speaks for its warpgroup.
INLINE void free_stage(uint ring, uint stage) {
  if (get_local_id(0) % 128 == 0) arrive(FREE(ring, stage));
}

// The next stage's products can start before these end, unless registers are read or written between them.
#define OVERLAPS (!PROMOTES && !A_IN_REGISTERS)

// A warp's 16 rows of a block, in groups of 32 columns.
typedef REAL Accumulators[BN / 32][4][4];

INLINE void multiply_block(Accumulators accumulators, uint ring, uint warp, int depth, PipelineState* state) {
  UNROLL for (int i = 0; i < BN / 2; ++i) accumulators[i / 16][i / 4 % 4][i % 4] = 0;
  uint previous = 0;
#pragma unroll 1
  for (int left = depth; left > 0; left -= BK, advance(state)) {
    await_phase(FULL(ring, state->stage), state->phase);
    UNROLL for (int column = 0; column < BN; column += WIDTH) {
      start_products(ring + state->stage * STAGE_BYTES, column, warp, PROMOTES ? 0 : depth - left);
      AWAIT_PRODUCTS(OVERLAPS);
      if (OVERLAPS ? left < depth : column + WIDTH == BN) free_stage(ring, OVERLAPS ? previous : state->stage);
      UNROLL for (int group = 0; group < PROMOTES * WIDTH / 32; ++group) {
        REAL sums[4][4];
        read_accumulators(sums, group);
        UNROLL for (int i = 0; i < 16; ++i) accumulators[column / 32 + group][i / 4][i % 4] += sums[i / 4][i % 4];
      }
    }
    previous = state->stage;
  }
  if (OVERLAPS) {
    AWAIT_PRODUCTS(0);
    free_stage(ring, previous);
  }
  UNROLL for (int group = 0; group < !PROMOTES * BN / 32; ++group) read_accumulators(accumulators[group], group);
}

// Stores a warp's accumulators for one group of 32 columns.
INLINE void store_group(const Output* out, REAL accumulators[4][4], const Block* block, uint warp, int group,
                        REAL own_bias, uint ring, Map maps) {
  const int row = block->row + 16 * warp;
  const int column = block->column + 32 * group;
#if STORES_BOXES
  const uint lane = get_local_id(0) % 32;
  const uint box = ring + STAGES * STAGE_BYTES + (warp * BOXES + group % BOXES) * BOX_BYTES;
  finish_tiles(out, accumulators, own_bias);
  if (lane == 0) AWAIT_STORES(BOXES - 1);
  SYNC_WARP();
  UNROLL for (int i = 0; i < 8; ++i) {
    const uint to =
        box + swizzled_in((lane / 4 + i % 2 * 8) * BOX_LINE + (i / 2 * 8 + lane % 4 * 2) * sizeof(Result), BOX_LINE);
    const Pair pair = pair_of(accumulators[i / 2], i % 2);
#if !NARROW_C
    __asm__ volatile("st.shared.v2.b32 [%0], {%1, %2};" ::"r"(to), SUM_REGISTER(pair.x), SUM_REGISTER(pair.y));
#else
    __asm__ volatile("st.shared.b32 [%0], %1;" ::"r"(to), "r"(narrow_pair(pair.x, pair.y)));
#endif
  }
  __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
  SYNC_WARP();
  if (lane == 0) store_box(box, OWN_MAP(maps, 2), column, row, block->product);
#else
  store_tiles(out, accumulators, row, column, own_bias);
#endif
}
