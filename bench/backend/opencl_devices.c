#include "bench/backend/opencl.h"

#include "base/library.h"
#include "base/memory.h"
#include "bench/backend/cuda.h"
#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LISTED_MAX = 64, TEXT_MAX = 1 << 20 };

/* From the vendors' cl_*_device_attribute_query, cl_intel_required_subgroup_size, cl_khr_fp16,
 * cl_khr_device_uuid and cl_khr_pci_bus_info. */
enum {
    NVIDIA_MAJOR = 0x4000,
    NVIDIA_MINOR = 0x4001,
    NVIDIA_PCI_BUS = 0x4008,
    NVIDIA_PCI_SLOT = 0x4009,
    NVIDIA_PCI_DOMAIN = 0x400A,
    AMD_TOPOLOGY = 0x4037,
    AMD_BOARD_NAME = 0x4038,
    INTEL_IP_VERSION = 0x4250,
    INTEL_SUB_GROUP_SIZES = 0x4108,
    HALF_FP_CONFIG = 0x1033,
    DEVICE_UUID = 0x106A,
    DEVICE_PCI = 0x410F,
};

uint64_t opencl_number(cl_device_id device, cl_device_info property) {
    union {
        uint64_t wide;
        uint32_t narrow;
    } value = {0};
    size_t size = 0;
    if (cl.clGetDeviceInfo(device, property, 0, NULL, &size) != CL_SUCCESS || (size != 4 && size != 8) ||
        cl.clGetDeviceInfo(device, property, size, &value, NULL) != CL_SUCCESS)
        return 0;
    return size == 4 ? value.narrow : value.wide;
}

/* Never NULL. The caller frees it. */
static char *device_text(cl_device_id device, cl_device_info property) {
    size_t size = 0;
    if (cl.clGetDeviceInfo(device, property, 0, NULL, &size) != CL_SUCCESS || size > TEXT_MAX)
        size = 0;
    SCOPED char *bytes = allocate(size + 1, 1);
    if (size && cl.clGetDeviceInfo(device, property, size, bytes, NULL) != CL_SUCCESS)
        size = 0;
    return utf8_clean(bytes, size);
}

static void read_text(cl_device_id device, cl_device_info property, char *field, size_t capacity) {
    SCOPED char *text = device_text(device, property);
    device_info_set_text(field, capacity, text, strlen(text));
}

static void describe_nvidia(cl_device_id device, const char *extensions, DeviceInfo *info) {
    device_info_set_capability(info, (unsigned)opencl_number(device, NVIDIA_MAJOR),
                               (unsigned)opencl_number(device, NVIDIA_MINOR));
    if (!info->pci[0])
        device_info_set_pci(info, (unsigned)opencl_number(device, NVIDIA_PCI_DOMAIN),
                            (unsigned)opencl_number(device, NVIDIA_PCI_BUS),
                            (unsigned)opencl_number(device, NVIDIA_PCI_SLOT) >> 3, 0);
    /* Other vendors derive the UUID from the model or the slot, so it is the same on every host. */
    unsigned char uuid[16];
    if (strstr(extensions, "cl_khr_device_uuid") &&
        cl.clGetDeviceInfo(device, DEVICE_UUID, sizeof uuid, uuid, NULL) == CL_SUCCESS)
        device_info_set_uuid(info, uuid);
    cuda_complete(info);
}

/* AMD's topology has no domain, and the GPUs of a large node differ in nothing else. So the address is used
 * only if sysfs shows no such slot in another domain. */
static void describe_amd_slot(cl_device_id device, DeviceInfo *info) {
    struct {
        cl_uint type;
        unsigned char unused[17], bus, slot, function;
    } topology = {0};
    if (cl.clGetDeviceInfo(device, AMD_TOPOLOGY, sizeof topology, &topology, NULL) != CL_SUCCESS ||
        topology.type != 1)
        return;
    SCOPED char *pattern = string_format("/sys/bus/pci/drivers/amdgpu/*:%02x:%02x.%x", topology.bus,
                                         topology.slot, topology.function);
    glob_t slots = {0};
    size_t count = glob(pattern, 0, NULL, &slots) == 0 ? slots.gl_pathc : 0;
    if (count <= 1)
        device_info_set_pci(info,
                            count ? (unsigned)strtoul(strrchr(slots.gl_pathv[0], '/') + 1, NULL, 16) : 0,
                            topology.bus, topology.slot, topology.function);
    globfree(&slots);
}

/* AMD's driver names a device by its target, as in "gfx942:sramecc+:xnack-", which many products share. */
static void describe_amd(cl_device_id device, DeviceInfo *info) {
    if (strncmp(info->name, "gfx", 3) == 0)
        device_info_set_text(info->architecture, sizeof info->architecture, info->name,
                             strcspn(info->name, ":"));
    SCOPED char *board = device_text(device, AMD_BOARD_NAME);
    /* Many products are called "AMD Radeon Graphics". */
    bool generic = strstr(board, "Graphics") && !strpbrk(board, "0123456789") && info->architecture[0];
    SCOPED char *name = generic ? string_format("%s (%s)", board, info->architecture) : string_copy(board);
    if (name[0])
        device_info_set_text(info->name, sizeof info->name, name, strlen(name));
    if (!info->pci[0])
        describe_amd_slot(device, info);
}

static void describe_intel(cl_device_id device, const char *extensions, DeviceInfo *info) {
    uint64_t version = opencl_number(device, INTEL_IP_VERSION);
    unsigned major = version >> 22 & 0x3ff, minor = version >> 14 & 0xff;
    if (major >= 12) /* older chips are not Xe, and older drivers give a family's number here */
        snprintf(info->architecture, sizeof info->architecture, "xe-%u.%u", major, minor);
    /* The matrix functions work only at the smallest size of sub-group. */
    size_t sizes[8] = {0};
    bool has_8 = false, has_16 = false;
    if (strstr(extensions, "cl_intel_subgroup_matrix_multiply_accumulate"))
        cl.clGetDeviceInfo(device, INTEL_SUB_GROUP_SIZES, sizeof sizes, sizes, NULL);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        has_8 = has_8 || sizes[i] == 8;
        has_16 = has_16 || sizes[i] == 16;
    }
    info->features |= has_8 ? HAS_XMX_8 : has_16 ? HAS_XMX_16 : 0;
}

/* Where `text` has `marker` and then a model, sets the architecture to the family and that model. */
static void find_model(DeviceInfo *info, const char *text, const char *marker, const char *family,
                       const char *separators) {
    const char *model = strstr(text, marker);
    if (!model || info->architecture[0] || !isalnum((unsigned char)model[strlen(marker)]))
        return;
    model += strlen(marker);
    snprintf(info->architecture, sizeof info->architecture, "%s-%.*s", family,
             (int)strcspn(model, separators), model);
    for (char *letter = info->architecture; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
}

/* "Mali-G715-Immortalis r1p2", or "Adreno(TM) X1-45 GPU". Some Adrenos give the model only in their version.
 */
static void describe_mobile(cl_device_id device, DeviceInfo *info) {
    SCOPED char *version = device_text(device, CL_DEVICE_VERSION);
    find_model(info, info->name, "Mali-", "mali", " -");
    find_model(info, info->name, "Immortalis-", "mali", " -");
    find_model(info, info->name, "Adreno(TM) ", "adreno", " ");
    find_model(info, version, "Adreno(TM) ", "adreno", " ");
}

/* A chip's built-in functions and inline assembly come with its vendor's own driver. Others for the same chip
 * lack them, and count compute units in another way, so there the architecture stays unknown. */
static void describe_chip(cl_device_id device, const char *extensions, DeviceInfo *info) {
    cl_uint pci[4] = {0};
    if (strstr(extensions, "cl_khr_pci_bus_info") &&
        cl.clGetDeviceInfo(device, DEVICE_PCI, sizeof pci, pci, NULL) == CL_SUCCESS)
        device_info_set_pci(info, pci[0], pci[1], pci[2], pci[3]);
    if (strstr(extensions, "cl_nv_device_attribute_query") && strstr(info->platform, "NVIDIA"))
        describe_nvidia(device, extensions, info);
    else if (strstr(extensions, "cl_amd_device_attribute_query"))
        describe_amd(device, info);
    else if (info->vendor == VENDOR_INTEL)
        describe_intel(device, extensions, info);
    else
        describe_mobile(device, info);
}

static Features listed_features(cl_device_id device, const char *extensions) {
    static const struct {
        const char *extension;
        Features feature;
    } listed[] = {{"cl_khr_fp16", HAS_FP16},
                  {"cl_khr_fp64", HAS_FP64},
                  {"cl_khr_integer_dot_product", HAS_KHR_DOT},
                  {"cl_arm_integer_dot_product_accumulate_int8", HAS_ARM_DOT}};
    Features features = opencl_number(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_FMA ? HAS_FP32_FMA : 0;
    for (size_t i = 0; i < COUNT_OF(listed); i++)
        features |= strstr(extensions, listed[i].extension) ? listed[i].feature : 0;
    /* Without the extension, the query is an error. */
    if (features & HAS_FP16 && opencl_number(device, HALF_FP_CONFIG) & CL_FP_FMA)
        features |= HAS_FP16_FMA;
    return features;
}

static void describe_sizes(cl_device_id device, DeviceInfo *info) {
    info->units = (unsigned)opencl_number(device, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->max_group = (unsigned)opencl_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    size_t sides[16] = {0};
    if (cl.clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL) == CL_SUCCESS &&
        sides[0] && sides[0] < info->max_group)
        info->max_group = (unsigned)sides[0];
    info->vector_words = (unsigned)opencl_number(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    info->max_clock_hz = (double)opencl_number(device, CL_DEVICE_MAX_CLOCK_FREQUENCY) * 1e6;
    info->memory_bytes = info->free_bytes = opencl_number(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->max_buffer_bytes = opencl_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->cache_bytes = opencl_number(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    info->local_bytes = opencl_number(device, CL_DEVICE_LOCAL_MEM_SIZE);
    if (strncmp(info->name, "llvmpipe", 8) == 0)
        info->max_loop_trips = 65535; /* Mesa's LP_MAX_TGSI_LOOP_ITERATIONS, which no query gives */
    /* Where a driver does not say, the least that the specification allows. */
    info->max_group = info->max_group ? info->max_group : 1;
    info->max_buffer_bytes = info->max_buffer_bytes ? info->max_buffer_bytes : info->memory_bytes / 4;
    info->free_bytes = info->free_bytes ? info->free_bytes : info->max_buffer_bytes;
}

/* No query gives the number of a CPU's registers. */
static void describe_cpu(DeviceInfo *info) {
#ifdef __aarch64__
    const unsigned least_words = 4;
#else
    const unsigned least_words = 16;
#endif
    info->features |= info->vector_words >= least_words ? HAS_32_VECTORS : 0;
}

static void describe_problem(cl_device_id device, const char *extensions, DeviceInfo *info) {
    SCOPED char *profile = device_text(device, CL_DEVICE_PROFILE);
    SCOPED char *version = device_text(device, CL_DEVICE_VERSION);
    if (strncmp(version, "OpenCL 1.0", 10) == 0 || strncmp(version, "OpenCL 1.1", 10) == 0)
        snprintf(info->problem, sizeof info->problem,
                 "its driver has only %.10s; install one for OpenCL 1.2 or later (in Mesa, Rusticl)",
                 version);
    else if (!opencl_number(device, CL_DEVICE_AVAILABLE))
        snprintf(info->problem, sizeof info->problem, "its driver reports it as not available");
    else if (!opencl_number(device, CL_DEVICE_COMPILER_AVAILABLE))
        snprintf(info->problem, sizeof info->problem, "its driver has no compiler");
    else if (strcmp(profile, "EMBEDDED_PROFILE") == 0 && !strstr(extensions, "cles_khr_int64"))
        snprintf(info->problem, sizeof info->problem,
                 "it has no 64-bit integers (cles_khr_int64), which Rafter's kernels need");
}

static void describe(cl_platform_id platform, cl_device_id device, DeviceInfo *info) {
    char name[1024] = "";
    cl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    device_info_set_text(info->platform, sizeof info->platform, name, strlen(name));
    read_text(device, CL_DEVICE_NAME, info->name, sizeof info->name);
    if (!info->name[0])
        snprintf(info->name, sizeof info->name, "Unnamed OpenCL device");
    read_text(device, CL_DEVICE_VENDOR, info->vendor_text, sizeof info->vendor_text);
    info->vendor = vendor_of(info->vendor_text);
    read_text(device, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
    read_text(device, CL_DEVICE_OPENCL_C_VERSION, info->compiler, sizeof info->compiler);

    /* Simulators claim every type at once. */
    uint64_t type = opencl_number(device, CL_DEVICE_TYPE) & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU);
    info->type = type == CL_DEVICE_TYPE_CPU   ? DEVICE_CPU
                 : type == CL_DEVICE_TYPE_GPU ? DEVICE_GPU
                                              : DEVICE_OTHER;
    info->unified_memory = info->type == DEVICE_CPU || opencl_number(device, CL_DEVICE_HOST_UNIFIED_MEMORY);
    SCOPED char *extensions = device_text(device, CL_DEVICE_EXTENSIONS);
    info->features = listed_features(device, extensions);
    describe_sizes(device, info);
    if (info->type == DEVICE_CPU)
        describe_cpu(info);
    else
        describe_chip(device, extensions, info);
    describe_problem(device, extensions, info);
}

static cl_uint get_platforms(cl_platform_id *platforms) {
    cl_uint count = 0;
    if (cl.clGetPlatformIDs(LISTED_MAX, platforms, &count) != CL_SUCCESS)
        return 0;
    return count < LISTED_MAX ? count : LISTED_MAX;
}

static cl_uint get_devices(cl_platform_id platform, cl_device_id *devices) {
    cl_uint count = 0;
    if (cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, LISTED_MAX, devices, &count) != CL_SUCCESS)
        return 0;
    return count < LISTED_MAX ? count : LISTED_MAX;
}

bool opencl_list(const char *library, DeviceInfo **devices, size_t *count, Error *error) {
    if (!opencl_open(library, error))
        return false;
    cl_platform_id platforms[LISTED_MAX];
    cl_uint platform_count = get_platforms(platforms);
    /* The loader silently skips a registered driver that cannot be loaded. */
    if (platform_count == 0 && library[0] && strcmp(library, OPENCL_NVIDIA_DRIVER) != 0 &&
        !library_open((const char *[]){library, NULL}, NULL, 0, NULL, error))
        return UNSUPPORTED(error, "%s; install that driver again, or remove its .icd file", error->message);
    for (cl_uint p = 0; p < platform_count; p++) {
        cl_device_id found[LISTED_MAX];
        cl_uint found_count = get_devices(platforms[p], found);
        for (cl_uint d = 0; d < found_count; d++) {
            DeviceInfo *info = APPEND(*devices, *count);
            *info = (DeviceInfo){.platform_index = p, .device_index = d};
            snprintf(info->library, sizeof info->library, "%s", library);
            describe(platforms[p], found[d], info);
        }
    }
    return true;
}

Features opencl_features(const DeviceInfo *info) {
    return info->features | (device_info_chip_features(info) & ~(Features)CHIP_SPECIFIC_PTX);
}

bool opencl_find(const DeviceInfo *info, cl_platform_id *platform, cl_device_id *device, Error *error) {
    cl_platform_id platforms[LISTED_MAX];
    cl_device_id devices[LISTED_MAX];
    if (info->platform_index >= get_platforms(platforms) ||
        info->device_index >= get_devices(platforms[info->platform_index], devices))
        return FAIL(error, "the driver no longer lists the device");
    *platform = platforms[info->platform_index];
    *device = devices[info->device_index];
    return true;
}
