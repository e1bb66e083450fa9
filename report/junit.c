/* JUnit XML, the form in which CI systems take test results. */
#include "base/escape.h"
#include "base/memory.h"
#include "report/verdicts.h"

typedef struct {
    Text cases;
    size_t tests, failures, errors;
} Junit;

/* A regression is a failure. What is missing or inconclusive is an error, since CI passes a skipped test. */
static void add_case(Junit *junit, const char *group, const char *name, Verdict verdict,
                     const char *message) {
    const bool is_failure = verdict == VERDICT_REGRESSED;
    const bool is_error = verdict == VERDICT_MISSING || verdict == VERDICT_INCONCLUSIVE;
    junit->tests++;
    junit->failures += is_failure;
    junit->errors += is_error;

    ADD_MARKUP(&junit->cases, "    <testcase classname=\"$\" name=\"$\">", group, name);
    const char *element = is_failure ? "failure" : "error";
    if (is_failure || is_error)
        ADD_MARKUP(&junit->cases, "<$ type=\"$\" message=\"$\">$</$></testcase>\n", element,
                   verdict_name(verdict), message, message, element);
    else
        ADD_MARKUP(&junit->cases, "<system-out>$</system-out></testcase>\n", message);
}

/* A test for each row and each check. A fleet keeps no rows that passed, so there a device that passed is
 * one. */
static void add_device(Junit *junit, Arena *arena, const Judgement *judgement, const JudgedDevice *device) {
    const bool of_fleet = judgement->question == QUESTION_FLEET;
    const char *group = of_fleet                      ? run_host(device->run)
                        : judgement->device_count > 1 ? device_words(arena, judgement, device)
                                                      : device->run->record->device.name;
    const char *prefix = of_fleet ? arena_format(arena, "%s ", device->identity) : "";
    FOR_EACH (row, device->rows, device->row_count) {
        ScopedText message = {0};
        text_printf(&message, "%s: %s -> %s", verdict_words(row).text, quantity(row->before, row->unit).text,
                    quantity(row->after, row->unit).text);
        list_add(&message, " ", "(", signed_percent(row->change).text, ")");
        (judgement->question == QUESTION_TREND ? explain_trend_row : explain_row)(&message, row);
        add_case(junit, group, arena_format(arena, "%s%s", prefix, row->id), row->verdict, message.data);
    }
    FOR_EACH (check, device->checks, device->check_count)
        if (check->state >= CHECK_HEALTHY)
            add_case(junit, group, arena_format(arena, "%s%s", prefix, check->id),
                     check->state == CHECK_FAULTY ? VERDICT_REGRESSED
                     : check_is_gap(check)        ? VERDICT_INCONCLUSIVE
                                                  : VERDICT_UNCHANGED,
                     check->evidence);
    if (of_fleet && verdict_passes(device->verdict))
        add_case(junit, group, device->identity, VERDICT_UNCHANGED, device->run->record->device.name);
}

char *judgement_to_junit(const Judgement *judgement) {
    static const char *const commands[] = {[QUESTION_COMPARE] = "compare",
                                           [QUESTION_TREND] = "trend",
                                           [QUESTION_FLEET] = "fleet",
                                           [QUESTION_HEALTH] = "health"};
    ScopedArena arena = {0};
    Junit junit = {0};
    for (size_t i = 0; i < judgement->device_count; i++)
        add_device(&junit, &arena, judgement, &judgement->devices[i]);
    FOR_EACH (gap, judgement->gaps, judgement->gap_count)
        add_case(&junit, gap_kind_name(gap->kind), gap->subject,
                 gap->kind == GAP_MISSING ? VERDICT_MISSING : VERDICT_INCONCLUSIVE, gap->reason);
    return string_format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite "
                         "name=\"rafter %s\" tests=\"%zu\" "
                         "failures=\"%zu\" errors=\"%zu\" skipped=\"0\">\n%s  </testsuite>\n</testsuites>\n",
                         commands[judgement->question], junit.tests, junit.failures, junit.errors,
                         (char *)arena_keep(&arena, text_take(&junit.cases)));
}
