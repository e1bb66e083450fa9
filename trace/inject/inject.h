/* What the parts of the injected library share. */
#pragma once

#include "trace/log.h"
#include "trace/ptx/instrument.h"

/* writer.c: this process's log, and the thread that keeps it up to date, so that little is lost however the
 * process ends. Any thread may call these. */
#define EXPORTED __attribute__((visibility("default")))

/* Logs what a driver has finished. It is called ten times a second, and with `last` as the process ends;
 * never by two threads at once. */
typedef void Collector(bool last);

/* Until the first is added, this process has no log and no thread. Adding one again does nothing. */
void log_add_collector(Collector *collector);

void log_before_exec(void); /* exec.c stands before those calls */

void log_write(LogKind kind, const void *body, size_t bytes);
uint64_t log_text(const char *text); /* gives the number by which other records name it */
void log_refusal(const char *kernel, bool is_final, const char *format, ...) PRINTF_LIKE(3, 4);
void log_delay(uint64_t call, double seconds);
void log_warn(const char *format, ...) PRINTF_LIKE(1, 2);

/* nvidia.c: whether this thread is within Rafter's own calls of the driver. It lets go of their lock for
 * good. */
bool nvidia_abandon(void);

/* Asks to hear of the driver's calls whose names start with one of `prefixes`: "cuLaunch|cuMemcpy". That
 * costs time in each, so ask only once it is needed. It may come before CUPTI is open. Only the first for
 * each purpose counts. */
typedef enum { WATCH_FOR_SCRIPT, WATCH_FOR_COUNTING, WATCH_FOR_SCOPES, WATCH_PURPOSES } WatchPurpose;
void nvidia_watch(WatchPurpose purpose, const char *prefixes);

/* loaded.c: the libraries that the traced program has loaded. */

/* Their paths, each ended by a newline. */
Text loaded_paths(void);

/* The function that this library's one of the same name hides, or NULL. Python's modules load their libraries
 * privately, and those are searched too. */
void *loaded_function(const char *name);

/* scope.c: what the host is within when it launches something: NVTX ranges, cudaProfilerStart, a call of
 * cuBLAS. */
void scope_set_profiling(bool on);
void scope_enter_work(LogWork work); /* on this thread, until it is called with no work */
bool scope_in_work(void);

/* Logs a LogTag for this thread's call, if it is within anything. */
void scope_tag(uint64_t call, uint64_t key);

/* cuda_streams.c: how many different pointers a list on the device holds. While the device is busy it is not
 * read, and the answer is the last one, or NaN. */
double distinct_pointers(const void *list, size_t count, void *stream);

/* choosing.c: which launches of a kernel the first run counts. They are spread over the run, and over the
 * sizes that its launches have. The caller keeps other threads from a Chooser, which starts as {0}. */
enum { KNOWN_SIZES_MAX = 48 };

typedef struct {
    LaunchSizes sizes;
    bool is_counted;
    double work; /* of the first that was; 0 until that is known */
} KnownSizes;

typedef struct {
    KnownSizes known[KNOWN_SIZES_MAX];
    size_t known_count;
    double launches, next_launch;
    unsigned samples, unread;
    double launched_seconds; /* of the last copy */
    bool varies;             /* launches of like sizes have done unlike work */
} Chooser;

/* Call it for each launch. NULL unless that is to be counted. A copy that is not dry costs its launch's time,
 * so it is chosen only after a like launch has been timed. */
KnownSizes *chooser_pick(Chooser *chooser, const LaunchSizes *sizes, bool is_dry);

void chooser_launched(Chooser *chooser, KnownSizes *picked);
void chooser_learn(Chooser *chooser, KnownSizes *picked, double work);

/* Takes a copy's time from the budget of the whole process. Any thread may call it. */
void choosing_spend(uint64_t nanoseconds);

/* counting.c: what CUDA's and OpenCL's counting share. Any thread may call these. */

/* Logged for a copy that is not dry. It is shown only if the kernel ends with no counts. */
#define NOT_REPEATED "its path depends on what it writes, and no launch was repeated"

bool is_counting(void);
CountingPlan *second_run_plan(void); /* NULL in the first run */

/* A GPU that drives a display ends kernels that run for a few seconds, so copies must give up sooner. */
void counting_mind_watchdog(void);

/* For a second run: a module's PTX with counters, which the caller frees. NULL if it has no kernel that is
 * wanted, or if it cannot be read, which is logged. */
char *counting_instrument_module(const char *ptx, uint64_t cache_bytes);

/* The same of a copy of `kernel`, which takes its sample as a last argument. Where `cache_bytes` is 0, L2's
 * size is that of the roofs. */
char *counting_instrument_copy(const char *kernel, const PtxCopy *copy, unsigned registers,
                               uint64_t cache_bytes);

typedef struct {
    SampleHead head;
    uint64_t threads;
    const char *kernel; /* NULL where a sample that is not whole needs no explanation */
    Chooser *chooser;
    KnownSizes *picked; /* NULL in a second run */
} CountedLaunch;

/* Logs the counts of its sample, and gives its instructions. NaN unless that is whole. */
double counting_log(const CountedLaunch *launch, const PtxSample *sample);
