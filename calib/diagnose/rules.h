/* What the rules share. Any figure may be NaN, and a comparison with NaN is false: `x > limit` reads "is
 * known to be over", `!(x > limit)` "is not known to be over", and fmin and fmax skip what is unknown. */
#pragma once

#include "calib/roofline.h"

/* One point under examination. It has no name here, so that no rule can depend on one. */
typedef struct {
    const Record *record;
    const Roofline *roofline;
    const Point *point;
    const Evidence *evidence;
    const Roof *roof;        /* the one that applies, or NULL */
    const RoofType *missing; /* the roof for lack of which none applies, or NULL */
    bool on_cpu;
    double seconds;
    double compute_seconds; /* its FLOPs at the roof of their precision */
    double dram_seconds;    /* its DRAM bytes at the rate of `dram_probe` */
    const char *dram_probe; /* the one with the nearest mix of reads and writes */
    double least_seconds;   /* what its roofs allow */
    double reached;         /* least_seconds over seconds */
    double bound_seconds;   /* what its busiest pipe or link allows, where that explains its time */
    Finding *findings;
    size_t finding_count;
} Case;

Case case_of(const Record *record, const Roofline *roofline, const Point *point);

/* A saving of the kernel's own time is cut to the part of that time which no other kernel hides. */
void add_finding(Case *c, FindingKind kind, double saving_seconds, const char *advice, const char *evidence,
                 ...) PRINTF_LIKE(5, 6);

/* The time saved if only the share `kept` of it remained, but no less than `floor_seconds`. */
double saving_if_kept(const Case *c, double kept, double floor_seconds);

/* Whether a saving, so cut, is large enough to report. */
bool worth_fixing(const Case *c, double saving_seconds);

/* As add_finding, if the saving is worth fixing. */
#define ADD_WASTE(c, kind, saving, ...)                                                                      \
    (worth_fixing((c), (saving)) ? add_finding((c), (kind), (saving), __VA_ARGS__) : (void)0)

/* What a line of source has of some cost. */
typedef double LineCost(const Evidence *line, const void *context);

double line_field(const Evidence *line, const void *offset); /* with the context EVIDENCE_FIELD(name) */
#define EVIDENCE_FIELD(name) (&(const size_t){offsetof(Evidence, name)})

/* Ends the evidence of the last finding, if that is of this kind, with the lines that have most of the cost.
 */
void name_lines(Case *c, FindingKind kind, LineCost *cost, const void *context);

bool under_roof(const Case *c, RoofKind kind);
bool under_tensor_roof(const Case *c);

/* The named roof's rate at this point's clock, or NaN. */
double roof_rate(const Case *c, const char *name);

/* A curve's rate at `x` over its best rate, or NaN if the record lacks it. Of several series, the one
 * with the nearest number of chains is read. */
double curve_share(const Record *record, const char *name, double chains, double x);

/* The rules. Each adds its finding to the case if it applies. docs/findings.md describes them. */

/* Where two would save the same, the earlier one is the more specific cause. */
#define WASTE_RULES(RULE)                                                                                    \
    RULE(find_launch_bound)                                                                                  \
    RULE(find_channels_first)                                                                                \
    RULE(find_explicit_mask)                                                                                 \
    RULE(find_small_grid)                                                                                    \
    RULE(find_partial_wave)                                                                                  \
    RULE(find_host_memory)                                                                                   \
    RULE(find_atomic_bound)                                                                                  \
    RULE(find_uncoalesced)                                                                                   \
    RULE(find_bank_conflicts)                                                                                \
    RULE(find_repeated_dram_traffic)                                                                         \
    RULE(find_repeated_cache_traffic)                                                                        \
    RULE(find_register_spill)                                                                                \
    RULE(find_busy_pipe)                                                                                     \
    RULE(find_low_occupancy)                                                                                 \
    RULE(find_dependent_chain)                                                                               \
    RULE(find_barrier_stalls)                                                                                \
    RULE(find_instruction_bound)                                                                             \
    RULE(find_memory_latency)

#define DECLARE_RULE(name) void name(Case *c);
WASTE_RULES(DECLARE_RULE)

/* These say how close the point is to its roof, not what it wastes. */
void find_above_roof(Case *c);
void find_near_roof(Case *c);
void find_unexplained(Case *c);
void find_clock_mismatch(Case *c);
void find_uncertain_counts(Case *c);

/* What keeps a point on a CPU from its roof. */
void find_cpu_limits(Case *c);

/* These find no fault in the kernel, but a faster way to do its job. */
void find_transfer_bound(Case *c);
void find_slow_precision(Case *c);
void find_unfused(Case *c);
void find_unfused_optimizer(Case *c);

/* Replaces advice on a kernel's code, in the findings so far, if that code is a library's. */
void fit_advice_to_library(Case *c);

extern const char fewer_instructions_advice[];
bool is_of_pytorch(const Record *record);
const char *launch_advice(const Record *record, const Point *point);

/* summary.c: the answer for a whole program: its time, the least that its roofs allow, and what would save
 * most. */

/* Fills the empty summary of a record whose points have been diagnosed, and each point's share. */
void summarize(Record *record);
