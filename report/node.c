#include "record/node.h"
#include "base/memory.h"
#include "record/measurements.h"
#include "report/verdicts.h"
#include <math.h>

enum { MATRIX_COLUMNS = 8 };

static bool is_marked(const ObservedRun *run, const char *id) {
    const Observation *row = run_find_id(run, id);
    return (row && row->is_behind) || check_find(run->checks, run->check_count, id, CHECK_UNKNOWN);
}

/* The mark is a sign too, for a pipe and for paper. */
static void add_cell(Table *table, const char *heading, unsigned flags, const char *text, bool marked) {
    table_cell(table, heading, flags | COLUMN_NUMBER, "%s%s", marked ? "* " : "", text)->style =
        marked ? STYLE_BAD : STYLE_PLAIN;
}

/* Under lasting load, if it was measured so. */
static void add_rate(Table *table, const char *heading, const ObservedRun *run, const char *id) {
    const Measurement *row = record_form_of(run->record, id, FORM_SUSTAINED);
    row = row ? row : record_measurement(run->record, id);
    if (row && (row->status == STATUS_OK || row->status == STATUS_FAILED))
        add_cell(table, heading, COLUMN_OPTIONAL,
                 row->status == STATUS_OK ? quantity(row->value, row->unit).text : "failed",
                 is_marked(run, row->id));
    else
        add_cell(table, heading, COLUMN_OPTIONAL, "", false);
}

static void drop_if_only_names(Table *table) {
    bool has_figures = false;
    for (size_t i = 1; i < table->column_count; i++)
        has_figures = has_figures || column_is_shown(table, i, ON_PAGE);
    table->row_count = has_figures ? table->row_count : 0;
}

static void add_loads(Report *report, const NodeRuns *node) {
    Table *table = report_table(report);
    for (size_t i = 0; i < node->count; i++) {
        const ObservedRun *run = node->runs[i];
        const double hottest_c = record_hottest_c(run->record);
        table_row(table, "Device", 0, run->record->device.id);
        add_rate(table, "DRAM", run, "dram.read");
        add_rate(table, "FP32", run, "fp32.fma");
        add_rate(table, "Tensor", run,
                 isnan(record_value(run->record, "tensor.bf16")) ? "tensor.fp16" : "tensor.bf16");
        add_cell(table, "Hottest", 0, isnan(hottest_c) ? "" : report_format(report, "%.0f °C", hottest_c),
                 false);
        table_number(table, "Most power", COLUMN_OPTIONAL, quantity(record_peak_power_w(run->record), "W"));
    }
    drop_if_only_names(table);
}

static void add_links(Report *report, const NodeRuns *node) {
    Table *table = report_table(report);
    for (size_t i = 0; i < node->count; i++) {
        const ObservedRun *run = node->runs[i];
        const DeviceFacts *device = &run->record->device;
        table_row(table, "Device", 0, device->id);
        table_text(table, "PCI address", COLUMN_OPTIONAL, device->pci);
        add_cell(table, "NVLinks", 0,
                 device->nvlink_count
                     ? report_format(report, "%zu of %zu", nvlinks_up(device), device->nvlink_count)
                 : is_marked(run, "nvlink") ? "none"
                                            : "",
                 is_marked(run, "nvlink") || is_marked(run, "nvlink-errors"));
        add_rate(table, "From host", run, "link.h2d");
        add_rate(table, "All at once", run, "link.h2d.together");
        add_rate(table, "From all peers", run, "peer.all");
    }
    drop_if_only_names(table);
}

static const char *path_words(Report *report, const Neighbour *link) {
    return strings_equal(link->path, PATH_SAME_DEVICE)
               ? "Within one device, so these are not the rates of a link"
               : report_format(report, "Path: %s%s", link->path,
                               link->direct == SWITCH_OFF ? ", with copies through the host" : "");
}

static void add_paths(Report *report, const NodeRuns *node) {
    ScopedMap paths = {0};
    for (size_t i = 0; i < node->count; i++) {
        for (size_t j = i + 1; j < node->count; j++) {
            const Neighbour *link = neighbour_of_record(node->runs[i]->record, node->runs[j]->record);
            Text *pairs = link ? map_obtain_named(&paths, path_words(report, link), sizeof *pairs) : NULL;
            if (pairs)
                list_printf(pairs, ", ", "%s and %s", node->runs[i]->record->device.id, link->id);
        }
    }
    FOR_EACH (entry, paths.entries, paths.count) {
        SCOPED char *pairs = text_take(entry->value);
        report_note(report, STYLE_PLAIN, "%s (%s).", entry->name, paths.count == 1 ? "every pair" : pairs);
    }
}

typedef struct {
    const char *id, *title;
    double unit;
} Matrix;

/* False if no cell is marked. Columns from `first` on, as many as a table holds. */
static bool add_matrix(Report *report, const NodeRuns *node, const Matrix *matrix, size_t first) {
    Table *table = report_table(report);
    bool any_marked = false, any_measured = false;
    for (size_t i = 0; i < node->count; i++) {
        const ObservedRun *run = node->runs[i];
        table_row(table, "To \\ from", 0, run->record->device.id);
        for (size_t j = first; j < node->count && j < first + MATRIX_COLUMNS; j++) {
            const char *source = report_format(report, "%s", node->runs[j]->record->device.id);
            SCOPED char *id = pair_id(matrix->id, source);
            const Measurement *row = record_measurement(run->record, id);
            const double value = measurement_value(row) / matrix->unit;
            const bool failed = row && row->status == STATUS_FAILED, marked = is_marked(run, id);
            add_cell(table, source, 0,
                     failed         ? "failed"
                     : isnan(value) ? "·"
                                    : report_format(report, "%.*f", (value < 100) + (value < 10), value),
                     marked);
            any_marked = any_marked || marked;
            any_measured = any_measured || failed || !isnan(value);
        }
    }
    table->row_count = any_measured ? table->row_count : 0;
    return any_marked;
}

static void add_node(Report *report, const NodeRuns *node) {
    static const Matrix matrices[] = {{"peer.copy", "Copies, in GB/s", 1e9},
                                      {"peer.read", "A kernel's reads, in GB/s", 1e9},
                                      {"peer.both", "Copies both ways at once, in GB/s for the two", 1e9},
                                      {"peer.latency", "Latency, in µs", 1e-6}};
    report_section(report, report_format(report, "node-%zu", report->block_count),
                   report_format(report, "The node %s", run_host(node->runs[0])), EVERYWHERE);
    add_loads(report, node);
    add_links(report, node);
    report_note(report, STYLE_DIM,
                "Rates are sustained ones where there are any. A * marks what failed its check.");
    add_paths(report, node);
    FOR_EACH (matrix, matrices, COUNT_OF(matrices)) {
        const size_t heading = report->block_count;
        bool is_told = matrix == matrices;
        report_add(report, BLOCK_HEADING, matrix->title);
        for (size_t first = 0; first < node->count; first += MATRIX_COLUMNS)
            is_told = add_matrix(report, node, matrix, first) || is_told;
        for (size_t i = heading; !is_told && i < report->block_count; i++)
            report->blocks[i]->medium = ON_PAGE;
    }
}

void add_nodes(Report *report, const Judgement *health) {
    for (size_t i = 0; i < health->device_count; i++) {
        const ObservedRun *run = health->devices[i].run;
        if (run->node && run->node->count > 1 && run->node->runs[0] == run)
            add_node(report, run->node);
    }
}
