#include "base/memory.h"
#include "trace/inject/inject.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In the program's one run, a launch is counted for about this long at most. */
static _Atomic unsigned limit_seconds = 10;

void counting_mind_watchdog(void) {
    limit_seconds = 1;
}

static struct {
    bool is_counting;
    uint64_t cache_bytes;
    CountingPlan *plan;
    PtxKernel *kernels;
    size_t kernel_count;
} request;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map codes; /* by their ids */

static void read_request(void) {
    const char *count = getenv(TRACE_COUNT), *path = getenv(TRACE_PLAN);
    request.is_counting = count;
    request.cache_bytes = count ? strtoull(count, NULL, 10) : 0;
    FILE *file = path ? fopen(path, "rbe") : NULL;
    if (!file)
        return;
    request.plan = allocate(1, sizeof *request.plan);
    char *line = NULL, *name = NULL;
    size_t room = 0;
    bool has_plan = fread(request.plan, sizeof *request.plan, 1, file) == 1;
    while (has_plan && getline(&line, &room, file) > 0) {
        const unsigned registers = (unsigned)strtoul(line, &name, 10);
        const bool is_wanted = strtoul(name, &name, 10);
        name += *name == ' ';
        *APPEND(request.kernels, request.kernel_count) =
            (PtxKernel){strndup(name, strcspn(name, "\n")), registers, !is_wanted};
    }
    free(line);
    (void)fclose(file);
}

bool is_counting(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_request);
    return request.is_counting;
}

CountingPlan *second_run_plan(void) {
    return is_counting() ? request.plan : NULL;
}

/* What its counters stand for is kept for the rest of the run. */
static char *instrument(const char *ptx, PtxOptions options, Error *error) {
    ScopedText out = {0};
    PtxCode *code = allocate(1, sizeof *code);
    options.cache_bytes = options.cache_bytes ? options.cache_bytes : request.cache_bytes;
    const bool is_done = ptx_instrument(ptx, &options, code, &out, error);
    pthread_mutex_lock(&lock);
    const bool is_new = is_done && !map_get(&codes, code->id);
    if (is_new)
        map_put(&codes, code->id, code);
    pthread_mutex_unlock(&lock);
    if (!is_new) {
        map_free(&code->files);
        free(code);
    }
    return is_done ? text_take(&out) : NULL;
}

char *counting_instrument_module(const char *ptx, uint64_t cache_bytes) {
    Error error;
    char *counted = instrument(
        ptx,
        (PtxOptions){request.kernels, request.kernel_count, PTX_SAMPLE_FROM_PLAN, .cache_bytes = cache_bytes},
        &error);
    if (!counted && error.kind != ERROR_UNSUPPORTED)
        log_warn("a module is not counted: %s", error.message);
    return counted;
}

char *counting_instrument_copy(const char *kernel, const PtxCopy *copy, unsigned registers,
                               uint64_t cache_bytes) {
    Error error;
    char *counted = instrument(copy->ptx,
                               (PtxOptions){&(PtxKernel){.name = copy->name, registers}, 1,
                                            PTX_SAMPLE_AS_ARGUMENT, copy->is_dry, cache_bytes,
                                            request.plan ? 0 : limit_seconds * UINT64_C(1000000000)},
                               &error);
    if (!counted)
        log_refusal(kernel, true, "%s", error.message);
    return counted;
}

double counting_log(const CountedLaunch *launch, const PtxSample *sample) {
    const PtxStripe total = ptx_sample_total(sample);
    pthread_mutex_lock(&lock);
    const PtxCode *code = map_get(&codes, total.code);
    pthread_mutex_unlock(&lock);
    PtxResult result = {0};
    if (!code || !ptx_sample_decode(sample, code, launch->threads, &result)) {
        if (launch->kernel && total.is_late)
            log_refusal(launch->kernel, false, "counting one launch took over %u s", limit_seconds);
        else if (launch->kernel)
            log_refusal(launch->kernel, false, "not every thread of its copy with counters has reported");
        return NAN;
    }
    const size_t bytes = sizeof(LogSample) + result.lines.count * sizeof(LogLine);
    SCOPED LogSample *logged = allocate(1, bytes);
    logged->head = launch->head;
    logged->counts = result.counts;
    memcpy(logged->unknown, result.unknown, sizeof logged->unknown);
    for (; logged->line_count < result.lines.count; logged->line_count++) {
        const PtxLine *line = result.lines.entries[logged->line_count].value;
        logged->lines[logged->line_count] = (LogLine){log_text(line->file), line->line, line->counts};
    }
    log_write(LOG_SAMPLE, logged, bytes);
    map_free(&result.lines);
    return result.counts.slots[PIPE_ISSUE];
}
