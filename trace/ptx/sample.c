#include "trace/ptx/sample.h"
#include "base/hash.h"
#include "base/memory.h"
#include <math.h>
#include <string.h>

enum { WARP_THREADS = 32, PASS_BYTES = 128, BUCKETS = 1 << PTX_SKETCH_BITS };

#define LEAST_REPEATED 0.1 /* of the distinct bytes; less is within the noise of the cache's model */

const char *ptx_precision_name(PtxPrecision precision) {
    static const char *const names[PTX_PRECISIONS] = {"fp64",        "fp32",        "fp16",
                                                      "bf16",        "tensor.fp64", "tensor.tf32",
                                                      "tensor.bf16", "tensor.fp16", "tensor.fp16.acc16",
                                                      "tensor.fp8",  "tensor.int8"};
    return names[precision];
}

size_t ptx_first_request(const PtxCode *code) {
    return code->block_count * sizeof(PtxBlockCounter);
}

size_t ptx_stripe_bytes(const PtxCode *code) {
    size_t requests = code->request_count < PTX_REQUESTS_MAX ? code->request_count : PTX_REQUESTS_MAX;
    return ptx_first_request(code) + requests * sizeof(PtxRequestCounter);
}

size_t ptx_stripe_count(const PtxCode *code) {
    size_t count = PTX_STRIPES;
    while (count * ptx_stripe_bytes(code) > sizeof((PtxSample *)NULL)->counters)
        count /= 2;
    return count;
}

void ptx_counts_add(PtxCounts *sum, const PtxCounts *more, double weight) {
    union {
        PtxCounts named;
        double all[sizeof(PtxCounts) / sizeof(double)];
    } own = {*sum}, other = {*more};
    for (size_t i = 0; i < COUNT_OF(own.all) && weight != 0; i++)
        own.all[i] += weight * other.all[i];
    *sum = own.named;
}

double ptx_counts_flops(const PtxCounts *counts) {
    double flops = 0;
    for (int i = 0; i < PTX_PRECISIONS; i++)
        flops += counts->flops[i];
    return flops;
}

void ptx_counts_to_evidence(const PtxCounts *counts, Evidence *evidence) {
    evidence->request_bytes = PTX_SECTOR_BYTES * counts->least_sectors;
    evidence->sector_use = counts->least_sectors / (counts->least_sectors + counts->extra_sectors);
    evidence->shared_bytes = PASS_BYTES * counts->least_passes;
    evidence->bank_ways = 1 + counts->extra_passes / counts->least_passes;
    evidence->spill_traffic_bytes = counts->local_bytes;
    evidence->host_bytes = counts->host_bytes;
    evidence->atomics = counts->atomics;
    evidence->issue_slots = counts->slots[PIPE_ISSUE];
    evidence->idle_slots = counts->idle_slots;
    evidence->fp32_slots = counts->slots[PIPE_FP32];
    evidence->fp64_slots = counts->slots[PIPE_FP64];
    evidence->special_slots = counts->slots[PIPE_SPECIAL];
    evidence->multiply_slots = counts->slots[PIPE_MULTIPLY];
}

void ptx_lines_add(Map *lines, const PtxLine *line, double weight) {
    PtxLine *sum = map_obtain(lines, hash_string(HASH_START, line->file) + line->line, sizeof *sum);
    sum->file = line->file;
    sum->line = line->line;
    ptx_counts_add(&sum->counts, &line->counts, weight);
}

PtxStripe ptx_sample_total(const PtxSample *sample) {
    PtxStripe sum = {0};
    FOR_EACH (stripe, sample->stripes, PTX_STRIPES) {
        sum.finished_threads += stripe->finished_threads;
        sum.host_sectors += stripe->host_sectors;
        sum.is_late |= stripe->is_late;
        sum.code |= stripe->code;
    }
    return sum;
}

/* The stripes of counters, summed into one. The caller frees it. */
static void *sum_counters(const PtxSample *sample, const PtxCode *code) {
    const size_t words = ptx_stripe_bytes(code) / sizeof(uint64_t);
    uint64_t *sums = allocate(words, sizeof *sums);
    for (size_t i = 0; i < ptx_stripe_count(code) * words; i++)
        sums[i % words] += sample->counters[i];
    return sums;
}

/* `threads` becomes the number that ran it. */
static PtxCounts count_step(const PtxBlockCounter *blocks, const PtxCode *code, const PtxStep *step,
                            double *threads) {
    const PtxCost *cost = &step->cost;
    const PtxRequestCounter *requests = (const void *)(blocks + code->block_count);
    const double warps = (double)blocks[step->block].warps, idle = (double)blocks[step->block].idle_lanes;
    *threads = step->guard_block == step->block ? WARP_THREADS * warps - idle
                                                : (double)blocks[step->guard_block].warps;
    PtxCounts counts = {.integer_ops = *threads * cost->integer_ops,
                        .idle_slots = idle * cost->pipes[PIPE_ISSUE],
                        .atomics = *threads * cost->is_atomic,
                        .local_bytes = *threads * cost->local_bytes};
    counts.flops[cost->precision] = *threads * cost->flops;
    for (int pipe = 0; pipe < PTX_PIPES; pipe++)
        counts.slots[pipe] = WARP_THREADS * warps * cost->pipes[pipe];
    for (uint32_t i = step->first_request;
         i < step->first_request + step->request_count && i < PTX_REQUESTS_MAX; i++) {
        counts.least_sectors += (double)requests[i].least_sectors;
        counts.extra_sectors += (double)requests[i].extra_sectors;
        counts.least_passes += (double)requests[i].least_passes;
        counts.extra_passes += (double)requests[i].extra_passes;
    }
    counts.requests = counts.least_sectors > 0 ? warps : 0;
    return counts;
}

/* Of the union of two sketches. The gap above a bucket's largest hash is exponential, at the rate of the
 * sectors per bucket, and is cut off at 1 in an empty bucket. This is that rate's maximum-likelihood
 * estimate. */
static double distinct_bytes(const uint32_t *one, const uint32_t *other) {
    double filled = 0, gaps = 0;
    for (int i = 0; i < BUCKETS; i++) {
        const uint32_t largest = one[i] > other[i] ? one[i] : other[i];
        filled += largest != 0;
        gaps += 1 - largest / 0x1p32;
    }
    return PTX_SECTOR_BYTES * round(BUCKETS * filled / gaps);
}

/* The model passes over a sector whose entry another still holds, so its misses are scaled up by the share of
 * such entries. Memory that is both read and written moves both ways again. */
static double repeated_bytes(const PtxSample *sample, const PtxCode *code, const PtxCounts *counts) {
    const double distinct = distinct_bytes(sample->read, sample->written),
                 entry_bytes = PTX_SECTOR_BYTES * PTX_CACHE_SAMPLING,
                 held = (double)code->cache_bytes / entry_bytes / (1 << PTX_CACHE_BITS),
                 again = sample->misses * entry_bytes / (1 - held) - distinct;
    return distinct > (double)code->cache_bytes && again > LEAST_REPEATED * distinct
               ? again * (counts->read_bytes + counts->written_bytes) / distinct
               : 0;
}

bool ptx_sample_decode(const PtxSample *sample, const PtxCode *code, uint64_t threads, PtxResult *result) {
    const PtxStripe total = ptx_sample_total(sample);
    if (total.finished_threads != threads || total.is_late || total.code != code->id)
        return false;
    PtxCounts *counts = &result->counts;
    counts->read_bytes = distinct_bytes(sample->read, sample->read);
    counts->written_bytes = distinct_bytes(sample->written, sample->written);
    counts->repeated_bytes = repeated_bytes(sample, code, counts);
    counts->host_bytes = PTX_SECTOR_BYTES * (double)total.host_sectors;
    SCOPED PtxBlockCounter *counters = sum_counters(sample, code);
    FOR_EACH (step, code->steps, code->step_count) {
        double ran = 0;
        const PtxLine line = {step->file, step->line, count_step(counters, code, step, &ran)};
        ptx_counts_add(counts, &line.counts, 1);
        if (ran > 0 && step->file && code->request_count <= PTX_REQUESTS_MAX)
            ptx_lines_add(&result->lines, &line, 1);
        if (ran > 0 && (step->cost.unknown_flops || (step->cost.unknown_bytes && !result->unknown[0])))
            memcpy(result->unknown, step->name, sizeof result->unknown);
        for (int i = 0; i < PTX_PRECISIONS && ran > 0 && step->cost.unknown_flops; i++)
            counts->flops[i] = NAN;
        if (ran > 0 && step->cost.unknown_bytes)
            counts->read_bytes = counts->written_bytes = counts->least_sectors = NAN;
    }
    return true;
}

/* rafter_find_sample in find_sample.ptx does both of these on the device. */

uint64_t plan_key(uint64_t name_hash, const uint32_t grid[3], const uint32_t group[3]) {
    uint64_t key = name_hash;
    for (int i = 0; i < 6; i++)
        key = (key + (i < 3 ? grid[i] : group[i - 3])) * PLAN_KEY_FACTOR;
    return key | 1;
}

PlanShape *plan_slot(DevicePlan *plan, uint64_t key) {
    for (uint64_t index = key >> 32;; index++) {
        PlanShape *slot = &plan->slots[index % PLAN_SLOTS];
        if (!slot->key || slot->key == key)
            return slot;
    }
}
