// Hopper's tensor memory accelerator (TMA), which moves a box of a matrix between global and local memory at one item's
// word, and the barriers that count its bytes. It reads zeros past a matrix's edges, and writes nothing there.

#pragma once

#include "../lib/common.cl"

#define MAP_BYTES 128
typedef __global const uchar* Map;

#define SYNC_WARP() __asm__ volatile("bar.warp.sync -1;" ::: "memory")
#define SYNC_WARPGROUP(warp) __asm__ volatile("bar.sync %0, 128;" ::"r"(1 + (warp) / 4) : "memory")
// TMA may reach local memory before an ordinary read or write that came first, unless the item does this.
#define FENCE_FOR_TMA() __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory")
// Sets a field of the map that is drafted at `draft`. `value` is its text, in which %1 is the operand.
#define SET(field, bits, value, operand)                                                                              \
  __asm__ volatile("//@tensormap.replace.tile." #field ".shared::cta.b1024.b" #bits " [%0], " value ";" ::"r"(draft), \
                   operand)
#define SET_CONSTANT(field, value) SET(field, 32, "%1", "n"(value))
#define SET_DIMENSION(dimension, size, box)          \
  SET(global_dim, 32, #dimension ", %1", "r"(size)); \
  SET(box_dim, 32, #dimension ", %1", "r"(box));     \
  SET(element_stride, 32, #dimension ", %1", "n"(1))

// A whole warp describes a batch of matrices and a box of them. OpenCL's host side cannot, as it knows no addresses.
INLINE void make_map(Map map, uint draft, __global const void* matrix, int element_bytes, int length, int lines,
                     int batch, long ld, long stride, int box_bytes, int box_lines) {
  const uint lane = get_local_id(0) % 32;
  __asm__ volatile("st.shared.u32 [%0], 0;" ::"r"(draft + 4 * lane) : "memory");
  SYNC_WARP();
  if (lane == 0) {
    SET(global_address, 64, "%1", "l"(matrix));
    SET_CONSTANT(rank, 2);  // One less than the dimensions.
    SET_DIMENSION(0, length, box_bytes / element_bytes);
    SET_DIMENSION(1, lines, box_lines);
    SET_DIMENSION(2, batch, 1);
    SET(global_stride, 64, "0, %1", "l"(ld * element_bytes));
    SET(global_stride, 64, "1, %1", "l"(stride * element_bytes));
    if (element_bytes == 1) SET_CONSTANT(elemtype, 0);  // Plain 8 bits,
    if (element_bytes == 2) SET_CONSTANT(elemtype, 1);  // 16,
    if (element_bytes == 4) SET_CONSTANT(elemtype, 2);  // 32
    if (element_bytes == 8) SET_CONSTANT(elemtype, 4);  // or 64.
    SET_CONSTANT(interleave_layout, 0);
    SET_CONSTANT(fill_mode, 0);
    if (box_bytes == 128) SET_CONSTANT(swizzle_mode, 3);
    if (box_bytes == 64) SET_CONSTANT(swizzle_mode, 2);
  }
  SYNC_WARP();
  __asm__ volatile(
      "//@tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;" ::
          "l"(map),
      "r"(draft)
      : "memory");
}

// An item does this once, after the maps are made and before it uses them.
INLINE void acquire_maps(Map first, int count) {
  UNROLL for (int i = 0; i < count; ++i) {
    __asm__ volatile("//@fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(first + i * MAP_BYTES)
                     : "memory");
  }
  __asm__ volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
}

INLINE void init_barrier(uint barrier_address, int arrivals) {
  __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier_address), "r"(arrivals) : "memory");
}

// Waits for the end of the barrier's phase with this parity.
INLINE void await_phase(uint barrier_address, uint parity) {
  __asm__ volatile(
      "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again; }" ::"r"(
          barrier_address),
      "r"(parity)
      : "memory");
}

INLINE void arrive_expecting(uint barrier_address, int bytes) {
  __asm__ volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier_address), "r"(bytes)
                   : "memory");
}

INLINE void arrive(uint barrier_address) {
  __asm__ volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier_address) : "memory");
}

INLINE void load_box(uint to, Map map, int place, int line, int product, uint barrier_address) {
  __asm__ volatile(
      "//@cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], "
      "[%5];" ::"r"(to),
      "l"(map), "r"(place), "r"(line), "r"(product), "r"(barrier_address)
      : "memory");
}

INLINE void store_box(uint from, Map map, int place, int line, int product) {
  __asm__ volatile("//@cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {%2, %3, %4}], [%0];" ::"r"(from),
                   "l"(map), "r"(place), "r"(line), "r"(product)
                   : "memory");
}

// The stores before it are waited for together.
#define COMMIT_STORES() __asm__ volatile("cp.async.bulk.commit_group;" ::: "memory")
// Waits until this item's stores, all but the newest, have read their boxes.
#define AWAIT_STORES(newest) __asm__ volatile("cp.async.bulk.wait_group.read %0;" ::"n"(newest) : "memory")
