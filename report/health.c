/* The report of a device's health: each check with its evidence, and what to try. */
#include "report/verdicts.h"

static const Style styles[] = {[CHECK_HEALTHY] = STYLE_GOOD,
                               [CHECK_UNKNOWN] = STYLE_WARN,
                               [CHECK_UNSTABLE] = STYLE_WARN,
                               [CHECK_FAULTY] = STYLE_BAD};

enum { IDS_MAX = 4, RUN_ROWS_MAX = 6 };

/* The first `most` checks, of those from `worst` down to `best`. */
static void add_checks(Report *report, const JudgedDevice *device, CheckState worst, CheckState best,
                       size_t most) {
    Table *table = report_table(report);
    for (size_t i = 0; i < device->check_count && i < most && device->checks[i].state >= best; i++) {
        const RunCheck *check = &device->checks[i];
        if (check->state > worst)
            continue;
        table_row(table, "Check", COLUMN_NAME, check->id);
        table_text(table, "Verdict", COLUMN_TAG,
                   check->state == CHECK_HEALTHY ? "ok" : check_state_name(check->state))
            ->style = styles[check->state];
        table_text(table, "Evidence", COLUMN_NOTES, check->evidence);
    }
}

/* Each piece of advice, or each reason for not checking, once, after the ids that it holds for. */
static void add_remarks(Report *report, const JudgedDevice *device, CheckState state) {
    typedef struct {
        Text text;
        size_t count;
    } Ids;
    ScopedMap remarks = {0};
    FOR_EACH (check, device->checks, device->check_count) {
        if (check->state != state)
            continue;
        Ids *ids = map_obtain_named(&remarks, check->advice ? check->advice : check->evidence, sizeof *ids);
        if (ids->count++ < IDS_MAX || state == CHECK_NOT_MADE)
            text_add_item(&ids->text, check->id);
    }
    FOR_EACH (remark, remarks.entries, remarks.count) {
        Ids *ids = remark->value;
        if (ids->count > IDS_MAX && state != CHECK_NOT_MADE)
            text_printf(&ids->text, " and %zu more", ids->count - IDS_MAX);
        if (state == CHECK_NOT_MADE)
            report_note(report, STYLE_DIM, "Not checked: %s (%s).", ids->text.data, remark->name);
        else if (state == CHECK_ALLOWANCE)
            report_note(report, STYLE_PLAIN, "Allowed for: %s.", remark->name);
        else
            report_note(report, STYLE_PLAIN, "To try (%s): %s", ids->text.data, remark->name);
        text_free(&ids->text);
    }
}

static void add_everything(Report *report, const JudgedDevice *device) {
    static const CheckState order[] = {CHECK_ALLOWANCE, CHECK_NOT_MADE, CHECK_FAULTY, CHECK_UNSTABLE,
                                       CHECK_UNKNOWN};
    add_checks(report, device, CHECK_FAULTY, CHECK_HEALTHY, SIZE_MAX);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        add_remarks(report, device, order[i]);
}

/* Among several devices, what passed must not bury the next one's fault. */
static void add_failures_first(Report *report, const JudgedDevice *device) {
    add_checks(report, device, CHECK_FAULTY, CHECK_UNKNOWN, SIZE_MAX);
    for (CheckState state = CHECK_FAULTY; state > CHECK_HEALTHY; state--)
        add_remarks(report, device, state);
    add_remarks(report, device, CHECK_ALLOWANCE);
    report_section(report, NULL, "Its other checks", ON_PAGE)->kind = BLOCK_FOLDED;
    add_checks(report, device, CHECK_HEALTHY, CHECK_HEALTHY, SIZE_MAX);
    add_remarks(report, device, CHECK_NOT_MADE);
}

Fact health_fact(Report *report, const JudgedDevice *device) {
    size_t counts[CHECK_FAULTY + 1] = {0};
    for (size_t i = 0; i < device->check_count; i++)
        counts[device->checks[i].state]++;
    const size_t failed = counts[CHECK_FAULTY] + counts[CHECK_UNSTABLE];
    Text detail = {0};
    if (device->health == CHECK_HEALTHY)
        text_printf(&detail, "%zu check%s passed", counts[CHECK_HEALTHY], plural(counts[CHECK_HEALTHY]));
    else
        text_printf(&detail, "%s: %s", device->checks[0].id, device->checks[0].evidence);
    if (failed > 1)
        text_printf(&detail, "; %zu more check%s failed", failed - 1, plural(failed - 1));
    if (device->health == CHECK_HEALTHY && counts[CHECK_NOT_MADE])
        text_printf(&detail, "; %zu not checked", counts[CHECK_NOT_MADE]);
    FOR_EACH (check, device->checks, device->check_count)
        list_add(&detail, SEPARATOR, "", check->state == CHECK_ALLOWANCE ? check->evidence : NULL, "");
    return (Fact){NULL, check_state_name(device->health), report_take(report, &detail),
                  styles[device->health]};
}

void add_device_health(Report *report, const JudgedDevice *device, bool is_of_several) {
    const Record *record = device->run->record;
    Text line = {0};
    list_add(&line, ", ", "", record->device.id, "");
    list_add(&line, ", ", "PCI ", record->device.pci, "");
    list_add(&line, ", ", "driver ", record->device.driver, "");
    list_add(&line, ", ", "on ", record->host.name, "");
    list_add(&line, ", ", "", record->created, "");
    report->title = record->device.name;
    report->subtitle = report_take(report, &line);
    report_add(report, BLOCK_FACTS, NULL)->medium = ON_PAGE; /* what a vendor asks for */
    report_fact(report, "Model", record->device.id ? record->device.name : NULL, NULL);
    report_fact(report, "Serial number", record->device.serial, NULL);
    report_fact(report, "UUID", record->device.uuid, NULL);
    report_fact(report, "PCI address", record->device.pci, NULL);
    report_fact(report, "VBIOS", record->device.vbios, NULL);
    report_fact(report, "Power limit", quantity(record->device.power_limit_w, "W").text, NULL);
    (is_of_several && device->health != CHECK_HEALTHY ? add_failures_first : add_everything)(report, device);
}

void add_health(Report *report, const Record *record) {
    Judgement *judgement = judge_record_health(record);
    const JudgedDevice *device = judgement->devices;
    report_section(report, "health", "Health", ON_PAGE);
    add_everything(report, device);
    report_section(report, NULL, NULL, ON_TERMINAL);
    add_checks(report, device, CHECK_FAULTY, CHECK_UNSTABLE, RUN_ROWS_MAX);
    if (device->health > CHECK_UNKNOWN)
        add_remarks(report, device, device->health);
    report->verdict = health_fact(report, device);
    if (device->health == CHECK_HEALTHY && !record->tests)
        report->verdict.detail =
            report_format(report, "%s; rafter health also tests the memory", report->verdict.detail);
    if (device->health == CHECK_UNKNOWN) /* among much else, the word alone would not say what is unknown */
        report->verdict.value = "health unknown";
    judgement_free(judgement);
}
