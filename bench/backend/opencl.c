/* The back end for OpenCL 1.2. */
#include "bench/backend/opencl.h"
#include "base/memory.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

typedef struct OpenClState {
    cl_device_id id;
    cl_context context;
    cl_command_queue queues[QUEUES_MAX];
    cl_event marks[MARKS_MAX];
} OpenClState;

#define CALL(call, ...) opencl_succeeded(cl.call(__VA_ARGS__), #call, error)

/* Queues are made when first used: most measurements need one. */
static bool need_queue(OpenClState *own, unsigned queue, Error *error) {
    cl_int status = CL_SUCCESS;
    if (!own->queues[queue])
        own->queues[queue] =
            cl.clCreateCommandQueue(own->context, own->id, CL_QUEUE_PROFILING_ENABLE, &status);
    if (status == CL_INVALID_QUEUE_PROPERTIES)
        own->queues[queue] = cl.clCreateCommandQueue(own->context, own->id, 0, &status);
    return opencl_succeeded(status, "clCreateCommandQueue", error);
}

/* Devices share buffers only within a context. A worker has one set of sharers, so they have one context. */
static bool create_context(OpenClState *own, DeviceInfo sharer, cl_platform_id platform, Error *error) {
    static cl_context shared;
    if (sharer.sharers && shared) {
        own->context = shared;
        return true;
    }
    cl_device_id devices[64] = {own->id};
    cl_uint count = !sharer.sharers;
    for (sharer.device_index = 0; sharer.device_index < COUNT_OF(devices); sharer.device_index++)
        if (sharer.sharers >> sharer.device_index & 1 &&
            !opencl_find(&sharer, &platform, &devices[count++], error))
            return false;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_int status = CL_SUCCESS;
    own->context = cl.clCreateContext(properties, count, devices, NULL, NULL, &status);
    if (!sharer.sharers)
        return opencl_succeeded(status, "clCreateContext", error);
    shared = own->context;
    return status == CL_SUCCESS ||
           UNSUPPORTED(error, "the driver gives these devices no context together (OpenCL error %d)", status);
}

static Device *opencl_open_device(const DeviceInfo *info, Error *error) {
    OpenClState *own = allocate(1, sizeof *own);
    Device *device = allocate(1, sizeof *device);
    *device = (Device){&opencl_backend, *info, .cl = own};
    cl_platform_id platform = NULL;
    bool ok = opencl_open(info->library, error) && opencl_find(info, &platform, &own->id, error) &&
              create_context(own, *info, platform, error) && need_queue(own, 0, error);
    return ok ? device : NULL;
}

static void CL_CALLBACK free_pages(cl_mem memory, void *pages) {
    (void)memory;
    free(pages);
}

/* A CPU's buffers go on huge pages, or its latency and bandwidth would be those of its TLB. */
static cl_mem create_on_huge_pages(OpenClState *own, size_t bytes, cl_int *status) {
    size_t whole = (bytes + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    void *pages = NULL;
    if (posix_memalign(&pages, HUGE_PAGE_BYTES, whole) != 0) {
        *status = CL_OUT_OF_HOST_MEMORY;
        return NULL;
    }
    (void)madvise(pages, whole, MADV_HUGEPAGE);
    cl_mem memory = cl.clCreateBuffer(own->context, CL_MEM_USE_HOST_PTR, bytes, pages, status);
    if (*status == CL_SUCCESS)
        cl.clSetMemObjectDestructorCallback(memory, free_pages, pages);
    else
        free(pages);
    return memory;
}

static bool opencl_allocate(Device *device, Buffer *buffer, Error *error) {
    bool pinned = buffer->kind == MEMORY_PINNED;
    cl_int status = CL_SUCCESS;
    if (device->info.type == DEVICE_CPU && !pinned && buffer->bytes >= HUGE_PAGE_BYTES / 8)
        buffer->handle = create_on_huge_pages(device->cl, buffer->bytes, &status);
    else
        buffer->handle =
            cl.clCreateBuffer(device->cl->context, CL_MEM_READ_WRITE | (pinned ? CL_MEM_ALLOC_HOST_PTR : 0),
                              buffer->bytes, NULL, &status);
    if (!opencl_succeeded(status, "clCreateBuffer", error))
        return false;
    if (!pinned)
        return true;
    buffer->host =
        cl.clEnqueueMapBuffer(device->cl->queues[0], buffer->handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                              buffer->bytes, 0, NULL, NULL, &status);
    if (status != CL_SUCCESS)
        cl.clReleaseMemObject(buffer->handle);
    return opencl_succeeded(status, "clEnqueueMapBuffer", error);
}

static bool opencl_view(Device *device, const Buffer *buffer, size_t offset, size_t bytes, Buffer *view,
                        Error *error) {
    (void)device;
    cl_int status = CL_SUCCESS;
    cl_mem memory = cl.clCreateSubBuffer(buffer->handle, 0, CL_BUFFER_CREATE_TYPE_REGION,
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
    if (!opencl_number(device->cl->id, CL_DEVICE_IMAGE_SUPPORT))
        return UNSUPPORTED(error, "the device has no images");
    cl_image_format format = image_format(shape);
    cl_image_desc sizes = {.image_type = types[shape->axes - 1],
                           .image_width = shape->size[0],
                           .image_height = shape->axes > 1 ? shape->size[1] : 0,
                           .image_depth = shape->axes > 2 ? shape->size[2] : 0};
    cl_int status = CL_SUCCESS;
    cl_mem memory =
        cl.clCreateImage(device->cl->context, shape->written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY, &format,
                         &sizes, NULL, &status);
    if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED)
        return UNSUPPORTED(error, "the device has no images of %u such %u-bit channels per pixel",
                           shape->channels, 8 * shape->channel_bytes);
    if (!opencl_succeeded(status, "clCreateImage", error))
        return false;
    *image = (Buffer){.kind = MEMORY_IMAGE, .handle = memory};
    return CALL(clEnqueueCopyBufferToImage, device->cl->queues[0], pixels->handle, memory, 0, image_origin,
                shape->size, 0, NULL, NULL);
}

static bool opencl_read_image(Device *device, const Buffer *image, const ImageShape *shape,
                              const Buffer *pixels, Error *error) {
    return CALL(clEnqueueCopyImageToBuffer, device->cl->queues[0], image->handle, pixels->handle,
                image_origin, shape->size, 0, 0, NULL, NULL);
}

static bool opencl_sampler(Device *device, unsigned bits, Buffer *sampler, Error *error) {
    cl_int status = CL_SUCCESS;
    cl_sampler handle =
        cl.clCreateSampler(device->cl->context, (bits & SAMPLER_NORMALIZED) != 0,
                           bits & SAMPLER_REPEAT ? CL_ADDRESS_REPEAT : CL_ADDRESS_CLAMP_TO_EDGE,
                           bits & SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status);
    if (status == CL_SUCCESS)
        *sampler = (Buffer){.kind = MEMORY_SAMPLER, .handle = handle};
    return opencl_succeeded(status, "clCreateSampler", error);
}

static void opencl_release(Device *device, Buffer *buffer) {
    if (buffer->kind == MEMORY_PINNED)
        cl.clEnqueueUnmapMemObject(device->cl->queues[0], buffer->handle, buffer->host, 0, NULL, NULL);
    cl.clFinish(device->cl->queues[0]);
    if (buffer->kind == MEMORY_SAMPLER)
        cl.clReleaseSampler(buffer->handle);
    else
        cl.clReleaseMemObject(buffer->handle);
}

static bool opencl_query(Device *device, const Buffer *buffer, Error *error) {
    (void)device;
    size_t bytes = 0;
    return CALL(clGetMemObjectInfo, buffer->handle, CL_MEM_SIZE, sizeof bytes, &bytes, NULL) &&
           (bytes == buffer->bytes ||
            FAIL(error, "wrong result: the driver gives a buffer of %zu bytes the size %zu", buffer->bytes,
                 bytes));
}

static cl_program from_binary(OpenClState *own, const Text *binary, const char *options) {
    const unsigned char *bytes = (const unsigned char *)binary->data;
    cl_int status = CL_SUCCESS;
    cl_program program =
        cl.clCreateProgramWithBinary(own->context, 1, &own->id, &binary->length, &bytes, NULL, &status);
    if (status != CL_SUCCESS)
        return NULL;
    if (cl.clBuildProgram(program, 1, &own->id, options, NULL, NULL) == CL_SUCCESS)
        return program;
    cl.clReleaseProgram(program);
    return NULL;
}

static void fetch_log(OpenClState *own, cl_program program, Text *log) {
    size_t size = 0;
    if (cl.clGetProgramBuildInfo(program, own->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
        return;
    SCOPED char *text = allocate(size + 1, 1);
    cl.clGetProgramBuildInfo(program, own->id, CL_PROGRAM_BUILD_LOG, size, text, NULL);
    text_add(log, text);
}

static void fetch_binary(cl_program program, Text *binary) {
    size_t size = 0;
    if (cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS)
        return;
    SCOPED unsigned char *bytes = allocate(size, 1);
    if (size && cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL) == CL_SUCCESS)
        text_add_bytes(binary, bytes, size);
}

static cl_program from_source(OpenClState *own, const char *text, const char *options, Text *log,
                              Error *error) {
    cl_int status = CL_SUCCESS;
    cl_program program = cl.clCreateProgramWithSource(own->context, 1, &text, NULL, &status);
    if (!opencl_succeeded(status, "clCreateProgramWithSource", error))
        return NULL;
    status = cl.clBuildProgram(program, 1, &own->id, options, NULL, NULL);
    fetch_log(own, program, log);
    if (status == CL_SUCCESS)
        return program;
    if (status == CL_BUILD_PROGRAM_FAILURE || log->length > 1)
        (void)build_failure(log, error);
    else
        (void)opencl_succeeded(status, "clBuildProgram", error);
    cl.clReleaseProgram(program);
    return NULL;
}

static void *opencl_build(Device *device, const Source *source, Text *binary, Text *log, Error *error) {
    ScopedText options = {0};
    SCOPED char **words = list_split(source->defines, ' ', NULL);
    for (char **word = words; *word; word++)
        if (**word)
            list_printf(&options, " ", "-D%s", *word);
    cl_program program = binary->length ? from_binary(device->cl, binary, text_string(&options)) : NULL;
    if (!program) {
        text_clear(binary);
        program = from_source(device->cl, source->text, text_string(&options), log, error);
        /* PoCL keeps a cache of its own, and would compile every kernel once more to make a binary. */
        if (program && !strstr(device->info.platform, "Portable Computing Language"))
            fetch_binary(program, binary);
    }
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
    cl_int status = CL_SUCCESS;
    cl_kernel handle = cl.clCreateKernel(program, name, &status);
    if (status == CL_INVALID_KERNEL_NAME)
        return FAIL(error, "there is no kernel '%s'", name);
    if (!opencl_succeeded(status, "clCreateKernel", error))
        return false;
    size_t group = 0;
    cl_ulong shared = 0;
    if (!CALL(clGetKernelWorkGroupInfo, handle, device->cl->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof group,
              &group, NULL))
        return false;
    status = cl.clGetKernelWorkGroupInfo(handle, device->cl->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof shared,
                                         &shared, NULL);
    *kernel = (Kernel){handle, (unsigned)group, NAN, NAN, status == CL_SUCCESS ? (double)shared : NAN};
    return true;
}

static bool opencl_launch(Device *device, unsigned queue, const Launch *launch, Error *error) {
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
    return need_queue(device->cl, queue, error) &&
           CALL(clEnqueueNDRangeKernel, device->cl->queues[queue], launch->kernel.handle, axes,
                offset[0] ? offset : NULL, threads, launch->group, 0, NULL, NULL);
}

static bool opencl_copy(Device *device, unsigned queue, const Copy *copy, Error *error) {
    if (!need_queue(device->cl, queue, error))
        return false;
    cl_mem memory = copy->device->handle;
    bool ok = copy->to_device ? CALL(clEnqueueWriteBuffer, device->cl->queues[queue], memory, CL_FALSE,
                                     copy->offset, copy->bytes, copy->host, 0, NULL, NULL)
                              : CALL(clEnqueueReadBuffer, device->cl->queues[queue], memory, CL_FALSE,
                                     copy->offset, copy->bytes, copy->host, 0, NULL, NULL);
    /* Copies in different queues overlap only once each has been sent to the device. */
    return ok && CALL(clFlush, device->cl->queues[queue]);
}

/* Later work in queue `then` of `waiter` waits for all that is now in queue `first` of `own`. */
static bool order_queues(OpenClState *own, unsigned first, OpenClState *waiter, unsigned then, Error *error) {
    cl_event reached = NULL;
    if (!need_queue(own, first, error) || !need_queue(waiter, then, error) ||
        !CALL(clEnqueueMarkerWithWaitList, own->queues[first], 0, NULL, &reached))
        return false;
    bool ok = CALL(clFlush, own->queues[first]) &&
              CALL(clEnqueueBarrierWithWaitList, waiter->queues[then], 1, &reached, NULL);
    cl.clReleaseEvent(reached);
    return ok;
}

static bool opencl_order(Device *device, unsigned first, unsigned then, Error *error) {
    return order_queues(device->cl, first, device->cl, then, error);
}

/* A driver need not move a buffer again that has not changed. So the peer first writes its spare word. */
static bool opencl_pull(Device *device, unsigned queue, const Pull *pull, Error *error) {
    OpenClState *own = device->cl, *peer = pull->peer->cl;
    const unsigned last = QUEUES_MAX - 1;
    cl_mem from = pull->from->handle;
    return order_queues(own, queue, peer, last, error) &&
           CALL(clEnqueueCopyBuffer, peer->queues[last], from, from, 0, pull->bytes, 4, 0, NULL, NULL) &&
           order_queues(peer, last, own, queue, error) &&
           CALL(clEnqueueMigrateMemObjects, own->queues[queue], 1, &from, 0, 0, NULL, NULL) &&
           CALL(clEnqueueCopyBuffer, own->queues[queue], from, pull->to->handle, 0, pull->offset, pull->bytes,
                0, NULL, NULL) &&
           CALL(clFlush, own->queues[queue]);
}

static bool opencl_finish(Device *device, Error *error) {
    /* In Mesa 22, clFinish returns at once if all that was queued has been flushed. */
    bool needs_command = strcmp(device->info.platform, "rusticl") == 0;
    for (size_t i = 0; i < QUEUES_MAX; i++) {
        cl_command_queue queue = device->cl->queues[i];
        if (queue && needs_command && !CALL(clEnqueueMarkerWithWaitList, queue, 0, NULL, NULL))
            return false;
        if (queue && !CALL(clFinish, queue))
            return false;
    }
    return true;
}

static bool opencl_mark(Device *device, unsigned mark, Error *error) {
    if (device->cl->marks[mark])
        cl.clReleaseEvent(device->cl->marks[mark]);
    device->cl->marks[mark] = NULL;
    return CALL(clEnqueueMarkerWithWaitList, device->cl->queues[0], 0, NULL, &device->cl->marks[mark]) &&
           CALL(clFlush, device->cl->queues[0]);
}

static double opencl_elapsed(Device *device, unsigned mark) {
    cl_ulong nanoseconds[2] = {0};
    for (unsigned i = 0; i < 2; i++)
        if (cl.clGetEventProfilingInfo(device->cl->marks[mark - 1 + i], CL_PROFILING_COMMAND_END,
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
