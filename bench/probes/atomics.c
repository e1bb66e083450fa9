/* The rates of atomic additions to 32-bit words. */
#include "bench/probes/probes.h"

static bool is_global(const Trial *trial) {
    return trial_has(trial, "SCATTERED");
}

/* With no set, there is one word. Lines that are written take more of a cache than lines that are read. */
static uint64_t words_of(const Trial *trial) {
    return is_global(trial) ? power_of_two_within(trial_setting(trial, "set", 0) / 2 / 4)
                            : trial_threads(trial);
}

static void atomics_prepare(Trial *trial) {
    uint64_t words = words_of(trial);
    trial->buffers[0] = trial_counters(trial, words);
    trial_launch(trial, is_global(trial) ? "add_globally" : "add_locally", trial_groups(trial),
                 ARGS(ARG_BUFFER(trial->buffers[0]), ARG_U32(is_global(trial) ? words - 1 : UINT32_MAX),
                      ARG_U32(1), ARG_U32(trial->trips)));
    trial->work = (double)(trial_threads(trial) * trial_setting(trial, "PER", 1) * trial->trips);
}

/* A launch goes round the words a number of times, and then a part of the way. */
static void atomics_check(Trial *trial) {
    uint64_t words = words_of(trial), additions = (uint64_t)trial->work, once_more = 0;
    uint32_t passes = (uint32_t)trial->passes, least = (uint32_t)(additions / words) * passes;
    const uint32_t *counts = verify_fetch(trial, trial->buffers[0], 0, words * 4);
    for (uint64_t i = 0; i < words; i++) {
        if (counts[i] == least + passes)
            once_more++;
        else
            verify_word(trial, "the count in word", i, counts[i], least);
    }
    verify_word(trial, "the number of words in the last lap over", words, (uint32_t)once_more,
                (uint32_t)(additions % words));
}

static const Variant variants[] = {
    {ON_GPU | FIRST, "GROUP=256 groups=8"}, {ON_CPU | FIRST, "GROUP=1 groups=8"}, {0, NULL}};

#define ATOMICS(words)                                                                                       \
    IN_FULL, .files = "common/scatter.cl", .settings = (words), .variants = variants, .scaling = SCALE_LOOP, \
             .prepare = atomics_prepare, .check = atomics_check

const Benchmark atomic_probes[] = {
    {"atomic.word", ATOMICS("SCATTERED=0 PER=4")},
    {"atomic.spread", ATOMICS("SCATTERED=0 PER=4"), .level = "l2"},
    {"atomic.scattered", ATOMICS("SCATTERED=1 PER=4"), .level = "l2"},
    {"atomic.shared", ATOMICS("PER=32")},
    END_OF_BENCHMARKS,
};
