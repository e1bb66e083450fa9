/* Points that no device could have made, which are a sign that a file was misread or holds a wrong unit. */
#include "base/arena.h"
#include "base/units.h"
#include "calib/roofline.h"
#include <math.h>
#include <stdlib.h>

#define IMPOSSIBLE 2.5 /* times its roof; sparse products reach 2 */
#define CACHE_GAIN 10  /* over DRAM, at most */
#define LARGEST_CACHE_BYTES 512e6
#define FAR_APART 1000             /* the ratio of rates that suggests a wrong unit or count */
#define LAUNCH_BOUND_SECONDS 10e-6 /* a launch as short as this may rightly do next to nothing */
#define FLOPS_PER_BYTE 10          /* near enough to any chip's ridge, beside FAR_APART */

bool point_is_impossible(const Point *point) {
    const RoofType *roof = roof_type_find(point->roof);
    const bool may_be_cached = roof && roof->kind == ROOF_MEMORY &&
                               point->bytes[LEVEL_DRAM] / fmax(point->launches, 1) < LARGEST_CACHE_BYTES;
    return point->finding_count && point->findings->kind == FINDING_ABOVE_ROOF && !point->other_chip &&
           point->attainment > IMPOSSIBLE * (may_be_cached ? CACHE_GAIN : 1);
}

/* Its bytes a second, or what its FLOPs are worth in those. NaN where the bytes tell nothing: counters
 * rightly show none for data in a cache. */
static double activity(const Point *point) {
    if (isnan(point->bytes[LEVEL_DRAM]) || (point->counted == COUNTED_MEASURED && !(point->flops > 0)))
        return NAN;
    return fmax(point_touched_bytes(point), point->flops / FLOPS_PER_BYTE) / point->seconds;
}

static int idlest_first(const void *left, const void *right) {
    return ORDER(activity(*(const Point *const *)left), activity(*(const Point *const *)right));
}

static const char *name_some(Arena *arena, const Point *first, size_t count) {
    const char *name = arena_keep(arena, utf8_shorten(first->name, 60));
    return arena_format(arena, count > 1 ? "'%s' and %zu more" : "'%s'", name, count - 1);
}

void warn_of_misreads(Record *record) {
    ScopedArena arena = {0};
    const Point **order = arena_allocate(&arena, record->point_count, sizeof(Point *)), *highest = NULL;
    size_t count = 0, impossible = 0;
    FOR_EACH (point, record->points, record->point_count) {
        if (point_is_impossible(point)) {
            impossible++;
            highest = highest && highest->attainment > point->attainment ? highest : point;
        } else if (activity(point) > 0 && !(point->seconds < LAUNCH_BOUND_SECONDS * point->launches)) {
            order[count++] = point;
        }
    }
    if (highest)
        record_warn(record,
                    "the rates of %s cannot be, at up to %s the roof, so the program's FLOPs leave them out; "
                    "check the counts, the times, their units and the roofs",
                    name_some(&arena, highest, impossible), quantity(highest->attainment, "ratio").text);
    /* One far under all the others would pass for a slow kernel. A misread often has several victims. */
    qsort(order, count, sizeof(Point *), idlest_first);
    size_t low = count ? (count - 1) / 2 : 0;
    while (low && FAR_APART * activity(order[low - 1]) > activity(order[low]))
        low--;
    if (low)
        record_warn(record,
                    "the rates of %s are %.0f times under those of every other kernel; check the counts, the "
                    "times and their units",
                    name_some(&arena, order[low - 1], low), activity(order[low]) / activity(order[low - 1]));
}
