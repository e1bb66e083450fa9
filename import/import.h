/* Gathers launches by kernel, from files or from a running program, and makes them a record's points:
 *
 *     Import import = import_begin(record, options);
 *     import_file(&import, path, error);   or import_launch for each event, then import_end_trace
 *     import_finish(&import);
 *     import_free(&import);
 *
 * Warnings go straight to the record. After a failure the Import can only be freed. */
#pragma once

#include "base/map.h"
#include "import/totals.h"
#include "record/vendor.h"
#include <stdio.h>

#define EVENT_LIMIT 2000000 /* in one trace */

/* The chip that a profile was made on. Starts as {0}: nothing known. */
typedef struct {
    Vendor vendor;
    char name[96];
    char second_name[96]; /* of a different chip that kernels also ran on */
    int capability;       /* 90 for compute capability 9.0 */
    double compute_units;
} ProfiledChip;

/* Takes a name as profilers give it, with or without an ordinal: "Tesla V100 (0)". */
void chip_set_name(ProfiledChip *chip, const char *name);

/* What captures of a Mali or an Adreno do not say. 0: not given. */
typedef struct {
    double clock_hz;
    uint64_t bus_bytes, l2_slices, warp_threads;
} MobileChip;

typedef struct {
    bool per_launch;     /* keep a kernel's launches apart */
    bool by_range;       /* a point for each NVTX or record_function range, not for each kernel */
    const char *columns; /* which of a table's columns is which: "name=Layer,seconds=mean_ms:ms"; or NULL */
    const char *ncu, *nsys;               /* the programs that open their reports; NULL: look for them */
    void (*ncu_progress)(double seconds); /* may be NULL */
    MobileChip mobile;
} ImportOptions;

/* A longer gap is the host's own work, or its start-up; no launch takes that long. */
#define LONGEST_LAUNCH_GAP_SECONDS 2e-3

typedef struct {
    double seconds, launch_seconds; /* all of it; that in short gaps before launches */
} IdleTime;

typedef struct Import {
    Record *record;
    ImportOptions options;
    ProfiledChip chip;  /* that the kernels ran on; sources fill in what they know */
    Text columns_taken; /* how the last typed table was read, in the form of `options.columns` */
    size_t figures;     /* how many launches or rows had a time or a count */
    bool files_follow;  /* the caller says so: the time of a report's section may yet come */

    Map kernels, launch_numbers; /* by name, in the order of their first launches */
    struct Pass **passes;        /* of all of them */
    size_t pass_count;
    const struct ImportedKernel *previous; /* of the last launch; NULL if the order is not known */
    bool chained;                          /* that launch came right after one that streams its data */
    bool in_optimizer;                     /* it was in an optimizer's step */
    struct Timeline *timeline;             /* of the trace being read; may be NULL */
    IdleTime idle;    /* of the trace, where that was measured with no profiler; else NaN */
    bool lacks_steps; /* some trace does not show them */

    struct Import *counts;    /* what import_read_counts read; may be NULL */
    bool keeps_trace;         /* in that one, */
    struct TorchTrace *trace; /* if its file was PyTorch's */
} Import;

Import import_begin(Record *record, ImportOptions options); /* the record stays the caller's */
void import_free(Import *import);

/* Adds the kernels to the record, the longest first unless they form ladders. */
void import_finish(Import *import);

/* Adds the kernels of a user's table or a profiler's export, recognised by its content; docs/placing.md lists
 * the forms. "-" is standard input. Returns the name of the tool that made it (static), or NULL. */
const char *import_file(Import *import, const char *path, Error *error);

/* The same for a seekable stream of text. Errors do not name the file. */
const char *import_stream(Import *import, FILE *stream, Error *error);

/* The same for what Nsight Compute's ncu gives with `arguments` (NULL-terminated). Its CSV is kept at
 * `keep_path` unless that is NULL. `status` is ncu's exit status. */
const char *import_ncu_run(Import *import, const char *const *arguments, const char *keep_path, int *status,
                           Error *error);

/* Reads the file of --counts, before any other: a table of FLOPs and bytes per launch, or a trace of PyTorch
 * whose operators the kernels of graphs then take. */
bool import_read_counts(Import *import, const char *path, Error *error);

/* Gives launches of the named kernel what they lack and that table states. */
void import_state_counts(const Import *import, const char *kernel, Totals *totals);

/* The metrics that make a full point and its evidence, separated by commas. The caller frees it. */
char *ncu_wanted_metrics(void);

/* Where launches come from. Each is a static constant, and is told from the others by its address. */
typedef struct {
    const char *tool;
    const char *remedy;   /* how to get the times, FLOPs or bytes that it lacks; NULL for no warning */
    Vendor vendor;        /* of the chips that it profiles, if that is one */
    Counted counted;      /* what its bytes are, and */
    CountedBy counted_by; /* where its counts come from, unless they are measured by counters */
} LaunchSource;

typedef enum {
    EVENT_KERNEL,
    EVENT_TRANSFER, /* to or from the host, or another device */
    EVENT_FILL,     /* a memset or a copy within the device: its own work, like a kernel */
} EventKind;

/* What has held the host up so far, in seconds from any origin. 0 where it is not known. */
typedef struct {
    double profiler, waits; /* the profiler's own work; waiting for the device */
} HostDelays;

/* Something that a device did, as a trace shows it. */
typedef struct {
    EventKind kind;
    double start; /* in seconds, from an origin near enough to keep the digits; NaN: not on the timeline */
    double seconds;
    unsigned device;

    /* Of a kernel. */
    const char *name, *range; /* `range` is NULL or "" outside all ranges */
    const char *variant;      /* NULL, or lines; launches of one name that differ in them are kept apart */
    const Totals *totals;
    bool lacks_counts;           /* where others have them: in a range, it would make the whole sum unknown */
    bool sets_up;                /* the gap before it passes once, as for the driver's loading of a kernel */
    bool library;                /* the source knows that it is a library's */
    const KernelKind *operation; /* NULL: its name tells */
    HostDelays delays;           /* up to its launch */
} DeviceEvent;

/* Adds a launch to its kernel or its range, and any event to the shares of time in kernels, in transfers and
 * idle. Events may come in any order. */
bool import_launch(Import *import, const LaunchSource *source, const DeviceEvent *event, Error *error);

/* A kernel among a PyTorch trace's operators. Without a trace it has none. */
typedef struct {
    struct TorchTrace *trace;
    size_t kernel;
} OperatorLink;

bool link_has_counts(OperatorLink link);

/* Adds what its operator tells to a kernel's event and totals, which have its own name, time and shape. */
void link_describe(OperatorLink link, DeviceEvent *event, Totals *totals);

/* Says how many of a model's steps the trace holds, or NaN. */
void import_add_steps(Import *import, double steps);

/* Gives a kernel the counts of its source lines, unless its launches were kept apart. They are borrowed. */
void import_set_lines(Import *import, const char *name, const SourceLine *lines, size_t count);

/* Call it after a trace's last event, also after a failure. It adds the shares to the record, and gives the
 * kernels their idle and transfer time. */
void import_end_trace(Import *import);

/* Whether the name is that of a kernel of cuBLAS, cuDNN, PyTorch, rocBLAS, NCCL and the like. */
bool kernel_is_from_library(const char *name);
bool kernel_is_generated(const char *name); /* by torch.compile or XLA */
