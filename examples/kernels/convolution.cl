// A square filter of TAPS by TAPS over an image that has its border already. Each work-item computes a run of RUN
// neighbouring pixels, which share each weight.
__kernel void convolve(int width, int height, __global const float* image, __constant float* weights,
                       __global float* out) {
  const int left = get_global_id(0) * RUN, y = get_global_id(1), pitch = width + TAPS - 1;
  if (left >= width || y >= height) return;
  // The last run moves back inside the image, and writes only the pixels that are its own.
  const int x = min(left, width - RUN);
  float sums[RUN] = {0};
  for (int down = 0; down < TAPS; ++down) {
    for (int across = 0; across < TAPS; ++across) {
#pragma unroll
      for (int i = 0; i < RUN; ++i)
        sums[i] += weights[down * TAPS + across] * image[(y + down) * pitch + x + across + i];
    }
  }
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    if (x + i >= left) out[y * width + x + i] = sums[i];
  }
}

__kernel void plain_convolution(__global const float* image, __constant float* weights, __global float* out) {
  const int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
  float sum = 0;
  for (int tap = 0; tap < TAPS * TAPS; ++tap)
    sum += weights[tap] * image[(y + tap / TAPS) * (width + TAPS - 1) + x + tap % TAPS];
  out[y * width + x] = sum;
}
