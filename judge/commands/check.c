/* What `check` adds to a comparison: what to measure again, and how a second run confirms a loss. */
#include "base/memory.h"
#include "calib/diagnose/diagnose.h"
#include "judge/inspection/inspection.h"
#include <math.h>

/* A loss is too large to be noise if it is over this, and over twice its threshold. */
#define LARGE_LOSS 0.1

/* The newest run, with each row's newest value in any run. */
static Record *union_of_runs(const History *history) {
    Record *all = fields_clone(&record_layout, history_newest(history)->record);
    for (size_t i = history->count - 1; i-- > 0;) {
        const Record *record = history->runs[i]->record;
        all->program = all->program ? all->program : fields_clone(&program_layout, record->program);
        for (size_t j = 0; !record->source && j < record->measurement_count; j++) {
            const Measurement *older = &record->measurements[j];
            Measurement *kept = record_measurement(all, older->id);
            if (kept && (kept->status == STATUS_OK || older->status != STATUS_OK))
                continue;
            kept = kept ? kept : record_add_measurement(all, older->id, older->unit);
            fields_free(&measurement_layout, kept);
            fields_copy(&measurement_layout, kept, older);
        }
    }
    return all;
}

static bool plan_device(Arena *arena, Recheck *plan, const History *base, const Criteria *criteria,
                        Error *error) {
    ObservedRun *newest = history_newest(base);
    if (newest->record->source)
        return FAIL(error, "BASE holds placed kernels, which Rafter cannot run again; profile them anew and "
                           "use `rafter compare`");
    if (newest->own_record)
        record_derive(newest->own_record);
    *plan = (Recheck){base, .wanted = record_keep(arena, union_of_runs(base))};
    ScopedMap names = {0};
    double rounds = 0;
    FOR_EACH (each, plan->wanted->measurements, plan->wanted->measurement_count) {
        map_intern(&names, each->id);
        plan->has_program = plan->has_program || (measurement_type(each->id).group == GROUP_PROGRAM &&
                                                  id_matches(criteria->only, each->id));
        if (each->status == STATUS_OK && id_matches(criteria->only, each->id))
            rounds = fmax(rounds, fmax((double)each->round_count, 1));
    }
    plan->rounds = (size_t)fmax(rounds, USUAL_ROUNDS);
    plan->has_one_round = rounds == 1 && base->count == 1;
    if (!criteria_check_globs(criteria, &names, false, error))
        return false;
    if (rounds == 0 && criteria->only)
        return FAIL(error, "--only '%s' matches no value in BASE; `rafter show` lists the names",
                    criteria->only);
    return rounds > 0 ||
           FAIL(error, "BASE holds no value to measure again; make one with `rafter run -o DIR`");
}

Recheck *recheck_plan(Arena *arena, const Results *base, const Criteria *criteria, Error *error) {
    Recheck *plans = arena_allocate(arena, base->device_count, sizeof *plans);
    for (size_t i = 0; i < base->device_count; i++)
        if (!plan_device(arena, &plans[i], &base->devices[i], criteria, error))
            return NULL;
    return plans;
}

/* A loss, proven or not, that a second run could prove. */
static bool is_suspect(const JudgedRow *row) {
    return row->loss > row->threshold && !verdict_passes(row->verdict) && !isnan(row->change_low);
}

/* NULL if there are none. A soak needs its short rounds too, for their noise. */
static char *list_suspects(const JudgedDevice *device) {
    Text ids = {0};
    FOR_EACH (row, device->rows, device->row_count) {
        if (!is_suspect(row))
            continue;
        list_printf(&ids, ",", "%s", row->id);
        const MeasurementType type = measurement_type(row->id);
        if (type.form == FORM_SUSTAINED)
            text_printf(&ids, ",%s", type.base);
    }
    return ids.length ? text_take(&ids) : NULL;
}

/* `second` is the device's history with the second run in place of the first; NULL if there was none. */
static void confirm_row(Judgement *judgement, JudgedRow *row, const History *second) {
    const JudgedRow first = *row;
    const Observation *again = second ? run_find(history_newest(second), row->now) : NULL;
    const bool was_measured = again && (again->status == STATUS_OK || again->status == STATUS_FAILED);
    if (was_measured)
        *row = row_against_past(judgement, second, again);
    const bool was_large =
        first.verdict == VERDICT_REGRESSED && first.loss > fmax(LARGE_LOSS, 2 * first.threshold);
    if (!was_measured || row->verdict == VERDICT_INCONCLUSIVE)
        row_doubt(&judgement->arena, row, NULL,
                  "A second run neither confirmed nor cleared some losses. Check again, with more --rounds.");
    else if (verdict_passes(row->verdict) && was_large)
        row_doubt(&judgement->arena, row, NULL,
                  "A large loss showed in one run of two, so it comes and goes. Check again, and watch the "
                  "device's temperature.");
    row_add_note(&judgement->arena, row,
                 arena_format(&judgement->arena, "%s: the first run showed %+.1f%%",
                              row->verdict == VERDICT_REGRESSED ? "confirmed" : "not confirmed",
                              100 * first.change));
    row->was_repeated = true;
}

/* What the first run's checks said of a rate, the second run has since decided. */
static void forget_repeated_checks(JudgedDevice *device) {
    size_t kept = 0;
    for (size_t i = 0; i < device->check_count; i++) {
        const JudgedRow *row = device->checks[i].row ? device_row(device, device->checks[i].row) : NULL;
        if (!row || !row->was_repeated)
            device->checks[kept++] = device->checks[i];
    }
    device->check_count = kept;
}

static ObservedRun *adopt_run(Judgement *judgement, Record *record) {
    Arena *arena = &judgement->arena;
    return record ? run_inspected(arena, record_keep(arena, record), judgement->criteria) : NULL;
}

static void check_device(Judgement *judgement, const Recheck *plan, ObservedRun *first, Remeasure *measure,
                         void *context) {
    JudgedDevice *device = add_device_with_past(judgement, past_of(&judgement->arena, plan->base, first));
    SCOPED char *suspects = list_suspects(device);
    Error ignored;
    ObservedRun *second = adopt_run(
        judgement, suspects && first->record->complete ? measure(plan, suspects, context, &ignored) : NULL);
    const History with_second = second ? past_of(&judgement->arena, plan->base, second) : (History){0};
    FOR_EACH (row, device->rows, device->row_count) {
        const Observation *again = has_value(row->now) ? run_find(second, row->now) : NULL;
        if (is_suspect(row) || (again && again->status == STATUS_FAILED))
            confirm_row(judgement, row, second ? &with_second : NULL);
        else if (has_value(again) && verdict_passes(row->verdict) && outputs_differ(row->now, again))
            *row = row_against_past(judgement, &with_second, again);
    }
    add_checks_of_run(judgement, device, first, COUNTS_ALWAYS);
    forget_repeated_checks(device);
    if (second)
        add_checks_of_run(judgement, device, second, COUNTS_ALWAYS);
    finish_device_with_past(judgement, device, NULL);
}

/* One device that is gone costs no other's verdict. */
Judgement *judge_check(const Recheck *plans, size_t count, const Criteria *criteria, Remeasure *measure,
                       void *context, Error *error) {
    Judgement *judgement = judgement_new(QUESTION_COMPARE, criteria);
    SCOPED ObservedRun **firsts = allocate(count, sizeof(ObservedRun *));
    Runs measured = {0};
    for (size_t i = 0; i < count; i++) {
        firsts[i] = adopt_run(judgement, measure(&plans[i], NULL, context, error));
        if (firsts[i])
            runs_add(&judgement->arena, &measured, firsts[i]);
        else
            judgement_add_gap(judgement, GAP_MISSING,
                              arena_keep(&judgement->arena, record_identity(plans[i].wanted)), "%s",
                              error->message);
    }
    inspect_nodes(&judgement->arena, &measured, criteria, false);
    for (size_t i = 0; i < count; i++)
        if (firsts[i])
            check_device(judgement, &plans[i], firsts[i], measure, context);
    return judgement_conclude(judgement, judgement->device_count && check_globs(judgement, error));
}
