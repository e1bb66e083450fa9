#include "import/readers.h"

#include "base/memory.h"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NVPROF_NAME_COLUMNS 15 /* its text cuts a device's name off here */

/* Some tools give only part of a name. But an A10 is not an A100. */
static bool is_part_of(const char *part, const char *whole) {
    const char *at = strcasestr(whole, part);
    return at && (!isdigit((unsigned char)at[strlen(part)]) || strlen(part) == NVPROF_NAME_COLUMNS);
}

static bool names_agree(const char *one, const char *other) {
    return is_part_of(one, other) || is_part_of(other, one);
}

void chip_set_name(ProfiledChip *chip, const char *name) {
    char bare[sizeof chip->name] = "";
    if (!*name || strlen(name) >= sizeof bare)
        return;
    const char *ordinal = strstr(name, " (");
    (void)snprintf(bare, sizeof bare, "%.*s", (int)(ordinal ? (size_t)(ordinal - name) : strlen(name)), name);
    if (!chip->name[0])
        memcpy(chip->name, bare, sizeof bare);
    else if (!names_agree(chip->name, bare))
        memcpy(chip->second_name, bare, sizeof bare);
}

/* Typed and imported roofs have no back end, and their name is not a driver's. */
static bool is_other(const ProfiledChip *chip, const DeviceFacts *device) {
    SCOPED char *measured = device_model(device);
    SCOPED char *profiled = device_model(&(DeviceFacts){.name = (char *)chip->name});
    const bool is_cpu = device->type == DEVICE_CPU;
    if ((is_cpu && !chip->name[0]) || (device->vendor && vendor_of(device->vendor) != chip->vendor))
        return true;
    if (chip->name[0] && (device->backend || is_cpu) && !names_agree(measured, profiled))
        return true;
    if (chip->capability && device->architecture && string_starts_with(device->architecture, "sm_") &&
        strtol(device->architecture + 3, NULL, 10) != chip->capability)
        return true;
    return chip->compute_units > 0 && device->compute_units > 0 &&
           chip->compute_units != device->compute_units;
}

bool chip_warn_if_other(const ProfiledChip *chip, Record *record) {
    if (chip->second_name[0])
        record_warn(record,
                    "kernels ran on different chips (%s and %s), but all are placed under one set of roofs; "
                    "profile each chip alone",
                    chip->name, chip->second_name);
    if (!chip->vendor)
        return false;
    if (!is_other(chip, &record->device)) {
        if (!chip->name[0] && !chip->capability && !(chip->compute_units > 0) && record->device.backend)
            record_warn(record,
                        "the profile does not name its device, so it is taken to be the one measured");
        return false;
    }
    ScopedText text = {0};
    text_printf(&text, chip->name[0] ? "%s" : "a chip by %s",
                chip->name[0] ? chip->name : vendor_name(chip->vendor));
    if (chip->capability)
        text_printf(&text, " (sm_%d)", chip->capability);
    if (chip->compute_units > 0)
        text_printf(&text, " with %.0f compute units", chip->compute_units);
    record_warn(
        record,
        "the profile is from %s, but the roofs are those of %s; measure the profiled device with rafter run",
        text.data, record->device.name);
    return true;
}
