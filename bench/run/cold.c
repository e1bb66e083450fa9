#include "bench/run/stages.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const DeviceInfo *info;
    double seconds, held_bytes;
    int other_processes;
} Start;

/* This process's resident memory, without the pages of files. NaN if unknown. */
static double private_bytes(void) {
    SCOPED char *line = file_first_line("/proc/self/statm");
    double pages[3]; /* all, resident, and of files */
    char *rest = line;
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        pages[i] = rest ? strtod(rest, &rest) : NAN;
    return (pages[1] - pages[2]) * (double)sysconf(_SC_PAGESIZE);
}

static bool context_works(Device *device, Error *error) {
    const uint32_t sent = random_word(SEED_A, 0);
    uint32_t got = 0;
    Buffer buffer;
    return device_allocate(device, MEMORY_DEVICE, sizeof sent, &buffer, error) &&
           device_write(device, &buffer, &sent, sizeof sent, error) &&
           device_read(device, &buffer, 0, &got, sizeof got, error) &&
           (got == sent || FAIL(error, "wrong result: the new context lost a word that was copied to it"));
}

static bool start_driver(void *context, Session *session, Error *error) {
    (void)session;
    Start *start = context;
    const DeviceInfo *info = start->info;
    double bytes_before = private_bytes(), begin = clock_seconds();
    Device *device = info->backend->open(info, error);
    start->seconds = clock_seconds() - begin;
    if (!device)
        return false;
    start->held_bytes = info->unified_memory ? private_bytes() - bytes_before
                                             : (double)info->memory_bytes - (double)device->info.free_bytes;
    if (!context_works(device, error))
        return false;
    Telemetry *telemetry = device_telemetry(info);
    start->other_processes = telemetry_other_processes(telemetry);
    if (!info->unified_memory)
        start->held_bytes -= telemetry_others_bytes(telemetry);
    return true;
}

static void add_round(Task *task, const Start *start) {
    bool is_time = strings_equal(benchmark_unit(task->job.benchmark), "s");
    double value = is_time ? start->seconds : start->held_bytes;
    if (!(value > 0)) {
        task_close(task, STATUS_UNSUPPORTED, "the system does not tell what the context holds");
        return;
    }
    *APPEND(task->rounds, task->round_count) = (Outcome){.status = STATUS_OK,
                                                         .value = value,
                                                         .timing.reading = {NAN, NAN, NAN, NAN, 0},
                                                         .work = 1,
                                                         .band = 1,
                                                         .evidence = evidence_unknown(),
                                                         .other_processes = start->other_processes};
}

void tasks_start_cold(const Run *run, Tasks *tasks) {
    for (unsigned round = 0; round < request_rounds(run->request); round++) {
        Start start = {.info = run->info};
        Worker worker = {start_driver, .context = &start, sizeof start};
        bool started = false;
        FOR_EACH (task, tasks->tasks, tasks->count) {
            if (!(task->job.benchmark->flags & COLD) || !task_is_open(task) ||
                supervisor_interrupted(run->supervisor))
                continue;
            if (!started) /* one start serves them all */
                workers_run(&worker, 1, run->supervisor);
            started = true;
            if (worker.end == WORKER_DONE)
                add_round(task, &start);
            else if (worker.end != WORKER_INTERRUPTED)
                task_close(task, STATUS_FAILED, worker.error.message);
        }
    }
}
