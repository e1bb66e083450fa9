/* The judge's statistics, which see only numbers. Noise scales with the value, so means and variances are of
 * logarithms. */
#pragma once

#include "record/record.h"

/* Timers are quantised, so rounds can be identical. That does not make them exact. */
#define LEAST_DEVIATION 0.0005

/* The chance of any false alarm about one device or one fleet, shared among its rows. */
#define FALSE_ALARM_LEVEL 0.01

/* estimate.c: robust estimates of a true value, from rounds, from runs and from like devices. */

typedef struct {
    double value;          /* the median */
    double mean;           /* of the rounds that were kept */
    double low, high;      /* the least and the greatest of all rounds */
    double round_variance; /* of one round; NaN if there is only one */
    double run_variance;   /* what differs from run to run, which more rounds do not lessen */
    double rounds;         /* how many the mean rests on; infinite for an expected value */
    unsigned freedom;      /* degrees of freedom */
    unsigned strays;       /* rounds, or whole runs, that were set aside */
} Estimate;

/* `count` is at least 1. One round in five may be set aside as a stray, if it lies far from all the rest. */
Estimate estimate_of_rounds(const double *rounds, size_t count);

/* The range of the rounds that are no strays, over their median. NaN of fewer than two. */
double spread_of_rounds(const double *rounds, size_t count);

/* What several runs predict for one more: their spread counts as well as their rounds'. */
Estimate estimate_of_runs(const Estimate *runs, size_t count);

/* An expected value, which has no rounds of its own. */
Estimate estimate_of_expected(double value, double variance);

/* Its strays, unless they are too near to matter to a verdict by this threshold. */
unsigned large_strays(const Estimate *estimate, double threshold);

/* Whether it has a stray, and a round that is behind the others by over twice the threshold. */
bool has_slow_stray(const Estimate *estimate, bool lower_is_better, double threshold);

/* The variance of the mean; NaN if the noise is unknown. */
double estimate_variance(const Estimate *estimate);

typedef struct {
    double centre;  /* the median; NaN of no scores */
    double scatter; /* a standard deviation, from the median absolute deviation */
    size_t count;
} Peers;

/* The median and the scatter. NaNs are left out. */
Peers peers_of(const double *values, size_t count);

/* The same of scores, which are logarithms with higher better. But where the best scores stand well clear of
 * the rest, they alone give the centre: a slow majority is not the norm. */
Peers healthy_peers_of(const double *scores, size_t count, double threshold);

/* significance.c: Welch's t test for a change, and a one-sided bound for its absence. */

/* Worst first. Only a row can be missing or new. */
typedef enum {
    VERDICT_REGRESSED,
    VERDICT_MISSING,
    VERDICT_INCONCLUSIVE,
    VERDICT_IMPROVED,
    VERDICT_NEW,
    VERDICT_UNCHANGED,
    VERDICT_COUNT
} Verdict;

typedef struct {
    Estimate before, after;
    bool lower_is_better;
    double threshold; /* it passes if its loss is surely under this */
    size_t row_count; /* how many such tests share the false-alarm level */
    double tolerance; /* it fails only if its loss is over this too; 0 if the threshold alone decides */
    double luck;      /* of a rate: the share of `before` that is known to be chance, and no part of a loss */
} Contrast;

typedef struct {
    Verdict verdict;
    double change_low, change_high; /* one-sided 95% bounds; NaN if the noise is unknown */
} ContrastResult;

ContrastResult test_contrast(const Contrast *contrast);

/* The rounds per side that would give a verdict if the change and the noise stayed as they are; or 0. */
unsigned rounds_to_settle(const Contrast *contrast);

/* A change, signed so that above zero is worse. */
double loss_of_change(double change, bool lower_is_better);

/* Student's t distribution, for any degrees of freedom above zero: the chance of a value above `t`, and the t
 * that has `tail` (at most a half) above it. With INFINITY it is the normal distribution. */
double student_tail(double t, double freedom);
double student_critical(double tail, double freedom);

/* How many standard errors from an estimate its one-sided 95% bound lies. */
double bound_errors(double freedom);

/* dips.c: losses that come and go. */

typedef struct {
    const Estimate *runs; /* oldest first; at least one */
    size_t count;
    bool lower_is_better;
    double threshold;
    size_t row_count; /* how many such series share the false-alarm level */
} RunSeries;

/* A dip is a few runs in a row that are far behind good runs on both sides of them. */
typedef struct {
    size_t count;   /* 0 unless they recur */
    size_t first;   /* the run where the first began */
    double loss;    /* of the median run in them */
    bool are_proof; /* there are more than chance would give */
} Dips;

/* Marks each run that lies in a dip, if they recur. `in_dip` starts as all false. */
Dips dips_of(const RunSeries *whole, bool *in_dip);

/* trend_fit.c: steps and drifts. */

typedef enum { TREND_STEADY, TREND_STEP, TREND_DRIFT, TREND_INTERMITTENT } TrendShape;

typedef struct {
    TrendShape shape;
    size_t since;  /* the first run that changed; 0 if it is steady */
    double change; /* the latest level / the first - 1; with no step, by the ends of the best straight line */

    /* The reference is the first level, or a better one that lasted. It spans runs [first, end). */
    size_t reference_first, reference_end;
    double loss;       /* of the latest level against the reference; above zero is worse */
    double loss_bound; /* its one-sided 95% bound; NaN if the noise is unknown */
    size_t strays;     /* single runs, between two that agree better, that were set aside */
    Dips dips;         /* the levels are fitted without them */
} TrendFit;

/* Also writes each run's fitted value to `levels`, and marks `in_dip` as dips_of does. */
TrendFit trend_fit(const RunSeries *series, double *levels, bool *in_dip);

const char *trend_shape_name(TrendShape shape);
