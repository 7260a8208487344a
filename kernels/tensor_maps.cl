// Hopper's copy engine (TMA), which moves a box of a matrix between global and local memory at one item's word, and
// the barriers that count its bytes. It reads zeros past a matrix's edges, and writes nothing there. Needs common.cl.

#define MAP_BYTES 128
typedef __global const uchar* Map;

#define SYNC_WARP() __asm__ volatile("bar.warp.sync -1;" ::: "memory")
#define SET_IN_MAP(field, values) "//@tensormap.replace.tile." field " [%0], " values ";\n"
#define OF_32_BITS ".shared::cta.b1024.b32"
#define OF_64_BITS ".shared::cta.b1024.b64"

// A whole warp describes a batch of matrices and a box of them. OpenCL's host side cannot, as it knows no addresses.
INLINE void make_map(Map map, uint draft, __global const STORAGE* matrix, int length, int lines, int batch, long ld,
                     long stride, int box_bytes, int box_lines) {
  const uint lane = get_local_id(0) % 32;
  __asm__ volatile("st.shared.u32 [%0], 0;" ::"r"(draft + 4 * lane) : "memory");
  SYNC_WARP();
  if (lane == 0) {
    __asm__ volatile(
        SET_IN_MAP("global_address" OF_64_BITS, "%1") SET_IN_MAP("rank" OF_32_BITS, "2")
            SET_IN_MAP("global_dim" OF_32_BITS, "0, %2") SET_IN_MAP("global_dim" OF_32_BITS, "1, %3")
                SET_IN_MAP("global_dim" OF_32_BITS, "2, %4") SET_IN_MAP("global_stride" OF_64_BITS, "0, %5")
                    SET_IN_MAP("global_stride" OF_64_BITS, "1, %6")::"r"(draft),
        "l"(matrix), "r"(length), "r"(lines), "r"(batch), "l"(ld * sizeof(STORAGE)), "l"(stride * sizeof(STORAGE)));
    __asm__ volatile(SET_IN_MAP("box_dim" OF_32_BITS, "0, %1") SET_IN_MAP("box_dim" OF_32_BITS, "1, %2") SET_IN_MAP(
                         "box_dim" OF_32_BITS, "2, 1") SET_IN_MAP("element_stride" OF_32_BITS, "0, 1")
                         SET_IN_MAP("element_stride" OF_32_BITS, "1, 1") SET_IN_MAP("element_stride" OF_32_BITS, "2, 1")
                             SET_IN_MAP("elemtype" OF_32_BITS, "%3") SET_IN_MAP("interleave_layout" OF_32_BITS, "0")
                                 SET_IN_MAP("fill_mode" OF_32_BITS, "0")::"r"(draft),
                     "r"(box_bytes / (int)sizeof(STORAGE)), "r"(box_lines), "n"(sizeof(STORAGE) / 2));
    if (box_bytes == 128) __asm__ volatile(SET_IN_MAP("swizzle_mode" OF_32_BITS, "3")::"r"(draft));
    if (box_bytes == 64) __asm__ volatile(SET_IN_MAP("swizzle_mode" OF_32_BITS, "2")::"r"(draft));
  }
  SYNC_WARP();
  __asm__ volatile(
      "//@tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;" ::
          "l"(map),
      "r"(draft)
      : "memory");
}

// An item does this once, after the map is made and before it uses it.
INLINE void acquire_map(Map map) {
  __asm__ volatile(
      "//@fence.proxy.tensormap::generic.acquire.gpu [%0], 128; cp.async.bulk.commit_group; "
      "cp.async.bulk.wait_group.read 0;" ::"l"(map)
      : "memory");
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
  __asm__ volatile(
      "//@cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {%2, %3, %4}], [%0]; "
      "cp.async.bulk.commit_group;" ::"r"(from),
      "l"(map), "r"(place), "r"(line), "r"(product)
      : "memory");
}

// Waits until this item's stores, all but the newest, have read their boxes.
#define AWAIT_STORES(newest) __asm__ volatile("cp.async.bulk.wait_group.read %0;" ::"n"(newest) : "memory")
