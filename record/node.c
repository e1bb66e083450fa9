#include "record/node.h"
#include "base/memory.h"
#include "record/measurements.h"
#include <string.h>

size_t nvlinks_to(const DeviceFacts *device, const char *end) {
    size_t count = 0;
    for (size_t i = 0; i < device->nvlink_count; i++)
        count += strings_equal(device->nvlinks[i], end);
    return count;
}

size_t nvlinks_up(const DeviceFacts *device) {
    return device->nvlink_count - nvlinks_to(device, NVLINK_DOWN);
}

bool is_by_nvlink(const Neighbour *link) {
    return strings_equal(link->path, PATH_NVSWITCH) || string_starts_with(link->path, PATH_NVLINK);
}

char *pair_id(const char *base, const char *device_id) {
    const char *colon = strchr(device_id, ':');
    return string_format("%s.%s", base, colon ? colon + 1 : device_id);
}

static const Neighbour *neighbour_with_id(const Record *record, const char *id) {
    for (size_t i = 0; record->node && i < record->node->neighbour_count; i++)
        if (strings_equal(record->node->neighbours[i].id, id))
            return &record->node->neighbours[i];
    return NULL;
}

/* Only devices of one back end make pairs. */
const Neighbour *neighbour_of_row(const Record *record, const char *id) {
    const char *number = id_peer_number(id), *backend = record->device.backend;
    SCOPED char *device_id = number && backend ? string_format("%s:%s", backend, number) : NULL;
    return neighbour_with_id(record, device_id);
}

const Neighbour *neighbour_of_record(const Record *record, const Record *other) {
    return neighbour_with_id(record, other->device.id);
}

bool are_of_other_links(const Record *a, const Record *b, const char *id) {
    if (!id_is_of_node(id) || !a->node)
        return false;
    const Neighbour *named = neighbour_of_row(a, id);
    for (size_t i = 0; i < a->node->neighbour_count; i++) {
        const Neighbour *one = &a->node->neighbours[i], *other = neighbour_with_id(b, one->id);
        if (other && (!named || one == named) && strings_differ(one->path, other->path) &&
            (strings_differ(one->pci, other->pci) || strings_differ(a->device.pci, b->device.pci)))
            return true;
    }
    return false;
}
