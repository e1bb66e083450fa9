#include "trace/trace.h"
#include "base/memory.h"
#include "base/process.h"
#include <regex.h>
#include <unistd.h>

#define WORTH_ASKING 0.05 /* of the kernels' time, for a second run */

typedef struct {
    const ProfileOptions *options;
    Record *record;
    regex_t pattern;
    Arena arena;
    Injection injection; /* of the latest run */
    off_t input_offset;  /* where standard input is a file, each run reads it from here */
    bool interrupted;    /* Rafter was told to stop during a run */
    Activities timed, second;
    Sampling sampling;
} Tracing;

static bool name_matches(const Tracing *trace, Map *known, const Activity *launch) {
    static bool answers[] = {false, true};
    if (!map_get(known, launch->logged.name))
        map_put(known, launch->logged.name,
                &answers[regexec(&trace->pattern, launch->name, 0, NULL, 0) == 0]);
    return *(bool *)map_get(known, launch->logged.name);
}

/* Gives the number of launches that are left. */
static size_t select_launches(Tracing *trace) {
    const ProfileOptions *wanted = trace->options;
    size_t seen = 0, kept = 0;
    ScopedMap known = {0};
    FOR_EACH (a, trace->timed.items, trace->timed.count) {
        bool in_window = seen >= wanted->skip && (!wanted->count || kept < wanted->count);
        a->selected |= !wanted->range && !wanted->waits_for_start;
        if (a->selected && a->logged.kind == ACTIVITY_KERNEL) {
            a->selected = name_matches(trace, &known, a);
            seen += a->selected;
            kept += a->selected && in_window;
        }
        a->selected &= in_window;
    }
    return kept;
}

static bool explain_no_kernels(const Tracing *trace, size_t first_warning, int status, Error *error) {
    const Record *record = trace->record;
    const char *program = trace->options->command[0];
    for (size_t i = 0; i < trace->timed.count; i++)
        if (trace->timed.items[i].logged.kind == ACTIVITY_KERNEL)
            return FAIL(
                error,
                "%s launched kernels, but none is left by --kernel, --skip, --range or --wait-for-start",
                program);
    if (record->warning_count > first_warning)
        return FAIL(error, "%s", record->warnings[first_warning]);
    if (status)
        return FAIL(error, "%s ended with status %d before any kernel; see its messages above", program,
                    status);
    return FAIL(
        error,
        "%s launched no CUDA or OpenCL kernel that Rafter could see; docs/tracing.md lists what is hidden",
        program);
}

/* True if the program ran. A signal that would end Rafter goes to the program instead, so that what it has
 * done can still be placed. */
static bool run(Tracing *trace, const Text *plan, Activities *activities, int *status, Error *error) {
    const double cache_bytes = fmax(record_cache_bytes(trace->record, "l2"), 0);
    if (!injection_prepare(&trace->arena, trace->options, cache_bytes, plan, &trace->injection, error))
        return false;
    if (trace->input_offset >= 0)
        lseek(STDIN_FILENO, trace->input_offset, SEEK_SET);
    const Process process = {.argv = trace->options->command,
                             .environment = trace->injection.environment,
                             .was_interrupted = &trace->interrupted};
    if (!process_run(&process, status, error))
        return false;
    activities_read(activities, trace->injection.logs, trace->record);
    return true;
}

static bool time_program(Tracing *trace, int *status, Error *error) {
    size_t first_warning = trace->record->warning_count;
    if (!run(trace, NULL, &trace->timed, status, error))
        return false;
    activities_remove_counting(&trace->timed);
    trace->record->complete = !trace->interrupted; /* the program may well exit 0 on a signal */
    return select_launches(trace) || explain_no_kernels(trace, first_warning, *status, error);
}

static bool is_allowed_again(const Tracing *trace, double uncounted_share) {
    SCOPED char *question = string_format(
        "%.0f%% of the kernels' time could not be counted well in one run. A second run repeats all that the "
        "program does, such as writing its files. Run it again?",
        100 * uncounted_share);
    return trace->options->may_run_twice || (uncounted_share > WORTH_ASKING && trace->options->ask(question));
}

/* Nothing that goes wrong in a second run costs what the first gave. True if there was one. */
static bool count_launches(Tracing *trace, int first_status) {
    Activities *timed = &trace->timed;
    FOR_EACH (a, timed->items, timed->count)
        if (a->sample)
            sampling_add(&trace->sampling, a, a->sample);
    ScopedText plan = {0};
    const double share = second_run_make_plan(&trace->sampling, timed, &plan);
    if (share == 0 || trace->interrupted || !is_allowed_again(trace, share))
        return false;
    trace->options->tell("Running it again, to count.");
    Error error;
    int status = 0;
    if (run(trace, &plan, &trace->second, &status, &error) &&
        (!trace->interrupted || FAIL(&error, "it was interrupted")) &&
        (status == first_status ||
         FAIL(&error, "it ended with status %d, and the first with %d", status, first_status)) &&
        activities_agree(timed, &trace->second, &error))
        second_run_add_samples(&trace->sampling, timed, &trace->second);
    else
        record_warn(trace->record, "the second run is not used: %s", error.message);
    return true;
}

const char *trace_collect(Import *import, const ProfileOptions *options, ProgramEnd *end, Error *error) {
    Tracing trace = {
        .options = options, .record = import->record, .input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR)};
    if (regcomp(&trace.pattern, options->kernel ? options->kernel : "", REG_EXTENDED | REG_NOSUB) != 0)
        return FAIL_NULL(error, "--kernel: '%s' is not a regular expression", options->kernel);
    bool done = (!options->table_path || import_read_counts(import, options->table_path, error)) &&
                time_program(&trace, &end->status, error);
    if (done) {
        python_select(&trace.arena, import, &trace.timed, trace.injection.logs);
        end->has_lost_launches = trace.timed.has_lost_launches;
        const PointSources sources = {.timed = &trace.timed,
                                      .sampling = options->times_only ? NULL : &trace.sampling,
                                      .has_timeline = !options->kernel,
                                      .by_shape = options->by_shape,
                                      .ran_twice =
                                          !options->times_only && count_launches(&trace, end->status)};
        done = points_add(import, &sources, error);
    }
    arena_free(&trace.arena);
    map_free(&trace.sampling.pools);
    activities_free(&trace.second);
    activities_free(&trace.timed);
    regfree(&trace.pattern);
    return done ? TRACE_TOOL : NULL;
}
