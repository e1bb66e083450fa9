/* The bandwidth of each cache, of shared memory, another block's too, and of the texture path. */
#include "bench/probes/probes.h"
#include <math.h>

enum { BANKS_PERIOD = 1024, BANKS_PER = 32 }; /* banked_read's PERIOD and PER */

/* The array holds `copies` sets of `tiles` each, interleaved. A group keeps to one of them. */
typedef struct {
    uint64_t tile_words, tiles, copies, groups, trips;
    bool own_steps;
} Scan;

static Scan scan_of(const Trial *trial) {
    Scan scan = {.groups = trial_groups(trial)};
    uint64_t copies = trial_setting(trial, "copies", 1);
    scan.copies = copies && trial_has(trial, "FROM=L2") ? copies : 1; /* the others take no step */
    scan.tile_words =
        trial_setting(trial, "GROUP", 1) * trial_setting(trial, "PER", 1) * trial_setting(trial, "WIDTH", 1);
    scan.tiles = divide_up(trial_setting(trial, "set", 1), scan.tile_words * 4);
    scan.tiles = trial_setting(trial, "SHARED_TILES", scan.tiles);
    scan.tiles = scan.tiles ? scan.tiles : 1;
    /* Every launch must cover the whole set, or the set would be smaller than it claims. */
    scan.trips = divide_up(scan.tiles, scan.groups);
    scan.trips = trial->trips > scan.trips ? trial->trips : scan.trips;
    scan.own_steps =
        trial_has(trial, "FROM=L2") &&
        (trial_has(trial, "copies") || (trial->benchmark->level && device_has(trial->info, HAS_INLINE_PTX)));
    return scan;
}

/* A GPU's groups run side by side, and are scattered evenly. A CPU's run in turn, each from where the last
 * ended. Either way, none finds a tile in a nearer cache because another has just read it. */
static uint32_t first_tile(const Trial *trial, const Scan *scan, uint64_t group) {
    if (trial->info->type == DEVICE_CPU)
        return (uint32_t)(group * scan->trips % scan->tiles);
    return (uint32_t)(fmod((double)group * 0.6180339887498949, 1) * (double)(scan->tiles * scan->copies));
}

static uint64_t gcd(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Hopper merges requests for one line on their way to L2. Groups that all step by one end up reading in
 * lockstep, and 8% of their reads never reach it. So there each has its own step, which visits every tile. */
static uint32_t tile_step(const Scan *scan, uint64_t group) {
    if (!scan->own_steps)
        return 1;
    uint64_t step = 1 + (uint64_t)(fmod((double)group * M_SQRT2, 1) * (double)scan->tiles);
    while (gcd(step, scan->tiles) != 1)
        step = step % scan->tiles + 1;
    return (uint32_t)(step * scan->copies);
}

static void cache_prepare(Trial *trial) {
    Scan scan = scan_of(trial);
    uint32_t *routes = trial_memory(trial, 2 * scan.groups, sizeof *routes);
    for (uint64_t group = 0; group < scan.groups; group++) {
        routes[2 * group] = first_tile(trial, &scan, group);
        routes[2 * group + 1] = tile_step(&scan, group);
    }
    const Buffer *data = trial_random(trial, SEED_A, scan.copies * scan.tiles * scan.tile_words);
    if (trial_has(trial, "FROM=TEXTURE"))
        data = trial_image(
            trial, data,
            &(ImageShape){{trial_setting(trial, "GROUP", 1), scan.tiles * trial_setting(trial, "PER", 1), 1},
                          .axes = 2,
                          .channels = 4,
                          .channel_bytes = 4});
    const Buffer *sums = trial->buffers[0] = trial_counters(trial, scan.groups);
    const Buffer *table = trial_table(trial, routes, 2 * scan.groups * sizeof *routes);
    trial_launch(trial, "cache_read", scan.groups,
                 ARGS(ARG_BUFFER(sums), ARG_BUFFER(data), ARG_BUFFER(table),
                      ARG_U32(scan.copies * scan.tiles), ARG_U32(scan.trips)));
    trial->work = (double)scan.groups * (double)scan.trips * (double)scan.tile_words * 4;
}

static void cache_check(Trial *trial) {
    Scan scan = scan_of(trial);
    uint64_t all_tiles = scan.copies * scan.tiles;
    uint32_t *tile_sums = trial_memory(trial, all_tiles, sizeof *tile_sums);
    uint32_t *set_sums = trial_memory(trial, scan.copies, sizeof *set_sums);
    for (uint64_t tile = 0; tile < all_tiles; tile++) {
        uint32_t sum = 0;
        for (uint64_t i = 0; i < scan.tile_words; i++)
            sum += random_word(SEED_A, tile * scan.tile_words + i);
        tile_sums[tile] = sum;
        set_sums[tile % scan.copies] += sum;
    }
    const uint32_t *sums = verify_fetch(trial, trial->buffers[0], 0, scan.groups * sizeof *sums);
    for (uint64_t group = 0; group < scan.groups; group++) {
        uint64_t first = first_tile(trial, &scan, group), step = tile_step(&scan, group);
        uint32_t expected = (uint32_t)(scan.trips / scan.tiles) * set_sums[first % scan.copies];
        for (uint64_t trip = 0, tile = first; trip < scan.trips % scan.tiles; trip++) {
            expected += tile_sums[tile];
            tile = tile + step >= all_tiles ? tile + step - all_tiles : tile + step;
        }
        verify_word(trial, "the sum of work-group", group, sums[group], expected * (uint32_t)trial->passes);
    }
}

const char *needs_clusters(const Benchmark *benchmark, const DeviceInfo *info) {
    (void)benchmark;
    return device_has(info, HAS_CUDA_SOURCE) && info->capability >= 900
               ? NULL
               : "clusters need CUDA, and Hopper or a later chip";
}

/* Over half of the 228 KiB that a multiprocessor has, or of the 100 KiB from capability 12.0 on. */
void cluster_spread_out(Trial *trial) {
    trial->steps[0].launch.shared_bytes = trial->info->capability < 1200 ? KIB(160) : KIB(96);
}

static void cluster_read_prepare(Trial *trial) {
    cache_prepare(trial);
    cluster_spread_out(trial);
}

// clang-format off
#define CACHE_VARIANTS \
    {ON_GPU | FIRST, "GROUP=256 WIDTH=4 PER=4 groups=8"}, \
    {ON_GPU, "GROUP=256 WIDTH=4 PER=8 groups=4"}, \
    {ON_GPU, "GROUP=256 WIDTH=4 PER=2 groups=8"}, \
    {ON_GPU | UNLESS(HAS_SCALAR_WARPS), "GROUP=64 WIDTH=4 PER=4 groups=64"}, \
    {ON_CPU | FIRST, "GROUP=1 WIDTH=16 PER=16 groups=8"}
// clang-format on

static const Variant cache_variants[] = {CACHE_VARIANTS, {0, NULL}};

/* With many short groups, a unit that is served faster takes more of them, and none is idle at the end. */
static const Variant l2_variants[] = {
    CACHE_VARIANTS, {ON_GPU | IF(HAS_WGMMA), "GROUP=256 WIDTH=4 PER=8 groups=128"}, {0, NULL}};

#define CACHE                                                                                                \
    .files = "common/cache.cl", .scaling = SCALE_LOOP, .prepare = cache_prepare, .check = cache_check

const Benchmark cache_probes[] = {
    {"l3.read", 0, CACHE, .settings = "FROM=L2", .variants = cache_variants, .level = "l3"},
    {"l2.read", 0, CACHE, .settings = "FROM=L2", .variants = l2_variants, .level = "l2"},
    {"l1.read", 0, CACHE, .settings = "FROM=L1", .variants = cache_variants, .level = "l1"},
    {"shared.read", 0, CACHE, .settings = "FROM=SHARED_MEMORY",
     .variants = VARIANTS({ON_GPU | FIRST, "GROUP=128 WIDTH=4 PER=8 SHARED_TILES=1 groups=8"},
                          {ON_GPU, "GROUP=256 WIDTH=4 PER=2 SHARED_TILES=2 groups=8"},
                          {ON_CPU | FIRST, "GROUP=1 WIDTH=16 PER=16 SHARED_TILES=16 groups=8"})},
    {"image.read", 0, CACHE, .settings = "FROM=TEXTURE WIDTH=4 set=16384",
     .variants = VARIANTS({ON_GPU | FIRST, "GROUP=128 PER=4 groups=16"},
                          {ON_CPU | FIRST, "GROUP=16 PER=4 groups=8"})},
    {"cluster.read", IN_FULL, .files = "cuda/cluster.cu", .settings = "WIDTH=4 SHARED_TILES=1",
     .variants = VARIANTS({ON_GPU | FIRST, "GROUP=1024 PER=4 groups=1"}), .scaling = SCALE_LOOP,
     .launch_seconds = 0.002, .why_unsupported = needs_clusters, .prepare = cluster_read_prepare,
     .check = cache_check},
    END_OF_BENCHMARKS,
};

const Benchmark working_set_read = {"bandwidth", .unit = "B/s", CACHE, .settings = "FROM=L1",
                                    .variants = cache_variants};

static void banks_prepare(Trial *trial) {
    size_t groups = trial_groups(trial);
    const Buffer *sums = trial->buffers[0] = trial_counters(trial, groups);
    trial_launch(trial, "banks", groups,
                 ARGS(ARG_BUFFER(sums), ARG_U32(trial_setting(trial, "ways", 1)), ARG_U32(trial->trips)));
    trial->work = (double)(groups * trial_setting(trial, "GROUP", 1) * trial_setting(trial, "PER", 1) * 4) *
                  (double)trial->trips;
}

/* The sum of `count` items of a ring from `first` on, given the sums of its first 0, 1, ... `length`. */
static uint32_t ring_sum(const uint32_t *running, uint64_t length, uint64_t first, uint64_t count) {
    uint64_t end = first + count;
    return (uint32_t)(end / length) * running[length] + running[end % length] - running[first];
}

static void banks_check(Trial *trial) {
    const uint64_t period = BANKS_PERIOD, per = BANKS_PER;
    uint32_t *running = trial_memory(trial, period + 1, sizeof *running), expected = 0;
    for (uint64_t first = 0; first < period; first++) {
        running[first + 1] = running[first];
        for (uint64_t p = 0; p < per; p++)
            running[first + 1] += random_word(SEED_A, first + p * 32);
    }
    for (uint64_t thread = 0; thread < trial_setting(trial, "GROUP", 1); thread++)
        expected +=
            ring_sum(running, period, thread * trial_setting(trial, "ways", 1) % period, trial->trips);
    size_t groups = trial_groups(trial);
    const uint32_t *sums = verify_fetch(trial, trial->buffers[0], 0, groups * sizeof *sums);
    for (size_t group = 0; group < groups; group++)
        verify_word(trial, "the sum of work-group", group, sums[group], expected * (uint32_t)trial->passes);
}

const Benchmark banked_read = {"banks",
                               .unit = "B/s",
                               .files = "common/banks.cl",
                               .settings = "PERIOD=1024 PER=32",
                               .variants = VARIANTS({ON_GPU | FIRST, "GROUP=256 groups=8"}),
                               .scaling = SCALE_LOOP,
                               .prepare = banks_prepare,
                               .check = banks_check};
