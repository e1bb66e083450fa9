#include "plot/chart/chart.h"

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
    const RecordRoofs *own;
} Drawing;

static size_t count_copies(const Scene *scene, size_t record_count, const Roof *roof) {
    size_t copies = 0;
    for (size_t i = 0; i < record_count; i++) {
        const Roof *other = roofline_find(&scene->roofs[i].chosen, roof->type->name);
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

const char *roof_caption(Arena *arena, const Roof *roof) {
    return arena_format(arena, "%s: %s%s", roof->type->label, roof->source->lower_bound ? "≥ " : "",
                        quantity(roof->value, roof->source->unit).text);
}

/* A roof's line, from the frame's edge to where it meets the highest roof of the other kind. */
typedef struct {
    Position edge, ridge;
} Line;

/* Where the roof would lie if it had this value. False if that is outside the frame. */
static bool find_line(const Drawing *drawing, const Roof *roof, double value, Line *line) {
    const Panel *panel = drawing->panel;
    const Span peaks = drawing->own->peaks, bandwidths = drawing->own->bandwidths;
    if (roof->type->kind == ROOF_MEMORY) {
        double end = span_is_empty(peaks) ? panel->x.high : peaks.high / value;
        line->edge = panel_position(panel, panel->x.low, panel->x.low * value);
        line->ridge = panel_position(panel, end, end * value);
    } else {
        double end = span_is_empty(bandwidths) ? panel->x.low : value / bandwidths.high;
        line->edge = panel_position(panel, panel->x.high, value);
        line->ridge = panel_position(panel, end, value);
    }
    return line_clip(&line->edge, &line->ridge, panel->frame);
}

static void label_line(const Drawing *drawing, const Roof *roof, const char *text, Line line, Colour colour) {
    Label *label = labels_add(drawing->figure, drawing->panel, text, line.edge, colour);
    label->text = arena_copy(&drawing->figure->arena, text); /* whole, since a number must not be cut */
    label->tie = (Tie){TIE_ALONG, line.edge, line.ridge};
    label->subject.roof = roof->type->name;
}

static void draw_line(const Drawing *drawing, const Roof *roof, Line line, DrawStyle style,
                      double thickness) {
    Item *item = figure_line(drawing->figure, drawing->panel, line.edge, line.ridge, style, thickness);
    item->subject.roof = roof->type->name;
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
static const char *caption_with_sustained(const Drawing *drawing, const Roof *roof, Line roof_line) {
    Arena *arena = &drawing->figure->arena;
    const double sustained = sustained_value(drawing, roof);
    Line line;
    if (isnan(sustained) || !find_line(drawing, roof, sustained, &line))
        return roof_caption(arena, roof);
    if (position_distance(line.edge, roof_line.edge) > 8)
        draw_line(drawing, roof, line, (DrawStyle){.colour = COLOUR_MUTED, .dash = DASH_DOTTED},
                  OTHER_THICKNESS);
    return arena_format(arena, "%s (%.0f%% sustained)", roof_caption(arena, roof),
                        100 * sustained / roof->value);
}

/* A rate in the roof's unit, and without that unit if `beside` is written with the same: "66.9". */
static Quantity rate_beside(const Roof *roof, double value, double beside) {
    Quantity rate = quantity(value, roof->source->unit), other = quantity(beside, roof->source->unit);
    char *unit = strchr(rate.text, ' ');
    if (unit && strings_equal(unit, strchr(other.text, ' ')))
        *unit = '\0';
    return rate;
}

/* A limit lies within a few pixels of its roof, so one label above both gives both values. */
static bool label_with_limit(const Drawing *drawing, const Roof *roof, Colour colour) {
    Arena *arena = &drawing->figure->arena;
    const double limit = roof->source->limit;
    const DrawStyle style = {.colour = colour == COLOUR_ROOF ? COLOUR_MUTED : colour, .dash = DASH_LONG};
    Line line;
    if (!drawing->scene->plot->limits || !axis_can_hold(limit) || !find_line(drawing, roof, limit, &line))
        return false;
    if (!drawing->figure->page.cells)
        draw_line(drawing, roof, line, style, 0.9);
    const char *caption = arena_format(arena, "%s (limit %s)", roof_caption(arena, roof),
                                       rate_beside(roof, limit, roof->value).text);
    label_line(drawing, roof, caption, line, colour);
    return true;
}

/* Finds the records' roofs of this name, in the legend's order. True if they are too close for a label each.
 */
static bool are_close(const Drawing *drawing, const Roof *roof, const Roof *close[PLOT_RECORDS_MAX]) {
    const Scene *scene = drawing->scene;
    const Panel *panel = drawing->panel;
    Span values = span_empty();
    for (size_t i = 0; i < scene->plot->record_count; i++) {
        if (!(close[i] = roofline_find(&scene->roofs[i].chosen, roof->type->name)))
            return false;
        span_add(&values, close[i]->value);
    }
    double apart = panel_position(panel, panel->x.low, values.low).y -
                   panel_position(panel, panel->x.low, values.high).y;
    return apart < SHARED_CAPTION_DISTANCE && values.low < values.high && scene->plot->record_count <= 3;
}

/* "DRAM: 3300 / 4701 GB/s", above the highest of them. */
static bool label_with_others(const Drawing *drawing, const Roof *roof, Line line) {
    const Roof *close[PLOT_RECORDS_MAX];
    if (!are_close(drawing, roof, close))
        return false;
    const size_t last = drawing->scene->plot->record_count - 1;
    const char *unit = roof->source->unit;
    bool all_alike = true;
    for (size_t i = 0; i <= last; i++) {
        if (close[i]->value > roof->value)
            return true;
        all_alike = all_alike && !close[i]->source->lower_bound &&
                    strings_equal(quantity(close[i]->value, unit).text, quantity(roof->value, unit).text);
    }
    ScopedText caption = {0};
    text_printf(&caption, "%s: ", roof->type->label);
    for (size_t i = 0; !all_alike && i < last; i++)
        text_printf(&caption, "%s%s / ", close[i]->source->lower_bound ? "≥ " : "",
                    rate_beside(roof, close[i]->value, close[last]->value).text);
    text_printf(&caption, "%s%s", close[last]->source->lower_bound ? "≥ " : "",
                quantity(close[last]->value, unit).text);
    label_line(drawing, roof, caption.data, line, COLOUR_TEXT);
    return true;
}

/* The two main roofs are heavy up to where they meet, and make the outline that the eye follows. */
static void draw_roof(const Drawing *drawing, const Roof *roof) {
    const Roof *memory = drawing->own->memory, *compute = drawing->own->compute;
    const Box frame = drawing->panel->frame;
    Line line;
    if (!find_line(drawing, roof, roof->value, &line))
        return;
    DrawStyle style = roof_style(drawing->scene, drawing->record_index, roof);
    bool is_main = roof == memory || roof == compute;
    if (!is_main && style.colour == COLOUR_ROOF)
        style.colour = COLOUR_MUTED;
    Position knee = line.ridge;
    if (is_main && memory && compute)
        knee = panel_position(drawing->panel, compute->value / memory->value, compute->value);
    Line heavy = {line.edge, knee}, light = {knee, line.ridge};
    /* The knee may lie outside the frame, before the line's start or past its end. */
    bool knee_first = (knee.x - line.edge.x) * (line.ridge.x - line.edge.x) < 0;
    if (!knee_first && line_clip(&heavy.edge, &heavy.ridge, frame))
        draw_line(drawing, roof, heavy, style, is_main ? MAIN_THICKNESS : OTHER_THICKNESS);
    if (line_clip(&light.edge, &light.ridge, frame) && position_distance(light.edge, light.ridge) > 1)
        draw_line(drawing, roof, light, style, OTHER_THICKNESS);
    if (!label_with_limit(drawing, roof, style.colour) && !label_with_others(drawing, roof, line))
        label_line(drawing, roof, caption_with_sustained(drawing, roof, line), line, style.colour);
}

static bool has_ridge_to_the_left(const Scene *scene, double intensity) {
    FOR_EACH (roofs, scene->roofs, scene->plot->record_count)
        if (roofs->memory && roofs->compute && roofs->compute->value / roofs->memory->value < intensity)
            return true;
    return false;
}

/* The main ridge drops a line to the axis and is named there; the others are named where there is room. */
static void draw_ridge(const Drawing *drawing, const Roof *compute) {
    Figure *figure = drawing->figure;
    const Panel *panel = drawing->panel;
    bool is_main = compute == drawing->own->compute;
    bool alone = drawing->scene->plot->record_count == 1;
    double intensity = compute->value / drawing->own->memory->value;
    Position position = panel_position(panel, intensity, compute->value);
    Colour colour = roof_style(drawing->scene, drawing->record_index, compute).colour;
    bool in_frame = intensity > panel->x.low && intensity < panel->x.high && compute->value > panel->y.low &&
                    compute->value < panel->y.high;
    if ((figure->page.cells && !is_main) || !in_frame)
        return;
    if (!figure->page.cells)
        figure_mark(figure, panel, position, (DrawStyle){.colour = colour}, 2.6)->subject.roof =
            compute->type->name;
    if (is_main) {
        Line drop = {position, {position.x, panel->frame.bottom}};
        draw_line(drawing, compute, drop, (DrawStyle){.colour = colour, .dash = DASH_DOTTED}, 0.9);
        position.y = panel->frame.bottom - (figure->page.cells ? CELL_HEIGHT / 2 : 10);
    } else if (!alone || figure->page.narrow || drawing->own->chosen.count > RIDGES_NAMED_UP_TO) {
        return;
    }
    int decimals = (intensity < 1) + (intensity < 100);
    const char *text =
        arena_format(&figure->arena, "ridge %.*f%s", decimals, intensity, is_main && alone ? " FLOP/B" : "");
    Label *label = labels_add(figure, panel, text, position, colour == COLOUR_ROOF ? COLOUR_MUTED : colour);
    label->font = FONT_SMALL;
    label->tie.kind = is_main ? TIE_AT_FOOT : TIE_BESIDE;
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
    const double knee = fmin(fmax(top / bandwidth, start), panel->x.high);
    const Position corners[] = {panel_position(panel, start, panel->y.low),
                                panel_position(panel, start, fmin(start * bandwidth, top)),
                                panel_position(panel, knee, fmin(knee * bandwidth, top)),
                                panel_position(panel, panel->x.high, fmin(panel->x.high * bandwidth, top)),
                                panel_position(panel, panel->x.high, panel->y.low)};
    Item *area = figure_area(drawing->figure, panel, corners, COUNT_OF(corners), colour);
    area->area.bandwidth = bandwidth;
    area->area.peak = peak;
}

static bool all_share_roofs(const Scene *scene) {
    FOR_EACH (roofs, scene->roofs, scene->plot->record_count)
        FOR_EACH (roof, roofs->chosen.roofs, roofs->chosen.count)
            if (count_copies(scene, scene->plot->record_count, roof) != scene->plot->record_count)
                return false;
    return true;
}

static void draw_record(const Drawing *drawing) {
    const RecordRoofs *own = drawing->own;
    if (drawing->record_index == 0 && own->chosen.count && all_share_roofs(drawing->scene)) {
        double bandwidth = own->memory ? own->memory->value : INFINITY;
        if (own->compute)
            shade(drawing, bandwidth, own->peaks.high, COLOUR_FAINT);
        shade(drawing, bandwidth, own->compute ? own->compute->value : INFINITY, COLOUR_SHADE);
    }
    FOR_EACH (roof, own->chosen.roofs, own->chosen.count) {
        if (roof_is_repeated(drawing->scene, drawing->record_index, roof))
            continue;
        draw_roof(drawing, roof);
        if (roof->type->kind == ROOF_COMPUTE && own->memory)
            draw_ridge(drawing, roof);
    }
}

void roofs_draw(const Scene *scene, Figure *figure, const Panel *panel) {
    for (size_t i = 0; i < scene->plot->record_count; i++)
        draw_record(&(Drawing){scene, figure, panel, i, &scene->roofs[i]});
}
