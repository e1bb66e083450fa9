/* A dense 3x3 layer with 256 channels in and out: 2 x 9 x 256^2 FLOPs per pixel. A GPU gets 64 images of 64
 * x 64. */
#include "bench/workloads/product.h"

#define CONVNET(words)                                                                                       \
    .sizes = {"pixels", 32, 2048, 262144, 1, 2048, 2}, .settings = "NEIGHBOURS=9 " words,                    \
    .ladder = "convnet", .check = product_check
#define FP32(kernel, words)                                                                                  \
    CONVNET(words), .scaling = SCALE_BAND, .data = (kernel), .prepare = product_prepare_fp32

const Benchmark convnet_workloads[] = {
    {"convnet.naive", WORKLOAD, FP32("convnet_naive", "RUNG=NAIVE"), .files = "common/convnet.cl",
     .variants = VARIANTS({ON_ANY | FIRST, "GROUP=256 TX=32"})},
    {"convnet.tuned", WORKLOAD, FP32("matmul_tuned", "RUNG=TUNED band=256"), .files = PRODUCT_FP32_FILES,
     .variants = convnet_fp32_variants, .predict = product_predict},
    {"convnet.tensor", WORKLOAD, CONVNET("KIND=BF16"), .files = PRODUCT_TENSOR_FILES " cuda/matmul_mma.cu",
     .variants = convnet_bf16_variants, .why_unsupported = product_needs_cuda, .predict = product_predict,
     .prepare = product_prepare_tensor},
    END_OF_BENCHMARKS,
};
