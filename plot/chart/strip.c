/* Kernels with no FLOPs have no place on a logarithmic axis of FLOP/s. They stand in rows of their own,
 * against the bandwidth roof. */
#include "plot/chart/chart.h"
#include <math.h>

#define NUMBERED_ROWS 3
#define LINEAR_UP_TO 4 /* the top roof over the slowest roof, or over the fastest kernel */

/* Puts each dot's row in its position's y, and returns the number of rows. A ladder keeps to one row. */
static size_t assign_rows(Scene *scene) {
    size_t rows = 0;
    FOR_EACH (dot, scene->dots, scene->dot_count) {
        if (dot_in_strip(dot) && dot->from)
            dot->position.y = dot->from->position.y;
        else if (dot_in_strip(dot))
            dot->position.y = (double)(scene->key ? rows++ % NUMBERED_ROWS : rows++);
    }
    return scene->key && rows > NUMBERED_ROWS ? NUMBERED_ROWS : rows;
}

static Axis fit_axis(const Scene *scene, const Page *page) {
    Span roofs = span_empty();
    FOR_EACH (own, scene->roofs, scene->plot->record_count)
        span_add(&roofs, own->memory ? own->memory->value : NAN);
    Span rates = span_empty();
    FOR_EACH (dot, scene->dots, scene->dot_count)
        if (dot_in_strip(dot))
            span_add(&rates, dot->rate);
    Span all = {fmin(roofs.low, rates.low), fmax(roofs.high, rates.high)};
    if (roofs.high > fmin(roofs.low, rates.high) * LINEAR_UP_TO)
        return axis_decades(all.low / pow(all.high / all.low, page->narrow ? 0.6 : 0.25), all.high * 1.5,
                            "B/s", page->ticks_across);
    return axis_linear(-all.high * 0.015, all.high * 1.04, "B/s", page->ticks_across * 0.8);
}

static void draw_roofs(const Scene *scene, Figure *figure, const Panel *panel) {
    double labelled_x = -INFINITY;
    for (size_t i = 0; i < scene->plot->record_count; i++) {
        const Roof *roof = scene->roofs[i].memory;
        if (!roof || roof_is_repeated(scene, i, roof))
            continue;
        DrawStyle style = roof_style(scene, i, roof);
        Item *line = figure_vertical_line(figure, panel, roof->value, style, 2.2);
        line->subject.roof = roof->type->name;
        const Position top = line->positions[0], foot = line->positions[1];
        /* Lines that coincide get one label here; the panel above gives each value. */
        if (fabs(top.x - labelled_x) >= 3) {
            const Quantity rate = quantity(roof->value, "B/s");
            const bool is_brief = figure->page.narrow && scene->plot->record_count > 1;
            const char *caption = is_brief ? rate.text : roof_caption(scene->arena, roof);
            labels_add_at_top(figure, line, caption)->subject = line->subject;
            labelled_x = top.x;
        }
        const Position corners[] = {{panel->frame.left, top.y}, top, foot, {panel->frame.left, foot.y}};
        if (style.colour == COLOUR_ROOF)
            figure_area(figure, panel, corners, COUNT_OF(corners), COLOUR_SHADE);
    }
}

void strip_draw(Scene *scene, Figure *figure) {
    size_t rows = assign_rows(scene);
    if (!rows)
        return;
    bool cells = figure->page.cells;
    double pitch = cells ? CELL_HEIGHT : 20;
    double head = cells ? CELL_HEIGHT : 22; /* for the roof's label */
    double height = head + (double)rows * pitch + (cells ? 0 : 18);
    Axis x = fit_axis(scene, &figure->page), y = axis_blank();
    const Panel *panel = layout_panel(figure, &x, &y, height, "Kernels with no FLOPs: bandwidth", NULL);
    FOR_EACH (dot, scene->dots, scene->dot_count) {
        const double down = panel->frame.top + head + (dot->position.y + 0.5) * pitch;
        if (dot_in_strip(dot))
            dot->position = page_snap(&figure->page, (Position){panel_position(panel, dot->rate, 0).x, down});
    }
    draw_roofs(scene, figure, panel);
    dots_draw(scene, true, figure, panel);
}
