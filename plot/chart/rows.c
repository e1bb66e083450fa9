/* The measurements of several records, matched by id: what a table side by side and the bars both show. */
#include "plot/chart/chart.h"
#include "record/revisions.h"
#include <math.h>
#include <stdio.h>

static bool has_outcome(const Measurement *measurement) {
    return measurement && (measurement->status == STATUS_OK || measurement->status == STATUS_FAILED);
}

/* False if an earlier record has made this row. */
static bool match_row(SideRow *row, const Plot *plot, size_t first) {
    for (size_t i = 0; i < plot->record_count; i++) {
        const Measurement *measurement = record_measurement(plot->records[i], row->id);
        row->of[i] = has_outcome(measurement) ? measurement : NULL;
        if (row->of[i] && i < first)
            return false;
    }
    return true;
}

SideRows side_rows(Arena *arena, const Plot *plot, const char *globs) {
    SideRows found = {0}, sorted = {0};
    for (size_t i = 0; i < plot->record_count; i++) {
        const Record *record = plot->records[i];
        FOR_EACH (own, record->measurements, record->measurement_count) {
            SideRow row = {.id = own->id, .unit = own->unit, .type = measurement_type(own->id)};
            if (has_outcome(own) && globs_choose(globs, own->id) && match_row(&row, plot, i))
                *ARENA_APPEND(arena, found.rows, found.count) = row;
        }
    }
    for (Group group = 0; group < GROUP_COUNT; group++)
        for (size_t i = 0; i < found.count; i++)
            if (found.rows[i].type.group == group)
                *ARENA_APPEND(arena, sorted.rows, sorted.count) = found.rows[i];
    return sorted;
}

const Measurement *side_measured(const SideRow *row, size_t index) {
    const Measurement *measurement = row->of[index];
    return !isnan(measurement_value(measurement)) && strings_equal(measurement->unit, row->unit) ? measurement
                                                                                                 : NULL;
}

/* Revisions are counted for each kind of device, so only their distance from the newest can be compared. */
static double revisions_behind(const Plot *plot, const SideRow *row, size_t index) {
    return revision_now(row->id, &plot->records[index]->device) - row->of[index]->method.revision;
}

Quantity side_ratio(const Plot *plot, const SideRow *row, size_t index, double ratio, bool has_bounds) {
    Quantity text = {""};
    const Measurement *first = side_measured(row, 0), *own = side_measured(row, index);
    if (!index || !first || !own || !isfinite(ratio) ||
        (has_bounds && first->lower_bound && own->lower_bound))
        return text;
    bool unlike = islessgreater(revisions_behind(plot, row, 0), revisions_behind(plot, row, index)) ||
                  (row->type.group == GROUP_WORKLOAD && islessgreater(first->method.size, own->method.size));
    snprintf(text.text, sizeof text.text, ratio >= 0.1 && ratio < 100 ? "%s%s%.2fx" : "%s%s%.3gx",
             unlike ? UNLIKE_MARK : "",
             !has_bounds          ? ""
             : own->lower_bound   ? "≥ "
             : first->lower_bound ? "≤ "
                                  : "",
             ratio);
    return text;
}
