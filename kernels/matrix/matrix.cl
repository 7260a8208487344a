// One kernel for the matrix units of AMD's, Intel's and NVIDIA's GPUs.
//
//                 B  [ BK x BN ]            A sub-group owns WM x WN of the block, as tiles of the instruction's size.
//   A [ BM x BK ]    [ sub | sub ]  C       While it multiplies from local memory, the next BK steps of A and B are on
//                    [ sub | sub ]          their way into registers.
//
// BM, BN      the block's rows and columns
// WM, WN      a sub-group's rows and columns
// LINE_BYTES  bytes of each row of A and column of B in local memory, and so the depth BK
// STAGES      buffers in local memory; a second one saves a barrier
// EARLY       fill the second buffer halfway through the first, which keeps the unit busy but needs more registers
// PAD         chunks between the slabs in local memory (see local_tiles.cl)
// REPACK      pack an operand that lies across K first, or else transpose it on its way into local memory
// SPLIT_K     blocks that share their K (see split_k.cl)
// GROUP_M     rows of blocks that run together, to share B in the cache
//
// MFMA_SIZE and MORE_REGISTERS belong to amd_mfma.cl and intel_xmx.cl.
//
// In one step, LANES items multiply a tile of TILE_M x TILE_N over STEP_CHUNKS chunks of 16 bytes. The manifest knows
// those numbers, and the instruction's file says what each lane holds:
//
// FragmentA, read_a()    its part of A, read from the tile's first chunk on; FragmentB and read_b() likewise
// Sums, multiply()       its part of C, and one step
// place_of_sum()         the row and column of each of its sums
//
// A sum does not care which steps of K go where, as long as A and B agree. So a lane can read a whole chunk, and feed
// it to several instructions.

#define ITEMS (LANES * (BM / WM) * (BN / WN))

#include "../lib/split_k.cl"

#if WMMA
#include "amd_wmma.cl"
#elif MFMA
#include "amd_mfma.cl"
#elif XMX
#include "intel_xmx.cl"
#else
#include "nvidia_mma.cl"
#endif

// An instruction's file may define these otherwise.
#ifndef SUB_GROUP
#define SUB_GROUP ((uint)get_local_id(0) / LANES)
#define LANE ((uint)get_local_id(0) % LANES)
#define A_RUN 1
#define KERNEL_ATTRIBUTES
#endif

#include "local_tiles.cl"
#include "strips.cl"

// A turn multiplies one row of a sub-group's tiles by one step.
#define MIDDLE_TURN ((CHUNKS / STEP_CHUNKS * TILES_DOWN - 1) / 2)

INLINE void fetch_tiles(Stream* rows, Stream* columns, int steps_left) {
  if (steps_left <= 0) return;
  fetch_tile(rows, A_TILE, steps_left);
  fetch_tile(columns, B_TILE, steps_left);
}

INLINE void put_tiles(const Stream* rows, const Stream* columns, __local uint4* stage) {
  put_tile(rows, A_TILE, stage);
  put_tile(columns, B_TILE, stage + CHUNKS * A_SLAB);
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) KERNEL_ATTRIBUTES void gemm(GEMM_ARGUMENTS, GRID_ARGUMENTS,
                                                                                        int pack_a, int pack_b) {
  __local uint4 memory[LOCAL_BYTES / 16];
  const Grid grid = GRID(m, n);
  const Block block = block_at(&grid, get_group_id(0));
  Stream rows, columns;
  start_stream(&rows, A_OPERAND, &block, block.row, m, A_ALONG_K);
  start_stream(&columns, B_OPERAND, &block, block.column, n, B_ALONG_K);
  const uint own_row = SUB_GROUP / (BN / WN) * WM;
  const uint own_column = SUB_GROUP % (BN / WN) * WN;

  Sums sums[TILES_DOWN][TILES_ACROSS];
  UNROLL for (int i = 0; i < TILES_DOWN; ++i) { UNROLL for (int j = 0; j < TILES_ACROSS; ++j) sums[i][j] = 0; }
  // fetch_tiles() would test the depth, which here costs NVIDIA's compiler its best schedule for the loop.
  fetch_tile(&rows, A_TILE, block.depth);
  fetch_tile(&columns, B_TILE, block.depth);
  if (EARLY) {
    put_tiles(&rows, &columns, memory);
    fetch_tiles(&rows, &columns, block.depth - BK);
  }
  uint stage = 0;

#pragma unroll 1
  for (int left = block.depth; left > 0; left -= BK) {
    __local uint4* a_tile = memory + stage * STAGE_CHUNKS;
    __local uint4* b_tile = a_tile + CHUNKS * A_SLAB;
    stage = (stage + 1) % STAGES;
    if (!EARLY) put_tiles(&rows, &columns, a_tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!EARLY) fetch_tiles(&rows, &columns, left - BK);
    UNROLL for (int chunk = 0; chunk < CHUNKS; chunk += STEP_CHUNKS) {
      FragmentB of_b[TILES_ACROSS];
      UNROLL for (int j = 0; j < TILES_ACROSS; ++j) {
        of_b[j] = read_b(b_tile + place_in(B_TILE, own_column + j * TILE_N, chunk), B_SLAB, LANE);
      }
      UNROLL for (int i = 0; i < TILES_DOWN; ++i) {
        const FragmentA of_a = read_a(a_tile + place_in(A_TILE, own_row + i * TILE_M, chunk), A_SLAB, LANE);
        if (EARLY && chunk / STEP_CHUNKS * TILES_DOWN + i == MIDDLE_TURN && left > BK) {
          put_tiles(&rows, &columns, memory + stage * STAGE_CHUNKS);
          fetch_tiles(&rows, &columns, left - 2 * BK);
        }
        UNROLL for (int j = 0; j < TILES_ACROSS; ++j) sums[i][j] = multiply(of_a, of_b[j], sums[i][j]);
      }
    }
    if (STAGES == 1) barrier(CLK_LOCAL_MEM_FENCE);
  }

  // PLAIN_STORES promises that beta is 0 and that K is not split.
  Output out = PARTIAL_OUTPUT(block.product, !PLAIN_STORES && part_count > 1,
                              PARTS + (block.product * part_count + block.part) * m * n);
  if (PLAIN_STORES) out.beta = 0;
  store_strips(&out, sums, (long2)(block.row, block.column) + (long2)(own_row, own_column), (__local REAL*)memory);
}
