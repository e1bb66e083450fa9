#include "base/cuda_files.h"
#include "base/library.h"
#include "trace/inject/cuda.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { CALLBACK_IDS = 2048 };

Driver driver;
Cupti cupti;
static CUpti_SubscriberHandle subscriber;
static const NvidiaWatcher *watcher;
static const char *_Atomic watched[WATCH_PURPOSES];
static atomic_bool is_open;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_inside, holds_lock;
static _Thread_local CUstreamCaptureMode capture_mode;

void nvidia_lock(void) {
    pthread_mutex_lock(&lock);
    holds_lock = true;
}

void nvidia_unlock(void) {
    holds_lock = false;
    pthread_mutex_unlock(&lock);
}

bool nvidia_abandon(void) {
    if (holds_lock)
        nvidia_unlock();
    return is_inside;
}

void nvidia_enter(void) {
    is_inside = true;
    capture_mode = CAPTURE_RELAXED;
    driver.cuThreadExchangeStreamCaptureMode(&capture_mode);
    nvidia_lock();
}

void nvidia_leave(void) {
    nvidia_unlock();
    driver.cuThreadExchangeStreamCaptureMode(&capture_mode);
    is_inside = false;
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, uint32_t id, const void *data) {
    (void)unused;
    if (is_inside)
        return;
    if (domain == DOMAIN_DRIVER)
        watcher->on_call(data);
    else if (domain == DOMAIN_RESOURCE && id == CONTEXT_ENDING)
        watcher->on_context_end(*(const CUcontext *)data);
}

static bool starts_with_one_of(const char *name, const char *prefixes) {
    for (size_t length; (length = strcspn(prefixes, "|")); prefixes += length + (prefixes[length] != '\0'))
        if (strncmp(name, prefixes, length) == 0)
            return true;
    return false;
}

/* By name, so that a call's later versions, and those with a stream per thread, come too. */
static void enable_callbacks(const char *prefixes) {
    for (uint32_t id = 1; id < CALLBACK_IDS; id++) {
        const char *name = NULL;
        if (cupti.cuptiGetCallbackName(DOMAIN_DRIVER, id, &name) == 0 && name &&
            starts_with_one_of(name, prefixes))
            cupti.cuptiEnableCallback(1, subscriber, DOMAIN_DRIVER, id);
    }
}

void nvidia_watch(WatchPurpose purpose, const char *prefixes) {
    if (!watched[purpose] && !atomic_exchange(&watched[purpose], prefixes) && is_open)
        enable_callbacks(prefixes);
}

/* A line for each library to try. A process must not have two, so the one that it has comes first, and then
 * the one that its Python may yet load. */
static Text cupti_paths(void) {
    Text paths = {0};
    ScopedText wheels = {0}, loaded = loaded_paths();
    for (char *rest = loaded.data, *path; (path = strsep(&rest, "\n"));) {
        char *packages = strstr(path, "-packages/");
        if (strstr(path, "/libcupti"))
            text_printf(&paths, "%s\n", path);
        if (packages && !wheels.length) {
            *strchr(packages, '/') = '\0';
            cuda_files_in_packages(&wheels, path, CUPTI_FILES);
        }
    }
    const char *installed = getenv(TRACE_CUPTI);
    text_printf(&paths, "%slibcupti.so.13\nlibcupti.so.12\nlibcupti.so\n%s", text_string(&wheels),
                installed ? installed : "");
    return paths;
}

/* Leaves `error` alone unless the library is there and refuses. */
static bool try_cupti(const char *path, Error *error) {
#define CUPTI_SYMBOL(name, optional, parameters) {#name, offsetof(Cupti, name), optional},
    static const LibrarySymbol symbols[] = {CUPTI_CALLS(CUPTI_SYMBOL)};
    Error absent;
    if (!library_open((const char *[]){path, NULL}, symbols, COUNT_OF(symbols), &cupti, &absent))
        return false;
    CUptiResult result = cupti.cuptiSubscribe(&subscriber, on_callback, NULL);
    if (!result && (result = watcher->start()))
        cupti.cuptiUnsubscribe(subscriber);
    if (!result)
        return true;
    const char *reason = "an unknown error";
    cupti.cuptiGetResultString(result, &reason);
    return FAIL(error,
                "%s refuses with %s; end any other profiler, or install the CUPTI of this driver's CUDA",
                path, reason);
}

bool nvidia_open(const NvidiaWatcher *new_watcher, Error *error) {
#define DRIVER_SYMBOL(name, optional, parameters) {#name, offsetof(Driver, name), optional},
    static const LibrarySymbol symbols[] = {DRIVER_CALLS(DRIVER_SYMBOL)};
    if (!library_open((const char *[]){"libcuda.so.1", NULL}, symbols, COUNT_OF(symbols), &driver, error))
        return false;
    watcher = new_watcher;
    error_set(
        error, ERROR_UNSUPPORTED,
        "CUPTI (libcupti.so) was not found; install it with pip install nvidia-cuda-cupti (for CUDA 12, "
        "nvidia-cuda-cupti-cu12), or add its folder to LD_LIBRARY_PATH");
    ScopedText paths = cupti_paths();
    for (char *rest = paths.data, *path; !is_open && (path = strsep(&rest, "\n")) && *path;)
        is_open = try_cupti(path, error);
    if (!is_open)
        return false;
    cupti.cuptiEnableCallback(1, subscriber, DOMAIN_RESOURCE, CONTEXT_ENDING);
    for (WatchPurpose purpose = 0; purpose < WATCH_PURPOSES; purpose++)
        if (watched[purpose])
            enable_callbacks(watched[purpose]);
    return true;
}

bool call_is(const DriverCall *call, const char *prefixes) {
    return starts_with_one_of(call->function, prefixes);
}

CUstream call_stream(const DriverCall *call, CUstream given) {
    return !given && strstr(call->function, "_ptsz") ? THREAD_STREAM : given;
}

bool call_launch(const DriverCall *call, LaunchParameters *launch) {
    if (!call_is(call, "cuLaunchKernel"))
        return false;
    if (call_is(call, "cuLaunchKernelEx")) {
        const LaunchExParameters *given = call->parameters;
        const struct LaunchConfiguration *shape = given->configuration;
        if (!shape)
            return false;
        *launch = (LaunchParameters){given->function, .shared_bytes = shape->shared_bytes, shape->stream,
                                     given->arguments, given->packed};
        memcpy(launch->grid, shape->grid, sizeof launch->grid);
        memcpy(launch->group, shape->group, sizeof launch->group);
    } else {
        *launch = *(const LaunchParameters *)call->parameters;
    }
    launch->stream = call_stream(call, launch->stream);
    return true;
}

uint32_t device_attribute(CUdevice device, CUdevice_attribute which) {
    int value = 0;
    return driver.cuDeviceGetAttribute(&value, which, device) == 0 ? (uint32_t)value : 0;
}

/* With no context it is the first. */
uint32_t current_attribute(CUdevice_attribute which) {
    CUdevice device = 0;
    return device_attribute(driver.cuCtxGetDevice(&device) == 0 ? device : 0, which);
}
