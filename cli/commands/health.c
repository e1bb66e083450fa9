#include "base/file.h"
#include "cli/measuring.h"
#include "cli/terminal.h"
#include "cli/verdicts.h"

static const Results *baseline_of(const Judging *judging) {
    return judging->base.device_count ? &judging->base : NULL;
}

static ExitStatus conclude(const Measured *measured, const Args *args, void *context, Error *error) {
    Judging *judging = context;
    results_of(&judging->results, measured->records, measured->count, &judging->criteria);
    judging->results.is_folder = measured->is_node;
    judging->judgement = judge_health(&judging->results, baseline_of(judging), &judging->criteria, error);
    Args with_page = *args;
    if (!args->html && measured->node_folder)
        with_page.html = arena_keep(&judging->arena, path_in_folder(measured->node_folder, "node.html"));
    const ExitStatus status = deliver(&with_page, judging->judgement, error);
    if (status != EXIT_CANNOT && with_page.html != args->html)
        print_note("Wrote %s", with_page.html);
    return status;
}

static bool is_for_stored(const Args *args, Error *error) {
    FOR_EACH (given, args->given, args->given_count)
        if (!id_matches("limit,json,junit,html,prometheus,baseline,gpus,only,threshold", given->option->name))
            return FAIL(error, "--%s is for measuring; give either it or a RESULT", given->option->name);
    return true;
}

static bool was_given(const Args *args, const char *name) {
    for (size_t i = 0; i < args->given_count; i++)
        if (strings_equal(args->given[i].option->name, name))
            return true;
    return false;
}

static ExitStatus measure(const Args *given, Judging *judging, Error *error) {
    Args args = *given;
    args.request.for_health = true;
    args.device = args.device || !args.gpus ? args.device : "all";
    if (args.quick && !was_given(given, "rounds"))
        args.request.rounds = 1;
    if (args.quick && !was_given(given, "soak"))
        args.request.soak_seconds = 0;
    const ExitStatus status =
        measure_targets(&args, args.quick ? MODE_QUICK : MODE_HEALTH, false, conclude, judging, error);
    if (status != EXIT_CANNOT || judging->judgement || error->kind != ERROR_UNSUPPORTED || !args.gpus)
        return status;
    /* Where GPUs are expected, to find none is a verdict. */
    print_warning("%s", error->message);
    Host host = {0};
    host_describe(&host);
    judging->results = (Results){.source = arena_copy(&judging->arena, host.name), .is_folder = true};
    fields_free(&host_layout, &host);
    judging->judgement = judge_health(&judging->results, NULL, &judging->criteria, error);
    return deliver(&args, judging->judgement, error);
}

static ExitStatus health(const Args *args, Error *error) {
    ScopedJudging judging = {0};
    if (!judging_begin(&judging, args, error) ||
        (args->baseline && !judging_load(&judging, &judging.base, args->baseline, error)))
        return EXIT_CANNOT;
    if (!args->operand_count)
        return criteria_check_globs(&judging.criteria, &(Map){0}, false, error)
                   ? measure(args, &judging, error)
                   : EXIT_CANNOT;
    if (is_for_stored(args, error) && judging_load(&judging, &judging.results, args->operands[0], error))
        judging.judgement = judge_health(&judging.results, baseline_of(&judging), &judging.criteria, error);
    return deliver(args, judging.judgement, error);
}

static const Option options[] = {
    DEVICES_OPTION,
    {"baseline", 0, "RESULT", "a known-good board or node, as the reference", INTO(baseline)},
    GPUS_OPTION,
    {"quick", 0, NULL, "only the main rows, in one round and with no soak, as for a job's prolog",
     INTO(quick)},
    LIMIT_OPTION,
    CRITERIA_OPTIONS,
    {"rounds", 0, "N", "rounds, each in a fresh process", AS_ROUNDS, .usual = "3"},
    {"soak", 0, "SECONDS", "hold each main roof under load for this long", AS_SOAK, .usual = "5"},
    {"label", 0, "TEXT", "a name for this run in figures and comparisons", INTO(label)},
    {"output", 'o', "DIR", "also save the record and its report; %h is the host and %u the device",
     INTO(output)},
    {"force", 0, NULL, "overwrite a result that is already in DIR", INTO(force)},
    {"json", 0, NULL, "print the checks as JSON; of a node, an array with an object for each device",
     INTO(json), .excludes = "prometheus"},
    {"prometheus", 0, NULL, "print the text format that node_exporter collects", INTO(prometheus)},
    FILE_OPTIONS,
    SUPERVISION_OPTIONS,
    {0},
};

const Command health_command = {
    .name = "health",
    .operands = "[RESULT]",
    .most_operands = 1,
    .summary = "Say whether a device is as good as it should be",
    .description =
        "Holds each rate against what a sound board of its kind reaches at its clocks and power, "
        "checks results under sustained load, and tests the free memory, the compute units and "
        "the PCIe link. A node's devices are loaded at once, and held against each other, and so are the "
        "links between them. With a RESULT, or a node's folder, it measures nothing, and judges what "
        "that holds. Exits 0 if the device is healthy, 1 if it is faulty, and 3 if the run was "
        "unstable or DRAM, fp32 or the tensor cores could not be judged.",
    .options = options,
    .run = health,
};
