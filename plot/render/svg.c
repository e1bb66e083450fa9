/* The figure as SVG, within a page or as a file. */
#include "base/escape.h"
#include "plot/render/render.h"
#include <math.h>
#include <stdio.h>

PointId point_id(size_t record_index, size_t point_index) {
    PointId id;
    (void)snprintf(id.text, sizeof id.text, "point-%zu-%zu", record_index, point_index);
    return id;
}

static void add_axes(const Panel *panel, Text *out) {
    Box frame = panel->frame;
    ScopedText grid = {0};
    ScopedText rule = {0};
    FOR_EACH (tick, panel->x.ticks, panel->x.tick_count) {
        double x = panel_position(panel, tick->value, panel->y.low).x;
        text_printf(&rule, "M%.1f %.1fv%d", x, frame.bottom, *tick->text ? 5 : 3);
        if (!*tick->text)
            continue;
        text_printf(&grid, "M%.1f %.1fV%.1f", x, frame.top, frame.bottom);
        text_printf(out, "<text class=\"tick\" x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%s</text>", x,
                    frame.bottom + 19, tick->text);
    }
    FOR_EACH (tick, panel->y.ticks, panel->y.tick_count) {
        double y = panel_position(panel, panel->x.low, tick->value).y;
        text_printf(&rule, "M%.1f %.1fh-%d", frame.left, y, *tick->text ? 5 : 3);
        if (!*tick->text)
            continue;
        text_printf(&grid, "M%.1f %.1fH%.1f", frame.left, y, frame.right);
        text_printf(out, "<text class=\"tick\" x=\"%.1f\" y=\"%.1f\" text-anchor=\"end\">%s</text>",
                    frame.left - 8, y + 4, tick->text);
    }
    text_printf(out, "\n<path class=\"grid\" d=\"%s\"/><path class=\"rule\" d=\"M%.1f %.1fV%.1fH%.1f%s\"/>\n",
                text_string(&grid), frame.left, frame.top, frame.bottom, frame.right, text_string(&rule));
}

static void add_path(const Position *positions, size_t count, const char *ending, Text *out) {
    text_add(out, "<path d=\"");
    for (size_t i = 0; i < count; i++)
        text_printf(out, "%c%.1f %.1f", i ? 'L' : 'M', positions[i].x, positions[i].y);
    text_add(out, ending);
}

static void add_area(const Item *item, Text *out) {
    add_path(item->positions, item->position_count, "Z\"/>", out);
}

static void add_line(const Item *item, Text *out) {
    static const char *const dashes[DASH_COUNT] = {"none", "7 5", "1 4", "9 4 1 4"};
    add_path(item->positions, item->position_count, "\" class=\"line\"", out);
    text_printf(out, " stroke-width=\"%.2g\" stroke-dasharray=\"%s\"/>", item->size,
                dashes[item->style.dash]);
}

static void add_arrow(const Item *item, Text *out) {
    add_line(item, out);
    Position tip = item->positions[1];
    Position base = position_towards(tip, item->positions[0], ARROW_HEAD);
    Position side = {(tip.y - base.y) * 0.42, (base.x - tip.x) * 0.42};
    const Position head[] = {tip, {base.x + side.x, base.y + side.y}, {base.x - side.x, base.y - side.y}};
    add_path(head, COUNT_OF(head), "Z\"/>", out);
}

static void add_bar(const Item *item, Text *out) {
    Position from = item->positions[0];
    text_printf(out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%g\"/>", from.x,
                from.y - item->size / 2, item->positions[1].x - from.x, item->size);
}

static void add_shape(const Item *item, Text *out) {
    static const struct {
        size_t corners;
        double first_degrees, reach;
    } polygons[SHAPE_COUNT] = {[SHAPE_SQUARE] = {4, 45, 1.24},
                               [SHAPE_TRIANGLE] = {3, -90, 1.33},
                               [SHAPE_DIAMOND] = {4, 0, 1.25},
                               [SHAPE_WEDGE] = {3, 90, 1.33}};
    Position centre = item->positions[0];
    Shape shape = item->style.shape;
    /* A rim in the background colour keeps points apart where they overlap. */
    bool rimmed = item->subject.point && !item->style.hollow;
    double radius = item->size + (rimmed ? 0.3 : -0.4);
    Position corners[4];
    for (size_t i = 0; i < polygons[shape].corners; i++) {
        double angle =
            (polygons[shape].first_degrees + 360 * (double)i / (double)polygons[shape].corners) * DEGREE;
        double reach = radius * polygons[shape].reach;
        corners[i] = (Position){centre.x + reach * cos(angle), centre.y + reach * sin(angle)};
    }
    if (shape == SHAPE_CIRCLE)
        text_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"", centre.x, centre.y, radius);
    else
        add_path(corners, polygons[shape].corners, "Z\"", out);
    text_printf(out, " class=\"mark%s\"/>", item->style.hollow ? " hollow" : rimmed ? " rimmed" : "");
}

static void add_text(const Item *item, Text *out) {
    static const char *const anchors[] = {"start", "middle", "end"};
    Position position = item->positions[0];
    text_printf(out, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%g\" text-anchor=\"%s\"", position.x,
                position.y + font_size(item->font) * 0.33, font_size(item->font), anchors[item->align]);
    if (item->degrees)
        text_printf(out, " transform=\"rotate(%d %.1f %.1f)\"", -item->degrees, position.x, position.y);
    ADD_MARKUP(out, item->font == FONT_TITLE ? " font-weight=\"bold\">$</text>" : ">$</text>", item->text);
}

/* In a page, a point's mark links to its entry, which serves where there is no JavaScript. */
static void add_item(const Item *item, bool in_page, Text *out) {
    static void (*const adders[ITEM_KINDS])(const Item *, Text *) = {add_area, add_line,  add_arrow,
                                                                     add_bar,  add_shape, add_text};
    const Subject *subject = &item->subject;
    text_printf(out, "<g class=\"in-%s\"", colour_name(item->style.colour));
    if (subject->roof)
        text_printf(out, " data-roof=\"%s\"", subject->roof);
    const PointId id = point_id(subject->record_index, subject->point_index);
    if (subject->point)
        ADD_MARKUP(out, " data-point=\"$\" data-ladder=\"$\"", id.text,
                   subject->point->series ? subject->point->series : "");
    text_add(out, ">");
    bool is_point = subject->point && item->kind == ITEM_MARK;
    if (is_point && in_page)
        ADD_MARKUP(out, "<a href=\"#$\">", id.text);
    if (is_point)
        ADD_MARKUP(out, "<title>$</title>", subject->point->name);
    adders[item->kind](item, out);
    text_add(out, is_point && in_page ? "</a></g>\n" : "</g>\n");
}

static void add_items(const Figure *figure, bool in_page, Text *out) {
    for (ItemKind kind = ITEM_AREA; kind < ITEM_KINDS; kind++) {
        for (size_t i = 0; kind == ITEM_LINE && i < figure->panel_count; i++)
            add_axes(&figure->panels[i], out);
        FOR_EACH (item, figure->items, figure->item_count)
            if (item->kind == kind && !item->fills_gap)
                add_item(item, in_page, out);
    }
    text_add(out, "</svg>\n");
}

void render_inline(const Figure *figure, Text *out) {
    text_printf(out, "<svg class=\"%s\" viewBox=\"0 0 %g %g\" role=\"group\" aria-label=\"",
                figure->page.narrow ? "narrow" : "wide", figure->page.width, figure->height);
    ADD_MARKUP(out, "$\">\n", figure->title);
    add_items(figure, true, out);
}

/* Plain colours, since the programs that convert SVG for papers do not know CSS variables. */
static void add_colours(bool dark, Text *out) {
    for (Colour colour = COLOUR_TEXT; colour < COLOUR_COUNT; colour++)
        text_printf(out, ".in-%s{color:#%06x;fill:#%06x}\n", colour_name(colour), colour_rgb(colour, dark),
                    colour_rgb(colour, dark));
    text_printf(out,
                ".tick{fill:#%06x} .grid{stroke:#%06x} .rule{stroke:#%06x} .hollow{fill:#%06x} "
                ".mark.rimmed{stroke:#%06x}\n",
                colour_rgb(COLOUR_MUTED, dark), colour_rgb(COLOUR_GRID, dark), colour_rgb(COLOUR_RULE, dark),
                colour_rgb(COLOUR_PAPER, dark), colour_rgb(COLOUR_PAPER, dark));
}

void render_svg(const Figure *figure, Theme theme, Text *out) {
    const Page *page = &figure->page;
    text_add(out, "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" "
                  "role=\"img\" ");
    if (page->narrow)
        text_printf(out, "width=\"%.4gin\" height=\"%.4gin\"", page->width / page->pixels_per_inch,
                    figure->height / page->pixels_per_inch);
    else
        text_printf(out, "width=\"%g\" height=\"%g\"", page->width, figure->height);
    text_printf(out, " viewBox=\"0 0 %g %g\">\n", page->width, figure->height);
    ADD_MARKUP(out, "<title>$</title>\n", figure->title);
    text_add(out, "<style>\ntext{font-family:Arial,'Liberation Sans',Helvetica,sans-serif}\n"
                  ".tick{font-size:12px} .grid{stroke-width:.8} .grid,.rule,.line{fill:none}\n"
                  ".line,.mark{stroke:currentColor;stroke-linecap:round;stroke-linejoin:round} "
                  ".mark{stroke-width:1.4} .rimmed{paint-order:stroke}\n");
    add_colours(theme == THEME_DARK, out);
    if (theme == THEME_AUTO) {
        text_add(out, "@media (prefers-color-scheme: dark) {\n");
        add_colours(true, out);
        text_add(out, "}\n");
    }
    text_printf(out, "</style>\n<rect class=\"in-%s\" width=\"100%%\" height=\"100%%\"/>\n",
                colour_name(COLOUR_PAPER));
    add_items(figure, false, out);
}
