#include "record/record.h"
#include "base/clock.h"
#include "base/memory.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

Record *record_new(const char *device_name) {
    Record *record = allocate(1, sizeof *record);
    fields_init(&record_layout, record);
    record->created = string_copy(clock_timestamp().text);
    record->complete = true;
    field_set(&record->device.name, device_name);
    if (!record->device.name)
        field_set(&record->device.name, "unknown device");
    return record;
}

void record_free(Record *record) {
    if (record)
        fields_free(&record_layout, record);
    free(record);
}

static void release_record(void *record) {
    record_free(record);
}

Record *record_keep(Arena *arena, Record *record) {
    return arena_adopt(arena, record, release_record);
}

Measurement *record_add_measurement(Record *record, const char *id, const char *unit) {
    Measurement *measurement = APPEND(record->measurements, record->measurement_count);
    fields_init(&measurement_layout, measurement);
    measurement->id = string_copy(id);
    measurement->unit = string_copy(unit);
    return measurement;
}

Point *record_add_point(Record *record, const char *name) {
    Point *point = APPEND(record->points, record->point_count);
    fields_init(&point_layout, point);
    point->name = string_copy(name);
    return point;
}

Curve *record_add_curve(Record *record, const char *name) {
    Curve *curve = APPEND(record->curves, record->curve_count);
    fields_init(&curve_layout, curve);
    curve->name = string_copy(name);
    return curve;
}

CurveSeries *curve_add_series(Curve *curve, const char *name) {
    CurveSeries *series = APPEND(curve->series, curve->series_count);
    fields_init(&series_layout, series);
    series->name = string_copy(name);
    return series;
}

Evidence evidence_unknown(void) {
    Evidence evidence;
    fields_init(&evidence_layout, &evidence);
    return evidence;
}

void record_warn(Record *record, const char *format, ...) {
    SCOPED char *line = FORMATTED(format), *warning = utf8_clean(line, strlen(line));
    for (size_t i = 0; i < record->warning_count; i++)
        if (strcmp(record->warnings[i], warning) == 0)
            return;
    *APPEND(record->warnings, record->warning_count) = string_copy(warning);
}

void record_clear_points(Record *record) {
    while (record->point_count)
        fields_free(&point_layout, &record->points[--record->point_count]);
}

void record_clear_warnings(Record *record) {
    while (record->warning_count)
        free(record->warnings[--record->warning_count]);
    json_object_del(record->other, "warnings");
}

void record_remove_measurement(Record *record, size_t index) {
    Measurement *removed = &record->measurements[index];
    fields_free(&measurement_layout, removed);
    memmove(removed, removed + 1, (--record->measurement_count - index) * sizeof *removed);
}

Measurement *record_measurement(const Record *record, const char *id) {
    FOR_EACH (measurement, record->measurements, record->measurement_count)
        if (strcmp(measurement->id, id) == 0)
            return measurement;
    return NULL;
}

Point *record_point(const Record *record, const char *name) {
    FOR_EACH (point, record->points, record->point_count)
        if (strcmp(point->name, name) == 0)
            return point;
    return NULL;
}

Curve *record_curve(const Record *record, const char *name) {
    FOR_EACH (curve, record->curves, record->curve_count)
        if (strcmp(curve->name, name) == 0)
            return curve;
    return NULL;
}

const Soak *record_soak(const Record *record, const char *id) {
    FOR_EACH (soak, record->soaks, record->soak_count)
        if (strings_equal(soak->id, id))
            return soak;
    return NULL;
}

double record_cache_bytes(const Record *record, const char *level) {
    FOR_EACH (cache, record->caches, record->cache_count)
        if (strings_equal(cache->level, level))
            return cache->bytes;
    return NAN;
}

double record_value(const Record *record, const char *id) {
    return measurement_value(record_measurement(record, id));
}

double measurement_value(const Measurement *measurement) {
    return measurement && measurement->status == STATUS_OK ? measurement->value : NAN;
}

bool kind_multiplies(KernelKind kind) {
    return kind >= KIND_PRODUCT && kind <= KIND_ATTENTION;
}

bool kind_streams(KernelKind kind) {
    return kind >= KIND_NORMALIZATION && kind <= KIND_COPY;
}

double record_hottest_c(const Record *record) {
    double most_c = NAN;
    for (size_t i = 0; i < record->measurement_count; i++)
        most_c = fmax(most_c, record->measurements[i].temperature_c);
    return most_c;
}

double record_peak_power_w(const Record *record) {
    double most_w = NAN;
    for (size_t i = 0; i < record->measurement_count; i++)
        most_w = fmax(most_w, record->measurements[i].power_w);
    FOR_EACH (soak, record->soaks, record->soak_count)
        for (size_t j = 0; j < soak->sample_count; j++)
            most_w = fmax(most_w, soak->samples[j].power_w);
    return most_w;
}

bool point_was_profiled(const Point *point) {
    return point->counted == COUNTED_MEASURED ||
           (point->counted == COUNTED_ESTIMATED && point->counted_by <= COUNTED_BY_COUNTERS);
}

double point_touched_bytes(const Point *point) {
    return point->bytes[LEVEL_DRAM] + fmax(point->evidence.cached_bytes, 0);
}

double point_count_error(const Point *point) {
    const double error = fmax(point->evidence.flops_error / point->flops,
                              point->evidence.bytes_error / point_touched_bytes(point));
    return fmin(fmax(error, 0), 999); /* a total may be 0 */
}

bool point_is_uncertain(const Point *point) {
    return point_count_error(point) > MOST_COUNT_ERROR;
}

void point_add_lines(Point *point, const SourceLine *lines, size_t count) {
    for (size_t i = 0; i < count; i++)
        fields_copy(&source_line_layout, APPEND(point->lines, point->line_count), &lines[i]);
}

bool point_is_wrong(const Point *point) {
    return point->output == OUTPUT_DIFFERS || point->output == OUTPUT_UNWRITTEN;
}

bool record_is_program(const Record *record) {
    for (size_t i = 0; i < record->point_count; i++)
        if (record->points[i].series)
            return false;
    return record->source && !record->source->device;
}
