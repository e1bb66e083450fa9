/* Times a CUDA program, and passes its calls on to the parts that count. The driver loads the library that
 * CUDA_INJECTION64_PATH names, and CUPTI's activity records need no permission. They are the concurrent ones:
 * the serial ones would hang kernels that wait for each other. */
#include "base/hash.h"
#include "base/memory.h"
#include "trace/inject/cuda.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 1 << 20 };

static atomic_bool has_work;

static void log_devices(void) {
    static int count;
    if (count || driver.cuDeviceGetCount(&count) != 0)
        return;
    for (int i = 0; i < count; i++) {
        char name[256] = "", uuid[16] = {(char)i};
        driver.cuDeviceGetName(name, sizeof name - 1, i);
        driver.cuDeviceGetUuid((CUuuid *)uuid, i);
        LogDevice device = {.identity = hash_bytes(HASH_START, uuid, sizeof uuid),
                            .name = log_text(name),
                            .vendor = log_text("NVIDIA"),
                            .number = (uint32_t)i,
                            .capability =
                                10 * device_attribute(i, DEVICE_MAJOR) + device_attribute(i, DEVICE_MINOR),
                            .units = device_attribute(i, DEVICE_UNITS),
                            .unit_threads = device_attribute(i, DEVICE_UNIT_THREADS),
                            .unit_registers = device_attribute(i, DEVICE_UNIT_REGISTERS),
                            .unit_shared_bytes = device_attribute(i, DEVICE_UNIT_SHARED),
                            .unit_groups = device_attribute(i, DEVICE_UNIT_GROUPS),
                            .reserved_shared_bytes = device_attribute(i, DEVICE_RESERVED_SHARED),
                            .cache_bytes = device_attribute(i, DEVICE_CACHE_BYTES)};
        log_write(LOG_DEVICE, &device, sizeof device);
    }
}

static void log_kernel(const KernelRecord *record) {
    const char *name = record->name ? record->name : "unnamed kernel";
    const ActivityRole role = string_ends_with(name, PTX_DRY_SUFFIX)    ? ROLE_COUNTING
                              : string_ends_with(name, PTX_COPY_SUFFIX) ? ROLE_REPLACED
                                                                        : ROLE_OWN;
    SCOPED char *replaced = role == ROLE_REPLACED
                                ? string_format("%.*s", (int)(strlen(name) - strlen(PTX_COPY_SUFFIX)), name)
                                : NULL;
    if (role != ROLE_OWN && record->end > record->start)
        choosing_spend(record->end - record->start);
    LogActivity activity = {.call = record->call,
                            .start_ns = record->start,
                            .end_ns = record->end,
                            .name = log_text(replaced ? replaced : name),
                            .kind = ACTIVITY_KERNEL,
                            .device = record->device,
                            .registers = record->registers,
                            .shared_bytes = record->static_shared + record->dynamic_shared,
                            .local_bytes = record->local_bytes,
                            .role = role};
    memcpy(activity.grid, record->grid, sizeof activity.grid);
    memcpy(activity.group, record->group, sizeof activity.group);
    log_write(LOG_ACTIVITY, &activity, sizeof activity);
}

/* Rafter's own are known by their size: the zeroing of a sample before its copy, and its reading. */
static void log_copy(const CopyRecord *record) {
    const bool is_of_sample = record->kind != RECORD_PEER_COPY && record->bytes == PTX_SAMPLE_BYTES;
    if (is_of_sample && record->kind != RECORD_FILL)
        return;
    bool within = record->kind == RECORD_FILL ||
                  (record->direction >= COPY_FIRST_WITHIN && record->direction <= COPY_LAST_WITHIN);
    LogActivity activity = {.call = record->kind == RECORD_PEER_COPY ? record->peer_call : record->call,
                            .start_ns = record->start,
                            .end_ns = record->end,
                            .kind = within ? ACTIVITY_FILL : ACTIVITY_TRANSFER,
                            .device = record->device,
                            .role = is_of_sample ? ROLE_COUNTING : ROLE_OWN};
    log_write(LOG_ACTIVITY, &activity, sizeof activity);
}

static void give_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *bytes = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
    has_work = true;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes, size_t used) {
    (void)bytes;
    for (CUpti_Activity *record = NULL;
         used && cupti.cuptiActivityGetNextRecord(buffer, used, &record) == 0;) {
        uint32_t kind = *(const uint32_t *)record;
        if (kind == RECORD_KERNEL)
            log_kernel((const KernelRecord *)record);
        else if (kind == RECORD_COPY || kind == RECORD_FILL || kind == RECORD_PEER_COPY)
            log_copy((const CopyRecord *)record);
    }
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == 0 && dropped)
        log_warn("CUPTI dropped records, so launches are missing");
    free(buffer);
}

static void collect(bool last) {
    if (!has_work)
        return;
    if (last) {
        nvidia_enter();
        streams_drain();
        nvidia_leave();
    }
    if (second_run_plan()) {
        second_run_collect();
        return;
    }
    samples_collect();
    log_devices();
    cupti.cuptiActivityFlushAll(last ? FLUSH_FORCED : 0);
}

static CUptiResult start(void) {
    if (second_run_plan())
        return 0;
    CUptiResult result = cupti.cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    if (result || (result = cupti.cuptiActivityEnable(RECORD_KERNEL)))
        return result;
    cupti.cuptiActivityEnable(RECORD_COPY);
    cupti.cuptiActivityEnable(RECORD_FILL);
    cupti.cuptiActivityEnable(RECORD_PEER_COPY);
    return 0;
}

/* A launch that a graph captures runs under the graph's call, where only its name and shape tell what it was.
 */
static uint64_t launch_key(const DriverCall *call) {
    LaunchParameters launch;
    if (!scope_in_work() || !call->kernel || !call_launch(call, &launch))
        return 0;
    return plan_key(hash_string(HASH_START, call->kernel), launch.grid, launch.group);
}

/* Says whether it may wait for other work. */
static bool on_launch(const DriverCall *call, const LaunchParameters *launch) {
    CudaKernel *kernel = modules_find_kernel(call, launch);
    CudaArguments arguments =
        kernel && !streams_are_captured() ? kernel_arguments(kernel, launch) : (CudaArguments){0};
    const uint64_t name = hash_string(HASH_START, call->kernel);
    log_write(LOG_DIGEST, &(LogDigest){name, plan_key(name, launch->grid, launch->group), arguments.digest},
              sizeof(LogDigest));
    if (!arguments.digest || second_run_plan())
        return true;
    arguments.logged.call = call->call;
    log_write(LOG_ARGUMENTS, &arguments.logged, sizeof arguments.logged);
    return copies_on_launch(call, launch, kernel, &arguments);
}

static void count_call(const DriverCall *call) {
    LaunchParameters launch;
    bool may_wait = !scope_in_work();
    CudaModule *loading = modules_on_call(call);
    if (second_run_plan())
        second_run_on_call(call, loading);
    if (call->site == CALL_EXIT)
        copies_after_launch(call);
    else if (may_wait && call->kernel && call_launch(call, &launch))
        may_wait = on_launch(call, &launch);
    streams_on_call(call, may_wait);
}

static void on_call(const DriverCall *call) {
    python_on_call(call);
    if (is_counting() && call_is(call, STREAM_CALLS "|" MODULE_CALLS)) {
        nvidia_enter();
        count_call(call);
        nvidia_leave();
        if (call_is(call, WORK_CALLS))
            has_work = true;
    }
    if (call->site == CALL_EXIT || second_run_plan() || call_is(call, MODULE_CALLS "|cuStream"))
        return;
    if (call_is(call, "cuProfilerSt"))
        scope_set_profiling(call_is(call, "cuProfilerStart"));
    else
        scope_tag(call->call, launch_key(call));
}

/* CUPTI keeps an ended context's records. */
static void on_context_end(CUcontext context) {
    if (!is_counting())
        return;
    nvidia_enter();
    streams_drain();
    second_run_on_context_end(context);
    samples_on_context_end(context);
    streams_on_context_end(context);
    modules_on_context_end(context);
    nvidia_leave();
}

EXPORTED int InitializeInjection(void) {
    static const NvidiaWatcher watcher = {start, on_call, on_context_end};
    static atomic_bool started;
    Error error;
    if (atomic_exchange(&started, true))
        return 1;
    if (is_counting())
        nvidia_watch(WATCH_FOR_COUNTING, STREAM_CALLS "|" MODULE_CALLS);
    if (!nvidia_open(&watcher, &error))
        log_warn("CUDA kernels cannot be traced: %s", error.message);
    log_add_collector(collect);
    return 1;
}
