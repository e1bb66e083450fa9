#include "bench/harness/session.h"
#include <math.h>

/* Room for what a size does not count: padded rows, guard words, tables and counters. */
enum { PADDED_SIDE = 96, SMALL_BUFFERS_BYTES = 16 << 20 };

/* A cache that replaces lines at random serves under 0.1% of a pass over this many times its size. */
enum { CACHE_MULTIPLE = 8 };

uint64_t memory_budget(const DeviceInfo *info) {
    uint64_t bytes = smaller(info->free_bytes, SIZE_MAX);
    return (info->unified_memory ? smaller(bytes, host_memory_bytes("")) : bytes) / 4;
}

static double footprint_bytes(const Sizes *sizes, uint64_t size) {
    return sizes->bytes * pow((double)size, sizes->dimensions);
}

uint64_t size_usual(const Benchmark *benchmark, const DeviceInfo *info) {
    const Sizes *sizes = &benchmark->sizes;
    uint64_t size = info->type == DEVICE_CPU ? sizes->cpu : sizes->gpu;
    /* A driver may report too small a cache, so what it reports can only make the size larger. */
    while ((benchmark->flags & PAST_CACHES) && size < sizes->gpu * 4 &&
           footprint_bytes(sizes, size) < 2.5 * (double)info->cache_bytes)
        size *= 2;
    return size;
}

bool size_may_be_cached(const Benchmark *benchmark, uint64_t size, const DeviceInfo *info) {
    /* Where the driver may have left out the last cache, a large one is assumed. */
    uint64_t assumed = info->cache_is_exact                               ? 0
                       : info->unified_memory && info->type == DEVICE_GPU ? MIB(16)
                                                                          : MIB(64);
    return (benchmark->flags & PAST_CACHES) && size < size_usual(benchmark, info) &&
           footprint_bytes(&benchmark->sizes, size) <
               CACHE_MULTIPLE * fmax((double)info->cache_bytes, (double)assumed);
}

uint64_t size_within(const Benchmark *benchmark, const DeviceInfo *info, uint64_t budget_bytes) {
    uint64_t size = size_usual(benchmark, info);
    while (size > benchmark->sizes.least && size > size_largest(benchmark, info, budget_bytes))
        size /= 2;
    return size;
}

uint64_t size_largest(const Benchmark *benchmark, const DeviceInfo *info, uint64_t budget_bytes) {
    const Sizes *sizes = &benchmark->sizes;
    double room = fmin((double)budget_bytes / POOL_SLACK, (double)info->max_buffer_bytes * sizes->buffers);
    room = fmax(room - SMALL_BUFFERS_BYTES, room / 2);
    double size = pow(room / sizes->bytes, 1.0 / sizes->dimensions);
    return (uint64_t)(sizes->dimensions > 1 ? fmax(size - PADDED_SIDE, size / 2) : size);
}
