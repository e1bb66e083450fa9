#include "cli/measuring.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/verdicts.h"
#include "record/measurements.h"

typedef struct {
    Args *args;
    Supervisor supervisor;
    UserProgram program;
    Node node; /* whose links were measured for the first runs */
    const Recheck *plans;
    const char **folders; /* one for each plan; each is NULL without -o */
    Error save_error;     /* its message is empty unless a run could not be saved */
} Checking;

/* A record is data, so the command is never taken from one. */
static bool match_program(const Checking *checking, size_t count, Error *error) {
    bool has_program = false;
    for (size_t i = 0; i < count; i++)
        has_program = has_program || checking->plans[i].has_program;
    if (has_program && !checking->args->rest)
        print_warning("BASE timed a program, whose rows cannot pass unless you give its command after --");
    return has_program || !checking->args->rest ||
           FAIL(error,
                "BASE has no rows of a program to compare; make it with `rafter run -o DIR -- COMMAND`");
}

static bool prepare(Checking *checking, Judging *judging, Error *error) {
    Args *args = checking->args;
    if (!program_begin(&checking->program, args, error) || !judging_begin(judging, args, error) ||
        !judging_load(judging, &judging->base, args->operands[0], error) ||
        !(checking->plans = recheck_plan(&args->arena, &judging->base, &judging->criteria, error)))
        return false;
    const size_t count = judging->base.device_count;
    if (count > 1 && args->device)
        return FAIL(error, "-d names one device, and BASE holds %zu; name the folder of one as BASE", count);
    if (!match_program(checking, count, error))
        return false;
    checking->folders = arena_allocate(&args->arena, count, sizeof(char *));
    for (size_t i = 0; i < count; i++) {
        const Record *wanted = checking->plans[i].wanted;
        if (checking->plans[i].has_one_round)
            print_warning(
                "BASE has one round, so no row can pass; make it again with `rafter run --rounds %d`",
                USUAL_ROUNDS);
        if (!args->output)
            continue;
        SCOPED char *pattern = output_run_pattern(args->output, count > 1, wanted);
        checking->folders[i] = result_folder_prepare(args, pattern, wanted, error);
        if (!checking->folders[i])
            return false;
    }
    checking->supervisor = supervision_begin(args);
    return true;
}

static Record *measure(const Recheck *plan, const char *suspects, void *context, Error *error) {
    Checking *checking = context;
    const Args *args = checking->args;
    const unsigned rounds =
        args->request.rounds ? args->request.rounds : (unsigned)smaller(plan->rounds, ROUNDS_MOST);
    if (suspects) {
        print_note("Measuring again, to confirm a loss in %s", suspects);
        node_free(&checking->node);
    }
    const Request request = request_repeating(plan->wanted, suspects ? suspects : args->request.only, rounds);
    Record *run = measure_again(&request, args->device, &checking->node, &checking->supervisor, error);
    if (run && plan->has_program && chooses_program(suspects))
        program_measure(&checking->program, suspects != NULL, rounds, plan->wanted, &checking->supervisor,
                        run);
    const char *folder = checking->folders[plan - checking->plans];
    if (!run && suspects)
        print_warning("the second run failed: %s", error->message);
    if (run && !suspects && folder && !output_save(folder, run, args->force, error))
        checking->save_error = *error;
    return run;
}

static ExitStatus run_check(Args *args, Error *error) {
    ScopedJudging judging = {0};
    Checking checking = {.args = args};
    if (prepare(&checking, &judging, error))
        judging.judgement = judge_check(checking.plans, judging.base.device_count, &judging.criteria, measure,
                                        &checking, error);
    const ExitStatus status = deliver(args, judging.judgement, error);
    node_free(&checking.node);
    if (checking.save_error.message[0])
        return CANNOT(error, "%s", checking.save_error.message);
    return status;
}

static const Option options[] = {
    {"device", 'd', "DEVICE", "measure this device, not the one that BASE names", INTO(device)},
    {"rounds", 0, "N", "rounds in each run (default: as in BASE, and at least 5)", AS_ROUNDS},
    {"output", 'o', "DIR", "keep the new run; %h is the host and %u the device", INTO(output)},
    {"force", 0, NULL, "overwrite a result in DIR", INTO(force)},
    VERDICT_OPTIONS,
    ALL_ROWS_OPTION,
    SUPERVISION_OPTIONS,
    PROGRAM_OPTION,
    {0},
};

const Command check_command = {
    .name = "check",
    .operands = "BASE [-- COMMAND...]",
    .summary = "Measure again what BASE holds, and compare",
    .description =
        "Finds BASE's device by its identity, measures BASE's rows at BASE's sizes, and judges them as "
        "`rafter compare` does. A row that lost speed is measured in a second run, and is reported as "
        "regressed only if that run shows the loss too. A wrong result or a crash counts at once. BASE may "
        "be a folder of earlier runs, or a node's folder, whose devices are measured in turn, and then its "
        "links. If BASE timed a program, give its COMMAND again.",
    .options = options,
    .run = run_check,
};
