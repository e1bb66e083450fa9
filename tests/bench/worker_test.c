/* A worker outlives the signals that a scheduler sends to every process of a job, and the loss of another. */
#include "bench/run/worker.h"
#include "tests/support/support.h"
#include <unistd.h>

static volatile sig_atomic_t handled;

static void note_signal(int number) {
    handled = number;
}

/* As a driver's compiler does, this sets a handler of its own. */
static bool signal_self(void *context, Session *session, Error *error) {
    (void)session, (void)error;
    int *number = context;
    signal(*number, note_signal);
    raise(*number);
    *number = handled;
    return true;
}

START_TEST(a_drivers_handler_never_sees_a_stop_signal) {
    int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (int *number = numbers; number < numbers + COUNT_OF(numbers); number++) {
        Worker worker = {signal_self, .context = number, sizeof *number};
        ck_assert(workers_run(&worker, 1, &(Supervisor){.timeout_seconds = 60}));
        ck_assert_int_eq(*number, 0);
    }
}
END_TEST

typedef struct {
    WorkerEnd end;
    size_t answered_bytes;
} Fate;

enum { LONG_BYTES = 200000 }; /* more than a pipe holds */

static bool meet_fate(void *context, Session *session, Error *error) {
    (void)session;
    static const char zeros[LONG_BYTES];
    const Fate *fate = context;
    worker_answer(zeros, sizeof zeros);
    worker_answer(NULL, 0);
    worker_answer(zeros, 1);
    if (fate->end == WORKER_CRASHED)
        raise(SIGKILL);
    if (fate->end == WORKER_HUNG)
        pause();
    return fate->end == WORKER_DONE || NO_ROOM(error, "it is full");
}

static void count_bytes(void *fate, const Text *answer) {
    ((Fate *)fate)->answered_bytes += answer->length;
}

START_TEST(a_lost_worker_costs_no_other) {
    Fate fates[] = {{WORKER_HUNG, 0}, {WORKER_CRASHED, 0}, {WORKER_FAILED, 0}, {WORKER_DONE, 0}};
    Worker workers[COUNT_OF(fates)];
    for (size_t i = 0; i < COUNT_OF(fates); i++)
        workers[i] = (Worker){meet_fate, count_bytes, .context = &fates[i]};
    ck_assert(!workers_run(workers, COUNT_OF(workers), &(Supervisor){.timeout_seconds = 2}));
    for (size_t i = 0; i < COUNT_OF(fates); i++) {
        ck_assert(workers[i].began && workers[i].end == fates[i].end);
        ck_assert_uint_eq(fates[i].answered_bytes, LONG_BYTES + 1);
    }
    ck_assert_contains(workers[0].error.message, "hung");
    ck_assert_contains(workers[1].error.message, "signal 9");
    ck_assert_int_eq(workers[2].error.kind, ERROR_NO_ROOM);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("worker", a_drivers_handler_never_sees_a_stop_signal, a_lost_worker_costs_no_other);
}
