/* The state of a device and its host: clocks, power, temperature and throttling, from NVML or sysfs.
 * It only reads. What a board does not report is NaN or absent, and is never an error. */
#pragma once

#include "record/record.h"

#define FULL_CLOCK_SHARE 0.98 /* of the rated clock: at this, nothing is holding a device back */

/* A device's state at one moment. */
typedef struct {
    double clock_hz, memory_clock_hz, power_w, temperature_c;
    unsigned throttle;
} Reading;

typedef struct {
    double generation, width;
} LinkState;

typedef struct Telemetry Telemetry;

/* The device's type, vendor, name, uuid and pci find the sensors.
 * `sysfs_root` is "" on a real machine. Never NULL. It opens NVML, so call it in a worker, with which
 * it ends. */
Telemetry *telemetry_open(const DeviceFacts *device, const char *sysfs_root);

/* Adds the settings that could explain a difference between two runs; docs/record.md lists them. */
void telemetry_describe(Telemetry *telemetry, DeviceFacts *device);

/* Cheap enough to call while a kernel is timed. */
Reading telemetry_read(Telemetry *telemetry);

/* The PCIe link as it is now. An idle one may be slower and narrower. */
LinkState telemetry_link(Telemetry *telemetry);

/* A running counter, or NaN. NVML takes milliseconds to read it. */
double telemetry_energy_j(Telemetry *telemetry);

/* Processes that have just kept the device busy, or its MIG instance, besides the caller, which must hold a
 * context. Where the driver cannot say which are busy, all that have a context on it. -1 if unknown. */
int telemetry_other_processes(Telemetry *telemetry);

/* Whether another compute process has a context on it, busy or not. */
bool telemetry_memory_is_shared(Telemetry *telemetry);

/* Of its memory, what the other processes that the driver lists hold. NaN if that cannot be told. */
double telemetry_others_bytes(Telemetry *telemetry);

enum { XID_UNKNOWN = 999 }; /* as NVML numbers it */

/* Starts as {0}. */
typedef struct {
    bool is_watching;
    bool seen[XID_UNKNOWN + 1];
} XidLog;

/* Marks each error that NVIDIA's driver reports from now on. It returns only if it cannot. */
void telemetry_watch_xids(Telemetry *telemetry, volatile XidLog *log);

/* How two devices are joined, from what telemetry_describe told of them and from sysfs. It opens no driver.
 * The caller frees it. */
char *telemetry_path(const DeviceFacts *one, const DeviceFacts *other, const char *sysfs_root);

void host_describe(Host *host);

/* What this process may use of the host's memory: the least of what is available, and the limits of its
 * control group and those above it. `root` is "" on a real machine. */
uint64_t host_memory_bytes(const char *root);

/* Running totals of the CPUs that this process may use, in CPU seconds. */
typedef struct {
    double all, busy;
    double own; /* of this process and the children that it has waited for */
} HostTimes;

HostTimes host_times(void);

/* The share that other work took since `start`, with what a hypervisor withheld, to two places; or NaN. */
double host_load_since(HostTimes start);
