/* Several records in columns, with ratios to the first: as tables of a report, and as CSV. */
#include "base/escape.h"
#include "base/map.h"
#include "plot/chart/chart.h"
#include "report/result.h"
#include "report/sections.h"
#include <math.h>
#include <string.h>
#include <sys/param.h>

#define HEADLINE_ROWS                                                                                        \
    "dram.read,dram.write,dram.copy,l2.read,fp64.fma,fp32.fma,tensor.bf16,tensor.fp8,latency.l2,"            \
    "latency.dram,decode.tuned,matmul.tuned,matmul.tensor"

enum { HEADINGS_WIDTH = 72, HEADING_WIDTH_LEAST = 13 };

/* What follows from a measurement. */
typedef enum { MEASURED, CLOCK, WATTS, PER_JOULE, SOAK_SECONDS, PER_CLOCK, CYCLES } Aspect;

static double aspect_of(const Record *record, const Measurement *measurement, Aspect aspect) {
    switch (aspect) {
    case MEASURED:
        return measurement->value;
    case CLOCK:
        return measurement->clock_hz;
    case WATTS:
        return measurement->power_w;
    case PER_CLOCK:
        return measurement_per_clock(record, measurement);
    case CYCLES:
        return measurement->cycles;
    case PER_JOULE:
    case SOAK_SECONDS:
        break;
    }
    const Soak *soak = record_soak(record, measurement_type(measurement->id).base);
    if (!soak)
        return NAN;
    return aspect == PER_JOULE ? 1 / soak->joules_per_unit : soak->seconds;
}

typedef struct {
    const char *section; /* it starts a table under this heading */
    const char *group;   /* NULL for the measurement's own */
    Aspect aspect;
    bool sustained;   /* it is of the sustained rows, or else of the others */
    const char *unit; /* NULL for the measurement's own; with a leading "/", in place of its "/s" */
} View;

static const View views[] = {
    {NULL, NULL, MEASURED, false, NULL},
    {"Under sustained load", "Rate", MEASURED, true, NULL},
    {NULL, "Clock", CLOCK, true, "Hz"},
    {NULL, "Power", WATTS, true, "W"},
    {NULL, "Work per joule", PER_JOULE, true, "/J"},
    {NULL, "Length of the load", SOAK_SECONDS, true, "s"},
    {"By the clock", "Work per clock and compute unit", PER_CLOCK, false, "/clock"},
    {NULL, "Latency", CYCLES, false, "cycles"},
};

static const char *unit_in(Arena *arena, const View *view, const SideRow *row) {
    if (view->unit && *view->unit == '/')
        return arena_format(arena, "%.*s%s", (int)strcspn(row->unit, "/"), row->unit, view->unit);
    return view->unit ? view->unit : row->unit;
}

/* False if the view has nothing to say of this row. A failure shows beside the measured values. */
static bool values_in(const View *view, const Plot *plot, const SideRow *row, double *values) {
    if (view->sustained != (row->type.form == FORM_SUSTAINED))
        return false;
    bool any = view->aspect == MEASURED;
    for (size_t i = 0; i < plot->record_count; i++) {
        values[i] = side_measured(row, i) ? aspect_of(plot->records[i], row->of[i], view->aspect) : NAN;
        any = any || isfinite(values[i]);
    }
    return any;
}

typedef struct {
    const Plot *plot;
    const char *names[PLOT_RECORDS_MAX], *ratios[PLOT_RECORDS_MAX]; /* the columns' headings */
    bool has_unlike;
} Columns;

/* The letters keep headings apart, however the names are cut. */
static Columns name_columns(Report *report, const Plot *plot) {
    Columns columns = {.plot = plot};
    size_t width = MAX(HEADINGS_WIDTH / plot->record_count, HEADING_WIDTH_LEAST);
    for (size_t i = 0; i < plot->record_count; i++) {
        const char *name = name_of_record(&report->arena, plot, i);
        const char *whole = report_format(report, "%c: %s", (char)('A' + i), name);
        columns.names[i] = name_shortened(&report->arena, whole, width);
        columns.ratios[i] = report_format(report, "%c/A", (char)('A' + i));
        if (utf8_width(whole) > width)
            report_note(report, STYLE_DIM, "%s", whole);
    }
    return columns;
}

static void add_row(Table *table, Columns *columns, const View *view, const SideRow *row) {
    const Plot *plot = columns->plot;
    double values[PLOT_RECORDS_MAX] = {0};
    if (!values_in(view, plot, row, values))
        return;
    const char *unit = unit_in(&table->report->arena, view, row);
    const bool is_rate = !view->unit || *view->unit == '/'; /* a clock or a power is no lower bound */
    table->group = view->group ? view->group : group_title(row->type.group);
    table_row(table, "Measurement", 0, view->sustained ? row->type.base : row->id);
    for (size_t i = 0; i < plot->record_count; i++) {
        Cell *cell = table_number(table, columns->names[i], 0, quantity(values[i], unit));
        if (row->of[i] && row->of[i]->status == STATUS_FAILED)
            *cell = (Cell){.text = "failed", .style = STYLE_BAD, .bar = NAN};
        else if (!*cell->text)
            cell->text = "–";
        else if (row->of[i] && row->of[i]->lower_bound && is_rate)
            cell->text = report_format(table->report, "≥ %s", cell->text);
        Quantity ratio = side_ratio(plot, row, i, values[i] / values[0], is_rate);
        columns->has_unlike = columns->has_unlike || strstr(ratio.text, UNLIKE_MARK);
        if (i > 0)
            table_number(table, columns->ratios[i], 0, ratio)->style = STYLE_BOLD;
    }
}

/* Of the facts that a page gives under Machine, less those that differ between any two runs or boards. */
static void add_differing_facts(Report *report, const Columns *columns) {
    const Plot *plot = columns->plot;
    Report *machines = report_new(NULL);
    ScopedMap facts = {0}; /* from each name to the records' values */
    for (size_t i = 0; i < plot->record_count; i++) {
        add_machine(machines, plot, i);
        FOR_EACH (fact, machines->blocks[i]->facts, machines->blocks[i]->fact_count) {
            const char **values = map_obtain_named(&facts, fact->name, plot->record_count * sizeof *values);
            values[i] = fact->value;
        }
    }
    Table *table = report_table(report);
    FOR_EACH (fact, facts.entries, facts.count) {
        const char **values = fact->value;
        bool differs = false;
        for (size_t i = 0; i < plot->record_count; i++)
            differs = differs || !strings_equal(values[i], values[0]);
        if (!differs || is_one_of(fact->name, "Id|UUID|Serial number|PCI address|Made"))
            continue;
        table_row(table, "What differs", 0, fact->name);
        for (size_t i = 0; i < plot->record_count; i++)
            table_text(table, columns->names[i], COLUMN_NAME, values[i]);
    }
    report_free(machines);
}

void add_side_by_side(Report *report, const Plot *plot) {
    if (side_rows(&report->arena, plot, HEADLINE_ROWS).count)
        report_add(report, BLOCK_FIGURE, NULL)->plot = (Plot){.records = plot->records,
                                                              .record_count = plot->record_count,
                                                              .legend = plot->legend,
                                                              .bars = HEADLINE_ROWS};
    Columns columns = name_columns(report, plot);
    add_differing_facts(report, &columns);
    SideRows side = side_rows(&report->arena, plot, NULL);
    Table *table = report_table(report);
    FOR_EACH (view, views, COUNT_OF(views)) {
        if (view->section) {
            report_add(report, BLOCK_HEADING, view->section);
            table = report_table(report);
        }
        FOR_EACH (row, side.rows, side.count)
            add_row(table, &columns, view, row);
        if (view == views && table->row_count)
            report_note(report, STYLE_DIM, "For a time, a lower ratio is better. A dash was not measured.");
        if (view == views && columns.has_unlike)
            report_note(report, STYLE_DIM, UNLIKE_NOTE);
    }
}

void results_to_csv(Text *out, const Plot *plot) {
    ScopedArena arena = {0};
    text_add(out, "id,unit");
    for (size_t i = 0; i < plot->record_count; i++)
        csv_add_text(out, name_of_record(&arena, plot, i));
    text_add(out, "\n");
    SideRows side = side_rows(&arena, plot, NULL);
    FOR_EACH (view, views, COUNT_OF(views)) {
        FOR_EACH (row, side.rows, side.count) {
            double values[PLOT_RECORDS_MAX] = {0};
            if (!values_in(view, plot, row, values))
                continue;
            escape_csv(out, row->id);
            csv_add_text(out, unit_in(&arena, view, row));
            for (size_t j = 0; j < plot->record_count; j++)
                csv_add_number(out, values[j]);
            text_add(out, "\n");
        }
    }
}
