/* Two models are fitted to the logarithms by weighted least squares: flat levels with steps between them, and
 * one level that starts to slope. Of those that pass a t test, the closer fit is taken. */
#include "base/memory.h"
#include "base/stats.h"
#include "judge/statistics/statistics.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Clocks hop by 0.75% from run to run, and that is no step. */
#define LEAST_CHANGE 0.01

/* What a step must save, in variances, to be worth a test; and a drift, to start later than the first run. */
#define CANDIDATE_SAVING 10

#define STRAY_DEVIATIONS 3

enum { LEAST_DRIFT_RUNS = 5, LEAST_LASTING_RUNS = 3 };

typedef struct {
    double weight, sum, squares;
} Sums;

typedef struct {
    size_t count;
    Sums *before;          /* [i] is over the runs before i, so there are count + 1 */
    double round_variance; /* of a run's mean, from its rounds alone; 0 if unknown */
    double round_freedom;
    double rough_variance; /* of a run, from the differences between neighbours */
    double tail;           /* the level of each test */
    double least_change;
} Data;

typedef struct {
    double variance, freedom; /* of one run */
} Noise;

typedef struct {
    size_t *starts; /* of each level, and then the count of runs */
    size_t count;   /* of levels */
} Steps;

typedef struct {
    size_t knee; /* the last run at the first level */
    double first, slope;
    double slope_weight; /* a run's variance over the slope's */
    double misfit;       /* the weighted sum of squared residuals */
} Drift;

static Sums sums_of(const Data *data, size_t first, size_t end) {
    const Sums a = data->before[first], b = data->before[end];
    return (Sums){b.weight - a.weight, b.sum - a.sum, b.squares - a.squares};
}

static double misfit_of(Sums sums) {
    return sums.squares - sums.sum * sums.sum / sums.weight;
}

/* The mean of the variances that are not far above their median, which alone would be too low. */
static void pool_round_noise(Data *data, const RunSeries *series) {
    SCOPED double *variances = allocate(series->count, sizeof *variances);
    size_t known = 0, kept = 0;
    FOR_EACH (run, series->runs, series->count) {
        if (isnan(run->round_variance))
            continue;
        variances[known++] = estimate_variance(run);
        data->round_freedom += run->freedom;
    }
    const double most = 6 * stats_median(variances, known);
    for (size_t i = 0; i < known; i++)
        if (variances[i] <= most)
            variances[kept++] = variances[i];
    data->round_variance = kept ? stats_mean(variances, kept) : 0;
}

/* Neither a few steps nor a drift moves this. Two differences have no middle, so the smaller stands for it.
 */
static double variance_of_neighbours(const double *values, size_t count) {
    if (count < 4)
        return count < 3 ? 0 : pow(fmin(fabs(values[1] - values[0]), fabs(values[2] - values[1])), 2) / 2;
    SCOPED double *differences = allocate(count - 1, sizeof *differences);
    for (size_t i = 1; i < count; i++)
        differences[i - 1] = values[i] - values[i - 1];
    const double scatter = peers_of(differences, count - 1).scatter;
    return scatter * scatter / 2;
}

/* A stray takes the value of the run before it. A run whose own rounds disagree counts for less. */
static size_t sum_runs(Data *data, const RunSeries *series, double *values) {
    const double far = fmax(STRAY_DEVIATIONS * sqrt(data->rough_variance), data->least_change);
    size_t strays = 0;
    for (size_t i = 0; i < data->count; i++) {
        if (i > 0 && i + 1 < data->count &&
            (values[i] < fmin(values[i - 1], values[i + 1]) - far ||
             values[i] > fmax(values[i - 1], values[i + 1]) + far)) {
            values[i] = values[i - 1];
            strays++;
        }
        const double own = estimate_variance(&series->runs[i]);
        const double weight = own > 6 * data->rough_variance ? data->rough_variance / own : 1;
        const Sums sums = data->before[i];
        data->before[i + 1] = (Sums){sums.weight + weight, sums.sum + weight * values[i],
                                     sums.squares + weight * values[i] * values[i]};
    }
    return strays;
}

/* Runs scatter at least as their rounds imply. Only the excess over that rests on the few runs, so the
 * degrees of freedom are Satterthwaite's, of the two parts. */
static Noise noise_of(const Data *data, double misfit, size_t parameters) {
    if (data->count <= parameters)
        return (Noise){data->round_variance, data->round_freedom};
    const double freedom = (double)(data->count - parameters);
    const double variance = fmax(fmax(misfit / freedom, data->round_variance), pow(LEAST_DEVIATION, 2));
    if (data->round_freedom == 0)
        return (Noise){variance, freedom};
    const double share = data->round_variance / variance;
    return (Noise){variance, 1 / (pow(1 - share, 2) / freedom + share * share / data->round_freedom)};
}

/* `weight` is a run's variance over that of `change`. */
static bool is_proven(const Data *data, Noise noise, double change, double weight) {
    return fabs(change) >= data->least_change && noise.freedom > 0 &&
           student_tail(fabs(change) * sqrt(weight / noise.variance), noise.freedom) < data->tail;
}

/* The levels with the least misfit, at a price for each: optimal partitioning. */
static Steps candidate_steps(const Data *data) {
    SCOPED double *cost = allocate(data->count + 1, sizeof *cost);
    SCOPED size_t *last_start = allocate(data->count + 1, sizeof *last_start);
    for (size_t end = 1; end <= data->count; end++) {
        cost[end] = INFINITY;
        for (size_t start = 0; start < end; start++) {
            const double total = cost[start] + misfit_of(sums_of(data, start, end));
            if (total < cost[end]) {
                cost[end] = total;
                last_start[end] = start;
            }
        }
        cost[end] += CANDIDATE_SAVING * data->rough_variance;
    }
    Steps steps = {.starts = allocate(data->count + 1, sizeof *steps.starts)};
    for (size_t end = data->count; end > 0; end = last_start[end])
        steps.count++;
    for (size_t end = data->count, i = steps.count; end > 0; end = last_start[end])
        steps.starts[i--] = end;
    return steps;
}

static Sums level_sums(const Data *data, const Steps *steps, size_t level) {
    return sums_of(data, steps->starts[level], steps->starts[level + 1]);
}

static double misfit_of_steps(const Data *data, const Steps *steps) {
    double misfit = 0;
    for (size_t i = 0; i < steps->count; i++)
        misfit += misfit_of(level_sums(data, steps, i));
    return misfit;
}

typedef struct {
    double change, weight;
} Step;

static Step step_between(Sums from, Sums to) {
    return (Step){to.sum / to.weight - from.sum / from.weight, 1 / (1 / from.weight + 1 / to.weight)};
}

/* Joins the two levels of the weakest step that is not proven. False if all are. */
static bool drop_weakest_step(const Data *data, Steps *steps) {
    const Noise noise = noise_of(data, misfit_of_steps(data, steps), steps->count);
    size_t weakest = 0;
    double least = INFINITY;
    for (size_t i = 1; i < steps->count; i++) {
        const Step step = step_between(level_sums(data, steps, i - 1), level_sums(data, steps, i));
        const double saving = step.change * step.change * step.weight;
        if (saving < least && !is_proven(data, noise, step.change, step.weight)) {
            least = saving;
            weakest = i;
        }
    }
    if (weakest)
        memmove(&steps->starts[weakest], &steps->starts[weakest + 1],
                (steps->count-- - weakest) * sizeof *steps->starts);
    return weakest > 0;
}

/* Regresses on x = max(0, run - knee) for each knee, from the last back. `line` is the fit with a knee of 0.
 */
static Drift best_drift(const Data *data, Drift *line) {
    const Sums all = sums_of(data, 0, data->count);
    Drift best = {.misfit = INFINITY};
    double x = 0, xx = 0, xy = 0;
    for (size_t knee = data->count - 1; knee-- > 0;) {
        const Sums later = sums_of(data, knee + 1, data->count);
        xx += 2 * x + later.weight;
        x += later.weight;
        xy += later.sum;
        const double weight = xx - x * x / all.weight;
        const double slope = (xy - x * all.sum / all.weight) / weight;
        *line = (Drift){knee, (all.sum - slope * x) / all.weight, slope, weight,
                        misfit_of(all) - slope * slope * weight};
        if (data->count - knee >= LEAST_DRIFT_RUNS && line->misfit < best.misfit)
            best = *line;
    }
    const double variance = noise_of(data, best.misfit, 3).variance;
    return isfinite(best.misfit) && line->misfit - best.misfit < CANDIDATE_SAVING * variance ? *line : best;
}

static Step step_of_drift(const Data *data, const Drift *drift) {
    const double runs = (double)(data->count - 1 - drift->knee);
    return (Step){drift->slope * runs, drift->slope_weight / (runs * runs)};
}

static void set_loss(TrendFit *fit, const RunSeries *series, Noise noise, Step step) {
    const double margin = bound_errors(noise.freedom) * sqrt(noise.variance / step.weight);
    fit->loss = loss_of_change(expm1(step.change), series->lower_is_better);
    fit->loss_bound = loss_of_change(expm1(step.change + (series->lower_is_better ? margin : -margin)),
                                     series->lower_is_better);
}

static void describe_steps(TrendFit *fit, const RunSeries *series, const Data *data, const Steps *steps) {
    const Sums latest = level_sums(data, steps, steps->count - 1);
    size_t best = 0;
    for (size_t i = 1; i < steps->count; i++) {
        const double change = step_between(level_sums(data, steps, best), level_sums(data, steps, i)).change;
        if (steps->starts[i + 1] - steps->starts[i] >= LEAST_LASTING_RUNS &&
            loss_of_change(change, series->lower_is_better) < 0)
            best = i;
    }
    fit->shape = TREND_STEP;
    fit->since = steps->starts[1];
    fit->change = expm1(step_between(level_sums(data, steps, 0), latest).change);
    fit->reference_first = steps->starts[best];
    fit->reference_end = steps->starts[best + 1];
    set_loss(fit, series, noise_of(data, misfit_of_steps(data, steps), steps->count),
             step_between(level_sums(data, steps, best), latest));
}

/* The reference is the runs at the better end that lie within an eighth of the threshold of it. */
static void describe_drift(TrendFit *fit, const RunSeries *series, const Drift *drift) {
    const size_t near =
        (size_t)fmin(series->threshold / 8 / fabs(drift->slope), (double)(series->count - drift->knee - 2));
    fit->shape = TREND_DRIFT;
    fit->since = drift->knee + 1;
    if (fit->loss > 0)
        fit->reference_end = drift->knee + 1 + near;
    else
        fit->reference_first = series->count - 2 - near;
}

static void fit_models(TrendFit *fit, const RunSeries *series, const Data *data, double *levels) {
    Steps steps = candidate_steps(data);
    while (drop_weakest_step(data, &steps))
        continue;
    Drift line = {0};
    const Drift drift = best_drift(data, &line);
    const Noise noise = noise_of(data, drift.misfit, drift.knee ? 3 : 2);
    const Step slide = step_of_drift(data, &drift);
    /* Each step beyond the first must earn its place. */
    const double price = 2 * CANDIDATE_SAVING * data->rough_variance * fmax((double)steps.count - 2, 0);
    const bool drifts = isfinite(drift.misfit) && is_proven(data, noise, slide.change, slide.weight) &&
                        drift.misfit < misfit_of_steps(data, &steps) + price;
    const Step whole = drifts ? slide : step_of_drift(data, &line);
    fit->change = expm1(whole.change);
    set_loss(fit, series, drifts ? noise : noise_of(data, line.misfit, 2), whole);
    if (drifts)
        describe_drift(fit, series, &drift);
    else if (steps.count > 1)
        describe_steps(fit, series, data, &steps);

    for (size_t i = 0, level = 0; i < data->count; i++) {
        level += i == steps.starts[level + 1];
        const Sums sums = level_sums(data, &steps, level);
        levels[i] = drifts ? drift.first + drift.slope * fmax((double)i - (double)drift.knee, 0)
                           : sums.sum / sums.weight;
    }
    free(steps.starts);
}

static TrendFit fit_levels(const RunSeries *series, double *levels) {
    const size_t count = series->count;
    TrendFit fit = {.reference_end = count, .change = NAN, .loss = NAN, .loss_bound = NAN};
    Data data = {.count = count,
                 .before = allocate(count + 1, sizeof *data.before),
                 .tail = FALSE_ALARM_LEVEL / 4 / (double)(series->row_count * count),
                 .least_change = fmin(LEAST_CHANGE, series->threshold / 2)};
    for (size_t i = 0; i < count; i++)
        levels[i] = series->runs[i].mean - series->runs[0].mean;
    if (count > 1) {
        pool_round_noise(&data, series);
        data.rough_variance =
            fmax(fmax(variance_of_neighbours(levels, count), data.round_variance), pow(LEAST_DEVIATION, 2));
        fit.strays = sum_runs(&data, series, levels);
        fit_models(&fit, series, &data, levels);
    }
    for (size_t i = 0; i < count; i++)
        levels[i] = exp(levels[i] + series->runs[0].mean);
    free(data.before);
    return fit;
}

/* A run in a dip takes the value of the good run before it. */
TrendFit trend_fit(const RunSeries *series, double *levels, bool *in_dip) {
    const Dips dips = dips_of(series, in_dip);
    SCOPED Estimate *good = allocate(series->count, sizeof *good);
    for (size_t i = 0; i < series->count; i++)
        good[i] = i > 0 && in_dip[i] ? good[i - 1] : series->runs[i];
    RunSeries filled = *series;
    filled.runs = good;
    TrendFit fit = fit_levels(&filled, levels);
    fit.dips = dips;
    if (dips.count && (fit.shape == TREND_STEADY || !(fit.loss > series->threshold))) {
        fit.shape = TREND_INTERMITTENT;
        fit.since = dips.first;
    }
    return fit;
}

const char *trend_shape_name(TrendShape shape) {
    static const char *const names[] = {[TREND_STEADY] = "steady",
                                        [TREND_STEP] = "step",
                                        [TREND_DRIFT] = "drift",
                                        [TREND_INTERMITTENT] = "intermittent"};
    return names[shape];
}
