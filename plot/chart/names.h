/* What figures and pages call things. A name lasts as long as the arena, the plot and what it was made from.
 */
#pragma once

#include "plot/figure/figure.h"
#include "plot/plot.h"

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
