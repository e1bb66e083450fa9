/* `compare`: each device's newest run against its earlier ones. `check` and `trend` build on it. */
#include "calib/diagnose/diagnose.h"
#include "judge/stages.h"

JudgedDevice *add_device_with_past(Judgement *judgement, History history) {
    JudgedDevice *device = judgement_add_device(judgement, history);
    device->of_kernels = device_base(device)->record->source && device->run->record->source;
    if (device->of_kernels)
        runs_observe_kernels(&history, judgement->criteria);
    add_rows_against_past(judgement, device);
    differences_of_runs(&device->differences, device_base(device), device->run, OF_ALL);
    return device;
}

void finish_device_with_past(Judgement *judgement, JudgedDevice *device, const History *own) {
    const ReferenceRuns earlier = reference_runs_of(device_past(device), device->run);
    add_gaps(judgement, device, own, &earlier);
    if (!device_base(device)->record->source != !device->run->record->source)
        device_add_gap(
            judgement, device, "reference", "Give two placed records, or two measured ones.",
            "only one side holds placed kernels, so the roofs were compared and the kernels were not");
}

static bool add_device(Judgement *judgement, const Results *base, const History *earlier, const History *now,
                       Error *error) {
    const History history = past_of(&judgement->arena, earlier, history_newest(now));
    ObservedRun *const *last_two = &history.runs[history.count - 2];
    if (base->is_folder && runs_are_copies(last_two[0], last_two[1]))
        return FAIL(error, "BASE holds no run but NEW itself; compare once the folder has an earlier one");
    for (size_t i = 0; i < 2; i++)
        if (last_two[i]->own_record)
            record_derive(last_two[i]->own_record);
    JudgedDevice *device = add_device_with_past(judgement, history);
    add_checks_of_run(judgement, device, device->run, COUNTS_ALWAYS);
    finish_device_with_past(judgement, device, now);
    return true;
}

static void add_gaps_for_others(Judgement *judgement, const Results *these, const Results *those,
                                GapKind kind, const char *reason) {
    for (size_t i = 0; i < these->device_count; i++) {
        const Record *record = history_newest(&these->devices[i])->record;
        if (!results_find(those, record, false))
            judgement_add_gap(judgement, kind, arena_keep(&judgement->arena, record_identity(record)), "%s",
                              reason);
    }
}

Judgement *judge_compare(const Results *base, const Results *now, const Criteria *criteria, Error *error) {
    Judgement *judgement = judgement_new(QUESTION_COMPARE, criteria);
    /* `run -d all` leaves a single result in a folder too. */
    const bool is_pair = base->device_count == 1 && now->device_count == 1 &&
                         (!base->is_folder || (base->devices[0].count == 1 && now->is_folder));
    bool ok = true;
    for (size_t i = 0; ok && i < now->device_count; i++) {
        const History *earlier =
            is_pair ? base->devices : results_find(base, history_newest(&now->devices[i])->record, false);
        ok = !earlier || add_device(judgement, base, earlier, &now->devices[i], error);
    }
    /* One result chooses its device from the other side. Two folders must hold the same devices. */
    if (base->is_folder && now->is_folder && !is_pair) {
        add_gaps_for_others(judgement, base, now, GAP_MISSING, "BASE has this device, and NEW does not");
        add_gaps_for_others(judgement, now, base, GAP_UNJUDGED, "NEW has this device, and BASE does not");
    }
    if (!now->is_folder && judgement->device_count && base->device_count > 1)
        device_advise(judgement, judgement->devices,
                      "BASE has %zu devices, and only this one was compared. For all, measure with -d all "
                      "and give that folder.",
                      base->device_count);
    ok = ok &&
         (judgement->device_count ||
          FAIL(error, "BASE and NEW have no device in common; to compare two different devices, name one "
                      "result on each side, or use `rafter fleet NEW --baseline BASE`"));
    return judgement_conclude(judgement, ok && check_globs(judgement, error));
}
