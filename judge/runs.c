#include "base/hash.h"
#include "base/memory.h"
#include "judge/stages.h"
#include "record/node.h"
#include "record/record_io.h"
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define FULL_CLOCK_SHARE 0.98

/* By what factor the work of one problem may differ between two runs. Work that was counted as the kernel ran
 * also changes with how the kernel is written. */
#define SAME_STATED_WORK 1.02
#define SAME_COUNTED_WORK 1.25

/* The same of the time under load. Seconds meet the power limit, and only minutes the heat. */
#define SAME_SOAK 4

static uint64_t key_of(const char *id, size_t repeats) {
    return hash_string(HASH_START + repeats, id);
}

/* Links differ by their place in the node, and a row of all its devices by their number too. */
static uint64_t key_in(const Record *record, const char *id) {
    if (!record->node || !record->device.id || !id_is_of_node(id))
        return key_of(id, 0);
    return hash_string(key_of(id, id_peer_number(id) ? 0 : record->node->neighbour_count), record->device.id);
}

static int by_key(const void *left, const void *right, void *rows) {
    const uint64_t a = ((Observation *)rows)[*(const uint32_t *)left].key;
    const uint64_t b = ((Observation *)rows)[*(const uint32_t *)right].key;
    return ORDER(a, b);
}

static void index_rows(ObservedRun *run) {
    run->by_key = arena_allocate(&run->arena, run->row_count, sizeof *run->by_key);
    for (uint32_t i = 0; i < run->row_count; i++)
        run->by_key[i] = i;
    qsort_r(run->by_key, run->row_count, sizeof *run->by_key, by_key, run->rows);
}

const Observation *run_find(const ObservedRun *run, const Observation *like) {
    /* Like runs have their rows in one order, and a search reads much of a fleet's memory. */
    const size_t place = like->run ? (size_t)(like - like->run->rows) : 0;
    if (run && place < run->row_count && run->rows[place].key == like->key)
        return &run->rows[place];
    for (size_t low = 0, high = run ? run->row_count : 0; low < high;) {
        const size_t middle = (low + high) / 2;
        const Observation *row = &run->rows[run->by_key[middle]];
        if (row->key == like->key)
            return row;
        if (row->key < like->key)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const Observation *run_find_id(const ObservedRun *run, const char *id) {
    return run ? run_find(run, &(Observation){.key = key_in(run->record, id)}) : NULL;
}

const char *run_host(const ObservedRun *run) {
    return run->record->host.name ? run->record->host.name : "unknown";
}

void runs_add(Arena *arena, Runs *runs, ObservedRun *run) {
    runs->runs = arena_grow(arena, runs->runs, runs->count, sizeof(ObservedRun *));
    runs->runs[runs->count++] = run;
}

char *kind_of_device(const DeviceFacts *device) {
    SCOPED char *model = device_model(device);
    return string_format("%s\n%s", model, device->backend ? device->backend : "");
}

static Estimate estimate_of(double value, const double *rounds, size_t count) {
    Estimate estimate = count ? estimate_of_rounds(rounds, count) : estimate_of_rounds(&value, 1);
    estimate.value = value;
    return estimate;
}

/* A soak is one long round of a kernel whose short rounds are in the same record, and takes their noise. */
static Estimate estimate_of_measurement(const Record *record, const Measurement *row) {
    if (row->status != STATUS_OK)
        return (Estimate){.value = NAN};
    Estimate estimate = estimate_of(row->value, row->rounds, row->round_count);
    if (!isnan(estimate.round_variance))
        return estimate;
    const MeasurementType type = measurement_type(row->id);
    const Measurement *burst = type.form == FORM_SUSTAINED ? record_measurement(record, type.base) : NULL;
    if (burst && burst->status == STATUS_OK) {
        const Estimate lender = estimate_of(burst->value, burst->rounds, burst->round_count);
        estimate.round_variance = lender.round_variance;
        estimate.freedom = lender.freedom;
    }
    return estimate;
}

static float soak_seconds_of(const Record *record, const Measurement *row) {
    if (row->round_count > 1 || !record->soak_count)
        return 0;
    const MeasurementType type = measurement_type(row->id);
    const Soak *soak = type.form == FORM_SUSTAINED ? record_soak(record, type.base) : NULL;
    return soak ? (float)fmax(soak->seconds, 0) : 0;
}

static Observation observe_measurement(const ObservedRun *run, const Measurement *row, const char *only) {
    /* An H100's power flag lingers after tensor work, over rows that run at full clock. */
    const bool at_full_clock = row->clock_hz > FULL_CLOCK_SHARE * run->record->device.max_clock_hz;
    return (Observation){
        .id = row->id,
        .unit = row->unit,
        .reason = row->status == STATUS_OK ? NULL
                  : row->reason            ? row->reason
                                           : "no reason given",
        .key = key_in(run->record, row->id),
        .run = run,
        .measurement = row,
        .estimate = estimate_of_measurement(run->record, row),
        .clock_hz = row->clock_hz,
        .memory_clock_hz = row->memory_clock_hz,
        .size = row->method.size,
        .revision = (float)row->method.revision,
        .soak_seconds = soak_seconds_of(run->record, row),
        .source = row->method.hash ? (uint32_t)hash_string(HASH_START, row->method.hash) : 0,
        .status = row->status,
        .is_chosen = id_matches(only, row->id),
        .power_throttled = (row->throttle & THROTTLE_POWER) && !at_full_clock,
        .thermally_throttled = row->throttle & THROTTLE_THERMAL,
    };
}

void run_free(void *run) {
    record_free(((ObservedRun *)run)->own_record);
    arena_free(&((ObservedRun *)run)->arena);
    free(run);
}

ObservedRun *run_new(Arena *arena, const Record *record, const Criteria *criteria) {
    ObservedRun *run = allocate(1, sizeof *run);
    if (arena)
        arena_adopt(arena, run, run_free);
    run->record = record;
    run->rows = arena_allocate(&run->arena, record->measurement_count, sizeof *run->rows);
    for (size_t i = 0; i < record->measurement_count; i++)
        run->rows[run->row_count++] = observe_measurement(run, &record->measurements[i], criteria->only);
    index_rows(run);
    return run;
}

/* Leaves nothing in `from` to be freed. */
#define MOVE(to, from) ((to) = (from), (from) = (__typeof__(from)){0})

void run_cut_down(ObservedRun *run, Map *words) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    FOR_EACH (row, run->rows, run->row_count) {
        row->id = map_intern(words, row->id);
        row->unit = map_intern(words, row->unit);
        row->reason = row->reason ? map_intern(words, row->reason) : NULL;
        row->measurement = NULL;
    }
    pthread_mutex_unlock(&lock);
    Record *whole = run->own_record, *facts = allocate(1, sizeof *facts);
    facts->complete = whole->complete;
    facts->run.host_load = whole->run.host_load;
    MOVE(facts->created, whole->created);
    MOVE(facts->host, whole->host);
    MOVE(facts->device, whole->device);
    MOVE(facts->caches, whole->caches);
    MOVE(facts->cache_count, whole->cache_count);
    MOVE(facts->program, whole->program);
    MOVE(facts->node, whole->node);
    record_free(whole);
    run->record = run->own_record = facts;
}

/* Bytes that counters saw are no measure of the problem: a better kernel moves fewer. */
static double work_of(const Point *point) {
    return point->flops > 0 ? point->flops : point_was_profiled(point) ? NAN : point->bytes[LEVEL_DRAM];
}

/* An operator may come to launch fewer kernels, and longer ones. */
static double calls_of(const Point *point) {
    return point->evidence.calls > 0 ? point->evidence.calls : point->launches > 0 ? point->launches : 1;
}

/* Release 1.1 counted only an operator's launches. */
bool are_timed_alike(const Point *a, const Point *b) {
    const double calls = fmax(a->evidence.calls, b->evidence.calls);
    return isnan(a->evidence.calls) == isnan(b->evidence.calls) ||
           (calls == a->launches && calls == b->launches);
}

/* By the time of one launch or call, in the rounds of `rafter kernel` if it has them; or by its rate. */
static Observation observe_kernel(const ObservedRun *run, const Point *point, bool by_rate) {
    const double rate = (point->flops > 0 ? point->flops : point->bytes[LEVEL_DRAM]) / point->seconds;
    const double value = by_rate ? rate : point->seconds / calls_of(point);
    bool has_rounds = !by_rate;
    for (size_t i = 0; i < point->round_count; i++)
        has_rounds = has_rounds && point->round_seconds[i] > 0;
    const bool is_known = value > 0 && isfinite(value);
    return (Observation){
        .id = point->name,
        .unit = by_rate ? point_rate_unit(point) : "s",
        .reason = is_known  ? NULL
                  : by_rate ? "its rate is not known"
                            : "its time is not known",
        .run = run,
        .point = point,
        .estimate = is_known ? estimate_of(value, point->round_seconds, has_rounds ? point->round_count : 0)
                             : (Estimate){.value = NAN},
        .clock_hz = point->evidence.clock_hz,
        .memory_clock_hz = NAN,
        .size = by_rate ? NAN : work_of(point),
        .revision = NAN,
        .status = is_known ? STATUS_OK : STATUS_SKIPPED,
        .is_kernel = true,
    };
}

/* Launches can shrink while their number grows, and a new kernel has no row to regress in. The total is of
 * the chosen kernels, or of all if it alone was chosen, and only a "!" leaves it out. Rates and the cases of
 * `rafter kernel` have none. */
static void add_total(ObservedRun *run, const char *only) {
    bool any_chosen = false;
    for (size_t i = 0; i < run->row_count; i++)
        any_chosen = any_chosen || run->rows[i].is_chosen;
    double seconds = 0, flops = 0;
    FOR_EACH (row, run->rows, run->row_count) {
        if (any_chosen && !row->is_chosen)
            continue;
        seconds += row->point->per_second || row->point->round_count ? NAN : fmax(row->point->seconds, 0);
        flops += fmax(row->point->flops, 0);
    }
    SCOPED char *all_but_left_out = string_format("*,%s", only ? only : "*");
    if (seconds > 0)
        run->rows[run->row_count++] = (Observation){
            .id = TOTAL_ROW_ID,
            .unit = "s",
            .key = key_of(TOTAL_ROW_ID, SIZE_MAX),
            .run = run,
            .estimate = estimate_of(seconds, NULL, 0),
            .clock_hz = NAN,
            .memory_clock_hz = NAN,
            .size = flops > 0 ? flops : NAN,
            .revision = NAN,
            .is_kernel = true,
            .is_chosen = id_matches(any_chosen ? all_but_left_out : only, TOTAL_ROW_ID),
        };
}

/* Launches that were kept apart share a name, and are matched in their order. A file that gave only rates has
 * no time to compare, so such a kernel goes by its rate in every run. */
void runs_observe_kernels(const History *history, const Criteria *criteria) {
    ScopedMap by_rate = {0};
    for (size_t i = 0; i < history->count; i++) {
        const Record *record = history->runs[i]->record;
        for (size_t j = 0; j < record->point_count; j++)
            if (record->points[j].per_second)
                map_intern(&by_rate, record->points[j].name);
    }
    for (size_t i = 0; i < history->count; i++) {
        ObservedRun *run = history->runs[i];
        ScopedMap repeats = {0};
        run->row_count = run->record->point_count;
        run->rows = arena_allocate(&run->arena, run->row_count + 1, sizeof *run->rows);
        for (size_t j = 0; j < run->row_count; j++) {
            const Point *point = &run->record->points[j];
            size_t *seen = map_obtain_named(&repeats, point->name, sizeof *seen);
            run->rows[j] = observe_kernel(run, point, map_get_named(&by_rate, point->name));
            run->rows[j].key = key_of(point->name, (*seen)++);
            run->rows[j].is_chosen = id_matches(criteria->only, point->name);
        }
        add_total(run, criteria->only);
        index_rows(run);
    }
}

static bool is_counted_as_it_ran(const Point *point) {
    return point_was_profiled(point) || point->counted_by == COUNTED_BY_INSTRUMENTED;
}

/* The same work may be cut into more launches, and the same launch may be made more often. A program that
 * does more work has a longer total, which is a loss; but one that does less has not gained. */
static bool is_same_problem(const Observation *before, const Observation *after) {
    const Point *was = before->point, *is = after->point;
    if (!was || !is)
        return !(before->size > SAME_COUNTED_WORK * after->size);
    const double most =
        log(is_counted_as_it_ran(was) || is_counted_as_it_ran(is) ? SAME_COUNTED_WORK : SAME_STATED_WORK);
    const double in_all = log(after->size / before->size);
    const double launches = log(fmax(calls_of(is), 1) / fmax(calls_of(was), 1));
    if (strcmp(after->unit, "s") == 0 && !are_timed_alike(was, is))
        return false;
    return (was->flops > 0) != (is->flops > 0) || !(fmin(fabs(in_all), fabs(in_all - launches)) > most);
}

const char *other_work_of(const Observation *a, const Observation *b) {
    const float shorter = fminf(a->soak_seconds, b->soak_seconds);
    if (shorter > 0 && fmaxf(a->soak_seconds, b->soak_seconds) > SAME_SOAK * shorter)
        return "one side was held under load far longer";
    const Record *one = a->run->record, *other = b->run->record;
    if (string_starts_with(a->id, PROGRAM_PREFIX) && one->program && other->program &&
        strings_differ(one->program->command_digest, other->program->command_digest))
        return "the program's name or arguments differ";
    return are_of_other_links(one, other, a->id) ? "it joins other slots than before, in another way" : NULL;
}

/* Where a side has no known revision, the hash of the source decides. */
bool are_comparable(const Observation *a, const Observation *b) {
    if (!has_value(a) || !has_value(b) || strcmp(a->unit, b->unit) != 0)
        return false;
    if (a->is_kernel)
        return is_same_problem(a, b);
    const bool same_code =
        isnan(a->revision) || isnan(b->revision)
            ? !a->source || !b->source || a->source == b->source
            : a->revision == b->revision &&
                  !strings_differ(a->run->record->device.backend, b->run->record->device.backend);
    return same_code && !islessgreater(a->size, b->size) && !other_work_of(a, b);
}

/* The values come first, since they nearly always differ, and a fleet's records no longer hold them. */
bool runs_are_copies(const ObservedRun *a, const ObservedRun *b) {
    bool same = !strings_differ(a->record->created, b->record->created) && a->row_count == b->row_count;
    for (size_t i = 0; same && i < a->row_count; i++)
        same = !islessgreater(a->rows[i].estimate.value, b->rows[i].estimate.value);
    json_auto_t *one = same ? record_to_json(a->record) : NULL;
    json_auto_t *other = same ? record_to_json(b->record) : NULL;
    return same && json_equal(one, other);
}
