// A producer warp has TMA fill the ring, and WARPS consumer warps read it in teams of TEAM items. Each stage has a
// barrier that says it is full, and one that says it is free again. The kernel defines WARPS and TEAM.

#pragma once

#include "tensor_epilogue.cl"
#include "tma.cl"

// With PINGPONG, two teams take turns at the blocks, so that one multiplies while the other stores.
#ifndef PINGPONG
#define PINGPONG 0
#endif
#define BLOCK_WARPS (WARPS / (1 + PINGPONG))
#define ITEMS (32 * WARPS + (TRADES_REGISTERS ? 128 : 32))

// A box of C has 32 columns of a warpgroup's accumulators. TMA moves it in two halves if a block can end within it.
#define BOX_BYTES (64 * 32 * (int)sizeof(Result))
#define BOX_LINE ((SWAPPED ? 64 : 32) * (int)sizeof(Result))
#define BOX_PARTS (BN % 32 == 0 ? 1 : 2)
#define STORES_BOXES (BOXES > 0 && PLAIN_STORES)

// A work-group's maps. TMA fills a line past the edge with zeros several times more slowly than it loads one, so each
// operand has a second map, with a box that ends at the edge. The rest of such a tile keeps whatever it held, which
// reaches only sums that are not stored.
enum { kMapOfA, kMapOfB, kEdgeOfA, kEdgeOfB, kMapOfC, kMaps };
#define OWN_MAP(maps, index) ((maps) + (get_group_id(0) * kMaps + (index)) * MAP_BYTES)

// After the ring come the boxes, the drafts of the maps, and the barriers.
#define DRAFT(ring, index) ((ring) + STAGES * STAGE_BYTES + WARPS / 4 * BOXES * BOX_BYTES + (index)*MAP_BYTES)
#define FULL(ring, stage) (DRAFT(ring, kMaps) + 16 * (stage))
#define FREE(ring, stage) (FULL(ring, stage) + 8)
#define TURN(ring, team) (FULL(ring, STAGES) + 8 * (team))

// A place in the ring, with the parity of the times that it has been round.
typedef struct {
  uint stage;
  uint phase;
  uint box;  // The warpgroup's box that is written next.
} PipelineState;

INLINE void advance(PipelineState* state) {
  if (++state->stage == STAGES) state->stage = 0, state->phase ^= 1;
}

// The lines that TMA loads of a tile with `extent` lines, of which `left` are before the edge.
INLINE int lines_to_load(int left, int extent, bool along_k) {
  return along_k ? min(left, extent) : (min(left, extent) + BK - 1) & -BK;
}

INLINE void load_lines(uint to, Map map, int line, int lines, int step, int product, bool along_k, uint full) {
  if (along_k) load_box(to, map, step, line, product, full);
  UNROLL for (int slab = 0; slab < 256 / BK; ++slab) {
    if (!along_k && slab * BK < lines) load_box(to + slab * SLAB_BYTES, map, line + slab * BK, step, product, full);
  }
}

// The planes of a product count as matrices of the batch.
INLINE void map_operand(const Grid* grid, Map maps, uint ring, uint index, Operand a, Operand b, int batch) {
  const bool is_b = index % 2 == kMapOfB;
  const bool along_k = is_b ? B_ALONG_K : A_ALONG_K;
  const int lines = is_b ? grid->n : grid->m;
  const int box_lines =
      index < kEdgeOfA ? (along_k ? (is_b ? BN : BM) : BK) : along_k * (is_b ? lines % BN : lines % BM);
  if (box_lines == 0 || (A_IS_DECODED && !is_b)) return;
  make_map(OWN_MAP(maps, index), DRAFT(ring, index), is_b ? b.matrix : a.matrix, sizeof(Element),
           along_k ? grid->k : lines, along_k ? lines : grid->k, batch * PLANES, is_b ? b.ld : a.ld,
           is_b ? b.stride : a.stride, SWIZZLE, box_lines);
}

// Taken from one lane, it is known to be the same in all, so the descriptors can live in uniform registers.
INLINE uint own_warp(void) { return word_of_lane(get_local_id(0) / 32, 0); }

// A warp makes each map, and the producer the barriers. `a` and `b` are the operands of the tiles. It gives the
// producer its first block, whose divisions take as long as a map.
INLINE Block set_up_pipeline(const Grid* grid, Map maps, uint ring, uint warp, Operand a, Operand b, __global Result* c,
                             int batch, int ldc, long stride_c) {
  if (warp < kMapOfC) map_operand(grid, maps, ring, warp, a, b, batch);
  if (warp == kMapOfC && STORES_BOXES) {
    const int2 size = in_c(grid->m, grid->n);
    make_map(OWN_MAP(maps, kMapOfC), DRAFT(ring, kMapOfC), c, sizeof(Result), size.y, size.x, batch, ldc, stride_c,
             BOX_LINE, BOX_BYTES / BOX_PARTS / BOX_LINE);
  }
  if (get_local_id(0) == 32 * WARPS) {
    for (int stage = 0; stage < STAGES; ++stage) {
      init_barrier(FULL(ring, stage), 1);
      init_barrier(FREE(ring, stage), 32 * BLOCK_WARPS / TEAM);
    }
    for (int team = 0; team < 2 * PINGPONG; ++team) init_barrier(TURN(ring, team), 1);
    __asm__ volatile("fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cta;" ::: "memory");
  }
  Block block = {0};
  if (warp == WARPS) {
    block = block_at(grid, get_group_id(0));
    __asm__ volatile("" : "+r"(block.row), "+r"(block.column));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return block;
}

// With TRADES_REGISTERS the producer is a whole warpgroup, which gives most of its registers to the two others.
INLINE void run_producer(const Grid* grid, Block block, uint ring, Map maps) {
  if (TRADES_REGISTERS) __asm__ volatile("//@setmaxnreg.dec.sync.aligned.u32 40;");
  if (get_local_id(0) != 32 * WARPS) return;
  acquire_maps(OWN_MAP(maps, 0), kMapOfC);
  PipelineState state = {0, 1};
  for (uint index = get_group_id(0); index < grid->blocks; block = block_at(grid, index += get_num_groups(0))) {
    const int rows = A_IS_DECODED ? 0 : lines_to_load(grid->m - block.row, BM, A_ALONG_K);
    const int columns = lines_to_load(grid->n - block.column, BN, B_ALONG_K);
    const Map of_a = OWN_MAP(maps, A_ALONG_K && rows < BM ? kEdgeOfA : kMapOfA);
    const Map of_b = OWN_MAP(maps, B_ALONG_K && columns < BN ? kEdgeOfB : kMapOfB);
#pragma unroll 1
    for (int step = block.first_step; step - block.first_step < block.depth; step += BK, advance(&state)) {
      const uint full = FULL(ring, state.stage);
      await_phase(FREE(ring, state.stage), state.phase);
      arrive_expecting(full, PLANES * (rows + columns) * SWIZZLE);
      UNROLL for (int plane = 0; plane < PLANES; ++plane) {
        const uint tiles = ring + state.stage * STAGE_BYTES + plane * PLANE_BYTES;
        const int matrix = block.product * PLANES + plane;
        if (!A_IS_DECODED) load_lines(tiles, of_a, block.row, rows, step, matrix, A_ALONG_K, full);
        load_lines(tiles + A_BYTES, of_b, block.column, columns, step, matrix, B_ALONG_K, full);
      }
    }
  }
}

INLINE void start_consumer(Map maps) {
  if (TRADES_REGISTERS) __asm__ volatile("//@setmaxnreg.inc.sync.aligned.u32 232;");
  if (STORES_BOXES && get_local_id(0) % TEAM == 0) acquire_maps(OWN_MAP(maps, kMapOfC), 1);
}

INLINE void finish_consumer(void) {
  if (STORES_BOXES && get_local_id(0) % TEAM == 0) AWAIT_STORES(0);
}

// One item speaks for its team.
INLINE void free_stage(uint ring, uint stage) {
  if (get_local_id(0) % TEAM == 0) arrive(FREE(ring, stage));
}
