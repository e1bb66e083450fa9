/* A judgement as JSON. `change`, `cause` and a trend's `since` are null where there is none, and other
 * unknown keys are absent. */
#include "report/verdicts.h"
#include <math.h>

static json_t *append_object(json_t *list) {
    json_t *item = json_object();
    json_array_append_new(list, item);
    return item;
}

/* The array under `key`, which is made if it is absent. */
static json_t *list_of(json_t *object, const char *key) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

static void put_string_or_null(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, text ? json_from_string(text) : json_null());
}

static void add_differences(json_t *object, const char *key, const Differences *differences) {
    json_t *list = list_of(object, key);
    for (size_t i = 0; i < differences->count; i++) {
        json_t *item = append_object(list);
        json_put_string(item, "what", differences->items[i].what);
        json_put_string(item, "base", differences->items[i].before);
        json_put_string(item, "new", differences->items[i].after);
    }
}

static void put_point(json_t *object, const char *key, const Observation *row) {
    const Point *point = row ? row->point : NULL;
    if (!point)
        return;
    json_t *item = json_object();
    json_put_number(item, "intensity", point->intensity);
    json_put_string(item, "roof", point->roof);
    json_put_number(item, "attainment", point->attainment);
    json_put_string(item, "finding", point->finding_count ? point->findings[0].code : NULL);
    json_object_set_new(object, key, item);
}

static const char *created_at(const RowTrend *trend, size_t point) {
    return trend->points[point].observation->run->record->created;
}

static void put_compared_row(json_t *item, const JudgedRow *row) {
    put_string_or_null(item, "cause", cause_name(row->cause));
    json_put_number(item, "base", row->before);
    json_put_number(item, "new", row->after);
    json_put_number(item, "change_low", row->change_low);
    json_put_number(item, "change_high", row->change_high);
    json_put_number(item, "clock_change", row->clock_change);
    json_put_number(item, "work_change", row->work_change);
    json_put_number(item, "rounds_to_settle", row->rounds_to_settle ? (double)row->rounds_to_settle : NAN);
    if (row_left_reference(row)) {
        json_put_string(item, "shape", trend_shape_name(row->trend.fit.shape));
        json_put_string(item, "since", created_at(&row->trend, row->trend.changed_at));
        add_differences(item, "changed_then", &row->trend.settings);
    }
    add_differences(item, "differences", &row->differences);
    put_point(item, "base_point", row->reference);
    put_point(item, "new_point", row->now);
}

static void put_trend_row(json_t *item, const JudgedRow *row) {
    const RowTrend *trend = &row->trend;
    const bool changed = trend->fit.shape != TREND_STEADY;
    put_string_or_null(item, "cause", cause_name(changed ? trend->cause : row->cause));
    json_put_string(item, "shape", trend_shape_name(trend->fit.shape));
    put_string_or_null(item, "since", changed ? created_at(trend, trend->fit.since) : NULL);
    if (changed && trend->changed_at != trend->fit.since)
        json_put_string(item, "loss_since", created_at(trend, trend->changed_at));
    json_put_number(item, "first", row->before);
    json_put_number(item, "latest", row->after);
    json_put_number(item, "loss", row->loss);
    json_put_number(item, "runs", (double)trend->count);
    add_differences(item, "differences", &trend->settings);
    add_differences(item, "differences", &trend->conditions);
}

static void put_side(json_t *object, const char *key, const ObservedRun *run, size_t run_count) {
    json_t *side = json_object();
    json_put_string(side, "device", run->record->device.name);
    json_put_string(side, "host", run->record->host.name);
    json_put_string(side, "created", run->record->created);
    json_put_string(side, "label", run->record->label);
    json_put_number(side, "runs", (double)run_count);
    json_object_set_new(object, key, side);
}

/* An item of one of the lists that all devices share. */
static json_t *add_item(json_t *document, const char *key, const Judgement *judgement,
                        const JudgedDevice *device) {
    json_t *item = append_object(list_of(document, key));
    json_put_string(item, "device", judgement->device_count > 1 ? device->identity : NULL);
    json_put_string(item, "power_mode",
                    judgement->device_count > 1 ? device->run->record->device.power_mode : NULL);
    return item;
}

static void add_sentence(json_t *document, const char *key, const char *sentence) {
    json_array_append_new(list_of(document, key), json_from_string(sentence));
}

static void put_device(json_t *document, Arena *arena, const Judgement *judgement,
                       const JudgedDevice *device) {
    const char *name = judgement->device_count > 1
                           ? arena_format(arena, "%s: ", device_words(arena, judgement, device))
                           : "";
    json_t *summary = append_object(list_of(document, "devices"));
    json_put_string(summary, "device", device->identity);
    json_put_string(summary, "device_id", device->run->record->device.id);
    json_put_string(summary, "power_mode", device->run->record->device.power_mode);
    json_put_string(summary, "verdict", verdict_name(device->verdict));
    FOR_EACH (row, device->rows, device->row_count) {
        json_t *item = add_item(document, "measurements", judgement, device);
        json_put_string(item, "id", row->id);
        json_put_string(item, "verdict", verdict_name(row->verdict));
        json_object_set_new(item, "change", json_from_number(row->change));
        json_put_string(item, "unit", row->unit);
        json_put_number(item, "threshold", row->threshold);
        json_put_string(item, "note", row->note);
        (judgement->question == QUESTION_TREND ? put_trend_row : put_compared_row)(item, row);
    }
    FOR_EACH (event, device->events, device->event_count) {
        json_t *item = add_item(document, "events", judgement, device);
        put_string_or_null(item, "created", device->history.runs[event->run]->record->created);
        add_differences(item, "differences", &event->differences);
    }
    FOR_EACH (check, device->checks, device->check_count) {
        if (check_is_gap(check)) {
            add_sentence(document, "advice",
                         arena_format(arena, "%s%s", name, check_sentences(arena, check)));
        } else {
            json_t *item = add_item(document, "faults", judgement, device);
            json_put_string(item, "id", check->id);
            json_put_string(item, "evidence", check->evidence);
        }
    }
    for (size_t i = 0; i < device->advice_count; i++)
        add_sentence(document, "advice", arena_format(arena, "%s%s", name, device->advice[i]));
}

/* The keys that tell of one device are the worst one's. */
static void put_devices_with_past(json_t *document, Arena *arena, const Judgement *judgement) {
    const JudgedDevice *worst = judgement_worst_device(judgement);
    const History *history = &worst->history;
    if (judgement->question == QUESTION_TREND) {
        json_put_number(document, "runs", (double)history->count);
        put_side(document, "first", history->runs[0], 1);
        put_side(document, "latest", worst->run, 1);
        list_of(document, "events");
    } else {
        put_side(document, "base", device_base(worst), history->count - 1);
        put_side(document, "new", worst->run, 1);
        add_differences(document, "differences", &worst->differences);
    }
    list_of(document, "measurements");
    list_of(document, "faults");
    list_of(document, "advice");
    for (size_t i = 0; i < judgement->gap_count; i++)
        add_sentence(document, "advice", gap_sentence(arena, &judgement->gaps[i]));
    for (size_t i = 0; i < judgement->device_count; i++)
        put_device(document, arena, judgement, &judgement->devices[i]);
}

static void put_outliers(json_t *document, Arena *arena, const Judgement *judgement, bool faster) {
    size_t count;
    json_t *list = list_of(document, faster ? "faster" : "outliers");
    for (const Outlier *outlier = outliers_of(arena, judgement, faster, &count); count--; outlier++) {
        const ObservedRun *run = outlier->device->run;
        json_t *item = append_object(list);
        json_put_string(item, "host", run_host(outlier->device->run));
        json_put_string(item, "device", outlier->device->identity);
        json_put_string(item, "device_id", run->record->device.id);
        json_put_string(item, "pci", run->record->device.pci);
        json_put_string(item, "id", outlier->id);
        json_object_set_new(item, "change", json_from_number(outlier->change));
        json_put_string(item, "cause", cause_name(outlier->cause));
        json_put_string(item, "unit", outlier->unit);
        json_put_number(item, "value", outlier->value);
        json_put_number(item, "expected", outlier->expected);
        json_put_string(item, "note", outlier->note);
        json_put_string(item, "path", run->path);
    }
}

static void add_gap(json_t *document, const Gap *gap) {
    json_t *item = append_object(list_of(document, "gaps"));
    json_put_string(item, "kind", gap_kind_name(gap->kind));
    json_put_string(item, "subject", gap->subject);
    json_put_string(item, "reason", gap->reason);
    if (gap->kind != GAP_UNJUDGED)
        add_sentence(document, gap_kind_name(gap->kind), gap->subject);
}

static void put_group(json_t *object, const DeviceGroup *group) {
    json_put_string(object, "name", group->model->name);
    json_put_string(object, "backend", group->model->backend);
    json_put_string(object, "power_mode", group->model->power_mode);
    json_put_number(object, "devices", (double)group->device_count);
    json_t *rows = list_of(object, "measurements"), *settings = list_of(object, "settings");
    FOR_EACH (row, group->rows, group->row_count) {
        json_t *item = append_object(rows);
        json_put_string(item, "id", row->id);
        json_put_string(item, "unit", row->unit);
        json_put_number(item, "centre", row->centre);
        json_put_number(item, "scatter", row->scatter);
        json_put_number(item, "shift", row->shift);
        json_put_number(item, "threshold", row->threshold);
    }
    FOR_EACH (setting, group->settings, group->setting_count) {
        json_t *item = append_object(settings);
        json_put_string(item, "what", setting->what);
        json_put_string(item, "value", setting->value);
        json_put_number(item, "devices", (double)setting->device_count);
    }
}

static void put_fleet(json_t *document, Arena *arena, const Judgement *judgement) {
    static const char *const lists[] = {"missing", "unreadable", "gaps", "groups", "notes"};
    json_put_number(document, "devices", (double)(judgement->device_count - judgement->absent_count));
    json_put_number(document, "superseded", (double)judgement->superseded_count);
    put_outliers(document, arena, judgement, false);
    put_outliers(document, arena, judgement, true);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        list_of(document, lists[i]);
    for (size_t i = 0; i < judgement->gap_count; i++)
        add_gap(document, &judgement->gaps[i]);
    FOR_EACH (device, judgement->devices, judgement->device_count) {
        const char *reason = device_gap_words(arena, device);
        if (reason)
            add_gap(document,
                    &(Gap){GAP_UNJUDGED,
                           arena_format(arena, "%s on %s", device->identity, run_host(device->run)), reason});
        for (size_t i = 0; i < device->advice_count; i++)
            add_sentence(document, "notes", device->advice[i]);
    }
    for (size_t i = 0; i < judgement->group_count; i++)
        put_group(append_object(list_of(document, "groups")), &judgement->groups[i]);
}

static json_t *health_to_json(const JudgedDevice *device) {
    const Record *record = device->run->record;
    json_t *document = json_object();
    json_put_string(document, "verdict", check_state_name(device->health));
    json_put_string(document, "host", record->host.name);
    json_put_string(document, "device", record->device.name);
    json_put_string(document, "identity", device->identity);
    json_put_string(document, "pci", record->device.pci);
    json_t *checks = list_of(document, "checks"), *unchecked = list_of(document, "not_checked");
    list_of(document, "allowed_for");
    FOR_EACH (check, device->checks, device->check_count) {
        if (check->state == CHECK_ALLOWANCE) {
            add_sentence(document, "allowed_for", check->evidence);
            continue;
        }
        json_t *item = append_object(check->state == CHECK_NOT_MADE ? unchecked : checks);
        json_put_string(item, "id", check->id);
        json_put_string(item, "verdict", check_state_name(check->state));
        json_put_string(item, check->state == CHECK_NOT_MADE ? "reason" : "evidence", check->evidence);
        json_put_string(item, "advice", check->advice);
    }
    return document;
}

json_t *judgement_to_json(const Judgement *judgement) {
    if (judgement->question == QUESTION_HEALTH) {
        if (!judgement->is_of_node && judgement->device_count == 1)
            return health_to_json(judgement->devices);
        json_t *list = json_array();
        for (size_t i = 0; i < judgement->device_count; i++)
            json_array_append_new(list, health_to_json(&judgement->devices[i]));
        return list;
    }
    ScopedArena arena = {0};
    json_t *document = json_object();
    json_put_string(document, "verdict", verdict_name(judgement->verdict));
    (judgement->question == QUESTION_FLEET ? put_fleet : put_devices_with_past)(document, &arena, judgement);
    return document;
}
