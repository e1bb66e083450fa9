/* Rules for a CPU, whose driver has no counters. They set what a kernel declares against the rates measured
 * on that CPU. */
#include "base/units.h"
#include "calib/diagnose/rules.h"
#include <math.h>

#define PAGE_BYTES 4096        /* a prefetcher follows a run to the end of its page */
#define LONG_BURST_BYTES 32768 /* far more than a core keeps in flight */

/* Whether a limit of `seconds` is tighter than the roofs, and is at least this share of the point's time. A
 * point that is well faster than the limit disproves it. */
static bool explains(const Case *c, double seconds, double share) {
    return worth_fixing(c, seconds - c->least_seconds) && seconds >= share * c->seconds &&
           seconds * AT_ROOF <= c->seconds;
}

static double saving_from(const Case *c, double seconds) {
    return fmin(seconds, c->seconds) - c->least_seconds;
}

static double load_seconds(const Case *c) {
    return c->evidence->load_bytes / roof_rate(c, "l1");
}

static bool find_load_bound(Case *c) {
    double seconds = load_seconds(c);
    if (!explains(c, seconds, AT_ROOF))
        return false;
    add_finding(c, FINDING_LOAD_BOUND, saving_from(c, seconds),
                "Use each loaded vector for more results, if registers allow, or make shifted vectors from "
                "aligned ones with shuffles.",
                "Its unaligned loads and broadcasts cost L1 as much as %s, which takes %s at the l1 roof. "
                "Its other roofs allow %s, and it runs for %s.",
                quantity(c->evidence->load_bytes, "B").text, quantity(seconds, "s").text,
                quantity(c->least_seconds, "s").text, quantity(c->seconds, "s").text);
    return true;
}

/* The rate of the DRAM probe with exactly this share of reads, or NaN. */
static double dram_rate(const Case *c, double read_share) {
    const Measurement *probe = roofline_dram_for_mix(c->record, read_share);
    return probe && measurement_type(probe->id).read_share == read_share ? probe->value : NAN;
}

static bool find_reads_then_writes(Case *c) {
    const Evidence *e = c->evidence;
    double bytes = c->point->bytes[LEVEL_DRAM], read_rate = dram_rate(c, 1), write_rate = dram_rate(c, 0);
    double seconds = bytes * (e->read_share / read_rate + (1 - e->read_share) / write_rate);
    if (!(e->burst_bytes >= LONG_BURST_BYTES) || !explains(c, seconds, NEAR_ROOF))
        return false;
    add_finding(c, FINDING_NO_OVERLAP, saving_from(c, seconds),
                "Write one tile while the next is read, if the cache has room for both.",
                "A thread reads %s before it writes any. Reading at %s and then writing at %s allows %s, "
                "and it reaches %s.",
                quantity_bytes(e->burst_bytes).text, quantity(read_rate, "B/s").text,
                quantity(write_rate, "B/s").text, quantity(bytes / seconds, "B/s").text,
                quantity(bytes / c->seconds, "B/s").text);
    return true;
}

/* The sum can match by chance, so this needs a kernel that is known to use whole vectors. Near the compute
 * roof the memory is evidently hidden. */
static bool find_arithmetic_then_memory(Case *c) {
    double core_seconds = fmax(c->compute_seconds, load_seconds(c)), seconds = core_seconds + c->dram_seconds;
    if (!(c->evidence->vector_use >= 1) || (!under_roof(c, ROOF_MEMORY) && c->reached >= NEAR_ROOF) ||
        !worth_fixing(c, seconds - c->least_seconds) || !(seconds >= AT_ROOF * c->seconds))
        return false;
    add_finding(c, FINDING_NO_OVERLAP, saving_from(c, seconds),
                "A core has no other threads to run while it waits for memory: prefetch further ahead, or "
                "use fewer instructions per byte.",
                "At their roofs its DRAM traffic takes %s and its %s %s. It runs for %s, so they overlap %s.",
                quantity(c->dram_seconds, "s").text,
                core_seconds == c->compute_seconds ? "arithmetic" : "loads", quantity(core_seconds, "s").text,
                quantity(c->seconds, "s").text,
                seconds > c->seconds ? "only in part" : "little or not at all");
    return true;
}

/* The load is that of the run that measured the roofs, so it says nothing of a kernel that was placed later.
 */
static void find_busy_host(Case *c) {
    double load = c->record->run.host_load, saving = saving_if_kept(c, 1 - load, c->least_seconds);
    if (!c->record->source && c->reached < NEAR_ROOF && c->reached >= NEAR_ROOF * (1 - load) &&
        load > HOST_LOAD_MAX)
        add_finding(
            c, FINDING_BUSY_HOST, saving, "Measure again when the host is idle.",
            "Other work took %.0f%% of the CPU during the run, enough to keep it from nearing its roof.",
            100 * load);
}

static void find_short_runs(Case *c) {
    double bytes = c->evidence->run_bytes;
    if (bytes > 0 && bytes < PAGE_BYTES && under_roof(c, ROOF_MEMORY))
        add_finding(c, FINDING_SHORT_RUNS, c->seconds - c->least_seconds,
                    "Use larger tiles, so that more of each row is read or written at a time.",
                    "It jumps to another row after %s. The roof needs runs of a page or more, which "
                    "prefetchers can follow.",
                    quantity_bytes(bytes).text);
}

/* A point that outruns its lanes' share of the roof may have been vectorized by the compiler. */
static void find_scalar_code(Case *c) {
    double use = c->evidence->vector_use, saving = saving_if_kept(c, use, c->least_seconds);
    if (c->reached <= use && use < NEAR_ROOF)
        ADD_WASTE(c, FINDING_SCALAR_CODE, saving,
                  "Use vector types as wide as the CPU's, with one work-item per work-group.",
                  "Its source uses %.0f%% of a vector's lanes, and it reaches no more than that of its roof.",
                  100 * use);
}

void find_cpu_limits(Case *c) {
    if (!c->on_cpu || !c->roof || !(c->reached < AT_ROOF))
        return;
    find_busy_host(c);
    if (find_load_bound(c) || find_reads_then_writes(c) || find_arithmetic_then_memory(c))
        return;
    find_short_runs(c);
    find_scalar_code(c);
}
