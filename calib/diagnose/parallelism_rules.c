/* Rules about too little work in flight. None applies near the roof, where there is evidently enough, nor
 * where that roof is missing. */
#include "base/units.h"
#include "calib/diagnose/rules.h"
#include <math.h>

#define AMPLE_OCCUPANCY 0.5
#define LOW_OCCUPANCY 0.35
#define AMPLE_CHAINS 8
#define POOR_WAVE_FILL 0.7

static bool may_be_waiting(const Case *c) {
    return !c->missing && !(c->reached >= NEAR_ROOF) && !(c->evidence->issue_busy > 0.6) &&
           !(c->evidence->dram_busy > 0.6);
}

static double compute_units(const Case *c) {
    if (c->evidence->compute_units > 0 || c->point->other_chip)
        return c->evidence->compute_units;
    return c->record->device.compute_units;
}

void find_small_grid(Case *c) {
    double groups = c->evidence->groups, units = compute_units(c);
    double saving = saving_if_kept(c, groups / units, c->least_seconds);
    if (groups > 0 && !(c->reached >= NEAR_ROOF))
        ADD_WASTE(c, FINDING_SMALL_GRID, saving,
                  "Launch several work-groups per compute unit: give each less of the problem, or "
                  "batch several problems into one launch.",
                  "It launches %.0f work-group%s on %.0f compute units, so %.0f%% of them stay idle.", groups,
                  groups < 1.5 ? "" : "s", units, 100 * (1 - groups / units));
}

/* A wave is as many work-groups as the device holds at once. One that is partly empty takes as long as a full
 * one, unless the units are busy even so. */
void find_partial_wave(Case *c) {
    const Evidence *e = c->evidence;
    double saving = saving_if_kept(c, e->wave_fill, c->least_seconds);
    if (!(e->wave_fill < POOR_WAVE_FILL) || !isfinite(c->reached) || !may_be_waiting(c) ||
        e->l1_busy > NEAR_ROOF || e->groups < compute_units(c))
        return;
    ScopedText more = {0};
    if (e->occupancy > 0)
        text_printf(&more, "; occupancy is %.0f%%", 100 * e->occupancy);
    if (e->memory_stalls > 0.5)
        text_printf(&more, "; warps wait for memory %.0f%% of the time", 100 * e->memory_stalls);
    ADD_WASTE(c, FINDING_PARTIAL_WAVE, saving,
              "Size the grid to a whole number of waves, or split the work into many more work-groups.",
              "Its grid fills only %.0f%% of the waves of work-groups that it takes%s.", 100 * e->wave_fill,
              text_string(&more));
}

/* The share of the roof that its resident threads can sustain. Arithmetic latency is also hidden by
 * independent chains, and tensor instructions need only a few warps. */
static double share_at_occupancy(const Case *c) {
    const Evidence *e = c->evidence;
    if (!under_roof(c, ROOF_COMPUTE) || e->memory_stalls > 0.5)
        return e->occupancy / AMPLE_OCCUPANCY;
    if (under_tensor_roof(c))
        return 1;
    double on_curve = curve_share(c->record, "occupancy", e->chains, e->occupancy);
    return isnan(on_curve) ? e->occupancy * fmax(e->chains, 1) / AMPLE_OCCUPANCY : on_curve;
}

void find_low_occupancy(Case *c) {
    const Evidence *e = c->evidence;
    if (!(e->occupancy < LOW_OCCUPANCY) || c->on_cpu || !may_be_waiting(c) || e->groups < compute_units(c))
        return;
    double saving = saving_if_kept(c, share_at_occupancy(c), c->least_seconds);
    ScopedText more = {0};
    if (e->group_size > 0)
        text_printf(&more, "; %.0f threads per work-group", e->group_size);
    if (e->registers > 0)
        text_printf(&more, "; %.0f registers per thread", e->registers);
    if (e->group_shared_bytes > 0)
        text_printf(&more, "; %s of shared memory per work-group",
                    quantity_bytes(e->group_shared_bytes).text);
    if (e->memory_stalls > 0.5)
        text_printf(&more, "; warps wait for memory %.0f%% of the time", 100 * e->memory_stalls);
    bool one_wave = e->groups <= 2 * compute_units(c);
    ADD_WASTE(c, FINDING_LOW_OCCUPANCY, saving,
              one_wave
                  ? "Launch more or larger work-groups, or have each thread keep several loads in flight."
                  : "Fit more threads on a unit, with less shared memory per work-group, fewer registers or "
                    "larger work-groups; or have each thread keep several loads in flight.",
              "Occupancy is %.0f%%%s.", 100 * e->occupancy, text_string(&more));
}

/* What its chains sustain, over what ample chains would at the same occupancy. */
static double share_with_chains(const Case *c) {
    const Evidence *e = c->evidence;
    if (!(e->chains > 0))
        return NAN;
    double occupancy = fmin(e->occupancy, 1);
    double on_curve = curve_share(c->record, "occupancy", e->chains, occupancy) /
                      curve_share(c->record, "occupancy", AMPLE_CHAINS, occupancy);
    if (!isnan(on_curve))
        return on_curve;
    if (e->chains >= AMPLE_CHAINS)
        return 1;
    return c->on_cpu ? e->chains / AMPLE_CHAINS : e->chains * e->occupancy / AMPLE_OCCUPANCY;
}

void find_dependent_chain(Case *c) {
    static const char advice[] = "Give each thread several independent accumulators, and unroll the loop so "
                                 "that their operations interleave.";
    const Evidence *e = c->evidence;
    if (!may_be_waiting(c) || c->point->flops == 0)
        return;
    if (e->dependency_stalls > 0.4) {
        double saving = saving_if_kept(c, 1 - e->dependency_stalls, c->least_seconds);
        ADD_WASTE(c, FINDING_DEPENDENT_CHAIN, saving, advice,
                  "Warps spend %.0f%% of their time waiting for their own previous results.",
                  100 * e->dependency_stalls);
    } else if (under_roof(c, ROOF_COMPUTE) && isnan(e->dependency_stalls)) {
        double kept = share_with_chains(c), saving = saving_if_kept(c, kept, c->least_seconds);
        if (kept < NEAR_ROOF)
            ADD_WASTE(c, FINDING_DEPENDENT_CHAIN, saving, advice,
                      "A thread has %.0f independent chain%s of arithmetic, enough for about %.0f%% of the "
                      "rate that more would reach.",
                      e->chains, e->chains < 1.5 ? "" : "s", 100 * kept);
    }
}
