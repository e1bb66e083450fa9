#include "cli/verdicts.h"
#include <string.h>
#include <strings.h>

static bool is_page(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".html") == 0;
}

static bool prepare_output(const Args *args, const char *path, Error *error) {
    if (args->plot.paper && (!path || is_page(path)))
        return FAIL(error, "--paper applies to a figure; add -o FILE.pdf, or .svg, .png or .gp");
    return output_file_prepare(path, "output", error) &&
           (!path || is_page(path) || plot_format_of(path) ||
            FAIL(error, "cannot tell the format of '%s'; end its name in .html, .svg, .png, .pdf or .gp",
                 path));
}

/* A figure is of one device and power mode: the worst. */
static bool write_output(const Judgement *judgement, const char *path, bool paper, Error *error) {
    if (is_page(path))
        return judgement_write_page(judgement, false, path, error);
    return plot_write(&(Plot){.trend = judgement_worst_device(judgement), .paper = paper}, path, error);
}

static ExitStatus run_trend(Args *args, Error *error) {
    ScopedJudging judging = {0};
    if (judging_begin(&judging, args, error) && prepare_output(args, args->output, error) &&
        judging_load(&judging, &judging.results, args->operands[0], error))
        judging.judgement = judge_trend(&judging.results, &judging.criteria, error);
    const ExitStatus status = deliver(args, judging.judgement, error);
    return status == EXIT_CANNOT || !args->output ||
                   write_output(judging.judgement, args->output, args->plot.paper, error)
               ? status
               : EXIT_CANNOT;
}

static const Option options[] = {
    {"output", 'o', "FILE", "also write a figure (FILE.svg, .png, .pdf or .gp) or a page (FILE.html)",
     INTO(output)},
    {"paper", 0, NULL, "fit that figure to one column of a paper", INTO(plot.paper)},
    VERDICT_OPTIONS,
    ALL_ROWS_OPTION,
    {0},
};

const Command trend_command = {
    .name = "trend",
    .operands = "DIR",
    .summary = "Find and date steps, drifts and intermittent losses in a folder of runs",
    .description =
        "Follows each measurement through the runs under DIR, for each device and power mode apart, and "
        "shows each step, drift or intermittent loss beside what changed then: the driver, a clock, the "
        "power limit. Exits 1 if the latest level is behind the first, or a better one that lasted, by more "
        "than the threshold, or if a loss keeps coming back; and 3 if a row is missing or too noisy to say.",
    .options = options,
    .run = run_trend,
};
