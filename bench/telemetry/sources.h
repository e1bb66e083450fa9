/* The two sources of telemetry, whose functions match those of telemetry.h. */
#pragma once

#include "bench/telemetry/nvml_api.h"
#include "bench/telemetry/telemetry.h"
#include <math.h>

static inline double known_or(double first, double second) {
    return isnan(first) ? second : first;
}

/* nvml.c and nvml_processes.c: one NVIDIA device. */
typedef struct {
    bool is_open; /* else it has no calls, so that it answers no question */
    NvmlApi api;
    NvmlDevice device;   /* the board */
    NvmlDevice instance; /* the part of it that is in use, under MIG; else the board */
    double rated_hz;
} Nvml;

/* Not open where NVML is absent or does not know the device. */
const Nvml *nvml_open(const DeviceFacts *device);
void nvml_describe(const Nvml *nvml, DeviceFacts *device);
Reading nvml_read(const Nvml *nvml);
LinkState nvml_link(const Nvml *nvml);
double nvml_energy_j(const Nvml *nvml);

/* sensors.c: Jetson, Mali, Adreno, AMD and Intel GPUs, and CPUs, in sysfs. `root` is "" on a real machine. */
typedef struct Sensors Sensors;
Sensors *sensors_open(const DeviceFacts *device, const char *root);
void sensors_describe(const Sensors *sensors, DeviceFacts *device);
Reading sensors_read(Sensors *sensors);
LinkState sensors_link(const Sensors *sensors);
double sensors_energy_j(const Sensors *sensors);

struct Telemetry {
    const Nvml *nvml;
    Sensors *sensors;
};

/* The cpufreq folder of the first CPU that this process may use, or NULL. The caller frees it. */
char *sensors_cpufreq_folder(const char *root);

/* pcie.c: the links from a device to the root. `board` is the PCI folder at the board's end of its link,
 * which pcie_board finds from the device's own, and the caller frees. It may be NULL. */
char *pcie_board(const char *device_folder);
void pcie_describe(const char *board, DeviceFacts *device);
LinkState pcie_link(const char *board);
char *pcie_slot(const char *root, const char *address); /* the folder of the GPU there; the caller frees it */
const char *pcie_path_between(const char *root, const DeviceFacts *one, const DeviceFacts *other);

/* throttling.c: why an AMD or Intel GPU is held back, as THROTTLE_ bits. False if its driver does not say. */
bool throttling_read(const char *device_folder, unsigned *throttle);

/* sysfs.c: attributes. The caller frees each string, and NULL and NaN mean that there is none. In each
 * function `folder` may be NULL, and is taken literally. */

/* The first path under `folder` that matches one of the globs, which have spaces between them. */
char *sysfs_find(const char *folder, const char *patterns);

/* The same among files whose first line matches the extended regular expression, in any letter case. */
char *sysfs_find_holding(const char *folder, const char *patterns, const char *expression);

/* Like those two, but gives the folder that holds the file. `expression` may be NULL. */
char *sysfs_find_folder(const char *folder, const char *patterns, const char *expression);

/* The first line of the first match, and the number that leads it. */
char *sysfs_text(const char *folder, const char *patterns);
double sysfs_number(const char *folder, const char *patterns);

/* The number that leads the file at `path`, which may be NULL. */
double sysfs_number_at(const char *path);

/* What follows `key` and any ":" or "=" on its line, without quotes: for cpuinfo and os-release. */
char *sysfs_field(const char *path, const char *key);
