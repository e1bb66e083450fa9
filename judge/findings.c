/* What a judgement holds: its devices, with their rows, gaps and advice. */
#include "base/memory.h"
#include "judge/stages.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Judgement *judgement_new(Question question, const Criteria *criteria) {
    Judgement *judgement = allocate(1, sizeof *judgement);
    *judgement = (Judgement){.question = question, .criteria = criteria};
    return judgement;
}

void judgement_free(Judgement *judgement) {
    if (judgement)
        arena_free(&judgement->arena);
    free(judgement);
}

JudgedDevice *judgement_add_device(Judgement *judgement, History history) {
    JudgedDevice *device = ARENA_APPEND(&judgement->arena, judgement->devices, judgement->device_count);
    device->history = history;
    device->run = history_newest(&history);
    device->identity = arena_keep(&judgement->arena, record_identity(device->run->record));
    device->differences.arena = &judgement->arena;
    return device;
}

void judgement_add_gap(Judgement *judgement, GapKind kind, const char *subject, const char *format, ...) {
    Arena *arena = &judgement->arena;
    *ARENA_APPEND(arena, judgement->gaps, judgement->gap_count) =
        (Gap){kind, arena_copy(arena, subject), arena_keep(arena, FORMATTED(format))};
}

void device_add_row(Judgement *judgement, JudgedDevice *device, const JudgedRow *row) {
    if (judgement->question == QUESTION_FLEET && row->verdict >= VERDICT_NEW)
        device->counts[row->verdict]++;
    else
        *ARENA_APPEND(&judgement->arena, device->rows, device->row_count) = *row;
}

void device_add_check(Judgement *judgement, JudgedDevice *device, RunCheck check) {
    *ARENA_APPEND(&judgement->arena, device->checks, device->check_count) = check;
}

void device_add_gap(Judgement *judgement, JudgedDevice *device, const char *id, const char *advice,
                    const char *format, ...) {
    const char *evidence = arena_keep(&judgement->arena, FORMATTED(format));
    device_add_check(judgement, device, (RunCheck){id, CHECK_UNKNOWN, evidence, .advice = advice});
}

void device_advise(Judgement *judgement, JudgedDevice *device, const char *format, ...) {
    *ARENA_APPEND(&judgement->arena, device->advice, device->advice_count) =
        arena_keep(&judgement->arena, FORMATTED(format));
}

JudgedRow *device_row(const JudgedDevice *device, const char *id) {
    FOR_EACH (row, device->rows, device->row_count)
        if (strcmp(row->id, id) == 0)
            return row;
    return NULL;
}

const ObservedRun *device_base(const JudgedDevice *device) {
    return device->history.count > 1 ? device->history.runs[device->history.count - 2] : NULL;
}

const JudgedDevice *judgement_worst_device(const Judgement *judgement) {
    const JudgedDevice *worst = judgement->devices;
    for (size_t i = 1; i < judgement->device_count; i++)
        worst = judgement->devices[i].verdict < worst->verdict ? &judgement->devices[i] : worst;
    return worst;
}

bool verdict_passes(Verdict verdict) {
    return verdict > VERDICT_INCONCLUSIVE;
}

RunCheck *check_find(RunCheck *checks, size_t count, const char *id, CheckState least) {
    while (count-- > 0)
        if (checks[count].state >= least && strings_equal(checks[count].id, id))
            return &checks[count];
    return NULL;
}

bool check_is_gap(const RunCheck *check) {
    return check->state == CHECK_UNKNOWN || check->state == CHECK_UNSTABLE;
}

bool row_left_reference(const JudgedRow *row) {
    const TrendFit *fit = &row->trend.fit;
    return fit->shape == TREND_INTERMITTENT ||
           (fit->shape != TREND_STEADY && fit->loss > row->threshold / 2 &&
            fit->reference_end + 1 < row->trend.count);
}

bool rows_changed_together(const JudgedRow *a, const JudgedRow *b) {
    return a->trend.fit.shape != TREND_STEADY && a->trend.fit.shape == b->trend.fit.shape &&
           a->trend.points[a->trend.changed_at].run == b->trend.points[b->trend.changed_at].run;
}

Quantity run_date(const ObservedRun *run, size_t place) {
    const char *created = run->record->created ? run->record->created : "";
    const int length = (int)strspn(created, "0123456789-");
    Quantity date;
    if (length)
        (void)snprintf(date.text, sizeof date.text, "%.*s", length, created);
    else
        (void)snprintf(date.text, sizeof date.text, "run %zu", place + 1);
    return date;
}

const char *verdict_name(Verdict verdict) {
    static const char *const names[] = {
        [VERDICT_REGRESSED] = "regressed",
        [VERDICT_MISSING] = "missing",
        [VERDICT_INCONCLUSIVE] = "inconclusive",
        [VERDICT_IMPROVED] = "improved",
        [VERDICT_NEW] = "new",
        [VERDICT_UNCHANGED] = "unchanged",
    };
    return names[verdict];
}

const char *cause_name(Cause cause) {
    static const char *const names[] = {
        [CAUSE_NONE] = NULL,
        [CAUSE_CORE_CLOCK] = "core-clock",
        [CAUSE_MEMORY_CLOCK] = "memory-clock",
        [CAUSE_POWER_LIMIT] = "power-limit",
        [CAUSE_THERMAL] = "thermal",
        [CAUSE_DRIVER] = "driver",
        [CAUSE_LINK] = "link",
        [CAUSE_SHARED_DEVICE] = "shared-device",
        [CAUSE_METHOD] = "method",
        [CAUSE_UNKNOWN] = "unknown",
    };
    return names[cause];
}

const char *check_state_name(CheckState state) {
    static const char *const names[] = {[CHECK_HEALTHY] = "healthy",
                                        [CHECK_UNKNOWN] = "unknown",
                                        [CHECK_UNSTABLE] = "unstable",
                                        [CHECK_FAULTY] = "faulty"};
    return names[state];
}

const char *gap_kind_name(GapKind kind) {
    static const char *const names[] = {
        [GAP_MISSING] = "missing", [GAP_UNREADABLE] = "unreadable", [GAP_UNJUDGED] = "unjudged"};
    return names[kind];
}
