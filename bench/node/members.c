/* Each device's own rows and tests: in turn, or at once. At once, each device gets a lane: a worker that
 * opens no driver, and watches workers of its own as the parent of a lone device does. So a device that hangs
 * stops only its lane. */
#include "bench/node/node.h"

#include "base/clock.h"
#include "base/memory.h"
#include "bench/health/device_tests.h"
#include "calib/diagnose/diagnose.h"
#include "record/record_io.h"
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { WAIT_MICROSECONDS = 10000 };

typedef struct {
    atomic_llong host_lease;
    atomic_size_t ready_to_soak;
} Shared;

typedef struct {
    const Node *node;
    Member *member;
    const Request *request;
    const Supervisor *supervisor;
    Shared *shared;
} Lane;

static void member_run(Member *member, const Request *request, const Supervisor *supervisor) {
    run_measurements(member->record, request, &member->info, supervisor);
    if (request->for_health)
        run_device_tests(member->record, request, &member->info, supervisor);
}

/* As not complete, since the node's run is not. */
static void member_checkpoint(const Member *member, const Request *request) {
    Record so_far = *member->record;
    so_far.complete = false;
    if (request->checkpoint)
        request->checkpoint(member->checkpoint_context, &so_far);
}

/* A lane's answers are records as JSON, and progress as a fraction and some words. */
static void send_record(void *lane, const Record *record) {
    (void)lane;
    worker_answer_json(record_to_json(record));
}

static void send_progress(double fraction, const char *activity) {
    SCOPED char *line = string_format("%f %s", fraction, activity);
    worker_answer(line, strlen(line));
}

static void take_answer(void *context, const Text *answer) {
    const Lane *lane = context;
    char *activity = NULL;
    const double fraction = strtod(text_string(answer), &activity);
    Error ignored;
    Record *record = *activity == '{' ? record_parse(answer->data, answer->length, &ignored) : NULL;
    if (*activity == ' ' && lane->supervisor->progress)
        lane->supervisor->progress(fraction, activity + 1);
    if (!record)
        return;
    record_free(lane->member->record);
    record_derive(lane->member->record = record);
    member_checkpoint(lane->member, lane->request);
}

/* The node's power and cooling must meet every load at once, but a device that hangs is not waited for. */
static void await_others(void *context) {
    const Lane *lane = context;
    const double end = clock_seconds() + lane->supervisor->timeout_seconds;
    lane->shared->ready_to_soak++;
    while (lane->shared->ready_to_soak < lane->node->count && clock_seconds() < end)
        usleep(WAIT_MICROSECONDS);
}

static bool run_lane(void *context, Session *session, Error *error) {
    (void)session, (void)error;
    Lane *lane = context;
    Request request = *lane->request;
    request.checkpoint = send_record;
    request.before_soak = await_others;
    request.checkpoint_context = lane;
    Supervisor supervisor = *lane->supervisor;
    supervisor.progress = lane->member == lane->node->members ? send_progress : NULL;
    supervisor.host_lease = &lane->shared->host_lease;
    lane->member->record->node->at_once = true;
    member_run(lane->member, &request, &supervisor);
    send_record(lane, lane->member->record);
    return true;
}

static void run_at_once(Node *node, Shared *shared, const Request *request, const Supervisor *supervisor) {
    ScopedArena arena = {0};
    Lane *lanes = arena_allocate(&arena, node->count, sizeof *lanes);
    Worker *workers = arena_allocate(&arena, node->count, sizeof *workers);
    const HostTimes start = host_times();
    for (size_t i = 0; i < node->count; i++) {
        run_compile(request, &node->members[i].info, supervisor); /* like devices then find it all done */
        lanes[i] = (Lane){node, &node->members[i], request, supervisor, shared};
        workers[i] = (Worker){run_lane, take_answer, .context = &lanes[i]};
    }
    Supervisor patient = *supervisor;
    patient.timeout_seconds = INFINITY;
    workers_run(workers, node->count, &patient);
    for (size_t i = 0; i < node->count; i++) {
        Record *record = node->members[i].record;
        record->run.host_load = host_load_since(start); /* to a lane, the others were other work */
        if (workers[i].end != WORKER_DONE && workers[i].end != WORKER_INTERRUPTED)
            record_warn(record, "the run ended early: %s", workers[i].error.message);
    }
}

static void run_in_turn(Node *node, Request request, const Supervisor *supervisor, Announce *announce) {
    FOR_EACH (member, node->members, node->count) {
        if (member != node->members && supervisor_interrupted(supervisor))
            break;
        announce(member, 1);
        request.checkpoint_context = member->checkpoint_context;
        member_run(member, &request, supervisor);
        if (node->count > 1 && member->record->complete)
            member_checkpoint(member, &request);
    }
}

void node_run_members(Node *node, bool at_once, const Request *request, const Supervisor *supervisor,
                      Announce *announce) {
    ScopedArena arena = {0};
    Shared *shared = at_once && node->count > 1 ? workers_share(&arena, sizeof *shared) : NULL;
    if (shared) {
        announce(node->members, node->count);
        run_at_once(node, shared, request, supervisor);
    } else {
        run_in_turn(node, *request, supervisor, announce);
    }
}
