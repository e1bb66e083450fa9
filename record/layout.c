/* The key of each field of a record, in the order in which they are written, and what a reader asks of them.
 */
#include "base/memory.h"
#include "record/node.h"
#include "record/revisions.h"
#include <math.h>
#include <string.h>

/* These describe members of the structure that OF names. A field's key is its name. */
#define MEMBER(name) (((OF *)NULL)->name)
// clang-format off
#define KIND_OF(value) _Generic((value), double: FIELD_NUMBER, char *: FIELD_STRING, bool: FIELD_FLAG, \
                                Switch: FIELD_SWITCH, json_t *: FIELD_JSON)
// clang-format on
#define KEY(name) .key = #name, .offset = offsetof(OF, name)
#define FIELD(name) KEY(name), .kind = KIND_OF(MEMBER(name))
#define AMOUNT(name) FIELD(name), .flags = FIELD_AMOUNT
#define WORDS(name, how, list) KEY(name), .kind = (how), .words = (list), .word_count = COUNT_OF(list)
#define OBJECT(name, of) KEY(name), .kind = FIELD_OBJECT, .layout = &(of)
#define POINTER(name, of) KEY(name), .kind = FIELD_POINTER, .layout = &(of)
#define COUNT(count, more_flags) .count_offset = offsetof(OF, count), .flags = FIELD_LIST | (more_flags)
#define LIST(name, count, more_flags) KEY(name), .kind = KIND_OF(*MEMBER(name)), COUNT(count, more_flags)
#define OBJECTS(name, count, of, more_flags) OBJECT(name, of), COUNT(count, more_flags)
#define LAYOUT(list) .size = sizeof(OF), .fields = (list), .field_count = COUNT_OF(list)
#define FIELDS(...) LAYOUT(((const RecordField[]){__VA_ARGS__}))
#define OTHER .other_offset = offsetof(OF, other)

#define NO_REASON "no reason was given"
#define CHECKED_AMOUNT (FIELD_STRICT | FIELD_AMOUNT)
#define CHECKED_LIST (FIELD_STRICT | FIELD_ALWAYS)

static const char *const statuses[] = {"ok", "unsupported", "skipped", "failed"};
static const char *const levels[LEVEL_COUNT] = {"dram", "l2", "l1"};
static const char *const device_types[] = {NULL, "gpu", "cpu", "other"};
static const char *const virtualizations[] = {NULL, "none", "passthrough", "vgpu"};
static const char *const timers[] = {NULL, "device", "host"};
static const char *const countings[] = {NULL, "compulsory", "measured", "estimated", "declared", "bound"};
static const char *const count_origins[] = {NULL,      "counters", "instrumented", "shapes",
                                            "buffers", "declared", "mixed"};
static const char *const kinds[] = {NULL,          "product",       "convolution",
                                    "attention",   "normalization", "reduction",
                                    "elementwise", "copy",          "communication"};
static const char *const outputs[] = {NULL, "same", "differs", "unwritten", "unchecked"};
static const char *const throttles[] = {"power", "thermal", "hardware", "clock-setting"};

const char *status_name(Status status) {
    return statuses[status];
}

const char *level_name(Level level) {
    return levels[level];
}

const char *device_type_name(DeviceType type) {
    return device_types[type];
}

const char *counted_name(Counted counted) {
    return countings[counted];
}

const char *kernel_kind_name(KernelKind kind) {
    return kinds[kind];
}

const char *output_name(OutputState state) {
    return outputs[state];
}

const char *throttle_name(unsigned bit_index) {
    return bit_index < COUNT_OF(throttles) ? throttles[bit_index] : NULL;
}

static bool check_name(void *item, const json_t *object, Error *error) {
    (void)item;
    return json_get_string(object, "name") || FAIL(error, "it needs a \"name\"");
}

static bool check_neighbour(void *item, const json_t *object, Error *error) {
    (void)object;
    const Neighbour *neighbour = item;
    return (neighbour->id && neighbour->identity && neighbour->path) ||
           FAIL(error, "it needs an \"id\", an \"identity\" and a \"path\"");
}

/* Up to release 1.1, only NVML told why a device slowed, and a record did not say so. */
static bool check_device(void *item, const json_t *object, Error *error) {
    (void)object, (void)error;
    DeviceFacts *device = item;
    if (device->throttle_known == SWITCH_UNKNOWN && strings_equal(device->telemetry, "nvml"))
        device->throttle_known = SWITCH_ON;
    return true;
}

static bool check_method(void *item, const json_t *object, Error *error) {
    (void)object, (void)error;
    Method *method = item;
    if (isnan(method->revision))
        method->revision = revision_of_hash(method->hash);
    return true;
}

static bool is_base_unit(const char *unit) {
    static const char *const units[] = {"B/s", "FLOP/s", "OP/s", "s", "B", "ratio"};
    for (size_t i = 0; unit && i < COUNT_OF(units); i++)
        if (strcmp(unit, units[i]) == 0)
            return true;
    return false;
}

/* What was measured has a figure, and what was not has a reason. */
static void trim_measurement(const void *item, json_t *object) {
    const Measurement *measurement = item;
    if (measurement->status == STATUS_OK) {
        json_object_del(object, "reason");
        return;
    }
    json_object_del(object, "value");
    json_object_del(object, "rounds");
    json_put_string(object, "reason", measurement->reason ? measurement->reason : NO_REASON);
}

static bool check_measurement(void *item, const json_t *object, Error *error) {
    Measurement *measurement = item;
    const char *id = measurement->id;
    if (!id || !*id)
        return FAIL(error, "a measurement needs an \"id\"");
    if (!is_base_unit(measurement->unit))
        return FAIL(error, "%s needs a \"unit\" of B/s, FLOP/s, OP/s, s or ratio, with no prefix", id);
    if (!json_object_get(object, "status") || json_object_get(measurement->other, "status"))
        return FAIL(error, "%s needs a \"status\" of ok, unsupported, skipped or failed", id);
    if (measurement->status != STATUS_OK) {
        measurement->value = NAN;
        measurement->round_count = 0;
        if (!measurement->reason)
            measurement->reason = string_copy(NO_REASON);
        return true;
    }
    field_set(&measurement->reason, NULL);
    if (isnan(measurement->value))
        return FAIL(error, "%s is ok, so it needs a \"value\" that is a number above zero", id);
    const json_t *rounds = json_object_get(object, "rounds");
    if (rounds && !json_is_null(rounds) && !json_is_array(rounds))
        return FAIL(error, "\"rounds\" must be an array");
    if (json_array_size(rounds) > RECORD_ROUNDS_MAX)
        return FAIL(error, "\"rounds\" has %zu items, and the limit is %d", json_array_size(rounds),
                    RECORD_ROUNDS_MAX);
    for (size_t i = 0; i < json_array_size(rounds); i++)
        if (!(json_number_value(json_array_get(rounds, i)) > 0))
            return FAIL(error, "rounds[%zu]: a round must be a number above zero", i);
    return true;
}

static bool check_record(void *item, const json_t *object, Error *error) {
    (void)error;
    Record *record = item;
    const json_t *complete = json_object_get(object, "complete");
    record->complete = !complete || json_is_null(complete) || json_is_true(complete);
    return true;
}

// clang-format off
#define OF Host
const RecordLayout host_layout = {OTHER, FIELDS(
    {FIELD(name)}, {FIELD(os)}, {FIELD(kernel)}, {FIELD(architecture)}, {FIELD(cpu)}, {FIELD(governor)},
)};
#undef OF

#define OF DeviceFacts
const RecordLayout device_layout = {OTHER, .check = check_device, FIELDS(
    {FIELD(id)}, {FIELD(backend)},
    {WORDS(type, FIELD_CHOICE, device_types)},
    {FIELD(name)}, {FIELD(vendor)}, {FIELD(ordinal)}, {FIELD(uuid)}, {FIELD(pci)}, {FIELD(platform)},
    {FIELD(driver)}, {FIELD(compiler)}, {FIELD(architecture)}, {FIELD(compute_units)}, {FIELD(unit_threads)},
    {FIELD(max_group_size)}, {FIELD(max_clock_hz)}, {FIELD(memory_clock_hz)}, {FIELD(memory_bus_bits)},
    {FIELD(memory_bytes)}, {FIELD(unified_memory)}, {FIELD(power_limit_w)}, {FIELD(power_mode)},
    {FIELD(governor)}, {FIELD(ecc)}, {FIELD(mig)}, {FIELD(pcie_generation)}, {FIELD(pcie_width)},
    {FIELD(numa_node)}, {FIELD(other_processes)}, {FIELD(telemetry)},
    {FIELD(default_power_limit_w)}, {FIELD(pcie_max_width)}, {FIELD(corrected_errors)},
    {FIELD(uncorrected_errors)}, {FIELD(retired_rows)}, {FIELD(retirement_pending)}, {FIELD(retirement_failed)},
    {FIELD(pcie_slot_known)}, {FIELD(pcie_path_generation)}, {FIELD(pcie_path_width)},
    {WORDS(virtualization, FIELD_CHOICE, virtualizations)},
    {FIELD(throttle_known)}, {FIELD(slowdown_temperature_c)},
    {FIELD(serial)}, {FIELD(vbios)}, {LIST(nvlinks, nvlink_count, 0)},
    {AMOUNT(pcie_replays)}, {AMOUNT(nvlink_errors)}, {AMOUNT(nvlink_crc_errors)},
)};
#undef OF

#define OF Method
const RecordLayout method_layout = {OTHER, .check = check_method, FIELDS(
    {FIELD(revision), .flags = FIELD_POSITIVE},
    {FIELD(hash)}, {FIELD(variant)}, {FIELD(size)},
    {WORDS(timer, FIELD_CHOICE, timers)},
    {FIELD(work)}, {FIELD(trips)}, {FIELD(band)}, {FIELD(registers)}, {FIELD(spill_bytes)},
    {FIELD(occupancy)}, {FIELD(dram_bytes)},
)};
#undef OF

#define OF Measurement
const RecordLayout measurement_layout = {OTHER, .check = check_measurement, .trim = trim_measurement, FIELDS(
    {FIELD(id)},
    {WORDS(status, FIELD_CHOICE, statuses)},
    {FIELD(unit)}, {FIELD(reason)},
    {FIELD(value), .flags = FIELD_POSITIVE},
    {LIST(rounds, round_count, FIELD_POSITIVE), .most = RECORD_ROUNDS_MAX},
    {FIELD(limit), .flags = FIELD_POSITIVE},
    {FIELD(clock_hz), .flags = FIELD_POSITIVE},
    {FIELD(lower_bound)},
    {OBJECT(method, method_layout)},
    {LIST(round_clocks_hz, round_clock_count, 0)},
    {FIELD(memory_clock_hz)}, {FIELD(power_w)}, {FIELD(temperature_c)}, {FIELD(cycles)},
    {WORDS(throttle, FIELD_BITS, throttles)},
    {FIELD(other_processes)}, {FIELD(peer)}, {FIELD(note)},
)};
#undef OF

#define OF Evidence
static const RecordField evidence_fields[] = {
    {AMOUNT(read_share)}, {AMOUNT(needed_bytes)}, {AMOUNT(request_bytes)}, {AMOUNT(sector_use)},
    {AMOUNT(access_stride)}, {AMOUNT(shared_bytes)}, {AMOUNT(bank_ways)}, {AMOUNT(chains)}, {AMOUNT(groups)},
    {AMOUNT(group_size)}, {AMOUNT(compute_units)}, {AMOUNT(occupancy)}, {AMOUNT(registers)},
    {AMOUNT(group_shared_bytes)}, {AMOUNT(spill_bytes)}, {AMOUNT(clock_hz)}, {AMOUNT(spill_traffic_bytes)},
    {AMOUNT(l1_hit_rate)}, {AMOUNT(l2_hit_rate)}, {AMOUNT(l1_busy)}, {AMOUNT(dram_busy)},
    {AMOUNT(issue_busy)}, {AMOUNT(arithmetic_share)}, {AMOUNT(memory_stalls)}, {AMOUNT(dependency_stalls)},
    {AMOUNT(barrier_stalls)}, {AMOUNT(transfer_seconds)}, {AMOUNT(idle_seconds)}, {AMOUNT(tensor_share)},
    {AMOUNT(wave_fill)}, {AMOUNT(chained_seconds)}, {AMOUNT(hidden_seconds)}, {AMOUNT(calls)}, {AMOUNT(vector_use)}, {AMOUNT(load_bytes)},
    {AMOUNT(issue_slots)}, {AMOUNT(idle_slots)}, {AMOUNT(fp32_slots)}, {AMOUNT(fp64_slots)},
    {AMOUNT(special_slots)}, {AMOUNT(multiply_slots)}, {AMOUNT(atomics)}, {AMOUNT(host_bytes)},
    {AMOUNT(cached_bytes)}, {AMOUNT(least_dram_bytes)}, {AMOUNT(most_dram_bytes)}, {AMOUNT(flops_error)},
    {AMOUNT(bytes_error)},
    {AMOUNT(run_bytes)}, {AMOUNT(burst_bytes)},
    {AMOUNT(sync_seconds)}, {AMOUNT(optimizer_seconds)}, {AMOUNT(replayed_seconds)}, {AMOUNT(masked_seconds)},
    {AMOUNT(channels_first_seconds)}, {AMOUNT(turning_seconds)},
};
const RecordLayout evidence_layout = {LAYOUT(evidence_fields)};
#undef OF
_Static_assert(COUNT_OF(evidence_fields) * sizeof(double) == sizeof(Evidence), "every field needs its key");

static const RecordField byte_fields[] = {
    {.key = "dram", .offset = LEVEL_DRAM * sizeof(double), .flags = CHECKED_AMOUNT},
    {.key = "l2", .offset = LEVEL_L2 * sizeof(double), .flags = CHECKED_AMOUNT},
    {.key = "l1", .offset = LEVEL_L1 * sizeof(double), .flags = CHECKED_AMOUNT},
};
static const RecordLayout bytes_layout = {.size = LEVEL_COUNT * sizeof(double), .fields = byte_fields,
    .field_count = LEVEL_COUNT, .example = "an object by level, such as {\"dram\": 4096}"};

#define OF Finding
const RecordLayout finding_layout = {OTHER, FIELDS(
    {FIELD(code)}, {FIELD(evidence)}, {FIELD(advice)}, {FIELD(saving_seconds)},
)};
#undef OF

#define OF SourceLine
const RecordLayout source_line_layout = {OTHER, FIELDS(
    {FIELD(file)}, {AMOUNT(line)}, {FIELD(text)}, {AMOUNT(flops)}, {AMOUNT(requests)},
    {OBJECT(evidence, evidence_layout)},
)};
#undef OF

#define OF Point
const RecordLayout point_layout = {OTHER, .check = check_name, FIELDS(
    {FIELD(name)}, {FIELD(precision)}, {FIELD(series)},
    {FIELD(flops), .flags = CHECKED_AMOUNT},
    {OBJECT(bytes, bytes_layout), .flags = FIELD_STRICT | FIELD_ALWAYS},
    {WORDS(counted, FIELD_CHOICE, countings)},
    {WORDS(counted_by, FIELD_CHOICE, count_origins)},
    {WORDS(kind, FIELD_CHOICE, kinds)}, {FIELD(library)}, {FIELD(generated)},
    {FIELD(seconds), .flags = CHECKED_AMOUNT},
    {FIELD(launches), .flags = CHECKED_AMOUNT},
    {FIELD(intensity), .flags = FIELD_DERIVED},
    {FIELD(roof), .flags = FIELD_DERIVED},
    {FIELD(roof_value), .flags = FIELD_DERIVED},
    {FIELD(attainment), .flags = FIELD_DERIVED},
    {FIELD(least_seconds), .flags = FIELD_DERIVED},
    {FIELD(share), .flags = FIELD_DERIVED},
    {AMOUNT(projected_seconds)},
    {OBJECTS(findings, finding_count, finding_layout, FIELD_DERIVED | FIELD_ALWAYS)},
    {OBJECT(evidence, evidence_layout)},
    {OBJECTS(lines, line_count, source_line_layout, 0), .most = RECORD_SAMPLES_MAX},
    {FIELD(flops_by_precision)}, {FIELD(other_chip)}, {FIELD(per_second)}, {FIELD(unverified)},
    {WORDS(output, FIELD_CHOICE, outputs)},
    {FIELD(output_note)}, {FIELD(case_number)}, {FIELD(gain)},
    {FIELD(values), .flags = FIELD_ALWAYS},
    {LIST(group, group_count, 0)},
    {LIST(grid, grid_count, 0)},
    {LIST(round_seconds, round_count, 0)},
)};
#undef OF

#define OF CurveSeries
const RecordLayout series_layout = {OTHER, .check = check_name, FIELDS(
    {FIELD(name)},
    {KEY(samples), .kind = FIELD_PAIR, COUNT(sample_count, CHECKED_LIST), .most = RECORD_SAMPLES_MAX},
    {FIELD(chains)}, {FIELD(spill_from)},
)};
#undef OF

#define OF Curve
const RecordLayout curve_layout = {OTHER, .check = check_name, FIELDS(
    {FIELD(name)}, {FIELD(title)}, {FIELD(x_label)}, {FIELD(x_unit)}, {FIELD(y_label)}, {FIELD(y_unit)},
    {OBJECTS(series, series_count, series_layout, CHECKED_LIST), .most = RECORD_CURVES_MAX},
)};
#undef OF

#define OF Cache
static const RecordLayout cache_layout = {OTHER, FIELDS(
    {FIELD(level)}, {FIELD(bytes)},
)};
#undef OF

#define OF SoakPoint
static const RecordLayout soak_point_layout = {OTHER, FIELDS(
    {FIELD(seconds)}, {FIELD(value)}, {FIELD(clock_hz)}, {FIELD(power_w)}, {FIELD(temperature_c)},
    {WORDS(throttle, FIELD_BITS, throttles)},
)};
#undef OF

#define OF Soak
static const RecordLayout soak_layout = {OTHER, FIELDS(
    {FIELD(id)}, {FIELD(unit)}, {FIELD(seconds)}, {FIELD(burst)}, {FIELD(sustained)},
    {FIELD(throttle_after_seconds)}, {FIELD(joules_per_unit)}, {FIELD(checked_launches)},
    {OBJECTS(samples, sample_count, soak_point_layout, 0)},
)};
#undef OF

#define OF RunFacts
static const RecordLayout run_layout = {OTHER, FIELDS(
    {FIELD(mode)}, {FIELD(rounds)}, {FIELD(only)}, {FIELD(seconds)}, {FIELD(variant_given)},
    {FIELD(other_processes)}, {FIELD(host_load)},
)};
#undef OF

#define OF MemoryTest
static const RecordLayout memory_test_layout = {OTHER, FIELDS(
    {WORDS(status, FIELD_CHOICE, statuses)},
    {FIELD(reason)}, {AMOUNT(bytes)}, {AMOUNT(patterns)}, {AMOUNT(wrong_words)},
)};
#undef OF

#define OF UnitTest
static const RecordLayout unit_test_layout = {OTHER, FIELDS(
    {WORDS(status, FIELD_CHOICE, statuses)},
    {FIELD(reason)},
    {LIST(rates, rate_count, FIELD_POSITIVE)},
)};
#undef OF

#define OF LinkTest
static const RecordLayout link_test_layout = {OTHER, FIELDS(
    {WORDS(status, FIELD_CHOICE, statuses)},
    {FIELD(reason)}, {AMOUNT(generation)}, {AMOUNT(width)},
)};
#undef OF

#define OF DeviceTests
const RecordLayout device_tests_layout = {OTHER, FIELDS(
    {OBJECT(memory, memory_test_layout)},
    {OBJECT(units, unit_test_layout)},
    {OBJECT(link, link_test_layout)},
    {FIELD(corrected_errors)}, {FIELD(pcie_replays)}, {FIELD(nvlink_errors)}, {FIELD(nvlink_crc_errors)},
    {FIELD(nvlinks_lost)}, {FIELD(xids_watched)}, {LIST(xids, xid_count, FIELD_STRICT)},
)};
#undef OF

#define OF Neighbour
const RecordLayout neighbour_layout = {OTHER, .check = check_neighbour, FIELDS(
    {FIELD(id)}, {FIELD(identity)}, {FIELD(pci)}, {FIELD(path)}, {FIELD(direct)},
)};
#undef OF

#define OF NodeFacts
const RecordLayout node_layout = {OTHER, FIELDS(
    {FIELD(run)}, {FIELD(at_once)}, {FIELD(lost)},
    {OBJECTS(neighbours, neighbour_count, neighbour_layout, CHECKED_LIST), .most = NODE_DEVICES_MAX - 1},
)};
#undef OF

#define OF ProgramKernel
static const RecordLayout program_kernel_layout = {OTHER, .check = check_name, FIELDS(
    {FIELD(name)}, {AMOUNT(seconds)},
)};
#undef OF

#define OF ProgramFacts
const RecordLayout program_layout = {OTHER, FIELDS(
    {FIELD(name)}, {FIELD(command_digest), .flags = FIELD_STRICT}, {AMOUNT(exit_status)},
    {FIELD(output_digest), .flags = FIELD_STRICT}, {AMOUNT(transfer_seconds)},
    {OBJECTS(kernels, kernel_count, program_kernel_layout, 0), .most = RECORD_MEASUREMENTS_MAX},
)};
#undef OF

#define OF SourceFile
static const RecordLayout file_layout = {OTHER, FIELDS(
    {FIELD(tool)}, {FIELD(file)},
)};
#undef OF

#define OF Origin
const RecordLayout origin_layout = {OTHER, FIELDS(
    {OBJECTS(files, file_count, file_layout, FIELD_ALWAYS)},
    {FIELD(roofs_created)}, {FIELD(projected_to)}, {FIELD(kept)}, {FIELD(pytorch)},
    {POINTER(device, device_layout)},
)};
#undef OF

#define OF TimeShares
const RecordLayout time_shares_layout = {OTHER, FIELDS(
    {FIELD(kernel_seconds)}, {FIELD(transfer_seconds)}, {FIELD(idle_seconds)}, {AMOUNT(steady_idle_seconds)},
    {AMOUNT(profiler_seconds)},
    {FIELD(steps), .flags = FIELD_POSITIVE},
)};
#undef OF

#define OF Saving
static const RecordLayout change_layout = {OTHER, FIELDS(
    {FIELD(code)}, {FIELD(saving_seconds)}, {FIELD(advice)}, {FIELD(kernels)}, {FIELD(largest)},
)};
#undef OF

#define OF Summary
static const RecordLayout summary_layout = {OTHER, FIELDS(
    {FIELD(seconds)}, {FIELD(least_seconds)}, {FIELD(projected_seconds)}, {FIELD(unplaced_seconds)},
    {FIELD(counted_seconds)}, {FIELD(flops)}, {FIELD(roof)}, {FIELD(attainment)}, {FIELD(seconds_by_kind)},
    {OBJECTS(changes, change_count, change_layout, 0)},
)};
#undef OF

#define OF Record
const RecordLayout record_layout = {OTHER, .check = check_record, FIELDS(
    {FIELD(created)}, {FIELD(label)}, {FIELD(rafter)},
    {FIELD(complete), .flags = FIELD_ALWAYS},
    {OBJECT(host, host_layout), .flags = FIELD_ALWAYS},
    {OBJECT(device, device_layout)},
    {OBJECT(run, run_layout)},
    {POINTER(source, origin_layout)},
    {OBJECT(timeline, time_shares_layout)},
    {OBJECT(summary, summary_layout), .flags = FIELD_DERIVED},
    {LIST(warnings, warning_count, FIELD_ALWAYS)},
    {OBJECTS(caches, cache_count, cache_layout, 0)},
    {OBJECTS(measurements, measurement_count, measurement_layout, CHECKED_LIST), .most = RECORD_MEASUREMENTS_MAX},
    {OBJECTS(points, point_count, point_layout, CHECKED_LIST), .most = RECORD_POINTS_MAX},
    {OBJECTS(curves, curve_count, curve_layout, FIELD_STRICT), .most = RECORD_CURVES_MAX},
    {OBJECTS(soaks, soak_count, soak_layout, 0)},
    {POINTER(program, program_layout)},
    {POINTER(node, node_layout), .flags = FIELD_STRICT},
    {POINTER(tests, device_tests_layout)},
)};
#undef OF
// clang-format on
