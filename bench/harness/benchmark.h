/* A benchmark is a declaration; the harness sizes, tunes, times and verifies it. docs/contributing.md walks
 * through one. */
#pragma once

#include "bench/backend/backend.h"
#include "record/measurements.h"

typedef struct Benchmark Benchmark;
typedef struct Trial Trial;
typedef struct Outcome Outcome;

/* Where a variant applies, and when it is tried. */
enum {
    ON_GPU = 1, /* many threads of one lane each */
    ON_CPU = 2, /* few threads with wide vectors */
    ON_ANY = ON_GPU | ON_CPU,
    FIRST = 4,    /* tried by --quick, and used for curves */
    UNPROVEN = 8, /* it has never run on the hardware that it is for, so it cannot fail a run */
};

/* The device must have all of these features, or none of them. */
#define IF(features) ((uint64_t)(features) << 8)
#define UNLESS(features) ((uint64_t)(features) << (8 + FEATURE_BITS))

/* Settings such as "GROUP=256 DOT=ARM groups=8". Upper-case names reach the kernel as macros; lower-case
 * ones are for `prepare` alone. GROUP (with TX) is halved to fit the device, and on a CPU a WIDTH is scaled
 * from 512-bit vectors to the CPU's own. */
typedef struct {
    uint64_t where;
    const char *settings;
} Variant;

#define VARIANTS(...) ((const Variant[]){__VA_ARGS__, {0, NULL}})

/* A problem's size, in the unit that `terms` names. All 0 where it has none. */
typedef struct {
    const char *terms;        /* "bytes per array", "elements", "rows and columns" */
    uint64_t least, cpu, gpu; /* the smallest, and the usual on each kind of device */
    unsigned dimensions;
    double bytes;     /* of memory, for each unit of size to the power `dimensions` */
    unsigned buffers; /* of equal size, that hold those bytes */
} Sizes;

/* What the harness adjusts so that a launch is neither too short nor too long. */
typedef enum {
    SCALE_NONE,
    SCALE_LOOP, /* the trips of a loop */
    SCALE_BAND, /* how much of the problem is run */
} Scaling;

enum {
    IN_QUICK = 1,
    IN_FULL = 2,     /* it runs only under --full, or if --only names it or a baseline holds it */
    PAST_CACHES = 4, /* its size must be many times the last cache */
    SOAKED = 8,      /* --soak takes it without being asked by name */
    WORKLOAD = 16,   /* it is a point as well as a measurement */
    HOST_LINK = 32,  /* it times copies, so it is not soaked, and a simulator skips it */
    COLD = 64,       /* it is taken from a start of the driver, before the rounds, and not by the harness */
    SLICED = 128,    /* a program of the harness, whose launches session_support may split */
    LONG_CALL = 256, /* the host paces it, but it is too long to repeat within a round */
};

struct Benchmark {
    const char *id;
    unsigned flags;
    const char *files;    /* under kernels/, with spaces between; NULL if it has no kernel */
    const char *settings; /* common to its variants; may be NULL */
    const Variant *variants;
    Sizes sizes;
    Scaling scaling;
    double launch_seconds; /* that SCALE_LOOP aims at on a GPU, if not the usual */
    const char *level;     /* the cache that its working set, the setting `set`, must lie in; or NULL */
    const char *ladder;    /* of a workload */
    const void *data;      /* for the functions below */
    const char *unit, *precision; /* only for an id that is not in the table of measurements */
    Features format;              /* HAS_FP16 or HAS_FP64, if it computes in one of them */
    const char *user_source;      /* built as it is, in place of `files` */

    /* Why this device cannot have it, or NULL. May itself be NULL. */
    const char *(*why_unsupported)(const Benchmark *benchmark, const DeviceInfo *info);
    /* Where the best variant depends on the size: this one's time, in any unit, or NaN if it cannot be told.
     * Of those that have one, those that are clearly slower than a FIRST one are not raced. May be NULL. */
    double (*predict)(const Benchmark *benchmark, const char *variant, uint64_t size, const DeviceInfo *info);
    /* Takes buffers, lists the steps of one pass and counts its work. It is called again for each size,
     * variant and number of trips. */
    void (*prepare)(Trial *trial);
    /* Checks the output of the timed passes. */
    void (*check)(Trial *trial);
    /* For a figure that is more than one timing; else NULL. */
    void (*measure)(Trial *trial, Outcome *outcome);
};

/* A source file's benchmarks end with a NULL id. */
#define END_OF_BENCHMARKS                                                                                    \
    { .id = NULL }

static inline const char *benchmark_unit(const Benchmark *benchmark) {
    return benchmark->unit ? benchmark->unit : measurement_type(benchmark->id).unit;
}

static inline const char *benchmark_why_unsupported(const Benchmark *benchmark, const DeviceInfo *info) {
    return benchmark->why_unsupported ? benchmark->why_unsupported(benchmark, info) : NULL;
}

/* Its variants are places in the list of algorithms that the vendor's library offers. */
static inline bool benchmark_uses_library(const Benchmark *benchmark) {
    return !benchmark->files && benchmark->variants;
}

/* A user's kernel has no type, whatever it is called. */
static inline MeasurementType benchmark_type(const Benchmark *benchmark) {
    return measurement_type(benchmark->user_source ? "" : benchmark->id);
}

/* The name of the roof that bounds a workload's arithmetic; NULL if it does none. */
static inline const char *benchmark_precision(const Benchmark *benchmark) {
    const RoofType *roof = benchmark->unit ? NULL : measurement_type(benchmark->id).roof;
    return roof ? roof->name : benchmark->precision;
}

static inline uint64_t divide_up(uint64_t value, uint64_t step) {
    return (value + step - 1) / step;
}
static inline uint64_t round_up(uint64_t value, uint64_t step) {
    return divide_up(value, step) * step;
}
static inline uint64_t power_of_two_within(uint64_t value) {
    return UINT64_C(1) << (63 - __builtin_clzll(value | 1));
}

#define KIB(n) ((uint64_t)(n) << 10)
#define MIB(n) ((uint64_t)(n) << 20)
#define GIB(n) ((uint64_t)(n) << 30)

/* settings.c: a variant's settings as text, and the choice of variants for a device. */

typedef struct {
    char text[256];
} Settings;

/* Those of `first`, with those of `second` in their place or after them. Either may be NULL. */
Settings settings_merge(const char *first, const char *second);
Settings settings_with(const char *settings, const char *name, uint64_t value);
/* The settings from that name's value on, or "". */
const char *settings_text(const char *settings, const char *name);
uint64_t settings_value(const char *settings, const char *name, uint64_t otherwise);
/* Whether they have this very word, such as "RUNG=TUNED". A bare name stands for any of its values. */
bool settings_have(const char *settings, const char *word);

/* Those that `others`, which may be NULL, does not set. */
Settings settings_without(const char *settings, const char *others);

/* Whether each word is NAME=NUMBER or NAME=NAME. */
bool settings_are_well_formed(const char *settings);

/* The upper-case ones. */
Settings settings_macros(const char *settings);

/* False if the work-group is already one thread. */
bool settings_halve_group(Settings *settings);

bool device_is_cpu_shaped(const DeviceInfo *info);

enum { CANDIDATES_MAX = 32 };

typedef struct {
    Settings list[CANDIDATES_MAX]; /* fitted to the device */
    size_t count;
    /* In order: the proven ones marked FIRST, the other proven ones, then the same two of the UNPROVEN. */
    size_t first_count, proven_count, unproven_first_count;
} Candidates;

Candidates candidates_of(const Benchmark *benchmark, const DeviceInfo *info);
/* Those that are worth a race at this size, or at the usual one if it is 0. */
Candidates candidates_at(const Benchmark *benchmark, const DeviceInfo *info, uint64_t size);

/* sizes.c: which sizes of a problem a device's memory allows. */

/* A quarter of what is free on the device and, where the two share it, on the host. */
uint64_t memory_budget(const DeviceInfo *info);

/* Whether a DRAM figure at this size may owe something to a cache. */
bool size_may_be_cached(const Benchmark *benchmark, uint64_t size, const DeviceInfo *info);

/* The size for this class of device, if memory and time allow it. */
uint64_t size_usual(const Benchmark *benchmark, const DeviceInfo *info);

/* The largest size that fits in `budget_bytes` and in the device's largest buffer. */
uint64_t size_largest(const Benchmark *benchmark, const DeviceInfo *info, uint64_t budget_bytes);

/* The usual size, halved until it fits. */
uint64_t size_within(const Benchmark *benchmark, const DeviceInfo *info, uint64_t budget_bytes);
