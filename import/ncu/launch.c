/* What one launch's Nsight Compute metrics mean: FLOPs, bytes, time and evidence. */
#include "import/ncu/ncu.h"
#include <math.h>
#include <string.h>

#define SECTOR_BYTES 32
#define WARP_THREADS 32
#define SHARED_PASS_BYTES 128
#define MOST_CONSTANT_LOADS 16 /* per thread, outside loops */
#define HALF_PIPE_CYCLES 1     /* of an SM's tensor pipes, at the most, for a warp's half FMA */
#define IDLE_PIPE 0.001        /* a share of the cycles that rounding explains */
#define ALIKE_TIMES 0.05       /* the deviation of launches' times, over their mean */

enum { DOUBLE, SINGLE, HALF, PAIRS };
enum {
    PART_READ = FLOAT_COUNTERS, /* after the instruction counts */
    PART_WRITTEN,
    PART_TENSOR_BUSY, /* launches in which only tensor work explains it */
    PART_CYCLES,
    PART_SQUARED_SECONDS,
    PART_DRAM_RATE, /* these last only from a section that has no time */
    PART_FLOAT_RATES
};
enum { ADD, MULTIPLY, FUSED };

typedef struct {
    double counts[FLOAT_KINDS][FLOAT_OPERATIONS]; /* thread instructions */
    double threads;
} Arithmetic;

static double either(double first, double second) {
    return isnan(first) ? second : first;
}

static double clock_of(const double *v) {
    return either(v[NCU_CLOCK], either(v[NCU_CYCLES] / v[NCU_SECONDS], v[NCU_GPC_CLOCK]));
}

static double cycles_of(const double *v, double seconds) {
    return either(v[NCU_CYCLES], either(v[NCU_GPC_CYCLES], clock_of(v) * seconds));
}

static Arithmetic arithmetic_of(const double *v, double seconds) {
    Arithmetic arithmetic = {.threads = v[NCU_GROUPS] * v[NCU_GROUP_SIZE]};
    double cycles = cycles_of(v, seconds);
    for (size_t i = 0; i < FLOAT_COUNTERS; i++)
        arithmetic.counts[i / FLOAT_OPERATIONS][i % FLOAT_OPERATIONS] =
            either(v[NCU_FLOAT_COUNTS + i], v[NCU_FLOAT_RATES + i] * cycles);
    return arithmetic;
}

static double instructions_of(const double counts[FLOAT_OPERATIONS]) {
    return counts[ADD] + counts[MULTIPLY] + counts[FUSED];
}

static double flops_of(const double counts[FLOAT_OPERATIONS]) {
    return instructions_of(counts) + counts[FUSED];
}

static double single_flops(const double singles[FLOAT_OPERATIONS], const double pairs[FLOAT_OPERATIONS]) {
    return flops_of(singles) +
           2 * (fmax(pairs[ADD], 0) + fmax(pairs[MULTIPLY], 0) + 2 * fmax(pairs[FUSED], 0));
}

/* Compilers load constants with a half FMA, so a few of them are no work, even in a kernel that only copies.
 */
static bool half_loads_constants(const Arithmetic *a) {
    const double *half = a->counts[HALF];
    double others = fmax(instructions_of(a->counts[DOUBLE]), 0) +
                    fmax(instructions_of(a->counts[SINGLE]), 0) + fmax(instructions_of(a->counts[PAIRS]), 0);
    if (half[ADD] > 0 || half[MULTIPLY] > 0)
        return false;
    return half[FUSED] < others / 4 || half[FUSED] <= MOST_CONSTANT_LOADS * a->threads;
}

static double half_flops(const Arithmetic *a) {
    return half_loads_constants(a) ? 0 : 2 * flops_of(a->counts[HALF]); /* packed pairs */
}

static bool has_tensor_flops(const Totals *totals) {
    for (size_t i = 0; roof_type_at(i); i++)
        if (roof_type_at(i)->flags & ROOF_TENSOR && totals->flops[i] > 0)
            return true;
    return false;
}

/* Whether the tensor pipe is busier than half FMAs, which run on it too, can make it. */
static bool tensor_pipe_is_busy(const double *v, const Arithmetic *a, double seconds) {
    double half = either(a->counts[HALF][FUSED], MOST_CONSTANT_LOADS * a->threads) / WARP_THREADS;
    double explained = HALF_PIPE_CYCLES * half / (cycles_of(v, seconds) * v[NCU_UNITS]);
    return v[NCU_TENSOR_BUSY] > IDLE_PIPE + fmax(explained, 0);
}

/* Each form splits the same work another way, so the largest is the count. */
static bool count_tensor_operations(const Ncu *ncu, Totals *totals) {
    double sums[ROOFS_MAX][TENSOR_FORMS] = {{0}}, half_sums_by_form[TENSOR_FORMS] = {0}, half_sums = 0;
    bool counted = false;
    for (size_t i = 0; i < ncu->work_count; i++) {
        const WorkMetric *work = &ncu->work[i];
        double value = ncu->values[NCU_WORK + i];
        if (value > 0 && !work->roof) {
            totals->uncounted_flops = true;
            record_warn(ncu->import->record,
                        "the work that %s counts has no roof in Rafter, so the FLOPs of kernels that do it "
                        "are unknown",
                        work->name);
        }
        if (isnan(value) || !work->roof)
            continue;
        size_t roof = roof_type_index(work->roof);
        totals->flops[roof] = fmax(totals->flops[roof], sums[roof][work->form] += value);
        if (strstr(work->name, "_src_fp16_dst_fp16"))
            half_sums = fmax(half_sums, half_sums_by_form[work->form] += value);
        counted = true;
    }
    if (half_sums > 0) { /* a part of the fp16 operations */
        *totals_flops(totals, "tensor.fp16") -= half_sums;
        *totals_flops(totals, "tensor.fp16.acc16") = half_sums;
    }
    return counted;
}

/* An instruction's FLOPs depend on its shape, which Volta fixes and NVIDIA's libraries put in the name. */
static void count_tensor_instructions(Ncu *ncu, const Arithmetic *a, Totals *totals) {
    const char *name = text_string(&ncu->kernel);
    int capability = ncu->import->chip.capability;
    double instructions = ncu->values[NCU_TENSOR_INSTRUCTIONS];
    double half = a->counts[HALF][FUSED] / WARP_THREADS; /* Ampere runs these on the tensor pipe too */
    if (isnan(instructions))
        return;
    double *flops = totals_flops(totals, strstr(name, "bf16") ? "tensor.bf16" : "tensor.fp16");
    if (instructions <= 1.01 * either(half, fmax(MOST_CONSTANT_LOADS * a->threads / WARP_THREADS, 0))) {
        *flops = 0;
    } else if ((capability >= 70 && capability < 75) || (strstr(name, "volta_") && strstr(name, "884"))) {
        *totals_flops(totals, "tensor.fp16") = 512 * instructions;
    } else if (name_has_part(name, "s16816|h16816|tensor16x8x16")) {
        *flops = 4096 * instructions;
    } else {
        totals->uncounted_flops = true;
        record_warn(ncu->import->record,
                    "the file counts tensor instructions, but not their shape, so those kernels' "
                    "FLOPs are unknown; collect the sm__ops_path_tensor_src_* metrics");
    }
}

/* As NVIDIA's libraries and FlashAttention name such kernels. */
static bool is_named_for_tensor_cores(const char *name) {
    return string_mentions(name, "nvjet|tensorop|_tensor16x|_tensor8x|wmma|gmma|hmma|884gemm|1688gemm|"
                                 "16816gemm|flash_fwd|flash_bwd|fmha|_sdpa_|warpgroupsize");
}

static void count_flops(Ncu *ncu, Totals *totals) {
    const Arithmetic a = arithmetic_of(ncu->values, totals->seconds);
    *totals_flops(totals, "fp64") = flops_of(a.counts[DOUBLE]);
    *totals_flops(totals, "fp32") = single_flops(a.counts[SINGLE], a.counts[PAIRS]);
    memcpy(totals->parts, a.counts, sizeof a.counts);
    *totals_flops(totals, "fp16") = half_flops(&a);
    const bool has_operations = count_tensor_operations(ncu, totals);
    if (!has_operations)
        count_tensor_instructions(ncu, &a, totals);
    const bool has_pipe = !isnan(ncu->values[NCU_TENSOR_BUSY]),
               busy = isnan(ncu->values[NCU_TENSOR_INSTRUCTIONS]) &&
                      (has_pipe ? tensor_pipe_is_busy(ncu->values, &a, totals->seconds)
                                : !has_operations && is_named_for_tensor_cores(text_string(&ncu->kernel)));
    if (has_pipe || busy)
        totals->parts[PART_TENSOR_BUSY] = busy;

    bool on_tensor_cores = busy || totals->uncounted_flops || has_tensor_flops(totals);
    double instructions = instructions_of(a.counts[DOUBLE]) + fmax(instructions_of(a.counts[PAIRS]), 0) +
                          instructions_of(a.counts[SINGLE]) +
                          (*totals_flops(totals, "fp16") > 0 ? instructions_of(a.counts[HALF]) : 0);
    if (!on_tensor_cores)
        totals->evidence.arithmetic_share = instructions / (WARP_THREADS * ncu->values[NCU_INSTRUCTIONS]);
}

static void count_bytes(const double *v, Totals *totals) {
    double seconds = totals->seconds;
    double read = either(v[NCU_DRAM_READ],
                         either(SECTOR_BYTES * v[NCU_DRAM_READ_SECTORS], v[NCU_DRAM_READ_RATE] * seconds));
    double written = either(v[NCU_DRAM_WRITE], either(SECTOR_BYTES * v[NCU_DRAM_WRITE_SECTORS],
                                                      v[NCU_DRAM_WRITE_RATE] * seconds));
    double dram = either(v[NCU_DRAM_BYTES], either(read + written, v[NCU_DRAM_RATE] * seconds));
    if (isnan(dram) && isnan(read) && isnan(v[NCU_DRAM_BUSY])) { /* Jetson: its DRAM is the system's */
        read = SECTOR_BYTES * v[NCU_SYSTEM_READ_SECTORS];
        dram = read + SECTOR_BYTES * v[NCU_SYSTEM_WRITE_SECTORS];
        totals->estimated = !isnan(dram);
    }
    double local = v[NCU_LOCAL_LOAD_SECTORS] + v[NCU_LOCAL_STORE_SECTORS];
    double l1_sectors =
        either(v[NCU_L1_SECTORS], v[NCU_LOAD_SECTORS] + v[NCU_STORE_SECTORS] + fmax(local, 0));
    totals->parts[PART_READ] = read;
    totals->parts[PART_WRITTEN] = written;
    totals->bytes[LEVEL_DRAM] = dram;
    totals->bytes[LEVEL_L2] = either(v[NCU_L2_BYTES], SECTOR_BYTES * v[NCU_L2_SECTORS]);
    totals->bytes[LEVEL_L1] = either(v[NCU_L1_BYTES], SECTOR_BYTES * l1_sectors);
    totals->evidence.read_share = read / dram;
    totals->evidence.spill_traffic_bytes = SECTOR_BYTES * local;
}

/* The ideal counts come first: unlike bytes per sector, they do not blame a broadcast or a wide access. */
static void describe_accesses(const double *v, Evidence *e) {
    double loads = v[NCU_LOAD_SECTORS], stores = v[NCU_STORE_SECTORS];
    double used = loads * v[NCU_LOAD_SECTOR_BYTES] + stores * v[NCU_STORE_SECTOR_BYTES];
    e->request_bytes = either(SECTOR_BYTES * v[NCU_GLOBAL_SECTORS_IDEAL], used > 0 ? used : NAN);
    e->sector_use = e->request_bytes / (SECTOR_BYTES * either(v[NCU_GLOBAL_SECTORS], loads + stores));

    double passes = v[NCU_SHARED_PASSES], ideal = v[NCU_SHARED_PASSES_IDEAL];
    if (isnan(passes + ideal)) {
        passes = v[NCU_SHARED_WAVEFRONTS];
        ideal = passes - v[NCU_BANK_CONFLICTS];
    }
    e->shared_bytes = SHARED_PASS_BYTES * ideal;
    e->bank_ways = ideal > 0 ? passes / ideal : NAN;
}

static void describe_execution(const double *v, Evidence *e) {
    e->groups = v[NCU_GROUPS];
    e->group_size = v[NCU_GROUP_SIZE];
    e->compute_units = v[NCU_UNITS];
    e->occupancy = v[NCU_OCCUPANCY];
    e->wave_fill = v[NCU_WAVES] / ceil(v[NCU_WAVES]);
    e->tensor_share = v[NCU_TENSOR_INSTRUCTIONS] / v[NCU_INSTRUCTIONS];
    e->registers = v[NCU_REGISTERS];
    e->group_shared_bytes = v[NCU_STATIC_SHARED] + v[NCU_DYNAMIC_SHARED];
    e->clock_hz = clock_of(v);
    e->l1_hit_rate = v[NCU_L1_HITS];
    e->l2_hit_rate = v[NCU_L2_HITS];
    e->l1_busy = v[NCU_L1_BUSY];
    e->dram_busy = v[NCU_DRAM_BUSY];
    e->issue_busy = v[NCU_ISSUE_BUSY];
    e->memory_stalls =
        (v[NCU_STALL_LONG] + v[NCU_STALL_SHORT] + v[NCU_STALL_GLOBAL_QUEUE] + v[NCU_STALL_SHARED_QUEUE]) /
        v[NCU_WARP_CYCLES];
    if (e->memory_stalls > 1) /* its parts come from different replays */
        e->memory_stalls = 1;
    e->dependency_stalls = v[NCU_STALL_WAIT] / v[NCU_WARP_CYCLES];
    e->barrier_stalls = v[NCU_STALL_BARRIER] / v[NCU_WARP_CYCLES];
}

/* A section such as the roofline's has rates alone, and another has the time that makes them counts. */
static void keep_rates(const double *v, Totals *totals) {
    double *p = totals->parts;
    p[PART_CYCLES] = cycles_of(v, totals->seconds);
    p[PART_SQUARED_SECONDS] = totals->seconds * totals->seconds;
    if (isnan(totals->seconds))
        p[PART_DRAM_RATE] = either(v[NCU_DRAM_RATE], v[NCU_DRAM_READ_RATE] + v[NCU_DRAM_WRITE_RATE]);
    if (isnan(p[PART_CYCLES]))
        memcpy(p + PART_FLOAT_RATES, v + NCU_FLOAT_RATES, FLOAT_COUNTERS * sizeof *p);
}

/* The mean rate times the whole time is the count only if the launches are alike. Returns a warning, or NULL.
 */
static const char *count_rates(Totals *totals) {
    double *p = totals->parts, launches = totals->launches, seconds = totals->seconds;
    bool has_rates = false;
    for (size_t i = PART_DRAM_RATE; i < PART_FLOAT_RATES + FLOAT_COUNTERS; i++)
        has_rates = has_rates || p[i] > 0;
    if (has_rates && launches * p[PART_SQUARED_SECONDS] > (1 + ALIKE_TIMES * ALIKE_TIMES) * seconds * seconds)
        return "rates and times are in different sections, and some kernels' launches differ in time, so "
               "those rates are not used; give --per-launch, or export the sections together";
    if (!has_rates || isnan(p[PART_SQUARED_SECONDS]))
        return NULL;
    double cycles = either(p[PART_CYCLES], totals->evidence.clock_hz * seconds);
    for (size_t i = 0; i < FLOAT_COUNTERS; i++)
        p[i] = either(p[i], p[PART_FLOAT_RATES + i] / launches * cycles);
    totals->bytes[LEVEL_DRAM] = either(totals->bytes[LEVEL_DRAM], p[PART_DRAM_RATE] / launches * seconds);
    return NULL;
}

/* For counters that belong together but were collected in different runs. */
static const char *join_parts(Totals *totals) {
    const double *p = totals->parts;
    totals->bytes[LEVEL_DRAM] = either(totals->bytes[LEVEL_DRAM], p[PART_READ] + p[PART_WRITTEN]);
    const char *warning = count_rates(totals);
    Arithmetic a = {.threads = totals->launches * totals->evidence.groups * totals->evidence.group_size};
    memcpy(a.counts, p, sizeof a.counts);
    double *fp64 = totals_flops(totals, "fp64"), *fp32 = totals_flops(totals, "fp32"),
           *fp16 = totals_flops(totals, "fp16");
    *fp64 = either(*fp64, flops_of(a.counts[DOUBLE]));
    *fp32 = either(single_flops(a.counts[SINGLE], a.counts[PAIRS]), *fp32);
    *fp16 = either(*fp16, half_flops(&a));
    if (!(p[PART_TENSOR_BUSY] > 0) || has_tensor_flops(totals))
        return warning;
    totals->uncounted_flops = true;
    return "some kernels use the tensor pipe, but the file does not count its work, so their FLOPs "
           "are unknown; collect the sm__ops_path_tensor_src_* metrics, as rafter profile does";
}

Totals ncu_totals(Ncu *ncu) {
    const double *v = ncu->values;
    Totals totals = totals_unknown();
    totals.from_parts = join_parts;
    totals.seconds = either(v[NCU_SECONDS], either(either(v[NCU_CYCLES], v[NCU_GPC_CYCLES]) / clock_of(v),
                                                   v[NCU_ACTIVE_SECONDS]));
    if (v[NCU_INSTRUCTIONS] == 0 || v[NCU_CYCLES] == 0) {
        record_warn(ncu->import->record,
                    "some launches have counted no instruction or no cycle, which cannot be, so their "
                    "kernels' counts are unknown; profile again with nothing else on the GPU");
        return totals;
    }
    count_flops(ncu, &totals);
    count_bytes(v, &totals);
    keep_rates(v, &totals);
    describe_accesses(v, &totals.evidence);
    describe_execution(v, &totals.evidence);
    if (totals.estimated)
        record_warn(ncu->import->record,
                    "the file has no DRAM counters, so DRAM bytes are estimated from L2's traffic "
                    "with system memory");
    return totals;
}
