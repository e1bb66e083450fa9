/* A row against the same row of like devices. */
#include "base/memory.h"
#include "judge/stages.h"
#include <math.h>

/* However widely a group scatters, no loss of this many thresholds passes. */
#define MOST_THRESHOLDS 2

/* Fewer values have no scatter that could stand in for the rounds' noise. */
#define LEAST_PEERS 3

/* In a group of this size, a scatter wider than that of healthy boards counts by half. */
#define HALF_WEIGHT_COUNT 8

/* Of normal data, the median's standard error over the mean's. */
#define MEDIAN_ERROR_RATIO 1.25

static const char *driver_of(const Observation *row) {
    return row->run->record->device.driver;
}

/* A row of the method, and a program's output, that most share, if most share one: Boyer and Moore's vote. */
static const Observation *usual_method(const Observation *const *rows, size_t count) {
    const Observation *leader = NULL;
    for (size_t i = 0, lead = 0; i < count; i++) {
        if (!has_value(rows[i]))
            continue;
        leader = lead ? leader : rows[i];
        lead = are_comparable(leader, rows[i]) && !outputs_differ(leader, rows[i]) ? lead + 1 : lead - 1;
    }
    return leader;
}

/* Causes are found against the typical device, so it must not be the one with an unusual driver. The usual
 * one is found by the same vote, among the devices near the centre. */
static const Observation *typical_row(const Observation *const *rows, const double *scores, size_t count,
                                      double centre, double threshold) {
    const char *driver = NULL;
    for (size_t i = 0, lead = 0; i < count; i++) {
        if (!rows[i] || !(fabs(scores[i] - centre) < threshold))
            continue;
        driver = lead ? driver : driver_of(rows[i]);
        lead = strings_differ(driver, driver_of(rows[i])) ? lead - 1 : lead + 1;
    }
    const Observation *typical = NULL;
    double nearest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (rows[i] && fabs(scores[i] - centre) < nearest && !strings_differ(driver, driver_of(rows[i]))) {
            nearest = fabs(scores[i] - centre);
            typical = rows[i];
        }
    }
    return typical;
}

/* Runs that other work may have slowed set no standard, unless there are no others. */
PeerColumn column_of(Runs peers, const Observation *like, double threshold) {
    ObservedRun *const *runs = peers.runs;
    const size_t count = peers.count;
    SCOPED const Observation **rows = allocate(count, sizeof(Observation *));
    bool any_unslowed = false;
    for (size_t i = 0; i < count; i++) {
        rows[i] = run_find(runs[i], like);
        any_unslowed = any_unslowed || (has_value(rows[i]) && !runs[i]->may_be_slowed);
    }
    const Observation *usual = usual_method(rows, count);
    SCOPED double *scores = allocate(count, sizeof *scores);
    SCOPED double *errors = allocate(count, sizeof *errors);
    size_t having = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_alike = rows[i] && are_comparable(rows[i], usual);
        const bool counts =
            is_alike && (is_program_output(usual) ? !outputs_differ(usual, rows[i])
                                                  : !(any_unslowed && runs[i]->may_be_slowed));
        having += is_alike;
        scores[i] = counts ? (lower_is_better(like->unit) ? -1 : 1) * log(rows[i]->estimate.value) : NAN;
        errors[i] = counts ? MEDIAN_ERROR_RATIO * sqrt(estimate_variance(&rows[i]->estimate)) : NAN;
    }
    PeerColumn column = {.peers = healthy_peers_of(scores, count, threshold),
                         .error = peers_of(errors, count).centre,
                         .having = having};
    column.typical = typical_row(rows, scores, count, column.peers.centre, threshold);
    return column;
}

double column_centre(const PeerColumn *column) {
    return column->typical ? exp((lower_is_better(column->typical->unit) ? -1 : 1) * column->peers.centre)
                           : NAN;
}

/* How boards differ from each other: their scatter, less what their rounds' noise accounts for. One slow
 * board in four widens even a robust scatter enough to hide in it. Healthy boards scatter by under a quarter
 * of the threshold, so more than that is discounted in a small group. */
static double deviation_between(const PeerColumn *column, double threshold) {
    const double count = (double)column->peers.count;
    const double scatter = sqrt(fmax(pow(column->peers.scatter, 2) - pow(fmax(column->error, 0), 2), 0));
    return fmax(fmin(scatter, threshold / 4), scatter * count / (count + HALF_WEIGHT_COUNT));
}

Reference reference_of_peers(const PeerColumn *standard, const PeerColumn *own, double threshold,
                             size_t value_count, double critical) {
    /* A small baseline does not show how boards differ. Devices that slowed by unlike amounts must not excuse
     * each other, so their own scatter stands in only as far as healthy boards would scatter. */
    const bool shows_scatter = standard == own || standard->peers.count >= LEAST_PEERS;
    const PeerColumn *boards = shows_scatter ? standard : own;
    const double deviation =
        fmin(deviation_between(boards, threshold), shows_scatter ? INFINITY : threshold / 2);
    const double tolerance = fmax(threshold, critical * deviation);
    const double variance = pow(fmax(standard->error, LEAST_DEVIATION), 2) / (double)standard->peers.count;
    return (Reference){
        .like = standard->typical,
        .expected = standard->peers.count == 1 && standard != own
                        ? standard->typical->estimate
                        : estimate_of_expected(column_centre(standard), variance),
        .threshold = boards->peers.scatter > threshold && shows_scatter
                         ? threshold
                         : fmin(tolerance, MOST_THRESHOLDS * threshold),
        .tolerance = tolerance,
        .lone_variance = boards->peers.count >= LEAST_PEERS ? pow(LEAST_DEVIATION, 2) : NAN,
        .row_count = value_count,
        .is_disputed = 2 * standard->peers.count <= standard->having,
    };
}
