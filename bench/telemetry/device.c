/* NVML is asked first, and sysfs fills the gaps: Jetson's NVML answers few questions. */
#include "base/memory.h"
#include "bench/telemetry/sources.h"
#include "record/node.h"

Telemetry *telemetry_open(const DeviceFacts *device, const char *sysfs_root) {
    Telemetry *telemetry = allocate(1, sizeof *telemetry);
    telemetry->nvml = nvml_open(device);
    telemetry->sensors = sensors_open(device, sysfs_root);
    return telemetry;
}

void telemetry_describe(Telemetry *telemetry, DeviceFacts *device) {
    sensors_describe(telemetry->sensors, device);
    if (telemetry->nvml->is_open)
        nvml_describe(telemetry->nvml, device);
    if (device->telemetry && device->throttle_known != SWITCH_ON)
        device->throttle_known = SWITCH_OFF;
    if (!isnan(device->pcie_max_width) && device->pcie_slot_known != SWITCH_ON)
        device->pcie_slot_known = SWITCH_OFF;
}

Reading telemetry_read(Telemetry *telemetry) {
    Reading sysfs = sensors_read(telemetry->sensors), nvml = nvml_read(telemetry->nvml);
    return (Reading){.clock_hz = known_or(nvml.clock_hz, sysfs.clock_hz),
                     .memory_clock_hz = known_or(nvml.memory_clock_hz, sysfs.memory_clock_hz),
                     .power_w = known_or(nvml.power_w, sysfs.power_w),
                     .temperature_c = known_or(nvml.temperature_c, sysfs.temperature_c),
                     .throttle = nvml.throttle | sysfs.throttle};
}

LinkState telemetry_link(Telemetry *telemetry) {
    return telemetry->nvml->is_open ? nvml_link(telemetry->nvml) : sensors_link(telemetry->sensors);
}

double telemetry_energy_j(Telemetry *telemetry) {
    return known_or(nvml_energy_j(telemetry->nvml), sensors_energy_j(telemetry->sensors));
}

char *telemetry_path(const DeviceFacts *one, const DeviceFacts *other, const char *sysfs_root) {
    if (strings_equal(one->pci, other->pci) || strings_equal(one->uuid, other->uuid) ||
        (one->type == DEVICE_CPU && other->type == DEVICE_CPU))
        return string_copy(PATH_SAME_DEVICE);
    if (nvlinks_to(one, other->pci))
        return string_format(PATH_NVLINK " x%zu", nvlinks_to(one, other->pci));
    if (nvlinks_to(one, NVLINK_TO_SWITCH) && nvlinks_to(other, NVLINK_TO_SWITCH))
        return string_copy(PATH_NVSWITCH);
    return string_copy(pcie_path_between(sysfs_root, one, other));
}
