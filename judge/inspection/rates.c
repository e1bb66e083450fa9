/* Each row of a run against what a sound board reaches, and the main rows that no verdict of health may lack.
 */
#include "base/memory.h"
#include "calib/chips.h"
#include "calib/products.h"
#include "judge/inspection/inspection.h"
#include <math.h>

#define CLOCK_FELL 0.97
#define FAR_BELOW 0.5 /* of the least that is healthy */

static const char *advice_for_fault(const Inspection *inspection, const Measurement *row, bool clock_fell) {
    const MeasurementType type = measurement_type(row->id);
    if (is_slowed_by_heat(inspection->device, row->throttle, row->temperature_c))
        return "Check the fans, the airflow, the heat sink and the power cables.";
    if (type.group == GROUP_DRIVER)
        return "Compare the driver, its persistence mode and the host's load with those of the reference.";
    if (type.group == GROUP_PEER)
        return ADVICE_FOR_LINK;
    if (type.pace == PACE_HOST)
        return "Check the link under load with lspci -vv, and run on the CPU socket that the board is "
               "attached to.";
    if (row->throttle & THROTTLE_CLOCK_SETTING)
        return "Reset the clocks: on NVIDIA's cards, nvidia-smi -rgc and -rac.";
    if (clock_fell)
        return "Look for a locked clock, a power-saving mode, poor cooling or a weak power supply.";
    if (type.pace == PACE_MEMORY_CLOCK)
        return "Check the memory's clock and temperature, then reset the device; if it stays low, replace "
               "it.";
    return "Check that nothing else uses the device, then reset it; if it stays low, try another driver.";
}

static double least_of(const JudgedRow *row) {
    return row->before * (lower_is_better(row->unit) ? 1 + row->threshold : 1 - row->threshold);
}

static void describe(Text *text, const Inspection *inspection, const JudgedRow *row,
                     const Expectation *expected) {
    const Measurement *measurement = row->now->measurement;
    const bool is_slow = !verdict_passes(row->verdict);
    text_printf(text, "%s is %.0f%% of %s %s; expected at %s %s", quantity(row->after, row->unit).text,
                100 * row->after / row->before, expected->standard.source,
                quantity(row->before, row->unit).text, lower_is_better(row->unit) ? "most" : "least",
                quantity(least_of(row), row->unit).text);
    if (expected->standard.allowance)
        text_printf(text, " at %s, as %s", quantity(measurement->clock_hz, "Hz").text,
                    expected->standard.allowance);
    else if (is_slow && measurement->clock_hz < CLOCK_FELL * expected->standard.clock_hz)
        text_printf(text, "; its clock was %s, not %s", quantity(measurement->clock_hz, "Hz").text,
                    quantity(expected->standard.clock_hz, "Hz").text);
    if (is_slow && is_slowed_by_heat(inspection->device, measurement->throttle, measurement->temperature_c)) {
        const unsigned flags = measurement->throttle & (THROTTLE_HARDWARE | THROTTLE_THERMAL);
        text_printf(text, "; %s slowed it", flags == THROTTLE_HARDWARE ? "a hardware slowdown" : "heat");
        if (!isnan(measurement->temperature_c))
            text_printf(text, ", at %.0f °C", measurement->temperature_c);
    }
    if (expected->does_not_fit)
        text_add(text, ", and not that much more");
    if (is_slow && row->loss <= row->threshold)
        text_add(text, "; its rounds differ too much to be sure of that");
}

static bool is_refuted(const Inspection *inspection, const char *id) {
    const MeasurementType type = measurement_type(id);
    for (size_t i = 0; type.group != GROUP_WORKLOAD && i < inspection->roofline.count; i++)
        if (inspection->roofline.roofs[i].type == type.roof && inspection->refuters[i])
            return true;
    return false;
}

static void add_slow_check(const Inspection *inspection, const JudgedRow *row, const Expectation *expected,
                           const char *evidence) {
    const double most_loss = lower_is_better(row->unit) ? row->change_high : -row->change_low;
    const bool is_doubtful =
        (row->loss > row->threshold ? row->loss : most_loss) <= expected->reference.tolerance;
    CheckState state = CHECK_UNSTABLE;
    const char *advice = "Measure again when nothing else uses the device.";
    if (row->verdict == VERDICT_REGRESSED && !is_refuted(inspection, row->id)) {
        state = CHECK_FAULTY;
        advice = advice_for_fault(inspection, row->now->measurement,
                                  row->now->clock_hz < CLOCK_FELL * expected->standard.clock_hz);
    } else if (is_doubtful && expected->standard.doubt) {
        state = CHECK_UNKNOWN;
        advice = expected->standard.doubt;
    }
    RunCheck *check = check_fail(inspection, row->id, state, advice, "%s", evidence);
    check->row = check->id;
    inspection->run->has_slow_row |= row->loss > row->threshold;
    check->scope = state == CHECK_UNKNOWN ? expected->standard.doubt_scope : COUNTS_ALWAYS;
    check->spoils_roofs = state == CHECK_FAULTY && measurement_type(row->id).sets_roof &&
                          row->after < FAR_BELOW * least_of(row);
}

/* False if it has no reference. */
static bool inspect_row(const Inspection *inspection, const Observation *now) {
    const Expectation expected = expectation_for(inspection, now);
    if (!expected.standard.source)
        return false;
    ScopedArena arena = {0};
    JudgedRow row = row_new(&arena, inspection->criteria, NULL, now);
    row_test(&arena, &row, &expected.reference);
    if (verdict_passes(row.verdict) && expected.only_neighbour)
        return false;
    if (verdict_passes(row.verdict) && !expected.does_not_fit && !inspection->is_full)
        return true;
    ScopedText evidence = {0};
    describe(&evidence, inspection, &row, &expected);
    if (expected.does_not_fit)
        check_fail(inspection, now->id, CHECK_UNKNOWN,
                   "This reference does not fit the device; give its true limit with --limit.", "%s",
                   evidence.data)
            ->scope = expected.reference.like && !inspection->known_good ? COUNTS_ALWAYS : COUNTS_IN_HEALTH;
    else if (verdict_passes(row.verdict))
        check_pass(inspection, now->id, "%s", evidence.data);
    else
        add_slow_check(inspection, &row, &expected, evidence.data);
    return !expected.does_not_fit;
}

/* That of the chip's table; else one that the run shows the chip to have. NULL if it has no tensor cores. */
static const RoofType *main_tensor_roof(const Inspection *inspection) {
    const RoofType *roof = product_main_tensor_roof(inspection->device);
    static const char *const names[] = {"tensor.bf16", "tensor.fp16"};
    for (size_t i = 0; !roof && !chip_is_known(inspection->device->architecture) && i < COUNT_OF(names); i++)
        roof = roofline_find(&inspection->roofline, names[i]) ? roof_type_find(names[i]) : NULL;
    return roof;
}

/* NULL if it has a value that only lacks a reference. */
static const char *why_unusable(const Inspection *inspection, const Observation *row, const RoofType *roof) {
    if (!row)
        return "it was not measured";
    if (!has_value(row))
        return arena_format(&inspection->run->arena, "it was %s: %s", status_name(row->status), row->reason);
    if (inspection->record->run.variant_given)
        return "its kernel's settings were chosen by hand";
    return roof->flags & ROOF_MEMORY_CLOCK && row->size < LEAST_DRAM_BYTES ? "its arrays are under 64 MiB"
                                                                           : NULL;
}

static void ask_for_main_row(const Inspection *inspection, const RoofType *roof, const Observation *row) {
    const char *why = why_unusable(inspection, row, roof);
    check_fail(inspection, roof->name, CHECK_UNKNOWN,
               why ? "Run rafter health on the device, with its memory free."
                   : "Give a known-good board with --baseline, or its datasheet's figures, as in "
                     "rafter health --limit dram=102GB/s,fp32=5.3TFLOP/s.",
               "%s was not judged: %s", roof_probe_id(roof),
               why ? why : "Rafter does not know what this chip should reach")
        ->scope = COUNTS_IN_HEALTH;
}

static bool is_main(const Inspection *inspection, const RoofType *roof) {
    return is_one_of(roof->name, "dram|fp32") || roof == main_tensor_roof(inspection);
}

/* A roof that the user's known-good board has is asked about too, except by `health --quick`. */
static void inspect_absent_rows(const Inspection *inspection) {
    const ObservedRun *board = inspection->known_good ? inspection->known_good : inspection->stored;
    for (size_t i = 0; roof_type_at(i); i++) {
        const RoofType *roof = roof_type_at(i);
        const Observation *row = run_find_id(inspection->run, roof_probe_id(roof));
        if (is_main(inspection, roof) || has_value(row) || !is_asked(inspection, roof_probe_id(roof)))
            continue;
        const bool board_has = has_value(run_find_id(board, roof_probe_id(roof)));
        if (board_has && board == inspection->known_good && !is_quick_check(inspection->record))
            check_fail(inspection, roof->name, CHECK_UNKNOWN, "Measure it, or leave it out with --only.",
                       "the known-good board has %s, and this run does not", roof_probe_id(roof))
                ->scope = COUNTS_IN_HEALTH;
        else if (board ? board_has : !row && !isnan(chip_limit(inspection->device, roof, NAN)))
            check_leave(inspection, roof->name, "it was not measured");
    }
}

bool inspect_rates(const Inspection *inspection) {
    const ObservedRun *run = inspection->run;
    const RoofType *mains[] = {roof_type_find("dram"), roof_type_find("fp32"), main_tensor_roof(inspection)};
    SCOPED bool *is_judged = allocate(run->row_count, sizeof *is_judged);
    bool any_judged = false, has_references = true;
    for (size_t i = 0; i < run->row_count; i++) {
        const Observation *row = &run->rows[i];
        if (is_of_program(row))
            continue;
        is_judged[i] = has_value(row) && row->is_chosen && inspect_row(inspection, row);
        any_judged = any_judged || is_judged[i];
        if (row->is_chosen && row->status == STATUS_SKIPPED && inspection->record->complete)
            check_fail(inspection, row->id, CHECK_UNKNOWN, "Measure it again, on a free device.",
                       "it was skipped: %s", row->reason)
                ->scope = COUNTS_IN_HEALTH;
    }
    for (size_t i = 0; i < COUNT_OF(mains) && mains[i]; i++) {
        const Observation *row = run_find_id(run, roof_probe_id(mains[i]));
        if (!is_asked(inspection, roof_probe_id(mains[i])) ||
            (row && (is_judged[row - run->rows] || row->status == STATUS_FAILED)))
            continue;
        has_references = has_references && !has_value(row);
        if (inspection->is_full)
            ask_for_main_row(inspection, mains[i], row);
    }
    if (!inspection->is_full)
        return any_judged && has_references;
    for (size_t i = 0; i < run->row_count; i++) {
        const MeasurementType type = measurement_type(run->rows[i].id);
        if (has_value(&run->rows[i]) && run->rows[i].is_chosen && !is_judged[i] && type.sets_roof &&
            !is_main(inspection, type.roof))
            check_leave(inspection, run->rows[i].id, "there is no reference for it");
    }
    inspect_absent_rows(inspection);
    return any_judged && has_references;
}
