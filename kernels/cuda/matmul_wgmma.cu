/* C = A B on Hopper's tensor cores, from bf16 or fp8 to bf16, with B stored transposed.
 *
 * - A persistent block takes one HEIGHT x BN (128 x 256) tile of C after another. One thread has the copy engine fill
 *   a ring of STAGES (4) slices, each 128 bytes of every row of A and B. The other two or three warpgroups multiply,
 *   64 rows each. Every stage has two barriers: `filled` and `emptied`.
 * - The product takes as long as the block with the most tiles. So the host chooses a tile that fills the last wave,
 *   and among those a large one, which fetches less for its work: product_predict.
 * - In a CLUSTER of two, the blocks work on tiles one above the other, and each fetches half of B's slice for both.
 * - The tensor cores must not wait for stores. So a tile's results are packed into spare registers, and leave through
 *   the copy engine during the next tile's first slices. */
#if WGMMA && !RING
#define HEIGHT (GROUP / 2 - 64)
#if GROUP != 384 && (GROUP != 512 || BN > 192 || NEIGHBOURS > 1)
#error "UNSUPPORTED: WGMMA=1 needs GROUP=384, or 512 for a plain product with BN up to 192"
#elif BN % 16 || BN < 64 || BN > 256 || STAGES < 4 || STAGES > 8 || CLUSTER > 2
#error "UNSUPPORTED: WGMMA=1 needs BN from 64 to 256 in steps of 16, 4 to 8 STAGES, and a CLUSTER of 1 or 2"
#elif STAGES * (HEIGHT + BN) > 1552
#error "UNSUPPORTED: shared memory does not hold so many STAGES at this BN"
#endif

constexpr uint DEPTH = KIND == FP8 ? 128 : 64; /* of a slice, along k */
constexpr uint A_BYTES = HEIGHT * 128, B_BYTES = BN * 128, STRIPS = DIVIDE_UP(BN, 64);
constexpr uint WARPS = HEIGHT / 16; /* that multiply */
constexpr uint STRIP_BYTES = 16 * 128, BUFFERS = 16 / WARPS; /* a warp's results leave through these, 16 x 64 at a time */
constexpr uint OUTPUT = STAGES * (A_BYTES + B_BYTES), FILLED = OUTPUT + 16 * STRIP_BYTES, EMPTIED = FILLED + 64;

struct Ring {
    uint shared, stage, phase;
    __device__ uint slice() const { return shared + stage * (A_BYTES + B_BYTES); }
    __device__ uint filled() const { return shared + FILLED + stage * 8; }
    __device__ uint emptied() const { return shared + EMPTIED + stage * 8; }
    __device__ uint previous_emptied() const { return shared + EMPTIED + (stage + STAGES - 1) % STAGES * 8; }
    __device__ void advance() {
        phase ^= stage + 1 == STAGES;
        stage = (stage + 1) % STAGES;
    }
};

/* The first column (x) and row (y) of this block's part of a tile. Tiles are numbered row by row within panels of
 * PANEL (8) across, so that the running blocks share their operands in L2. */
FUNCTION uint2 tile_corner(uint tile, uint down, uint across) {
    uint left = tile / (PANEL * down) * PANEL, width = min(across - left, (uint)PANEL), within = tile - left * down;
    return make_uint2((left + within % width) * BN, (within / width * CLUSTER + GROUP_ID % CLUSTER) * HEIGHT);
}

FUNCTION void fetch_slice(Ring &ring, const TensorMap *a, const TensorMap *b, uint2 corner, uint k, uint neighbour,
                          uint pitch) {
    uint rank = GROUP_ID % CLUSTER, b_row = neighbour * pitch + corner.x + rank * (BN / CLUSTER);
    barrier_wait(ring.emptied(), ring.phase ^ 1);
    barrier_arrive_and_expect(ring.filled(), A_BYTES + B_BYTES);
    fetch_rows_of_a(ring.slice(), a, k, corner.y, neighbour, ring.filled());
    if (CLUSTER > 1)
        multicast_box(ring.slice() + A_BYTES + rank * (B_BYTES / CLUSTER), b, k, b_row, ring.filled());
    else
        fetch_box(ring.slice() + A_BYTES, b, k, b_row, ring.filled());
    ring.advance();
}

/* Tells every block of the cluster that this warpgroup has finished with the stage before the current one. */
FUNCTION void release_previous(const Ring &ring) {
    if (LOCAL_ID % 128 < CLUSTER)
        asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1;"
                     "mbarrier.arrive.shared::cluster.b64 _, [there]; }"
                     ::"r"(ring.previous_emptied()), "r"(LOCAL_ID % 128)
                     : "memory");
}

/* Starts this slice's product, and waits for the one before. */
FUNCTION void multiply_slice(float *d, Ring &ring, uint warpgroup, bool first) {
    ulong a_rows = swizzled_rows(ring.slice() + warpgroup * 64 * 128);
    ulong b_rows = swizzled_rows(ring.slice() + A_BYTES);
    barrier_wait(ring.filled(), ring.phase);
    wgmma_begin();
    UNROLL for (uint step = 0; step < 4; step++) wgmma(d, a_rows + step * 2, b_rows + step * 2, !first || step > 0);
    wgmma_commit();
    wgmma_wait_for_previous();
    if (!first)
        release_previous(ring);
    ring.advance();
}

/* A warp's finished 16 x BN results, two to a register, and their place in C. */
struct Results {
    uint pairs[BN / 4], row, column;
};

/* Where 64 does not divide BN, the last strip is narrower. It has a map of its own, `c_last`, with no swizzle. */
FUNCTION void store_strip(const TensorMap *c, const TensorMap *c_last, const Results &results, uint strip,
                          uint buffer) {
    uint lane = LOCAL_ID % 32, width = min(BN - strip * 64, 64u), swizzle = width == 64 ? lane % 8 : 0;
    UNROLL for (uint i = 0; i < width / 16; i++) {
        const uint *pairs = results.pairs + strip * 16 + i * 4;
        uint to = buffer + lane % 16 * width * 2 + ((i * 2 + lane / 16) ^ swizzle) * 16;
        asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(pairs[0]),
                     "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
                     : "memory");
    }
    fence_for_copies();
    __syncwarp();
    if (lane == 0)
        store_box(width == 64 ? c : c_last, results.column + strip * 64, results.row, buffer);
}

/* Strips take a warp's buffers in turn, and each tile starts with the first. */
FUNCTION uint free_buffer(uint buffers, uint strip) {
    if (LOCAL_ID % 32 == 0)
        BUFFERS == 1 || (strip == 0 && STRIPS % 2) ? wait_for_stores<0>() : wait_for_stores<1>();
    __syncwarp();
    return buffers + strip % BUFFERS * STRIP_BYTES;
}

FUNCTION void cluster_arrive() { asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory"); }
FUNCTION void cluster_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

extern "C" __global__ void __launch_bounds__(GROUP, 1) __cluster_dims__(CLUSTER, 1, 1)
    matmul_tensor(COUNTERS, TENSOR_MAP c, TENSOR_MAP c_last, TENSOR_MAP a, TENSOR_MAP b, uint side, uint rows,
                  uint pitch) {
    extern __shared__ __align__(1024) char dynamic[];
    Ring ring = {shared_address(dynamic), 0, 0};
    uint warp = __shfl_sync(0xffffffff, LOCAL_ID / 32, 0);
    if (LOCAL_ID == WARPS * 32)
        asm volatile("prefetch.tensormap [%0]; prefetch.tensormap [%1]; prefetch.tensormap [%2];"
                     "prefetch.tensormap [%3];" ::"l"(&a), "l"(&b), "l"(&c), "l"(&c_last));
    /* The lanes of one warp would set up their barriers in turn, which takes a tenth of a small product's time. */
    if (warp < STAGES && LOCAL_ID % 32 == 0) {
        barrier_init(ring.shared + FILLED + warp * 8, 1);
        barrier_init(ring.shared + EMPTIED + warp * 8, WARPS / 4 * CLUSTER);
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    cluster_arrive();
    cluster_wait();

    /* A tile has at least a slice for each strip. Those past the matrices' end are zeros. */
    uint slices = max(DIVIDE_UP(side, DEPTH), DIVIDE_UP(STRIPS, NEIGHBOURS)); /* per neighbour */
    uint down = DIVIDE_UP(rows, HEIGHT * CLUSTER), across = DIVIDE_UP(side, BN);
    if (warp >= WARPS) {
        lower_registers_to<GROUP == 384 ? 40 : 32>();
        if (LOCAL_ID == WARPS * 32) {
            follow_previous_launch();
            for (uint tile = GROUP_ID / CLUSTER; tile < down * across; tile += GROUPS / CLUSTER) {
                uint2 corner = tile_corner(tile, down, across);
                NO_UNROLL for (uint neighbour = 0; neighbour < NEIGHBOURS; neighbour++)
                    NO_UNROLL for (uint slice = 0; slice < slices; slice++)
                        fetch_slice(ring, &a, &b, corner, slice * DEPTH, neighbour, pitch);
            }
        }
        __syncwarp();
        cluster_arrive();
    } else {
        raise_registers_to<GROUP == 384 ? 232 : 160>();
        float d[128] = {};
        Results results;
        uint buffers = ring.shared + OUTPUT + warp * BUFFERS * STRIP_BYTES;
        NO_UNROLL for (uint tile = GROUP_ID / CLUSTER; tile < down * across; tile += GROUPS / CLUSTER) {
            UNROLL for (uint strip = 0; strip < STRIPS; strip++) {
                multiply_slice(d, ring, warp / 4, strip == 0);
                if (tile >= GROUPS / CLUSTER) /* there was a tile before */
                    store_strip(&c, &c_last, results, strip, free_buffer(buffers, strip));
            }
            uint2 corner = tile_corner(tile, down, across);
            results.row = corner.y + warp * 16;
            results.column = corner.x;
            NO_UNROLL for (uint slice = STRIPS; slice < NEIGHBOURS * slices; slice++)
                multiply_slice(d, ring, warp / 4, false);
            wgmma_wait(d);
            release_previous(ring);
            UNROLL for (uint i = 0; i < BN / 4; i++) results.pairs[i] = pair_of_bf16(d[2 * i], d[2 * i + 1]);
        }
        cluster_arrive();
        /* The ring is idle now, so no strip of the last tile need wait: each takes this warp's rows of A in a stage. */
        UNROLL for (uint strip = 0; strip < STRIPS; strip++)
            store_strip(&c, &c_last, results, strip, ring.shared + strip * (A_BYTES + B_BYTES) + warp * STRIP_BYTES);
        trace(counters);
        if (LOCAL_ID % 32 == 0)
            wait_for_stores<0>();
        __syncwarp();
    }
    /* Wait: the other block may still signal this block's barriers. */
    cluster_wait();
}
#endif
