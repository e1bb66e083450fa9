/* nvprof's metrics, which are means over a kernel's launches. Their times are in its trace. */
#include "base/memory.h"
#include "import/readers.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TRANSACTION_BYTES 32
#define SHARED_TRANSACTION_BYTES 128

static const LaunchSource source = {"nvprof", NVPROF_REMEDY, .vendor = VENDOR_NVIDIA};

#define METRICS(X)                                                                                           \
    X(SINGLE, "flop_count_sp")                                                                               \
    X(DOUBLE, "flop_count_dp")                                                                               \
    X(HALF, "flop_count_hp")                                                                                 \
    X(DRAM_READS, "dram_read_transactions")                                                                  \
    X(DRAM_WRITES, "dram_write_transactions")                                                                \
    X(DRAM_READ_BYTES, "dram_read_bytes")                                                                    \
    X(DRAM_WRITE_BYTES, "dram_write_bytes")                                                                  \
    X(L2_READS, "l2_read_transactions")                                                                      \
    X(L2_WRITES, "l2_write_transactions")                                                                    \
    X(LOADS, "gld_transactions")                                                                             \
    X(STORES, "gst_transactions")                                                                            \
    X(LOAD_USE, "gld_efficiency")                                                                            \
    X(STORE_USE, "gst_efficiency")                                                                           \
    X(SHARED_LOADS, "shared_load_transactions")                                                              \
    X(SHARED_STORES, "shared_store_transactions")                                                            \
    X(SHARED_LOAD_WAYS, "shared_load_transactions_per_request")                                              \
    X(SHARED_STORE_WAYS, "shared_store_transactions_per_request")                                            \
    X(SHARED_USE, "shared_efficiency")                                                                       \
    X(LOCAL_LOADS, "local_load_transactions")                                                                \
    X(LOCAL_STORES, "local_store_transactions")                                                              \
    X(OCCUPANCY, "achieved_occupancy")                                                                       \
    X(L1_HITS, "global_hit_rate")                                                                            \
    X(L2_HITS, "l2_tex_read_hit_rate")                                                                       \
    X(ISSUE_BUSY, "issue_slot_utilization")                                                                  \
    X(STALL_MEMORY, "stall_memory_dependency")                                                               \
    X(STALL_DEPENDENCY, "stall_exec_dependency")                                                             \
    X(STALL_BARRIER, "stall_sync")                                                                           \
    X(TENSOR_USE, "tensor_precision_fu_utilization")

enum { METRICS(AS_ENUM) METRIC_COUNT };
static const char *const metric_names[] = {METRICS(AS_VALUE)};

typedef struct {
    Text name, device;
    double launches, values[METRIC_COUNT];
} Means;

static void describe_accesses(const double *v, Evidence *e) {
    double used = v[LOADS] * fmin(v[LOAD_USE], 1) + v[STORES] * fmin(v[STORE_USE], 1);
    if (!isnan(v[LOAD_USE] + v[STORE_USE])) {
        e->request_bytes = TRANSACTION_BYTES * used;
        e->sector_use = used / (v[LOADS] + v[STORES]);
    }
    /* Wide accesses take several transactions with no conflict; their efficiency stays high. */
    double transactions = v[SHARED_LOADS] + v[SHARED_STORES];
    double requests =
        v[SHARED_LOADS] / fmax(v[SHARED_LOAD_WAYS], 1) + v[SHARED_STORES] / fmax(v[SHARED_STORE_WAYS], 1);
    if (v[SHARED_USE] > 0)
        e->bank_ways = fmax(1, fmin(transactions / requests, 1 / v[SHARED_USE]));
    e->shared_bytes = SHARED_TRANSACTION_BYTES * transactions / fmax(e->bank_ways, 1);
    e->spill_traffic_bytes = TRANSACTION_BYTES * (v[LOCAL_LOADS] + v[LOCAL_STORES]);
}

static Totals totals_of(const double *v) {
    Totals totals = totals_unknown();
    Evidence *e = &totals.evidence;
    *totals_flops(&totals, "fp32") = v[SINGLE];
    *totals_flops(&totals, "fp64") = v[DOUBLE];
    *totals_flops(&totals, "fp16") = v[HALF];
    totals.uncounted_flops = v[TENSOR_USE] > 0;
    double read = fmax(TRANSACTION_BYTES * v[DRAM_READS], v[DRAM_READ_BYTES]);
    totals.bytes[LEVEL_DRAM] = read + fmax(TRANSACTION_BYTES * v[DRAM_WRITES], v[DRAM_WRITE_BYTES]);
    totals.bytes[LEVEL_L2] = TRANSACTION_BYTES * (v[L2_READS] + v[L2_WRITES]);
    totals.bytes[LEVEL_L1] = TRANSACTION_BYTES * (v[LOADS] + v[STORES]);
    e->read_share = read / totals.bytes[LEVEL_DRAM];
    describe_accesses(v, e);
    e->occupancy = v[OCCUPANCY];
    e->l1_hit_rate = v[L1_HITS];
    e->l2_hit_rate = v[L2_HITS];
    e->issue_busy = v[ISSUE_BUSY];
    e->memory_stalls = v[STALL_MEMORY];
    e->dependency_stalls = v[STALL_DEPENDENCY];
    e->barrier_stalls = v[STALL_BARRIER];
    return totals;
}

static void end_kernel(Import *import, Rows *rows, Means *means) {
    if (means->name.length) {
        Totals totals = totals_of(means->values);
        totals_scale(&totals, means->launches);
        for (size_t i = 0; i < METRIC_COUNT; i++)
            totals.pass |= (uint64_t)!isnan(means->values[i]) << i;
        reader_add(import, rows, &source, means->name.data, &totals);
        if (totals.uncounted_flops)
            record_warn(import->record,
                        "nvprof does not count tensor work, so the FLOPs of kernels that do it are unknown");
    }
    text_clear(&means->name);
    text_clear(&means->device);
    for (size_t i = 0; i < METRIC_COUNT; i++)
        means->values[i] = NAN;
}

/* A count, a percentage, or a level such as "Low (2)". */
static double value_of(Rows *rows, size_t column, size_t metric) {
    const char *cell = rows_cell(rows, column), *level = strchr(cell, '(');
    if (metric == TENSOR_USE)
        return level ? number_scan(level + 1).value : NAN;
    if (*cell == '<') /* <OVERFLOW>, <INVALID> */
        return NAN;
    Number number = number_scan(cell);
    return *number.rest == '%' ? number.value / 100 : rows_number(rows, column);
}

/* `columns` are those of the invocations, the metric and its mean. */
static void store_metric(Import *import, Rows *rows, Means *means, const char *device, const char *kernel,
                         const size_t columns[3]) {
    if (strcmp(kernel, text_string(&means->name)) != 0 || !means->name.length ||
        strcmp(device, text_string(&means->device)) != 0) {
        end_kernel(import, rows, means);
        text_add(&means->name, kernel);
        text_add(&means->device, device);
        means->launches = rows_number(rows, columns[0]);
        if (!(means->launches >= 1))
            lines_fail(&rows->lines, "the number of invocations is missing; export the file again");
        chip_set_name(&import->chip, device);
    }
    for (size_t i = 0; i < METRIC_COUNT; i++)
        if (strcmp(rows_cell(rows, columns[1]), metric_names[i]) == 0)
            means->values[i] = value_of(rows, columns[2], i);
}

static void read_csv(Import *import, Rows *rows, Means *means) {
    size_t device = rows_find(rows, "Device"), kernel = rows_find(rows, "Kernel");
    const size_t columns[] = {rows_find(rows, "Invocations"), rows_find(rows, "Metric Name"),
                              rows_find(rows, "Avg")};
    while (rows_next_of_table(rows, kernel, "Kernel", columns[2]))
        store_metric(import, rows, means, rows_cell(rows, device), rows_cell(rows, kernel), columns);
}

/* Lines 'Device "NAME"' and "Kernel: NAME" head the rows. */
static void read_text(Import *import, Rows *rows, Means *means) {
    SCOPED char *device = NULL, *kernel = NULL;
    while (lines_next(&rows->lines) && !strstr(text_string(&rows->lines.line), " result:")) {
        const char *line = text_string(&rows->lines.line);
        line += strspn(line, " \t");
        rows_split(rows, SEPARATOR_GAP);
        if (string_starts_with(line, "Device \"")) {
            free(device);
            device = utf8_clean(line + 8, strcspn(line + 8, "\""));
        } else if (string_starts_with(line, "Kernel: ")) {
            free(kernel);
            kernel = utf8_clean(line + 8, strlen(line + 8));
        } else if (device && kernel && rows->count > 3 && *line >= '0' && *line <= '9') {
            if (!rows->lines.terminated && rows->count < 6)
                rows_fail_short(rows);
            store_metric(import, rows, means, device, kernel, (const size_t[]){0, 1, rows->count - 1});
        }
    }
}

static void read_metrics(Import *import, Rows *rows) {
    if (import->options.per_launch)
        lines_fail(&rows->lines, "nvprof's metrics are means over launches; leave out --per-launch");
    Means means = {0};
    if (rows_have(rows, "Kernel"))
        read_csv(import, rows, &means);
    else
        read_text(import, rows, &means);
    end_kernel(import, rows, &means);
    text_free(&means.name);
    text_free(&means.device);
}

const Reader nvprof_reader = {
    &source, read_metrics, {{"Invocations", "Metric Name", "Avg"}}, .reads_aligned = true};
