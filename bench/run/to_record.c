#include "bench/run/tasks.h"

#include "base/memory.h"
#include "base/stats.h"
#include "base/units.h"
#include "calib/limits.h"
#include "record/revisions.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define THROTTLED_RATE 0.95

/* More digits would only be noise. */
static double rounded(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.6g", value);
    return strtod(text, NULL);
}

/* The median over the rounds of the double at `offset` in their readings, where it is known. */
static double median_reading(const Task *task, size_t offset) {
    SCOPED double *values = allocate(task->round_count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < task->round_count; i++) {
        memcpy(&values[count], (const char *)&task->rounds[i].timing.reading + offset, sizeof *values);
        count += isnan(values[count]) ? 0 : 1;
    }
    return rounded(stats_median(values, count));
}

static void put_conditions(Record *record, Measurement *measurement, const Task *task) {
    unsigned throttle = 0;
    int others = 0;
    measurement->clock_hz = median_reading(task, offsetof(Reading, clock_hz));
    for (size_t i = 0; i < task->round_count; i++) {
        const Outcome *round = &task->rounds[i];
        throttle |= round->timing.reading.throttle;
        if (round->other_processes >= 0)
            record->run.other_processes = fmax(record->run.other_processes, round->other_processes);
        others = round->other_processes > others ? round->other_processes : others;
        if (!isnan(measurement->clock_hz))
            *APPEND(measurement->round_clocks_hz, measurement->round_clock_count) =
                rounded(round->timing.reading.clock_hz);
    }
    measurement->memory_clock_hz = median_reading(task, offsetof(Reading, memory_clock_hz));
    measurement->power_w = median_reading(task, offsetof(Reading, power_w));
    measurement->temperature_c = median_reading(task, offsetof(Reading, temperature_c));
    if (lower_is_better(measurement->unit) && task->job.benchmark->scaling == SCALE_LOOP)
        measurement->cycles = rounded(measurement->value * measurement->clock_hz);
    measurement->throttle = throttle;
    if (throttle & (THROTTLE_THERMAL | THROTTLE_HARDWARE))
        record_warn(record,
                    "the device was slowed by heat or its power supply; the rows affected are marked");
    if (others > 0) {
        measurement->other_processes = others;
        record_warn(record, "another process was using the device, so rates may be low");
    }
}

static void put_method(Record *record, Measurement *measurement, const Task *task, const DeviceInfo *info) {
    const Benchmark *benchmark = task->job.benchmark;
    const Outcome *last = task_result(task);
    bool by_host = false;
    for (size_t i = 0; i < task->round_count; i++)
        by_host = by_host || task->rounds[i].timing.by_host;
    Method *method = &measurement->method;
    method->hash = string_copy(method_hash(benchmark, info).text);
    method->variant = last->choice.variant.text[0] ? string_copy(last->choice.variant.text) : NULL;
    method->size = last->choice.size ? (double)last->choice.size : NAN;
    method->revision = benchmark->user_source ? NAN : (double)revision_now(benchmark->id, &record->device);
    method->timer = by_host ? TIMER_HOST : TIMER_DEVICE;
    if (benchmark_type(benchmark).group == GROUP_DRIVER) /* the device's timer has no part in these */
        method->timer = TIMER_UNKNOWN;
    method->work = last->work;
    method->trips = benchmark->scaling == SCALE_LOOP ? (double)last->choice.trips : NAN;
    method->band = last->band < 1 ? last->band : NAN;
    method->registers = last->evidence.registers;
    method->spill_bytes = last->evidence.spill_bytes;
    method->occupancy = last->evidence.occupancy;
    if (by_host)
        record_warn(record,
                    "the device's timer disagreed with the host's clock, which was used where it did");
}

static void put_notes(Record *record, Measurement *measurement, const Task *task, const DeviceInfo *info) {
    ScopedText note = {0};
    if (size_may_be_cached(task->job.benchmark, task_result(task)->choice.size, info)) {
        text_add(&note, "at less than the usual size; caches may have helped");
        record_warn(record, "%s, so caches may have helped DRAM rates",
                    task->job.size_given ? "some sizes are under the usual"
                                         : "memory or time allowed only small sizes");
    }
    if (task->again[0])
        text_printf(&note, "%s%s", note.length ? "; " : "", task->again);
    if (task->unproven_failure[0])
        text_printf(&note, "%sa kernel that may be faster is unproven on this hardware, and did not work: %s",
                    note.length ? "; " : "", task->unproven_failure);
    field_set(&measurement->note, note.data);
}

bool task_check_limit(const Task *task, const DeviceFacts *device, const GivenLimits *given, Error *error) {
    const Benchmark *benchmark = task->job.benchmark;
    /* A problem that fits in a cache may rightly pass DRAM's limit. */
    bool may_be_cached =
        (benchmark->flags & WORKLOAD) && !benchmark_precision(benchmark) && task->job.size_given;
    if (benchmark->user_source || may_be_cached)
        return true;
    for (const Outcome *round = task->rounds; round < task->rounds + task->round_count; round++) {
        Measurement one = {.id = (char *)benchmark->id,
                           .value = round->value,
                           .clock_hz = round->timing.reading.clock_hz,
                           .memory_clock_hz = round->timing.reading.memory_clock_hz};
        if (measurement_check_limit(device, given, &one).impossible)
            return FAIL(
                error, "the rate came out well above the physical limit of %s",
                quantity(measurement_limit(device, NULL, one.id, NAN), benchmark_unit(benchmark)).text);
    }
    return true;
}

static void mark_unsupported(Measurement *measurement, const char *because) {
    SCOPED char *attempt = measurement->reason;
    measurement->status = STATUS_UNSUPPORTED;
    measurement->reason = string_format("%s %s", because, attempt);
}

Measurement *task_to_measurement(Record *record, const char *id, const Task *task, const DeviceInfo *info,
                                 const GivenLimits *given) {
    const Benchmark *benchmark = task->job.benchmark;
    Measurement *measurement = record_add_measurement(record, id, benchmark_unit(benchmark));
    Error error;
    bool measured = task_result(task);
    if (!measured || !task_check_limit(task, &record->device, given, &error)) {
        const Outcome *last = task->round_count ? &task->rounds[task->round_count - 1] : NULL;
        measurement->status = measured ? STATUS_FAILED : last ? last->status : STATUS_SKIPPED;
        measurement->reason = string_copy(measured ? error.message
                                          : last   ? last->reason
                                                   : "the run was interrupted");
        /* A format is tried whatever the driver lists, but one that it never claimed cannot fail. */
        if (!measured && measurement->status != STATUS_SKIPPED && !device_has(info, benchmark->format))
            mark_unsupported(measurement, benchmark->format == HAS_FP16
                                              ? "the driver does not list cl_khr_fp16, and"
                                              : "the driver does not list cl_khr_fp64, and");
        if (task->job.unproven && measurement->status == STATUS_FAILED)
            mark_unsupported(measurement, "its kernel is unproven on this hardware, and did not work:");
        return measurement;
    }
    measurement->status = STATUS_OK;
    for (size_t i = 0; i < task->round_count; i++)
        *APPEND(measurement->rounds, measurement->round_count) = rounded(task->rounds[i].value);
    measurement->value = stats_median(measurement->rounds, measurement->round_count);
    measurement->lower_bound = task_result(task)->lower_bound || task->unproven_failure[0];
    put_conditions(record, measurement, task);
    put_method(record, measurement, task, info);
    put_notes(record, measurement, task, info);
    if (!(benchmark->flags & WORKLOAD) && !benchmark->user_source)
        measurement_set_limit(record, given, measurement);
    return measurement;
}

Point *task_to_point(Record *record, const char *name, const Task *task, double seconds) {
    const Benchmark *benchmark = task->job.benchmark;
    const Outcome *last = task_result(task);
    Point *point = record_add_point(record, name);
    point->precision = string_copy(benchmark_precision(benchmark));
    point->series = string_copy(benchmark->ladder);
    point->counted = benchmark->user_source ? COUNTED_DECLARED : COUNTED_COMPULSORY;
    point->flops = last->flops;
    point->bytes[LEVEL_DRAM] = last->dram_bytes;
    point->seconds = seconds;
    point->launches = last->launches;
    point->evidence = last->evidence;
    point->evidence.clock_hz = median_reading(task, offsetof(Reading, clock_hz));
    return point;
}

static SoakPoint soak_point(const SoakSample *sample) {
    return (SoakPoint){.seconds = rounded(sample->seconds),
                       .value = rounded(sample->value),
                       .clock_hz = rounded(sample->reading.clock_hz),
                       .power_w = rounded(sample->reading.power_w),
                       .temperature_c = sample->reading.temperature_c,
                       .throttle = sample->reading.throttle};
}

/* When the driver first says so, or the rate falls and stays down. NaN if neither happens. */
static double throttled_after(const Task *task, double burst) {
    double seconds = NAN;
    for (size_t i = task->sample_count; i-- > 0 && task->samples[i].value < THROTTLED_RATE * burst;)
        seconds = i + 2 < task->sample_count ? task->samples[i].seconds : NAN;
    for (size_t i = 0; i < task->sample_count; i++)
        if (task->samples[i].reading.throttle & ~(unsigned)THROTTLE_CLOCK_SETTING)
            return fmin(seconds, task->samples[i].seconds);
    return seconds;
}

void task_to_soak(Record *record, const Task *task) {
    const Benchmark *benchmark = task->job.benchmark;
    const Outcome *result = task_result(task);
    double burst = record_value(record, benchmark->id);
    Soak *soak = APPEND(record->soaks, record->soak_count);
    *soak = (Soak){.id = string_copy(benchmark->id),
                   .unit = string_copy(benchmark_unit(benchmark)),
                   .seconds = task->job.soak_seconds,
                   .burst = burst,
                   .sustained = rounded(result->value),
                   .throttle_after_seconds = rounded(throttled_after(task, burst)),
                   .joules_per_unit = rounded(result->joules_per_unit),
                   .checked_launches = result->checked_launches};
    for (size_t i = 0; i < task->sample_count; i++)
        *APPEND(soak->samples, soak->sample_count) = soak_point(&task->samples[i]);
}
