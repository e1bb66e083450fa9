/* A launch that was not counted takes the counts of its twins: launches of the same shape and arguments. With
 * none, it is interpolated along whichever of its sizes, or its time, best predicts each counted launch of
 * its kernel from the others. How well that does is the error. A launch that a copy replaced has another's
 * time, so its counts are trusted only as far as other counted launches predict them. */
#include "base/hash.h"
#include "trace/trace.h"
#include <string.h>

#define UNLIKE_TIME 1.5 /* times what its counts stand for: its work may differ as much */
#define SHORTEST_SECONDS 1e-6

enum { BY_TIME = LAUNCH_SIZES, AXES };
enum { OF_FLOPS, OF_BYTES, MEASURES };

typedef struct {
    const LogSample *logged;
    double at[AXES];
    double weight; /* how many of the placed launches it stands for */
    bool was_replaced;
} Sample;

typedef struct {
    Sample *sample;
    double residuals[MEASURES]; /* as predicted from the others */
} Member;

typedef struct {
    Member *members;
    size_t count, fitted_count;
    int axis;
    bool has_varied[AXES];
} Pool;

/* Some of one member, and the rest of another. */
typedef struct {
    const Member *near, *far;
    double far_share; /* under 0 beyond the nearer one */
} Blend;

typedef enum { POOL_SELF, POOL_TWINS, POOL_SHAPE, POOL_BUILD, POOL_NAME, POOL_KINDS } PoolKind;

static uint64_t pool_key(const Activity *launch, PoolKind kind) {
    const LaunchSizes sizes = activity_sizes(launch);
    const uint64_t build = launch->logged.name + (launch->arguments ? launch->arguments->build : 0),
                   keys[] = {[POOL_SELF] = (uintptr_t)launch,
                             [POOL_TWINS] = kind == POOL_TWINS
                                                ? hash_bytes(build + launch->key, &sizes, sizeof sizes)
                                                : 0,
                             [POOL_SHAPE] = launch->key,
                             [POOL_BUILD] = build,
                             [POOL_NAME] = launch->logged.name};
    return keys[kind] * PLAN_KEY_FACTOR + kind;
}

static void locate(const Activity *launch, double at[AXES]) {
    const LaunchSizes sizes = activity_sizes(launch);
    memcpy(at, sizes.of, sizeof sizes.of);
    at[BY_TIME] = activity_seconds(launch);
}

void sampling_add(Sampling *sampling, const Activity *launch, const LogSample *logged) {
    Arena *arena = &sampling->pools.arena;
    Sample *sample = arena_allocate(arena, 1, sizeof *sample);
    sample->logged = logged;
    sample->was_replaced = launch->logged.role == ROLE_REPLACED;
    locate(launch, sample->at);
    for (PoolKind kind = 0; kind < POOL_KINDS; kind++) {
        if ((!launch->arguments && (kind == POOL_TWINS || kind == POOL_BUILD)) ||
            (sample->was_replaced && kind == POOL_SELF))
            continue;
        Pool *pool = map_obtain(&sampling->pools, pool_key(launch, kind), sizeof *pool);
        ARENA_APPEND(arena, pool->members, pool->count)->sample = sample;
    }
}

static double measure(const PtxCounts *counts, int which) {
    return which == OF_FLOPS ? ptx_counts_flops(counts)
                             : counts->read_bytes + counts->written_bytes + counts->repeated_bytes;
}

static double measure_of(const Member *member, int which) {
    return measure(&member->sample->logged->counts, which);
}

/* Between its neighbours on an axis. Beyond them a size is followed in a straight line, from two that lie
 * well apart. `left_out` may be NULL; with it go those of the same size. `near` is NULL if none is left. */
static Blend blend_at(const Pool *pool, int axis, double x, const Member *left_out) {
    Blend blend = {0};
    double near_x = NAN, far_x = NAN;
    for (int pass = 0; pass < 2; pass++)
        FOR_EACH (each, pool->members, pool->count) {
            const double own = each->sample->at[axis];
            if (each == left_out || (left_out && axis != BY_TIME && own == x))
                continue;
            const bool is_across = (own - x) * (near_x - x) < 0, has_across = (far_x - x) * (near_x - x) < 0,
                       may_be_far = is_across || (axis != BY_TIME && size_factor(own, near_x) >= SIZES_ALIKE);
            if (pass == 0 && !(fabs(own - x) >= fabs(near_x - x))) {
                blend.near = each;
                near_x = own;
            } else if (pass == 1 && may_be_far &&
                       (is_across != has_across ? is_across : !(fabs(own - x) >= fabs(far_x - x)))) {
                blend.far = each;
                far_x = own;
            }
        }
    blend.far_share = blend.far ? (x - near_x) / (far_x - near_x) : 0;
    blend.far = blend.far ? blend.far : blend.near;
    return blend;
}

static double mix(const Blend *blend, double near, double far) {
    return blend->far_share == 0 ? near : near + blend->far_share * (far - near);
}

/* Sets the residuals, and gives their sum as a share of the counts. One that nothing predicts is all
 * residual. */
static double fit_along(Pool *pool, int axis) {
    double residuals[MEASURES] = {0}, totals[MEASURES] = {0};
    FOR_EACH (each, pool->members, pool->count) {
        const Blend blend = blend_at(pool, axis, each->sample->at[axis], each);
        for (int which = 0; which < MEASURES; which++) {
            const double predicted =
                blend.near ? mix(&blend, measure_of(blend.near, which), measure_of(blend.far, which)) : 0;
            residuals[which] += each->residuals[which] = fabs(predicted - measure_of(each, which));
            totals[which] += measure_of(each, which);
        }
    }
    return fmax(residuals[OF_FLOPS] / totals[OF_FLOPS], 0) + fmax(residuals[OF_BYTES] / totals[OF_BYTES], 0);
}

static bool is_unconfirmed(const Pool *pool) {
    return pool->count == 1 && pool->members->sample->was_replaced;
}

static void fit(Pool *pool, bool by_time_alone) {
    if (pool->fitted_count == pool->count)
        return;
    pool->fitted_count = pool->count;
    pool->axis = BY_TIME;
    if (pool->count == 1 && !is_unconfirmed(pool))
        return;
    double least = INFINITY;
    for (int axis = by_time_alone ? BY_TIME : 0; axis < AXES; axis++) {
        for (size_t i = 1; i < pool->count; i++)
            pool->has_varied[axis] |= pool->members[i].sample->at[axis] != pool->members->sample->at[axis];
        const double error = pool->has_varied[axis] ? fit_along(pool, axis) : INFINITY;
        if (error < least) {
            least = error;
            pool->axis = axis;
        }
    }
    fit_along(pool, pool->axis);
}

/* The share by which its work may differ in ways that the pool does not show: through a size that was never
 * seen to vary, or through its data, which only its time would tell. */
static double unseen_share(const Pool *pool, const Blend *blend, const double at[AXES], bool has_sizes) {
    const double *near = blend->near->sample->at, *far = blend->far->sample->at,
                 expected_seconds = fmax(mix(blend, near[BY_TIME], far[BY_TIME]), SHORTEST_SECONDS);
    double share = time_factor(at[BY_TIME], expected_seconds) < UNLIKE_TIME
                       ? 0
                       : fabs(at[BY_TIME] / expected_seconds - 1);
    for (int axis = 0; axis < LAUNCH_SIZES && has_sizes; axis++)
        if (!pool->has_varied[axis])
            share = fmax(share, fmin(size_factor(at[axis], near[axis]) - 1, 1));
    return share;
}

static PtxCounts counts_of(const Blend *blend) {
    PtxCounts counts = {0};
    ptx_counts_add(&counts, &blend->near->sample->logged->counts, 1 - blend->far_share);
    ptx_counts_add(&counts, &blend->far->sample->logged->counts, blend->far_share);
    return counts;
}

bool sampling_estimate(Sampling *sampling, const Activity *launch, bool is_placed, Estimated *estimated) {
    PoolKind kind = POOL_SELF;
    Pool *pool = map_get(&sampling->pools, pool_key(launch, kind));
    if (!pool)
        pool =
            map_get(&sampling->pools, pool_key(launch, kind = launch->arguments ? POOL_TWINS : POOL_SHAPE));
    if ((!pool || is_unconfirmed(pool)) && launch->arguments)
        pool = map_get(&sampling->pools, pool_key(launch, kind = POOL_BUILD));
    if (!pool)
        return false;
    fit(pool, kind != POOL_BUILD);
    double at[AXES], errors[MEASURES];
    locate(launch, at);
    Blend blend = blend_at(pool, pool->axis, at[pool->axis], NULL);
    if (!blend.near)
        return false;
    PtxCounts counts = counts_of(&blend);
    const bool has_run_out = measure(&counts, OF_FLOPS) < 0 || measure(&counts, OF_BYTES) < 0;
    if (has_run_out) { /* the straight line has passed zero */
        blend.far_share = 0;
        counts = counts_of(&blend);
    }
    const double unseen = has_run_out         ? 1
                          : kind == POOL_SELF ? 0
                                              : unseen_share(pool, &blend, at, kind == POOL_BUILD);
    for (int which = 0; which < MEASURES; which++)
        errors[which] = fabs(1 - blend.far_share) * blend.near->residuals[which] +
                        fabs(blend.far_share) * blend.far->residuals[which] +
                        unseen * measure(&counts, which);
    if (is_placed) {
        blend.near->sample->weight += 1 - blend.far_share;
        blend.far->sample->weight += blend.far_share;
    }
    *estimated = (Estimated){counts, errors[OF_FLOPS], errors[OF_BYTES], blend.near->sample->logged};
    return true;
}

void sampling_lines(const Sampling *sampling, const Activities *timed, uint64_t name, Map *lines) {
    static const LogDevice any;
    const Pool *pool =
        map_get(&sampling->pools, pool_key(&(Activity){{.name = name}, .device = &any}, POOL_NAME));
    for (size_t i = 0; pool && i < pool->count; i++) {
        const Sample *sample = pool->members[i].sample;
        for (size_t j = 0; j < sample->logged->line_count && sample->weight != 0; j++) {
            const LogLine *line = &sample->logged->lines[j];
            ptx_lines_add(lines, &(PtxLine){activities_text(timed, line->file), line->line, line->counts},
                          sample->weight);
        }
    }
}
