// Tensor cores through mma.sync, for NVIDIA GPUs of compute capability 8.0 and later.
//
//                 B  [ BK x BN ]            A warp owns WM x WN of the block. In each step it reads its rows of A and
//   A [ BM x BK ]    [ warp | warp ]  C     columns of B from the ring into registers, 16 at a time, and multiplies
//                    [ warp | warp ]        them as tiles of 16 x 8.
//
// BM, BN     the block's rows and columns
// WM, WN     a warp's rows and columns
// SWIZZLE    bytes in a tile's line, and so the tile's depth BK (see tensor_blocks.cl)
// STAGES     tiles in local memory
// COPY_FIRST start the next copies before a tile's first products, or else after them
// FP64_ROWS  rows of one fp64 instruction: 8, or from compute capability 9.0 on 16
// SPLIT_K    blocks that share their K (see split_k.cl)
// GROUP_M    rows of blocks that run together, to share B in the cache
// RESIDENT   work-groups for each compute unit, which then take block after block; 0 gives each block its own

#define ITEMS (32 * (BM / WM) * (BN / WN))

#include "common.cl"
#include "epilogue.cl"
#include "split_k.cl"
#include "tensor_blocks.cl"
#include "tensor_pack.cl"
// These need the blocks.
#include "async_copy.cl"
#include "tensor_epilogue.cl"

#ifdef PRECISION_fp64

typedef double Register;
#define STEPS (SWIZZLE / 64)

// A sum does not care which steps of K go where, as long as A and B agree. With this order, half a warp covers all
// banks whichever way a tile lies. Wider reads would fill the wrong registers, and moving those stalls the products.
INLINE void read_lines(Register* values, uint tile, uint line, int step, bool is_a, bool along_k) {
  const uint lane = get_local_id(0) % 32;
  UNROLL for (int i = 0; i < 2; ++i) {
    UNROLL for (int j = 0; j < 2; ++j) {
      const uint depth = (lane % 4 * 2 + (lane % 2 ^ j) + 8 * (lane / 2 % 2 ^ step)) % BK;
      const uint address =
          along_k ? tile + (line + 8 * i) * SWIZZLE + swizzled(lane / 4 * SWIZZLE + depth * 8)
                  : tile + (line + 8 * i) / BK * SLAB_BYTES + swizzled(depth * SWIZZLE + (8 * i + lane / 4) % BK * 8);
      __asm__ volatile("ld.shared.f64 %0, [%1];" : "=d"(values[is_a ? i + 2 * j : 2 * i + j]) : "r"(address));
    }
  }
}

INLINE void multiply(REAL* accumulators, const Register* a, const Register* b) {
#if FP64_ROWS == 16
  __asm__(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(accumulators[0]), "+d"(accumulators[1]), "+d"(accumulators[2]), "+d"(accumulators[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
  UNROLL for (int i = 0; i < 4; ++i) {
    __asm__("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(accumulators[i % 2 * 2]), "+d"(accumulators[i % 2 * 2 + 1])
            : "d"(a[i]), "d"(b[i / 2]));
  }
#endif
}

#else

typedef uint Register;
#define STEPS (SWIZZLE / 32)

#if defined(PRECISION_fp16)
#define SHAPE "m16n8k16.row.col.f32.f16.f16.f32"
#elif defined(PRECISION_bf16)
#define SHAPE "m16n8k16.row.col.f32.bf16.bf16.f32"
#elif defined(PRECISION_int8)
#define SHAPE "m16n8k32.row.col.s32.s8.s8.s32"
#elif defined(PRECISION_fp8)
#define SHAPE "m16n8k32.row.col.f32.e4m3.e4m3.f32"
#else
#define SHAPE "m16n8k8.row.col.f32.tf32.tf32.f32"
#endif

#define READ_MATRICES(form, values, address)                                                  \
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                   : "=r"(values[0]), "=r"(values[1]), "=r"(values[2]), "=r"(values[3])       \
                   : "r"(address))

// Reads 16 lines of 32 bytes as four matrices. A's registers count the lines first, and B's the depth.
INLINE void read_lines(Register* values, uint tile, uint line, int step, bool is_a, bool along_k) {
  const uint lane = get_local_id(0) % 32;
  line += (is_a ? lane / 8 % 2 : lane / 16) * 8;
  const uint chunk = 2 * step + (is_a ? lane / 16 : lane / 8 % 2);
  if (along_k) {
    READ_MATRICES("", values, tile + line * SWIZZLE + swizzled(lane % 8 * SWIZZLE + chunk * 16));
  } else {
    READ_MATRICES(".trans", values,
                  tile + swizzled(line / BK * SLAB_BYTES + (chunk * 8 + lane % 8) * SWIZZLE + line % BK * 2));
  }
}

INLINE void multiply(REAL* accumulators, const Register* a, const Register* b) {
  REAL sums[4];
  UNROLL for (int i = 0; i < 4; ++i) sums[i] = PROMOTES ? 0 : accumulators[i];
  __asm__("mma.sync.aligned." SHAPE " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+" SUM_REGISTER(sums[0]), "+" SUM_REGISTER(sums[1]), "+" SUM_REGISTER(sums[2]), "+" SUM_REGISTER(sums[3])
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  UNROLL for (int i = 0; i < 4; ++i) accumulators[i] = PROMOTES ? accumulators[i] + sums[i] : sums[i];
}

#endif

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm(GEMM_ARGUMENTS, GRID_ARGUMENTS, int pack_a,
                                                                      int pack_b) {
  DECLARE_RING(ring);
  START_COPIES(ring, STAGES - 1);
  const uint warp = (uint)get_local_id(0) % ITEMS / 32;
  const int row = warp / (BN / WN) * WM;
  const int column = warp % (BN / WN) * WN;
  uint stage = 0;

  EACH_BLOCK(index, &grid) {
    const Block block = block_at(&grid, index);
    REAL accumulators[WM / 16][WN / 8][4];
    UNROLL for (int i = 0; i < WM * WN / 32; ++i) accumulators[i / (WN / 2)][i % (WN / 2) / 4][i % 4] = 0;

#pragma unroll 1
    for (int left = block.depth; left > 0; left -= BK) {
      AWAIT_COPIES(STAGES - 2);
      barrier(CLK_LOCAL_MEM_FENCE);
      UNROLL for (int step = 0; step < STEPS; ++step) {
        Register a_values[WM / 16][4];
        Register b_values[WN / 16][4];
        UNROLL for (int i = 0; i < WM / 16; ++i)
            read_lines(a_values[i], ring + stage, row + 16 * i, step, true, A_ALONG_K);
        UNROLL for (int j = 0; j < WN / 16; ++j) {
          read_lines(b_values[j], ring + stage + A_BYTES, column + 16 * j, step, false, B_ALONG_K);
        }
        if (COPY_FIRST && step == 0) copy_next(&copies, &grid, ring);
        UNROLL for (int j = 0; j < WN / 8; ++j) {
          UNROLL for (int i = 0; i < WM / 16; ++i)
              multiply(accumulators[i][j], a_values[i], &b_values[j / 2][j % 2 * 2]);
        }
        if (!COPY_FIRST && step == 0) copy_next(&copies, &grid, ring);
      }
      stage = (stage + STAGE_BYTES) % (STAGES * STAGE_BYTES);
    }

    OUTPUT_OF(out, block);
    UNROLL for (int i = 0; i < WM / 16; ++i) {
      UNROLL for (int j = 0; j < WN / 32; ++j) {
        const int first_row = block.row + row + 16 * i;
        const int first_column = block.column + column + 32 * j;
        store_tiles(&out, &accumulators[i][4 * j], first_row, first_column, lane_bias(&out, first_row, first_column));
      }
    }
  }
}
