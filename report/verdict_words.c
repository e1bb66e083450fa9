/* The words that the printers of every judgement share. */
#include "report/verdicts.h"
#include <stdio.h>

Style verdict_style(Verdict verdict) {
    static const Style styles[VERDICT_COUNT] = {
        [VERDICT_REGRESSED] = STYLE_BAD, [VERDICT_MISSING] = STYLE_WARN, [VERDICT_INCONCLUSIVE] = STYLE_WARN,
        [VERDICT_IMPROVED] = STYLE_GOOD, [VERDICT_NEW] = STYLE_PLAIN,    [VERDICT_UNCHANGED] = STYLE_DIM,
    };
    return styles[verdict];
}

Quantity verdict_words(const JudgedRow *row) {
    Quantity words;
    if (row->verdict == VERDICT_UNCHANGED && row->loss > 0)
        (void)snprintf(words.text, sizeof words.text, "within %g%%", 100 * row->threshold);
    else
        (void)snprintf(words.text, sizeof words.text, "%s",
                       row->verdict == VERDICT_UNCHANGED ? "no loss" : verdict_name(row->verdict));
    return words;
}

const char *cause_words(Cause cause) {
    return cause == CAUSE_UNKNOWN ? "cause unknown" : cause_name(cause);
}

bool are_modes_of_one(const Judgement *judgement) {
    for (size_t i = 1; i < judgement->device_count; i++)
        if (!records_are_of_one_device(judgement->devices[0].run->record, judgement->devices[i].run->record))
            return false;
    return true;
}

const char *device_words(Arena *arena, const Judgement *judgement, const JudgedDevice *device) {
    const DeviceFacts *facts = &device->run->record->device;
    bool has_other_modes = false, has_other_hosts = false;
    FOR_EACH (other, judgement->devices, judgement->device_count) {
        has_other_modes =
            has_other_modes || strings_differ(other->run->record->device.power_mode, facts->power_mode);
        has_other_hosts =
            has_other_hosts || strings_differ(other->run->record->host.name, device->run->record->host.name);
    }
    Text words = {0};
    text_add(&words, facts->id ? facts->id : facts->name);
    list_add(&words, " ", "(",
             are_modes_of_one(judgement) || device < judgement->devices + judgement->absent_count
                 ? NULL
                 : device->identity,
             ")");
    list_add(&words, " on ", "", has_other_hosts ? device->run->record->host.name : NULL, "");
    list_add(&words, " in ", "", has_other_modes ? facts->power_mode : NULL, "");
    return arena_keep(arena, text_take(&words));
}

/* The evidence of a row's own check does not name the row. */
const char *check_clause(Arena *arena, const RunCheck *check) {
    return strings_equal(check->id, check->row) ? arena_format(arena, "%s: %s", check->id, check->evidence)
                                                : check->evidence;
}

const char *check_sentences(Arena *arena, const RunCheck *check) {
    return arena_format(arena, "Not settled: %s. %s", check_clause(arena, check), check->advice);
}

const char *gap_sentence(Arena *arena, const Gap *gap) {
    return arena_format(arena, "%s: %s.", gap->subject, gap->reason);
}

static void add_counts(Text *list, const size_t counts[VERDICT_COUNT]) {
    for (Verdict each = 0; each < VERDICT_COUNT; each++)
        if (counts[each])
            list_printf(list, ", ", "%zu %s", counts[each],
                        each == VERDICT_UNCHANGED ? "passed" : verdict_name(each));
}

static void add_device_detail(Text *list, Arena *arena, const JudgedDevice *device) {
    add_counts(list, device->counts);
    size_t faults = 0;
    for (; faults < device->check_count && device->checks[faults].state == CHECK_FAULTY; faults++)
        if (faults < 4)
            list_add(list, faults ? ", " : SEPARATOR, faults ? "" : "fault: ", device->checks[faults].id, "");
    if (faults > 4)
        text_printf(list, " and %zu more", faults - 4);
    if (device->verdict == VERDICT_INCONCLUSIVE && device->check_count)
        list_add(list, SEPARATOR, "", check_clause(arena, device->checks), "");
}

Fact verdict_fact(Report *report, const Judgement *judgement, const JudgedDevice *device) {
    const Verdict verdict = device ? device->verdict : judgement->verdict;
    Text list = {0};
    if (device || judgement->device_count == 1) {
        add_device_detail(&list, &report->arena, device ? device : judgement->devices);
    } else {
        size_t counts[VERDICT_COUNT] = {0};
        for (size_t i = 0; i < judgement->device_count; i++)
            counts[judgement->devices[i].verdict]++;
        add_counts(&list, counts);
        if (!verdict_passes(judgement_worst_device(judgement)->verdict))
            list_add(&list, SEPARATOR, "the worst is ",
                     device_words(&report->arena, judgement, judgement_worst_device(judgement)), "");
    }
    if (!device && judgement->gap_count)
        list_printf(&list, SEPARATOR, "%s: %s", judgement->gaps[0].subject, judgement->gaps[0].reason);
    return (Fact){.value =
                      verdict == VERDICT_UNCHANGED ? "no loss over the thresholds" : verdict_name(verdict),
                  .detail = report_take(report, &list),
                  .style = verdict == VERDICT_UNCHANGED ? STYLE_GOOD : verdict_style(verdict)};
}

void add_device_notes(Report *report, const JudgedDevice *device, const char *first_name,
                      const ObservedRun *first, const char *last_name) {
    enum { CHECKS_MOST = 6 };
    report_warning(report, first_name, arena_keep(&report->arena, health_roof_warning(first->record)));
    report_warning(report, last_name, arena_keep(&report->arena, health_roof_warning(device->run->record)));
    for (size_t i = 0; i < device->check_count && i < CHECKS_MOST; i++) {
        const RunCheck *check = &device->checks[i];
        if (check->state == CHECK_FAULTY)
            report_note(report, STYLE_BAD, "Fault in the newest run (%s): %s. %s", check->id, check->evidence,
                        check->advice);
        else
            report_note(report, STYLE_WARN, "%s", check_sentences(&report->arena, check));
    }
    if (device->check_count > CHECKS_MOST)
        report_note(report, STYLE_DIM, "and %zu more; rafter health lists them all.",
                    device->check_count - CHECKS_MOST);
    for (size_t i = 0; i < device->advice_count; i++)
        report_note(report, STYLE_WARN, "%s", device->advice[i]);
}
