#include "base/escape.h"
#include "base/memory.h"
#include "base/stats.h"
#include "plot/chart/chart.h"
#include "record/node.h"
#include "report/result.h"
#include "report/sections.h"
#include <math.h>

void csv_add_text(Text *out, const char *text) {
    text_add(out, ",");
    if (text)
        escape_csv(out, text);
}

void csv_add_number(Text *out, double number) {
    text_add(out, ",");
    if (isfinite(number))
        text_printf(out, "%.15g", number);
}

static void add_measurement(Text *out, const Measurement *measurement) {
    if (!measurement) {
        text_add(out, ",,,,,,,");
        return;
    }
    csv_add_text(out, status_name(measurement->status));
    csv_add_number(out, measurement->value);
    csv_add_text(out, measurement->unit);
    csv_add_number(out, stats_spread(measurement->rounds, measurement->round_count));
    csv_add_number(out, measurement->limit);
    csv_add_number(out, measurement->clock_hz);
    csv_add_text(out, measurement->reason);
}

static void add_point(Text *out, const Point *point) {
    if (!point) {
        text_add(out, ",,,,,,,,");
        return;
    }
    csv_add_text(out, point->precision);
    csv_add_number(out, point->flops);
    csv_add_number(out, point->bytes[LEVEL_DRAM]);
    csv_add_number(out, point->seconds);
    csv_add_number(out, point->intensity);
    csv_add_text(out, point->roof);
    csv_add_number(out, point->attainment);
    const char *finding = point->finding_count ? point->findings[0].code : NULL;
    csv_add_text(out, point_is_wrong(point) ? output_name(point->output) : finding);
}

static void add_row(Text *out, const Record *record, bool is_of_node, const char *id,
                    const Measurement *measurement, const Point *point) {
    escape_csv(out, id);
    add_measurement(out, measurement);
    add_point(out, point);
    csv_add_text(out, record->host.name);
    csv_add_text(out, record->device.name);
    SCOPED char *identity = record_identity(record);
    const Neighbour *source = neighbour_of_row(record, id);
    if (is_of_node) {
        csv_add_text(out, identity);
        csv_add_text(out, source ? source->identity : NULL);
        csv_add_text(out, source ? source->path : NULL);
    }
    text_add(out, "\n");
}

static void add_record(Text *out, const Record *record, bool is_of_node) {
    FOR_EACH (measurement, record->measurements, record->measurement_count)
        add_row(out, record, is_of_node, measurement->id, measurement, record_point(record, measurement->id));
    FOR_EACH (point, record->points, record->point_count)
        if (!record_measurement(record, point->name) || record_point(record, point->name) != point)
            add_row(out, record, is_of_node, point->name, NULL, point);
}

void records_to_csv(Text *out, const Record *const *records, size_t count) {
    const bool is_of_node = count > 1 || records[0]->node;
    text_printf(out,
                "id,status,value,unit,spread,limit,clock_hz,reason,"
                "precision,flops,bytes,seconds,intensity,roof,attainment,finding,host,device%s\n",
                is_of_node ? ",identity,peer,path" : "");
    for (size_t i = 0; i < count; i++)
        add_record(out, records[i], is_of_node);
}

void curve_to_csv(Text *out, const Plot *plot) {
    ScopedArena arena = {0};
    text_add(out, "result,series,x,x_unit,y,y_unit\n");
    for (size_t i = 0; i < plot->record_count; i++) {
        const Curve *curve = record_curve(plot->records[i], plot->curve);
        const char *name = name_of_record(&arena, plot, i);
        for (size_t j = 0; curve && j < curve->series_count; j++) {
            const CurveSeries *series = &curve->series[j];
            FOR_EACH (sample, series->samples, series->sample_count) {
                escape_csv(out, name);
                csv_add_text(out, series->name);
                csv_add_number(out, sample->x);
                csv_add_text(out, curve->x_unit);
                csv_add_number(out, sample->y);
                csv_add_text(out, curve->y_unit);
                text_add(out, "\n");
            }
        }
    }
}
