/* A soak: the rate against time, above whichever of clock, power and temperature the board reported. */
#include "plot/chart/chart.h"
#include <math.h>
#include <string.h>

typedef struct {
    size_t offset; /* in a SoakPoint */
    const char *title, *unit;
} Reading;

/* The rate comes first. Soaks differ in unit, so each is drawn as a share of its own burst. */
static const Reading readings[PANELS_MAX] = {{offsetof(SoakPoint, value), "Rate", "% of burst"},
                                             {offsetof(SoakPoint, clock_hz), "Clock", "Hz"},
                                             {offsetof(SoakPoint, power_w), "Power", "W"},
                                             {offsetof(SoakPoint, temperature_c), "Temp.", "°C"}};

static const char *name_of_soak(Arena *arena, const Soak *soak) {
    if (!soak->id || isnan(soak->throttle_after_seconds))
        return soak->id;
    return arena_format(arena, "%s, throttled after %s", soak->id,
                        quantity(soak->throttle_after_seconds, "s").text);
}

static void gather(Traces *traces, const Plot *plot, const Reading *reading) {
    for (size_t record = 0; record < plot->record_count; record++) {
        FOR_EACH (soak, plot->records[record]->soaks, plot->records[record]->soak_count) {
            double scale = reading == readings ? 100 / soak->burst : 1;
            Trace *trace = traces_add(traces, plot, record, name_of_soak(traces->arena, soak));
            for (size_t j = 0; trace && j < soak->sample_count; j++) {
                double value;
                memcpy(&value, (const char *)&soak->samples[j] + reading->offset, sizeof value);
                if (!isnan(value * scale))
                    trace_add(traces, trace, soak->samples[j].seconds, value * scale);
            }
        }
    }
}

/* The legend gives the times: loads often throttle together, and labels on the lines would crowd. */
static void mark_throttling(const Plot *plot, const Traces *traces, Figure *figure, const Panel *panel) {
    const Record *record = plot->records[0];
    for (size_t i = 0; plot->record_count == 1 && i < record->soak_count && i < traces->count; i++)
        figure_guide(figure, panel, record->soaks[i].throttle_after_seconds, traces->traces[i].style.colour);
}

/* The axis shows at least a tenth of the value, so that noise does not look like a trend. */
static Axis fit_y(const Traces *traces, const Reading *reading, double height) {
    Span span = traces_span(traces, true);
    double margin = fmax(fmax(span.high - span.low, span.high * 0.1) * 0.3, 1e-9);
    return axis_linear(fmax(span.low - margin, 0), span.high + margin, reading->unit,
                       layout_ticks_up(height) + 1);
}

Figure *chart_soak(const Plot *plot, Page page) {
    Figure *figure = figure_with_heading(plot, page, "Under sustained load");
    Traces traces[PANELS_MAX];
    size_t last = 0;
    double seconds = 1e-3;
    for (size_t i = 0; i < PANELS_MAX; i++) {
        traces[i] = (Traces){.arena = &figure->arena};
        gather(&traces[i], plot, &readings[i]);
        seconds = fmax(seconds, traces_span(&traces[i], false).high);
        last = span_is_empty(traces_span(&traces[i], true)) ? last : i;
    }
    traces_add_legend(&traces[0], figure);
    Axis x = axis_linear(0, seconds * 1.02, "s", page.ticks_across * 0.8);
    for (size_t i = 0; i < PANELS_MAX; i++) {
        if (span_is_empty(traces_span(&traces[i], true)))
            continue;
        double height = page.cells ? (i ? 5 : 9) * CELL_HEIGHT : i ? 96 : last ? 180 : 280;
        Axis y = fit_y(&traces[i], &readings[i], height);
        const Panel *panel =
            layout_panel(figure, &x, &y, height, i == last ? "Time under load" : NULL, readings[i].title);
        traces_draw(&traces[i], figure, panel);
        if (i == 0)
            mark_throttling(plot, &traces[i], figure, panel);
    }
    if (!figure->panel_count)
        layout_note(figure, "This soak holds no samples.");
    return figure;
}
