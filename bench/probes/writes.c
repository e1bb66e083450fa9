/* The bandwidth of writes to L2 and to shared memory. kernels/common/writes.cl explains what is written. */
#include "bench/probes/probes.h"

typedef struct {
    uint64_t row_words, tile_words; /* a row is a vector from each thread */
    uint64_t tiles, sets, groups;
    uint64_t trips; /* of each group */
} Writes;

/* Lines that are written take more of a cache than lines that are read, so the set is half of theirs. */
static Writes writes_of(const Trial *trial) {
    Writes writes = {.row_words = trial_setting(trial, "GROUP", 1) * trial_setting(trial, "WIDTH", 1)};
    writes.tile_words = writes.row_words * trial_setting(trial, "PER", 1);
    writes.tiles = trial_setting(trial, "SHARED_TILES",
                                 divide_up(trial_setting(trial, "set", 1), 2 * writes.tile_words * 4));
    bool own = trial_setting(trial, "OWN", 0);
    writes.groups = own ? trial_groups(trial) : writes.tiles * trial->trips;
    writes.sets = own ? writes.groups : 1;
    writes.trips = own ? round_up(trial->trips, writes.tiles) : 1;
    return writes;
}

static void writes_prepare(Trial *trial) {
    Writes writes = writes_of(trial);
    trial->buffers[0] =
        trial_output(trial, MEMORY_DEVICE, writes.sets * writes.tiles * writes.tile_words * 4);
    trial->buffers[1] = trial_counters(trial, SUM_SLOTS);
    trial_launch(trial, "cache_write", writes.groups,
                 ARGS(ARG_BUFFER(trial->buffers[0]), ARG_BUFFER(trial->buffers[1]), ARG_U32(SUM_SLOTS),
                      ARG_U32(writes.tiles), ARG_U32(writes.trips)));
    trial->work = (double)(writes.groups * writes.trips) * (double)writes.tile_words * 4;
}

static void writes_check(Trial *trial) {
    Writes writes = writes_of(trial);
    uint64_t tiles = writes.sets * writes.tiles, last_lap = (writes.trips - 1) / writes.tiles * writes.tiles;
    const uint32_t *words = verify_fetch(trial, trial->buffers[0], 0, tiles * writes.tile_words * 4);
    for (uint64_t row = 0; row < tiles * writes.tile_words; row += writes.row_words) {
        uint32_t trip = (uint32_t)(last_lap + row / writes.tile_words % writes.tiles);
        for (uint64_t i = 0; i < writes.row_words; i++)
            verify_word(trial, "word", row + i, words[row + i], random_word(SEED_A, i) + trip);
    }
    verify_word(trial, "the count of work-groups, over passes 1 to", trial->passes,
                sum_of_slots(trial, trial->buffers[1]), (uint32_t)(writes.groups * trial->passes));
}

#define WRITES                                                                                               \
    IN_FULL, .files = "common/writes.cl", .scaling = SCALE_LOOP, .launch_seconds = 0.002,                    \
             .prepare = writes_prepare, .check = writes_check

/* Each core of a CPU has an L2 of its own. */
const Benchmark write_probes[] = {
    {"l2.write", WRITES, .level = "l2",
     .variants = VARIANTS({ON_GPU | FIRST, "GROUP=256 WIDTH=4 PER=8 OWN=0"},
                          {ON_CPU | FIRST, "GROUP=1 WIDTH=16 PER=16 OWN=1 groups=4"})},
    {"shared.write", WRITES, .settings = "OWN=1",
     .variants = VARIANTS({ON_GPU | FIRST, "GROUP=128 WIDTH=4 PER=8 SHARED_TILES=1 groups=8"},
                          {ON_CPU | FIRST, "GROUP=1 WIDTH=16 PER=16 SHARED_TILES=16 groups=8"})},
    END_OF_BENCHMARKS,
};
