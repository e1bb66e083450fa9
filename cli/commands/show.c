#include "calib/diagnose/diagnose.h"
#include "cli/measuring.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/verdicts.h"
#include "plot/chart/chart.h"

static ExitStatus print_prometheus(const Opened *opened, const Args *args, Error *error) {
    ScopedJudging judging = {.criteria.limits = &args->request.limits};
    results_of(&judging.results, opened->records, opened->count, &judging.criteria);
    judging.judgement = judge_health(&judging.results, NULL, &judging.criteria, error);
    return deliver(args, judging.judgement, error) == EXIT_CANNOT ? EXIT_CANNOT : EXIT_FINE;
}

static ExitStatus show_side_by_side(Args *args, Error *error) {
    const Plot *plot = &args->plot;
    if (plot->curve && !args->csv)
        return CANNOT(error, "--curve needs --csv; 'rafter plot --curve' draws it");
    if (strings_equal(plot->curve, SOAK_CURVE))
        return CANNOT(error, "a soak is no curve of a table; --json has its samples");
    if (args->json || args->prometheus || args->request.limits.count)
        return CANNOT(error, "--json, --prometheus and --limit take one result, and no --legend");
    if (!plotting_open(&(Opened){0}, args, error))
        return EXIT_CANNOT;
    if (args->csv) {
        Text text = {0};
        (plot->curve ? curve_to_csv : results_to_csv)(&text, plot);
        print_text(&text);
    } else {
        print_report(
            report_of_results(plot, (Detail){.ceilings = true, .findings = args->findings ? SIZE_MAX : 0}));
    }
    return EXIT_FINE;
}

static ExitStatus show(Args *args, Error *error) {
    if (args->operand_count > 1 || args->plot.curve || args->legend)
        return show_side_by_side(args, error);
    Opened opened = {0};
    if (!open_devices(&opened, args->operands[0], args, error))
        return EXIT_CANNOT;
    for (size_t i = 0; i < opened.count; i++) {
        record_set_limits(opened.records[i], &args->request.limits);
        record_derive(opened.records[i]);
    }
    if (args->prometheus)
        return print_prometheus(&opened, args, error);
    if (args->csv) {
        Text text = {0};
        records_to_csv(&text, (const Record *const *)opened.records, opened.count);
        print_text(&text);
    } else {
        output_print_all(opened.records, opened.count, opened.count > 1, args);
    }
    return EXIT_FINE;
}

static const Option options[] = {
    {"findings", 0, NULL, "also print every finding, with its evidence and what to try next", INTO(findings)},
    LIMIT_OPTION,
    {"json", 0, NULL, "print the record as JSON", INTO(json), .excludes = "csv,prometheus"},
    {"csv", 0, NULL, "print a row for each measurement and point, in base units", INTO(csv),
     .excludes = "prometheus"},
    {"curve", 0, "NAME", "with --csv, a row for each sample of this curve instead", INTO(plot.curve)},
    LEGEND_OPTION,
    {"prometheus", 0, NULL, "print the text format that node_exporter collects", INTO(prometheus)},
    {0},
};

const Command show_command = {
    .name = "show",
    .operands = "RESULT...",
    .summary = "Print a stored result, or several side by side",
    .description =
        "Prints a result's ceilings, each with its spread between rounds, its share of the physical limit "
        "and the clock under load; then the ridge points, and each workload's place under the roofs. A "
        "node's folder is shown device by device, and then as a whole. Up to eight results stand in columns, "
        "with their ratios to the first and the facts that differ. It needs no device.",
    .options = options,
    .run = show,
};
