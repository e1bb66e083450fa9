/* `health`: each device's newest run against a known-good board, or against what Rafter knows of its model.
 */
#include "base/memory.h"
#include "judge/inspection/inspection.h"
#include <stdlib.h>
#include <string.h>

/* The user vouches for how it is wired and set, which Rafter cannot know; not for a fault that Rafter can
 * see. */
static bool is_fit_to_trust(const ObservedRun *run) {
    bool is_fit = run->record->complete && !run->record->source && !run->is_disturbed;
    for (size_t i = 0; i < run->check_count; i++)
        is_fit = is_fit && run->checks[i].state != CHECK_FAULTY;
    return is_fit;
}

static size_t count_on_host(const Results *results, const char *host) {
    size_t count = 0;
    for (size_t i = 0; i < results->device_count; i++)
        count += strings_equal(run_host(history_newest(&results->devices[i])), host);
    return count;
}

/* The device's own newest run in the baseline; else the board in the same slot, which has the same wiring;
 * else any of its model. No run vouches for itself. */
static ObservedRun *known_good_for(const Results *baseline, const ObservedRun *now) {
    const Record *record = now->record;
    ObservedRun *best = NULL;
    int best_rank = 0;
    FOR_EACH (device, baseline->devices, baseline->device_count) {
        for (size_t i = 0; i < device->count; i++) {
            const Record *other = device->runs[i]->record;
            const int rank = 4 * is_fit_to_trust(device->runs[i]) +
                             2 * records_are_of_one_device(other, record) +
                             strings_equal(other->device.pci, record->device.pci);
            if (rank >= best_rank && is_same_model(&other->device, &record->device) &&
                !runs_are_copies(device->runs[i], now)) {
                best = device->runs[i];
                best_rank = rank;
            }
        }
    }
    return best;
}

/* A device is held against its own past as in `compare`, which is stricter than what holds between boards. */
static void hold_against_own_past(Judgement *judgement, ObservedRun *run, History history) {
    FOR_EACH (check, run->checks, run->check_count) {
        const Observation *now = run_find_id(run, check->id);
        if (!has_value(now) || check->state == CHECK_NOT_MADE || check->state == CHECK_FAULTY ||
            !past_has_row(&history, now))
            continue;
        const JudgedRow row = row_against_past(judgement, &history, now);
        if (verdict_passes(row.verdict) || row.cause == CAUSE_METHOD)
            continue;
        check->state = row.verdict == VERDICT_REGRESSED ? CHECK_FAULTY : CHECK_UNSTABLE;
        const char *limit = row.verdict == VERDICT_REGRESSED
                                ? "its threshold is"
                                : "the rounds neither prove nor rule out a loss of";
        check->evidence = arena_format(&judgement->arena, "%s is %+.1f%% from its own earlier %s; %s %g%%",
                                       quantity(row.after, row.unit).text, 100 * row.change,
                                       quantity(row.before, row.unit).text, limit, 100 * row.threshold);
        check->advice = "rafter compare gives the likely cause, and what would settle a doubt.";
    }
}

static bool holds_copy(const Results *baseline, const ObservedRun *run) {
    const History *own = results_find(baseline, run->record, false);
    return own && runs_are_copies(history_newest(own), run);
}

/* One device while it is judged. */
typedef struct {
    const History *own; /* NULL for a lone record */
    const ObservedRun *plain;
    ObservedRun *known_good; /* whether or not it is fit to trust */
    History history;         /* which ends with its run, inspected in full */
} Subject;

static Subject inspect_subject(Judgement *judgement, const ObservedRun *plain, const Results *baseline,
                               const History *own) {
    Arena *arena = &judgement->arena;
    const Record *record = plain->record;
    ObservedRun *known_good = baseline ? known_good_for(baseline, plain) : NULL;
    const bool is_fit = known_good && is_fit_to_trust(known_good);
    ObservedRun *run =
        run_inspected_in_full(arena, record, judgement->criteria, is_fit ? known_good : NULL, plain->node);
    /* One round cannot meet the thresholds of `compare`, so a quick check has the margins between boards. */
    const bool has_past =
        is_fit && !is_quick_check(record) && records_are_of_one_device(known_good->record, record);
    const History history = past_of(arena, has_past ? results_find(baseline, record, false) : NULL, run);
    if (has_past)
        hold_against_own_past(judgement, run, history);
    return (Subject){own, plain, known_good, history};
}

/* The slots in which the known-good node has a device, and this host has none. */
static const char *empty_slots(Arena *arena, const Results *node, const ObservedRun *run,
                               const Results *baseline, const ObservedRun *known_good) {
    Text slots = {0};
    for (size_t i = 0; i < baseline->device_count; i++) {
        const ObservedRun *good = history_newest(&baseline->devices[i]);
        bool is_empty = good->record->device.pci && strings_equal(run_host(good), run_host(known_good));
        for (size_t j = 0; is_empty && j < node->device_count; j++) {
            const ObservedRun *own = history_newest(&node->devices[j]);
            is_empty = !strings_equal(run_host(own), run_host(run)) ||
                       !strings_equal(own->record->device.pci, good->record->device.pci);
        }
        if (is_empty)
            text_printf(&slots, "%s %s", slots.length ? "," : "; none is at", good->record->device.pci);
    }
    return arena_keep(arena, text_take(&slots));
}

/* `node` is the folder of results that it is among, or NULL. */
static void add_device(Judgement *judgement, const Subject *subject, const Results *baseline,
                       const Results *node) {
    Arena *arena = &judgement->arena;
    const History history = subject->history;
    const ObservedRun *run = history_newest(&history), *plain = subject->plain;
    ObservedRun *known_good = subject->known_good;
    const bool is_fit = run->known_good;
    JudgedDevice *device = judgement_add_device(judgement, history);
    FOR_EACH (check, run->checks, run->check_count) {
        device_add_check(judgement, device, *check);
        device->counts[VERDICT_UNCHANGED] +=
            check->state == CHECK_HEALTHY &&
            (run_find_id(run, check->id) || id_matches("pcie,peers", check->id));
    }
    if (baseline && !is_fit && (known_good || !holds_copy(baseline, plain)))
        device_add_gap(judgement, device, "reference",
                       "Give a whole, undisturbed run of a sound board of this model.",
                       known_good ? "the baseline's run is cut short, disturbed or faulty"
                                  : "the baseline has no board of this model, back end and power mode");
    const size_t has = node ? count_on_host(node, run_host(run)) : 0;
    const size_t should_have = node && known_good ? count_on_host(baseline, run_host(known_good)) : 0;
    if (has < should_have)
        device_add_gap(judgement, device, "devices", "Look for the others with nvidia-smi and dmesg.",
                       "its host has results of %zu device%s, and the known-good node of %zu%s", has,
                       plural(has), should_have, empty_slots(arena, node, run, baseline, known_good));
    const ReferenceRuns reference =
        is_fit ? reference_runs_of((Runs){&known_good, 1}, run) : (ReferenceRuns){0};
    add_gaps(judgement, device, subject->own, is_fit ? &reference : NULL);
}

/* A node's devices go by their ids, whatever their folders are called. Others keep their order, before them.
 */
static int by_node_and_id(const void *left, const void *right) {
    const Subject *a = left, *b = right;
    int order = ORDER(!!a->plain->node, !!b->plain->node);
    if (a->plain->node && b->plain->node) {
        order = strcmp(run_host(a->plain), run_host(b->plain));
        order = order ? order : strverscmp(a->plain->record->device.id, b->plain->record->device.id);
    }
    return order ? order : ORDER(a->own, b->own);
}

Judgement *judge_health(const Results *results, const Results *baseline, const Criteria *criteria,
                        Error *error) {
    Judgement *judgement = judgement_new(QUESTION_HEALTH, criteria);
    judgement->is_of_node = results->is_folder;
    add_absent_devices(judgement, results);
    const size_t count = results->device_count;
    SCOPED Subject *subjects = allocate(count, sizeof *subjects);
    Runs runs = {0};
    for (size_t i = 0; i < count; i++) {
        subjects[i] =
            inspect_subject(judgement, history_newest(&results->devices[i]), baseline, &results->devices[i]);
        runs_add(&judgement->arena, &runs, history_newest(&subjects[i].history));
    }
    inspect_nodes(&judgement->arena, &runs, criteria, true);
    SORT(subjects, count, by_node_and_id);
    for (size_t i = 0; i < count; i++)
        add_device(judgement, &subjects[i], baseline, results->is_folder ? results : NULL);
    const bool ok = check_globs(judgement, error);
    /* Health's JSON has no list of gaps, so they are copied into each device's checks. */
    FOR_EACH (gap, judgement->gaps, judgement->gap_count)
        for (size_t j = judgement->absent_count; j < judgement->device_count; j++)
            device_add_gap(judgement, &judgement->devices[j], gap->subject,
                           "Measure it, or leave it out of --only.", "%s", gap->reason);
    judgement->gap_count = 0;
    return judgement_conclude(judgement, ok);
}

Judgement *judge_record_health(const Record *record) {
    static const Criteria all = {0};
    Judgement *judgement = judgement_new(QUESTION_HEALTH, &all);
    Arena *arena = &judgement->arena;
    const History history = past_of(arena, NULL, run_inspected_in_full(arena, record, &all, NULL, NULL));
    inspect_nodes(arena, &history, &all, true);
    add_device(judgement, &(Subject){.history = history}, NULL, NULL);
    return judgement_conclude(judgement, true);
}

char *health_roof_warning(const Record *record) {
    ScopedArena arena = {0};
    const ObservedRun *run = run_inspected_in_full(&arena, record, &(Criteria){0}, NULL, NULL);
    const RunCheck *first = NULL;
    FOR_EACH (check, run->checks, run->check_count)
        if (check->spoils_roofs && (!first || strings_equal(check->id, "sharing")))
            first = check;
    return first ? string_format("do not trust these roofs (%s: %s)", first->id, first->evidence) : NULL;
}
