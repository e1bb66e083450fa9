/* Rules about bytes that are moved needlessly. */
#include "base/units.h"
#include "calib/diagnose/rules.h"
#include <math.h>

#define WORDS_PER_SECTOR 8
#define POOR_SECTOR_USE 0.7 /* a coalesced access that is merely misaligned uses 0.8 */
#define LEAST_BANK_WAYS 1.5
#define LEAST_REREADS 3 /* staging every word through shared memory once makes 2 */

/* Its traffic is what it really made, and not what its author declared. */
static bool is_counted(const Point *point) {
    return point_was_profiled(point) || point->counted_by == COUNTED_BY_INSTRUMENTED;
}

/* The share of its time that the point gives to memory; all of it, unless counters say less. */
static double memory_share(const Case *c) {
    const Evidence *e = c->evidence;
    if (isnan(e->memory_stalls))
        return 1;
    return fmin(1, fmax(fmax(e->memory_stalls, e->l1_busy), c->dram_seconds / c->seconds));
}

static void add_curve_evidence(Text *text, double share, const char *condition) {
    if (share > 0)
        text_printf(text, "; %s this device gives %.0f%% of its best rate", condition, 100 * share);
}

static double wasted_sectors(const Evidence *line, const void *unused) {
    (void)unused;
    return line->request_bytes * (1 / line->sector_use - 1);
}

static double extra_passes(const Evidence *line, const void *unused) {
    (void)unused;
    return line->shared_bytes * (line->bank_ways - 1);
}

void find_uncoalesced(Case *c) {
    const Evidence *e = c->evidence;
    double use = e->sector_use;
    if (isnan(use) && e->access_stride >= 1)
        use = 1 / fmin(e->access_stride, WORDS_PER_SECTOR);
    if (!(use < POOR_SECTOR_USE))
        return;
    double on_curve = e->access_stride > 1 ? curve_share(c->record, "stride", NAN, e->access_stride) : NAN;
    /* Measured bytes include the waste, so that a point can be at the DRAM roof and still save time. But
     * where the threads ask for as many bytes as DRAM moves, a cache has absorbed it. */
    double dram_use = fmin(1, fmax(use, e->request_bytes / c->point->bytes[LEVEL_DRAM]));
    bool whole_sectors = is_counted(c->point);
    double floor_seconds =
        whole_sectors ? fmax(c->compute_seconds, c->dram_seconds * dram_use) : c->least_seconds;
    double saving = saving_if_kept(c, 1 - memory_share(c) * (1 - fmin(use, on_curve)), floor_seconds);
    ScopedText more = {0};
    if (e->access_stride > 1)
        text_printf(&more, "; neighbouring threads are %.0f words apart", e->access_stride);
    add_curve_evidence(&more, on_curve, "at the nearest stride measured");
    /* Sectors that come far faster than gathers do are not scattered. */
    const double gather_seconds = c->point->bytes[LEVEL_DRAM] * (1 - use) / (4 * WORDS_PER_SECTOR) /
                                  record_value(c->record, "gather.dram");
    if (whole_sectors && gather_seconds > NEAR_ROOF * c->seconds && gather_seconds < 1.2 * c->seconds) {
        c->bound_seconds = fmax(c->bound_seconds, fmin(gather_seconds, c->seconds));
        text_printf(&more, "; it is at %.0f%% of this board's rate for scattered reads of DRAM",
                    100 * gather_seconds / c->seconds);
    }
    ADD_WASTE(c, FINDING_UNCOALESCED, saving,
              "Have neighbouring threads touch neighbouring words: swap the thread indices, store a "
              "structure of arrays, or reorder through a tile in shared memory.",
              "Threads use %.0f%% of the memory sectors that they touch%s.", 100 * use, text_string(&more));
    name_lines(c, FINDING_UNCOALESCED, wasted_sectors, NULL);
}

void find_bank_conflicts(Case *c) {
    const Evidence *e = c->evidence;
    if (!(e->bank_ways >= LEAST_BANK_WAYS) || c->on_cpu)
        return;
    double on_curve = curve_share(c->record, "banks", NAN, e->bank_ways);
    double kept = isnan(on_curve) ? 1 / e->bank_ways : on_curve;
    double shared_seconds = e->shared_bytes / roof_rate(c, "shared") / kept;
    if (isnan(shared_seconds))
        shared_seconds = c->seconds * fmin(1, e->l1_busy);
    double saving = saving_if_kept(c, 1 - shared_seconds / c->seconds * (1 - kept), c->least_seconds);
    ScopedText more = {0};
    add_curve_evidence(&more, on_curve, "with such conflicts");
    ADD_WASTE(c, FINDING_BANK_CONFLICTS, saving,
              "Pad each row of the shared tile by one word, or swizzle its columns, so that a warp's "
              "threads fall in different banks.",
              "A shared-memory access takes %.3g passes where one would do%s.", e->bank_ways,
              text_string(&more));
    name_lines(c, FINDING_BANK_CONFLICTS, extra_passes, NULL);
}

void find_repeated_dram_traffic(Case *c) {
    double moved = c->point->bytes[LEVEL_DRAM], needed = c->evidence->needed_bytes;
    double saving = saving_if_kept(c, needed / moved, c->compute_seconds);
    if (needed > 0)
        ADD_WASTE(c, FINDING_REDUNDANT_TRAFFIC, saving,
                  "Fuse the passes, so that intermediate results stay in registers and never reach DRAM.",
                  "It moves %s through DRAM, %s the %s that the job needs.", quantity(moved, "B").text,
                  quantity(moved / needed, "ratio").text, quantity(needed, "B").text);
}

typedef struct {
    const char *place, *advice;
    double bytes, rate;
} Traffic;

/* Where a record lacks one of the L1 and shared roofs, the other stands in: they are one memory on most
 * chips. */
static Traffic heaviest_traffic(const Case *c) {
    const Evidence *e = c->evidence;
    double l1_rate = roof_rate(c, "l1"), shared_rate = roof_rate(c, "shared");
    Traffic global = {"L1",
                      "Load each value once and use it many times: keep a tile in shared memory, and compute "
                      "several outputs per thread from registers.",
                      isnan(e->request_bytes) ? c->point->bytes[LEVEL_L1] * fmin(1, e->sector_use)
                                              : e->request_bytes,
                      isnan(l1_rate) ? shared_rate : l1_rate};
    Traffic shared = {"shared memory",
                      "Compute a block of outputs in each thread, so that a value read from shared memory "
                      "feeds several operations from a register.",
                      e->shared_bytes, isnan(shared_rate) ? l1_rate : shared_rate};
    Traffic l2 = {"L2", "Use larger tiles, so that each work-group fetches less of what others also fetch.",
                  c->point->bytes[LEVEL_L2] * fmin(1, e->sector_use), roof_rate(c, "l2")};
    Traffic inner = shared.bytes > fmax(global.bytes, 0) ? shared : global;
    bool l2_rereads = l2.bytes >= LEAST_REREADS * point_touched_bytes(c->point);
    return l2_rereads && l2.bytes / l2.rate > fmax(inner.bytes / inner.rate, c->seconds / 2) ? l2 : inner;
}

/* Every tiled kernel re-reads its operands on the chip. That is waste only where a kernel far from its roof
 * loads a word for each multiply-add, or where the re-reading takes well over the time of the arithmetic
 * that it feeds, and much of the time that the roof allows. */
static bool traffic_is_bottleneck(const Case *c, const Traffic *traffic) {
    double seconds = traffic->bytes / traffic->rate;
    if (is_counted(c->point) && fmax(seconds / c->seconds, c->evidence->l1_busy) < 0.25)
        return false;
    if (c->reached < NEAR_ROOF && traffic->bytes >= 2 * c->point->flops)
        return true;
    return seconds > 0 && !(seconds < 2 * c->compute_seconds) && !(seconds < c->least_seconds / 4);
}

void find_repeated_cache_traffic(Case *c) {
    Traffic traffic = heaviest_traffic(c);
    double rereads = traffic.bytes / point_touched_bytes(c->point);
    if (c->missing || !isfinite(rereads) || rereads < LEAST_REREADS || c->reached >= AT_ROOF ||
        !traffic_is_bottleneck(c, &traffic))
        return;
    double saving = saving_if_kept(c, 1 / rereads, c->least_seconds);
    ScopedText more = {0};
    if (traffic.rate > 0)
        text_printf(&more, "; that is %s, against a roof of %s",
                    quantity(traffic.bytes / c->seconds, "B/s").text, quantity(traffic.rate, "B/s").text);
    ADD_WASTE(c, FINDING_REDUNDANT_TRAFFIC, saving, traffic.advice, "It asks %s for %s, %s its %s bytes%s.",
              traffic.place, quantity(traffic.bytes, "B").text, quantity(rereads, "ratio").text,
              c->evidence->cached_bytes > 0 ? "distinct" : "DRAM", text_string(&more));
    name_lines(c, FINDING_REDUNDANT_TRAFFIC, line_field,
               traffic.bytes == c->evidence->shared_bytes ? EVIDENCE_FIELD(shared_bytes)
                                                          : EVIDENCE_FIELD(request_bytes));
}

void find_register_spill(Case *c) {
    static const char advice[] =
        "Keep fewer values alive: use smaller tiles per thread, unroll less, raise the "
        "register limit, and index private arrays only by constants.";
    const Evidence *e = c->evidence;
    const size_t earlier = c->finding_count;
    if (e->spill_traffic_bytes >= 0) {
        double other_bytes = fmax(fmax(e->request_bytes, c->point->bytes[LEVEL_DRAM]), 0);
        double share = e->spill_traffic_bytes / (e->spill_traffic_bytes + other_bytes);
        double saving = saving_if_kept(c, 1 - share * memory_share(c), c->compute_seconds);
        ADD_WASTE(c, FINDING_REGISTER_SPILL, saving, advice,
                  "Local memory carries %s, %.0f%% of the bytes that its threads move.",
                  quantity(e->spill_traffic_bytes, "B").text, 100 * share);
        name_lines(c, FINDING_REGISTER_SPILL, line_field, EVIDENCE_FIELD(spill_traffic_bytes));
    }
    /* Instrumented code shows a kernel's arrays in local memory, but not what the assembler spills. */
    const bool spills_are_counted = e->spill_traffic_bytes >= 0 && isnan(e->issue_slots);
    if (!spills_are_counted && c->finding_count == earlier && e->spill_bytes > 0 &&
        !(c->reached >= NEAR_ROOF) && !c->on_cpu) {
        double live = e->registers + e->spill_bytes / 4;
        double kept = fmin(e->registers / live, curve_share(c->record, "registers", NAN, live));
        double saving = saving_if_kept(c, isnan(kept) ? 0.5 : kept, c->least_seconds);
        ADD_WASTE(c, FINDING_REGISTER_SPILL, saving, advice,
                  "Each thread keeps %.0f bytes in local memory, outside its registers.", e->spill_bytes);
    }
}
