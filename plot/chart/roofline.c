/* The roofline: fits the axes, then stacks the legend, the roofs and points, the strip, the key and notes. */
#include "plot/chart/chart.h"
#include <math.h>

#define NAMES_MAX 30         /* with more labels than this, points are numbered */
#define MEAN_LEADER_MAX 14.0 /* and so they are if their names stand further off than this, in pixels */

/* Widens the axis so that the rightmost point's label fits beside it; on a narrow page, a short one. */
static void make_room_for_labels(Span *span, const Scene *scene, const Page *page) {
    double low = span->low, most = page->narrow || scene->key ? 36 : 140;
    for (size_t i = 0; i < scene->dot_count && !page->cells; i++) {
        double room = fmin(font_width(scene->dots[i].subject.point->name, FONT_LABEL, false), most) + 16;
        span_add(span, low * pow(scene->dots[i].intensity / low, 1 / (1 - room / page->frame_width)));
    }
}

static Span intensity_span(const Scene *scene, const Page *page) {
    Span span = span_empty();
    FOR_EACH (dot, scene->dots, scene->dot_count) {
        span_add(&span, dot->intensity / 2.2);
        span_add(&span, dot->intensity * 3);
        for (Level level = LEVEL_DRAM; level < LEVEL_COUNT; level++) {
            span_add(&span, dot->intensities[level] / 2.2);
            span_add(&span, dot->intensities[level] * 2.2);
        }
    }
    FOR_EACH (roofs, scene->roofs, scene->plot->record_count) {
        const Span memory = roofs->bandwidths, compute = roofs->peaks;
        if (span_is_empty(memory) || span_is_empty(compute))
            continue;
        span_add(&span, fmin(compute.low / memory.high / 8, compute.low / memory.low / 40));
        span_add(&span, compute.high / memory.low * 12);
    }
    if (span_is_empty(span))
        return (Span){0.1, 100};
    make_room_for_labels(&span, scene, page);
    double widening = sqrt(fmax(100 * span.low / span.high, 1));
    return (Span){span.low / widening, span.high * widening};
}

static Span rate_span(const Scene *scene, Span intensities, const Page *page) {
    Span span = span_empty();
    FOR_EACH (dot, scene->dots, scene->dot_count)
        if (!dot_in_strip(dot))
            span_add(&span, dot->rate);
    FOR_EACH (roofs, scene->roofs, scene->plot->record_count) {
        const Span memory = roofs->bandwidths, compute = roofs->peaks;
        if (!span_is_empty(memory))
            span_add(&span, memory.low * intensities.low * 1.2);
        if (!span_is_empty(compute)) {
            span_add(&span, compute.low / 4);
            span_add(&span, compute.high * (scene->plot->limits ? 1.15 : 1));
        } else if (!span_is_empty(memory)) {
            span_add(&span, memory.low * intensities.high / 1.5);
        }
    }
    if (span_is_empty(span))
        return (Span){1e9, 1e12};
    span.low = fmin(span.low, span.high / 30);
    /* Room for a label above the top roof and below the lowest point, whatever the range. */
    double margin = pow(span.high / span.low, 30 / page->frame_height);
    return (Span){span.low / margin, span.high * margin};
}

static bool has_limits(const Scene *scene) {
    FOR_EACH (roofs, scene->roofs, scene->plot->record_count)
        FOR_EACH (roof, roofs->chosen.roofs, roofs->chosen.count)
            if (roof->source->limit > 0)
                return true;
    return false;
}

/* An end that was not asked for gives way to one that was. */
static Span within_range(Span fitted, const double range[2]) {
    Span span = {range[0] > 0 ? range[0] : fitted.low, range[1] > 0 ? range[1] : fitted.high};
    if (!(range[0] > 0))
        span.low = fmin(span.low, span.high / 10);
    if (!(range[1] > 0))
        span.high = fmax(span.high, span.low * 10);
    return span;
}

static void add_legend(const Scene *scene, Figure *figure) {
    Legend legend = {.figure = figure};
    const Plot *plot = scene->plot;
    /* With no heading, a label would otherwise be lost. */
    if (plot->record_count == 1 && (plot->legend || (plot->records[0]->label && !figure->page.titled)))
        legend_add(&legend, (DrawStyle){.colour = COLOUR_ROOF}, SAMPLE_LINE,
                   name_of_record(scene->arena, plot, 0));
    for (size_t i = 0; plot->record_count > 1 && i < plot->record_count; i++) {
        DrawStyle style = style_of_series(i);
        LegendSample sample = SAMPLE_MARK;
        FOR_EACH (roof, scene->roofs[i].chosen.roofs, scene->roofs[i].chosen.count)
            if (roof_style(scene, i, roof).colour == style.colour)
                sample = scene->dot_count ? SAMPLE_BOTH : SAMPLE_LINE;
        FOR_EACH (dot, scene->dots, scene->dot_count)
            style.hollow |= dot->subject.record_index == i && dot->replaced;
        legend_add(&legend, style, sample, name_of_record(scene->arena, plot, i));
    }
    for (Level level = LEVEL_COUNT; plot->all_levels && level-- > LEVEL_DRAM;) {
        DrawStyle style = level_style(scene, NULL, level);
        style.colour = plot->record_count > 1 ? COLOUR_TEXT : style.colour;
        legend_add(&legend, style, SAMPLE_MARK, roof_type_find(level_name(level))->label);
    }
    if (plot->limits && has_limits(scene))
        legend_add(&legend, (DrawStyle){.colour = COLOUR_MUTED, .dash = DASH_LONG}, SAMPLE_LINE,
                   "Physical limit");
    for (size_t i = 0; scene->coloured_by_precision && i < scene->dot_count; i++) {
        const char *precision = scene->dots[i].subject.point->precision;
        size_t first = 0;
        while (first < i && !strings_equal(scene->dots[first].subject.point->precision, precision))
            first++;
        if (precision && first == i && !dot_in_strip(&scene->dots[i]))
            legend_add(&legend, scene->dots[i].style, SAMPLE_MARK, name_of_roof(precision));
    }
}

static const Panel *add_main_panel(const Scene *scene, Figure *figure) {
    const Page *page = &figure->page;
    Span intensities = within_range(intensity_span(scene, page), scene->plot->x_range);
    Span rates = within_range(rate_span(scene, intensities, page), scene->plot->y_range);
    Axis x = axis_decades(intensities.low, intensities.high, "FLOP/B", page->ticks_across);
    Axis y = axis_decades(rates.low, rates.high, "FLOP/s", layout_ticks_up(page->frame_height));
    const char *level = name_of_roof(level_name(scene->plot->level));
    const char *title = scene->plot->all_levels
                            ? "Arithmetic intensity"
                            : arena_format(scene->arena, "Arithmetic intensity at %s", level);
    return layout_panel(figure, &x, &y, page->frame_height, title, "Performance");
}

/* How the bytes were counted, if the dots agree. */
static const char *counting_of(const Scene *scene) {
    for (size_t i = 0; i < scene->dot_count; i++)
        if (scene->dots[i].subject.point->counted != scene->dots[0].subject.point->counted)
            return NULL;
    return scene->dot_count ? counted_name(scene->dots[0].subject.point->counted) : NULL;
}

/* Such a dot may stand above every roof, as `matmul.tensor` does in a quick run. */
static void note_missing_roof(const Scene *scene, Text *note) {
    FOR_EACH (dot, scene->dots, scene->dot_count) {
        const Roofline *measured = &scene->roofs[dot->subject.record_index].measured;
        const RoofType *missing = missing_roof(measured, dot->subject.point);
        if (missing && !span_is_empty(roofs_span(measured, missing->kind))) {
            list_printf(note, " ", "Some points have no roof here: %s was not measured.",
                        roof_probe_id(missing));
            return;
        }
    }
}

static void add_notes(const Scene *scene, Figure *figure) {
    bool ladders = false, profiles = false, references = false, wrong = false, sized = false,
         inner_levels = false, uncertain = false;
    FOR_EACH (dot, scene->dots, scene->dot_count) {
        sized = sized || dot->scale != 1;
        inner_levels = inner_levels || !isnan(fmin(dot->intensities[LEVEL_L2], dot->intensities[LEVEL_L1]));
        wrong = wrong || point_is_wrong(dot->subject.point);
        uncertain = uncertain || point_is_uncertain(dot->subject.point);
        references = references || dot->reference;
        profiles = profiles || dot->replaced;
        ladders = ladders || (dot->superseded && !dot->replaced);
    }
    size_t left_out = 0;
    FOR_EACH (label, figure->labels, figure->label_count)
        left_out += !label->placed && !label->optional;
    ScopedText note = {0};
    /* A paper's caption explains the figure; what was left out is said on every page. */
    if (!figure->page.narrow) {
        if (ladders || profiles)
            list_printf(&note, " ", "Arrows lead from %s.",
                        profiles ? "each kernel before (hollow) to after"
                                 : "earlier steps (hollow) to tuned ones");
        if (references)
            list_printf(&note, " ", "Rings are references.");
        if (scene->last_steps_only)
            list_printf(&note, " ", "Each ladder shows its last step.");
        if (sized && !figure->page.cells)
            list_printf(&note, " ", "Larger marks took more of the time.");
        if (uncertain)
            list_printf(&note, " ", "Upright lines are the ranges of uncertain counts.");
        if (scene->key && scene->key[0].remark)
            list_printf(&note, " ", "Percentages are shares of kernel time.");
        if (counting_of(scene))
            list_printf(&note, " ", "Intensity counts %.20s bytes.", counting_of(scene));
    }
    const Roofline *measured = &scene->roofs[0].measured;
    bool memory = !span_is_empty(roofs_span(measured, ROOF_MEMORY));
    if (scene->plot->record_count == 1 && memory == span_is_empty(roofs_span(measured, ROOF_COMPUTE)))
        list_printf(&note, " ", "The result holds no %s roof, so there is no ridge.",
                    memory ? "compute" : "bandwidth");
    note_missing_roof(scene, &note);
    if (scene->plot->all_levels && scene->dot_count && !inner_levels)
        list_printf(
            &note, " ",
            "Only DRAM bytes are known of these points; a profile with counters gives L1's and L2's.");
    if (scene->plot->limits && !has_limits(scene))
        list_printf(&note, " ", "No physical limit is known for these roofs.");
    if (scene->out_of_range)
        list_printf(&note, " ", "Not shown: %zu outside the ranges.", scene->out_of_range);
    if (scene->bypassing)
        list_printf(&note, " ", "Not shown: L1 marks of %zu that bypass L1.", scene->bypassing);
    if (wrong)
        list_printf(&note, " ", "Hollow marks are cases with a wrong output.");
    if (scene->beyond_top)
        list_printf(&note, " ", "Shown: the %zu longest of %zu kernels.", scene->dot_count,
                    scene->dot_count + scene->beyond_top);
    if (scene->unplaceable)
        list_printf(&note, " ", "Not shown: %zu with no time, or no bytes at this level.",
                    scene->unplaceable);
    if (left_out)
        list_printf(&note, " ", "No room for %zu of the labels.", left_out);
    if (!figure->label_count && !measured->count && !scene->out_of_range)
        list_printf(&note, " ", "The result holds no roof and no point.");
    if (note.length)
        layout_note(figure, note.data);
}

static bool is_crowded(const Figure *figure) {
    double leaders = 0;
    size_t names = 0;
    FOR_EACH (label, figure->labels, figure->label_count) {
        if (!label->subject.point || label->optional)
            continue;
        if (!label->placed)
            return true;
        names++;
        leaders += label->leader_length;
    }
    return names > NAMES_MAX || leaders > MEAN_LEADER_MAX * fmax((double)names, 10);
}

/* All but what goes under the panels. */
static Figure *draw_panels(Scene *scene, Page page) {
    Figure *figure = figure_with_heading(scene->plot, page, NULL);
    add_legend(scene, figure);
    const Panel *panel = add_main_panel(scene, figure);
    roofs_draw(scene, figure, panel);
    FOR_EACH (dot, scene->dots, scene->dot_count)
        dot->position = page_snap(&page, panel_position(panel, dot->intensity, dot->rate));
    dots_draw(scene, false, figure, panel);
    strip_draw(scene, figure);
    labels_place(figure);
    return figure;
}

/* Names that differ only past where a label ends are no use as labels. */
static bool has_long_names(const Scene *scene, const Page *page) {
    size_t cut = 0;
    FOR_EACH (dot, scene->dots, scene->dot_count) {
        const char *name = name_of_kernel(scene->arena, dot->subject.point->name);
        cut += font_width(name, FONT_LABEL, page->cells) > page->label_width;
    }
    return cut > 2;
}

Figure *chart_roofline(const Plot *plot, Page page) {
    ScopedArena arena = {0};
    Scene *scene = scene_new(&arena, plot, page);
    bool names_may_fit = scene->dot_count <= NAMES_MAX * plot->record_count && !has_long_names(scene, &page);
    Figure *figure = names_may_fit ? draw_panels(scene, page) : NULL;
    if (!figure || is_crowded(figure)) {
        figure_free(figure);
        key_add(scene);
        figure = draw_panels(scene, page);
        layout_key(figure, scene->key, scene->key_count);
    }
    add_notes(scene, figure);
    return figure;
}
