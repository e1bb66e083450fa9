/* The rates and latencies of multiply-adds in each format. */
#include "bench/probes/probes.h"
#include "calib/chips.h"
#include <math.h>

Chains chains_of(const Trial *trial, Format format) {
    return (Chains){format, trial_setting(trial, "CHAINS", 1), trial_setting(trial, "WIDTH", 1),
                    trial_threads(trial), trial->trips * trial_setting(trial, "STEPS", 1)};
}

size_t chains_row_bytes(const Chains *chains) {
    return (chains->chains + 1) * chains->lanes * format_bits(chains->format) / 8;
}

void *chains_lay_out(Trial *trial, const Chains *chains, const double *values) {
    unsigned char *table = trial_memory(trial, CLASSES, chains_row_bytes(chains));
    size_t index = 0;
    for (size_t class = 0; class < CLASSES; class ++)
        for (size_t i = 0; i <= chains->chains; i++)
            for (size_t lane = 0; lane < chains->lanes; lane++)
                format_store(chains->format, values[(class + lane) % CLASSES * (chains->chains + 1) + i],
                             table, index++);
    return table;
}

/* A lane of int8.dot is a word of four bytes. */
static Chains own_chains(const Trial *trial) {
    return chains_of(trial,
                     format_of(trial->benchmark) == FORMAT_INT8 ? FORMAT_INT32 : format_of(trial->benchmark));
}

static double *first_values(Trial *trial, const Chains *chains) {
    /* Rounding makes each orbit a cycle. These are exact in all formats; their periods share few factors. */
    static const double constants[CLASSES] = {-236.0 / 128, -238.0 / 128, -246.0 / 128, -252.0 / 128,
                                              -253.0 / 128};
    size_t row = chains->chains + 1;
    double *values = trial_memory(trial, CLASSES * row, sizeof *values);
    bool literal = trial_setting(trial, "LITERAL", 0), twins = trial_setting(trial, "TWINS", 0);
    for (size_t i = 0; i < CLASSES * row; i++) {
        if (chains->format == FORMAT_INT32)
            values[i] = random_hash(SEED_A, i) | 1;
        else if (i % row == chains->chains)
            values[i] = literal ? ORBIT_CONSTANT : constants[i / row];
        else if (twins && i % row % 2)
            values[i] = values[i - 1];
        else
            values[i] = format_round(chains->format, random_float(SEED_A, i));
    }
    return values;
}

static void reference_floats(double *x, const Chains *chains, bool fused) {
    double k = x[chains->chains];
    for (uint64_t step = 0; step < chains->steps; step++)
        for (size_t i = 0; i < chains->chains; i++) {
            float narrow = (float)x[i];
            double square = x[i] * x[i]; /* of a 16-bit number, it and its sum with k are exact */
            if (chains->format == FORMAT_FP64)
                x[i] = fma(x[i], x[i], k);
            else if (chains->format == FORMAT_FP32)
                x[i] = fused ? fmaf(narrow, narrow, (float)k) : narrow * narrow + (float)k;
            else
                x[i] =
                    format_round(chains->format, (fused ? square : format_round(chains->format, square)) + k);
        }
}

static uint32_t add_dot_of_bytes(uint32_t start, uint32_t a, uint32_t b, bool saturates) {
    int64_t sum = (int32_t)start;
    for (unsigned shift = 0; shift < 32; shift += 8)
        sum += (int64_t)(int8_t)(a >> shift) * (int8_t)(b >> shift);
    return (uint32_t)(saturates && sum > INT32_MAX   ? INT32_MAX
                      : saturates && sum < INT32_MIN ? INT32_MIN
                                                     : sum);
}

static void reference_integers(double *x, const Chains *chains, const Trial *trial) {
    bool dot = format_of(trial->benchmark) == FORMAT_INT8, saturates = trial_has(trial, "DOT=KHR");
    uint32_t k = (uint32_t)x[chains->chains];
    for (uint64_t step = 0; step < chains->steps; step++)
        for (size_t i = 0; i < chains->chains; i++) {
            uint32_t word = (uint32_t)x[i], next = (uint32_t)x[i + 1 < chains->chains ? i + 1 : 0];
            x[i] = dot ? add_dot_of_bytes(word, next, k, saturates) : word * k + next;
        }
}

static bool is_lower_bound(const Trial *trial) {
    const DeviceInfo *info = trial->info;
    if (format_of(trial->benchmark) == FORMAT_INT8) /* the dot product is emulated */
        return !device_has(info, HAS_INLINE_PTX) && !trial_has(trial, "DOT");
    /* OpenCL has no unfused multiply-add whose result can be checked bit for bit. */
    if (format_of(trial->benchmark) == FORMAT_FP32 && !device_has(info, HAS_FP32_FMA))
        return true;
    Features used = trial_setting(trial, "LITERAL", 0) ? HAS_DUAL_ISSUE : 0;
    return chip_peak_features(info->architecture, measurement_type(trial->benchmark->id).roof) & ~used;
}

static void chains_prepare(Trial *trial) {
    Chains chains = own_chains(trial);
    const Buffer *starts = trial_table(trial, chains_lay_out(trial, &chains, first_values(trial, &chains)),
                                       CLASSES * chains_row_bytes(&chains));
    const Buffer *out = trial->buffers[0] = trial_output(trial, MEMORY_DEVICE, chains.threads * 4);
    trial_launch(trial, "chains", trial_groups(trial),
                 ARGS(ARG_BUFFER(out), ARG_BUFFER(starts), ARG_U32(trial->trips)));
    bool dot = format_of(trial->benchmark) == FORMAT_INT8;
    trial->work = (double)chains.steps;
    if (trial_is_latency(trial))
        return;
    trial->work *= (double)(chains.threads * chains.chains * chains.lanes) * (dot ? 8 : 2);
    trial->lower_bound = is_lower_bound(trial);
}

/* What a thread of each class must leave. */
static const uint32_t *reference_digests(Trial *trial, const Chains *chains, bool fused) {
    double *values = first_values(trial, chains);
    for (size_t class = 0; class < CLASSES; class ++) {
        double *x = values + class * (chains->chains + 1);
        if (chains->format == FORMAT_INT32)
            reference_integers(x, chains, trial);
        else
            reference_floats(x, chains, fused);
    }
    const uint32_t *last = chains_lay_out(trial, chains, values);
    size_t row_words = chains_row_bytes(chains) / 4, chain_words = row_words / (chains->chains + 1);
    uint32_t *digests = trial_memory(trial, CLASSES, sizeof *digests);
    for (size_t class = 0; class < CLASSES; class ++)
        for (size_t i = 0; i < chains->chains * chain_words; i++)
            digests[class] = digests[class] * 31 + last[class * row_words + i];
    return digests;
}

static void chains_check(Trial *trial) {
    Chains chains = own_chains(trial);
    const uint32_t *got = verify_fetch(trial, trial->buffers[0], 0, chains.threads * 4);
    const uint32_t *digests = reference_digests(
        trial, &chains, chains.format != FORMAT_FP32 || device_has(trial->info, HAS_FP32_FMA));
    if (trial_setting(trial, "CONTRACT", 0) && got[0] != digests[0]) /* the compiler need not have fused */
        digests = reference_digests(trial, &chains, false);
    for (size_t thread = 0; thread < chains.threads; thread++)
        verify_word(trial, "the digest of thread", thread, got[thread], digests[thread % CLASSES]);
}

#define VECTOR_GPU (ON_GPU | UNLESS(HAS_SCALAR_WARPS))
// clang-format off
#define WORD_VARIANTS \
    {ON_GPU | FIRST, "GROUP=128 WIDTH=1 CHAINS=4 STEPS=256 groups=16"}, \
    {ON_GPU, "GROUP=256 WIDTH=1 CHAINS=8 STEPS=64 groups=32"}, \
    {VECTOR_GPU, "GROUP=64 WIDTH=4 CHAINS=4 STEPS=8 groups=128"}, \
    {ON_CPU | FIRST, "GROUP=1 WIDTH=16 CHAINS=12 STEPS=4 groups=32"}
// clang-format on

/* Twins need a fused multiply-add, or they would share one product. On Arc A they
 * are fastest 16 lanes wide, where a value lies in one register bank. */
static const Variant float_variants[] = {
    WORD_VARIANTS,
    {ON_GPU | FIRST, "GROUP=256 WIDTH=1 CHAINS=8 STEPS=64 LITERAL=1 groups=32"},
    {VECTOR_GPU | FIRST | IF(HAS_FP32_FMA), "GROUP=256 WIDTH=1 CHAINS=8 STEPS=64 TWINS=1 groups=32"},
    {ON_GPU | FIRST | IF(HAS_XMX_8), "GROUP=256 WIDTH=1 CHAINS=8 STEPS=64 TWINS=1 SUB_GROUP=16 groups=32"},
    {0, NULL},
};

static const Variant integer_variants[] = {WORD_VARIANTS, {0, NULL}};

#define DOT(name) "GROUP=256 WIDTH=1 CHAINS=8 STEPS=64 DOT=" #name " groups=32"

static const Variant dot_variants[] = {
    WORD_VARIANTS,
    {ON_GPU | FIRST | UNPROVEN | IF(HAS_KHR_DOT) | UNLESS(HAS_INLINE_PTX), DOT(KHR)},
    {ON_GPU | FIRST | UNPROVEN | IF(HAS_ARM_DOT), DOT(ARM)},
    {ON_GPU | FIRST | UNPROVEN | IF(HAS_AMD_DOT) | UNLESS(HAS_WMMA_GFX11 | HAS_WMMA_GFX12), DOT(AMD)},
    {ON_GPU | FIRST | UNPROVEN | IF(HAS_WMMA_GFX11), DOT(AMD_WMMA)},
    {ON_GPU | FIRST | UNPROVEN | IF(HAS_WMMA_GFX12), DOT(AMD_WMMA)},
    {0, NULL},
};

static const Variant double_variants[] = {
    {ON_GPU | FIRST, "GROUP=256 WIDTH=1 CHAINS=8 STEPS=64 groups=32"},
    {ON_GPU, "GROUP=128 WIDTH=1 CHAINS=4 STEPS=64 groups=16"},
    {VECTOR_GPU, "GROUP=64 WIDTH=2 CHAINS=4 STEPS=8 groups=128"},
    {VECTOR_GPU | FIRST, "GROUP=256 WIDTH=1 CHAINS=8 STEPS=64 TWINS=1 groups=32"},
    {ON_CPU | FIRST, "GROUP=1 WIDTH=8 CHAINS=12 STEPS=4 groups=32"},
    {0, NULL},
};

static const Variant half_variants[] = {
    {ON_GPU | FIRST, "GROUP=256 WIDTH=2 CHAINS=8 STEPS=64 groups=32"},
    {ON_GPU, "GROUP=128 WIDTH=2 CHAINS=4 STEPS=256 groups=32"},
    {VECTOR_GPU, "GROUP=64 WIDTH=8 CHAINS=4 STEPS=8 groups=128"},
    {VECTOR_GPU | FIRST | IF(HAS_FP16_FMA), "GROUP=256 WIDTH=2 CHAINS=8 STEPS=64 TWINS=1 groups=32"},
    {ON_GPU | FIRST | UNPROVEN | UNLESS(HAS_FP16_FMA),
     "GROUP=256 WIDTH=2 CHAINS=8 STEPS=64 CONTRACT=1 groups=32"},
    {ON_CPU | FIRST, "GROUP=1 WIDTH=16 CHAINS=12 STEPS=4 groups=32"},
    {0, NULL},
};

static const char *needs_ptx(const Benchmark *benchmark, const DeviceInfo *info) {
    (void)benchmark;
    return device_has(info, HAS_INLINE_PTX) ? NULL : "OpenCL has no bf16 arithmetic";
}

#define CHAINS(kind, list)                                                                                   \
    .files = "common/chains.cl", .settings = "KIND=" #kind " CLASSES=5", .variants = (list),                 \
    .scaling = SCALE_LOOP, .prepare = chains_prepare, .check = chains_check

/* One chain in one warp, however narrow, where the step is one instruction. A word holds `width` numbers. */
#define ONE_CHAIN(features, width)                                                                           \
    VARIANTS(                                                                                                \
        {ON_GPU | FIRST | IF((features) | HAS_INLINE_PTX), "GROUP=32 WIDTH=" #width " CHAINS=1 STEPS=512"},  \
        {ON_GPU | FIRST | IF(features) | UNLESS(HAS_INLINE_PTX),                                             \
         "GROUP=4 WIDTH=" #width " CHAINS=1 STEPS=512"},                                                     \
        {ON_CPU | FIRST | IF(features), "GROUP=1 WIDTH=" #width " CHAINS=1 STEPS=32"})

static const char *needs_variant(const Benchmark *benchmark, const DeviceInfo *info) {
    return candidates_of(benchmark, info).count ? NULL : NO_SUCH_INSTRUCTION;
}

#define LATENCY(kind, features, width)                                                                       \
    IN_FULL, CHAINS(kind, ONE_CHAIN(features, width)), .why_unsupported = needs_variant

const Benchmark chain_probes[] = {
    {"fp64.fma", IN_QUICK | SOAKED, CHAINS(FP64, double_variants), .format = HAS_FP64},
    {"fp32.fma", IN_QUICK | SOAKED, CHAINS(FP32, float_variants)},
    {"fp16.fma", IN_QUICK, CHAINS(FP16, half_variants), .format = HAS_FP16},
    {"bf16.fma", 0, CHAINS(BF16, half_variants), .why_unsupported = needs_ptx},
    {"int32.mad", 0, CHAINS(INT32, integer_variants)},
    {"int8.dot", 0, CHAINS(INT8, dot_variants)},
    {"latency.fp64.fma", LATENCY(FP64, HAS_FP64, 1), .format = HAS_FP64},
    {"latency.fp32.fma", LATENCY(FP32, HAS_FP32_FMA, 1)},
    {"latency.fp16.fma", LATENCY(FP16, HAS_FP16_FMA, 2), .format = HAS_FP16},
    {"latency.bf16.fma", LATENCY(BF16, HAS_INLINE_PTX, 2)},
    {"latency.int8.dot", LATENCY(INT8, HAS_INLINE_PTX, 1)},
    END_OF_BENCHMARKS,
};
