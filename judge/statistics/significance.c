#include "judge/statistics/statistics.h"
#include <math.h>
#include <pthread.h>

#define SEPARATION_RANGES 1.5

/* The chance that a change lies beyond its one-sided bound. */
#define BOUND_TAIL 0.05

enum { LEAST_SEPARATED_ROUNDS = 4, MOST_ADVISED_ROUNDS = 40, FRACTION_TERMS = 2000, BISECTIONS = 40 };

/* The regularised incomplete beta function by its continued fraction (DLMF 8.17.22), evaluated forwards
 * by Lentz's method. It converges quickly for x below (a + 1) / (a + b + 2). */
static double beta_fraction(double x, double a, double b) {
    const double tiny = 1e-300;
    double fraction = 1;
    double upper = 1;
    double lower = 0;
    for (int term = 1; term <= FRACTION_TERMS; term++) {
        const double m = floor(term / 2.0);
        const double numerator = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        const double coefficient = numerator * x / ((a + term - 1) * (a + term));
        lower = 1 / (1 + coefficient * lower + tiny);
        upper = 1 + coefficient / upper + tiny;
        fraction *= upper * lower;
        if (!(fabs(upper * lower - 1) > 1e-12))
            break;
    }
    int sign; /* lgamma would write it to a global, from several threads */
    return exp(lgamma_r(a + b, &sign) - lgamma_r(a, &sign) - lgamma_r(b, &sign) + a * log(x) +
               b * log1p(-x)) /
           (a * fraction);
}

static double incomplete_beta(double x, double a, double b) {
    return x < (a + 1) / (a + b + 2) ? beta_fraction(x, a, b) : 1 - beta_fraction(1 - x, b, a);
}

double student_tail(double t, double freedom) {
    if (isinf(freedom))
        return erfc(t / sqrt(2)) / 2;
    const double beyond = incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5) / 2;
    return t > 0 ? beyond : 1 - beyond;
}

/* Bisects on log t, since one degree of freedom puts small tails at t in the millions. */
double student_critical(double tail, double freedom) {
    double low = 1e-6;
    double high = 1e12;
    for (int step = 0; freedom > 0 && step < BISECTIONS; step++) {
        const double middle = sqrt(low * high);
        if (student_tail(middle, freedom) > tail)
            low = middle;
        else
            high = middle;
    }
    return freedom > 0 ? high : NAN;
}

/* A fleet asks for a bound in each row of each device, so they are tabulated, against 1 / freedom. */
enum { BOUND_STEPS = 128 };
static double bounds[BOUND_STEPS + 1];

static void tabulate_bounds(void) {
    for (int i = 0; i <= BOUND_STEPS; i++)
        bounds[i] = student_critical(BOUND_TAIL, i ? (double)BOUND_STEPS / i : INFINITY);
}

double bound_errors(double freedom) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!(freedom > 1))
        return student_critical(BOUND_TAIL, freedom);
    pthread_once(&once, tabulate_bounds);
    const double place = BOUND_STEPS / freedom;
    const int step = (int)place;
    return bounds[step] + (place - step) * (bounds[step + 1] - bounds[step]);
}

double loss_of_change(double change, bool lower_is_better) {
    return lower_is_better ? change : -change;
}

/* Welch and Satterthwaite's degrees of freedom. */
static double joint_freedom(const Estimate *a, const Estimate *b) {
    const double variance_a = estimate_variance(a);
    const double variance_b = estimate_variance(b);
    return pow(variance_a + variance_b, 2) /
           (variance_a * variance_a / a->freedom + variance_b * variance_b / b->freedom);
}

/* Leaving out the worst round of five is a choice among five tests, so it counts like five rows. */
static double tests_tried(const Estimate *estimate, double threshold) {
    return large_strays(estimate, threshold) ? USUAL_ROUNDS : 1;
}

/* Whether the best new round is worse than the worst old one by more than `most`, and by far more than the
 * old ones differ. A t test on a few rounds cannot prove that where the new ones scatter widely. */
static bool all_rounds_are_worse(const Contrast *contrast, double most) {
    const Estimate *before = &contrast->before, *after = &contrast->after;
    const double gap = contrast->lower_is_better ? after->low - before->high : before->low - after->high;
    const double range = before->high - before->low;
    return (isinf(before->rounds) || fmin(before->rounds, after->rounds) >= LEAST_SEPARATED_ROUNDS) &&
           (contrast->lower_is_better ? expm1(gap) : -expm1(-gap)) > most &&
           gap > SEPARATION_RANGES * (range + fmin(range, after->high - after->low));
}

ContrastResult test_contrast(const Contrast *contrast) {
    const Estimate *before = &contrast->before, *after = &contrast->after;
    const double error = sqrt(estimate_variance(before) + estimate_variance(after));
    if (!(error > 0))
        return (ContrastResult){VERDICT_INCONCLUSIVE, NAN, NAN};

    const double freedom = joint_freedom(before, after);
    const double shift = after->mean - before->mean, median_shift = log(after->value) - before->mean;
    const double change = after->value / before->value - 1;
    const double margin = bound_errors(freedom) * error;
    /* The test is on means and the reported change on medians. The bounds hold both, so that rounds which
     * scatter to the good side cannot help a row to pass. */
    ContrastResult result = {VERDICT_INCONCLUSIVE,
                             fmin(change, expm1(fmin(shift, median_shift) - margin) + contrast->luck),
                             fmax(change, expm1(fmax(shift, median_shift) + margin))};

    const double level =
        FALSE_ALARM_LEVEL / ((double)contrast->row_count * tests_tried(before, contrast->threshold) *
                             tests_tried(after, contrast->threshold));
    const double loss = loss_of_change(change, contrast->lower_is_better);
    const double most = fmax(contrast->threshold, contrast->tolerance);
    const bool is_proven = fabs(loss) > (loss > 0 ? most : contrast->threshold) &&
                           ((shift * change > 0 && 2 * student_tail(fabs(shift) / error, freedom) < level) ||
                            all_rounds_are_worse(contrast, most));
    if (is_proven)
        result.verdict = loss > 0 ? VERDICT_REGRESSED : VERDICT_IMPROVED;
    else if ((contrast->lower_is_better ? result.change_high : -result.change_low) < contrast->threshold)
        result.verdict = VERDICT_UNCHANGED;
    return result;
}

static Estimate with_rounds(Estimate estimate, unsigned rounds) {
    estimate.rounds = fmax(estimate.rounds, rounds);
    estimate.freedom = estimate.freedom < rounds ? rounds - 1 : estimate.freedom;
    return estimate;
}

unsigned rounds_to_settle(const Contrast *contrast) {
    if (isnan(contrast->before.round_variance) || isnan(contrast->after.round_variance))
        return USUAL_ROUNDS;
    for (unsigned rounds = USUAL_ROUNDS; rounds <= MOST_ADVISED_ROUNDS; rounds *= 2) {
        Contrast longer = *contrast;
        longer.before = with_rounds(contrast->before, rounds);
        longer.after = with_rounds(contrast->after, rounds);
        const bool is_more = rounds > contrast->after.rounds + (double)contrast->after.strays ||
                             rounds > contrast->before.rounds + (double)contrast->before.strays;
        if (is_more && test_contrast(&longer).verdict != VERDICT_INCONCLUSIVE)
            return rounds;
    }
    return 0;
}
