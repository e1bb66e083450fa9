#include "bench/run/stages.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/stats.h"
#include <math.h>
#include <stdio.h>

#define TIMEOUT_MAX_SECONDS 20

/* Kernels for one kind of unit tend to hang alike, and each hang costs a whole timeout. */
enum { HANGS_MAX = 2 };

typedef struct {
    Run run; /* with a shorter timeout */
    unsigned hangs;
} Attempts;

/* A failure of a proven variant stays a failure, and so does a reason that holds for every variant. */
static bool may_improve(const Task *task, const DeviceInfo *info) {
    const Benchmark *benchmark = task->job.benchmark;
    if (task->job.variants || task->job.required.text[0] || !task->round_count)
        return false;
    if (task_result(task))
        return true;
    /* In a format that the driver does not list, a failure counts as unsupported. */
    bool unsupported = task->rounds[task->round_count - 1].status == STATUS_UNSUPPORTED ||
                       !device_has(info, benchmark->format);
    return unsupported && !benchmark->level && !benchmark_why_unsupported(benchmark, info);
}

/* A task for each of the UNPROVEN variants, at the size that the proven one had. */
static Tasks rivals_of(const Task *task, const Attempts *attempts) {
    Tasks rivals = {0};
    Candidates candidates = candidates_of(task->job.benchmark, attempts->run.info);
    bool quick = attempts->run.request->mode == MODE_QUICK;
    size_t end = quick ? candidates.proven_count + candidates.unproven_first_count : candidates.count;
    for (size_t i = candidates.proven_count; i < end; i++) {
        Task *rival = tasks_add(&rivals, task->job.benchmark);
        rival->job = task->job;
        rival->job.unproven = true;
        rival->job.choice = (Choice){true, settings_merge(candidates.list[i].text, task->job.extra.text),
                                     task->job.choice.size, 0};
    }
    return rivals;
}

static void add_round(Task *rival, Attempts *attempts) {
    if (attempts->hangs >= HANGS_MAX) {
        task_close(rival, STATUS_FAILED, "it was not tried, as others had hung the device");
        return;
    }
    double start = clock_seconds();
    Error error;
    tasks_run_round(&(Tasks){.tasks = rival, .count = 1}, attempts->run.info, attempts->run.supervisor,
                    attempts->run.stage);
    if (!task_result(rival))
        attempts->hangs += clock_seconds() - start >= attempts->run.supervisor->timeout_seconds;
    else if (!task_check_limit(rival, &attempts->run.record->device, &attempts->run.request->limits, &error))
        task_close(rival, STATUS_FAILED, error.message);
}

/* Higher is better; -INFINITY with no figure. */
static double score(const Task *task) {
    if (!task || !task_result(task))
        return -INFINITY;
    SCOPED double *values = allocate(task->round_count, sizeof *values);
    for (size_t i = 0; i < task->round_count; i++)
        values[i] = task->rounds[i].value;
    double median = stats_median(values, task->round_count);
    return lower_is_better(benchmark_unit(task->job.benchmark)) ? -median : median;
}

static Task *best_of(const Tasks *rivals) {
    Task *best = rivals->tasks;
    for (size_t i = 1; i < rivals->count; i++)
        best = score(&rivals->tasks[i]) > score(best) ? &rivals->tasks[i] : best;
    return best;
}

static void race(Task *task, Tasks *rivals, Attempts *attempts) {
    const Supervisor *supervisor = attempts->run.supervisor;
    for (size_t i = 0; i < rivals->count; i++)
        add_round(&rivals->tasks[i], attempts);
    /* If the best fails in a later round, the next best takes its place. */
    while (score(best_of(rivals)) > score(task) &&
           best_of(rivals)->round_count < request_rounds(attempts->run.request) &&
           !supervisor_interrupted(supervisor))
        add_round(best_of(rivals), attempts);
    Task *best = best_of(rivals);
    if (supervisor_interrupted(supervisor))
        return;
    if (score(best) > score(task) || !task_result(task)) {
        Task proven = *task;
        *task = *best;
        *best = proven;
        return;
    }
    for (const Task *rival = rivals->tasks; rival < rivals->tasks + rivals->count; rival++)
        if (!task_result(rival) && !task->unproven_failure[0])
            snprintf(task->unproven_failure, sizeof task->unproven_failure, "%s",
                     rival->rounds[rival->round_count - 1].reason);
}

void tasks_try_unproven(const Run *run, Tasks *tasks) {
    Supervisor supervisor = *run->supervisor;
    supervisor.timeout_seconds = fmin(supervisor.timeout_seconds, TIMEOUT_MAX_SECONDS);
    Attempts attempts = {*run, 0};
    attempts.run.supervisor = &supervisor;
    for (size_t i = 0; i < tasks->count && !supervisor_interrupted(&supervisor); i++) {
        Task *task = &tasks->tasks[i];
        Tasks rivals = may_improve(task, run->info) ? rivals_of(task, &attempts) : (Tasks){0};
        if (rivals.count) {
            tasks_precompile(&attempts.run, &rivals);
            race(task, &rivals, &attempts);
        }
        tasks_free(&rivals);
    }
}
