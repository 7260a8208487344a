// Each work-group adds up its share of x into one element of sums. A second launch, of one group, adds those up.
// A work-item takes runs of RUN neighbouring elements.
__kernel void reduce(int n, __global const uint* x, __global uint* sums) {
  __local uint partial[WG_X];
  const int item = get_local_id(0);
  uint sum = 0;
  for (long first = get_global_id(0) * RUN; first < n; first += get_global_size(0) * RUN) {
    const int last = min(first + RUN, (long)n);
    for (int i = first; i < last; ++i) sum += x[i];
  }
  partial[item] = sum;
  for (int apart = WG_X / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < apart) partial[item] += partial[item + apart];
  }
  if (item == 0) sums[get_group_id(0)] = partial[0];
}

__kernel void plain_sum(int n, __global const uint* x, __global uint* total) {
  uint sum = 0;
  for (int i = 0; i < n; ++i) sum += x[i];
  *total = sum;
}
