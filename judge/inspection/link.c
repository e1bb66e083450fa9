/* A link is sound if it runs as it is wired, and each direction carries what such a link can. How it should
 * be wired, only the slot or a known-good board can tell. */
#include "judge/inspection/inspection.h"
#include <math.h>

/* Of a link's rate. A healthy one reaches 68 to 88%, so one of half the lanes or speed at most 44%. */
#define LINK_SHARE_MIN 0.45
#define ABOVE_LINK 1.05
#define LOPSIDED 3 /* times the other direction, which no wiring explains */
#define OLDEST_USUAL_GENERATION 3

static const char *const FOR_NARROW_LINK =
    "Reseat the board and its riser, and check the slot's lanes and generation in the firmware's settings "
    "(lspci -vv shows the link).";
static const char *const FOR_SLOW_TRANSFERS =
    "Check the link under load with lspci -vv, and run on the CPU socket that the board is attached to.";
static const char *const FOR_UNKNOWN_WIRING =
    "It may be wired so, as in many clouds. Give a known-good board with --baseline, or the link's rate with "
    "--limit link.h2d=RATE,link.d2h=RATE.";

/* One way. The first two generations send 10 bits for each byte. */
static double link_bytes_per_second(double generation, double width) {
    return width * (generation <= 2 ? 250e6 * generation : 8e9 / 8 * 128 / 130 * exp2(generation - 3));
}

static double rate_of(const ObservedRun *run, const char *id) {
    const Observation *row = run_find_id(run, id);
    return has_value(row) && row->is_chosen ? row->estimate.value : NAN;
}

/* The rows themselves are then judged, and say more than the wiring can. */
static bool has_own_reference(const Inspection *inspection, const char *id) {
    const Observation *row = run_find_id(inspection->run, id);
    return !has_value(row) || expectation_for(inspection, row).standard.source;
}

typedef struct {
    double generation, width, capacity; /* of the board's own link */
    double path_capacity;               /* of the slowest link on the way to the root; NaN if unseen */
    double slower, faster;              /* of the two directions */
} Link;

static RunCheck *fail_link(const Inspection *inspection, const Link *link, CheckState state,
                           const char *advice, const char *expected) {
    RunCheck *check = check_fail(inspection, "pcie", state, advice,
                                 "transfers reach %s on a Gen%.0f x%.0f link; expected %s",
                                 quantity(link->slower, "B/s").text, link->generation, link->width, expected);
    check->row = "link.h2d";
    check->scope = state == CHECK_UNKNOWN ? COUNTS_IN_HEALTH : COUNTS_ALWAYS;
    return check;
}

static bool is_narrow(const DeviceFacts *device, const Link *link) {
    return link->width < device->pcie_max_width || link->generation < device->pcie_generation;
}

/* No reference excuses that, but a known-good board whose link may be as narrow. */
static bool is_narrower_than_slot(const Inspection *inspection, const Link *link) {
    return inspection->device->pcie_slot_known == SWITCH_ON && is_narrow(inspection->device, link) &&
           !(rate_of(inspection->known_good, "link.h2d") <= ABOVE_LINK * link->capacity);
}

static void judge_link(const Inspection *inspection, const Link *link) {
    const DeviceFacts *device = inspection->device;
    Arena *arena = &inspection->run->arena;
    const double least = LINK_SHARE_MIN * fmin(link->capacity, link->path_capacity);
    const double stored_rate = rate_of(inspection->stored, "link.h2d");
    const bool knows_slot =
        device->pcie_slot_known == SWITCH_ON || (device->pcie_slot_known != SWITCH_OFF && inspection->stored);
    const bool sees_path =
        device->pcie_slot_known == SWITCH_ON && device->virtualization < VIRTUALIZATION_PASSTHROUGH;
    if (is_narrow(device, link)) {
        fail_link(inspection, link, knows_slot ? CHECK_FAULTY : CHECK_UNKNOWN,
                  knows_slot ? FOR_NARROW_LINK : FOR_UNKNOWN_WIRING,
                  arena_format(arena, "Gen%.0f x%.0f%s", fmax(link->generation, device->pcie_generation),
                               fmax(link->width, device->pcie_max_width),
                               knows_slot ? "" : ", if its slot has that"))
            ->row = NULL; /* it rests on the link's state */
    } else if (link->slower < least) {
        const bool is_sure =
            (sees_path || link->faster > LOPSIDED * link->slower) && !is_virtual_share(device);
        fail_link(inspection, link, is_sure ? state_if_slow(inspection) : CHECK_UNKNOWN,
                  is_sure ? FOR_SLOW_TRANSFERS : FOR_UNKNOWN_WIRING,
                  arena_format(arena, "at least %s each way", quantity(least, "B/s").text));
    } else if (link->generation < OLDEST_USUAL_GENERATION ||
               (link->slower < LINK_SHARE_MIN * stored_rate && !(link->path_capacity < link->capacity))) {
        fail_link(inspection, link, CHECK_UNKNOWN, FOR_UNKNOWN_WIRING, "a faster slot for such a board");
    } else if (link->path_capacity < link->capacity) {
        check_pass(
            inspection, "pcie",
            "Gen%.0f x%.0f, behind a link of Gen%.0f x%.0f; transfers reach %s, %.0f%% of that link's rate",
            link->generation, link->width, device->pcie_path_generation, device->pcie_path_width,
            quantity(link->slower, "B/s").text, 100 * link->slower / link->path_capacity);
    } else {
        check_pass(inspection, "pcie",
                   "Gen%.0f x%.0f; transfers reach %s each way, %.0f%% of the link's rate", link->generation,
                   link->width, quantity(link->slower, "B/s").text, 100 * link->slower / link->capacity);
    }
}

void inspect_link(const Inspection *inspection) {
    const DeviceFacts *device = inspection->device;
    const LinkTest *busy = inspection->record->tests ? &inspection->record->tests->link : NULL;
    if (device->type == DEVICE_CPU || device->unified_memory == SWITCH_ON ||
        (busy && busy->status != STATUS_UNSUPPORTED &&
         !check_test_ran(inspection, "pcie", busy->status, busy->reason, true)))
        return;
    const double up = rate_of(inspection->run, "link.h2d"), down = rate_of(inspection->run, "link.d2h");
    Link link = {.generation = busy && busy->generation > 0 ? busy->generation : device->pcie_generation,
                 .width = busy && busy->width > 0 ? busy->width : device->pcie_width,
                 .path_capacity =
                     link_bytes_per_second(device->pcie_path_generation, device->pcie_path_width),
                 .slower = fmin(up, down),
                 .faster = fmax(up, down)};
    link.capacity = link_bytes_per_second(link.generation, link.width);
    /* An idle link narrows and slows, so its state counts only beside a rate that it can carry. */
    if (link.faster > ABOVE_LINK * link.capacity) {
        link.generation = fmax(link.generation, device->pcie_generation);
        link.width = fmax(link.width, device->pcie_max_width);
        link.capacity = link_bytes_per_second(link.generation, link.width);
    }
    if (isnan(link.capacity) || isnan(link.slower))
        check_leave(inspection, "pcie",
                    isnan(link.capacity) ? "the driver does not describe the link"
                                         : "the link was not measured");
    else if (link.slower > ABOVE_LINK * link.capacity)
        check_pass(inspection, "pcie", "transfers reach %s, more than the link that the driver describes",
                   quantity(link.slower, "B/s").text);
    else if (!has_own_reference(inspection, "link.h2d") || !has_own_reference(inspection, "link.d2h") ||
             is_narrower_than_slot(inspection, &link))
        judge_link(inspection, &link);
}
