#include "base/clock.h"
#include "base/memory.h"
#include "trace/inject/cuda.h"
#include <pthread.h>
#include <string.h>
#include <time.h>

#define PATIENCE_SECONDS 0.2
#define REST_SECONDS 4 /* after that was not enough */
#define DRAIN_SECONDS 2

/* One that has had work since it was last seen idle. */
typedef struct {
    CUcontext context;
    CUstream handle;
    pthread_t thread;
    bool may_wait;
    CUevent end; /* of its work, once the program has destroyed it and its handle is NULL */
} BusyStream;

static BusyStream *streams;
static size_t stream_count;
static int captures, calls_under_way;

static CUstream stream_of(const DriverCall *call) {
    LaunchParameters launch;
    void *const *words = call->parameters;
    if (call_launch(call, &launch))
        return launch.stream;
    return call_stream(call, call_is(call, "cuLaunchCooperativeKernel") && !strstr(call->function, "Multi")
                                 ? ((const LaunchParameters *)call->parameters)->stream
                             : call_is(call, "cuGraphLaunch")             ? words[1]
                             : call_is(call, "cuWaitExternal")            ? words[3]
                             : call_is(call, "cuLaunchHostFunc|cuStream") ? words[0]
                                                                          : NULL);
}

static bool is_this_threads(const BusyStream *stream) {
    return stream->handle != THREAD_STREAM || pthread_equal(stream->thread, pthread_self());
}

static void add_work(const DriverCall *call, bool may_wait) {
    const BusyStream added = {call->context, stream_of(call), pthread_self(), .may_wait = may_wait};
    FOR_EACH (known, streams, stream_count)
        if (known->context == added.context && known->handle == added.handle && !known->end &&
            is_this_threads(known)) {
            known->may_wait |= may_wait;
            return;
        }
    *APPEND(streams, stream_count) = added;
}

/* Takes the driver's answer about a stream. A kernel's fault ends all work in its context, and many programs
 * never look for one. It is logged as a launch with no end too, since CUPTI may have no record of those. */
static bool means_busy(CUresult answer) {
    if (answer == FAULT_OF_ADDRESS || answer == FAULT_OF_WATCHDOG || answer == FAULT_OF_ASSERTION ||
        (answer >= FIRST_OTHER_FAULT && answer <= LAST_OTHER_FAULT)) {
        log_warn("a kernel failed with CUDA error %d%s, so no later one ran; find the fault with "
                 "compute-sanitizer, or if that shows none, try --no-count",
                 answer, answer == FAULT_OF_ADDRESS ? " (an illegal address)" : "");
        log_write(LOG_ACTIVITY, &(LogActivity){.kind = ACTIVITY_KERNEL}, sizeof(LogActivity));
    }
    return answer == NOT_READY;
}

static CUresult query(const BusyStream *stream) {
    const CUresult result = driver.cuCtxSetCurrent(stream->context);
    if (result)
        return result;
    return stream->end ? driver.cuEventQuery(stream->end) : driver.cuStreamQuery(stream->handle);
}

/* A stream's work goes on after its end. */
static void follow_destroyed(CUstream handle) {
    for (size_t i = stream_count; i-- > 0;) {
        BusyStream *stream = &streams[i];
        if (stream->handle != handle)
            continue;
        stream->handle = NULL;
        if (!means_busy(driver.cuStreamQuery(handle)) || driver.cuEventCreate(&stream->end, EVENT_UNTIMED) ||
            driver.cuEventRecord(stream->end, handle))
            *stream = streams[--stream_count];
    }
}

void streams_on_call(const DriverCall *call, bool may_wait) {
    const bool has_ended = call->site == CALL_EXIT;
    if (call_is(call, WORK_CALLS)) {
        calls_under_way += has_ended ? -1 : 1;
        if (!has_ended)
            add_work(call, may_wait);
    } else if (call_is(call, "cuStreamBeginCapture")) {
        captures += !has_ended ? 1 : *call->result ? -1 : 0;
    } else if (call_is(call, "cuStreamEndCapture")) {
        captures -= has_ended && captures;
    } else if (call_is(call, "cuStreamDestroy") && !has_ended && stream_of(call)) {
        follow_destroyed(stream_of(call));
    }
}

void streams_on_context_end(CUcontext context) {
    for (size_t i = stream_count; i-- > 0;)
        if (streams[i].context == context)
            streams[i] = streams[--stream_count];
}

bool streams_are_captured(void) {
    return captures;
}

/* Forgets those that are idle. Another thread's own stream cannot be asked. */
static bool are_busy(bool only_waiting) {
    CUcontext before = NULL;
    bool is_busy = false;
    driver.cuCtxGetCurrent(&before);
    for (size_t i = stream_count; i-- > 0;) {
        const BusyStream *stream = &streams[i];
        if (only_waiting && !stream->may_wait)
            continue;
        if (!is_this_threads(stream)) {
            is_busy |= only_waiting;
        } else if (means_busy(query(stream))) {
            is_busy = true;
        } else {
            if (stream->end)
                driver.cuEventDestroy_v2(stream->end);
            streams[i] = streams[--stream_count];
        }
    }
    driver.cuCtxSetCurrent(before);
    return is_busy;
}

static bool settle(bool only_waiting, double seconds) {
    const double start = clock_seconds();
    while (are_busy(only_waiting)) {
        if (clock_seconds() - start > seconds)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    return true;
}

/* A call that another thread has under way may not have reached its stream yet. */
bool streams_allow_waiting(void) {
    static double impatient_until;
    const bool is_patient = clock_seconds() > impatient_until;
    if (calls_under_way || captures)
        return false;
    if (settle(true, is_patient ? PATIENCE_SECONDS : 0))
        return true;
    impatient_until = is_patient ? clock_seconds() + REST_SECONDS : impatient_until;
    return false;
}

void streams_drain(void) {
    if (!captures)
        settle(false, DRAIN_SECONDS);
}

double distinct_pointers(const void *list, size_t count, void *stream) {
    static Map known; /* by the list's address and length */
    if (!is_counting() || !driver.cuStreamQuery)
        return NAN;
    nvidia_enter();
    double *distinct = map_obtain(&known, (uintptr_t)list ^ (uint64_t)count << 48, sizeof *distinct);
    SCOPED uint64_t *pointers = allocate(count, sizeof *pointers);
    if (!calls_under_way && !captures && !are_busy(true) && !are_busy(false) &&
        driver.cuMemcpyDtoHAsync_v2(pointers, (uintptr_t)list, count * sizeof *pointers, stream) == 0 &&
        driver.cuStreamSynchronize(stream) == 0) {
        ScopedMap seen = {0};
        for (size_t i = 0; i < count; i++)
            map_put(&seen, pointers[i], pointers);
        *distinct = (double)seen.count;
    }
    const double answer = *distinct > 0 ? *distinct : NAN;
    nvidia_leave();
    return answer;
}
