/* PyTorch's traces: each rule of the table of operators against figures worked out from the shapes, and how
 * kernels find their operators. */
#include "import/readers.h"
#include "tests/import/imported.h"
#include <stdlib.h>

#define BF16 "\"c10::BFloat16\""
#define FP32 "\"float\""
#define FP8 "\"c10::Float8_e4m3fn\""
#define LIST "\"TensorList\""
#define OPERATOR                                                                                             \
    "{\"cat\": \"cpu_op\", \"name\": \"%s\", \"pid\": 1, \"tid\": %d, \"ts\": %d, \"dur\": %d, \"args\": "   \
    "{%s}},"
#define LAUNCH                                                                                               \
    "{\"cat\": \"cuda_runtime\", \"pid\": 1, \"tid\": %d, \"ts\": %d, \"dur\": 1, \"args\": "                \
    "{\"correlation\": %d}},"                                                                                \
    "{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"%s\", \"ts\": 900, \"dur\": 10, \"args\": "            \
    "{\"correlation\": %d, \"grid\": [4, 1, 1]}},"

static void add_launch(Text *trace, int thread, int time, const char *kernel) {
    text_printf(trace, LAUNCH, thread, time, time, kernel, time);
}

static Record *read_events(const Text *events, ImportOptions options) {
    ScopedText trace = {0};
    text_printf(&trace, "{\"traceEvents\": [%s {}]}", text_string(events));
    return imported_trace(trace.data, options);
}

/* `values` has one of "Concrete Inputs" between each two bars. */
static Record *read_call(const char *name, const char *dims, const char *types, const char *values,
                         const char *kernel) {
    ScopedText arguments = {0}, events = {0};
    text_printf(&arguments, "\"Input Dims\": [%s], \"Input type\": [%s], \"Concrete Inputs\": [\"", dims,
                types);
    for (; *values; values++)
        text_printf(&arguments, *values == '|' ? "\", \"" : "%c", *values);
    text_add(&arguments, "\"]");
    text_printf(&events, OPERATOR, name, 1, 10, 10, arguments.data);
    add_launch(&events, 1, 12, kernel ? kernel : "k");
    return read_events(&events, (ImportOptions){0});
}

static const struct {
    const char *name, *dims, *types, *values, *kernel;
    double flops, bytes;
    const char *precision;
} calls[] = {
    // clang-format off
    {"aten::mm", "[8,16],[16,32]", FP32 "," FP32, "", "sgemm", 2 * 8 * 16 * 32, 4 * (128 + 512 + 256), "fp32"},
    {"aten::mm", "[8,16],[16,32]", FP32 "," FP32, "", "gemm_tf32f32", 2 * 8 * 16 * 32, 4 * (128 + 512 + 256), "tensor.tf32"},
    {"aten::addmm", "[32],[8,16],[16,32]", BF16 "," BF16 "," BF16, "|||1|1", NULL, 8192, 2 * (32 + 896), "tensor.bf16"},
    {"aten::baddbmm", "[3,8,32],[3,8,16],[3,16,32]", BF16 "," BF16 "," BF16, "|||0|1", NULL, 3 * 8192, 3 * 2 * 896, "tensor.bf16"},
    {"aten::mv", "[8,16],[16]", FP32 "," FP32, "", NULL, 256, 4 * (128 + 16 + 8), "fp32"},
    {"triton_tem_fused_mm_0", "[8,16],[32,16],[8,32]", BF16 "," BF16 "," BF16, "", "triton_tem_fused_mm_0", 8192, 2 * 896, "tensor.bf16"},
    /* 2 images of 4 channels, 8 by 8, to 6 channels, 4 by 4. */
    {"aten::cudnn_convolution", "[2,4,8,8],[6,4,3,3]", BF16 "," BF16, "||[1, 1]|[2, 2]|[1, 1]|1", NULL, 2 * 192 * 36, 2 * (512 + 216 + 192), "tensor.bf16"},
    {"aten::miopen_convolution", "[2,4,8,8],[6,2,1,1]", BF16 "," BF16, "|||[0, 0]|[2, 2]|[1, 1]|2", NULL, 2 * 192 * 2, 2 * (128 + 12 + 192), "tensor.bf16"},
    {"aten::cudnn_convolution_transpose", "[2,6,4,4],[6,4,2,2]", BF16 "," BF16, "||[0, 0]|[0, 0]|[2, 2]|[1, 1]|1", NULL, 2 * 192 * 16, 2 * (192 + 96 + 512), "tensor.bf16"},
    {"aten::convolution_backward", "[2,6,4,4],[2,4,8,8],[6,4,3,3]", BF16 "," BF16 "," BF16, "|||||||False|||[False, True, False]", NULL, 2 * 192 * 36, 2 * 920, "tensor.bf16"},
    {"aten::cudnn_convolution", "[2,4,8,8],[6,4,3,3]", BF16 "," BF16, "", NULL, NAN, NAN, NULL},
    /* 2 heads of 8 features: 4 FLOPs per pair and feature. */
    {"aten::_flash_attention_forward", "[1,4,2,8],[1,4,2,8],[1,4,2,8]", BF16 "," BF16 "," BF16, "||||||||False", NULL, 64 * 16, 2 * 4 * 64, "tensor.bf16"},
    {"aten::_flash_attention_forward", "[1,4,2,8],[1,4,2,8],[1,4,2,8]", BF16 "," BF16 "," BF16, "||||||||True", NULL, 64 * 10, 2 * 4 * 64, "tensor.bf16"},
    {"aten::_flash_attention_forward", "[1,2,2,8],[1,4,1,8],[1,4,1,8]", BF16 "," BF16 "," BF16, "||||||||True", NULL, 64 * 7, 2 * 4 * 32, "tensor.bf16"},
    {"flash_attn::_flash_attn_forward", "[1,4,2,8],[1,4,2,8],[1,4,2,8]", BF16 "," BF16 "," BF16, "|||||True|1", NULL, 64 * 7, 2 * 4 * 64, "tensor.bf16"},
    {"aten::_cudnn_attention_backward", "[1,2,4,8],[1,2,4,8],[1,2,4,8],[1,2,4,8]", BF16 "," BF16 "," BF16 "," BF16, "||||||||||||||False", NULL, 2.5 * 64 * 16, 2 * 8 * 64, "tensor.bf16"},
    {"aten::_flash_attention_forward", "[9,2,8],[9,2,8],[9,2,8]", BF16 "," BF16 "," BF16, "||||||||True", NULL, NAN, NAN, NULL},
    {"aten::_efficient_attention_forward", "[1,2,2,8],[1,4,2,8],[1,4,2,8]", BF16 "," BF16 "," BF16, "|||||||||1", NULL, 64 * 3, 2 * (32 + 64 + 32), "tensor.bf16"},
    {"aten::_efficient_attention_forward", "[1,4,2,8],[1,4,2,8],[1,4,2,8]", BF16 "," BF16 "," BF16, "||||||||0|True", NULL, NAN, NAN, NULL},
    {"aten::add", "[4,1],[8],[],[4,8]", BF16 "," FP32 ",\"Scalar\"," FP32, "||1", NULL, 32, 8 + 32 + 128, "fp32"},
    {"aten::mul_", "[4,8],[8]", BF16 "," FP32, "", NULL, 32, 64 + 32 + 64, "fp32"},
    {"aten::eq", "[32],[]", "\"long int\",\"Scalar\"", "|0", NULL, 0, 256 + 32, NULL},
    {"aten::copy_", "[32],[32]", BF16 "," FP32, "", NULL, 0, 64 + 128, NULL},
    {"aten::fill_", "[32],[]", FP32 ",\"Scalar\"", "|0", NULL, 0, 128, NULL},
    {"aten::sum", "[4,8],[]", FP32 ",\"ScalarList\"", "|[-1]", NULL, 32, 128 + 16, "fp32"},
    {"aten::native_layer_norm", "[4,8],[],[8],[8]", BF16 ",\"ScalarList\"," BF16 "," BF16, "|[8]|||1e-05", NULL, 160, 64 + 32 + 64, "fp32"},
    {"aten::max_pool2d_with_indices", "[1,2,8,8]", BF16, "|[2, 2]|[]|[0, 0]", NULL, 128, 256 + 32 * 10, "fp32"},
    {"aten::upsample_nearest2d", "[1,2,4,4]", BF16, "|[8, 8]", NULL, 0, 64 + 256, NULL},
    {"aten::index_select", "[1000,8],[],[3]", BF16 ",\"Scalar\",\"long int\"", "|0|", NULL, 0, 48 + 24 + 48, NULL},
    {"aten::cat", "[[4],[12]],[]", LIST ",\"Scalar\"", "|0", "Cat<OpaqueType<2u>>", 0, 64, NULL},
    {"aten::_foreach_addcmul_", "[[4],[12]],[[4],[12]],[[4],[12]]", LIST "," LIST "," LIST, "", "multi_tensor_apply_kernel<F<float>>", 48, 3 * 64, "fp32"},
    {"aten::_fused_adamw_", "[],[],[],[]", LIST "," LIST "," LIST "," LIST, "", "multi_tensor_apply_kernel<F<c10::BFloat16, float>>", 14 * 4 * 65536., 7 * 2 * 4 * 65536., "fp32"},
    {"triton_poi_fused_add_0", "[32],[9999],[32],[]", BF16 "," BF16 "," FP32 ",\"Scalar\"", "|||32", NULL, 32, 64 + 64 + 128, "fp32"},
    {"triton_poi_fused_t_0", "[8,4],[4,8],[],[]", BF16 "," BF16 ",\"Scalar\",\"Scalar\"", "||4|8", NULL, 32, 64 + 64, "fp32"},
    {"triton_poi_fused_slice_sum_0", "[4,32],[32],[]", BF16 "," BF16 ",\"Scalar\"", "||32", "fused_slice_sum_0", 32, 256 + 64, "fp32"},
    {"aten::mm", "[8,16],[16,32],[]", BF16 "," BF16 ",\"Scalar\"", "||6", NULL, 8192, 2 * 640 + 4 * 256, "tensor.bf16"},
    {"aten::_grouped_mm", "[8,16],[16,32],[3]", BF16 "," BF16 ",\"int\"", "", NULL, 8192, 2 * (640 + 3 * 256), "tensor.bf16"},
    {"aten::_grouped_mm", "[3,8,16],[16,32],[3]", BF16 "," BF16 ",\"int\"", "", NULL, 8192, 2 * (384 + 512 + 256), "tensor.bf16"},
    {"aten::add", "[32],[32]", FP32 ",\"c10::complex<float>\"", "", NULL, NAN, NAN, NULL},
    {"aten::unique", "[32]", FP32, "", NULL, NAN, NAN, NULL},
    {"aten::sort", "[32]", FP32, "", NULL, 0, 128 + 128 + 256, NULL},
    {"aten::topk", "[4,8],[]", FP32 ",\"Scalar\"", "|2", NULL, 0, 128, NULL},
    {"aten::_embedding_bag", "[1000,8],[6],[2]", FP32 ",\"int\",\"int\"", "", NULL, 48, 192 + 24 + 8 + 64, "fp32"},
    {"aten::index_copy_", "[1000,8],[],[3],[3,8]", BF16 ",\"Scalar\",\"long int\"," BF16, "|0", NULL, 0, 48 + 48, NULL},
    {"aten::scatter_", "[4,100],[],[4,2],[4,2]", FP32 ",\"Scalar\",\"long int\"," FP32, "|1", NULL, 0, 64 + 32 + 32, NULL},
    {"_C::fused_add_rms_norm", "[4,8],[4,8],[8]", BF16 "," BF16 "," BF16, "", NULL, 160, 4 * 64 + 16, "fp32"},
    {"sgl_kernel::rmsnorm", "[4,8],[4,8],[8]", BF16 "," BF16 "," BF16, "", NULL, 128, 2 * 64 + 16, "fp32"},
    {"_C::rotary_embedding", "[4],[4,16],[4,8]", "\"long int\"," BF16 "," BF16, "", NULL, 3 * 96, 4 * 96, "fp32"},
    {"_C::rotary_embedding", "[4],[4,16],[]", "\"long int\"," BF16 ",\"\"", "", NULL, 3 * 64, 4 * 64, "fp32"},
    {"_C_cache_ops::reshape_and_cache_flash", "[4,8],[4,8],[999,8],[999,8]", BF16 "," BF16 "," FP8 "," FP8, "", NULL, 0, 128 + 64, NULL},
    {"_C::cutlass_scaled_mm", "[8,32],[8,16],[16,32]", BF16 "," FP8 "," FP8, "", NULL, 8192, 640 + 512, "tensor.fp8"},
    // clang-format on
};

static bool same(double value, double wanted) {
    return isnan(wanted) ? isnan(value) : fabs(value - wanted) < 1e-6;
}

START_TEST(each_rule_counts_its_shapes) {
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        Record *record =
            read_call(calls[i].name, calls[i].dims, calls[i].types, calls[i].values, calls[i].kernel);
        const Point *point = record->points;
        ck_assert_msg(same(point->flops, calls[i].flops) && same(point->bytes[LEVEL_DRAM], calls[i].bytes),
                      "row %zu, %s: %g FLOPs and %g bytes", i, point->name, point->flops,
                      point->bytes[LEVEL_DRAM]);
        ck_assert_pstr_eq(point->precision, calls[i].precision);
        ck_assert_close(point->seconds, 10e-6);
        ck_assert(strncmp(point->name, calls[i].name, strlen(calls[i].name)) == 0 && point->library);
        ck_assert_int_eq(point->counted_by, isnan(calls[i].flops) ? COUNTED_BY_UNKNOWN : COUNTED_BY_SHAPES);
        record_free(record);
    }
}
END_TEST

#define SQUARES "\"Input Dims\": [[8,8],[8,8]], \"Input type\": [" FP32 "," FP32 "]"

static void add_step(Text *events) {
    text_add(events, "{\"cat\": \"user_annotation\", \"name\": \"a \\\"}\\u00e9\", \"pid\": 1, \"tid\": 1, "
                     "\"ts\": 0, \"dur\": 100},");
    text_printf(events, OPERATOR, "aten::linear", 1, 10, 30, SQUARES);
    text_printf(events, OPERATOR, "aten::mm", 1, 11, 20, SQUARES);
    text_printf(events, OPERATOR, "aten::empty", 1, 12, 2, "");
    add_launch(events, 1, 20, "gemm");
    add_launch(events, 1, 25, "split_k_reduce");
    text_printf(events, OPERATOR, "aten::mm", 2, 50, 20, SQUARES); /* on the backward pass's thread */
    add_launch(events, 2, 55, "gemm");
    add_launch(events, 1, 60, "own_kernel");
    add_launch(events, 1, 200, "own_kernel");
}

START_TEST(kernels_share_their_innermost_operator) {
    ScopedText events = {0};
    add_step(&events);
    Record *record = read_events(&events, (ImportOptions){0});
    ck_assert_uint_eq(record->point_count, 2);
    const Point *product = record_point(record, "aten::mm 8x8 fp32"),
                *own = record_point(record, "own_kernel");
    ck_assert_close(product->flops, 2 * 1024);
    ck_assert_double_eq(product->launches, 3);
    ck_assert_int_eq(product->kind, KIND_PRODUCT);
    ck_assert(isnan(own->flops) && !own->library && own->launches == 2);
    record_free(record);
}
END_TEST

START_TEST(ranges_cover_other_threads_and_keep_unknown_work_apart) {
    ScopedText events = {0};
    add_step(&events);
    Record *record = read_events(&events, (ImportOptions){.by_range = true});
    ck_assert_uint_eq(record->point_count, 3);
    ck_assert_close(record_point(record, "a \"}é")->flops, 2 * 1024);
    ck_assert_close(record_point(record, "a \"}é (not counted)")->seconds, 10e-6);
    ck_assert_close(record_point(record, "(no range) (not counted)")->seconds, 10e-6);
    record_free(record);
}
END_TEST

START_TEST(the_external_id_serves_where_the_call_is_missing) {
    ScopedText events = {0};
    text_printf(&events, OPERATOR, "aten::mm", 1, 11, 20, "\"External id\": 7");
    text_add(&events, "{\"ph\": \"X\", \"cat\": \"Kernel\", \"name\": \"k\", \"ts\": 9, \"dur\": 1, "
                      "\"args\": {\"external id\": 7}},");
    Record *record = read_events(&events, (ImportOptions){0});
    ck_assert_str_eq(record->points->name, "aten::mm");
    ck_assert(warns_of(record, "torch.profiler.profile(record_shapes=True)"));
    record_free(record);
}
END_TEST

#define RANK_HOST                                                                                            \
    "{\"cat\": \"cpu_op\", \"name\": \"%s\", \"pid\": %d, \"ts\": 10, \"dur\": 9, \"args\": {\"External "    \
    "id\": 1}},"                                                                                             \
    "{\"cat\": \"cuda_runtime\", \"pid\": %d, \"ts\": 12, \"dur\": 1, \"args\": {\"correlation\": 5}},"
#define RANK_KERNEL                                                                                          \
    "{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"k\", \"ts\": 20, \"dur\": %d, \"args\": "              \
    "{\"correlation\": 5, \"External id\": 1, \"device\": %d}},"

START_TEST(a_kernel_goes_to_its_own_rank_or_to_none) {
    ScopedText joined = {0}, mixed = {0};
    text_printf(&joined, RANK_HOST RANK_KERNEL RANK_HOST RANK_KERNEL, "aten::mm", 9, 9, 30, 0, "aten::add", 8,
                8, 70, 1);
    Record *record = read_events(&joined, (ImportOptions){0});
    ck_assert_close(record_point(record, "aten::mm")->seconds, 30e-6);
    ck_assert_close(record_point(record, "aten::add")->seconds, 70e-6);
    record_free(record);

    text_printf(&mixed, RANK_HOST RANK_HOST, "aten::mm", 9, 9, "aten::add", 8, 8);
    text_add(&mixed, "{\"cat\": \"cpu_op\", \"name\": \"aten::t\", \"pid\": 9, \"ts\": 19, \"dur\": 1},");
    text_printf(&mixed, RANK_KERNEL RANK_KERNEL, 30, 0, 70, 1);
    record = read_events(&mixed, (ImportOptions){0});
    ck_assert_uint_eq(record->point_count, 1);
    ck_assert_close(record_point(record, "k")->seconds, 100e-6);
    record_free(record);
}
END_TEST

START_TEST(a_kernel_long_before_its_launch_is_left_out) {
    ScopedText events = {0};
    text_printf(&events, OPERATOR, "aten::mm", 1, 10, 90000, SQUARES);
    add_launch(&events, 1, 20, "gemm");
    add_launch(&events, 1, 50000, "split_k_reduce");
    Record *record = read_events(&events, (ImportOptions){0});
    ck_assert(warns_of(record, "1 of 2 kernels are left out"));
    ck_assert_close(record->points->seconds, 10e-6);
    ck_assert(isnan(record->points->flops)); /* the other kernel did not do all the work */
    record_free(record);
}
END_TEST

/* A call of the runtime, numbered by its start. */
static void add_call(Text *events, const char *name, int start, int duration) {
    text_printf(
        events,
        "{\"cat\": \"cuda_runtime\", \"name\": \"%s\", \"pid\": 1, \"tid\": 1, \"ts\": %d, \"dur\": %d, "
        "\"args\": {\"correlation\": %d}},",
        name, start, duration, start);
}

static void add_kernel(Text *events, int call, const char *name, int start, int duration) {
    text_printf(events,
                "{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"%s\", \"ts\": %d, \"dur\": %d, \"args\": "
                "{\"correlation\": %d, \"grid\": [132, 1, 1]}},",
                name, start, duration, call);
}

/* Of two squares, by a kernel that starts 5 microseconds after its operator. */
static void add_product(Text *events, int side, const char *kernel, int time, int duration) {
    ScopedText shapes = {0};
    text_printf(&shapes, "\"Input Dims\": [[%d,%d],[%d,%d]], \"Input type\": [" FP32 "," FP32 "]", side, side,
                side, side);
    text_printf(events, OPERATOR, "aten::mm", 1, time, 4, shapes.data);
    add_call(events, "cudaLaunchKernel", time + 1, 1);
    add_kernel(events, time + 1, kernel, time + 5, duration);
}

static Record *replay_after(Text *events, int duration) {
    add_call(events, "cudaGraphLaunch", 9000, 1);
    add_kernel(events, 9000, "first", 9100, 20);
    add_kernel(events, 9000, "memcpy32_post", 9200, 1);
    add_kernel(events, 9000, "gemm", 9300, duration);
    add_kernel(events, 9000, "gemm", 9500, 20);
    return read_events(events, (ImportOptions){0});
}

static void add_products(Text *events, int time, int last_side) {
    add_product(events, 2, "first", time, 20);
    add_product(events, 8, "gemm", time + 100, 20);
    add_product(events, last_side, "gemm", time + 200, 20);
}

START_TEST(a_graph_takes_the_operators_of_the_same_run_of_kernels) {
    ScopedText events = {0};
    add_product(&events, 64, "gemm", 100, 20);
    add_products(&events, 1000, 16);
    Record *record = replay_after(&events, 20);
    ck_assert_close(record_point(record, "aten::mm 8x8 fp32")->flops, 2 * 1024);
    ck_assert_close(record_point(record, "aten::mm 16x16 fp32")->flops, 2 * 8192);
    ck_assert_double_eq(record_point(record, "aten::mm 64x64 fp32")->launches, 1);
    ck_assert(isnan(record_point(record, "memcpy32_post")->flops));
    record_free(record);
}
END_TEST

START_TEST(a_replayed_kernel_in_doubt_has_no_counts) {
    ScopedText two_sizes = {0}, slower = {0};
    add_products(&two_sizes, 1000, 16);
    add_products(&two_sizes, 2000, 32);
    add_products(&slower, 1000, 16);
    Record *records[] = {replay_after(&two_sizes, 20), replay_after(&slower, 60)};
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        const Point *left = record_point(records[i], "gemm");
        ck_assert(isnan(left->flops) && left->launches == 1);
        ck_assert_close(left->seconds, i ? 60e-6 : 20e-6);
        record_free(records[i]);
    }
}
END_TEST

/* The device idles for 505 microseconds. Without the wait, the host would have been that much earlier. */
START_TEST(a_wait_costs_no_more_than_it_lasted) {
    for (int wait = 100; wait <= 900; wait += 800) {
        ScopedText events = {0};
        add_product(&events, 8, "gemm", 0, 990);
        add_call(&events, "cudaStreamSynchronize", 1000 - wait, wait);
        add_product(&events, 16, "gemm", 1495, 990);
        Record *record = read_events(&events, (ImportOptions){0});
        ck_assert_double_eq_tol(record_point(record, "aten::mm 16x16 fp32")->evidence.sync_seconds,
                                fmin(wait, 505) * 1e-6, 2e-6);
        record_free(record);
    }
}
END_TEST

START_TEST(a_product_is_hidden_by_another_but_not_by_communication) {
    ScopedText events = {0};
    add_product(&events, 8, "gemm", 0, 1000);
    add_kernel(&events, 7, "ncclDevKernel_AllReduce", 505, 1000);
    add_product(&events, 16, "gemm", 2000, 1000);
    add_product(&events, 32, "gemm", 2200, 1000);
    Record *record = read_events(&events, (ImportOptions){0});
    ck_assert(isnan(record_point(record, "aten::mm 8x8 fp32")->evidence.hidden_seconds));
    ck_assert_close(record_point(record, "ncclDevKernel_AllReduce")->evidence.hidden_seconds, 500e-6);
    const Point *hidden = record_point(record, "aten::mm 32x32 fp32");
    ck_assert_double_eq_tol(hidden->findings->saving_seconds, 200e-6, 1e-9);
    record_free(record);
}
END_TEST

static void add_range(Text *events, const char *name, int start, int duration) {
    text_printf(
        events,
        "{\"cat\": \"user_annotation\", \"name\": \"%s\", \"pid\": 1, \"tid\": 1, \"ts\": %d, \"dur\": %d},",
        name, start, duration);
}

START_TEST(a_step_may_have_a_closure_and_two_optimizers) {
    ScopedText events = {0};
    for (int time = 0; time < 3000; time += 1000) {
        add_range(&events, "Optimizer.step#Muon.step", time, 500);
        add_product(&events, 8, "gemm", time + 10, 20);
        text_printf(&events, OPERATOR, "autograd::engine::evaluate_function: MmBackward0", 2, time + 100, 50,
                    "");
        add_product(&events, 16, "gemm", time + 200, 20);
        add_range(&events, "Optimizer.step#AdamW.step", time + 600, 100);
        add_product(&events, 16, "gemm", time + 610, 20);
    }
    Record *record = read_events(&events, (ImportOptions){0});
    ck_assert_double_eq(record->timeline.steps, 3);
    ck_assert_double_eq(record_point(record, "aten::mm 8x8 fp32")->evidence.optimizer_seconds, 0);
    ck_assert_close(record_point(record, "aten::mm 16x16 fp32")->evidence.optimizer_seconds, 120e-6);
    record_free(record);
}
END_TEST

START_TEST(a_step_has_its_first_wait_and_no_earlier_work) {
    ScopedText waiting = {0}, behind = {0};
    add_range(&waiting, "ProfilerStep#5", 0, 10000);
    add_product(&waiting, 8, "gemm", 8995, 1000);
    Record *record = read_events(&waiting, (ImportOptions){0});
    ck_assert_close(record->timeline.idle_seconds, 9e-3);
    ck_assert_close(record->timeline.steady_idle_seconds, 9e-3);
    record_free(record);

    add_range(&behind, "ProfilerStep#5", 0, 600);
    add_kernel(&behind, 7, "gemm", 5, 500);
    add_product(&behind, 8, "gemm", 500, 1000);
    record = read_events(&behind, (ImportOptions){0});
    ck_assert_close(record->timeline.kernel_seconds / record->timeline.steps, 1e-3);
    record_free(record);
}
END_TEST

/* 100 operators cost 2 units of a microsecond each, and 1,000 calls that took no time cost nothing. */
START_TEST(short_calls_cost_the_profiler_little) {
    ScopedText events = {0};
    add_product(&events, 8, "gemm", 0, 20);
    for (int i = 0; i < 100; i++)
        text_printf(&events, OPERATOR, "aten::view", 1, 100 + i, 0, "");
    for (int i = 0; i < 1000; i++)
        add_call(&events, "cudaEventQuery", 1000 + i, 0);
    add_product(&events, 8, "gemm", 10000, 20);
    Record *record = read_events(&events, (ImportOptions){0});
    ck_assert_double_eq_tol(record->timeline.profiler_seconds, 200e-6, 10e-6);
    record_free(record);
}
END_TEST

START_TEST(an_optimizer_with_its_own_kernels_is_fused) {
    ScopedText events = {0};
    add_range(&events, "Optimizer.step#FusedAdam.step", 0, 100);
    add_launch(&events, 1, 10, "multi_tensor_apply_kernel<AdamFunctor<c10::Half>>");
    add_launch(&events, 1, 20, "multi_tensor_apply_kernel<AdamFunctor<float>>");
    Record *record = read_events(&events, (ImportOptions){0});
    ck_assert_uint_eq(record->point_count, 2);
    for (const Point *point = record->points; point < record->points + 2; point++)
        ck_assert(point->evidence.optimizer_seconds > 0 && point->evidence.chained_seconds == 0);
    record_free(record);
}
END_TEST

/* Past the reader's block, with the escape of a quote at each offset in turn. */
START_TEST(strings_may_straddle_blocks) {
    for (int padding = 65490; padding < 65520; padding++) {
        ScopedText events = {0};
        text_printf(&events, "{\"name\": \"%*s\\\"]}\\\\\"},", padding, "");
        add_launch(&events, 1, 1, "k");
        Record *record = read_events(&events, (ImportOptions){0});
        ck_assert_str_eq(record->points->name, "k");
        record_free(record);
    }
}
END_TEST

static void add_nested(Arena *arena, Spans *spans, Random *random, double start, double end) {
    while (end - start > 4) {
        double from = start + 1 + (double)random_below(random, 3),
               to = fmin(end - 1, from + (double)random_below(random, 90));
        spans_add(arena, spans, (HostThread){1, 1}, from, to, (uint32_t)spans->count);
        add_nested(arena, spans, random, from, to);
        start = to;
    }
}

START_TEST(the_innermost_span_is_found) {
    Random random = {11};
    ScopedArena arena = {0};
    Spans spans = {0};
    add_nested(&arena, &spans, &random, 0, 2000);
    for (int tick = 0; tick < 2000; tick++) {
        uint32_t wanted = NO_SPAN;
        for (const HostSpan *span = spans.spans; span < spans.spans + spans.count; span++)
            wanted = span->start <= tick + 0.5 && tick + 0.5 <= span->end ? span->id : wanted;
        ck_assert_uint_eq(spans_find(&spans, (HostThread){1, 1}, tick + 0.5), wanted);
        ck_assert_uint_eq(spans_find(&spans, (HostThread){1, 2}, tick + 0.5), NO_SPAN);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF(
        "PyTorch traces", each_rule_counts_its_shapes, kernels_share_their_innermost_operator,
        ranges_cover_other_threads_and_keep_unknown_work_apart,
        the_external_id_serves_where_the_call_is_missing, a_kernel_goes_to_its_own_rank_or_to_none,
        a_kernel_long_before_its_launch_is_left_out, a_graph_takes_the_operators_of_the_same_run_of_kernels,
        a_replayed_kernel_in_doubt_has_no_counts, a_wait_costs_no_more_than_it_lasted,
        a_product_is_hidden_by_another_but_not_by_communication, a_step_may_have_a_closure_and_two_optimizers,
        a_step_has_its_first_wait_and_no_earlier_work, short_calls_cost_the_profiler_little,
        an_optimizer_with_its_own_kernels_is_fused, strings_may_straddle_blocks, the_innermost_span_is_found);
}
