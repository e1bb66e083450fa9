/* `rafter kernel`: a user's file and what is said of it, as cases that are checked, timed and placed. */
#pragma once

#include "base/arena.h"
#include "bench/backend/backend.h"
#include "bench/run/tasks.h"

enum { SOURCE_BYTES_MAX = 1 << 20, STATEMENT_BYTES_MAX = 1000, VARIABLES_MAX = 32, KERNEL_NAME_MAX = 120 };

typedef struct {
    const char *text;            /* NULL if it was not said */
    const char *origin;          /* for messages: "saxpy.cl:4: flops", "--flops" */
    char **choices;              /* of one that may be swept: what stands between its commas */
    size_t choice_count, chosen; /* for the case that is being made */
} Statement;

typedef struct {
    const char *name;
    bool is_macro; /* the compiler sees it too */
    Statement values;
} Variable;

/* What a user says of a kernel, in its header comment or in flags: statements such as "flops 2*n", still as
 * text. docs/kernel.md lists them. */
typedef struct {
    Arena *arena; /* holds its strings */
    const char *path, *source;
    const char *input_folder; /* where the files that arguments name are: with its last slash, or NULL */
    const Backend *backend;
    Statement kernel, group, grid, threads, shared, flops, bytes, precision;
    Variable variables[VARIABLES_MAX];
    size_t variable_count;
    Statement arguments[ARGS_MAX];
    size_t argument_count;
} Description;

/* Takes a file's bytes, in any usual encoding, and the statements of its "rafter:" comments. The path's
 * extension names the back end. */
bool description_read(Description *description, Arena *arena, const char *path, const char *bytes,
                      size_t length, Error *error);
bool description_read_file(Description *description, Arena *arena, const char *path, Error *error);

bool description_has_key(const char *key);

/* An `arg` is added to the others. Any other statement replaces what was said of the same thing. */
bool description_set(Description *description, const char *key, const char *text, const char *origin,
                     Error *error);

typedef struct KernelCase KernelCase;

/* The caller sets the fields above `cases`, and ends it by freeing its arena. */
typedef struct {
    Arena arena;
    Description description;
    Description reference;    /* of a plain kernel; what it leaves out is as in the sweep */
    const char **value_files; /* or else the right values of each output, in order */
    size_t value_file_count;
    double tolerance; /* relative; NaN for each type's own */
    bool skips_check;
    DeviceInfo info;
    Supervisor supervisor;
    Record *record; /* borrowed; it gets the warnings, which may explain a failure */
    unsigned rounds;
    void (*show_log)(const char *log); /* the compiler's */

    KernelCase *cases; /* one for each combination of the values that are swept */
    size_t case_count;
    const char *kernel; /* its name */
    Tasks tasks;        /* one for each case */
} KernelSweep;

/* Takes a plain kernel in the sweep's language, or else the next output's file of values. */
bool sweep_add_reference(KernelSweep *sweep, const char *path, Error *error);

bool sweep_plan(KernelSweep *sweep, Error *error);

/* Builds, counts, checks and times the cases. Fails if no case was timed. The first's reason is then the
 * error, and each other reason a warning. */
bool sweep_time(KernelSweep *sweep, Error *error);
size_t sweep_count_timed(const KernelSweep *sweep);
size_t sweep_count_outputs(const KernelSweep *sweep, OutputState state);

/* Measures DRAM, the FMA roofs and those of the cases' precisions in one round, into a record that
 * describe_device made, and makes that ready for points. */
bool sweep_measure_roofs(const KernelSweep *sweep, const char *label, Error *error);

/* Adds a point for each case that was timed, the fastest first and wrong ones last, and a warning for each
 * other. After an interrupt the record is not complete. */
void sweep_to_record(const KernelSweep *sweep);
