// y = scale x + y. Each work-item takes ITEMS elements, a work-group apart, and WG_X work-items make a group.
__kernel void STARTER_kernel(int n, float scale, __global const float* x, __global float* y) {
  const int first = get_group_id(0) * WG_X * ITEMS + get_local_id(0);
  for (int item = 0; item < ITEMS; ++item) {
    const int i = first + item * WG_X;
    if (i < n) y[i] += scale * x[i];
  }
}

// The plainest way to the same result. Every candidate is checked against it.
__kernel void STARTER_reference(float scale, __global const float* x, __global float* y) {
  y[get_global_id(0)] += scale * x[get_global_id(0)];
}
