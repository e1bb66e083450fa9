#include "bench/run/tasks.h"

#include "base/memory.h"
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { OPEN_ATTEMPTS = 3, LEASE_SECONDS = 5, LEASE_POLL_MICROSECONDS = 2000, COMPILER_WAIT_MS = 5000 };

Task *tasks_add(Tasks *tasks, const Benchmark *benchmark) {
    Task *task = APPEND(tasks->tasks, tasks->count);
    task->job = (Job){.benchmark = benchmark, .tries = 1};
    task->repeats = 1;
    return task;
}

void tasks_free(Tasks *tasks) {
    for (size_t i = 0; i < tasks->count; i++) {
        free(tasks->tasks[i].rounds);
        free(tasks->tasks[i].samples);
    }
    free(tasks->tasks);
    *tasks = (Tasks){0};
}

void task_add_round(Task *task, const Outcome *outcome) {
    *APPEND(task->rounds, task->round_count) = *outcome;
    if (outcome->status == STATUS_OK)
        task->job.choice = outcome->choice;
}

void task_close(Task *task, Status status, const char *reason) {
    Outcome outcome = outcome_without_value(status, reason);
    task_add_round(task, &outcome);
}

bool task_is_open(const Task *task) {
    return task->round_count == 0 || task_result(task);
}

const Outcome *task_result(const Task *task) {
    const Outcome *last = task->round_count ? &task->rounds[task->round_count - 1] : NULL;
    return last && last->status == STATUS_OK ? last : NULL;
}

void stage_report(const Supervisor *supervisor, Stage stage, size_t done, size_t total, const char *item) {
    char activity[160];
    snprintf(activity, sizeof activity, "%s: %s", stage.name, item);
    if (supervisor->progress)
        supervisor->progress(stage.from + (stage.to - stage.from) * (double)done / (double)total, activity);
}

static int by_turn(const void *left, const void *right) {
    const Turn *a = left, *b = right;
    if (a->slot != b->slot)
        return ORDER(a->slot, b->slot);
    return a->number != b->number ? ORDER(a->number, b->number) : ORDER(a->task, b->task);
}

Turn *tasks_schedule(const Tasks *tasks, size_t *count) {
    size_t end = 0, place = 0;
    for (size_t i = 0; i < tasks->count; i++)
        end += tasks->tasks[i].repeats == 1;
    Turn *turns = NULL;
    *count = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        if (!tasks->tasks[i].repeats)
            continue;
        unsigned last = tasks->tasks[i].repeats - 1;
        *APPEND(turns, *count) = (Turn){i, place, .number = 0};
        for (unsigned number = 1; number <= last; number++)
            *APPEND(turns, *count) = (Turn){i, place + (end - place) * number / last, .number = number};
        if (tasks->tasks[i].verify_seconds > 0)
            *APPEND(turns, *count) = (Turn){i, SIZE_MAX, .verifies = true};
        place += last == 0;
    }
    SORT(turns, *count, by_turn);
    return turns;
}

static int by_value(const void *left, const void *right) {
    return ORDER(((const Outcome *)left)->value, ((const Outcome *)right)->value);
}

void task_merge_repeats(Task *task, size_t first) {
    size_t count = task->round_count - first;
    if (count < 2)
        return;
    Outcome *turns = task->rounds + first, merged = turns[count - 1];
    if (merged.status == STATUS_OK) {
        qsort(turns, count, sizeof *turns, by_value);
        merged = turns[count / 2];
        for (size_t i = 0; i < count; i++)
            if (turns[i].other_processes > merged.other_processes)
                merged.other_processes = turns[i].other_processes;
    }
    turns[0] = merged;
    task->round_count = first + 1;
}

typedef struct {
    Tasks *tasks;
    const Supervisor *supervisor;
    Stage stage;
    Turn *turns;
    size_t turn_count, next;
} Round;

typedef struct {
    bool of_soak;
    SoakSample sample;
    Outcome outcome;
} Answer;

/* NULL when the round is over. */
static Task *next_task(const Round *round) {
    return round->next < round->turn_count ? &round->tasks->tasks[round->turns[round->next].task] : NULL;
}

static void skip_closed(Round *round) {
    while (next_task(round) && !task_is_open(next_task(round)))
        round->next++;
}

static void advance(Round *round, const Outcome *outcome) {
    if (!round->turns[round->next].verifies || outcome->status != STATUS_OK)
        task_add_round(next_task(round), outcome);
    round->next++;
    skip_closed(round);
}

static void show_progress(const Round *round) {
    if (next_task(round))
        stage_report(round->supervisor, round->stage, round->next, round->turn_count,
                     next_task(round)->job.benchmark->id);
}

static void send_sample(const SoakSample *sample) {
    worker_answer(&(Answer){.of_soak = true, .sample = *sample}, sizeof(Answer));
}

/* A lease runs out, so a device that hangs with it holds up no other. */
static Outcome measure_in_turn(Session *session, const Job *job, atomic_llong *lease) {
    if (!lease || benchmark_type(job->benchmark).pace != PACE_HOST)
        return harness_measure(session, job);
    long long until = 0;
    for (;; usleep(LEASE_POLL_MICROSECONDS)) {
        long long taken = *lease, now = time(NULL);
        until = now + LEASE_SECONDS;
        if ((taken < now || taken > until) && atomic_compare_exchange_strong(lease, &taken, until))
            break;
        worker_show_life();
    }
    Outcome outcome = harness_measure(session, job);
    atomic_compare_exchange_strong(lease, &until, 0);
    return outcome;
}

static Outcome take_turn(const Round *round, const Task *task, Session *session) {
    if (task->skip_if_slow && session->slow)
        return outcome_without_value(STATUS_SKIPPED, "the device is too slow for this to tell anything");
    if (round->turns[round->next].verifies)
        return harness_verify_each_pass(session, &task->job, task->verify_seconds);
    return measure_in_turn(session, &task->job, round->supervisor->host_lease);
}

/* The worker advances its copy of the round as the parent will. It stops at a failure, after which a driver
 * cannot be trusted. */
static bool measure_tasks(void *context, Session *session, Error *error) {
    Round *round = context;
    session->listener.soak_sample = send_sample;
    for (const Task *task = next_task(round); task; task = next_task(round)) {
        if (task->compiler_pipe)
            poll(&(struct pollfd){.fd = task->compiler_pipe}, 1, COMPILER_WAIT_MS); /* until it is closed */
        Outcome outcome = take_turn(round, task, session);
        if (outcome.status == STATUS_FAILED)
            return outcome.refused ? UNSUPPORTED(error, "%s", outcome.reason)
                                   : FAIL(error, "%s", outcome.reason);
        worker_answer(&(Answer){.outcome = outcome}, sizeof(Answer));
        advance(round, &outcome);
    }
    return true;
}

static void take_answer(void *context, const Text *bytes) {
    Round *round = context;
    const Answer *answer = (const Answer *)bytes->data;
    Task *task = next_task(round);
    if (task && answer->of_soak)
        *APPEND(task->samples, task->sample_count) = answer->sample;
    else if (task)
        advance(round, &answer->outcome);
    show_progress(round);
}

void tasks_run_round(Tasks *tasks, const DeviceInfo *info, const Supervisor *supervisor, Stage stage) {
    Round round = {.tasks = tasks, .supervisor = supervisor, .stage = stage};
    round.turns = tasks_schedule(tasks, &round.turn_count);
    SCOPED size_t *rounds_before = allocate(tasks->count, sizeof *rounds_before);
    for (size_t i = 0; i < tasks->count; i++)
        rounds_before[i] = tasks->tasks[i].round_count;
    skip_closed(&round);
    for (unsigned failed_opens = 0; next_task(&round) && !supervisor_interrupted(supervisor);) {
        Worker worker = {measure_tasks, take_answer, &round, sizeof(Answer), .device = info};
        show_progress(&round);
        if (workers_run(&worker, 1, supervisor) || worker.end == WORKER_INTERRUPTED)
            break;
        /* A device that cannot even be opened would otherwise cost a whole timeout for every task. */
        failed_opens = worker.began ? 0 : failed_opens + 1;
        bool give_up = tasks->all_or_none || failed_opens >= OPEN_ATTEMPTS;
        Outcome failure = outcome_without_value(STATUS_FAILED, worker.error.message);
        failure.refused = worker.error.kind != ERROR_FAILED;
        for (bool first = true; next_task(&round) && (first || give_up); first = false)
            advance(&round, &failure);
    }
    for (size_t i = 0; i < tasks->count; i++)
        task_merge_repeats(&tasks->tasks[i], rounds_before[i]);
    free(round.turns);
}
