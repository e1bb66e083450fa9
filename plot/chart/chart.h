/* Turns what a Plot asks for into a figure on a page. The caller frees each with figure_free. */
#pragma once

#include "base/units.h"
#include "calib/roofline.h"
#include "plot/figure/figure.h"
#include "plot/plot.h"
#include "record/measurements.h"

/* Refuses a plot that would show nothing, or whose globs name what no record holds. */
bool chart_check(const Plot *plot, Error *error);

/* The roofline, or the plot's curve or bars. With nothing to show, it is an empty frame that says so. */
Figure *chart_draw(const Plot *plot, Page page);

/* Its kinds, which leave the bottom margin to it. */
Figure *chart_roofline(const Plot *plot, Page page);
Figure *chart_curve(const Plot *plot, Page page);
Figure *chart_soak(const Plot *plot, Page page);
Figure *chart_trend(const Plot *plot, Page page);
Figure *chart_bars(const Plot *plot, Page page);

/* names.c: what figures and pages call things. A name is in the arena, or borrowed from an argument. */

/* "DRAM", "FP32", "Tensor BF16". */
const char *name_of_roof(const char *roof);

/* A C++ signature loses its return type, namespaces and parameters; any other name stays. */
const char *name_of_kernel(Arena *arena, const char *name);

/* One line of at most `columns`, as utf8_shorten gives it. */
const char *name_shortened(Arena *arena, const char *name, size_t columns);

/* Long names that start alike would look the same once cut to fit. Each of these loses the middle of what it
 * shares with another instead. The array's strings are replaced. */
void names_set_apart(Arena *arena, const char **names, size_t count);

/* The plot's title, or else its devices. */
const char *name_of_plot(Arena *arena, const Plot *plot);

/* One of several records, by whatever tells it from the others: device, label, back end, driver... */
const char *name_of_record(Arena *arena, const Plot *plot, size_t index);

/* "CUDA", "OpenCL", or NULL. */
const char *name_of_backend(const Record *record);

bool record_has_curve(const Record *record, const char *name); /* or a soak, by that name */

/* A figure with its heading, which names only the records that have its curve. `subject` is what it shows;
 * NULL for the roofline, which the device heads. */
Figure *figure_with_heading(const Plot *plot, Page page, const char *subject);

/* curve.c: the base unit of an axis of the plot's curve, which some record must have. */
const char *curve_axis_unit(const Plot *plot, bool of_y);

/* The clock at which a record's latencies were measured, or NaN. */
double latency_clock_hz(const Record *record);

/* rows.c: the measurements of a plot's records, matched by id. */
#define UNLIKE_MARK "* "
#define UNLIKE_NOTE UNLIKE_MARK "Not like for like: one side has an older method, or another size of problem."

typedef struct {
    const char *id, *unit;
    MeasurementType type;
    const Measurement *of[PLOT_RECORDS_MAX]; /* NULL where it is neither measured nor failed */
} SideRow;

typedef struct {
    SideRow *rows; /* by group, and then in the records' order */
    size_t count;
} SideRows;

SideRows side_rows(Arena *arena, const Plot *plot, const char *globs);

/* A record's measurement, if it has a value in the row's unit; else NULL. */
const Measurement *side_measured(const SideRow *row, size_t index);

/* The ratio of a record's figure to the first record's, as text: "1.44x", "≥ 0.67x", or "" if there is none.
 * With `has_bounds`, the figures are lower bounds where their measurements are. */
Quantity side_ratio(const Plot *plot, const SideRow *row, size_t index, double ratio, bool has_bounds);

/* scene.c: what a roofline shows: the roofs and points chosen from the records, each with its style. */
#define DEFAULT_TOP 40

typedef struct Dot {
    Subject subject;
    double intensity;                /* NaN for a kernel with no FLOPs, which stands in the strip */
    double intensities[LEVEL_COUNT]; /* under `all_levels`: at each, or NaN. `intensity` is the outermost */
    double scale;                    /* of its mark: in a program, by its share of the time */
    double rate;                     /* FLOP/s; in the strip, B/s */
    DrawStyle style;
    const struct Dot *from; /* where its arrow starts: the step before, or the kernel in an earlier profile */
    bool reference;         /* a library's result: a ring, which may lie behind the ladder's own mark */
    bool superseded;        /* an arrow starts here */
    bool best_in_precision; /* that arrow leads to another precision, and this is not the first step */
    bool replaced;          /* by the same kernel in a later profile, which carries the label */
    size_t number;          /* in the key, if there is one */

    /* Set as it is drawn. */
    Position position;
    const struct Dot *twin; /* another record's dot of this name, near enough to share a label */
    bool is_labelled;       /* in the panel that is being drawn, and not by another dot */
    const char *numbers;    /* its label, where there is a key; NULL if another dot's has its number */
} Dot;

/* One record's roofs. */
typedef struct {
    Roofline measured, chosen;
    Span bandwidths, peaks;       /* of the chosen ones */
    const Roof *memory, *compute; /* the main ones of those; either may be NULL */
} RecordRoofs;

typedef struct {
    Arena *arena;
    const Plot *plot;
    bool is_small; /* its page is narrow, or a terminal */
    RecordRoofs roofs[PLOT_RECORDS_MAX];
    Dot *dots; /* by record, and then in the record's order */
    size_t dot_count;
    KeyEntry *key; /* one for each name, the longest-running first; NULL while points carry names */
    size_t key_count;
    size_t beyond_top;          /* points left out for longer ones */
    size_t unplaceable;         /* points with no time, or no bytes at the level */
    size_t out_of_range;        /* points outside the ranges that were asked for */
    size_t bypassing;           /* points with no mark at L1, since little of their traffic goes through it */
    bool last_steps_only;       /* earlier steps of ladders were left out */
    bool coloured_by_precision; /* rather than by ladder or by record */
} Scene;

/* It borrows the plot and its records. A small page gets fewer roofs and points by default. */
Scene *scene_new(Arena *arena, const Plot *plot, Page page);

bool dot_in_strip(const Dot *dot);

/* Under `all_levels`. A level's colour serves only where there is one record. */
DrawStyle level_style(const Scene *scene, const Dot *dot, Level level);

/* Whether a --roofs or --points argument, which may be "all" or "none", chooses the name. */
bool globs_choose(const char *globs, const char *name);
bool globs_choose_point(const char *globs, const Point *point);

/* The record's points, the longest first. */
const Point **points_by_time(Arena *arena, const Record *record);

/* The values of the roofs of one kind. */
Span roofs_span(const Roofline *roofs, RoofKind kind);

/* roofs.c: draws a scene's roofs, their shading and their ridges, and asks for their labels. */
void roofs_draw(const Scene *scene, Figure *figure, const Panel *panel);

/* Whether an earlier record has drawn this very roof, as when two profiles stand under one result. */
bool roof_is_repeated(const Scene *scene, size_t record_index, const Roof *roof);

/* The record's own in an overlay, unless the records share the roof. */
DrawStyle roof_style(const Scene *scene, size_t record_index, const Roof *roof);

/* "DRAM: 3208 GB/s". */
const char *roof_caption(Arena *arena, const Roof *roof);

/* key.c: where names would crowd, points carry numbers, and a key below gives the names. */
void key_add(Scene *scene);

/* Sets the `numbers` of the labelled dots. Marks that hide one another share a text, such as "2–5, 9", which
 * the one with the lowest number gets. */
void key_number_dots(Scene *scene);

/* dots.c: draws the marks, arrows and labels of the dots of the strip, or of the others. They must have their
 * positions. */
void dots_draw(Scene *scene, bool strip, Figure *figure, const Panel *panel);

/* strip.c: adds the panel of kernels with no FLOPs, if there are any. */
void strip_draw(Scene *scene, Figure *figure);

/* traces.c: lines through measured samples, for curves and soaks. Start with a Traces of {.arena}. */
#define TRACES_MAX 32

typedef struct {
    char *name; /* for the legend; may be empty */
    DrawStyle style;
    CurveSample *samples; /* the line is broken where y is NaN */
    size_t sample_count;
} Trace;

typedef struct {
    Trace traces[TRACES_MAX];
    size_t count;
    Arena *arena;
} Traces;

/* Named after its record, in an overlay, and after `series`, if that is not NULL. NULL when full. */
Trace *traces_add(Traces *traces, const Plot *plot, size_t record_index, const char *series);

/* A sample that no axis could hold is passed over. */
void trace_add(Traces *traces, Trace *trace, double x, double y);

Span traces_span(const Traces *traces, bool of_y);
void traces_add_legend(const Traces *traces, Figure *figure);
void traces_draw(const Traces *traces, Figure *figure, const Panel *panel);
