#include "base/file.h"
#include "cli/measuring.h"
#include "cli/terminal.h"
#include "cli/verdicts.h"

static ExitStatus judge(Judging *judging, const Args *args, Error *error) {
    const Results *baseline = judging->base.device_count ? &judging->base : NULL;
    judging->judgement = judge_health(&judging->results, baseline, &judging->criteria, error);
    return deliver(args, judging->judgement, error);
}

/* Where GPUs are expected, to find none is a verdict. */
static ExitStatus judge_empty_host(Judging *judging, Args *args, Error *error) {
    print_warning("%s", error->message);
    Host host = {0};
    host_describe(&host);
    judging->results = (Results){.source = arena_copy(&args->arena, host.name), .is_folder = true};
    fields_free(&host_layout, &host);
    return judge(judging, args, error);
}

static ExitStatus measure(Judging *judging, Args *args, Error *error) {
    args->request.mode = args->quick ? MODE_QUICK : MODE_HEALTH;
    args->request.for_health = true;
    args->device = args->device || !args->gpus ? args->device : "all";
    if (args->quick && !args_given(args, "rounds"))
        args->request.rounds = 1;
    if (args->quick && !args_given(args, "soak"))
        args->request.soak_seconds = 0;
    Measured measured;
    if (!measure_targets(&measured, args, false, error))
        return args->gpus && error->kind == ERROR_UNSUPPORTED ? judge_empty_host(judging, args, error)
                                                              : EXIT_CANNOT;
    results_of(&judging->results, measured.records, measured.count, &judging->criteria);
    judging->results.is_folder = measured.is_node;
    const bool adds_page = !args->html && measured.node_folder;
    if (adds_page)
        args->html = arena_keep(&args->arena, path_in_folder(measured.node_folder, "node.html"));
    const ExitStatus status = judge(judging, args, error);
    if (adds_page && status != EXIT_CANNOT)
        print_note("Wrote %s", args->html);
    return measure_finish(&measured, args, status, error);
}

static ExitStatus health(Args *args, Error *error) {
    ScopedJudging judging = {0};
    if (!judging_begin(&judging, args, error) ||
        (args->baseline && !judging_load(&judging, &judging.base, args->baseline, error)))
        return EXIT_CANNOT;
    if (!args->operand_count)
        return criteria_check_globs(&judging.criteria, &(Map){0}, false, error)
                   ? measure(&judging, args, error)
                   : EXIT_CANNOT;
    const char *misfit =
        args_given(args, "!limit,!json,!junit,!html,!prometheus,!baseline,!gpus,!only,!threshold");
    if (misfit)
        return CANNOT(error, "--%s is for measuring; give either it or a RESULT", misfit);
    return judging_load(&judging, &judging.results, args->operands[0], error) ? judge(&judging, args, error)
                                                                              : EXIT_CANNOT;
}

static const Option options[] = {
    DEVICES_OPTION,
    {"baseline", 0, "RESULT", "a known-good board or node, as the reference", INTO(baseline)},
    GPUS_OPTION,
    {"quick", 0, NULL, "only the main rows, in one round and with no soak, as for a job's prolog",
     INTO(quick)},
    LIMIT_OPTION,
    CRITERIA_OPTIONS,
    {"rounds", 0, "N", "rounds, each in a fresh process", AS_ROUNDS, .usual = "5"},
    {"soak", 0, "SECONDS", "hold each main roof under load for this long", AS_SOAK, .usual = "4"},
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
