/* decode.cu's product on Hopper, for a memory so fast that L2 bounds that kernel: there A adds half again to what L2
 * delivers, and the loads are short. Here the copy engine fetches whole lines, and A adds a quarter.
 *
 * The tensor instruction takes 64 rows by BN, so the roles are exchanged: a warpgroup makes the transpose of C's tile,
 * from 64 rows of weights and the 16 of A. It goes along all of k, through a ring of STAGES (2) slices. A slice is PER
 * (4) boxes of 64 k, so that DRAM is read in runs of 512 bytes. */
#if RING
#if GROUP != 128 || BN != 16
#error "UNSUPPORTED: RING=1 needs GROUP=128 and BN=16"
#endif

constexpr uint WEIGHT_BYTES = 64 * 128, BOX_BYTES = WEIGHT_BYTES + 16 * 128;

/* Weights are used once, so L2 is told to evict them first. */
FUNCTION void fetch_weights(uint to, const TensorMap *map, uint column, uint row, uint barrier) {
    asm volatile("{ .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy;" FETCH("2d")
                 ".L2::cache_hint [%0], [%1, {%2, %3}], [%4], policy; }" ::"r"(to), "l"(map), "r"(column), "r"(row),
                 "r"(barrier)
                 : "memory");
}

KERNEL decode_ring(COUNTERS, ushort *c, TENSOR_MAP a, TENSOR_MAP b, uint side, uint rows, uint pitch) {
    extern __shared__ __align__(1024) char dynamic[];
    uint ring = shared_address(dynamic), filled = ring + STAGES * PER * BOX_BYTES; /* a barrier for each stage */
    uint down = DIVIDE_UP(rows, 16), row = GROUP_ID % down * 16, column = GROUP_ID / down * 64;
    uint slices = DIVIDE_UP(side, PER * 64);
    /* Each block starts at another k, which spreads the blocks over DRAM's channels. */
    auto first_k = [&](uint slice) { return (slice + GROUP_ID) % slices * PER * 64; };
    auto fetch_b = [&](uint slice) {
        uint boxes = ring + slice % STAGES * PER * BOX_BYTES, barrier = filled + slice % STAGES * 8;
        barrier_arrive_and_expect(barrier, PER * BOX_BYTES);
        UNROLL for (uint p = 0; p < PER; p++)
            fetch_weights(boxes + p * BOX_BYTES, &b, first_k(slice) + p * 64, column, barrier);
    };
    auto fetch_a = [&](uint slice) {
        uint boxes = ring + slice % STAGES * PER * BOX_BYTES, barrier = filled + slice % STAGES * 8;
        UNROLL for (uint p = 0; p < PER; p++)
            fetch_box(boxes + p * BOX_BYTES + WEIGHT_BYTES, &a, first_k(slice) + p * 64, row, barrier);
    };
    if (LOCAL_ID == 0) {
        UNROLL for (uint stage = 0; stage < STAGES; stage++) barrier_init(filled + stage * 8, 1);
        fence_for_copies();
    }
    BARRIER();
    /* In a model the launch before makes A, but not the weights. So those keep DRAM busy while it ends. */
    uint first_slices = LOCAL_ID == 0 ? min(slices, (uint)STAGES) : 0;
    for (uint slice = 0; slice < first_slices; slice++)
        fetch_b(slice);
    follow_previous_launch();
    for (uint slice = 0; slice < first_slices; slice++)
        fetch_a(slice);

    float d[128] = {};
    NO_UNROLL for (uint slice = 0; slice < slices; slice++) {
        uint stage = slice % STAGES;
        barrier_wait(filled + stage * 8, slice / STAGES % 2);
        wgmma_begin();
        UNROLL for (uint p = 0; p < PER; p++) {
            uint box = ring + (stage * PER + p) * BOX_BYTES;
            ulong weights = swizzled_rows(box), inputs = swizzled_rows(box + WEIGHT_BYTES);
            UNROLL for (uint step = 0; step < 4; step++) wgmma(d, weights + step * 2, inputs + step * 2, true);
        }
        wgmma_commit();
        wgmma_wait(d);
        BARRIER(); /* every warp has finished with this stage */
        if (LOCAL_ID == 0 && slice + STAGES < slices) {
            fetch_b(slice + STAGES);
            fetch_a(slice + STAGES);
        }
    }
    UNROLL for (uint i = 0; i < 8; i++) {
        uint x = column + LOCAL_ID / 32 * 16 + i % 4 / 2 * 8 + LOCAL_ID % 32 / 4;
        uint y = row + i / 4 * 8 + LOCAL_ID % 4 * 2 + i % 2;
        if (x < side && y < rows)
            c[(ulong)y * pitch + x] = (ushort)pair_of_bf16(d[i], 0);
    }
    trace(counters);
}
#endif
