/* 16 rows times an n x n matrix of weights, in bf16: 32 n^2 FLOPs, and little more than the weights' 2 n^2
 * bytes. */
#include "bench/workloads/product.h"

static void naive_prepare(Trial *trial) {
    Product product = product_make(trial);
    product_launch(trial, &product, "decode_naive",
                   divide_up(product.rows * product.side * 32, trial_setting(trial, "GROUP", 32)));
    /* A number of each operand for every multiply-add. */
    trial->evidence.request_bytes = trial->flops * (double)operand_bytes(&product);
    trial->evidence.chains = 1;
}

static void tuned_prepare(Trial *trial) {
    if (trial_setting(trial, "WGMMA", 0)) {
        product_prepare_tensor(trial);
        return;
    }
    Product product = product_make(trial);
    uint64_t group = trial_setting(trial, "GROUP", 32), results = product.rows * product.pitch;
    uint64_t pieces = divide_up(product.side, group * trial_setting(trial, "PER", 1));
    const Buffer *sums = trial_counters(trial, results), *c = product.c;
    bool early = device_has(trial->info, HAS_WGMMA); /* so the compiler, too, knows how to wait */
    product.c = sums;
    product_launch(trial, &product, "decode_tuned",
                   product_tiles(&product, 16, trial_setting(trial, "BN", 8)) * pieces)
        ->launch.starts_early = early;
    trial_launch(trial, "decode_round", divide_up(results / 4, group),
                 ARGS(ARG_BUFFER(c), ARG_BUFFER(sums), ARG_U32(product.side), ARG_U32(product.rows),
                      ARG_U32(product.pitch)))
        ->launch.starts_early = early;
}

#define DECODE(words)                                                                                        \
    .sizes = {"rows and columns", 64, 2048, 16384, 2, 2, 1}, .settings = "KIND=BF16 rows=16 " words,         \
    .why_unsupported = product_needs_cuda, .check = product_check
#define TUNED                                                                                                \
    DECODE("RUNG=TUNED"), .files = PRODUCT_TENSOR_FILES " cuda/decode.cu cuda/decode_wgmma.cu",              \
                          .prepare = tuned_prepare
#define RING_VARIANT                                                                                         \
    { ON_GPU | IF(HAS_WGMMA), "WGMMA=1 RING=1 GROUP=128 BN=16 PER=4 STAGES=2 RESIDENT=2" }

const Benchmark decode_workloads[] = {
    {"decode.naive", WORKLOAD | PAST_CACHES, DECODE("RUNG=NAIVE"), .files = "cuda/decode.cu",
     .variants = VARIANTS({ON_GPU | FIRST, "GROUP=256"}), .ladder = "decode", .prepare = naive_prepare},
    {"decode.tuned", WORKLOAD | PAST_CACHES, TUNED, .ladder = "decode",
     .variants = VARIANTS({ON_GPU | FIRST, "GROUP=256 BN=32 PER=4 RESIDENT=2"},
                          {ON_GPU, "GROUP=128 BN=32 PER=4 RESIDENT=4"}, RING_VARIANT)},
    {"decode.vendor", WORKLOAD | PAST_CACHES, DECODE(""), .variants = product_vendor_variants,
     .prepare = product_prepare_vendor},
    END_OF_BENCHMARKS,
};

/* With more rows, it pays to share the weights through shared memory, as matmul_tensor does. */
const Benchmark decode_sweep = {
    "decode", PAST_CACHES, .unit = "FLOP/s", TUNED,
    .variants = VARIANTS({ON_GPU | FIRST, "GROUP=256 BN=32 PER=4 RESIDENT=2"}, RING_VARIANT,
                         {ON_GPU | IF(HAS_WGMMA), "WGMMA=1 GROUP=384 STAGES=6 CLUSTER=1 BN=128 PANEL=8"},
                         {ON_GPU | IF(HAS_WGMMA), "WGMMA=1 GROUP=384 STAGES=4 CLUSTER=2 BN=256 PANEL=8"})};
