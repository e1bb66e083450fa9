/* What one run's own record shows: whether it can be trusted, whether its hardware is sound, and whether its
 * rates are those of a sound board. Every command inspects each run that it loads. docs/health.md gives the
 * checks. */
#pragma once

#include "judge/stages.h"
#include "record/roofline.h"

/* inspection.c */

/* run_new, with the run's faults and doubts. */
ObservedRun *run_inspected(Arena *arena, const Record *record, const Criteria *criteria);

/* The same, for `health`: with the checks that passed or were not made too, and a placed record's roofs as
 * well. `known_good` is a board of the same model to hold it against, or NULL; and `node` holds its
 * neighbours, or is NULL. */
ObservedRun *run_inspected_in_full(Arena *arena, const Record *record, const Criteria *criteria,
                                   const ObservedRun *known_good, const NodeRuns *node);

typedef struct {
    ObservedRun *run; /* which gets the checks */
    const Record *record;
    const DeviceFacts *device;
    const Criteria *criteria;
    const ObservedRun *stored;     /* Rafter's own board of this model, or NULL */
    const ObservedRun *known_good; /* the user's, which comes before it; or NULL */
    bool is_full;
    const NodeRuns *node; /* or NULL */
    Roofline roofline;
    const Measurement *refuters[ROOFS_MAX]; /* for each of its roofs, the workload that passes it; or NULL */
    double peak_power_w;                    /* the most that it drew at any time */
} Inspection;

/* checks.c */

/* A gap or a fault. It is valid until the next check is added. */
RunCheck *check_fail(const Inspection *inspection, const char *id, CheckState state, const char *advice,
                     const char *format, ...) PRINTF_LIKE(5, 6);

/* These are kept only in a full inspection. */
void check_pass(const Inspection *inspection, const char *id, const char *format, ...) PRINTF_LIKE(3, 4);
void check_allow(const Inspection *inspection, const char *format, ...) PRINTF_LIKE(2, 3);
void check_leave(const Inspection *inspection, const char *id, const char *reason);

/* Of something slow: `faulty`, or `unstable` in a run that cannot be trusted. */
CheckState state_if_slow(const Inspection *inspection);

/* Adds the check of a test of `rafter health` that gave no figures, and says whether it gave any. */
bool check_test_ran(const Inspection *inspection, const char *id, Status status, const char *reason,
                    bool has_figures);

bool is_asked(const Inspection *inspection, const char *id); /* by --only */
bool is_quick_check(const Record *record);                   /* `health --quick` made it */

extern const char *const ADVICE_RESET_OR_REPLACE;

/* devices.c */

/* The stored board of the same model, measured through the same back end, or NULL. It is never freed. */
const ObservedRun *stored_board_of(const DeviceFacts *device);

bool is_built_in(const DeviceFacts *device);
bool is_governed_by_heat(const DeviceFacts *device); /* by design, as a laptop's GPU is */
bool is_virtual_share(const DeviceFacts *device);
bool is_same_model(const DeviceFacts *a, const DeviceFacts *b); /* in the same power mode */
bool is_slowed_by_heat(const DeviceFacts *device, unsigned throttle, double temperature_c);

/* trust.c */

/* Before the rates: whether the run is whole, shared or scattered, and whether a workload refutes a roof. */
void inspect_trust(Inspection *inspection);

/* After them, since other work matters only where something is slow. */
void inspect_sharing(const Inspection *inspection);
void inspect_hierarchy(const Inspection *inspection);

/* sound_board.c: the model of what a sound board reaches at its clocks and power. */

/* A smaller array is timed with the start of its launch, so it is not held against a limit. */
#define LEAST_DRAM_BYTES 0x1p26

/* A rate at some clock, the share of it from which a board passes, and the share under which it is faulty. */
typedef struct {
    const char *source; /* the words before its value in a sentence; NULL if there is no standard */
    double value, clock_hz;
    double pass_share, fault_share;
    const char *doubt;       /* advice for a rate between the two, where design cannot be told from damage */
    const Observation *like; /* the row of another board, which shows what its power limit allows; or NULL */
    double far_above;        /* how many times its value a rate may be; or 0 */
    CheckScope doubt_scope;
    const char *allowance; /* a clause on why the row's clock is rightly lower; or NULL */
} Standard;

typedef struct {
    Standard standard;   /* with its shares at the row's own clock */
    Reference reference; /* the same, as the test takes it */
    bool only_neighbour; /* it can show a loss, but no more: the best of a node has nothing to pass against */
    bool does_not_fit;   /* the row is far above it */
} Expectation;

/* The most demanding of the standards that a row with a value has. */
Expectation expectation_for(const Inspection *inspection, const Observation *row);

/* Names the conditions that the model allows for. */
void list_allowances(const Inspection *inspection);

/* rates.c */

/* Holds each row against its expectation. True if all the main rows that were measured had one. */
bool inspect_rates(const Inspection *inspection);

/* hardware.c: wrong results, the memory, the compute units, error counts, size and heat. */
void inspect_hardware(const Inspection *inspection);

/* link.c: the PCIe link, against its own wiring. */
void inspect_link(const Inspection *inspection);

/* reported.c: the errors of its links, and the Xids, that the driver reported during the run. */
void inspect_reported_errors(const Inspection *inspection);

/* node.c: each device against the others that the same command measured. */

/* Sorts inspected runs into nodes, and adds their checks. The arena must last as long as the runs. */
void inspect_nodes(Arena *arena, const Runs *all, const Criteria *criteria, bool is_full);

/* The same row of the like neighbour that did best in it, if that is better. Else NULL. */
const Observation *best_neighbour(const Inspection *inspection, const Observation *row);

/* pairs.c: each pair of devices against like pairs, and which end is at fault. `devices` has one for each run
 * of a node. */
void inspect_pairs(const Inspection *devices, size_t count);

extern const char *const ADVICE_FOR_LINK;
