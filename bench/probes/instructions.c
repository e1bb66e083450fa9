/* The latency and rate of each row of the table of instructions. kernels/common/instructions.cl explains the
 * inputs and outputs. */
#include "bench/probes/probes.h"
#include "kernels/common/instruction_table.cl"
#include <math.h>

enum { LANES = 32 };
enum { DIGESTS, RESULTS };

typedef struct {
    const char *kernel;
    /* A thread's x after one step. `constants` are its k and c. */
    uint64_t (*step)(const uint64_t *lanes, size_t lane, const uint64_t *constants);
    double operations, tolerance;
    unsigned oldest; /* 0 if OpenCL can say it */
} Instruction;

typedef struct {
    size_t chains, threads, lanes; /* `lanes` of the threads store their results */
    uint64_t *starts;
} Inputs;

/* As floats they lie between 1 and 3. They are odd, so that a product loses no bit. */
static Inputs inputs_of(Trial *trial) {
    Chains shape = chains_of(trial, FORMAT_INT32);
    size_t count = LANES * (shape.chains + 2);
    uint64_t *starts = trial_memory(trial, count, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[i] = (uint64_t)random_hash(SEED_B, i) << 32 |
                    bits_of_float(1 + (float)random_hash(SEED_A, i) * 0x1p-31F) | 1;
    return (Inputs){shape.chains, shape.threads, smaller(shape.threads, LANES), starts};
}

static void instruction_prepare(Trial *trial) {
    const Instruction *instruction = trial->benchmark->data;
    Inputs inputs = inputs_of(trial);
    const Buffer *starts = trial_table(trial, inputs.starts, LANES * (inputs.chains + 2) * 8);
    trial->buffers[DIGESTS] = trial_output(trial, MEMORY_DEVICE, inputs.threads * 4);
    trial->buffers[RESULTS] = trial_output(trial, MEMORY_DEVICE, inputs.lanes * inputs.chains * 16);
    trial_launch(trial, instruction->kernel, trial_groups(trial),
                 ARGS(ARG_BUFFER(trial->buffers[DIGESTS]), ARG_BUFFER(trial->buffers[RESULTS]),
                      ARG_BUFFER(starts), ARG_U32(0), ARG_U32(trial->trips)));
    trial->work = (double)(trial->trips * trial_setting(trial, "STEPS", 1));
    if (trial_is_latency(trial))
        return;
    trial->work *= (double)(inputs.threads * inputs.chains) * instruction->operations;
    trial->lower_bound = device_is_cpu_shaped(trial->info); /* its vectors are not used */
}

static void check_value(Trial *trial, size_t lane, uint64_t got, uint64_t expected) {
    const Instruction *instruction = trial->benchmark->data;
    if (instruction->tolerance > 0)
        verify_near(trial, "the value of thread", lane, float_of_bits((uint32_t)got),
                    float_of_bits((uint32_t)expected), instruction->tolerance);
    else
        verify_word(trial, "the value of thread", lane, (uint32_t)got, (uint32_t)expected);
    verify_word(trial, "the upper word of thread", lane, (uint32_t)(got >> 32), (uint32_t)(expected >> 32));
}

/* Adds what one trip of this chain gives to each lane's digest. */
static void check_chain(Trial *trial, const Inputs *inputs, size_t chain, uint32_t *digests) {
    const Instruction *instruction = trial->benchmark->data;
    const uint64_t *results =
        verify_fetch(trial, trial->buffers[RESULTS], 0, inputs->lanes * inputs->chains * 16);
    uint64_t before[LANES], after[LANES], steps = trial_setting(trial, "STEPS", 1);
    size_t row = inputs->chains + 2;
    for (size_t lane = 0; lane < LANES; lane++)
        after[lane] = inputs->starts[lane * row + chain];
    for (uint64_t step = 1; step <= steps; step++) {
        memcpy(before, after, sizeof before);
        for (size_t lane = 0; lane < LANES; lane++)
            after[lane] = instruction->step(before, lane, inputs->starts + lane * row + inputs->chains);
        for (size_t i = 0; i < 2 * inputs->lanes; i++) {
            uint64_t got = results[(i / 2 * inputs->chains + chain) * 2 + i % 2];
            if (step != (i % 2 ? steps : 1))
                continue;
            check_value(trial, i / 2, got, after[i / 2]);
            digests[i / 2] += (uint32_t)got + (uint32_t)(got >> 32);
        }
    }
}

static void instruction_check(Trial *trial) {
    Inputs inputs = inputs_of(trial);
    uint32_t digests[LANES] = {0};
    for (size_t chain = 0; chain < inputs.chains; chain++)
        check_chain(trial, &inputs, chain, digests);
    const uint32_t *got = verify_fetch(trial, trial->buffers[DIGESTS], 0, inputs.threads * 4);
    for (size_t thread = 0; thread < inputs.threads; thread++)
        verify_word(trial, "the digest of thread", thread, got[thread],
                    digests[thread % LANES] * (uint32_t)trial->trips);
}

static const char *needs_instruction(const Benchmark *benchmark, const DeviceInfo *info) {
    const Instruction *instruction = benchmark->data;
    return info->capability < instruction->oldest ? NO_SUCH_INSTRUCTION : NULL;
}

/* The table's words, in C. */
#define as_float float_of_bits
#define as_uint bits_of_float
#define uint uint32_t
#define native_divide(a, b) ((a) / (b))
#define native_sqrt sqrtf
#define native_rsqrt(a) (1 / sqrtf(a))
#define native_sin sinf
#define native_exp2 exp2f
#define BARRIER() (void)0
#define bf16_bits(word) (bits_of_float((float)format_round(FORMAT_BF16, float_of_bits(word))) >> 16)

#define REFERENCE(name, id, figures, bits, operations, tolerance, oldest, ptx, expression)                   \
    static uint64_t name##_step(const uint64_t *lanes, size_t lane, const uint64_t *constants) {             \
        typedef uint##bits##_t Word;                                                                         \
        Word x = (Word)lanes[lane], k = (Word)constants[0], c = (Word)constants[1];                          \
        (void)k, (void)c;                                                                                    \
        return (Word)(expression);                                                                           \
    }                                                                                                        \
    static const Instruction name = {#name, name##_step, operations, tolerance, oldest};
INSTRUCTIONS(REFERENCE, REFERENCE)

/* Where a warp's width is unknown, 4 threads are within it, and too many for a compiler to take for one. */
static const Variant one_chain[] = {{ON_GPU | FIRST | IF(HAS_INLINE_PTX), "GROUP=32 CHAINS=1 STEPS=255"},
                                    {ON_GPU | FIRST | UNLESS(HAS_INLINE_PTX), "GROUP=4 CHAINS=1 STEPS=255"},
                                    {ON_CPU | FIRST, "GROUP=1 CHAINS=1 STEPS=31"},
                                    {0, NULL}};
static const Variant many_chains[] = {{ON_GPU | FIRST, "GROUP=256 CHAINS=2 STEPS=255 groups=16"},
                                      {ON_CPU | FIRST, "GROUP=1 CHAINS=8 STEPS=7 groups=32"},
                                      {0, NULL}};
/* OpenCL lets a compiler merge barriers that follow each other, so there each has a trip of its own. */
static const Variant barriers[] = {
    {ON_GPU | FIRST | IF(HAS_INLINE_PTX), "GROUP=256 CHAINS=1 STEPS=63 groups=16"},
    {ON_GPU | FIRST | UNLESS(HAS_INLINE_PTX), "GROUP=256 CHAINS=1 STEPS=1 groups=16"},
    {0, NULL}};

// clang-format off
#define PROBE(id, name, list) \
    {id, IN_FULL, .files = "common/instruction_table.cl common/instructions.cl", .variants = (list), \
     .scaling = SCALE_LOOP, .data = &(name), .why_unsupported = needs_instruction, \
     .prepare = instruction_prepare, .check = instruction_check},
#define PROBES_LATENCY(id, name) PROBE("latency." id, name, one_chain)
#define PROBES_BOTH(id, name) PROBE(id, name, many_chains) PROBES_LATENCY(id, name)
#define PROBES_BARRIER(id, name) PROBE(id, name, barriers) PROBE("latency." id, name, barriers)
#define PROBES(name, id, figures, ...) PROBES_##figures(id, name)
// clang-format on

const Benchmark instruction_probes[] = {INSTRUCTIONS(PROBES, PROBES) END_OF_BENCHMARKS};
