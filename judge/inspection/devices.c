/* What kind of device a run is of, and the stored board of its model. */
#include "base/memory.h"
#include "judge/inspection/inspection.h"
#include "record/record_io.h"
#include <math.h>
#include <pthread.h>
#include <string.h>

#define USUAL_SLOWDOWN_C 105

/* Parsed once and kept, since a fleet asks for each of its results. */
static Map stored_boards;

static void parse_stored_boards(void) {
    static const Criteria all = {0};
    ScopedText list = {0};
    record_list_boards(&list, ",");
    SCOPED char **names = list_split(text_string(&list), ',', NULL);
    for (char **name = names; *name; name++) {
        const char *text = stored_board_text(*name);
        Error ignored;
        Record *board =
            record_keep(&stored_boards.arena, text ? record_parse(text, strlen(text), &ignored) : NULL);
        if (!board)
            continue;
        SCOPED char *key = kind_of_device(&board->device);
        *(ObservedRun **)map_obtain_named(&stored_boards, key, sizeof(ObservedRun *)) =
            run_new(&stored_boards.arena, board, &all);
    }
}

/* A CPU's name does not tell its memory or how many cores a user has, nor a MIG slice's its share. */
const ObservedRun *stored_board_of(const DeviceFacts *device) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (device->type != DEVICE_GPU || device->mig == SWITCH_ON || is_virtual_share(device))
        return NULL;
    pthread_once(&once, parse_stored_boards);
    SCOPED char *key = kind_of_device(device);
    ObservedRun *const *run = map_get_named(&stored_boards, key);
    return run ? *run : NULL;
}

bool is_built_in(const DeviceFacts *device) {
    return device->type == DEVICE_GPU && device->unified_memory == SWITCH_ON;
}

bool is_governed_by_heat(const DeviceFacts *device) {
    return strcasestr(device->name, "laptop") || strcasestr(device->name, "mobile") ||
           strcasestr(device->name, "max-q") || is_built_in(device) || device->type == DEVICE_CPU;
}

/* Where the driver was not asked, the profile in the name tells: "NVIDIA A10-4Q", "GRID A100D-40C". */
bool is_virtual_share(const DeviceFacts *device) {
    return device->virtualization == VIRTUALIZATION_VGPU ||
           (device->virtualization == VIRTUALIZATION_UNKNOWN &&
            id_matches("GRID *,NVIDIA *-[0-9]*[0-9][ABCQ],NVIDIA *-[0-9][ABCQ],!*GB", device->name));
}

bool is_same_model(const DeviceFacts *a, const DeviceFacts *b) {
    SCOPED char *one = kind_of_device(a);
    SCOPED char *other = kind_of_device(b);
    return strings_equal(one, other) && !strings_differ(a->power_mode, b->power_mode);
}

bool is_slowed_by_heat(const DeviceFacts *device, unsigned throttle, double temperature_c) {
    return (throttle & (THROTTLE_THERMAL | THROTTLE_HARDWARE)) ||
           temperature_c >=
               (isnan(device->slowdown_temperature_c) ? USUAL_SLOWDOWN_C : device->slowdown_temperature_c);
}
