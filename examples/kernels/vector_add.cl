// sum = x + y, with VEC elements for each work-item.
#define JOIN(a, b) a##b
#define OF_WIDTH(name, width) JOIN(name, width)

__kernel void vector_add(int n, __global const float* x, __global const float* y, __global float* sum) {
  const int i = get_global_id(0);
  if ((i + 1) * VEC <= n) {
    OF_WIDTH(vstore, VEC)(OF_WIDTH(vload, VEC)(i, x) + OF_WIDTH(vload, VEC)(i, y), i, sum);
  } else {
    for (int rest = i * VEC; rest < n; ++rest) sum[rest] = x[rest] + y[rest];
  }
}
