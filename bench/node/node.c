#include "bench/node/node.h"

#include "base/clock.h"
#include "base/memory.h"
#include "bench/health/device_tests.h"
#include "record/node.h"
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* Gives each record its neighbours. True if no two of them share a chip or a memory. */
static bool introduce(Node *node) {
    SCOPED char *run = string_format("%s/%ld", clock_timestamp().text, (long)getpid());
    bool are_apart = true;
    FOR_EACH (member, node->members, node->count) {
        NodeFacts *facts = member->record->node = allocate(1, sizeof *facts);
        field_set(&facts->run, run);
        field_set(&facts->lost, node->lost);
        FOR_EACH (other, node->members, node->count) {
            if (other == member)
                continue;
            char *path = telemetry_path(&member->record->device, &other->record->device, "");
            *APPEND(facts->neighbours, facts->neighbour_count) =
                (Neighbour){string_copy(other->info.id), record_identity(other->record),
                            string_copy(other->record->device.pci), .path = path};
            are_apart = are_apart && !strings_equal(path, PATH_SAME_DEVICE) && !other->info.unified_memory;
        }
    }
    return are_apart;
}

static void add_links(Node *node, const Request *request, const Supervisor *supervisor) {
    const double start = clock_seconds();
    node_measure_links(node, request, supervisor);
    for (size_t i = 0; i < node->count; i++) {
        Record *record = node->members[i].record;
        record->complete = record->complete && !supervisor_interrupted(supervisor);
        record->run.seconds = round((record->run.seconds + clock_seconds() - start) * 10) / 10;
    }
}

void node_run(Node *node, const Request *request, const Supervisor *supervisor, Announce *announce) {
    ScopedArena arena = {0};
    ErrorWatch **watches = arena_allocate(&arena, node->count, sizeof(ErrorWatch *));
    const bool are_apart = (node->count > 1 || node->lost) && introduce(node);
    for (size_t i = 0; i < node->count; i++) {
        node->members[i].record->complete = false;
        if (request->for_health)
            watches[i] = error_watch_begin(&arena, &node->members[i].info, supervisor);
    }
    node_run_members(node, request->for_health && are_apart, request, supervisor, announce);
    if (node->count > 1 && request_wants_node(request))
        add_links(node, request, supervisor);
    for (size_t i = 0; request->for_health && i < node->count; i++)
        error_watch_end(watches[i], node->members[i].record, supervisor);
}

static bool was_in_node(const Record *record, const Record *base) {
    SCOPED char *identity = record_identity(record);
    for (size_t i = 0; i < base->node->neighbour_count; i++)
        if (strings_equal(base->node->neighbours[i].identity, identity))
            return true;
    return records_are_of_one_device(record, base);
}

Node node_of_record(const Record *base, const Supervisor *supervisor) {
    Node node = {0};
    Inventory inventory = {0};
    inventory_search(&inventory, base->device.backend, supervisor);
    for (size_t i = 0; i < inventory.count && node.count < NODE_DEVICES_MAX; i++) {
        Record *record = describe_device(&inventory.devices[i], false, supervisor);
        if (!inventory.devices[i].problem[0] && was_in_node(record, base))
            *APPEND(node.members, node.count) = (Member){inventory.devices[i], .record = record};
        else
            record_free(record);
    }
    FOR_EACH (note, inventory.notes, inventory.note_count)
        if (note->is_of_device && (node.count <= base->node->neighbour_count || base->node->lost))
            node.lost = note->reason.message;
    introduce(&node);
    node.lost = NULL; /* the records have their copies */
    arena_free(&inventory.arena);
    return node;
}

void node_free(Node *node) {
    for (size_t i = 0; i < node->count; i++)
        record_free(node->members[i].record);
    free(node->members);
    *node = (Node){0};
}
