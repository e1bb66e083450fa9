#include "bench/telemetry/nvml_api.h"
#include "tests/node/played.h"
#include <sys/stat.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-macro-parentheses, misc-unused-parameters, readability-non-const-parameter)
#define DECLARE(symbol, optional, parameters) NvmlStatus symbol parameters;
NVML_CALLS(DECLARE)
#define SUCCEEDS(symbol, parameters, effect) ANSWER(NvmlStatus, symbol, parameters, effect)

static struct NvmlHandle { char unused; } boards[GPUS_MAX];
static NvmlDevice watched;

#define GPU ((int)(board - boards))

/* Rises by a thousand a second. */
static unsigned rising(bool rises) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return rises ? (unsigned)(now.tv_sec % 1000000 * 1000 + now.tv_nsec / 1000000) : 3;
}

// clang-format off
SUCCEEDS(nvmlInit_v2, (void), )
SUCCEEDS(nvmlShutdown, (void), )
SUCCEEDS(nvmlDeviceGetHandleByUUID, (const char *uuid, NvmlDevice *board),
         *board = &boards[strtoul((char[]){uuid[5], 0}, NULL, 16)])
SUCCEEDS(nvmlSystemGetDriverVersion, (char *text, unsigned room), snprintf(text, room, "580.178.04"))
SUCCEEDS(nvmlDeviceGetVbiosVersion, (NvmlDevice board, char *text, unsigned room), snprintf(text, room, "96.00.99.00.01"))
SUCCEEDS(nvmlDeviceGetSerial, (NvmlDevice board, char *text, unsigned room), snprintf(text, room, "165000000%04d", GPU))
SUCCEEDS(nvmlDeviceGetClockInfo, (NvmlDevice board, NvmlClock clock, unsigned *megahertz),
         *megahertz = clock == NVML_API_CLOCK_MEMORY ? 2619 : 1980)
SUCCEEDS(nvmlDeviceGetTemperature, (NvmlDevice board, NvmlSensor sensor, unsigned *degrees),
         *degrees = plays("hot", GPU) ? 89 : plays("warm", GPU) ? 83 : 55 + 2 * (unsigned)(GPU % 4))
SUCCEEDS(nvmlDeviceGetCurrentClocksEventReasons, (NvmlDevice board, unsigned long long *reasons),
         *reasons = plays("hot", GPU) ? NVML_API_SOFTWARE_THERMAL : 0)
SUCCEEDS(nvmlDeviceGetPowerUsage, (NvmlDevice board, unsigned *milliwatts), *milliwatts = 412000)
SUCCEEDS(nvmlDeviceGetEnforcedPowerLimit, (NvmlDevice board, unsigned *milliwatts), *milliwatts = 700000)
SUCCEEDS(nvmlDeviceGetVirtualizationMode, (NvmlDevice board, NvmlVirtualMode *mode), *mode = 0)
SUCCEEDS(nvmlDeviceGetPcieReplayCounter, (NvmlDevice board, unsigned *count), *count = rising(plays("replays", GPU)))
SUCCEEDS(nvmlDeviceGetNvLinkRemoteDeviceType, (NvmlDevice board, unsigned link, NvmlLinkEnd *type),
         *type = has_switch() ? NVML_API_LINK_TO_SWITCH : 0)
SUCCEEDS(nvmlDeviceGetNvLinkRemotePciInfo_v2, (NvmlDevice board, unsigned link, NvmlPci *pci),
         *pci = (NvmlPci){.bus = FIRST_BUS + (unsigned)(GPU ^ 1)})
SUCCEEDS(nvmlDeviceGetNvLinkErrorCounter, (NvmlDevice board, unsigned link, NvmlLinkCounter counter, unsigned long long *count),
         *count = rising(plays("link-errors", GPU) && link == 2 && counter == NVML_API_LINK_REPLAYS))
SUCCEEDS(nvmlDeviceGetFieldValues, (NvmlDevice board, int count, NvmlField *field),
         field->value = rising(plays("link-recoveries", GPU) && field->link == 2 && field->id == NVML_API_FIELD_LINK_RECOVERIES))
SUCCEEDS(nvmlEventSetCreate, (NvmlEvents *events), *events = NULL)
SUCCEEDS(nvmlDeviceRegisterEvents, (NvmlDevice board, unsigned long long types, NvmlEvents events), watched = board)
// clang-format on

NvmlStatus nvmlDeviceGetNvLinkState(NvmlDevice board, unsigned link, NvmlSwitch *state) {
    *state = !plays("dead-links", GPU) && !(plays("dead-link", GPU) && link == 5);
    if (plays("fading-link", GPU) && link == 17 && mkdir("asked-of-link", 0700) != 0)
        return NOT_SUPPORTED;
    return link < 18 && !fault_is("PLAYED_WIRING", "none") ? NVML_API_SUCCESS : NOT_SUPPORTED;
}

NvmlStatus nvmlEventSetWait_v2(NvmlEvents events, NvmlEvent *event, unsigned milliseconds) {
    static bool was_told;
    if (was_told || !plays("xid", (int)(watched - boards))) {
        usleep(milliseconds * 1000);
        return NVML_API_TIMEOUT;
    }
    was_told = true;
    *event = (NvmlEvent){watched, NVML_API_XID_EVENTS, .data = fault_number("PLAYED_XID", 74)};
    return NVML_API_SUCCESS;
}
// NOLINTEND(bugprone-macro-parentheses, misc-unused-parameters, readability-non-const-parameter)
