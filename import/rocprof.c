/* rocprof's tables: wide, with one dispatch per row, and long (rocprofv3), with one counter per row. */
#include "base/hash.h"
#include "base/memory.h"
#include "import/readers.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAME_HEADING "KernelName|Kernel_Name"
#define BEGIN_HEADING "BeginNs|Start_Timestamp"
#define DISPATCH_HEADING "Dispatch_Id|Index"

typedef struct {
    size_t column, part;
} CounterColumn;

typedef struct {
    size_t name, dispatch, process, queued, begin, end, grid, group, shared, scratch, registers;
    size_t counter, value;   /* the long form's */
    CounterColumn *counters; /* the wide form's */
    size_t counter_count;
    uint64_t pass; /* a hash of its headings, in any order */
    size_t last;
} Columns;

static Columns columns_of(const Rows *header) {
    Columns columns = {.name = rows_find(header, NAME_HEADING),
                       .dispatch = rows_find(header, DISPATCH_HEADING),
                       .process = rows_find(header, "pid|Process_Id"),
                       .queued = rows_find(header, "DispatchNs"),
                       .begin = rows_find(header, BEGIN_HEADING),
                       .end = rows_find(header, "EndNs|End_Timestamp"),
                       .grid = rows_find(header, "grd|Grid_Size"),
                       .group = rows_find(header, "wgr|Workgroup_Size"),
                       .shared = rows_find(header, "lds|LDS_Per_Workgroup|LDS_Block_Size"),
                       .scratch = rows_find(header, "scr|Scratch_Per_Workitem|Scratch_Size"),
                       .registers = rows_find(header, "vgpr|Arch_VGPR|VGPR_Count"),
                       .counter = rows_find(header, "Counter_Name"),
                       .value = rows_find(header, "Counter_Value")};
    columns.last = columns.end != NO_COLUMN ? columns.end : columns.name;
    for (size_t i = 0; i < header->count && columns.counter == NO_COLUMN; i++) {
        size_t part = rocprof_part(rows_cell(header, i));
        columns.pass += hash_string(HASH_START, rows_cell(header, i));
        if (part < TOTALS_PARTS)
            *APPEND(columns.counters, columns.counter_count) = (CounterColumn){i, part};
    }
    return columns;
}

/* Timestamps pass 2^53, where a double loses the very digits that differ. There the rounded value only tells
 * how many of the cell's digits make its whole part, however they are grouped. */
static long double timestamp(Rows *rows, size_t column) {
    double rounded = rows_number(rows, column);
    if (!(rounded >= 0x1p53))
        return rounded;
    long double exact = 0;
    for (const char *at = rows_cell(rows, column); *at && exact < rounded / 2; at++)
        if (*at >= '0' && *at <= '9')
            exact = 10 * exact + (*at - '0');
    return exact;
}

static double dispatch_seconds(Record *record, Rows *rows, const Columns *columns) {
    const char *begin = rows_cell(rows, columns->begin), *end = rows_cell(rows, columns->end);
    double nanoseconds = (double)(timestamp(rows, columns->end) - timestamp(rows, columns->begin));
    if (strcmp(begin, "0") == 0 && strcmp(end, "0") == 0) /* not collected */
        return NAN;
    if (!strpbrk(begin, "eE") && timestamp(rows, columns->begin) < timestamp(rows, columns->queued)) {
        record_warn(record,
                    "some kernels start before they were dispatched, so their times are unknown; time them "
                    "in a run without counters (rocprof --timestamp on), and give both files");
        return NAN;
    }
    if (nanoseconds <= 0 || strpbrk(begin, "eE") || strpbrk(end, "eE"))
        lines_fail(
            &rows->lines,
            "the timestamps %.24s and %.24s are rounded or out of order, so the kernel's time is lost; "
            "use the file as rocprof wrote it, not as a spreadsheet saved it",
            begin, end);
    return nanoseconds * 1e-9;
}

static void start_dispatch(Record *record, Rows *rows, const Columns *columns, Totals *totals) {
    Evidence *e = &totals->evidence;
    *totals = totals_unknown();
    totals->pass = columns->pass;
    totals->seconds = dispatch_seconds(record, rows, columns);
    e->group_size = rows_number(rows, columns->group);
    e->groups = rows_number(rows, columns->grid) / e->group_size;
    e->group_shared_bytes = rows_number(rows, columns->shared);
    e->spill_bytes = rows_number(rows, columns->scratch);
    e->registers = rows_number(rows, columns->registers);
    for (size_t i = 0; i < columns->counter_count; i++)
        rocprof_count(record, totals, columns->counters[i].part,
                      rows_number(rows, columns->counters[i].column));
}

static void read_dispatches(Import *import, Rows *rows) {
    const Columns columns = columns_of(rows);
    Totals totals = totals_unknown();
    /* Rows without a dispatch number are told apart by their start, or else by a counter that comes again. */
    const size_t parts[] = {columns.name, columns.dispatch, columns.process, columns.begin};
    ScopedText key = {0}, name = {0};
    while (rows_next_of_table(rows, columns.name, NAME_HEADING, columns.last)) {
        if (strings_equal(rows_cell(rows, columns.name), "Total")) /* which a spreadsheet added */
            continue;
        size_t part = rocprof_part(rows_cell(rows, columns.counter));
        bool again = columns.dispatch == NO_COLUMN && part < TOTALS_PARTS && !isnan(totals.parts[part]);
        if (rows_key_changes(rows, parts, COUNT_OF(parts), &key) || columns.counter == NO_COLUMN || again) {
            if (name.data)
                reader_add(import, rows, &rocprof_source, name.data, &totals);
            text_set(&name, rows_cell(rows, columns.name));
            start_dispatch(import->record, rows, &columns, &totals);
        }
        if (columns.counter != NO_COLUMN) {
            totals.pass += hash_string(HASH_START, rows_cell(rows, columns.counter));
            rocprof_count(import->record, &totals, part,
                          part < TOTALS_PARTS ? rows_number(rows, columns.value) : NAN);
        }
    }
    if (name.data)
        reader_add(import, rows, &rocprof_source, name.data, &totals);
    free(columns.counters);
}

const Reader rocprof_reader = {&rocprof_source, read_dispatches,
                               .headers = {{NAME_HEADING, BEGIN_HEADING "|Counter_Name"},
                                           {NAME_HEADING, DISPATCH_HEADING, "gpu-id|GPU_ID|Agent_Id"}}};
