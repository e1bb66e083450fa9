/* The back end for CUDA, through the driver's interface. */
#include "bench/backend/cuda.h"
#include "base/memory.h"
#include <math.h>
#include <string.h>

typedef struct CudaState {
    CUdevice id;
    CUcontext context;
    CUstream streams[QUEUES_MAX];
    CUevent marks[MARKS_MAX], ordering;
    CUgraphExec graphs[MARKS_MAX];
    Blas *blas;
} CudaState;

/* The driver's calls act on the thread's current context, and a worker may have several devices open. If
 * this fails, so does the call that follows. */
static const CudaDriver *enter(const Device *device) {
    static CUcontext current;
    if (device->cuda->context && device->cuda->context != current)
        cuda.cuCtxSetCurrent(current = device->cuda->context);
    return &cuda;
}

#define CALL(call, ...) cuda_succeeded(enter(device)->call(__VA_ARGS__), #call, error)

static Device *cuda_open(const DeviceInfo *info, Error *error) {
    CudaState *own = allocate(1, sizeof *own);
    Device *device = allocate(1, sizeof *device);
    *device = (Device){&cuda_backend, *info, .cuda = own};
    size_t free_bytes = 0, total_bytes = 0;
    bool ok = cuda_driver_open(error) && CALL(cuDeviceGet, &own->id, (int)info->device_index) &&
              CALL(cuDevicePrimaryCtxRetain, &own->context, own->id) && CALL(cuCtxSetCurrent, own->context) &&
              CALL(cuMemGetInfo_v2, &free_bytes, &total_bytes) &&
              CALL(cuEventCreate, &own->ordering, CUDA_EVENT_UNTIMED);
    for (size_t i = 0; ok && i < QUEUES_MAX; i++)
        ok = CALL(cuStreamCreate, &own->streams[i], CUDA_STREAM_NON_BLOCKING);
    for (size_t i = 0; ok && i < MARKS_MAX; i++)
        ok = CALL(cuEventCreate, &own->marks[i], 0);
    /* On a Jetson this leaves out the page cache, which the kernel would give up. */
    if (!info->unified_memory)
        device->info.free_bytes = free_bytes;
    return ok ? device : NULL;
}

static bool cuda_allocate(Device *device, Buffer *buffer, Error *error) {
    void *host = NULL;
    CUdeviceptr address = 0;
    bool ok = buffer->kind == MEMORY_PINNED ? CALL(cuMemHostAlloc, &host, buffer->bytes, 0)
                                            : CALL(cuMemAlloc_v2, &address, buffer->bytes);
    buffer->host = host;
    buffer->address = address;
    return ok;
}

static bool cuda_view(Device *device, const Buffer *buffer, size_t offset, size_t bytes, Buffer *view,
                      Error *error) {
    (void)device, (void)error;
    *view = (Buffer){.kind = MEMORY_VIEW, .bytes = bytes, .address = buffer->address + offset};
    return true;
}

static bool cuda_image(Device *device, const Buffer *pixels, const ImageShape *shape, Buffer *image,
                       Error *error) {
    size_t width = shape->size[0], height = shape->size[1];
    if (!cuda.cuTexObjectCreate || !cuda.cuTexObjectDestroy)
        return UNSUPPORTED(error, "the driver has no texture objects");
    CudaPitchedResource resource = {
        CUDA_RESOURCE_PITCHED, pixels->address, CUDA_FORMAT_UINT32, 4, width, height, width * 16, {0}};
    CudaTexture texture = {.address_modes = {CUDA_ADDRESS_CLAMP, CUDA_ADDRESS_CLAMP, CUDA_ADDRESS_CLAMP},
                           .flags = CUDA_READ_AS_INTEGER};
    CUtexObject object = 0;
    if (!CALL(cuTexObjectCreate, &object, (void *)&resource, (void *)&texture, NULL))
        return false;
    *image = (Buffer){.kind = MEMORY_IMAGE, .address = object};
    return true;
}

static void cuda_release(Device *device, Buffer *buffer) {
    if (buffer->kind == MEMORY_IMAGE)
        enter(device)->cuTexObjectDestroy(buffer->address);
    else if (buffer->kind == MEMORY_PINNED)
        enter(device)->cuMemFreeHost(buffer->host);
    else if (buffer->kind == MEMORY_DEVICE)
        enter(device)->cuMemFree_v2(buffer->address);
}

static bool cuda_query(Device *device, const Buffer *buffer, Error *error) {
    unsigned type = 0;
    if (!cuda.cuPointerGetAttribute)
        return UNSUPPORTED(error, "the driver has no cuPointerGetAttribute");
    return CALL(cuPointerGetAttribute, &type, CUDA_POINTER_MEMORY_TYPE, buffer->address) &&
           (type == CUDA_DEVICE_MEMORY ||
            FAIL(error, "wrong result: the driver gives device memory the type %u", type));
}

static void *cuda_build(Device *device, const Source *source, Text *binary, Text *log, Error *error) {
    CUmodule module = NULL;
    if (binary->length && CALL(cuModuleLoadData, &module, binary->data))
        return module;
    if (!source->text || !cuda_compile(&device->info, source, binary, log, error))
        return NULL;
    int result = enter(device)->cuModuleLoadData(&module, binary->data);
    if (cuda_succeeded(result, "cuModuleLoadData", error))
        return module;
    bool for_driver = strstr(source->defines, DRIVER_COMPILES);
    /* A driver runs the cubins of a later minor release, so all else works with such a toolkit. */
    if (for_driver && result == CUDA_PTX_TOO_NEW)
        (void)UNSUPPORTED(error,
                          "the driver (%s) cannot compile the PTX of %s; install a toolkit that is no newer",
                          device->info.platform, device->info.compiler);
    if (for_driver || error->kind == ERROR_NO_ROOM)
        return NULL;
    Error second;
    if (cuda_compile_ptx(&device->info, source, binary, log, &second) &&
        CALL(cuModuleLoadData, &module, binary->data))
        return module;
    error_prefix(error,
                 "the driver (%s) cannot load what %s made for compute capability %u.%u; install a "
                 "driver and a toolkit of the same CUDA version",
                 device->info.platform, device->info.compiler, device->info.capability / 100,
                 device->info.capability % 100 / 10);
    return NULL;
}

static bool cuda_ptx(Device *device, const Source *source, Text *ptx, Error *error) {
    ScopedText log = {0};
    return cuda_compile_ptx(&device->info, source, ptx, &log, error);
}

static bool cuda_kernel(Device *device, void *program, const char *name, Kernel *kernel, Error *error) {
    CUfunction function = NULL;
    int result = enter(device)->cuModuleGetFunction(&function, program, name);
    if (result == CUDA_NOT_FOUND)
        return FAIL(error, "there is no kernel '%s', or it is overloaded or a template", name);
    int group = 0, registers = 0, local = 0, shared = 0;
    if (!cuda_succeeded(result, "cuModuleGetFunction", error) ||
        !CALL(cuFuncGetAttribute, &group, CUDA_KERNEL_MAX_GROUP, function) ||
        !CALL(cuFuncGetAttribute, &registers, CUDA_KERNEL_REGISTERS, function) ||
        !CALL(cuFuncGetAttribute, &local, CUDA_KERNEL_LOCAL_BYTES, function) ||
        !CALL(cuFuncGetAttribute, &shared, CUDA_KERNEL_SHARED_BYTES, function))
        return false;
    *kernel = (Kernel){function, (unsigned)group, registers, local, shared};
    return true;
}

static bool cuda_launch(Device *device, unsigned queue, const Launch *launch, Error *error) {
    void *values[ARGS_MAX];
    for (size_t i = 0; i < launch->arg_count; i++) {
        const Arg *arg = &launch->args[i];
        const void *by_value = arg->data ? arg->data : &arg->small;
        values[i] = (void *)(arg->buffer ? &arg->buffer->address : by_value);
    }
    const size_t *groups = launch->groups, *group = launch->group;
    if (groups[0] > INT32_MAX || groups[1] > UINT16_MAX || groups[2] > UINT16_MAX)
        return NO_ROOM(error, "the grid has more blocks than CUDA allows");
    if (group[0] > UINT16_MAX || group[1] > UINT16_MAX || group[2] > UINT16_MAX ||
        launch->shared_bytes > INT32_MAX)
        return FAIL(error, "the block is larger than CUDA allows");
    if (launch->shared_bytes && !CALL(cuFuncSetAttribute, launch->kernel.handle,
                                      CUDA_KERNEL_MAX_DYNAMIC_SHARED, (int)launch->shared_bytes))
        return false;
    CudaLaunchAttribute early = {CUDA_LAUNCH_EARLY, .value = {1}};
    CudaLaunch shape = {{(unsigned)groups[0], (unsigned)groups[1], (unsigned)groups[2]},
                        {(unsigned)group[0], (unsigned)group[1], (unsigned)group[2]},
                        (unsigned)launch->shared_bytes,
                        device->cuda->streams[queue],
                        &early,
                        1};
    if (launch->starts_early && cuda.cuLaunchKernelEx)
        return CALL(cuLaunchKernelEx, (void *)&shape, launch->kernel.handle, values, NULL);
    return CALL(cuLaunchKernel, launch->kernel.handle, shape.groups[0], shape.groups[1], shape.groups[2],
                shape.group[0], shape.group[1], shape.group[2], shape.shared_bytes, shape.stream, values,
                NULL);
}

static bool cuda_graph(Device *device, const Launch *launch, unsigned count, Error *error) {
    if (!cuda.cuGraphInstantiateWithFlags) /* the newest of these calls */
        return UNSUPPORTED(error, "Rafter's graphs need a driver for CUDA 11.4 or later");
    CUgraph captured = NULL;
    bool ok = CALL(cuStreamBeginCapture_v2, device->cuda->streams[0], CUDA_CAPTURE_GLOBAL);
    for (unsigned i = 0; ok && i < count; i++)
        ok = cuda_launch(device, 0, launch, error);
    int ended = cuda.cuStreamEndCapture(device->cuda->streams[0], &captured); /* after a failure too */
    return ok && cuda_succeeded(ended, "cuStreamEndCapture", error) &&
           CALL(cuGraphInstantiateWithFlags, &device->cuda->graphs[0], captured, 0);
}

static bool cuda_copy(Device *device, unsigned queue, const Copy *copy, Error *error) {
    CUstream stream = device->cuda->streams[queue];
    CUdeviceptr address = copy->device->address + copy->offset;
    return copy->to_device ? CALL(cuMemcpyHtoDAsync_v2, address, copy->host, copy->bytes, stream)
                           : CALL(cuMemcpyDtoHAsync_v2, copy->host, address, copy->bytes, stream);
}

static bool cuda_reach(Device *device, Device *peer) {
    int can = 0;
    if (!cuda.cuDeviceCanAccessPeer || !cuda.cuCtxEnablePeerAccess ||
        enter(device)->cuDeviceCanAccessPeer(&can, device->cuda->id, peer->cuda->id) != 0 || !can)
        return false;
    int result = cuda.cuCtxEnablePeerAccess(peer->cuda->context, 0);
    return result == 0 || result == CUDA_PEER_ENABLED;
}

static bool cuda_pull(Device *device, unsigned queue, const Pull *pull, Error *error) {
    if (!cuda.cuMemcpyPeerAsync)
        return UNSUPPORTED(error, "the driver has no cuMemcpyPeerAsync");
    return CALL(cuMemcpyPeerAsync, pull->to->address + pull->offset, device->cuda->context,
                pull->from->address, pull->peer->cuda->context, pull->bytes, device->cuda->streams[queue]);
}

static bool cuda_order(Device *device, unsigned first, unsigned then, Error *error) {
    return CALL(cuEventRecord, device->cuda->ordering, device->cuda->streams[first]) &&
           CALL(cuStreamWaitEvent, device->cuda->streams[then], device->cuda->ordering, 0);
}

static bool cuda_finish(Device *device, Error *error) {
    return cuda_succeeded(enter(device)->cuCtxSynchronize(), "cuCtxSynchronize", error);
}

static bool cuda_mark(Device *device, unsigned mark, Error *error) {
    return CALL(cuEventRecord, device->cuda->marks[mark], device->cuda->streams[0]);
}

static double cuda_elapsed(Device *device, unsigned mark) {
    float milliseconds = 0;
    int result = enter(device)->cuEventElapsedTime(&milliseconds, device->cuda->marks[mark - 1],
                                                   device->cuda->marks[mark]);
    return result == 0 ? milliseconds * 1e-3 : NAN;
}

static unsigned cuda_resident_groups(Device *device, const Launch *launch) {
    int groups = 0, threads = (int)(launch->group[0] * launch->group[1] * launch->group[2]);
    int result = enter(device)->cuOccupancyMaxActiveBlocksPerMultiprocessor(&groups, launch->kernel.handle,
                                                                            threads, launch->shared_bytes);
    return result == 0 && groups > 0 ? (unsigned)groups : 0;
}

/* Before CUDA 12.3, a graph cannot hold a launch that starts early. */
static bool cuda_capture(Device *device) {
    int version = 0;
    return cuda.cuDriverGetVersion(&version) == 0 && version >= 12030 && cuda.cuStreamBeginCapture_v2 &&
           cuda.cuStreamBeginCapture_v2(device->cuda->streams[0], CUDA_CAPTURE_RELAXED) == 0;
}

static bool cuda_keep(Device *device, unsigned graph, Error *error) {
    CUgraphExec *kept = &device->cuda->graphs[graph];
    CUgraph captured = NULL;
    if (!CALL(cuStreamEndCapture, device->cuda->streams[0], &captured))
        return false;
    if (*kept)
        cuda.cuGraphExecDestroy(*kept);
    *kept = NULL;
    bool ok = CALL(cuGraphInstantiateWithFlags, kept, captured, 0) &&
              CALL(cuGraphUpload, *kept, device->cuda->streams[0]);
    cuda.cuGraphDestroy(captured);
    return ok;
}

static bool cuda_replay(Device *device, unsigned graph, Error *error) {
    return CALL(cuGraphLaunch, device->cuda->graphs[graph], device->cuda->streams[0]);
}

static bool cuda_gemm(Device *device, const Gemm *gemm, Error *error) {
    return blas_gemm(&device->cuda->blas, device->cuda->streams[0], gemm, error);
}

static bool cuda_tensor_map(Device *device, const Buffer *array, const TensorShape *shape, void *map,
                            Error *error) {
    if (!cuda.cuTensorMapEncodeTiled)
        return UNSUPPORTED(error, "tensor maps need a driver for CUDA 12 or later");
    _Alignas(128) unsigned char encoded[TENSOR_MAP_BYTES];
    size_t bytes = shape->number_bytes;
    const uint64_t pitch_bytes = shape->pitch * bytes,
                   strides[] = {pitch_bytes, pitch_bytes * shape->size[1],
                                pitch_bytes * shape->size[1] * shape->size[2]};
    const uint32_t steps[] = {1, 1, 1, 1};
    static const unsigned types[] = {CUDA_MAP_UINT8, CUDA_MAP_UINT16, CUDA_MAP_UINT32};
    const unsigned swizzle = shape->box[0] * bytes == 128 ? CUDA_MAP_SWIZZLE_128 : CUDA_MAP_NO_SWIZZLE;
    if (!CALL(cuTensorMapEncodeTiled, (void *)encoded, types[bytes / 2], shape->axes,
              cuda_pointer(array->address), shape->size, strides, shape->box, steps, 0, swizzle,
              CUDA_MAP_PROMOTE_128, 0))
        return false;
    memcpy(map, encoded, sizeof encoded);
    return true;
}

const Backend cuda_backend = {
    .name = "cuda",
    .title = "CUDA",
    .extension = ".cu",
    .prelude = "cuda/prelude.cu",
    .dynamic_shared = true,
    .has_addresses = true,
    .features = cuda_features,
    .list = cuda_list,
    .open = cuda_open,
    .allocate = cuda_allocate,
    .view = cuda_view,
    .image = cuda_image,
    .release = cuda_release,
    .query = cuda_query,
    .build = cuda_build,
    .kernel = cuda_kernel,
    .launch = cuda_launch,
    .copy = cuda_copy,
    .pull = cuda_pull,
    .reach = cuda_reach,
    .order = cuda_order,
    .finish = cuda_finish,
    .mark = cuda_mark,
    .elapsed = cuda_elapsed,
    .ptx = cuda_ptx,
    .find_symbol = cuda_find_symbol,
    .compile = cuda_compile,
    .resident_groups = cuda_resident_groups,
    .graph = cuda_graph,
    .capture = cuda_capture,
    .keep = cuda_keep,
    .replay = cuda_replay,
    .gemm = cuda_gemm,
    .blas_version = blas_version,
    .tensor_map = cuda_tensor_map,
};
