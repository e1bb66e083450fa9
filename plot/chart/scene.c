#include "plot/chart/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SMALL_PAGE_TOP 12
#define FEW_ROOFS 5
#define BYPASSED_BELOW 0.1 /* of the bytes at L2 */

bool dot_in_strip(const Dot *dot) {
    return isnan(dot->intensity);
}

/* A point outside every ladder but named after `step`'s, as matmul.vendor is, is a reference for it. */
static bool point_is_reference_for(const Point *point, const Point *step) {
    if (point->series || !step->series)
        return false;
    size_t length = strlen(step->series);
    return strncmp(point->name, step->series, length) == 0 && point->name[length] == '.';
}

bool globs_choose(const char *globs, const char *name) {
    if (!globs || strcmp(globs, "all") == 0)
        return true;
    return name && strcmp(globs, "none") != 0 && id_matches(globs, name);
}

bool globs_choose_point(const char *globs, const Point *point) {
    ScopedArena arena = {0};
    return globs_choose(globs, point->name) || globs_choose(globs, point->series) ||
           globs_choose(globs, name_of_kernel(&arena, point->name));
}

static int longest_first(const void *first, const void *second) {
    const Point *one = *(const Point *const *)first, *other = *(const Point *const *)second;
    int order = ORDER(fmax(other->seconds, 0), fmax(one->seconds, 0));
    return order ? order : ORDER(one, other);
}

const Point **points_by_time(Arena *arena, const Record *record) {
    const Point **points = arena_allocate(arena, record->point_count, sizeof *points);
    for (size_t i = 0; i < record->point_count; i++)
        points[i] = &record->points[i];
    SORT(points, record->point_count, longest_first);
    return points;
}

static bool in_range(const double range[2], double value) {
    return !(value < range[0]) && !(range[1] > 0 && value > range[1]);
}

/* Hopper's copy engine, for one, goes past L1. What is left there would stretch the axis by decades. */
static bool bypasses(const Point *point, Level level) {
    return level == LEVEL_L1 && point->bytes[LEVEL_L1] < BYPASSED_BELOW * point->bytes[LEVEL_L2];
}

/* False if the point has no place at this level, or with `all_levels` at any. */
static bool locate(Dot *dot, const Point *point, const Plot *plot) {
    bool has_flops = point->flops > 0;
    dot->intensity = has_flops ? point->flops / point->bytes[plot->level] : NAN;
    for (Level level = LEVEL_COUNT; level-- > LEVEL_DRAM;) {
        double intensity = point->flops / point->bytes[level];
        dot->intensities[level] =
            plot->all_levels && axis_can_hold(intensity) && !bypasses(point, level) ? intensity : NAN;
        if (!isnan(dot->intensities[level]) &&
            (in_range(plot->x_range, intensity) || !in_range(plot->x_range, dot->intensity) ||
             !axis_can_hold(dot->intensity)))
            dot->intensity = intensity;
    }
    dot->rate = (has_flops ? point->flops : point->bytes[plot->level]) / point->seconds;
    return axis_can_hold(dot->rate) && (!has_flops || axis_can_hold(dot->intensity));
}

DrawStyle level_style(const Scene *scene, const Dot *dot, Level level) {
    DrawStyle style = style_of_series(level);
    style.dash = DASH_SOLID;
    style.hollow = dot && dot->style.hollow;
    if (dot && scene->plot->record_count > 1)
        style.colour = dot->style.colour;
    return style;
}

static bool is_reference(const Record *record, const Point *point) {
    for (size_t i = 0; i < record->point_count; i++)
        if (point_is_reference_for(point, &record->points[i]))
            return true;
    return false;
}

/* An overlay of workloads compares the best of each ladder, in each precision. A first step is the best in
 * none. */
static bool is_last_step(const Record *record, const Point *point) {
    bool is_first = true;
    FOR_EACH (other, record->points, record->point_count) {
        if (other == point || !strings_equal(point->series, other->series))
            continue;
        is_first = is_first && other > point;
        if (other > point &&
            (is_first || !point->precision || strings_equal(point->precision, other->precision)))
            return false;
    }
    return true;
}

/* Three or more records share the number of points that two would get. */
static size_t top_of(const Scene *scene, const Record *record) {
    const Plot *plot = scene->plot;
    size_t most = scene->is_small && record->source ? SMALL_PAGE_TOP : DEFAULT_TOP;
    if (plot->top || plot->points)
        most = PLOT_POINTS_MAX;
    if (plot->record_count > 2)
        most = most * 2 / plot->record_count;
    return plot->top && plot->top < most ? plot->top : most;
}

static void choose_points(Scene *scene, size_t record_index) {
    const Plot *plot = scene->plot;
    const Record *record = plot->records[record_index];
    bool may_thin = !plot->points && !plot->top && !record->source && record->point_count <= PLOT_POINTS_MAX;
    bool thinned = may_thin && plot->record_count > 1;
    bool without_references = thinned || (may_thin && scene->is_small);
    const size_t full = scene->dot_count + top_of(scene, record);
    const Point **points = points_by_time(scene->arena, record);
    for (size_t rank = 0; rank < record->point_count; rank++) {
        const Point *point = points[rank];
        if (!globs_choose_point(plot->points, point) || (without_references && is_reference(record, point)))
            continue;
        Dot dot = {.subject = {NULL, point, record_index, (size_t)(point - record->points)}};
        if (thinned && !is_last_step(record, point)) {
            scene->last_steps_only = true;
        } else if (!locate(&dot, point, plot)) {
            scene->unplaceable++;
        } else if (!dot_in_strip(&dot) &&
                   !(in_range(plot->x_range, dot.intensity) && in_range(plot->y_range, dot.rate))) {
            scene->out_of_range++;
        } else if (scene->dot_count == full) {
            scene->beyond_top++;
        } else {
            scene->bypassing += plot->all_levels && !dot_in_strip(&dot) && bypasses(point, LEVEL_L1);
            /* Its area grows with its share, from a size that can still be seen. */
            double share = record_is_program(record) && record->point_count > 1 ? point->share : NAN;
            dot.scale = share >= 0 ? sqrt(0.4 + 7 * fmin(share, 0.6)) : 1;
            *ARENA_APPEND(scene->arena, scene->dots, scene->dot_count) = dot;
        }
    }
}

static int as_in_records(const void *first, const void *second) {
    const Subject *one = &((const Dot *)first)->subject, *other = &((const Dot *)second)->subject;
    int order = ORDER(one->record_index, other->record_index);
    return order ? order : ORDER(one->point_index, other->point_index);
}

static bool is_default_roof(const Scene *scene, size_t record_index, const char *name) {
    const Plot *plot = scene->plot;
    for (Level level = LEVEL_DRAM; level < LEVEL_COUNT; level++)
        if ((plot->all_levels || level == plot->level) && strcmp(name, level_name(level)) == 0)
            return true;
    bool any_precision = false;
    FOR_EACH (dot, scene->dots, scene->dot_count) {
        if (dot->subject.record_index != record_index)
            continue;
        const Roof *compute = compute_roof(&scene->roofs[record_index].measured, dot->subject.point);
        if (compute && strcmp(compute->type->name, name) == 0)
            return true;
        any_precision = any_precision || (dot->subject.point->roof && dot->subject.point->precision);
    }
    /* A user's kernels get the roofs that they use, and no others. */
    if (plot->records[record_index]->source && any_precision)
        return false;
    if (strcmp(name, "fp32") == 0)
        return true;
    if (scene->plot->record_count > 1 || (scene->is_small && scene->dot_count))
        return false;
    return roof_type_find(name)->flags & ROOF_HEADLINE || id_matches(scene->is_small ? "l2" : "l?", name);
}

Span roofs_span(const Roofline *roofs, RoofKind kind) {
    Span span = span_empty();
    FOR_EACH (roof, roofs->roofs, roofs->count)
        if (roof->type->kind == kind)
            span_add(&span, roof->value);
    return span;
}

static const Roof *named_or_first(const Roofline *roofs, const char *name, RoofKind kind) {
    const Roof *roof = roofline_find(roofs, name);
    for (size_t i = 0; !roof && i < roofs->count; i++)
        if (roofs->roofs[i].type->kind == kind)
            roof = &roofs->roofs[i];
    return roof;
}

/* The one under which a user's kernels spend most of their time. A board's is FP32's. */
static const Roof *main_compute(const Record *record, const RecordRoofs *own) {
    const Roof *roofs = own->chosen.roofs, *most = named_or_first(&own->chosen, "fp32", ROOF_COMPUTE);
    if (!most || !record->source)
        return most;
    double seconds[ROOFS_MAX] = {0};
    FOR_EACH (point, record->points, record->point_count) {
        const Roof *used = point->flops > 0 ? compute_roof(&own->measured, point) : NULL;
        const Roof *drawn = used ? roofline_find(&own->chosen, used->type->name) : NULL;
        if (!drawn)
            continue;
        seconds[drawn - roofs] += fmax(point->seconds, 0);
        most = seconds[drawn - roofs] > seconds[most - roofs] ? drawn : most;
    }
    return most;
}

static void choose_roofs(Scene *scene, size_t record_index) {
    const Plot *plot = scene->plot;
    RecordRoofs *own = &scene->roofs[record_index];
    own->measured = roofline_of(plot->records[record_index]);
    bool few = own->measured.count * plot->record_count <= FEW_ROOFS;
    FOR_EACH (roof, own->measured.roofs, own->measured.count) {
        bool wanted = plot->roofs ? globs_choose(plot->roofs, roof->type->name)
                                  : few || is_default_roof(scene, record_index, roof->type->name);
        if (wanted && axis_can_hold(roof->value))
            own->chosen.roofs[own->chosen.count++] = *roof;
    }
    own->bandwidths = roofs_span(&own->chosen, ROOF_MEMORY);
    own->peaks = roofs_span(&own->chosen, ROOF_COMPUTE);
    own->memory = named_or_first(&own->chosen, level_name(plot->level), ROOF_MEMORY);
    own->compute = main_compute(plot->records[record_index], own);
}

static bool is_earlier_profile(const Plot *plot, const Subject *before, const Subject *after) {
    const Record *first = plot->records[before->record_index];
    const Record *second = plot->records[after->record_index];
    return before->record_index < after->record_index && first->source && second->source &&
           strings_equal(first->device.name, second->device.name) &&
           strings_equal(before->point->name, after->point->name);
}

static void link_dot(Scene *scene, size_t index) {
    Dot *dot = &scene->dots[index];
    for (size_t i = index; i-- > 0 && !dot->from;) {
        Dot *earlier = &scene->dots[i];
        if (dot_in_strip(earlier) != dot_in_strip(dot) || earlier->replaced)
            continue;
        earlier->replaced = is_earlier_profile(scene->plot, &earlier->subject, &dot->subject);
        if (earlier->replaced ||
            (earlier->subject.record_index == dot->subject.record_index &&
             strings_equal(earlier->subject.point->series, dot->subject.point->series))) {
            earlier->superseded = true;
            const char *precision = earlier->subject.point->precision;
            earlier->best_in_precision = !earlier->replaced && earlier->from && precision &&
                                         !strings_equal(precision, dot->subject.point->precision);
            dot->from = earlier;
        }
    }
}

static bool share_style(const Scene *scene, const Point *one, const Point *other) {
    if (scene->coloured_by_precision)
        return strings_equal(one->precision, other->precision) || (!one->precision && !other->precision);
    return strings_equal(one->series, other->series) || point_is_reference_for(one, other);
}

static DrawStyle style_within_record(Scene *scene, size_t index, size_t styles_used[2]) {
    const Point *point = scene->dots[index].subject.point;
    FOR_EACH (earlier, scene->dots, index) {
        if (!share_style(scene, point, earlier->subject.point))
            continue;
        scene->dots[index].reference = point_is_reference_for(point, earlier->subject.point);
        return scene->dots[index].reference ? (DrawStyle){.colour = COLOUR_MUTED, .shape = SHAPE_CIRCLE}
                                            : earlier->style;
    }
    if (scene->coloured_by_precision && !point->precision)
        return (DrawStyle){.colour = COLOUR_MUTED, .shape = SHAPE_WEDGE};
    /* The strip takes colours from the far end, which leaves the clearest ones to the roofline. The last is a
     * grey, which there would pass for a ring's or a roof's. */
    bool strip = dot_in_strip(&scene->dots[index]) && !scene->coloured_by_precision;
    size_t serial = styles_used[strip]++;
    if (strip)
        return style_of_series(SERIES_COLOURS - 1 - serial % SERIES_COLOURS);
    DrawStyle style = style_of_series(serial);
    style.colour = style_of_series(serial % (SERIES_COLOURS - 1)).colour;
    return style;
}

/* Styles go by record in an overlay, else by ladder, else by precision. A superseded dot is hollow. */
static void link_and_style(Scene *scene) {
    bool overlay = scene->plot->record_count > 1;
    scene->coloured_by_precision = !overlay && !scene->plot->all_levels;
    for (size_t i = 0; i < scene->dot_count; i++) {
        if (!scene->last_steps_only)
            link_dot(scene, i);
        if (scene->dots[i].subject.point->series)
            scene->coloured_by_precision = false;
    }
    size_t styles_used[2] = {0};
    for (size_t i = 0; i < scene->dot_count; i++) {
        Dot *dot = &scene->dots[i];
        dot->style =
            overlay ? style_of_series(dot->subject.record_index) : style_within_record(scene, i, styles_used);
        dot->style.dash = DASH_SOLID;
        if (scene->plot->all_levels && !overlay) /* the levels take the colours */
            dot->style.colour = COLOUR_TEXT;
        dot->style.hollow = dot->reference || point_is_wrong(dot->subject.point) ||
                            (dot->superseded && !dot->best_in_precision);
    }
}

Scene *scene_new(Arena *arena, const Plot *plot, Page page) {
    Scene *scene = arena_allocate(arena, 1, sizeof *scene);
    *scene = (Scene){.arena = arena, .plot = plot, .is_small = page.narrow || page.cells};
    for (size_t i = 0; i < plot->record_count; i++) {
        choose_points(scene, i);
        choose_roofs(scene, i);
    }
    SORT(scene->dots, scene->dot_count, as_in_records);
    link_and_style(scene);
    return scene;
}
