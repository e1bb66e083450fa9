/* Sentences on a device that was held against its past: what would settle its rows, and what to beware of. */
#include "judge/stages.h"
#include <math.h>

static void advise_on_rows(Judgement *judgement, JudgedDevice *device) {
    ScopedMap remedies = {0};
    ScopedText other_method = {0}, left_out = {0};
    unsigned rounds = 0;
    bool has_one_round = false, left_reference = false;
    FOR_EACH (row, device->rows, device->row_count) {
        if (row->remedy)
            map_intern(&remedies, row->remedy);
        if (row->cause == CAUSE_METHOD && !row->remedy && !device->of_kernels)
            text_add_item(&other_method, row->id);
        if (row->left_out_runs && row->cause != CAUSE_METHOD)
            text_add_item(&left_out, row->id);
        rounds = row->rounds_to_settle > rounds ? row->rounds_to_settle : rounds;
        has_one_round = has_one_round || (row->rounds_to_settle && isnan(row->change_low));
        left_reference = left_reference || (row->verdict == VERDICT_REGRESSED && row_left_reference(row));
    }
    if (left_reference && judgement->question == QUESTION_COMPARE)
        device_advise(judgement, device,
                      "The loss began within BASE. `rafter trend` shows its course. To accept the new level, "
                      "start a new folder.");
    for (size_t i = 0; i < remedies.count; i++)
        device_advise(judgement, device, "%s", remedies.entries[i].name);
    if (other_method.length &&
        strings_differ(device_base(device)->record->device.backend, device->run->record->device.backend))
        device_advise(judgement, device,
                      "The two runs used different back ends, so their changes are shown but not judged.");
    else if (other_method.length)
        device_advise(
            judgement, device,
            "These rows need a new baseline, as their method or size changed: %s. Measure both sides "
            "with one version of Rafter and one --size, or leave them out with --only.",
            other_method.data);
    if (rounds)
        device_advise(judgement, device, "%s Measure both sides with --rounds %u to settle it.",
                      has_one_round ? "One round does not show the noise."
                                    : "Some rows are too noisy for this many rounds.",
                      rounds);
    if (left_out.length)
        device_advise(judgement, device,
                      "Earlier runs with another method or size are left out of these rows: %s.",
                      left_out.data);
}

static void advise_on_count(Judgement *judgement, JudgedDevice *device, const char *side, const char *what,
                            size_t count) {
    if (count)
        device_advise(judgement, device, "The %s run %s in %zu row%s.", side, what, count, plural(count));
}

/* Said even where no row changed: a throttled base would let a later loss pass. */
static void advise_on_conditions(Judgement *judgement, JudgedDevice *device, const ObservedRun *run,
                                 const char *side) {
    size_t hot = 0, capped = 0, strays = 0;
    FOR_EACH (row, run->rows, run->row_count) {
        if (!row->is_chosen)
            continue;
        hot += row->thermally_throttled;
        capped += row->power_throttled && measurement_type(row->id).pace != PACE_POWER;
        strays +=
            large_strays(&row->estimate, 2 * criteria_threshold(judgement->criteria, row->id, false)) > 0;
    }
    if (run->is_shared)
        device_advise(judgement, device, "The %s run shared the device with other work.", side);
    advise_on_count(judgement, device, side, "had thermal throttling", hot);
    advise_on_count(judgement, device, side, "had power throttling outside tensor work", capped);
    advise_on_count(judgement, device, side, "had a stray round, which was set aside,",
                    run == device->run ? strays : 0);
}

void add_advice(Judgement *judgement, JudgedDevice *device) {
    const ObservedRun *base = device_base(device);
    advise_on_rows(judgement, device);
    if (judgement->question != QUESTION_COMPARE)
        return;
    if (!device->of_kernels) {
        advise_on_conditions(judgement, device, base, "earlier");
        advise_on_conditions(judgement, device, device->run, "new");
    }
    if (!records_are_of_one_device(base->record, device->run->record))
        device_advise(judgement, device,
                      "These are two different devices or back ends, and the thresholds are meant for one. "
                      "`rafter show BASE NEW` sets them side by side.");
    else if (device->run->record->created && run_order(device->run, base) < 0)
        device_advise(judgement, device,
                      "BASE holds a later run than NEW. If they are swapped, a loss shows as a gain.");
    const RunCheck *fault = run_hard_fault(base);
    if (fault)
        device_advise(
            judgement, device,
            "BASE holds a fault. Its check %s says: %s. Remove that run once the device is repaired.",
            fault->id, fault->evidence);
}
