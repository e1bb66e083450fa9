#include "plot/chart/chart.h"

#include "base/memory.h"
#include <math.h>
#include <string.h>

#define MAIN_THICKNESS 2.2
#define OTHER_THICKNESS 1.1
#define SHARED_CAPTION_DISTANCE 22.0 /* pixels between lines that leave no room for a label each */
#define RIDGES_NAMED_UP_TO 8         /* roofs; among more, a name could be any ridge's */
#define SUSTAINED_SHOWN_BELOW 0.97   /* of the burst rate */

typedef struct {
    const Scene *scene;
    Figure *figure;
    const Panel *panel;
    size_t record_index;
    const Roofline *roofs;
    const Roof *memory, *compute; /* the main ones; either may be NULL */
} Drawing;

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

const Roof *roofs_main_memory(const Scene *scene, size_t record_index) {
    return named_or_first(&scene->roofs[record_index], level_name(scene->plot->level), ROOF_MEMORY);
}

/* The one under which a user's kernels spend most of their time. A board's is FP32's. */
static const Roof *main_compute(const Scene *scene, size_t record_index) {
    const Record *record = scene->plot->records[record_index];
    const Roofline *roofs = &scene->roofs[record_index];
    const Roof *most = named_or_first(roofs, "fp32", ROOF_COMPUTE);
    double seconds[ROOFS_MAX] = {0};
    for (const Point *point = record->points; record->source && point < record->points + record->point_count;
         point++) {
        const Roof *own = point->flops > 0 ? compute_roof(&scene->measured[record_index], point) : NULL;
        const Roof *drawn = own ? roofline_find(roofs, own->type->name) : NULL;
        if (!drawn || !most)
            continue;
        seconds[drawn - roofs->roofs] += fmax(point->seconds, 0);
        most = seconds[drawn - roofs->roofs] > seconds[most - roofs->roofs] ? drawn : most;
    }
    return most;
}

static size_t count_copies(const Scene *scene, size_t record_count, const Roof *roof) {
    size_t copies = 0;
    for (size_t i = 0; i < record_count; i++) {
        const Roof *other = roofline_find(&scene->roofs[i], roof->type->name);
        copies += other && other->value == roof->value;
    }
    return copies;
}

bool roof_is_repeated(const Scene *scene, size_t record_index, const Roof *roof) {
    return count_copies(scene, record_index, roof) > 0;
}

DrawStyle roof_style(const Scene *scene, size_t record_index, const Roof *roof) {
    size_t records = scene->plot->record_count;
    for (Level level = LEVEL_DRAM; scene->plot->all_levels && records == 1 && level < LEVEL_COUNT; level++)
        if (strcmp(roof->type->name, level_name(level)) == 0)
            return level_style(scene, NULL, level);
    return count_copies(scene, records, roof) == records ? (DrawStyle){.colour = COLOUR_ROOF}
                                                         : style_of_series(record_index);
}

char *roof_caption(const Roof *roof) {
    return string_format("%s: %s%s", roof->type->label, roof->source->lower_bound ? "≥ " : "",
                         quantity(roof->value, roof->source->unit).text);
}

/* The roof's line at `value`, from the frame's edge to where it meets the highest roof of the other kind. */
static bool roof_ends(const Drawing *drawing, RoofKind kind, double value, Position *edge, Position *ridge) {
    const Panel *panel = drawing->panel;
    Span others = roofs_span(drawing->roofs, kind == ROOF_MEMORY ? ROOF_COMPUTE : ROOF_MEMORY);
    if (kind == ROOF_MEMORY) {
        double end = span_is_empty(others) ? panel->x.high : others.high / value;
        *edge = panel_position(panel, panel->x.low, panel->x.low * value);
        *ridge = panel_position(panel, end, end * value);
    } else {
        *edge = panel_position(panel, panel->x.high, value);
        *ridge = panel_position(panel, span_is_empty(others) ? panel->x.low : value / others.high, value);
    }
    return line_clip(edge, ridge, panel->frame);
}

static void label_line(const Drawing *drawing, const Roof *roof, const char *text, Position from, Position to,
                       Colour colour) {
    Label *label = labels_add(drawing->figure, drawing->panel, text, from, colour);
    label->text = arena_copy(&drawing->figure->arena, text); /* whole, since a number must not be cut */
    label->on_line = true;
    label->end = to;
    label->subject.roof = roof->type->name;
}

static void draw_line(const Drawing *drawing, const Roof *roof, Position from, Position to, DrawStyle style,
                      double thickness) {
    figure_line(drawing->figure, drawing->panel, from, to, style, thickness)->subject.roof = roof->type->name;
}

/* The rate under a soak, or NaN if the roof held. A soak may run a slower DRAM probe than the roof's, so
 * it is compared with its own burst. */
static double sustained_value(const Drawing *drawing, const Roof *roof) {
    const Plot *plot = drawing->scene->plot;
    const Page *page = &drawing->figure->page;
    if (plot->record_count > 1 || page->cells || page->narrow || !axis_can_hold(roof->sustained))
        return NAN;
    double burst = roof->value;
    const Record *record = plot->records[0];
    FOR_EACH (soak, record->soaks, record->soak_count)
        if (fabs(soak->sustained / roof->sustained - 1) < 1e-6)
            burst = soak->burst;
    return roof->sustained < burst * SUSTAINED_SHOWN_BELOW ? roof->sustained : NAN;
}

/* A sustained rate joins the roof's caption, and gets a dotted line where the two lines would stand apart. */
static char *caption_with_sustained(const Drawing *drawing, const Roof *roof, Position roof_edge) {
    SCOPED char *caption = roof_caption(roof);
    double sustained = sustained_value(drawing, roof);
    Position edge;
    Position ridge;
    if (isnan(sustained) || !roof_ends(drawing, roof->type->kind, sustained, &edge, &ridge))
        return string_copy(caption);
    if (position_distance(edge, roof_edge) > 8)
        draw_line(drawing, roof, edge, ridge, (DrawStyle){.colour = COLOUR_MUTED, .dash = DASH_DOTTED},
                  OTHER_THICKNESS);
    return string_format("%s (%.0f%% sustained)", caption, 100 * sustained / roof->value);
}

/* "66.9" for "66.9 TFLOP/s", if `beside` has that unit too. */
static Quantity without_shared_unit(Quantity value, Quantity beside) {
    char *unit = strchr(value.text, ' ');
    if (unit && strchr(beside.text, ' ') && strcmp(unit, strchr(beside.text, ' ')) == 0)
        *unit = '\0';
    return value;
}

/* A limit lies within a few pixels of its roof, so one label above both gives both values. */
static bool label_with_limit(const Drawing *drawing, const Roof *roof, Colour colour) {
    double limit = roof->source->limit;
    Position edge, ridge;
    if (!drawing->scene->plot->limits || !axis_can_hold(limit) ||
        !roof_ends(drawing, roof->type->kind, limit, &edge, &ridge))
        return false;
    if (!drawing->figure->page.cells)
        draw_line(drawing, roof, edge, ridge,
                  (DrawStyle){.colour = colour == COLOUR_ROOF ? COLOUR_MUTED : colour, .dash = DASH_LONG},
                  0.9);
    SCOPED char *own = roof_caption(roof);
    SCOPED char *caption = string_format(
        "%s (limit %s)", own,
        without_shared_unit(quantity(limit, roof->source->unit), quantity(roof->value, roof->source->unit))
            .text);
    label_line(drawing, roof, caption, edge, ridge, colour);
    return true;
}

/* The records' roofs of this name, in the legend's order, if their lines are too close for a label each. */
static size_t close_roofs(const Drawing *drawing, const Roof *roof, const Roof *close[PLOT_RECORDS_MAX]) {
    const Scene *scene = drawing->scene;
    const Panel *panel = drawing->panel;
    Span values = span_empty();
    for (size_t i = 0; i < scene->plot->record_count; i++) {
        if (!(close[i] = roofline_find(&scene->roofs[i], roof->type->name)))
            return 0;
        span_add(&values, close[i]->value);
    }
    double apart = panel_position(panel, panel->x.low, values.low).y -
                   panel_position(panel, panel->x.low, values.high).y;
    return apart < SHARED_CAPTION_DISTANCE && values.low < values.high && scene->plot->record_count <= 3
               ? scene->plot->record_count
               : 0;
}

/* "DRAM: 3300 / 4701 GB/s", above the highest of them. */
static bool label_with_others(const Drawing *drawing, const Roof *roof, Position edge, Position ridge) {
    const Roof *close[PLOT_RECORDS_MAX];
    size_t count = close_roofs(drawing, roof, close);
    ScopedText caption = {0};
    bool all_alike = true;
    for (size_t i = 0; i < count; i++) {
        if (close[i]->value > roof->value)
            return true;
        all_alike = all_alike && !close[i]->source->lower_bound &&
                    strcmp(quantity(close[i]->value, roof->source->unit).text,
                           quantity(roof->value, roof->source->unit).text) == 0;
    }
    for (size_t i = all_alike && count ? count - 1 : 0; i < count; i++) {
        Quantity value = quantity(close[i]->value, roof->source->unit),
                 last = quantity(close[count - 1]->value, roof->source->unit);
        text_printf(&caption, "%s%s%s%s", caption.length ? "" : roof->type->label,
                    caption.length ? " / " : ": ", close[i]->source->lower_bound ? "≥ " : "",
                    (i + 1 < count ? without_shared_unit(value, last) : value).text);
    }
    if (count)
        label_line(drawing, roof, caption.data, edge, ridge, COLOUR_TEXT);
    return count > 0;
}

/* The two main roofs are heavy up to where they meet, and make the outline that the eye follows. */
static void draw_roof(const Drawing *drawing, const Roof *roof) {
    Position edge;
    Position ridge;
    if (!roof_ends(drawing, roof->type->kind, roof->value, &edge, &ridge))
        return;
    DrawStyle style = roof_style(drawing->scene, drawing->record_index, roof);
    bool is_main = roof == drawing->memory || roof == drawing->compute;
    if (!is_main && style.colour == COLOUR_ROOF)
        style.colour = COLOUR_MUTED;
    Position knee = ridge;
    if (is_main && drawing->memory && drawing->compute)
        knee = panel_position(drawing->panel, drawing->compute->value / drawing->memory->value,
                              drawing->compute->value);
    Position heavy_end = knee, heavy_start = edge, light_start = knee, light_end = ridge;
    /* The knee may lie outside the frame, before the line's start or past its end. */
    bool knee_first = (knee.x - edge.x) * (ridge.x - edge.x) < 0;
    if (!knee_first && line_clip(&heavy_start, &heavy_end, drawing->panel->frame))
        draw_line(drawing, roof, heavy_start, heavy_end, style, is_main ? MAIN_THICKNESS : OTHER_THICKNESS);
    if (line_clip(&light_start, &light_end, drawing->panel->frame) &&
        position_distance(light_start, light_end) > 1)
        draw_line(drawing, roof, light_start, light_end, style, OTHER_THICKNESS);
    if (label_with_limit(drawing, roof, style.colour) || label_with_others(drawing, roof, edge, ridge))
        return;
    SCOPED char *caption = caption_with_sustained(drawing, roof, edge);
    label_line(drawing, roof, caption, edge, ridge, style.colour);
}

static bool has_ridge_to_the_left(const Scene *scene, double intensity) {
    for (size_t i = 0; i < scene->plot->record_count; i++) {
        const Roof *memory = roofs_main_memory(scene, i);
        const Roof *compute = main_compute(scene, i);
        if (memory && compute && compute->value / memory->value < intensity)
            return true;
    }
    return false;
}

/* The main ridge drops a line to the axis and is named there; the others are named where there is room. */
static void draw_ridge(const Drawing *drawing, const Roof *compute) {
    const Page *page = &drawing->figure->page;
    bool is_main = compute == drawing->compute;
    bool alone = drawing->scene->plot->record_count == 1;
    double intensity = compute->value / drawing->memory->value;
    Position position = panel_position(drawing->panel, intensity, compute->value);
    DrawStyle style = {.colour = roof_style(drawing->scene, drawing->record_index, compute).colour};
    const Panel *panel = drawing->panel;
    bool in_frame = intensity > panel->x.low && intensity < panel->x.high && compute->value > panel->y.low &&
                    compute->value < panel->y.high;
    if ((page->cells && !is_main) || !in_frame)
        return;
    if (!page->cells)
        figure_mark(drawing->figure, drawing->panel, position, style, 2.6)->subject.roof =
            compute->type->name;
    if (is_main) {
        Position foot = {position.x, drawing->panel->frame.bottom};
        draw_line(drawing, compute, position, foot, (DrawStyle){.colour = style.colour, .dash = DASH_DOTTED},
                  0.9);
        position.y = foot.y - (page->cells ? CELL_HEIGHT / 2 : 10);
    } else if (!alone || page->narrow || drawing->roofs->count > RIDGES_NAMED_UP_TO) {
        return;
    }
    SCOPED char *text = string_format("ridge %.*f%s",
                                      intensity < 1     ? 2
                                      : intensity < 100 ? 1
                                                        : 0,
                                      intensity, is_main && alone ? " FLOP/B" : "");
    Label *label = labels_add(drawing->figure, drawing->panel, text, position,
                              style.colour == COLOUR_ROOF ? COLOUR_MUTED : style.colour);
    label->font = FONT_SMALL;
    label->on_axis = is_main;
    label->optional = !is_main || !alone;
    label->side = alone ? 0 : has_ridge_to_the_left(drawing->scene, intensity) ? 1 : -1;
    label->subject.roof = compute->type->name;
}

/* Fills what lies under both rates; either may be infinite. */
static void shade(const Drawing *drawing, double bandwidth, double peak, Colour colour) {
    const Panel *panel = drawing->panel;
    double top = fmin(peak, panel->y.high), start = fmax(panel->x.low, panel->y.low / bandwidth);
    if (top <= panel->y.low || start >= panel->x.high)
        return;
    const double corners[] = {start, fmin(fmax(top / bandwidth, start), panel->x.high), panel->x.high};
    Item *area = figure_add(drawing->figure, ITEM_AREA, panel, (DrawStyle){.colour = colour});
    area->area.bandwidth = bandwidth;
    area->area.peak = peak;
    item_add_position(drawing->figure, area, panel_position(panel, start, panel->y.low));
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        item_add_position(drawing->figure, area,
                          panel_position(panel, corners[i], fmin(corners[i] * bandwidth, top)));
    item_add_position(drawing->figure, area, panel_position(panel, panel->x.high, panel->y.low));
}

static bool all_share_roofs(const Scene *scene) {
    FOR_EACH (roofs, scene->roofs, scene->plot->record_count)
        for (size_t j = 0; j < roofs->count; j++)
            if (count_copies(scene, scene->plot->record_count, &roofs->roofs[j]) != scene->plot->record_count)
                return false;
    return true;
}

static void draw_record(const Drawing *drawing) {
    const Roofline *roofs = drawing->roofs;
    if (drawing->record_index == 0 && roofs->count && all_share_roofs(drawing->scene)) {
        double bandwidth = drawing->memory ? drawing->memory->value : INFINITY;
        if (drawing->compute)
            shade(drawing, bandwidth, roofs_span(roofs, ROOF_COMPUTE).high, COLOUR_FAINT);
        shade(drawing, bandwidth, drawing->compute ? drawing->compute->value : INFINITY, COLOUR_SHADE);
    }
    FOR_EACH (roof, roofs->roofs, roofs->count) {
        if (roof_is_repeated(drawing->scene, drawing->record_index, roof))
            continue;
        draw_roof(drawing, roof);
        if (roof->type->kind == ROOF_COMPUTE && drawing->memory)
            draw_ridge(drawing, roof);
    }
}

void roofs_draw(const Scene *scene, Figure *figure, const Panel *panel) {
    for (size_t i = 0; i < scene->plot->record_count; i++)
        draw_record(&(Drawing){scene, figure, panel, i, &scene->roofs[i], roofs_main_memory(scene, i),
                               main_compute(scene, i)});
}
