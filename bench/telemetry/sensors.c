#include "base/clock.h"
#include "base/memory.h"
#include "bench/telemetry/sources.h"
#include <sched.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    SENSOR_CLOCK,
    SENSOR_MEMORY_CLOCK,
    SENSOR_POWER,
    SENSOR_VOLTAGE, /* with the current, where no file gives their product */
    SENSOR_CURRENT,
    SENSOR_ENERGY,
    SENSOR_TEMPERATURE,
    SENSOR_COOLING, /* above zero while heat holds the clock down */
    SENSOR_COUNT
} SensorKind;

struct Sensors {
    struct {
        const char *path;
        double scale; /* to base units */
    } files[SENSOR_COUNT];
    const char *slot, *board;          /* its PCI folder and that of its link's end, or NULL */
    const char *governor, *power_mode; /* or NULL */
    bool reads_throttling;
    double last_energy_j, last_seconds; /* at the last reading */
};

/* The first file that is found for a sensor is used. */
static void find_file(Sensors *sensors, SensorKind kind, const char *folder, const char *patterns,
                      double scale) {
    if (sensors->files[kind].path)
        return;
    sensors->files[kind].path = sysfs_find(folder, patterns);
    sensors->files[kind].scale = scale;
}

/* Finds a file in the folder whose `label` file matches `expression`. */
static void find_labelled(Sensors *sensors, SensorKind kind, const char *root, const char *label,
                          const char *expression, const char *file, double scale) {
    SCOPED char *folder = sysfs_find_folder(root, label, expression);
    find_file(sensors, kind, folder, file, scale);
}

static void find_thermal(Sensors *sensors, const char *root, const char *zone, const char *cooler) {
    find_labelled(sensors, SENSOR_TEMPERATURE, root, "sys/class/thermal/thermal_zone*/type", zone, "temp",
                  1e-3);
    find_labelled(sensors, SENSOR_COOLING, root, "sys/class/thermal/cooling_device*/type", cooler,
                  "cur_state", 1);
}

char *sensors_cpufreq_folder(const char *root) {
    cpu_set_t allowed;
    size_t cpu = 0;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        while (cpu + 1 < CPU_SETSIZE && !CPU_ISSET(cpu, &allowed))
            cpu++;
    SCOPED char *pattern = string_format("sys/devices/system/cpu/cpu%zu/cpufreq", cpu);
    return sysfs_find(root, pattern);
}

static void find_cpu(Sensors *sensors, const char *root) {
    SCOPED char *cpufreq = sensors_cpufreq_folder(root);
    find_file(sensors, SENSOR_CLOCK, cpufreq, "scaling_cur_freq", 1e3);
    sensors->governor = sysfs_text(cpufreq, "scaling_governor");
    find_labelled(sensors, SENSOR_TEMPERATURE, root, "sys/class/hwmon/hwmon*/name", "^(coretemp|k10temp)$",
                  "temp1_input", 1e-3);
    find_thermal(sensors, root, "cpu|x86_pkg_temp", "cpufreq");
}

/* Jetson's INA3221 monitors name each rail in inN_label, beside millivolts and milliamperes. */
static void find_jetson_rail(Sensors *sensors, const char *root) {
    static const char labels[] = "sys/class/hwmon/hwmon*/in[1-3]_label";
    SCOPED char *label = sysfs_find_holding(root, labels, "GPU");
    char *slash = label ? strrchr(label, '/') : NULL;
    if (slash) {
        char voltage[] = "inN_input", current[] = "currN_input";
        voltage[2] = current[4] = slash[3];
        *slash = '\0';
        find_file(sensors, SENSOR_VOLTAGE, label, voltage, 1e-3);
        find_file(sensors, SENSOR_CURRENT, label, current, 1e-3);
    }
}

/* nvpmodel keeps "pmode:0002" in its status, and "< POWER_MODEL ID=2 NAME=MODE_30W >" in its settings. */
static void find_jetson_mode(Sensors *sensors, const char *root) {
    SCOPED char *status = sysfs_text(root, "var/lib/nvpmodel/status");
    const char *mode = status ? strstr(status, "pmode:") : NULL;
    if (mode) {
        long number = strtol(mode + strlen("pmode:"), NULL, 10);
        SCOPED char *path = string_format("%s/etc/nvpmodel.conf", root);
        SCOPED char *key = string_format("< POWER_MODEL ID=%ld NAME", number);
        SCOPED char *name = sysfs_field(path, key);
        sensors->power_mode =
            name ? string_format("%.*s", (int)strcspn(name, " >"), name) : string_format("%ld", number);
    }
}

/* A GPU that is part of its system's chip. */
static void find_built_in_gpu(Sensors *sensors, const char *root) {
    static const char devfreq_names[] =
        "sys/class/kgsl/kgsl-3d0/devfreq sys/class/misc/mali0/device/devfreq/* sys/class/devfreq/*.gpu "
        "sys/class/devfreq/*.mali sys/class/devfreq/*.g[apv]1[01]b sys/class/devfreq/gpufreq "
        "sys/class/devfreq/gpu-gpc-0";
    SCOPED char *kgsl = sysfs_find(root, "sys/class/kgsl/kgsl-3d0"),
                *devfreq = sysfs_find(root, devfreq_names);
    find_file(sensors, SENSOR_CLOCK, kgsl, "gpuclk", 1);
    find_file(sensors, SENSOR_TEMPERATURE, kgsl, "temp", 1e-3);
    find_file(sensors, SENSOR_COOLING, kgsl, "thermal_pwrlevel", 1);
    find_file(sensors, SENSOR_CLOCK, devfreq, "cur_freq", 1);
    sensors->governor = sysfs_text(devfreq, "governor");
    if (kgsl || devfreq) {
        /* Only root can read an Orin's memory clock. Under load it runs at the cap of its power mode. */
        find_file(sensors, SENSOR_MEMORY_CLOCK, root,
                  "sys/class/devfreq/dmc/cur_freq sys/class/devfreq/bwmgr/cur_freq "
                  "sys/kernel/debug/bpmp/debug/clk/emc/rate sys/kernel/nvpmodel_clk_cap/emc",
                  1);
        find_thermal(sensors, root, "gpu|mali|g3d",
                     "devfreq.*(gpu|mali|kgsl|g[apv]1[01]b)|^gpu(-balanced)?$");
        find_jetson_rail(sensors, root);
        find_jetson_mode(sensors, root);
    }
}

static void find_pci_gpu(Sensors *sensors, const char *slot) {
    find_file(sensors, SENSOR_CLOCK, slot, "hwmon/hwmon*/freq1_input", 1);
    find_file(sensors, SENSOR_CLOCK, slot, "drm/card*/gt_act_freq_mhz tile0/gt0/freq0/act_freq", 1e6);
    find_file(sensors, SENSOR_MEMORY_CLOCK, slot, "hwmon/hwmon*/freq2_input", 1);
    find_file(sensors, SENSOR_POWER, slot, "hwmon/hwmon*/power1_average hwmon/hwmon*/power1_input", 1e-6);
    find_file(sensors, SENSOR_ENERGY, slot, "hwmon/hwmon*/energy[12]_input", 1e-6);
    find_file(sensors, SENSOR_TEMPERATURE, slot, "hwmon/hwmon*/temp[12]_input", 1e-3);
    sensors->power_mode = sysfs_text(slot, "power_dpm_force_performance_level");
    sensors->reads_throttling = throttling_read(slot, &(unsigned){0});
}

Sensors *sensors_open(const DeviceFacts *device, const char *root) {
    Sensors *sensors = allocate(1, sizeof *sensors);
    sensors->slot = pcie_slot(root, device->pci);
    sensors->board = pcie_board(sensors->slot);
    /* A Jetson Thor's GPU is built in, though it has a PCI address. */
    find_file(sensors, SENSOR_CLOCK, sensors->slot, "gpu-gpc-0/devfreq/*/cur_freq", 1);
    if (device->type == DEVICE_CPU)
        find_cpu(sensors, root);
    else if (sensors->slot && !sensors->files[SENSOR_CLOCK].path)
        find_pci_gpu(sensors, sensors->slot);
    else if (device->type == DEVICE_GPU)
        find_built_in_gpu(sensors, root);
    return sensors;
}

static double above(double value, double least) {
    return value > least ? value : NAN;
}

/* amdgpu's counts of memory errors. */
static double error_count(const char *slot, const char *kind) {
    SCOPED char *path = string_format("%s/ras/umc_err_count", slot), *text = sysfs_field(path, kind);
    return text ? strtod(text, NULL) : NAN;
}

/* hwmon has the limit beside the sensor. A thermal zone slows the device at its passive trip points, of which
 * the lower may only start the control or raise an alert. */
static double slowdown_c(const char *sensor) {
    enum { TRIPS_MAX = 16 };
    if (!sensor)
        return NAN;
    ScopedArena arena = {0};
    int stem = (int)strlen(sensor) - (int)strlen("input");
    if (string_ends_with(sensor, "_input"))
        return sysfs_number_at(arena_format(&arena, "%.*scrit", stem, sensor)) / 1e3;
    const char *zone = arena_format(&arena, "%.*s", (int)(strrchr(sensor, '/') - sensor), sensor);
    double highest = NAN;
    for (int trip = 0; trip < TRIPS_MAX; trip++) {
        const char *type =
            arena_keep(&arena, sysfs_text(zone, arena_format(&arena, "trip_point_%d_type", trip)));
        if (strings_equal(type, "passive"))
            highest = fmax(highest, sysfs_number(zone, arena_format(&arena, "trip_point_%d_temp", trip)));
    }
    return highest / 1e3;
}

/* Intel has limits for the card and for the package, of which 0 is off. Its `cap` is for bursts, and AMD's
 * the only one. */
static void describe_power_limit(const char *slot, DeviceFacts *device) {
    static const char *const files[][2] = {{"hwmon/hwmon*/power1_max", "hwmon/hwmon*/power1_rated_max"},
                                           {"hwmon/hwmon*/power2_max", "hwmon/hwmon*/power2_rated_max"},
                                           {"hwmon/hwmon*/power1_cap", "hwmon/hwmon*/power1_cap_default"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        double microwatts = sysfs_number(slot, files[i][0]);
        if (microwatts > 0) {
            device->power_limit_w = microwatts / 1e6;
            device->default_power_limit_w = above(sysfs_number(slot, files[i][1]), 0) / 1e6;
            return;
        }
    }
}

void sensors_describe(const Sensors *sensors, DeviceFacts *device) {
    for (size_t kind = 0; kind < SENSOR_COUNT; kind++)
        if (sensors->files[kind].path)
            field_set(&device->telemetry, "sysfs");
    field_set(&device->power_mode, sensors->power_mode);
    field_set(&device->governor, sensors->governor);
    device->slowdown_temperature_c = above(slowdown_c(sensors->files[SENSOR_TEMPERATURE].path), 0);
    if (!sensors->slot)
        return;
    if (sensors->reads_throttling)
        device->throttle_known = SWITCH_ON;
    describe_power_limit(sensors->slot, device);
    pcie_describe(sensors->board, device);
    device->numa_node = above(sysfs_number(sensors->slot, "numa_node"), -1);
    device->corrected_errors = error_count(sensors->slot, "ce");
    device->uncorrected_errors = error_count(sensors->slot, "ue");
}

static double read_sensor(const Sensors *sensors, SensorKind kind) {
    return sysfs_number_at(sensors->files[kind].path) * sensors->files[kind].scale;
}

/* Intel's cards count only energy. This is the mean since the last reading, if that was a moment ago. */
static double power_from_energy_w(Sensors *sensors) {
    const double least_seconds = 0.01, most_seconds = 2;
    double now = clock_seconds(), energy_j = read_sensor(sensors, SENSOR_ENERGY);
    double seconds = now - sensors->last_seconds, joules = energy_j - sensors->last_energy_j;
    if (seconds < least_seconds)
        return NAN;
    bool recent = sensors->last_seconds > 0 && seconds <= most_seconds;
    sensors->last_seconds = now;
    sensors->last_energy_j = energy_j;
    return recent ? joules / seconds : NAN;
}

Reading sensors_read(Sensors *sensors) {
    double power_w = known_or(read_sensor(sensors, SENSOR_POWER),
                              read_sensor(sensors, SENSOR_VOLTAGE) * read_sensor(sensors, SENSOR_CURRENT));
    unsigned throttle = read_sensor(sensors, SENSOR_COOLING) > 0 ? THROTTLE_THERMAL : 0;
    if (sensors->reads_throttling)
        (void)throttling_read(sensors->slot, &throttle);
    /* A gated clock reads 0, and the thermal zone of a sleeping Jetson GPU -256 degrees. */
    return (Reading){.clock_hz = above(read_sensor(sensors, SENSOR_CLOCK), 0),
                     .memory_clock_hz = above(read_sensor(sensors, SENSOR_MEMORY_CLOCK), 0),
                     .power_w = above(isnan(power_w) ? power_from_energy_w(sensors) : power_w, 0),
                     .temperature_c = above(read_sensor(sensors, SENSOR_TEMPERATURE), -100),
                     .throttle = throttle};
}

LinkState sensors_link(const Sensors *sensors) {
    return pcie_link(sensors->board);
}

double sensors_energy_j(const Sensors *sensors) {
    return read_sensor(sensors, SENSOR_ENERGY);
}
