#include "bench/run/run.h"

#include "base/memory.h"
#include "record/node.h"
#include <stdio.h>
#include <string.h>

typedef struct {
    Inventory *inventory;
    const Backend *backend;
    const char *library;
} Driver;

static bool list_devices(void *context, Session *session, Error *error) {
    (void)session;
    const Driver *driver = context;
    SCOPED DeviceInfo *devices = NULL;
    size_t count = 0;
    bool listed = driver->backend->list(driver->library, &devices, &count, error);
    for (size_t i = 0; i < count; i++)
        worker_answer(&devices[i], sizeof devices[i]);
    return listed;
}

static void add_device(void *context, const Text *answer) {
    const Driver *driver = context;
    Inventory *inventory = driver->inventory;
    DeviceInfo info = *(const DeviceInfo *)answer->data;
    info.backend = driver->backend;
    unsigned number = 0;
    FOR_EACH (known, inventory->devices, inventory->count) {
        bool alike = known->backend == info.backend && strcmp(known->name, info.name) == 0;
        /* Two names may lead to one driver, and some loaders load every driver whatever they are told. */
        if (alike && strcmp(known->library, info.library) != 0 &&
            strcmp(known->platform, info.platform) == 0 && strcmp(known->driver, info.driver) == 0 &&
            known->device_index == info.device_index)
            return;
        number += known->backend == info.backend;
        info.ordinal += alike;
    }
    snprintf(info.id, sizeof info.id, "%s:%u", info.backend->name, number);
    *ARENA_APPEND(&inventory->arena, inventory->devices, inventory->count) = info;
}

static void add_note(Inventory *inventory, const Backend *backend, const Error *reason, bool is_of_device) {
    for (size_t i = 0; i < inventory->note_count; i++)
        if (strcmp(inventory->notes[i].reason.message, reason->message) == 0)
            return;
    *ARENA_APPEND(&inventory->arena, inventory->notes, inventory->note_count) =
        (BackendNote){backend, *reason, is_of_device};
}

static void search_backend(Inventory *inventory, const Backend *backend, const Supervisor *supervisor) {
    const size_t before = inventory->count;
    ScopedMap libraries = {0};
    if (backend->drivers)
        backend->drivers(&libraries);
    else
        map_intern(&libraries, "");
    FOR_EACH (library, libraries.entries, libraries.count) {
        Driver driver = {inventory, backend, library->name};
        Worker worker = {list_devices, add_device, &driver, .answer_bytes = sizeof(DeviceInfo)};
        const size_t listed = inventory->count;
        /* A driver whose hardware is absent lists nothing, and that is no fault. */
        if (workers_run(&worker, 1, supervisor))
            continue;
        if (driver.library[0] && (worker.end == WORKER_CRASHED || worker.end == WORKER_HUNG))
            error_prefix(&worker.error, "%s", driver.library);
        add_note(inventory, backend, &worker.error, inventory->count > listed);
    }
    if (inventory->count == before && backend->no_device_advice) {
        Error error;
        error_set(&error, ERROR_UNSUPPORTED, "%s", backend->no_device_advice);
        add_note(inventory, backend, &error, false);
    }
}

void inventory_search(Inventory *inventory, const char *backend_name, const Supervisor *supervisor) {
    const Backend *backend;
    for (size_t i = 0; (backend = backend_at(i)); i++) {
        bool allowed =
            !strings_differ(backend_name, backend->name) && (!inventory->only || backend == inventory->only);
        if (allowed && !(inventory->searched & 1U << i)) {
            inventory->searched |= 1U << i;
            search_backend(inventory, backend, supervisor);
        }
    }
}

/* Higher is better: a GPU, through the earliest back end that works; a card before one that shares the host's
 * memory; and of a CPU's drivers, one that gives it vectors. */
static int rank(const DeviceInfo *info) {
    static const int by_type[] = {[DEVICE_GPU] = 768, [DEVICE_CPU] = 512, [DEVICE_OTHER] = 256};
    if (info->problem[0])
        return -1;
    return by_type[info->type] - 4 * (int)backend_index(info->backend) + 2 * !info->unified_memory +
           (info->type == DEVICE_CPU && info->vector_words >= 4);
}

static bool same_hardware(const DeviceInfo *a, const DeviceInfo *b) {
    if (a->uuid[0] && b->uuid[0])
        return strcmp(a->uuid, b->uuid) == 0;
    if (a->pci[0] && b->pci[0])
        return strcmp(a->pci, b->pci) == 0;
    /* Each driver offers the same CPU, but one may offer it as several devices. */
    return a->type == DEVICE_CPU && b->type == DEVICE_CPU && !devices_share_driver(a, b);
}

/* With or without the suffix of an AMD target, as in "gfx942:sramecc+:xnack-". */
static bool is_architecture(const DeviceInfo *info, const char *name) {
    size_t length = strcspn(name, ":");
    return length && strncasecmp(info->architecture, name, length) == 0 &&
           (!info->architecture[length] || info->vendor == VENDOR_AMD);
}

static bool matches(const DeviceInfo *info, const char *wanted) {
    return !wanted || strcasecmp(info->id, wanted) == 0 || strcasecmp(info->backend->name, wanted) == 0 ||
           strcasecmp(info->uuid, wanted) == 0 || strcasecmp(device_type_name(info->type), wanted) == 0 ||
           strcasestr(info->name, wanted) || is_architecture(info, wanted);
}

static const DeviceInfo *best_match(const Inventory *inventory, const char *wanted) {
    const DeviceInfo *best = NULL;
    FOR_EACH (info, inventory->devices, inventory->count)
        if (matches(info, wanted) && (!best || rank(info) > rank(best)))
            best = info;
    return best;
}

/* Of the ways to one piece of hardware, the best is taken, or the first of several as good. */
static bool is_best_way(const Inventory *inventory, const DeviceInfo *info) {
    FOR_EACH (other, inventory->devices, inventory->count)
        if (same_hardware(info, other) &&
            (rank(other) > rank(info) || (rank(other) == rank(info) && other < info)))
            return false;
    return rank(info) >= 0;
}

/* The back end whose name `wanted` starts with, or NULL. */
static const Backend *backend_named_in(const char *wanted) {
    for (size_t i = 0; wanted && backend_at(i); i++)
        if (strncasecmp(wanted, backend_at(i)->name, strlen(backend_at(i)->name)) == 0)
            return backend_at(i);
    return NULL;
}

static void explain_absence(const Inventory *inventory, const char *wanted, Error *error) {
    const Backend *named = backend_named_in(wanted);
    ScopedText text = {0};
    FOR_EACH (note, inventory->notes, inventory->note_count)
        if (inventory->count == 0 || (named && note->backend == named))
            text_printf(&text, "; %s: %s", note->backend->name, note->reason.message);
    for (size_t i = 0; i < inventory->count; i++)
        text_printf(&text, "%s %s (%s)", i ? "," : "; choose from", inventory->devices[i].id,
                    inventory->devices[i].name);
    if (wanted)
        (void)UNSUPPORTED(error, "no device matches '%.80s'%s", wanted, text_string(&text));
    else
        (void)UNSUPPORTED(error, "there is no device%s", text_string(&text));
}

/* With `all`, every back end is searched. */
static const DeviceInfo *choose_best(Inventory *inventory, const char *wanted, bool all,
                                     const Supervisor *supervisor, Error *error) {
    if (wanted && !wanted[0])
        return FAIL_NULL(error, "the device's name is empty; 'rafter devices' lists them");
    const Backend *named = backend_named_in(wanted);
    inventory_search(inventory, (named ? named : backend_at(0))->name, supervisor);
    const DeviceInfo *best = best_match(inventory, wanted);
    if (all || !best || best->problem[0]) {
        inventory_search(inventory, NULL, supervisor);
        best = best_match(inventory, wanted);
    }
    if (supervisor_interrupted(supervisor))
        return FAIL_NULL(error, "interrupted before anything was measured");
    if (!best) {
        explain_absence(inventory, wanted, error);
        return NULL;
    }
    if (best->problem[0])
        return UNSUPPORTED_NULL(error, "%s (%s) cannot be used: %s", best->id, best->name, best->problem);
    return best;
}

/* A node's CPU is left out where it has GPUs: a sweep of a cluster is about those. */
static DeviceInfo *choose_all(Inventory *inventory, const Supervisor *supervisor, size_t *count,
                              Error *error) {
    const DeviceInfo *best = choose_best(inventory, NULL, true, supervisor, error);
    DeviceInfo *chosen = NULL;
    FOR_EACH (info, inventory->devices, inventory->count)
        if (best && info->type == best->type && is_best_way(inventory, info))
            *ARENA_APPEND(&inventory->arena, chosen, *count) = *info;
    return chosen;
}

/* A name that is NULL stands for the best device. */
static DeviceInfo *choose_named(Inventory *inventory, const char *const *names, size_t count,
                                const Supervisor *supervisor, Error *error) {
    DeviceInfo *chosen = arena_allocate(&inventory->arena, count, sizeof *chosen);
    for (size_t i = 0; i < count; i++) {
        const DeviceInfo *best = choose_best(inventory, names[i], false, supervisor, error);
        if (!best)
            return NULL;
        for (size_t j = 0; j < i; j++)
            if (strcmp(chosen[j].id, best->id) == 0 || same_hardware(&chosen[j], best))
                return FAIL_NULL(
                    error,
                    "-d names one device twice, as '%.80s' and '%.80s'; 'rafter devices' lists the ids",
                    names[j], names[i]);
        chosen[i] = *best;
    }
    return chosen;
}

/* A device's own name may have a comma, as in "llvmpipe (LLVM 15.0.6, 256 bits)". */
bool names_node(const char *wanted) {
    const char *comma = wanted ? strchr(wanted, ',') : NULL;
    return strings_equal(wanted, "all") || (comma && comma[1] != ' ');
}

DeviceInfo *inventory_choose(Inventory *inventory, const char *wanted, const Supervisor *supervisor,
                             size_t *count, Error *error) {
    const bool all = strings_equal(wanted, "all");
    size_t found = all ? 0 : 1;
    SCOPED char **list = !all && names_node(wanted) ? list_split(wanted, ',', &found) : NULL;
    const char *const *names = list ? (const char *const *)list : &wanted;
    DeviceInfo *chosen = all ? choose_all(inventory, supervisor, &found, error)
                             : choose_named(inventory, names, found, supervisor, error);
    if (chosen && found > NODE_DEVICES_MAX)
        chosen = FAIL_NULL(error, "there are %zu devices, and a node has at most %d; name some with -d",
                           found, NODE_DEVICES_MAX);
    *count = chosen ? found : 0;
    return chosen;
}

bool find_same_device(const Record *base, const Supervisor *supervisor, DeviceInfo *found, Error *error) {
    Inventory inventory = {0};
    inventory_search(&inventory, base->device.backend, supervisor);
    bool is_here = false;
    for (size_t i = 0; !is_here && i < inventory.count; i++) {
        *found = inventory.devices[i];
        const Record *record = record_keep(&inventory.arena, describe_device(found, false, supervisor));
        is_here = records_are_of_one_device(record, base);
    }
    arena_free(&inventory.arena);
    SCOPED char *identity = record_identity(base);
    if (!is_here)
        return UNSUPPORTED(
            error, "the baseline's device (%.200s) is not on this machine; name another with -d", identity);
    return !found->problem[0] || UNSUPPORTED(error, "%s cannot be used: %s", found->id, found->problem);
}
