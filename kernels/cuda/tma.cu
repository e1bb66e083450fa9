/* Hopper's copy engine (TMA), and the barriers in shared memory that it signals. Both take addresses within shared
 * memory, and a barrier is 8 bytes. */
#if TMA || WGMMA || BULK
#ifndef RAFTER_WGMMA
#error "UNSUPPORTED: this kernel needs a Hopper chip and CUDA 12 or later"
#endif

/* The host describes an array in one of these, with the shape of the box that one copy moves. What a box has outside
 * the array is read as zeros, and not written. */
struct alignas(64) TensorMap {
    char opaque[128];
};
#define TENSOR_MAP const __grid_constant__ TensorMap

/* A barrier's phase flips, between 0 and 1, each time that all its arrivals and expected bytes are in. */
FUNCTION void barrier_init(uint barrier, uint arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

FUNCTION void barrier_arrive(uint barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

FUNCTION void barrier_arrive_and_expect(uint barrier, uint bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

/* Waits until this phase is over. On a new barrier, phase 1 is. */
FUNCTION void barrier_wait(uint barrier, uint phase) {
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
                 "@!done bra again; }" ::"r"(barrier), "r"(phase)
                 : "memory");
}

/* Lets the copy engine see what this thread has written to shared memory. */
FUNCTION void fence_for_copies() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

#define FETCH(axes) "cp.async.bulk.tensor." axes ".shared::cluster.global.mbarrier::complete_tx::bytes"

FUNCTION void fetch_box(uint to, const TensorMap *map, uint column, uint row, uint barrier) {
    asm volatile(FETCH("2d") " [%0], [%1, {%2, %3}], [%4];" ::"r"(to), "l"(map), "r"(column), "r"(row), "r"(barrier)
                 : "memory");
}

/* The same, to both blocks of a cluster. */
FUNCTION void multicast_box(uint to, const TensorMap *map, uint column, uint row, uint barrier) {
    asm volatile(FETCH("2d") ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to), "l"(map), "r"(column),
                 "r"(row), "r"(barrier), "h"((ushort)3)
                 : "memory");
}

/* A tile's rows of a product's A. In a convolution they are two lines of an image, moved to one of the nine neighbours.
 * The map then has the axes channel, x, y and image, so the copy engine supplies the border's zeros. */
FUNCTION void fetch_rows_of_a(uint to, const TensorMap *map, uint k, uint row, uint neighbour, uint barrier) {
#if NEIGHBOURS == 9
    int x = neighbour % 3 - 1, y = row / IMAGE_SIDE % IMAGE_SIDE + neighbour / 3 - 1;
    asm volatile(FETCH("4d") " [%0], [%1, {%2, %3, %4, %5}], [%6];" ::"r"(to), "l"(map), "r"(k), "r"(x), "r"(y),
                 "r"(row / (IMAGE_SIDE * IMAGE_SIDE)), "r"(barrier)
                 : "memory");
#else
    fetch_box(to, map, k, row, barrier);
#endif
}

/* Stores are asynchronous too. */
FUNCTION void store_box(const TensorMap *map, uint column, uint row, uint from) {
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
                 "cp.async.bulk.commit_group;" ::"l"(map), "r"(column), "r"(row), "r"(from)
                 : "memory");
}

/* Waits until at most PENDING of this thread's stores still need their shared memory. */
template <int PENDING> FUNCTION void wait_for_stores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}

/* A warpgroup that only starts copies hands its registers to those that compute. */
template <int COUNT> FUNCTION void lower_registers_to() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}
template <int COUNT> FUNCTION void raise_registers_to() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}
#endif
