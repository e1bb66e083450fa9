#include "judge/stages.h"
#include "record/revisions.h"
#include <math.h>

/* Other work or an unsteady host may account for any loss but one that leaves less than this. */
#define DISTURBED_SPEED_MIN 0.05

/* Copies of pinned memory differ by a sixth between sound hosts, but by 8% at most on one card in its host.
 */
#define PINNED_LOSS 0.12

/* An H100's clock hops by 15 MHz either way from its rated one, which is under this share of it. */
#define CLOCK_HOP 0.01

static const char *const FOR_MISSING_ROW =
    "A missing row never passes. Measure it, as `rafter check BASE` does, or leave it out with --only.";
static const char *const FOR_MISSING_KERNEL =
    "Kernels are matched by name, so a renamed one is missing under its old name and new under the other.";
static const char *const FOR_MISSING_PROGRAM =
    "Rafter never takes a command from a record. Give the program again, as in `rafter check BASE -- ./app`, "
    "or leave it out with --only '!program.*'.";
static const char *const FOR_FAILED_PROGRAM =
    "The program has no good run to be held against. Make it end with status 0, and measure a new baseline.";
static const char *const FOR_NO_VALUE = "A row that failed or was skipped has no value to compare. Measure "
                                        "it again, or leave it out with --only.";
static const char *const FOR_OTHER_PROBLEM =
    "A kernel that does other work cannot be compared by its time. Give both sides the same problem.";
static const char *const FOR_UNCHECKED_OUTPUT =
    "An unchecked output may be wrong. Run `rafter kernel` with --check, which says what it lacks.";
static const char *const FOR_OTHER_WORK =
    "Some rows are not of the same work on both sides. Measure both alike, or leave them out with --only.";
static const char *const FOR_DISTURBED_RUN =
    "A disturbed run proves no loss. Measure again when nothing else uses the device or its host.";
static const char *const FOR_ONE_PROFILE =
    "One profile per side shows the change but not the noise. For a verdict, place three or more profiles of "
    "the earlier version, and give their folder as BASE.";
static const char *const FOR_NOISY_PROFILES =
    "The earlier profiles vary too much for a verdict on some kernels. Add more of them to BASE, or raise "
    "--threshold.";
static const char *const FOR_SOAK =
    "A soak is one round, and takes its noise from the rounds of the same kernel in the same run. Measure "
    "those too, give a folder of soaked runs as BASE, or set --threshold '*.sustained=N%'.";
static const char *const FOR_NOISE =
    "Some rows are so noisy, or so near their threshold, that more rounds will not settle them. Measure on a "
    "quieter machine, or set --threshold 'ID=N%'.";

static void set_values(JudgedRow *row, double before, double after) {
    row->before = before;
    row->after = after;
    row->change = after / before - 1;
    row->loss = loss_of_change(row->change, lower_is_better(row->unit));
}

double row_speed(const JudgedRow *row, double before, double after) {
    return lower_is_better(row->unit) ? before / after : after / before;
}

static bool has_lost_on_own_link(const JudgedRow *row) {
    if (!(row->loss > PINNED_LOSS) || row->now->is_kernel || !is_one_of(row->id, "link.h2d|link.d2h"))
        return false;
    const DeviceFacts *before = &row->reference->run->record->device, *now = &row->now->run->record->device;
    return now->type == DEVICE_GPU && now->uuid && strings_equal(before->uuid, now->uuid);
}

JudgedRow row_new(Arena *arena, const Criteria *criteria, const Observation *reference,
                  const Observation *now) {
    const Observation *either = now ? now : reference;
    JudgedRow row = {
        .id = either->id,
        .unit = either->unit,
        .verdict = VERDICT_MISSING,
        .now = now,
        .reference = reference,
        .threshold = criteria_threshold(criteria, either->id, either->is_kernel),
        .change_low = NAN,
        .change_high = NAN,
        .clock_change = NAN,
        .work_change = NAN,
        .differences = {.arena = arena},
        .trend = {.settings.arena = arena, .conditions.arena = arena},
    };
    set_values(&row, reference ? reference->estimate.value : NAN, now ? now->estimate.value : NAN);
    if (reference && now && has_lost_on_own_link(&row) && isnan(criteria_given_threshold(criteria, row.id)))
        row.threshold = PINNED_LOSS;
    return row;
}

void row_add_note(Arena *arena, JudgedRow *row, const char *note) {
    row->note = row->note && note ? arena_format(arena, "%s; %s", row->note, note) : note ? note : row->note;
}

void row_doubt(Arena *arena, JudgedRow *row, const char *note, const char *remedy) {
    row->verdict = VERDICT_INCONCLUSIVE;
    row->rounds_to_settle = 0;
    row->remedy = remedy;
    row_add_note(arena, row, note);
}

static const char *status_note(Arena *arena, const char *when, const Observation *row) {
    return row ? arena_format(arena, "%s %s: %s", status_name(row->status), when, row->reason)
               : arena_format(arena, "not measured %s", when);
}

static bool has_status(const Observation *row, Status status) {
    return row && row->status == status;
}

/* A row that lacks a value on one side or both. */
static void judge_by_status(Arena *arena, JudgedRow *row) {
    const Observation *before = row->reference, *now = row->now;
    row->note = has_value(now) ? status_note(arena, "before", before) : status_note(arena, "now", now);
    const bool of_program = is_of_program(now ? now : before);
    if (of_program && !has_value(before) &&
        (has_status(before, STATUS_FAILED) || has_status(now, STATUS_FAILED))) {
        row_doubt(arena, row, has_value(now) ? NULL : status_note(arena, "before", before),
                  FOR_FAILED_PROGRAM);
    } else if (has_value(now) && !has_status(before, STATUS_SKIPPED)) {
        row->verdict = VERDICT_NEW;
    } else if (has_status(now, STATUS_FAILED)) {
        row->verdict = VERDICT_REGRESSED;
        row->cause = likely_cause(NAN, before, now);
    } else if (!has_value(now) && (has_value(before) || has_status(before, STATUS_FAILED))) {
        row->remedy = before->is_kernel    ? FOR_MISSING_KERNEL
                      : of_program && !now ? FOR_MISSING_PROGRAM
                                           : FOR_MISSING_ROW;
    } else {
        row_doubt(arena, row, NULL, FOR_NO_VALUE);
    }
}

/* What changed in the method between the two revisions; NULL if they are the same or unknown. */
static const char *revision_note(Arena *arena, const Observation *before, const Observation *now) {
    if (!islessgreater(before->revision, now->revision))
        return NULL;
    const Observation *later = now->revision > before->revision ? now : before;
    Text note = {0};
    const char *reason;
    for (unsigned revision = 2; (float)revision <= later->revision &&
                                (reason = revision_reason(later->id, revision, &later->run->record->device));
         revision++)
        if ((float)revision > fminf(before->revision, now->revision))
            list_printf(&note, "; ", "revision %u: %s", revision, reason);
    return note.length ? arena_keep(arena, text_take(&note)) : "another release of Rafter changed the method";
}

static bool has_output(const Observation *row, OutputState state) {
    return row && row->point && row->point->output == state;
}

/* However fast it is. */
static void judge_wrong_output(JudgedRow *row) {
    const bool was_right = row->reference && !point_is_wrong(row->reference->point);
    row->verdict = was_right ? VERDICT_REGRESSED : VERDICT_INCONCLUSIVE;
    row->note =
        row->now->point->output == OUTPUT_UNWRITTEN ? "its output is not written" : "its output differs";
}

bool row_is_untestable(Arena *arena, JudgedRow *row) {
    const Observation *before = row->reference, *now = row->now;
    if (now && now->point && point_is_wrong(now->point)) {
        judge_wrong_output(row);
    } else if (!before || !now || !has_value(before) || !has_value(now)) {
        judge_by_status(arena, row);
    } else if (are_comparable(before, now)) {
        return false;
    } else if (now->point && before->point && !are_timed_alike(before->point, now->point)) {
        row->cause = CAUSE_METHOD;
        row_doubt(arena, row, "one side does not give the operator's calls", "Place the older trace again.");
    } else if (now->is_kernel) {
        row->cause = CAUSE_METHOD;
        row_doubt(arena, row, arena_format(arena, "it does %.3g times the work", now->size / before->size),
                  FOR_OTHER_PROBLEM);
    } else if (other_work_of(before, now)) {
        row->cause = CAUSE_METHOD;
        row_doubt(arena, row, other_work_of(before, now), FOR_OTHER_WORK);
    } else {
        row->cause = CAUSE_METHOD;
        row_doubt(arena, row, revision_note(arena, before, now), NULL);
        differences_of_rows(&row->differences, before, now);
    }
    return true;
}

void row_convict(Arena *arena, JudgedRow *row) {
    const ObservedRun *run = row->now->run;
    const bool is_shared = row->cause == CAUSE_SHARED_DEVICE || (run->is_shared && run->is_disturbed);
    row->verdict = VERDICT_REGRESSED;
    row->rounds_to_settle = 0;
    row->remedy = NULL;
    if ((is_shared || run->is_disturbed) && row_speed(row, row->before, row->after) > DISTURBED_SPEED_MIN)
        row_doubt(arena, row,
                  is_shared && !run->is_shared ? "other work used the host"
                  : is_shared                  ? "other work used the device"
                                               : "the run was unsteady",
                  FOR_DISTURBED_RUN);
}

static void say_what_would_settle(JudgedRow *row, const Contrast *contrast) {
    const bool of_kernel = row->now->is_kernel;
    if (of_kernel && row->now->estimate.rounds < 2)
        row->remedy = isnan(row->change_low) ? FOR_ONE_PROFILE : FOR_NOISY_PROFILES;
    else if (!of_kernel && measurement_type(row->id).form == FORM_SUSTAINED)
        row->remedy = FOR_SOAK;
    else if (!(row->rounds_to_settle = rounds_to_settle(contrast)))
        row->remedy = FOR_NOISE;
    if (isnan(row->change_low) && !of_kernel)
        row->note = "one round shows no spread";
}

/* A soak is one round, so nothing averages a hop away. One that ran over the rated clock was lucky by as
 * much, if the new one held that clock. */
static double luck_of(const JudgedRow *row, const Reference *reference) {
    const MeasurementType type = measurement_type(row->id);
    const Observation *before = reference->like, *now = row->now;
    const double rated_hz = now->run->record->device.max_clock_hz;
    if (type.form != FORM_SUSTAINED || type.pace != PACE_CORE_CLOCK || !before ||
        before->estimate.value != reference->expected.value ||
        !(now->clock_hz > (1 - CLOCK_HOP / 2) * rated_hz))
        return 0;
    const double over = before->clock_hz / fmax(rated_hz, now->clock_hz) - 1;
    return over > 0 && over < CLOCK_HOP ? over : 0;
}

void row_test(Arena *arena, JudgedRow *row, const Reference *reference) {
    if (is_program_output(row->now)) {
        test_output(row, reference);
        return;
    }
    Contrast contrast = {reference->expected,    row->now->estimate,   lower_is_better(row->unit),
                         reference->threshold,   reference->row_count, reference->tolerance,
                         luck_of(row, reference)};
    if (isnan(contrast.after.round_variance)) {
        contrast.after.round_variance = reference->lone_variance;
        contrast.after.freedom = contrast.before.freedom;
    }
    const ContrastResult result = test_contrast(&contrast);
    set_values(row, contrast.before.value, contrast.after.value);
    row->reference = reference->like;
    row->threshold = reference->threshold;
    row->verdict = result.verdict;
    row->change_low = result.change_low;
    row->change_high = result.change_high;

    const double speed = row_speed(row, row->before, row->after);
    if (row->verdict != VERDICT_UNCHANGED && fabs(row->loss) > row->threshold &&
        !(row->now->is_kernel && row->verdict == VERDICT_INCONCLUSIVE))
        row->cause = likely_cause(speed, row->reference, row->now);
    if (row->reference)
        split_change(row, speed);
    const unsigned strays =
        large_strays(&contrast.before, row->threshold) + large_strays(&contrast.after, row->threshold);
    if (strays)
        row->note = strays == 1 ? "1 stray round set aside"
                                : arena_format(arena, "%u stray rounds set aside", strays);
    if (row->verdict == VERDICT_REGRESSED)
        row_convict(arena, row);
    else if (row->verdict == VERDICT_INCONCLUSIVE)
        say_what_would_settle(row, &contrast);
    else if (has_output(row->now, OUTPUT_UNCHECKED) && has_output(row->reference, OUTPUT_SAME))
        row_doubt(arena, row, "its output was checked before, and is not now", FOR_UNCHECKED_OUTPUT);
    if (row->reference && row->loss > row->threshold && is_of_program(row->now))
        row_add_note(arena, row, where_time_was_lost(arena, row));
}
