#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"
#include "trace/inject/opencl.h"
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t bytes;
    void *value; /* NULL for local memory */
    bool is_svm;
} Argument;

typedef struct {
    char *name;
    uint64_t logged_name, source, build; /* 0 until its first launch */
    KernelCopy *copy;
    Argument *arguments;
    size_t argument_count;
} BoundKernel;

/* By handle. Nothing is removed: a handle that the driver gives out again replaces what it was before. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map kernels, object_bytes;

static void set_object_bytes(void *handle, size_t bytes) {
    pthread_mutex_lock(&lock);
    *(size_t *)map_obtain(&object_bytes, (uintptr_t)handle, sizeof bytes) = bytes;
    pthread_mutex_unlock(&lock);
}

cl_mem memory_created(cl_mem memory) {
    size_t bytes = 0;
    if (memory && NEXT(clGetMemObjectInfo)(memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL) == CL_SUCCESS)
        set_object_bytes(memory, bytes);
    return memory;
}

cl_sampler sampler_created(cl_sampler sampler) {
    if (sampler)
        set_object_bytes(sampler, 0);
    return sampler;
}

static BoundKernel *find_kernel(cl_kernel handle) {
    return map_obtain(&kernels, (uintptr_t)handle, sizeof(BoundKernel));
}

static void set_argument(BoundKernel *kernel, size_t index, size_t bytes, const void *value, bool is_svm) {
    while (kernel->argument_count <= index)
        (void)APPEND(kernel->arguments, kernel->argument_count);
    Argument *argument = &kernel->arguments[index];
    free(argument->value);
    *argument = (Argument){bytes, value ? memcpy(allocate(1, bytes), value, bytes) : NULL, is_svm};
}

cl_kernel kernel_created(cl_kernel handle, cl_kernel original) {
    pthread_mutex_lock(&lock);
    BoundKernel *kernel = find_kernel(handle);
    for (size_t i = 0; i < kernel->argument_count; i++)
        free(kernel->arguments[i].value);
    free(kernel->arguments);
    free(kernel->name);
    *kernel = (BoundKernel){0};
    const BoundKernel *from = handle && original ? find_kernel(original) : kernel;
    for (size_t i = 0; i < from->argument_count; i++)
        set_argument(kernel, i, from->arguments[i].bytes, from->arguments[i].value,
                     from->arguments[i].is_svm);
    pthread_mutex_unlock(&lock);
    return handle;
}

void kernel_set_argument(cl_kernel handle, cl_uint index, size_t bytes, const void *value, bool is_svm) {
    pthread_mutex_lock(&lock);
    set_argument(find_kernel(handle), index, bytes, value, is_svm);
    pthread_mutex_unlock(&lock);
}

static cl_program program_of(cl_kernel kernel) {
    cl_program program = NULL;
    NEXT(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
    return program;
}

static void read_name_and_source(cl_kernel handle, cl_device_id device, BoundKernel *kernel) {
    size_t bytes = 0;
    NEXT(clGetKernelInfo)(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &bytes);
    kernel->name = allocate(bytes + 1, 1);
    NEXT(clGetKernelInfo)(handle, CL_KERNEL_FUNCTION_NAME, bytes, kernel->name, NULL);
    kernel->logged_name = log_text(kernel->name);
    bytes = 0;
    NEXT(clGetProgramInfo)(program_of(handle), CL_PROGRAM_SOURCE, 0, NULL, &bytes);
    SCOPED char *source = allocate(bytes + 1, 1);
    NEXT(clGetProgramInfo)(program_of(handle), CL_PROGRAM_SOURCE, bytes, source, NULL);
    kernel->source = strcasestr(source, "rafter:") ? log_text(source) : 0;
    bytes = 0;
    NEXT(clGetProgramBuildInfo)(program_of(handle), device, CL_PROGRAM_BUILD_OPTIONS, 0, NULL, &bytes);
    SCOPED char *options = allocate(bytes + 1, 1);
    NEXT(clGetProgramBuildInfo)(program_of(handle), device, CL_PROGRAM_BUILD_OPTIONS, bytes, options, NULL);
    SCOPED char *build =
        string_format("%s\nsource %08" PRIx32, options, (uint32_t)hash_string(HASH_START, source));
    kernel->build = log_text(build);
}

/* 0 unless it has the size of a handle. */
static uint64_t as_word(const Argument *argument) {
    uint64_t word = 0;
    if (argument->value && argument->bytes == sizeof(void *))
        memcpy(&word, argument->value, sizeof(void *));
    return word;
}

/* A buffer that is bound twice counts once. A word that points near the kernel's own handle is an object that
 * an extension made, such as one shared with OpenGL, whose size is unknown. */
static double bound_bytes(cl_kernel handle, const BoundKernel *kernel, size_t index) {
    uint64_t word = as_word(&kernel->arguments[index]);
    for (size_t i = 0; i < index; i++)
        if (as_word(&kernel->arguments[i]) == word)
            return 0;
    const size_t *bytes = map_get(&object_bytes, word);
    bool is_object = word >> 32 && word >> 40 == (uint64_t)(uintptr_t)handle >> 40;
    return bytes ? (double)*bytes : is_object || (word && kernel->arguments[index].is_svm) ? NAN : 0;
}

static double as_number(const Argument *argument) {
    if (!argument->value || argument->is_svm || map_get(&object_bytes, as_word(argument)))
        return NAN;
    return argument->bytes == 8   ? (double)*(const int64_t *)argument->value
           : argument->bytes == 4 ? (double)*(const int32_t *)argument->value
           : argument->bytes == 2 ? (double)*(const int16_t *)argument->value
                                  : NAN;
}

uint64_t kernel_describe(cl_kernel handle, cl_device_id device, LogArguments *arguments) {
    pthread_mutex_lock(&lock);
    BoundKernel *kernel = find_kernel(handle);
    if (!kernel->name)
        read_name_and_source(handle, device, kernel);
    *arguments = (LogArguments){.build = kernel->build, .source = kernel->source};
    for (size_t i = 0; i < kernel->argument_count; i++)
        arguments->buffer_bytes += bound_bytes(handle, kernel, i);
    for (size_t i = 0; i < LOG_VALUES; i++)
        arguments->values[i] = i < kernel->argument_count ? as_number(&kernel->arguments[i]) : NAN;
    uint64_t name = kernel->logged_name;
    pthread_mutex_unlock(&lock);
    return name;
}

/* NVIDIA's driver gives PTX as a program's binary. */
static const char *binary_of(Arena *arena, cl_program program, cl_device_id device) {
    enum { DEVICES_MAX = 64 };
    cl_device_id devices[DEVICES_MAX] = {0};
    size_t sizes[DEVICES_MAX] = {0}, bytes = 0;
    char *binaries[DEVICES_MAX] = {0};
    if (NEXT(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &bytes) ||
        NEXT(clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL))
        return "";
    size_t count = bytes / sizeof *devices;
    for (size_t i = 0; i < count; i++)
        binaries[i] = arena_allocate(arena, sizes[i] + 1, 1);
    NEXT(clGetProgramInfo)(program, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries, NULL);
    for (size_t i = 0; i < count; i++)
        if (devices[i] == device)
            return binaries[i];
    return "";
}

static cl_context context_of(cl_kernel kernel) {
    cl_context context = NULL;
    NEXT(clGetKernelInfo)(kernel, CL_KERNEL_CONTEXT, sizeof context, &context, NULL);
    return context;
}

/* A program may make its kernel anew for each launch. */
static KernelCopy *find_copy(cl_kernel handle, const char *name, cl_device_id device) {
    static Map copies;
    const void *const place[] = {context_of(handle), device};
    ScopedArena arena = {0};
    const char *binary = binary_of(&arena, program_of(handle), device);
    KernelCopy *copy = map_obtain(
        &copies, hash_string(hash_string(hash_bytes(HASH_START, place, sizeof place), binary), name),
        sizeof *copy);
    if (copy->name)
        return copy;
    Error error;
    SCOPED char *ptx = code_without_comments(binary);
    copy->name = arena_copy(&copy->arena, name);
    copy->device = device;
    if (!ptx_copy_kernel(&copy->arena, ptx, name, NULL, NULL, &copy->text, &error))
        log_refusal(name, true, "%s", error.message);
    else if (!copy->text.is_dry)
        log_refusal(name, false, NOT_REPEATED);
    return copy;
}

KernelCopy *kernel_copy(cl_kernel handle, cl_device_id device) {
    pthread_mutex_lock(&lock);
    BoundKernel *kernel = find_kernel(handle);
    if (!kernel->copy || kernel->copy->device != device)
        kernel->copy = find_copy(handle, kernel->name, device);
    KernelCopy *copy = kernel->copy;
    pthread_mutex_unlock(&lock);
    return copy;
}

static void build_copy(KernelCopy *copy, cl_context context, cl_device_id device) {
    enum { DEVICE_KERNEL_EXEC_TIMEOUT_NV = 0x4005 };
    cl_uint has_watchdog = 0;
    NEXT(clGetDeviceInfo)(device, DEVICE_KERNEL_EXEC_TIMEOUT_NV, sizeof has_watchdog, &has_watchdog, NULL);
    if (has_watchdog)
        counting_mind_watchdog();
    SCOPED char *counted = counting_instrument_copy(copy->name, &copy->text, 0, 0);
    size_t bytes = counted ? strlen(counted) + 1 : 0;
    cl_int status = CL_SUCCESS;
    cl_program program =
        counted ? NEXT(clCreateProgramWithBinary)(context, 1, &device, &bytes,
                                                  (const unsigned char **)&counted, NULL, &status)
                : NULL;
    if (program && (status = NEXT(clBuildProgram)(program, 1, &device, "", NULL, NULL)) == CL_SUCCESS) {
        copy->program = program;
        return;
    }
    if (counted)
        log_refusal(copy->name, true, "the driver refuses its PTX with counters (error %d)", status);
    if (program)
        NEXT(clReleaseProgram)(program);
    copy->text.ptx = NULL;
}

cl_kernel kernel_with_counters(cl_kernel handle, KernelCopy *own, cl_mem sample) {
    pthread_mutex_lock(&lock);
    const BoundKernel *kernel = find_kernel(handle);
    if (own->text.ptx && !own->program)
        build_copy(own, context_of(handle), own->device);
    cl_int status = CL_SUCCESS;
    cl_kernel copy = own->program ? NEXT(clCreateKernel)(own->program, own->text.name, &status) : NULL;
    for (cl_uint i = 0; copy && !status && i < kernel->argument_count; i++) {
        const Argument *argument = &kernel->arguments[i];
        status = argument->is_svm ? NEXT(clSetKernelArgSVMPointer)(copy, i, *(void **)argument->value)
                                  : NEXT(clSetKernelArg)(copy, i, argument->bytes, argument->value);
    }
    if (copy && !status)
        status = NEXT(clSetKernelArg)(copy, (cl_uint)kernel->argument_count, sizeof sample, &sample);
    if (status)
        log_refusal(kernel->name, true, "its copy with counters fails with OpenCL's error %d", status);
    pthread_mutex_unlock(&lock);
    if (copy && status)
        NEXT(clReleaseKernel)(copy);
    return status ? NULL : copy;
}
