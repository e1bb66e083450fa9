#include "base/file.h"
#include "base/units.h"
#include "bench/catalogue.h"
#include "bench/run/run.h"
#include "bench/run/tasks.h"
#include "bench/user/cases.h"
#include "calib/placing.h"
#include "record/measurements.h"
#include <stdlib.h>

static const char *reason_of(const Task *task) {
    return task->round_count ? task->rounds[task->round_count - 1].reason : "interrupted";
}

/* A driver reports the commonest mistakes by a crash, or by an error's name alone. */
static const char *hint_for(const Task *task) {
    if (strstr(reason_of(task), "signal 11") || strstr(reason_of(task), "illegal memory"))
        return "; check for an out-of-bounds access";
    bool mismatch =
        strstr(reason_of(task), "CL_INVALID_ARG") || strstr(reason_of(task), "CL_INVALID_KERNEL_ARGS");
    return mismatch ? "; give one arg for each of the kernel's parameters, in order and of its type" : "";
}

size_t sweep_count_timed(const KernelSweep *sweep) {
    size_t count = 0;
    for (size_t i = 0; i < sweep->tasks.count; i++)
        count += task_result(&sweep->tasks.tasks[i]) != NULL;
    return count;
}

size_t sweep_count_outputs(const KernelSweep *sweep, OutputState state) {
    size_t count = 0;
    for (size_t i = 0; i < sweep->case_count; i++)
        count += sweep->cases[i].output.state == state;
    return count;
}

bool sweep_add_reference(KernelSweep *sweep, const char *path, Error *error) {
    Error no_kernel;
    const Backend *backend = backend_for_file(path, &no_kernel);
    if (sweep->reference.path || (backend && sweep->value_file_count))
        return FAIL(error, "give one kernel, or a file of values for each output");
    if (!backend) {
        *ARENA_APPEND(&sweep->arena, sweep->value_files, sweep->value_file_count) = path;
        return true;
    }
    if (backend != sweep->description.backend)
        return FAIL(error, "%s is %s, and the kernel is %s", path, backend->title,
                    sweep->description.backend->title);
    return description_read_file(&sweep->reference, &sweep->arena, path, error);
}

bool sweep_plan(KernelSweep *sweep, Error *error) {
    lint_comments(sweep->record, &sweep->description);
    if (sweep->reference.path)
        lint_comments(sweep->record, &sweep->reference);
    return plan_cases(sweep, error) && (check_references(sweep, error) || FAIL_WITHIN(error, "--reference"));
}

/* Building can change a case's source, and counting its precision. */
static void renew_benchmarks(const KernelSweep *sweep, Benchmark *benchmarks) {
    for (size_t i = 0; i < sweep->case_count; i++)
        benchmarks[i] = case_benchmark(&sweep->cases[i], sweep->description.path);
}

static void release_tasks(void *tasks) {
    tasks_free(tasks);
}

bool sweep_time(KernelSweep *sweep, Error *error) {
    Benchmark *benchmarks = arena_allocate(&sweep->arena, sweep->case_count, sizeof *benchmarks);
    renew_benchmarks(sweep, benchmarks);
    arena_adopt(&sweep->arena, &sweep->tasks, release_tasks);
    for (size_t i = 0; i < sweep->case_count; i++)
        tasks_add(&sweep->tasks, &benchmarks[i])->job.size_given = true;
    if (!first_build(sweep, error))
        return false;
    renew_benchmarks(sweep, benchmarks);
    if (!sweep->skips_check)
        check_outputs(sweep);
    if (device_can_count(&sweep->info))
        count_cases(sweep);
    renew_benchmarks(sweep, benchmarks);
    run_rounds(&sweep->tasks, sweep->rounds, &sweep->info, &sweep->supervisor, (Stage){"", 0, 1});
    if (sweep_count_timed(sweep))
        return true;
    const Task *first = sweep->tasks.tasks;
    for (const Task *task = first + 1; task < first + sweep->tasks.count; task++)
        if (strcmp(reason_of(task), reason_of(task - 1)) != 0)
            record_warn(sweep->record, "%.200s: %s%s", task->job.benchmark->id, reason_of(task),
                        hint_for(task));
    return FAIL(error, "%.200s: %s%s", first->job.benchmark->id, reason_of(first), hint_for(first));
}

static bool bounds_a_case(const char *probe, const KernelSweep *sweep) {
    MeasurementType type = measurement_type(probe);
    for (size_t i = 0; type.sets_roof && i < sweep->case_count; i++) {
        const RoofType *roof = roof_type_find(sweep->cases[i].precision);
        if (roof && (type.roof == roof || type.roof == roof_type_find(roof->faster)))
            return true;
    }
    return false;
}

bool sweep_measure_roofs(const KernelSweep *sweep, const char *label, Error *error) {
    Record *record = sweep->record;
    ScopedText ids = {0};
    const Benchmark *probe;
    for (size_t i = 0; (probe = catalogue_at(i)); i++)
        if (bounds_a_case(probe->id, sweep) ||
            (probe->flags & IN_QUICK && measurement_type(probe->id).sets_roof &&
             measurement_type(probe->id).group != GROUP_TENSOR))
            text_printf(&ids, "%s%s", ids.length ? "," : "", probe->id);
    run_measurements(record, &(Request){.mode = MODE_QUICK, .only = ids.data}, &sweep->info,
                     &sweep->supervisor);
    if (supervisor_interrupted(&sweep->supervisor))
        return FAIL(error, "interrupted before there were roofs to place the kernel under");
    for (size_t i = 0; i < record->measurement_count; i++) {
        const Measurement *roof = &record->measurements[i];
        if (roof->status == STATUS_FAILED ||
            (roof->status == STATUS_UNSUPPORTED && bounds_a_case(roof->id, sweep)))
            record_warn(record, "there is no roof from %s: %s", roof->id, roof->reason);
    }
    /* The warnings of roofs that were measured just now still hold. */
    Record measured = *record;
    record->warnings = NULL;
    record->warning_count = 0;
    bool ok = placing_keep_roofs(record, label, error);
    record->warnings = measured.warnings;
    record->warning_count = measured.warning_count;
    return ok;
}

static void add_point(const KernelSweep *sweep, size_t index, const Measurement *rate) {
    Record *record = sweep->record;
    const KernelCase *own = &sweep->cases[index];
    Point *point = task_to_point(record, own->name, &sweep->tasks.tasks[index], case_work(own) / rate->value);
    for (size_t i = 0; i < rate->round_count; i++)
        *APPEND(point->round_seconds, point->round_count) = case_work(own) / rate->rounds[i];
    point->counted = own->counted;
    point->counted_by = own->counted_by;
    point_add_lines(point, own->lines, own->line_count);
    point->output = own->output.state;
    field_set(&point->output_note, own->output.note);
    point->unverified = own->output.state != OUTPUT_SAME || !(own->reference || sweep->value_file_count);
    point->case_number = (double)index + 1;
    point->values = json_incref(own->values);
    for (size_t axis = 0; axis < 3; axis++) {
        *APPEND(point->group, point->group_count) = (double)own->group[axis];
        *APPEND(point->grid, point->grid_count) = (double)own->groups[axis];
    }
    if (point_is_wrong(point))
        record_warn(record, "%.200s is wrong: %s", own->name, own->output.note);
    else if (own->output.note[0])
        record_warn(record, "%.200s%s: %s", own->name,
                    point->output == OUTPUT_UNCHECKED ? " is unchecked" : "", own->output.note);
}

static int best_first(const void *first, const void *second) {
    const Point *a = first, *b = second;
    if (point_is_wrong(a) != point_is_wrong(b))
        return point_is_wrong(a) ? 1 : -1;
    return a->gain != b->gain ? (a->gain < b->gain ? 1 : -1) : (a->case_number > b->case_number ? 1 : -1);
}

/* Cases of one problem do the same useful work, whatever each was counted to do. */
static double useful_rate(const KernelSweep *sweep, const Point *point) {
    const KernelCase *own = &sweep->cases[(size_t)point->case_number - 1], *useful = sweep->cases;
    while (useful < own &&
           !(useful->problem == own->problem && case_work(useful) > 0 && useful->output.state == OUTPUT_SAME))
        useful++;
    return case_work(useful) / point->seconds;
}

static void rank_points(const KernelSweep *sweep) {
    Record *record = sweep->record;
    size_t first = 0;
    while (first + 1 < record->point_count && point_is_wrong(&record->points[first]))
        first++;
    for (size_t i = 0; i < record->point_count; i++)
        record->points[i].gain =
            useful_rate(sweep, &record->points[i]) / useful_rate(sweep, &record->points[first]);
    SORT(record->points, record->point_count, best_first);
}

static void add_points(const KernelSweep *sweep) {
    Record *record = sweep->record;
    const DeviceInfo *info = &sweep->info;
    /* A placed record's measurements are its roofs, so the cases' own go in a scratch record. */
    Record *scratch = record_new(info->name);
    for (size_t i = 0; i < sweep->tasks.count; i++) {
        const Task *task = &sweep->tasks.tasks[i];
        const KernelCase *own = &sweep->cases[i];
        const Measurement *rate = task_to_measurement(scratch, own->name, task, info, NULL);
        if (rate->status != STATUS_OK) {
            record_warn(record, "%.200s was not timed: %s%s", own->name, rate->reason, hint_for(task));
            continue;
        }
        add_point(sweep, i, rate);
        if (own->bytes > 0 && own->buffer_bytes <= (double)info->cache_bytes)
            record_warn(
                record,
                "the buffers fit in the device's cache of %s, so repeated launches may not reach DRAM",
                quantity_bytes((double)info->cache_bytes).text);
    }
    for (size_t i = 0; i < scratch->warning_count; i++)
        record_warn(record, "%s", scratch->warnings[i]);
    record_free(scratch);
    rank_points(sweep);
}

static void note_device(Record *record, const DeviceInfo *info) {
    record->source->device = allocate(1, sizeof(DeviceFacts));
    fields_init(&device_layout, record->source->device);
    device_info_put(info, record->source->device);
    const char *measured = record->device.name;
    /* Typed roofs have no back end, and are of no device in particular. */
    if (record->device.backend && strcmp(measured, info->name) != 0)
        record_warn(record, "the kernel ran on %s, but the roofs are those of %s", info->name, measured);
}

void sweep_to_record(const KernelSweep *sweep) {
    Record *record = sweep->record;
    placing_add_source(record, "rafter kernel", sweep->description.path);
    note_device(record, &sweep->info);
    add_points(sweep);
    lint_description(sweep);
    record->complete = !supervisor_interrupted(&sweep->supervisor);
    if (sweep->skips_check)
        record_warn(record, "the kernel's output is not verified, because of --no-check");
    else if (!sweep->reference.path && !sweep->value_file_count)
        record_warn(
            record,
            "the kernel's output is not verified%s; --reference takes a plain kernel or the right values",
            sweep_count_outputs(sweep, OUTPUT_SAME) ? ", only compared between its cases" : "");
}
