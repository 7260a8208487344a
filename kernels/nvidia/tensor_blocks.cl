// What the tensor-core kernels share on the way in: the order of C's blocks, and a ring of STAGES stages in local
// memory, each with a tile of A and one of B.
//
// A tile is lines of SWIZZLE bytes, whose 16-byte chunks are shuffled so that a column of chunks covers all banks:
//
//   along K    a line for each row of A or column of B
//   across K   a line for each step of K, in slabs that are SWIZZLE bytes wide
//
// A kernel that splits its inputs has a pair of tiles for each of PLANES planes. A complex product is a real one
// with twice the columns and twice the steps (see tensor_pack.cl), and all sizes here are those of the real one.

#pragma once

#define TILE_COLUMNS (BN / PARTS_OF_REAL)

#include "../lib/stream_k.cl"

#ifndef PLANES
#define PLANES 1
#endif
// What the tiles hold.
#if PLANES > 1
typedef ushort Element;
#elif COMPLEX
typedef PART Element;
#else
typedef STORAGE Element;
#endif
#define BK (SWIZZLE / (int)sizeof(Element))
#define SLAB_BYTES (BK * SWIZZLE)
// With A_IS_DECODED, the warps fetch A themselves, and the ring has only B.
#ifndef A_IS_DECODED
#define A_IS_DECODED 0
#endif
#define A_BYTES (A_IS_DECODED ? 0 : BM * SWIZZLE)
#define PLANE_BYTES (A_BYTES + BN * SWIZZLE)
#define STAGE_BYTES (PLANES * PLANE_BYTES)

#define GRID_ARGUMENTS int blocks, int part_count, int part_depth, int group_m STREAM_ARGUMENTS

// The shuffle goes by address, so the ring starts at a multiple of its period.
#define DECLARE_RING(name)                \
  __local uint4 memory[LOCAL_BYTES / 16]; \
  const uint name = ((uint)(size_t)memory + 1023) & ~1023u

INLINE uint swizzled_in(uint offset, uint line_bytes) { return offset ^ (offset >> 3 & (line_bytes - 16)); }
INLINE uint swizzled(uint offset) { return swizzled_in(offset, SWIZZLE); }

// All the blocks of a call: for each product and each part of K, C's blocks in bands of `group_m` rows. With STREAM_K
// the whole tiles are followed by a wave of first segments and a wave of second ones, so a work-group gets one stream.
typedef struct {
  int m, n, k, blocks, part_count, part_depth, group_m;
#if STREAM_K
  Streams streams;
  uint wave;  // The work-groups that run at once.
#endif
} Grid;

// From the kernel's arguments. OWN_GRID ends with the work-group's last block, so it has no empty ones.
#define GRID_OF(rows, columns, blocks) \
  rows, PARTS_OF_REAL *(columns), PARTS_OF_REAL *k, blocks, part_count, PARTS_OF_REAL *part_depth, group_m
#if STREAM_K
#define GRID(rows, columns) \
  { GRID_OF(rows, columns, blocks), STREAMS, (blocks - whole_tiles) / 2 }
#define OWN_GRID(rows, columns) own_grid((Grid)GRID(rows, columns))

INLINE Grid own_grid(Grid grid) {
  UNROLL for (int second = 0; second < 2; ++second) {
    if (segment_of(&grid.streams, get_group_id(0), second).slices <= 0) grid.blocks -= grid.wave;
  }
  return grid;
}
#else
#define GRID(rows, columns) \
  { GRID_OF(rows, columns, blocks) }
#define OWN_GRID GRID
#endif

typedef struct {
  long product;
  int part, row, column, first_step, depth;
  __global REAL* segment_sums;  // Null unless it is a segment.
} Block;

INLINE Block tile_at(const Grid* grid, uint index) {
  const uint down = (grid->m + BM - 1) / BM;
  const uint across = (grid->n + BN - 1) / BN;
  const uint layer = index / (down * across);
  const uint2 place = place_in_bands(index % (down * across), down, across, grid->group_m);
  const bool split = !PLAIN_STORES && grid->part_count > 1;
  const int part = split ? layer % grid->part_count : 0;
  const Block block = {split ? layer / grid->part_count : layer,
                       part,
                       place.x * BM,
                       place.y * BN,
                       part * grid->part_depth,
                       min(grid->part_depth, grid->k - part * grid->part_depth)};
  return block;
}

// A segment that does not exist has a depth of 0.
INLINE Block block_at(const Grid* grid, uint index) {
#if STREAM_K
  if (index >= grid->streams.whole_tiles) {
    index -= grid->streams.whole_tiles;
    const Segment segment = segment_of(&grid->streams, index % grid->wave, index >= grid->wave);
    Block block = tile_at(grid, segment.tile);
    block.first_step = segment.first_slice * BK;
    block.depth = min(max(segment.slices, 0) * BK, grid->k - block.first_step);
    block.segment_sums = segment.sums;
    return block;
  }
#endif
  return tile_at(grid, index);
}

// A work-group takes every so many blocks.
#define EACH_BLOCK(index, grid) for (uint index = get_group_id(0); index < (grid)->blocks; index += get_num_groups(0))

typedef struct {
  __global const Element* matrix;
  long ld;
  long stride;
  __global const Element* next;  // The next tile's first element.
} Operand;
