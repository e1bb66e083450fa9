#include "cli/verdicts.h"

static ExitStatus run_compare(Args *args, Error *error) {
    ScopedJudging judging = {0};
    if (judging_begin(&judging, args, error) &&
        judging_load(&judging, &judging.base, args->operands[0], error) &&
        judging_load(&judging, &judging.results, args->operands[1], error))
        judging.judgement = judge_compare(&judging.base, &judging.results, &judging.criteria, error);
    return deliver(args, judging.judgement, error);
}

static const Option options[] = {VERDICT_OPTIONS, ALL_ROWS_OPTION, {0}};

const Command compare_command = {
    .name = "compare",
    .operands = "BASE NEW",
    .summary = "Give a verdict for each measurement, and the likely cause",
    .description =
        "Compares the rounds of NEW with those of BASE. BASE may be a folder of earlier runs, whose spread "
        "then counts too. Two folders of a node are compared device by device. Two placed records are "
        "compared kernel by kernel. A loss matters from 2%; from 8% for tensor rates; from 25% for the host "
        "link, peer.*, driver.* and latency.launch, but 12% for one card's pinned copies and 75% for "
        "driver.copy.mapped. Exits 1 on a regression, and 3 if a row is missing or the evidence is too weak "
        "to say.",
    .options = options,
    .run = run_compare,
};
