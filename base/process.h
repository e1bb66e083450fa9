/* Runs another program to its end, never through a shell. */
#pragma once

#include "base/text.h"
#include <signal.h>
#include <stdint.h>

/* The signals by which a user or a scheduler asks a job to stop. */
enum { STOP_SIGNAL_COUNT = 3 };
extern const int stop_signals[STOP_SIGNAL_COUNT];

typedef struct {
    double seconds;      /* by clock_seconds, when the program itself ended */
    bool output_is_open; /* a child may write more still */
} ProcessEnd;

typedef struct {
    const char *const *argv;        /* NULL-terminated; argv[0] is looked up on PATH */
    const char *const *environment; /* "NAME=value", over what is inherited; NULL-terminated, or NULL */
    const Text *input;              /* NULL: standard input is inherited */
    Text *output, *errors;          /* NULL: the stream goes to this process's standard error */
    double timeout_seconds;         /* 0: no limit */
    uint64_t *output_hash;          /* if not NULL, standard output is added to this hash, and not kept */

    /* If not NULL, a signal that would end this process goes to the program instead, and this is set. */
    bool *was_interrupted;

    void (*progress)(double seconds); /* if not NULL, it is told every ten seconds how long it has run */

    /* If not NULL, what the program's children write is awaited too, for a second. */
    ProcessEnd *end;

    /* If not NULL, the program is ended once this is set. It then has a process group of its own, so that all
     * that it started is ended with it, at a timeout too. */
    const volatile sig_atomic_t *stop;
} Process;

/* Whether `program` is a file that may be run, as it stands or on PATH. */
bool process_can_run(const char *program, Error *error);

/* True if the program ran; `status` is then its exit status, or 128 plus the signal that ended it.
 * A program that is not installed gives ERROR_UNSUPPORTED. */
bool process_run(const Process *process, int *status, Error *error);
