/* The measurements of several records, matched by id: what a table side by side and the bars both show. */
#include "base/map.h"
#include "plot/chart/chart.h"
#include "record/revisions.h"
#include <math.h>
#include <stdio.h>

SideRows side_rows(Arena *arena, const Plot *plot, const char *globs) {
    ScopedMap found = {0};
    for (size_t i = 0; i < plot->record_count; i++) {
        FOR_EACH (own, plot->records[i]->measurements, plot->records[i]->measurement_count) {
            if ((own->status != STATUS_OK && own->status != STATUS_FAILED) || !globs_choose(globs, own->id))
                continue;
            SideRow *row = map_obtain_named(&found, own->id, sizeof *row);
            if (!row->id)
                *row = (SideRow){.id = own->id, .unit = own->unit, .type = measurement_type(own->id)};
            row->of[i] = own;
        }
    }
    SideRows sorted = {0};
    for (Group group = 0; group < GROUP_COUNT; group++)
        FOR_EACH (entry, found.entries, found.count)
            if (((SideRow *)entry->value)->type.group == group)
                *ARENA_APPEND(arena, sorted.rows, sorted.count) = *(SideRow *)entry->value;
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
    const char *bound = own->lower_bound ? "≥ " : first->lower_bound ? "≤ " : "";
    snprintf(text.text, sizeof text.text, ratio >= 0.1 && ratio < 100 ? "%s%s%.2fx" : "%s%s%.3gx",
             unlike ? UNLIKE_MARK : "", has_bounds ? bound : "", ratio);
    return text;
}
