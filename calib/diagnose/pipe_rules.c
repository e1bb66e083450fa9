/* Rules for instrumented code that something other than its roofs holds back: one kind of instruction, idle
 * lanes, atomics, or the host's memory. Each holds a count against the rate that this board was measured at.
 */
#include "base/units.h"
#include "calib/diagnose/rules.h"
#include <math.h>

#define BUSY_PIPE 0.55 /* of the kernel's time */
#define POOR_LANE_USE 0.6
#define CONTENDED_WORD 256 /* atomics on each word that a launch writes */

typedef struct {
    const char *instructions, *advice;
    size_t slots; /* in the evidence */
    double rate;
    FindingKind kind;
} Pipe;

static double seconds_in(const Case *c, const Pipe *pipe) {
    return line_field(c->evidence, &pipe->slots) / pipe->rate;
}

/* A multiply-add is two operations. Where fp32 has half the lanes, integers have the other half. Every
 * instruction is also issued, so a single pipe is named where it is nearly as busy. */
static Pipe busiest_pipe(const Case *c) {
    const double fp32 = roof_rate(c, "fp32") / 2, multiplies = roof_rate(c, "int32") / 2;
    const Pipe pipes[] = {
        {"fp64 instructions, about eight for each division or root,",
         "Use fp32 where the accuracy allows. A division, a root or a function such as exp takes many of "
         "them: move it out of loops, or multiply by a reciprocal.",
         offsetof(Evidence, fp64_slots), roof_rate(c, "fp64") / 2, FINDING_PIPE_BOUND},
        {"special functions, such as divisions, roots, sines and conversions,",
         "Compute fewer of them: move them out of loops, reuse their results, or evaluate some as "
         "polynomials.",
         offsetof(Evidence, special_slots), record_value(c->record, "fp32.sin"), FINDING_PIPE_BOUND},
        {"integer multiplications and divisions",
         "Step indices by addition, keep them in 32 bits, and divide only by constants.",
         offsetof(Evidence, multiply_slots), multiplies, FINDING_PIPE_BOUND},
        {"fp32 instructions",
         "Only a multiply-add does two FLOPs at once: fuse multiplications with additions, and avoid precise "
         "divisions and roots.",
         offsetof(Evidence, fp32_slots), fp32, FINDING_PIPE_BOUND},
    };
    Pipe busiest = {"instructions of all kinds", fewer_instructions_advice, offsetof(Evidence, issue_slots),
                    isnan(multiplies) ? NAN : fmax(fp32, 2 * multiplies), FINDING_INSTRUCTION_BOUND};
    double longest = fmax(0.8 * seconds_in(c, &busiest), 0);
    for (const Pipe *pipe = pipes; pipe < pipes + COUNT_OF(pipes); pipe++)
        if (seconds_in(c, pipe) > longest) {
            longest = seconds_in(c, pipe);
            busiest = *pipe;
        }
    return busiest;
}

/* PTX is not the machine code, so a count may come out over the time. */
void find_busy_pipe(Case *c) {
    const Pipe pipe = busiest_pipe(c);
    const double needed = seconds_in(c, &pipe), busy = fmin(needed, c->seconds),
                 lane_use = 1 - c->evidence->idle_slots / c->evidence->issue_slots;
    if (!(needed > BUSY_PIPE * c->seconds) || c->reached >= NEAR_ROOF || c->point->other_chip)
        return;
    const size_t earlier = c->finding_count;
    if (lane_use >= 0 && lane_use < POOR_LANE_USE) {
        ADD_WASTE(c, FINDING_DIVERGENCE,
                  saving_if_kept(c, 1 - busy / c->seconds * (1 - lane_use), c->least_seconds),
                  "Have the threads of a warp take the same path: sort or compact the work, branch on whole "
                  "warps, and use work-groups that are a multiple of 32.",
                  "%.0f%% of a warp's lanes are active, and its instructions take %.0f%% of the time.",
                  100 * lane_use, 100 * busy / c->seconds);
        name_lines(c, FINDING_DIVERGENCE, line_field, EVIDENCE_FIELD(idle_slots));
    }
    if (c->finding_count == earlier || busy * lane_use > 2 * c->least_seconds) {
        ADD_WASTE(c, pipe.kind, saving_if_kept(c, 1 - busy / c->seconds, c->least_seconds), pipe.advice,
                  "At this board's rate, its %s take about %s, %.0f%% of its time.", pipe.instructions,
                  quantity(busy, "s").text, 100 * busy / c->seconds);
        name_lines(c, pipe.kind, line_field, &pipe.slots);
    }
    /* No change to its accesses shortens its arithmetic. */
    for (Finding *each = c->findings; pipe.kind == FINDING_PIPE_BOUND && each < c->findings + earlier; each++)
        if (each->kind == FINDING_UNCOALESCED || each->kind == FINDING_BANK_CONFLICTS ||
            each->kind == FINDING_REDUNDANT_TRAFFIC)
            each->saving_seconds = fmin(each->saving_seconds, c->seconds - busy);
    if (c->finding_count > earlier)
        c->bound_seconds = fmax(c->bound_seconds, busy);
}

/* L2 does the atomics on one word in turn, at about one a clock where that was not measured. Words are
 * counted by whole sectors, so they may be eight times fewer. */
void find_atomic_bound(Case *c) {
    const Evidence *e = c->evidence;
    const double launches = fmax(c->point->launches, 1),
                 words = (1 - e->read_share) * point_touched_bytes(c->point) / launches / 4,
                 measured = record_value(c->record, "atomic.word"),
                 in_turn = e->atomics / words / (isnan(measured) ? c->record->device.max_clock_hz : measured),
                 spread = e->atomics / record_value(c->record, "atomic.spread");
    const bool is_contended = e->atomics / launches > CONTENDED_WORD * words && in_turn > 0.1 * c->seconds;
    if (!(c->reached < NEAR_ROOF) || !(is_contended || spread > BUSY_PIPE * c->seconds))
        return;
    add_finding(
        c, FINDING_ATOMIC_BOUND, fmin(c->seconds - c->least_seconds, fmax(8 * in_turn, spread)),
        "Sum within each warp and work-group first, in registers or shared memory, and make one atomic "
        "for each; or spread them over more words.",
        "A launch makes %.0f atomics on at most %.0f words.", e->atomics / launches, ceil(words));
    name_lines(c, FINDING_ATOMIC_BOUND, line_field, EVIDENCE_FIELD(atomics));
    c->bound_seconds = fmax(c->bound_seconds, fmin(fmax(in_turn, spread), c->seconds));
}

void find_host_memory(Case *c) {
    const double bytes = c->evidence->host_bytes,
                 link = fmax(record_value(c->record, "link.h2d"), record_value(c->record, "link.d2h"));
    if (!(bytes / link > BUSY_PIPE * c->seconds))
        return;
    add_finding(c, FINDING_HOST_MEMORY, c->seconds - fmax(c->least_seconds, 0),
                "Keep that data in the device's memory, or copy it there once, beside other work.",
                "It uses %s of the host's memory at %s, over a link that gives %s.",
                quantity(bytes, "B").text, quantity(bytes / c->seconds, "B/s").text,
                quantity(link, "B/s").text);
    c->bound_seconds = fmax(c->bound_seconds, fmin(bytes / link, c->seconds));
}
