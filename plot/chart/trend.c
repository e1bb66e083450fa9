/* A trend: each run as a mark and the fitted level as a line, with a vertical line where a setting changed.
 * Rows differ in unit and direction, so each is drawn as a speed, in percent of its first level. */
#include "judge/judgement.h"
#include "plot/chart/chart.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ROWS_MOST = 5, MARKS_MOST = 400, EVENTS_MOST = 12 };

#define DATE_WIDTH 95.0 /* pixels from one date on the axis to the next, at least */

typedef struct {
    const JudgedRow *rows[ROWS_MOST];
    size_t count, left_out;
} Choice;

/* One event moves many rows alike, and the worst of them stands for the rest. */
static bool is_represented(const Choice *choice, const JudgedRow *row) {
    for (size_t i = 0; i < choice->count; i++)
        if (rows_changed_together(choice->rows[i], row))
            return true;
    return false;
}

/* The worst rows that changed, and only those that regressed if any did; if none changed, the worst of all.
 */
static Choice choose_rows(const Plot *plot) {
    Choice choice = {{plot->trend_row}, plot->trend_row != NULL, 0};
    for (int takes_steady = 0; takes_steady <= 1 && !choice.count; takes_steady++) {
        FOR_EACH (row, plot->trend->rows, plot->trend->row_count) {
            if (row->trend.count < 2 || (row->trend.fit.shape == TREND_STEADY && !takes_steady))
                continue;
            const bool is_lesser = choice.count && choice.rows[0]->verdict == VERDICT_REGRESSED &&
                                   row->verdict != VERDICT_REGRESSED;
            if (choice.count < ROWS_MOST && !is_lesser && !is_represented(&choice, row))
                choice.rows[choice.count++] = row;
            else
                choice.left_out++;
        }
    }
    return choice;
}

static double speed_percent(const JudgedRow *row, double value) {
    const double ratio = value / row->trend.points[0].level;
    return fmin(100 * (lower_is_better(row->unit) ? 1 / ratio : ratio), 1e9);
}

/* A loss counts from the reference level, which may be a better one than the first. */
static double speed_at_threshold(const JudgedRow *row) {
    const double reference = row->trend.points[row->trend.fit.reference_first].level;
    return speed_percent(row,
                         reference * (lower_is_better(row->unit) ? 1 + row->threshold : 1 - row->threshold));
}

static Quantity date_of(const JudgedDevice *trend, size_t run) {
    return run_date(trend->history.runs[run], run);
}

static bool is_within_one_day(const JudgedDevice *trend) {
    return trend->history.runs[0]->record->created &&
           strings_equal(date_of(trend, 0).text, date_of(trend, trend->history.count - 1).text);
}

/* It starts with "09:59"; empty if it is unknown. */
static const char *time_of(const Record *record) {
    const char *clock = record->created ? strchr(record->created, 'T') : NULL;
    return clock && strspn(clock + 1, "0123456789:") >= 5 ? clock + 1 : "";
}

/* Runs are evenly spaced, as the fit takes them. */
static Axis axis_of_runs(const JudgedDevice *trend, const Page *page) {
    const double count = (double)trend->history.count;
    const size_t every = (size_t)ceil(count * DATE_WIDTH / page->frame_width);
    Axis axis = axis_blank();
    axis.low = -0.5 - count / 60;
    axis.high = count - 0.5 + count / 60;
    for (size_t run = every / 2; run + every / 3 < trend->history.count; run += every) {
        Tick *tick = &axis.ticks[axis.tick_count++];
        tick->value = (double)run;
        const Quantity date = date_of(trend, run);
        if (is_within_one_day(trend))
            (void)snprintf(tick->text, sizeof tick->text, "%.5s", time_of(trend->history.runs[run]->record));
        else if (run < every || !strings_equal(date.text, date_of(trend, run - every).text))
            (void)snprintf(tick->text, sizeof tick->text, "%.12s", date.text);
    }
    return axis;
}

/* It spans the smallest threshold at least, so that noise does not look like a trend. */
static Axis axis_of_speeds(const Choice *choice, double height) {
    double threshold = 1;
    for (size_t i = 0; i < choice->count; i++)
        threshold = fmin(threshold, choice->rows[i]->threshold);
    Span span = {100 * (1 - threshold), 100 * (1 + threshold / 2)};
    for (size_t i = 0; i < choice->count; i++) {
        const JudgedRow *row = choice->rows[i];
        FOR_EACH (point, row->trend.points, row->trend.count) {
            span_add(&span, speed_percent(row, exp(point->observation->estimate.mean)));
            span_add(&span, speed_percent(row, point->level));
        }
    }
    const double margin = (span.high - span.low) * 0.08;
    return axis_linear(fmax(span.low - margin, 0), span.high + 2 * margin, "% of first",
                       layout_ticks_up(height));
}

static void draw_row(Figure *figure, const Panel *panel, const JudgedRow *row, DrawStyle style) {
    const RowTrend *trend = &row->trend;
    for (size_t i = 0; i < trend->count; i += 1 + trend->count / MARKS_MOST)
        figure_mark(figure, panel,
                    panel_position(panel, (double)trend->points[i].run,
                                   speed_percent(row, exp(trend->points[i].observation->estimate.mean))),
                    style, trend->count > 60 || figure->page.narrow ? 1.8 : 2.8);
    Item *line = figure_add(figure, ITEM_LINE, panel, style);
    line->size = 1.6;
    for (size_t i = 0; i < trend->count; i++) {
        const TrendPoint *point = &trend->points[i];
        const double run = (double)point->run, speed = speed_percent(row, point->level);
        if (i > 0 && trend->fit.shape != TREND_DRIFT && point->level != point[-1].level) {
            item_add_position(figure, line,
                              panel_position(panel, run - 0.5, speed_percent(row, point[-1].level)));
            item_add_position(figure, line, panel_position(panel, run - 0.5, speed));
        }
        if (i == 0 || i + 1 == trend->count || trend->fit.shape == TREND_DRIFT)
            item_add_position(figure, line, panel_position(panel, run, speed));
    }
}

/* Where a loss starts to matter, if that is one line for all the rows. */
static void mark_threshold(Figure *figure, const Panel *panel, const Choice *choice) {
    const double speed = speed_at_threshold(choice->rows[0]);
    for (size_t i = 1; i < choice->count; i++)
        if (fabs(speed_at_threshold(choice->rows[i]) - speed) > 0.1)
            return;
    if (!(speed > panel->y.low))
        return;
    const Position left = panel_position(panel, panel->x.low, speed),
                   right = panel_position(panel, panel->x.high, speed);
    figure_line(figure, panel, left, right, (DrawStyle){.colour = COLOUR_MUTED, .dash = DASH_LONG}, 0.9);
    const char *text = arena_format(&figure->arena, "threshold: %g%% loss", 100 * choice->rows[0]->threshold);
    labels_add(figure, panel, text, right, COLOUR_MUTED)->tie = (Tie){TIE_ALONG, right, left};
}

static void mark_events(Figure *figure, const Panel *panel, const JudgedDevice *trend) {
    for (size_t i = 0; trend->event_count <= EVENTS_MOST && i < trend->event_count; i++) {
        const TrendEvent *event = &trend->events[i];
        const Difference *first = event->differences.items;
        const char *text = arena_format(&figure->arena, "%s %s%s", first->what, first->after,
                                        event->differences.count > 1 ? " and more" : "");
        Position top = figure_guide(figure, panel, (double)event->run - 0.5, COLOUR_MUTED)->positions[0];
        top.y += 11;
        labels_add(figure, panel, text, top, COLOUR_MUTED)->side = 1;
    }
}

static void add_panel(Figure *figure, const Plot *plot, const Choice *choice) {
    Legend legend = {.figure = figure};
    for (size_t i = 0; !plot->trend_row && i < choice->count; i++)
        legend_add(&legend, style_of_series(i), SAMPLE_BOTH,
                   name_of_kernel(&figure->arena, choice->rows[i]->id));
    const double height = figure->page.frame_height * (figure->page.narrow ? 0.6 : 0.7);
    const Axis x = axis_of_runs(plot->trend, &figure->page), y = axis_of_speeds(choice, height);
    const char *title = "Runs, by date";
    if (is_within_one_day(plot->trend))
        title = arena_format(&figure->arena, "Runs on %s, by time (UTC)", date_of(plot->trend, 0).text);
    const Panel *panel = layout_panel(figure, &x, &y, height, plot->trend_row ? NULL : title, "Speed");
    for (size_t i = 0; i < choice->count; i++)
        draw_row(figure, panel, choice->rows[i], style_of_series(i));
    mark_threshold(figure, panel, choice);
    mark_events(figure, panel, plot->trend);
    labels_place(figure);
}

Figure *chart_trend(const Plot *plot, Page page) {
    const JudgedDevice *trend = plot->trend;
    const Choice choice = choose_rows(plot);
    const DeviceFacts *device = &trend->run->record->device;
    ScopedArena arena = {0};
    Figure *figure = figure_new(page, device->id ? arena_format(&arena, "%s, %s", device->name, device->id)
                                                 : device->name);
    const char *mode = device->power_mode;
    size_t steady = 0;
    FOR_EACH (row, trend->rows, trend->row_count)
        steady += row->trend.count > 1 && row->trend.fit.shape == TREND_STEADY;
    layout_heading(figure, arena_format(&arena, "Trend over %zu runs%s%s · %zu of %zu rows are steady",
                                        trend->history.count, mode ? " in " : "", mode ? mode : "", steady,
                                        trend->row_count));
    if (choice.count)
        add_panel(figure, plot, &choice);
    else
        layout_note(figure, "No row has a value in two runs.");
    const bool has_change = choice.count && choice.rows[0]->trend.fit.shape != TREND_STEADY;
    const char *note = arena_format(
        &arena, "%s; %zu more %s.%s",
        has_change ? "The worst row of each change is shown" : "Every row is steady", choice.left_out,
        has_change ? "changed" : "are not shown", plot->paper ? "" : " Choose others with --only.");
    if (choice.left_out)
        layout_note(figure, note);
    return figure;
}
