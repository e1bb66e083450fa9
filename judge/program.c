/* What the rows of a user's program need beyond any other row: its output is the same or is not, and a loss
 * of time lies somewhere. */
#include "base/memory.h"
#include "judge/stages.h"
#include <math.h>
#include <string.h>

#define LEAST_NAMED_SHARE 0.1 /* of the time that was lost */
enum { NAME_COLUMNS = 60 };

static const char *const FOR_VARYING_OUTPUT =
    "The program's output differs between the baseline's own rounds, so only its exit status is compared. To "
    "gate on the output too, filter out what varies, such as times.";
static const char *const FOR_OTHER_OUTPUT =
    "If the program's output rightly differs, as where it names the date, the host or the driver, filter "
    "that out, or give --only '!program.output'.";

static const ProgramFacts *facts_of(const Observation *row) {
    static const ProgramFacts unknown = {.exit_status = NAN, .transfer_seconds = NAN};
    return row->run->record->program ? row->run->record->program : &unknown;
}

bool is_of_program(const Observation *row) {
    return !row->is_kernel && string_starts_with(row->id, PROGRAM_PREFIX);
}

bool is_program_output(const Observation *row) {
    return !row->is_kernel && strcmp(row->id, PROGRAM_OUTPUT) == 0;
}

bool outputs_differ(const Observation *a, const Observation *b) {
    if (!is_program_output(a))
        return false;
    const char *one = facts_of(a)->output_digest, *other = facts_of(b)->output_digest;
    return !one != !other || strings_differ(one, other);
}

/* The oldest run is the reference, so that a wrong output never becomes the norm by lasting. */
Reference reference_of_outputs(const TrendPoint *points, size_t count) {
    const Observation *now = points[count - 1].observation;
    return (Reference){.like = points[0].observation,
                       .is_disputed = count > 2 && facts_of(now)->output_digest &&
                                      outputs_differ(points[0].observation, points[1].observation) &&
                                      outputs_differ(points[count - 2].observation, now)};
}

/* A run whose program failed has no value, so both sides here ended with status 0. */
void test_output(JudgedRow *row, const Reference *reference) {
    row->reference = reference->like;
    row->verdict = VERDICT_UNCHANGED;
    if (!facts_of(reference->like)->output_digest) {
        row->note = "not compared, as it differs between the baseline's own rounds";
        row->remedy = FOR_VARYING_OUTPUT;
    } else if (outputs_differ(reference->like, row->now) && reference->is_disputed) {
        row->verdict = VERDICT_INCONCLUSIVE;
        row->note = "the runs that it is held against do not agree on the output";
        row->remedy = FOR_OTHER_OUTPUT;
    } else if (outputs_differ(reference->like, row->now)) {
        row->verdict = VERDICT_REGRESSED;
        row->cause = likely_cause(NAN, reference->like, row->now);
        row->note = facts_of(row->now)->output_digest ? "its output differs"
                                                      : "its output now differs from round to round";
        row->remedy = FOR_OTHER_OUTPUT;
    }
}

static double seconds_of_row(const Observation *side, const char *id) {
    const Observation *row = run_find_id(side->run, id);
    return has_value(row) ? row->estimate.value : NAN;
}

static double seconds_of_kernel(const ProgramFacts *facts, const char *name) {
    FOR_EACH (kernel, facts->kernels, facts->kernel_count)
        if (strings_equal(kernel->name, name))
            return kernel->seconds;
    return 0;
}

static void name_worst_kernel(Text *note, const ProgramFacts *before, const ProgramFacts *after) {
    const ProgramKernel *worst = NULL;
    double most = 0;
    FOR_EACH (kernel, after->kernels, after->kernel_count) {
        const double lost = kernel->seconds - seconds_of_kernel(before, kernel->name);
        if (lost > most) {
            most = lost;
            worst = kernel;
        }
    }
    SCOPED char *name = worst ? utf8_shorten(worst->name, NAME_COLUMNS) : NULL;
    if (name)
        text_printf(note, " (%s in %s)", quantity(most, "s").text, name);
}

/* The host's part is what kernels and transfers leave of the wall time. */
const char *where_time_was_lost(Arena *arena, const JudgedRow *row) {
    const ProgramFacts *before = facts_of(row->reference), *after = facts_of(row->now);
    const double lost = row->now->estimate.value - row->reference->estimate.value;
    const double in_kernels =
        seconds_of_row(row->now, PROGRAM_KERNELS) - seconds_of_row(row->reference, PROGRAM_KERNELS);
    const double in_transfers =
        strcmp(row->id, PROGRAM_KERNELS) == 0 ? 0 : after->transfer_seconds - before->transfer_seconds;
    const double parts[] = {in_kernels, in_transfers, lost - in_kernels - in_transfers};
    static const char *const places[] = {"in kernels", "in transfers", "on the host"};
    Text note = {0};
    for (size_t i = 0; lost > 0 && i < COUNT_OF(parts); i++) {
        if (!(parts[i] > LEAST_NAMED_SHARE * lost))
            continue;
        text_printf(&note, "%s%s %s", note.length ? ", " : "lost ", quantity(parts[i], "s").text, places[i]);
        if (i == 0)
            name_worst_kernel(&note, before, after);
    }
    return note.length ? arena_keep(arena, text_take(&note)) : NULL;
}
