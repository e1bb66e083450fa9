/* Nsight Compute's metrics by name. */
#include "base/memory.h"
#include "import/ncu/ncu.h"
#include <ctype.h>
#include <string.h>

#define FLOAT_METRIC "__sass_thread_inst_executed_op_%s_pred_on.sum"
#define FLOAT_RATE FLOAT_METRIC ".per_cycle_elapsed"
#define FLOAT_RATE_LABEL "Predicated-On %s Thread Instructions Executed Per Cycle"
#define TENSOR_PREFIX "sm__ops_path_tensor_"

static const struct {
    int wanted;
    const char *names;
} metrics[] = {NCU_METRICS(AS_STRUCT)};

static const char *const float_instructions[FLOAT_COUNTERS] = {
    "dadd", "dmul", "dfma", "fadd", "fmul", "ffma", "hadd", "hmul", "hfma", "fadd2", "fmul2", "ffma2"};

/* Each chip has some of these; Nsight Compute reports the others as n/a. */
static const struct {
    const char *source, *results, *roof;
} tensor_sources[] = {
    {"fp64", "", "tensor.fp64"},
    {"tf32", "_dst_fp32", "tensor.tf32"},
    {"bf16", "_dst_fp32", "tensor.bf16"},
    {"fp16", "|_dst_fp16|_dst_fp32", "tensor.fp16"},
    {"fp16_bf16_tf32", "_dst_fp32", "tensor.fp16"}, /* Turing, which has only the first */
    {"fp8", "|_dst_fp16|_dst_fp32", "tensor.fp8"},
    {"fp4_fp6_fp8", "_dst_fp16|_dst_fp32", "tensor.fp8"},
    {"fp4_fp6", "_dst_fp16|_dst_fp32", "tensor.fp8"}, /* unscaled, they run at its rate */
    {"fp4", "_dst_fp32", "tensor.fp4"},
    {"int8", "", "tensor.int8"},
    {"int4", "", NULL}, /* no roof: collected so that such work is not missed */
    {"int1", "", NULL},
};

char *ncu_wanted_metrics(void) {
    Text list = {0};
    text_add(&list, "device__attribute_display_name");
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        SCOPED char **names = list_split(metrics[i].names, '|', NULL);
        for (int j = 0; j < metrics[i].wanted; j++)
            text_printf(&list, ",%s", names[j]);
    }
    for (size_t i = 0; i < FLOAT_COUNTERS; i++)
        text_printf(&list, ",smsp" FLOAT_METRIC, float_instructions[i]);
    for (size_t i = 0; i < COUNT_OF(tensor_sources); i++) {
        SCOPED char **results = list_split(tensor_sources[i].results, '|', NULL);
        for (char **result = results; *result; result++)
            text_printf(&list, "," TENSOR_PREFIX "src_%s%s.sum", tensor_sources[i].source, *result);
    }
    return text_take(&list);
}

/* Keys are in lower case. Bars separate the names. */
PRINTF_LIKE(3, 4) static void name_slot(Ncu *ncu, size_t slot, const char *format, ...) {
    char *names = arena_keep(&ncu->slots.arena, FORMATTED(format));
    for (char *at = names; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    while (names)
        *(NcuSlot *)map_obtain_named(&ncu->slots, strsep(&names, "|"), sizeof(NcuSlot)) = (NcuSlot)slot;
}

Ncu ncu_open(Import *import, Rows *rows) {
    Ncu ncu = {.import = import, .rows = rows};
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        name_slot(&ncu, i, "%s", metrics[i].names);
    for (size_t i = 0; i < FLOAT_COUNTERS; i++) {
        const char *name = float_instructions[i];
        name_slot(&ncu, NCU_FLOAT_COUNTS + i, "sm" FLOAT_METRIC "|smsp" FLOAT_METRIC, name, name);
        name_slot(&ncu, NCU_FLOAT_RATES + i, "sm" FLOAT_RATE "|smsp" FLOAT_RATE "|" FLOAT_RATE_LABEL, name,
                  name, name);
    }
    return ncu;
}

static const RoofType *tensor_roof(const char *name) {
    const char *source = strstr(name, "_src_") + strlen("_src_");
    for (size_t i = 0; i < COUNT_OF(tensor_sources); i++) {
        size_t length = strlen(tensor_sources[i].source);
        if (string_starts_with(source, tensor_sources[i].source) &&
            (source[length] == '.' || string_starts_with(source + length, "_dst_") ||
             string_starts_with(source + length, "_sparsity_")))
            return roof_type_find(tensor_sources[i].roof);
    }
    return NULL;
}

/* Such as Blackwell's qfma4. Counts by class (op_fp32) hold the same instructions again. */
static bool counts_other_arithmetic(const char *name) {
    return string_starts_with(name, "sm") && strstr(name, "__sass_thread_inst_executed_op_") &&
           name_has_part(name, "add|mul|fma") &&
           is_one_of(strchrnul(name, '.'), ".sum|.sum.per_cycle_elapsed");
}

static NcuSlot new_work_slot(Ncu *ncu, const char *name) {
    bool tensor =
        (string_starts_with(name, TENSOR_PREFIX) || string_starts_with(name, "smsp__ops_path_tensor_")) &&
        strstr(name, "_src_") && strcmp(strchrnul(name, '.'), ".sum") == 0 && !strstr(name, "_realtime");
    if ((!tensor && !counts_other_arithmetic(name)) || ncu->work_count == COUNT_OF(ncu->work))
        return NCU_NO_SLOT;
    size_t index = ncu->work_count++;
    *(NcuSlot *)map_obtain_named(&ncu->slots, name, sizeof(NcuSlot)) = (NcuSlot)(NCU_WORK + index);
    ncu->work[index].name = map_intern(&ncu->slots, name);
    ncu->work[index].roof = tensor ? tensor_roof(name) : NULL;
    ncu->work[index].form = (string_starts_with(name, "smsp") ? 8U : 0) +
                            (strstr(name, "tensor_op_") ? 4U : 0) + (strstr(name, "_dst_") ? 2U : 0) +
                            (strstr(name, "_sparsity_") ? 1U : 0);
    return (NcuSlot)(NCU_WORK + index);
}

static bool is_tensor_utilization(const char *name, const char *unit) {
    return (strstr(name, "pipe_tensor") || strstr(name, "pipe tensor") ||
            string_starts_with(name, "tensor (")) &&
           (strstr(name, ".pct_of_peak") || strcmp(unit, "%") == 0);
}

NcuSlot ncu_slot(Ncu *ncu, const char *metric, const char *unit) {
    char name[128];
    size_t length = strlen(metric);
    if (length >= sizeof name)
        return NCU_NO_SLOT;
    for (size_t i = 0; i <= length; i++)
        name[i] = (char)(metric[i] >= 'A' && metric[i] <= 'Z' ? metric[i] - 'A' + 'a' : metric[i]);
    const NcuSlot *slot = map_get_named(&ncu->slots, name);
    if (!slot)
        return is_tensor_utilization(name, unit) ? NCU_TENSOR_BUSY : new_work_slot(ncu, name);
    /* Two metrics have the label Memory Throughput. */
    return *slot == NCU_DRAM_RATE && strcmp(unit, "%") == 0 ? NCU_NO_SLOT : *slot;
}
