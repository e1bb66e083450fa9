#include "bench/run/run.h"

#include <stdio.h>

static bool add_settings(void *device, Session *session, Error *error) {
    (void)session, (void)error;
    telemetry_describe(telemetry_open(device, ""), device);
    return true;
}

static bool add_free_memory(void *context, Session *session, Error *error) {
    (void)session;
    DeviceInfo *info = context;
    Device *device = info->backend->open(info, error);
    if (device)
        *info = device->info;
    return device;
}

Record *describe_device(DeviceInfo *info, bool open_device, const Supervisor *supervisor) {
    Record *record = record_new(info->name);
    host_describe(&record->host);
    device_info_put(info, &record->device);
    field_set(&record->rafter, RAFTER_VERSION);
    workers_run(&(Worker){add_settings, .context = &record->device, .layout = &device_layout}, 1, supervisor);
    if (open_device)
        workers_run(&(Worker){add_free_memory, .context = info, sizeof *info}, 1, supervisor);
    const char *driver = record->device.driver;
    snprintf(info->driver, sizeof info->driver, "%s", driver ? driver : "");
    return record;
}
