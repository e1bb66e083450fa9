/* The hosts and devices that a fleet should have. */
#include "base/file.h"
#include "base/memory.h"
#include "judge/stages.h"
#include <stdlib.h>
#include <string.h>

static size_t *count_on(Map *counts, const char *host) {
    return map_obtain_named(counts, host, sizeof(size_t));
}

static size_t devices_on(const Map *counts, const char *host) {
    const size_t *count = map_get_named(counts, host);
    return count ? *count : 0;
}

/* From each host's name to how many devices it has. "gpu1.example.org" also answers to "gpu1". */
static void count_by_host(Map *counts, const Results *results) {
    for (size_t i = 0; i < results->device_count; i++) {
        const char *host = run_host(results->devices[i].runs[0]);
        SCOPED char *brief = string_format("%.*s", (int)strcspn(host, "."), host);
        const size_t count = ++*count_on(counts, host);
        *count_on(counts, brief) = count;
    }
}

static bool read_expected(Map *hosts, const char *list, const char *folder, Error *error) {
    if (list) {
        const bool is_file = strchr(list, '/') || (path_exists(list) && !path_is_folder(list));
        return (is_file ? hosts_read : hosts_expand)(hosts, list, error) || FAIL_WITHIN(error, "--hosts");
    }
    SCOPED char *path = folder ? path_in_folder(folder, "hosts.txt") : NULL;
    return !path || !path_exists(path) || hosts_read(hosts, path, error);
}

/* A baseline that shares no host with the fleet gives expected values, but not expected hosts. With a list of
 * hosts, the sweep was meant to cover only those. */
static void find_missing_since(Judgement *judgement, const Results *baseline, const Map *before,
                               const Map *present, bool has_list) {
    bool is_same_fleet = false;
    for (size_t i = 0; i < baseline->device_count; i++)
        is_same_fleet = is_same_fleet || devices_on(present, run_host(baseline->devices[i].runs[0]));
    for (size_t i = 0; is_same_fleet && i < baseline->device_count; i++) {
        const char *host = run_host(baseline->devices[i].runs[0]);
        const size_t had = devices_on(before, host), has = devices_on(present, host);
        const bool is_first = i == 0 || strcmp(host, run_host(baseline->devices[i - 1].runs[0])) != 0;
        if (is_first && has < had && (has || !has_list))
            judgement_add_gap(judgement, GAP_MISSING, host, "%zu of the baseline's %zu devices have a result",
                              has, had);
    }
}

static int most_first(const void *left, const void *right) {
    return ORDER(*(const size_t *)right, *(const size_t *)left);
}

/* The most devices that a quarter of the hosts have. */
static size_t usual_count(const Map *hosts) {
    SCOPED size_t *counts = allocate(hosts->count, sizeof *counts);
    for (size_t i = 0; i < hosts->count; i++)
        counts[i] = *(const size_t *)hosts->entries[i].value;
    qsort(counts, hosts->count, sizeof *counts, most_first);
    return counts[(hosts->count - 1) / 4];
}

/* Hosts are alike if they have the same CPU and the same kind of device. Where the baseline has the host, it
 * knows better how many devices to expect. */
static void find_missing_among_like(Judgement *judgement, const Results *sweep, const Map *known) {
    ScopedMap kinds = {0};
    for (size_t i = 0; i < sweep->device_count; i++) {
        const Record *record = history_newest(&sweep->devices[i])->record;
        SCOPED char *kind = kind_of_device(&record->device);
        SCOPED char *key = string_format("%s\n%s", kind, record->host.cpu ? record->host.cpu : "");
        if (record->host.name)
            ++*count_on(map_obtain_named(&kinds, key, sizeof(Map)), record->host.name);
    }
    for (size_t i = 0; i < kinds.count; i++) {
        Map *hosts = kinds.entries[i].value;
        const size_t usual = usual_count(hosts);
        for (size_t j = 0; j < hosts->count; j++) {
            const char *host = hosts->entries[j].name;
            if (devices_on(hosts, host) < usual && !devices_on(known, host))
                judgement_add_gap(judgement, GAP_MISSING, host,
                                  "%zu of its devices have a result, and %zu on hosts like it",
                                  devices_on(hosts, host), usual);
        }
        map_free(hosts);
    }
}

bool hosts_find_missing(Judgement *judgement, const char *list, const Results *sweep, const Results *baseline,
                        Error *error) {
    ScopedMap expected = {0}, present = {0}, before = {0};
    count_by_host(&present, sweep);
    count_by_host(&before, baseline);
    const bool ok = read_expected(&expected, list, sweep->source, error);
    FOR_EACH (entry, expected.entries, expected.count)
        if (!devices_on(&present, entry->name))
            judgement_add_gap(judgement, GAP_MISSING, entry->name, "it has no result");
    find_missing_since(judgement, baseline, &before, &present, expected.count > 0);
    find_missing_among_like(judgement, sweep, &before);
    return ok;
}
