/* GPU traces: nvprof's, with a row of units, and Nsight Systems' cuda_gpu_trace, with units in its header. */

#include "base/hash.h"
#include "import/readers.h"
#include <math.h>
#include <string.h>

static const LaunchSource nvprof_source = {"nvprof", NVPROF_REMEDY, .vendor = VENDOR_NVIDIA};
static const LaunchSource nsys_source = {"Nsight Systems", NSYS_REMEDY, .vendor = VENDOR_NVIDIA};

#define NVPROF_GRID "Grid X|Grid Size"
#define EVENT_HEADINGS "Name", "Start" ANY_UNIT, "Duration" ANY_UNIT

enum { START, DURATION, TIMES };

typedef struct {
    TimeColumn times[TIMES];
    size_t name, device, registers, grid[3], block[3];
    const LaunchSource *source;
    Text kernel;
} TraceTable;

/* Three columns, or in nvprof's text one like "(4096 1 1)". */
static double product(Rows *rows, const size_t columns[3]) {
    const char *cell = rows_cell(rows, columns[0]);
    if (*cell == '(')
        return number_product(cell);
    return rows_number(rows, columns[0]) * rows_number(rows, columns[1]) * rows_number(rows, columns[2]);
}

/* nvprof ends each name with the launch's number: "name(args) [1170]". */
static const char *kernel_name(TraceTable *trace, const char *cell) {
    const char *bracket = strrchr(cell, '[');
    bool numbered = bracket && bracket > cell && bracket[-1] == ' ' &&
                    strcmp(bracket + 1 + strspn(bracket + 1, "0123456789"), "]") == 0;
    text_clear(&trace->kernel);
    text_add_bytes(&trace->kernel, cell, numbered ? (size_t)(bracket - 1 - cell) : strlen(cell));
    return text_string(&trace->kernel);
}

static void read_event(Import *import, TraceTable *trace, Rows *rows) {
    const char *name = rows_cell(rows, trace->name), *device = rows_cell(rows, trace->device);
    double start = rows_seconds(rows, trace->times[START]);
    double seconds = *name == '[' ? rows_seconds(rows, trace->times[DURATION])
                                  : rows_duration(rows, trace->times[DURATION]);
    if (!(start + seconds < 1e12)) /* unified-memory counters have no duration */
        return;
    Totals totals = totals_unknown();
    DeviceEvent event = {*name == '[' ? copy_kind(name) : EVENT_KERNEL,
                         start,
                         seconds,
                         (unsigned)hash_string(HASH_START, device),
                         kernel_name(trace, name),
                         .totals = &totals};
    if (event.kind == EVENT_KERNEL) {
        totals.seconds = seconds;
        totals.evidence.groups = product(rows, trace->grid);
        totals.evidence.group_size = product(rows, trace->block);
        totals.evidence.registers = rows_number(rows, trace->registers);
        chip_set_name(&import->chip, device);
    }
    Error error;
    if (!import_launch(import, trace->source, &event, &error))
        lines_fail(&rows->lines, "%s", error.message);
}

static void read_trace(Import *import, Rows *rows) {
    TraceTable trace = {
        .times = {rows_time_column(rows, "Start"), rows_time_column(rows, "Duration")},
        .name = rows_find(rows, "Name"),
        .device = rows_find(rows, "Device"),
        .registers = rows_find(rows, "Registers Per Thread|Reg/Trd|Regs*"),
        .grid = {rows_find(rows, "Grid X|GrdX|Grid Size"), rows_find(rows, "Grid Y|GrdY"),
                 rows_find(rows, "Grid Z|GrdZ")},
        .block = {rows_find(rows, "Block X|BlkX|Block Size"), rows_find(rows, "Block Y|BlkY"),
                  rows_find(rows, "Block Z|BlkZ")},
        .source = rows_have(rows, NVPROF_GRID) ? &nvprof_source : &nsys_source,
    };
    /* nvprof's CSV has the units in a row, and its text in each cell. */
    bool has_units = rows->separator == SEPARATOR_GAP ||
                     !isnan(trace.times[START].factor + trace.times[DURATION].factor) ||
                     rows_read_time_units(rows, trace.times, TIMES);
    rows_align(rows);
    while (has_units && rows_next_with_number(rows, trace.times[START].column, trace.name))
        read_event(import, &trace, rows);
    import_end_trace(import);
    text_free(&trace.kernel);
}

const Reader nvprof_trace_reader = {
    &nvprof_source, read_trace, {{NVPROF_GRID, EVENT_HEADINGS}}, .reads_aligned = true};
const Reader nsys_trace_reader = {
    &nsys_source, read_trace, {{"GrdX", EVENT_HEADINGS}}, .reads_aligned = true};
