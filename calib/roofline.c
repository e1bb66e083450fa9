#include "calib/roofline.h"

#include "base/memory.h"
#include <math.h>
#include <string.h>

/* Clocks wander by a percent or so between runs; only a larger difference is another clock. */
#define SAME_CLOCK_TOLERANCE 0.03

/* In FLOP/B. Outside the tensor cores, the ridge points of most devices lie between these. */
#define LOWEST_RIDGE 1
#define HIGHEST_RIDGE 200

/* How many times its roof a workload may reach on a sound device. The best on the stored boards is 0.99. The
 * wider margin is for where the host's other work, or a clock that was not read, moves the rates. */
#define STEADY_MARGIN 1.08
#define UNSTEADY_MARGIN 1.25

/* As much cache as a device may have: one that was not swept, and each core of a CPU, of whose last caches a
 * sweep finds only one. */
#define UNSWEPT_CACHE_BYTES 0x1p28
#define CORE_CACHE_BYTES 0x1p24

double roof_value_for(const Roof *roof, const Point *point) {
    if (!roof)
        return NAN;
    if (roof->type->flags & ROOF_MEMORY_CLOCK || !point_was_profiled(point) || point->other_chip)
        return roof->value;
    double ratio = point->evidence.clock_hz / roof->source->clock_hz;
    bool another_clock = isfinite(ratio) && ratio > 0 && fabs(ratio - 1) > SAME_CLOCK_TOLERANCE;
    return another_clock ? roof->value * ratio : roof->value;
}

const Roof *compute_roof(const Roofline *roofline, const Point *point) {
    const Roof *own = roofline_find(roofline, point->precision);
    for (size_t i = 0; !own && i < roofline->count; i++)
        if (strings_equal(roofline->roofs[i].type->faster, point->precision))
            return &roofline->roofs[i];
    const Roof *faster = own ? roofline_find(roofline, own->type->faster) : NULL;
    if (!faster || faster->value <= own->value)
        return own;
    double most = ABOVE_ROOF * roof_value_for(own, point) * fmax(1, own->constant / own->value);
    return point->flops / point->seconds > most ? faster : own;
}

static bool stays_in_cache(const Roofline *roofline, const Point *point) {
    return point->evidence.cached_bytes > 0 &&
           point->bytes[LEVEL_L2] / roof_value_for(roofline_find(roofline, "l2"), point) >
               point->bytes[LEVEL_DRAM] / roof_value_for(roofline_find(roofline, "dram"), point);
}

/* The outermost level at which the point moves its bytes and the record has a roof. */
static const Roof *memory_roof(const Roofline *roofline, const Point *point, double *bytes) {
    for (Level level = stays_in_cache(roofline, point) ? LEVEL_L2 : LEVEL_DRAM; level < LEVEL_COUNT;
         level++) {
        const Roof *roof = roofline_find(roofline, level_name(level));
        *bytes = point->bytes[level];
        if (roof && *bytes > 0)
            return roof;
    }
    return NULL;
}

/* With no roof for the point's own precision, a memory roof applies only where the point is seen to use most
 * of it, or left of every known ridge. The ridges of tensor cores lie too far right to vouch for it alone. */
static bool memory_surely_applies(const Roofline *roofline, const Point *point, double memory_seconds) {
    if (!(point->flops > 0) || memory_seconds > point->seconds / 2)
        return true;
    bool vouched = point->intensity <= LOWEST_RIDGE;
    FOR_EACH (roof, roofline->roofs, roofline->count) {
        if (roof->type->kind != ROOF_COMPUTE)
            continue;
        if (point->flops / roof->value > memory_seconds)
            return false;
        vouched = vouched || !(roof->type->flags & ROOF_TENSOR);
    }
    return vouched;
}

/* The same, with no memory roof. A point whose bytes are unknown has only its compute roof. */
static bool compute_surely_applies(const Roof *roof, const Point *point, double compute_seconds) {
    return isnan(point->intensity) || compute_seconds > point->seconds / 2 ||
           (point->intensity >= HIGHEST_RIDGE && !(roof->type->flags & ROOF_TENSOR));
}

static double finite_or_unknown(double value) {
    return isfinite(value) ? value : NAN;
}

static void set_roof(Point *point, const Roof *roof, double work, double least_seconds) {
    point->roof = string_copy(roof->type->name);
    point->roof_value = finite_or_unknown(work / least_seconds);
    point->least_seconds = point->per_second ? NAN : finite_or_unknown(least_seconds);
    point->attainment = finite_or_unknown(least_seconds / point->seconds);
}

const RoofType *missing_roof(const Roofline *roofline, const Point *point) {
    if (point->flops > 0 && !compute_roof(roofline, point) && roof_type_find(point->precision))
        return roof_type_find(point->precision);
    return point->bytes[LEVEL_DRAM] > 0 && !roofline_find(roofline, "dram") ? roof_type_find("dram") : NULL;
}

void place_point(const Roofline *roofline, Point *point) {
    bool has_flops = point->flops > 0;
    double bytes = NAN;
    const Roof *memory = memory_roof(roofline, point, &bytes);
    const Roof *compute = has_flops ? compute_roof(roofline, point) : NULL;
    double memory_seconds = bytes / roof_value_for(memory, point);
    double compute_seconds = point->flops / roof_value_for(compute, point);

    point->intensity = has_flops ? finite_or_unknown(point->flops / point->bytes[LEVEL_DRAM]) : NAN;
    if (compute && !(memory_seconds > compute_seconds) &&
        (memory || compute_surely_applies(compute, point, compute_seconds)))
        set_roof(point, compute, point->flops, compute_seconds);
    else if (memory && (compute || memory_surely_applies(roofline, point, memory_seconds)))
        set_roof(point, memory, has_flops ? point->flops : bytes, memory_seconds);
}

/* A placed record has other points than its roofs' own. */
static const Point *point_of_workload(const Record *record, const Measurement *workload) {
    return record->source ? NULL : record_point(record, workload->id);
}

/* Of one pass. */
static double compulsory_bytes(const Record *record, const Measurement *workload) {
    const Point *point = point_of_workload(record, workload);
    return point ? point->bytes[LEVEL_DRAM] : workload->method.dram_bytes;
}

double workload_rate(const Record *record, const Measurement *workload, const Roof *roof) {
    if (strcmp(workload->unit, roof->type->unit) == 0)
        return workload->value;
    const Point *point = point_of_workload(record, workload);
    return workload->value * compulsory_bytes(record, workload) /
           (point ? point->flops : workload->method.work);
}

/* Each launch may find as many of its bytes in the caches as they hold. */
static double share_past_caches(const Record *record, const Measurement *workload) {
    double cache_bytes = record->cache_count ? 0 : UNSWEPT_CACHE_BYTES;
    for (size_t i = 0; i < record->cache_count; i++)
        cache_bytes += 2 * record->caches[i].bytes; /* a sweep gives a size to within an octave */
    if (record->device.type == DEVICE_CPU)
        cache_bytes += CORE_CACHE_BYTES * fmax(record->device.compute_units, 1);
    const Point *point = point_of_workload(record, workload);
    return 1 - cache_bytes * fmax(point ? point->launches : 1, 1) / compulsory_bytes(record, workload);
}

/* A workload that draws less power than the probe may run at a higher clock. */
static double allowed_ratio(const Record *record, const Measurement *workload, const Roof *roof) {
    bool on_cpu = record->device.type == DEVICE_CPU;
    double margin = on_cpu || record->device.unified_memory == SWITCH_ON ? UNSTEADY_MARGIN : STEADY_MARGIN;
    bool paced_by_power =
        on_cpu || roof->type->flags & ROOF_TENSOR || roof->source->throttle & THROTTLE_POWER;
    if (roof->type->kind == ROOF_MEMORY || !paced_by_power)
        return margin;
    double clock_ratio = workload->clock_hz / roof->source->clock_hz;
    return isfinite(clock_ratio) ? margin * fmax(clock_ratio, 1) : UNSTEADY_MARGIN;
}

const Measurement *roof_refuted_by(const Record *record, const Roof *roof) {
    bool of_dram = roof->type->flags & ROOF_MEMORY_CLOCK;
    if (roof->source->lower_bound || !(of_dram || roof_has_workloads(roof->type)))
        return NULL;
    /* One mix of reads and writes does not bound another. */
    if (of_dram && isnan(record_value(record, "dram.read") + record_value(record, "dram.triad")))
        return NULL;
    const Measurement *furthest = NULL;
    double furthest_excess = 1;
    FOR_EACH (row, record->measurements, record->measurement_count) {
        if (row->status != STATUS_OK || (!of_dram && !(row->value > STEADY_MARGIN * roof->value)))
            continue;
        MeasurementType type = measurement_type(row->id);
        if (type.group != GROUP_WORKLOAD || type.form != FORM_BURST || (!of_dram && type.roof != roof->type))
            continue;
        double rate = workload_rate(record, row, roof) * (of_dram ? share_past_caches(record, row) : 1);
        double excess = rate / (roof->value * allowed_ratio(record, row, roof));
        if (excess > furthest_excess) {
            furthest = row;
            furthest_excess = excess;
        }
    }
    return furthest;
}
