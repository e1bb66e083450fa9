/* For a few launches of each kernel, a copy with counters runs: before the launch if it is dry, and else in
 * its place, by a change of the launch's parameters in CUPTI's callback. The program's modules are untouched,
 * and whatever goes wrong with a copy costs only that kernel's counts. */
#include "base/clock.h"
#include "base/memory.h"
#include "trace/inject/cuda.h"
#include <stdlib.h>
#include <string.h>

/* The device must have this much to spare, besides twice the local memory of a copy's threads. */
#define SPARE_BYTES ((size_t)512 << 20)

typedef struct KernelCopy {
    PtxCopy text; /* its `ptx` is NULL if there can be no copy */
    Chooser chooser;
    CUmodule module; /* NULL until it is first needed */
    CUfunction function;
    bool has_run;
} KernelCopy;

/* The launch that this thread's copy is replacing. */
static _Thread_local struct {
    PendingSample sample;
    LaunchParameters launch;
    void **arguments;
} replacing;

static uint64_t find_variable(void *kernel, const char *name) {
    CUdeviceptr address = 0;
    size_t bytes = 0;
    return driver.cuModuleGetGlobal_v2(&address, &bytes, ((CudaKernel *)kernel)->module, name) ? 0 : address;
}

static KernelCopy *copy_of(CudaKernel *kernel) {
    Error error;
    if (kernel->copy)
        return kernel->copy;
    kernel->copy = arena_allocate(&kernel->arena, 1, sizeof *kernel->copy);
    if (!ptx_copy_kernel(&kernel->arena, kernel->ptx, kernel->name, find_variable, kernel,
                         &kernel->copy->text, &error))
        log_refusal(kernel->name, false, "%s", error.message);
    else if (!kernel->copy->text.is_dry)
        log_refusal(kernel->name, false, NOT_REPEATED);
    return kernel->copy;
}

static int attribute_of(CUfunction function, CUfunction_attribute which) {
    int value = 0;
    return driver.cuFuncGetAttribute(&value, which, function) == 0 ? value : 0;
}

/* With its counters, a kernel near the limit of its registers may compile only if it is not optimized. */
static void load(const CudaKernel *kernel, KernelCopy *copy) {
    if (current_attribute(DEVICE_HAS_WATCHDOG))
        counting_mind_watchdog();
    SCOPED char *ptx = counting_instrument_copy(kernel->name, &copy->text,
                                                (unsigned)attribute_of(kernel->function, FUNCTION_REGISTERS),
                                                current_attribute(DEVICE_CACHE_BYTES));
    CUresult result = ptx ? driver.cuModuleLoadData(&copy->module, ptx) : 0;
    if (result)
        result = driver.cuModuleLoadDataEx(&copy->module, ptx, 1, &(CUjit_option){JIT_OPTIMIZATION},
                                           &(void *){NULL});
    if (ptx && !result)
        result = driver.cuModuleGetFunction(&copy->function, copy->module, copy->text.name);
    if (result)
        log_refusal(kernel->name, true,
                    "the driver refuses its PTX with error %d; the toolkit may be newer than the driver",
                    result);
    if (result || !ptx)
        copy->text.ptx = NULL;
}

static bool has_room(const KernelCopy *copy) {
    size_t free_bytes = 0, all_bytes = 0;
    const size_t threads = (size_t)current_attribute(DEVICE_UNITS) * current_attribute(DEVICE_UNIT_THREADS);
    return driver.cuMemGetInfo_v2(&free_bytes, &all_bytes) == 0 &&
           free_bytes >
               SPARE_BYTES + 2 * threads * (size_t)attribute_of(copy->function, FUNCTION_LOCAL_BYTES);
}

/* What the program has set for its kernel, such as more shared memory, must hold for the copy too. */
static bool fits(const CudaKernel *kernel, const KernelCopy *copy, const LaunchParameters *launch) {
    for (int which = FUNCTION_FIRST_SETTING; which <= FUNCTION_LAST_SETTING; which++) {
        const int value = attribute_of(kernel->function, (CUfunction_attribute)which);
        if (value != attribute_of(copy->function, (CUfunction_attribute)which) &&
            driver.cuFuncSetAttribute(copy->function, (CUfunction_attribute)which, value))
            return false;
    }
    return launch->group[0] * launch->group[1] * launch->group[2] <=
           (uint32_t)attribute_of(copy->function, FUNCTION_MOST_THREADS);
}

static bool has_managed_memory(const CudaArguments *arguments) {
    unsigned is_managed = 0;
    for (size_t i = 0; i < arguments->pointer_count && !is_managed; i++)
        driver.cuPointerGetAttribute(&is_managed, POINTER_IS_MANAGED, arguments->pointers[i]);
    return is_managed;
}

/* NULL if it can; else why not. A copy's first launch may enlarge the device's local memory, which waits as a
 * load does. */
static const char *make_ready(const DriverCall *call, const LaunchParameters *launch,
                              const CudaKernel *kernel, KernelCopy *copy) {
    if (call_is(call, "cuLaunchKernelEx") &&
        ((const LaunchExParameters *)call->parameters)->configuration->attribute_count)
        return "it is launched with attributes, such as a cluster's size";
    if (!copy->has_run && !streams_allow_waiting())
        return "other work was under way, which might have waited for it";
    if (!copy->module)
        load(kernel, copy);
    if (!copy->text.ptx)
        return "";
    if (!copy->has_run && !has_room(copy))
        return "the device has too little memory free";
    return fits(kernel, copy, launch) ? NULL : "its copy with counters does not fit its launch";
}

static bool copy_constants(const CudaKernel *kernel, const KernelCopy *copy, CUstream stream) {
    for (size_t i = 0; i < copy->text.constant_count; i++) {
        CUdeviceptr from = 0, to = 0;
        size_t bytes = 0;
        if (driver.cuModuleGetGlobal_v2(&from, &bytes, kernel->module, copy->text.constants[i]) ||
            driver.cuModuleGetGlobal_v2(&to, &bytes, copy->module, copy->text.constants[i]) ||
            driver.cuMemcpyDtoDAsync_v2(to, from, bytes, stream))
            return false;
    }
    return true;
}

static bool mark_host_memory(CUdeviceptr sample, const CudaArguments *arguments, CUstream stream) {
    PtxRange ranges[PTX_HOST_RANGES] = {{0}};
    size_t count = 0;
    for (size_t i = 0; i < arguments->pointer_count && count < PTX_HOST_RANGES; i++) {
        const CUdeviceptr pointer = arguments->pointers[i];
        unsigned memory = 0;
        count += driver.cuPointerGetAttribute(&memory, POINTER_MEMORY, pointer) == 0 &&
                 memory == MEMORY_OF_HOST &&
                 driver.cuPointerGetAttribute(&ranges[count].start, POINTER_START, pointer) == 0 &&
                 driver.cuPointerGetAttribute(&ranges[count].bytes, POINTER_BYTES, pointer) == 0;
    }
    return !count || driver.cuMemcpyHtoDAsync_v2(sample + offsetof(PtxSample, host_ranges), ranges,
                                                 count * sizeof *ranges, stream) == 0;
}

static CUresult launch_with(const LaunchParameters *launch, CUfunction function, void **arguments) {
    return driver.cuLaunchKernel(function, launch->grid[0], launch->grid[1], launch->grid[2],
                                 launch->group[0], launch->group[1], launch->group[2], launch->shared_bytes,
                                 launch->stream, arguments, NULL);
}

static void set_launch(const DriverCall *call, CUfunction function, void **arguments) {
    if (call_is(call, "cuLaunchKernelEx")) {
        ((LaunchExParameters *)call->parameters)->function = function;
        ((LaunchExParameters *)call->parameters)->arguments = arguments;
    } else {
        ((LaunchParameters *)call->parameters)->function = function;
        ((LaunchParameters *)call->parameters)->arguments = arguments;
    }
}

static double launch_threads(const LaunchParameters *launch) {
    double threads = 1;
    for (int i = 0; i < 3; i++)
        threads *= (double)launch->grid[i] * launch->group[i];
    return threads;
}

/* `result` is that of the copy's launch. */
static void finish(CUresult result) {
    if (result)
        log_refusal(replacing.sample.counted.kernel, false, "its copy with counters fails with error %d",
                    result);
    samples_await(replacing.sample, replacing.launch.stream);
    free(replacing.arguments);
    replacing.arguments = NULL;
}

static void count(const DriverCall *call, const LaunchParameters *launch, const CudaKernel *kernel,
                  const CudaArguments *arguments, KnownSizes *picked) {
    KernelCopy *copy = kernel->copy;
    const CUdeviceptr memory = samples_take(call->context, launch->stream);
    if (!memory || !copy_constants(kernel, copy, launch->stream) ||
        !mark_host_memory(memory, arguments, launch->stream)) {
        log_refusal(kernel->name, false, "the device had no room for its counters");
        return;
    }
    const double spill_bytes =
        attribute_of(kernel->function, FUNCTION_LOCAL_BYTES) - (double)copy->text.declared_local_bytes;
    const CountedLaunch counted = {{call->call, .spill_bytes = fmax(0, spill_bytes)},
                                   (uint64_t)launch_threads(launch),
                                   kernel->name,
                                   &copy->chooser,
                                   picked};
    replacing.sample = (PendingSample){counted, call->context, .memory = memory};
    replacing.launch = *launch;
    replacing.arguments = allocate(kernel->parameter_count + 1, sizeof(void *));
    for (size_t i = 0; i < kernel->parameter_count; i++)
        replacing.arguments[i] = launch->arguments[i];
    replacing.arguments[kernel->parameter_count] = &replacing.sample.memory;
    chooser_launched(&copy->chooser, picked);
    copy->has_run = true;
    if (copy->text.is_dry)
        finish(launch_with(launch, copy->function, replacing.arguments));
    else
        set_launch(call, copy->function, replacing.arguments);
}

bool copies_on_launch(const DriverCall *call, const LaunchParameters *launch, CudaKernel *kernel,
                      const CudaArguments *arguments) {
    KernelCopy *copy = copy_of(kernel);
    const LaunchSizes sizes = launch_sizes(&arguments->logged, launch_threads(launch));
    const bool may_count =
        copy->text.ptx && !(python_is_recording() && copy->chooser.samples); /* whose gaps matter */
    KnownSizes *picked = may_count ? chooser_pick(&copy->chooser, &sizes, copy->text.is_dry) : NULL;
    if (!picked || (picked->is_counted && python_has_recorded())) /* only the recorded steps are kept */
        return !copy->text.is_dry;
    const double start = clock_seconds();
    const char *refusal =
        copy->chooser.launches == 1 && has_managed_memory(arguments)
            ? "its memory is managed, and a copy would have taken its first launch's page faults"
            : make_ready(call, launch, kernel, copy);
    if (!refusal)
        count(call, launch, kernel, arguments, picked);
    else if (*refusal)
        log_refusal(kernel->name, false, "%s", refusal);
    log_delay(call->call, clock_seconds() - start);
    return !copy->text.is_dry;
}

/* If the copy could not be launched, the program's own kernel is. */
void copies_after_launch(const DriverCall *call) {
    if (!replacing.arguments)
        return;
    const CUresult result = *call->result;
    set_launch(call, replacing.launch.function, replacing.launch.arguments);
    if (result)
        *call->result = launch_with(&replacing.launch, replacing.launch.function, replacing.launch.arguments);
    finish(result);
}
