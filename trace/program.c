#include "trace/program.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/stats.h"
#include "record/measurements.h"
#include "record/revisions.h"
#include "trace/trace.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KERNELS_KEPT = 100, NAME_COLUMNS = 200 };

/* A run counts as hung after this many times its usual time, and a minute more for a cold compiler. */
#define HUNG_FACTOR 10
#define HUNG_EXTRA_SECONDS 60
#define HUNG_FIRST_SECONDS 3600 /* where nothing tells what is usual */

/* One time in each round that was finished. */
typedef struct {
    double *seconds;
    size_t count;
    Status status; /* once it is not ok, no round is added */
    Error reason;
} Times;

typedef struct {
    const TimedProgram *program;
    const Record *base;
    ProgramFacts *facts;
    unsigned rounds;
    double usual_seconds;
    Times wall, kernels;
    double *transfer_seconds; /* in each traced round */
    Map by_kernel;            /* from a kernel's name, to its seconds in each traced round */
    Record *warnings;         /* of the tracer */
    uint64_t digest;          /* of the first run's output */
    bool output_varies;
} ProgramRounds;

typedef struct {
    double seconds, exit_status;
    uint64_t digest;
    ProcessEnd end;
} Ending;

bool program_has_row(const TimedProgram *program, const Record *base, const char *id) {
    return id_matches(program->only, id) && (!base || record_measurement(base, id));
}

static bool is_interrupted(const ProgramRounds *all) {
    return *all->program->interrupted;
}

/* False unless it ended with status 0; `times` then says why, but for an interrupt. */
static bool run_once(const ProgramRounds *all, const char *const *environment, Times *times, Ending *ending) {
    const TimedProgram *program = all->program;
    *ending = (Ending){.exit_status = NAN, .digest = HASH_START};
    const bool has_input =
        program->input_offset >= 0 && lseek(STDIN_FILENO, program->input_offset, SEEK_SET) >= 0;
    const Process process = {
        .argv = program->command,
        .environment = environment,
        .input = has_input ? NULL : &(Text){0},
        .output_hash = &ending->digest,
        .end = &ending->end,
        .timeout_seconds = program->timeout_seconds > 0 ? program->timeout_seconds
                           : isnan(all->usual_seconds)
                               ? HUNG_FIRST_SECONDS
                               : ceil(HUNG_FACTOR * all->usual_seconds) + HUNG_EXTRA_SECONDS,
        .stop = program->interrupted,
    };
    int status = 0;
    const double start_seconds = clock_seconds();
    const bool ran = !is_interrupted(all) && process_run(&process, &status, &times->reason);
    ending->seconds = (ran ? ending->end.seconds : clock_seconds()) - start_seconds;
    if (is_interrupted(all))
        return false;
    if (ran)
        ending->exit_status = status;
    if (ran && status == 0)
        return true;
    const bool hung = !ran && ending->seconds >= process.timeout_seconds;
    times->status = ran || hung ? STATUS_FAILED : STATUS_SKIPPED;
    if (hung)
        return FAIL(&times->reason, "%s did not end within %g s; --program-timeout allows more",
                    all->facts->name, process.timeout_seconds);
    return ran && FAIL(&times->reason, "%s ended with status %d", all->facts->name, status);
}

/* The first run fills the caches of files and of compiled kernels, which an upgrade empties. */
static bool run_plain(ProgramRounds *all, bool is_first) {
    Ending ending;
    const bool succeeded = run_once(all, NULL, &all->wall, &ending);
    if (!is_interrupted(all))
        all->facts->exit_status = ending.exit_status;
    all->output_varies = all->output_varies || ending.end.output_is_open; /* it was not seen whole */
    if (succeeded && is_first) {
        all->digest = ending.digest;
        all->usual_seconds = fmax(all->usual_seconds, ending.seconds);
    } else if (succeeded) {
        all->output_varies = all->output_varies || ending.digest != all->digest;
        all->wall.seconds[all->wall.count++] = ending.seconds;
    }
    return succeeded;
}

static bool add_traced_round(ProgramRounds *all, const char *logs) {
    Activities traced = {0};
    activities_read(&traced, logs, all->warnings);
    const size_t round = all->kernels.count;
    FOR_EACH (activity, traced.items, traced.count) {
        if (activity->logged.kind != ACTIVITY_KERNEL) {
            all->transfer_seconds[round] += activity_seconds(activity);
            continue;
        }
        double *own = map_obtain_named(&all->by_kernel, activity->name, all->rounds * sizeof *own);
        own[round] += activity_seconds(activity);
        all->kernels.seconds[round] += activity_seconds(activity);
    }
    activities_free(&traced);
    all->kernels.count += all->kernels.seconds[round] > 0;
    return all->kernels.count > round ||
           FAIL(&all->kernels.reason, "%s",
                all->warnings->warning_count ? all->warnings->warnings[0]
                                             : "the program launched no kernel that Rafter could see");
}

/* What goes wrong here may be the tracer's doing, so it is never held against the program. */
static void run_traced(ProgramRounds *all) {
    Times *times = &all->kernels;
    ScopedArena arena = {0};
    Injection injection;
    Ending ending;
    const bool added = injection_prepare(&arena, &(ProfileOptions){.times_only = true}, 0, NULL, &injection,
                                         &times->reason) &&
                       (run_once(all, injection.environment, times, &ending) ||
                        FAIL_WITHIN(&times->reason, "when it was traced")) &&
                       add_traced_round(all, injection.logs);
    if (!added && !is_interrupted(all))
        times->status = STATUS_UNSUPPORTED;
}

/* NULL unless it is chosen and has a value. */
static Measurement *add_row(Record *record, const ProgramRounds *all, const char *id, const Times *times) {
    if (!program_has_row(all->program, all->base, id))
        return NULL;
    Measurement *row = record_add_measurement(record, id, measurement_type(id).unit);
    row->status = times->status == STATUS_OK && !times->count ? STATUS_SKIPPED : times->status;
    if (row->status != STATUS_OK) {
        field_set(&row->reason,
                  times->status == STATUS_OK ? "the run was interrupted" : times->reason.message);
        return NULL;
    }
    for (size_t i = 0; i < times->count; i++)
        *APPEND(row->rounds, row->round_count) = lower_is_better(row->unit) ? times->seconds[i] : 1;
    row->value = stats_median(row->rounds, row->round_count);
    row->method.revision = revision_now(id, &record->device);
    return row;
}

static int longest_first(const void *left, const void *right) {
    return ORDER(((const ProgramKernel *)right)->seconds, ((const ProgramKernel *)left)->seconds);
}

static void add_kernels(const ProgramRounds *all) {
    ProgramFacts *facts = all->facts;
    facts->transfer_seconds = stats_median(all->transfer_seconds, all->kernels.count);
    FOR_EACH (entry, all->by_kernel.entries, all->by_kernel.count)
        *APPEND(facts->kernels, facts->kernel_count) =
            (ProgramKernel){.name = utf8_shorten(entry->name, NAME_COLUMNS),
                            .seconds = stats_median(entry->value, all->kernels.count)};
    SORT(facts->kernels, facts->kernel_count, longest_first);
    while (facts->kernel_count > KERNELS_KEPT)
        free(facts->kernels[--facts->kernel_count].name);
}

static void add_rows(Record *record, const ProgramRounds *all) {
    add_row(record, all, PROGRAM_SECONDS, &all->wall);
    Measurement *row =
        add_row(record, all, PROGRAM_KERNELS, all->wall.status == STATUS_OK ? &all->kernels : &all->wall);
    if (row)
        add_kernels(all);
    if (row && all->warnings->warning_count)
        field_set(&row->note, all->warnings->warnings[0]);
    row = add_row(record, all, PROGRAM_OUTPUT, &all->wall);
    if (row && !all->output_varies)
        all->facts->output_digest = string_format("%016" PRIx64, all->digest);
    if (row)
        field_set(&row->note, all->output_varies ? "it differs from round to round, so it cannot be compared"
                                                 : "the same in every round");
}

Record *program_time(const TimedProgram *program, unsigned rounds, const Record *base) {
    const double start_seconds = clock_seconds();
    Record *record = record_new("program");
    record->program = allocate(1, sizeof *record->program);
    fields_init(&program_layout, record->program);
    const char *slash = strrchr(program->command[0], '/');
    field_set(&record->program->name, slash ? slash + 1 : program->command[0]);

    SCOPED double *wall = allocate(rounds, sizeof *wall);
    SCOPED double *kernels = allocate(rounds, sizeof *kernels);
    SCOPED double *transfers = allocate(rounds, sizeof *transfers);
    ProgramRounds all = {.program = program,
                         .base = base,
                         .facts = record->program,
                         .rounds = rounds,
                         .usual_seconds = base ? record_value(base, PROGRAM_SECONDS) : NAN,
                         .wall.seconds = wall,
                         .kernels.seconds = kernels,
                         .transfer_seconds = transfers,
                         .warnings = record_new("tracer")};
    /* Plain and traced runs take turns, so that a spell of other work on the host hits fewer of either kind.
     */
    for (unsigned round = 0; round <= rounds; round++) {
        program->progress((double)round / (rounds + 1),
                          round ? "timing the program" : "warming up the program");
        if (!run_plain(&all, round == 0))
            break;
        if (round && all.kernels.status == STATUS_OK && program_has_row(program, base, PROGRAM_KERNELS))
            run_traced(&all);
    }
    add_rows(record, &all);
    record->complete = !is_interrupted(&all);
    record->run.seconds = round(clock_seconds() - start_seconds);
    record_free(all.warnings);
    map_free(&all.by_kernel);
    return record;
}

void program_add_to_record(Record *record, const Record *timed) {
    record->complete = record->complete && timed->complete;
    record->run.seconds += timed->run.seconds;
    record->run.host_load = fmax(record->run.host_load, timed->run.host_load);
    record->program = fields_clone(&program_layout, timed->program);
    for (size_t i = 0; i < timed->measurement_count; i++)
        fields_copy(&measurement_layout, APPEND(record->measurements, record->measurement_count),
                    &timed->measurements[i]);
}
