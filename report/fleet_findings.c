#include "base/memory.h"
#include "record/measurements.h"
#include "report/verdicts.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LIST = 200 };

/* "driver 580.2 here, 570.1 on a peer in gpu03": only against the device's own past is a difference a change.
 */
static const char *describe_row(Arena *arena, const Judgement *judgement, const JudgedRow *row) {
    if (row->now->status == STATUS_FAILED)
        return arena_format(arena, "failed: %s", row->now->reason);
    const Record *other = row->reference->run->record;
    const bool is_own = records_are_of_one_device(other, row->now->run->record) &&
                        !strings_differ(other->host.name, row->now->run->record->host.name);
    SCOPED char *there =
        is_own ? string_copy("before")
               : string_format("on %s in %s", judgement->has_baseline ? "the reference" : "a peer",
                               other->host.name ? other->host.name : "unknown");
    Text note = {0};
    FOR_EACH (item, row->differences.items, row->differences.count)
        list_printf(&note, SEPARATOR, "%s %s %s, %s %s", item->what, item->after, is_own ? "now" : "here",
                    item->before, there);
    const bool is_told = row->trend.fit.dips.count || measurement_type(row->id).group == GROUP_PROGRAM;
    list_add(&note, SEPARATOR, "", is_told ? row->note : NULL, "");
    return arena_keep(arena, note.data);
}

static Outlier outlier_of_fault(Arena *arena, const JudgedDevice *device, const RunCheck *fault) {
    const Observation *row = run_find_id(device->run, fault->id);
    return (Outlier){device,
                     .fault = fault,
                     fault->id,
                     row ? row->unit : "",
                     row ? row->estimate.value : NAN,
                     NAN,
                     NAN,
                     CAUSE_UNKNOWN,
                     arena_format(arena, "health: %s", fault->evidence)};
}

/* A failure is further out than any change. */
static int worst_first(const void *left, const void *right) {
    const Outlier *a = left, *b = right;
    int order =
        ORDER(isnan(b->change) ? INFINITY : fabs(b->change), isnan(a->change) ? INFINITY : fabs(a->change));
    order = order ? order : ORDER(a->device, b->device);
    return order ? order : a->fault && b->fault ? ORDER(a->fault, b->fault) : strcmp(a->id, b->id);
}

/* A device with slow rows gains only the faults that rest on no rate, since its rows tell the rest. */
Outlier *outliers_of(Arena *arena, const Judgement *judgement, bool faster, size_t *count) {
    Outlier *outliers = NULL;
    *count = 0;
    FOR_EACH (device, judgement->devices, judgement->device_count) {
        FOR_EACH (row, device->rows, device->row_count) {
            if (row->verdict == (faster ? VERDICT_IMPROVED : VERDICT_REGRESSED))
                *ARENA_APPEND(arena, outliers, *count) = (Outlier){
                    device,     row,         NULL,        row->id,    row->unit,
                    row->after, row->before, row->change, row->cause, describe_row(arena, judgement, row)};
        }
        for (size_t i = 0; !faster && i < device->check_count; i++)
            if (device->checks[i].state == CHECK_FAULTY &&
                !(device->checks[i].row && device->counts[VERDICT_REGRESSED]))
                *ARENA_APPEND(arena, outliers, *count) = outlier_of_fault(arena, device, &device->checks[i]);
    }
    SORT(outliers, *count, worst_first);
    return outliers;
}

void explain_outlier(Text *text, const Outlier *outlier) {
    list_add(text, SEPARATOR, "",
             isnan(outlier->change) && outlier->cause == CAUSE_UNKNOWN ? NULL : cause_words(outlier->cause),
             "");
    list_add(text, SEPARATOR, "", outlier->note, "");
}

static const char *why_unjudged(const JudgedRow *row) {
    if (row->cause == CAUSE_METHOD)
        return "another method or size";
    if (row->note && !row->rounds_to_settle)
        return row->note;
    return row->loss > row->threshold ? "slow, but within the noise" : "its noise could hide a loss";
}

const char *device_gap_words(Arena *arena, const JudgedDevice *device) {
    ScopedText reasons = {0};
    FOR_EACH (check, device->checks, device->check_count)
        if (check_is_gap(check))
            list_add(&reasons, SEPARATOR, "", check_clause(arena, check), "");
    for (size_t i = 0; i < device->row_count && reasons.length < LONGEST_LIST; i++) {
        const JudgedRow *row = &device->rows[i];
        const bool is_cut_off = !device->run->record->complete && isnan(row->after);
        if ((row->verdict == VERDICT_MISSING || row->verdict == VERDICT_INCONCLUSIVE) && !is_cut_off)
            list_printf(&reasons, SEPARATOR, "%s (%s)", row->id, why_unjudged(row));
    }
    return reasons.length ? arena_keep(arena, utf8_shorten(reasons.data, LONGEST_LIST)) : NULL;
}
