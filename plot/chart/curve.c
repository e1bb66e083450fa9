/* A measured curve, with what explains its shape: cache sizes, where spills start, or the roofs. */
#include "plot/chart/chart.h"
#include "record/vendor.h"
#include <ctype.h>
#include <math.h>
#include <string.h>

#define LOGARITHMIC_FROM 16 /* the ratio of an axis's ends */
#define LARGEST_L1_BYTES (256 << 10)
#define MERGED_UP_TO_BYTES (8 << 20)

static const char *or_else(const char *text, const char *fallback) {
    return text ? text : fallback;
}

static bool is_named(const Curve *curve, const char *name) {
    return strcmp(curve->name, name) == 0;
}

static bool lies_on_roofline(const Curve *curve) {
    return strings_equal(curve->x_unit, "FLOP/B") && strings_equal(curve->y_unit, "FLOP/s");
}

/* The roof that its series is named after, or else the fastest headline roof. With no type if there is none.
 */
static Roof compute_roof_of(const Record *record, const Curve *curve) {
    const Roofline roofs = roofline_of(record);
    const RoofType *named = curve->series_count ? roof_type_find(curve->series[0].name) : NULL;
    Roof best = {0};
    FOR_EACH (roof, roofs.roofs, roofs.count)
        if (roof->type->kind == ROOF_COMPUTE && roof->value > best.value &&
            (named ? roof->type == named : (roof->type->flags & ROOF_HEADLINE) != 0))
            best = *roof;
    return best;
}

/* Occupancy is stored as a share, and read as a percentage. */
static double x_scale(const Curve *curve) {
    return is_named(curve, "occupancy") ? 100 : 1;
}

double latency_clock_hz(const Record *record) {
    FOR_EACH (measurement, record->measurements, record->measurement_count)
        if (measurement->cycles > 0)
            return measurement->cycles / measurement->value;
    return NAN;
}

static const Curve *first_curve(const Plot *plot) {
    const Curve *curve = NULL;
    for (size_t i = 0; !curve && i < plot->record_count; i++)
        curve = record_curve(plot->records[i], plot->curve);
    return curve;
}

const char *curve_axis_unit(const Plot *plot, bool of_y) {
    const Curve *curve = first_curve(plot);
    if (of_y)
        return plot->cycles ? "cycles" : or_else(curve->y_unit, "");
    return x_scale(curve) == 100 ? "%" : or_else(curve->x_unit, "");
}

/* Release 1.1 let Hopper merge the requests for a small set, so that its curve passes what L2 can serve. */
static bool is_merged(const Record *record, const Curve *curve, CurveSample sample) {
    return is_named(curve, "bandwidth") && vendor_of(record->device.vendor) == VENDOR_NVIDIA &&
           sample.x > LARGEST_L1_BYTES && sample.x < MERGED_UP_TO_BYTES &&
           sample.y > record_value(record, "l2.read") * ABOVE_ROOF;
}

/* A panel of a figure, and the series that it holds. */
typedef struct {
    const char *heading, *series;
} Part;

static const Part whole[] = {{NULL, "*"}, {0}};
/* On one scale the precisions are too far apart to show which product is ahead. */
static const Part precisions[] = {{"fp32", "*.tuned,*.vendor"}, {"bf16", "*tensor"}, {"fp8", "*fp8"}, {0}};

/* Returns how many samples it left out as merged. */
static size_t gather(Traces *traces, const Plot *plot, size_t record_index, const Curve *curve,
                     const Part *part) {
    size_t merged = 0;
    double y_scale = plot->cycles ? latency_clock_hz(plot->records[record_index]) : 1;
    FOR_EACH (series, curve->series, curve->series_count) {
        if (part->heading && !id_matches(part->series, series->name))
            continue;
        Trace *trace = traces_add(traces, plot, record_index, curve->series_count > 1 ? series->name : NULL);
        for (size_t j = 0; trace && j < series->sample_count; j++) {
            bool left_out = is_merged(plot->records[record_index], curve, series->samples[j]);
            trace_add(traces, trace, series->samples[j].x * x_scale(curve),
                      left_out ? NAN : series->samples[j].y * y_scale);
            merged += left_out;
        }
    }
    return merged;
}

/* The ends that were asked for, in place of those that fit. An end that was not gives way to one that was. */
static Span within(Span fitted, const double range[2]) {
    Span span = {range[0] > 0 ? range[0] : fitted.low, range[1] > 0 ? range[1] : fitted.high};
    if (span.low >= span.high)
        span = range[0] > 0 ? (Span){span.low, span.low * 2} : (Span){span.high / 2, span.high};
    return span;
}

static Axis fit_x(const Plot *plot, const Curve *curve, Span span, const Page *page) {
    const char *unit = curve_axis_unit(plot, false);
    double ticks = page->ticks_across, margin = pow(span.high / span.low, 0.03);
    bool counted = is_named(curve, "occupancy") || is_named(curve, "registers") || is_named(curve, "units");
    bool linear = counted || span.low <= 0 || span.high < span.low * LOGARITHMIC_FROM;
    span = within(linear ? (Span){0, fmax(span.high, 1e-12) * 1.04}
                         : (Span){span.low / margin, span.high * margin},
                  plot->x_range);
    span.high *=
        plot->x_range[1] > 0 && !linear ? pow(span.high / span.low, 0.02) : 1; /* room for its tick */
    if (linear || (span.high < span.low * 4 && strcmp(unit, "B") != 0))
        return axis_linear(span.low, span.high, unit, ticks * 0.8);
    return axis_doublings(span.low, span.high, unit, ticks * (strcmp(unit, "B") ? 1 : 0.85));
}

static Axis fit_y(const Plot *plot, const Curve *curve, Span span, double height) {
    const char *unit = curve_axis_unit(plot, true);
    bool suits = is_named(curve, "bandwidth") || is_named(curve, "latency") || lies_on_roofline(curve) ||
                 (plot->record_count > 1 && !is_named(curve, "units"));
    Span asked = within(span, plot->y_range);
    bool linear = !suits || span.low <= 0 || asked.high < asked.low * LOGARITHMIC_FROM / 2;
    double margin = pow(span.high / span.low, 36 / height);
    span = within(linear ? (Span){0, fmax(span.high, 1e-12) * 1.15}
                         : (Span){span.low / margin, span.high * margin},
                  plot->y_range);
    return (linear ? axis_linear : axis_decades)(span.low, span.high, unit, layout_ticks_up(height));
}

/* The values of the samples that lie along the axis; of all, if none does. */
static Span values_along(const Traces *traces, const Axis *x) {
    Span span = span_empty();
    FOR_EACH (trace, traces->traces, traces->count)
        FOR_EACH (sample, trace->samples, trace->sample_count)
            if (sample->x >= x->low && sample->x <= x->high)
                span_add(&span, sample->y);
    return span_is_empty(span) ? traces_span(traces, true) : span;
}

/* Where the record's curve passes this boundary: a cache's level, or NULL for the start of spills. Else NaN.
 */
static double boundary_of(const Plot *plot, size_t index, const char *level) {
    const Record *record = plot->records[index];
    const Curve *curve = record_curve(record, plot->curve);
    if (!curve || !level)
        return curve && curve->series_count ? curve->series[0].spill_from : NAN;
    return is_named(curve, "bandwidth") || is_named(curve, "latency") ? record_cache_bytes(record, level)
                                                                      : NAN;
}

/* A boundary that records share is drawn once, in grey. One of a single record among others has its colour.
 */
static void mark_boundaries(const Plot *plot, const char *level, Figure *figure, const Panel *panel) {
    for (size_t i = 0; i < plot->record_count; i++) {
        double x = boundary_of(plot, i, level);
        size_t earlier = 0, sharing = 0;
        for (size_t other = 0; other < plot->record_count; other++) {
            earlier += other < i && boundary_of(plot, other, level) == x;
            sharing += boundary_of(plot, other, level) == x;
        }
        const Colour colour =
            sharing > 1 || plot->record_count == 1 ? COLOUR_MUTED : style_of_series(i).colour;
        const Item *line = earlier ? NULL : figure_guide(figure, panel, x, colour);
        const char *text =
            level ? arena_format(&figure->arena, "%s: %s", name_of_roof(level), quantity_bytes(x).text)
                  : "spills";
        if (line)
            labels_add_at_top(figure, line, text)->side = level ? -1 : 1;
    }
}

/* The two roofs that a sweep of intensity should trace. */
static void draw_roofs(const Plot *plot, const Curve *curve, Figure *figure, const Panel *panel) {
    const Roof roof = compute_roof_of(plot->records[0], curve);
    Plot bare = {.records = plot->records, .record_count = plot->record_count, .points = "none"};
    bare.roofs = arena_format(&figure->arena, "dram,%s", roof.type ? roof.type->name : "fp32");
    if (panel->x.logarithmic && panel->y.logarithmic)
        roofs_draw(scene_new(&figure->arena, &bare, figure->page), figure, panel);
    /* In an overlay each has the style of its record's curve, so it must be the thinner of the two. */
    FOR_EACH (item, figure->items, figure->item_count)
        if (plot->record_count > 1 && item->subject.roof && item->kind == ITEM_LINE)
            item->size = 0.7;
}

static void explain(const Plot *plot, const Curve *curve, Figure *figure, const Panel *panel) {
    static const char *const levels[] = {"l1", "l2", "l3", NULL};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        mark_boundaries(plot, levels[i], figure, panel);
    if (lies_on_roofline(curve))
        draw_roofs(plot, curve, figure, panel);
}

static const char *capitalised(Arena *arena, const char *text) {
    char *copy = arena_copy(arena, text);
    *copy = (char)toupper((unsigned char)*copy);
    return copy;
}

static void add_panel(const Plot *plot, const Curve *curve, const Part *part, const Traces *traces,
                      Figure *figure) {
    double height = figure->page.frame_height * (part->heading ? 0.4 : figure->page.narrow ? 0.72 : 0.8);
    Axis x = fit_x(plot, curve, traces_span(traces, false), &figure->page);
    Span rates = values_along(traces, &x);
    for (size_t i = 0; lies_on_roofline(curve) && i < plot->record_count; i++)
        if (axis_can_hold(compute_roof_of(plot->records[i], curve).value))
            span_add(&rates, compute_roof_of(plot->records[i], curve).value);
    Axis y = fit_y(plot, curve, rates, height);
    const char *x_title = capitalised(&figure->arena, or_else(curve->x_label, curve->name));
    const char *y_title = capitalised(&figure->arena, or_else(curve->y_label, "value"));
    const Panel *panel = layout_panel(figure, &x, &y, height, x_title, y_title);
    explain(plot, curve, figure, panel);
    traces_draw(traces, figure, panel);
}

Figure *chart_curve(const Plot *plot, Page page) {
    ScopedArena arena = {0};
    const Curve *first = first_curve(plot);
    const char *title = capitalised(&arena, first && first->title ? first->title : plot->curve);
    Figure *figure = figure_with_heading(plot, page, title);
    size_t merged = 0;
    for (const Part *part = first && is_named(first, "matmul") ? precisions : whole; part->series; part++) {
        Traces traces = {.arena = &arena};
        for (size_t i = 0; i < plot->record_count; i++) {
            const Curve *curve = record_curve(plot->records[i], plot->curve);
            merged += curve ? gather(&traces, plot, i, curve, part) : 0;
        }
        if (span_is_empty(traces_span(&traces, true)))
            continue;
        if (part->heading)
            layout_subheading(figure, part->heading);
        traces_add_legend(&traces, figure);
        add_panel(plot, first, part, &traces, figure);
    }
    labels_place(figure);
    if (!figure->panel_count)
        layout_note(figure, "This curve holds no samples.");
    if (merged)
        layout_note(figure, "Not shown: sets that were read faster than L2 serves, because requests were "
                            "merged on their way to it.");
    return figure;
}
