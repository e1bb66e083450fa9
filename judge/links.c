/* The links of a node's devices against earlier runs or other nodes. inspection/pairs.c holds them against
 * each other. */
#include "judge/inspection/inspection.h"
#include "record/node.h"

typedef struct {
    JudgedDevice *device;
    uint64_t partners; /* a bit for each place in its node with which it has a regressed row, either way */
} End;

static End *end_of(const Map *ends, const ObservedRun *run) {
    return map_get(ends, (uintptr_t)run);
}

static uint64_t place_bit(const ObservedRun *run) {
    size_t place = 0;
    while (run->node->runs[place] != run)
        place++;
    return (uint64_t)1 << place;
}

/* NULL unless it is the row of a pair that did not pass, and both ends are judged. */
static End *giver_of(const Map *ends, const ObservedRun *taker, const JudgedRow *row) {
    const bool is_bad = row->verdict == VERDICT_REGRESSED || (!verdict_passes(row->verdict) && row->loss > 0);
    const Neighbour *link = is_bad ? neighbour_of_row(taker->record, row->id) : NULL;
    for (size_t i = 0; link && i < taker->node->count; i++)
        if (strings_equal(taker->node->runs[i]->record->device.id, link->id))
            return end_of(ends, taker->node->runs[i]);
    return NULL;
}

static void add_fault(Judgement *judgement, JudgedDevice *device, const char *id, const char *evidence) {
    if (!check_find(device->checks, device->check_count, id, CHECK_FAULTY))
        device_add_check(judgement, device,
                         (RunCheck){id, CHECK_FAULTY, evidence, .advice = ADVICE_FOR_LINK});
}

static void blame_for_row(Judgement *judgement, const End *culprit, const JudgedDevice *taker,
                          const JudgedRow *row) {
    Arena *arena = &judgement->arena;
    const Record *record = culprit->device->run->record;
    add_fault(judgement, culprit->device, "peers",
              arena_format(arena,
                           "its links with %d of its %zu neighbours regressed, as in %s from %s to %s: %s",
                           __builtin_popcountll(culprit->partners), record->node->neighbour_count,
                           measurement_type(row->id).base, record->device.id, taker->run->record->device.id,
                           has_value(row->now)
                               ? arena_format(arena, "%s, and not %s", quantity(row->after, row->unit).text,
                                              quantity(row->before, row->unit).text)
                               : row->note));
}

static void remove_row(JudgedDevice *device, JudgedRow *row) {
    *row = device->rows[--device->row_count];
}

static void pass_blame_on(Judgement *judgement, const Map *ends, const End *taker) {
    JudgedDevice *device = taker->device;
    const size_t count = device->row_count;
    const int own = __builtin_popcountll(taker->partners);
    for (size_t i = count; i-- > 0;) {
        const End *giver = giver_of(ends, device->run, &device->rows[i]);
        if (!giver || __builtin_popcountll(giver->partners) <= (own > 1 ? own : 1))
            continue;
        if (device->rows[i].verdict == VERDICT_REGRESSED)
            blame_for_row(judgement, giver, device, &device->rows[i]);
        remove_row(device, &device->rows[i]);
    }
    JudgedRow *of_all = device->row_count < count ? device_row(device, "peer.all") : NULL;
    if (of_all && !verdict_passes(of_all->verdict) && of_all->loss > 0)
        remove_row(device, of_all);
}

void check_nvlinks_against_past(Judgement *judgement, JudgedDevice *device) {
    const Record *now = device->run->record;
    if (now->source || !strings_equal(now->device.telemetry, "nvml") || now->device.mig == SWITCH_ON)
        return;
    for (size_t i = device->history.count - 1; i-- > 0;) {
        const ObservedRun *run = device->history.runs[i];
        const size_t up = nvlinks_up(&now->device), were_up = nvlinks_up(&run->record->device);
        if (up < were_up && records_are_of_one_device(run->record, now))
            add_fault(judgement, device, "nvlink",
                      arena_format(&judgement->arena, "%zu of its NVLinks are up; on %s it had %zu", up,
                                   run_date(run, i).text, were_up));
    }
}

void blame_for_links(Judgement *judgement) {
    ScopedMap ends = {0};
    FOR_EACH (device, judgement->devices, judgement->device_count)
        if (device->run->node)
            ((End *)map_obtain(&ends, (uintptr_t)device->run, sizeof(End)))->device = device;
    for (size_t i = 0; i < ends.count; i++) {
        End *taker = ends.entries[i].value;
        for (size_t j = 0; j < taker->device->row_count; j++) {
            JudgedRow *row = &taker->device->rows[j];
            End *giver = row->verdict == VERDICT_REGRESSED ? giver_of(&ends, taker->device->run, row) : NULL;
            if (giver && giver->device->run->is_shared && has_value(row->now))
                row_doubt(&judgement->arena, row, "other work used the device at its far end",
                          "Measure again when nothing else uses the node.");
            if (!giver || row->verdict != VERDICT_REGRESSED)
                continue;
            taker->partners |= place_bit(giver->device->run);
            giver->partners |= place_bit(taker->device->run);
        }
    }
    for (size_t i = 0; i < ends.count; i++)
        pass_blame_on(judgement, &ends, ends.entries[i].value);
}
