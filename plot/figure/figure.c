#include "plot/figure/figure.h"

#include "base/memory.h"
#include <math.h>
#include <stdlib.h>

static Page with_measures(Page page) {
    page.text_left = page.cells ? 0 : page.narrow ? PAGE_MARGIN : FRAME_LEFT;
    page.text_right = page.width - (page.narrow ? PAGE_MARGIN : FRAME_RIGHT_MARGIN);
    page.frame_width = page.width - FRAME_LEFT - FRAME_RIGHT_MARGIN;
    page.ticks_across = page.frame_width / (page.cells ? 76 : 56);
    page.label_width = page.narrow ? 210 : 300;
    page.label_font = page.narrow ? FONT_SMALL : FONT_LABEL;
    return page;
}

Page page_wide(void) {
    return with_measures((Page){.width = 880, .frame_height = 480, .pixels_per_inch = 96, .titled = true});
}

Page page_column(void) {
    return with_measures((Page){.width = 420, .frame_height = 310, .pixels_per_inch = 120, .narrow = true});
}

Page page_phone(void) {
    return with_measures((Page){.width = 372, .frame_height = 380, .narrow = true});
}

Page page_terminal(size_t columns) {
    double width = fmin(fmax((double)columns, 50), 132) * CELL_WIDTH;
    return with_measures(
        (Page){.width = width, .frame_height = 24 * CELL_HEIGHT, .titled = true, .cells = true});
}

Position page_snap(const Page *page, Position position) {
    if (!page->cells)
        return position;
    return (Position){(floor(position.x / CELL_WIDTH) + 0.5) * CELL_WIDTH,
                      (floor(position.y / CELL_HEIGHT) + 0.5) * CELL_HEIGHT};
}

Figure *figure_new(Page page, const char *title) {
    Figure *figure = allocate(1, sizeof *figure);
    figure->page = page;
    figure->title = arena_keep(&figure->arena, utf8_shorten(title, 200));
    figure->height = page.cells ? 0 : page.titled ? PAGE_MARGIN : PAGE_MARGIN / 3;
    return figure;
}

void figure_free(Figure *figure) {
    if (figure)
        arena_free(&figure->arena);
    free(figure);
}

Item *figure_add(Figure *figure, ItemKind kind, const Panel *panel, DrawStyle style) {
    Item *item = ARENA_APPEND(&figure->arena, figure->items, figure->item_count);
    *item = (Item){.kind = kind, .panel = panel, .style = style};
    return item;
}

void item_add_position(Figure *figure, Item *item, Position position) {
    *ARENA_APPEND(&figure->arena, item->positions, item->position_count) = position;
}

Item *figure_area(Figure *figure, const Panel *panel, const Position *corners, size_t count, Colour colour) {
    Item *item = figure_add(figure, ITEM_AREA, panel, (DrawStyle){.colour = colour});
    FOR_EACH (corner, corners, count)
        item_add_position(figure, item, *corner);
    return item;
}

Item *figure_line(Figure *figure, const Panel *panel, Position from, Position to, DrawStyle style,
                  double thickness) {
    Item *item = figure_add(figure, ITEM_LINE, panel, style);
    item_add_position(figure, item, from);
    item_add_position(figure, item, to);
    item->size = thickness;
    return item;
}

Item *figure_vertical_line(Figure *figure, const Panel *panel, double x, DrawStyle style, double thickness) {
    double across = panel_position(panel, x, panel->y.low).x;
    return figure_line(figure, panel, (Position){across, panel->frame.top},
                       (Position){across, panel->frame.bottom}, style, thickness);
}

Item *figure_guide(Figure *figure, const Panel *panel, double x, Colour colour) {
    const DrawStyle style = {.colour = colour, .dash = DASH_DOTTED};
    return x > panel->x.low && x < panel->x.high ? figure_vertical_line(figure, panel, x, style, 1.1) : NULL;
}

Item *figure_mark(Figure *figure, const Panel *panel, Position position, DrawStyle style, double radius) {
    Item *item = figure_add(figure, ITEM_MARK, panel, style);
    item_add_position(figure, item, position);
    item->size = radius;
    return item;
}

Item *figure_text(Figure *figure, const Panel *panel, Position position, const char *text, Font font,
                  Colour colour) {
    Item *item = figure_add(figure, ITEM_TEXT, panel, (DrawStyle){.colour = colour});
    item_add_position(figure, item, position);
    item->text = arena_copy(&figure->arena, text);
    item->font = font;
    return item;
}

static Rectangle scaled_rectangle(const Item *item, const Page *page, double length_scale,
                                  double height_scale) {
    Position position = item->positions[0];
    if (item->kind == ITEM_MARK) {
        double side = item->size * 2.3; /* triangles and diamonds reach past the radius */
        return page->cells ? rectangle_upright(position, CELL_WIDTH * 1.5, CELL_HEIGHT)
                           : rectangle_upright(position, side, side);
    }
    double half_length = length_scale * font_width(item->text, item->font, page->cells) / 2;
    Position direction = {cos(item->degrees * DEGREE), -sin(item->degrees * DEGREE)};
    double shift = item->align == ALIGN_LEFT ? half_length : item->align == ALIGN_RIGHT ? -half_length : 0;
    Position centre = {position.x + shift * direction.x, position.y + shift * direction.y};
    return (Rectangle){centre, direction, half_length,
                       height_scale * font_height(item->font, page->cells) / 2};
}

Rectangle item_bounds(const Item *item, const Page *page) {
    return scaled_rectangle(item, page, 1, 1);
}

Rectangle item_likely_bounds(const Item *item, const Page *page) {
    return page->cells ? item_bounds(item, page) : scaled_rectangle(item, page, 0.9, 0.85);
}

bool item_breaks_for_text(const Item *item) {
    return (item->kind == ITEM_LINE || item->kind == ITEM_ARROW) && item->position_count == 2 &&
           item->size > LEADER_THICKNESS && !item->fills_gap;
}

bool item_is_thin_line(const Item *item) {
    return item_breaks_for_text(item) && item->size < 1.5;
}

void figure_break_lines(Figure *figure, Rectangle text, const Panel *panel) {
    for (size_t i = 0, count = figure->item_count; i < count; i++) {
        const Item line = figure->items[i]; /* a copy, since adding to the items moves them */
        if (line.panel != panel || !item_breaks_for_text(&line))
            continue;
        Position enter = line.positions[0], leave = line.positions[1];
        if (!line_clip_to_rectangle(&enter, &leave, &text) ||
            (line.kind == ITEM_ARROW && position_distance(leave, line.positions[1]) < ARROW_HEAD))
            continue;
        figure_line(figure, panel, line.positions[0], enter, line.style, line.size)->subject = line.subject;
        Item *gap = figure_line(figure, panel, enter, leave, line.style, line.size);
        gap->subject = line.subject;
        gap->fills_gap = true;
        line.positions[0] = leave;
    }
}

Position panel_position(const Panel *panel, double x, double y) {
    Box frame = panel->frame;
    return (Position){frame.left + axis_fraction(&panel->x, x) * (frame.right - frame.left),
                      frame.bottom - axis_fraction(&panel->y, y) * (frame.bottom - frame.top)};
}
