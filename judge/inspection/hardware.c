/* Faults that no rate need show: wrong results, bad memory or compute units, error counts, a chip that is
 * smaller than its model, and heat that slows it now and then. */
#include "base/stats.h"
#include "calib/products.h"
#include "judge/inspection/inspection.h"
#include <math.h>

#define UNIT_SHARE_MIN 0.9     /* of the median unit's rate */
#define MEMORY_SHARE_MIN 0.95  /* of its model's; drivers reserve unlike amounts */
#define BUS_SHARE_MIN 0.9      /* of its model's; drivers round it differently */
#define SLOW_SAMPLE_SHARE 0.8  /* of the sustained rate */
#define CORRECTED_NOW_MAX 10   /* within one test */
#define CORRECTED_EVER_MAX 1e5 /* since the driver was loaded */
/* NVIDIA takes back a board that has retired 60 pages. From Ampere on a board remaps rows, and has 512 to
 * spare. */
#define RETIRED_ROWS_MAX 59
#define REMAPPED_ROWS_MAX 256

static const char *const ONLY_HEALTH = "only rafter health tests this, on the device";

static void inspect_results(const Inspection *inspection) {
    const Record *record = inspection->record;
    size_t verified = 0, failed = 0, by_host = 0;
    for (size_t i = 0; i < record->measurement_count; i++) {
        const Measurement *row = &record->measurements[i];
        if (is_of_program(&inspection->run->rows[i]))
            continue;
        verified += row->status == STATUS_OK && (row->method.hash || !isnan(row->method.revision));
        by_host += row->method.timer == TIMER_HOST;
        failed += row->status == STATUS_FAILED;
        if (row->status == STATUS_FAILED && inspection->run->rows[i].is_chosen)
            check_fail(
                inspection, row->id, CHECK_FAULTY,
                record->run.variant_given
                    ? "Run it again without --variant: those settings may not suit the kernel."
                    : "Look for the driver's errors with dmesg. Reset the device and test again; if it "
                      "recurs, try another driver, then replace the board.",
                "%s", inspection->run->rows[i].reason);
    }
    if (verified && !failed)
        check_pass(inspection, "results", "%zu measurement%s verified", verified,
                   verified == 1 ? " was" : "s were");
    if (by_host)
        check_allow(inspection,
                    "the device's timer disagreed with the host's clock, which timed %zu measurement%s",
                    by_host, plural(by_host));

    double launches = 0, seconds = 0;
    FOR_EACH (soak, record->soaks, record->soak_count)
        if (soak->checked_launches > 0)
            launches += soak->checked_launches, seconds += soak->seconds;
    if (launches > 0)
        check_pass(inspection, "load", "%.0f launches were checked one by one, during %s of full load",
                   launches, quantity(seconds, "s").text);
    else if (!failed)
        check_leave(inspection, "load", ONLY_HEALTH);
}

static void inspect_memory(const Inspection *inspection, const MemoryTest *test) {
    if (!check_test_ran(inspection, "memory", test->status, test->reason,
                        test->bytes > 0 && test->wrong_words >= 0))
        return;
    if (test->wrong_words > 0)
        check_fail(inspection, "memory", CHECK_FAULTY, ADVICE_RESET_OR_REPLACE,
                   "%.0f words read back wrong in %s, under %.0f patterns; expected none", test->wrong_words,
                   quantity_bytes(test->bytes).text, test->patterns);
    else
        check_pass(inspection, "memory", "%.0f patterns read back right over %s of its %s", test->patterns,
                   quantity_bytes(test->bytes).text, quantity_bytes(inspection->device->memory_bytes).text);
}

static void inspect_units(const Inspection *inspection, const UnitTest *test) {
    if (!check_test_ran(inspection, "units", test->status, test->reason, test->rate_count > 0))
        return;
    const CheckState if_slow =
        is_virtual_share(inspection->device) ? CHECK_UNSTABLE : state_if_slow(inspection);
    const double median = stats_median(test->rates, test->rate_count);
    size_t slowest = 0, slow = 0;
    for (size_t i = 0; i < test->rate_count; i++) {
        slow += test->rates[i] < UNIT_SHARE_MIN * median;
        slowest = test->rates[i] < test->rates[slowest] ? i : slowest;
    }
    const double share = test->rates[slowest] / median;
    if ((double)test->rate_count < inspection->device->compute_units)
        check_fail(inspection, "units", if_slow,
                   "Check that MPS does not limit this process, then reset the device.",
                   "%zu compute units took work; expected %.0f", test->rate_count,
                   inspection->device->compute_units);
    else if (slow)
        check_fail(inspection, "units", if_slow, ADVICE_RESET_OR_REPLACE,
                   "%zu of %zu compute units %s slow: unit %zu runs at %.0f%% of the median (%s); expected "
                   "at least %.0f%%",
                   slow, test->rate_count, slow == 1 ? "is" : "are", slowest, 100 * share,
                   quantity(median, "FLOP/s").text, 100 * UNIT_SHARE_MIN);
    else
        check_pass(inspection, "units", "the slowest of %zu compute units runs at %.1f%% of the median",
                   test->rate_count, 100 * share);
}

static void inspect_size(const Inspection *inspection) {
    const ObservedRun *board = inspection->known_good ? inspection->known_good : inspection->stored;
    const DeviceFacts *device = inspection->device;
    const bool is_part = device->mig == SWITCH_ON || is_virtual_share(device);
    const DeviceFacts listed = product_size(is_part ? "" : device->name),
                      *model = board ? &board->record->device : &listed;
    if (isnan(device->compute_units + model->compute_units))
        return;
    const char *advice = "Check that nothing limits this process to a part of the board, then reset the "
                         "device; if it stays so, replace it.";
    /* With ECC on, some kinds of memory give up a part for its codes. */
    const bool has_less_memory = device->memory_bytes < MEMORY_SHARE_MIN * model->memory_bytes &&
                                 !(device->ecc == SWITCH_ON && model->ecc == SWITCH_OFF);
    if (device->compute_units < model->compute_units)
        check_fail(inspection, "size", CHECK_FAULTY, advice, "it has %.0f compute units; its model has %.0f",
                   device->compute_units, model->compute_units);
    else if (device->memory_bus_bits > 0 && device->memory_bus_bits < BUS_SHARE_MIN * model->memory_bus_bits)
        check_fail(inspection, "size", CHECK_FAULTY, advice,
                   "its memory has a bus of %.0f bits; its model's has %.0f", device->memory_bus_bits,
                   model->memory_bus_bits);
    else if (has_less_memory)
        check_fail(inspection, "size", CHECK_FAULTY, advice, "it has %s of memory; its model has %s",
                   quantity_bytes(device->memory_bytes).text, quantity_bytes(model->memory_bytes).text);
    else
        check_pass(inspection, "size", "%.0f compute units, as its model has", device->compute_units);
}

static void inspect_error_counts(const Inspection *inspection) {
    const DeviceFacts *device = inspection->device;
    const double corrected_now =
        inspection->record->tests ? inspection->record->tests->corrected_errors : NAN;
    if (device->uncorrected_errors > 0)
        check_fail(inspection, "ecc", CHECK_FAULTY, ADVICE_RESET_OR_REPLACE,
                   "%.0f uncorrected memory error%s since the driver was loaded; expected none",
                   device->uncorrected_errors, device->uncorrected_errors == 1 ? "" : "s");
    else if (corrected_now > CORRECTED_NOW_MAX)
        check_fail(inspection, "ecc", CHECK_FAULTY, ADVICE_RESET_OR_REPLACE,
                   "%.0f memory errors were corrected during this test; expected at most %d", corrected_now,
                   CORRECTED_NOW_MAX);
    else if (device->corrected_errors > CORRECTED_EVER_MAX)
        check_fail(inspection, "ecc", CHECK_FAULTY, ADVICE_RESET_OR_REPLACE,
                   "%.0f memory errors were corrected since the driver was loaded; expected at most %.0f",
                   device->corrected_errors, CORRECTED_EVER_MAX);
    else if (device->uncorrected_errors == 0)
        check_pass(inspection, "ecc",
                   "no uncorrected memory error since the driver was loaded, and %s corrected",
                   quantity(device->corrected_errors, "").text);
    else
        check_leave(inspection, "ecc",
                    device->ecc == SWITCH_OFF ? "ECC is off"
                                              : "the record has no such count from the driver");

    const bool retires_pages = device->architecture && id_matches("sm_[3567]?", device->architecture);
    if (device->retirement_failed == SWITCH_ON)
        check_fail(inspection, "retired-rows", CHECK_FAULTY, "Replace the board.",
                   "a bad memory row could not be retired; %s have been",
                   quantity(device->retired_rows, "").text);
    else if (device->retirement_pending == SWITCH_ON)
        check_fail(inspection, "retired-rows", CHECK_FAULTY,
                   "Reset the device or reboot, which takes the row out of use.",
                   "a bad memory row is still in use, waiting to be retired; expected none");
    else if (device->retired_rows > RETIRED_ROWS_MAX)
        check_fail(inspection, "retired-rows",
                   device->retired_rows > REMAPPED_ROWS_MAX || retires_pages ? CHECK_FAULTY : CHECK_UNKNOWN,
                   "Its memory is wearing out. Watch the count, and replace the board if it grows.",
                   "%.0f bad memory rows have been retired; expected at most %d", device->retired_rows,
                   RETIRED_ROWS_MAX);
    else if (device->retirement_pending == SWITCH_OFF)
        check_pass(inspection, "retired-rows", "%s retired, and none waiting",
                   quantity(device->retired_rows, "").text);
    else
        check_leave(inspection, "retired-rows", "the record has no such count from the driver");
}

/* A sustained rate is that of the end of its load, and does not show that heat slowed the board before. */
static bool inspect_slowdowns(const Inspection *inspection, const Soak *soak) {
    size_t slowed = 0;
    double slowest = INFINITY;
    FOR_EACH (at, soak->samples, soak->sample_count) {
        if (at->value < SLOW_SAMPLE_SHARE * soak->sustained &&
            is_slowed_by_heat(inspection->device, at->throttle, at->temperature_c)) {
            slowed++;
            slowest = fmin(slowest, at->value);
        }
    }
    if (slowed < 2 || !soak->id || !is_asked(inspection, soak->id) || is_governed_by_heat(inspection->device))
        return false;
    RunCheck *check = check_fail(inspection, "throttling", state_if_slow(inspection),
                                 "Check the fans, the airflow, the heat sink and the power cables.",
                                 "heat or the power supply slowed %s in %zu of %zu readings under load, down "
                                 "to %.0f%% of its sustained rate",
                                 soak->id, slowed, soak->sample_count, 100 * slowest / soak->sustained);
    check->row = arena_copy(&inspection->run->arena, soak->id);
    return true;
}

/* A flag is the cause of a loss, and the slow row names it. Here it is only a remark. */
static void inspect_throttling(const Inspection *inspection) {
    const Record *record = inspection->record;
    for (size_t i = 0; i < record->soak_count; i++)
        if (inspect_slowdowns(inspection, &record->soaks[i]))
            return;
    size_t flagged = 0;
    const double hottest_c = record_hottest_c(record);
    FOR_EACH (row, record->measurements, record->measurement_count)
        flagged += is_slowed_by_heat(inspection->device, row->throttle, row->temperature_c);
    if (!inspection->is_full || (!flagged && inspection->device->throttle_known != SWITCH_ON)) {
        check_leave(inspection, "throttling", "the device does not tell why it slows");
        return;
    }
    ScopedText evidence = {0};
    if (flagged)
        text_printf(&evidence,
                    "heat or the power supply was flagged in %zu row%s, each of which is judged by its rate",
                    flagged, plural(flagged));
    else
        text_add(&evidence, "none by heat or the power supply");
    if (!isnan(hottest_c))
        text_printf(&evidence, ", at up to %.0f °C", hottest_c);
    check_pass(inspection, "throttling", "%s", evidence.data);
}

void inspect_hardware(const Inspection *inspection) {
    const DeviceTests *tests = inspection->record->tests;
    inspect_throttling(inspection);
    inspect_results(inspection);
    if (tests) {
        inspect_memory(inspection, &tests->memory);
        inspect_units(inspection, &tests->units);
    } else {
        check_leave(inspection, "memory", ONLY_HEALTH);
        check_leave(inspection, "units", ONLY_HEALTH);
    }
    inspect_size(inspection);
    inspect_error_counts(inspection);
}
