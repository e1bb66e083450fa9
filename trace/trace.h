/* Places a CUDA or OpenCL program's kernels with no hardware counters: one run times them, and counts a few
 * launches of those that have PTX. docs/tracing.md has the method. */
#pragma once

#include "trace/log.h"
#include "trace/profile.h"

/* injection.c: what one run of a user's program needs, to have Rafter's library injected. The library is part
 * of the one binary, and is written with the logs to a private folder, which lasts as long as the arena. */
typedef struct {
    const char **environment;
    const char *logs; /* their folder */
} Injection;

/* `cache_bytes` are L2's, or 0. `plan` is NULL but for a second run. */
bool injection_prepare(Arena *arena, const ProfileOptions *options, double cache_bytes, const Text *plan,
                       Injection *injection, Error *error);

/* activities.c: what the processes of one run logged, read back and joined. Activities starts as {0}, and
 * owns all of it. */
typedef struct {
    LogActivity logged;
    const LogDevice *device;
    const char *name;              /* of a kernel, as activities_name gives it */
    uint32_t launch;               /* of this kernel and shape, in its process and on its device, from 0 */
    uint64_t key;                  /* of a kernel and its shape: plan_key */
    uint64_t range;                /* the innermost NVTX range's name */
    LogWork work;                  /* its share of a call of cuBLAS */
    const LogArguments *arguments; /* NULL in a graph, and for a CUDA kernel with no PTX */
    const LogSample *sample;       /* NULL unless it was counted */
    uint64_t delay_ns;             /* for which Rafter held its call up, to prepare a copy */
    uint32_t log;                  /* of its process, from 0 */
    OperatorLink link;
    bool is_first; /* of its kernel in its process */
    bool selected; /* within the range or after the start that the user asked for */
} Activity;

typedef struct {
    Activity *items; /* in the order of their starts; all have times */
    size_t count, process_count;
    const LogSample **samples;
    size_t sample_count;
    LogHost *hosts;
    size_t host_count;
    Map texts, names, devices, arguments;
    Map refusals; /* the last LogRefusal of each kernel, by its name */
    Map digests;  /* for each kernel's name, the sum of its LogDigests */
    bool has_lost_launches;
} Activities;

/* Reads every log in the folder. What they warn of, and what is missing from them, goes to the record. */
void activities_read(Activities *activities, const char *folder, Record *record);

/* One log, which may be cut anywhere. */
void activities_read_log(Activities *activities, FILE *file, Record *record);

/* Whether both runs launched the same kernels as often, in the same shapes and with the same integers. */
bool activities_agree(const Activities *first, const Activities *second, Error *error);

void activities_free(Activities *activities);

const char *activities_text(const Activities *activities, uint64_t number); /* "" if there is none */

/* A kernel's name as it is in its source, where the C++ library is there to say. */
const char *activities_name(Activities *activities, uint64_t number);

double activity_seconds(const Activity *activity);
double activity_threads(const Activity *activity);
double activity_group_size(const Activity *activity); /* NaN where OpenCL's driver chose it */

LaunchSizes activity_sizes(const Activity *activity);

/* How many times the longer of two launches took, beyond the noise of short ones. */
double time_factor(double seconds, double other_seconds);

/* own_times.c: takes Rafter's own work out of the activities and out of their timeline. A launch that a copy
 * replaced gets the time of one that is like it. */
void activities_remove_counting(Activities *all);

/* sampling.c: gives every launch counts, from those that were counted. It starts as {0}, and borrows what it
 * is given. */
typedef struct {
    Map pools; /* the caller frees it */
} Sampling;

void sampling_add(Sampling *sampling, const Activity *launch, const LogSample *logged);

typedef struct {
    PtxCounts counts;
    double flops_error, bytes_error;
    const LogSample *nearest;
} Estimated;

/* False if no launch of its kernel that could stand for it was counted. If `is_placed`, it is added to the
 * kernel's lines. */
bool sampling_estimate(Sampling *sampling, const Activity *launch, bool is_placed, Estimated *estimated);

/* Adds to a map of PtxLines those of all the launches of that kernel that were placed. */
void sampling_lines(const Sampling *sampling, const Activities *timed, uint64_t name, Map *lines);

/* second_run.c: counts, in a second run of the program, the kernels that the first left with no counts or
 * with uncertain ones. */

/* Appends the plan's file to `plan`, and gives the share of the selected kernels' time that it is for. */
double second_run_make_plan(Sampling *sampling, const Activities *timed, Text *plan);

/* `second` must outlive the other two. */
void second_run_add_samples(Sampling *sampling, Activities *timed, const Activities *second);

/* declared.c: the work of one launch as its user states it: in "rafter:" comments of OpenCL source. */
typedef struct {
    double flops, bytes;       /* NaN if not stated */
    const RoofType *precision; /* never NULL */
} Declared;

/* What a source's comments say of one kernel. */
typedef struct {
    const char *flops, *bytes, *precision;
    const char *parameters[LOG_VALUES]; /* the names of those that are whole numbers */
    int unsigned_bits[LOG_VALUES];      /* 0 for one that is signed */
} KernelComments;

KernelComments comments_read(Arena *arena, const char *source, const char *kernel);

/* `groups` may be NaN. After a failure, what could not be worked out is NaN. */
bool comments_evaluate(const KernelComments *comments, double threads, double groups,
                       const double values[LOG_VALUES], Declared *declared, Error *error);

/* python/: of a script that uses PyTorch or JAX, selects the steady part alone, and links its launches to
 * their operators. `folder` has the logs. The links last as long as the arena. */
void python_select(Arena *arena, Import *import, Activities *timed, const char *folder);

/* Writes the hook under `folder`, and gives the variable that makes Python load it; or NULL. */
const char *python_prepare(Arena *arena, const char *folder, Error *error);

/* points.c: makes the selected activities of a timed run an import's kernels and timeline, each launch with
 * the best counts that there are of it. */
typedef struct {
    const Activities *timed;
    Sampling *sampling; /* NULL under --no-count */
    bool has_timeline;  /* no kernel between the selected ones is left out, so the gaps are idle time */
    bool by_shape;
    bool ran_twice;
} PointSources;

bool points_add(Import *import, const PointSources *from, Error *error);

/* trace.c: as profile_collect. */
const char *trace_collect(Import *import, const ProfileOptions *options, ProgramEnd *end, Error *error);
