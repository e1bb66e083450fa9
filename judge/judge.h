/* The five questions that the judge answers. Each chooses runs from the results and a reference for each row;
 * the test, the checks of a run and the rule for gaps are the same for all. Each returns NULL, with an error,
 * if the question cannot be asked of these results. */
#pragma once

#include "judge/judgement.h"

/* Each device's newest run in `now`, against its runs in `base`. Two single results are compared even though
 * their devices differ. */
Judgement *judge_compare(const Results *base, const Results *now, const Criteria *criteria, Error *error);

/* What `rafter check` must measure on one device. */
typedef struct {
    const History *base;
    const Record *wanted; /* every measurement of the base's runs */
    size_t rounds;        /* as many as the chosen rows had, and at least the usual number */
    bool has_program;     /* some chosen rows are those of a user's program */
    bool has_one_round;   /* so that no row can pass */
} Recheck;

/* One for each of the base's devices, in `arena`. */
Recheck *recheck_plan(Arena *arena, const Results *base, const Criteria *criteria, Error *error);

/* Measures a device: all that is asked if `ids` is NULL, else those comma-separated ids once more. The judge
 * takes over the record. NULL if it cannot. */
typedef Record *Remeasure(const Recheck *plan, const char *ids, void *context, Error *error);

/* Measures each device, compares it with its base, and lets a second run decide each loss. That run can
 * excuse noise, but no wrong result or crash. */
Judgement *judge_check(const Recheck *plans, size_t count, const Criteria *criteria, Remeasure *measure,
                       void *context, Error *error);

/* Each device's runs, in each power mode. */
Judgement *judge_trend(const Results *results, const Criteria *criteria, Error *error);

/* Each device's newest run, against its past in `baseline` or else its peers. `baseline` may be NULL. `hosts`
 * is a Slurm host list or a file of them; NULL means the folder's hosts.txt, if there is one. */
Judgement *judge_fleet(const Results *sweep, const Results *baseline, const char *hosts,
                       const Criteria *criteria, Error *error);

/* Each device's newest run, against a known-good board in `baseline`, or else against what Rafter knows of
 * its model, and against its neighbours. `baseline` may be NULL. Results with no device are of a host that
 * has none, and their `source` names it. */
Judgement *judge_health(const Results *results, const Results *baseline, const Criteria *criteria,
                        Error *error);

/* The same of one record, which is borrowed. */
Judgement *judge_record_health(const Record *record);

/* A warning for whatever builds on roofs that cannot be trusted, or NULL. The caller frees it. */
char *health_roof_warning(const Record *record);
