/* The report of one or more records: its heading, its sections and their order, and its figures. */
#include "report/result.h"
#include "base/memory.h"
#include "plot/chart/chart.h"
#include "report/sections.h"
#include "report/verdicts.h"
#include <math.h>
#include <string.h>

#define CURVES_MAX 32
#define FACT_WIDTH_MOST 80

static void add_fact(Text *line, const char *before, const char *fact, const char *after) {
    SCOPED char *shortened = fact ? utf8_shorten(fact, FACT_WIDTH_MOST) : NULL;
    list_add(line, ", ", before, shortened, after);
}

static void add_heading(Report *report, const Plot *plot) {
    const Record *record = plot->records[0];
    const DeviceFacts *device = &record->device;
    report->title = name_of_plot(&report->arena, plot);
    if (plot->record_count > 1)
        return;
    if (device->type == DEVICE_CPU && !plot->title)
        report->title = report_format(report, "%s (CPU)", report->title);
    Text line = {0};
    add_fact(&line, "\"", record->label, "\"");
    add_fact(&line, "", device->id ? device->id : name_of_backend(record), "");
    add_fact(&line, "", quantity(device->compute_units, "").text, " compute units");
    add_fact(&line, "", quantity_bytes(device->memory_bytes).text, "");
    add_fact(&line, "", quantity(device->power_limit_w, "W").text, " limit");
    add_fact(&line, "driver ", device->driver, "");
    add_fact(&line, "on ", record->host.name, "");
    add_fact(&line, "", record->created, "");
    report->subtitle = report_take(report, &line);
}

static void add_warnings(Report *report, const Plot *plot, size_t index) {
    const Record *record = plot->records[index];
    size_t failed = 0;
    for (size_t i = 0; i < record->measurement_count; i++)
        failed += record->measurements[i].status == STATUS_FAILED;
    if (failed)
        report_note(report, STYLE_BAD, "%zu measurement%s failed; the reasons are under Ceilings.", failed,
                    plural(failed))
            ->medium = ON_PAGE;
    /* On standard error no heading says whose they are. */
    const char *whose = plot->record_count > 1 ? name_of_record(&report->arena, plot, index) : NULL;
    for (size_t i = 0; i < record->warning_count; i++)
        report_warning(report, whose, record->warnings[i]);
    if (!record->complete)
        report_warning(report, whose,
                       "this run was cut short, so measurements are missing or have fewer rounds");
    report_warning(report, whose, arena_keep(&report->arena, health_roof_warning(record)));
}

static void add_for_each_record(Report *report, const Plot *plot,
                                void (*add)(Report *, const Plot *, size_t)) {
    for (size_t i = 0; i < plot->record_count; i++) {
        if (plot->record_count > 1)
            report_add(report, BLOCK_HEADING, name_of_record(&report->arena, plot, i));
        add(report, plot, i);
    }
}

static void add_curve(Report *report, const Plot *plot, BlockKind kind, const char *name, const char *title) {
    report_add(report, kind, title ? title : name)->plot = (Plot){
        .records = plot->records, .record_count = plot->record_count, .legend = plot->legend, .curve = name};
}

static void add_curves(Report *report, const Plot *plot) {
    size_t shown = 0;
    for (size_t i = 0; i < plot->record_count; i++) {
        FOR_EACH (curve, plot->records[i]->curves, plot->records[i]->curve_count) {
            size_t first = 0;
            while (!record_curve(plot->records[first], curve->name))
                first++;
            if (first == i && shown++ < CURVES_MAX)
                add_curve(report, plot, BLOCK_SMALL_FIGURE, curve->name, curve->title);
        }
    }
}

static void add_soaks(Report *report, const Plot *plot) {
    Table *table = report_table(report);
    for (size_t i = 0; i < plot->record_count; i++) {
        const char *group = plot->record_count > 1 ? name_of_record(&report->arena, plot, i) : NULL;
        FOR_EACH (soak, plot->records[i]->soaks, plot->records[i]->soak_count) {
            const char *unit = soak->unit ? soak->unit : "";
            table->group = group;
            table_row(table, "Load", COLUMN_NAME, soak->id);
            table_number(table, "Burst", COLUMN_OPTIONAL, quantity(soak->burst, unit));
            table_number(table, "Sustained", 0, quantity(soak->sustained, unit));
            table_number(table, "Change", 0, signed_percent(soak->sustained / soak->burst - 1));
            table_number(table, "Throttled after", COLUMN_OPTIONAL,
                         quantity(soak->throttle_after_seconds, "s"));
            const Measurement *row =
                record_form_of(plot->records[i], soak->id ? soak->id : "", FORM_SUSTAINED);
            const char *work = report_format(report, "%.*s/J", (int)strcspn(unit, "/ "), unit);
            table_number(table, "Power", 0, quantity(row ? row->power_w : NAN, "W"));
            table_number(table, "Per joule", 0, quantity(1 / soak->joules_per_unit, work));
        }
    }
    if (table->row_count)
        add_curve(report, plot, BLOCK_FIGURE, SOAK_CURVE, NULL);
}

/* The terminal has room for the findings of the first few points, if any. */
static void add_findings(Report *report, const Plot *plot, size_t most) {
    report_section(report, "findings", "Findings", EVERYWHERE);
    size_t first = report->block_count, count = 0;
    add_for_each_record(report, plot, add_point_entries);
    for (size_t i = first; i < report->block_count; i++) {
        count += report->blocks[i]->kind == BLOCK_ENTRY;
        if (count > most)
            report->blocks[i]->medium = ON_PAGE;
    }
    if (most && count > most)
        report_note(report, STYLE_DIM,
                    "For the other kernels' findings, use --json, or -o DIR and rafter show --findings DIR.")
            ->medium = ON_TERMINAL;
}

static void add_roofline(Report *report, const Plot *plot) {
    report_section(report, "roofline", "Roofline", ON_PAGE);
    report_add(report, BLOCK_FIGURE, NULL)->plot = *plot;
    if (plot->record_count == 1)
        add_headline_roofs(report, plot->records[0]);
}

/* Several records stand side by side, and only a page goes on to the tables of each. */
static void add_board(Report *report, const Plot *plot, Detail detail) {
    Medium medium = detail.ceilings ? EVERYWHERE : ON_PAGE;
    if (plot->record_count > 1) {
        report_section(report, "side-by-side", "Side by side", medium);
        add_side_by_side(report, plot);
        medium = ON_PAGE;
    }
    report_section(report, "ceilings", "Ceilings", medium);
    add_for_each_record(report, plot, add_ceilings);
    report_section(report, "curves", "Curves", ON_PAGE);
    add_curves(report, plot);
    report_section(report, "soak", "Sustained load", medium);
    add_soaks(report, plot);
}

Report *report_of_results(const Plot *plot, Detail detail) {
    Report *report = report_new("report");
    add_heading(report, plot);
    add_for_each_record(report, plot, add_warnings);
    report_section(report, "summary", "Summary", EVERYWHERE);
    add_for_each_record(report, plot, add_summary);
    report_section(report, "changes", "What would save most", EVERYWHERE);
    add_for_each_record(report, plot, add_changes);
    if (plot->records[0]->source) {
        report->is_prose = true;
        report_section(report, "points", "Kernels", EVERYWHERE);
        add_for_each_record(report, plot, add_point_table);
        add_roofline(report, plot);
        add_findings(report, plot, detail.findings);
        add_board(report, plot, detail);
        if (plot->record_count == 1)
            add_best_case(report, plot->records[0]);
    } else {
        add_roofline(report, plot);
        add_board(report, plot, detail);
        report_section(report, "points", "Workloads", plot->record_count > 1 ? ON_PAGE : EVERYWHERE);
        add_for_each_record(report, plot, add_point_table);
        add_findings(report, plot, detail.findings);
    }
    add_node_health(report, plot->records, plot->record_count);
    report_section(report, "machine", "Machine", ON_PAGE);
    add_for_each_record(report, plot, add_machine);
    report_section(report, "method", "Method", ON_PAGE);
    add_for_each_record(report, plot, add_method);
    if (plot->record_count == 1 && plot->records[0]->run.mode && !plot->records[0]->source)
        add_health(report, plot->records[0]);
    return report;
}

bool results_write_page(const Plot *plot, const char *path, Error *error) {
    if ((plot->roofs || plot->points) && !chart_check(plot, error))
        return false;
    Report *report = report_of_results(plot, (Detail){0});
    bool written = html_write(report, path, error);
    report_free(report);
    return written;
}
