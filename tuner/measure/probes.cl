// The kernels that find a device's ceilings. VECTOR is REAL or a vector of it.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// CHAINS independent multiply-adds in each round, enough to hide their latency. The sums settle at 2.
__kernel void peak(__global VECTOR* out, REAL half_of_one, REAL one, int rounds) {
  VECTOR sums[CHAINS];
#pragma unroll
  for (int i = 0; i < CHAINS; ++i) sums[i] = out[i];
#pragma unroll 8
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < CHAINS; ++i) sums[i] = sums[i] * half_of_one + one;
  }
  VECTOR total = 0;
#pragma unroll
  for (int i = 0; i < CHAINS; ++i) total += sums[i];
  out[CHAINS + get_global_id(0)] = total;
}

__kernel void vector_add(__global const float* x, __global const float* y, __global float* sum) {
  const size_t i = get_global_id(0);
  sum[i] = x[i] + y[i];
}

__kernel void nothing() {}
