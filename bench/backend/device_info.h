/* What a driver says of a device. Plain data, so that a worker can send it; 0 or "" is unknown. */
#pragma once

#include "calib/chips.h"
#include "record/record.h"
#include "record/vendor.h"

typedef struct Backend Backend;

typedef struct {
    const Backend *backend;
    char library[512]; /* the OpenCL driver that serves it; "" leaves the choice to the loader */
    unsigned platform_index, device_index;
    uint64_t sharers; /* a bit for each device_index that it is opened with, to share buffers; or 0 */
    char id[24];
    unsigned ordinal;  /* among the back end's devices of the same name */
    char problem[400]; /* why it cannot be used, if it cannot */

    DeviceType type;
    Vendor vendor;
    char architecture[32]; /* as in calib/chips.h */
    Features unreachable;  /* the chip has them, but the compiler is too old for it */
    Features features;     /* those that the driver lists; device_has knows them all */
    char name[256], vendor_text[128], platform[128], driver[128], compiler[128], uuid[48], pci[24];
    unsigned capability;   /* NVIDIA's compute capability: 900 for 9.0 */
    uint64_t blas_version; /* known only within a run that uses the vendor's library */
    unsigned units, unit_threads, max_group, vector_words, memory_bus_bits;
    double max_clock_hz, memory_clock_hz;
    uint64_t memory_bytes, free_bytes, max_buffer_bytes, cache_bytes;
    uint64_t local_bytes;    /* per work-group; 0 where the compiler checks it */
    unsigned max_loop_trips; /* of all a thread's loops together, where the driver cuts them short */
    bool unified_memory;
    bool cache_is_exact; /* cache_bytes is the last cache; many drivers report a smaller one */
} DeviceInfo;

/* For the back ends: the features of the device's architecture. */
Features device_info_chip_features(const DeviceInfo *info);

/* For the back ends: store a driver's bytes as clean UTF-8, and a UUID and an address as tools print them. */
void device_info_set_text(char *field, size_t capacity, const char *bytes, size_t length);
void device_info_set_uuid(DeviceInfo *info, const unsigned char bytes[16]);
void device_info_set_pci(DeviceInfo *info, unsigned domain, unsigned bus, unsigned slot, unsigned function);
void device_info_set_capability(DeviceInfo *info, unsigned major, unsigned minor);
