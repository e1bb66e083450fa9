/* The report of a comparison: each row's change against its threshold, what else differs, and the verdict. */
#include "plot/chart/chart.h"
#include "report/sections.h"
#include "report/verdicts.h"
#include <math.h>

#define ROWS_MAX 1000
#define SCALE_LEAST 0.05
#define SCALE_MOST 1.0

void explain_row(Text *text, const JudgedRow *row) {
    list_add(text, SEPARATOR, "", cause_words(row->cause), "");
    if (row->cause != CAUSE_NONE && !isnan(row->work_change))
        text_printf(text, " (%sclock %s, work per clock %s)", row->paced_by_memory ? "memory " : "",
                    signed_percent(row->clock_change).text, signed_percent(row->work_change).text);
    const Point *before = row->reference ? row->reference->point : NULL,
                *after = row->now ? row->now->point : NULL;
    if (before && after && !isnan(before->attainment) && !isnan(after->attainment)) {
        list_add(text, SEPARATOR, "", whole_percent(before->attainment).text, " -> ");
        text_printf(text, "%s of its roof", whole_percent(after->attainment).text);
        if (before->finding_count && after->finding_count)
            text_printf(text, "; %s -> %s", before->findings[0].code, after->findings[0].code);
    }
    if (row->verdict == VERDICT_UNCHANGED && !row->was_repeated)
        return;
    if (row_left_reference(row)) {
        const TrendPoint *since = &row->trend.points[row->trend.changed_at];
        list_printf(text, SEPARATOR, "%s%s since %s", row->trend.fit.shape == TREND_INTERMITTENT ? "" : "a ",
                    trend_shape_name(row->trend.fit.shape),
                    run_date(since->observation->run, since->run).text);
        list_add(text, " ", "(", differences_text(&row->trend.settings), ")");
    }
    if (row->verdict == VERDICT_INCONCLUSIVE && !isnan(row->change_low))
        list_printf(text, SEPARATOR, "between %s and %s, threshold %g%%",
                    signed_percent(row->change_low).text, signed_percent(row->change_high).text,
                    100 * row->threshold);
    if (row->rounds_to_settle)
        list_printf(text, SEPARATOR, "%u rounds on both sides would settle it", row->rounds_to_settle);
    list_add(text, SEPARATOR, "", row->note, "");
    list_add(text, SEPARATOR, "", differences_text(&row->differences), "");
}

static void add_row(Table *table, const JudgedRow *row, bool of_kernels, double scale) {
    Style style = verdict_style(row->verdict);
    const char *name = report_format(table->report, "%.500s", name_of_kernel(&table->report->arena, row->id));
    ScopedText why = {0};
    explain_row(&why, row);
    table_row(table, of_kernels ? "Kernel" : "Measurement", COLUMN_NAME, name);
    table_number(table, "Base", COLUMN_OPTIONAL, quantity(row->before, row->unit));
    table_number(table, "New", COLUMN_OPTIONAL, quantity(row->after, row->unit));
    table_number(table, "Change", 0, signed_percent(row->change))->style = style;
    table_text(table, "Verdict", COLUMN_TAG, verdict_words(row).text)->style = style;
    Cell *gauge = table_text(table, "Gauge", COLUMN_OPTIONAL, "");
    gauge->style = style;
    gauge->gauge = (Gauge){isfinite(row->change) ? scale : 0, row->threshold, .change = row->change,
                           .low = row->change_low, .high = row->change_high};
    table_text(table, "Notes", COLUMN_NOTES, why.data);
}

/* A kernel is its user's own, so it matters that one is new. */
static bool matters(const JudgedRow *row, bool of_kernels) {
    return row->verdict < VERDICT_NEW || row->was_repeated || (of_kernels && row->verdict == VERDICT_NEW);
}

static void add_table(Report *report, const JudgedDevice *device, bool of_those_that_matter, double scale) {
    Table *table = report_table(report);
    size_t count = 0;
    FOR_EACH (row, device->rows, device->row_count)
        if (matters(row, device->of_kernels) == of_those_that_matter && count++ < ROWS_MAX)
            add_row(table, row, device->of_kernels, scale);
    if (count > ROWS_MAX)
        report_note(report, STYLE_DIM, "%zu more are left out; --json gives them all.", count - ROWS_MAX);
}

/* The row nearest its threshold stands for those that passed. */
static void count_other_rows(Report *report, const JudgedDevice *device) {
    const JudgedRow *nearest = NULL;
    size_t passed = 0;
    ScopedText added = {0};
    FOR_EACH (row, device->rows, device->row_count) {
        if (matters(row, device->of_kernels))
            continue;
        if (row->verdict == VERDICT_NEW)
            text_add_item(&added, row->id);
        else if (passed++ == 0 ||
                 (nearest && row->loss / row->threshold > nearest->loss / nearest->threshold))
            nearest = row;
    }
    if (nearest && nearest->loss > 0)
        report_note(report, STYLE_PLAIN,
                    "%zu row%s passed. The closest is %.60s at %s, %s. --all lists them.", passed,
                    plural(passed), nearest->id, signed_percent(nearest->change).text,
                    verdict_words(nearest).text);
    else if (nearest)
        report_note(report, STYLE_PLAIN, "%zu row%s passed with no loss. --all lists them.", passed,
                    plural(passed));
    if (added.length)
        report_note(report, STYLE_PLAIN, "New, with nothing to compare: %s.", added.data);
}

static void add_rows(Report *report, const JudgedDevice *device, bool all_rows) {
    double scale = SCALE_LEAST;
    for (size_t i = 0; i < device->row_count; i++)
        scale = fmin(fmax(scale, fabs(device->rows[i].change) * 1.25), SCALE_MOST);
    report_section(report, "changes", "Changes, worst first", EVERYWHERE);
    add_table(report, device, true, scale);
    report_section(report, "others", "Rows that passed", EVERYWHERE);
    if (!all_rows) {
        report->medium = ON_TERMINAL;
        count_other_rows(report, device);
        report->medium = ON_PAGE;
    }
    add_table(report, device, false, scale);
    report_note(
        report, STYLE_DIM,
        "On a wide screen, each gauge runs from %s to %s. Its band is the threshold, and its line joins the "
        "one-sided 95%% bounds on the change.",
        signed_percent(-scale).text, signed_percent(scale).text)
        ->medium = ON_PAGE;
}

static void add_differences(Report *report, const Differences *differences) {
    report_section(report, "differences", "What else differs", EVERYWHERE);
    Table *table = report_table(report);
    FOR_EACH (item, differences->items, differences->count) {
        table_row(table, "What", 0, item->what);
        table_text(table, "Base", 0, item->before);
        table_text(table, "New", 0, item->after);
    }
}

static void add_side(Report *report, const char *side, const Record *record, size_t run_count) {
    Text line = {0};
    text_printf(&line, "%s: %s", side, record->device.name);
    list_add(&line, " on ", "", record->host.name, "");
    if (run_count > 1)
        text_printf(&line, ", %zu runs", run_count);
    list_add(&line, run_count > 1 ? " up to " : ", ", "", record->created, "");
    list_add(&line, " ", "(", record->label, ")");
    report_add(report, BLOCK_NOTE, report_take(report, &line));
}

void add_comparison(Report *report, const JudgedDevice *device, bool all_rows) {
    const Record **records = arena_allocate(&report->arena, 2, sizeof *records);
    records[0] = device_base(device)->record;
    records[1] = device->run->record;
    Plot plot = {.records = records, .record_count = 2};
    report->title = name_of_plot(&report->arena, &plot);
    report->subtitle =
        device->of_kernels
            ? "Each kernel's time is that of one launch, an operator's that of one call; the total is of all."
            : NULL;
    add_side(report, "Base", device_base(device)->record, device->history.count - 1);
    add_side(report, "New", device->run->record, 1);
    add_device_notes(report, device, "Base", device_base(device), "New");
    add_differences(report, &device->differences);
    add_rows(report, device, all_rows);
    report_section(report, "roofline", "Both rooflines", ON_PAGE);
    report_add(report, BLOCK_FIGURE, NULL)->plot = plot;
    /* The roofline's cards are copied from the points' entries, so those come along. */
    for (size_t i = 0; i < plot.record_count; i++) {
        report_add(report, BLOCK_FOLDED, i ? "Findings in the new run" : "Findings in the base");
        add_point_entries(report, &plot, i);
    }
}
