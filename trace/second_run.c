#include "base/memory.h"
#include "trace/trace.h"
#include <stdlib.h>

enum { SPREAD_LAUNCHES = 3 }; /* the first, the middle and the last */

/* What the first run gives of one kernel's selected launches. */
typedef struct {
    bool lacks_counts;
    double flops, bytes, flops_error, bytes_error;
} Known;

typedef struct {
    const Activity **launches; /* the selected ones */
    size_t launch_count;
    double seconds;
    const Activity *chosen[SHAPE_SAMPLES_MAX];
    uint32_t chosen_count;
} LaunchShape;

static bool may_have_ptx(const Activities *timed, const Activity *launch) {
    const LogRefusal *refusal = map_get(&timed->refusals, launch->logged.name);
    return launch->logged.kind == ACTIVITY_KERNEL && launch->selected && launch->device->capability &&
           !launch->work.number && !link_has_counts(launch->link) && !(refusal && refusal->is_final);
}

static Map what_is_known(Sampling *sampling, const Activities *timed) {
    Map kernels = {0};
    FOR_EACH (a, timed->items, timed->count) {
        Estimated estimated = {0};
        if (!may_have_ptx(timed, a))
            continue;
        Known *known = map_obtain(&kernels, a->logged.name, sizeof *known);
        known->lacks_counts |= !sampling_estimate(sampling, a, false, &estimated);
        known->flops += ptx_counts_flops(&estimated.counts);
        known->bytes += estimated.counts.read_bytes + estimated.counts.written_bytes;
        known->flops_error += estimated.flops_error;
        known->bytes_error += estimated.bytes_error;
    }
    return kernels;
}

static bool is_wanted(const Map *kernels, uint64_t name) {
    const Known *known = map_get(kernels, name);
    return known && (known->lacks_counts || known->flops_error > MOST_COUNT_ERROR * known->flops ||
                     known->bytes_error > MOST_COUNT_ERROR * known->bytes);
}

/* From the chosen launch that is most like it, in its sizes and its time. */
static double distance(const LaunchShape *shape, const Activity *launch) {
    const LaunchSizes sizes = activity_sizes(launch);
    double least = INFINITY;
    for (uint32_t i = 0; i < shape->chosen_count; i++) {
        const LaunchSizes others = activity_sizes(shape->chosen[i]);
        least = fmin(least, fmax(sizes_factor(&sizes, &others),
                                 time_factor(activity_seconds(launch), activity_seconds(shape->chosen[i]))));
    }
    return least;
}

/* One kernel with one shape may do different amounts of work. So after a few that are spread over the run
 * comes each time the launch that is least like those. */
static bool choose_one(LaunchShape *shape) {
    const Activity *next = NULL;
    const size_t spread = shape->launch_count < SPREAD_LAUNCHES ? shape->launch_count : SPREAD_LAUNCHES;
    double most = SIZES_ALIKE;
    if (shape->chosen_count < spread)
        next =
            shape->launches[spread > 1 ? shape->chosen_count * (shape->launch_count - 1) / (spread - 1) : 0];
    for (size_t i = 0; i < shape->launch_count && shape->chosen_count >= spread; i++) {
        const double own = distance(shape, shape->launches[i]);
        next = own > most ? shape->launches[i] : next;
        most = fmax(most, own);
    }
    if (next)
        shape->chosen[shape->chosen_count++] = next;
    return next;
}

static int longest_first(const void *left, const void *right) {
    return ORDER((*(LaunchShape *const *)right)->seconds, (*(LaunchShape *const *)left)->seconds);
}

static void write_shapes(LaunchShape *const *shapes, size_t count, Text *file) {
    SCOPED CountingPlan *plan = allocate(1, sizeof *plan);
    for (size_t i = 0; i < count && shapes[i]->chosen_count; i++) {
        const Activity *first = shapes[i]->launches[0];
        PlanShape *slot = plan_slot(&plan->plan, first->key);
        *slot = (PlanShape){.key = first->key,
                            .first_sample = sizeof(DevicePlan) + plan->sample_count * PTX_SAMPLE_BYTES,
                            .sample_count = shapes[i]->chosen_count};
        for (uint32_t j = 0; j < slot->sample_count; j++) {
            slot->launches[j] = shapes[i]->chosen[j]->launch;
            slot->last_launch = slot->launches[j] > slot->last_launch ? slot->launches[j] : slot->last_launch;
        }
        plan->threads[slot - plan->plan.slots] = (uint64_t)fmin(activity_threads(first), 0x1p63);
        plan->sample_count += slot->sample_count;
    }
    text_add_bytes(file, plan, sizeof *plan);
}

/* Wanted or not, each kernel must keep to its registers. Two modules may have kernels of one name. */
static void write_kernels(const Activities *timed, const Map *known, Text *file) {
    ScopedMap fewest = {0};
    FOR_EACH (a, timed->items, timed->count) {
        const Activity *least = map_get(&fewest, a->logged.name);
        if (a->logged.kind == ACTIVITY_KERNEL && (!least || a->logged.registers < least->logged.registers))
            map_put(&fewest, a->logged.name, a);
    }
    for (size_t i = 0; i < fewest.count; i++) {
        const LogActivity *logged = &((const Activity *)fewest.entries[i].value)->logged;
        text_printf(file, "%u %d %s\n", logged->registers, is_wanted(known, logged->name),
                    activities_text(timed, logged->name));
    }
}

double second_run_make_plan(Sampling *sampling, const Activities *timed, Text *plan) {
    ScopedMap known = what_is_known(sampling, timed), by_key = {0};
    SCOPED LaunchShape **shapes = NULL;
    size_t count = 0, samples = 0;
    double wanted_seconds = 0, seconds = 0;
    FOR_EACH (a, timed->items, timed->count) {
        seconds += a->logged.kind == ACTIVITY_KERNEL && a->selected ? activity_seconds(a) : 0;
        if (!may_have_ptx(timed, a) || !is_wanted(&known, a->logged.name))
            continue;
        LaunchShape *shape = map_obtain(&by_key, a->key, sizeof *shape);
        if (!shape->launch_count)
            *APPEND(shapes, count) = shape;
        *ARENA_APPEND(&by_key.arena, shape->launches, shape->launch_count) = a;
        shape->seconds += activity_seconds(a);
        wanted_seconds += activity_seconds(a);
    }
    SORT(shapes, count, longest_first);
    for (uint32_t round = 0; round < SHAPE_SAMPLES_MAX; round++)
        for (size_t i = 0; i < count && samples < PLAN_SAMPLES_MAX; i++)
            samples += shapes[i]->chosen_count == round && choose_one(shapes[i]);
    write_shapes(shapes, count, plan);
    write_kernels(timed, &known, plan);
    return count ? wanted_seconds / seconds : 0;
}

/* Several processes or devices may each have a launch of that number. It stands for the first. */
void second_run_add_samples(Sampling *sampling, Activities *timed, const Activities *second) {
    ScopedMap launches = {0};
    for (size_t i = timed->count; i-- > 0;)
        if (timed->items[i].logged.kind == ACTIVITY_KERNEL)
            map_put(&launches, timed->items[i].key + 2 * (uint64_t)timed->items[i].launch, &timed->items[i]);
    for (size_t i = 0; i < second->texts.count; i++) /* the files of its lines */
        map_put(&timed->texts, second->texts.entries[i].key, second->texts.entries[i].value);
    for (size_t i = 0; i < second->sample_count; i++) {
        const LogSample *sample = second->samples[i];
        const Activity *launch = map_get(&launches, sample->head.key + 2 * (uint64_t)sample->head.launch);
        if (launch)
            sampling_add(sampling, launch, sample);
    }
}
