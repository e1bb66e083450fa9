#include "bench/health/in_worker.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include <stdlib.h>

#define BLOCK_BYTES MIB(128)
#define SLOW_BLOCK_BYTES KIB(64)
#define SPARE_BYTES MIB(256)
/* A slow memory is tested in part: as much as one pattern fills in this time. */
#define FILL_SECONDS_MAX 1.5

const Benchmark pattern_program = {
    .id = "patterns",
    .flags = SLICED,
    .files = "common/health.cl",
    .variants = VARIANTS({ON_GPU | FIRST, "GROUP=256 RUN=64"}, {ON_CPU | FIRST, "GROUP=1 RUN=16384"}),
};

typedef struct {
    uint32_t seed, mask;
} Pattern;

/* Each bit is held at 0 and at 1, beside neighbours that are alike, opposite and random. */
static const Pattern patterns[] = {{1, 0},          {1, ~0U},        {0, 0}, {0, ~0U},
                                   {0, 0x55555555}, {0, 0xaaaaaaaa}, {2, 0}, {2, ~0U}};

typedef struct {
    Buffer *buffers;
    size_t count;
    uint64_t bytes; /* of each */
    uint64_t wrong_words;
} Blocks;

/* Memory that the host or another process may need is left to them. OpenCL does not say what is free. */
static uint64_t bytes_to_test(Session *session, bool is_quick) {
    const DeviceInfo *info = session->info;
    uint64_t quarter = memory_budget(info);
    if (is_quick || telemetry_memory_is_shared(session->telemetry))
        return quarter;
    if (info->unified_memory)
        return 2 * quarter;
    bool free_is_known = info->free_bytes < info->memory_bytes;
    return free_is_known && quarter > SPARE_BYTES ? info->free_bytes - SPARE_BYTES : 3 * quarter;
}

static bool run_on_block(Session *session, const char *kernel, Blocks *blocks, size_t index, Pattern pattern,
                         Error *error) {
    uint64_t words = blocks->bytes / 4, groups = 0;
    uint32_t counters[COUNTER_COUNT] = {0};
    if (!session_zero_counters(session, error) ||
        !session_support(session, &pattern_program, kernel, 1, words,
                         ARGS(ARG_BUFFER(&session->counters), ARG_BUFFER(&blocks->buffers[index]),
                              ARG_U64(index * words), ARG_U64(words), ARG_U32(pattern.seed),
                              ARG_U32(pattern.mask)),
                         &groups, error) ||
        !device_read(session->device, &session->counters, 0, counters, sizeof counters, error))
        return false;
    blocks->wrong_words += counters[COUNTER_WRONG];
    return counters[COUNTER_GROUPS_CHECKED] == groups ||
           FAIL(error, "work was not done: the device ran %u of %u work-groups",
                counters[COUNTER_GROUPS_CHECKED], (unsigned)groups);
}

/* Some drivers grant a buffer at once, and find no room for it only when it is first used. */
static bool take_blocks(Session *session, uint64_t wanted, Blocks *blocks, Error *error) {
    blocks->bytes = smaller(session->slow ? SLOW_BLOCK_BYTES : BLOCK_BYTES,
                            smaller(wanted, session->info->max_buffer_bytes)) /
                    4 * 4;
    if (!blocks->bytes)
        return NO_ROOM(error, "no memory is free");
    for (double fill_seconds = 0;
         (blocks->count + 1) * blocks->bytes <= wanted && fill_seconds < FILL_SECONDS_MAX;) {
        Buffer buffer;
        if (!device_allocate(session->device, MEMORY_DEVICE, blocks->bytes, &buffer, error))
            return blocks->count && error->kind == ERROR_NO_ROOM;
        *APPEND(blocks->buffers, blocks->count) = buffer;
        double start = clock_seconds();
        if (!run_on_block(session, "write_pattern", blocks, blocks->count - 1, patterns[0], error)) {
            device_release(session->device, &blocks->buffers[--blocks->count]);
            return blocks->count && error->kind == ERROR_NO_ROOM;
        }
        fill_seconds += blocks->count > 1 ? clock_seconds() - start : 0; /* the first includes compiling */
    }
    return true;
}

bool test_memory(Session *session, bool is_quick, MemoryTest *test, Error *error) {
    Blocks blocks = {0};
    pool_empty(&session->pool);
    bool ok = take_blocks(session, bytes_to_test(session, is_quick), &blocks, error);
    test->bytes = (double)(blocks.count * blocks.bytes);
    test->patterns = (unsigned)COUNT_OF(patterns);
    for (size_t pattern = 0; ok && pattern < COUNT_OF(patterns); pattern++) {
        session_detail(session, "memory: pattern %zu over %s", pattern + 1, quantity_bytes(test->bytes).text);
        /* All is written before any is read, so that no cache can answer for the memory. */
        for (size_t i = 0; ok && i < blocks.count; i++)
            ok = run_on_block(session, "write_pattern", &blocks, i, patterns[pattern], error);
        for (size_t i = 0; ok && i < blocks.count; i++)
            ok = run_on_block(session, "check_pattern", &blocks, i, patterns[pattern], error);
    }
    test->wrong_words = (double)blocks.wrong_words;
    for (size_t i = 0; i < blocks.count; i++)
        device_release(session->device, &blocks.buffers[i]);
    free(blocks.buffers);
    return ok;
}
