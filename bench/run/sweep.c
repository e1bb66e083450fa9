#include "bench/run/stages.h"

#include "base/memory.h"
#include "bench/curves.h"
#include <math.h>
#include <stdlib.h>

enum { SWEEP_ATTEMPTS = 3 };

static void add_tasks(Tasks *tasks, const SweepPoints *points) {
    for (size_t i = 0; i < points->count; i++) {
        Task *task = tasks_add(tasks, points->points[i].benchmark);
        task->skip_if_slow = true;
        task->job.extra = points->points[i].extra;
        task->job.tries = points->points[i].races ? CANDIDATES_MAX : 1;
        task->job.choice.size = points->points[i].size;
        task->job.size_given = points->points[i].size > 0;
    }
}

static Curve *add_curve(Record *record, const Sweep *sweep, const SweepPoints *points) {
    Curve *curve = record_add_curve(record, sweep->name);
    curve->title = string_copy(sweep->title);
    curve->x_label = string_copy(points->x_label ? points->x_label : sweep->x_label);
    curve->x_unit = string_copy(sweep->x_unit);
    curve->y_label = string_copy(sweep->y_label);
    curve->y_unit = string_copy(benchmark_unit(points->points[0].benchmark));
    return curve;
}

static void add_sample(Curve *curve, const SweepPoint *point, const Outcome *result) {
    CurveSeries *series = curve->series_count ? &curve->series[curve->series_count - 1] : NULL;
    if (!series || strcmp(series->name, point->series) != 0)
        series = curve_add_series(curve, point->series);
    *APPEND(series->samples, series->sample_count) =
        (CurveSample){isnan(point->x) ? result->work / result->timing.seconds : point->x, result->value};
    if (point->chains)
        series->chains = point->chains;
    if (result->evidence.spill_bytes > 0 && isnan(series->spill_from))
        series->spill_from = point->x;
}

/* `tasks` has one for each point. A curve goes to a device's limits on purpose, so a point that the device
 * refuses is only left out, with a warning. Any other failure fails the run, as that of a row does. */
static void curve_to_record(Record *record, const Sweep *sweep, const SweepPoints *points,
                            const Task *tasks) {
    Curve *curve = NULL;
    bool warned = false;
    for (size_t i = 0; i < points->count; i++) {
        const Outcome *outcome = tasks[i].rounds;
        if (task_result(&tasks[i])) {
            curve = curve ? curve : add_curve(record, sweep, points);
            add_sample(curve, &points->points[i], outcome);
        } else if (outcome && outcome->status == STATUS_FAILED && !outcome->refused) {
            SCOPED char *id = string_format("curve.%s", sweep->name);
            if (record_measurement(record, id))
                continue;
            Measurement *row =
                record_add_measurement(record, id, benchmark_unit(points->points[i].benchmark));
            row->status = STATUS_FAILED;
            field_set(&row->reason, outcome->reason);
        } else if (outcome && outcome->status == STATUS_FAILED && !warned) {
            record_warn(record, "the %s curve lacks points: %s", sweep->name, outcome->reason);
            warned = true;
        }
    }
}

void sweep_curves(const Run *run) {
    SCOPED SweepPoints *plans = NULL;
    size_t count = 0;
    Tasks tasks = {0};
    for (const Sweep *sweep = sweeps; sweep->name; sweep++) {
        SweepPoints *points = APPEND(plans, count);
        if (request_wants_curve(run->request, sweep->name) && !record_curve(run->record, sweep->name))
            sweep->plan(points, run->info);
        add_tasks(&tasks, points);
    }
    Run compiling = *run;
    compiling.stage = (Stage){"compiling", run->stage.from, run->stage.from};
    if (tasks.count)
        tasks_precompile(&compiling, &tasks);
    tasks_run_round(&tasks, run->info, run->supervisor, run->stage);
    for (size_t i = 0, first = 0; i < count; first += plans[i++].count) {
        if (plans[i].count)
            curve_to_record(run->record, &sweeps[i], &plans[i], tasks.tasks + first);
        free(plans[i].points);
    }
    tasks_free(&tasks);
}

/* Each point's fastest round: other work can only add to a latency. Returns why not, if a point has none. */
static Outcome fastest_samples(Tasks *tasks, const SweepPoints *points, CurveSample *samples) {
    Outcome sweep = {.status = STATUS_OK};
    for (size_t i = 0; i < points->count && sweep.status == STATUS_OK; i++) {
        Task *task = &tasks->tasks[i];
        sweep = task->rounds ? task->rounds[task->round_count - 1]
                             : outcome_without_value(STATUS_SKIPPED, "the run was interrupted");
        if (task->rounds && sweep.value < task->rounds[0].value)
            task->rounds[0] = sweep;
        samples[i] = (CurveSample){points->points[i].x, task->rounds ? task->rounds[0].value : sweep.value};
    }
    return sweep;
}

/* Returns an outcome that says why, if the sweep was not made. `*steady` tells whether to trust it later. */
static Outcome measure_hierarchy(const Run *run, bool keep_curve, Hierarchy *hierarchy, bool *steady) {
    SweepPoints points = {0};
    Tasks tasks = {.all_or_none = true};
    sweeps[0].plan(&points, run->info);
    add_tasks(&tasks, &points);
    SCOPED CurveSample *samples = allocate(points.count, sizeof *samples);
    Outcome sweep = {.status = STATUS_OK};
    *steady = false;
    for (int attempt = 0; attempt < SWEEP_ATTEMPTS && !*steady; attempt++) {
        tasks_run_round(&tasks, run->info, run->supervisor, run->stage);
        sweep = fastest_samples(&tasks, &points, samples);
        if (sweep.status != STATUS_OK)
            break;
        *hierarchy = hierarchy_find(samples, points.count);
        /* A CPU's caches are shared with whatever else runs, so one sweep is never enough. */
        *steady = !sweep_is_noisy(samples, points.count) && !hierarchy->has_gap &&
                  (attempt > 0 || run->info->type != DEVICE_CPU);
    }
    if (sweep.status == STATUS_OK && !*steady)
        record_warn(run->record, "the sweep of working sets was noisy, so the caches found may be wrong");
    if (keep_curve)
        curve_to_record(run->record, &sweeps[0], &points, tasks.tasks);
    free(points.points);
    tasks_free(&tasks);
    return sweep;
}

static bool cached_hierarchy(uint64_t key, Hierarchy *hierarchy) {
    ScopedText entry = {0};
    bool found = cache_get(key, &entry) && entry.length == sizeof *hierarchy;
    if (found)
        memcpy(hierarchy, entry.data, sizeof *hierarchy);
    return found;
}

static void put_hierarchy(Record *record, const Hierarchy *hierarchy) {
    for (size_t i = 0; i < hierarchy->count; i++)
        *APPEND(record->caches, record->cache_count) = (Cache){
            .level = string_copy(hierarchy->levels[i].name), .bytes = (double)hierarchy->levels[i].bytes};
}

static void assign_set(Task *task, const Hierarchy *hierarchy, const Outcome *sweep) {
    const CacheLevel *level = hierarchy_level(hierarchy, task->job.benchmark->level);
    if (sweep->status != STATUS_OK) {
        task_close(task, sweep->status, sweep->reason);
    } else if (!level) {
        task_close(task, STATUS_UNSUPPORTED, "the sweep of working sets found no such cache");
    } else {
        task->job.extra = settings_with(NULL, "set", level->inside_bytes);
        task->job.choice.variant = settings_merge(task->job.choice.variant.text, task->job.extra.text);
    }
}

void sweep_caches(const Run *run, Tasks *tasks) {
    bool needed = false, keep_curve = request_wants_curve(run->request, sweeps[0].name);
    for (size_t i = 0; i < tasks->count; i++)
        needed = needed || tasks->tasks[i].job.benchmark->level;
    if (!needed)
        return;
    Hierarchy hierarchy = {0};
    Outcome sweep = {.status = STATUS_OK};
    uint64_t key = cache_key(run->info, "caches");
    if (keep_curve || run->request->retune || !cached_hierarchy(key, &hierarchy)) {
        bool steady = false;
        sweep = measure_hierarchy(run, keep_curve, &hierarchy, &steady);
        if (steady && sweep.other_processes <= 0)
            cache_put(key, &hierarchy, sizeof hierarchy);
    }
    if (sweep.status == STATUS_OK)
        put_hierarchy(run->record, &hierarchy);
    for (size_t i = 0; i < tasks->count; i++)
        if (tasks->tasks[i].job.benchmark->level)
            assign_set(&tasks->tasks[i], &hierarchy, &sweep);
}
