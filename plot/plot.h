/* Figures, of records or of a trend of them: what one is to show, and how it is written. chart/ chooses and
 * arranges what it shows, figure/ holds it as laid out, and render/ copies that out in each format. */
#pragma once

#include "record/record.h"

#define PLOT_RECORDS_MAX 8
#define PLOT_POINTS_MAX 100
#define SOAK_CURVE "soak"

typedef enum { THEME_LIGHT, THEME_DARK, THEME_AUTO } Theme; /* an automatic SVG follows its viewer */

/* What to draw. All zero but the records gives the default roofline. */
typedef struct {
    const Record *const *records; /* several are overlaid */
    size_t record_count;
    const char *curve;             /* a curve's name or "soak", in place of the roofline */
    const char *bars;              /* globs over ids, whose measurements are drawn as bars in its place */
    bool cycles;                   /* latencies in clock cycles, on a curve or as bars */
    const char *roofs;             /* globs over roof names, "all" or "none" */
    const char *points;            /* globs over the names of points and ladders, "all" or "none" */
    size_t top;                    /* of each record's points, only so many that took longest */
    Level level;                   /* whose bytes give the intensity */
    bool all_levels;               /* each point at every level, joined; `level` is then DRAM */
    bool limits;                   /* the physical limits too */
    double x_range[2], y_range[2]; /* in the axes' base units; 0 for an end that is to fit the data */
    const char *const *legend;     /* a name for each record; may be NULL */
    const char *title;             /* in place of the device's name */
    bool paper;                    /* for one column of a paper */
    Theme theme;
    const struct JudgedDevice *trend;  /* in place of records and of all that chooses among them */
    const struct JudgedRow *trend_row; /* this row of it alone */
} Plot;

/* "svg", "png", "pdf" or "gp", by the extension; NULL for any other. */
const char *plot_format_of(const char *path);

/* In that format, replacing the file atomically. PNG and PDF need gnuplot; without it they give
 * ERROR_UNSUPPORTED. */
bool plot_write(const Plot *plot, const char *path, Error *error);

/* The same, but with nothing to show it draws an empty frame. */
bool plot_write_unchecked(const Plot *plot, const char *path, Error *error);

/* Appends the figure as lines of text that are safe for a terminal. */
bool plot_as_text(const Plot *plot, size_t columns, bool colour, Text *out, Error *error);
