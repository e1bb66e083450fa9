#include "base/library.h"
#include "base/memory.h"
#include "bench/telemetry/sources.h"
#include "record/node.h"
#include "record/vendor.h"
#include <string.h>
#include <unistd.h>

enum { CLOCK_CHANGE_MICROSECONDS = 20000, EVENT_WAIT_MILLISECONDS = 1000 };

#define SYMBOL(symbol, optional, parameters) {#symbol, offsetof(NvmlApi, symbol), (optional)},
static const LibrarySymbol symbols[] = {NVML_CALLS(SYMBOL)};

/* Whether the library has the call, and it succeeds. */
#define SUCCEEDS(nvml, call, ...) ((nvml)->api.call && (nvml)->api.call(__VA_ARGS__) == NVML_API_SUCCESS)

/* What a call of the commonest kind gives, or NaN. None of them can rightly give 0. */
static double ask(const Nvml *nvml, NvmlStatus (*call)(NvmlDevice, unsigned *)) {
    unsigned value = 0;
    return call && call(nvml->device, &value) == NVML_API_SUCCESS && value ? (double)value : NAN;
}

static bool find_by_uuid(const Nvml *nvml, const char *kind, const char *uuid, NvmlDevice *found) {
    if (!uuid)
        return false;
    SCOPED char *spelled = string_format("%s-%s", kind, uuid + (strncmp(uuid, "GPU-", 4) == 0 ? 4 : 0));
    return SUCCEEDS(nvml, nvmlDeviceGetHandleByUUID, spelled, found);
}

/* NVML's own numbering ignores CUDA_VISIBLE_DEVICES, so an ordinal would find another board. */
static bool find_device(Nvml *nvml, const DeviceFacts *device) {
    bool whole = find_by_uuid(nvml, "GPU", device->uuid, &nvml->device);
    /* A MIG instance has a UUID of its own, and the sensors of the board at its address. */
    if (!whole &&
        !(device->pci && SUCCEEDS(nvml, nvmlDeviceGetHandleByPciBusId_v2, device->pci, &nvml->device)))
        return false;
    if (whole || !find_by_uuid(nvml, "MIG", device->uuid, &nvml->instance))
        nvml->instance = nvml->device;
    return true;
}

const Nvml *nvml_open(const DeviceFacts *device) {
    static const Nvml absent;
    static const char *const names[] = {"libnvidia-ml.so.1", NULL};
    Nvml *nvml = allocate(1, sizeof *nvml);
    Error ignored;
    if ((device->vendor && vendor_of(device->vendor) != VENDOR_NVIDIA) || (!device->uuid && !device->pci) ||
        !library_open(names, symbols, COUNT_OF(symbols), &nvml->api, &ignored) ||
        nvml->api.nvmlInit_v2() != NVML_API_SUCCESS)
        return &absent;
    nvml->rated_hz = device->max_clock_hz;
    nvml->is_open = find_device(nvml, device);
    return nvml->is_open ? nvml : &absent;
}

/* Before Ampere, a driver retires pages. Given no room for their addresses, it only counts them. */
static double retired_pages(const Nvml *nvml, NvmlCause cause) {
    unsigned count = 0;
    unsigned long long no_room;
    if (!nvml->api.nvmlDeviceGetRetiredPages)
        return NAN;
    NvmlStatus status = nvml->api.nvmlDeviceGetRetiredPages(nvml->device, cause, &count, &no_room);
    return status == NVML_API_SUCCESS || status == NVML_API_INSUFFICIENT_SIZE ? (double)count : NAN;
}

static void describe_errors(const Nvml *nvml, DeviceFacts *device) {
    unsigned long long count;
    if (SUCCEEDS(nvml, nvmlDeviceGetTotalEccErrors, nvml->device, NVML_API_CORRECTED, NVML_API_SINCE_LOADING,
                 &count))
        device->corrected_errors = (double)count;
    if (SUCCEEDS(nvml, nvmlDeviceGetTotalEccErrors, nvml->device, NVML_API_UNCORRECTED,
                 NVML_API_SINCE_LOADING, &count))
        device->uncorrected_errors = (double)count;
    unsigned corrected, uncorrected, pending, failed;
    if (SUCCEEDS(nvml, nvmlDeviceGetRemappedRows, nvml->device, &corrected, &uncorrected, &pending,
                 &failed)) {
        device->retired_rows = (double)corrected + uncorrected;
        device->retirement_pending = switch_of(pending);
        device->retirement_failed = switch_of(failed);
    } else if (SUCCEEDS(nvml, nvmlDeviceGetRetiredPagesPendingStatus, nvml->device, &pending)) {
        device->retired_rows = retired_pages(nvml, NVML_API_RETIRED_FOR_CORRECTED) +
                               retired_pages(nvml, NVML_API_RETIRED_FOR_UNCORRECTED);
        device->retirement_pending = switch_of(pending == NVML_API_ENABLED);
    }
}

/* The caller frees it. */
static char *far_end(const Nvml *nvml, unsigned link) {
    NvmlLinkEnd type;
    NvmlPci pci;
    if (SUCCEEDS(nvml, nvmlDeviceGetNvLinkRemoteDeviceType, nvml->device, link, &type) &&
        type == NVML_API_LINK_TO_SWITCH)
        return string_copy(NVLINK_TO_SWITCH);
    return SUCCEEDS(nvml, nvmlDeviceGetNvLinkRemotePciInfo_v2, nvml->device, link, &pci)
               ? string_format("%04x:%02x:%02x.0", pci.domain & 0xffff, pci.bus, pci.device)
               : string_copy(NVLINK_UP);
}

static void add_link_errors(const Nvml *nvml, unsigned link, NvmlLinkCounter counter, double *sum) {
    unsigned long long count;
    if (SUCCEEDS(nvml, nvmlDeviceGetNvLinkErrorCounter, nvml->device, link, counter, &count))
        *sum = known_or(*sum, 0) + (double)count;
}

/* NVLink 5 has its counts as fields alone. */
static void add_link_field(const Nvml *nvml, unsigned link, unsigned id, double *sum) {
    NvmlField field = {.id = id, .link = link};
    if (SUCCEEDS(nvml, nvmlDeviceGetFieldValues, nvml->device, 1, &field) && field.status == NVML_API_SUCCESS)
        *sum = known_or(*sum, 0) + (double)field.value;
}

static void describe_links(const Nvml *nvml, DeviceFacts *device) {
    unsigned replays, state;
    if (SUCCEEDS(nvml, nvmlDeviceGetPcieReplayCounter, nvml->device, &replays))
        device->pcie_replays = replays;
    for (unsigned link = 0; link < NVML_API_LINKS_MAX; link++) {
        if (!SUCCEEDS(nvml, nvmlDeviceGetNvLinkState, nvml->device, link, &state))
            continue;
        /* A link's place in the list is its number, even after one that the driver would not tell of. */
        while (device->nvlink_count <= link) {
            bool is_up = device->nvlink_count == link && state == NVML_API_ENABLED;
            *APPEND(device->nvlinks, device->nvlink_count) =
                is_up ? far_end(nvml, link) : string_copy(NVLINK_DOWN);
        }
        add_link_errors(nvml, link, NVML_API_LINK_REPLAYS, &device->nvlink_errors);
        add_link_errors(nvml, link, NVML_API_LINK_RECOVERIES, &device->nvlink_errors);
        add_link_errors(nvml, link, NVML_API_LINK_FLIT_CRC, &device->nvlink_crc_errors);
        add_link_errors(nvml, link, NVML_API_LINK_DATA_CRC, &device->nvlink_crc_errors);
        add_link_field(nvml, link, NVML_API_FIELD_LINK_RECOVERIES, &device->nvlink_errors);
        add_link_field(nvml, link, NVML_API_FIELD_LINK_BAD_PACKETS, &device->nvlink_crc_errors);
    }
}

void telemetry_watch_xids(Telemetry *telemetry, volatile XidLog *log) {
    const Nvml *nvml = telemetry->nvml;
    NvmlEvents events;
    if (!nvml->api.nvmlEventSetWait_v2 || !SUCCEEDS(nvml, nvmlEventSetCreate, &events) ||
        !SUCCEEDS(nvml, nvmlDeviceRegisterEvents, nvml->device, NVML_API_XID_EVENTS, events))
        return;
    log->is_watching = true;
    for (NvmlStatus status = NVML_API_SUCCESS; status == NVML_API_SUCCESS || status == NVML_API_TIMEOUT;) {
        NvmlEvent event = {0};
        status = nvml->api.nvmlEventSetWait_v2(events, &event, EVENT_WAIT_MILLISECONDS);
        if (status == NVML_API_SUCCESS && event.type == NVML_API_XID_EVENTS)
            log->seen[event.data < XID_UNKNOWN ? event.data : XID_UNKNOWN] = true;
    }
    log->is_watching = false;
}

static bool read_reasons(const Nvml *nvml, unsigned long long *reasons) {
    return SUCCEEDS(nvml, nvmlDeviceGetCurrentClocksEventReasons, nvml->device, reasons) ||
           SUCCEEDS(nvml, nvmlDeviceGetCurrentClocksThrottleReasons, nvml->device, reasons);
}

/* Since Ada a board's limits may be given as margins of a few degrees, which are no temperatures. */
static double threshold_c(const Nvml *nvml, NvmlThreshold which) {
    unsigned degrees = 0;
    bool known = SUCCEEDS(nvml, nvmlDeviceGetTemperatureThreshold, nvml->device, which, &degrees);
    return known && degrees >= 40 && degrees <= 150 ? (double)degrees : NAN;
}

void nvml_describe(const Nvml *nvml, DeviceFacts *device) {
    const NvmlApi *api = &nvml->api;
    char version[NVML_API_VERSION_BYTES + 1] = "";
    unsigned value, pending;
    field_set(&device->telemetry, "nvml");
    /* CUDA itself reports only the version of its API, which many drivers share. */
    if (SUCCEEDS(nvml, nvmlSystemGetDriverVersion, version, NVML_API_VERSION_BYTES) && *version)
        field_set(&device->driver, version);
    if (SUCCEEDS(nvml, nvmlDeviceGetVbiosVersion, nvml->device, version, NVML_API_VERSION_BYTES))
        field_set(&device->vbios, version);
    if (SUCCEEDS(nvml, nvmlDeviceGetSerial, nvml->device, version, NVML_API_VERSION_BYTES))
        field_set(&device->serial, version);
    device->power_limit_w =
        known_or(ask(nvml, api->nvmlDeviceGetEnforcedPowerLimit) / 1e3, device->power_limit_w);
    device->default_power_limit_w = ask(nvml, api->nvmlDeviceGetPowerManagementDefaultLimit) / 1e3;
    if (SUCCEEDS(nvml, nvmlDeviceGetEccMode, nvml->device, &value, &pending))
        device->ecc = switch_of(value == NVML_API_ENABLED);
    if (SUCCEEDS(nvml, nvmlDeviceGetMigMode, nvml->device, &value, &pending))
        device->mig = switch_of(value == NVML_API_ENABLED);
    /* An idle link drops to the first generation, so the best that slot and board share is recorded. */
    device->pcie_generation =
        known_or(ask(nvml, api->nvmlDeviceGetMaxPcieLinkGeneration), device->pcie_generation);
    device->pcie_width = known_or(nvml_link(nvml).width, device->pcie_width);
    /* NVML gives the board's lanes. Where sysfs has told of a narrower slot, that is the most. */
    device->pcie_max_width = fmin(device->pcie_max_width, ask(nvml, api->nvmlDeviceGetMaxPcieLinkWidth));
    /* The other modes are those of a host, which has the board itself. */
    if (SUCCEEDS(nvml, nvmlDeviceGetVirtualizationMode, nvml->device, &value))
        device->virtualization = value == NVML_API_VGPU          ? VIRTUALIZATION_VGPU
                                 : value == NVML_API_PASSTHROUGH ? VIRTUALIZATION_PASSTHROUGH
                                                                 : VIRTUALIZATION_NONE;
    if (read_reasons(nvml, &(unsigned long long){0}))
        device->throttle_known = SWITCH_ON;
    /* The driver slows the board at the first, and the hardware at the second. */
    double slowdown_c =
        fmin(threshold_c(nvml, NVML_API_MAX_TEMPERATURE), threshold_c(nvml, NVML_API_SLOWDOWN_TEMPERATURE));
    device->slowdown_temperature_c = known_or(slowdown_c, device->slowdown_temperature_c);
    describe_errors(nvml, device);
    describe_links(nvml, device);
}

LinkState nvml_link(const Nvml *nvml) {
    return (LinkState){ask(nvml, nvml->api.nvmlDeviceGetCurrPcieLinkGeneration),
                       ask(nvml, nvml->api.nvmlDeviceGetCurrPcieLinkWidth)};
}

/* The flag also shows while the clock changes. A real slowdown lasts, or comes with its cause. */
static bool hardware_slows_it(const Nvml *nvml, unsigned long long reasons, bool at_full_clock) {
    if (reasons & (NVML_API_HARDWARE_THERMAL | NVML_API_POWER_BRAKE))
        return true;
    if (at_full_clock || !(reasons & NVML_API_HARDWARE_SLOWDOWN))
        return false;
    usleep(CLOCK_CHANGE_MICROSECONDS);
    return read_reasons(nvml, &reasons) && reasons & NVML_API_HARDWARE_SLOWDOWN;
}

static unsigned read_throttle(const Nvml *nvml, double clock_hz) {
    unsigned long long reasons;
    if (!read_reasons(nvml, &reasons))
        return 0;
    bool at_full_clock = clock_hz >= FULL_CLOCK_SHARE * nvml->rated_hz;
    unsigned throttle = 0;
    if (reasons & (NVML_API_POWER_CAP | NVML_API_POWER_BRAKE))
        throttle |= THROTTLE_POWER;
    if (reasons & (NVML_API_SOFTWARE_THERMAL | NVML_API_HARDWARE_THERMAL))
        throttle |= THROTTLE_THERMAL;
    if (hardware_slows_it(nvml, reasons, at_full_clock))
        throttle |= THROTTLE_HARDWARE;
    if (reasons & (NVML_API_APPLICATION_CLOCKS | NVML_API_DISPLAY_CLOCKS | NVML_API_SYNC_BOOST))
        throttle |= THROTTLE_CLOCK_SETTING;
    /* These policies also set the top of a sound board's boost, where they cost nothing. */
    if (reasons & (NVML_API_BOARD_LIMIT | NVML_API_RELIABILITY) && !at_full_clock)
        throttle |= THROTTLE_CLOCK_SETTING;
    return throttle;
}

static double read_clock_hz(const Nvml *nvml, NvmlClock clock) {
    unsigned megahertz;
    bool known = SUCCEEDS(nvml, nvmlDeviceGetClockInfo, nvml->device, clock, &megahertz) && megahertz;
    return known ? megahertz * 1e6 : NAN;
}

Reading nvml_read(const Nvml *nvml) {
    Reading reading = {read_clock_hz(nvml, NVML_API_CLOCK_SM), read_clock_hz(nvml, NVML_API_CLOCK_MEMORY),
                       ask(nvml, nvml->api.nvmlDeviceGetPowerUsage) / 1e3, NAN, 0};
    reading.throttle = read_throttle(nvml, reading.clock_hz);
    unsigned degrees;
    if (SUCCEEDS(nvml, nvmlDeviceGetTemperature, nvml->device, NVML_API_SENSOR_GPU, &degrees))
        reading.temperature_c = degrees;
    return reading;
}

double nvml_energy_j(const Nvml *nvml) {
    unsigned long long millijoules;
    bool known = SUCCEEDS(nvml, nvmlDeviceGetTotalEnergyConsumption, nvml->device, &millijoules);
    return known ? (double)millijoules / 1e3 : NAN;
}
