#include "base/escape.h"
#include "base/memory.h"
#include "plot/chart/chart.h"
#include "plot/render/render.h"
#include "report/sections.h"
#include <math.h>

#define BINS 81 /* odd, so that one is centred on no change */

void draw_svg(Text *out, const Plot *plot, Page page) {
    page.titled = false;
    Figure *figure = chart_draw(plot, page);
    render_inline(figure, out);
    figure_free(figure);
}

static void add_switch(Text *out, const char *kind, const char *value, const char *name) {
    SCOPED char *shortened = utf8_shorten(name, 32);
    ADD_MARKUP(out,
               "<label><input type=\"checkbox\" checked autocomplete=\"off\" name=\"$\" "
               "value=\"$\"><span>$</span></label>\n",
               kind, value, shortened);
}

static void add_roof_switches(Text *out, const Scene *scene) {
    const RoofType *type;
    for (size_t i = 0; (type = roof_type_at(i)); i++) {
        bool drawn = false;
        for (size_t record = 0; record < scene->plot->record_count; record++)
            drawn = drawn || roofline_find(&scene->roofs[record].chosen, type->name);
        if (drawn)
            add_switch(out, "roof", type->name, type->label);
    }
}

static void add_ladder_switches(Text *out, const Scene *scene) {
    size_t outside = 0;
    for (size_t i = 0; i < scene->dot_count; i++) {
        const char *series = scene->dots[i].subject.point->series;
        size_t first = 0;
        while (series && !strings_equal(scene->dots[first].subject.point->series, series))
            first++;
        outside += !series;
        if (series && first == i)
            add_switch(out, "ladder", series, series);
    }
    if (outside)
        add_switch(out, "ladder", "", outside < scene->dot_count ? "others" : "all");
}

/* A phone gets a layout of its own, since the wide one would shrink past reading. */
void draw_figure(Text *out, const Plot *plot) {
    const bool is_plain = plot->curve || plot->bars || plot->trend;
    text_add(out, is_plain ? "<figure>\n" : "<figure class=\"roofline\">\n");
    draw_svg(out, plot, page_wide());
    draw_svg(out, plot, page_phone());
    text_add(out, is_plain ? "</figure>\n" : "<div class=\"card\" role=\"status\" hidden></div></figure>\n");
    if (is_plain)
        return;
    ScopedArena arena = {0};
    const Scene *scene = scene_new(&arena, plot, page_wide());
    text_add(out, "<form class=\"switches\" hidden><fieldset><legend>Roofs</legend>\n");
    add_roof_switches(out, scene);
    text_add(out, "</fieldset><fieldset><legend>Points</legend>\n");
    add_ladder_switches(out, scene);
    text_add(out, "</fieldset></form>\n");
}

/* In percent of the gauge's width. */
static double place_of(const Gauge *gauge, double change) {
    return 50 + 50 * fmin(fmax(change / gauge->scale, -1), 1);
}

/* Bars grow with the square root of their count, so that one device shows beside a thousand. */
static void add_histogram(Text *out, const Gauge *gauge) {
    double counts[BINS] = {0}, most = 1;
    for (size_t i = 0; i < gauge->change_count; i++)
        if (isfinite(gauge->changes[i]))
            most = fmax(most, ++counts[lround(place_of(gauge, gauge->changes[i]) / 100 * (BINS - 1))]);
    for (int bin = 0; bin < BINS; bin++) {
        double place = 100.0 * bin / (BINS - 1);
        bool beyond = fabs(place - 50) > place_of(gauge, gauge->threshold) - 50;
        if (counts[bin] > 0)
            text_printf(out, "<line class=\"bar%s\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"100%%\" y2=\"%.0f%%\"/>",
                        beyond ? " beyond" : "", place, place, 75 - 75 * sqrt(counts[bin] / most));
    }
}

void draw_gauge(Text *out, const Gauge *gauge, const char *class) {
    double left = place_of(gauge, -gauge->threshold);
    text_printf(
        out,
        "<svg class=\"gauge\" aria-hidden=\"true\"><rect x=\"%.1f%%\" width=\"%.1f%%\" height=\"100%%\"/>"
        "<line x1=\"50%%\" x2=\"50%%\" y2=\"100%%\"/>",
        left, 100 - 2 * left);
    if (gauge->changes) {
        add_histogram(out, gauge);
    } else {
        if (isfinite(gauge->low) && isfinite(gauge->high))
            text_printf(out, "<line class=\"bounds\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                        place_of(gauge, gauge->low), place_of(gauge, gauge->high));
        text_printf(out, "<circle class=\"%s\" cx=\"%.1f%%\" cy=\"50%%\" r=\"3.5\"/>", class,
                    place_of(gauge, gauge->change));
    }
    text_add(out, "</svg>");
}
