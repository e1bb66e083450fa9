/* The matrix units' rates, on random data and on constant data, which draws less power, and their latencies.
 */
#include "bench/probes/probes.h"
#include "calib/chips.h"
#include <math.h>

/* kernels/common/tensor.cl explains the operands and the outputs. */
enum { ROW_BYTES = 128, ROWS = 320, SPARSE_ROWS = 64, CHECKED_THREADS = 128, INSTRUCTIONS_PER_ROW = 4 };
enum { DIGESTS, RESULTS, ROW_PAIRS };

typedef struct {
    Format format;
    bool sparse, half_sums;
    size_t row_length, depth; /* numbers in a row, and how many of them are multiplied */
    size_t threads, sums;     /* `sums` per thread */
    size_t words;             /* that hold a thread's sums */
    uint64_t rounds;
} Shape;

static Shape shape_of(const Trial *trial) {
    Shape shape = {.format = format_of(trial->benchmark),
                   .sparse = trial_setting(trial, "SPARSE", 0),
                   .half_sums = trial_setting(trial, "ACC16", 0),
                   .threads = trial_threads(trial),
                   .sums = trial_setting(trial, "TILES", 1) * trial_setting(trial, "TILE_SUMS", 4),
                   .rounds = trial_setting(trial, "ROUNDS", 1)};
    shape.row_length = (size_t)ROW_BYTES * 8 / format_bits(shape.format);
    shape.depth = trial_has(trial, "MATRIX") ? shape.row_length / 4 : shape.row_length;
    shape.words = shape.format == FORMAT_FP64 ? shape.sums * 2 : shape.sums / (shape.half_sums ? 2 : 1);
    return shape;
}

/* Which two of the four numbers from `index` on a sparse row keeps: two bits for the first, then the second.
 */
static unsigned kept_pair(size_t index) {
    static const unsigned pairs[] = {0 | 1 << 2, 0 | 2 << 2, 0 | 3 << 2, 1 | 2 << 2, 1 | 3 << 2, 2 | 3 << 2};
    return pairs[random_hash(SEED_WEIGHTS, index / 4) % COUNT_OF(pairs)];
}

static double operand_at(const Shape *shape, bool constant, size_t i) {
    if (shape->sparse && i < SPARSE_ROWS * shape->row_length && i % 4 != kept_pair(i) % 4 &&
        i % 4 != kept_pair(i) / 4)
        return 0;
    if (constant)
        return 1;
    if (shape->format == FORMAT_INT8)
        return (int)(random_hash(SEED_A, i) >> 24) - 128;
    double value = random_float(SEED_A, i) + random_hash(SEED_B, i) * 0x1p-56;
    return format_round(shape->format, shape->format == FORMAT_FP4 ? 4 * value : value);
}

static double *operands_of(Trial *trial, const Shape *shape) {
    double *operands = trial_memory(trial, ROWS * shape->row_length, sizeof *operands);
    bool constant = trial_setting(trial, "constant", 0);
    for (size_t i = 0; i < ROWS * shape->row_length; i++)
        operands[i] = operand_at(shape, constant, i);
    return operands;
}

/* The numbers that are kept fill the row's first half, and their kept_pair()s follow. */
static void store_sparse_row(const Shape *shape, const double *operands, size_t first, unsigned char *row) {
    for (size_t four = 0; four < shape->row_length / 4; four++) {
        size_t at = first + 4 * four;
        format_store(shape->format, operands[at + kept_pair(at) % 4], row, 2 * four);
        format_store(shape->format, operands[at + kept_pair(at) / 4], row, 2 * four + 1);
        row[ROW_BYTES / 2 + four / 2] |= (unsigned char)(kept_pair(at) << four % 2 * 4);
    }
}

static const Buffer *operand_table(Trial *trial, const Shape *shape) {
    const double *operands = operands_of(trial, shape);
    unsigned char *rows = trial_memory(trial, ROWS, ROW_BYTES);
    size_t sparse_rows = shape->sparse ? SPARSE_ROWS : 0;
    for (size_t row = 0; row < sparse_rows; row++)
        store_sparse_row(shape, operands, row * shape->row_length, rows + row * ROW_BYTES);
    for (size_t i = sparse_rows * shape->row_length; i < ROWS * shape->row_length; i++)
        format_store(shape->format, operands[i], rows, i);
    return trial_table(trial, rows, (size_t)ROWS * ROW_BYTES);
}

static void tensor_prepare(Trial *trial) {
    Shape shape = shape_of(trial);
    const Buffer *operands = operand_table(trial, &shape), **outputs = trial->buffers;
    outputs[DIGESTS] = trial_output(trial, MEMORY_DEVICE, shape.threads * 4);
    outputs[RESULTS] = trial_output(trial, MEMORY_DEVICE, CHECKED_THREADS * shape.words * 4);
    outputs[ROW_PAIRS] = trial_output(trial, MEMORY_DEVICE, CHECKED_THREADS * shape.sums * 4);
    trial_launch(trial, "tensor", trial_groups(trial),
                 ARGS(ARG_BUFFER(outputs[DIGESTS]), ARG_BUFFER(outputs[RESULTS]),
                      ARG_BUFFER(outputs[ROW_PAIRS]), ARG_BUFFER(operands), ARG_U32(0),
                      ARG_U32(trial->trips)));
    /* A sparse product counts its zeros too, as datasheets do. */
    trial->work = (double)(shape.rounds * trial->trips) *
                  (trial_is_latency(trial) ? INSTRUCTIONS_PER_ROW
                                           : 2 * (double)(shape.threads * shape.sums * shape.depth));
    Features used = (trial_setting(trial, "WGMMA", 0) ? HAS_WGMMA : 0) |
                    (trial_setting(trial, "TCGEN05", 0) ? HAS_TCGEN05 : 0) |
                    (trial_setting(trial, "BLOCK_SCALED", 0) ? HAS_BLOCK_SCALED_MMA : 0);
    const RoofType *roof = measurement_type(trial->benchmark->id).roof;
    trial->lower_bound = roof && chip_peak_features(trial->info->architecture, roof) & ~used;
}

/* `index` is CHECKED_THREADS times the number of a thread's result, plus the thread. */
static double result_at(const Shape *shape, const uint32_t *words, size_t index) {
    double wide;
    if (shape->format == FORMAT_FP64)
        return *(double *)memcpy(&wide, words + 2 * index, sizeof wide);
    size_t sum = index / CHECKED_THREADS, thread = index % CHECKED_THREADS;
    if (shape->half_sums)
        return half_value((uint16_t)(words[sum / 2 * CHECKED_THREADS + thread] >> sum % 2 * 16));
    return shape->format == FORMAT_INT8 ? (double)(int32_t)words[index] : float_of_bits(words[index]);
}

/* Matrix units truncate as they add, and Hopper keeps few bits of an fp8 sum. */
static double tolerance_of(const Shape *shape) {
    if (shape->format == FORMAT_FP8 || shape->half_sums)
        return 0.03;
    return shape->format == FORMAT_INT8 ? 0 : shape->format == FORMAT_FP64 ? 1e-12 : 1e-4;
}

static void check_results(Trial *trial, const Shape *shape, const uint32_t *results) {
    const double *operands = operands_of(trial, shape);
    size_t count = CHECKED_THREADS * shape->sums;
    const uint32_t *row_pairs = verify_fetch(trial, trial->buffers[ROW_PAIRS], 0, count * 4);
    bool *seen = trial_memory(trial, (size_t)ROWS * ROWS, sizeof *seen);
    for (size_t i = 0; i < count; i++) {
        size_t a = row_pairs[i] >> 16, b = row_pairs[i] & 0xffff;
        if (a >= ROWS || b >= ROWS || seen[a * ROWS + b]) {
            trial_fail(trial, "wrong result: product %zu names no new pair of rows", i);
            return;
        }
        seen[a * ROWS + b] = true;
        double product = 0, rounds = (double)shape->rounds;
        for (size_t k = 0; k < shape->depth; k++)
            product += operands[a * shape->row_length + k] * operands[b * shape->row_length + k];
        verify_near(trial, "product", i, result_at(shape, results, i), rounds * product,
                    tolerance_of(shape) * rounds * (fabs(product) + sqrt((double)shape->depth) / 3));
    }
}

static void tensor_check(Trial *trial) {
    Shape shape = shape_of(trial);
    const uint32_t *results =
        verify_fetch(trial, trial->buffers[RESULTS], 0, CHECKED_THREADS * shape.words * 4);
    check_results(trial, &shape, results);
    uint32_t expected[CHECKED_THREADS] = {0};
    for (size_t i = 0; i < CHECKED_THREADS * shape.words; i++)
        expected[(shape.format == FORMAT_FP64 ? i / 2 : i) % CHECKED_THREADS] +=
            results[i] * (uint32_t)trial->trips;
    const uint32_t *digests = verify_fetch(trial, trial->buffers[DIGESTS], 0, shape.threads * 4);
    for (size_t thread = 0; thread < shape.threads; thread++)
        verify_word(trial, "the digest of thread", thread, digests[thread],
                    expected[thread % CHECKED_THREADS]);
}

static const char *needs_matrix_units(const Benchmark *benchmark, const DeviceInfo *info) {
    if (candidates_of(benchmark, info).count)
        return NULL;
    if (format_of(benchmark) == FORMAT_FP8 && !settings_value(benchmark->settings, "SPARSE", 0) &&
        chip_features(info->architecture) & (HAS_WGMMA | HAS_TCGEN05))
        return "this compiler reaches only mma.sync, which the chip emulates in fp8";
    return "the device has no matrix instruction for this format that Rafter can use";
}

// clang-format off
#define NEW (ON_GPU | FIRST | UNPROVEN)
#define WGMMA          {ON_GPU | FIRST | IF(HAS_WGMMA), "WGMMA=1 GROUP=256 TILES=32 groups=1"}
#define MMA_SYNC(has)  {ON_GPU | FIRST | IF(has) | UNLESS(HAS_WGMMA | HAS_VOLTA_MMA), "WGMMA=0 GROUP=128 TILES=8 groups=12"}, \
                       {ON_GPU | IF(has) | UNLESS(HAS_WGMMA | HAS_VOLTA_MMA), "WGMMA=0 GROUP=256 TILES=4 groups=12"}
#define BLOCK_SCALED   {NEW | IF(HAS_BLOCK_SCALED_MMA), "BLOCK_SCALED=1 GROUP=128 TILES=8 groups=12"}
#define TCGEN05(has, rounds) {NEW | IF(has), "TCGEN05=1 GROUP=128 TILES=64 groups=2 ROUNDS=" #rounds}
#define MFMA(has)      {NEW | IF(has), "MATRIX=MFMA GROUP=128 TILES=4 ROUNDS=64 groups=16"}
#define WMMA_GFX11     {NEW | IF(HAS_WMMA_GFX11), "MATRIX=WMMA_GFX11 GROUP=128 TILES=4 TILE_SUMS=8 ROUNDS=64 groups=16"}
#define WMMA_GFX12     {NEW | IF(HAS_WMMA_GFX12), "MATRIX=WMMA_GFX12 GROUP=128 TILES=4 TILE_SUMS=8 ROUNDS=64 groups=16"}
#define XMX(lanes)     {NEW | IF(HAS_XMX_##lanes), "MATRIX=XMX GROUP=128 TILES=4 TILE_SUMS=8 ROUNDS=64 groups=2 SUB_GROUP=" #lanes}
#define VOLTA          {NEW | IF(HAS_VOLTA_MMA), "MATRIX=VOLTA GROUP=128 TILES=4 TILE_SUMS=8 ROUNDS=64 groups=12"}
#define OTHER_VENDORS  MFMA(HAS_MFMA), WMMA_GFX11, WMMA_GFX12, XMX(8), XMX(16)
#define END            {0, NULL}

static const Variant fp64[] = {{ON_GPU | FIRST | IF(HAS_INLINE_PTX), "WGMMA=0 GROUP=128 TILES=4 groups=12"},
                               {ON_GPU | IF(HAS_INLINE_PTX), "WGMMA=0 GROUP=128 TILES=8 groups=6"}, MFMA(HAS_MFMA), END};
static const Variant tf32[] = {WGMMA, MMA_SYNC(HAS_INLINE_PTX), TCGEN05(HAS_TCGEN05, 64), MFMA(HAS_FP8_MFMA), END};
static const Variant bf16[] = {WGMMA, MMA_SYNC(HAS_INLINE_PTX), TCGEN05(HAS_TCGEN05, 64), OTHER_VENDORS, END};
static const Variant fp16[] = {WGMMA, MMA_SYNC(HAS_INLINE_PTX), TCGEN05(HAS_TCGEN05, 64), VOLTA, OTHER_VENDORS, END};
static const Variant int8[] = {WGMMA, MMA_SYNC(HAS_INLINE_PTX), TCGEN05(HAS_TCGEN05_INT8, 64), OTHER_VENDORS, END};
static const Variant fp8[] = {WGMMA, MMA_SYNC(HAS_FP8_MMA), BLOCK_SCALED, TCGEN05(HAS_TCGEN05, 64), MFMA(HAS_FP8_MFMA),
                              WMMA_GFX12, END};
static const Variant fp4[] = {BLOCK_SCALED, TCGEN05(HAS_TCGEN05, 256), END};
/* More rounds would cost a 16-bit sum too much of its precision. */
static const Variant acc16[] = {WGMMA, MMA_SYNC(HAS_INLINE_PTX), TCGEN05(HAS_TCGEN05, 16), END};
static const Variant sparse[] = {WGMMA, END};

#define PROBE(id, flags, words, list, sources) \
    {id, flags, .settings = (words), .variants = (list), .scaling = SCALE_LOOP, \
     .files = "common/mma.cl cuda/wgmma.cu common/tensor.cl " sources, \
     .why_unsupported = needs_matrix_units, .prepare = tensor_prepare, .check = tensor_check}
#define TENSOR(id, flags, words, list) \
    PROBE(id, flags, words, list, "common/tensor_matrix.cl cuda/tensor_wgmma.cu cuda/tensor_tcgen05.cu")
#define ONLY(has, settings) VARIANTS({ON_GPU | FIRST | IF(has), settings})
#define CONSTANT(id, flags, words, list) TENSOR(id ".constant", 0, words " constant=1", list)

/* A clock that one load has lowered stays unsteady into the next. So the formats run in order of the power that
 * they draw. */
#define DENSE(ON) \
    ON("tensor.fp64",       0,                 "ROUNDS=16 KIND=FP64",          fp64), \
    ON("tensor.tf32",       0,                 "ROUNDS=16 KIND=TF32",          tf32), \
    ON("tensor.int8",       0,                 "ROUNDS=16 KIND=INT8",          int8), \
    ON("tensor.bf16",       IN_QUICK | SOAKED, "ROUNDS=16 KIND=BF16",          bf16), \
    ON("tensor.fp8",        0,                 "ROUNDS=16 KIND=FP8",           fp8), \
    ON("tensor.fp16",       IN_QUICK,          "ROUNDS=16 KIND=FP16",          fp16), \
    ON("tensor.fp4",        0,                 "ROUNDS=16 KIND=FP4",           fp4), \
    ON("tensor.fp16.acc16", 0,                 "ROUNDS=16 KIND=FP16 ACC16=1",  acc16)

const Benchmark tensor_probes[] = {
    DENSE(TENSOR),
    TENSOR("tensor.int8.sparse", 0, "ROUNDS=32 KIND=INT8 SPARSE=1", sparse),
    TENSOR("tensor.bf16.sparse", 0, "ROUNDS=32 KIND=BF16 SPARSE=1", sparse),
    TENSOR("tensor.fp8.sparse",  0, "ROUNDS=32 KIND=FP8 SPARSE=1",  sparse),
    TENSOR("mma.bf16", IN_FULL, "ROUNDS=64 KIND=BF16", ONLY(HAS_INLINE_PTX, "WGMMA=0 GROUP=128 TILES=8 groups=12")),
    END_OF_BENCHMARKS,
};

/* Each of a unit's four matrix units has one warp, whose products all add to the same sums. */
const Benchmark matrix_latency_probes[] = {
    TENSOR("latency.mma.bf16", IN_FULL, "ROUNDS=64 KIND=BF16", ONLY(HAS_INLINE_PTX, "WGMMA=0 GROUP=128 TILES=1")),
    PROBE("latency.wgmma.bf16", IN_FULL, "ROUNDS=32 KIND=BF16", ONLY(HAS_WGMMA, "WGMMA=1 GROUP=128 TILES=32"),
          "cuda/wgmma_latency.cu"),
    END_OF_BENCHMARKS,
};
// clang-format on

/* The catalogue has these in mid-round. Within a second of the last round's tensor probes they run 3% slower,
 * and the workload after them is bound by memory, so the clock that they leave does not matter. */
const Benchmark constant_tensor_probes[] = {DENSE(CONSTANT), END_OF_BENCHMARKS};
