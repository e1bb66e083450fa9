/* DRAM's bandwidth for reads, writes and two mixes of them. */
#include "bench/probes/probes.h"

enum { HOPPER_SHARED_BYTES = 228 << 10, RESERVED_SHARED_BYTES = 1 << 10 /* for each block */ };

#define STREAM_VARIANTS                                                                                      \
    {ON_GPU | FIRST, "GROUP=256 WIDTH=4 PER=1"}, {ON_GPU | FIRST, "GROUP=512 WIDTH=4 PER=1"},                \
        {ON_GPU, "GROUP=256 WIDTH=4 PER=2"}, {ON_GPU, "GROUP=128 WIDTH=4 PER=1"},                            \
        {ON_GPU, "GROUP=768 WIDTH=4 PER=1"}, {ON_GPU, "GROUP=256 WIDTH=1 PER=3"},                            \
        {ON_GPU | UNLESS(HAS_SCALAR_WARPS), "GROUP=64 WIDTH=8 PER=2"},                                       \
        {ON_CPU | FIRST, "GROUP=1 WIDTH=16 PER=4 LOOPS=1024 STREAMING=1"}, {                                 \
        ON_CPU, "GROUP=1 WIDTH=16 PER=1 LOOPS=4096 STREAMING=0"                                              \
    }

const Variant stream_variants[] = {STREAM_VARIANTS, {0, NULL}};

/* `resident` is the most work-groups on a compute unit. */
static const Variant copy_variants[] = {
    STREAM_VARIANTS,
    {ON_GPU | IF(HAS_WGMMA), "GROUP=1 PER=1 BULK=4096 resident=7"},
    {ON_GPU | IF(HAS_WGMMA), "GROUP=1 PER=1 BULK=8192 resident=4"},
    {0, NULL},
};

static const Variant read_variants[] = {
    {ON_GPU | FIRST, "GROUP=256 WIDTH=4 PER=2"},
    {ON_GPU | FIRST, "GROUP=256 WIDTH=4 PER=4"},
    {ON_GPU, "GROUP=128 WIDTH=4 PER=8"},
    {ON_GPU | UNLESS(HAS_SCALAR_WARPS), "GROUP=128 WIDTH=4 PER=4 LOOPS=16"},
    {ON_GPU | UNLESS(HAS_SCALAR_WARPS), "GROUP=256 WIDTH=1 PER=8 LOOPS=4"},
    {ON_CPU | FIRST, "GROUP=1 WIDTH=16 PER=4 LOOPS=1024 STREAMING=1"},
    {ON_CPU, "GROUP=1 WIDTH=16 PER=1 LOOPS=4096 STREAMING=0"},
    {0, NULL},
};

static uint64_t tiles_of(const Trial *trial, uint64_t words) {
    return divide_up(words, trial_setting(trial, "GROUP", 1) * trial_setting(trial, "WIDTH", 1) *
                                trial_setting(trial, "PER", 1) * trial_setting(trial, "LOOPS", 1));
}

static uint64_t array_words(const Trial *trial) {
    const Stream *stream = trial->benchmark->data;
    return divide_up(trial->size * stream->size_bytes, 4);
}

void stream_prepare(Trial *trial) {
    const Stream *stream = trial->benchmark->data;
    uint64_t words = array_words(trial);
    Arg args[4];
    for (unsigned i = 0; i < stream->inputs; i++)
        args[1 + i] = ARG_BUFFER(trial_random(trial, SEED_A + i, words));
    args[0] = ARG_BUFFER(trial->buffers[0] = trial_output(trial, MEMORY_DEVICE, words * 4));
    args[1 + stream->inputs] = ARG_U64(words);
    uint64_t chunk_words = trial_setting(trial, "BULK", 0) / 4;
    if (chunk_words)
        trial_launch(trial, "bulk_copy", divide_up(words, chunk_words), args, 3)->launch.shared_bytes =
            (HOPPER_SHARED_BYTES / trial_setting(trial, "resident", 1) - RESERVED_SHARED_BYTES) / 128 * 128;
    else
        trial_launch(trial, stream->kernel, tiles_of(trial, words), args, stream->inputs + 2);
    trial->work = (double)words * 4 * (stream->inputs + 1);
}

static double stream_reference(const Trial *trial, const void *context, uint64_t row, uint64_t index) {
    (void)context, (void)row;
    const Stream *stream = trial->benchmark->data;
    return random_float(SEED_A, index) + (double)stream->scale * random_float(SEED_B, index);
}

void stream_check(Trial *trial) {
    const Stream *stream = trial->benchmark->data;
    const Buffer *out = trial->buffers[0];
    uint64_t words = array_words(trial);
    if (stream->inputs == 2)
        verify_on_device(trial, "check_triad", 1, words,
                         ARGS(ARG_BUFFER(out), ARG_U64(words), ARG_F32(stream->scale)));
    else
        verify_on_device(trial, "check_random", 1, words, ARGS(ARG_BUFFER(out), ARG_U64(0), ARG_U64(words)));
    verify_samples(trial, &(Sampled){out, .rows = 1, .columns = words, .tolerance = 1e-6,
                                     .reference = stream_reference});
}

static uint64_t words_read(const Trial *trial) {
    uint64_t words = divide_up(array_words(trial), trial_setting(trial, "STRIDE", 1));
    return trial_has(trial, "SCATTERED") ? power_of_two_within(words) : words;
}

void read_prepare(Trial *trial) {
    const Stream *stream = trial->benchmark->data;
    trial_visit(trial, 0);
    const Buffer *in = trial->buffers[0] = trial_random(trial, SEED_A, array_words(trial));
    trial_come_back(trial);
    const Buffer *sums = trial->buffers[1] = trial_counters(trial, SUM_SLOTS);
    uint64_t words = words_read(trial);
    trial_launch(trial, stream->kernel, tiles_of(trial, words),
                 ARGS(ARG_BUFFER(sums), ARG_BUFFER(in), ARG_U64(words), ARG_U32(SUM_SLOTS)));
    trial->work = (double)words * (trial_has(trial, "SCATTERED") ? 1 : 4);
}

uint32_t sum_of_slots(Trial *trial, const Buffer *slots) {
    const uint32_t *sums = verify_fetch(trial, slots, 0, SUM_SLOTS * sizeof *sums);
    uint32_t total = 0;
    for (size_t i = 0; i < SUM_SLOTS; i++)
        total += sums[i];
    return total;
}

void read_check(Trial *trial) {
    uint32_t total = sum_of_slots(trial, trial->buffers[1]);
    uint64_t words = words_read(trial);
    uint32_t expected = verify_on_device(trial, "sum_random", 1, words,
                                         ARGS(ARG_U64(words), ARG_U32(trial_setting(trial, "STRIDE", 1))));
    verify_word(trial, "the sum of all words, over passes 1 to", trial->passes, total,
                expected * (uint32_t)trial->passes);
    verify_samples(trial, &(Sampled){trial->buffers[0], .rows = 1, .columns = array_words(trial),
                                     .reference = stream_reference});
}

#define DRAM(arrays, cpu_bytes, gpu_bytes)                                                                   \
    .files = STREAM_FILES, .sizes = {"bytes per array", KIB(64), cpu_bytes, gpu_bytes, 1, arrays, arrays}

static const Stream reading = {"stream_read", .size_bytes = 1};

const Benchmark dram_probes[] = {
    {"dram.read", IN_QUICK | PAST_CACHES, DRAM(1, GIB(1), GIB(4)), .variants = read_variants,
     .data = &reading, .prepare = read_prepare, .check = read_check},
    {"dram.write", IN_QUICK | PAST_CACHES, DRAM(1, GIB(1), GIB(4)), .variants = stream_variants,
     .data = &(const Stream){"stream_write", 0, 0, 1}, .prepare = stream_prepare, .check = stream_check},
    {"dram.copy", IN_QUICK | PAST_CACHES, DRAM(2, MIB(512), GIB(4)), .variants = copy_variants,
     .data = &(const Stream){"stream_copy", 1, 0, 1}, .prepare = stream_prepare, .check = stream_check},
    {"dram.triad", IN_QUICK | PAST_CACHES, DRAM(3, MIB(512), GIB(4)), .variants = stream_variants,
     .data = &(const Stream){"stream_triad", 2, 0.75F, 1}, .prepare = stream_prepare, .check = stream_check},
    /* With this stride no two words share 64 bytes, and each place in a line has its turn. */
    {"gather.dram", IN_FULL | PAST_CACHES, .files = "common/scatter.cl", .settings = "SCATTERED=1 STRIDE=31",
     .sizes = {"bytes", KIB(64), GIB(1), GIB(4), 1, 1, 1},
     .variants = VARIANTS({ON_GPU | FIRST, "GROUP=256 PER=4"}, {ON_CPU | FIRST, "GROUP=1 PER=4096"}),
     .data = &(const Stream){"gather_words", .size_bytes = 1}, .prepare = read_prepare, .check = read_check},
    END_OF_BENCHMARKS,
};

const Benchmark strided_read = {"stride",
                                PAST_CACHES,
                                .unit = "B/s",
                                DRAM(1, GIB(1), GIB(4)),
                                .variants = VARIANTS({ON_GPU | FIRST, "GROUP=256 WIDTH=1 PER=16"},
                                                     {ON_CPU | FIRST, "GROUP=1 WIDTH=1 PER=1 LOOPS=16384"}),
                                .data = &reading,
                                .prepare = read_prepare,
                                .check = read_check};

const Benchmark peer_read = {"peer.read",
                             DRAM(1, MIB(64), MIB(64)),
                             .variants = VARIANTS({ON_GPU | FIRST, "GROUP=256 WIDTH=4 PER=4"}),
                             .data = &reading,
                             .prepare = read_prepare,
                             .check = read_check};
