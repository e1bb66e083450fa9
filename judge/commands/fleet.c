/* `fleet`: each device's newest run against its own past in a baseline, or else against like devices. */
#include "base/memory.h"
#include "base/threads.h"
#include "judge/stages.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum {
    MOST_ROWS = 1000,
    MOST_LINK_ROWS = 20000,
    LONGEST_LIST = 200,
    OLD_AFTER_DAYS = 30,
    SECONDS_PER_DAY = 86400
};

/* The newest runs of like devices, in the sweep and in the baseline. */
typedef struct {
    Runs sweep, baseline;
    History *devices; /* all the runs of each in the sweep */
} Kind;

/* One row across a group. */
typedef struct {
    const Observation *like;
    double threshold;
    PeerColumn own, baseline;
} RowWork;

/* A group while it is judged. */
typedef struct {
    Judgement *judgement;
    DeviceGroup *group;
    const Kind *kind;
    Map rows;                 /* from a row's key to its RowWork */
    size_t link_rows;         /* how many of those are of a node */
    size_t value_count;       /* in the whole fleet */
    double critical;          /* how many standard deviations out chance may put one of them */
    Text lone_rows, new_rows; /* ids that one device alone has, and that the baseline lacks */
} GroupWork;

static Kind *kind_of(Map *kinds, const ObservedRun *run) {
    const DeviceFacts *device = &run->record->device;
    SCOPED char *kind = kind_of_device(device);
    SCOPED char *key = string_format("%s\n%s", kind, device->power_mode ? device->power_mode : "");
    return map_obtain_named(kinds, key, sizeof(Kind));
}

static bool is_same_file(const ObservedRun *a, const ObservedRun *b) {
    struct stat first, second;
    return a->path && b->path && stat(a->path, &first) == 0 && stat(b->path, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* A later run in the baseline may share the sweep's loss, so those before it count if there are any. */
static History own_past(Arena *arena, const Results *baseline, ObservedRun *now) {
    const History *all = baseline ? results_find(baseline, now->record, true) : NULL;
    History earlier = all ? *all : (History){0};
    while (earlier.count > 1 && run_order(history_newest(&earlier), now) > 0 &&
           run_order(earlier.runs[0], now) <= 0)
        earlier.count--;
    const bool is_copy =
        earlier.count == 1 && runs_are_copies(earlier.runs[0], now) && !is_same_file(earlier.runs[0], now);
    return past_of(arena, is_copy ? NULL : &earlier, now);
}

/* Only the device in the same place of another node has the row of a link. */
static bool is_in_place_of(const ObservedRun *run, const Observation *like) {
    const Record *own = run->record, *other = like->run->record;
    return own->node && other->node && own->node->neighbour_count == other->node->neighbour_count &&
           strings_equal(own->device.id, other->device.id);
}

/* A row that just one of several devices was asked for is no gap in the others. */
static bool is_expected(const GroupWork *work, const PeerColumn *own, const PeerColumn *baseline,
                        const Observation *now) {
    return baseline->typical ||
           (own->typical && (now || own->having > 1 || 2 * own->having >= work->kind->sweep.count));
}

/* On several threads at once. */
static void find_columns(void *context, size_t index) {
    const GroupWork *work = context;
    RowWork *row = work->rows.entries[index].value;
    row->threshold = criteria_threshold(work->judgement->criteria, row->like->id, false);
    row->own = column_of(work->kind->sweep, row->like, row->threshold);
    row->baseline = column_of(work->kind->baseline, row->like, row->threshold);
}

static void judge_row(GroupWork *work, const RowWork *across) {
    Judgement *judgement = work->judgement;
    Arena *arena = &judgement->arena;
    const Kind *kind = work->kind;
    const Observation *like = across->like;
    const double threshold = across->threshold;
    const PeerColumn own = across->own, baseline = across->baseline;
    const PeerColumn *standard = baseline.typical ? &baseline : &own;
    const bool has_standard =
        baseline.typical || own.having > 1; /* a lone value would be held against itself */
    const Reference reference =
        standard->typical ? reference_of_peers(standard, &own, threshold, work->value_count, work->critical)
                          : (Reference){0};
    const bool of_node = id_is_of_node(like->id);
    double *changes = of_node ? NULL : arena_allocate(arena, kind->sweep.count, sizeof *changes);
    for (size_t i = 0; i < kind->sweep.count; i++) {
        JudgedDevice *device = &work->group->devices[i];
        const Observation *now = run_find(device->run, like);
        JudgedRow row;
        if (changes)
            changes[i] = NAN;
        if (device->history.count > 1 && past_has_row(&device->history, like)) {
            row = row_against_past(judgement, &device->history, like);
        } else if ((now && now->status != STATUS_UNSUPPORTED)
                       ? has_value(now) && !has_standard && are_comparable(now, own.typical)
                       : !is_expected(work, &own, &baseline, now) ||
                             (of_node && !is_in_place_of(device->run, like))) {
            continue;
        } else {
            row = row_new(arena, judgement->criteria, standard->typical, now);
            if (!row_is_untestable(arena, &row))
                row_test(arena, &row, &reference);
        }
        if (changes)
            changes[i] = row.cause == CAUSE_METHOD ? NAN : row.change;
        if (row.verdict < VERDICT_NEW && has_value(row.reference) && has_value(row.now) &&
            row.cause != CAUSE_METHOD) {
            differences_of_rows(&row.differences, row.reference, row.now);
            differences_of_runs(&row.differences, row.reference->run, row.now->run, OF_SETTINGS);
        }
        device_add_row(judgement, device, &row);
    }
    if (!changes) /* a link has a row for each place in the node, and those would swamp the group's */
        return;
    const Peers spread = peers_of(changes, kind->sweep.count);
    *ARENA_APPEND(arena, work->group->rows, work->group->row_count) =
        (GroupRow){like->id,
                   like->unit,
                   column_centre(standard),
                   baseline.typical ? spread.centre : NAN,
                   spread.scatter,
                   threshold,
                   changes};
    if (!has_standard && own.typical && (kind->sweep.count > 1 || kind->baseline.count))
        text_add_item(&work->lone_rows, like->id);
    else if (!baseline.typical && own.typical && kind->baseline.count)
        text_add_item(&work->new_rows, like->id);
}

static bool was_tried(const Observation *row) {
    return row->is_chosen && (row->status == STATUS_OK || row->status == STATUS_FAILED);
}

static bool list_rows(GroupWork *work, const ObservedRun *run, Error *error) {
    FOR_EACH (row, run->rows, run->row_count) {
        if (!row->is_chosen || row->status == STATUS_UNSUPPORTED || map_get(&work->rows, row->key))
            continue;
        if (work->rows.count - work->link_rows == MOST_ROWS || work->rows.count == MOST_ROWS + MOST_LINK_ROWS)
            return FAIL(error, "%s brings a group to more than %d measurements; choose some with --only",
                        run->path, MOST_ROWS);
        ((RowWork *)map_obtain(&work->rows, row->key, sizeof(RowWork)))->like = row;
        work->link_rows += id_is_of_node(row->id);
    }
    return true;
}

static void count_settings(GroupWork *work) {
    static const char *const names[] = {"driver", "power limit", "memory size"};
    Arena *arena = &work->judgement->arena;
    Map counts[COUNT_OF(names)] = {{0}};
    for (size_t i = 0; i < work->kind->sweep.count; i++) {
        const DeviceFacts *device = &work->kind->sweep.runs[i]->record->device;
        SCOPED char *watts =
            isnan(device->power_limit_w) ? NULL : string_format("%g W", device->power_limit_w);
        const Quantity bytes = quantity_bytes(device->memory_bytes);
        const char *values[] = {device->driver, watts, isnan(device->memory_bytes) ? NULL : bytes.text};
        for (size_t j = 0; j < COUNT_OF(names); j++)
            if (values[j])
                ++*(size_t *)map_obtain_named(&counts[j], values[j], sizeof(size_t));
    }
    for (size_t i = 0; i < COUNT_OF(names); map_free(&counts[i++]))
        FOR_EACH (entry, counts[i].entries, counts[i].count)
            *ARENA_APPEND(arena, work->group->settings, work->group->setting_count) =
                (GroupSetting){names[i], arena_copy(arena, entry->name), *(size_t *)entry->value};
}

static void note_rows(GroupWork *work, Text *ids, const char *remark) {
    SCOPED char *list = utf8_shorten(text_string(ids), LONGEST_LIST);
    if (ids->length)
        device_advise(work->judgement, work->group->devices, "%s: %s: %s.", work->group->model->name, remark,
                      list);
    text_free(ids);
}

/* A baseline inside the sweep's folder is either one node that serves as the standard, or an earlier sweep.
 * In the second case, its results would stand in for devices that were not measured again. */
static bool is_earlier_sweep(const DeviceGroup *group) {
    FOR_EACH (device, group->devices, group->device_count)
        if (device_base(device) && !is_same_file(device_base(device), device->run))
            return true;
    return false;
}

static void add_checks(const GroupWork *work) {
    Judgement *judgement = work->judgement;
    const Kind *kind = work->kind;
    const ReferenceRuns standard =
        reference_runs_of(kind->baseline.count ? kind->baseline : kind->sweep, kind->sweep.runs[0]);
    const bool has_sweep = is_earlier_sweep(work->group);
    for (size_t i = 0; i < kind->sweep.count; i++) {
        JudgedDevice *device = &work->group->devices[i];
        const ObservedRun *base = device_base(device);
        ReferenceRuns reference = base ? reference_runs_of(device_past(device), device->run) : standard;
        reference.is_whole =
            reference.is_whole || !(base || kind->baseline.count); /* each peer says so itself */
        add_checks_of_run(judgement, device, device->run,
                          base || kind->baseline.count ? COUNTS_ALWAYS : COUNTS_WITHOUT_PAST);
        add_gaps(judgement, device, &kind->devices[i], &reference);
        if (base && has_sweep && is_same_file(base, device->run))
            device_add_gap(judgement, device, "reference", "Measure it again.",
                           "it has no result but the baseline's");
        else if (!base && !kind->baseline.count && (judgement->has_baseline || kind->sweep.count == 1))
            device_add_gap(judgement, device, "reference", "Give a --baseline that has such a device.",
                           judgement->has_baseline
                               ? "the baseline has no device of its model, back end and power mode"
                               : "it is the only one of its kind; give it a --baseline");
        if (base)
            differences_of_runs(&device->differences, base, device->run, OF_SIZES);
        if (device->differences.count)
            device_advise(judgement, device, "%s on %s changed since the baseline: %s.", device->identity,
                          run_host(device->run), differences_text(&device->differences));
    }
}

static bool judge_group(GroupWork *work, Error *error) {
    bool ok = true;
    FOR_EACH (device, work->group->devices, work->group->device_count)
        for (size_t run = device->history.count; ok && run-- > 0;)
            ok = list_rows(work, device->history.runs[run], error);
    for (size_t i = 0; ok && i < work->kind->baseline.count; i++)
        ok = list_rows(work, work->kind->baseline.runs[i], error);
    threads_run(work->rows.count, find_columns, work);
    FOR_EACH (entry, work->rows.entries, work->rows.count)
        judge_row(work, entry->value);
    map_free(&work->rows);
    add_checks(work);
    count_settings(work);
    note_rows(work, &work->lone_rows, "not judged, as only one device and no baseline has them");
    note_rows(work, &work->new_rows, "compared with peers alone, as the baseline lacks them");
    return ok;
}

/* Since 1970; NaN if it is no date. */
static double day_of(const ObservedRun *run) {
    struct tm date = {0};
    const char *created = run->record->created;
    return created && strptime(created, "%Y-%m-%d", &date) ? (double)timegm(&date) / SECONDS_PER_DAY : NAN;
}

static void note_old_results(Judgement *judgement) {
    SCOPED double *days = allocate(judgement->device_count, sizeof *days);
    for (size_t i = 0; i < judgement->device_count; i++)
        days[i] = day_of(judgement->devices[i].run);
    const double usual = peers_of(days, judgement->device_count).centre;
    for (size_t i = 0; i < judgement->device_count; i++) {
        JudgedDevice *device = &judgement->devices[i];
        if (usual - days[i] > OLD_AFTER_DAYS)
            device_advise(
                judgement, device,
                "The result of %s on %s is from %.10s, %.0f days older than most. Measure it again.",
                device->identity, run_host(device->run), device->run->record->created, usual - days[i]);
    }
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const MapEntry *)left)->name, ((const MapEntry *)right)->name);
}

/* Gives how many values the sweep has, and at least 1. */
static size_t sort_by_kind(Map *kinds, const Results *sweep, const Results *baseline) {
    size_t value_count = 0;
    FOR_EACH (device, sweep->devices, sweep->device_count) {
        ObservedRun *run = history_newest(device);
        Kind *kind = kind_of(kinds, run);
        kind->devices = arena_grow(&kinds->arena, kind->devices, kind->sweep.count, sizeof *device);
        kind->devices[kind->sweep.count] = *device;
        runs_add(&kinds->arena, &kind->sweep, run);
        for (size_t i = 0; i < run->row_count; i++)
            value_count += was_tried(&run->rows[i]);
    }
    for (size_t i = 0; baseline && i < baseline->device_count; i++) {
        const History *device = &baseline->devices[i];
        size_t newest = device->count - 1;
        while (newest > 0 && !device->runs[newest]->record->complete)
            newest--;
        runs_add(&kinds->arena, &kind_of(kinds, device->runs[newest])->baseline, device->runs[newest]);
    }
    return value_count ? value_count : 1;
}

static bool judge_groups(Judgement *judgement, const Results *sweep, const Results *baseline, Error *error) {
    ScopedMap kinds = {0};
    const size_t value_count = sort_by_kind(&kinds, sweep, baseline);
    SORT(kinds.entries, kinds.count, by_name); /* none is looked up again */
    FOR_EACH (entry, kinds.entries, kinds.count) {
        const Kind *kind = entry->value;
        FOR_EACH (device, kind->devices, kind->sweep.count) {
            judgement_add_device(judgement, own_past(&judgement->arena, baseline, history_newest(device)));
            judgement->superseded_count += device->count - 1;
        }
    }
    const double critical = student_critical(FALSE_ALARM_LEVEL / 2 / (double)value_count, INFINITY);
    JudgedDevice *first = &judgement->devices[judgement->absent_count];
    FOR_EACH (entry, kinds.entries, kinds.count) {
        const Kind *kind = entry->value;
        if (!kind->sweep.count)
            continue;
        DeviceGroup *group = ARENA_APPEND(&judgement->arena, judgement->groups, judgement->group_count);
        *group = (DeviceGroup){&first->run->record->device, first, .device_count = kind->sweep.count};
        first += group->device_count;
        if (!judge_group(
                &(GroupWork){judgement, group, kind, .value_count = value_count, .critical = critical},
                error))
            return false;
    }
    return true;
}

static void add_unreadable(Judgement *judgement, const Results *results) {
    for (size_t i = 0; results && i < results->unreadable_count; i++)
        judgement_add_gap(judgement, GAP_UNREADABLE, results->unreadable[i].path, "%s",
                          results->unreadable[i].reason);
}

Judgement *judge_fleet(const Results *sweep, const Results *baseline, const char *hosts,
                       const Criteria *criteria, Error *error) {
    Judgement *judgement = judgement_new(QUESTION_FLEET, criteria);
    judgement->has_baseline = baseline != NULL;
    add_absent_devices(judgement, sweep);
    const bool ok = hosts_find_missing(judgement, hosts, sweep, baseline ? baseline : &(Results){0}, error) &&
                    judge_groups(judgement, sweep, baseline, error) && check_globs(judgement, error);
    note_old_results(judgement);
    add_unreadable(judgement, sweep);
    add_unreadable(judgement, baseline);
    return judgement_conclude(judgement, ok);
}
