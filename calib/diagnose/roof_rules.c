/* Rules about where a point is: above, at or near its roof, or below it for no known reason. */
#include "base/units.h"
#include "calib/diagnose/rules.h"
#include <math.h>

#define ABOVE_COPY 1.15 /* reads alone outrun a copy, which is all that other tools measure */
#define OTHER_CLOCK 0.1 /* power limits alone move the clock by less */

/* The point's rate in the unit of its roof. */
static Quantity rate_under(const Case *c, double roof_value, double share) {
    return quantity(roof_value * share, c->roof->type->unit);
}

void find_above_roof(Case *c) {
    if (!c->roof || c->roof->source->lower_bound)
        return;
    bool copy_alone = roofline_dram_for_mix(c->record, 1) == c->roof->source &&
                      measurement_type(c->roof->source->id).read_share == 0.5;
    double allowed = (copy_alone ? ABOVE_COPY : ABOVE_ROOF) * fmax(1, c->roof->constant / c->roof->value);
    double value = roof_value_for(c->roof, c->point), attainment = c->point->attainment;
    if (attainment > allowed)
        add_finding(c, FINDING_ABOVE_ROOF, NAN,
                    under_roof(c, ROOF_MEMORY)
                        ? "Check the byte count, the time and the device. Data that stays in a cache, or "
                          "that compresses, never crosses this level."
                        : "Check the FLOP count, the precision, the time and the device. The compiler may "
                          "have removed work, or moved it to tensor cores.",
                    "%s is %s the %s roof of %s.", rate_under(c, value, attainment).text,
                    quantity(attainment, "ratio").text, c->roof->type->name, rate_under(c, value, 1).text);
}

static const char *roof_advice(const Case *c, double share) {
    const bool memory = !under_roof(c, ROOF_COMPUTE);
    if (c->finding_count)
        return "The roof is reached with waste included: remove that first.";
    if (share >= AT_ROOF && c->roof && c->roof->source->lower_bound)
        return "That roof is only a lower bound, so the chip may have more. Compare with its datasheet, or "
               "with a library's kernel.";
    if (memory && c->point->counted == COUNTED_BOUND)
        return "That holds only if it touches all of its buffers; if not, state its bytes with rafter "
               "profile --counts. If it does, only fewer bytes can make it much faster.";
    if (memory && point_was_profiled(c->point) && isnan(c->evidence->sector_use))
        return "Coalescing was not counted, so some of these bytes may be waste; rafter profile tells. If "
               "none is, move fewer: fuse it with its neighbours, or use a narrower type.";
    if (memory)
        return share >= AT_ROOF ? "Only fewer bytes can make it faster: fuse it with its neighbours, or use "
                                  "a narrower type."
                                : "Wider accesses and more loads in flight may close the gap; beyond that, "
                                  "move fewer bytes.";
    if (share < AT_ROOF && under_tensor_roof(c))
        return "Larger tiles, and loads that overlap the matrix instructions, may close the gap.";
    return share >= AT_ROOF
               ? "Only fewer operations, or a faster precision, can make it faster."
               : "Unroll, and cut the instructions that are not multiply-adds, to close the gap.";
}

void find_near_roof(Case *c) {
    double share = c->roof ? c->reached : c->evidence->dram_busy;
    if (!(share >= NEAR_ROOF))
        return;
    FindingKind kind = share >= AT_ROOF ? FINDING_AT_ROOF : FINDING_NEAR_ROOF;
    double saving = fmax(0, 1 - share) * c->seconds;
    if (!c->roof) {
        add_finding(c, kind, saving, roof_advice(c, share),
                    "The profiler has DRAM at %.0f%% of its peak rate.", 100 * share);
        return;
    }
    double value = roof_value_for(c->roof, c->point), attainment = c->point->attainment;
    ScopedText more = {0};
    if (share > attainment + 0.005)
        text_printf(&more, " With the nearest mix of reads and writes, %s reaches %s.", c->dram_probe,
                    quantity(c->point->bytes[LEVEL_DRAM] / c->dram_seconds, "B/s").text);
    double loads =
        c->evidence->load_bytes / (2 * c->point->flops); /* a multiply-add is 2 FLOPs and 4 bytes */
    if (kind == FINDING_NEAR_ROOF && under_roof(c, ROOF_COMPUTE) && loads > 0 && isfinite(loads))
        text_printf(&more,
                    " Its inner loop also makes %.2f loads per multiply-add, where the roof's makes none.",
                    loads);
    add_finding(c, kind, saving, roof_advice(c, share), "%s is %.0f%% of the %s roof (%s).%s",
                rate_under(c, value, attainment).text, 100 * attainment, c->roof->type->name,
                rate_under(c, value, 1).text, text_string(&more));
}

static void find_missing_roof(Case *c, const RoofType *missing) {
    ScopedText advice = {0};
    if (roof_probe_id(missing))
        text_printf(&advice, "Measure %s with rafter run, or add %s to the typed roofs.",
                    roof_probe_id(missing), missing->name);
    else
        text_printf(&advice, "Add %s to the typed roofs.", missing->name);
    double work = missing->kind == ROOF_MEMORY ? c->point->bytes[LEVEL_DRAM] : c->point->flops;
    add_finding(c, FINDING_UNEXPLAINED, NAN, advice.data,
                "It reaches %s, but there is no %s roof to compare that with.",
                quantity(work / c->seconds, missing->unit).text, missing->name);
}

static bool is_traced(const Record *record) {
    return record->source && record->source->file_count &&
           strings_equal(record->source->files->tool, TRACE_TOOL);
}

static void find_unplaced(Case *c) {
    if (!(c->seconds > 0) && c->point->least_seconds > 0)
        add_finding(c, FINDING_UNEXPLAINED, NAN, "Time the kernel, and place it again.",
                    "Its time is not known. At the %s roof it would take %s.", c->point->roof,
                    quantity(c->point->least_seconds, "s").text);
    else if (!(c->seconds > 0))
        add_finding(c, FINDING_UNEXPLAINED, NAN, "Time the kernel, and place it again.",
                    "Its time is not known.");
    else if (c->missing)
        find_missing_roof(c, c->missing);
    else
        add_finding(c, FINDING_UNEXPLAINED, NAN,
                    is_traced(c->record)
                        ? "State its FLOPs and bytes with --counts, or count them with --method counters."
                        : "Count its FLOPs and bytes, for example with rafter profile.",
                    "It runs for %s, but has no FLOPs or bytes to compare with a roof.",
                    quantity(c->seconds, "s").text);
}

static void add_counter(Text *text, const char *before, double share, const char *after) {
    if (share >= 0)
        text_printf(text, "%s%s %.0f%% %s", text->length ? "; " : " Counters: ", before, 100 * share, after);
}

void find_unexplained(Case *c) {
    if (!isfinite(c->reached)) {
        find_unplaced(c);
        return;
    }
    const Evidence *e = c->evidence;
    ScopedText counters = {0};
    add_counter(&counters, "schedulers issue in", e->issue_busy, "of cycles");
    add_counter(&counters, "FLOPs make", e->arithmetic_share, "of instructions");
    add_counter(&counters, "warps wait for memory", e->memory_stalls, "of the time");
    add_counter(&counters, "at barriers", e->barrier_stalls, "of the time");
    add_counter(&counters, "L1 serves", e->l1_hit_rate, "of its requests");
    add_counter(&counters, "L2", e->l2_hit_rate, "of its requests");
    const char *advice =
        c->on_cpu ? "Read the compiled loop, and collect the CPU's counters with perf."
        : counters.length
            ? "Look at the stalls by source line in the vendor's profiler."
            : "Collect hardware counters, with rafter profile --method counters or the vendor's profiler.";
    add_finding(c, FINDING_UNEXPLAINED, c->seconds - c->least_seconds, advice,
                "It reaches %.*f%% of the %s roof; cause unknown.%s%s", c->reached < 0.1 ? 1 : 0,
                100 * c->point->attainment, c->roof->type->name, text_string(&counters),
                counters.length ? "." : "");
}

void find_uncertain_counts(Case *c) {
    add_finding(
        c, FINDING_UNEXPLAINED, NAN,
        "Count more of its launches with rafter profile --twice, or all of them with --method counters.",
        "Its launches differ in work, and those that were counted give its totals only to within %s.",
        quantity(1 + point_count_error(c->point), "ratio").text);
}

void find_clock_mismatch(Case *c) {
    if (!c->roof || !point_was_profiled(c->point) || c->point->other_chip)
        return;
    double clock_hz = c->evidence->clock_hz, roof_clock_hz = c->roof->source->clock_hz;
    if (clock_hz > 0 && fabs(clock_hz / roof_clock_hz - 1) > OTHER_CLOCK)
        add_finding(c, FINDING_CLOCK_MISMATCH, NAN,
                    "Profile at the clocks of real runs: use rafter profile, or ncu --clock-control none.",
                    "It ran at %s, and the %s roof was measured at %s; %s.", quantity(clock_hz, "Hz").text,
                    c->roof->type->name, quantity(roof_clock_hz, "Hz").text,
                    c->roof->type->flags & ROOF_MEMORY_CLOCK ? "that roof does not follow the core clock"
                                                             : "that roof is rescaled to match");
}
