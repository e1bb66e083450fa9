/* The back end for OpenCL 1.2. */
#include "bench/backend/opencl.h"
#include "base/memory.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

typedef struct {
    Device base;
    OpenCl cl;
    cl_device_id device;
    cl_context context;
    cl_command_queue queues[QUEUES_MAX];
    cl_event marks[MARKS_MAX];
    cl_program *programs;
    size_t program_count;
    cl_kernel *kernels;
    size_t kernel_count;
} OpenClDevice;

#define CALL(call, ...) OPENCL_CALL(&self->cl, call, error, __VA_ARGS__)

static void opencl_close(Device *device) {
    OpenClDevice *self = (OpenClDevice *)device;
    for (size_t i = 0; i < MARKS_MAX; i++)
        if (self->marks[i])
            self->cl.clReleaseEvent(self->marks[i]);
    for (size_t i = 0; i < self->kernel_count; i++)
        self->cl.clReleaseKernel(self->kernels[i]);
    for (size_t i = 0; i < self->program_count; i++)
        self->cl.clReleaseProgram(self->programs[i]);
    for (size_t i = 0; i < QUEUES_MAX; i++)
        if (self->queues[i])
            self->cl.clReleaseCommandQueue(self->queues[i]);
    if (self->context)
        self->cl.clReleaseContext(self->context);
    free(self->kernels);
    free(self->programs);
    free(self);
}

/* Queues are made when first used: most measurements need one. */
static bool need_queue(OpenClDevice *self, unsigned queue, Error *error) {
    cl_int status = CL_SUCCESS;
    if (!self->queues[queue])
        self->queues[queue] =
            self->cl.clCreateCommandQueue(self->context, self->device, CL_QUEUE_PROFILING_ENABLE, &status);
    if (status == CL_INVALID_QUEUE_PROPERTIES)
        self->queues[queue] = self->cl.clCreateCommandQueue(self->context, self->device, 0, &status);
    return opencl_succeeded(status, "clCreateCommandQueue", error);
}

/* Devices share buffers only within a context. A worker has one set of sharers, and theirs lasts as long. */
static bool create_context(OpenClDevice *self, cl_platform_id platform, Error *error) {
    static cl_context shared;
    DeviceInfo sharer = self->base.info;
    if (sharer.sharers && shared)
        return CALL(clRetainContext, self->context = shared);
    cl_device_id devices[64] = {self->device};
    cl_uint count = !sharer.sharers;
    for (sharer.device_index = 0; sharer.device_index < COUNT_OF(devices); sharer.device_index++)
        if (sharer.sharers >> sharer.device_index & 1 &&
            !opencl_find(&self->cl, &sharer, &platform, &devices[count++], error))
            return false;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_int status = CL_SUCCESS;
    self->context = self->cl.clCreateContext(properties, count, devices, NULL, NULL, &status);
    if (sharer.sharers && status != CL_SUCCESS)
        return UNSUPPORTED(error, "the driver gives these devices no context together (OpenCL error %d)",
                           status);
    return opencl_succeeded(status, "clCreateContext", error) &&
           (!sharer.sharers || CALL(clRetainContext, shared = self->context));
}

static Device *opencl_open_device(const DeviceInfo *info, Error *error) {
    OpenClDevice *self = allocate(1, sizeof *self);
    self->base = (Device){&opencl_backend, *info};
    cl_platform_id platform = NULL;
    if (opencl_open(&self->cl, info->library, error) &&
        opencl_find(&self->cl, info, &platform, &self->device, error) &&
        create_context(self, platform, error) && need_queue(self, 0, error))
        return &self->base;
    opencl_close(&self->base);
    return NULL;
}

static void CL_CALLBACK free_pages(cl_mem memory, void *pages) {
    (void)memory;
    free(pages);
}

/* A CPU's buffers go on huge pages, or its latency and bandwidth would be those of its TLB. */
static cl_mem create_on_huge_pages(OpenClDevice *self, size_t bytes, cl_int *status) {
    size_t whole = (bytes + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    void *pages = NULL;
    if (posix_memalign(&pages, HUGE_PAGE_BYTES, whole) != 0) {
        *status = CL_OUT_OF_HOST_MEMORY;
        return NULL;
    }
    (void)madvise(pages, whole, MADV_HUGEPAGE);
    cl_mem memory = self->cl.clCreateBuffer(self->context, CL_MEM_USE_HOST_PTR, bytes, pages, status);
    if (*status == CL_SUCCESS)
        self->cl.clSetMemObjectDestructorCallback(memory, free_pages, pages);
    else
        free(pages);
    return memory;
}

static bool opencl_allocate(Device *device, Buffer *buffer, Error *error) {
    OpenClDevice *self = (OpenClDevice *)device;
    bool pinned = buffer->kind == MEMORY_PINNED;
    cl_int status = CL_SUCCESS;
    if (device->info.type == DEVICE_CPU && !pinned && buffer->bytes >= HUGE_PAGE_BYTES / 8)
        buffer->handle = create_on_huge_pages(self, buffer->bytes, &status);
    else
        buffer->handle =
            self->cl.clCreateBuffer(self->context, CL_MEM_READ_WRITE | (pinned ? CL_MEM_ALLOC_HOST_PTR : 0),
                                    buffer->bytes, NULL, &status);
    if (!opencl_succeeded(status, "clCreateBuffer", error))
        return false;
    if (!pinned)
        return true;
    buffer->host =
        self->cl.clEnqueueMapBuffer(self->queues[0], buffer->handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    buffer->bytes, 0, NULL, NULL, &status);
    if (status != CL_SUCCESS)
        self->cl.clReleaseMemObject(buffer->handle);
    return opencl_succeeded(status, "clEnqueueMapBuffer", error);
}

static bool opencl_view(Device *device, const Buffer *buffer, size_t offset, size_t bytes, Buffer *view,
                        Error *error) {
    OpenClDevice *self = (OpenClDevice *)device;
    cl_int status = CL_SUCCESS;
    cl_mem memory = self->cl.clCreateSubBuffer(buffer->handle, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                               &(cl_buffer_region){offset, bytes}, &status);
    if (status == CL_SUCCESS)
        *view = (Buffer){.kind = MEMORY_VIEW, .bytes = bytes, .handle = memory};
    return opencl_succeeded(status, "clCreateSubBuffer", error);
}

static cl_image_format image_format(const ImageShape *shape) {
    static const cl_channel_type plain[][3] = {
        [CHANNEL_UNSIGNED] = {CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32},
        [CHANNEL_SIGNED] = {CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32},
        [CHANNEL_FLOAT] = {0, CL_HALF_FLOAT, CL_FLOAT}};
    static const cl_channel_type normalized[][3] = {[CHANNEL_UNSIGNED] = {CL_UNORM_INT8, CL_UNORM_INT16},
                                                    [CHANNEL_SIGNED] = {CL_SNORM_INT8, CL_SNORM_INT16},
                                                    [CHANNEL_FLOAT] = {0}};
    static const cl_channel_order orders[] = {CL_R, CL_RG, CL_RGBA};
    return (cl_image_format){orders[shape->channels / 2],
                             (shape->normalized ? normalized : plain)[shape->kind][shape->channel_bytes / 2]};
}

static const size_t image_origin[3];

static bool opencl_image(Device *device, const Buffer *pixels, const ImageShape *shape, Buffer *image,
                         Error *error) {
    static const cl_mem_object_type types[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                               CL_MEM_OBJECT_IMAGE3D};
    OpenClDevice *self = (OpenClDevice *)device;
    if (!opencl_number(&self->cl, self->device, CL_DEVICE_IMAGE_SUPPORT))
        return UNSUPPORTED(error, "the device has no images");
    cl_image_format format = image_format(shape);
    cl_image_desc sizes = {.image_type = types[shape->axes - 1],
                           .image_width = shape->size[0],
                           .image_height = shape->axes > 1 ? shape->size[1] : 0,
                           .image_depth = shape->axes > 2 ? shape->size[2] : 0};
    cl_int status = CL_SUCCESS;
    cl_mem memory = self->cl.clCreateImage(
        self->context, shape->written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY, &format, &sizes, NULL, &status);
    if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED)
        return UNSUPPORTED(error, "the device has no images of %u such %u-bit channels per pixel",
                           shape->channels, 8 * shape->channel_bytes);
    if (!opencl_succeeded(status, "clCreateImage", error))
        return false;
    *image = (Buffer){.kind = MEMORY_IMAGE, .handle = memory};
    return CALL(clEnqueueCopyBufferToImage, self->queues[0], pixels->handle, memory, 0, image_origin,
                shape->size, 0, NULL, NULL);
}

static bool opencl_read_image(Device *device, const Buffer *image, const ImageShape *shape,
                              const Buffer *pixels, Error *error) {
    OpenClDevice *self = (OpenClDevice *)device;
    return CALL(clEnqueueCopyImageToBuffer, self->queues[0], image->handle, pixels->handle, image_origin,
                shape->size, 0, 0, NULL, NULL);
}

static bool opencl_sampler(Device *device, unsigned bits, Buffer *sampler, Error *error) {
    OpenClDevice *self = (OpenClDevice *)device;
    cl_int status = CL_SUCCESS;
    cl_sampler handle =
        self->cl.clCreateSampler(self->context, (bits & SAMPLER_NORMALIZED) != 0,
                                 bits & SAMPLER_REPEAT ? CL_ADDRESS_REPEAT : CL_ADDRESS_CLAMP_TO_EDGE,
                                 bits & SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status);
    if (status == CL_SUCCESS)
        *sampler = (Buffer){.kind = MEMORY_SAMPLER, .handle = handle};
    return opencl_succeeded(status, "clCreateSampler", error);
}

static void opencl_release(Device *device, Buffer *buffer) {
    OpenClDevice *self = (OpenClDevice *)device;
    if (buffer->kind == MEMORY_PINNED)
        self->cl.clEnqueueUnmapMemObject(self->queues[0], buffer->handle, buffer->host, 0, NULL, NULL);
    self->cl.clFinish(self->queues[0]);
    if (buffer->kind == MEMORY_SAMPLER)
        self->cl.clReleaseSampler(buffer->handle);
    else
        self->cl.clReleaseMemObject(buffer->handle);
}

static bool opencl_query(Device *device, const Buffer *buffer, Error *error) {
    OpenClDevice *self = (OpenClDevice *)device;
    size_t bytes = 0;
    return CALL(clGetMemObjectInfo, buffer->handle, CL_MEM_SIZE, sizeof bytes, &bytes, NULL) &&
           (bytes == buffer->bytes ||
            FAIL(error, "wrong result: the driver gives a buffer of %zu bytes the size %zu", buffer->bytes,
                 bytes));
}

static cl_program from_binary(OpenClDevice *self, const Text *binary, const char *options) {
    const unsigned char *bytes = (const unsigned char *)binary->data;
    cl_int status = CL_SUCCESS;
    cl_program program = self->cl.clCreateProgramWithBinary(self->context, 1, &self->device, &binary->length,
                                                            &bytes, NULL, &status);
    if (status != CL_SUCCESS)
        return NULL;
    if (self->cl.clBuildProgram(program, 1, &self->device, options, NULL, NULL) == CL_SUCCESS)
        return program;
    self->cl.clReleaseProgram(program);
    return NULL;
}

static void fetch_log(OpenClDevice *self, cl_program program, Text *log) {
    size_t size = 0;
    if (self->cl.clGetProgramBuildInfo(program, self->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) !=
        CL_SUCCESS)
        return;
    SCOPED char *text = allocate(size + 1, 1);
    self->cl.clGetProgramBuildInfo(program, self->device, CL_PROGRAM_BUILD_LOG, size, text, NULL);
    text_add(log, text);
}

static void fetch_binary(OpenClDevice *self, cl_program program, Text *binary) {
    size_t size = 0;
    if (self->cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS)
        return;
    SCOPED unsigned char *bytes = allocate(size, 1);
    if (size &&
        self->cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL) == CL_SUCCESS)
        text_add_bytes(binary, bytes, size);
}

static cl_program from_source(OpenClDevice *self, const char *text, const char *options, Text *log,
                              Error *error) {
    cl_int status = CL_SUCCESS;
    cl_program program = self->cl.clCreateProgramWithSource(self->context, 1, &text, NULL, &status);
    if (!opencl_succeeded(status, "clCreateProgramWithSource", error))
        return NULL;
    status = self->cl.clBuildProgram(program, 1, &self->device, options, NULL, NULL);
    fetch_log(self, program, log);
    if (status == CL_SUCCESS)
        return program;
    if (status == CL_BUILD_PROGRAM_FAILURE || log->length > 1)
        (void)build_failure(log, error);
    else
        (void)opencl_succeeded(status, "clBuildProgram", error);
    self->cl.clReleaseProgram(program);
    return NULL;
}

static void *opencl_build(Device *device, const Source *source, Text *binary, Text *log, Error *error) {
    OpenClDevice *self = (OpenClDevice *)device;
    ScopedText options = {0};
    SCOPED char **words = list_split(source->defines, ' ', NULL);
    for (char **word = words; *word; word++)
        if (**word)
            text_printf(&options, "%s-D%s", options.length ? " " : "", *word);
    cl_program program = binary->length ? from_binary(self, binary, text_string(&options)) : NULL;
    if (!program) {
        text_clear(binary);
        program = from_source(self, source->text, text_string(&options), log, error);
        /* PoCL keeps a cache of its own, and would compile every kernel once more to make a binary. */
        if (program && !strstr(device->info.platform, "Portable Computing Language"))
            fetch_binary(self, program, binary);
    }
    if (program)
        *APPEND(self->programs, self->program_count) = program;
    return program;
}

static bool opencl_builds_format(Device *device, Features format) {
    static const char half[] = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                               "__kernel void least(__global half *x) { x[0] = x[0] * x[1]; }\n",
                      wide[] = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                               "__kernel void least(__global double *x) { x[0] = x[0] * x[1]; }\n";
    ScopedText binary = {0}, log = {0};
    Error ignored;
    bool builds = opencl_build(device, &(Source){"least", format == HAS_FP16 ? half : wide, ""}, &binary,
                               &log, &ignored);
    /* Inline PTX reaches half precision with no help from the driver. */
    return builds || device_has(&device->info, HAS_INLINE_PTX);
}

/* NVIDIA's driver gives PTX as a program's binary. */
static bool opencl_ptx(Device *device, const Source *source, Text *ptx, Error *error) {
    ScopedText log = {0};
    return opencl_build(device, source, ptx, &log, error) != NULL;
}

static bool opencl_kernel(Device *device, void *program, const char *name, Kernel *kernel, Error *error) {
    OpenClDevice *self = (OpenClDevice *)device;
    cl_int status = CL_SUCCESS;
    cl_kernel handle = self->cl.clCreateKernel(program, name, &status);
    if (status == CL_INVALID_KERNEL_NAME)
        return FAIL(error, "there is no kernel '%s'", name);
    if (!opencl_succeeded(status, "clCreateKernel", error))
        return false;
    *APPEND(self->kernels, self->kernel_count) = handle;
    size_t group = 0;
    cl_ulong shared = 0;
    if (!CALL(clGetKernelWorkGroupInfo, handle, self->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof group, &group,
              NULL))
        return false;
    status = self->cl.clGetKernelWorkGroupInfo(handle, self->device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof shared,
                                               &shared, NULL);
    *kernel = (Kernel){handle, (unsigned)group, NAN, NAN, status == CL_SUCCESS ? (double)shared : NAN};
    return true;
}

static bool opencl_launch(Device *device, unsigned queue, const Launch *launch, Error *error) {
    OpenClDevice *self = (OpenClDevice *)device;
    for (cl_uint i = 0; i < launch->arg_count; i++) {
        const Arg *arg = &launch->args[i];
        const void *by_value = arg->local ? NULL : arg->data ? arg->data : &arg->small;
        if (!CALL(clSetKernelArg, launch->kernel.handle, i, arg->buffer ? sizeof(cl_mem) : arg->size,
                  arg->buffer ? &arg->buffer->handle : by_value))
            return FAIL_WITHIN(error, "argument %u", i + 1);
    }
    size_t threads[3], offset[3] = {launch->offset_groups * launch->group[0]};
    cl_uint axes = 1;
    for (cl_uint i = 0; i < 3; i++) {
        threads[i] = launch->groups[i] * launch->group[i];
        axes = threads[i] > 1 ? i + 1 : axes;
    }
    return need_queue(self, queue, error) &&
           CALL(clEnqueueNDRangeKernel, self->queues[queue], launch->kernel.handle, axes,
                offset[0] ? offset : NULL, threads, launch->group, 0, NULL, NULL);
}

static bool opencl_copy(Device *device, unsigned queue, const Copy *copy, Error *error) {
    OpenClDevice *self = (OpenClDevice *)device;
    if (!need_queue(self, queue, error))
        return false;
    cl_mem memory = copy->device->handle;
    bool ok = copy->to_device ? CALL(clEnqueueWriteBuffer, self->queues[queue], memory, CL_FALSE,
                                     copy->offset, copy->bytes, copy->host, 0, NULL, NULL)
                              : CALL(clEnqueueReadBuffer, self->queues[queue], memory, CL_FALSE, copy->offset,
                                     copy->bytes, copy->host, 0, NULL, NULL);
    /* Copies in different queues overlap only once each has been sent to the device. */
    return ok && CALL(clFlush, self->queues[queue]);
}

/* Later work in queue `then` of `waiter` waits for all that is now in queue `first` of `self`. */
static bool order_queues(OpenClDevice *self, unsigned first, OpenClDevice *waiter, unsigned then,
                         Error *error) {
    cl_event reached = NULL;
    if (!need_queue(self, first, error) || !need_queue(waiter, then, error) ||
        !CALL(clEnqueueMarkerWithWaitList, self->queues[first], 0, NULL, &reached))
        return false;
    bool ok = CALL(clFlush, self->queues[first]) &&
              CALL(clEnqueueBarrierWithWaitList, waiter->queues[then], 1, &reached, NULL);
    self->cl.clReleaseEvent(reached);
    return ok;
}

static bool opencl_order(Device *device, unsigned first, unsigned then, Error *error) {
    return order_queues((OpenClDevice *)device, first, (OpenClDevice *)device, then, error);
}

/* A driver need not move a buffer again that has not changed. So the peer first writes its spare word. */
static bool opencl_pull(Device *device, unsigned queue, const Pull *pull, Error *error) {
    OpenClDevice *self = (OpenClDevice *)device, *peer = (OpenClDevice *)pull->peer;
    const unsigned last = QUEUES_MAX - 1;
    cl_mem from = pull->from->handle;
    return order_queues(self, queue, peer, last, error) &&
           CALL(clEnqueueCopyBuffer, peer->queues[last], from, from, 0, pull->bytes, 4, 0, NULL, NULL) &&
           order_queues(peer, last, self, queue, error) &&
           CALL(clEnqueueMigrateMemObjects, self->queues[queue], 1, &from, 0, 0, NULL, NULL) &&
           CALL(clEnqueueCopyBuffer, self->queues[queue], from, pull->to->handle, 0, pull->offset,
                pull->bytes, 0, NULL, NULL) &&
           CALL(clFlush, self->queues[queue]);
}

static bool opencl_finish(Device *device, Error *error) {
    OpenClDevice *self = (OpenClDevice *)device;
    /* In Mesa 22, clFinish returns at once if all that was queued has been flushed. */
    bool needs_command = strcmp(device->info.platform, "rusticl") == 0;
    for (size_t i = 0; i < QUEUES_MAX; i++) {
        cl_command_queue queue = self->queues[i];
        if (queue && needs_command && !CALL(clEnqueueMarkerWithWaitList, queue, 0, NULL, NULL))
            return false;
        if (queue && !CALL(clFinish, queue))
            return false;
    }
    return true;
}

static bool opencl_mark(Device *device, unsigned mark, Error *error) {
    OpenClDevice *self = (OpenClDevice *)device;
    if (self->marks[mark])
        self->cl.clReleaseEvent(self->marks[mark]);
    self->marks[mark] = NULL;
    return CALL(clEnqueueMarkerWithWaitList, self->queues[0], 0, NULL, &self->marks[mark]) &&
           CALL(clFlush, self->queues[0]);
}

static double opencl_elapsed(Device *device, unsigned mark) {
    OpenClDevice *self = (OpenClDevice *)device;
    cl_ulong nanoseconds[2] = {0};
    for (unsigned i = 0; i < 2; i++)
        if (self->cl.clGetEventProfilingInfo(self->marks[mark - 1 + i], CL_PROFILING_COMMAND_END,
                                             sizeof nanoseconds[i], &nanoseconds[i], NULL) != CL_SUCCESS)
            return NAN;
    return (double)(int64_t)(nanoseconds[1] - nanoseconds[0]) * 1e-9;
}

const Backend opencl_backend = {
    .name = "opencl",
    .title = "OpenCL",
    .extension = ".cl",
    .prelude = "opencl/prelude.cl",
    .slice_prelude = "opencl/slices.cl",
    .capability_macro = "NVIDIA",
    .no_device_advice = "no OpenCL driver has a device; install your GPU's OpenCL driver, or "
                        "pocl-opencl-icd to measure the CPU",
    .drivers = opencl_drivers,
    .features = opencl_features,
    .list = opencl_list,
    .open = opencl_open_device,
    .close = opencl_close,
    .allocate = opencl_allocate,
    .view = opencl_view,
    .image = opencl_image,
    .release = opencl_release,
    .query = opencl_query,
    .build = opencl_build,
    .kernel = opencl_kernel,
    .launch = opencl_launch,
    .copy = opencl_copy,
    .pull = opencl_pull,
    .order = opencl_order,
    .finish = opencl_finish,
    .mark = opencl_mark,
    .elapsed = opencl_elapsed,
    .ptx = opencl_ptx,
    .sampler = opencl_sampler,
    .read_image = opencl_read_image,
    .builds_format = opencl_builds_format,
};
