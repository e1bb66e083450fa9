/* The few NVML calls that Rafter makes, declared here so that no build needs NVIDIA's header.
 * tests/telemetry/nvml_header.c holds them against the real one. */
#pragma once

/* That test defines these as NVML's own types. */
#ifndef NVML_API_TYPES_GIVEN
typedef unsigned NvmlStatus, NvmlClock, NvmlSensor, NvmlSwitch, NvmlErrorType, NvmlCounter, NvmlCause;
typedef unsigned NvmlThreshold, NvmlVirtualMode, NvmlLinkCounter, NvmlLinkEnd;
typedef struct NvmlHandle *NvmlDevice;
typedef struct NvmlProcessEntry NvmlProcess;
typedef struct NvmlUsageEntry NvmlUsage;
typedef struct NvmlPciEntry NvmlPci;
typedef struct NvmlEventEntry NvmlEvent;
typedef struct NvmlFieldEntry NvmlField;
typedef struct NvmlEventQueue *NvmlEvents;
#endif

struct NvmlProcessEntry {
    unsigned pid;
    unsigned long long memory_bytes;
    unsigned gpu_instance, compute_instance;
};

struct NvmlUsageEntry {
    unsigned pid;
    unsigned long long microseconds; /* since 1970 */
    unsigned core_percent, memory_percent, encoder_percent, decoder_percent;
};

struct NvmlPciEntry {
    char short_address[16];
    unsigned domain, bus, device, ids[2];
    char address[32];
};

struct NvmlEventEntry {
    NvmlDevice device;
    unsigned long long type, data;
    unsigned gpu_instance, compute_instance;
};

struct NvmlFieldEntry {
    unsigned id, link;
    long long microseconds[2];
    unsigned type, status;
    unsigned long long value; /* a narrower count lies in its low bytes */
};

enum {
    NVML_API_SUCCESS = 0,
    NVML_API_NOT_FOUND = 6,
    NVML_API_INSUFFICIENT_SIZE = 7,
    NVML_API_TIMEOUT = 10,
    NVML_API_CLOCK_SM = 1,
    NVML_API_CLOCK_MEMORY = 2,
    NVML_API_SENSOR_GPU = 0,
    NVML_API_ENABLED = 1,
    NVML_API_CORRECTED = 0,
    NVML_API_UNCORRECTED = 1,
    NVML_API_SINCE_LOADING = 0,
    NVML_API_RETIRED_FOR_CORRECTED = 0,
    NVML_API_RETIRED_FOR_UNCORRECTED = 1,
    NVML_API_SLOWDOWN_TEMPERATURE = 1,
    NVML_API_MAX_TEMPERATURE = 3,
    NVML_API_PASSTHROUGH = 1,
    NVML_API_VGPU = 2,
    NVML_API_VERSION_BYTES = 80,
    NVML_API_LINKS_MAX = 36,
    NVML_API_LINK_REPLAYS = 0,
    NVML_API_LINK_RECOVERIES = 1,
    NVML_API_LINK_FLIT_CRC = 2,
    NVML_API_LINK_DATA_CRC = 3,
    NVML_API_FIELD_LINK_BAD_PACKETS = 208,
    NVML_API_FIELD_LINK_RECOVERIES = 215,
    NVML_API_LINK_TO_SWITCH = 2,
    NVML_API_XID_EVENTS = 8,
};

/* Why the clock is held down. */
enum {
    NVML_API_APPLICATION_CLOCKS = 0x2, /* only older drivers report it */
    NVML_API_POWER_CAP = 0x4,
    NVML_API_HARDWARE_SLOWDOWN = 0x8,
    NVML_API_SYNC_BOOST = 0x10,
    NVML_API_SOFTWARE_THERMAL = 0x20,
    NVML_API_HARDWARE_THERMAL = 0x40,
    NVML_API_POWER_BRAKE = 0x80,
    NVML_API_DISPLAY_CLOCKS = 0x100,
    NVML_API_BOARD_LIMIT = 0x200,
    NVML_API_RELIABILITY = 0x400,
};

/* CALL(symbol, is optional, parameters). Jetson's NVML and older drivers lack many of them. */
#define NVML_CALLS(CALL)                                                                                     \
    CALL(nvmlInit_v2, false, (void))                                                                         \
    CALL(nvmlDeviceGetHandleByUUID, false, (const char *, NvmlDevice *))                                     \
    CALL(nvmlDeviceGetHandleByPciBusId_v2, true, (const char *, NvmlDevice *))                               \
    CALL(nvmlSystemGetDriverVersion, true, (char *, unsigned))                                               \
    CALL(nvmlDeviceGetClockInfo, true, (NvmlDevice, NvmlClock, unsigned *))                                  \
    CALL(nvmlDeviceGetTemperature, true, (NvmlDevice, NvmlSensor, unsigned *))                               \
    CALL(nvmlDeviceGetPowerUsage, true, (NvmlDevice, unsigned *))                                            \
    CALL(nvmlDeviceGetEnforcedPowerLimit, true, (NvmlDevice, unsigned *))                                    \
    CALL(nvmlDeviceGetTotalEnergyConsumption, true, (NvmlDevice, unsigned long long *))                      \
    CALL(nvmlDeviceGetCurrentClocksEventReasons, true, (NvmlDevice, unsigned long long *))                   \
    CALL(nvmlDeviceGetCurrentClocksThrottleReasons, true, (NvmlDevice, unsigned long long *))                \
    CALL(nvmlDeviceGetEccMode, true, (NvmlDevice, NvmlSwitch *, NvmlSwitch *))                               \
    CALL(nvmlDeviceGetMigMode, true, (NvmlDevice, unsigned *, unsigned *))                                   \
    CALL(nvmlDeviceGetMaxPcieLinkGeneration, true, (NvmlDevice, unsigned *))                                 \
    CALL(nvmlDeviceGetCurrPcieLinkWidth, true, (NvmlDevice, unsigned *))                                     \
    CALL(nvmlDeviceGetCurrPcieLinkGeneration, true, (NvmlDevice, unsigned *))                                \
    CALL(nvmlDeviceGetMaxPcieLinkWidth, true, (NvmlDevice, unsigned *))                                      \
    CALL(nvmlDeviceGetPowerManagementDefaultLimit, true, (NvmlDevice, unsigned *))                           \
    CALL(nvmlDeviceGetTotalEccErrors, true, (NvmlDevice, NvmlErrorType, NvmlCounter, unsigned long long *))  \
    CALL(nvmlDeviceGetRemappedRows, true, (NvmlDevice, unsigned *, unsigned *, unsigned *, unsigned *))      \
    CALL(nvmlDeviceGetRetiredPages, true, (NvmlDevice, NvmlCause, unsigned *, unsigned long long *))         \
    CALL(nvmlDeviceGetRetiredPagesPendingStatus, true, (NvmlDevice, NvmlSwitch *))                           \
    CALL(nvmlDeviceGetTemperatureThreshold, true, (NvmlDevice, NvmlThreshold, unsigned *))                   \
    CALL(nvmlDeviceGetVirtualizationMode, true, (NvmlDevice, NvmlVirtualMode *))                             \
    CALL(nvmlDeviceGetSerial, true, (NvmlDevice, char *, unsigned))                                          \
    CALL(nvmlDeviceGetVbiosVersion, true, (NvmlDevice, char *, unsigned))                                    \
    CALL(nvmlDeviceGetPcieReplayCounter, true, (NvmlDevice, unsigned *))                                     \
    CALL(nvmlDeviceGetNvLinkState, true, (NvmlDevice, unsigned, NvmlSwitch *))                               \
    CALL(nvmlDeviceGetNvLinkRemoteDeviceType, true, (NvmlDevice, unsigned, NvmlLinkEnd *))                   \
    CALL(nvmlDeviceGetNvLinkRemotePciInfo_v2, true, (NvmlDevice, unsigned, NvmlPci *))                       \
    CALL(nvmlDeviceGetNvLinkErrorCounter, true,                                                              \
         (NvmlDevice, unsigned, NvmlLinkCounter, unsigned long long *))                                      \
    CALL(nvmlDeviceGetFieldValues, true, (NvmlDevice, int, NvmlField *))                                     \
    CALL(nvmlEventSetCreate, true, (NvmlEvents *))                                                           \
    CALL(nvmlDeviceRegisterEvents, true, (NvmlDevice, unsigned long long, NvmlEvents))                       \
    CALL(nvmlEventSetWait_v2, true, (NvmlEvents, NvmlEvent *, unsigned))                                     \
    CALL(nvmlDeviceGetProcessUtilization, true, (NvmlDevice, NvmlUsage *, unsigned *, unsigned long long))   \
    CALL(nvmlDeviceGetGraphicsRunningProcesses_v3, true, (NvmlDevice, unsigned *, NvmlProcess *))            \
    CALL(nvmlDeviceGetGraphicsRunningProcesses_v2, true, (NvmlDevice, unsigned *, NvmlProcess *))            \
    CALL(nvmlDeviceGetComputeRunningProcesses_v3, true, (NvmlDevice, unsigned *, NvmlProcess *))             \
    CALL(nvmlDeviceGetComputeRunningProcesses_v2, true, (NvmlDevice, unsigned *, NvmlProcess *))

// NOLINTNEXTLINE(bugprone-macro-parentheses): its arguments are parts of a declaration
#define NVML_API_MEMBER(symbol, optional, parameters) NvmlStatus(*symbol) parameters;

typedef struct {
    NVML_CALLS(NVML_API_MEMBER)
} NvmlApi;
