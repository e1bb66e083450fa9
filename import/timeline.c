#include "base/memory.h"
#include "import/readers.h"
#include <math.h>
#include <stdlib.h>

#define QUEUED_GAP_SECONDS 1.5e-6 /* between two kernels, however far ahead the host is */
#define ANY_THREAD UINT32_MAX

typedef struct {
    double start;
    Evidence *evidence; /* of a kernel's pass */
    HostDelays delays;
    float seconds;
    unsigned device;
    EventKind kind;
    bool sets_up;
    bool computes; /* it is known not to be communication */
} TimelineEvent;

typedef struct Timeline {
    Arena arena;
    TimelineEvent *events;
    size_t count;
    Spans ranges;
    const char **range_names; /* by a span's id */
    size_t range_count;
    Map names;
    double least_span;
} Timeline;

static Timeline *timeline_of(Import *import) {
    if (!import->timeline)
        import->timeline = allocate(1, sizeof *import->timeline);
    return import->timeline;
}

bool names_fit(const Map *names) {
    return names->name_bytes + 64 * names->count <= 64u << 20;
}

EventKind copy_kind(const char *name) {
    return name_has_part(name, "memset|DtoD|D2D|Device-to-Device|DeviceToDevice") ? EVENT_FILL
                                                                                  : EVENT_TRANSFER;
}

bool import_add_range(Import *import, HostThread where, double start, double end, const char *name,
                      Error *error) {
    Timeline *timeline = timeline_of(import);
    if (!*name)
        return true;
    uint32_t id = (uint32_t)timeline->range_count;
    *ARENA_APPEND(&timeline->arena, timeline->range_names, timeline->range_count) =
        map_intern(&timeline->names, name);
    spans_add(&timeline->arena, &timeline->ranges, where, start, end, id);
    spans_add(&timeline->arena, &timeline->ranges, (HostThread){where.process, ANY_THREAD}, start, end, id);
    return (id < HOST_EVENT_LIMIT && names_fit(&timeline->names)) ||
           FAIL(error, "over the limit of %d ranges, or 64 MiB of their names; trace a shorter run",
                HOST_EVENT_LIMIT);
}

bool import_has_ranges(const Import *import) {
    return import->timeline && import->timeline->range_count;
}

const char *import_range_at(Import *import, HostThread where, double time) {
    Timeline *timeline = timeline_of(import);
    uint32_t id = spans_find(&timeline->ranges, where, time);
    if (id == NO_SPAN)
        id = spans_find(&timeline->ranges, (HostThread){where.process, ANY_THREAD}, time);
    return id == NO_SPAN ? NULL : timeline->range_names[id];
}

static Pass *add_kernel(Import *import, const LaunchSource *source, const DeviceEvent *event, Error *error) {
    if (import->options.by_range) {
        Totals totals = *event->totals;
        import_state_counts(import, event->name, &totals);
        const bool lacks_counts =
            event->lacks_counts && (isnan(totals.bytes[LEVEL_DRAM]) || !totals_have_flops(&totals));
        SCOPED char *name = string_format("%s%s", event->range && *event->range ? event->range : "(no range)",
                                          lacks_counts ? NOT_COUNTED_SUFFIX : "");
        return import_add(import, source, name, NULL, &totals, error);
    }
    Pass *pass = import_add(import, source, event->name, event->variant, event->totals, error);
    if (pass) {
        pass->kernel->library |= event->library;
        pass->kernel->kind = event->operation ? *event->operation : pass->kernel->kind;
    }
    return pass;
}

bool import_launch(Import *import, const LaunchSource *source, const DeviceEvent *event, Error *error) {
    Timeline *timeline = timeline_of(import);
    Pass *pass = NULL;
    if (event->kind == EVENT_KERNEL && !(pass = add_kernel(import, source, event, error)))
        return false;
    if (isnan(event->start))
        return true;
    if (timeline->count == EVENT_LIMIT)
        return FAIL(error, "over the limit of %d events; trace a shorter run", EVENT_LIMIT);
    *ARENA_APPEND(&timeline->arena, timeline->events, timeline->count) =
        (TimelineEvent){event->start,
                        pass ? &pass->totals.evidence : NULL,
                        event->delays,
                        (float)event->seconds,
                        event->device,
                        event->kind,
                        event->sets_up,
                        pass && pass->kernel->kind != KIND_COMMUNICATION &&
                            (pass->kernel->kind || !isnan(event->totals->bytes[LEVEL_DRAM]))};
    return true;
}

static int by_device_and_start(const void *left, const void *right) {
    const TimelineEvent *a = left, *b = right;
    return a->device != b->device ? ORDER(a->device, b->device) : ORDER(a->start, b->start);
}

/* Extends a union of intervals that ends at `end`, and gives the time that it gains. */
static double cover(double *end, const TimelineEvent *event) {
    double event_end = event->start + event->seconds;
    double gained = fmax(0, event_end - fmax(*end, event->start));
    *end = fmax(*end, event_end);
    return gained;
}

static void add_to(double *total, double seconds) {
    *total = fmax(*total, 0) + seconds;
}

/* Communication runs beside other kernels on purpose: any of them hides it, but it hides none that computes.
 * `longest` is the kernel so far that ends last, and `shared_end` is the end of its time beside others. */
static void add_hidden_time(const TimelineEvent *events, size_t count, bool of_computing) {
    const TimelineEvent *longest = NULL;
    double shared_end = -INFINITY;
    FOR_EACH (event, events, count) {
        if (event->kind != EVENT_KERNEL || (of_computing && !event->computes))
            continue;
        const double end = event->start + event->seconds,
                     longest_end = longest ? longest->start + longest->seconds : -INFINITY,
                     both_end = fmin(end, longest_end);
        if (longest && both_end > event->start) {
            if (event->computes == of_computing)
                add_to(&event->evidence->hidden_seconds, both_end - event->start);
            if (longest->computes == of_computing)
                add_to(&longest->evidence->hidden_seconds,
                       fmax(0, both_end - fmax(shared_end, event->start)));
            shared_end = fmax(shared_end, both_end);
        }
        longest = end > longest_end ? event : longest;
    }
}

/* How much earlier the host would launch now, but for each of its delays. */
typedef struct {
    HostDelays seen, lead;
} HostLead;

static double spend(double *lead, double idle) {
    const double spent = fmin(*lead, fmax(idle - QUEUED_GAP_SECONDS, 0));
    *lead -= spent;
    return spent;
}

/* Of the `idle` time before a kernel, the parts that the host's delays caused. A host that is ahead of the
 * device loses nothing by a delay, until its lead is used up; and a wait uses up all of it. */
static HostDelays blame_host(HostLead *host, HostDelays now, double idle) {
    if (now.waits > host->seen.waits)
        host->lead = (HostDelays){0, host->lead.waits + host->lead.profiler + now.waits - host->seen.waits};
    host->lead.profiler += fmax(now.profiler - host->seen.profiler, 0);
    host->seen = (HostDelays){fmax(now.profiler, host->seen.profiler), fmax(now.waits, host->seen.waits)};
    const double profiler = spend(&host->lead.profiler, idle);
    return (HostDelays){profiler, spend(&host->lead.waits, idle - profiler)};
}

/* Only transfers that no kernel overlaps cost time. What comes before a kernel is first loaded, or after the
 * last, is done once: it is in the program's shares, but no kernel is blamed for it. */
static void sweep_device(TimeShares *shares, const TimelineEvent *events, size_t count) {
    double busy = 0, in_kernels = 0, busy_end = events->start, kernels_end = events->start, launched = 0;
    double idle = 0, gap = 0, profiler = 0; /* since the last kernel; since that or a transfer; in all */
    double steady_transfers = 0, past_transfers = 0, steady_idle = 0;
    HostLead host = {0};
    bool first_kernel = true;
    FOR_EACH (event, events, count) {
        const double before = fmax(event->start - busy_end, 0);
        idle += before;
        gap = event->kind == EVENT_TRANSFER ? 0 : gap + before;
        busy += cover(&busy_end, event);
        if (event->kind != EVENT_TRANSFER)
            in_kernels += cover(&kernels_end, event);
        if (event->kind != EVENT_KERNEL)
            continue;
        host.seen = first_kernel ? event->delays : host.seen;
        const HostDelays caused = blame_host(&host, event->delays, idle);
        gap = fmin(gap, idle - caused.profiler);
        const bool is_launch_gap = !first_kernel && !event->sets_up && gap < LONGEST_LAUNCH_GAP_SECONDS;
        add_to(&event->evidence->idle_seconds, is_launch_gap ? gap : 0);
        if (caused.waits > 0 && !event->sets_up)
            add_to(&event->evidence->sync_seconds, caused.waits);
        if (!first_kernel && !event->sets_up) {
            steady_transfers += busy - in_kernels - past_transfers;
            steady_idle += idle - caused.profiler;
        }
        past_transfers = busy - in_kernels;
        profiler += caused.profiler;
        idle = gap = 0;
        first_kernel = false;
        launched += event->seconds;
    }
    if (profiler > 0)
        add_to(&shares->profiler_seconds, profiler);
    FOR_EACH (event, events, count)
        if (event->kind == EVENT_KERNEL && launched > 0)
            add_to(&event->evidence->transfer_seconds, fmax(steady_transfers, 0) * event->seconds / launched);
    add_to(&shares->kernel_seconds, in_kernels);
    add_to(&shares->transfer_seconds, fmax(0, busy - in_kernels));
    add_to(&shares->steady_idle_seconds, steady_idle);
    add_to(&shares->idle_seconds, fmax(0, busy_end - events->start - busy - profiler));
}

void import_add_steps(Import *import, double steps) {
    TimeShares *shares = &import->record->timeline;
    import->lacks_steps |= isnan(steps);
    shares->steps = import->lacks_steps ? NAN : fmax(shares->steps, 0) + steps;
}

void import_set_least_span(Import *import, double seconds) {
    timeline_of(import)->least_span = seconds;
}

static double span_of(const TimeShares *shares) {
    return fmax(shares->kernel_seconds + shares->transfer_seconds + shares->idle_seconds, 0) +
           fmax(shares->profiler_seconds, 0);
}

/* The kernels keep their parts of the idle time, in proportion. */
static void take_measured_idle(Import *import) {
    TimeShares *shares = &import->record->timeline;
    double launch_seconds = 0;
    for (size_t i = 0; i < import->pass_count; i++)
        launch_seconds += fmax(import->passes[i]->totals.evidence.idle_seconds, 0);
    for (size_t i = 0; i < import->pass_count; i++) {
        Evidence *evidence = &import->passes[i]->totals.evidence;
        evidence->idle_seconds *= launch_seconds > 0 ? import->idle.launch_seconds / launch_seconds : 0;
        evidence->sync_seconds *= fmin(import->idle.seconds / shares->idle_seconds, 1);
    }
    if (shares->idle_seconds > import->idle.seconds)
        shares->profiler_seconds = shares->idle_seconds - import->idle.seconds;
    shares->idle_seconds = shares->steady_idle_seconds = import->idle.seconds;
}

void import_end_trace(Import *import) {
    SCOPED Timeline *timeline = timeline_of(import);
    TimelineEvent *events = timeline->events;
    TimeShares *shares = &import->record->timeline;
    const double least_span = span_of(shares) + timeline->least_span;
    SORT(events, timeline->count, by_device_and_start);
    for (size_t first = 0, end = 0; first < timeline->count; first = end) {
        while (end < timeline->count && events[end].device == events[first].device)
            end++;
        sweep_device(shares, events + first, end - first);
        add_hidden_time(events + first, end - first, false);
        add_hidden_time(events + first, end - first, true);
    }
    const double outside = least_span - span_of(shares);
    if (outside > 0) {
        add_to(&shares->idle_seconds, outside);
        add_to(&shares->steady_idle_seconds, outside);
    }
    if (timeline->count && !isnan(import->idle.seconds))
        take_measured_idle(import);
    arena_free(&timeline->arena);
    map_free(&timeline->names);
    import->timeline = NULL;
}
