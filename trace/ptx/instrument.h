/* Adds counters to PTX: a function from text to text, which needs no GPU and no driver. The kernels compute
 * what they did before. To count one launch of one kernel:
 *
 *     ptx_instrument(ptx, &(PtxOptions){&(PtxKernel){name, registers}, 1}, &code, &counting, error);
 *     // load `counting`, and launch it with one more argument: a zeroed buffer of PTX_SAMPLE_BYTES
 *     ptx_sample_decode(that buffer, &code, threads, &result);
 */
#pragma once

#include "base/text.h"
#include "trace/ptx/sample.h"

typedef struct {
    const char *name; /* as in the PTX: mangled */
    /* Per thread, as it was compiled without counters. It is held to that, so that any launch that fitted
     * still fits. 0 if unknown: then it gets what the largest work-group leaves. */
    unsigned registers;
    bool counts_nothing; /* it is listed only for its registers */
} PtxKernel;

typedef enum {
    PTX_SAMPLE_AS_ARGUMENT, /* each listed kernel gains a last parameter, and counts every launch there */
    PTX_SAMPLE_FROM_PLAN,   /* each looks its launch up in the plan that PTX_PLAN_VARIABLE points to */
} PtxSampling;

#define PTX_PLAN_VARIABLE "rafter_plan"

typedef struct PtxOptions {
    const PtxKernel *kernels;
    size_t kernel_count;
    PtxSampling sampling;
    bool is_dry;          /* their writes to global memory are counted, but not made */
    uint64_t cache_bytes; /* of L2; with 0, what DRAM moves again is not estimated */
    uint64_t limit_ns;    /* after so long a launch stops counting, and is late; 0: never */
} PtxOptions;

/* Appends the module to `out`, and fills in `code`, also after a failure. Kernels that are not listed count
 * nothing. Gives ERROR_UNSUPPORTED if the module defines none that is to count. */
bool ptx_instrument(const char *ptx, const PtxOptions *options, PtxCode *code, Text *out, Error *error);

/* copy.c: takes one kernel out of its module, so that it can run beside the module's own code. Both functions
 * take PTX whose comments are blanked. */

typedef enum { PARAMETER_INTEGER, PARAMETER_FLOAT, PARAMETER_STRUCTURE } PtxParameterKind;

typedef struct {
    PtxParameterKind kind;
    size_t bytes;
} PtxParameter;

/* False if the module does not define that kernel. */
bool ptx_parameters(Arena *arena, const char *ptx, const char *kernel, PtxParameter **parameters,
                    size_t *count);

/* A copy's name is its kernel's, and one of these. A dry copy may run before its kernel, since it changes
 * nothing. Any other can only run in its place. */
#define PTX_DRY_SUFFIX "_rafter_dry"
#define PTX_COPY_SUFFIX "_rafter_copy"

typedef struct {
    const char *ptx, *name;
    bool is_dry;
    const char **constants; /* its own, which must be given the values of the module's */
    size_t constant_count;
    size_t declared_local_bytes; /* per thread, in arrays; any more that it needs are spills */
} PtxCopy;

/* The address of one of the module's variables; 0 if there is none to be had. Without a finder, as
 * in OpenCL, constants keep their first values and no variable can be shared. */
typedef uint64_t PtxVariableFinder(void *context, const char *name);

bool ptx_copy_kernel(Arena *arena, const char *ptx, const char *kernel, PtxVariableFinder *find,
                     void *context, PtxCopy *copy, Error *error);

/* fatbin.c: finds the PTX in what a program gives the CUDA driver to load: PTX itself, a fat binary, or
 * machine code that was built with line information, as Triton's is. */

/* The PTX of the code that a device of `capability` (90 for 9.0) would run; the caller frees it. NULL with
 * ERROR_UNSUPPORTED if there is none. `bytes` is SIZE_MAX for an image in memory, which gives its own size.
 */
char *fatbin_ptx(const void *image, size_t bytes, unsigned capability, Error *error);

/* The images in memory that this one was linked from (nvcc -rdc), ended by NULL; or NULL. */
const void *const *fatbin_parts(const void *image);
