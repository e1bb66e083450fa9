#include "base/memory.h"
#include "judge/stages.h"
#include <math.h>
#include <stdlib.h>
#include <time.h>

/* A lower power limit is felt only under load, unless it is so near that no threshold would notice. */
#define SAME_POWER_SHARE 0.95

enum { RECENT_RUNS = 50, LEAST_RECURRING_RUNS = 3, RUNS_PER_STRAY = 8 };

/* A machine whose clock was never set dates its runs long before Rafter, or far ahead. */
enum { FIRST_YEAR = 2020, YEARS_AHEAD = 10 };

/* A check says nothing new where the row that it rests on already has a verdict as bad. */
static bool is_said_by_row(const JudgedDevice *device, const RunCheck *check) {
    const JudgedRow *row = device_row(device, check->id);
    return row &&
           (check->state == CHECK_FAULTY ? row->verdict == VERDICT_REGRESSED : !verdict_passes(row->verdict));
}

void add_checks_of_run(Judgement *judgement, JudgedDevice *device, const ObservedRun *run, CheckScope scope) {
    const size_t earlier = device->check_count;
    FOR_EACH (check, run->checks, run->check_count)
        if (check->state > CHECK_HEALTHY && check->scope <= scope && !is_said_by_row(device, check) &&
            !check_find(device->checks, earlier, check->id, check->state))
            device_add_check(judgement, device, *check);
}

ReferenceRuns reference_runs_of(Runs runs, const ObservedRun *now) {
    ReferenceRuns best = {.other_mode = runs.runs[0]->record->device.power_mode, .power_limit_w = NAN};
    for (size_t i = 0; i < runs.count; i++) {
        const ObservedRun *run = runs.runs[i];
        if (!strings_differ(run->record->device.power_mode, now->record->device.power_mode))
            best.other_mode = NULL;
        best.is_whole = best.is_whole || run->record->complete;
        best.is_undisturbed = best.is_undisturbed || !run->is_disturbed;
        best.is_unslowed = best.is_unslowed || !run->may_be_slowed;
        best.power_limit_w = fmax(best.power_limit_w, run->record->device.power_limit_w);
    }
    return best;
}

/* Bursts end before a power limit acts, so only a sustained row that both sides have can show what it costs.
 * The one of a default run must have met the limit, since other loads may draw more. */
static bool lacks_sustained_row(const Judgement *judgement, const JudgedDevice *device) {
    const char *only = judgement->criteria->only;
    if (!id_matches(only, "fp32.fma.sustained") && !id_matches(only, "tensor.bf16.sustained"))
        return false;
    FOR_EACH (row, device->run->rows, device->run->row_count)
        if (has_value(row) && row->is_chosen && measurement_type(row->id).form == FORM_SUSTAINED &&
            (row->power_throttled || row->soak_seconds != BRIEF_SOAK_SECONDS) &&
            (device->history.count == 1 || past_has_value(&device->history, row)))
            return false;
    return true;
}

/* Any other row may be new, as after an upgrade of Rafter. */
static const char *main_row_without_reference(const JudgedDevice *device) {
    static const char *const ids[] = {"dram.read", "fp32.fma"};
    for (size_t i = 0; device->history.count > 1 && !device->run->has_references && i < COUNT_OF(ids); i++) {
        const Observation *row = device->of_kernels ? NULL : run_find_id(device->run, ids[i]);
        if (has_value(row) && row->is_chosen && !past_has_value(&device->history, row))
            return ids[i];
    }
    return NULL;
}

static void add_gaps_in_reference(Judgement *judgement, JudgedDevice *device,
                                  const ReferenceRuns *reference) {
    const double limit_w = device->run->record->device.power_limit_w;
    const char *new_row = main_row_without_reference(device);
    if (new_row)
        device_add_gap(
            judgement, device, "reference", "Measure a baseline that has it, or leave it out with --only.",
            "the baseline lacks %s, and Rafter does not know what this chip should reach", new_row);
    if (reference->other_mode)
        device_add_gap(judgement, device, "power-mode", "Measure both sides in one mode.",
                       "the run is in the power mode %s, and its reference in %s",
                       device->run->record->device.power_mode, reference->other_mode);
    if (!reference->is_whole)
        device_add_gap(judgement, device, "reference", "Measure a whole one.", "the baseline was cut short");
    if (!reference->is_undisturbed)
        device_add_gap(judgement, device, "reference", "Measure it again when nothing else uses the device.",
                       "the runs that it is held against were disturbed, and could hide a loss");
    else if (device->run->may_be_slowed && !reference->is_unslowed)
        device_add_gap(judgement, device, "sharing", "Measure when the device is free.",
                       "other work used the device in this run and in all that it is held against");
    if (!device->of_kernels && limit_w < SAME_POWER_SHARE * reference->power_limit_w &&
        lacks_sustained_row(judgement, device))
        device_add_gap(judgement, device, "power-limit", "Measure both sides with --soak.",
                       "the power limit is %.0f W and not %.0f W, and short bursts do not feel it", limit_w,
                       reference->power_limit_w);
}

const RunCheck *run_hard_fault(const ObservedRun *run) {
    FOR_EACH (check, run->checks, run->check_count)
        if (check->state == CHECK_FAULTY && !check->row)
            return check;
    return NULL;
}

/* Later runs do not excuse it: most do not even test the memory. */
static void add_gap_for_earlier_fault(Judgement *judgement, JudgedDevice *device, const History *history) {
    for (size_t place = history->count - 1; place-- > 0;) {
        const ObservedRun *run = history->runs[place];
        const RunCheck *fault = run_hard_fault(run);
        if (!fault)
            continue;
        device_add_gap(judgement, device, "earlier-fault", "Remove that run once the device is repaired.",
                       "%s failed on %s%s%s: %s", fault->id, run_date(run, place).text,
                       run->path ? ", in " : "", run->path ? run->path : "", fault->evidence);
        return;
    }
}

/* Runs that all lack a date are taken in the order of their paths. */
static void add_gap_for_dates(Judgement *judgement, JudgedDevice *device, History history) {
    struct tm today;
    gmtime_r(&(time_t){time(NULL)}, &today);
    for (size_t i = 0; history.count > 1 && history_newest(&history)->record->created && i < history.count;
         i++) {
        const ObservedRun *run = history.runs[i];
        const char *created = run->record->created;
        const long year = created ? strtol(created, NULL, 10) : 0;
        if (year >= FIRST_YEAR && year <= 1900 + today.tm_year + YEARS_AHEAD)
            continue;
        device_add_gap(judgement, device, "order", "Give it its true `created`, or remove it.",
                       "the order of the runs is unknown, as %s %s%.10s", run->path ? run->path : "one",
                       created ? "is dated " : "has no date", created ? created : "");
        return;
    }
}

/* One run that was cut short, or had a stray row, is noise. */
static void add_gap_for_recurring(Judgement *judgement, JudgedDevice *device) {
    const History *history = &device->history;
    const size_t recent = history->count < RECENT_RUNS ? history->count : RECENT_RUNS;
    size_t cut_short = 0, strays = 0;
    for (size_t i = history->count - recent; i < history->count; i++) {
        cut_short += !history->runs[i]->record->complete;
        strays += history->runs[i]->has_stray_row;
    }
    const size_t most = cut_short > strays ? cut_short : strays;
    if (most >= LEAST_RECURRING_RUNS && most * RUNS_PER_STRAY > recent)
        device_add_gap(judgement, device, "strays",
                       "Find what disturbs the device; once it is mended, start a new folder.",
                       "%zu of the last %zu runs %s", most, recent,
                       most == cut_short ? "were cut short"
                                         : "had a row far behind the runs before and after");
}

void add_gaps(Judgement *judgement, JudgedDevice *device, const History *own,
              const ReferenceRuns *reference) {
    const size_t known = device->check_count;
    if (own)
        add_gap_for_dates(judgement, device, *own);
    if (device->check_count == known) /* its earlier runs are a history too */
        add_gap_for_dates(judgement, device, device_past(device));
    if (own && !run_hard_fault(device->run))
        add_gap_for_earlier_fault(judgement, device, own);
    if (reference)
        add_gaps_in_reference(judgement, device, reference);
    add_gap_for_recurring(judgement, device);
    check_nvlinks_against_past(judgement, device);
}

static void add_names(Map *names, const History *history) {
    for (size_t i = 0; i < history->count; i++)
        FOR_EACH (row, history->runs[i]->rows, history->runs[i]->row_count)
            if (row->status != STATUS_UNSUPPORTED)
                map_intern(names, row->id);
}

bool check_globs(Judgement *judgement, Error *error) {
    const Criteria *criteria = judgement->criteria;
    if (!criteria->only && !criteria->override_count)
        return true;
    ScopedMap names = {0};
    bool of_kernels = false, has_rows = judgement->question == QUESTION_HEALTH;
    FOR_EACH (device, judgement->devices, judgement->device_count) {
        of_kernels = of_kernels || device->of_kernels;
        has_rows = has_rows || device->row_count || device->counts[VERDICT_UNCHANGED];
        add_names(&names, &device->history);
    }
    SCOPED char *unmatched = criteria_unmatched(criteria, &names);
    if (unmatched)
        judgement_add_gap(judgement, GAP_UNJUDGED, unmatched, "--only asks for it, but no run measured it");
    return criteria_check_globs(criteria, &names, of_kernels, error) &&
           (has_rows || !criteria->only ||
            FAIL(error, "--only '%s' matches nothing that was measured; `rafter show` lists the names",
                 criteria->only));
}
