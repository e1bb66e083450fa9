/* rafter plot: a roofline, a curve or bars, in a file or on the terminal. */
#include "cli/output.h"
#include "cli/terminal.h"

static bool print_figure(const Plot *plot, Error *error) {
    Text figure = {0};
    bool drawn = plot_as_text(plot, terminal_columns(stdout), terminal_has_colour(stdout), &figure, error);
    print_text(&figure);
    return drawn;
}

static bool draw(const Plot *plot, const Args *args, Error *error) {
    if (!args->output && (plot->paper || plot->theme != THEME_LIGHT))
        return FAIL(error, "--paper and --theme apply to files; add -o FILE");
    return args->output ? plot_write(plot, args->output, error) : print_figure(plot, error);
}

static ExitStatus run_plot(Args *args, Error *error) {
    return plotting_run(draw, args, error);
}

static const char *const themes[] = {[THEME_LIGHT] = "light", [THEME_DARK] = "dark", [THEME_AUTO] = "auto"};

static const Option options[] = {
    {"output", 'o', "FILE", "write FILE.svg, .png, .pdf, or a gnuplot script FILE.gp", INTO(output)},
    {"curve", 0, "NAME", "a measured curve, such as bandwidth, latency or soak, in place of the roofline",
     INTO(plot.curve)},
    {"bars", 0, "GLOB,...", "these measurements as bars, result beside result, such as 'dram.*,tensor.bf16'",
     INTO(plot.bars), .excludes = "curve"},
    {"cycles", 0, NULL, "latencies in clock cycles, with --curve or --bars", INTO(plot.cycles)},
    PLOTTING_OPTIONS,
    {"paper", 0, NULL, "fit one column of a paper: 3.5 inches wide, with no title", INTO(plot.paper)},
    {"theme", 0, "THEME", "light (the default), dark, or auto for an SVG that follows its viewer",
     INTO(plot.theme), RANGE(THEME_LIGHT, THEME_AUTO), .choices = themes},
    {0},
};

const Command plot_command = {
    .name = "plot",
    .operands = "RESULT...",
    .summary = "Draw a roofline, a curve or bars",
    .description =
        "Draws the roofline of each RESULT, up to eight in one figure. The format follows the "
        "extension of -o; PNG and PDF need gnuplot. Without -o the figure is drawn in the terminal.",
    .options = options,
    .run = run_plot,
};
