#include "base/memory.h"
#include "import/readers.h"
#include "record/measurements.h"
#include <string.h>

typedef struct {
    const char *names, *id;
} Ceiling;

/* People label ERT's ceilings as they like, so these are words to look for in a label. */
static const Ceiling ert_ceilings[] = {
    {"DRAM|HBM|HBM2|HBM2e|HBM3|HBM3e|DDR|DDR4|DDR5|MCDRAM",
     "dram.copy"}, /* its kernel reads and writes each word */
    {"L3|LLC", "l3.read"},
    {"L2", "l2.read"},
    {"L1", "l1.read"},
    {"FP64|DP|double", "fp64.fma"},
    {"FP32|SP|single", "fp32.fma"},
    {"FP16|HP|half", "fp16.fma"},
};

static const Ceiling rocprof_ceilings[] = {
    {"HBMBw", "dram.copy"},
    {"MALLBw", "l3.read"},
    {"L2Bw", "l2.read"},
    {"L1Bw", "l1.read"},
    {"LDSBw", "shared.read"},
    {"FP64Flops", "fp64.fma"},
    {"FP32Flops", "fp32.fma"},
    {"FP16Flops", "fp16.fma"},
    {"BF16Flops", "bf16.fma"},
    {"I32Ops", "int32.mad"},
    {"I8Ops", "int8.dot"},
    {"MFMAF64Flops", "tensor.fp64"},
    {"MFMAF32Flops", "tensor.fp32"},
    {"MFMABF16Flops", "tensor.bf16"},
    {"MFMAF16Flops", "tensor.fp16"},
    {"MFMAF8Flops", "tensor.fp8"},
    {"MFMAI8Ops", "tensor.int8"},
};

/* Both tools give billions a second, and zero for what they did not measure. Of two for one roof, such as
 * with and without FMA, the higher is the roof. */
static void add_ceiling(Record *record, const Ceiling *ceiling, double billions) {
    if (!(billions > 0 && billions < 1e12) || record_value(record, ceiling->id) > billions * 1e9)
        return;
    Measurement *measurement = record_measurement(record, ceiling->id);
    if (!measurement)
        measurement = record_add_measurement(record, ceiling->id, measurement_type(ceiling->id).unit);
    measurement->status = STATUS_OK;
    measurement->value = billions * 1e9;
}

static Record *new_record(const char *tool, const char *origin) {
    SCOPED char *name = string_format("%s roofs of %s", tool, origin);
    return record_new(name);
}

/* NULL for a label that names no roof, or one of the matrix units, which ERT does not measure. */
static const Ceiling *ert_ceiling(const char *label) {
    /* Older versions measure in double precision alone. */
    SCOPED char *words = string_copy(is_one_of(label, "GFLOPs") ? "FP64" : label);
    const Ceiling *found = NULL;
    for (char *rest = words, *word; (word = strsep(&rest, " _-,()/"));) {
        if (is_one_of(word, "tensor|TC|matrix|MFMA"))
            return NULL;
        for (size_t i = 0; i < COUNT_OF(ert_ceilings) && !found; i++)
            found = is_one_of(word, ert_ceilings[i].names) ? &ert_ceilings[i] : NULL;
    }
    return found;
}

static void add_ert_pairs(Record *record, const json_t *group, const char *unit) {
    const json_t *pairs = json_object_get(group, "data");
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        const char *name = json_string_value(json_array_get(pair, 0));
        const Ceiling *ceiling = name ? ert_ceiling(name) : NULL;
        if (ceiling && strings_equal(measurement_type(ceiling->id).unit, unit))
            add_ceiling(record, ceiling, json_number_value(json_array_get(pair, 1)));
        else if (name)
            record_warn(record,
                        "ERT's ceiling '%.60s' is left out; Rafter reads labels that name a level (DRAM, L2) "
                        "or a precision of the vector units (FP64)",
                        name);
    }
}

static Record *read_ert(Lines *lines, const char *file_name) {
    ScopedText text = {0};
    while (lines_next(lines))
        text_printf(&text, "%s\n", text_string(&lines->line));
    json_auto_t *document = json_loads(text_string(&text), 0, NULL);
    const json_t *empirical = json_object_get(document, "empirical");
    if (!json_is_object(empirical))
        return NULL;
    const json_t *host = json_object_get(json_object_get(empirical, "metadata"), "HOSTNAME");
    const char *host_name = json_string_value(json_is_array(host) ? json_array_get(host, 0) : host);
    Record *record = new_record("ERT", host_name ? host_name : file_name);
    add_ert_pairs(record, json_object_get(empirical, "gbytes"), "B/s");
    add_ert_pairs(record, json_object_get(empirical, "gflops"), "FLOP/s");
    return record;
}

static bool find_rocprof_header(Rows *rows) {
    for (const char *separator = ",;\t|"; *separator; separator++) {
        rows_split(rows, *separator);
        if (rows_have(rows, "HBMBw") && rows->count > 1)
            return true;
    }
    return false;
}

/* The file has a row for each device of a node, which are alike; the first one serves. */
static Record *read_rocprof(Rows *rows, const char *file_name) {
    size_t columns[COUNT_OF(rocprof_ceilings)], width = rows->count;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        columns[i] = rows_find(rows, rocprof_ceilings[i].names);
    Record *record = new_record("rocprofiler", file_name);
    field_set(&record->device.vendor, "AMD");
    if (rows_next(rows) && (rows->count >= width || rows->lines.terminated || rows_fail_short(rows)))
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            add_ceiling(record, &rocprof_ceilings[i], rows_number(rows, columns[i]));
    return record;
}

static Record *read_either(Rows *rows, const char *file_name) {
    while (lines_next(&rows->lines) && rows->lines.number < 20) {
        const char *line = text_string(&rows->lines.line);
        if (line[strspn(line, " \t")] == '{') {
            lines_hold(&rows->lines);
            return read_ert(&rows->lines, file_name);
        }
        if (find_rocprof_header(rows))
            return read_rocprof(rows, file_name);
    }
    return NULL;
}

Record *import_roofs(const char *path, const char *bytes, size_t length, Error *error) {
    FILE *stream = length ? fmemopen((void *)bytes, length, "r") : NULL;
    if (!stream)
        return NULL;
    Error problem = {0};
    Rows rows = {.lines = lines_open(stream, &problem)};
    Record *record = read_either(&rows, basename(path));
    if (record && (rows.lines.failed || !record->measurement_count)) {
        error_set(error, ERROR_FAILED, "%s",
                  rows.lines.failed ? problem.message : "it holds no measured ceiling; run its tool again");
        record_free(record);
        record = NULL;
    }
    rows_close(&rows);
    (void)fclose(stream);
    return record;
}
