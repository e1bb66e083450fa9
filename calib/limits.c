#include "calib/limits.h"

#include "base/memory.h"
#include "base/units.h"
#include "calib/chips.h"
#include "calib/products.h"
#include "record/measurements.h"
#include "record/vendor.h"
#include <math.h>
#include <string.h>

static const RoofType *bounding_roof(const MeasurementType *type) {
    return !type->roof && type->group == GROUP_WORKLOAD ? roof_type_find("dram") : type->roof;
}

static size_t index_of(const GivenLimits *limits, const char *name) {
    size_t index = 0;
    while (index < limits->count && strcmp(limits->list[index].name, name) != 0)
        index++;
    return index;
}

/* The name that the limit of this id is given under, or NULL if it can have none. */
static const char *limit_name(const char *id, const MeasurementType *type) {
    bool is_rate =
        type->group == GROUP_MEMORY || type->group == GROUP_COMPUTE || id_matches("link.h2d,link.d2h", id);
    return type->roof ? type->roof->name : is_rate ? id : NULL;
}

static bool parse_one(GivenLimits *limits, char *rate, Error *error) {
    const char *wanted = strsep(&rate, "="), *longer = NULL;
    for (size_t i = 0; rate && measurement_id_at(i); i++) {
        MeasurementType type = measurement_type(measurement_id_at(i));
        const char *name = limit_name(measurement_id_at(i), &type);
        if (name && !longer && *wanted && string_starts_with(name, wanted))
            longer = name;
        if (!strings_equal(name, wanted))
            continue;
        size_t index = index_of(limits, name);
        limits->count += index == limits->count;
        limits->list[index].name = name;
        return quantity_parse(rate, type.unit, &limits->list[index].rate, error);
    }
    if (longer)
        return FAIL(error, "'%s' is not a roof or a probe; did you mean %s?", wanted, longer);
    return FAIL(error, "'%.40s%s%.40s' is not a roof and its limit, such as dram=102GB/s or fp32=5.3TFLOP/s",
                wanted, rate ? "=" : "", rate ? rate : "");
}

bool given_limits_parse(GivenLimits *limits, const char *text, Error *error) {
    SCOPED char **items = list_split(text, ',', NULL);
    bool ok = true;
    for (char **item = items; ok && *item; item++)
        ok = parse_one(limits, *item, error);
    return ok;
}

double given_limit_of(const GivenLimits *given, const char *id) {
    if (!given || !given->count)
        return NAN;
    MeasurementType type = measurement_type(id);
    const RoofType *roof = bounding_roof(&type);
    size_t index = index_of(given, roof ? roof->name : type.base);
    return index < given->count ? given->list[index].rate : NAN;
}

double measurement_limit(const DeviceFacts *device, const GivenLimits *given, const char *id,
                         double clock_hz) {
    MeasurementType type = measurement_type(id);
    const RoofType *roof = bounding_roof(&type);
    double limit = given_limit_of(given, id);
    if (isnan(limit) && roof)
        limit = chip_limit(device, roof, fmax(clock_hz, chip_rated_clock_hz(device, roof)));
    return isnan(limit) && roof && roof->flags & ROOF_MEMORY_CLOCK ? product_dram_limit(device) : limit;
}

LimitCheck measurement_check_limit(const DeviceFacts *device, const GivenLimits *given,
                                   const Measurement *measurement) {
    MeasurementType type = measurement_type(measurement->id);
    const RoofType *roof = bounding_roof(&type);
    double clock_hz =
        roof && roof->flags & ROOF_MEMORY_CLOCK ? measurement->memory_clock_hz : measurement->clock_hz;
    double own = measurement_limit(device, NULL, measurement->id, clock_hz), value = measurement->value;
    /* NVIDIA's clock is counted over the timed launches. Any other is one reading of a sensor, and may lag.
     */
    bool exact_clock = !isnan(clock_hz) && vendor_of(device->vendor) == VENDOR_NVIDIA;
    double boost = exact_clock ? 1 : chip_max_boost(device->architecture);
    LimitCheck check = {boost > 1 && value > own ? NAN : own,
                        .impossible = value > own * boost * ABOVE_LIMIT};
    double limit = given_limit_of(given, measurement->id);
    if (isnan(limit))
        return check;
    /* A datasheet's limit is at the rated clock. One above the chip's corrects what a driver misreports. */
    bool above =
        value > limit * fmax(roof ? clock_hz / chip_rated_clock_hz(device, roof) : 1, 1) * ABOVE_LIMIT;
    return (LimitCheck){limit, check.impossible && above, above};
}

void measurement_set_limit(Record *record, const GivenLimits *given, Measurement *measurement) {
    LimitCheck check = measurement_check_limit(&record->device, given, measurement);
    measurement->limit = check.limit;
    if (check.above_given)
        record_warn(record, "%s is well above the given limit of %s", measurement->id,
                    quantity(check.limit, measurement->unit).text);
}

void record_set_limits(Record *record, const GivenLimits *given) {
    FOR_EACH (row, record->measurements, record->measurement_count)
        if (row->status == STATUS_OK && !isnan(given_limit_of(given, row->id)) &&
            measurement_type(row->id).group != GROUP_WORKLOAD)
            measurement_set_limit(record, given, row);
}
