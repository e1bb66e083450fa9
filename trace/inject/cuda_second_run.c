/* The second run of a CUDA program. Each module that it loads is swapped for its PTX with counters, by
 * changing the load's parameters in CUPTI's callback. NVIDIA does not promise that this works, so nothing
 * counts on it: a sample is believed only when every thread of its launch has reported to it.
 *
 * The host never waits for a kernel. It gives each context a copy of the plan, and reads the samples later.
 */
#include "base/memory.h"
#include "trace/inject/cuda.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    CUcontext handle; /* NULL until it has a module with counters */
    CUstream stream;
    CUdeviceptr plan; /* 0 if there was no room */
    size_t modules_told;
    bool logged[PLAN_SAMPLES_MAX];
} Context;

static Map contexts; /* by their handles */

static char *save_beside_log(const char *ptx) {
    char *path = string_format("%s/XXXXXX.ptx", getenv(TRACE_FOLDER));
    FILE *file = fdopen(mkstemps(path, (int)strlen(".ptx")), "w");
    bool written = file && fputs(ptx, file) >= 0;
    if (file && fclose(file) == 0 && written)
        return path;
    free(path);
    return NULL;
}

/* The program must never be given a module that does not compile. The driver keeps what it compiles here. */
static bool compiles(const char *ptx) {
    CUcontext context = NULL;
    CUmodule module = NULL;
    if (driver.cuCtxGetCurrent(&context) != 0 || !context)
        return true;
    CUresult result = driver.cuModuleLoadData(&module, ptx);
    if (result == 0)
        driver.cuModuleUnload(module);
    else
        log_warn(
            "a module is not counted: the driver refuses its PTX with error %d; it may be newer than the "
            "driver, or have no registers to spare",
            result);
    return result == 0;
}

/* What it gives the driver is never freed, since a lazy load reads it later. */
static bool swap_image(const DriverCall *call, const char *ptx) {
    char *counted = counting_instrument_module(ptx, current_attribute(DEVICE_CACHE_BYTES));
    const char *image = counted && compiles(counted) ? counted : NULL;
    if (image && call_loads_file(call))
        image = save_beside_log(counted);
    if (image != counted)
        free(counted);
    if (!image)
        return false;
    LoadParameters *load = call->parameters;
    load->image = image;
    if (call_is(call, "cuLibrary"))
        load->library_option_count = 0; /* they describe the machine code */
    return true;
}

static Context *context_of(CUcontext handle) {
    return map_obtain(&contexts, (uintptr_t)handle, sizeof(Context));
}

static void give_plan(Context *context, CUcontext handle) {
    context->handle = handle;
    size_t bytes = sizeof(DevicePlan) + second_run_plan()->sample_count * PTX_SAMPLE_BYTES;
    if (driver.cuStreamCreate(&context->stream, STREAM_NON_BLOCKING) ||
        driver.cuMemAlloc_v2(&context->plan, bytes) ||
        driver.cuMemsetD8Async(context->plan, 0, bytes, context->stream) ||
        driver.cuMemcpyHtoDAsync_v2(context->plan, &second_run_plan()->plan, sizeof(DevicePlan),
                                    context->stream)) {
        log_warn("kernels are not counted: the device has no room for %zu MB of counters",
                 bytes / 1000000 + 1);
        context->plan = 0;
    }
}

static void point_at_plan(const CudaModule *module, const Context *context) {
    CUdeviceptr variable = 0;
    size_t bytes = 0;
    CUresult result = module->context
                          ? driver.cuModuleGetGlobal_v2(&variable, &bytes, module->handle, PTX_PLAN_VARIABLE)
                          : driver.cuLibraryGetGlobal(&variable, &bytes, module->handle, PTX_PLAN_VARIABLE);
    if (result || (result = driver.cuMemcpyHtoDAsync_v2(variable, &context->plan, bytes, context->stream)) ||
        (result = driver.cuStreamSynchronize(context->stream)))
        log_warn("a module is not counted: the driver did not load its PTX with counters (error %d)", result);
}

/* Before a launch, points the modules that are new to its context at that context's plan. */
static void tell_modules(CUcontext handle) {
    Context *context = context_of(handle);
    for (const CudaModule *module; (module = modules_at(context->modules_told)); context->modules_told++) {
        if (module->has_counters && !context->handle)
            give_plan(context, handle);
        if (module->has_counters && context->plan && module->handle &&
            (!module->context || module->context == handle))
            point_at_plan(module, context);
    }
}

void second_run_on_call(const DriverCall *call, CudaModule *loading) {
    CUcontext context = NULL;
    driver.cuCtxGetCurrent(&context);
    if (loading && loading->ptx)
        loading->has_counters = swap_image(call, loading->ptx);
    else if (call->site != CALL_EXIT && strstr(call->function, "Launch") && context)
        tell_modules(context);
}

static bool read_device(const Context *context, void *to, uint64_t offset, size_t bytes) {
    return driver.cuMemcpyDtoHAsync_v2(to, context->plan + offset, bytes, context->stream) == 0 &&
           driver.cuStreamSynchronize(context->stream) == 0;
}

/* A sample is read again once it is whole, since the last threads' counts may have been on their way. */
static void read_samples(Context *context) {
    static DevicePlan now;
    static PtxSample sample;
    CUcontext before = NULL;
    if (!context->plan || driver.cuCtxGetCurrent(&before) || driver.cuCtxSetCurrent(context->handle))
        return;
    const CountingPlan *plan = second_run_plan();
    bool has_plan = read_device(context, &now, 0, sizeof now);
    for (size_t slot = 0; has_plan && slot < PLAN_SLOTS; slot++) {
        const PlanShape *shape = &plan->plan.slots[slot];
        for (uint32_t i = 0; i < shape->sample_count && now.slots[slot].warps_seen; i++) {
            uint64_t offset = shape->first_sample + i * PTX_SAMPLE_BYTES;
            bool *logged = &context->logged[(offset - sizeof(DevicePlan)) / PTX_SAMPLE_BYTES];
            const CountedLaunch launch = {{.key = shape->key, shape->launches[i], .spill_bytes = NAN},
                                          .threads = plan->threads[slot]};
            if (!*logged && read_device(context, &sample, offset, sizeof sample.stripes) &&
                ptx_sample_total(&sample).finished_threads == launch.threads)
                *logged = read_device(context, &sample, offset, sizeof sample) &&
                          !isnan(counting_log(&launch, &sample));
        }
    }
    driver.cuCtxSetCurrent(before);
}

void second_run_collect(void) {
    nvidia_enter();
    for (size_t i = 0; i < contexts.count; i++)
        read_samples(contexts.entries[i].value);
    nvidia_leave();
}

void second_run_on_context_end(CUcontext handle) {
    read_samples(context_of(handle));
    *context_of(handle) = (Context){0};
}
