/* Whether a run's figures are the device's own, and not those of a disturbed or partial run. */
#include "calib/roofline.h"
#include "judge/inspection/inspection.h"
#include <math.h>

/* The widest spread of a roof on the stored GPUs is 5%. */
#define GPU_SPREAD_MAX 0.15
#define CPU_SPREAD_MAX 0.25
#define OUT_OF_ORDER 0.9
#define STRAY_ROWS_SHARE_MAX 0.25
#define LEAST_RECURRING_STRAYS 3

static void inspect_completeness(const Inspection *inspection) {
    if (inspection->record->source)
        check_fail(inspection, "complete", CHECK_UNKNOWN, "Give the result that its roofs came from.",
                   "a placed record keeps none of its run's failures");
    else if (!inspection->record->complete)
        check_fail(inspection, "complete", CHECK_UNKNOWN, "Measure it again, and let it finish.",
                   "the run was cut short");
}

static void inspect_spread(const Inspection *inspection) {
    ObservedRun *run = inspection->run;
    const double usual = inspection->device->type == DEVICE_CPU ? CPU_SPREAD_MAX : GPU_SPREAD_MAX;
    const Observation *widest = NULL;
    double widest_spread = 0;
    size_t too_wide = 0, strays = 0;
    FOR_EACH (row, run->rows, run->row_count) {
        /* All its rounds together span at least as much, which spares a fleet most of the work. */
        const double whole_range = expm1(row->estimate.high - row->estimate.low);
        if (!has_value(row) || !row->is_chosen || (!inspection->is_full && whole_range <= usual) ||
            !measurement_type(row->id).sets_roof)
            continue;
        const double spread = spread_of_rounds(row->measurement->rounds, row->measurement->round_count);
        const bool is_too_wide =
            spread > fmax(usual, criteria_given_threshold(inspection->criteria, row->id));
        strays += row->estimate.strays && whole_range > usual;
        if (is_too_wide ? !too_wide || spread > widest_spread : !too_wide && spread >= widest_spread) {
            widest = row;
            widest_spread = spread;
        }
        too_wide += is_too_wide;
    }
    run->is_scattered = too_wide > 0;
    if (!widest) {
        check_leave(inspection, "spread", "no row that it applies to has two or more rounds");
    } else if (!too_wide) {
        check_pass(
            inspection, "spread", "rounds differ by at most %.1f%% (%s)%s", 100 * widest_spread, widest->id,
            strays ? arena_format(&run->arena, ", but for a stray round in %zu of the roofs", strays) : "");
    } else {
        RunCheck *check = check_fail(
            inspection, "spread", CHECK_UNSTABLE,
            "Stop other work on the device and its host, and measure again.",
            "rounds of %s differ by %.0f%%; expected at most %.0f%%, which %zu probe%s", widest->id,
            100 * widest_spread, 100 * usual, too_wide, too_wide == 1 ? " exceeds" : "s exceed");
        check->row = arena_copy(&run->arena, widest->id);
        check->spoils_roofs = true;
    }
}

static size_t slowest_round(const Measurement *row) {
    size_t slowest = 0;
    for (size_t i = 1; i < row->round_count; i++)
        if (loss_of_change(row->rounds[i] - row->rounds[slowest], lower_is_better(row->unit)) > 0)
            slowest = i;
    return slowest;
}

/* One disturbed round is one stray, however many rows it holds. Strays in many rows and several rounds are
 * not. */
static void inspect_strays(const Inspection *inspection) {
    const ObservedRun *run = inspection->run;
    size_t rows = 0, strays = 0, in_other_rounds = 0, first_round = 0;
    FOR_EACH (row, run->rows, run->row_count) {
        rows += has_value(row) && row->is_chosen;
        if (!row->is_chosen || !row->estimate.strays || is_of_program(row) ||
            !has_slow_stray(&row->estimate, lower_is_better(row->unit),
                            criteria_threshold(inspection->criteria, row->id, false)))
            continue;
        first_round = strays++ ? first_round : slowest_round(row->measurement);
        in_other_rounds += slowest_round(row->measurement) != first_round;
    }
    if (in_other_rounds && strays >= LEAST_RECURRING_STRAYS &&
        (double)strays > STRAY_ROWS_SHARE_MAX * (double)rows)
        check_fail(inspection, "strays", CHECK_UNSTABLE,
                   "Something slows the device now and then. Measure again, and watch its temperature and "
                   "its users.",
                   "%zu of %zu rows had a slow round, and not all the same one", strays, rows);
}

/* A workload is verified, so a roof that it passes was measured too low. */
static void inspect_roofs(Inspection *inspection) {
    for (size_t i = 0; i < inspection->roofline.count; i++) {
        const Roof *roof = &inspection->roofline.roofs[i];
        const char *id = roof->source->id;
        const Measurement *workload =
            is_asked(inspection, id) ? roof_refuted_by(inspection->record, roof) : NULL;
        const double share = workload ? workload_rate(inspection->record, workload, roof) / roof->value : NAN;
        if (!workload || 1 - 1 / share < criteria_given_threshold(inspection->criteria, id))
            continue;
        inspection->refuters[i] = workload;
        RunCheck *check =
            check_fail(inspection, "roofs", CHECK_UNSTABLE,
                       "Measure again on an idle machine, with rafter run --retune.",
                       "%s reaches %.0f%% of the %s roof (%s), so that was measured too low", workload->id,
                       100 * share, roof->type->name, quantity(roof->value, roof->type->unit).text);
        check->row = arena_copy(&inspection->run->arena, id);
        check->spoils_roofs = true;
    }
}

/* The most processes that used a GPU beside Rafter, or the share of a CPU that other work took. */
static double other_work(const Record *record) {
    if (record->device.type == DEVICE_CPU)
        return record->run.host_load;
    double others = fmax(record->device.other_processes, record->run.other_processes);
    for (size_t i = 0; i < record->measurement_count; i++)
        others = fmax(others, record->measurements[i].other_processes);
    return others;
}

void inspect_trust(Inspection *inspection) {
    inspection->run->is_shared =
        other_work(inspection->record) > (inspection->device->type == DEVICE_CPU ? HOST_LOAD_MAX : 0);
    inspect_completeness(inspection);
    inspect_spread(inspection);
    /* Until inspect_sharing finds that the other work slowed nothing. */
    inspection->run->is_disturbed = inspection->run->is_scattered || inspection->run->is_shared;
    inspect_strays(inspection);
    inspect_roofs(inspection);
}

void inspect_sharing(const Inspection *inspection) {
    ObservedRun *run = inspection->run;
    const bool is_cpu = inspection->device->type == DEVICE_CPU, is_slow = run->has_slow_row;
    const double others = other_work(inspection->record);
    run->may_be_slowed = run->is_shared && (is_slow || !run->has_references);
    run->is_disturbed = run->is_scattered || (run->is_shared && is_slow);
    if (isnan(others)) {
        check_leave(inspection, "sharing", "the record does not say whether others used the device");
        return;
    }
    if (!run->may_be_slowed && !inspection->is_full)
        return;
    const char *evidence =
        is_cpu ? arena_format(&run->arena, "other work took %.0f%% of the CPU during the run", 100 * others)
        : others > 0 ? arena_format(&run->arena, "%.0f other process%s using the device", others,
                                    others == 1 ? " was" : "es were")
                     : "no other process was using the device";
    if (!run->may_be_slowed) {
        check_pass(inspection, "sharing", "%s%s", evidence, run->is_shared ? ", but nothing is slow" : "");
        return;
    }
    RunCheck *check =
        check_fail(inspection, "sharing", CHECK_UNSTABLE,
                   is_cpu ? "Measure again when the host is idle."
                          : "Find them with nvidia-smi, and measure again when the device is free.",
                   "%s", evidence);
    check->scope = COUNTS_IN_HEALTH; /* elsewhere the slow rows say so, or the reference does */
    check->spoils_roofs = true;
}

void inspect_hierarchy(const Inspection *inspection) {
    static const char *const inwards[] = {"dram", "l3", "l2", "l1"};
    const ObservedRun *run = inspection->run;
    const Observation *fastest = NULL; /* of the levels further out */
    size_t levels = 0;
    for (size_t i = 0; i < COUNT_OF(inwards); i++) {
        /* The first probe of each level reads, so like is held against like. */
        const Observation *level = run_find_id(run, roof_probe_id(roof_type_find(inwards[i])));
        if (!has_value(level) || !level->is_chosen ||
            check_find(run->checks, run->check_count, level->id, CHECK_FAULTY))
            continue;
        if (fastest && level->estimate.value < OUT_OF_ORDER * fastest->estimate.value) {
            RunCheck *check = check_fail(inspection, "hierarchy", CHECK_UNSTABLE,
                                         "Measure again on an idle machine, with rafter run --retune.",
                                         "%s (%s) is slower than %s (%s); a nearer level should be faster",
                                         level->id, quantity(level->estimate.value, level->unit).text,
                                         fastest->id, quantity(fastest->estimate.value, fastest->unit).text);
            check->row = arena_copy(&inspection->run->arena, level->id);
            check->spoils_roofs = true;
            return;
        }
        fastest = fastest && fastest->estimate.value > level->estimate.value ? fastest : level;
        levels++;
    }
    if (levels > 1)
        check_pass(inspection, "hierarchy", "the rates of %zu memory levels are in order", levels);
    else
        check_leave(inspection, "hierarchy", "no cache was measured");
}
