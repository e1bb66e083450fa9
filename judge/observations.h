/* The judge's first stage: results, as devices, their runs and each run's rows. One result, a history, a node
 * and a fleet are all loaded in this way. Unknown numbers are NaN and unknown strings NULL. */
#pragma once

#include "judge/criteria.h"
#include "judge/statistics/statistics.h"

/* The row of a placed record that sums its kernels' time. */
#define TOTAL_ROW_ID "total"

typedef struct ObservedRun ObservedRun;

typedef struct {
    ObservedRun **runs;
    size_t count;
} Runs;

typedef Runs History;  /* of one device through one back end, oldest first; at least one */
typedef Runs NodeRuns; /* that one command made of a node's devices, in the order of their ids */

/* What one run says of one row: a measurement, or a user's kernel. A fleet keeps one for each row of each
 * device, so it is small. */
typedef struct {
    const char *id, *unit;
    const char *reason; /* why it has no value */
    uint64_t key;       /* a hash of the id, and of how often that came before in the run */
    const ObservedRun *run;
    const Measurement *measurement; /* NULL for a kernel, and in a fleet */
    const Point *point;             /* NULL unless it is a kernel */
    Estimate estimate;
    double clock_hz, memory_clock_hz;
    double size; /* of its problem: the method's size, or a kernel's work in all its launches */
    float revision;
    float soak_seconds; /* 0 unless it is a sustained rate, whose record tells */
    uint32_t source;    /* a hash; 0 if unknown */
    Status status;
    bool is_kernel; /* or their total */
    bool is_chosen; /* by --only */
    bool power_throttled, thermally_throttled;
    bool is_behind; /* the row of a pair that failed, or is far behind its reference */
} Observation;

/* From best to worst. The last four are the words of `rafter health`. */
typedef enum {
    CHECK_NOT_MADE,  /* the record or the driver does not tell, and no verdict depends on it */
    CHECK_ALLOWANCE, /* a condition that rightly lowers some rates, such as a power limit */
    CHECK_HEALTHY,
    CHECK_UNKNOWN,
    CHECK_UNSTABLE,
    CHECK_FAULTY,
} CheckState;

/* Where a check counts. A fault or a doubt about a run counts everywhere, but what Rafter does not know of a
 * chip, another reference may tell. */
typedef enum {
    COUNTS_ALWAYS,
    COUNTS_WITHOUT_PAST, /* in `health`, and in a `fleet` that has only peers to go by */
    COUNTS_IN_HEALTH,
} CheckScope;

/* A finding about a run or about its evidence. One that is `unknown` or `unstable` is a gap: it never passes.
 */
typedef struct {
    const char *id; /* a row's, or a word such as "pcie" */
    CheckState state;
    const char *evidence; /* a clause: the figure, and the one that was expected */
    const char *advice;   /* sentences on what to try; NULL unless it is a gap or a fault */
    const char *row;      /* the row whose rate it rests on, or NULL */
    CheckScope scope;
    bool spoils_roofs; /* the record's roofs are not those of the chip, and must not be built on */
} RunCheck;

struct ObservedRun {
    Arena arena;
    const Record *record; /* in a fleet, only what run_cut_down keeps */
    Record *own_record;   /* the same, unless it is borrowed */
    const char *path;
    size_t place;      /* in its Results; of two runs of one second, the later counts as the newer */
    Observation *rows; /* in the record's order */
    size_t row_count;
    uint32_t *by_key; /* their places, in the order of their keys */

    /* What its own record shows. A placed record has none of these, since its device ran earlier. */
    RunCheck *checks; /* with those of its links, which its node shows */
    size_t check_count;
    bool has_slow_row;   /* some rate is under what a sound board reaches */
    bool is_shared;      /* other work used the device */
    bool may_be_slowed;  /* and no reference shows that this cost it nothing */
    bool is_scattered;   /* the rounds of a roof disagree widely */
    bool is_disturbed;   /* it is scattered, or shared and slow */
    bool has_references; /* Rafter knows what its main rows should reach */
    bool has_stray_row;  /* in one row it was far behind the runs on both sides; set as trends are fitted */

    const NodeRuns *node;          /* those that were loaded with it, itself too; NULL for a lone device */
    const ObservedRun *known_good; /* that `health` holds it against, or NULL */
};

typedef struct {
    const char *path, *reason;
} UnreadableFile;

/* Starts as {0}, and its arena owns all of it. */
typedef struct {
    Arena arena;
    const char *source; /* the argument that named them; borrowed */
    bool is_folder;     /* of results; the folder of one result is not */
    History *devices;   /* in the order of their hosts, if they are a fleet's */
    size_t device_count;
    UnreadableFile *unreadable; /* only a fleet goes on without them */
    size_t unreadable_count;
    Map *places;      /* in `devices`: by UUID and host, and of each host's first device */
    bool lacks_uuids; /* some run has none to go by */
} Results;

/* Opens a RESULT argument, which may be more than a file. The judge's caller supplies it. */
typedef Record *RecordOpener(const char *argument, Error *error);

typedef struct {
    RecordOpener *open;
    const Criteria *criteria;
    bool is_fleet;      /* records are cut down so that tens of thousands fit, and placed ones are left out */
    const char *except; /* a folder to leave out, or NULL */
} Loading;

/* A RESULT, or every result under a folder. Free the arena whatever the outcome. */
bool results_load(Results *results, const char *argument, const Loading *loading, Error *error);

/* The same of records in memory, which are borrowed. Several count as a folder. */
void results_of(Results *results, Record *const *records, size_t count, const Criteria *criteria);

const Observation *run_find_id(const ObservedRun *run, const char *id); /* NULL if absent, or if `run` is */
const char *run_host(const ObservedRun *run);                           /* never NULL */

static inline ObservedRun *history_newest(const History *history) {
    return history->runs[history->count - 1];
}
