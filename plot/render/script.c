/* The gnuplot script. Whatever lies in a panel is given by that panel's values, so that its ranges and the
 * figure's size can be edited. panel.gp defines the functions that it calls. */
#include "base/embedded.h"
#include "base/escape.h"
#include "base/units.h"
#include "plot/render/render.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

#define ON_EDGE 0.01        /* pixels */
enum { SPARE_DECADES = 6 }; /* of ticks past each end of an axis, for a range that is widened */

typedef struct {
    const Figure *figure;
    Text *out;
} Script;

/* gnuplot copies "&#x" and "]]>" into an SVG unescaped. A zero-width non-joiner separates them. */
static void add_string(Text *out, const char *string) {
    ScopedText parted = {0};
    for (const char *cursor = string; *cursor; cursor++) {
        text_add_bytes(&parted, cursor, 1);
        if (strncmp(cursor, "&#", 2) == 0 || strncmp(cursor, "]>", 2) == 0)
            text_add_codepoint(&parted, 0x200C);
    }
    escape_gnuplot(out, text_string(&parted));
}

/* In the units of the panel's ticks. */
static Position panel_values(const Panel *panel, Position position) {
    Box frame = panel->frame;
    return (Position){
        axis_value(&panel->x, (position.x - frame.left) / (frame.right - frame.left)) / panel->x.factor,
        axis_value(&panel->y, (frame.bottom - position.y) / (frame.bottom - frame.top)) / panel->y.factor};
}

/* The share of any added height that comes above `y`: the first panel takes it all. */
static double share_above(const Figure *figure, double y) {
    Box first = figure->panels[0].frame;
    return figure->panel_count ? fmin(fmax((y - first.top) / (first.bottom - first.top), 0), 1) : 0;
}

/* With a point, since gnuplot divides whole numbers as C does. What is on the frame goes on for ever. */
static Quantity number(double value, double to_low_edge, double to_high_edge) {
    if (to_low_edge < ON_EDGE || to_high_edge < ON_EDGE)
        return to_low_edge < ON_EDGE ? (Quantity){"-far"} : (Quantity){"far"};
    Quantity written;
    snprintf(written.text, sizeof written.text, "%#.5g", value);
    return written;
}

static Quantity x_of(const Panel *panel, Position at) {
    return number(panel_values(panel, at).x, at.x - panel->frame.left, panel->frame.right - at.x);
}

static Quantity y_of(const Panel *panel, Position at) {
    return number(panel_values(panel, at).y, panel->frame.bottom - at.y, at.y - panel->frame.top);
}

static bool is_sloped(const Panel *panel, Position from, Position to) {
    return panel->x.logarithmic && panel->y.logarithmic && fabs(from.x - to.x) > ON_EDGE &&
           fabs(from.y - to.y) > ON_EDGE;
}

static double bandwidth_at(const Panel *panel, Position at) {
    Position values = panel_values(panel, at);
    return values.y / values.x;
}

static bool is_beside_slope(const Item *item) {
    return item->kind == ITEM_TEXT && item->degrees && item->tie.kind == TIE_ALONG;
}

static Position tie_of(const Item *item) {
    return item->tie.kind != TIE_NONE ? item->tie.anchor : item->positions[0];
}

/* What is outside the ranges is left out. */
static void add_condition(const Script *script, const Item *item) {
    const Panel *panel = item->panel;
    if (!panel)
        return;
    Position tie = tie_of(item);
    if (is_beside_slope(item))
        text_printf(script->out, "if (enter(%#.5g, 0) < leave(%#.5g, %s)) ", bandwidth_at(panel, tie),
                    bandwidth_at(panel, tie), x_of(panel, item->tie.end).text);
    else if (item->tie.kind == TIE_ALONG || item->tie.kind == TIE_PAST_END)
        text_printf(script->out, "if (shown(clip_x(0), %#.5g)) ", panel_values(panel, tie).y);
    else
        text_printf(script->out, "if (shown(%#.5g, %s)) ", panel_values(panel, tie).x,
                    item->tie.kind == TIE_AT_FOOT ? "clip_y(0)"
                                                  : number(panel_values(panel, tie).y, 1, 1).text);
}

static void add_place(const Script *script, const char *lead, const Item *item, size_t index) {
    const Panel *panel = item->panel;
    Position at = item->positions[index], tie = tie_of(item);
    Position offset = {at.x - tie.x, tie.y - at.y};
    Text *out = script->out;
    if (!panel) {
        bool level_text = item->kind == ITEM_TEXT && !item->degrees;
        text_printf(out, "%s screen page_x(%.1f, %g), screen page_y(%.1f, %.2g)", lead, at.x,
                    level_text ? 0.5 * (int)item->align : 0, at.y, share_above(script->figure, at.y));
    } else if (is_beside_slope(item)) {
        double angle = atan2(tie.y - item->tie.end.y, item->tie.end.x - tie.x),
               bandwidth = bandwidth_at(panel, tie);
        double on = offset.x * cos(angle) + offset.y * sin(angle),
               above = offset.y * cos(angle) - offset.x * sin(angle);
        text_printf(out, "%s screen roof_x(%#.5g, %.1f, %.1f), screen roof_y(%#.5g, %.1f, %.1f)", lead,
                    bandwidth, on, above, bandwidth, on, above);
    } else if (item->tie.kind == TIE_PAST_END) {
        Position values = panel_values(panel, at);
        double width = font_width(item->text, item->font, false);
        text_printf(out, "%s screen level_x(%#.5g, %.0f), screen level_y(%#.5g, %.0f, %#.5g)", lead, values.x,
                    width, values.x, width, values.y);
    } else if (item->tie.kind != TIE_NONE) {
        Position values = panel_values(panel, tie);
        text_printf(out, "%s screen X(%s, %.1f), screen Y(%s, %.1f)", lead,
                    item->tie.kind == TIE_ALONG ? "clip_x(far)" : number(values.x, 1, 1).text, offset.x,
                    item->tie.kind == TIE_AT_FOOT ? "clip_y(-far)" : number(values.y, 1, 1).text,
                    item->tie.kind == TIE_AT_FOOT ? panel->frame.bottom - at.y : offset.y);
    } else {
        text_printf(out, "%s %.5g, %.5g", lead, panel_values(panel, at).x, panel_values(panel, at).y);
    }
}

static void add_stroke(const Item *item, Text *out) {
    /* gnuplot 5.4 joins neighbouring SVG lines of one width, and loses the second's dashes. */
    double width = item->size + 0.01 * (int)item->style.dash;
    text_printf(out, " lc rgb %s lw %.3g", colour_name(item->style.colour), width);
    if (item->style.dash != DASH_SOLID)
        text_printf(out, " dt %d", (int)item->style.dash + 1);
}

/* The area under a bandwidth and a peak, or else a box. */
static void add_area(const Script *script, const Item *item) {
    const Panel *panel = item->panel;
    Text *out = script->out;
    if (item->area.bandwidth > 0) {
        double bandwidth = fmin(item->area.bandwidth * panel->x.factor / panel->y.factor, 1e30);
        text_printf(out, "B = %#.5g; P = clip_y(%#.5g); start = clip_x(enter(B, 0)); knee = clip_x(P / B)\n",
                    bandwidth, fmin(item->area.peak / panel->y.factor, 1e30));
        text_add(
            out,
            "set object polygon from start, clip_y(0) to start, clip_y(min(start * B, P)) to knee, "
            "clip_y(min(knee * B, P))"
            " to clip_x(far), clip_y(min(clip_x(far) * B, P)) to clip_x(far), clip_y(0) to start, clip_y(0)");
    } else {
        text_add(out, "set object polygon");
        for (size_t i = 0; i <= item->position_count; i++) {
            Position at = item->positions[i % item->position_count];
            text_printf(out, " %s clip_x(%s), clip_y(%s)", i ? "to" : "from", x_of(panel, at).text,
                        y_of(panel, at).text);
        }
    }
    text_printf(out, " behind fc rgb %s fs solid noborder\n", colour_name(item->style.colour));
}

/* A roof or a guide is cut off at the ranges, and goes on to them where it met the frame. */
static void add_clipped_line(const Item *item, Text *out) {
    const Panel *panel = item->panel;
    const Position *ends = item->positions;
    const bool backwards = ends[0].x > ends[1].x || (ends[0].x == ends[1].x && ends[0].y < ends[1].y);
    const Position from = ends[backwards], to = ends[!backwards], values = panel_values(panel, from);
    const Quantity left = x_of(panel, from), right = x_of(panel, to), low = y_of(panel, from),
                   high = y_of(panel, to);
    const char *when = item->fills_gap ? "changed && " : "";
    if (is_sloped(panel, from, to))
        text_printf(
            out,
            "B = %#.5g; a = enter(B, %s); b = leave(B, %s); if (%sa < b) set arrow from a, a * B to b, b * B",
            bandwidth_at(panel, from), *low.text == '-' ? low.text : left.text,
            *high.text == 'f' ? high.text : right.text, when);
    else if (fabs(from.y - to.y) <= ON_EDGE)
        text_printf(out,
                    "a = clip_x(%s); b = clip_x(%s); if (%sa < b && shown(a, %#.5g)) set arrow from a, %.5g "
                    "to b, %.5g",
                    left.text, right.text, when, values.y, values.y, values.y);
    else
        text_printf(out,
                    "a = clip_y(%s); b = clip_y(%s); if (%sa < b && shown(%#.5g, a)) set arrow from %.5g, a "
                    "to %.5g, b",
                    low.text, high.text, when, values.x, values.x, values.x);
}

static void add_line(const Script *script, const Item *item) {
    const Panel *panel = item->panel;
    Position from = item->positions[0], to = item->positions[1];
    if (panel && item->kind == ITEM_LINE && item->tie.kind == TIE_NONE &&
        (!item->subject.point || fabs(from.y - to.y) <= ON_EDGE) &&
        (item->subject.roof || fabs(from.x - to.x) <= ON_EDGE || fabs(from.y - to.y) <= ON_EDGE)) {
        add_clipped_line(item, script->out);
    } else {
        if (panel && item->tie.kind == TIE_NONE)
            text_printf(script->out, "if (%sshown(%#.5g, %#.5g) && shown(%#.5g, %#.5g)) ",
                        item->fills_gap ? "changed && " : "", panel_values(panel, from).x,
                        panel_values(panel, from).y, panel_values(panel, to).x, panel_values(panel, to).y);
        else
            add_condition(script, item);
        add_place(script, "set arrow from", item, 0);
        add_place(script, " to", item, 1);
    }
    if (item->kind == ITEM_ARROW)
        text_printf(script->out, " head filled size screen %.1f / width, 22 fixed", ARROW_HEAD);
    else
        text_add(script->out, " nohead");
    add_stroke(item, script->out);
    text_add(script->out, "\n");
}

/* It is in no panel. */
static void add_bar(const Script *script, const Item *item) {
    Position from = item->positions[0], to = item->positions[1];
    text_printf(
        script->out,
        "set object rectangle from screen page_x(%.1f, 0), screen page_y(%.1f, 0) to screen page_x(%.1f, 0), "
        "screen page_y(%.1f, 0) front fc rgb %s fs solid noborder\n",
        from.x, from.y - item->size / 2, to.x, to.y + item->size / 2, colour_name(item->style.colour));
}

static void add_point(const Script *script, const Item *item, Colour colour, double radius, bool open) {
    static const int types[SHAPE_COUNT] = {7, 5, 9, 13, 11};
    static const char *const scales[SHAPE_COUNT] = {"circle", "square", "triangle", "diamond", "triangle"};
    Shape shape = item->style.shape;
    add_condition(script, item);
    add_place(script, "set label at", item, 0);
    text_printf(script->out, " front point pt %d ps %.2f * %s lc rgb %s lw 1.2\n", types[shape] - open,
                radius, scales[shape], colour_name(colour));
}

/* A rim in the background colour keeps marks apart where they overlap. */
static void add_mark(const Script *script, const Item *item) {
    if (item->subject.point || item->style.hollow)
        add_point(script, item, COLOUR_PAPER, item->size + 0.7, false);
    add_point(script, item, item->style.colour, item->size - (item->style.hollow ? 0.5 : 0),
              item->style.hollow);
}

static void add_text(const Script *script, const Item *item) {
    static const char *const alignments[] = {"left", "center", "right"};
    add_condition(script, item);
    text_add(script->out, "set label ");
    add_string(script->out, item->text);
    add_place(script, " at", item, 0);
    text_printf(script->out, " front %s", alignments[item->align]);
    if (is_beside_slope(item))
        text_add(script->out, " rotate by int(slope(0) * 180 / pi + 0.5)");
    else if (item->degrees)
        text_printf(script->out, " rotate by %d", item->degrees);
    text_printf(script->out, " font face.\"%s,%g\" tc rgb %s\n", item->font == FONT_TITLE ? " Bold" : "",
                font_size(item->font), colour_name(item->style.colour));
}

static bool item_is_trace(const Item *item) {
    return item->kind == ITEM_LINE && item->position_count > 2;
}

/* Those of `panel`, or those of no panel, which has no areas. A trace is not among them: `plot` draws it. */
static void add_items(const Figure *figure, const Panel *panel, Text *out) {
    static void (*const adders[ITEM_KINDS])(const Script *, const Item *) = {add_area, add_line, add_line,
                                                                             add_bar,  add_mark, add_text};
    for (ItemKind kind = panel ? ITEM_AREA : ITEM_LINE; kind < ITEM_KINDS; kind++)
        FOR_EACH (item, figure->items, figure->item_count)
            if (item->kind == kind && item->panel == panel && !item_is_trace(item))
                adders[kind](&(Script){figure, out}, item);
}

static void add_axis(Text *out, char letter, const Axis *axis) {
    text_printf(out, "set %crange [%.6g:%.6g]\n%s logscale %c\n", letter, axis->low / axis->factor,
                axis->high / axis->factor, axis->logarithmic ? "set" : "unset", letter);
    text_printf(out, "set %ctics (", letter);
    for (size_t i = 0; i < axis->tick_count; i++)
        text_printf(out, "%s\"%s\" %.6g %d", i ? ", " : "", axis->ticks[i].text,
                    axis->ticks[i].value / axis->factor, !*axis->ticks[i].text);
    /* With an empty list, gnuplot would choose ticks itself. */
    text_printf(out, "%s) offset %s\n", axis->tick_count ? "" : "\"\" -1 1",
                letter == 'x' ? "0, 0.3" : "0.4, 0");
    if (!axis->decades)
        return;
    int low = (int)ceil(log10(axis->low / axis->factor)), high = (int)floor(log10(axis->high / axis->factor));
    text_printf(out, "set for [p = %d:%d] %ctics add (sprintf(\"%%g\", 10. ** p) 10. ** p)\n",
                low - SPARE_DECADES, low - 1, letter);
    text_printf(out, "set for [p = %d:%d] %ctics add (sprintf(\"%%g\", 10. ** p) 10. ** p)\n", high + 1,
                high + SPARE_DECADES, letter);
}

static void add_datablocks(const Figure *figure, Text *out) {
    FOR_EACH (item, figure->items, figure->item_count) {
        if (!item_is_trace(item))
            continue;
        text_printf(out, "\n$trace%td << END\n", item - figure->items);
        FOR_EACH (at, item->positions, item->position_count)
            text_printf(out, "%.6g %.6g\n", panel_values(item->panel, *at).x,
                        panel_values(item->panel, *at).y);
        text_add(out, "END\n");
    }
}

static void add_plot(const Figure *figure, const Panel *panel, Text *out) {
    text_add(out, "plot NaN");
    for (size_t i = 0; i < figure->item_count; i++) {
        if (figure->items[i].panel != panel || !item_is_trace(&figure->items[i]))
            continue;
        text_printf(out, ", $trace%zu with lines", i);
        add_stroke(&figure->items[i], out);
    }
    text_add(out, "\nunset label; unset arrow; unset object\n");
}

static void add_panel(const Figure *figure, const Panel *panel, Text *out) {
    Box frame = panel->frame;
    const Axis *x = &panel->x, *y = &panel->y;
    text_printf(out,
                "\n# Panel %td\nleft = page_x(%.1f, 0); right = page_x(%.1f, 1); top = page_y(%.1f, %g); "
                "bottom = page_y(%.1f, 1)\n"
                "set lmargin at screen left; set rmargin at screen right; set tmargin at screen top; set "
                "bmargin at screen bottom\n"
                "unset logscale; log_x = %d; log_y = %d\n",
                panel - figure->panels + 1, frame.left, frame.right, frame.top,
                share_above(figure, frame.top), frame.bottom, x->logarithmic, y->logarithmic);
    add_axis(out, 'x', x);
    add_axis(out, 'y', y);
    text_printf(
        out,
        "set table $ranges; plot NaN; unset table # so that the functions see the ranges\n"
        "changed = width != made_width || height != made_height || GPVAL_X_MIN != %.6g || GPVAL_X_MAX != %.6g"
        " || GPVAL_Y_MIN != %.6g || GPVAL_Y_MAX != %.6g\n",
        x->low / x->factor, x->high / x->factor, y->low / y->factor, y->high / y->factor);
    add_items(figure, panel, out);
    add_plot(figure, panel, out);
}

static void add_settings(const Figure *figure, Theme theme, const char *format, const char *stem, Text *out) {
    text_printf(out,
                "# Made by Rafter. Draw it with: gnuplot THIS_FILE, or gnuplot -e \"kind='pdf'\" THIS_FILE\n"
                "# The width and height below, and each panel's xrange and yrange, may be changed.\n"
                "if (!exists(\"kind\")) { kind = \"%s\" }\nif (!exists(\"file\")) { file = ",
                format);
    escape_gnuplot(out, stem ? stem : "");
    text_printf(out, "%s }\nwidth = %g; height = %g; pixels_per_inch = %.1f; zoom = %d\n",
                stem ? ".\".\".kind" : "", figure->page.width, figure->height, figure->page.pixels_per_inch,
                figure->page.narrow ? 3 : 2);
    for (Colour colour = COLOUR_TEXT; colour < COLOUR_COUNT; colour++)
        text_printf(out, "%s = \"#%06x\"%s", colour_name(colour), colour_rgb(colour, theme == THEME_DARK),
                    colour % 4 == 3 ? "\n" : "; ");
    text_printf(out, "\n%s%smade_width = %g; made_height = %g\n", embedded_text("plot/render/terminals.gp"),
                embedded_text("plot/render/panel.gp"), figure->page.width, figure->height);
}

void render_script(const Figure *figure, Theme theme, const char *format, const char *stem, Text *out) {
    add_settings(figure, theme, format, stem, out);
    add_datablocks(figure, out);
    text_add(out, "\nset multiplot\n\n# Headings, legend and notes\n");
    add_items(figure, NULL, out);
    for (size_t i = 0; i < figure->panel_count; i++)
        add_panel(figure, &figure->panels[i], out);
    if (!figure->panel_count)
        text_add(out, "unset border; unset tics; unset grid\nplot [0:1] [0:1] NaN\n");
    text_add(out, "\nunset multiplot\nunset output\n");
}
