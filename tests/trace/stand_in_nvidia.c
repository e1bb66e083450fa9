/* Plays the CUDA driver, CUPTI and cuBLAS for one H100, with the host's memory as the device's. Kernels that
 * have PTX really run, in machine.c. $STAND_IN_FAULT names a way to misbehave. */
#include "tests/trace/stand_in_nvidia.h"
#include "base/text.h"
#include "tests/trace/machine.h"
#include "trace/inject/nvidia_api.h"
#include "trace/ptx/instrument.h"
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef union {
    KernelRecord kernel;
    CopyRecord copy;
} AnyRecord;

struct CUfunc_st {
    Machine *module; /* NULL if it has no PTX */
    char name[128];
    bool needs_context; /* it is a CUkernel */
    int settings[FUNCTION_LAST_SETTING + 1];
};

typedef struct {
    LaunchParameters launch;
    uint64_t nanoseconds;
    void *arguments[2], *x;
    int n;
} Launch;

static const char *const call_names[] = {"",
                                         "cuLibraryLoadData",
                                         "cuLaunchKernel",
                                         "cuGraphLaunch",
                                         "cuMemcpyHtoD_v2",
                                         "cuProfilerStart",
                                         "cuProfilerStop",
                                         "cuStreamBeginCapture_v2",
                                         "cuStreamEndCapture",
                                         "cuCtxSynchronize",
                                         "cuStreamDestroy_v2",
                                         "cuStreamAddCallback"};
static bool watched[COUNT_OF(call_names)], capturing, is_recording, is_held, has_failed;
static void (*callback)(void *, CUpti_CallbackDomain, uint32_t, const void *);
static void (*give_buffer)(uint8_t **, size_t *, size_t *);
static void (*take_buffer)(CUcontext, uint32_t, uint8_t *, size_t, size_t);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *buffer;
static size_t buffer_bytes, buffer_used, graph_size;
static uint32_t calls;
static uint64_t now_ns = 1000;
static Machine *module;
static Launch graph[8];
static char *pinned;

static bool has_fault(const char *name) {
    const char *fault = getenv("STAND_IN_FAULT");
    return fault && strcmp(fault, name) == 0;
}

/* These succeed and do nothing, whatever their arguments. */
#define NOTHING(name)                                                                                        \
    int name(void) {                                                                                         \
        return 0;                                                                                            \
    }
// clang-format off
NOTHING(cuDeviceGetUuid) NOTHING(cuCtxSetCurrent) NOTHING(cuThreadExchangeStreamCaptureMode)
NOTHING(cuStreamCreate) NOTHING(cuStreamSynchronize) NOTHING(cuModuleUnload) 
NOTHING(cuEventRecord) NOTHING(cuEventDestroy_v2)
NOTHING(cuptiGetResultString) NOTHING(cuptiUnsubscribe) NOTHING(cuptiActivityGetNumDroppedRecords)

static void add_record(AnyRecord record);
// clang-format on

/* A real driver would wait for the kernel that waits for the program. */
static void wait_for_device(void) {
    if (is_held)
        exit(9);
    if (has_fault("signal"))
        (void)raise(SIGUSR1);
    usleep(5000);
    now_ns += 5000000;
}

int cuStreamQuery(void) {
    if (has_failed)
        return FAULT_OF_ADDRESS;
    return is_held ? NOT_READY : 0;
}

int cuEventCreate(void **event) {
    return *event = &calls, 0;
}

int cuEventQuery(void) {
    return cuStreamQuery();
}

int cuModuleLoadDataEx(Machine **loaded, const char *ptx) {
    wait_for_device();
    return has_fault("compile") ? 218 : (*loaded = machine_load(ptx), 0);
}

int cuModuleLoadData(Machine **loaded, const char *ptx) {
    return has_fault("registers") ? 218 : cuModuleLoadDataEx(loaded, ptx);
}

static CUfunction find_function(Machine *within, const char *name, bool needs_context) {
    static struct CUfunc_st functions[128];
    CUfunction function = functions;
    pthread_mutex_lock(&lock);
    while (function->name[0] && (function->module != within || function->needs_context != needs_context ||
                                 strcmp(function->name, name) != 0))
        function++;
    function->module = within;
    function->needs_context = needs_context;
    (void)snprintf(function->name, sizeof function->name, "%s", name);
    pthread_mutex_unlock(&lock);
    return function;
}

int cuModuleGetFunction(CUfunction *function, Machine *within, const char *name) {
    return machine_has_kernel(within, name) ? (*function = find_function(within, name, false), 0) : 500;
}

int cuKernelGetFunction(CUfunction *function, CUfunction kernel) {
    return cuModuleGetFunction(function, kernel->module, kernel->name);
}

int cuFuncGetModule(Machine **within, CUfunction function) {
    return function->needs_context ? 400 : (*within = function->module, 0);
}

int cuLibraryGetModule(Machine **within, Machine *library) {
    return *within = library, 0;
}

int cuFuncGetAttribute(int *value, int which, CUfunction function) {
    return *value = which == FUNCTION_MOST_THREADS ? (has_fault("threads") ? 16 : 1024)
                                                   : function->settings[which],
           0;
}

int cuFuncSetAttribute(CUfunction function, int which, int value) {
    return function->settings[which] = value, 0;
}

int cuModuleGetGlobal_v2(void **variable, size_t *bytes, Machine *within, const char *name) {
    return (*variable = machine_variable(within, name, bytes)) ? 0 : 500;
}

int cuLibraryGetGlobal(void **variable, size_t *bytes, Machine *library, const char *name) {
    return cuModuleGetGlobal_v2(variable, bytes, library, name);
}

int cuPointerGetAttribute(void *value, int which, const char *pointer) {
    if (which == POINTER_IS_MANAGED)
        return *(unsigned *)value = has_fault("managed"), 0;
    if (pointer != pinned && which == POINTER_BYTES && has_fault("small-buffers"))
        return *(uint64_t *)value = STAND_IN_BYTES, 0;
    if (pointer != pinned)
        return 1;
    if (which == POINTER_MEMORY)
        return *(unsigned *)value = MEMORY_OF_HOST, 0;
    return *(uint64_t *)value = which == POINTER_START ? (uintptr_t)pinned : STAND_IN_BYTES, 0;
}

int cuMemGetInfo_v2(size_t *free_bytes) {
    return *free_bytes = has_fault("full") ? 1 << 20 : (size_t)1 << 36, 0;
}

int cuDeviceGetCount(int *count) {
    return *count = 1, 0;
}

int cuDeviceGetName(char *name, int room) {
    return snprintf(name, (size_t)room, "NVIDIA H100 80GB HBM3"), 0;
}

int cuDeviceGetAttribute(int *value, int attribute) {
    static const int values[] = {
        [DEVICE_UNITS] = 132,           [DEVICE_UNIT_THREADS] = 2048,    [DEVICE_MAJOR] = 9,
        [DEVICE_UNIT_SHARED] = 233472,  [DEVICE_UNIT_REGISTERS] = 65536, [DEVICE_UNIT_GROUPS] = 32,
        [DEVICE_RESERVED_SHARED] = 1024};
    const int cache_bytes = has_fault("small-cache") ? 4096 : 50 << 20;
    if (attribute == DEVICE_HAS_WATCHDOG)
        return *value = has_fault("watchdog"), 0;
    return *value = attribute == DEVICE_CACHE_BYTES ? cache_bytes : values[attribute], 0;
}

int cuCtxGetCurrent(void **context) {
    return *context = &calls, 0;
}

int cuCtxGetDevice(int *device) {
    return *device = 0, 0;
}

int cuMemAlloc_v2(void **memory, size_t bytes) {
    wait_for_device();
    return has_fault("memory") || !(*memory = malloc(bytes)) ? 2 : 0;
}

int cuMemsetD8Async(void *to, unsigned char value, size_t bytes) {
    add_record((AnyRecord){.copy = {RECORD_FILL, .bytes = bytes, now_ns, now_ns + 2000, .call = calls}});
    now_ns += 2000;
    return memset(to, value, bytes), 0;
}

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes) {
    return memcpy(to, from, bytes), 0;
}

int cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t bytes) {
    add_record(
        (AnyRecord){.copy = {RECORD_COPY, COPY_LAST_WITHIN, bytes, now_ns, now_ns + 1500, .call = calls}});
    now_ns += 1500;
    return memcpy(to, from, bytes), 0;
}

int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes) {
    add_record((AnyRecord){.copy = {RECORD_COPY, 2, bytes, 1, 2, .call = 0}});
    return memcpy(to, from, bytes), 0;
}

int cuptiSubscribe(void **subscriber, __typeof__(callback) function) {
    return *subscriber = callback = function, 0;
}

int cuptiEnableCallback(uint32_t on, void *subscriber, int domain, uint32_t id) {
    if (subscriber && domain == DOMAIN_DRIVER)
        watched[id] = on;
    return 0;
}

int cuptiGetCallbackName(int domain, uint32_t id, const char **name) {
    return domain == DOMAIN_DRIVER && id < COUNT_OF(call_names) ? *name = call_names[id], 0 : 1;
}

int cuptiActivityEnable(void) {
    return is_recording = true, 0;
}

int cuptiActivityRegisterCallbacks(__typeof__(give_buffer) give, __typeof__(take_buffer) take) {
    return give_buffer = give, take_buffer = take, 0;
}

int cuptiActivityGetNextRecord(uint8_t *start, size_t used, AnyRecord **record) {
    *record = *record ? *record + 1 : (AnyRecord *)start;
    return (uint8_t *)*record >= start + used;
}

int cuptiActivityFlushAll(void) {
    pthread_mutex_lock(&lock);
    if (buffer)
        take_buffer(NULL, 0, buffer, buffer_bytes, buffer_used);
    buffer = NULL;
    buffer_used = 0;
    return pthread_mutex_unlock(&lock);
}

static void add_record(AnyRecord record) {
    size_t most = 0;
    if (!is_recording)
        return;
    pthread_mutex_lock(&lock);
    if (!buffer)
        give_buffer(&buffer, &buffer_bytes, &most);
    memcpy(buffer + buffer_used, &record, sizeof record);
    bool full = (buffer_used += sizeof record) + sizeof record > buffer_bytes;
    pthread_mutex_unlock(&lock);
    if (full)
        cuptiActivityFlushAll();
}

static CUresult announce_result(const char *name, int site, void *parameters, const char *kernel,
                                CUresult result) {
    calls += site != CALL_EXIT;
    for (uint32_t id = 0; id < COUNT_OF(call_names); id++)
        if (watched[id] && strcmp(name, call_names[id]) == 0)
            callback(
                NULL, DOMAIN_DRIVER, id,
                &(DriverCall){site, name, parameters, &result, kernel, (CUcontext)&calls, .call = calls});
    return result;
}

static void announce(const char *name, int site, void *parameters, const char *kernel) {
    announce_result(name, site, parameters, kernel, 0);
}

void stand_in_start(void) {
    const char *library = getenv("CUDA_INJECTION64_PATH");
    int (*start)(void) = library ? dlsym(dlopen(library, RTLD_NOW), "InitializeInjection") : NULL;
    if (start)
        start();
}

void stand_in_load(const char *image) {
    LoadParameters load = {.handle = (void **)&module, .image = image};
    announce("cuLibraryLoadData", 0, &load, NULL);
    module = machine_load(has_fault("swap") ? image : load.image);
    announce("cuLibraryLoadData", CALL_EXIT, &load, NULL);
    if (load.image != image && has_fault("result"))
        exit(5);
}

void *stand_in_variable(const char *name) {
    return machine_variable(module, name, &(size_t){0});
}

void *stand_in_pinned(void) {
    return pinned = pinned ? pinned : aligned_alloc(256, STAND_IN_BYTES);
}

void stand_in_hold(bool holds) {
    is_held = holds;
}

void stand_in_call(const char *name) {
    void *words[2] = {&calls}; /* a stream other than that of launches */
    announce(name, 0, words, NULL);
    announce(name, CALL_EXIT, words, NULL);
}

void stand_in_wait(unsigned microseconds) {
    announce("cuCtxSynchronize", 0, NULL, NULL);
    usleep(microseconds);
    announce("cuCtxSynchronize", CALL_EXIT, NULL, NULL);
}

void stand_in_idle(uint64_t nanoseconds) {
    now_ns += nanoseconds;
}

void stand_in_copy(uint64_t nanoseconds) {
    stand_in_call("cuMemcpyHtoD_v2");
    add_record(
        (AnyRecord){.copy = {RECORD_COPY, 1, .start = now_ns, .end = now_ns + nanoseconds, .call = calls}});
    now_ns += nanoseconds;
}

static uint64_t launch_ns; /* of the program's launch that is under way */

/* A copy with counters takes thirty times as long. */
static CUresult run(const LaunchParameters *launch) {
    const CUfunction function = launch->function;
    const bool is_copy = strstr(function->name, "_rafter_");
    if (is_copy && has_fault("launch"))
        return 701;
    has_failed |= strcmp(function->name, "out_of_bounds") == 0;
    if (has_failed) /* the launch is taken, and never runs */
        return 0;
    const KernelRecord record = {RECORD_KERNEL,
                                 .registers = is_copy ? 72 : 64,
                                 .start = now_ns + 1000,
                                 .end = now_ns + 1000 + launch_ns * (is_copy ? 30 : 1),
                                 .grid = {launch->grid[0], 1, 1},
                                 .group = {launch->group[0], 1, 1},
                                 .call = calls,
                                 .name = function->name};
    now_ns = record.end;
    machine_tick_ns = has_fault("late") ? UINT64_C(20000000000) : has_fault("watchdog") ? 400000000 : 1;
    if (function->module)
        machine_launch(function->module, function->name, launch->grid[0], launch->group[0],
                       launch->arguments);
    add_record((AnyRecord){.kernel = record});
    return 0;
}

int cuLaunchKernel(CUfunction function, unsigned groups, unsigned y, unsigned z, unsigned threads,
                   unsigned group_y, unsigned group_z, unsigned shared_bytes, CUstream stream,
                   void **arguments) {
    return run(&(LaunchParameters){
        function, {groups, y, z}, {threads, group_y, group_z}, shared_bytes, stream, arguments, NULL});
}

void stand_in_run(const char *name, uint32_t groups, uint32_t threads, void *x, int n, uint64_t nanoseconds) {
    Launch eager, *own = capturing ? &graph[graph_size++] : &eager;
    Machine *within = module && machine_has_kernel(module, name) ? module : NULL;
    *own = (Launch){
        {find_function(within, name, true), {groups, 1, 1}, {threads, 1, 1}, .arguments = own->arguments},
        nanoseconds,
        {&own->x, &own->n},
        x,
        n};
    launch_ns = nanoseconds;
    announce("cuLaunchKernel", 0, &own->launch, name);
    if (announce_result("cuLaunchKernel", CALL_EXIT, &own->launch, name, capturing ? 0 : run(&own->launch)))
        exit(8);
}

void stand_in_launch(const char *name, uint32_t groups, uint64_t nanoseconds) {
    stand_in_run(name, groups, 256, NULL, 0, nanoseconds);
}

void stand_in_capture(void) {
    stand_in_call("cuStreamBeginCapture_v2");
    capturing = true;
    graph_size = 0;
}

void stand_in_replay(int times) {
    if (capturing)
        stand_in_call("cuStreamEndCapture");
    capturing = false;
    while (times--) {
        stand_in_call("cuGraphLaunch");
        for (size_t i = 0; i < graph_size; i++) {
            launch_ns = graph[i].nanoseconds;
            run(&graph[i].launch);
        }
    }
}

int cublasGetPointerMode_v2(void *handle, int *mode) {
    return *mode = 0, !handle;
}

int cublasGetStream_v2(void *handle, void **stream) {
    return *stream = NULL, !handle;
}

int cublasSgemmBatched(void *handle, int transpose_a, int transpose_b, int m, int n, int k) {
    stand_in_launch("batched_sgemm", (uint32_t)n, (uint64_t)k * 100);
    return !handle || transpose_a || transpose_b || !m;
}

/* A deep product is split, and summed by a second kernel. It fails unless its last arguments came through. */
int cublasSgemm_v2(void *handle, int transpose_a, int transpose_b, int m, int n, int k, const float *alpha,
                   const float *a, int a_pitch, const float *b, int b_pitch, const float *beta, float *c,
                   int c_pitch) {
    stand_in_launch(k > m ? "split_sgemm" : "sgemm", (uint32_t)n, 3000);
    if (k > m)
        stand_in_launch("sum_splits", 1, 1000);
    return !handle || transpose_a || transpose_b || !alpha || a != b || a_pitch != m || b_pitch != k ||
           !beta || !c || c_pitch != m;
}
