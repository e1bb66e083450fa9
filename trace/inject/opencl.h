/* The OpenCL side of the injected library. */
#pragma once

#include "trace/inject/inject.h"
#include "trace/inject/opencl_api.h"

/* opencl_kernels.c: what an OpenCL program has bound to its kernels. Each `created` returns its handle, which
 * may be NULL. */
cl_mem memory_created(cl_mem memory);
cl_sampler sampler_created(cl_sampler sampler);
cl_kernel kernel_created(cl_kernel handle, cl_kernel original); /* which it is a clone of, or NULL */
void kernel_set_argument(cl_kernel handle, cl_uint index, size_t bytes, const void *value, bool is_svm);

/* Gives the number of its name. */
uint64_t kernel_describe(cl_kernel handle, cl_device_id device, LogArguments *arguments);

/* The kernel's copy with counters, as one device builds it. It stays for the rest of the run. */
typedef struct {
    Arena arena;
    const char *name;
    PtxCopy text; /* its `ptx` is NULL if there can be no copy */
    cl_device_id device;
    cl_program program;
    Chooser chooser;
} KernelCopy;

/* For NVIDIA's driver, whose binaries are PTX. */
KernelCopy *kernel_copy(cl_kernel handle, cl_device_id device);

/* The copy with the kernel's arguments, and `sample` after them; or NULL. The caller releases it. */
cl_kernel kernel_with_counters(cl_kernel handle, KernelCopy *own, cl_mem sample);

/* opencl_commands.c: follows the commands that an OpenCL program enqueues, by their events, until they end.
 * Nothing waits for one. */

/* The arguments of clEnqueueNDRangeKernel. */
typedef struct {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dimensions;
    const size_t *offset, *global, *local;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
} KernelCall;

/* Enqueues the kernel, and where this launch is to be counted, its copy with counters. */
cl_int launch_kernel(const KernelCall *launch);

/* Takes the command's event `own`, and shares it with the program if that asked for one. */
void transfer_enqueued(cl_command_queue queue, ActivityKind kind, cl_event own, cl_event *event);
