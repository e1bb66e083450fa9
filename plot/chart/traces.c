#include "plot/chart/chart.h"

#include <math.h>

#define MARK_PITCH 9.0 /* pixels across, at least, from one mark to the next */
#define SAMPLES_DRAWN_MAX 2000

Trace *traces_add(Traces *traces, const Plot *plot, size_t record_index, const char *series) {
    if (traces->count == TRACES_MAX)
        return NULL;
    Trace *trace = &traces->traces[traces->count];
    const char *record = plot->record_count > 1 ? name_of_record(traces->arena, plot, record_index) : NULL;
    trace->name = arena_format(traces->arena, "%s%s%s", record ? record : "", record && series ? ": " : "",
                               series ? series : "");
    trace->style = style_of_series(series ? traces->count : record_index);
    traces->count++;
    return trace;
}

void trace_add(Traces *traces, Trace *trace, double x, double y) {
    if ((x == 0 || axis_can_hold(x)) && (y == 0 || isnan(y) || axis_can_hold(y)))
        *ARENA_APPEND(traces->arena, trace->samples, trace->sample_count) = (CurveSample){x, y};
}

Span traces_span(const Traces *traces, bool of_y) {
    Span span = span_empty();
    FOR_EACH (trace, traces->traces, traces->count)
        FOR_EACH (sample, trace->samples, trace->sample_count)
            span_add(&span, of_y ? sample->y : sample->x);
    return span;
}

/* Dense samples get no marks, which would hide the line. */
static bool has_marks(const Trace *trace, const Page *page) {
    return (double)trace->sample_count * MARK_PITCH < page->width;
}

void traces_add_legend(const Traces *traces, Figure *figure) {
    Legend legend = {.figure = figure};
    FOR_EACH (trace, traces->traces, traces->count)
        if (*trace->name && trace->sample_count)
            legend_add(&legend, trace->style, has_marks(trace, &figure->page) ? SAMPLE_BOTH : SAMPLE_LINE,
                       trace->name);
}

static Position position_of(const Trace *trace, size_t index, const Panel *panel) {
    return panel_position(panel, trace->samples[index].x, trace->samples[index].y);
}

/* The line is cut where it leaves the frame, and starts anew where it comes back. */
static void draw_trace(const Trace *trace, Figure *figure, const Panel *panel) {
    Item *line = NULL;
    size_t step = 1 + trace->sample_count / SAMPLES_DRAWN_MAX;
    for (size_t i = step; i < trace->sample_count; i += step) {
        Position from = position_of(trace, i - step, panel), to = position_of(trace, i, panel);
        if (isnan(from.y + to.y) || !line_clip(&from, &to, panel->frame))
            continue;
        if (line && position_distance(line->positions[line->position_count - 1], from) < 0.01)
            item_add_position(figure, line, to);
        else
            line = figure_line(figure, panel, from, to, trace->style, 1.8);
    }
    for (size_t i = 0; has_marks(trace, &figure->page) && i < trace->sample_count; i++) {
        Rectangle place = rectangle_upright(position_of(trace, i, panel), 0, 0);
        if (rectangle_within(&place, panel->frame))
            figure_mark(figure, panel, place.centre, trace->style, figure->page.narrow ? 2.6 : 3.3);
    }
}

void traces_draw(const Traces *traces, Figure *figure, const Panel *panel) {
    for (size_t i = 0; i < traces->count; i++)
        draw_trace(&traces->traces[i], figure, panel);
}
