/* Each point's place under the roofs, as a row of a table and as an entry with its findings. */
#include "base/memory.h"
#include "plot/chart/chart.h"
#include "plot/render/render.h"
#include "report/sections.h"
#include <math.h>
#include <string.h>

#define ENTRIES_MAX 200
#define NAME_WIDTH_MOST 120
#define ROW_NAME_WIDTH_MOST 80

static Style finding_style(FindingKind kind) {
    if (kind == FINDING_AT_ROOF || kind == FINDING_NEAR_ROOF)
        return STYLE_GOOD;
    return kind == FINDING_ABOVE_ROOF ? STYLE_BAD : STYLE_WARN;
}

/* Its FLOPs, or else its bytes at the level of its roof, per second. */
static Quantity rate_of(const Point *point) {
    double work = point->flops > 0 ? point->flops : point->bytes[LEVEL_DRAM];
    for (Level level = LEVEL_DRAM; !(point->flops > 0) && level < LEVEL_COUNT; level++)
        if (point->roof && strcmp(point->roof, level_name(level)) == 0)
            work = point->bytes[level];
    return quantity(work / point->seconds, point_rate_unit(point));
}

/* A range, where its counts are uncertain. */
static const char *share_of_roof(Report *report, const Point *point) {
    const double error = point_count_error(point), share = point->attainment;
    if (point_is_uncertain(point) && isfinite(share))
        return report_format(report, "%.0f–%.0f%%", floor(100 * share / (1 + error)),
                             ceil(100 * share * (1 + error)));
    const bool is_rough = point->evidence.most_dram_bytes > 2 * point->evidence.least_dram_bytes &&
                          strings_equal(point->roof, "dram");
    return report_format(report, "%s%s", is_rough ? "~" : "", whole_percent(share).text);
}

static const char *entry_id(Report *report, const Plot *plot, size_t index, const Point *point) {
    return report_format(report, "%s", point_id(index, (size_t)(point - plot->records[index]->points)).text);
}

/* What a table's rows have in common. */
typedef struct {
    bool placed;  /* else they are sample workloads, which are sized to suit the device, so their times say
                     nothing */
    bool program; /* their times add up */
    bool untimed; /* some have only a least time */
} RowKind;

static void add_times(Table *table, const Point *point, RowKind kind) {
    table_number(table, "Time", 0, quantity(point->per_second ? NAN : point->seconds, "s"))->style =
        kind.program ? STYLE_BOLD : STYLE_PLAIN;
    if (kind.program)
        table_number(table, "Share", 0, whole_percent(point->share))->bar = point->share;
    if (kind.program || kind.untimed)
        table_number(table, "Least", kind.untimed ? 0 : COLUMN_OPTIONAL, quantity(point->least_seconds, "s"));
    table_number(table, "Projected", 0, quantity(point->projected_seconds, "s"));
}

static void add_row(Table *table, const Point *point, RowKind kind) {
    if (kind.placed)
        add_times(table, point, kind);
    if (!kind.program)
        table_number(table, "FLOP/B", COLUMN_OPTIONAL, quantity(point->intensity, ""));
    table_number(table, "Reached", COLUMN_OPTIONAL, rate_of(point))->style =
        kind.program ? STYLE_PLAIN : STYLE_BOLD;
    table_text(table, "Roof", COLUMN_OPTIONAL, point->roof);
    if (!kind.program)
        table_number(table, "Attainable", COLUMN_OPTIONAL,
                     quantity(point->roof_value, point_rate_unit(point)));
    table_text(table, kind.placed ? "Of roof" : "Used", COLUMN_NUMBER, share_of_roof(table->report, point))
        ->bar = kind.program ? NAN : point->attainment;
    if (point->output)
        table_text(table, "Output", COLUMN_TAG, output_name(point->output))->style =
            point_is_wrong(point)               ? STYLE_BAD
            : point->output == OUTPUT_UNCHECKED ? STYLE_WARN
                                                : STYLE_PLAIN;
    if (point->finding_count && !point_is_wrong(point))
        table_text(table, "Finding", COLUMN_TAG, point->findings->code)->style =
            finding_style(point->findings->kind);
}

static void add_counting_note(Report *report, const Record *record) {
    static const char *const origins[] = {[COUNTED_BY_COUNTERS] = "hardware counters",
                                          [COUNTED_BY_INSTRUMENTED] = "instrumented code",
                                          [COUNTED_BY_SHAPES] = "the operators' shapes",
                                          [COUNTED_BY_BUFFERS] = "the buffers' sizes",
                                          [COUNTED_BY_DECLARED] = "the user",
                                          [COUNTED_BY_MIXED] = "a mix of sources"};
    unsigned countings = 0, counters = 0;
    FOR_EACH (point, record->points, record->point_count) {
        countings |= isnan(point->bytes[LEVEL_DRAM]) ? 0 : 1U << point->counted;
        counters |= 1U << point->counted_by;
    }
    ScopedText kinds = {0}, from = {0};
    for (Counted counted = COUNTED_COMPULSORY; countings >> counted; counted++)
        list_add(&kinds, " or ", "",
                 !(countings >> counted & 1) ? NULL
                 : counted == COUNTED_BOUND  ? "a bound on"
                                             : counted_name(counted),
                 "");
    for (size_t i = 0; i < COUNT_OF(origins); i++)
        list_add(&from, " and ", from.length ? "" : " Counts come from ",
                 counters >> i & 1 ? origins[i] : NULL, "");
    if (kinds.length)
        report_note(report, STYLE_DIM, "Intensity counts %s DRAM bytes.%s%s", kinds.data, text_string(&from),
                    from.length ? "." : "");
}

/* A roof that is rescaled, a lower bound or missing needs a word. */
static void add_roof_notes(Report *report, const Record *record) {
    Roofline roofline = roofline_of(record);
    bool rescaled = false, named[ROOFS_MAX] = {false};
    ScopedText probes = {0}, bounds = {0};
    FOR_EACH (point, record->points, record->point_count) {
        const Roof *roof = roofline_find(&roofline, point->roof);
        const RoofType *missing = roof ? NULL : missing_roof(&roofline, point);
        rescaled = rescaled || (roof && roof_value_for(roof, point) != roof->value);
        if (roof && roof->source->lower_bound && !named[roof_type_index(roof->type)]) {
            named[roof_type_index(roof->type)] = true;
            list_add(&bounds, ", ", "", roof->type->name, "");
        }
        if (missing && !named[roof_type_index(missing)]) {
            named[roof_type_index(missing)] = true;
            list_add(&probes, ",", "", roof_probe_id(missing), "");
        }
    }
    if (rescaled)
        report_note(report, STYLE_DIM,
                    "Roofs other than DRAM's are rescaled to the clock at which each kernel ran.");
    if (bounds.length)
        report_note(
            report, STYLE_WARN,
            "Some roofs are only lower bounds (%s), so kernels under them may have more room than is shown.",
            bounds.data);
    if (probes.length)
        report_note(report, STYLE_DIM, "Some roofs are unknown, because %s was not measured.", probes.data);
}

/* The points that a report tells of, in the record's order: the longest, and any that the roofline shows. */
static const Point **choose_points(Report *report, const Plot *plot, size_t index, size_t *count) {
    const Record *record = plot->records[index];
    const Point **points = points_by_time(&report->arena, record);
    SCOPED bool *chosen = allocate(record->point_count, sizeof *chosen);
    for (size_t rank = 0; rank < record->point_count && rank < ENTRIES_MAX; rank++)
        chosen[points[rank] - record->points] = true;
    const Scene *scene = scene_new(&report->arena, plot, page_wide());
    FOR_EACH (dot, scene->dots, scene->dot_count)
        if (dot->subject.record_index == index)
            chosen[dot->subject.point_index] = true;
    for (size_t i = 0; i < record->point_count; i++)
        if (chosen[i])
            points[(*count)++] = &record->points[i];
    return points;
}

void add_point_table(Report *report, const Plot *plot, size_t index) {
    const Record *record = plot->records[index];
    size_t count = 0;
    const Point **points = choose_points(report, plot, index, &count);
    Table *table = report_table(report);
    RowKind kind = {record->source != NULL, record_is_program(record) && count > 1, false};
    SCOPED const char **names = allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = name_of_kernel(&report->arena, points[i]->name);
        kind.untimed = kind.untimed || isnan(points[i]->seconds);
    }
    names_set_apart(&report->arena, names, count);
    for (size_t i = 0; i < count; i++) {
        const char *name = name_shortened(&report->arena, names[i], ROW_NAME_WIDTH_MOST);
        table_row(table, kind.placed ? "Kernel" : "Workload", COLUMN_NAME, name)->link =
            entry_id(report, plot, index, points[i]);
        add_row(table, points[i], kind);
    }
    if (count < record->point_count)
        report_note(report, STYLE_DIM, "%zu shorter kernels are left out; --json and --csv give them all.",
                    record->point_count - count);
    add_counting_note(report, record);
    add_roof_notes(report, record);
}

static void add_estimates(Report *report, const Point *point) {
    const Evidence *e = &point->evidence;
    const double most = e->most_dram_bytes + fmax(e->bytes_error, 0),
                 least = e->least_dram_bytes / (1 + point_count_error(point));
    if (point->counted == COUNTED_ESTIMATED && most > least)
        report_fact(report, "DRAM bytes",
                    report_format(report, "about %s, of %s to %s",
                                  quantity(point->bytes[LEVEL_DRAM], "B").text, quantity(least, "B").text,
                                  quantity(most, "B").text),
                    NULL);
    if (point_count_error(point) >= 0.01 && !point_is_uncertain(point)) /* else its finding says so */
        report_fact(
            report, "Counts",
            report_format(report, "sampled, to within %s", whole_percent(point_count_error(point)).text),
            NULL);
}

static void add_line_figure(Table *table, const char *heading, double value, const char *unit,
                            double poor_from) {
    table_text(table, heading, COLUMN_NUMBER, value > 0 ? quantity(value, unit).text : "")->style =
        value >= poor_from ? STYLE_WARN : STYLE_PLAIN;
}

static void add_source(Table *table, const Point *point) {
    FOR_EACH (line, point->lines, point->line_count) {
        const Evidence *e = &line->evidence;
        const double sectors = e->request_bytes / e->sector_use / 32 / line->requests;
        table->group = line->file;
        table_row(table, "Line", COLUMN_NUMBER, report_format(table->report, "%.0f", line->line))->style =
            STYLE_DIM;
        table_text(table, "Source", COLUMN_CODE, line->text);
        add_line_figure(table, "FLOPs", line->flops, "FLOP", INFINITY);
        add_line_figure(table, "Requested", e->request_bytes, "B", INFINITY);
        add_line_figure(table, "Sectors a request", sectors, "", e->sector_use < 0.7 ? 0 : INFINITY);
        add_line_figure(table, "Shared", e->shared_bytes, "B", INFINITY);
        add_line_figure(table, "Bank ways", e->bank_ways, "", 1.5);
    }
}

static void add_entry(Report *report, const Point *point, const char *id) {
    const char *name = name_of_kernel(&report->arena, point->name);
    Block *entry = report_add(report, BLOCK_ENTRY, name_shortened(&report->arena, name, NAME_WIDTH_MOST));
    entry->id = id;
    entry->full_name = strcmp(entry->text, point->name) != 0 ? point->name : NULL;
    if (isfinite(point->attainment))
        entry->bar = (Cell){.text = report_format(report, "%s of its roof", share_of_roof(report, point)),
                            .bar = point->attainment};
    report_fact(report, "Rate", rate_of(point).text, NULL);
    if (point->intensity > 0)
        report_fact(report, "Intensity",
                    report_format(report, "%s FLOP/B", quantity(point->intensity, "").text), NULL);
    const RoofType *roof = roof_type_find(point->roof);
    if (roof)
        report_fact(report, "Roof",
                    report_format(report, "%s (%s)", quantity(point->roof_value, point_rate_unit(point)).text,
                                  roof->label),
                    NULL);
    ScopedText time = {0};
    list_add(&time, "", "", quantity(point->per_second ? NAN : point->seconds, "s").text, "");
    if (time.length && point->launches > 1)
        text_printf(&time, " in %.0f launches", point->launches);
    report_fact(report, "Time", time.data, NULL);
    add_estimates(report, point);
    add_source(&entry->table, point);
    if (point->evidence.memory_stalls >= 0)
        report_fact(report, "Memory stalls",
                    report_format(report, "%.0f%%", 100 * point->evidence.memory_stalls), NULL);
    if (point_is_wrong(point)) /* how fast it is wrong does not matter */
        report_finding(report, (Fact){output_name(point->output),
                                      point->output_note ? report_format(report, "Its output is wrong: %s.",
                                                                         point->output_note)
                                                         : "Its output is wrong.",
                                      "Make it right before tuning it.", STYLE_BAD});
    for (size_t i = 0; i < point->finding_count && !point_is_wrong(point); i++) {
        const Finding *finding = &point->findings[i];
        report_finding(
            report, (Fact){finding->code, finding->evidence, finding->advice, finding_style(finding->kind)});
    }
}

void add_point_entries(Report *report, const Plot *plot, size_t index) {
    size_t count = 0;
    const Point **points = choose_points(report, plot, index, &count);
    for (size_t i = 0; i < count; i++)
        add_entry(report, points[i], entry_id(report, plot, index, points[i]));
}
