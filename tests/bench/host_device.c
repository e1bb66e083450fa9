#include "tests/bench/host_device.h"

#include "base/memory.h"
#include "bench/harness/benchmark.h"
#include <stdlib.h>
#include <string.h>

static bool host_allocate(Device *device, Buffer *buffer, Error *error) {
    HostDevice *self = (HostDevice *)device;
    if (buffer->bytes > self->room_bytes)
        return NO_ROOM(error, "the device is full");
    self->room_bytes -= buffer->bytes;
    self->allocations++;
    buffer->handle = allocate(buffer->bytes, 1);
    return true;
}

static void host_release(Device *device, Buffer *buffer) {
    ((HostDevice *)device)->room_bytes += buffer->bytes;
    free(buffer->handle);
}

static bool host_copy(Device *device, unsigned queue, const Copy *copy, Error *error) {
    (void)device, (void)queue, (void)error;
    unsigned char *own = (unsigned char *)copy->device->handle + copy->offset;
    memcpy(copy->to_device ? own : copy->host, copy->to_device ? copy->host : own, copy->bytes);
    return true;
}

static void *host_build(Device *device, const Source *source, Text *binary, Text *log, Error *error) {
    (void)source, (void)binary, (void)log, (void)error;
    return device;
}

static bool host_kernel(Device *device, void *program, const char *name, Kernel *kernel, Error *error) {
    (void)name, (void)error;
    *kernel = (Kernel){.handle = program, .max_group = device->info.max_group};
    return true;
}

static bool host_finish(Device *device, Error *error) {
    (void)device, (void)error;
    return true;
}

HostDevice host_device(DeviceInfo info, size_t room_bytes) {
    static const Backend backend = {.allocate = host_allocate,
                                    .release = host_release,
                                    .copy = host_copy,
                                    .build = host_build,
                                    .kernel = host_kernel,
                                    .finish = host_finish};
    return (HostDevice){{&backend, .info = info}, room_bytes, 0};
}

DeviceInfo hopper_info(void) {
    return (DeviceInfo){.backend = &cuda_backend,
                        .type = DEVICE_GPU,
                        .name = "NVIDIA H100 80GB HBM3",
                        .compiler = "NVRTC 12.8",
                        .vendor = VENDOR_NVIDIA,
                        .architecture = "sm_90",
                        .capability = 900,
                        .units = 132,
                        .max_group = 1024,
                        .max_clock_hz = 1.98e9,
                        .memory_clock_hz = 2.619e9,
                        .memory_bus_bits = 5120,
                        .free_bytes = GIB(79),
                        .max_buffer_bytes = GIB(79),
                        .cache_bytes = MIB(50),
                        .features = HAS_FP32_FMA};
}

DeviceInfo cpu_info(unsigned vector_words) {
    return (DeviceInfo){.backend = &opencl_backend,
                        .type = DEVICE_CPU,
                        .name = "a CPU",
                        .units = 2,
                        .max_group = 4096,
                        .vector_words = vector_words,
                        .free_bytes = GIB(8),
                        .max_buffer_bytes = GIB(2),
                        .unified_memory = true,
                        .features = HAS_FP32_FMA};
}
