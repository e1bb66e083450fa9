#include "base/file.h"
#include "cli/verdicts.h"
#include "import/open.h"

static ExitStatus run_fleet(Args *args, Error *error) {
    const char *folder = args->operands[0];
    ScopedJudging judging = {0};
    const Loading of_sweep = {record_open, &judging.criteria, .is_fleet = true};
    const Loading of_baseline = {record_open, &judging.criteria, .is_fleet = true, .except = folder};
    if (judging_begin(&judging, args, error) &&
        (path_is_folder(folder) ||
         FAIL(error, "%s is not a folder; give the one that holds the fleet's results", folder)) &&
        results_load(&judging.results, folder, &of_sweep, error) &&
        (!args->baseline || results_load(&judging.base, args->baseline, &of_baseline, error)))
        judging.judgement = judge_fleet(&judging.results, args->baseline ? &judging.base : NULL, args->hosts,
                                        &judging.criteria, error);
    return deliver(args, judging.judgement, error);
}

static const Option options[] = {
    {"baseline", 0, "DIR", "compare devices with an earlier sweep, or one RESULT", INTO(baseline)},
    {"hosts", 0, "LIST", "the hosts to expect, as gpu[01-16] or a file (default: DIR/hosts.txt)",
     INTO(hosts)},
    GPUS_OPTION,
    VERDICT_OPTIONS,
    {0},
};

const Command fleet_command = {
    .name = "fleet",
    .operands = "DIR",
    .summary = "Find slow or failed devices among all results under a folder",
    .description =
        "Groups devices by model, back end and power mode, and compares each with its group's median. With "
        "--baseline it compares each with its own earlier result, so a fleet that slowed as a whole is "
        "caught too. Exits 1 if a device is slow or failed, and 3 if none is but a host is absent, a "
        "file is unreadable or something could not be judged.",
    .options = options,
    .run = run_fleet,
};
