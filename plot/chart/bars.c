/* Measurements as bars, result beside result. Each bar carries its value, so there is no axis. Rows of one
 * group and one kind of unit share a scale, which starts at zero. */
#include "plot/chart/chart.h"
#include <math.h>
#include <string.h>

#define PITCH CELL_HEIGHT /* from one bar to the next */
#define GAP CELL_WIDTH

typedef struct {
    const Plot *plot;
    Figure *figure;
    double start, room; /* where the bars start, and the length of the longest */
} Bars;

/* The host's latencies have no cycles. */
static bool in_cycles(const Plot *plot, const SideRow *row) {
    return plot->cycles && row->type.group == GROUP_LATENCY && row->type.pace != PACE_HOST;
}

static double value_of(const Plot *plot, const SideRow *row, size_t index) {
    const Measurement *measurement = side_measured(row, index);
    return !measurement ? NAN : in_cycles(plot, row) ? measurement->cycles : measurement->value;
}

static const char *unit_of(const Plot *plot, const SideRow *row) {
    return in_cycles(plot, row) ? "cycles" : row->unit;
}

static bool share_scale(const Plot *plot, const SideRow *one, const SideRow *other) {
    const char *unit = unit_of(plot, one), *others = unit_of(plot, other);
    return one->type.group == other->type.group &&
           (strcmp(unit, others) == 0 ||
            (string_ends_with(unit, "OP/s") && string_ends_with(others, "OP/s")));
}

/* "4610 GB/s (1.44x)". */
static const char *caption_of(const Bars *bars, const SideRow *row, size_t index) {
    const Plot *plot = bars->plot;
    double value = value_of(plot, row, index);
    if (isnan(value))
        return row->of[index] && row->of[index]->status == STATUS_FAILED ? "failed" : "not measured";
    Quantity ratio = side_ratio(plot, row, index, value / value_of(plot, row, 0), true);
    return arena_format(&bars->figure->arena, *ratio.text ? "%s%s (%s)" : "%s%s%s",
                        row->of[index]->lower_bound ? "≥ " : "", quantity(value, unit_of(plot, row)).text,
                        ratio.text);
}

static void add_row(const Bars *bars, const SideRow *row, double longest) {
    Figure *figure = bars->figure;
    const Page *page = &figure->page;
    size_t count = bars->plot->record_count;
    const char *name = font_fit(&figure->arena, row->id, page->label_font, page->cells,
                                bars->start - page->text_left - 3 * GAP);
    figure_text(figure, NULL, (Position){page->text_left, figure->height + PITCH / 2}, name, page->label_font,
                COLOUR_TEXT);
    for (size_t i = 0; i < count; i++, figure->height += PITCH) {
        DrawStyle style = style_of_series(i);
        double share = value_of(bars->plot, row, i) / longest, y = figure->height + PITCH / 2;
        Position end = {bars->start + (share > 0 ? fmax(share * bars->room, 1) : 0), y};
        if (count > 1)
            figure_mark(figure, NULL, (Position){bars->start - 1.5 * GAP, y}, style, 3.3);
        if (share > 0)
            figure_line(figure, NULL, (Position){bars->start, y}, end, style, PITCH - 4)->kind = ITEM_BAR;
        end.x = page->cells ? ceil(end.x / CELL_WIDTH) * CELL_WIDTH : end.x;
        figure_text(figure, NULL, (Position){end.x + (share > 0 ? GAP : 0), y}, caption_of(bars, row, i),
                    page->label_font, share > 0 ? COLOUR_TEXT : COLOUR_MUTED);
    }
    figure->height += page->cells ? 0 : 6;
}

static const char *qualifier_of(const SideRow *row) {
    if (row->type.group == GROUP_WORKLOAD && strcmp(row->unit, "B/s") == 0)
        return " with no FLOPs";
    if (strcmp(row->unit, "ratio") == 0)
        return ", ratios";
    return lower_is_better(row->unit) ? " (lower is better)" : "";
}

/* The rows from `first` on that share its scale. */
static void add_block(const Bars *bars, SideRows side, size_t first, bool *drawn) {
    const SideRow *lead = &side.rows[first];
    double longest = 0;
    for (size_t i = first; i < side.count; i++)
        for (size_t j = 0; share_scale(bars->plot, lead, &side.rows[i]) && j < bars->plot->record_count; j++)
            longest = fmax(longest, value_of(bars->plot, &side.rows[i], j));
    layout_subheading(bars->figure, arena_format(&bars->figure->arena, "%s%s", group_title(lead->type.group),
                                                 qualifier_of(lead)));
    for (size_t i = first; i < side.count; i++) {
        if (share_scale(bars->plot, lead, &side.rows[i])) {
            add_row(bars, &side.rows[i], longest);
            drawn[i] = true;
        }
    }
}

Figure *chart_bars(const Plot *plot, Page page) {
    ScopedArena arena = {0};
    Plot titled = *plot;
    titled.title = name_of_plot(&arena, plot);
    Figure *figure =
        figure_with_heading(&titled, page, plot->record_count > 1 ? "Side by side" : "Measurements");
    Legend legend = {.figure = figure};
    for (size_t i = 0; plot->record_count > 1 && i < plot->record_count; i++)
        legend_add(&legend, style_of_series(i), SAMPLE_MARK, name_of_record(&arena, plot, i));
    SideRows side = side_rows(&figure->arena, plot, plot->bars);
    Bars bars = {.plot = plot, .figure = figure};
    double names = 0, captions = 0;
    bool has_unlike = false;
    FOR_EACH (row, side.rows, side.count) {
        names = fmax(names, font_width(row->id, page.label_font, page.cells));
        for (size_t j = 0; j < plot->record_count; j++) {
            const char *caption = caption_of(&bars, row, j);
            captions = fmax(captions, font_width(caption, page.label_font, page.cells));
            has_unlike = has_unlike || strstr(caption, UNLIKE_MARK);
        }
    }
    bars.start = page.text_left + ceil(fmin(names, page.width / 3) / GAP + 3) * GAP;
    bars.room = fmax(page.width - PAGE_MARGIN - bars.start - GAP - captions, GAP);
    bool *drawn = arena_allocate(&figure->arena, side.count, sizeof *drawn);
    for (size_t i = 0; i < side.count; i++)
        if (!drawn[i])
            add_block(&bars, side, i, drawn);
    layout_note(figure, plot->record_count > 1
                            ? "Each group has its own scale. Ratios are to the first result."
                            : "Each group has its own scale.");
    if (has_unlike)
        layout_note(figure, UNLIKE_NOTE);
    return figure;
}
