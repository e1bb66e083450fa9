/* What the commands that drive a device share: their options, how they watch their workers, and the measuring
 * itself. Progress goes to standard error. */
#pragma once

#include "bench/node/node.h"
#include "cli/command.h"
#include "trace/program.h"

enum { ROUNDS_MOST = 1000 };

// clang-format off
#define SUPERVISION_OPTIONS                                                                                  \
    {"timeout", 0, "SECONDS", "give up on a driver that is silent for this long", INTO(timeout_seconds),     \
     .unit = "s", .usual = "60"},                                                                            \
    {"verbose", 'v', NULL, "print each variant's rate, and what drivers and compilers say", INTO(verbose)}
#define DEVICES_OPTION                                                                                       \
    {"device", 'd', "DEVICE", "an id or part of a name; A,B or all for a node (default: the best GPU, else a CPU)", \
     INTO(device)}
#define LIMIT_OPTION                                                                                         \
    {"limit", 0, "ROOF=RATE", "a datasheet's limit, such as dram=102GB/s; may be repeated", .read = read_limit}
#define PROGRAM_OPTION                                                                                       \
    {"program-timeout", 0, "SECONDS", "give up on one run of COMMAND after this long",                       \
     INTO(program_timeout_seconds), .unit = "s"}
// clang-format on
#define AS_ROUNDS INTO(request.rounds), RANGE(1, ROUNDS_MOST)
#define AS_SOAK INTO(request.soak_seconds), RANGE(0, 86400), .unit = "s"

/* supervision.c: progress, Ctrl-C, --timeout and --verbose. */

/* From here on, an interrupt ends the measuring and not the program. */
Supervisor supervision_begin(const Args *args);
bool supervision_was_interrupted(void);

/* A compiler's log on standard error, line for line. */
void print_compiler_log(const char *log);

/* program.c: the user's program that follows "--". It chooses its own devices, so it is timed once for all of
 * a node's. */

typedef struct {
    Arena *arena;       /* that of the Args */
    TimedProgram timed; /* its command is NULL if none was given */
    Record *first, *second;
} UserProgram;

/* Call before any work: refuses a program that cannot be run. Adds its rows to an --only that names none. */
bool program_begin(UserProgram *program, Args *args, Error *error);

/* Adds its rows to a device's record, if there is a program. `base` may be NULL. `again` is for the run that
 * confirms a loss. */
void program_measure(UserProgram *program, bool again, unsigned rounds, const Record *base,
                     const Supervisor *supervisor, Record *record);

/* targets.c: measures the devices that -d chooses. */

bool read_limit(Args *args, const char *text, Error *error);

/* For a command that takes one device. If `only` is not NULL, no other back end is searched. */
bool choose_one_device(const char *wanted, const Backend *only, const Supervisor *supervisor,
                       DeviceInfo *found, Error *error);

/* The arena of the Args owns what it holds. */
typedef struct {
    Node *node;
    Record **records; /* of the devices that were begun */
    size_t count;
    bool is_node;            /* -d asked for several, however many there are */
    const char *node_folder; /* that holds the folders of these devices; or NULL */
} Measured;

/* Each device, as `args->request` says. Without -o, only `always_save` makes it a folder. */
bool measure_targets(Measured *measured, Args *args, bool always_save, Error *error);

/* Saves the records, once the command has printed what it makes of them. Returns the command's `status`,
 * unless they cannot be saved or hold nothing. */
ExitStatus measure_finish(const Measured *measured, const Args *args, ExitStatus status, Error *error);

/* Measures what the request's base holds, on the device of the same identity and back end, or on `device` if
 * that is given. The rows that take several devices are measured for the whole `node`, which starts as {0}
 * and then serves its other devices. An interrupted run returns a record that is not complete. */
Record *measure_again(const Request *request, const char *device, Node *node, const Supervisor *supervisor,
                      Error *error);
