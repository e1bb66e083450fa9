/* The CUDA side of the injected library. */
#pragma once

#include "trace/inject/inject.h"
#include "trace/inject/nvidia_api.h"

/* nvidia.c: the CUDA driver and CUPTI, in the traced process. */
extern Driver driver;
extern Cupti cupti;

typedef struct {
    CUptiResult (*start)(void); /* a CUPTI for which this fails is passed over */
    void (*on_call)(const DriverCall *call);
    void (*on_context_end)(CUcontext context);
} NvidiaWatcher;

/* Finds a CUPTI that works with this driver, and subscribes to it. */
bool nvidia_open(const NvidiaWatcher *watcher, Error *error);

bool call_is(const DriverCall *call, const char *prefixes);

/* False unless the call is a form of cuLaunchKernel. Its stream is given as Rafter's own calls must name it.
 */
bool call_launch(const DriverCall *call, LaunchParameters *launch);
CUstream call_stream(const DriverCall *call, CUstream given);
#define THREAD_STREAM ((CUstream)2) /* each thread has its own */

uint32_t device_attribute(CUdevice device, CUdevice_attribute which); /* 0 if it cannot be read */
uint32_t current_attribute(CUdevice_attribute which);                 /* of this thread's device */

/* Rafter's own calls of the driver stand between these two, which hold the one lock of all that follows in
 * this header. on_call does not hear of them, and they do not end a graph's capture. */
void nvidia_enter(void);
void nvidia_leave(void);

/* Lets go of that lock for a while, so that the program's other threads can launch. */
void nvidia_unlock(void);
void nvidia_lock(void);

/* python.c: logs the host's calls while the hook in a script records. */
void python_on_call(const DriverCall *call);
bool python_is_recording(void);
bool python_has_recorded(void);

/* cuda_modules.c: the PTX of what the program loads, and the kernel that each launch is of. */
#define MODULE_CALLS                                                                                         \
    "cuModuleLoad|cuLibraryLoad|cuModuleUnload|cuLibraryUnload|cuLinkAdd|cuLinkComplete|cuLinkDestroy"

bool call_loads_file(const DriverCall *call);

/* One kernel in one context. It stays for the rest of the run. */
typedef struct {
    Arena arena;
    const char *name, *ptx; /* that is NULL if there is none */
    uint64_t build;
    CUmodule module;
    CUfunction function;
    PtxParameter *parameters;
    size_t parameter_count;
    struct KernelCopy *copy; /* cuda_copies.c's */
} CudaKernel;

typedef struct {
    void *handle;      /* NULL once it is unloaded */
    CUcontext context; /* of a module; NULL for a library, which is in every context */
    Map texts;         /* from the name of each of its kernels to the PTX that has it */
    const char *ptx;   /* if that is one text */
    bool has_counters; /* a second run has swapped it */
} CudaModule;

/* Those that have PTX, in the order of their loads. NULL after the last. */
const CudaModule *modules_at(size_t index);

/* Gives the module whose load begins, or else NULL. */
CudaModule *modules_on_call(const DriverCall *call);
void modules_on_context_end(CUcontext context);

/* NULL where the driver would have to be asked while a graph is captured. */
CudaKernel *modules_find_kernel(const DriverCall *call, const LaunchParameters *launch);

enum { POINTERS_MAX = 32 };

typedef struct {
    LogArguments logged;
    uint64_t digest; /* 0 if they cannot be read */
    CUdeviceptr pointers[POINTERS_MAX];
    size_t pointer_count;
} CudaArguments;

CudaArguments kernel_arguments(const CudaKernel *kernel, const LaunchParameters *launch);

/* cuda_streams.c: whether Rafter may wait for the device. Loading code or taking memory can wait for all that
 * runs there, and that may itself be waiting for the program's next call. */
#define WORK_CALLS                                                                                           \
    "cuLaunch|cuGraphLaunch|cuStreamWaitValue|cuStreamBatchMemOp|cuStreamAddCallback|"                       \
    "cuWaitExternalSemaphores"
#define STREAM_CALLS WORK_CALLS "|cuStreamBeginCapture|cuStreamEndCapture|cuStreamDestroy"

/* `may_wait` is false for work that surely ends by itself. */
void streams_on_call(const DriverCall *call, bool may_wait);
void streams_on_context_end(CUcontext context);

bool streams_are_captured(void);

/* Whether all that is under way surely ends by itself. It gives other work a moment to end. */
bool streams_allow_waiting(void);

/* Gives all work a moment to end, as the process or a context is about to. */
void streams_drain(void);

/* cuda_copies.c: counts launches in the program's one run. Call the first as a launch begins, and the second
 * as it ends. The first says whether its kernel may wait for other work. */
bool copies_on_launch(const DriverCall *call, const LaunchParameters *launch, CudaKernel *kernel,
                      const CudaArguments *arguments);
void copies_after_launch(const DriverCall *call);

/* cuda_samples.c: the device's memory in which copies count, and the reading of it once they have ended. */
typedef struct {
    CountedLaunch counted;
    CUcontext context;
    CUdeviceptr memory;
    CUevent end;
} PendingSample;

/* Zeroed, on that stream. 0 if there is none to be had now. */
CUdeviceptr samples_take(CUcontext context, CUstream stream);

/* Call it once its copy has been launched on that stream. */
void samples_await(PendingSample pending, CUstream stream);

void samples_collect(void); /* not between nvidia_enter and nvidia_leave */
void samples_on_context_end(CUcontext context);

/* cuda_second_run.c: counts launches in a second run. `loading` is what modules_on_call gave. */
void second_run_on_call(const DriverCall *call, CudaModule *loading);
void second_run_collect(void);
void second_run_on_context_end(CUcontext context);
