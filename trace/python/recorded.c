/* The marks of one subject with numbers in a row bound its steps. A mark holds the number of the driver's
 * latest call, so a launch is in the step that its own call's number falls in. */
#include "base/stats.h"
#include "trace/python/python.h"
#include <math.h>

enum { KEPT_STEPS = 2 };   /* the one before them bears the profiler's start */
enum { TIMED_STEPS = 32 }; /* the last that no profiler slowed */

#define ALIKE 0.1 /* of a step's launches, or of their time */

typedef struct {
    Script *script;
    TorchTrace *trace;
    int64_t origin_ns;           /* of the trace's times */
    const LogHost *first, *last; /* the marks around the steps that are kept */
    const LogHost *middle;       /* between the two; or the first, if there is one step */
} Join;

static double trace_time(const Join *join, uint64_t ns) {
    return 1e-3 * (double)(int64_t)(ns - (uint64_t)join->origin_ns);
}

/* The profiler counts from a whole second. */
static void find_origin(Join *join) {
    const Script *script = join->script;
    double first_range = INFINITY;
    for (size_t i = 0; i < join->trace->steps.count; i++)
        first_range = fmin(first_range, join->trace->steps.spans[i].start);
    for (size_t i = script->host_count; i-- > 0;) {
        const double seconds = round(1e-9 * (double)script->hosts[i]->start_ns - 1e-6 * first_range);
        if (script->hosts[i]->kind == LOGGED_RECORDED && fabs(seconds) < 9e9)
            join->origin_ns = (int64_t)seconds * 1000000000;
    }
}

static bool clocks_agree(const Join *join, const LogHost *mark) {
    return spans_find(&join->trace->steps, (HostThread){mark->process, mark->thread},
                      trace_time(join, mark->start_ns)) != NO_SPAN;
}

static bool follows(const LogHost *before, const LogHost *mark) {
    return before && mark->subject && mark->kind == before->kind && mark->subject == before->subject &&
           mark->number == before->number + 1;
}

static bool is_between(const Activity *activity, const LogHost *first, const LogHost *last) {
    return activity->logged.call > first->call && activity->logged.call <= last->call;
}

/* A recording may come after the last launch that was kept, or be of work on the host alone. */
static bool has_whole_launches(const Script *script, const LogHost *first, const LogHost *last) {
    bool has_some = false, has_later = script->timed->count < EVENT_LIMIT;
    for (size_t i = 0; i < script->count; i++) {
        has_some |=
            script->items[i]->logged.kind == ACTIVITY_KERNEL && is_between(script->items[i], first, last);
        has_later |= script->items[i]->logged.call > last->call;
    }
    return has_some && has_later;
}

static bool choose_steps(Join *join) {
    const LogHost *row[KEPT_STEPS + 1] = {0}; /* the latest marks, the last one first */
    for (size_t i = 0; i < join->script->host_count; i++) {
        const LogHost *mark = join->script->hosts[i];
        if (mark->kind != LOGGED_RECORDED || !clocks_agree(join, mark))
            continue;
        const bool goes_on = follows(row[0], mark);
        for (size_t j = KEPT_STEPS; j > 0; j--)
            row[j] = goes_on ? row[j - 1] : mark;
        row[0] = mark;
        if (goes_on && has_whole_launches(join->script, row[KEPT_STEPS], mark)) {
            join->first = row[KEPT_STEPS];
            join->middle = row[1];
            join->last = mark;
        }
    }
    return join->last;
}

/* A launch with no activity was captured into a graph, or is lost. A recording whose marks do not lie in
 * their ranges has another clock, and its calls would go to the wrong operators. */
static void add_launches(Join *join) {
    static const HostWork works[] = {[LOGGED_LAUNCH] = HOST_CALL,
                                     [LOGGED_REPLAY] = HOST_CALL,
                                     [LOGGED_COPY] = HOST_COPY,
                                     [LOGGED_WAIT] = HOST_WAIT};
    Script *script = join->script;
    TorchTrace *trace = join->trace;
    ScopedMap calls = {0}, ran = {0};
    for (size_t i = 0; i < script->count; i++)
        map_put(&ran, script->items[i]->logged.call, script);
    bool is_trusted = false;
    for (size_t i = 0; i < script->host_count; i++) {
        const LogHost *host = script->hosts[i];
        is_trusted = host->kind == LOGGED_RECORDED ? clocks_agree(join, host) : is_trusted;
        if (host->kind < LOGGED_LAUNCH || host->kind > LOGGED_WAIT || !is_trusted)
            continue;
        RuntimeCall *call = arena_allocate(script->arena, 1, sizeof *call);
        *call = (RuntimeCall){(double)host->call,
                              trace_time(join, host->start_ns),
                              1e-3F * (float)(host->end_ns - host->start_ns),
                              .replays_graph = host->kind == LOGGED_REPLAY,
                              {host->process, host->thread}};
        map_put(&calls, host->call, call);
        host_add(trace, works[host->kind], host->process, call->start, call->duration);
        if (host->subject && !map_get(&ran, host->call))
            *ARENA_APPEND(script->arena, trace->launches.kernels, trace->launches.count) =
                (KernelEvent){activities_name(script->timed, host->subject),
                              .launched_by = call,
                              .correlation = call->correlation,
                              .external_id = NAN,
                              .groups = (float)host->groups,
                              .group_size = (float)host->number,
                              .is_captured = true};
    }
    for (size_t i = 0; i < script->count; i++) {
        Activity *activity = script->items[i];
        const RuntimeCall *call = map_get(&calls, activity->logged.call);
        activity->selected = is_between(activity, join->first, join->last);
        if (call && activity->logged.kind == ACTIVITY_KERNEL)
            script_add_kernel(script, trace, activity, call);
    }
}

typedef struct {
    double launches, seconds;
    IdleTime idle;
} Step;

static Step step_between(const Script *script, const LogHost *first, const LogHost *last) {
    Step step = {0};
    ScopedMap ends = {0};
    for (size_t i = 0; i < script->count; i++) {
        const Activity *activity = script->items[i];
        uint64_t *end = map_obtain(&ends, activity->logged.device, sizeof *end);
        if (is_between(activity, first, last)) {
            const double gap = *end && activity->logged.start_ns > *end
                                   ? 1e-9 * (double)(activity->logged.start_ns - *end)
                                   : 0;
            step.launches += activity->logged.kind == ACTIVITY_KERNEL;
            step.seconds += activity_seconds(activity);
            step.idle.seconds += gap;
            if (gap < LONGEST_LAUNCH_GAP_SECONDS && activity->logged.kind != ACTIVITY_TRANSFER)
                step.idle.launch_seconds += gap;
        }
        *end = activity->logged.end_ns > *end ? activity->logged.end_ns : *end;
    }
    return step;
}

/* A data loader's workers deliver in bursts, so most steps may not wait at all, and only the mean tells. It
 * leaves out steps that do other work too, and one pause that is longer than all the rest. */
static IdleTime mean_idle(const Step *steps, size_t count, double launches) {
    IdleTime sum = {0}, longest = {0};
    double alike = 0;
    FOR_EACH (step, steps, count) {
        if (fabs(step->launches - launches) > ALIKE * launches)
            continue;
        sum = (IdleTime){sum.seconds + step->idle.seconds, sum.launch_seconds + step->idle.launch_seconds};
        longest = step->idle.seconds > longest.seconds ? step->idle : longest;
        alike++;
    }
    if (alike > 1 && longest.seconds > sum.seconds / 2) {
        sum = (IdleTime){sum.seconds - longest.seconds, sum.launch_seconds - longest.launch_seconds};
        alike--;
    }
    return alike > 0 ? (IdleTime){sum.seconds / alike, sum.launch_seconds / alike} : (IdleTime){NAN, NAN};
}

/* Of the steps that no profiler slowed. NaN if there are none. */
static Step usual_step(const Join *join) {
    const Script *script = join->script;
    Step steps[TIMED_STEPS];
    double launches[TIMED_STEPS], seconds[TIMED_STEPS];
    size_t count = 0;
    const LogHost *after = NULL;
    for (size_t i = script->host_count; i-- > 0 && count < TIMED_STEPS;) {
        const LogHost *mark = script->hosts[i];
        if (mark->kind != LOGGED_STEP || mark->subject != join->last->subject)
            continue;
        if (count && mark->number >= after->number) /* the hook began to count again */
            break;
        if (after && follows(mark, after) && has_whole_launches(script, mark, after)) {
            steps[count] = step_between(script, mark, after);
            launches[count] = steps[count].launches;
            seconds[count] = steps[count].seconds;
            count++;
        }
        after = mark;
    }
    const double usual = stats_median(launches, count);
    return (Step){usual, stats_median(seconds, count), mean_idle(steps, count, usual)};
}

static double distance(Step step, Step usual) {
    return fabs(step.launches / usual.launches - 1) + fabs(step.seconds / usual.seconds - 1);
}

/* One step may hold an evaluation too, or the prompt of the next text to generate. */
static void drop_unusual_step(Join *join, Step usual) {
    if (join->middle == join->first || isnan(usual.launches))
        return;
    const Step first = step_between(join->script, join->first, join->middle),
               last = step_between(join->script, join->middle, join->last);
    if (first.launches == last.launches && distance(first, last) <= ALIKE)
        return;
    if (distance(first, usual) < distance(last, usual))
        join->last = join->middle;
    else
        join->first = join->middle;
}

Steady select_recorded(Script *script) {
    FILE *file = script_open(script, "torch");
    if (!file)
        return (Steady){0};
    Join join = {script, .trace = torch_trace_new(script->arena, script->import)};
    Error error;
    bool is_joined = torch_trace_read(join.trace, file, &error);
    find_origin(&join);
    is_joined = is_joined && (choose_steps(&join) ||
                              FAIL(&error, "no whole step has both kernels and operators on the same clock"));
    const Step usual = is_joined ? usual_step(&join) : (Step){0};
    if (is_joined) {
        drop_unusual_step(&join, usual);
        add_launches(&join);
        is_joined = calls_count(join.trace, file, &error);
    }
    (void)fclose(file);
    if (is_joined)
        return (Steady){join.last->number - join.first->number, join.first->number, usual.idle};
    for (size_t i = 0; i < script->count; i++)
        script->items[i]->link = (OperatorLink){0};
    record_warn(script->import->record, "PyTorch's operators are not used: %s", error.message);
    return (Steady){0};
}
