/* Kernels with no FLOPs have no place on a logarithmic axis of FLOP/s. They stand in rows of their own,
 * against the bandwidth roof. */
#include "base/memory.h"
#include "plot/chart/chart.h"
#include <math.h>

#define NUMBERED_ROWS 3
#define LINEAR_UP_TO 4 /* the top roof over the slowest roof, or over the fastest kernel */

/* Puts each dot's row in its position's y, and returns the number of rows. A ladder keeps to one row. */
static size_t assign_rows(const Scene *scene, const Key *key, Position *positions) {
    size_t rows = 0;
    for (size_t i = 0; i < scene->dot_count; i++) {
        const Dot *dot = &scene->dots[i];
        if (dot_in_strip(dot) && dot->from)
            positions[i].y = positions[dot->from - scene->dots].y;
        else if (dot_in_strip(dot))
            positions[i].y = (double)(key->entries ? rows++ % NUMBERED_ROWS : rows++);
    }
    return key->entries && rows > NUMBERED_ROWS ? NUMBERED_ROWS : rows;
}

static Axis fit_axis(const Scene *scene, const Page *page) {
    Span roofs = span_empty();
    for (size_t i = 0; i < scene->plot->record_count; i++) {
        const Roof *roof = roofs_main_memory(scene, i);
        span_add(&roofs, roof ? roof->value : NAN);
    }
    Span rates = span_empty();
    FOR_EACH (dot, scene->dots, scene->dot_count)
        if (dot_in_strip(dot))
            span_add(&rates, dot->rate);
    Span all = {fmin(roofs.low, rates.low), fmax(roofs.high, rates.high)};
    if (roofs.high > fmin(roofs.low, rates.high) * LINEAR_UP_TO)
        return axis_decades(all.low / pow(all.high / all.low, page->narrow ? 0.6 : 0.25), all.high * 1.5,
                            "B/s", layout_ticks_across(page));
    return axis_linear(-all.high * 0.015, all.high * 1.04, "B/s", layout_ticks_across(page) * 0.8);
}

static void draw_roofs(const Scene *scene, Figure *figure, const Panel *panel) {
    double labelled_x = -INFINITY;
    for (size_t i = 0; i < scene->plot->record_count; i++) {
        const Roof *roof = roofs_main_memory(scene, i);
        if (!roof || roof_is_repeated(scene, i, roof))
            continue;
        DrawStyle style = roof_style(scene, i, roof);
        Item *line = figure_vertical_line(figure, panel, roof->value, style, 2.2);
        line->subject.roof = roof->type->name;
        Position top = line->positions[0];
        if (style.colour == COLOUR_ROOF) {
            Box frame = panel->frame;
            const Position corners[] = {
                {frame.left, frame.top}, top, line->positions[1], {frame.left, frame.bottom}};
            Item *area = figure_add(figure, ITEM_AREA, panel, (DrawStyle){.colour = COLOUR_SHADE});
            for (size_t corner = 0; corner < COUNT_OF(corners); corner++)
                item_add_position(figure, area, corners[corner]);
        }
        /* Lines that coincide get one label here; the panel above gives each value. */
        if (fabs(top.x - labelled_x) < 3)
            continue;
        labelled_x = top.x;
        SCOPED char *caption = figure->page.narrow && scene->plot->record_count > 1
                                   ? string_copy(quantity(roof->value, "B/s").text)
                                   : roof_caption(roof);
        top.y += figure->page.cells ? CELL_HEIGHT / 2 : 12;
        labels_add(figure, panel, caption, top, style.colour)->subject.roof = roof->type->name;
    }
}

void strip_draw(const Scene *scene, const Key *key, Figure *figure) {
    SCOPED Position *positions = allocate(scene->dot_count, sizeof *positions);
    size_t rows = assign_rows(scene, key, positions);
    if (rows) {
        bool cells = figure->page.cells;
        double pitch = cells ? CELL_HEIGHT : 20;
        double head = cells ? CELL_HEIGHT : 22; /* for the roof's label */
        double height = head + (double)rows * pitch + (cells ? 0 : 18);
        Axis x = fit_axis(scene, &figure->page);
        Axis y = axis_blank();
        const Panel *panel = layout_panel(figure, &x, &y, height, "Kernels with no FLOPs: bandwidth", NULL);
        for (size_t i = 0; i < scene->dot_count; i++)
            positions[i] = page_snap(&figure->page,
                                     (Position){panel_position(panel, scene->dots[i].rate, 0).x,
                                                panel->frame.top + head + (positions[i].y + 0.5) * pitch});
        draw_roofs(scene, figure, panel);
        dots_draw(scene, key, true, positions, figure, panel);
    }
}
