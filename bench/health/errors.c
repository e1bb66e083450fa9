#include "bench/health/device_tests.h"

#include "base/memory.h"
#include "record/node.h"
#include <math.h>

struct ErrorWatch {
    DeviceInfo info;
    volatile XidLog *log; /* shared with the watcher; may be NULL */
    Worker watcher;
};

static bool watch_xids(void *context, Session *session, Error *error) {
    (void)session, (void)error;
    ErrorWatch *watch = context;
    telemetry_watch_xids(device_telemetry(&watch->info), watch->log);
    return true;
}

ErrorWatch *error_watch_begin(Arena *arena, const DeviceInfo *info, const Supervisor *supervisor) {
    ErrorWatch *watch = arena_allocate(arena, 1, sizeof *watch);
    *watch = (ErrorWatch){*info, workers_share(arena, sizeof(XidLog)), {watch_xids, .context = watch}};
    if (watch->log && info->vendor == VENDOR_NVIDIA)
        worker_start(&watch->watcher, supervisor);
    return watch;
}

/* Brings a count up to date. */
static double rise(double *count, double now) {
    double before = *count;
    *count = fmax(before, now);
    return now - before;
}

static void count_again(DeviceFacts *device, DeviceFacts *now, DeviceTests *tests) {
    tests->corrected_errors = rise(&device->corrected_errors, now->corrected_errors);
    tests->pcie_replays = rise(&device->pcie_replays, now->pcie_replays);
    tests->nvlink_errors = rise(&device->nvlink_errors, now->nvlink_errors);
    tests->nvlink_crc_errors = rise(&device->nvlink_crc_errors, now->nvlink_crc_errors);
    rise(&device->uncorrected_errors, now->uncorrected_errors);
    rise(&device->retired_rows, now->retired_rows);
    if (now->retirement_pending == SWITCH_ON)
        device->retirement_pending = SWITCH_ON;
    if (now->retirement_failed == SWITCH_ON)
        device->retirement_failed = SWITCH_ON;
    if (!now->nvlink_count)
        return;
    /* A link that the driver no longer tells of may be missing from the end of the list. */
    tests->nvlinks_lost = fmax((double)nvlinks_up(device) - (double)nvlinks_up(now), 0);
    for (size_t i = 0; i < device->nvlink_count; i++)
        field_set(&device->nvlinks[i], i < now->nvlink_count ? now->nvlinks[i] : NVLINK_DOWN);
}

void error_watch_end(ErrorWatch *watch, Record *record, const Supervisor *supervisor) {
    DeviceTests *tests = record->tests;
    if (tests) {
        Record *after = describe_device(&watch->info, false, supervisor);
        count_again(&record->device, &after->device, tests);
        record_free(after);
        tests->xids_watched = watch->log && watch->log->is_watching;
        for (unsigned xid = 0; watch->log && xid <= XID_UNKNOWN; xid++)
            if (watch->log->seen[xid])
                *APPEND(tests->xids, tests->xid_count) = xid;
    }
    worker_kill(&watch->watcher);
}
