/* The report of a judgement. Of several devices, it lists each one's verdict, and then tells of them, worst
 * first.
 */
#include "report/verdicts.h"

static void add_device(Report *report, const Judgement *judgement, const JudgedDevice *device,
                       bool all_rows) {
    if (judgement->question == QUESTION_HEALTH)
        add_device_health(report, device, judgement->device_count > 1);
    else
        (judgement->question == QUESTION_TREND ? add_trend : add_comparison)(report, device, all_rows);
}

/* A device's blocks go under its name, with their sections as headings. */
static void add_one_of_several(Report *report, const Judgement *judgement, size_t index, bool all_rows,
                               Table *summary) {
    const JudgedDevice *device = &judgement->devices[index];
    const char *name = device_words(&report->arena, judgement, device);
    const bool is_told = all_rows || !verdict_passes(device->verdict);
    report_section(report, report_format(report, "device-%zu", index + 1), name,
                   is_told ? EVERYWHERE : ON_PAGE)
        ->kind = is_told || judgement->question != QUESTION_HEALTH ? BLOCK_SECTION : BLOCK_FOLDED;
    const size_t first = report->block_count;
    add_device(report, judgement, device, all_rows);
    FOR_EACH (each, report->blocks + first, report->block_count - first) {
        Block *block = *each;
        if (block->kind == BLOCK_SECTION)
            block->kind = BLOCK_HEADING;
        if (!is_told && block->kind != BLOCK_WARNING) {
            block->text = block->medium == ON_TERMINAL ? NULL : block->text;
            block->medium = ON_PAGE;
        }
    }
    const Fact verdict = judgement->question == QUESTION_HEALTH ? health_fact(report, device)
                                                                : verdict_fact(report, judgement, device);
    table_row(summary, "Device", 0, name);
    table_text(summary, "Serial number", COLUMN_ON_PAGE | COLUMN_OPTIONAL,
               device->run->record->device.serial);
    table_text(summary, "Verdict", COLUMN_TAG,
               device->verdict == VERDICT_UNCHANGED && judgement->question != QUESTION_HEALTH ? "passed"
                                                                                              : verdict.value)
        ->style = verdict.style;
    table_text(summary, "Notes", COLUMN_NOTES, verdict.detail);
}

static const char *node_words(Report *report, const ObservedRun *run) {
    Text line = {0};
    text_printf(&line, "%zu device%s on %s, measured %s", run->node->count, plural(run->node->count),
                run_host(run), run->record->node->at_once ? "at once" : "in turn");
    list_add(&line, ", ", "driver ", run->record->device.driver, "");
    list_add(&line, ", ", "", run->record->created, "");
    return report_take(report, &line);
}

/* The first, by verdict, of those in the worst health. */
static const JudgedDevice *least_healthy(const Judgement *judgement) {
    const JudgedDevice *worst = judgement->devices;
    FOR_EACH (device, judgement->devices, judgement->device_count)
        if (device->health == worst->health ? device->verdict < worst->verdict
                                            : device->health > worst->health)
            worst = device;
    return worst;
}

static Fact health_of_all(Report *report, const Judgement *judgement) {
    const JudgedDevice *worst = least_healthy(judgement);
    Fact verdict = health_fact(report, worst);
    if (judgement->device_count == 1)
        return verdict;
    size_t as_bad = 0;
    FOR_EACH (device, judgement->devices, judgement->device_count)
        as_bad += device->health == worst->health;
    Text detail = {0};
    if (worst->health == CHECK_HEALTHY)
        text_printf(&detail, "all %zu devices", judgement->device_count);
    else
        text_printf(&detail, "%s, %s", device_words(&report->arena, judgement, worst), verdict.detail);
    if (as_bad > 1 && worst->health != CHECK_HEALTHY)
        text_printf(&detail, "; %zu devices in all are %s", as_bad, verdict.value);
    verdict.detail = report_take(report, &detail);
    return verdict;
}

static void add_several(Report *report, const Judgement *judgement, bool all_rows) {
    Table *summary = report_table(report);
    if (judgement->question == QUESTION_HEALTH)
        add_nodes(report, judgement);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        for (size_t i = 0; i < judgement->device_count; i++)
            if (judgement->devices[i].verdict == verdict)
                add_one_of_several(report, judgement, i, all_rows, summary);
    const size_t count = judgement->device_count - judgement->absent_count;
    const JudgedDevice *worst = least_healthy(judgement),
                       *present = &judgement->devices[judgement->absent_count];
    const ObservedRun *run = (worst < present ? present : worst)->run;
    report->title = run->record->device.name;
    report->subtitle =
        judgement->question == QUESTION_HEALTH && run->node && run->node->count == count
            ? node_words(report, run)
            : report_format(report, "%zu %s%s, each judged by itself", count,
                            are_modes_of_one(judgement) ? "power mode" : "device", plural(count));
}

Report *report_of_judgement(const Judgement *judgement, bool all_rows) {
    static const char *const kinds[] = {[QUESTION_COMPARE] = "comparison",
                                        [QUESTION_TREND] = "trend",
                                        [QUESTION_FLEET] = "fleet",
                                        [QUESTION_HEALTH] = "health"};
    Report *report = report_new(kinds[judgement->question]);
    if (judgement->question == QUESTION_FLEET) {
        add_fleet(report, judgement);
        return report;
    }
    for (size_t i = 0; i < judgement->gap_count; i++)
        report_note(report, STYLE_WARN, "%s", gap_sentence(&report->arena, &judgement->gaps[i]));
    if (judgement->device_count > 1)
        add_several(report, judgement, all_rows);
    else
        add_device(report, judgement, judgement->devices, all_rows);
    report->verdict = judgement->question == QUESTION_HEALTH ? health_of_all(report, judgement)
                                                             : verdict_fact(report, judgement, NULL);
    return report;
}

void add_node_health(Report *report, const Record *const *records, size_t count) {
    static const Criteria all = {0};
    Results results = {0};
    Error unused;
    if (count < 2 || !records[0]->node)
        return;
    results_of(&results, (Record *const *)records, count, &all);
    Judgement *judgement = judge_health(&results, NULL, &all, &unused);
    add_nodes(report, judgement);
    const NodeRuns *node = history_newest(results.devices)->node;
    if (node && node->count == count) {
        report->verdict = health_of_all(report, judgement);
        report->verdict.value = report_format(report, "node %s", report->verdict.value);
    }
    judgement_free(judgement);
    arena_free(&results.arena);
}
