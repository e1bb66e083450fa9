#include "cli/measuring.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "record/node.h"
#include <libgen.h>

bool read_limit(Args *args, const char *text, Error *error) {
    return given_limits_parse(&args->request.limits, text, error);
}

/* Warns of each driver that is broken or device that was not used. */
static DeviceInfo *choose_devices(Inventory *inventory, const char *wanted, const Supervisor *supervisor,
                                  size_t *count, Error *error) {
    DeviceInfo *chosen = inventory_choose(inventory, wanted, supervisor, count, error);
    for (size_t i = 0; chosen && i < inventory->note_count; i++)
        if (inventory->notes[i].reason.kind != ERROR_UNSUPPORTED)
            print_warning("%s: %s", inventory->notes[i].backend->name, inventory->notes[i].reason.message);
    for (size_t i = 0; chosen && i < inventory->count; i++)
        if (inventory->devices[i].problem[0])
            print_warning("%s cannot be used, so %s is used: %s", inventory->devices[i].id, chosen->id,
                          inventory->devices[i].problem);
    return chosen;
}

static void release_node(void *node) {
    node_free(node);
}

/* Under -d all, a device that does not answer is part of the node. */
static Node *choose_node(Args *args, const Supervisor *supervisor, Error *error) {
    Node *node = arena_adopt(&args->arena, arena_allocate(&args->arena, 1, sizeof *node), release_node);
    Inventory inventory = {0};
    DeviceInfo *devices = choose_devices(&inventory, args->device, supervisor, &node->count, error);
    node->members = allocate(node->count, sizeof *node->members);
    for (size_t i = 0; i < node->count; i++)
        node->members[i].info = devices[i];
    for (size_t i = 0; node->count && strings_equal(args->device, "all") && i < inventory.note_count; i++)
        if (inventory.notes[i].is_of_device)
            node->lost = arena_copy(&args->arena, inventory.notes[i].reason.message);
    arena_free(&inventory.arena);
    return node->count ? node : NULL;
}

static bool describe_node(Node *node, const Args *args, const Supervisor *supervisor, Error *error) {
    FOR_EACH (member, node->members, node->count) {
        member->record = describe_device(&member->info, args->request.size_count > 0, supervisor);
        field_set(&member->record->label, args->label);
        if (!request_check_sizes(&args->request, &member->info, error))
            return false;
    }
    return true;
}

/* Each member's checkpoint_context becomes its RunOutput. */
static bool prepare_folders(Measured *measured, Args *args, Error *error) {
    const Node *node = measured->node;
    SCOPED char *pattern = output_run_pattern(args->output, measured->is_node, node->members->record);
    FOR_EACH (member, node->members, node->count) {
        RunOutput *output = member->checkpoint_context = arena_allocate(&args->arena, 1, sizeof *output);
        *output =
            (RunOutput){result_folder_prepare(args, pattern, member->record, error), .force = args->force};
        if (!output->folder)
            return false;
        if (measured->is_node && string_ends_with(pattern, "/%u"))
            measured->node_folder = dirname(arena_copy(&args->arena, output->folder));
    }
    return true;
}

static void save_checkpoint(void *output, const Record *record) {
    output_checkpoint(output, record);
}

static void announce(const Member *members, size_t count) {
    FOR_EACH (member, members, count)
        print_note("Measuring %s (%s%s)", member->info.name, member->info.id,
                   member->info.type == DEVICE_CPU ? ", a CPU" : "");
}

static bool check_measured(const Node *node, const Request *request, Error *error) {
    FOR_EACH (member, node->members, node->count) {
        bool any = member->record->curve_count;
        for (size_t i = 0; i < member->record->measurement_count; i++)
            any = any || member->record->measurements[i].status == STATUS_OK;
        if (any)
            return true;
    }
    const Record *record = node->members->record;
    if (!record->measurement_count && request_wants_node(request))
        return FAIL(error, "nothing was measured: these rows take two devices of one driver; name them with "
                           "-d A,B or -d all");
    if (!record->measurement_count)
        return FAIL(error, "nothing was measured: %s has none of these curves", record->device.id);
    return FAIL(error, "nothing was measured: %s is %s on %s: %s", record->measurements->id,
                status_name(record->measurements->status), record->device.id, record->measurements->reason);
}

static bool was_begun(const Node *node, const Member *member) {
    return member == node->members || member->record->run.mode || !supervision_was_interrupted();
}

/* One that cannot be saved costs no other. */
static bool save_node(const Node *node, Error *error) {
    bool ok = true;
    FOR_EACH (member, node->members, node->count) {
        Error ignored, *own_error = ok ? error : &ignored;
        if (member->checkpoint_context && was_begun(node, member))
            ok = output_finish(member->checkpoint_context, member->record, own_error) && ok;
        else if (supervision_was_interrupted())
            ok = FAIL(own_error, "interrupted");
    }
    return ok;
}

bool measure_targets(Measured *measured, Args *args, bool always_save, Error *error) {
    Request *request = &args->request;
    request->checkpoint = always_save || args->output ? save_checkpoint : NULL;
    UserProgram program;
    if (!program_begin(&program, args, error) || !request_check(request, error))
        return false;
    const Supervisor supervisor = supervision_begin(args);
    Node *node = choose_node(args, &supervisor, error);
    *measured = (Measured){node, .is_node = names_node(args->device)};
    if (!node || !describe_node(node, args, &supervisor, error) ||
        (request->checkpoint && !prepare_folders(measured, args, error)))
        return false;
    node_run(node, request, &supervisor, announce);
    progress_clear();
    FOR_EACH (member, node->members, node->count)
        if (was_begun(node, member)) {
            *ARENA_APPEND(&args->arena, measured->records, measured->count) = member->record;
            program_measure(&program, false, request_rounds(request), NULL, &supervisor, member->record);
        }
    return true;
}

ExitStatus measure_finish(const Measured *measured, const Args *args, ExitStatus status, Error *error) {
    const bool ok = save_node(measured->node, error) &&
                    (status != EXIT_FINE || check_measured(measured->node, &args->request, error));
    return ok ? status : EXIT_CANNOT;
}

bool choose_one_device(const char *wanted, const Backend *only, const Supervisor *supervisor,
                       DeviceInfo *found, Error *error) {
    size_t count = 0;
    Inventory inventory = {.only = only};
    DeviceInfo *chosen = choose_devices(&inventory, wanted, supervisor, &count, error);
    bool ok = chosen && (count == 1 || FAIL(error, "name one device; 'rafter devices' lists them"));
    if (ok)
        *found = *chosen;
    arena_free(&inventory.arena);
    return ok;
}

static const Record *record_in_node(const Node *node, const Record *like) {
    FOR_EACH (member, node->members, node->count)
        if (records_are_of_one_device(member->record, like))
            return member->record;
    return NULL;
}

/* Its neighbours and any that is lost; and its links, if they are wanted. */
static void add_node(Record *run, const Request *request, Node *node, const Supervisor *supervisor) {
    if (!record_in_node(node, run)) {
        node_free(node);
        *node = node_of_record(request->base, supervisor);
        if (request_wants_node(request))
            node_measure_links(node, request, supervisor);
    }
    const Record *links = record_in_node(node, run);
    run->node = links ? fields_clone(&node_layout, links->node) : NULL;
    run->complete = run->complete && !supervisor_interrupted(supervisor);
    for (size_t i = 0; links && i < links->measurement_count; i++)
        fields_copy(&measurement_layout, APPEND(run->measurements, run->measurement_count),
                    &links->measurements[i]);
    for (size_t i = 0; links && i < links->warning_count; i++)
        record_warn(run, "%s", links->warnings[i]);
}

Record *measure_again(const Request *request, const char *device, Node *node, const Supervisor *supervisor,
                      Error *error) {
    const Record *base = request->base;
    DeviceInfo info;
    bool ready =
        request_check(request, error) && (device ? choose_one_device(device, NULL, supervisor, &info, error)
                                                 : find_same_device(base, supervisor, &info, error));
    if (!ready || !request_check_sizes(request, &info, error))
        return NULL;
    Record *run = describe_device(&info, false, supervisor);
    run_measurements(run, request, &info, supervisor);
    if (base->node && records_are_of_one_device(base, run))
        add_node(run, request, node, supervisor);
    progress_clear();
    return run;
}
