/* Which of the conditions of two measurements likeliest explains the change between them. */
#include "calib/roofline.h"
#include "judge/stages.h"
#include <math.h>

/* `rafter kernel` may run on another device than that of its roofs. */
static const DeviceFacts *device_of(const Observation *row) {
    const Record *record = row->run->record;
    return row->is_kernel && record->source->device ? record->source->device : &record->device;
}

/* A kernel's name is no id, and says nothing of what paces it. */
static MeasurementType type_of(const Observation *row) {
    return measurement_type(row->is_kernel ? "" : row->id);
}

static double first_known(double first, double second) {
    return isnan(first) ? second : first;
}

/* What was read under the load counts before what the device declares. */
static double memory_clock_ratio(const Observation *from, const Observation *to) {
    return first_known(to->memory_clock_hz / from->memory_clock_hz,
                       device_of(to)->memory_clock_hz / device_of(from)->memory_clock_hz);
}

static double core_clock_ratio(const Observation *from, const Observation *to) {
    return first_known(to->clock_hz / from->clock_hz,
                       device_of(to)->max_clock_hz / device_of(from)->max_clock_hz);
}

void split_change(JudgedRow *row, double speed) {
    const Pace pace = type_of(row->now).pace;
    row->paced_by_memory = row->cause == CAUSE_MEMORY_CLOCK || pace == PACE_MEMORY_CLOCK;
    const double ratio = row->paced_by_memory ? memory_clock_ratio(row->reference, row->now)
                                              : row->now->clock_hz / row->reference->clock_hz;
    row->clock_change = pace == PACE_HOST ? NAN : ratio - 1;
    row->work_change = speed / (1 + row->clock_change) - 1;
}

/* A clock is blamed if it went the same way as the speed, by at least half as much. */
static bool explains(double clock_ratio, double slowdown) {
    return log(clock_ratio) < log(slowdown) / 2;
}

static bool link_differs(const DeviceFacts *a, const DeviceFacts *b) {
    return islessgreater(a->pcie_generation, b->pcie_generation) ||
           islessgreater(a->pcie_width, b->pcie_width) || islessgreater(a->numa_node, b->numa_node);
}

static bool driver_differs(const DeviceFacts *a, const DeviceFacts *b) {
    return strings_differ(a->driver, b->driver) || strings_differ(a->compiler, b->compiler) ||
           strings_differ(a->platform, b->platform);
}

/* What throttles the slow side that did not throttle the fast one. */
static Cause new_throttling(const Observation *fast, const Observation *slow) {
    if (slow->thermally_throttled && !fast->thermally_throttled)
        return CAUSE_THERMAL;
    if (device_of(slow)->power_limit_w < device_of(fast)->power_limit_w ||
        strings_differ(device_of(fast)->power_mode, device_of(slow)->power_mode) ||
        (slow->power_throttled && !fast->power_throttled))
        return CAUSE_POWER_LIMIT;
    return CAUSE_NONE;
}

/* A program's wall time needs the host as much as the device. */
static bool is_slowed_by_host(const Observation *fast, const Observation *slow) {
    const double load = slow->run->record->run.host_load;
    return type_of(slow).group == GROUP_PROGRAM && type_of(slow).pace == PACE_HOST && load > HOST_LOAD_MAX &&
           !(load <= fast->run->record->run.host_load);
}

/* Measured evidence comes before a setting that merely differs. `slowdown` is below 1. */
static Cause cause_of_slowdown(double slowdown, const Observation *fast, const Observation *slow) {
    const MeasurementType type = type_of(slow);
    if ((slow->run->is_shared && !fast->run->is_shared) || is_slowed_by_host(fast, slow))
        return CAUSE_SHARED_DEVICE;
    if (type.pace == PACE_HOST && type.group != GROUP_DRIVER &&
        link_differs(device_of(fast), device_of(slow)))
        return CAUSE_LINK;

    if (type.reaches_dram && explains(memory_clock_ratio(fast, slow), slowdown))
        return CAUSE_MEMORY_CLOCK;
    const Cause throttling = new_throttling(fast, slow);
    if (type.group != GROUP_LINK && explains(core_clock_ratio(fast, slow), slowdown))
        return throttling != CAUSE_NONE ? throttling : CAUSE_CORE_CLOCK;

    /* A power limit acts through the clock, so a clock that was seen to hold points away from it. */
    const bool clock_held = !isnan(slow->clock_hz / fast->clock_hz);
    if (driver_differs(device_of(fast), device_of(slow)) &&
        (throttling == CAUSE_NONE || (throttling == CAUSE_POWER_LIMIT && clock_held)))
        return CAUSE_DRIVER;
    if (throttling != CAUSE_NONE)
        return throttling;
    return slow->run->is_shared ? CAUSE_SHARED_DEVICE : CAUSE_UNKNOWN;
}

Cause likely_cause(double speed, const Observation *before, const Observation *after) {
    if (!before)
        return speed < 1 && after->run->is_shared ? CAUSE_SHARED_DEVICE : CAUSE_UNKNOWN;
    if (isnan(speed))
        return driver_differs(device_of(before), device_of(after)) ? CAUSE_DRIVER : CAUSE_UNKNOWN;
    return speed < 1 ? cause_of_slowdown(speed, before, after) : cause_of_slowdown(1 / speed, after, before);
}
