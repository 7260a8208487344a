// A work-group moves a square of WG_X by WG_X through local memory, so that it both reads and writes along rows.
// PAD shifts the square's rows against the memory's banks.
__kernel void transpose(int rows, int columns, __global const float* in, __global float* out, __local float* tile) {
  const int x = get_local_id(0), left = get_group_id(0) * WG_X, top = get_group_id(1) * WG_X;
  for (int y = get_local_id(1); y < WG_X; y += WG_Y) {
    if (top + y < rows && left + x < columns) tile[y * (WG_X + PAD) + x] = in[(top + y) * columns + left + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = get_local_id(1); y < WG_X; y += WG_Y) {
    if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x * (WG_X + PAD) + y];
  }
}

__kernel void plain_transpose(__global const float* in, __global float* out) {
  const int column = get_global_id(0), row = get_global_id(1);
  out[column * get_global_size(1) + row] = in[row * get_global_size(0) + column];
}
