/* The headline roofs, and every measurement against its limit. */
#include "base/map.h"
#include "base/memory.h"
#include "base/stats.h"
#include "record/node.h"
#include "record/roofline.h"
#include "report/sections.h"
#include <math.h>
#include <string.h>

#define WIDE_SPREAD 0.1
#define SEPARATOR "; "

void add_headline_roofs(Report *report, const Record *record) {
    Roofline roofline = roofline_of(record);
    report_add(report, BLOCK_TILES, NULL);
    FOR_EACH (roof, roofline.roofs, roofline.count) {
        const Measurement *source = roof->source;
        if (roof->type->flags & ROOF_HEADLINE)
            report_fact(report, roof->type->label,
                        report_format(report, "%s%s", source->lower_bound ? "≥ " : "",
                                      quantity(roof->value, roof->type->unit).text),
                        source->limit > 0 ? report_format(report, "%s of its limit",
                                                          percent(roof->value / source->limit).text)
                                          : NULL);
    }
    const Roof *dram = roofline_find(&roofline, "dram"), *fp32 = roofline_find(&roofline, "fp32");
    if (dram && fp32)
        report_fact(report, "Ridge", report_format(report, "%.3g FLOP/B", fp32->value / dram->value),
                    "FP32 over DRAM");
}

static Quantity value_in_form(const Record *record, const Measurement *measurement, Form form) {
    return quantity(measurement_value(record_form_of(record, measurement->id, form)), measurement->unit);
}

static void add_row(Table *table, const Record *record, const Measurement *measurement, Group group) {
    ScopedText notes = {0};
    const Neighbour *source = neighbour_of_row(record, measurement->id);
    if (source)
        text_printf(&notes, "from %s (%s%s)", source->id, source->path,
                    source->direct == SWITCH_OFF ? ", through the host" : "");
    list_add(&notes, SEPARATOR, "", measurement->lower_bound ? "a lower bound" : NULL, "");
    list_add(&notes, SEPARATOR, "", quantity(round(measurement->cycles), "").text, " cycles");
    list_add(&notes, SEPARATOR, "", value_in_form(record, measurement, FORM_SUSTAINED).text, " sustained");
    list_add(&notes, SEPARATOR, "", value_in_form(record, measurement, FORM_CONSTANT).text,
             " on constant data");
    for (unsigned bit = 0; throttle_name(bit); bit++)
        list_add(&notes, SEPARATOR,
                 "throttled: ", measurement->throttle >> bit & 1 ? throttle_name(bit) : NULL, "");
    list_add(&notes, SEPARATOR, "", measurement->other_processes > 0 ? "device shared" : NULL, "");
    list_add(&notes, SEPARATOR, "", measurement->method.timer == TIMER_HOST ? "host clock" : NULL, "");
    list_add(&notes, SEPARATOR, "", measurement->note, "");

    double spread = stats_spread(measurement->rounds, measurement->round_count);
    double of_limit = measurement->value / measurement->limit;
    table->group = group_title(group);
    table_row(table, "Measurement", COLUMN_NAME, measurement->id);
    table_number(table, "Measured", 0, quantity(measurement->value, measurement->unit))->style = STYLE_BOLD;
    table_number(table, "Spread", 0, percent(spread))->style =
        spread > WIDE_SPREAD ? STYLE_WARN : STYLE_PLAIN;
    table_number(table, "Of limit", 0, percent(of_limit))->bar = of_limit;
    table_number(table, "Limit", COLUMN_ON_PAGE | COLUMN_OPTIONAL,
                 quantity(measurement->limit, measurement->unit));
    table_number(table, "Clock", COLUMN_OPTIONAL, quantity(measurement->clock_hz, "Hz"));
    SCOPED char *work = string_format("%.*s/clk", (int)strcspn(measurement->unit, "/"), measurement->unit);
    table_number(table, "Per SM or CU", COLUMN_OPTIONAL,
                 quantity(measurement_per_clock(record, measurement), work));
    table_text(table, "Notes", COLUMN_NOTES, notes.data)->style = STYLE_DIM;
}

/* A workload stands among the points, and a sustained or constant-data figure in the row of its burst. */
static Group group_of_row(const Record *record, const Measurement *measurement) {
    MeasurementType type = measurement_type(measurement->id);
    bool in_other_row = type.form != FORM_BURST && !isnan(record_value(record, type.base)) &&
                        !record_point(record, type.base);
    bool has_row =
        measurement->status == STATUS_OK && !in_other_row && !record_point(record, measurement->id);
    return has_row ? type.group : GROUP_COUNT;
}

static void add_ridges_and_caches(Report *report, const Record *record) {
    Roofline roofline = roofline_of(record);
    const Roof *dram = roofline_find(&roofline, "dram");
    Text ridges = {0}, caches = {0};
    for (const Roof *roof = roofline.roofs; dram && roof < roofline.roofs + roofline.count; roof++)
        if (roof->type->kind == ROOF_COMPUTE)
            text_printf(&ridges, "%s%s %s",
                        ridges.length ? ", " : "Ridge points against DRAM, in FLOP/B: ", roof->type->name,
                        quantity(roof->value / dram->value, "").text);
    FOR_EACH (cache, record->caches, record->cache_count)
        text_printf(&caches, "%s%s %s", caches.length ? ", " : "Caches: ", cache->level ? cache->level : "",
                    quantity_bytes(cache->bytes).text);
    report_add(report, BLOCK_NOTE, report_take(report, &ridges));
    report_add(report, BLOCK_NOTE, report_take(report, &caches));
}

/* One line for each reason, with all the ids that share it. */
static void add_unmeasured(Report *report, const Record *record, Status status) {
    ScopedMap reasons = {0};
    FOR_EACH (row, record->measurements, record->measurement_count)
        if (row->status == status)
            text_add_item(
                map_obtain_named(&reasons, row->reason ? row->reason : "no reason given", sizeof(Text)),
                row->id);
    FOR_EACH (reason, reasons.entries, reasons.count)
        report_note(report, status == STATUS_FAILED ? STYLE_BAD : STYLE_DIM, "%s %s: %s",
                    report_take(report, reason->value), status_name(status), reason->name);
}

void add_ceilings(Report *report, const Plot *plot, size_t index) {
    const Record *record = plot->records[index];
    Table *table = report_table(report);
    for (Group group = 0; group < GROUP_COUNT; group++)
        FOR_EACH (measurement, record->measurements, record->measurement_count)
            if (group_of_row(record, measurement) == group)
                add_row(table, record, measurement, group);
    add_ridges_and_caches(report, record);
    for (Status status = STATUS_UNSUPPORTED; status <= STATUS_FAILED; status++)
        add_unmeasured(report, record, status);
}
