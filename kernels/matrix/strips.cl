// Stores a sub-group's sums by way of local memory, so that neighbouring lanes write neighbouring elements of C however
// the instruction spreads them. A strip is one tile high and STRIP_N wide.

#pragma once

#include "../lib/epilogue.cl"

#define TILES_DOWN (WM / TILE_M)
#define TILES_ACROSS (WN / TILE_N)
#define STRIPS_ACROSS (WN / STRIP_N)
#define STRIP_TILES (STRIP_N / TILE_N)

INLINE void store_strip(const Output* out, Sums sums[TILES_DOWN][TILES_ACROSS], long2 corner, __local REAL* memory,
                        int number) {
  __local REAL* strip = memory + SUB_GROUP * TILE_M * STRIP_PITCH;
  const int i = number / STRIPS_ACROSS, first_j = number % STRIPS_ACROSS * STRIP_TILES;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int j = 0; j < STRIP_TILES; ++j) {
    UNROLL for (int sum = 0; sum < TILE_M * TILE_N / LANES; ++sum) {
      const uint2 place = place_of_sum(LANE, sum);
      strip[place.x * STRIP_PITCH + j * TILE_N + place.y] = ((REAL*)&sums[i][first_j + j])[sum];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (uint first = 0; first < TILE_M * STRIP_N; first += LANES) {
    const uint2 place = (uint2)((first + LANE) / STRIP_N, (first + LANE) % STRIP_N);
    const long row = corner.x + i * TILE_M + place.x;
    const long column = corner.y + first_j * TILE_N + place.y;
    const REAL sum = strip[place.x * STRIP_PITCH + place.y];
    if (row < out->m && column < out->n) store_element(out, row, column, sum);
  }
}

// Intel's compiler refuses to unroll a loop over all strips, and would then keep the sums in memory.
#define STORE_1(number) \
  if ((number) < TILES_DOWN * STRIPS_ACROSS) store_strip(out, sums, corner, memory, number);
#define STORE_4(number) STORE_1(number) STORE_1(number + 1) STORE_1(number + 2) STORE_1(number + 3)
#define STORE_16(number) STORE_4(number) STORE_4(number + 4) STORE_4(number + 8) STORE_4(number + 12)

// All of the work-group's items call this together. `corner` is the row and column of the sub-group's first sum.
INLINE void store_strips(const Output* out, Sums sums[TILES_DOWN][TILES_ACROSS], long2 corner, __local REAL* memory) {
  STORE_16(0) STORE_16(16) STORE_16(32) STORE_16(48);
}
