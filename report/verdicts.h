/* A judgement in each form of output. A report borrows from the judgement. Each command's page of the manual
 * lists its JSON's keys. */
#pragma once

#include "judge/judge.h"
#include "report/report.h"

/* The terminal shows the rows that matter and counts the rest, unless `all_rows` is set. */
Report *report_of_judgement(const Judgement *judgement, bool all_rows);
json_t *judgement_to_json(const Judgement *judgement);
char *judgement_to_junit(const Judgement *judgement); /* the caller frees it */

/* Appends a judgement of health, with its records' figures, for node_exporter's textfile collector. */
void health_to_prometheus(Text *out, const Judgement *judgement);

/* Ends a run's report: every check on a page, the failed ones in the terminal, and the verdict. */
void add_health(Report *report, const Record *record);

/* If the records are those of a node: its devices side by side, its links, and the verdict on them all. */
void add_node_health(Report *report, const Record *const *records, size_t count);

/* The rest is what those printers share. */

#define SEPARATOR "; "

/* verdict_words.c */

Style verdict_style(Verdict verdict);

/* A row that JSON calls `unchanged` may have moved, so people read "no loss" or "within 25%". */
Quantity verdict_words(const JudgedRow *row);
const char *cause_words(Cause cause); /* NULL for CAUSE_NONE */

bool are_modes_of_one(const Judgement *judgement); /* it judged one device, in several power modes */

/* These last as long as the arena. The first tells a device from the others. */
const char *device_words(Arena *arena, const Judgement *judgement, const JudgedDevice *device);
const char *check_clause(Arena *arena, const RunCheck *check);
const char *check_sentences(Arena *arena, const RunCheck *check); /* with its advice */
const char *gap_sentence(Arena *arena, const Gap *gap);

/* The verdict on one device of a comparison or a trend, or on all if `device` is NULL. */
Fact verdict_fact(Report *report, const Judgement *judgement, const JudgedDevice *device);

/* Its faults, gaps and advice, and a warning for each of these runs whose roofs cannot be trusted. */
void add_device_notes(Report *report, const JudgedDevice *device, const char *first_name,
                      const ObservedRun *first, const char *last_name);

/* health.c: the verdict on one device. */
Fact health_fact(Report *report, const JudgedDevice *device);

/* Each adds one device's blocks. */
void add_comparison(Report *report, const JudgedDevice *device, bool all_rows);
void add_trend(Report *report, const JudgedDevice *trend, bool all_rows);
void add_device_health(Report *report, const JudgedDevice *device, bool is_of_several);

/* A section on each node: its devices side by side, and a matrix of each kind of transfer between them. */
void add_nodes(Report *report, const Judgement *health);

void add_fleet(Report *report, const Judgement *fleet);

/* Each appends what a row's numbers leave unsaid: the cause, the note and the differences. */
void explain_row(Text *text, const JudgedRow *row);
void explain_trend_row(Text *text, const JudgedRow *row);

/* fleet_findings.c: a fleet's devices as one list. */

/* A row that is slow or failed, or a fault of a run. */
typedef struct {
    const JudgedDevice *device;
    const JudgedRow *row;  /* or NULL */
    const RunCheck *fault; /* or NULL */
    const char *id, *unit; /* a check that is no measurement has an empty unit */
    double value, expected, change;
    Cause cause;
    const char *note; /* why it failed, or how the device differs from what it was held against; or NULL */
} Outlier;

/* Worst first; or the rows that are as far out on the good side. */
Outlier *outliers_of(Arena *arena, const Judgement *judgement, bool faster, size_t *count);
void explain_outlier(Text *text, const Outlier *outlier);

/* What was not judged of a device, and why; NULL if all was. */
const char *device_gap_words(Arena *arena, const JudgedDevice *device);
