#include "cli/measuring.h"
#include "cli/terminal.h"
#include <math.h>
#include <string.h>

static bool is_default(const DeviceInfo *info, const DeviceInfo *best) {
    return best && strcmp(info->id, best->id) == 0;
}

static void print_as_json(const Inventory *inventory, const DeviceInfo *best) {
    json_t *devices = json_array(), *notes = json_array();
    FOR_EACH (info, inventory->devices, inventory->count) {
        DeviceFacts facts;
        fields_init(&device_layout, &facts);
        device_info_put(info, &facts);
        json_t *device = fields_to_json(&device_layout, &facts);
        fields_free(&device_layout, &facts);
        json_put_flag(device, "default", is_default(info, best));
        json_put_string(device, "problem", info->problem[0] ? info->problem : NULL);
        json_array_append_new(devices, device);
    }
    FOR_EACH (note, inventory->notes, inventory->note_count)
        json_array_append_new(notes, json_pack("{s:s, s:o}", "backend", note->backend->name, "reason",
                                               json_from_string(note->reason.message)));
    json_auto_t *document = json_pack("{s:o, s:o}", "devices", devices, "notes", notes);
    print_json(document);
}

static void print_as_table(const Inventory *inventory, const DeviceInfo *best) {
    Report *report = report_new(NULL);
    Table *table = report_table(report);
    FOR_EACH (info, inventory->devices, inventory->count) {
        const char *type = info->type == DEVICE_GPU ? "GPU" : info->type == DEVICE_CPU ? "CPU" : "other";
        const char *state = is_default(info, best) ? "default" : info->problem[0] ? "unusable" : "";
        table_row(table, "Id", 0, info->id)->style = STYLE_BOLD;
        table_text(table, "Type", 0, type);
        table_text(table, "Name", 0, info->name);
        table_cell(table, "Units", COLUMN_NUMBER, "%u", info->units);
        table_number(table, "Memory", 0,
                     quantity_bytes(info->memory_bytes ? (double)info->memory_bytes : NAN));
        table_text(table, "Platform", 0, info->platform);
        table_text(table, "", 0, state)->style = info->problem[0] ? STYLE_BAD : STYLE_GOOD;
        if (info->problem[0])
            report_note(report, STYLE_WARN, "%s: %s", info->id, info->problem);
    }
    FOR_EACH (note, inventory->notes, inventory->note_count)
        report_note(report, STYLE_DIM, "%s: %s", note->backend->name, note->reason.message);
    print_report(report);
}

static ExitStatus devices(Args *args, Error *error) {
    const Supervisor supervisor = supervision_begin(args);
    Inventory inventory = {0};
    inventory_search(&inventory, NULL, &supervisor);
    size_t count = 0;
    DeviceInfo *best = inventory_choose(&inventory, NULL, &supervisor, &count, error);
    (args->json ? print_as_json : print_as_table)(&inventory, best);
    arena_free(&inventory.arena);
    return best ? EXIT_FINE : EXIT_CANNOT;
}

static const Option options[] = {
    {"json", 0, NULL, "print the devices as JSON", INTO(json)},
    SUPERVISION_OPTIONS,
    {0},
};

const Command devices_command = {
    .name = "devices",
    .operands = "",
    .summary = "List the devices that Rafter can measure",
    .description =
        "Lists each CUDA and OpenCL device by the id that -d takes, marks the one that is used by "
        "default, and says why a back end has none. Each driver is opened in a process of its own, "
        "so a broken one hides no other. With no usable device the exit status is 2.",
    .options = options,
    .run = devices,
};
