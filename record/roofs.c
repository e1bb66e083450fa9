#include "record/roofs.h"
#include <string.h>

static const RoofType roof_types[] = {
    {"dram", "DRAM", ROOF_MEMORY, "B/s", .flags = ROOF_HEADLINE | ROOF_MEMORY_CLOCK},
    {"l3", "L3", ROOF_MEMORY, "B/s", .flags = 0},
    {"l2", "L2", ROOF_MEMORY, "B/s", .flags = 0},
    {"l1", "L1", ROOF_MEMORY, "B/s", .flags = 0},
    {"shared", "Shared", ROOF_MEMORY, "B/s", .flags = 0},
    {"fp64", "FP64", ROOF_COMPUTE, "FLOP/s", .flags = ROOF_HEADLINE},
    {"fp32", "FP32", ROOF_COMPUTE, "FLOP/s", .flags = ROOF_HEADLINE},
    {"fp16", "FP16", ROOF_COMPUTE, "FLOP/s", .flags = 0},
    {"bf16", "BF16", ROOF_COMPUTE, "FLOP/s", .flags = 0},
    {"int32", "INT32", ROOF_COMPUTE, "OP/s", .flags = 0},
    {"int8", "INT8", ROOF_COMPUTE, "OP/s", .flags = 0},
    {"tensor.fp64", "Tensor FP64", ROOF_COMPUTE, "FLOP/s", .flags = ROOF_TENSOR},
    {"tensor.fp32", "Tensor FP32", ROOF_COMPUTE, "FLOP/s", .flags = ROOF_TENSOR},
    {"tensor.tf32", "Tensor TF32", ROOF_COMPUTE, "FLOP/s", .flags = ROOF_TENSOR},
    {"tensor.bf16", "Tensor BF16", ROOF_COMPUTE, "FLOP/s", .flags = ROOF_TENSOR | ROOF_HEADLINE},
    {"tensor.fp16", "Tensor FP16", ROOF_COMPUTE, "FLOP/s", .flags = ROOF_TENSOR,
     .faster = "tensor.fp16.acc16"},
    {"tensor.fp16.acc16", "Tensor FP16 acc16", ROOF_COMPUTE, "FLOP/s", .flags = ROOF_TENSOR},
    {"tensor.fp8", "Tensor FP8", ROOF_COMPUTE, "FLOP/s", .flags = ROOF_TENSOR},
    {"tensor.int8", "Tensor INT8", ROOF_COMPUTE, "OP/s", .flags = ROOF_TENSOR},
    {"tensor.fp4", "Tensor FP4", ROOF_COMPUTE, "FLOP/s", .flags = ROOF_TENSOR},
    {"tensor.bf16.sparse", "Sparse BF16", ROOF_COMPUTE, "FLOP/s", .flags = ROOF_TENSOR},
    {"tensor.fp8.sparse", "Sparse FP8", ROOF_COMPUTE, "FLOP/s", .flags = ROOF_TENSOR},
    {"tensor.int8.sparse", "Sparse INT8", ROOF_COMPUTE, "OP/s", .flags = ROOF_TENSOR},
};

_Static_assert(COUNT_OF(roof_types) <= ROOFS_MAX, "every roof must fit");

const RoofType *roof_type_at(size_t index) {
    return index < COUNT_OF(roof_types) ? &roof_types[index] : NULL;
}

const RoofType *roof_type_find(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(roof_types); i++)
        if (strcmp(roof_types[i].name, name) == 0)
            return &roof_types[i];
    return NULL;
}

size_t roof_type_index(const RoofType *type) {
    return (size_t)(type - roof_types);
}

void roof_list_names(Text *names, RoofKind kind) {
    FOR_EACH (roof_type, roof_types, COUNT_OF(roof_types))
        if (roof_type->kind == kind)
            text_add_item(names, roof_type->name);
}

const char *point_rate_unit(const Point *point) {
    const RoofType *roof = roof_type_find(point->precision);
    if (!(point->flops > 0))
        return "B/s";
    return roof && roof->kind == ROOF_COMPUTE ? roof->unit : "FLOP/s";
}
