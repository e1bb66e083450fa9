/* The one interface to a device: a table of functions for each back end. Drivers crash and hang, so only
 * worker processes call these. Work is queued in order; only `finish` waits for it. What the device has no
 * room for gives ERROR_NO_ROOM. A device is never closed: it ends with its worker, and so do its programs
 * and kernels. */
#pragma once

#include "base/map.h"
#include "calib/chips.h"
#include "record/record.h"
#include "record/vendor.h"

enum { QUEUES_MAX = 4, MARKS_MAX = 16, ARGS_MAX = 32, TENSOR_MAP_BYTES = 128 };

typedef struct Backend Backend;

/* What a driver says of a device. Plain data, so that a worker can send it; 0 or "" is unknown. */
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

typedef enum {
    MEMORY_DEVICE,
    MEMORY_PINNED,
    MEMORY_PAGEABLE,
    MEMORY_IMAGE,
    MEMORY_VIEW,
    MEMORY_SAMPLER
} MemoryKind;

typedef enum { CHANNEL_UNSIGNED, CHANNEL_SIGNED, CHANNEL_FLOAT } ChannelKind;

typedef struct {
    size_t size[3]; /* 1 along an axis that it lacks */
    unsigned axes, channels, channel_bytes;
    ChannelKind kind;
    bool normalized; /* a kernel sees its integers as real numbers up to 1 */
    bool written;
} ImageShape;

enum { SAMPLER_NORMALIZED = 1, SAMPLER_LINEAR = 2, SAMPLER_REPEAT = 4 };

typedef struct {
    MemoryKind kind;
    size_t bytes;
    unsigned char *host; /* pinned and pageable memory */
    void *handle;
    uint64_t address;
} Buffer;

typedef struct {
    void *handle;
    unsigned max_group;
    double registers, spill_bytes, shared_bytes; /* NaN where the driver does not say */
} Kernel;

/* A buffer, or `size` bytes by value: those at `data`, or else the first of `small`. */
typedef struct {
    const Buffer *buffer;
    bool local; /* `size` bytes of local memory instead */
    const void *data;
    size_t size;
    union {
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } small;
} Arg;

#define ARG_BUFFER(b) ((Arg){.buffer = (b)})
#define ARG_U32(v) ((Arg){.size = 4, .small.u32 = (uint32_t)(v)})
#define ARG_U64(v) ((Arg){.size = 8, .small.u64 = (uint64_t)(v)})
#define ARG_F32(v) ((Arg){.size = 4, .small.f32 = (float)(v)})
#define ARG_BYTES(p, n) ((Arg){.data = (p), .size = (n)})

typedef struct {
    Kernel kernel;
    size_t groups[3], group[3];
    size_t offset_groups; /* of the first axis; only where the back end has a slice_prelude */
    size_t shared_bytes;  /* sized at launch, where the back end can */
    bool starts_early; /* before the last launch has ended; see follow_previous_launch in the CUDA prelude */
    Arg args[ARGS_MAX];
    size_t arg_count;
} Launch;

typedef struct {
    bool to_device;
    const Buffer *device;
    size_t offset; /* into `device` */
    unsigned char *host;
    size_t bytes;
} Copy;

/* C = A B by the vendor's library. All are row-major, B is square, and A and C have `rows`. Operands of 4
 * bytes are fp32. Those of 2 and 1 are bf16 and fp8: B is then stored transposed, and C is bf16. */
typedef struct {
    uint64_t operand_bytes, rows, side, pitch;
    uint64_t algorithm; /* its place among those that the library offers; past the last, the first is used */
    uint64_t workspace_bytes;
} GemmShape;

typedef struct {
    GemmShape shape;
    const Buffer *a, *b, *c, *workspace;
    size_t c_offset;
} Gemm;

/* An array for the tensor copy engine, with the innermost axis first. A box whose rows have 128 bytes is
 * swizzled in shared memory. */
typedef struct {
    size_t number_bytes; /* 1, 2 or 4 */
    unsigned axes;
    uint64_t size[4], pitch; /* in numbers; only the innermost axis is padded */
    uint32_t box[4];
} TensorShape;

typedef struct {
    const char *name; /* for the compiler's messages */
    const char *text;
    const char *defines; /* "GROUP=256 WIDTH=4" */
} Source;

/* Among a source's defines: its machine code must come from the driver's compiler, not from a toolkit's. */
#define DRIVER_COMPILES "DRIVER_COMPILES=1"
#define LINE_INFORMATION "LINE_INFORMATION=1" /* likewise: CUDA's PTX is to name its source lines */

typedef struct {
    const Backend *backend;
    DeviceInfo info;
    struct CudaState *cuda; /* each is private to its back end */
    struct OpenClState *cl;
} Device;

/* A copy from the start of another device's buffer, which must hold one word more than is copied. */
typedef struct {
    Device *peer;
    const Buffer *from, *to;
    size_t offset; /* into `to` */
    size_t bytes;
} Pull;

struct Backend {
    const char *name;             /* in ids and records: "cuda" */
    const char *title;            /* for people: "CUDA" */
    const char *extension;        /* of a user's kernel */
    const char *prelude;          /* under kernels/: its dialect of kernels/common */
    const char *slice_prelude;    /* for kernels that are launched in slices; NULL if they cannot be */
    const char *capability_macro; /* passes DeviceInfo.capability to the prelude; NULL if the compiler does */
    const char *no_device_advice; /* if its drivers list nothing without an error; else NULL */
    bool dynamic_shared;          /* a launch can size its shared memory */
    bool has_addresses;           /* a kernel can use a Buffer's `address`, as in a structure */

    /* Names the driver libraries to ask, and loads none. NULL if there is one, whose `library` is "". */
    void (*drivers)(Map *libraries);
    /* All that its kernels can use on this device. It loads no driver. */
    Features (*features)(const DeviceInfo *info);
    /* Appends the devices of one driver to `*devices`, an array grown with APPEND. The caller sets
     * their `backend` and `id`. */
    bool (*list)(const char *library, DeviceInfo **devices, size_t *count, Error *error);
    Device *(*open)(const DeviceInfo *info, Error *error);

    /* Fills in `buffer`, whose kind (device or pinned) and bytes are set. */
    bool (*allocate)(Device *device, Buffer *buffer, Error *error);
    /* A part of `buffer`, which must outlive it. `offset` is a multiple of 64 KiB. */
    bool (*view)(Device *device, const Buffer *buffer, size_t offset, size_t bytes, Buffer *view,
                 Error *error);
    /* An image from the start of `pixels`, which must outlive it. A back end with no `sampler` makes only
     * images of two axes and four 32-bit integers per pixel. */
    bool (*image)(Device *device, const Buffer *pixels, const ImageShape *shape, Buffer *image, Error *error);
    void (*release)(Device *device, Buffer *buffer);
    /* Asks the driver about a buffer of device memory, as libraries do before each use. A wrong answer fails.
     */
    bool (*query)(Device *device, const Buffer *buffer, Error *error);

    /* Loads `binary` if it holds a program that still loads. Otherwise compiles, and leaves in `binary` what
     * is worth keeping. The compiler's messages go to `log`. With `binary`, a source for CUDA may have no
     * text. */
    void *(*build)(Device *device, const Source *source, Text *binary, Text *log, Error *error);
    bool (*kernel)(Device *device, void *program, const char *name, Kernel *kernel, Error *error);

    bool (*launch)(Device *device, unsigned queue, const Launch *launch, Error *error);
    bool (*copy)(Device *device, unsigned queue, const Copy *copy, Error *error);
    /* Both devices were opened in this process, with the same `sharers`. */
    bool (*pull)(Device *device, unsigned queue, const Pull *pull, Error *error);
    /* Later work in queue `then` waits for all that is now in queue `first`. */
    bool (*order)(Device *device, unsigned first, unsigned then, Error *error);
    bool (*finish)(Device *device, Error *error);

    /* Records the device's time when queue 0 gets this far. After `finish`, `elapsed` gives the seconds from
     * the mark before to this one: as the driver reports it, which may be nonsense or NaN. */
    bool (*mark)(Device *device, unsigned mark, Error *error);
    double (*elapsed)(Device *device, unsigned mark);

    /* The PTX of a program, on NVIDIA's chips. `build` takes PTX as a binary. */
    bool (*ptx)(Device *device, const Source *source, Text *ptx, Error *error);

    /* NULL where the back end has no such thing. */
    /* Lets its kernels and copies address the peer's memory. False if the two have no direct path. */
    bool (*reach)(Device *device, Device *peer);
    bool (*sampler)(Device *device, unsigned bits, Buffer *sampler, Error *error);
    bool (*read_image)(Device *device, const Buffer *image, const ImageShape *shape, const Buffer *pixels,
                       Error *error);
    /* The symbol of a kernel with a C++ name, and what to add to the source so that it is instantiated. */
    bool (*find_symbol)(const DeviceInfo *info, const Source *source, const char *name, Text *addition,
                        Text *symbol, Text *log, Error *error);
    bool (*compile)(const DeviceInfo *info, const Source *source, Text *binary, Text *log, Error *error);
    /* Whether the least kernel in a format (HAS_FP16 or HAS_FP64) builds: some drivers list what they lack.
     */
    bool (*builds_format)(Device *device, Features format);
    unsigned (*resident_groups)(Device *device, const Launch *launch); /* per unit; 0 if unknown */
    /* Makes graph 0 of `count` such launches, one after another. It needs less of the driver than `capture`.
     */
    bool (*graph)(Device *device, const Launch *launch, unsigned count, Error *error);
    /* After `capture`, which is false if the driver cannot, work for queue 0 is held back. `keep` ends that,
     * and makes of the work a graph, in place of the last with that number (under MARKS_MAX). `replay` queues
     * it. */
    bool (*capture)(Device *device);
    bool (*keep)(Device *device, unsigned graph, Error *error);
    bool (*replay)(Device *device, unsigned graph, Error *error);
    bool (*gemm)(Device *device, const Gemm *gemm, Error *error);
    uint64_t (*blas_version)(void); /* of the library behind `gemm`; 0 if there is none */
    bool (*tensor_map)(Device *device, const Buffer *array, const TensorShape *shape, void *map,
                       Error *error);
};

bool device_has(const DeviceInfo *info, Features features); /* all of them */

/* Whether one worker can open both. */
bool devices_share_driver(const DeviceInfo *one, const DeviceInfo *other);

/* Fills a record's device. */
void device_info_put(const DeviceInfo *info, DeviceFacts *device);

/* Device, pinned or pageable memory. */
bool device_allocate(Device *device, MemoryKind kind, size_t bytes, Buffer *buffer, Error *error);
void device_release(Device *device, Buffer *buffer);

/* These wait. */
bool device_read(Device *device, const Buffer *buffer, size_t offset, void *host, size_t bytes, Error *error);
bool device_write(Device *device, const Buffer *buffer, const void *host, size_t bytes, Error *error);

/* A launch along one axis. ARGS(...) gives the last two parameters. */
Launch launch_of(const Kernel *kernel, size_t groups, size_t group, const Arg *args, size_t arg_count);
#define ARGS(...) (const Arg[]){__VA_ARGS__}, sizeof((const Arg[]){__VA_ARGS__}) / sizeof(Arg)

/* For the back ends: the error of a failed build, from the first error in the compiler's log. */
bool build_failure(const Text *log, Error *error);

/* device_info.c: for the back ends, as they describe a device. */

Features device_info_chip_features(const DeviceInfo *info); /* those of its architecture */

/* These store a driver's bytes as clean UTF-8, and a UUID and an address as tools print them. */
void device_info_set_text(char *field, size_t capacity, const char *bytes, size_t length);
void device_info_set_uuid(DeviceInfo *info, const unsigned char bytes[16]);
void device_info_set_pci(DeviceInfo *info, unsigned domain, unsigned bus, unsigned slot, unsigned function);
void device_info_set_capability(DeviceInfo *info, unsigned major, unsigned minor);

/* backends.c: the list of back ends. */

extern const Backend cuda_backend, opencl_backend;

/* Where several serve one device, the earliest is used. NULL past the end. */
const Backend *backend_at(size_t index);
size_t backend_index(const Backend *backend);

/* The back end that builds a user's kernel, by the file's extension. */
const Backend *backend_for_file(const char *path, Error *error);
