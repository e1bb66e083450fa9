/* A pair is held against the best of those that are joined in the same way, and NVLinks also against their
 * wires. */
#include "judge/inspection/inspection.h"
#include "record/node.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of the best like pair's speed. Half the lanes or an older generation leave half. */
#define NVLINK_SHARE 0.8
#define PCIE_SHARE 0.6
#define LATENCY_SHARE 0.5

/* Of the NVLinks' own rate. As on PCIe, a link at half its speed stays under it. */
#define WIRE_SHARE 0.45
#define LEAST_COPY_BYTES (32 << 20)

static const char *const FOR_UNKNOWN_WIRING = "It may be wired so. Give a known-good node with --baseline.";

typedef struct {
    const Inspection *taker, *giver; /* the giver is NULL if its record was not loaded */
    const Neighbour *link;
    Observation *row;
    char kind[sizeof(MeasurementType){0}.base];
} PairRow;

typedef struct {
    Arena arena;
    const Inspection *devices;
    size_t device_count;
    PairRow *rows;
    size_t count;
} Pairs;

static void list_rows(Pairs *pairs, const Inspection *taker) {
    FOR_EACH (row, taker->run->rows, taker->run->row_count) {
        const Neighbour *link = row->is_chosen ? neighbour_of_row(taker->record, row->id) : NULL;
        if (!link)
            continue;
        PairRow *pair = ARENA_APPEND(&pairs->arena, pairs->rows, pairs->count);
        *pair = (PairRow){taker, .link = link, .row = row};
        memcpy(pair->kind, measurement_type(row->id).base, sizeof pair->kind);
        for (size_t i = 0; i < pairs->device_count; i++)
            if (strings_equal(pairs->devices[i].device->id, link->id))
                pair->giver = &pairs->devices[i];
    }
}

/* Copies through the host go as fast as its memory lets them, wherever the driver put that. Between NVLinks
 * they should not go that way. */
static bool has_rate_of_link(const PairRow *pair) {
    return has_value(pair->row) && (pair->link->direct != SWITCH_OFF || is_by_nvlink(pair->link)) &&
           !strings_equal(pair->link->path, PATH_SAME_DEVICE);
}

static bool have_like_slots(const DeviceFacts *a, const DeviceFacts *b) {
    return strings_equal(a->name, b->name) && !islessgreater(a->pcie_generation, b->pcie_generation) &&
           !islessgreater(a->pcie_max_width, b->pcie_max_width);
}

/* A way that leaves a PCIe switch is no faster than the links above it. And of two NUMA nodes, one may be in
 * the same socket and the next in the other. */
static bool are_like_ends(const DeviceFacts *a, const DeviceFacts *b, const char *path) {
    return have_like_slots(a, b) &&
           (strings_equal(path, PATH_ONE_SWITCH) ||
            (!islessgreater(a->pcie_path_generation, b->pcie_path_generation) &&
             !islessgreater(a->pcie_path_width, b->pcie_path_width))) &&
           !(strings_equal(path, PATH_TWO_NUMA_NODES) && islessgreater(a->numa_node, b->numa_node));
}

static bool are_like(const PairRow *a, const PairRow *b) {
    return strcmp(a->kind, b->kind) == 0 && strings_equal(a->link->path, b->link->path) &&
           has_rate_of_link(b) && are_comparable(a->row, b->row) &&
           strings_equal(a->taker->device->name, b->taker->device->name) &&
           (is_by_nvlink(a->link) ||
            (are_like_ends(a->taker->device, b->taker->device, a->link->path) &&
             (!a->giver || !b->giver || are_like_ends(a->giver->device, b->giver->device, a->link->path))));
}

static const PairRow *best_like(const Pairs *pairs, const PairRow *pair) {
    const bool of_time = lower_is_better(pair->row->unit);
    const PairRow *best = pair;
    FOR_EACH (other, pairs->rows, pairs->count)
        if (loss_of_change(other->row->estimate.value - best->row->estimate.value, of_time) < 0 &&
            are_like(pair, other))
            best = other;
    return best;
}

/* A hypervisor hides how slots are joined, OpenCL which way a buffer takes, and a CPU how far apart its host
 * bridges are: with NUMA off, they may be in two sockets. */
static bool is_wiring_known(const PairRow *pair) {
    const DeviceFacts *device = pair->taker->device;
    return pair->link->direct == SWITCH_ON && !strings_equal(pair->link->path, PATH_TWO_BRIDGES) &&
           (is_by_nvlink(pair->link) || (pair->giver && device->pcie_slot_known == SWITCH_ON &&
                                         device->virtualization < VIRTUALIZATION_PASSTHROUGH));
}

/* The last, which is the worst. */
static RunCheck *check_of(const ObservedRun *run, const char *id) {
    return check_find(run->checks, run->check_count, id, CHECK_HEALTHY);
}

static void hold_against_like(Pairs *pairs, const PairRow *pair) {
    const PairRow *best = best_like(pairs, pair);
    const bool of_time = lower_is_better(pair->row->unit);
    const double share = of_time ? LATENCY_SHARE : is_by_nvlink(pair->link) ? NVLINK_SHARE : PCIE_SHARE;
    const double threshold = fmax(of_time ? 1 / share - 1 : 1 - share,
                                  criteria_given_threshold(pair->taker->criteria, pair->row->id));
    JudgedRow row = row_new(&pairs->arena, pair->taker->criteria, NULL, pair->row);
    row_test(&pairs->arena, &row,
             &(Reference){.expected = estimate_of_expected(best->row->estimate.value, 0),
                          .threshold = threshold,
                          .lone_variance = pow(LEAST_DEVIATION, 2),
                          .row_count = pairs->count});
    if (!(row.loss > threshold))
        return;
    /* One round may be a stray, unless it is twice as far behind as need be. */
    const bool is_proven =
        row.verdict == VERDICT_REGRESSED && !(pair->giver && pair->giver->run->is_shared) &&
        (pair->row->estimate.rounds > 1 || row_speed(&row, row.before, row.after) < share * share);
    const bool is_known = is_wiring_known(pair);
    RunCheck *check = check_fail(
        pair->taker, pair->row->id,
        !is_known   ? CHECK_UNKNOWN
        : is_proven ? CHECK_FAULTY
                    : CHECK_UNSTABLE,
        !is_known   ? FOR_UNKNOWN_WIRING
        : is_proven ? ADVICE_FOR_LINK
                    : "Measure again, with more rounds, when nothing else uses the devices.",
        "%s is %.0f%% of the %s of a like pair (%s to %s, %s); expected at %s %.0f%%",
        quantity(row.after, row.unit).text, 100 * row.after / row.before, quantity(row.before, row.unit).text,
        best->link->id, best->taker->device->id, pair->link->path, of_time ? "most" : "least",
        100 * (of_time ? 1 + threshold : 1 - threshold));
    check->row = check->id;
    check->scope = is_known ? COUNTS_ALWAYS : COUNTS_IN_HEALTH;
}

/* One way, of all that join the pair. */
static double nvlink_bytes_per_second(const PairRow *pair) {
    const DeviceFacts *device = pair->taker->device;
    const char *count = strchr(pair->link->path, 'x');
    const double links = count ? strtod(count + 1, NULL) : (double)nvlinks_to(device, NVLINK_TO_SWITCH);
    return links * (strings_equal(device->architecture, "sm_60")                             ? 20e9
                    : strings_equal(device->architecture, "sm_86")                           ? 14e9
                    : id_matches("sm_1??", device->architecture ? device->architecture : "") ? 50e9
                                                                                             : 25e9);
}

/* Where all like pairs are slow, or there is only one, none shows another up. */
static void hold_against_wires(const Pairs *pairs, const PairRow *pair) {
    if (!is_by_nvlink(pair->link) || strcmp(pair->kind, "peer.copy") != 0 ||
        pair->row->size < LEAST_COPY_BYTES)
        return;
    const double wires = nvlink_bytes_per_second(pair), value = pair->row->estimate.value;
    if (!(best_like(pairs, pair)->row->estimate.value < WIRE_SHARE * wires))
        return;
    RunCheck *check = check_fail(pair->taker, pair->row->id, CHECK_UNKNOWN,
                                 "Check the links' speed with nvidia-smi nvlink -s, and the fabric manager's "
                                 "log. A known-good node with --baseline settles it.",
                                 "%s is %.0f%% of the %s of its NVLinks (%s); expected at least %.0f%%",
                                 quantity(value, "B/s").text, 100 * value / wires,
                                 quantity(wires, "B/s").text, pair->link->path, 100 * WIRE_SHARE);
    check->row = check->id;
    check->scope = COUNTS_WITHOUT_PAST;
}

/* How many others a device has a bad link with, either way. */
static size_t bad_partners(const Pairs *pairs, const Inspection *device) {
    ScopedMap partners = {0};
    FOR_EACH (pair, pairs->rows, pairs->count)
        if (pair->row->is_behind && (pair->taker == device || pair->giver == device))
            map_intern(&partners, pair->taker == device ? pair->link->id : pair->taker->device->id);
    return partners.count;
}

static void excuse(RunCheck *check, const Inspection *inspection, const Inspection *culprit) {
    *check = (RunCheck){
        check->id, CHECK_NOT_MADE,
        .evidence = arena_format(&inspection->run->arena, "see the check peers of %s", culprit->device->id)};
}

/* A device whose own link is bad spoils every other's rows with it. They get no check for those, and it gets
 * one for all. */
static void take_blame(const Pairs *pairs, const Inspection *culprit, const size_t *partners) {
    const size_t own = partners[culprit - pairs->devices];
    RunCheck worst = {0};
    FOR_EACH (pair, pairs->rows, pairs->count) {
        const Inspection *other = pair->taker == culprit   ? pair->giver
                                  : pair->giver == culprit ? pair->taker
                                                           : NULL;
        RunCheck *check = other && pair->row->is_behind && partners[other - pairs->devices] < own
                              ? check_of(pair->taker->run, pair->row->id)
                              : NULL;
        if (!check)
            continue;
        if (check->state > worst.state || (check->state == worst.state && worst.row && !check->row))
            worst = *check;
        excuse(check, pair->taker, culprit);
        RunCheck *of_all = check_of(pair->taker->run, "peer.all");
        if (of_all && of_all->state > CHECK_HEALTHY && has_value(run_find_id(pair->taker->run, of_all->id)))
            excuse(of_all, pair->taker, culprit);
    }
    if (!worst.id)
        return;
    RunCheck *check =
        check_fail(culprit, "peers", worst.state, worst.advice,
                   "its links with %zu of its %zu neighbours are bad, as in %s %s", own,
                   culprit->record->node->neighbour_count, measurement_type(worst.id).base, worst.evidence);
    check->row = worst.row ? "peer.copy" : NULL;
    check->scope = worst.scope;
}

static void sum_up(const Pairs *pairs, const Inspection *device) {
    size_t verified = 0, compared = 0;
    FOR_EACH (pair, pairs->rows, pairs->count) {
        bool has_like = false;
        if (pair->taker != device || !has_value(pair->row) || pair->row->is_behind)
            continue;
        for (size_t i = 0; has_rate_of_link(pair) && !has_like && i < pairs->count; i++)
            has_like = &pairs->rows[i] != pair && are_like(pair, &pairs->rows[i]);
        verified++;
        compared += has_like || check_of(pair->taker->run, pair->row->id);
    }
    if (compared)
        check_pass(device, "peers",
                   "%zu row%s from other devices verified; %zu held against a like or known-good pair",
                   verified, plural(verified), compared);
    else if (!verified && device->record->node->neighbour_count)
        check_leave(device, "peers", "no transfer from another device gave a figure");
    else if (verified)
        check_leave(device, "peers",
                    "their data was verified, but no pair has a link whose rate can be compared");
}

void inspect_pairs(const Inspection *devices, size_t count) {
    Pairs pairs = {.devices = devices, .device_count = count};
    for (size_t i = 0; i < count; i++)
        list_rows(&pairs, &devices[i]);
    FOR_EACH (pair, pairs.rows, pairs.count) {
        RunCheck *check = check_of(pair->taker->run, pair->row->id);
        /* A known-good node vouches for how its slots are wired. NVLinks need no one to. */
        if (has_rate_of_link(pair) && (!check || (check->state == CHECK_HEALTHY && is_by_nvlink(pair->link))))
            hold_against_like(&pairs, pair);
        if (has_rate_of_link(pair) && !check_of(pair->taker->run, pair->row->id))
            hold_against_wires(&pairs, pair);
        check = check_of(pair->taker->run, pair->row->id);
        pair->row->is_behind = check && check->state > CHECK_HEALTHY;
        if (check && check->state == CHECK_FAULTY)
            check->advice = ADVICE_FOR_LINK;
        if (pair->row->is_behind)
            check->evidence = arena_format(&pair->taker->run->arena, "from %s to %s: %s", pair->link->id,
                                           pair->taker->device->id, check->evidence);
    }
    size_t *partners = arena_allocate(&pairs.arena, count, sizeof *partners);
    for (size_t i = 0; i < count; i++)
        partners[i] = bad_partners(&pairs, &devices[i]);
    for (size_t i = 0; i < count; i++)
        if (partners[i] > 1)
            take_blame(&pairs, &devices[i], partners);
    for (size_t i = 0; i < count; i++)
        if (devices[i].is_full && partners[i] < 2)
            sum_up(&pairs, &devices[i]);
    arena_free(&pairs.arena);
}
