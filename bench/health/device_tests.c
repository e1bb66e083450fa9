#include "bench/health/device_tests.h"

#include "base/clock.h"
#include "base/memory.h"
#include "bench/health/in_worker.h"
#include <math.h>

#define LINK_BYTES MIB(32)
#define LINK_SECONDS 0.3

typedef enum { TEST_LINK, TEST_UNITS, TEST_MEMORY, TEST_COUNT } Test;

/* Plain data, so that a worker can send it. */
typedef struct {
    Test test;
    bool is_quick;
    LinkState link;
    UnitRates units;
    MemoryCoverage memory;
} TestResult;

/* An idle link saves power with fewer lanes or an older generation, so it is read between transfers. */
static bool read_busy_link(Session *session, LinkState *link, Error *error) {
    Pooled *device = pool_take(&session->pool, MEMORY_DEVICE, LINK_BYTES, 0, error);
    Pooled *host = device ? pool_take(&session->pool, MEMORY_PINNED, LINK_BYTES, 0, error) : NULL;
    *link = (LinkState){NAN, NAN};
    for (double start = clock_seconds(); host && clock_seconds() - start < LINK_SECONDS;) {
        if (!device_write(session->device, &device->buffer, host->buffer.host, LINK_BYTES, error))
            return false;
        LinkState now = telemetry_link(session->telemetry);
        *link = (LinkState){fmax(link->generation, now.generation), fmax(link->width, now.width)};
    }
    return host;
}

static bool test_in_worker(void *context, Session *session, Error *error) {
    TestResult *result = context;
    bool ok = result->test == TEST_LINK    ? read_busy_link(session, &result->link, error)
              : result->test == TEST_UNITS ? test_units(session, &result->units, error)
                                           : test_memory(session, result->is_quick, &result->memory, error);
    worker_answer(result, sizeof *result);
    return ok;
}

/* `worker` is that of the test before. True if this one gave a result. */
static bool run_test(Test test, Worker *worker, const Supervisor *supervisor, Status *status, char **reason) {
    static const char *const names[] = {"the link", "the compute units", "the memory"};
    TestResult *result = worker->context;
    /* With a device that hung before a test began, each would wait as long again. */
    if (worker->end != WORKER_HUNG || worker->began) {
        result->test = test;
        stage_report(supervisor, (Stage){"testing", 0, 1}, test, TEST_COUNT, names[test]);
        *worker = (Worker){test_in_worker, NULL, result, sizeof *result, .device = worker->device};
        workers_run(worker, 1, supervisor);
    }
    const bool done = worker->end == WORKER_DONE, stopped = supervisor_interrupted(supervisor);
    *status = done ? STATUS_OK : stopped ? STATUS_SKIPPED : status_of_error(&worker->error);
    field_set(reason, done ? NULL : stopped ? "the run was interrupted" : worker->error.message);
    return done;
}

void run_device_tests(Record *record, const Request *request, const DeviceInfo *info,
                      const Supervisor *supervisor) {
    const double start = clock_seconds();
    record->complete = false;
    if (request->checkpoint)
        request->checkpoint(request->checkpoint_context, record);
    DeviceTests *tests = record->tests = allocate(1, sizeof *tests);
    fields_init(&device_tests_layout, tests);
    TestResult result = {.is_quick = request->mode == MODE_QUICK};
    Worker worker = {.context = &result, .device = info};
    if (!(record->device.pcie_width > 0) || info->unified_memory) {
        tests->link.status = STATUS_UNSUPPORTED;
        field_set(&tests->link.reason, "the driver describes no PCIe link");
    } else if (run_test(TEST_LINK, &worker, supervisor, &tests->link.status, &tests->link.reason)) {
        tests->link.generation = result.link.generation;
        tests->link.width = result.link.width;
    }
    if (run_test(TEST_UNITS, &worker, supervisor, &tests->units.status, &tests->units.reason))
        for (const double *rate = result.units.rates; rate < result.units.rates + UNITS_MAX; rate++)
            if (*rate > 0)
                *APPEND(tests->units.rates, tests->units.rate_count) = 1e6 * round(*rate / 1e6);
    if (run_test(TEST_MEMORY, &worker, supervisor, &tests->memory.status, &tests->memory.reason)) {
        tests->memory.bytes = (double)result.memory.bytes;
        tests->memory.patterns = result.memory.patterns;
        tests->memory.wrong_words = (double)result.memory.wrong_words;
    }
    record->complete = !supervisor_interrupted(supervisor);
    record->run.seconds = round((record->run.seconds + clock_seconds() - start) * 10) / 10;
}
