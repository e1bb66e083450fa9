/* The one table of roofs. */
#pragma once

#include "record/record.h"

#define ROOFS_MAX 32

typedef enum { ROOF_MEMORY, ROOF_COMPUTE } RoofKind;

enum {
    ROOF_TENSOR = 1,       /* it runs on matrix units */
    ROOF_HEADLINE = 2,     /* one of the few that sum up a board */
    ROOF_MEMORY_CLOCK = 4, /* it follows the memory's clock; all others follow the core's */
};

typedef struct {
    const char *name;  /* "dram", "l2", "shared", "fp32", "int8", "tensor.bf16"... */
    const char *label; /* in figures: "DRAM", "Tensor BF16" */
    RoofKind kind;
    const char *unit; /* "B/s", "FLOP/s" or "OP/s" */
    unsigned flags;
    const char *faster; /* the roof of a faster form of its precision, which counts may hide; or NULL */
} RoofType;

/* Memory from DRAM inwards, then compute. NULL past the end, or for an unknown or NULL name. */
const RoofType *roof_type_at(size_t index);
const RoofType *roof_type_find(const char *name);
size_t roof_type_index(const RoofType *type); /* below ROOFS_MAX */

/* Appends the names of the roofs of a kind, with commas between them. */
void roof_list_names(Text *names, RoofKind kind);

/* The unit of a point's rate: its precision's if it does arithmetic, else "B/s". */
const char *point_rate_unit(const Point *point);
