// The consumers of the wgmma kernels: warpgroups of 128 items, which each multiply one or two strips of 64 rows.
//
// With PROMOTES, the tensor core sums only one tile's products, for WIDTH columns at a time. Ordinary additions, which
// round where it truncates, then add those to the block's accumulators. Products with a low plane are summed apart,
// since they have another scale (see fp16_planes.cl).
//
// The kernel defines WARPS.

#pragma once

#define TEAM 128

#include "tensor_epilogue.cl"
#include "tma_pipeline.cl"
#include "wgmma_instruction.cl"

// The next stage's products can start before these end, unless registers are read or written between them.
#define OVERLAPS (!PROMOTES && !A_IN_REGISTERS)

#define TURNS (BN / WIDTH * PLANES)
#if PLANES > 1
#define WEIGHTED(sum, with_low) (sum) * ((with_low) ? 1 / LOW_SCALE : 1)
#else
#define WEIGHTED(sum, with_low) (sum)
#endif

// A warp's 16 rows of each strip, in groups of 32 columns.
typedef REAL Accumulators[STRIPS * GROUPS][4][4];

INLINE void multiply_block(Accumulators accumulators, uint ring, uint warp, int depth, PipelineState* state) {
  UNROLL for (int i = 0; i < 16 * STRIPS * GROUPS; ++i) accumulators[i / 16][i / 4 % 4][i % 4] = 0;
  uint previous = 0;
#pragma unroll 1
  for (int left = depth; left > 0; left -= BK, advance(state)) {
    await_phase(FULL(ring, state->stage), state->phase);
    UNROLL for (int turn = 0; turn < TURNS; ++turn) {
      const int column = turn / PLANES * WIDTH;
      const bool with_low = turn % PLANES < PLANES - 1;
      start_products(ring + state->stage * STAGE_BYTES, column, with_low, warp, PROMOTES ? 0 : depth - left);
      AWAIT_PRODUCTS(OVERLAPS);
      if (OVERLAPS ? left < depth : turn == TURNS - 1) free_stage(ring, OVERLAPS ? previous : state->stage);
      UNROLL for (int group = 0; group < PROMOTES * WIDTH / 32; ++group) {
        REAL sums[4][4];
        read_accumulators(sums, 0, group);
        UNROLL for (int i = 0; i < 16; ++i) {
          accumulators[column / 32 + group][i / 4][i % 4] += WEIGHTED(sums[i / 4][i % 4], with_low);
        }
      }
    }
    previous = state->stage;
  }
  if (PINGPONG && get_local_id(0) % TEAM == 0) arrive(TURN(ring, 1 - warp / 4));
  if (OVERLAPS) {
    AWAIT_PRODUCTS(0);
    free_stage(ring, previous);
  }
  UNROLL for (int i = 0; i < !PROMOTES * STRIPS * GROUPS; ++i)
      read_accumulators(accumulators[i], i / GROUPS, i % GROUPS);
}

// With PINGPONG, either steps over the tiles of a block that is the other team's, or waits for this team's turn.
INLINE bool passes_block(uint number, int depth, uint ring, uint warp, PipelineState* state) {
  if (!PINGPONG) return false;
  if (number % 2 == warp / 4) {
    if (number > 0) await_phase(TURN(ring, warp / 4), (number - 1) / 2 % 2);
    return false;
  }
  const uint end = state->stage + (depth - 1) / BK + 1;
  state->stage = end % STAGES;
  state->phase ^= end / STAGES % 2;
  return true;
}

#if STORES_BOXES
// The warp has 16 rows of the box, or 16 columns if the operands are SWAPPED.
INLINE void write_to_box(uint box, REAL tiles[4][4], uint warp) {
  const uint lane = get_local_id(0) % 32;
#if NARROW_C
  UNROLL for (int h = 0; h < 2; ++h) {
    uint words[4];
    UNROLL for (int i = 0; i < 4; ++i) {
      const Pair pair = pair_of(tiles[2 * h + i / 2], i % 2);
      words[i] = narrow_pair(pair.x, pair.y);
    }
    // Each eight lanes name the lines of one square of 8 x 8.
    const int2 at = in_c(warp % 4 * 16 + lane / 8 % 2 * 8, 16 * h + lane / 16 * 8) + (int2)(lane % 8, 0);
    const uint to = box + swizzled_in(at.x * BOX_LINE + at.y * sizeof(Result), BOX_LINE);
#define STORE_SQUARES(form)                                                                                 \
  __asm__ volatile("//@stmatrix.sync.aligned.m8n8.x4" form ".shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to), \
                   "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]))
    if (SWAPPED) STORE_SQUARES(".trans");
    if (!SWAPPED) STORE_SQUARES("");
  }
#else
  UNROLL for (int i = 0; i < 8; ++i) {
    const uint row = warp % 4 * 16 + lane / 4 + i % 2 * 8;
    const uint to = box + swizzled_in(row * BOX_LINE + COLUMN_OF(lane, i / 2 * 2) * sizeof(Result), BOX_LINE);
    const Pair pair = pair_of(tiles[i / 2], i % 2);
    __asm__ volatile("st.shared.v2.b32 [%0], {%1, %2};" ::"r"(to), SUM_REGISTER(pair.x), SUM_REGISTER(pair.y));
  }
#endif
}
#endif

// Stores a warp's accumulators for one group of 32 columns, as store_tiles() does.
INLINE void store_group(const Output* out, REAL accumulators[4][4], Marks pending, const Block* block, uint warp,
                        int strip, int group, REAL own_bias, uint ring, Map maps, PipelineState* state) {
  const int row = block->row + row_of_warp(warp, strip);
  const int column = block->column + 32 * group;
#if STORES_BOXES
  if (STREAM_K && out->split) {
    store_segment(out, accumulators, row, column);
    return;
  }
  const bool leads = get_local_id(0) % TEAM == 0;
  const uint box = ring + STAGES * STAGE_BYTES + (warp / 4 * BOXES + state->box++ % BOXES) * BOX_BYTES;
  finish_tiles(out, accumulators, own_bias);
  if (leads) AWAIT_STORES(BOXES - 1);
  SYNC_WARPGROUP(warp);
  write_to_box(box, accumulators, warp);
  FENCE_FOR_TMA();
  SYNC_WARPGROUP(warp);
  if (!leads) return;
  UNROLL for (int part = 0; part < BOX_PARTS && 32 * group + 16 * part < BN; ++part) {
    const int2 at = in_c(row, column + 16 * part);
    store_box(box + part * BOX_BYTES / 2, OWN_MAP(maps, kMapOfC), at.y, at.x, block->product);
  }
  COMMIT_STORES();
#else
  store_tiles(out, accumulators, pending, row, column, own_bias);
#endif
}
