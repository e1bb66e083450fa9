/* The kernels and the library that can make a product: their variants, and how each is launched. */
#include "bench/workloads/product.h"
#include <math.h>

enum { BARRIER_BYTES = 128, WORKSPACE_BYTES = 32 << 20 /* what NVIDIA advises for Hopper */ };

/* A tile of C loads one number of A for each `width` multiply-adds, and one of B for each `height`. */
static double loaded_bytes(const Trial *trial, uint64_t height, uint64_t width) {
    return trial->flops / 2 * 4 * (1 / (double)height + 1 / (double)width);
}

typedef struct {
    uint64_t height, width;
} Tile;

static void declare_loads(Trial *trial, const Product *product, Tile group, Tile thread) {
    Evidence *evidence = &trial->evidence;
    evidence->request_bytes =
        loaded_bytes(trial, group.height, group.width) + (double)(product->rows * product->side * 4);
    if (group.height * group.width > 1) {
        evidence->shared_bytes =
            loaded_bytes(trial, thread.height, thread.width) + loaded_bytes(trial, group.height, group.width);
        evidence->bank_ways = 1;
    }
}

static Arg tensor_map(Trial *trial, const Buffer *matrix, const TensorShape *shape) {
    Device *device = trial->session->device;
    void *map = trial_memory(trial, TENSOR_MAP_BYTES, 1);
    TRIAL_DO(trial, device->backend->tensor_map(device, matrix, shape, map, &trial->error));
    return ARG_BYTES(map, TENSOR_MAP_BYTES);
}

/* Boxes of `height` rows and `depth` columns: see fetch_rows_of_a in kernels/cuda/tma.cu. */
static Arg map_of_a(Trial *trial, const Product *product, uint32_t depth, uint64_t height) {
    uint64_t images = divide_up(product->rows, (uint64_t)IMAGE_SIDE * IMAGE_SIDE);
    TensorShape matrix = {operand_bytes(product),
                          2,
                          {product->pitch, product->rows},
                          product->pitch,
                          {depth, (uint32_t)height}};
    TensorShape pixels = {operand_bytes(product),
                          4,
                          {product->pitch, IMAGE_SIDE, IMAGE_SIDE, images},
                          product->pitch,
                          {depth, IMAGE_SIDE, 128 / IMAGE_SIDE, 1}};
    return tensor_map(trial, product->a, product->neighbours > 1 ? &pixels : &matrix);
}

static Arg map_of_b(Trial *trial, const Product *product, uint64_t width, uint64_t height) {
    return tensor_map(trial, product->b,
                      &(TensorShape){operand_bytes(product),
                                     2,
                                     {product->pitch, product->neighbours * product->pitch},
                                     product->pitch,
                                     {(uint32_t)width, (uint32_t)height}});
}

/* Strips of 16 rows, in bf16. */
static Arg map_of_c(Trial *trial, const Product *product, uint32_t width) {
    return tensor_map(trial, product->c,
                      &(TensorShape){2, 2, {product->side, product->rows}, product->pitch, {width, 16}});
}

/* Four of its warps only fetch. The others lie in two rows, and each is four threads across. */
static uint64_t tma_width(const char *variant) {
    uint64_t warps = settings_value(variant, "GROUP", 0) / 32;
    return (warps > 5 ? warps - 4 : 2) / 2 * 4 * settings_value(variant, "TN", 1);
}

/* kernels/cuda/matmul_tma.cu */
static void launch_tma(Trial *trial, const Product *product) {
    enum { HEIGHT = 128, DEPTH = 32, STAGES = 4, WARPS_MOST = 8 };
    uint64_t columns = trial_setting(trial, "TN", 1), width = tma_width(trial->variant.text);
    trial_kernel(trial, "matmul_tma"); /* first, since it says which settings it refuses */
    Tiling tiling = {divide_up(product->rows, HEIGHT),
                     divide_up(product->side, width),
                     HEIGHT,
                     width,
                     product->neighbours * divide_up(product->side, DEPTH),
                     smaller(product_tiles(product, HEIGHT, width), trial_groups(trial))};
    size_t per_group = stream_k_jobs_per_group(&tiling), bytes = tiling.groups * per_group * sizeof(TileJob);
    TileJob *jobs = trial_memory(trial, bytes, 1);
    stream_k_plan(&tiling, jobs);
    /* A split tile's sums are loaded again four at a time, which at a ragged edge takes in padding. */
    uint64_t words = product->rows * product->pitch;
    if (product->side % 4)
        trial_fill(trial, "fill_constant", 1, words,
                   ARGS(ARG_BUFFER(product->c), ARG_U64(words), ARG_U32(POISON)));
    trial_launch(trial, "matmul_tma", tiling.groups,
                 ARGS(ARG_BUFFER(product->c), map_of_a(trial, product, 8, HEIGHT),
                      map_of_b(trial, product, width, DEPTH), ARG_U32(product->side), ARG_U32(product->rows),
                      ARG_U32(product->pitch), ARG_BUFFER(trial_table(trial, jobs, bytes)),
                      ARG_U32(per_group), ARG_BUFFER(trial_counters(trial, 1 + tiling.groups * WARPS_MOST)),
                      ARG_F32(1)))
        ->launch.shared_bytes = STAGES * (HEIGHT + width) * DEPTH * 4 + BARRIER_BYTES;
    declare_loads(trial, product, (Tile){HEIGHT, width}, (Tile){8, columns});
    trial->evidence.chains = 8 * (double)columns;
}

void product_prepare_fp32(Trial *trial) {
    Product product = product_make(trial);
    uint64_t across = trial_setting(trial, "TX", 1);
    if (trial_setting(trial, "TMA", 0)) {
        launch_tma(trial, &product);
        return;
    }
    uint64_t vectors = trial_setting(trial, "VECTORS", 1);
    Tile thread = {trial_setting(trial, "TM", 1),
                   trial_setting(trial, "TN", vectors * trial_setting(trial, "WIDTH", 1))};
    Tile group = {trial_setting(trial, "BM", trial_setting(trial, "GROUP", 1) / across * thread.height),
                  trial_setting(trial, "BN", across * thread.width)};
    product_launch(trial, &product, trial->benchmark->data,
                   product_tiles(&product, group.height, group.width));
    declare_loads(trial, &product, trial_has(trial, "RUNG=NAIVE") ? thread : group, thread);
    trial->evidence.chains = (double)(thread.height * trial_setting(trial, "TN", vectors));
    if (trial_setting(trial, "VECTORS", 0))
        trial->evidence.load_bytes = loaded_bytes(trial, thread.height, vectors);
}

/* One warpgroup only fetches, and each of the others has 64 rows. The kernel refuses other groups. */
static uint64_t wgmma_height(const char *variant) {
    return settings_value(variant, "GROUP", 0) == 512 ? 192 : 128;
}

/* kernels/cuda/matmul_wgmma.cu */
static void launch_wgmma(Trial *trial, const Product *product) {
    enum { OUTPUT_BYTES = 8 * 2 * 16 * 128 };
    uint64_t cluster = trial_setting(trial, "CLUSTER", 1), width = trial_setting(trial, "BN", 1);
    trial_kernel(trial, "matmul_tensor");
    uint64_t height = wgmma_height(trial->variant.text);
    uint64_t clusters =
        smaller(product_tiles(product, height * cluster, width), trial_groups(trial) / cluster);
    uint32_t depth = (uint32_t)(128 / operand_bytes(product));
    Launch *launch =
        &trial_launch(
             trial, "matmul_tensor", clusters * cluster,
             ARGS(map_of_c(trial, product, 64), map_of_c(trial, product, (uint32_t)((width - 1) % 64 + 1)),
                  map_of_a(trial, product, depth, height), map_of_b(trial, product, depth, width / cluster),
                  ARG_U32(product->side), ARG_U32(product->rows), ARG_U32(product->pitch)))
             ->launch;
    launch->shared_bytes =
        trial_setting(trial, "STAGES", 1) * (height + width) * 128 + OUTPUT_BYTES + BARRIER_BYTES;
    launch->starts_early = true;
}

/* kernels/cuda/decode_wgmma.cu */
static void launch_ring(Trial *trial, const Product *product) {
    enum { ROWS = 16, COLUMNS = 64, DEPTH = 64 };
    trial_kernel(trial, "decode_ring");
    Launch *launch = &trial_launch(trial, "decode_ring", product_tiles(product, ROWS, COLUMNS),
                                   ARGS(ARG_BUFFER(product->c), map_of_a(trial, product, DEPTH, ROWS),
                                        map_of_b(trial, product, DEPTH, COLUMNS), ARG_U32(product->side),
                                        ARG_U32(product->rows), ARG_U32(product->pitch)))
                          ->launch;
    launch->shared_bytes =
        trial_setting(trial, "STAGES", 1) * trial_setting(trial, "PER", 1) * (ROWS + COLUMNS) * 128 +
        BARRIER_BYTES;
    launch->starts_early = true;
}

void product_prepare_tensor(Trial *trial) {
    Product product = product_make(trial);
    trial->evidence = evidence_unknown();
    if (trial_setting(trial, "RING", 0))
        launch_ring(trial, &product);
    else if (trial_setting(trial, "WGMMA", 0))
        launch_wgmma(trial, &product);
    else
        product_launch(trial, &product, "matmul_tensor", product_tiles(&product, 128, 128));
}

/* A wide tile reuses A more often, but may leave compute units idle in the last wave. The unit is the time
 * that one column of 128 rows takes for one k. */
double product_predict(const Benchmark *benchmark, const char *variant, uint64_t size,
                       const DeviceInfo *info) {
    /* Fitted on Hopper: fetching A costs a tile as much as so many more columns, and storing it as much as
     * so many more bytes along k. */
    enum { COLUMNS_FOR_A = 24, STORE_BYTES = 448 };
    Product product = product_at(benchmark, size);
    double depth = (double)(product.neighbours * product.side), units = info->units;
    if (settings_value(variant, "TMA", 0)) { /* the tiles are shared out evenly, if there are enough */
        uint64_t width = tma_width(variant);
        return fmax((double)product_tiles(&product, 128, width) / units, 1) *
               (double)(width + COLUMNS_FOR_A) * depth;
    }
    if (!settings_value(variant, "WGMMA", 0))
        return NAN;
    uint64_t cluster = settings_value(variant, "CLUSTER", 1), width = settings_value(variant, "BN", 1);
    uint64_t height = wgmma_height(variant);
    double columns = (double)(width * height) / 128,
           waves = ceil((double)product_tiles(&product, height * cluster, width) /
                        floor(units / (double)cluster));
    /* Only the last tile's stores are not hidden. */
    return waves * (columns + COLUMNS_FOR_A) * depth +
           columns * STORE_BYTES / (double)operand_bytes(&product);
}

void product_prepare_vendor(Trial *trial) {
    Product product = product_make(trial);
    trial->evidence = evidence_unknown();
    /* In fp8 the library takes only multiples of 16, which the padding supplies. */
    uint64_t side = round_up(product.side, product.format == FORMAT_FP8 ? 16 : 1);
    trial_step(trial, (Step){STEP_GEMM, .shifts_output = true,
                             .gemm = {{operand_bytes(&product), product.rows, side, product.pitch,
                                       trial_setting(trial, "algorithm", 0), WORKSPACE_BYTES},
                                      product.a,
                                      product.b,
                                      product.c,
                                      trial_scratch(trial, MEMORY_DEVICE, WORKSPACE_BYTES),
                                      0}});
}

// clang-format off
#define TMA_TILE(group, columns)                                                                             \
    {ON_GPU | IF(HAS_WGMMA) | FIRST, "TMA=1 GROUP=" #group " TN=" #columns " PTXAS_LEVEL=1 groups=1"}
#define FP32_VARIANTS(too_small_for_8x8)                                                                     \
    {ON_GPU | UNLESS(HAS_FEW_REGISTERS) | FIRST, "GROUP=128 TX=8 TM=8 TN=16 BK=8 RESIDENT=2"},               \
    TMA_TILE(384, 16), TMA_TILE(384, 8), TMA_TILE(256, 8),                                                   \
    {ON_GPU | IF(HAS_255_REGISTERS) | UNLESS(HAS_WGMMA), "GROUP=64 TX=8 TM=8 TN=16 BK=8 RESIDENT=4"},        \
    {ON_GPU | IF(HAS_255_REGISTERS) | UNLESS(HAS_WGMMA), "GROUP=128 TX=16 TM=8 TN=8 BK=8 RESIDENT=3"},       \
    {ON_GPU | UNLESS(HAS_255_REGISTERS | (too_small_for_8x8)) | FIRST, "GROUP=256 TX=16 TM=8 TN=8 BK=8"},    \
    {ON_GPU | UNLESS(HAS_255_REGISTERS) | FIRST, "GROUP=64 TX=8 TM=4 TN=4 BK=8"},                            \
    {ON_CPU | IF(HAS_32_VECTORS) | FIRST, "GROUP=1 WIDTH=16 VECTORS=4 TM=6 BM=256 BN=64 BK=128"},            \
    {ON_CPU | FIRST, "GROUP=1 WIDTH=16 VECTORS=2 TM=6 BM=256 BN=64 BK=256"},                                 \
    {0, NULL}
// clang-format on

const Variant matmul_fp32_variants[] = {FP32_VARIANTS(0)};
/* The loop over the neighbours needs a few registers more. */
const Variant convnet_fp32_variants[] = {FP32_VARIANTS(HAS_FEW_REGISTERS)};

// clang-format off
/* As many stages as shared memory holds. */
#define WGMMA_VARIANT(group, width, stages)                                                                  \
    {ON_GPU | IF(HAS_WGMMA) | FIRST, "WGMMA=1 GROUP=" #group " STAGES=" #stages " CLUSTER=2 BN=" #width " PANEL=8"}
#define WGMMA_TILE(width, stages) WGMMA_VARIANT(384, width, stages)
#define TALL_TILES WGMMA_VARIANT(512, 192, 4), WGMMA_VARIANT(512, 96, 5)
#define TENSOR_VARIANTS(mma_sync)                                                                            \
    WGMMA_TILE(256, 4), WGMMA_TILE(240, 4), WGMMA_TILE(224, 4), WGMMA_TILE(208, 4), WGMMA_TILE(192, 4),      \
    WGMMA_TILE(176, 5), WGMMA_TILE(160, 5), WGMMA_TILE(144, 5), WGMMA_TILE(128, 6), WGMMA_TILE(112, 6),      \
    WGMMA_TILE(96, 6), WGMMA_TILE(80, 7), WGMMA_TILE(64, 8),                                                 \
    {ON_GPU | IF(HAS_WGMMA), "WGMMA=1 GROUP=384 STAGES=4 CLUSTER=1 BN=256 PANEL=8"},                         \
    {ON_GPU | UNLESS(HAS_WGMMA) | FIRST | (mma_sync), "WGMMA=0 GROUP=256 RESIDENT=2"}
// clang-format on

const Variant product_bf16_variants[] = {TENSOR_VARIANTS(0), TALL_TILES, {0, NULL}};
const Variant convnet_bf16_variants[] = {TENSOR_VARIANTS(0), {0, NULL}};
/* Hopper only emulates mma.sync in fp8, so it cannot show how precise that is. */
const Variant product_fp8_variants[] = {TENSOR_VARIANTS(UNPROVEN), TALL_TILES, {0, NULL}};

const Variant product_vendor_variants[] = {
    {ON_GPU | FIRST, "algorithm=0"}, {ON_GPU, "algorithm=1"}, {ON_GPU, "algorithm=2"},
    {ON_GPU, "algorithm=3"},         {ON_GPU, "algorithm=4"}, {ON_GPU, "algorithm=5"},
    {ON_GPU, "algorithm=6"},         {ON_GPU, "algorithm=7"}, {0, NULL},
};
