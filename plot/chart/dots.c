#include "plot/chart/chart.h"

#include <math.h>
#include <string.h>

#define ARROW_GAP (MARK_RADIUS + 2)
#define SHARED_LABEL_DISTANCE 18.0

/* The sizes of two marks at one place, so that the first still shows round the second. */
#define NESTED_OUTER 1.3
#define NESTED_INNER 0.68

static void draw_arrow(const Dot *dot, Figure *figure, const Panel *panel) {
    const Position from = dot->from->position, to = dot->position;
    if (position_distance(from, to) < 2 * ARROW_GAP + 5)
        return;
    Item *arrow = figure_line(figure, panel, position_towards(from, to, ARROW_GAP),
                              position_towards(to, from, ARROW_GAP), dot->style, 1.1);
    arrow->kind = ITEM_ARROW;
    arrow->subject = dot->subject;
}

/* The first of the other records' dots of this name that is near enough to share a label, or NULL. */
static const Dot *near_twin(const Scene *scene, const Dot *dot) {
    FOR_EACH (other, scene->dots, scene->dot_count)
        if (other->subject.record_index != dot->subject.record_index && !other->replaced &&
            dot_in_strip(other) == dot_in_strip(dot) &&
            strings_equal(other->subject.point->name, dot->subject.point->name) &&
            position_distance(other->position, dot->position) < SHARED_LABEL_DISTANCE)
            return other;
    return NULL;
}

static bool tops_its_ladder(const Scene *scene, const Dot *dot) {
    for (const Dot *earlier = scene->dots; earlier < dot; earlier++)
        if (!earlier->style.hollow && earlier->subject.record_index == dot->subject.record_index &&
            strings_equal(earlier->subject.point->series, dot->subject.point->series))
            return false;
    return !dot->style.hollow && (dot->from || scene->last_steps_only);
}

/* On a small page a ladder is named once, at its top. The steps that arrows join to it get their own word;
 * the earlier ones only where it fits. */
static const char *label_text(const Scene *scene, const Dot *dot, bool *optional) {
    const Point *point = dot->subject.point;
    if (dot->reference) /* its ring lies beside its ladder */
        return strrchr(point->name, '.') + 1;
    size_t length = point->series ? strlen(point->series) : 0;
    if (!scene->is_small || !length || strncmp(point->name, point->series, length) != 0 ||
        point->name[length] != '.')
        return name_of_kernel(scene->arena, point->name);
    *optional = dot->style.hollow;
    if (tops_its_ladder(scene, dot))
        return point->series;
    return *optional || dot->from ? point->name + length + 1 : point->name;
}

static void ask_for_label(const Scene *scene, const Dot *dot, Figure *figure, const Panel *panel) {
    bool optional = false;
    const char *text = scene->key ? dot->numbers : label_text(scene, dot, &optional);
    if (!text)
        return;
    Label *label =
        labels_add(figure, panel, text, dot->position, dot->twin ? COLOUR_TEXT : dot->style.colour);
    label->subject = dot->subject;
    label->optional = optional;
    if (scene->key)
        label->font = FONT_SMALL;
}

static double radius_of(const Dot *dot, const Page *page) {
    double radius = MARK_RADIUS * dot->scale * (page->narrow ? 0.85 : 1) * (dot->reference ? 1.5 : 1);
    if (dot->twin && !dot->replaced && position_distance(dot->twin->position, dot->position) < MARK_RADIUS)
        radius *= dot->twin > dot ? NESTED_OUTER : NESTED_INNER;
    return radius;
}

/* A mark for each level, and the line that joins them. One that would hide another is drawn within it. */
static void draw_levels(const Scene *scene, const Dot *dot, double radius, Figure *figure,
                        const Panel *panel) {
    Span span = span_empty();
    Position at[LEVEL_COUNT];
    for (Level level = LEVEL_DRAM; level < LEVEL_COUNT; level++) {
        span_add(&span, dot->intensities[level]);
        at[level] = page_snap(&figure->page, panel_position(panel, dot->intensities[level], dot->rate));
    }
    Position from = panel_position(panel, span.low, dot->rate),
             to = panel_position(panel, span.high, dot->rate);
    if (span.high > span.low && line_clip(&from, &to, panel->frame))
        figure_line(figure, panel, from, to, (DrawStyle){.colour = COLOUR_MUTED}, 0.8)->subject =
            dot->subject;
    for (Level level = LEVEL_COUNT; level-- > LEVEL_DRAM;) {
        double size = radius;
        for (Level other = LEVEL_DRAM; other < LEVEL_COUNT; other++)
            if (other != level && fabs(at[other].x - at[level].x) < radius)
                size *= other > level ? NESTED_INNER : NESTED_OUTER;
        if (dot->intensities[level] >= panel->x.low && dot->intensities[level] <= panel->x.high)
            figure_mark(figure, panel, at[level], level_style(scene, dot, level), size)->subject =
                dot->subject;
    }
}

/* The rates that a kernel may have, where its counts are uncertain. */
static void draw_range(const Dot *dot, Figure *figure, const Panel *panel) {
    const double factor = 1 + point_count_error(dot->subject.point);
    Position from = {dot->position.x, panel_position(panel, panel->x.low, dot->rate / factor).y},
             to = {dot->position.x, panel_position(panel, panel->x.low, dot->rate * factor).y};
    if (point_is_uncertain(dot->subject.point) && line_clip(&from, &to, panel->frame))
        figure_line(figure, panel, from, to, (DrawStyle){.colour = dot->style.colour}, 1.2)->subject =
            dot->subject;
}

static void draw_dot(const Scene *scene, const Dot *dot, Figure *figure, const Panel *panel) {
    if (dot->from)
        draw_arrow(dot, figure, panel);
    draw_range(dot, figure, panel);
    const double radius = radius_of(dot, &figure->page);
    const DrawStyle style = scene->plot->all_levels ? level_style(scene, dot, LEVEL_DRAM) : dot->style;
    if (scene->plot->all_levels && !dot_in_strip(dot))
        draw_levels(scene, dot, radius, figure, panel);
    else
        figure_mark(figure, panel, dot->position, style, radius)->subject = dot->subject;
}

void dots_draw(Scene *scene, bool strip, Figure *figure, const Panel *panel) {
    FOR_EACH (dot, scene->dots, scene->dot_count) {
        dot->twin = near_twin(scene, dot);
        dot->is_labelled = dot_in_strip(dot) == strip && !dot->replaced && !(dot->twin && dot->twin < dot);
    }
    for (int references = 1; references >= 0; references--)
        FOR_EACH (dot, scene->dots, scene->dot_count)
            if (dot_in_strip(dot) == strip && dot->reference == references)
                draw_dot(scene, dot, figure, panel);
    key_number_dots(scene);
    FOR_EACH (dot, scene->dots, scene->dot_count)
        if (dot->is_labelled)
            ask_for_label(scene, dot, figure, panel);
}
