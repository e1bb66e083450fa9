/* `trend`: each device's newest run against its earlier ones, in each power mode apart, told by the levels
 * that were fitted to them. */
#include "judge/stages.h"
#include <math.h>

/* In place of the newest run's own figures. */
static void tell_by_levels(Arena *arena, JudgedRow *row) {
    const RowTrend *trend = &row->trend;
    const TrendFit *fit = &trend->fit;
    if (!verdict_passes(row->verdict) && row->loss > row->threshold && !(fit->loss > row->threshold))
        row_add_note(arena, row, arena_format(arena, "the newest run is at %+.1f%%", 100 * row->change));
    if (fit->strays)
        row_add_note(arena, row,
                     arena_format(arena, "%zu stray run%s set aside", fit->strays, plural(fit->strays)));
    if (trend->count < 2)
        return;
    const double half_slope =
        fit->shape == TREND_STEADY ? sqrt(1 + fit->change) : 1; /* about its one level */
    row->before = trend->points[0].level / half_slope;
    row->after = trend->points[trend->count - 1].level * half_slope;
    row->change = fit->change;
    row->loss = fit->shape == TREND_INTERMITTENT ? fit->dips.loss : fit->loss;
    if (row->verdict == VERDICT_UNCHANGED && fit->shape != TREND_STEADY &&
        -loss_of_change(fit->change, lower_is_better(row->unit)) > row->threshold)
        row->verdict = VERDICT_IMPROVED;
}

static void find_events(Arena *arena, JudgedDevice *device) {
    for (size_t run = 1; run < device->history.count; run++) {
        TrendEvent event = {run, {.arena = arena}};
        differences_of_runs(&event.differences, device->history.runs[run - 1], device->history.runs[run],
                            OF_IDENTITY | OF_SETTINGS | OF_HOST | OF_SIZES);
        if (event.differences.count)
            *ARENA_APPEND(arena, device->events, device->event_count) = event;
    }
}

static void follow(Judgement *judgement, const History *all, History history) {
    JudgedDevice *device = add_device_with_past(judgement, history);
    for (size_t i = 0; i < device->row_count; i++)
        tell_by_levels(&judgement->arena, &device->rows[i]);
    find_events(&judgement->arena, device);
    add_checks_of_run(judgement, device, device->run, COUNTS_ALWAYS);
    finish_device_with_past(judgement, device, device->run == history_newest(all) ? all : &history);
}

static const char *mode_of(const ObservedRun *run) {
    return run->record->device.power_mode;
}

/* The runs that are of the newest one's kind, measured or placed, and in this mode. Runs that name no mode
 * count in each. A part of a program is left out, unless it is the newest. */
static History runs_in_mode(Arena *arena, const History *all, const char *mode) {
    const ObservedRun *newest = history_newest(all);
    History history = {0};
    for (size_t i = 0; i < all->count; i++) {
        ObservedRun *run = all->runs[i];
        if (!run->record->source == !newest->record->source && !strings_differ(mode_of(run), mode) &&
            (run->record->complete || !run->record->source || run == newest))
            runs_add(arena, &history, run);
    }
    return history;
}

/* Modes that take turns are each a series. But a device that went to a slower mode and stayed there has lost
 * speed, though no series shows it. */
static void add_gap_if_left(Judgement *judgement, const History *left, const History *latest) {
    const ObservedRun *last = history_newest(left), *first = latest->runs[0];
    bool is_slower = false;
    FOR_EACH (row, first->rows, first->row_count) {
        const Observation *before = run_find(last, row);
        is_slower = is_slower || (row->is_chosen && are_comparable(before, row) &&
                                  loss_of_change(row->estimate.value / before->estimate.value - 1,
                                                 lower_is_better(row->unit)) >
                                      2 * criteria_threshold(judgement->criteria, row->id, row->is_kernel));
    }
    if (is_slower && run_order(last, first) < 0)
        judgement_add_gap(
            judgement, GAP_UNJUDGED, mode_of(last),
            "the device left this power mode for the slower %s on %s; to accept that, start a new folder",
            mode_of(first), run_date(first, 0).text);
}

static void follow_device(Judgement *judgement, const History *all) {
    Arena *arena = &judgement->arena;
    ScopedMap modes = {0};
    for (size_t i = all->count; i-- > 0;)
        if (mode_of(all->runs[i]))
            map_intern(&modes, mode_of(all->runs[i]));
    History latest = {0};
    for (size_t i = 0; i == 0 || i < modes.count; i++) {
        const char *mode = modes.count ? modes.entries[i].name : NULL;
        const History history = runs_in_mode(arena, all, mode);
        if (history.count > 1)
            follow(judgement, all, history);
        else if (history.count && i == 0) /* an earlier mode that was tried once has no trend to ask about */
            judgement_add_gap(judgement, GAP_UNJUDGED,
                              arena_keep(arena, record_identity(history.runs[0]->record)),
                              "it has only one run%s%s", modes.count > 1 ? " in the power mode " : "",
                              modes.count > 1 ? mode : "");
        if (i == 0)
            latest = history;
        else if (history.count && latest.count && mode_of(history_newest(&history)) &&
                 mode_of(latest.runs[0]))
            add_gap_if_left(judgement, &history, &latest);
    }
}

/* Runs of one command say whether they were made together. Others are taken by their days. */
static bool went_on_after(const History *other, const ObservedRun *last) {
    const ObservedRun *newest = history_newest(other);
    const NodeFacts *was = last->record->node, *is = newest->record->node;
    if (other->count < 2 || strings_differ(run_host(last), run_host(newest)))
        return false;
    if (was && is)
        return !strings_equal(was->run, is->run) && run_order(newest, last) > 0;
    return run_order(other->runs[other->count - 2], last) >= 0 &&
           !strings_equal(run_date(newest, 0).text, run_date(last, 0).text);
}

/* A GPU that fell off the bus leaves no run to judge. */
static void add_gaps_for_stopped(Judgement *judgement, const Results *results) {
    FOR_EACH (device, results->devices, results->device_count) {
        const ObservedRun *last = history_newest(device);
        FOR_EACH (other, results->devices, results->device_count) {
            if (other == device || !went_on_after(other, last))
                continue;
            judgement_add_gap(judgement, GAP_MISSING,
                              arena_keep(&judgement->arena, record_identity(last->record)),
                              "it has no run after %s, though other devices of its host have; if it was "
                              "replaced, remove its runs",
                              run_date(last, 0).text);
            break;
        }
    }
}

Judgement *judge_trend(const Results *results, const Criteria *criteria, Error *error) {
    Judgement *judgement = judgement_new(QUESTION_TREND, criteria);
    for (size_t i = 0; i < results->device_count; i++)
        follow_device(judgement, &results->devices[i]);
    add_gaps_for_stopped(judgement, results);
    const bool ok =
        judgement->device_count ||
        FAIL(error, "a trend needs a folder of two or more runs of one device, in one power mode; add "
                    "more with `rafter run -o DIR/DATE`");
    return judgement_conclude(judgement, ok && check_globs(judgement, error));
}
