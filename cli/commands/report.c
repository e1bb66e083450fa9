/* rafter report: one HTML page that stands alone. */
#include "cli/output.h"
#include <string.h>
#include <strings.h>

/* The extension is checked so that a slip cannot replace a result with its report. */
static bool write_page(const Plot *plot, const Args *args, Error *error) {
    const char *path = args->output;
    if (!path)
        return FAIL(error, "a report needs a file; add -o FILE.html");
    const char *extension = strrchr(path, '.');
    if (!extension || (strcasecmp(extension, ".html") != 0 && strcasecmp(extension, ".htm") != 0))
        return FAIL(error, "a report is an HTML page, but '%s' does not end in .html; rename it", path);
    return results_write_page(plot, path, error);
}

static ExitStatus run_report(Args *args, Error *error) {
    return plotting_run(write_page, args, error);
}

static const Option options[] = {
    {"output", 'o', "FILE", "the page to write, FILE.html", INTO(output)},
    PLOTTING_OPTIONS,
    {0},
};

const Command report_command = {
    .name = "report",
    .operands = "RESULT...",
    .summary = "Write one self-contained HTML page",
    .description =
        "Writes the roofline, ceilings, curves, findings, machine and method of each RESULT, up to "
        "eight, as one HTML file that loads nothing from outside. Several also stand side by side. It needs "
        "no gnuplot.",
    .options = options,
    .run = run_report,
};
