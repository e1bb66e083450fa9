/* Nsight Compute's CSV pages: details, with one metric per row, and raw, with one launch per row. */
#include "import/ncu/ncu.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t id, process, kernel, grid, block, capability, invocations;
    double last_id; /* a run numbers its launches upwards */
} LaunchColumns;

static LaunchColumns launch_columns(const Rows *header) {
    return (LaunchColumns){.id = rows_find(header, "ID"),
                           .process = rows_find(header, "Process ID"),
                           .kernel = rows_find(header, "Kernel Name"),
                           .grid = rows_find(header, "Grid Size"),
                           .block = rows_find(header, "Block Size"),
                           .capability = rows_find(header, "CC"),
                           .invocations = rows_find(header, "Invocations")};
}

static bool is_count(const char *cell) {
    return *cell >= '0' && *cell <= '9' && !cell[strspn(cell, "0123456789,. ")];
}

/* The next row of a launch. The program's own output may come between them, stray quotes and all. */
static bool next_launch_row(Rows *rows, const LaunchColumns *columns, size_t last_needed) {
    while (lines_next(&rows->lines)) {
        rows_split(rows, rows->separator);
        if (is_one_of(rows_cell(rows, columns->kernel), "Kernel Name")) {
            lines_hold(&rows->lines);
            return false;
        }
        if (!is_count(rows_cell(rows, columns->id != NO_COLUMN ? columns->id : columns->process)) ||
            (columns->process != NO_COLUMN && !is_count(rows_cell(rows, columns->process))))
            continue;
        if (rows->count <= last_needed && !rows->lines.terminated)
            return rows_fail_short(rows);
        if (rows->count > columns->kernel)
            return !rows->open_quote || rows_complete(rows);
    }
    return false;
}

static void start_launch(Ncu *ncu, LaunchColumns *columns) {
    Rows *rows = ncu->rows;
    double id = rows_number(rows, columns->id);
    if (id <= columns->last_id)
        ncu_start_run(ncu);
    columns->last_id = id;
    ncu_start_launch(ncu, rows_cell(rows, columns->kernel), rows_cell(rows, columns->grid),
                     rows_cell(rows, columns->block), rows_cell(rows, columns->capability));
    ncu->launches = fmax(rows_number(rows, columns->invocations), 1);
}

/* Older exports say what their chip is only in a rule's advice. */
static void read_advice(ProfiledChip *chip, const char *advice) {
    static const char before[] = "the GPU's ", after[] = " multiprocessors";
    const char *at = strstr(advice, before);
    char *end = NULL;
    long count = at ? strtol(at + strlen(before), &end, 10) : 0;
    if (count > 0 && strncmp(end, after, strlen(after)) == 0)
        chip->compute_units = (double)count;
}

static void read_details(Import *import, Rows *rows) {
    LaunchColumns columns = launch_columns(rows);
    size_t metric = rows_find(rows, "Metric Name"), unit = rows_find(rows, "Metric Unit");
    size_t value = rows_find(rows, "Metric Value|Average"), advice = rows_find(rows, "Rule Description");
    Ncu ncu = ncu_open(import, rows);
    /* A summary has no ID: its rows go by process, kernel and shape. */
    const size_t parts[] = {columns.id, columns.process, columns.kernel, columns.grid, columns.block};
    ScopedText key = {0};
    while (next_launch_row(rows, &columns, value)) {
        if (rows_key_changes(rows, parts, COUNT_OF(parts), &key))
            start_launch(&ncu, &columns);
        if (!*rows_cell(rows, metric))
            read_advice(&import->chip, rows_cell(rows, advice));
        ncu_store_named(&ncu, rows_cell(rows, metric), rows_cell(rows, unit), rows_cell(rows, value));
    }
    ncu_close(&ncu);
}

typedef struct {
    size_t column;
    NcuSlot slot;
    char *unit;
} MetricColumn;

static bool read_units(Arena *arena, Rows *rows, const LaunchColumns *columns, MetricColumn *metrics,
                       size_t count) {
    do {
        if (!lines_next(&rows->lines))
            return !rows->lines.failed &&
                   lines_fail(&rows->lines, "the file is cut short in or after its header; export it again");
        rows_split(rows, rows->separator);
    } while (!rows->count);
    if (*rows_cell(rows, columns->kernel))
        return lines_fail(&rows->lines,
                          "the row of units under the header is missing; export the file again");
    for (size_t i = 0; i < count; i++)
        metrics[i].unit = arena_copy(arena, rows_cell(rows, metrics[i].column));
    return true;
}

static void read_raw(Import *import, Rows *rows) {
    LaunchColumns columns = launch_columns(rows);
    size_t device = rows_find(rows, "device__attribute_display_name"), count = 0;
    Ncu ncu = ncu_open(import, rows);
    ScopedArena arena = {0};
    MetricColumn *metrics = NULL;
    for (size_t i = 0; i < rows->count; i++) {
        NcuSlot slot = ncu_slot(&ncu, rows_cell(rows, i), "");
        if (slot != NCU_NO_SLOT && i != columns.grid && i != columns.block)
            *ARENA_APPEND(&arena, metrics, count) = (MetricColumn){.column = i, .slot = slot};
    }
    bool has_units = read_units(&arena, rows, &columns, metrics, count);
    while (has_units && next_launch_row(rows, &columns, count ? metrics[count - 1].column : columns.kernel)) {
        start_launch(&ncu, &columns);
        chip_set_name(&import->chip, rows_cell(rows, device));
        FOR_EACH (metric, metrics, count)
            ncu_store(&ncu, metric->slot, metric->unit, rows_cell(rows, metric->column));
    }
    ncu_close(&ncu);
}

const Reader ncu_details_reader = {
    &ncu_source, read_details,
    .headers = {{"Kernel Name", "Metric Name", "Metric Value|Average", "ID|Process ID"}}};
const Reader ncu_raw_reader = {&ncu_source, read_raw, .headers = {{"Kernel Name", "ID", "Process ID"}}};
