#include "bench/backend/cuda.h"

#include "base/memory.h"
#include <stdio.h>
#include <string.h>

static unsigned attribute(CUdevice device, CUdevice_attribute which) {
    int value = 0;
    return cuda.cuDeviceGetAttribute(&value, which, device) == 0 && value > 0 ? (unsigned)value : 0;
}

static void describe_identity(CUdevice device, DeviceInfo *info) {
    /* The second version tells MIG instances of one board apart. */
    int (*get_uuid)(CUuuid *, CUdevice) =
        cuda.cuDeviceGetUuid_v2 ? cuda.cuDeviceGetUuid_v2 : cuda.cuDeviceGetUuid;
    unsigned char uuid[16];
    if (get_uuid && get_uuid((CUuuid *)uuid, device) == 0)
        device_info_set_uuid(info, uuid);
    if (!info->unified_memory)
        device_info_set_pci(info, attribute(device, CUDA_PCI_DOMAIN), attribute(device, CUDA_PCI_BUS),
                            attribute(device, CUDA_PCI_DEVICE), 0);
}

static bool describe(int index, DeviceInfo *info, Error *error) {
    CUdevice device;
    char name[256] = "";
    size_t bytes = 0;
    int version = 0;
    if (!CUDA_CALL(cuDeviceGet, error, &device, index) ||
        !CUDA_CALL(cuDeviceGetName, error, name, sizeof name, device) ||
        !CUDA_CALL(cuDeviceTotalMem_v2, error, &bytes, device) ||
        !CUDA_CALL(cuDriverGetVersion, error, &version))
        return false;
    *info = (DeviceInfo){
        .device_index = (unsigned)index,
        .type = DEVICE_GPU,
        .vendor = VENDOR_NVIDIA,
        .vendor_text = "NVIDIA Corporation",
        .units = attribute(device, CUDA_UNITS),
        .unit_threads = attribute(device, CUDA_UNIT_THREADS),
        .max_group = attribute(device, CUDA_MAX_GROUP),
        .memory_bus_bits = attribute(device, CUDA_BUS_BITS),
        .max_clock_hz = attribute(device, CUDA_CLOCK_KHZ) * 1e3,
        .memory_clock_hz = attribute(device, CUDA_MEMORY_CLOCK_KHZ) * 1e3,
        .memory_bytes = bytes,
        .free_bytes = bytes,
        .max_buffer_bytes = bytes,
        .cache_bytes = attribute(device, CUDA_L2_BYTES),
        .cache_is_exact = true,
        .unified_memory = attribute(device, CUDA_INTEGRATED) != 0,
    };
    device_info_set_capability(info, attribute(device, CUDA_MAJOR), attribute(device, CUDA_MINOR));
    device_info_set_text(info->name, sizeof info->name, name, strnlen(name, sizeof name));
    snprintf(info->platform, sizeof info->platform, "CUDA %d.%d", version / 1000, version % 1000 / 10);
    /* Telemetry replaces this with the driver's own version, where there is NVML. */
    memcpy(info->driver, info->platform, sizeof info->driver);
    describe_identity(device, info);
    return true;
}

bool cuda_list(const char *library, DeviceInfo **devices, size_t *count, Error *error) {
    (void)library;
    int total = 0;
    if (!cuda_driver_open(error) || !CUDA_CALL(cuDeviceGetCount, error, &total))
        return false;
    bool all = true; /* a board that has fallen off the bus must not hide those after it */
    for (int index = 0; index < total; index++) {
        DeviceInfo info;
        if (!describe(index, &info, error)) {
            all = FAIL_WITHIN(error, "device %d", index);
            continue;
        }
        cuda_describe_compiler(&info);
        *APPEND(*devices, *count) = info;
    }
    return total > 0 ? all : UNSUPPORTED(error, "the NVIDIA driver sees no device; check nvidia-smi");
}

void cuda_complete(DeviceInfo *info) {
    Error ignored;
    int total = 0;
    if (!cuda_driver_open(&ignored) || cuda.cuDeviceGetCount(&total) != 0)
        return;
    for (int index = 0; index < total; index++) {
        DeviceInfo twin;
        if (!describe(index, &twin, &ignored))
            continue;
        if (info->uuid[0] ? strcmp(twin.uuid, info->uuid) != 0 : strcmp(twin.pci, info->pci) != 0)
            continue;
        memcpy(info->uuid, twin.uuid, sizeof info->uuid);
        info->unit_threads = twin.unit_threads;
        info->memory_bus_bits = twin.memory_bus_bits;
        info->memory_clock_hz = twin.memory_clock_hz;
        info->cache_bytes = twin.cache_bytes;
        info->cache_is_exact = true;
        return;
    }
}
