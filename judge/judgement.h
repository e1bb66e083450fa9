/* What `compare`, `check`, `trend`, `fleet` and `health` all give: a verdict on each device, from a verdict
 * on each of its rows and the checks of its run. docs/verdicts.md gives the rules. A Judgement owns all that
 * it points to but the Results that it was made of, which must outlive it. */
#pragma once

#include "base/units.h"
#include "judge/observations.h"

typedef enum { QUESTION_COMPARE, QUESTION_TREND, QUESTION_FLEET, QUESTION_HEALTH } Question;

typedef enum {
    CAUSE_NONE, /* there is no change to explain */
    CAUSE_CORE_CLOCK,
    CAUSE_MEMORY_CLOCK,
    CAUSE_POWER_LIMIT,
    CAUSE_THERMAL,
    CAUSE_DRIVER,
    CAUSE_LINK,
    CAUSE_SHARED_DEVICE,
    CAUSE_METHOD,
    CAUSE_UNKNOWN
} Cause;

typedef struct {
    const char *what; /* "driver", "power limit" */
    const char *before, *after;
} Difference;

/* What differs between the circumstances of two runs, for people to read. */
typedef struct {
    Arena *arena; /* which holds its items */
    Difference *items;
    size_t count;
} Differences;

typedef struct {
    const Observation *observation;
    size_t run;   /* its place among the device's runs, from the oldest */
    double level; /* as fitted */
    bool in_dip;
} TrendPoint;

/* A row over all the runs that measured it in the same way. */
typedef struct {
    TrendPoint *points; /* oldest first; the indices below and in `fit` are of these */
    size_t count;       /* 0 if no trend was fitted */
    TrendFit fit;
    size_t changed_at; /* where its loss began, if it has one; else `fit.since` */
    Cause cause;
    Differences settings, conditions; /* what changed there: of the device and its host, and of this row */
} RowTrend;

typedef struct JudgedRow {
    const char *id;   /* a measurement's id, or a kernel's name */
    const char *unit; /* a kernel's is "s", for one launch */
    Verdict verdict;
    Cause cause;
    const Observation *now, *reference; /* either may be NULL; of several runs or peers, one stands for all */
    double before, after;               /* the expected value and the measured one; in a trend, the levels */
    double change;                      /* after / before - 1 */
    double loss;                        /* the change, signed so that above zero is worse */
    double change_low, change_high;     /* the one-sided 95% bounds on the change */
    double threshold;
    double clock_change, work_change; /* the change in speed, split into clock and work per clock */
    bool paced_by_memory;             /* that clock is the memory's */
    unsigned rounds_to_settle;        /* on both sides, for an inconclusive row; 0 if none would */
    bool was_repeated;                /* a second run was asked to confirm its loss */
    bool left_out_runs;      /* some earlier runs measured it with another method or size, and do not count */
    const char *note;        /* why it has this verdict, where the numbers do not say */
    const char *remedy;      /* sentences on what would settle it, if it is missing or inconclusive */
    Differences differences; /* of this row alone: throttling, clocks, variant */
    RowTrend trend;
} JudgedRow;

/* How a run's device and host differ from those of the run before it. */
typedef struct {
    size_t run;
    Differences differences;
} TrendEvent;

/* One device; in a trend, one device in one power mode. */
typedef struct JudgedDevice {
    Verdict verdict;
    CheckState health; /* the worst of its checks */
    const char *identity;
    const ObservedRun *run; /* the one that is judged */
    History history;        /* the earlier runs that it is held against, and then that one */
    bool of_kernels;        /* its runs are placed records, and the rows are their kernels */
    JudgedRow *rows;        /* worst first; a fleet keeps none that is unchanged or new */
    size_t row_count;
    size_t counts[VERDICT_COUNT];
    RunCheck *checks; /* worst first; outside `health`, only faults and gaps */
    size_t check_count;
    const char **advice; /* sentences that change no verdict: what would settle it, and what to beware of */
    size_t advice_count;
    Differences differences; /* from the run before it: of the device, its host, its sizes and its curves */
    TrendEvent *events;
    size_t event_count;
} JudgedDevice;

typedef enum {
    GAP_MISSING,    /* the subject is a host, or a device, with no result */
    GAP_UNREADABLE, /* a file */
    GAP_UNJUDGED    /* what could not be judged */
} GapKind;

/* What is lacking, apart from the rows and checks of the devices that were judged. */
typedef struct {
    GapKind kind;
    const char *subject, *reason;
} Gap;

/* One measurement across a group. */
typedef struct {
    const char *id, *unit;
    double centre;  /* what the devices are compared with: their own centre, or the baseline's */
    double shift;   /* the typical device's change from the baseline; NaN without one */
    double scatter; /* the robust standard deviation of the changes */
    double threshold;
    double *changes; /* one for each of the group's devices; NaN where it was not judged */
} GroupRow;

/* One value of a setting, such as a driver's version, and how many of a group's devices have it. */
typedef struct {
    const char *what, *value;
    size_t device_count;
} GroupSetting;

/* A fleet's devices of one model, back end and power mode. */
typedef struct {
    const DeviceFacts *model; /* of the first */
    JudgedDevice *devices;    /* among the judgement's */
    size_t device_count;
    GroupRow *rows;
    size_t row_count;
    GroupSetting *settings;
    size_t setting_count;
} DeviceGroup;

typedef struct Judgement {
    Arena arena;
    Question question;
    const Criteria *criteria; /* borrowed */
    Verdict verdict;          /* the worst of its devices'; with a gap, no better than inconclusive */
    JudgedDevice *devices;    /* at least one */
    size_t device_count;
    size_t absent_count; /* the first so many stand for what a host lacks, and their runs are empty */
    Gap *gaps;
    size_t gap_count;

    bool is_of_node; /* `health` was given a folder of results, even if it holds one device */

    /* Of a fleet. */
    DeviceGroup *groups;
    size_t group_count;
    bool has_baseline;
    size_t superseded_count; /* results left out for a newer one of the same device */
} Judgement;

void judgement_free(Judgement *judgement); /* NULL is fine */

/* The first of those with the worst verdict. */
const JudgedDevice *judgement_worst_device(const Judgement *judgement);

/* The newest of the runs that a device is held against; NULL if it has none. */
const ObservedRun *device_base(const JudgedDevice *device);

bool verdict_passes(Verdict verdict);
bool check_is_gap(const RunCheck *check);

/* The last with this id whose state is as bad as `least`, or NULL. */
RunCheck *check_find(RunCheck *checks, size_t count, const char *id, CheckState least);

/* Whether a row's latest runs have left the reference level, or dip under it again and again. */
bool row_left_reference(const JudgedRow *row);

/* Whether both rows changed in the same way, from the same run on. */
bool rows_changed_together(const JudgedRow *a, const JudgedRow *b);

/* "driver: 570.1 -> 580.2; power limit: 700 W -> 400 W". It lasts as long as the list. */
const char *differences_text(const Differences *list);

/* The day of a run, or its number if it has no date. */
Quantity run_date(const ObservedRun *run, size_t place);

/* The words of the JSON output. */
const char *verdict_name(Verdict verdict);
const char *cause_name(Cause cause); /* NULL for CAUSE_NONE */
const char *check_state_name(CheckState state);
const char *gap_kind_name(GapKind kind);
