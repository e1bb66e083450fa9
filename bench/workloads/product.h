/* What matmul, convnet and decode share. Each is C = A B, where A and C have `rows` x `side` numbers and B is
 * square. A convolution adds up nine such products, each with a B of its own and A's rows moved to one
 * neighbouring pixel.
 *
 * Rows are padded with zeros to `pitch`, and so is each B below. Rows of zeros follow A's. In bf16 and fp8, B
 * is stored transposed and C is bf16.
 *
 * The settings KIND and NEIGHBOURS (1 or 9) choose the product, and `rows` fixes A's rows. */
#pragma once

#include "bench/probes/probes.h"

enum { IMAGE_SIDE = 64 }; /* kernels/common/support.cl has the same */

typedef struct {
    Format format;
    uint64_t side, pitch, neighbours;
    uint64_t rows, all_rows; /* those that are made, and those of the whole problem */
    const Buffer *a, *b, *c; /* set by product_make */
} Product;

/* A trial's buffers, for its check. A is in floats, with the same values as the kernel's operand. */
enum { MATRIX_C, MATRIX_A };

/* Its shape at a size, and with the rows that a trial makes. */
Product product_at(const Benchmark *benchmark, uint64_t size);
Product product_of(Trial *trial);
/* Also makes the matrices, and counts the work. */
Product product_make(Trial *trial);

static inline size_t operand_bytes(const Product *product) {
    return format_bits(product->format) / 8;
}

static inline size_t result_bytes(const Product *product) {
    return product->format == FORMAT_FP32 ? 4 : 2;
}

/* Keeps the bits of a float that the operands' format has. */
static inline uint32_t operand_mask(const Product *product) {
    return product->format == FORMAT_FP32 ? ~0U : product->format == FORMAT_BF16 ? 0xffff0000U : 0xfff00000U;
}

static inline uint64_t product_tiles(const Product *product, uint64_t height, uint64_t width) {
    return divide_up(product->rows, height) * divide_up(product->side, width);
}

/* Adds a launch of a kernel that takes C, A, B, side, rows and pitch. */
Step *product_launch(Trial *trial, const Product *product, const char *kernel, uint64_t groups);

/* A benchmark's `why_unsupported`, for the steps that need CUDA. */
const char *product_needs_cuda(const Benchmark *benchmark, const DeviceInfo *info);

/* Each a benchmark's `prepare`: for the fp32 kernels, the tensor cores' and the vendor's library. */
void product_prepare_fp32(Trial *trial);
void product_prepare_tensor(Trial *trial);
void product_prepare_vendor(Trial *trial);

/* A benchmark's `predict`, for Hopper's kernels. */
double product_predict(const Benchmark *benchmark, const char *variant, uint64_t size,
                       const DeviceInfo *info);

void product_check(Trial *trial);

extern const Variant matmul_fp32_variants[], convnet_fp32_variants[], product_bf16_variants[],
    convnet_bf16_variants[], product_fp8_variants[], product_vendor_variants[];

#define PRODUCT_FP32_FILES                                                                                   \
    "common/matmul.cl common/cpu.cl common/matmul_cpu.cl cuda/tma.cu cuda/matmul_tma.cu"
#define PRODUCT_TENSOR_FILES "common/mma.cl cuda/tma.cu cuda/wgmma.cu cuda/matmul_wgmma.cu"

/* stream_k.c: deals a product's tiles out to a fixed number of work-groups, so that all end together
 * ("stream-K").
 *
 * Tiles go out whole, in waves, until fewer than two waves are left. The slices along k of those last tiles
 * are then shared evenly, so a tile may be split between two neighbouring groups. The first stores its sums,
 * and the second goes on from them, so the order of the additions does not change. A group makes its first
 * part of a tile before it waits for another's. */

/* Slices `first` to `end` - 1 of a tile. kernels/cuda/matmul_tma.cu has the same. */
typedef struct {
    uint32_t row, column, first, end;
} TileJob;

typedef struct {
    uint64_t down, across, height, width; /* tiles, and the size of each */
    uint64_t slices, groups;              /* no more groups than tiles */
} Tiling;

/* The length of each group's list, which ends with a job of zeros. */
size_t stream_k_jobs_per_group(const Tiling *tiling);

/* `jobs` starts as zeros, with room for every group's list. */
void stream_k_plan(const Tiling *tiling, TileJob *jobs);
