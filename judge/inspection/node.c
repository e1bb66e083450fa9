#include "record/node.h"
#include "base/memory.h"
#include "judge/inspection/inspection.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Over the others' median. Boards in the back row of an air-cooled server are up to about 15 °C warmer. */
#define HOTTER_C 20
#define SAME_CLOCK 1.01

/* A card in a slot has no NVLink up unless it is bridged. These have no slot. */
#define BASEBOARD_MODELS "*-SXM*,* H100 *HBM*,* H200,* H800,* H20,* H20-*,* B200,* B300*,* GB200,* GB300"

static bool is_like_neighbour(const ObservedRun *run, const ObservedRun *other) {
    const Neighbour *neighbour = neighbour_of_record(run->record, other->record);
    return neighbour && !strings_equal(neighbour->path, PATH_SAME_DEVICE) &&
           is_same_model(&run->record->device, &other->record->device);
}

/* Cards of one name may be sold at several clocks, and ECC costs some kinds of memory a part of their rate.
 */
static bool is_rated_higher(const Observation *other, const DeviceFacts *device) {
    const DeviceFacts *facts = &other->run->record->device;
    return facts->max_clock_hz > SAME_CLOCK * device->max_clock_hz ||
           facts->compute_units > device->compute_units ||
           fmax(facts->memory_clock_hz, other->memory_clock_hz) > SAME_CLOCK * device->memory_clock_hz ||
           (facts->ecc == SWITCH_OFF && device->ecc == SWITCH_ON);
}

/* The best and not the median, so that a slow majority is not the norm. */
const Observation *best_neighbour(const Inspection *inspection, const Observation *row) {
    const DeviceFacts *device = inspection->device;
    if (!inspection->node || lower_is_better(row->unit) || device->mig == SWITCH_ON ||
        is_virtual_share(device))
        return NULL;
    const Observation *best = row;
    for (size_t i = 0; i < inspection->node->count; i++) {
        const Observation *other = run_find(inspection->node->runs[i], row);
        if (are_comparable(row, other) && other->estimate.value > best->estimate.value &&
            !is_rated_higher(other, device) && is_like_neighbour(row->run, other->run))
            best = other;
    }
    return best == row ? NULL : best;
}

/* Heat that slows a device fails its rows. By itself it is a remark. */
static void inspect_heat(const Inspection *inspection) {
    const NodeRuns *node = inspection->node;
    if (inspection->run->has_slow_row)
        return;
    SCOPED double *others_c = allocate(node->count, sizeof *others_c);
    for (size_t i = 0; i < node->count; i++)
        others_c[i] =
            is_like_neighbour(inspection->run, node->runs[i]) ? record_hottest_c(node->runs[i]->record) : NAN;
    const double own_c = record_hottest_c(inspection->record),
                 usual_c = peers_of(others_c, node->count).centre;
    if (own_c - usual_c >= HOTTER_C)
        check_allow(inspection, "it reached %.0f °C, and its neighbours %.0f °C", own_c, usual_c);
}

/* Of a device whose like neighbours do no better: why none of its data takes an NVLink, though that is what
 * it is made for. Else NULL. */
static const char *why_nvlinks_are_unused(const Inspection *inspection) {
    size_t like = 0, joined = 0, indirect = 0;
    for (size_t i = 0; i < inspection->node->count; i++) {
        const ObservedRun *other = inspection->node->runs[i];
        if (!is_like_neighbour(inspection->run, other))
            continue;
        const Neighbour *link = neighbour_of_record(inspection->record, other->record);
        like++;
        joined += is_by_nvlink(link);
        indirect += is_by_nvlink(link) && link->direct == SWITCH_OFF;
    }
    if (like && !nvlinks_up(inspection->device) && id_matches(BASEBOARD_MODELS, inspection->device->name))
        return "none of its NVLinks is up, though its model is made for a baseboard that joins them";
    return joined && indirect == joined ? "its NVLinks are up, but the driver gives no direct path over them"
                                        : NULL;
}

/* Some products and some virtual machines leave links unused, so a link that is down must be up on a like
 * board. */
static void inspect_nvlinks(const Inspection *inspection) {
    const DeviceFacts *device = inspection->device;
    const ObservedRun *known_good = inspection->run->known_good;
    const bool is_vouched = known_good && known_good->record->device.nvlink_count &&
                            strings_equal(known_good->record->device.id, device->id);
    const DeviceFacts *best = is_vouched ? &known_good->record->device : device;
    for (size_t i = 0; !is_vouched && i < inspection->node->count; i++) {
        const ObservedRun *other = inspection->node->runs[i];
        if (is_like_neighbour(inspection->run, other) &&
            nvlinks_up(&other->record->device) > nvlinks_up(best))
            best = &other->record->device;
    }
    if (!strings_equal(device->telemetry, "nvml") || device->mig == SWITCH_ON)
        return;
    const size_t up = nvlinks_up(device);
    const char *unused = known_good || up < nvlinks_up(best) || is_virtual_share(device)
                             ? NULL
                             : why_nvlinks_are_unused(inspection);
    if (unused)
        check_fail(
            inspection, "nvlink", CHECK_UNKNOWN,
            "Look at nvidia-smi topo -m, the fabric manager and dmesg. If it is meant to be so, give a "
            "known-good node with --baseline.",
            "%s", unused)
            ->scope = COUNTS_IN_HEALTH;
    if (unused || !best->nvlink_count)
        return;
    const bool has_switch = nvlinks_to(best, NVLINK_TO_SWITCH);
    const bool is_behind =
        up < nvlinks_up(best) && (up || has_switch || is_vouched); /* else it has no bridge */
    const bool is_sure =
        is_behind && (is_vouched || has_switch || device->virtualization == VIRTUALIZATION_NONE);
    ScopedText evidence = {0};
    text_printf(&evidence, "%zu of its %zu NVLinks are up", up,
                up ? device->nvlink_count : best->nvlink_count);
    for (size_t i = 0, listed = 0; up && i < device->nvlink_count; i++)
        if (strings_equal(device->nvlinks[i], NVLINK_DOWN))
            text_printf(&evidence, "%s %zu", listed++ ? "," : "; down: link", i);
    if (is_behind)
        text_printf(&evidence, "; %s has %zu up", is_vouched ? "the known-good board" : best->id,
                    nvlinks_up(best));
    if (is_sure)
        check_fail(inspection, "nvlink", CHECK_FAULTY, ADVICE_FOR_LINK, "%s", evidence.data);
    else if (is_behind || (has_switch && !is_vouched && up < device->nvlink_count))
        check_fail(inspection, "nvlink", CHECK_UNKNOWN,
                   "It may be wired so. Give a known-good node with --baseline.", "%s", evidence.data)
            ->scope = COUNTS_IN_HEALTH;
    else
        check_pass(inspection, "nvlink", "%s", evidence.data);
}

static int by_device_id(const void *left, const void *right) {
    return strverscmp((*(ObservedRun *const *)left)->record->device.id,
                      (*(ObservedRun *const *)right)->record->device.id);
}

static void inspect_node(const NodeRuns *node, const Criteria *criteria, bool is_full) {
    qsort(node->runs, node->count, sizeof(ObservedRun *), by_device_id);
    SCOPED Inspection *devices = allocate(node->count, sizeof *devices);
    for (size_t i = 0; i < node->count; i++) {
        ObservedRun *run = node->runs[i];
        devices[i] =
            (Inspection){run, run->record, &run->record->device, criteria, .is_full = is_full, .node = node};
        inspect_heat(&devices[i]);
        inspect_nvlinks(&devices[i]);
    }
    inspect_pairs(devices, node->count);
}

void inspect_nodes(Arena *arena, const Runs *all, const Criteria *criteria, bool is_full) {
    ScopedMap nodes = {0};
    for (size_t i = 0; i < all->count; i++) {
        ObservedRun *run = all->runs[i];
        const Record *record = run->record;
        if (!record->node || !record->node->run || !record->device.id || record->source)
            continue;
        SCOPED char *key = string_format("%s\n%s", run_host(run), record->node->run);
        NodeRuns **node = map_obtain_named(&nodes, key, sizeof(NodeRuns *));
        *node = *node ? *node : arena_allocate(arena, 1, sizeof **node);
        if ((*node)->count < NODE_DEVICES_MAX) {
            runs_add(arena, *node, run);
            run->node = *node;
        }
    }
    for (size_t i = 0; i < nodes.count; i++)
        inspect_node(*(NodeRuns **)nodes.entries[i].value, criteria, is_full);
}
