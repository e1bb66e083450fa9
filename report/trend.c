/* The report of a trend: the rows that changed, by date, beside what else changed then. */
#include "base/memory.h"
#include "plot/chart/chart.h"
#include "record/measurements.h"
#include "report/verdicts.h"

enum { ROWS_MOST = 1000, EVENTS_MOST = 50, FIGURES_MOST = 24 };

static bool has_changed(const JudgedRow *row) {
    return row->trend.fit.shape != TREND_STEADY;
}

static Quantity date_of(const JudgedRow *row, size_t point) {
    return run_date(row->trend.points[point].observation->run, row->trend.points[point].run);
}

/* All but its date and the settings, which the rows of one date share. */
static void add_notes(Text *text, const JudgedRow *row) {
    const RowTrend *trend = &row->trend;
    list_add(text, SEPARATOR, "", cause_words(has_changed(row) ? trend->cause : row->cause), "");
    list_add(text, SEPARATOR, "", differences_text(&trend->conditions), "");
    size_t steps = 0;
    for (size_t i = 1; trend->fit.shape == TREND_STEP && i < trend->count; i++)
        steps += trend->points[i].level != trend->points[i - 1].level;
    if (steps > 1)
        list_printf(text, SEPARATOR, "%zu steps from %s on", steps, date_of(row, trend->fit.since).text);
    if (trend->fit.shape == TREND_STEP && trend->fit.reference_first > 0 && row->loss > 0)
        list_add(text, SEPARATOR, "", percent(row->loss).text, " behind its best level");
    list_add(text, SEPARATOR, "", row->note, "");
}

static void add_date(Text *text, const JudgedRow *row) {
    static const char *const starts[] = {[TREND_STEP] = "Step on ",
                                         [TREND_DRIFT] = "Drift since ",
                                         [TREND_INTERMITTENT] = "Now and then since "};
    list_add(text, SEPARATOR, starts[row->trend.fit.shape], date_of(row, row->trend.changed_at).text, "");
    list_add(text, SEPARATOR, "", differences_text(&row->trend.settings), "");
}

void explain_trend_row(Text *text, const JudgedRow *row) {
    if (has_changed(row))
        add_date(text, row);
    add_notes(text, row);
}

static void add_row(Table *table, const char *group, const JudgedRow *row) {
    const Style style = verdict_style(row->verdict);
    const char *name = report_format(table->report, "%.500s", name_of_kernel(&table->report->arena, row->id));
    ScopedText notes = {0};
    add_notes(&notes, row);
    table->group = group;
    table_row(table, "Measurement", COLUMN_NAME, name);
    table_text(table, "Shape", 0, row->trend.count > 1 ? trend_shape_name(row->trend.fit.shape) : "");
    table_number(table, "First", COLUMN_OPTIONAL, quantity(row->before, row->unit));
    table_number(table, "Latest", COLUMN_OPTIONAL, quantity(row->after, row->unit));
    table_number(table, "Change", 0,
                 signed_percent(row->trend.fit.shape == TREND_INTERMITTENT
                                    ? loss_of_change(row->loss, lower_is_better(row->unit))
                                    : row->change))
        ->style = style;
    table_text(table, "Verdict", COLUMN_TAG, verdict_words(row).text)->style = style;
    table_text(table, "Notes", COLUMN_NOTES, notes.data);
}

/* One event moves many rows, so rows stand under their date, and dates in the order of their worst rows. */
static void add_changed_rows(Report *report, const JudgedDevice *trend, size_t count) {
    Table *table = report_table(report);
    SCOPED bool *shown = allocate(count, sizeof *shown);
    for (size_t first = 0; first < count; first++) {
        if (shown[first] || !has_changed(&trend->rows[first]))
            continue;
        Text date = {0};
        add_date(&date, &trend->rows[first]);
        const char *group = report_take(report, &date);
        for (size_t i = first; i < count; i++) {
            if (!rows_changed_together(&trend->rows[first], &trend->rows[i]))
                continue;
            add_row(table, group, &trend->rows[i]);
            shown[i] = true;
        }
    }
}

/* Gives how many there are. */
static size_t add_steady_rows(Report *report, const JudgedDevice *trend, size_t count, bool that_passed) {
    Table *table = report_table(report);
    FOR_EACH (row, trend->rows, count)
        if (!has_changed(row) && (row->verdict > VERDICT_INCONCLUSIVE) == that_passed)
            add_row(table, NULL, row);
    return table->row_count;
}

static void add_events(Report *report, const JudgedDevice *trend) {
    const size_t first = trend->event_count > EVENTS_MOST ? trend->event_count - EVENTS_MOST : 0;
    Table *table = report_table(report);
    for (size_t i = first; i < trend->event_count; i++) {
        const TrendEvent *event = &trend->events[i];
        table_row(table, "Date", 0, run_date(trend->history.runs[event->run], event->run).text);
        table_text(table, "Change", COLUMN_NOTES, differences_text(&event->differences));
    }
    if (first)
        report_note(report, STYLE_DIM, "These are the last %d; --json lists them all.", EVENTS_MOST);
}

static void add_row_figures(Report *report, const JudgedDevice *trend) {
    size_t count = 0;
    FOR_EACH (row, trend->rows, trend->row_count)
        if ((has_changed(row) || row->verdict <= VERDICT_INCONCLUSIVE) && row->trend.count > 1 &&
            count++ < FIGURES_MOST)
            report_add(report, BLOCK_SMALL_FIGURE,
                       report_format(report, "%s: %s",
                                     has_changed(row) ? trend_shape_name(row->trend.fit.shape) : "course",
                                     name_shortened(&report->arena, row->id, 50)))
                ->plot = (Plot){.trend = trend, .trend_row = row};
    if (count > FIGURES_MOST)
        report_note(report, STYLE_DIM, "These are the worst %d of %zu; choose others with --only.",
                    FIGURES_MOST, count);
}

void add_trend(Report *report, const JudgedDevice *trend, bool all_rows) {
    const size_t last = trend->history.count - 1,
                 count = trend->row_count < ROWS_MOST ? trend->row_count : ROWS_MOST;
    const Record *newest = trend->run->record;
    report->title = report_format(report, "%s%s%s", newest->device.name, newest->host.name ? " on " : "",
                                  newest->host.name ? newest->host.name : "");
    report->subtitle =
        report_format(report, "%zu runs, from %s to %s", trend->history.count,
                      run_date(trend->history.runs[0], 0).text, run_date(trend->run, last).text);
    add_device_notes(report, trend, "First run", trend->history.runs[0], "Newest run");
    Block *figure = report_add(report, BLOCK_FIGURE, NULL);
    figure->plot = (Plot){.trend = trend};
    figure->medium = ON_PAGE;

    report_section(report, "changes", "Changes, worst first", EVERYWHERE);
    add_changed_rows(report, trend, count);
    if (trend->counts[VERDICT_REGRESSED])
        report_note(report, STYLE_DIM, "To accept a new level, start a new folder.");
    report_section(report, "open", "Rows that did not pass for another reason", EVERYWHERE);
    add_steady_rows(report, trend, count, false);
    report_section(report, "events", "What else changed", EVERYWHERE);
    add_events(report, trend);
    report_section(report, "figures", "Each row that changed", ON_PAGE);
    add_row_figures(report, trend);
    report_section(report, "steady", "Steady rows", EVERYWHERE);
    report->medium = all_rows ? EVERYWHERE : ON_PAGE;
    const size_t steady = add_steady_rows(report, trend, count, true);
    report->medium = EVERYWHERE;
    if (steady && !all_rows)
        report_note(report, STYLE_PLAIN, "%zu row%s with no step or drift. --all lists them.", steady,
                    plural(steady))
            ->medium = ON_TERMINAL;
    if (count < trend->row_count)
        report_note(report, STYLE_DIM, "%zu more rows are left out; --json gives them all.",
                    trend->row_count - count);
}
