#include "base/memory.h"
#include "judge/stages.h"
#include <math.h>
#include <string.h>

/* Clocks hop by under 1% from one run to the next, and that is no news. */
#define CLOCK_TOLERANCE 0.01

/* A curve moved if two samples in a row changed by this much. One alone may lie on the edge of a cache. */
#define CURVE_TOLERANCE 0.1

static void add_text(Differences *list, const char *what, const char *before, const char *after) {
    if (strings_differ(before, after))
        *ARENA_APPEND(list->arena, list->items, list->count) = (Difference){
            arena_copy(list->arena, what), arena_copy(list->arena, before), arena_copy(list->arena, after)};
}

static void add_number(Differences *list, const char *what, double before, double after, const char *unit) {
    if (islessgreater(before, after))
        add_text(list, what, arena_format(list->arena, "%.15g%s", before, unit),
                 arena_format(list->arena, "%.15g%s", after, unit));
}

static void add_clock(Differences *list, const char *what, double before_hz, double after_hz) {
    add_number(list, what, rint(before_hz / 1e6), rint(after_hz / 1e6), " MHz");
}

static void add_switch(Differences *list, const char *what, Switch before, Switch after) {
    static const char *const words[] = {[SWITCH_OFF] = "no", [SWITCH_ON] = "yes"};
    add_text(list, what, words[before], words[after]);
}

static void add_settings(Differences *list, const DeviceFacts *before, const DeviceFacts *after) {
    add_text(list, "driver", before->driver, after->driver);
    add_text(list, "platform", before->platform, after->platform);
    add_text(list, "compiler", before->compiler, after->compiler);
    add_number(list, "power limit", before->power_limit_w, after->power_limit_w, " W");
    add_text(list, "power mode", before->power_mode, after->power_mode);
    add_text(list, "governor", before->governor, after->governor);
    add_clock(list, "maximum clock", before->max_clock_hz, after->max_clock_hz);
    add_clock(list, "memory clock", before->memory_clock_hz, after->memory_clock_hz);
    add_number(list, "compute units", before->compute_units, after->compute_units, "");
    add_switch(list, "ECC", before->ecc, after->ecc);
    add_switch(list, "MIG", before->mig, after->mig);
    add_number(list, "PCIe generation", before->pcie_generation, after->pcie_generation, "");
    add_number(list, "PCIe width", before->pcie_width, after->pcie_width, "");
}

static void add_identity(Differences *list, const DeviceFacts *before, const DeviceFacts *after) {
    add_text(list, "device", before->name, after->name);
    add_text(list, "UUID", before->uuid, after->uuid);
    add_text(list, "back end", before->backend, after->backend);
    add_number(list, "NUMA node", before->numa_node, after->numa_node, "");
}

static void add_host(Differences *list, const Host *before, const Host *after) {
    add_text(list, "host", before->name, after->name);
    add_text(list, "OS", before->os, after->os);
    add_text(list, "OS kernel", before->kernel, after->kernel);
    add_text(list, "CPU", before->cpu, after->cpu);
    add_text(list, "CPU governor", before->governor, after->governor);
}

static const char *throttle_text(Arena *arena, unsigned throttle) {
    Text text = {0};
    for (unsigned bit = 0; throttle_name(bit); bit++)
        if (throttle >> bit & 1)
            text_add_item(&text, throttle_name(bit));
    return text.length ? arena_keep(arena, text_take(&text)) : "none";
}

void differences_of_rows(Differences *list, const Observation *was, const Observation *is) {
    const Measurement *before = was->measurement, *after = is->measurement;
    if (fabs(is->clock_hz / was->clock_hz - 1) > CLOCK_TOLERANCE)
        add_clock(list, "clock under load", was->clock_hz, is->clock_hz);
    if (!before || !after)
        return;
    static const char *const timers[] = {[TIMER_DEVICE] = "device", [TIMER_HOST] = "host"};
    add_text(list, "unit", before->unit, after->unit);
    add_number(list, "revision", before->method.revision, after->method.revision, "");
    add_text(list, "source", before->method.hash, after->method.hash);
    add_number(list, "size", before->method.size, after->method.size, "");
    add_number(list, "other processes on the device", fmax(before->other_processes, 0),
               fmax(after->other_processes, 0), "");
    if (before->throttle != after->throttle)
        add_text(list, "throttling", throttle_text(list->arena, before->throttle),
                 throttle_text(list->arena, after->throttle));
    if (measurement_type(after->id).reaches_dram)
        add_clock(list, "memory clock under load", before->memory_clock_hz, after->memory_clock_hz);
    add_text(list, "timer", timers[before->method.timer], timers[after->method.timer]);
    add_text(list, "variant", before->method.variant, after->method.variant);
}

static void add_bytes(Differences *list, const char *what, double before, double after) {
    if (islessgreater(before, after))
        add_text(list, what, quantity_bytes(before).text, quantity_bytes(after).text);
}

static void add_sizes(Differences *list, const Record *before, const Record *after) {
    add_bytes(list, "memory size", before->device.memory_bytes, after->device.memory_bytes);
    add_bytes(list, "L1 cache size", record_cache_bytes(before, "l1"), record_cache_bytes(after, "l1"));
    add_bytes(list, "L2 cache size", record_cache_bytes(before, "l2"), record_cache_bytes(after, "l2"));
    add_bytes(list, "L3 cache size", record_cache_bytes(before, "l3"), record_cache_bytes(after, "l3"));
}

static char *sample_text(Arena *arena, const Curve *curve, CurveSample sample) {
    const char *x_unit = curve->x_unit ? curve->x_unit : "";
    return arena_format(
        arena, "%s at %s", quantity(sample.y, curve->y_unit ? curve->y_unit : "").text,
        (strcmp(x_unit, "B") == 0 ? quantity_bytes(sample.x) : quantity(sample.x, x_unit)).text);
}

/* Samples are in the order of x, and those that both sides have are compared. */
static void add_series(Differences *list, const Curve *curve, const CurveSeries *before,
                       const CurveSeries *after) {
    CurveSample was = {0}, is = {0};
    double most = log1p(CURVE_TOLERANCE), previous = 0;
    bool moved = false;
    for (size_t i = 0, j = 0; i < before->sample_count && j < after->sample_count;) {
        const CurveSample a = before->samples[i], b = after->samples[j];
        i += !(a.x > b.x);
        j += !(b.x > a.x);
        if (a.x != b.x)
            continue;
        const double distance = fabs(log(b.y / a.y));
        moved = moved || fmin(distance, previous) > log1p(CURVE_TOLERANCE);
        previous = distance;
        if (distance > most) {
            most = distance;
            was = a;
            is = b;
        }
    }
    if (!moved)
        return;
    SCOPED char *what = curve->series_count > 1 && after->name
                            ? string_format("%s curve, %s", curve->name, after->name)
                            : string_format("%s curve", curve->name);
    add_text(list, what, sample_text(list->arena, curve, was), sample_text(list->arena, curve, is));
}

/* For each series that moved, the sample that moved most. */
static void add_curves(Differences *list, const Record *before, const Record *after) {
    for (size_t i = 0; i < after->curve_count; i++) {
        const Curve *is = &after->curves[i], *was = record_curve(before, is->name);
        for (size_t j = 0; was && j < is->series_count; j++)
            FOR_EACH (series, was->series, was->series_count)
                if (!strings_differ(series->name, is->series[j].name))
                    add_series(list, is, series, &is->series[j]);
    }
}

void differences_of_runs(Differences *list, const ObservedRun *was, const ObservedRun *is, unsigned parts) {
    const Record *before = was->record, *after = is->record;
    if (parts & OF_IDENTITY)
        add_identity(list, &before->device, &after->device);
    if (parts & OF_SETTINGS)
        add_settings(list, &before->device, &after->device);
    if (parts & OF_HOST)
        add_host(list, &before->host, &after->host);
    if (parts & OF_PROGRAM && before->program && after->program)
        add_text(list, "program", before->program->name, after->program->name);
    if (parts & OF_SIZES)
        add_sizes(list, before, after);
    if (parts & OF_CURVES)
        add_curves(list, before, after);
}

const char *differences_text(const Differences *list) {
    Text text = {0};
    FOR_EACH (item, list->items, list->count)
        list_printf(&text, "; ", "%s: %s -> %s", item->what, item->before, item->after);
    return list->count ? arena_keep(list->arena, text_take(&text)) : "";
}
