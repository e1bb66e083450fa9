#include "calib/placing.h"
#include "calib/roofline.h"
#include <math.h>
#include <stdlib.h>

/* About what the shortest kernel takes on any GPU. */
#define FIXED_SECONDS_PER_LAUNCH 2e-6

const char projection_assumptions[] =
    "The projection assumes the same kernels, FLOPs and DRAM bytes. Each kernel's least time follows the "
    "other board's roofs, and the rest of its time follows that board's arithmetic rate. It leaves out gaps, "
    "transfers and cache sizes, and a kernel with no roof keeps its time.";

/* Only its roof and least time are of use; the caller frees the roof. No roof is rescaled to the point's
 * clock: what lowered the clock on one board is taken to do so on the other. */
static Point placed_copy(const Roofline *roofline, const Point *point) {
    Point copy = *point;
    copy.other_chip = true;
    copy.roof = NULL;
    copy.least_seconds = NAN;
    place_point(roofline, &copy);
    return copy;
}

/* How many times longer the target takes for work that this roof paces. NaN unless both have it. */
static double slowdown(const Roofline *from, const Roofline *to, const char *name) {
    const Roof *here = roofline_find(from, name), *there = roofline_find(to, name);
    return here && there ? here->value / there->value : NAN;
}

/* The time above the roof goes to instructions and latencies, which faster DRAM does not shorten. */
static double project(const Roofline *from, const Roofline *to, const Point *here, const Point *there) {
    if (!here->roof || isnan(here->seconds))
        return there->roof && isnan(here->seconds) ? there->least_seconds : here->seconds;
    double at_roof = there->least_seconds / here->least_seconds, rest = here->seconds - here->least_seconds;
    if (rest <= 0)
        return here->seconds * at_roof;
    bool memory = roof_type_find(here->roof)->kind == ROOF_MEMORY;
    double core = slowdown(from, to, memory ? "fp32" : here->roof);
    double fixed = fmin(rest, fmax(here->launches, 0) * FIXED_SECONDS_PER_LAUNCH);
    return there->least_seconds + fixed + (rest - fixed) * (isnan(core) ? at_roof : core);
}

void record_project(Record *record, const Record *target) {
    Roofline from = roofline_of(record), to = roofline_of(target);
    bool any_placed = false;
    field_set(&record->source->projected_to, target->device.name);
    FOR_EACH (point, record->points, record->point_count) {
        /* Its time on this board says nothing of which roof binds it on the other. */
        Point untimed = *point;
        const Roof *compute = compute_roof(&from, point);
        untimed.seconds = compute ? NAN : point->seconds;
        if (compute && !compute->type->faster) /* it may have shown that it uses a faster form */
            untimed.precision = (char *)compute->type->name;
        Point here = placed_copy(&from, point), there = placed_copy(&to, &untimed);
        double seconds = point->per_second ? NAN : project(&from, &to, &here, &there);
        point->projected_seconds = isfinite(seconds) ? seconds : NAN;
        const RoofType *missing = here.roof && !there.roof ? missing_roof(&to, point) : NULL;
        if (missing)
            record_warn(record, "%.200s has no %s roof, so some kernels and the total are not projected",
                        target->device.name, missing->name);
        if (point->other_chip)
            record_warn(record, "the projection starts from roofs that are not those of the profiled chip");
        any_placed = any_placed || here.roof;
        free(here.roof);
        free(there.roof);
    }
    if (!any_placed)
        record_warn(record, "no kernel has a roof, so there is no projection; it needs FLOPs and bytes");
}
