#include "base/map.h"
#include "base/memory.h"
#include "calib/diagnose/diagnose.h"
#include "calib/diagnose/rules.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CHANGES_MOST 3
#define LEAST_CHANGE 0.01     /* of the program's time */
#define LEAST_UNDER_ROOF 0.05 /* of the FLOPs, for all to be held against that roof */
#define MOST_UNPLACED 0.25    /* of the kernels' time, for a least time of the whole */

/* Findings with the same advice are one change, so a Map holds these by their advice. */
typedef struct {
    FindingKind kind; /* of the finding that saves most; one about the call rather than the code, if any */
    const Point *largest;
    const Point *last;
    double seconds, largest_seconds, last_seconds, kernels;
} Candidate;

/* One change saves a kernel's time only once, however many of its findings ask for it. */
static void add_saving(Map *candidates, const Point *point, FindingKind kind, const char *advice,
                       double seconds) {
    if (!(seconds > 0))
        return;
    Candidate *item = map_obtain_named(candidates, advice, sizeof *item);
    if (!(item->seconds > 0) || !finding_is_about_code(kind) ||
        (seconds > item->largest_seconds && finding_is_about_code(item->kind)))
        item->kind = kind;
    if (item->last != point) {
        item->last = point;
        item->last_seconds = 0;
        item->kernels++;
    }
    item->seconds += fmax(seconds - item->last_seconds, 0);
    item->last_seconds = fmax(seconds, item->last_seconds);
    if (seconds > item->largest_seconds) {
        item->largest = point;
        item->largest_seconds = seconds;
    }
}

/* A kernel's faults overlap, so only the first counts. Nobody can close a library's last gap to the roof. */
static void add_savings_of(Map *candidates, const Record *record, const Point *point) {
    bool first = true;
    add_saving(candidates, point, FINDING_LAUNCH_BOUND, launch_advice(record, point),
               point->evidence.idle_seconds);
    add_saving(
        candidates, point, FINDING_SYNCHRONIZATION,
        is_of_pytorch(record)
            ? "Do not wait for the device in the loop. Move .item(), .cpu(), tests of a tensor's value "
              "and torch.cuda.synchronize() out of it, and copy from pinned memory with non_blocking=True."
            : "Do not wait for the device in the loop: the host then launches the next kernels too late.",
        point->evidence.sync_seconds);
    FOR_EACH (finding, point->findings, point->finding_count) {
        FindingKind kind = finding->kind;
        bool good_enough = kind == FINDING_AT_ROOF || (kind == FINDING_NEAR_ROOF && point->library);
        if (!finding_is_about_code(kind) || (first && !good_enough))
            add_saving(candidates, point, kind, finding->advice, finding->saving_seconds);
        /* A launch's own latency, unlike a gap, is part of the kernel's time. */
        if (finding_is_about_code(kind) ||
            (kind == FINDING_LAUNCH_BOUND && isnan(point->evidence.idle_seconds)))
            first = false;
    }
}

static int largest_first(const void *left, const void *right) {
    const MapEntry *a = left, *b = right;
    const int order = ORDER(((const Candidate *)b->value)->seconds, ((const Candidate *)a->value)->seconds);
    return order ? order : strcmp(a->name, b->name);
}

static void choose_changes(Record *record) {
    ScopedMap candidates = {0};
    double long_gaps = fmin(record->timeline.idle_seconds, record->timeline.steady_idle_seconds);
    FOR_EACH (point, record->points, record->point_count) {
        if (!point->per_second)
            add_savings_of(&candidates, record, point);
        long_gaps -= fmax(point->evidence.idle_seconds, 0);
    }
    add_saving(&candidates, NULL, FINDING_HOST_BOUND,
               "The device waits for the host, in long gaps or around transfers. Unless that is the "
               "program's start-up, load data ahead, on other threads, or use larger batches.",
               long_gaps);
    SORT(candidates.entries, candidates.count, largest_first); /* which ends the lookups */
    for (size_t i = 0; i < candidates.count && i < CHANGES_MOST; i++) {
        const Candidate *item = candidates.entries[i].value;
        if (item->seconds >= LEAST_CHANGE * program_seconds(record))
            *APPEND(record->summary.changes, record->summary.change_count) =
                (Saving){.code = string_copy(finding_code(item->kind)),
                         .advice = string_copy(candidates.entries[i].name),
                         .largest = item->largest ? string_copy(item->largest->name) : NULL,
                         .saving_seconds = item->seconds,
                         .kernels = item->kernels};
    }
}

static void add_if_known(double *total, double seconds) {
    if (!isnan(seconds))
        *total = fmax(*total, 0) + seconds;
}

/* Against the fastest roof that matters, since the work under it could take the whole past a slower one. */
static void add_flops(Record *record) {
    Summary *summary = &record->summary;
    const Roofline roofline = roofline_of(record);
    double under[ROOFS_MAX] = {0};
    const Roof *roofs[ROOFS_MAX] = {0}, *main_roof = NULL;
    FOR_EACH (point, record->points, record->point_count) {
        if (point->per_second || isnan(point->seconds) || point_is_impossible(point))
            continue;
        add_if_known(&summary->flops, point->flops);
        const bool is_counted = !isnan(point->flops + point->bytes[LEVEL_DRAM]) && !point_is_uncertain(point);
        add_if_known(&summary->counted_seconds, is_counted ? point->seconds : 0);
        const RoofType *type = point->flops > 0 ? roof_type_find(point->precision) : NULL;
        if (type) {
            under[roof_type_index(type)] += point->flops;
            roofs[roof_type_index(type)] = compute_roof(&roofline, point);
        }
    }
    for (size_t i = 0; i < ROOFS_MAX; i++) {
        if (!(under[i] >= LEAST_UNDER_ROOF * summary->flops))
            continue;
        if (!roofs[i])
            return;
        main_roof = main_roof && main_roof->value >= roofs[i]->value ? main_roof : roofs[i];
    }
    if (main_roof) {
        summary->roof = string_copy(main_roof->type->name);
        summary->attainment = summary->flops / (program_seconds(record) * main_roof->value);
    }
}

static void add_to_kind(json_t *kinds, const char *name, double seconds) {
    if (seconds > 0)
        json_put_number(kinds, name, fmax(json_get_number(kinds, name), 0) + seconds);
}

static void add_kinds(Record *record) {
    json_auto_t *kinds = json_object();
    double in_kernels = 0;
    FOR_EACH (point, record->points, record->point_count) {
        if (point->per_second || isnan(point->seconds))
            continue;
        const double optimizer = fmax(point->evidence.optimizer_seconds, 0);
        add_to_kind(kinds, "optimizer", optimizer);
        add_to_kind(kinds, point->kind ? kernel_kind_name(point->kind) : "other", point->seconds - optimizer);
        in_kernels += point->seconds;
    }
    if (json_object_size(kinds) == (json_object_get(kinds, "other") != NULL))
        return;
    /* Memsets and copies within the device are on the timeline, but are no points. */
    const double fills = record->timeline.kernel_seconds - in_kernels;
    add_to_kind(kinds, kernel_kind_name(KIND_COPY), fills > 1e-4 * in_kernels ? fills : 0);
    record->summary.seconds_by_kind = json_incref(kinds);
}

void summarize(Record *record) {
    Summary *summary = &record->summary;
    bool any_placed = false, all_projected = true;
    FOR_EACH (point, record->points, record->point_count) {
        if (point->per_second)
            continue;
        add_if_known(&summary->seconds, point->seconds);
        /* A kernel with no roof, or above it, keeps its time. */
        add_if_known(&summary->least_seconds, fmin(point->least_seconds, point->seconds));
        add_if_known(&summary->unplaced_seconds,
                     point->roof && !point_is_uncertain(point) ? NAN : point->seconds);
        add_if_known(&summary->projected_seconds, point->projected_seconds);
        any_placed = any_placed || point->roof;
        all_projected = all_projected && (isnan(point->seconds) || !isnan(point->projected_seconds));
    }
    if (!any_placed || summary->unplaced_seconds > MOST_UNPLACED * summary->seconds)
        summary->least_seconds = NAN;
    summary->projected_seconds = any_placed && all_projected ? summary->projected_seconds : NAN;
    FOR_EACH (point, record->points, record->point_count)
        if (!point->per_second)
            point->share = point->seconds / summary->seconds;
    add_flops(record);
    add_kinds(record);
    choose_changes(record);
}

double program_seconds(const Record *record) {
    const TimeShares *time = &record->timeline;
    double span = time->kernel_seconds + time->transfer_seconds + time->idle_seconds;
    return span > 0 ? span : record->summary.seconds;
}
