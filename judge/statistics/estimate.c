#include "base/memory.h"
#include "base/stats.h"
#include "judge/statistics/statistics.h"
#include <math.h>
#include <stdlib.h>

/* A stray lies this many of the other rounds' standard deviations from the median. */
#define STRAY_DEVIATIONS 6
#define ROUNDS_PER_STRAY 5

/* So many that Student's distribution is the normal one. */
#define EXPECTED_FREEDOM 1000

/* For normal data. */
#define DEVIATIONS_PER_MAD 1.4826

/* A gap below the best devices is real if it is this many times their scatter. */
#define SPLIT_DEVIATIONS 6

static int by_magnitude(const void *left, const void *right) {
    return ORDER(fabs(*(const double *)left), fabs(*(const double *)right));
}

/* Fills `offsets` with the distances from the median, nearest first, and gives how many are no strays. The
 * rule does not depend on the size of the noise, so wider noise never makes a stray of a round. */
static size_t sort_offsets(double *offsets, const double *rounds, size_t count, double median) {
    for (size_t i = 0; i < count; i++)
        offsets[i] = log(rounds[i] / median);
    qsort(offsets, count, sizeof *offsets, by_magnitude);
    size_t kept = count - count / ROUNDS_PER_STRAY;
    const double reach = STRAY_DEVIATIONS * fmax(stats_deviation(offsets, kept), LEAST_DEVIATION);
    while (kept < count && fabs(offsets[kept]) <= reach)
        kept++;
    return kept;
}

double spread_of_rounds(const double *rounds, size_t count) {
    SCOPED double *offsets = allocate(count, sizeof *offsets);
    const size_t kept = sort_offsets(offsets, rounds, count, stats_median(rounds, count));
    double low = 0, high = 0;
    for (size_t i = 0; i < kept; i++) {
        low = fmin(low, offsets[i]);
        high = fmax(high, offsets[i]);
    }
    return kept > 1 ? exp(high) - exp(low) : NAN;
}

Estimate estimate_of_rounds(const double *rounds, size_t count) {
    const double median = stats_median(rounds, count);
    SCOPED double *offsets = allocate(count, sizeof *offsets);
    const size_t kept = sort_offsets(offsets, rounds, count, median);
    const double deviation = kept > 1 ? fmax(stats_deviation(offsets, kept), LEAST_DEVIATION) : NAN;
    Estimate estimate = {
        .value = median,
        .low = INFINITY,
        .high = -INFINITY,
        .mean = log(median) + stats_mean(offsets, kept),
        .round_variance = deviation * deviation,
        .rounds = (double)kept,
        .freedom = (unsigned)(kept - 1),
        .strays = (unsigned)(count - kept),
    };
    for (size_t i = 0; i < count; i++) {
        estimate.low = fmin(estimate.low, log(median) + offsets[i]);
        estimate.high = fmax(estimate.high, log(median) + offsets[i]);
    }
    return estimate;
}

/* The noise within the median run, of those that know theirs, and the widest run's range. */
static Estimate typical_run(const Estimate *runs, size_t count) {
    SCOPED double *variances = allocate(count, sizeof *variances);
    Estimate typical = {.rounds = INFINITY, .freedom = EXPECTED_FREEDOM};
    size_t known = 0;
    FOR_EACH (run, runs, count) {
        if (isnan(run->round_variance))
            continue;
        variances[known++] = run->round_variance;
        typical.rounds = fmin(typical.rounds, run->rounds);
        typical.freedom = run->freedom < typical.freedom ? run->freedom : typical.freedom;
        typical.high = fmax(typical.high, run->high - run->low);
    }
    typical.round_variance = stats_median(variances, known);
    return known ? typical : (Estimate){.rounds = 1};
}

Estimate estimate_of_runs(const Estimate *runs, size_t count) {
    if (count == 1)
        return runs[0];
    SCOPED double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = exp(runs[i].mean);
    const Estimate across = estimate_of_rounds(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = runs[i].value;

    /* The runs' means scatter by their rounds' noise alone. Only the excess lies between runs, and it
     * counts twice: in the mean of these runs, and in the run to come. */
    const Estimate within = typical_run(runs, count);
    const double excess = fmax(0, across.round_variance - within.round_variance / within.rounds);
    return (Estimate){
        .value = stats_median(values, count),
        .mean = across.mean,
        .low = across.low - (within.high - within.low) / 2,
        .high = across.high + (within.high - within.low) / 2,
        .round_variance = within.round_variance,
        .run_variance = excess * (1 + 1 / across.rounds),
        .rounds = within.rounds * across.rounds,
        /* The rounds' degrees of freedom count too. Otherwise two earlier runs would have one, and prove less
         * than a single run does. */
        .freedom = within.freedom + across.freedom,
        .strays = across.strays,
    };
}

Estimate estimate_of_expected(double value, double variance) {
    return (Estimate){value, log(value), log(value), log(value), 0, variance, INFINITY, EXPECTED_FREEDOM, 0};
}

unsigned large_strays(const Estimate *estimate, double threshold) {
    return estimate->high - estimate->low > threshold / 2 ? estimate->strays : 0;
}

bool has_slow_stray(const Estimate *estimate, bool lower_is_better, double threshold) {
    return estimate->strays && (lower_is_better ? estimate->high - estimate->mean
                                                : estimate->mean - estimate->low) > 2 * threshold;
}

double estimate_variance(const Estimate *estimate) {
    return estimate->round_variance / estimate->rounds + estimate->run_variance;
}

static Peers median_and_scatter(const double *scores, size_t count) {
    const double centre = stats_median(scores, count);
    SCOPED double *distances = allocate(count, sizeof *distances);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(scores[i] - centre);
    return (Peers){centre, DEVIATIONS_PER_MAD * stats_median(distances, count), count};
}

/* Fills `known` with those that are not NaN, and gives how many they are. */
static size_t take_known(double *known, const double *values, size_t count) {
    size_t taken = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            known[taken++] = values[i];
    return taken;
}

Peers peers_of(const double *values, size_t count) {
    SCOPED double *known = allocate(count, sizeof *known);
    return median_and_scatter(known, take_known(known, values, count));
}

#define SMALL_GROUP 8 /* one node, of which a fault may slow all but one */
#define RACK 72
#define BEYOND_SOUND_BOARDS 0.2 /* none is so far ahead of its model, unless the host sets the pace */

/* The fewer the best devices, the further ahead they must be to set the norm. */
static double least_lead(size_t best, size_t count, double threshold) {
    if (2 * best >= count || (best > 1 && 4 * best >= count))
        return 2 * threshold;
    const double lead = (best > 1 || count <= SMALL_GROUP ? 5 : 20) * threshold;
    return count <= RACK && 2 * threshold < BEYOND_SOUND_BOARDS ? fmin(lead, BEYOND_SOUND_BOARDS) : lead;
}

static int best_first(const void *left, const void *right) {
    return doubles_ascending(right, left);
}

Peers healthy_peers_of(const double *scores, size_t count, double threshold) {
    SCOPED double *sorted = allocate(count, sizeof *sorted);
    const size_t known = take_known(sorted, scores, count);
    qsort(sorted, known, sizeof *sorted, best_first);
    Peers peers = median_and_scatter(sorted, known);
    for (size_t best = known / 2; best > 0; best--) {
        const double lead = sorted[best - 1] - sorted[best];
        if (!(lead > least_lead(best, known, threshold)))
            continue;
        const Peers better = median_and_scatter(sorted, best);
        if (lead > SPLIT_DEVIATIONS * better.scatter)
            peers = (Peers){better.centre, better.scatter, known};
    }
    return peers;
}
