/* Runs a function in a child process that drives a device. The parent never opens a driver,
 * so a crash or a hang costs one worker. A worker dies with its parent. */
#pragma once

#include "bench/harness/session.h"
#include <signal.h>
#include <stdatomic.h>
#include <sys/types.h>

/* How workers are watched, and where their messages go. Any function may be NULL. */
typedef struct {
    double timeout_seconds;  /* of silence, after which a worker counts as hung */
    bool show_driver_output; /* on standard error */
    const volatile sig_atomic_t *interrupted;
    void (*progress)(double fraction, const char *activity);
    void (*detail)(const char *line);
    void (*compiler_log)(const char *log);
    /* Where devices are measured at once, they take turns with the host: until when it is taken. Else NULL.
     */
    atomic_llong *host_lease;
} Supervisor;

typedef enum { WORKER_DONE, WORKER_FAILED, WORKER_CRASHED, WORKER_HUNG, WORKER_INTERRUPTED } WorkerEnd;

/* The caller sets the first six fields, and leaves the rest zero. */
typedef struct {
    /* In the worker, a copy of this process: `context` may point to anything, and what is changed there stays
     * there. */
    bool (*work)(void *context, Session *session, Error *error);
    /* In the parent, for each call of worker_answer. If NULL, the one answer is the start of `context`, as
     * `work` leaves it when it succeeds: `answer_bytes` of it, or a structure that has a `layout`. */
    void (*take)(void *context, const Text *answer);
    void *context;
    size_t answer_bytes;      /* of each answer; 0 for any length */
    const DeviceInfo *device; /* to open as the session of `work`; or NULL, for no session */
    const RecordLayout *layout;

    bool began;    /* the session opened, and `work` was called */
    WorkerEnd end; /* by then the worker is gone, with all that it started */
    Error error;   /* unless it is done */

    pid_t pid; /* 0 unless it is running */
    int pipe;
    Text received;
    double silent_seconds;
} Worker;

/* Runs the workers at the same time, each to its end. One that is lost costs no other. True if all are done.
 */
bool workers_run(Worker *workers, size_t count, const Supervisor *supervisor);

/* In a worker. Both ends are one program, so plain structures may be sent as they are. */
void worker_answer(const void *bytes, size_t length);
void worker_answer_json(json_t *document); /* which it frees */

/* In a worker that is waiting, and must not pass for hung. */
void worker_show_life(void);

/* Up to 4 KiB of zeroed memory that workers share with this process, until the arena ends; or NULL. */
void *workers_share(Arena *arena, size_t bytes);

/* For a worker that only has to exist: nothing waits for it or reads its answers. */
void worker_start(Worker *worker, const Supervisor *supervisor);
void worker_kill(Worker *worker); /* if it is running */

bool supervisor_interrupted(const Supervisor *supervisor);
