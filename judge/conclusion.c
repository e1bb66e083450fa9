/* The last stage: from rows and checks to the verdict on each device, and on all. */
#include "judge/stages.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Within a verdict, a row that lost its value is worse than any that lost a part of it. */
static int worst_row_first(const void *left, const void *right) {
    const JudgedRow *a = left, *b = right;
    int order = ORDER(a->verdict, b->verdict);
    order = order ? order : ORDER(isnan(b->loss) ? INFINITY : b->loss, isnan(a->loss) ? INFINITY : a->loss);
    return order ? order : strcmp(a->id, b->id);
}

/* Checks of one state keep their order. */
static void sort_checks(JudgedDevice *device) {
    for (size_t i = 1; i < device->check_count; i++) {
        const RunCheck check = device->checks[i];
        size_t at = i;
        for (; at > 0 && device->checks[at - 1].state < check.state; at--)
            device->checks[at] = device->checks[at - 1];
        device->checks[at] = check;
    }
}

static bool is_against_past(const Judgement *judgement) {
    return judgement->question == QUESTION_COMPARE || judgement->question == QUESTION_TREND;
}

/* The one rule: a proven loss or a fault fails, and a pass needs a row that passed and no gap. */
static void conclude_device(Judgement *judgement, JudgedDevice *device) {
    if (is_against_past(judgement))
        add_advice(judgement, device);
    SORT(device->rows, device->row_count, worst_row_first);
    size_t *counts = device->counts, judged = counts[VERDICT_UNCHANGED];
    FOR_EACH (row, device->rows, device->row_count) {
        counts[row->verdict]++;
        judged += !isnan(row->change) || row->verdict == VERDICT_REGRESSED;
    }
    device->health = CHECK_HEALTHY;
    FOR_EACH (check, device->checks, device->check_count)
        device->health = check->state > device->health ? check->state : device->health;
    if (!judged && device->health == CHECK_HEALTHY) {
        device_add_gap(judgement, device, "reference", "Measure rows that its reference has.",
                       "no row has both a value and a reference, so nothing was compared");
        device->health = CHECK_UNKNOWN;
    }
    sort_checks(device);
    if (counts[VERDICT_REGRESSED] || device->health == CHECK_FAULTY)
        device->verdict = VERDICT_REGRESSED;
    else if (counts[VERDICT_MISSING] || counts[VERDICT_INCONCLUSIVE] || device->health != CHECK_HEALTHY)
        device->verdict = VERDICT_INCONCLUSIVE;
    else if (counts[VERDICT_IMPROVED] && judgement->question != QUESTION_FLEET)
        device->verdict = VERDICT_IMPROVED;
    else
        device->verdict = VERDICT_UNCHANGED;
}

Judgement *judgement_conclude(Judgement *judgement, bool ok) {
    if (!ok) {
        judgement_free(judgement);
        return NULL;
    }
    blame_for_links(judgement);
    if (is_against_past(judgement))
        add_faults_for_lost_devices(judgement);
    judgement->verdict = judgement->gap_count ? VERDICT_INCONCLUSIVE : VERDICT_UNCHANGED;
    FOR_EACH (device, judgement->devices, judgement->device_count) {
        conclude_device(judgement, device);
        if (device->verdict < judgement->verdict)
            judgement->verdict = device->verdict;
    }
    return judgement;
}
