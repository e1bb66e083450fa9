#include "base/memory.h"
#include "trace/inject/cuda.h"
#include <time.h>

/* The host may queue many launches before the first has ended. */
enum { SAMPLES_AT_ONCE = 32, SAMPLES_MAX = 256, SAMPLE_PITCH = (PTX_SAMPLE_BYTES + 255) / 256 * 256 };

typedef struct {
    CUstream stream; /* Rafter's own, for reading */
    CUdeviceptr spare[SAMPLES_MAX];
    size_t spare_count, count;
} Pool;

static Map pools; /* by context */
static PendingSample *pending;
static size_t pending_count;
static bool is_reading;

static Pool *pool_of(CUcontext context) {
    return map_obtain(&pools, (uintptr_t)context, sizeof(Pool));
}

static bool enlarge(Pool *pool) {
    CUdeviceptr memory = 0;
    if (pool->count == SAMPLES_MAX || !streams_allow_waiting() ||
        (!pool->stream && driver.cuStreamCreate(&pool->stream, STREAM_NON_BLOCKING)) ||
        driver.cuMemAlloc_v2(&memory, (size_t)SAMPLES_AT_ONCE * SAMPLE_PITCH))
        return false;
    for (size_t i = 0; i < SAMPLES_AT_ONCE; i++)
        pool->spare[pool->spare_count++] = memory + i * SAMPLE_PITCH;
    pool->count += SAMPLES_AT_ONCE;
    return true;
}

CUdeviceptr samples_take(CUcontext context, CUstream stream) {
    Pool *pool = pool_of(context);
    if ((!pool->spare_count && !enlarge(pool)) ||
        driver.cuMemsetD8Async(pool->spare[pool->spare_count - 1], 0, PTX_SAMPLE_BYTES, stream))
        return 0;
    return pool->spare[--pool->spare_count];
}

/* Without an event nobody knows when its memory is free again, so that is not used again. */
void samples_await(PendingSample sample, CUstream stream) {
    if (driver.cuEventCreate(&sample.end, EVENT_UNTIMED) == 0 &&
        driver.cuEventRecord(sample.end, stream) == 0)
        *APPEND(pending, pending_count) = sample;
}

/* False while its copy runs. The program's threads go on launching meanwhile. */
static bool read_sample(const PendingSample *sample) {
    static PtxSample copied;
    Pool *pool = pool_of(sample->context);
    CUstream stream = pool->stream;
    nvidia_unlock();
    CUresult result = driver.cuCtxSetCurrent(sample->context);
    result = result ? result : driver.cuEventQuery(sample->end);
    const bool is_read = !result &&
                         !driver.cuMemcpyDtoHAsync_v2(&copied, sample->memory, sizeof copied, stream) &&
                         !driver.cuStreamSynchronize(stream);
    const double work = is_read ? counting_log(&sample->counted, &copied) : NAN;
    nvidia_lock();
    if (result == NOT_READY)
        return false;
    driver.cuEventDestroy_v2(sample->end);
    if (pool->spare_count < pool->count) /* else its context has ended */
        pool->spare[pool->spare_count++] = sample->memory;
    chooser_learn(sample->counted.chooser, sample->counted.picked, work);
    return true;
}

/* One thread reads at a time. The wait is bounded, since the caller may hold a lock of the driver's. */
static void read_samples(void) {
    for (int waited_ms = 0; is_reading && waited_ms < 1000; waited_ms++) {
        nvidia_unlock();
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        nvidia_lock();
    }
    if (is_reading || !pending_count)
        return;
    is_reading = true;
    SCOPED PendingSample *taken = pending;
    const size_t count = pending_count;
    pending = NULL;
    pending_count = 0;
    CUcontext before = NULL;
    driver.cuCtxGetCurrent(&before);
    for (size_t i = 0; i < count; i++)
        if (!read_sample(&taken[i]))
            *APPEND(pending, pending_count) = taken[i];
    driver.cuCtxSetCurrent(before);
    is_reading = false;
}

void samples_collect(void) {
    nvidia_enter();
    read_samples();
    nvidia_leave();
}

void samples_on_context_end(CUcontext context) {
    read_samples();
    for (size_t i = pending_count; i-- > 0;)
        if (pending[i].context == context)
            pending[i] = pending[--pending_count];
    *pool_of(context) = (Pool){0};
}
