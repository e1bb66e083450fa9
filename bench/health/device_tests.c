#include "bench/health/device_tests.h"

#include "base/clock.h"
#include "base/memory.h"
#include "bench/health/in_worker.h"
#include <math.h>

#define LINK_BYTES MIB(32)
#define LINK_SECONDS 0.3

typedef enum { TEST_LINK, TEST_UNITS, TEST_MEMORY, TEST_COUNT } Test;

typedef struct {
    DeviceTests tests; /* first, since each worker sends it back */
    Test test;
    bool is_quick;
} Testing;

/* An idle link saves power with fewer lanes or an older generation, so it is read between transfers. */
static bool read_busy_link(Session *session, LinkTest *link, Error *error) {
    Pooled *device = pool_take(&session->pool, MEMORY_DEVICE, LINK_BYTES, 0, error);
    Pooled *host = device ? pool_take(&session->pool, MEMORY_PINNED, LINK_BYTES, 0, error) : NULL;
    for (double start = clock_seconds(); host && clock_seconds() - start < LINK_SECONDS;) {
        if (!device_write(session->device, &device->buffer, host->buffer.host, LINK_BYTES, error))
            return false;
        LinkState now = telemetry_link(session->telemetry);
        link->generation = fmax(link->generation, now.generation);
        link->width = fmax(link->width, now.width);
    }
    return host;
}

static bool test_in_worker(void *context, Session *session, Error *error) {
    Testing *testing = context;
    if (testing->test == TEST_LINK)
        return read_busy_link(session, &testing->tests.link, error);
    if (testing->test == TEST_UNITS)
        return test_units(session, &testing->tests.units, error);
    return test_memory(session, testing->is_quick, &testing->tests.memory, error);
}

/* `worker` is that of the test before. */
static void run_test(Test test, Worker *worker, const Supervisor *supervisor, Status *status, char **reason) {
    static const char *const names[] = {"the link", "the compute units", "the memory"};
    Testing *testing = worker->context;
    /* With a device that hung before a test began, each would wait as long again. */
    if (worker->end != WORKER_HUNG || worker->began) {
        testing->test = test;
        stage_report(supervisor, (Stage){"testing", 0, 1}, test, TEST_COUNT, names[test]);
        *worker =
            (Worker){test_in_worker, .context = testing, .device = worker->device, &device_tests_layout};
        workers_run(worker, 1, supervisor);
    }
    const bool done = worker->end == WORKER_DONE, stopped = supervisor_interrupted(supervisor);
    *status = done ? STATUS_OK : stopped ? STATUS_SKIPPED : status_of_error(&worker->error);
    field_set(reason, done ? NULL : stopped ? "the run was interrupted" : worker->error.message);
}

void run_device_tests(Record *record, const Request *request, const DeviceInfo *info,
                      const Supervisor *supervisor) {
    const double start = clock_seconds();
    record->complete = false;
    if (request->checkpoint)
        request->checkpoint(request->checkpoint_context, record);
    Testing testing = {.is_quick = request->mode == MODE_QUICK};
    DeviceTests *tests = &testing.tests;
    fields_init(&device_tests_layout, tests);
    Worker worker = {.context = &testing, .device = info};
    if (record->device.pcie_width > 0 && !info->unified_memory) {
        run_test(TEST_LINK, &worker, supervisor, &tests->link.status, &tests->link.reason);
    } else {
        tests->link.status = STATUS_UNSUPPORTED;
        field_set(&tests->link.reason, "the driver describes no PCIe link");
    }
    run_test(TEST_UNITS, &worker, supervisor, &tests->units.status, &tests->units.reason);
    run_test(TEST_MEMORY, &worker, supervisor, &tests->memory.status, &tests->memory.reason);
    record->tests = allocate(1, sizeof *tests);
    *record->tests = *tests;
    record->complete = !supervisor_interrupted(supervisor);
    record->run.seconds = round((record->run.seconds + clock_seconds() - start) * 10) / 10;
}
