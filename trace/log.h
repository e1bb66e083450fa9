/* What Rafter and its injected library tell each other, through files in the folder that TRACE_FOLDER names.
 * Both come from one build, so the files hold plain structures. Each traced process writes a log of its own:
 * a run of LogHeaders, each followed by its body. */
#pragma once

#include "trace/ptx/sample.h"
#include <math.h>

/* The traced program's environment. */
#define TRACE_FOLDER "RAFTER_TRACE_FOLDER"
#define TRACE_COUNT "RAFTER_TRACE_COUNT" /* set, to the bytes of L2 or 0: some launches are counted */
#define TRACE_PLAN "RAFTER_TRACE_PLAN"   /* in a second run alone: the file of its CountingPlan */
#define TRACE_RANGE "RAFTER_TRACE_RANGE" /* only what is launched within this NVTX range is selected */
#define TRACE_WAIT "RAFTER_TRACE_WAIT"   /* set: only what follows cudaProfilerStart */
#define TRACE_CUPTI "RAFTER_TRACE_CUPTI" /* a line for each of the CUPTI_FILES that Rafter found */
#define CUPTI_FILES "libcupti.so.*"

typedef enum {
    LOG_TEXT, /* a string; other records name it by hash_string(HASH_START, it), and 0 is none */
    LOG_WARNING,
    LOG_DEVICE,
    LOG_ACTIVITY,
    LOG_TAG,
    LOG_ARGUMENTS,
    LOG_SAMPLE,
    LOG_HOST,
    LOG_REFUSAL,
    LOG_DIGEST,
    LOG_END, /* all that the process has done is in the log */
    LOG_DELAY,
} LogKind;

typedef struct {
    uint32_t kind, bytes;
} LogHeader;

typedef struct {
    uint64_t identity; /* the same in every process */
    uint64_t name, vendor;
    uint32_t number;     /* in this log's activities */
    uint32_t capability; /* 90 for NVIDIA's 9.0; 0 for other vendors */
    uint32_t is_opencl, units;
    uint32_t unit_threads, unit_registers, unit_shared_bytes, unit_groups, reserved_shared_bytes;
    uint32_t cache_bytes;
} LogDevice;

typedef enum { ACTIVITY_KERNEL, ACTIVITY_TRANSFER, ACTIVITY_FILL } ActivityKind;

typedef enum {
    ROLE_OWN,      /* the program's own */
    ROLE_REPLACED, /* a launch of the program's, for which a copy with counters ran */
    ROLE_COUNTING, /* Rafter's own work, such as a dry copy */
} ActivityRole;

/* Something that a device did. */
typedef struct {
    uint64_t call; /* the host's call that asked for it; a graph's kernels share one */
    uint64_t start_ns, end_ns, name;
    uint32_t kind, device;
    uint32_t grid[3], group[3]; /* OpenCL's grid is in threads, and its group 0 where the driver chose */
    uint32_t registers, shared_bytes, local_bytes;
    uint32_t role;
} LogActivity;

/* How long Rafter held a launch's call up, to prepare a copy. */
typedef struct {
    uint64_t call, nanoseconds;
} LogDelay;

/* The work of one call of cuBLAS. */
typedef struct {
    uint64_t number; /* from 1; 0: no such call */
    double flops, bytes;
    double shared_bytes; /* its bytes if a batch's pointers all lead to one larger operand; else `bytes` */
    uint32_t precision;  /* a PtxPrecision */
} LogWork;

/* What the host was within when it made a call. Only a call that is within something has one. */
typedef struct {
    uint64_t call, range;
    uint64_t key; /* of the kernel and its shape, if it is cuBLAS's */
    LogWork work;
    uint32_t selected;
} LogTag;

typedef enum {
    LOGGED_IMPORTED, /* PyTorch or JAX */
    LOGGED_STEP,     /* one begins */
    LOGGED_RECORDED, /* the same, while PyTorch's profiler records */
    LOGGED_LAUNCH,
    LOGGED_REPLAY,
    LOGGED_COPY,
    LOGGED_WAIT,
} HostKind;

/* A mark of the hook in a Python script, or a call of the driver while that records. */
typedef struct {
    uint64_t call;             /* of a mark: the latest */
    uint64_t start_ns, end_ns; /* by CLOCK_REALTIME */
    uint64_t subject;          /* whose step it is; a launch's kernel */
    double groups;
    uint32_t number; /* of the step; a launch's threads per group */
    uint32_t kind, process, thread;
    uint32_t log; /* set by the reader, from 0 */
} LogHost;

enum { LOG_VALUES = 16 };

/* Of a launch through OpenCL, or of a CUDA kernel that has PTX. */
typedef struct {
    uint64_t call;
    uint64_t build;            /* tells kernels of one name apart: OpenCL's options, or a number */
    uint64_t buffers;          /* a hash of CUDA's pointers */
    uint64_t source;           /* of its OpenCL program, if that has "rafter:" comments */
    double buffer_bytes;       /* NaN if it has memory of unknown size */
    double allocated_bytes;    /* at least, of what CUDA's pointers point into */
    double values[LOG_VALUES]; /* of its first arguments that may be whole numbers; else NaN */
} LogArguments;

/* What a launch's work may follow: its values, and then its threads. */
enum { SIZE_THREADS = LOG_VALUES, LAUNCH_SIZES };

typedef struct {
    double of[LAUNCH_SIZES];
} LaunchSizes;

#define SIZES_ALIKE 1.25

static inline LaunchSizes launch_sizes(const LogArguments *arguments, double threads) {
    LaunchSizes sizes = {.of[SIZE_THREADS] = threads};
    for (int i = 0; i < LOG_VALUES && arguments; i++)
        sizes.of[i] = fabs(arguments->values[i]) < 0x1p40 ? arguments->values[i] : 0; /* else no count */
    return sizes;
}

/* 1 for equal sizes, and more the more they differ. */
static inline double size_factor(double a, double b) {
    return 1 + fabs(a - b) / (fmin(fabs(a), fabs(b)) + 1);
}

static inline double sizes_factor(const LaunchSizes *a, const LaunchSizes *b) {
    double most = 1;
    for (int i = 0; i < LAUNCH_SIZES; i++)
        if (a->of[i] != b->of[i])
            most = fmax(most, size_factor(a->of[i], b->of[i]));
    return most;
}

typedef struct {
    uint64_t file;
    uint32_t line;
    PtxCounts counts;
} LogLine;

typedef struct {
    uint64_t call; /* of its launch; or in a second run: */
    uint64_t key;
    uint32_t launch;
    double spill_bytes; /* per thread, of the kernel's own code; NaN if unknown */
} SampleHead;

typedef struct {
    SampleHead head;
    char unknown[PTX_NAME_BYTES + 1];
    PtxCounts counts;
    uint64_t line_count;
    LogLine lines[];
} LogSample;

#define NO_PTX "there is no PTX for this GPU"

/* Why a kernel's launch was not counted. */
typedef struct {
    uint64_t name, reason;
    uint32_t is_final; /* a second run cannot count it either */
} LogRefusal;

/* Of a launch. Sums of these show whether two runs did the same. */
typedef struct {
    uint64_t name, shape;
    uint64_t values; /* of its integer arguments; 0 if they are unknown */
} LogDigest;

/* In its file a line "REGISTERS WANTED NAME" follows for each kernel that the first run launched. */
typedef struct {
    DevicePlan plan;
    uint64_t threads[PLAN_SLOTS]; /* of a launch of each slot's shape */
    uint32_t sample_count;
} CountingPlan;
