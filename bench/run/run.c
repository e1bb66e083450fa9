#include "bench/run/run.h"

#include "base/clock.h"
#include "base/memory.h"
#include "bench/catalogue.h"
#include "bench/run/stages.h"
#include "bench/telemetry/telemetry.h"
#include "calib/diagnose/diagnose.h"
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define VERIFY_SECONDS 0.3 /* for all the rows together */

enum { COMPILE_WEIGHT = 1, CACHES_WEIGHT = 1, CURVES_WEIGHT = 4, SOAK_WEIGHT = 4 };

static Run *next_stage(Run *run, const char *name, double weight) {
    run->done += weight;
    run->stage = (Stage){name, (run->done - weight) / run->total, run->done / run->total};
    return run;
}

static void run_round(Tasks *tasks, unsigned round, unsigned rounds, const DeviceInfo *info,
                      const Supervisor *supervisor, Stage stage) {
    double share = (stage.to - stage.from) / rounds;
    char name[48];
    snprintf(name, sizeof name, "round %u of %u", round + 1, rounds);
    tasks_run_round(tasks, info, supervisor,
                    (Stage){name, stage.from + share * round, stage.from + share * (round + 1)});
}

void run_rounds(Tasks *tasks, unsigned rounds, const DeviceInfo *info, const Supervisor *supervisor,
                Stage stage) {
    for (unsigned round = 0; round < rounds; round++)
        run_round(tasks, round, rounds, info, supervisor, stage);
}

static bool has_output(const Task *task) {
    return task_is_open(task) && task->job.benchmark->check && !task->job.benchmark->measure;
}

/* Between them these rows use every part of the device that a workload does. */
static bool tests_one_part(const Task *task) {
    MeasurementType type = measurement_type(task->job.benchmark->id);
    bool is_main_roof = type.sets_roof && (type.roof->kind == ROOF_COMPUTE || type.pace == PACE_MEMORY_CLOCK);
    return has_output(task) && (is_main_roof || type.group == GROUP_LINK);
}

/* Returns whether it chose any. */
static bool share_verifying(Tasks *tasks, bool (*is_chosen)(const Task *task)) {
    double count = 0;
    FOR_EACH (task, tasks->tasks, tasks->count)
        count += is_chosen(task);
    FOR_EACH (task, tasks->tasks, tasks->count)
        if (is_chosen(task))
            task->verify_seconds = VERIFY_SECONDS / count;
    return count > 0;
}

/* A timed launch or copy overwrites the output of the one before. So a part that errs only now and then
 * would go unseen, unless it happens to be soaked. */
static void plan_verifying(Tasks *tasks) {
    if (!share_verifying(tasks, tests_one_part))
        share_verifying(tasks, has_output);
}

static void tasks_to_record(const Run *run, const Tasks *tasks) {
    for (size_t i = 0; i < tasks->count; i++) {
        const Task *task = &tasks->tasks[i];
        const Benchmark *benchmark = task->job.benchmark;
        const Measurement *measurement =
            task_to_measurement(run->record, benchmark->id, task, run->info, &run->request->limits);
        if (measurement->status != STATUS_OK || !(benchmark->flags & WORKLOAD))
            continue;
        const Outcome *last = task_result(task);
        task_to_point(run->record, benchmark->id, task,
                      (last->flops > 0 ? last->flops : last->dram_bytes) / measurement->value);
    }
}

/* Unless the user has chosen, --soak also takes the probe that sets the DRAM roof. */
static bool soaks(const Run *run, const Benchmark *benchmark) {
    if (run->request->soak_seconds <= 0)
        return strings_equal(request_brief_soak(run->request, run->record), benchmark->id);
    Roofline roofline = roofline_of(run->record);
    const Roof *dram = roofline_find(&roofline, "dram");
    bool sets_dram_roof = dram && strcmp(dram->source->id, benchmark->id) == 0;
    return !isnan(record_value(run->record, benchmark->id)) &&
           (request_wants_soak(run->request, benchmark) ||
            (sets_dram_roof && !run->request->only && !run->request->base));
}

static void soak_tasks(const Run *run, const Tasks *measured, Stage stage) {
    Tasks tasks = {0};
    for (size_t i = 0; i < measured->count; i++) {
        const Job *job = &measured->tasks[i].job;
        if (!soaks(run, job->benchmark))
            continue;
        Task *task = tasks_add(&tasks, job->benchmark);
        task->job = *job;
        task->job.soak_seconds =
            run->request->soak_seconds > 0 ? run->request->soak_seconds : BRIEF_SOAK_SECONDS;
    }
    tasks_run_round(&tasks, run->info, run->supervisor, stage);
    for (size_t i = 0; i < tasks.count; i++) {
        const Task *task = &tasks.tasks[i];
        SCOPED char *id = measurement_id_in_form(task->job.benchmark->id, FORM_SUSTAINED);
        if (task_to_measurement(run->record, id, task, run->info, &run->request->limits)->status == STATUS_OK)
            task_to_soak(run->record, task);
    }
    tasks_free(&tasks);
}

static void describe_run(const Run *run) {
    static const char *const modes[] = {"default", "quick", "full", "health"};
    RunFacts *facts = &run->record->run;
    field_set(&facts->mode, modes[run->request->mode]);
    field_set(&facts->only, run->request->only);
    facts->rounds = request_rounds(run->request);
    facts->seconds = round((clock_seconds() - run->start_seconds) * 10) / 10;
    facts->variant_given = run->request->variants && run->request->variants[0];
    facts->host_load = host_load_since(run->start_times);
}

/* A copy of the record, with `tasks` in it too unless that is NULL. */
static Record *record_so_far(const Run *run, const Tasks *tasks) {
    Run copy = *run;
    copy.record = allocate(1, sizeof *copy.record);
    fields_copy(&record_layout, copy.record, run->record);
    if (tasks)
        tasks_to_record(&copy, tasks);
    copy.record->complete = false;
    describe_run(&copy);
    return copy.record;
}

/* `tasks` are those that are not in the record yet; it may be NULL. */
static void checkpoint(const Run *run, const Tasks *tasks) {
    if (!run->request->checkpoint || supervisor_interrupted(run->supervisor))
        return;
    Record *record = record_so_far(run, tasks);
    record_derive(record);
    run->request->checkpoint(run->request->checkpoint_context, record);
    record_free(record);
}

/* It is tuned afresh, since a winner that was chosen during a disturbance would stay slow. */
static void remeasure(const Run *run, Task *task, const Measurement *workload) {
    Request request = *run->request;
    request.only = task->job.benchmark->id;
    request.retune = true;
    Tasks second = request_tasks(&request, run->info);
    tasks_precompile(run, &second);
    run_rounds(&second, request_rounds(&request), run->info, run->supervisor, run->stage);
    request_remember_tuning(&second, run->info);
    tasks_try_unproven(run, &second);
    if (second.count && !supervisor_interrupted(run->supervisor)) {
        Task first = *task;
        *task = second.tasks[0];
        second.tasks[0] = first;
        snprintf(task->again, sizeof task->again, "measured again, as %s passed the first roof",
                 workload->id);
    }
    tasks_free(&second);
}

/* A workload is verified, so a roof that it passes was measured too low. The second figure stands, whatever
 * it is. */
static void measure_refuted_roofs(const Run *run, Tasks *tasks) {
    Record *record = record_so_far(run, tasks);
    Roofline roofline = roofline_of(record);
    for (const Roof *roof = roofline.roofs; roof < roofline.roofs + roofline.count; roof++) {
        const Measurement *workload = roof_refuted_by(record, roof);
        for (Task *task = tasks->tasks; workload && task < tasks->tasks + tasks->count; task++) {
            MeasurementType type = measurement_type(task->job.benchmark->id);
            /* A second try must not hide a failure. */
            if (type.sets_roof && type.roof == roof->type &&
                !isnan(record_value(record, task->job.benchmark->id)))
                remeasure(run, task, workload);
        }
    }
    record_free(record);
}

/* A card's driver sets itself up for the first process that opens it, and undoes that after the last. So one
 * idle worker keeps it open between rounds. It has no context, and so takes nothing from the device. */
static bool hold_driver(void *context, Session *session, Error *error) {
    (void)session;
    const DeviceInfo *info = context;
    DeviceInfo *devices = NULL;
    (void)info->backend->list(info->library, &devices, &(size_t){0}, error);
    while (pause())
        continue;
    return true;
}

static bool send_blas_version(void *context, Session *session, Error *error) {
    (void)session, (void)error;
    DeviceInfo *info = context;
    info->blas_version = info->backend->blas_version();
    return true;
}

/* The library is large, so only a run that uses it loads it to ask. */
static DeviceInfo with_blas_version(DeviceInfo info, const Request *request, const Supervisor *supervisor) {
    bool is_used = false;
    for (size_t i = 0; catalogue_at(i) && !is_used; i++)
        is_used = benchmark_uses_library(catalogue_at(i)) && request_wants(request, catalogue_at(i));
    if (is_used && info.backend->blas_version)
        workers_run(&(Worker){send_blas_version, .context = &info, sizeof info}, 1, supervisor);
    return info;
}

void run_compile(const Request *request, const DeviceInfo *info, const Supervisor *supervisor) {
    Tasks tasks = request_tasks(request, info);
    tasks_precompile(
        &(Run){.request = request, .info = info, .supervisor = supervisor, .stage = {"compiling", 0, 0}},
        &tasks);
    tasks_free(&tasks);
}

void run_measurements(Record *record, const Request *request, const DeviceInfo *device,
                      const Supervisor *supervisor) {
    const DeviceInfo described = with_blas_version(*device, request, supervisor), *info = &described;
    unsigned rounds = request_rounds(request);
    double caches = request->mode == MODE_QUICK ? 0 : CACHES_WEIGHT,
           curves = request->mode == MODE_FULL ? CURVES_WEIGHT : 0;
    double soak = request->soak_seconds > 0 ? SOAK_WEIGHT : 0;
    double total = COMPILE_WEIGHT + caches + rounds + curves + soak;
    Run run = {record, request, info, supervisor, .total = total, clock_seconds(), host_times()};
    Tasks tasks = request_tasks(request, info);
    tasks_start_cold(&run, &tasks);
    Worker holder = {hold_driver, .context = (void *)info}, compiler = {0};
    if (!info->unified_memory)
        worker_start(&holder, supervisor);
    Tasks awaited = tasks;
    awaited.count -= tasks_compile_last_meanwhile(&run, &tasks, &compiler);
    tasks_precompile(next_stage(&run, "compiling", COMPILE_WEIGHT), &awaited);
    sweep_caches(next_stage(&run, "finding the caches", caches), &tasks);
    next_stage(&run, "", rounds);
    for (unsigned round = 0; round < rounds; round++) {
        if (round + 1 == rounds && (request->mode != MODE_QUICK || request->for_health))
            plan_verifying(&tasks);
        run_round(&tasks, round, rounds, info, supervisor, run.stage);
        checkpoint(&run, &tasks);
    }
    request_remember_tuning(&tasks, info);
    tasks_try_unproven(next_stage(&run, "unproven kernels", 0), &tasks);
    measure_refuted_roofs(next_stage(&run, "measuring again", 0), &tasks);
    tasks_to_record(&run, &tasks);
    sweep_curves(next_stage(&run, "curves", curves));
    const bool has_soak = request->soak_seconds > 0 || request_brief_soak(request, record);
    if (has_soak)
        checkpoint(&run, NULL);
    if (request->before_soak)
        request->before_soak(request->checkpoint_context);
    if (has_soak)
        soak_tasks(&run, &tasks, next_stage(&run, "soaking", soak)->stage);
    tasks_free(&tasks);
    worker_kill(&holder);
    worker_kill(&compiler);
    record->complete = !supervisor_interrupted(supervisor);
    describe_run(&run);
    record_derive(record);
}
