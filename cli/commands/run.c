#include "base/units.h"
#include "bench/catalogue.h"
#include "bench/curves.h"
#include "cli/measuring.h"
#include "cli/output.h"
#include "cli/terminal.h"

static void list_id(Table *table, const char *id, const char *unit, const char *mode, const char *size) {
    table_row(table, "Id", 0, id);
    table_text(table, "Unit", 0, unit);
    table_text(table, "Run by", 0, mode);
    table_text(table, "--size counts", COLUMN_NOTES, size);
}

static void list_ids(const char *globs) {
    Report *report = report_new(NULL);
    Table *table = report_table(report);
    for (size_t i = 0; catalogue_at(i); i++) {
        const Benchmark *benchmark = catalogue_at(i);
        if (id_matches(globs, benchmark->id))
            list_id(table, benchmark->id, benchmark_unit(benchmark),
                    benchmark->flags & IN_QUICK  ? "--quick"
                    : benchmark->flags & IN_FULL ? "--full"
                                                 : "default",
                    benchmark->sizes.terms);
    }
    for (const NodeProbe *probe = node_probes; probe->benchmark; probe++)
        if (id_matches(globs, probe->benchmark->id))
            list_id(table, probe->benchmark->id, benchmark_unit(probe->benchmark), "a node", NULL);
    for (const Sweep *sweep = sweeps; sweep->name; sweep++) {
        if (id_matches(globs, sweep_id(sweep->name).text))
            list_id(table, sweep_id(sweep->name).text, "", "--full", NULL);
    }
    print_report(report);
}

static ExitStatus run(Args *args, Error *error) {
    if (args->list) {
        list_ids(args->request.only);
        return EXIT_FINE;
    }
    args->request.mode = args->quick ? MODE_QUICK : args->full ? MODE_FULL : MODE_DEFAULT;
    Measured measured;
    if (!measure_targets(&measured, args, true, error))
        return EXIT_CANNOT;
    output_print_all(measured.records, measured.count, measured.is_node, args);
    ExitStatus status = EXIT_FINE;
    FOR_EACH (record, measured.records, measured.count) {
        if (args->json)
            output_print_problems(*record);
        FOR_EACH (measurement, (*record)->measurements, (*record)->measurement_count)
            status = measurement->status == STATUS_FAILED ? EXIT_FINDING : status;
    }
    return measure_finish(&measured, args, status, error);
}

static bool read_size(Args *args, const char *text, Error *error) {
    const char *equals = strchr(text, '=');
    GivenSize *size = ARENA_APPEND(&args->arena, args->request.sizes, args->request.size_count);
    size->globs = equals ? arena_format(&args->arena, "%.*s", (int)(equals - text), text) : NULL;
    return count_parse(equals ? equals + 1 : text, 1, UINT64_C(1) << 62, &size->size, error);
}

static const Option options[] = {
    DEVICES_OPTION,
    {"quick", 0, NULL, "DRAM, FMA, the main tensor roof and the tuned workloads, in one round", INTO(quick),
     .excludes = "full"},
    {"full", 0, NULL, "also measure the curves, the instructions, atomics, writes and gathers", INTO(full)},
    {"only", 0, "GLOBS", "measure only these ids, such as 'dram.*,fp32.fma'; !GLOB leaves some out",
     INTO(request.only)},
    {"list", 0, NULL, "list the ids, and measure nothing", INTO(list)},
    {"rounds", 0, "N", "rounds, each in a fresh process (default 5; 1 under --quick)", AS_ROUNDS},
    {"size", 0, "[GLOBS=]N", "the workloads' size, or that of the ids named; may be repeated",
     .read = read_size},
    {"soak", 0, "SECONDS", "then run each main roof, or each id of --only, for this long", AS_SOAK},
    LIMIT_OPTION,
    {"retune", 0, NULL, "tune and find the caches again", INTO(request.retune)},
    {"variant", 0, "SETTINGS",
     "use these kernel settings, such as 'GROUP=128'; repeat it to tune over several",
     INTO(request.variants)},
    {"label", 0, "TEXT", "a name for this run in figures and comparisons", INTO(label)},
    {"output", 'o', "DIR", "where to write; %h is the host and %u the device (default: rafter-DATE-TIME)",
     INTO(output)},
    {"force", 0, NULL, "overwrite a result that is already in DIR", INTO(force)},
    {"json", 0, NULL, "print the record as JSON; of a node, an array of them", INTO(json)},
    SUPERVISION_OPTIONS,
    PROGRAM_OPTION,
    {0},
};

const Command run_command = {
    .name = "run",
    .operands = "[-- COMMAND...]",
    .summary = "Measure a device's ceilings, and place the sample workloads under them",
    .description =
        "Tunes, times and verifies each probe and workload, and writes result.json, roofline.svg and "
        "report.html. A figure that fails verification is never shown: its row is marked failed, "
        "and the exit status is 1. Each finished round is saved at once, so Ctrl-C or a kill loses only the "
        "round under way. With a COMMAND, that program is timed too, as the rows program.*; it runs once to "
        "warm up, and twice in each round.",
    .options = options,
    .run = run,
};
