// Models of the matrix instructions in plain OpenCL C, under the names by which matrix.cl calls them. Each item puts
// its registers into the buffer `exchange`, which the test passes down to multiply(). The barriers here fence only
// global memory, so that they hide no race in the kernel's local memory from Oclgrind.
//
// The layouts say in which lane, and at which place in its registers, an element lies. They follow AMD's Matrix
// Instruction Calculator and the text of cl_intel_subgroup_matrix_multiply_accumulate.

#if WMMA == 3
// Both halves of the lanes must hold A and B, so both are read.
#define A_PLACE(i, j, k) (int2)(i + j % 2 * 16, k)
#define B_PLACE(i, j, k) (int2)(j + i % 2 * 16, k)
#define D_PLACE(i, j) (int2)(16 * i % 32 + j, i / 2)
#elif WMMA == 4
#define LINE_PLACE(line, k) \
  (input == kInt8 ? (int2)(16 * (k / 8) + line, k % 8) : (int2)(16 * (k / 4 % 2) + line, 4 * (k / 8) + k % 4))
#define A_PLACE(i, j, k) LINE_PLACE(i, k)
#define B_PLACE(i, j, k) LINE_PLACE(j, k)
#define D_PLACE(i, j) (int2)(16 * (i / 8) + j, i % 8)
#elif MFMA
#define LINE_PLACE(line, k) (int2)(rows * (k / (rows * depth / 64)) + line, k % (rows * depth / 64))
#define A_PLACE(i, j, k) LINE_PLACE(i, k)
#define B_PLACE(i, j, k) LINE_PLACE(j, k)
#define D_PLACE(i, j) \
  (rows == 16 ? (int2)(16 * (i / 4) + j, i % 4) : (int2)(32 * (i / 4) % 64 + j, 4 * (i / 8) + i % 4))
#elif XMX
#define A_PLACE(i, j, k) (int2)(k / (depth / lanes), i * (depth / lanes) + k % (depth / lanes))
#define B_PLACE(i, j, k) (int2)(j, k)
#define D_PLACE(i, j) (int2)(j, i)
#endif

typedef enum { kFp16, kBf16, kInt8, kUint8 } ModelInput;

typedef struct {
  uint8 a, b;
  REAL d[16];
} ModelRegisters;

REAL model_element(__global const uint8* registers, int place, ModelInput input) {
  if (input == kFp16) return vload_half(place, (__global const half*)registers);
  if (input == kBf16) return as_float((uint)((__global const ushort*)registers)[place] << 16);
  return input == kInt8 ? ((__global const char*)registers)[place] : ((__global const uchar*)registers)[place];
}

// The items share the elements of D in an order that has nothing to do with its layout.
void model_product(__global ModelRegisters* exchange, int lanes, int rows, int columns, int depth, ModelInput input) {
  __global ModelRegisters* sub_group = exchange + get_global_id(0) / lanes * lanes;
  for (int element = get_global_id(0) % lanes; element < rows * columns; element += lanes) {
    const int i = element / columns, j = element % columns;
    REAL sum = 0;
    for (int k = 0; k < depth; ++k) {
      const int2 a = A_PLACE(i, j, k), b = B_PLACE(i, j, k);
      sum += model_element(&sub_group[a.x].a, a.y, input) * model_element(&sub_group[b.x].b, b.y, input);
    }
    const int2 d = D_PLACE(i, j);
    sub_group[d.x].d[d.y] += sum;
  }
}

#define MODEL(lanes, rows, columns, depth, input, A, B, D, of_a, of_b, of_d) \
  ({                                                                         \
    __global ModelRegisters* own = exchange + get_global_id(0);              \
    *(__global A*)&own->a = of_a;                                            \
    *(__global B*)&own->b = of_b;                                            \
    *(__global D*)own->d = of_d;                                             \
    barrier(CLK_GLOBAL_MEM_FENCE);                                           \
    model_product(exchange, lanes, rows, columns, depth, input);             \
    barrier(CLK_GLOBAL_MEM_FENCE);                                           \
    *(__global D*)own->d;                                                    \
  })

// PoCL has no vectors of halves.
#undef as_half4
#undef as_half8
#undef as_half16
#define as_half4 as_short4
#define as_half8 as_short8
#define as_half16 as_short16

#define WMMA_MODEL(input, Line, D, a, b, d) MODEL(32, 16, 16, 16, input, Line, Line, D, a, b, d)
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, d) WMMA_MODEL(kFp16, short16, float8, a, b, d)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(a, b, d) WMMA_MODEL(kBf16, short16, float8, a, b, d)
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(signed_a, a, signed_b, b, d, clamp) \
  WMMA_MODEL((signed_a && signed_b ? kInt8 : kUint8), int4, int8, a, b, d)
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, d) WMMA_MODEL(kFp16, short8, float8, a, b, d)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(a, b, d) WMMA_MODEL(kBf16, short8, float8, a, b, d)
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(signed_a, a, signed_b, b, d, clamp) \
  WMMA_MODEL((signed_a && signed_b ? kInt8 : kUint8), int2, int8, a, b, d)

#define MFMA_MODEL(size, depth, input, Line, D, a, b, d, ...) \
  MODEL(64, size, size, depth, input, Line, Line, D, a, b, d)
#define __builtin_amdgcn_mfma_f32_16x16x16f16(...) MFMA_MODEL(16, 16, kFp16, short4, float4, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_32x32x8f16(...) MFMA_MODEL(32, 8, kFp16, short4, float16, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(...) MFMA_MODEL(16, 16, kBf16, short4, float4, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_32x32x8bf16_1k(...) MFMA_MODEL(32, 8, kBf16, short4, float16, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_16x16x8bf16(...) MFMA_MODEL(16, 8, kBf16, short2, float4, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_32x32x4bf16(...) MFMA_MODEL(32, 4, kBf16, short2, float16, __VA_ARGS__)
#define __builtin_amdgcn_mfma_i32_16x16x16i8(...) MFMA_MODEL(16, 16, kInt8, int, int4, __VA_ARGS__)
#define __builtin_amdgcn_mfma_i32_32x32x8i8(...) MFMA_MODEL(32, 8, kInt8, int, int16, __VA_ARGS__)
#define __builtin_amdgcn_mfma_i32_16x16x32_i8(...) MFMA_MODEL(16, 32, kInt8, long, int4, __VA_ARGS__)
#define __builtin_amdgcn_mfma_i32_32x32x16_i8(...) MFMA_MODEL(32, 16, kInt8, long, int16, __VA_ARGS__)

#if XMX
#if XMX == 8
#define XMX_MODEL(depth, input, D, a, b, d) MODEL(8, 8, 8, depth, input, int8, int8, D, a, b, d)
#else
#define XMX_MODEL(depth, input, D, a, b, d) MODEL(16, 8, 16, depth, input, short8, int8, D, a, b, d)
#endif
#define intel_sub_group_f16_f16_matrix_mad_k16(a, b, d) XMX_MODEL(16, kFp16, float8, a, b, d)
#define intel_sub_group_bf16_bf16_matrix_mad_k16(a, b, d) XMX_MODEL(16, kBf16, float8, a, b, d)
#define intel_sub_group_i8_i8_matrix_mad_k32(a, b, d) XMX_MODEL(32, kInt8, int8, a, b, d)

#define intel_reqd_sub_group_size(size)
#define get_sub_group_id() ((uint)get_local_id(0) / XMX)
#define get_sub_group_local_id() ((uint)get_local_id(0) % XMX)
// Component r of a block read is p[lane + r * lanes].
#define BLOCK_READ(Type, p)                                                          \
  ({                                                                                 \
    Type##8 values;                                                                  \
    for (int r = 0; r < 8; ++r) values[r] = (p)[get_sub_group_local_id() + r * XMX]; \
    values;                                                                          \
  })
#define intel_sub_group_block_read8(p) BLOCK_READ(uint, p)
#define intel_sub_group_block_read_us8(p) BLOCK_READ(ushort, p)
#endif
