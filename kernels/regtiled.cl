// For GPUs. A work-group owns a BM x BN block of C, and each item a TM x TN tile of it in registers. Tiles of A and B
// pass through local memory, the next being fetched while this one is multiplied.
//
//                 B  [ BK x BN ]          An item's rows and columns come in runs of VEC, spread over the block, so
//   A [ BM x BK ]    [ x . x . ]          that neighbouring items read neighbouring vectors of local memory.
//                    [ . . . . ]  C       Rows and columns past the edge repeat the last ones and are not stored.
//                    [ x . x . ]          What K leaves over comes first. So the main loop checks no bounds.
//
// BM, BN, BK      the block's rows and columns, and the depth of a tile
// TM, TN          an item's rows and columns
// SLICES          sets of items that share out each tile's depth, and add up their sums at the end
// LANES_X         columns of items among 32 neighbours
// ORDER           the order of the multiply-adds, which sways the compiler's choice of registers
// STAGES          tiles in local memory; more than 2 need ASYNC
// ASYNC           copy with NVIDIA's cp.async (compute capability 8.0), past the registers
// PACK_A, PACK_B  first copy the operand into aligned lines that run across K
// SPLIT_K         work-groups that share a block's K (see split_k.cl)
// GROUP_M         rows of blocks that run together, to share B in the cache

#include "common.cl"
#include "repack.cl"
#include "split_k.cl"
#include "vectors.cl"

#define ITEMS_X (BN / TN)
#define ITEMS_Y (BM / TM)
#define ITEMS (ITEMS_X * ITEMS_Y * SLICES)
#define LANES_Y (ITEMS_Y < 32 / LANES_X ? ITEMS_Y : 32 / LANES_X)
#define STEPS (BK / SLICES)
// Lines that are written across get a vector of padding, which spreads the writes over the banks.
#define A_PITCH (BM + A_ALONG_K * VEC)
#define B_PITCH (BN + B_ALONG_K * VEC)
#define STAGE_SIZE (BK * (A_PITCH + B_PITCH))

// One operand as a work-group sees it. All but `next`, `ld` and `last` are constants once the calls are inlined.
typedef struct {
  __global const STORAGE* next;  // The next tile's first element.
  int ld;
  int last;  // The last of the block's rows of A, or columns of B, that lies in the matrix.
  int extent;
  int pitch;
  bool along_k;
  bool aligned;
} Operand;

// The elements that an item moves at once, and how often it does so for a tile.
#define WIDTH(along_k, aligned) (((along_k) ? !ASYNC : (aligned)) ? VEC : 1)
#define MOVES(extent, along_k, aligned) (((extent)*BK / WIDTH(along_k, aligned) + ITEMS - 1) / ITEMS)

typedef struct {
  bool needed;
  int line;
  int step;
} Move;

INLINE Move move_of(const Operand* x, int number) {
  const uint width = WIDTH(x->along_k, x->aligned);
  const uint run = (x->along_k ? BK : x->extent) / width;
  const uint count = x->extent * BK / width;
  const uint item = (uint)get_local_id(0) % ITEMS;
  const uint index = item + number * ITEMS;
  // In the first form, the compiler sees that an item's moves are a constant distance apart.
  const uint outer = ITEMS % run == 0 ? item / run + number * (ITEMS / run) : index / run;
  const uint inner = (ITEMS % run == 0 ? item : index) % run * width;
  const Move move = {count % ITEMS == 0 || index < count, x->along_k ? outer : inner, x->along_k ? inner : outer};
  return move;
}

// Starts the next tile on its way: into `held`, or with ASYNC straight into local memory.
INLINE void fetch(Operand* x, Lanes* held, __local REAL* tile) {
  const int width = WIDTH(x->along_k, x->aligned);
  UNROLL for (int i = 0; i < MOVES(x->extent, x->along_k, x->aligned); ++i) {
    const Move move = move_of(x, i);
    if (!move.needed) continue;
    __global const STORAGE* from = x->next + (x->along_k ? min(move.line, x->last) * x->ld + move.step
                                                         : move.step * x->ld + min(move.line, x->last / width * width));
#if ASYNC
    const uint to = (uint)(size_t)(tile + move.step * x->pitch + move.line);
    if (width == VEC) {
      asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(to), "l"(from));
    } else {
      asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(sizeof(REAL)));
    }
#else
    if (width == VEC) {
      held[i].vector = load_vector(from, x->aligned);
    } else {
      held[i].lane[0] = load(from);
    }
#endif
  }
  x->next += x->along_k ? BK : BK * (long)x->ld;
}

INLINE void put(const Operand* x, const Lanes* held, __local REAL* tile) {
  UNROLL for (int i = 0; !ASYNC && i < MOVES(x->extent, x->along_k, x->aligned); ++i) {
    const Move move = move_of(x, i);
    __local REAL* to = tile + move.step * x->pitch + move.line;
    if (!move.needed) continue;
    if (x->along_k) {
      UNROLL for (int j = 0; j < VEC; ++j) to[j * x->pitch] = held[i].lane[j];
    } else if (x->aligned) {
      *(__local Vector*)to = held[i].vector;
    } else {
      *to = held[i].lane[0];
    }
  }
}

// Copies the `count` steps from `first` on, and zeros for the rest of a tile.
INLINE void copy_remainder(const Operand* x, int first, int count, __local REAL* tile) {
#pragma unroll 4
  for (uint index = get_local_id(0); index < x->extent * BK; index += ITEMS) {
    const int line = x->along_k ? index / BK : index % x->extent;
    const int step = x->along_k ? index % BK : index / x->extent;
    const long offset = x->along_k ? line * (long)x->ld + first + step : (first + step) * (long)x->ld + line;
    tile[step * x->pitch + line] = step < count && line <= x->last ? load(x->next + offset) : 0;
  }
}

INLINE void read_fragment(Lanes* fragment, int count, __local const REAL* from, int items) {
  UNROLL for (int i = 0; i < count / VEC; ++i) fragment[i].vector = *(__local const Vector*)(from + i * items * VEC);
}

INLINE void multiply(Lanes sums[TM][TN / VEC], const Lanes* a, const Lanes* b) {
  // Bit 0 of ORDER walks columns first. Bit 1 turns round at each end, so that one factor stays in its register.
  const int run = ORDER % 2 ? TM : TN;
  UNROLL for (int outer = 0; outer < TM * TN / run; ++outer) {
    UNROLL for (int place = 0; place < run; ++place) {
      const int inner = ORDER / 2 && outer % 2 ? run - 1 - place : place;
      const int i = ORDER % 2 ? inner : outer;
      const int j = ORDER % 2 ? outer : inner;
      sums[i][j / VEC].lane[j % VEC] += a[i / VEC].lane[i % VEC] * b[j / VEC].lane[j % VEC];
    }
  }
}

#if ASYNC
#define COMMIT_COPIES() asm volatile("cp.async.commit_group;")
#define AWAIT_OLDEST_COPIES() asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory")
#else
#define COMMIT_COPIES()
#define AWAIT_OLDEST_COPIES()
#endif

// Stores a vector of sums that starts in C: into this work-group's part with SPLIT, or else into C itself.
INLINE void emit(Lanes sums, long row, int column, int n, REAL alpha, REAL beta, __global STORAGE* c, int ldc,
                 __global REAL* part) {
  if (C_ALIGNED && SPLIT) {
    *(__global Vector*)(part + row * n + column) = sums.vector;
  } else if (C_ALIGNED) {
    update_vector(c + row * ldc + column, alpha, sums.vector, beta, true);
  } else {
    UNROLL for (int j = 0; j < VEC; ++j) {
      if (column + j < n && SPLIT) part[row * n + column + j] = sums.lane[j];
      if (column + j < n && !SPLIT) update(c + row * ldc + column + j, alpha, sums.lane[j], beta);
    }
  }
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm(GEMM_ARGUMENTS, int part_depth, int group_m,
                                                                      __global const STORAGE* restrict packed_a,
                                                                      __global const STORAGE* restrict packed_b,
                                                                      __global REAL* restrict parts) {
  __local Vector memory[LOCAL_BYTES / sizeof(Vector)];
  __local REAL* const a_tiles = (__local REAL*)memory;
  __local REAL* const b_tiles = a_tiles + BK * A_PITCH;

  if (PACK_A) a = packed_a, lda = (m + 31) / 32 * 32, stride_a = (long)k * lda;
  if (PACK_B) b = packed_b, ldb = (n + 31) / 32 * 32, stride_b = (long)k * ldb;
  SELECT_PRODUCT(get_group_id(2));

  const uint block = get_group_id(0);
  const uint band_size = group_m * ((n + BN - 1) / BN);
  const uint band = block / band_size * group_m;
  const uint band_rows = min((uint)group_m, (m + BM - 1) / BM - band);
  const int first_row = (band + block % band_size % band_rows) * BM;
  const int first_column = block % band_size / band_rows * BN;
  const long first_step = SPLIT ? get_group_id(1) * part_depth : 0;
  const int depth = SPLIT ? min(part_depth, k - (int)first_step) : k;

  Operand from_a = {a + (A_ALONG_K ? (long)first_row * lda + first_step : first_step * lda + first_row),
                    lda,
                    min(m - first_row, BM) - 1,
                    BM,
                    A_PITCH,
                    A_ALONG_K,
                    A_ALIGNED};
  Operand from_b = {b + (B_ALONG_K ? (long)first_column * ldb + first_step : first_step * ldb + first_column),
                    ldb,
                    min(n - first_column, BN) - 1,
                    BN,
                    B_PITCH,
                    B_ALONG_K,
                    B_ALIGNED};
  Lanes held_a[MOVES(BM, A_ALONG_K, A_ALIGNED)];
  Lanes held_b[MOVES(BN, B_ALONG_K, B_ALIGNED)];
#define FETCH(stage) (fetch(&from_a, held_a, a_tiles + (stage)), fetch(&from_b, held_b, b_tiles + (stage)))
#define PUT(stage) (put(&from_a, held_a, a_tiles + (stage)), put(&from_b, held_b, b_tiles + (stage)))

  // Neighbours pair up down a column and those pairs along a row, so that each read of local memory is shared.
  const uint item = get_local_id(0) % (ITEMS_X * ITEMS_Y);
  const uint slice = SLICES > 1 ? get_local_id(0) / (ITEMS_X * ITEMS_Y) : 0;
  const uint lane = item % (LANES_X * LANES_Y);
  const uint patch = item / (LANES_X * LANES_Y);
  const uint pair = LANES_Y > 1 ? 2 : 1;
  const int x = (patch % (ITEMS_X / LANES_X) * LANES_X + lane / pair % LANES_X) * VEC;
  const int y = (patch / (ITEMS_X / LANES_X) * LANES_Y + lane / pair / LANES_X * pair + lane % pair) * VEC;

  Lanes sums[TM][TN / VEC];
  UNROLL for (int i = 0; i < TM; ++i) { UNROLL for (int j = 0; j < TN / VEC; ++j) sums[i][j].vector = 0; }
  Lanes a_values[2][TM / VEC];
  Lanes b_values[2][TN / VEC];
#define READ(stage, step)                                                                                        \
  (read_fragment(a_values[(step) % 2], TM, a_tiles + (stage) + (slice * STEPS + (step)) * A_PITCH + y, ITEMS_Y), \
   read_fragment(b_values[(step) % 2], TN, b_tiles + (stage) + (slice * STEPS + (step)) * B_PITCH + x, ITEMS_X))

  int tiles = (depth + BK - 1) / BK;
  if (depth % BK != 0) {
    copy_remainder(&from_a, depth / BK * BK, depth % BK, a_tiles);
    copy_remainder(&from_b, depth / BK * BK, depth % BK, b_tiles);
  } else {
    FETCH(0);
    PUT(0);
  }
  COMMIT_COPIES();
  UNROLL for (int stage = 1; stage < STAGES - 1; ++stage) {
    if (stage < tiles) FETCH(stage * STAGE_SIZE);
    COMMIT_COPIES();
  }
  AWAIT_OLDEST_COPIES();
  barrier(CLK_LOCAL_MEM_FENCE);
  READ(0, 0);

  int reading = 0;
  int writing = (STAGES - 1) * STAGE_SIZE;
#pragma unroll 1
  for (; tiles > 0; --tiles) {
    if (tiles >= STAGES) FETCH(writing);
    COMMIT_COPIES();
    UNROLL for (int step = 0; step < STEPS - 1; ++step) {
      READ(reading, step + 1);
      multiply(sums, a_values[step % 2], b_values[step % 2]);
    }
    // The last step's values are in registers, and its arithmetic hides the change of tiles.
    PUT(writing);
    AWAIT_OLDEST_COPIES();
    barrier(CLK_LOCAL_MEM_FENCE);
    writing = reading;
    reading = reading == (STAGES - 1) * STAGE_SIZE ? 0 : reading + STAGE_SIZE;
    READ(reading, 0);
    multiply(sums, a_values[1], b_values[1]);
  }

#if SLICES > 1
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  UNROLL for (int i = 0; i < TM; ++i) {
    UNROLL for (int j = 0; j < TN / VEC; ++j) {
      const int row = i / VEC * ITEMS_Y * VEC + y + i % VEC;
      const int column = j * ITEMS_X * VEC + x;
      if (SLICES > 1) {
        memory[((slice * BM + row) * BN + column) / VEC] = sums[i][j].vector;
      } else if (first_row + row < m && first_column + column < n) {
        emit(sums[i][j], first_row + row, first_column + column, n, alpha, beta, c, ldc, OWN_PART(parts));
      }
    }
  }
#if SLICES > 1
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint index = get_local_id(0); index < BM * BN / VEC; index += ITEMS) {
    Lanes total = {memory[index]};
    UNROLL for (int other = 1; other < SLICES; ++other) total.vector += memory[other * BM * BN / VEC + index];
    const int row = first_row + index / (BN / VEC);
    const int column = first_column + index % (BN / VEC) * VEC;
    if (row < m && column < n) emit(total, row, column, n, alpha, beta, c, ldc, OWN_PART(parts));
  }
#endif
}
