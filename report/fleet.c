/* The report of a fleet: its outliers by node, device and cause, what was not checked, the settings in use,
 * and how each measurement is spread over each group. */
#include "base/memory.h"
#include "record/measurements.h"
#include "report/verdicts.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_MOST = 50, ALIKE_MOST = 5, GROUPS_MOST = 500, SHIFTS_MOST = 3, VALUES_MOST = 12 };

static size_t count_devices(const DeviceGroup *group, Verdict verdict) {
    size_t count = 0;
    for (size_t i = 0; i < group->device_count; i++)
        count += group->devices[i].verdict == verdict;
    return count;
}

static const char *group_name(Report *report, const DeviceGroup *group) {
    const DeviceFacts *model = group->model;
    return model->power_mode ? report_format(report, "%s in %s", model->name, model->power_mode)
                             : model->name;
}

static void add_shifts(Report *report, const DeviceGroup *group) {
    ScopedText rows = {0};
    size_t count = 0;
    FOR_EACH (row, group->rows, group->row_count)
        if (loss_of_change(row->shift, lower_is_better(row->unit)) > row->threshold && count++ < SHIFTS_MOST)
            list_printf(&rows, ", ", "%s %s", row->id, signed_percent(row->shift).text);
    if (count > SHIFTS_MOST)
        text_printf(&rows, " and %zu more", count - SHIFTS_MOST);
    if (count && group->device_count > 1)
        report_note(report, STYLE_BAD, "%s as a whole is behind the baseline: %s", group_name(report, group),
                    rows.data);
}

/* "driver 570.1 on 14, 580.2 on 2; power limit 700 W on 16" */
static void add_settings(Report *report, const DeviceGroup *group, bool is_named) {
    ScopedText line = {0};
    for (size_t i = 0, values = 0; i < group->setting_count; i++) {
        const GroupSetting *setting = &group->settings[i];
        values = i > 0 && setting->what == setting[-1].what ? values + 1 : 0;
        if (values == 0)
            list_add(&line, "; ", "", setting->what, "");
        if (values < VALUES_MOST)
            text_printf(&line, "%s %s on %zu", values ? "," : "", setting->value, setting->device_count);
        else if (values == VALUES_MOST)
            text_add(&line, " and more");
    }
    if (line.length)
        report_note(report, STYLE_PLAIN, "In use%s%s: %s.", is_named ? " on " : "",
                    is_named ? group_name(report, group) : "", line.data);
}

/* Gives the number of devices that are outliers. */
static size_t add_groups(Report *report, const Judgement *fleet) {
    size_t total = 0;
    Table *table = report_table(report);
    for (size_t i = 0; i < fleet->group_count; i++) {
        const DeviceGroup *group = &fleet->groups[i];
        size_t outliers = count_devices(group, VERDICT_REGRESSED);
        total += outliers;
        table_row(table, "Kind", COLUMN_NAME, group_name(report, group));
        table_text(table, "Back end", COLUMN_OPTIONAL, group->model->backend);
        table_cell(table, "Devices", COLUMN_NUMBER, "%zu", group->device_count);
        table_cell(table, "OK", COLUMN_NUMBER, "%zu", count_devices(group, VERDICT_UNCHANGED));
        table_cell(table, "Outliers", COLUMN_NUMBER, "%zu", outliers)->style =
            outliers ? STYLE_BAD : STYLE_PLAIN;
        table_cell(table, "Measurements", COLUMN_NUMBER | COLUMN_OPTIONAL, "%zu", group->row_count);
        add_shifts(report, group);
        if (i < GROUPS_MOST)
            add_settings(report, group, fleet->group_count > 1);
    }
    return total;
}

/* One device's outliers of one cause. */
typedef struct {
    const Outlier *worst;
    size_t count;
    size_t host_rank, device_rank; /* by their worst outliers */
} Symptom;

/* The number that `ranks` has for `key`; a new key gets the next. */
static size_t rank_of(Map *ranks, const char *key) {
    size_t *rank = map_obtain_named(ranks, key, sizeof *rank);
    *rank = *rank ? *rank : ranks->count;
    return *rank - 1;
}

static const char *symptom_name(const Outlier *outlier) {
    return outlier->fault ? "faulty" : isnan(outlier->change) ? "failed" : cause_words(outlier->cause);
}

static int by_host_and_device(const void *left, const void *right) {
    const Symptom *a = left, *b = right;
    int order = ORDER(a->host_rank, b->host_rank);
    order = order ? order : ORDER(a->device_rank, b->device_rank);
    return order ? order : ORDER(a->worst, b->worst);
}

/* `symptoms` has room for `count`. Gives how many there are. */
static size_t gather_symptoms(Symptom *symptoms, const Outlier *outliers, size_t count) {
    ScopedMap hosts = {0}, devices = {0}, places = {0};
    FOR_EACH (outlier, outliers, count) {
        const JudgedDevice *device = outlier->device;
        SCOPED char *name = string_format("%s\n%s", run_host(device->run), device->identity);
        /* A check that is no measurement has no unit, and gets a line of its own. */
        SCOPED char *key =
            string_format("%s\n%s", *outlier->unit ? symptom_name(outlier) : outlier->id, name);
        Symptom *symptom = &symptoms[rank_of(&places, key)];
        if (symptom->count++ == 0)
            *symptom = (Symptom){outlier, 1, rank_of(&hosts, run_host(device->run)), rank_of(&devices, name)};
    }
    qsort(symptoms, places.count, sizeof *symptoms, by_host_and_device);
    return places.count;
}

static void add_symptom(Table *table, const Symptom *symptom, Style style) {
    const Outlier *outlier = symptom->worst;
    const DeviceFacts *device = &outlier->device->run->record->device;
    const char *identity = outlier->device->identity;
    ScopedText why = {0};
    explain_outlier(&why, outlier);
    table->group = run_host(outlier->device->run);
    table_row(table, "Device", COLUMN_NAME, device->id ? device->id : identity);
    table_text(table, "Address", COLUMN_NAME, device->pci ? device->pci : device->id ? identity : "");
    table_cell(table, "Rows", COLUMN_NUMBER, "%zu", symptom->count);
    table_text(table, "Worst", 0, outlier->id);
    table_number(table, "Measured", COLUMN_OPTIONAL, quantity(outlier->value, outlier->unit));
    table_number(table, "Expected", COLUMN_OPTIONAL | COLUMN_ON_PAGE,
                 quantity(outlier->expected, outlier->unit));
    table_number(table, "Change", 0,
                 outlier->fault           ? (Quantity){"faulty"}
                 : isnan(outlier->change) ? (Quantity){"failed"}
                                          : signed_percent(outlier->change))
        ->style = style;
    if (device->pci && !strstr(identity, device->pci))
        list_add(&why, "; ", "", identity, "");
    table_text(table, "Likely cause", COLUMN_NOTES, why.data);
}

static void count_causes(Report *report, const Symptom *symptoms, size_t count) {
    ScopedMap counts = {0};
    for (size_t i = 0; i < count; i++)
        ++*(size_t *)map_obtain_named(&counts, symptom_name(symptoms[i].worst), sizeof(size_t));
    ScopedText list = {0};
    for (size_t i = 0; i < counts.count; i++)
        text_printf(&list, "%s%s on %zu", i ? ", " : "", counts.entries[i].name,
                    *(size_t *)counts.entries[i].value);
    report_note(report, STYLE_DIM, "These are the first %d rows; --json lists all. Devices by cause: %s.",
                ROWS_MOST, text_string(&list));
}

/* One faulty board is slow in many measurements, so each cause on each device gets one row. */
static void add_outliers(Report *report, const Judgement *fleet, bool faster) {
    size_t count;
    const Outlier *outliers = outliers_of(&report->arena, fleet, faster, &count);
    SCOPED Symptom *symptoms = allocate(count, sizeof *symptoms);
    const size_t symptom_count = gather_symptoms(symptoms, outliers, count);
    Table *table = report_table(report);
    for (size_t i = 0; i < symptom_count && i < ROWS_MOST; i++)
        add_symptom(table, &symptoms[i], faster ? STYLE_GOOD : STYLE_BAD);
    if (symptom_count > ROWS_MOST)
        count_causes(report, symptoms, symptom_count);
}

/* A list of sentences that shows only its first few, and few in a row that are alike. */
typedef struct {
    size_t count, hidden, alike;
    const char *last_reason;
} Listing;

static void list_line(Report *report, Listing *listing, Style style, const char *subject, const char *reason,
                      bool may_be_alike) {
    listing->alike = may_be_alike && strings_equal(reason, listing->last_reason) ? listing->alike + 1 : 0;
    listing->last_reason = reason;
    if (listing->alike >= ALIKE_MOST || ++listing->count > ROWS_MOST)
        listing->hidden++;
    else
        report_note(report, style, "%s%s%s", subject ? subject : "", subject ? ": " : "", reason);
}

static void end_listing(Report *report, const Listing *listing) {
    if (listing->hidden)
        report_note(report, STYLE_DIM, "and %zu more; --json lists them all.", listing->hidden);
}

/* Gives how many there are. */
static size_t add_gaps(Report *report, const Judgement *fleet, GapKind kind, const char *heading) {
    Listing listing = {0};
    size_t count = 0;
    report_add(report, BLOCK_HEADING, heading);
    FOR_EACH (gap, fleet->gaps, fleet->gap_count) {
        count += gap->kind == kind;
        if (gap->kind == kind) /* a reader's error names its file */
            list_line(report, &listing, STYLE_PLAIN, kind == GAP_UNREADABLE ? NULL : gap->subject,
                      gap->reason, false);
    }
    for (size_t i = 0; kind == GAP_UNJUDGED && i < fleet->device_count; i++) {
        const JudgedDevice *device = &fleet->devices[i];
        const DeviceFacts *facts = &device->run->record->device;
        const char *reason = device_gap_words(&report->arena, device);
        count += reason != NULL;
        if (reason)
            list_line(report, &listing, STYLE_PLAIN,
                      report_format(report, "%s, %s (%s)", run_host(device->run),
                                    facts->id ? facts->id : facts->name,
                                    facts->pci ? facts->pci : device->identity),
                      reason, true);
    }
    end_listing(report, &listing);
    return count;
}

static void add_notes(Report *report, const Judgement *fleet) {
    Listing listing = {0};
    FOR_EACH (device, fleet->devices, fleet->device_count)
        for (size_t j = 0; j < device->advice_count; j++)
            list_line(report, &listing, STYLE_WARN, NULL, device->advice[j], false);
    end_listing(report, &listing);
}

static void add_spread(Report *report, const DeviceGroup *group, bool has_baseline) {
    report_add(report, BLOCK_HEADING,
               report_format(report, "%zu × %s%s%s", group->device_count, group_name(report, group),
                             group->model->backend ? " · " : "",
                             group->model->backend ? group->model->backend : ""));
    Table *table = report_table(report);
    FOR_EACH (row, group->rows, group->row_count) {
        table_row(table, "Measurement", COLUMN_NAME, row->id);
        table_number(table, has_baseline ? "Baseline" : "Centre", has_baseline ? COLUMN_OPTIONAL : 0,
                     quantity(row->centre, row->unit));
        table_number(table, "Shift", 0, signed_percent(row->shift));
        table_cell(table, "Scatter", COLUMN_NUMBER | COLUMN_OPTIONAL, isnan(row->scatter) ? "-" : "%.2f%%",
                   100 * row->scatter);
        table_cell(table, "Threshold", COLUMN_NUMBER | COLUMN_OPTIONAL, "%g%%", 100 * row->threshold);
        table_text(table, "Devices", 0, "")->gauge =
            (Gauge){fmax(row->threshold * 4, 1e-3), row->threshold, .changes = row->changes,
                    .change_count = group->device_count};
    }
}

static Fact verdict_of(Report *report, size_t outliers, size_t gaps) {
    if (outliers)
        return (Fact){.style = STYLE_BAD,
                      .value = report_format(report, "%zu outlier%s among %s", outliers, plural(outliers),
                                             report->title)};
    const char *none = report_format(report, "no outlier among %s", report->title);
    if (!gaps)
        return (Fact){.style = STYLE_GOOD, .value = none};
    return (Fact){.style = STYLE_WARN,
                  .value = "inconclusive",
                  .detail = report_format(report, "%s, but %zu not checked", none, gaps)};
}

void add_fleet(Report *report, const Judgement *fleet) {
    const size_t count = fleet->device_count - fleet->absent_count;
    report->title = report_format(report, "%zu device%s", count, plural(count));
    report->subtitle = fleet->has_baseline ? "Each is compared with the baseline."
                                           : "Each is compared with the others of its kind.";
    size_t outliers = add_groups(report, fleet);
    for (size_t i = 0; i < fleet->absent_count; i++)
        outliers += fleet->devices[i].verdict == VERDICT_REGRESSED;
    if (fleet->superseded_count)
        report_note(report, STYLE_DIM, "Left out: %zu older result%s of the same devices.",
                    fleet->superseded_count, plural(fleet->superseded_count));
    report_section(report, "outliers", "Outliers by node, worst first", EVERYWHERE);
    add_outliers(report, fleet, false);
    report_section(report, "faster", "Faster than expected", EVERYWHERE);
    add_outliers(report, fleet, true);
    report_section(report, "gaps", "Not checked", EVERYWHERE);
    size_t gaps = add_gaps(report, fleet, GAP_MISSING, "Missing");
    gaps += add_gaps(report, fleet, GAP_UNREADABLE, "Unreadable");
    gaps += add_gaps(report, fleet, GAP_UNJUDGED, "Not judged");
    report->verdict = verdict_of(report, outliers, gaps);
    report_section(report, "notes", "Notes", EVERYWHERE);
    add_notes(report, fleet);
    report_section(report, "groups", "Spread", ON_PAGE);
    report_note(
        report, STYLE_DIM,
        "Each histogram counts devices by their change, from four thresholds below to four above; those "
        "further out stand at its ends. The band is the threshold.");
    for (size_t i = 0; i < fleet->group_count && i < GROUPS_MOST; i++)
        add_spread(report, &fleet->groups[i], fleet->has_baseline);
}
