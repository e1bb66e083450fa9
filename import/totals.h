/* What is known of one or more launches of a kernel. Every count is a total over the launches, or NaN; the
 * ratios in the evidence are means, weighted by time. */
#pragma once

#include "record/record.h"
#include "record/roofs.h"

enum { TOTALS_PARTS = 45, TOTALS_COUNTS = ROOFS_MAX + LEVEL_COUNT + TOTALS_PARTS };
enum { EVIDENCE_FIELDS = sizeof(Evidence) / sizeof(double) };

typedef struct Totals {
    double launches, seconds;
    union {
        struct {
            double flops[ROOFS_MAX]; /* by roof_type_index; see totals_flops */
            double bytes[LEVEL_COUNT];
            double parts[TOTALS_PARTS]; /* raw counters, which may come from several passes */
        };
        double counts[TOTALS_COUNTS];
    };
    /* Works out FLOPs and bytes once all passes are joined. Returns a warning (static), or NULL. */
    const char *(*from_parts)(struct Totals *totals);
    /* Where the FLOPs and the DRAM bytes came from. import_add gives those left at 0 the source's. */
    CountedBy flops_by, bytes_by;
    Counted counted; /* what the bytes are */
    union {
        Evidence evidence;
        double evidence_fields[EVIDENCE_FIELDS];
    };
    uint64_t pass;        /* names the set of counters that was collected; see import_add */
    bool estimated;       /* its DRAM bytes are inferred from other counters */
    bool uncounted_flops; /* it does arithmetic that was not counted, so its FLOPs are unknown */
    bool per_second;      /* the file gives rates alone, so these are the totals of one second */
} Totals;

Totals totals_unknown(void); /* of one launch */

/* Where the FLOPs under a compute roof ("fp32", "tensor.bf16") are kept. The roof must be in the table. */
double *totals_flops(Totals *totals, const char *roof);

/* All of its FLOPs are under this roof, and it has none under any other. */
void totals_set_flops(Totals *totals, const RoofType *roof, double flops);

bool totals_have_flops(const Totals *totals); /* a count under any roof, even of 0 */
size_t totals_known_counts(const Totals *totals);
void totals_scale(Totals *totals, double factor);

/* Adds more launches. A total that either lacks is unknown. */
void totals_add(Totals *restrict sum, const Totals *restrict more);

/* Fills in what is unknown from another pass over the same work, scaled to the same number of launches. */
void totals_fill_in(Totals *totals, const Totals *pass);

/* Calls from_parts, and gives its warning. What the counters do not give stays as another pass gave it. */
const char *totals_count_parts(Totals *totals);
void totals_to_point(Totals *totals, Point *point); /* impossible figures become unknown in both */
