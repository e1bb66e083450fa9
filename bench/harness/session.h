/* An open device within one worker, with the programs and buffers that its trials share. */
#pragma once

#include "bench/harness/benchmark.h"
#include "bench/telemetry/telemetry.h"

/* cache.c: binaries and tuning choices under $XDG_CACHE_HOME/rafter. The cache only saves time: an entry that
 * is missing, damaged or cannot be written is no error. */

/* A key that changes with the device's model, its driver, its compiler and Rafter's version. Extend it with
 * hash_string. */
uint64_t cache_key(const DeviceInfo *info, const char *purpose);

bool cache_get(uint64_t key, Text *contents);
void cache_put(uint64_t key, const void *bytes, size_t length);

/* recipe.c: a program's whole source and macros for one device, made of the embedded kernel files. */

typedef struct {
    Source source;
    uint64_t key; /* in the cache */
} Recipe;

/* `settings` are the benchmark's and the variant's together. */
Recipe recipe_of(Arena *arena, const Benchmark *benchmark, const char *settings, const DeviceInfo *info);

/* The harness's own programs: kernels that fill buffers, and kernels that check them. */
extern const Benchmark fill_program, check_program;

typedef struct {
    char text[17];
} MethodHash;

/* Changes with a benchmark's source, but not with the variant that tuning chose. */
MethodHash method_hash(const Benchmark *benchmark, const DeviceInfo *info);

/* pool.c: a device's buffers, kept from one trial to the next: allocating and filling gigabytes would take
 * longer than measuring with them. */

typedef struct {
    Buffer buffer;
    bool taken;
    uint64_t contents; /* the user's key for what it holds, or 0 */
    size_t filled_bytes;
} Pooled;

typedef struct {
    Device *device;
    uint64_t budget_bytes;
    Pooled **entries;
    size_t count;
    bool has_new; /* set when a buffer is allocated, for the user to clear */
} Pool;

/* A buffer of at least `bytes`: one that holds `contents` already, if there is one. Otherwise its `contents`
 * is 0. The pool owns it. */
Pooled *pool_take(Pool *pool, MemoryKind kind, size_t bytes, uint64_t contents, Error *error);

void pool_return_all(Pool *pool);
void pool_empty(Pool *pool); /* frees every buffer */

/* The pool may allocate this much more than is asked, so that a padded buffer can reuse a plain one. */
#define POOL_SLACK 1.0625

/* session.c */

typedef struct {
    double seconds, value; /* since the soak began, and the rate then */
    Reading reading;
} SoakSample;

/* Any call also shows that the worker is alive. */
typedef struct {
    void (*detail)(const char *line);
    void (*compiler_log)(const char *log); /* of a build that failed */
    void (*soak_sample)(const SoakSample *sample);
} SessionListener;

typedef struct {
    uint64_t key;
    void *program;
    char name[128];
    Kernel kernel;
} BuiltKernel;

/* The words of Session.counters. kernels/common/support.cl has the same. */
enum { COUNTER_LAUNCHES, COUNTER_GROUPS_CHECKED, COUNTER_WRONG, COUNTER_SUM, COUNTER_COUNT };

typedef struct {
    Device *device;
    const DeviceInfo *info;
    Telemetry *telemetry;
    SessionListener listener;
    Pool pool;
    BuiltKernel *kernels;
    size_t kernel_count;
    Buffer counters, stamps[2];
    bool slow;                 /* a simulator, or as slow as one: sizes start small */
    bool awake;                /* its clocks are at their highest, or a governor has had time to raise them */
    bool broken_timer;         /* its own clock has been far from the host's */
    double idle_since_seconds; /* when its cores last finished a measurement, by clock_seconds */
} Session;

/* Its sensors. */
Telemetry *device_telemetry(const DeviceInfo *info);

/* It lasts as long as its worker. */
Session *session_open(const DeviceInfo *info, SessionListener listener, Error *error);

void session_detail(Session *session, const char *format, ...) PRINTF_LIKE(2, 3);

bool session_zero_counters(Session *session, Error *error);

/* Builds the program if this is its first use. `settings` are the benchmark's and the variant's. */
bool session_kernel(Session *session, const Benchmark *benchmark, const char *settings, const char *name,
                    Kernel *kernel, Error *error);

/* Queues a kernel of fill_program or check_program over `rows` rows of `columns` items, and tells how many
 * work-groups that made, if `groups` is not NULL. */
bool session_support(Session *session, const Benchmark *program, const char *name, uint64_t rows,
                     uint64_t columns, const Arg *args, size_t arg_count, uint64_t *groups, Error *error);
