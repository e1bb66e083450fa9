#include "base/hash.h"
#include "base/library.h"
#include "base/memory.h"
#include "trace/trace.h"
#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BODY_BYTES_MAX = 64 << 20 };

#define NOISE_SECONDS 5e-6

/* Numbers of calls and of devices mean something only within one process. */
typedef struct {
    Activities *all;
    Record *record;
    size_t first, unfinished;
    Map tags, devices, arguments, samples, delays; /* the last three by their calls */
    bool has_launched, ended;
} Log;

static void add_activity(Log *log, const LogActivity *logged) {
    Activities *all = log->all;
    log->ended = false; /* its exec has failed */
    if (!logged->start_ns || logged->end_ns < logged->start_ns || logged->kind > ACTIVITY_FILL)
        log->unfinished += logged->kind == ACTIVITY_KERNEL && logged->role != ROLE_COUNTING;
    else if (all->count < EVENT_LIMIT)
        *APPEND(all->items, all->count) = (Activity){.logged = *logged, .log = (uint32_t)all->process_count};
    else
        record_warn(log->record, "only the first %d launches and transfers are placed", EVENT_LIMIT);
}

static void add_sample(Log *log, const LogSample *logged, size_t bytes) {
    Activities *all = log->all;
    LogSample *sample = memcpy(arena_allocate(&all->texts.arena, 1, bytes), logged, bytes);
    sample->unknown[PTX_NAME_BYTES] = '\0';
    sample->line_count = (bytes - sizeof *sample) / sizeof *sample->lines;
    *APPEND(all->samples, all->sample_count) = sample;
    map_put(&log->samples, sample->head.call, sample);
}

static void add_digest(Activities *all, const LogDigest *launch) {
    LogDigest *sum = map_obtain(&all->digests, launch->name, sizeof *sum);
    *sum = (LogDigest){launch->name, sum->shape + launch->shape, sum->values + launch->values};
}

/* False if the body has not the size of its kind. */
static bool take(Log *log, LogKind kind, const void *body, size_t bytes) {
    Activities *all = log->all;
    if (kind == LOG_TEXT) {
        size_t size = strlen(body) + 1;
        if (!map_get(&all->texts, hash_string(HASH_START, body)))
            memcpy(map_obtain(&all->texts, hash_string(HASH_START, body), size), body, size);
    } else if (kind == LOG_WARNING) {
        record_warn(log->record, "%s", (const char *)body);
    } else if (kind == LOG_DEVICE && bytes == sizeof(LogDevice)) {
        const LogDevice *device = body;
        map_put(&log->devices, device->number,
                memcpy(map_obtain(&all->devices, device->identity, bytes), body, bytes));
    } else if (kind == LOG_ACTIVITY && bytes == sizeof(LogActivity)) {
        add_activity(log, body);
    } else if (kind == LOG_TAG && bytes == sizeof(LogTag)) {
        if (log->tags.count < EVENT_LIMIT && ((const LogTag *)body)->work.precision < PTX_PRECISIONS)
            memcpy(map_obtain(&log->tags, ((const LogTag *)body)->call, bytes), body, bytes);
    } else if (kind == LOG_ARGUMENTS && bytes == sizeof(LogArguments)) {
        LogArguments arguments = *(const LogArguments *)body;
        arguments.call = 0; /* launches with the same arguments share them */
        void *shared = map_obtain(&all->arguments, hash_bytes(HASH_START, &arguments, bytes), bytes);
        map_put(&log->arguments, ((const LogArguments *)body)->call, memcpy(shared, &arguments, bytes));
    } else if (kind == LOG_SAMPLE && bytes >= sizeof(LogSample)) {
        add_sample(log, body, bytes);
    } else if (kind == LOG_REFUSAL && bytes == sizeof(LogRefusal)) {
        memcpy(map_obtain(&all->refusals, ((const LogRefusal *)body)->name, bytes), body, bytes);
    } else if (kind == LOG_DELAY && bytes == sizeof(LogDelay)) {
        memcpy(map_obtain(&log->delays, ((const LogDelay *)body)->call, bytes), body, bytes);
    } else if (kind == LOG_DIGEST && bytes == sizeof(LogDigest)) {
        add_digest(all, body);
        log->has_launched = true;
    } else if (kind == LOG_HOST && bytes == sizeof(LogHost)) {
        LogHost *host = memcpy(APPEND(all->hosts, all->host_count), body, bytes);
        host->log = (uint32_t)all->process_count;
    } else {
        log->ended |= kind == LOG_END;
        return kind == LOG_END;
    }
    return true;
}

static int by_start(const void *left, const void *right) {
    const LogActivity *a = &((const Activity *)left)->logged, *b = &((const Activity *)right)->logged;
    return a->start_ns != b->start_ns ? ORDER(a->start_ns, b->start_ns) : ORDER(a->call, b->call);
}

/* The work of the calls of cuBLAS that were captured into graphs, by the kernel and shape that each launched.
 * It is kept only where every such call did the same work, in one kernel. */
static Map captured_work(const Log *log, const Map *ran) {
    Map by_key = {0};
    ScopedMap kernels_of_call = {0};
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < log->tags.count; i++) {
            const LogTag *tag = log->tags.entries[i].value;
            if (!tag->key || map_get(ran, tag->call))
                continue;
            size_t *kernels = map_obtain(&kernels_of_call, tag->work.number, sizeof *kernels);
            if (pass == 0) {
                ++*kernels;
                continue;
            }
            LogWork *work = map_obtain(&by_key, tag->key, sizeof *work);
            bool differs = work->number && (work->flops != tag->work.flops || work->bytes != tag->work.bytes);
            *work = tag->work;
            if (differs || *kernels > 1)
                work->flops = work->bytes = NAN;
        }
    return by_key;
}

/* A call's kernels share its work by their times, so that each runs at the call's rate. */
static void share_work(const Log *log, Activity *first, const Activity *end) {
    ScopedMap call_seconds = {0}, ran = {0};
    for (Activity *a = first; a < end; a++)
        if (a->work.number) {
            *(double *)map_obtain(&call_seconds, a->work.number, sizeof(double)) += activity_seconds(a);
            map_put(&ran, a->logged.call, a);
        }
    ScopedMap captured = captured_work(log, &ran);
    for (Activity *a = first; a < end; a++) {
        const LogWork *in_graph = map_get(&captured, a->key);
        if (a->work.number) {
            double share = activity_seconds(a) / *(double *)map_get(&call_seconds, a->work.number);
            a->work.flops = round(a->work.flops * share);
            a->work.bytes = round(a->work.bytes * share);
            a->work.shared_bytes = round(a->work.shared_bytes * share);
        } else if (in_graph) {
            a->work = *in_graph;
        }
    }
}

static void join(const Log *log) {
    static const LogDevice unnamed;
    if (log->all->count == log->first)
        return;
    Activity *first = log->all->items + log->first, *end = log->all->items + log->all->count;
    qsort(first, (size_t)(end - first), sizeof *first, by_start);
    ScopedMap launches = {0}, kernels = {0};
    for (Activity *a = first; a < end; a++) {
        const LogTag *tag = map_get(&log->tags, a->logged.call);
        const LogDevice *device = map_get(&log->devices, a->logged.device);
        a->device = device ? device : &unnamed;
        a->name = activities_name(log->all, a->logged.name);
        a->selected = tag && tag->selected;
        if (a->logged.kind != ACTIVITY_KERNEL || a->logged.role == ROLE_COUNTING)
            continue;
        const LogDelay *delay = map_get(&log->delays, a->logged.call);
        a->delay_ns = delay ? delay->nanoseconds : 0;
        a->sample = map_get(&log->samples, a->logged.call);
        a->range = tag ? tag->range : 0;
        a->work = tag ? tag->work : (LogWork){0};
        a->arguments = map_get(&log->arguments, a->logged.call);
        a->key = plan_key(a->logged.name, a->logged.grid, a->logged.group);
        a->is_first = !map_get(&kernels, a->logged.name);
        map_put(&kernels, a->logged.name, a);
        /* CUDA's launches are numbered on each device, and OpenCL's by the host. */
        uint64_t series = a->key + (a->device->is_opencl ? 0 : 2 * (uint64_t)a->logged.device);
        a->launch = (*(uint32_t *)map_obtain(&launches, series, sizeof(uint32_t)))++;
    }
    share_work(log, first, end);
}

void activities_read_log(Activities *activities, FILE *file, Record *record) {
    Log log = {.all = activities, .record = record, .first = activities->count};
    SCOPED char *body = NULL;
    for (LogHeader header; fread(&header, sizeof header, 1, file) == 1 && header.bytes <= BODY_BYTES_MAX;) {
        body = resize(body, header.bytes + 1, 1);
        body[header.bytes] = '\0';
        if (fread(body, 1, header.bytes, file) != header.bytes ||
            !take(&log, header.kind, body, header.bytes))
            break;
    }
    const bool is_cut_short = !log.ended && (activities->count > log.first || log.has_launched);
    if (is_cut_short)
        record_warn(record, "a process was killed, is still running or had no room for its log, so its last "
                            "launches may be missing");
    if (log.unfinished)
        record_warn(record, "launches that failed, or had not ended when their process did, are left out");
    activities->has_lost_launches |= is_cut_short || log.unfinished;
    join(&log);
    activities->process_count++;
    map_free(&log.tags);
    map_free(&log.devices);
    map_free(&log.arguments);
    map_free(&log.samples);
    map_free(&log.delays);
}

void activities_read(Activities *activities, const char *folder, Record *record) {
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        SCOPED char *path = string_format("%s/%s", folder, entry->d_name);
        FILE *log = strstr(entry->d_name, ".log") ? fopen(path, "rbe") : NULL;
        if (log) {
            activities_read_log(activities, log, record);
            (void)fclose(log);
        }
    }
    if (entries)
        closedir(entries);
    if (activities->process_count > 1)
        SORT(activities->items, activities->count, by_start);
}

/* The first run may not have been able to read arguments that the second could. */
bool activities_agree(const Activities *first, const Activities *second, Error *error) {
    for (size_t i = 0; i < first->digests.count; i++) {
        const LogDigest *was = first->digests.entries[i].value, *is = map_get(&second->digests, was->name);
        if (!is || was->shape != is->shape || (was->values && was->values != is->values))
            return FAIL(error, "it launched %.100s %s", activities_text(first, was->name),
                        is && was->shape == is->shape ? "with other arguments"
                                                      : "in other shapes or numbers");
    }
    return first->digests.count == second->digests.count || FAIL(error, "it launched other kernels too");
}

void activities_free(Activities *activities) {
    free(activities->items);
    free(activities->samples);
    free(activities->hosts);
    map_free(&activities->texts);
    map_free(&activities->names);
    map_free(&activities->devices);
    map_free(&activities->arguments);
    map_free(&activities->refusals);
    map_free(&activities->digests);
}

const char *activities_text(const Activities *activities, uint64_t number) {
    const char *text = map_get(&activities->texts, number);
    return text ? text : "";
}

static char *demangle(const char *name) {
    static char *(*library_demangle)(const char *, char *, size_t *, int *);
    static const LibrarySymbol symbol = {"__cxa_demangle", 0, false};
    Error unused;
    bool is_mangled = strncmp(name, "_Z", 2) == 0;
    if (is_mangled && !library_demangle)
        library_open((const char *[]){"libstdc++.so.6", NULL}, &symbol, 1, &library_demangle, &unused);
    SCOPED char *plain = is_mangled && library_demangle ? library_demangle(name, NULL, NULL, NULL) : NULL;
    return utf8_clean(plain ? plain : name, strlen(plain ? plain : name));
}

const char *activities_name(Activities *activities, uint64_t number) {
    char **name = map_obtain(&activities->names, number, sizeof *name);
    if (!*name)
        *name = arena_keep(&activities->names.arena, demangle(activities_text(activities, number)));
    return *name;
}

double activity_seconds(const Activity *activity) {
    return 1e-9 * (double)(activity->logged.end_ns - activity->logged.start_ns);
}

static double product(const uint32_t sides[3]) {
    return (double)sides[0] * sides[1] * sides[2];
}

double activity_threads(const Activity *activity) {
    return product(activity->logged.grid) *
           (activity->device->is_opencl ? 1 : product(activity->logged.group));
}

double activity_group_size(const Activity *activity) {
    return activity->logged.group[0] ? product(activity->logged.group) : NAN;
}

LaunchSizes activity_sizes(const Activity *activity) {
    return launch_sizes(activity->arguments, activity_threads(activity));
}

double time_factor(double seconds, double other_seconds) {
    return (fmax(seconds, other_seconds) + NOISE_SECONDS) / (fmin(seconds, other_seconds) + NOISE_SECONDS);
}
