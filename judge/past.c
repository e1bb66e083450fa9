/* A row against the same device's earlier runs. Steps, drifts and dips among them are found first, so that a
 * loss never becomes the norm by lasting. */
#include "base/memory.h"
#include "judge/stages.h"
#include <math.h>

enum {
    LEAST_LENDING_RUNS = 3, /* whose scatter can stand for the noise of a run with one round */
    LEAST_BOUNDING_RUNS = 5,
    RECENT_RUNS = 10,
};

#define LEAST_STRAY_LOSS 0.05

static const char *const FOR_DIPS =
    "Some rows are slow in a few runs and not in those between. Further runs will confirm or clear that.";
static const char *const FOR_DISTURBED_DIPS = "Some rows are slow whenever their run is disturbed. Measure "
                                              "when nothing else uses the device or its host.";
static const char *const FOR_HIDDEN_LOSS =
    "The runs vary enough to hide a loss. Add more, or raise --threshold.";

typedef bool RunTest(const ObservedRun *run, const ObservedRun *now);

static bool is_another_run(const ObservedRun *run, const ObservedRun *now) {
    return !runs_are_copies(run, now);
}

static bool is_same_kind(const ObservedRun *run, const ObservedRun *now) {
    return !run->record->source == !now->record->source;
}

static bool is_same_mode(const ObservedRun *run, const ObservedRun *now) {
    return !strings_differ(run->record->device.power_mode, now->record->device.power_mode);
}

/* The finished rows of a measurement that was cut short are sound, but a part of a program is not. */
static bool is_usable(const ObservedRun *run, const ObservedRun *now) {
    return run->record->complete || !now->record->source;
}

/* Drops the runs that fail the test, unless all do. */
static void prefer_runs(History *history, RunTest *test, const ObservedRun *now) {
    size_t kept = 0;
    for (size_t i = 0; i < history->count; i++)
        if (test(history->runs[i], now))
            history->runs[kept++] = history->runs[i];
    history->count = kept ? kept : history->count;
}

History past_of(Arena *arena, const History *base, ObservedRun *now) {
    History past = {0};
    for (size_t i = 0; base && i < base->count; i++)
        runs_add(arena, &past, base->runs[i]);
    prefer_runs(&past, is_another_run, now);
    prefer_runs(&past, is_same_kind, now);
    prefer_runs(&past, is_same_mode, now);
    prefer_runs(&past, is_usable, now);
    runs_add(arena, &past, now);
    return past;
}

/* How much a row says: a skipped one says only that it should have been measured. */
static int weight_of(const Observation *row) {
    return !row ? 0 : row->status == STATUS_SKIPPED ? 1 : row->status == STATUS_OK ? 3 : 2;
}

/* The newest earlier run that can be compared with `now`; else the newest of those that say most. */
static const Observation *earlier_row(const History *history, const Observation *like,
                                      const Observation *now) {
    const Observation *best = NULL;
    for (size_t i = history->count - 1; i-- > 0;) {
        const Observation *row = run_find(history->runs[i], like);
        if (are_comparable(row, now))
            return row;
        best = weight_of(row) > weight_of(best) ? row : best;
    }
    return best;
}

bool past_has_row(const History *history, const Observation *like) {
    const Observation *row = earlier_row(history, like, NULL);
    return row && row->status != STATUS_UNSUPPORTED;
}

bool past_has_value(const History *history, const Observation *like) {
    return has_value(earlier_row(history, like, NULL));
}

static void add_settings(Differences *list, const TrendPoint *before, const TrendPoint *after) {
    differences_of_runs(list, before->observation->run, after->observation->run, OF_SETTINGS | OF_HOST);
}

/* A driver changes at one stroke, so it explains no drift. */
static Cause cause_within(const RowTrend *trend, Cause cause) {
    return cause == CAUSE_DRIVER && trend->fit.shape == TREND_DRIFT ? CAUSE_UNKNOWN : cause;
}

/* A change may be dated one run off, so where no setting changed with it, a run more is taken on each side. A
 * drift's clocks are taken from there to its end. */
static void explain_trend(JudgedRow *row) {
    RowTrend *trend = &row->trend;
    const TrendPoint *points = trend->points;
    const TrendShape shape = trend->fit.shape;
    const bool has_loss = trend->fit.loss > row->threshold / 2;
    trend->changed_at = shape == TREND_STEP && has_loss ? trend->fit.reference_end : trend->fit.since;
    size_t from = trend->changed_at - 1, to = trend->changed_at;
    const double speed = row_speed(row, points[from].level,
                                   shape == TREND_INTERMITTENT ? points[to].observation->estimate.value
                                   : shape == TREND_STEP       ? points[to].level
                                                               : points[trend->count - 1].level);
    add_settings(&trend->settings, &points[from], &points[to]);
    if (!trend->settings.count && shape != TREND_INTERMITTENT) {
        from -= from > 0;
        to += to + 1 < trend->count;
        add_settings(&trend->settings, &points[from], &points[to]);
    }
    to = shape == TREND_DRIFT ? trend->count - 1 : to;
    differences_of_rows(&trend->conditions, points[from].observation, points[to].observation);
    trend->cause = cause_within(trend, likely_cause(speed, points[from].observation, points[to].observation));
}

static void fit_trend(Arena *arena, JudgedRow *row, const TrendPoint *points, size_t count,
                      size_t row_count) {
    SCOPED Estimate *estimates = allocate(count, sizeof *estimates);
    SCOPED double *levels = allocate(count, sizeof *levels);
    SCOPED bool *in_dip = allocate(count, sizeof *in_dip);
    for (size_t i = 0; i < count; i++)
        estimates[i] = points[i].observation->estimate;
    const RunSeries series = {estimates, count, lower_is_better(row->unit), row->threshold, row_count};
    row->trend.fit = trend_fit(&series, levels, in_dip);
    row->trend.points = arena_allocate(arena, count, sizeof *points);
    row->trend.count = count;
    for (size_t i = 0; i < count; i++)
        row->trend.points[i] = (TrendPoint){points[i].observation, points[i].run, levels[i], in_dip[i]};
    if (row->trend.fit.shape != TREND_STEADY)
        explain_trend(row);
}

/* The earlier runs at the reference level of the row's trend, or all of them if it has none. */
static Reference reference_of_runs(const JudgedRow *row, const TrendPoint *points, size_t count) {
    const RowTrend *trend = &row->trend;
    const size_t end =
        trend->count && trend->fit.reference_end < count ? trend->fit.reference_end : count - 1;
    SCOPED Estimate *estimates = allocate(count, sizeof *estimates);
    Reference reference = {.threshold = row->threshold};
    size_t kept = 0;
    for (size_t i = trend->fit.reference_first; i < end; i++) {
        if (kept && trend->count && trend->points[i].in_dip)
            continue;
        reference.like = points[i].observation;
        estimates[kept++] = points[i].observation->estimate;
    }
    reference.expected = estimate_of_runs(estimates, kept);
    reference.lone_variance = kept >= LEAST_LENDING_RUNS ? reference.expected.round_variance : NAN;
    return reference;
}

static void weigh_dips(Arena *arena, JudgedRow *row) {
    const RowTrend *trend = &row->trend;
    size_t runs = 0, disturbed = 0;
    FOR_EACH (point, trend->points, trend->count) {
        runs += point->in_dip;
        disturbed +=
            point->in_dip && (point->observation->run->is_scattered || point->observation->run->is_shared);
    }
    row_add_note(arena, row,
                 arena_format(arena, "%.0f%% slower in %zu of the last %zu runs", 100 * trend->fit.dips.loss,
                              runs, trend->count - trend->fit.dips.first));
    const bool is_disturbed = 2 * disturbed > runs && trend->cause != CAUSE_THERMAL;
    if (row->verdict == VERDICT_REGRESSED)
        return;
    row_doubt(arena, row, NULL, is_disturbed ? FOR_DISTURBED_DIPS : FOR_DIPS);
    row->cause = trend->cause;
    if (trend->fit.dips.are_proof && !is_disturbed) {
        row->verdict = VERDICT_REGRESSED;
        row->remedy = NULL;
    }
}

/* One slow round is noise. One in most runs is not. */
static void weigh_stray_rounds(Arena *arena, JudgedRow *row) {
    const RowTrend *trend = &row->trend;
    const size_t recent = trend->count < RECENT_RUNS ? trend->count : RECENT_RUNS;
    size_t strays = 0;
    for (size_t i = trend->count - recent; i < trend->count; i++)
        strays += has_slow_stray(&trend->points[i].observation->estimate, lower_is_better(row->unit),
                                 row->threshold);
    if (strays >= LEAST_BOUNDING_RUNS)
        row_doubt(arena, row,
                  arena_format(arena, "a round was slow in %zu of the last %zu runs", strays, recent),
                  FOR_DIPS);
}

/* A run of one round, a row that the host paces, and a user's program stray too often to tell of the device.
 */
static void mark_stray_runs(const History *history, const JudgedRow *row) {
    const RowTrend *trend = &row->trend;
    for (size_t i = 1; i + 1 < trend->count; i++) {
        const TrendPoint *point = &trend->points[i];
        const Estimate *own = &point->observation->estimate;
        const double loss = loss_of_change(own->value / point->level - 1, lower_is_better(row->unit));
        if (loss > fmax(2 * row->threshold, LEAST_STRAY_LOSS) && own->rounds > 1 && !point->in_dip &&
            measurement_type(row->id).pace != PACE_HOST && !is_of_program(point->observation))
            history->runs[point->run]->has_stray_row = true;
    }
}

/* What all the runs show, beyond what the newest shows against the reference. */
static void weigh_trend(Arena *arena, JudgedRow *row) {
    const TrendFit *fit = &row->trend.fit;
    const bool has_lost = fit->shape != TREND_STEADY && fit->loss > row->threshold;
    row->cause = cause_within(&row->trend, row->cause);
    if (has_lost && row->verdict == VERDICT_INCONCLUSIVE && row->loss > row->threshold / 2) {
        row->cause =
            row->trend.cause; /* several runs at a worse level prove what the newest could not alone */
        row_convict(arena, row);
    } else if (verdict_passes(row->verdict) && fit->loss_bound >= row->threshold &&
               (has_lost || row->trend.count >= LEAST_BOUNDING_RUNS)) {
        row_doubt(arena, row,
                  arena_format(arena, "the runs could hide a loss of %.1f%%", 100 * fit->loss_bound),
                  FOR_HIDDEN_LOSS);
    }
    if (fit->dips.count)
        weigh_dips(arena, row);
    else if (verdict_passes(row->verdict))
        weigh_stray_rounds(arena, row);
}

/* The first runs are the reference. So disturbed ones before the first sound one go, if they were slower.
 * Gives how many are left. */
static size_t drop_disturbed_start(TrendPoint *points, size_t count) {
    size_t sound = 0, kept = 0;
    while (sound < count &&
           (points[sound].observation->run->is_disturbed || points[sound].observation->run->may_be_slowed))
        sound++;
    if (sound + 1 >= count)
        return count;
    const double value = points[sound].observation->estimate.value;
    for (size_t i = 0; i < count; i++)
        if (i >= sound ||
            (points[i].observation->estimate.value > value) != lower_is_better(points[i].observation->unit))
            points[kept++] = points[i];
    return kept;
}

JudgedRow row_against_past(Judgement *judgement, const History *history, const Observation *like) {
    Arena *arena = &judgement->arena;
    const ObservedRun *newest = history_newest(history);
    const Observation *now = run_find(newest, like), *before = earlier_row(history, like, now);
    const Observation *model = has_value(before) && !are_comparable(before, now) ? before : now;
    JudgedRow row = row_new(arena, judgement->criteria, before, now);

    SCOPED TrendPoint *points = allocate(history->count, sizeof *points);
    size_t count = 0;
    for (size_t run = 0; run < history->count; run++) {
        const Observation *each = run_find(history->runs[run], like);
        if (are_comparable(each, model) && (each != now || model == now))
            points[count++] = (TrendPoint){.observation = each, .run = run};
        else if (each != now && has_value(each))
            row.left_out_runs = true;
    }
    count = drop_disturbed_start(points, count);
    if (count > 2 || (count && judgement->question == QUESTION_TREND))
        fit_trend(arena, &row, points, count, newest->row_count + 1);
    if (row_is_untestable(arena, &row))
        return row;

    const bool of_output = is_program_output(now);
    Reference reference =
        of_output ? reference_of_outputs(points, count) : reference_of_runs(&row, points, count);
    reference.row_count = newest->row_count;
    row_test(arena, &row, &reference);
    if (count > 2 && !of_output)
        weigh_trend(arena, &row);
    mark_stray_runs(history, &row);
    if (judgement->question != QUESTION_FLEET)
        differences_of_rows(&row.differences, row.reference, now);
    return row;
}

/* A measurement that any earlier run made is still expected. A kernel that the program has since lost is not.
 */
void add_rows_against_past(Judgement *judgement, JudgedDevice *device) {
    const History *history = &device->history;
    ScopedMap done = {0};
    for (size_t run = history->count; run-- > (device->of_kernels ? history->count - 2 : 0);) {
        for (size_t i = 0; i < history->runs[run]->row_count; i++) {
            const Observation *like = &history->runs[run]->rows[i];
            if (!like->is_chosen || like->status == STATUS_UNSUPPORTED || map_get(&done, like->key))
                continue;
            map_put(&done, like->key, &done);
            const bool is_lone_total = like->is_kernel && !like->point &&
                                       !(run_find(device->run, like) && run_find(device_base(device), like));
            if (is_lone_total)
                continue;
            const JudgedRow row = row_against_past(judgement, history, like);
            device_add_row(judgement, device, &row);
        }
    }
}
