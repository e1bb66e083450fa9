/* The judge's private parts, in the order of its stages: observations, references, the test, the judgement.
 */
#pragma once

#include "judge/judge.h"
#include "record/measurements.h"

/* runs.c */

/* A run with a row for each measurement, in `arena`. It borrows the record, and is not yet inspected. */
ObservedRun *run_new(Arena *arena, const Record *record, const Criteria *criteria);
void run_free(void *run); /* for a run that was made with no arena */
void runs_add(Arena *arena, Runs *runs, ObservedRun *run);

/* Replaces the rows of placed records by their kernels, and those kernels' total. */
void runs_observe_kernels(const History *history, const Criteria *criteria);

/* Replaces the run's own record by the few facts that a fleet is judged by. Its rows' strings move to
 * `words`, which runs may share across threads. */
void run_cut_down(ObservedRun *run, Map *words);

/* NULL if absent, or if `run` is. */
const Observation *run_find(const ObservedRun *run, const Observation *like);

/* Whether they hold the same values from the same time, so that one is no evidence for the other. */
bool runs_are_copies(const ObservedRun *a, const ObservedRun *b);

/* Its model and back end; like devices have the same. The caller frees it. */
char *kind_of_device(const DeviceFacts *device);

static inline bool has_value(const Observation *row) {
    return row && row->status == STATUS_OK;
}

bool are_timed_alike(const Point *a, const Point *b); /* both by the launch, or both by the call */

/* A note on why two measurements of one id, method and size are not of the same thing. NULL if they are. */
const char *other_work_of(const Observation *a, const Observation *b);

/* Whether both have a value, by the same method and for the same problem. The tuned variant may differ. */
bool are_comparable(const Observation *a, const Observation *b);

/* results.c */

/* The history in `results` of the record's device, or NULL. */
History *results_find(const Results *results, const Record *record, bool is_fleet);

/* Orders two runs by their dates, like strcmp. */
int run_order(const ObservedRun *a, const ObservedRun *b);

/* causes.c */

/* `speed` is how many times faster the row became; NaN if it failed. `before` may be NULL. */
Cause likely_cause(double speed, const Observation *before, const Observation *after);

/* Sets the row's change in clock, and in work per clock. */
void split_change(JudgedRow *row, double speed);

/* differences.c. Each appends what both sides know and do not share. */

enum {
    OF_IDENTITY = 1,
    OF_SETTINGS = 2,
    OF_HOST = 4,
    OF_PROGRAM = 8,
    OF_SIZES = 16,
    OF_CURVES = 32,
    OF_ALL = 63
};

void differences_of_runs(Differences *list, const ObservedRun *was, const ObservedRun *is, unsigned parts);
void differences_of_rows(Differences *list, const Observation *was, const Observation *is);

/* test.c: the one test of a row, whatever it is held against. */

/* An expected value, and how far a sound board may be from it. */
typedef struct {
    const Observation *like; /* for its method and conditions; NULL for a limit */
    Estimate expected;
    double threshold;     /* a row passes if its loss is surely under this */
    double tolerance;     /* up to this loss, Rafter cannot tell design from damage; or 0 */
    double lone_variance; /* the noise to assume of a row that has one round; NaN if nothing tells */
    size_t row_count;     /* how many tests share the chance of a false alarm */
    bool is_disputed;     /* of a program's output: the runs that `like` stands for do not agree on it */
} Reference;

/* A `missing` row with the values of these, of which one may be NULL. */
JudgedRow row_new(Arena *arena, const Criteria *criteria, const Observation *reference,
                  const Observation *now);

/* The rule for a row that cannot be tested, as a side has no value or another method. If it is one, it gets
 * its verdict. */
bool row_is_untestable(Arena *arena, JudgedRow *row);

void row_test(Arena *arena, JudgedRow *row, const Reference *reference);

/* Gives a row that was proven slow the verdict that its run allows. */
void row_convict(Arena *arena, JudgedRow *row);

/* Makes it inconclusive. `note` is added to those that it has. */
void row_doubt(Arena *arena, JudgedRow *row, const char *note, const char *remedy);
void row_add_note(Arena *arena, JudgedRow *row, const char *note);

/* How many times faster a row is that went from `before` to `after`. */
double row_speed(const JudgedRow *row, double before, double after);

/* program.c: the rows of a user's program. */

bool is_of_program(const Observation *row);
bool is_program_output(const Observation *row);

/* False of any other row. Outputs that each differ from round to round count as the same. */
bool outputs_differ(const Observation *a, const Observation *b);

/* The last of the points is the run that is judged. */
Reference reference_of_outputs(const TrendPoint *points, size_t count);
void test_output(JudgedRow *row, const Reference *reference);

/* A note for a row that lost time; NULL unless both sides were traced. */
const char *where_time_was_lost(Arena *arena, const JudgedRow *row);

/* past.c: a device's earlier runs as the reference. */

/* The runs of `base` that `now` can be held against, and then `now`: those in its power mode and of its kind,
 * if there are any, and no copy of itself if there are others. `base` may be NULL. */
History past_of(Arena *arena, const History *base, ObservedRun *now);

/* Whether an earlier run has tried the row, and whether one has a value for it. */
bool past_has_row(const History *history, const Observation *like);
bool past_has_value(const History *history, const Observation *like);

/* The history has two runs or more, and one of them has the row. */
JudgedRow row_against_past(Judgement *judgement, const History *history, const Observation *like);

/* Adds a row for all that the device's runs hold and the criteria choose. */
void add_rows_against_past(Judgement *judgement, JudgedDevice *device);

/* peers.c: like devices as the reference. */

/* One row across some runs of like devices. */
typedef struct {
    const Observation *typical; /* one near the centre; NULL if none has a value */
    Peers peers;                /* of those that were measured as most were */
    double error;               /* the typical standard error of one value; NaN if unknown */
    size_t having;              /* how many were measured so, though other work may have slowed them */
} PeerColumn;

PeerColumn column_of(Runs peers, const Observation *like, double threshold);
double column_centre(const PeerColumn *column);

/* `standard` is `own`, the column of the device's group, or that of a baseline. The fleet has `value_count`
 * values in all, and `critical` is how many standard deviations out chance may put one of them. */
Reference reference_of_peers(const PeerColumn *standard, const PeerColumn *own, double threshold,
                             size_t value_count, double critical);

/* links.c */

/* Adds a fault if fewer are up than in an earlier run. Its rates may well stay within their threshold. */
void check_nvlinks_against_past(Judgement *judgement, JudgedDevice *device);

/* A device whose own links regressed spoils its neighbours' rows with it. They lose those rows, and it gets
 * one check for all. */
void blame_for_links(Judgement *judgement);

/* evidence.c: what a verdict needs besides its rows. */

/* What the runs that a device is held against offer, at best. */
typedef struct {
    bool is_whole, is_undisturbed, is_unslowed;
    const char *other_mode; /* their power mode, if none has that of the run; else NULL */
    double power_limit_w;
} ReferenceRuns;

ReferenceRuns reference_runs_of(Runs runs, const ObservedRun *now);

/* Adds the faults and doubts of a run of the device, but for those that its rows or checks already tell. */
void add_checks_of_run(Judgement *judgement, JudgedDevice *device, const ObservedRun *run, CheckScope scope);

/* Call once the device has its rows and its run's checks. Adds the gaps in its own runs, of which the last is
 * the one that is judged, and in its reference. Either may be NULL. */
void add_gaps(Judgement *judgement, JudgedDevice *device, const History *own, const ReferenceRuns *reference);

/* The first fault that no rate rests on: a wrong result or an error count. NULL if it has none. */
const RunCheck *run_hard_fault(const ObservedRun *run);

/* Refuses a mistyped glob, and adds a gap for one that asks for what none of the devices' runs holds. */
bool check_globs(Judgement *judgement, Error *error);

/* advice.c */

/* Sentences on a device whose rows were held against its past. */
void add_advice(Judgement *judgement, JudgedDevice *device);

/* findings.c */

Judgement *judgement_new(Question question, const Criteria *criteria);

/* Valid until the next is added. The newest run of `history` is the one to judge. */
JudgedDevice *judgement_add_device(Judgement *judgement, History history);

void judgement_add_gap(Judgement *judgement, GapKind kind, const char *subject, const char *format, ...)
    PRINTF_LIKE(4, 5);
void device_add_row(Judgement *judgement, JudgedDevice *device, const JudgedRow *row);
void device_add_check(Judgement *judgement, JudgedDevice *device, RunCheck check);
void device_add_gap(Judgement *judgement, JudgedDevice *device, const char *id, const char *advice,
                    const char *format, ...) PRINTF_LIKE(5, 6);
void device_advise(Judgement *judgement, JudgedDevice *device, const char *format, ...) PRINTF_LIKE(3, 4);
JudgedRow *device_row(const JudgedDevice *device, const char *id); /* NULL if absent */

/* Its history, less the run that is judged. */
static inline Runs device_past(const JudgedDevice *device) {
    return (Runs){device->history.runs, device->history.count - 1};
}

/* conclusion.c */

/* Sorts rows and checks, and sets every verdict. Returns the judgement, or frees it and gives NULL unless
 * `ok`. */
Judgement *judgement_conclude(Judgement *judgement, bool ok);

/* commands/compare.c */

/* Adds the device of `history`, with its rows and differences, held against its past. */
JudgedDevice *add_device_with_past(Judgement *judgement, History history);

/* Adds its gaps. `own` is as in add_gaps. */
void finish_device_with_past(Judgement *judgement, JudgedDevice *device, const History *own);

/* commands/host_list.c: lists of hosts are in Slurm's notation, "gpu[01-04,07],login1". */

#define HOSTS_MAX 100000

/* Both add each host to `hosts`. Commas and white space separate the names, and "#" starts a comment. */
bool hosts_expand(Map *hosts, const char *list, Error *error);
bool hosts_read(Map *hosts, const char *path, Error *error);

/* commands/hosts.c */

/* Adds a gap for each host or device that has no result, though hosts like it, the baseline or `list` have
 * it.
 */
bool hosts_find_missing(Judgement *judgement, const char *list, const Results *sweep, const Results *baseline,
                        Error *error);

/* commands/absent.c */

/* Call before any other is added. Adds a device that stands for those that a host lacks: by --gpus, by its
 * driver's error, or by what its other results say. */
void add_absent_devices(Judgement *judgement, const Results *results);

/* Where every device needs a past, the first of its host tells of one that does not answer. */
void add_faults_for_lost_devices(Judgement *judgement);
