/* Jobs, their outcomes round by round, and the workers that carry them out. */
#pragma once

#include "bench/harness/harness.h"
#include "bench/run/worker.h"
#include "calib/limits.h"

typedef struct {
    Job job;
    unsigned repeats;      /* per round; 0 if its rounds are made elsewhere */
    bool skip_if_slow;     /* as on a simulator, where it would take hours and mean nothing */
    bool tunes_in_full;    /* over every candidate, at the usual size: worth remembering */
    double verify_seconds; /* if not 0, a round ends by verifying its launches one by one for so long */
    Outcome *rounds;       /* the last may be one with no value, which closes the task */
    size_t round_count;
    char unproven_failure[REASON_BYTES]; /* why an UNPROVEN variant gave no figure, or "" */
    char again[160];                     /* why it was measured a second time, or "" */
    int compiler_pipe; /* of a worker that compiles its kernel meanwhile, and then ends; or 0 */
    SoakSample *samples;
    size_t sample_count;
} Task;

typedef struct {
    Task *tasks;
    size_t count;
    bool all_or_none; /* one failure makes the rest useless, so they share it */
} Tasks;

/* A part of the whole run's progress bar. */
typedef struct {
    const char *name;
    double from, to;
} Stage;

/* Valid until the next is added. */
Task *tasks_add(Tasks *tasks, const Benchmark *benchmark);
void tasks_free(Tasks *tasks);

void task_add_round(Task *task, const Outcome *outcome);
void task_close(Task *task, Status status, const char *reason);
bool task_is_open(const Task *task);
/* The last round's outcome if every round has had a value, else NULL. */
const Outcome *task_result(const Task *task);

/* The host's other work comes in bursts that outlast a window of samples. So a task that depends on the host
 * is repeated within a round, and its median counts. `health` has wider margins, and a node's devices take
 * turns with the host. */
enum { HOST_BOUND_REPEATS = 5, HEALTH_REPEATS = 3 };

typedef struct {
    size_t task;
    size_t slot;     /* which of the tasks that run once it goes beside */
    unsigned number; /* among its task's repeats */
    bool verifies;   /* it is that of `verify_seconds`, and gives no value */
} Turn;

/* The order of a round, as a new array of `*count`. Each task's first turn is in its own place, and its
 * repeats are spread from there to the round's end. Turns that only verify come after all that are timed. */
Turn *tasks_schedule(const Tasks *tasks, size_t *count);

/* Makes one round of the task's outcomes from `first` on: the median, or the last if that has no value. */
void task_merge_repeats(Task *task, size_t first);

/* Adds a round to every open task, in a fresh worker, and in another after each failure. */
void tasks_run_round(Tasks *tasks, const DeviceInfo *info, const Supervisor *supervisor, Stage stage);

void stage_report(const Supervisor *supervisor, Stage stage, size_t done, size_t total, const char *item);

/* to_record.c: turns tasks' outcomes into a record's measurements, points and soaks. */

/* Adds the task's measurement under `id`. One that is well above the chip's limit has failed. `given` may be
 * NULL. */
Measurement *task_to_measurement(Record *record, const char *id, const Task *task, const DeviceInfo *info,
                                 const GivenLimits *given);

/* False if a round's value is more than the device can do. */
bool task_check_limit(const Task *task, const DeviceFacts *device, const GivenLimits *given, Error *error);

/* For a task whose rounds all have a value. `seconds` is per pass. */
Point *task_to_point(Record *record, const char *name, const Task *task, double seconds);

/* Adds a soak's samples to the record's `soaks`. */
void task_to_soak(Record *record, const Task *task);
