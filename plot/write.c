
#include "base/file.h"
#include "base/memory.h"
#include "plot/chart/chart.h"
#include "plot/render/render.h"
#include <string.h>
#include <strings.h>

const char *plot_format_of(const char *path) {
    static const char *const formats[] = {"svg", "png", "pdf", "gp"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(formats); i++)
        if (strcasecmp(dot + 1, formats[i]) == 0)
            return formats[i];
    return NULL;
}

/* A script draws into the current folder, under its own name. gnuplot would run a name that starts with
 * "|" as a command, hence the "./". */
static void add_script(const Figure *figure, Theme theme, const char *path, Text *out) {
    const char *name = basename(path);
    SCOPED char *stem = string_format("./%.*s", (int)(strrchr(name, '.') - name), name);
    render_script(figure, theme, "svg", stem, out);
}

bool plot_write_unchecked(const Plot *plot, const char *path, Error *error) {
    const char *format = plot_format_of(path);
    if (!format)
        return FAIL(error, "cannot tell the format of '%s'; end its name in .svg, .png, .pdf or .gp", path);
    Figure *figure = chart_draw(plot, plot->paper ? page_column() : page_wide());
    ScopedText contents = {0};
    bool drawn = true;
    if (strcmp(format, "gp") == 0)
        add_script(figure, plot->theme, path, &contents);
    else if (strcmp(format, "svg") == 0)
        render_svg(figure, plot->theme, &contents);
    else
        drawn = render_image(figure, plot->theme, format, &contents, error);
    bool written = drawn && file_write(path, contents.data, contents.length, FILE_REPLACE, error);
    figure_free(figure);
    return written;
}

bool plot_write(const Plot *plot, const char *path, Error *error) {
    return chart_check(plot, error) && plot_write_unchecked(plot, path, error);
}

bool plot_as_text(const Plot *plot, size_t columns, bool colour, Text *out, Error *error) {
    if (!chart_check(plot, error))
        return false;
    Figure *figure = chart_draw(plot, page_terminal(columns));
    render_terminal(figure, colour, out);
    figure_free(figure);
    return true;
}
