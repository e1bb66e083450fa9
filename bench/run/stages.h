/* The stages of a run, which run.c puts in order. */
#pragma once

#include "bench/run/options.h"
#include "bench/run/tasks.h"

typedef struct {
    Record *record;
    const Request *request;
    const DeviceInfo *info;
    const Supervisor *supervisor;
    Stage stage;        /* the one under way */
    double done, total; /* of the progress bar, in rounds */
    double start_seconds;
    HostTimes start_times;
} Run;

/* request.c: the tasks that follow from a request. */

bool request_wants(const Request *request, const Benchmark *benchmark);
bool request_wants_curve(const Request *request, const char *name);
bool request_wants_soak(const Request *request, const Benchmark *benchmark);

/* The measured probe that draws most, which a run with no --soak holds briefly. NULL if it holds none. */
const char *request_brief_soak(const Request *request, const Record *record);

/* A task for each benchmark that is wanted, with the variant that an earlier run tuned, if one did. */
Tasks request_tasks(const Request *request, const DeviceInfo *info);

/* Keeps for later runs the variants that were tuned in full. */
void request_remember_tuning(const Tasks *tasks, const DeviceInfo *info);

/* cold.c: what it costs to start the driver. */

/* Gives the COLD tasks all their rounds, each from a fresh process. Nothing may hold the driver open yet. */
void tasks_start_cold(const Run *run, Tasks *tasks);

/* precompile.c: compiles a run's programs in parallel, since compiling is most of a first run. */

/* Puts in the cache the programs that the open tasks will need. A failure is left for the round to report. */
void tasks_precompile(const Run *run, const Tasks *tasks);

/* Starts to compile the last task's programs, to go on beside the first round, where that pays and disturbs
 * nothing. True if it did; the caller then kills `compiler` when the run ends. A round compiles what is not
 * ready. */
bool tasks_compile_last_meanwhile(const Run *run, Tasks *tasks, Worker *compiler);

/* sweep.c: measures curves, and finds the caches from the first of them. */

/* Gives each task that needs one a working set within its cache, or closes it if there is no such cache. It
 * sweeps the device unless an earlier run has, and adds the record's `caches`. */
void sweep_caches(const Run *run, Tasks *tasks);

/* Adds the curves that the request wants and the record lacks. */
void sweep_curves(const Run *run);

/* unproven.c: variants that have never run on the hardware that they are for. They may hang the device or
 * compute a wrong result, so they are tried once the proven ones are measured, each in a worker of its own.
 */

/* Replaces a task's rounds with those of its best UNPROVEN variant, if that is right in every round and is
 * better. If none works, the task keeps its figure and gets the reason. */
void tasks_try_unproven(const Run *run, Tasks *tasks);
