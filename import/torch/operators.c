#include "import/torch/torch.h"
#include <math.h>
#include <string.h>

/* Names lack "aten::", and the "_" that ends an operator that works in place. "_foreach_NAME" takes NAME's
 * row. */
// clang-format off
static const Operator operators[] = {
    {"mm|bmm|mv|dot|vdot",                       KIND_PRODUCT, count_product, .operands = 2, .output_type = 2},
    {"addmm|baddbmm|addmv|_addmm_activation",    KIND_PRODUCT, count_product, .first = 1, .operands = 2},
    {"_scaled_mm",                               KIND_PRODUCT, count_product, .operands = 2, .output_bytes = 2, .output_type = 6},
    {"_scaled_mm_v2",                            KIND_PRODUCT, count_product, .operands = 2, .output_bytes = 2, .output_type = 9},
    {"_grouped_mm",                              KIND_PRODUCT, count_grouped_product, .operands = 2, .groups = 2, .output_type = 4},
    {"_scaled_grouped_mm",                       KIND_PRODUCT, count_grouped_product, .operands = 2, .groups = 4, .output_bytes = 2, .output_type = 7},
    {"_int_mm",                                  KIND_PRODUCT, count_product, .operands = 2, .output_bytes = 4},
    {"_C::cutlass_scaled_mm|_C::cutlass_scaled_mm_azp",
                                                 KIND_PRODUCT, count_product, .first = 1, .operands = 2, .outputs = 1},
    {"triton_tem",                               KIND_PRODUCT, count_triton_template, .operands = 3},

    {"cudnn_convolution",                        KIND_CONVOLUTION, count_convolution, .operands = 2, .padding = 2, .stride = 3, .dilation = 4},
    {"miopen_convolution|miopen_depthwise_convolution",
                                                 KIND_CONVOLUTION, count_convolution, .operands = 2, .padding = 3, .stride = 4, .dilation = 5},
    {"convolution|_convolution|cudnn_convolution_relu|miopen_convolution_relu",
                                                 KIND_CONVOLUTION, count_convolution, .operands = 2, .stride = 3, .padding = 4, .dilation = 5},
    {"cudnn_convolution_add_relu|miopen_convolution_add_relu",
                                                 KIND_CONVOLUTION, count_convolution, .operands = 2, .stride = 5, .padding = 6, .dilation = 7},
    {"_conv_depthwise2d|conv_depthwise3d",       KIND_CONVOLUTION, count_convolution, .operands = 2, .stride = 4, .padding = 5, .dilation = 6},
    {"_slow_conv2d_forward",                     KIND_CONVOLUTION, count_convolution, .operands = 2, .stride = 4, .padding = 5},
    {"cudnn_convolution_transpose",              KIND_CONVOLUTION, count_transposed_convolution, .operands = 2,
                                                 .padding = 2, .output_padding = 3, .stride = 4, .dilation = 5, .groups = 6},
    {"miopen_convolution_transpose",             KIND_CONVOLUTION, count_transposed_convolution, .operands = 2,
                                                 .padding = 3, .output_padding = 4, .stride = 5, .dilation = 6, .groups = 7},
    {"convolution_backward",                     KIND_CONVOLUTION, count_convolution_backward, .first = 1, .operands = 2},

    {"_flash_attention_forward",                 KIND_ATTENTION, count_attention, .operands = 2, .causal = 8, .window = 11, .align_last = true},
    {"_flash_attention_backward",                KIND_ATTENTION, count_attention, .first = 1, .operands = 2, .causal = 11, .window = 15, .align_last = true},
    {"flash_attn::_flash_attn_forward",          KIND_ATTENTION, count_attention, .operands = 2, .causal = 5, .window = 6, .align_last = true},
    {"flash_attn::_flash_attn_backward",         KIND_ATTENTION, count_attention, .first = 1, .operands = 2, .causal = 11, .window = 12, .align_last = true},
    {"_efficient_attention_forward",             KIND_ATTENTION, count_attention, .operands = 2, .causal = 9, .mask_number = true, .mask = 3, .packing = 4, .window = 13},
    {"_efficient_attention_backward",            KIND_ATTENTION, count_attention, .first = 1, .operands = 2, .causal = 14, .mask_number = true, .mask = 4, .packing = 6, .window = 18},
    {"_cudnn_attention_forward",                 KIND_ATTENTION, count_attention, .operands = 2, .causal = 10, .mask = 3, .heads_first = true},
    {"_scaled_dot_product_cudnn_attention",      KIND_ATTENTION, count_attention, .operands = 2, .causal = 6, .mask = 3, .heads_first = true},
    {"_cudnn_attention_backward|_scaled_dot_product_cudnn_attention_backward",
                                                 KIND_ATTENTION, count_attention, .first = 1, .operands = 2, .causal = 14, .mask = 8, .heads_first = true},

    {"_softmax|_log_softmax",                    KIND_NORMALIZATION, count_like_first, .operands = 1, .flops = 4},
    {"_softmax_backward_data|_log_softmax_backward_data",
                                                 KIND_NORMALIZATION, count_like_first, .operands = 2, .flops = 4},
    {"native_layer_norm|native_group_norm|_fused_rms_norm|native_batch_norm|_native_batch_norm_legit|"
     "_native_batch_norm_legit_no_training|_batch_norm_with_update|cudnn_batch_norm|miopen_batch_norm",
                                                 KIND_NORMALIZATION, count_like_first, .operands = 4, .flops = 5},
    {"native_layer_norm_backward|native_group_norm_backward|_fused_rms_norm_backward|native_batch_norm_backward|"
     "batch_norm_backward|cudnn_batch_norm_backward|miopen_batch_norm_backward",
                                                 KIND_NORMALIZATION, count_like_first, .operands = 6, .flops = 8},
    {"_C::rms_norm|_C::rms_norm_static_fp8_quant|sgl_kernel::rmsnorm|sgl_kernel::gemma_rmsnorm",
                                                 KIND_NORMALIZATION, count_overwrite, .first = 1, .operands = 2, .flops = 4},
    {"_C::fused_add_rms_norm|sgl_kernel::fused_add_rmsnorm|sgl_kernel::gemma_fused_add_rmsnorm",
                                                 KIND_NORMALIZATION, count_rewrite, .operands = 3, .outputs = 2, .flops = 2.5},

    {"sum|nansum|mean|prod|amax|amin|max|min|argmax|argmin|all|any",
                                                 KIND_REDUCTION, count_reduction, .operands = 1, .flops = 1},
    {"var|std|var_mean|std_mean",                KIND_REDUCTION, count_reduction, .operands = 1, .flops = 3},
    {"norm|linalg_vector_norm",                  KIND_REDUCTION, count_reduction, .operands = 2, .flops = 2},
    {"topk|histc",                               KIND_REDUCTION, count_rewrite, .operands = 1},
    {"sort",                                     KIND_REDUCTION, count_like_first, .operands = 1, .extra_bytes = 8},
    {"_embedding_bag|_embedding_bag_forward_only", KIND_REDUCTION, count_bags, .first = 1, .operands = 2, .flops = 1},
    {"cumsum|cumprod",                           KIND_REDUCTION, count_like_first, .operands = 1, .flops = 1},
    {"avg_pool2d",                               KIND_REDUCTION, count_pooling, .operands = 1, .flops = 1, .stride = 2, .padding = 3},
    {"max_pool2d_with_indices",                  KIND_REDUCTION, count_pooling, .operands = 1, .flops = 1, .stride = 2, .padding = 3, .extra_bytes = 8},
    {"_adaptive_avg_pool2d|_adaptive_avg_pool3d", KIND_REDUCTION, count_resizing, .operands = 1, .flops = 1},
    {"max_pool2d_with_indices_backward",         KIND_REDUCTION, count_spreading, .first = 7, .operands = 1, .flops = 1},
    {"avg_pool2d_backward|_adaptive_avg_pool2d_backward|upsample_nearest1d_backward|upsample_nearest2d_backward|"
     "upsample_bilinear2d_backward",             KIND_REDUCTION, count_spreading, .operands = 1, .flops = 1},

    {"abs|neg|sign|floor|ceil|round|trunc|relu|sqrt|rsqrt|reciprocal|exp|exp2|expm1|log|log2|log10|log1p|sin|cos|tan|"
     "tanh|erf|sigmoid|hardtanh|hardsigmoid|leaky_relu|threshold|nan_to_num|bitwise_not|triu|tril",
                                                 KIND_ELEMENTWISE, count_pointwise, .operands = 1, .flops = 1},
    {"silu|hardswish|elu|softplus|mish",         KIND_ELEMENTWISE, count_pointwise, .operands = 1, .flops = 4},
    {"gelu",                                     KIND_ELEMENTWISE, count_pointwise, .operands = 1, .flops = 8},
    {"native_dropout",                           KIND_ELEMENTWISE, count_pointwise, .operands = 1, .flops = 2, .extra_bytes = 1},
    {"add|sub|mul|div|pow|maximum|minimum|clamp_min|clamp_max|remainder|fmod|floor_divide|bitwise_and|bitwise_or|"
     "bitwise_xor|threshold_backward|hardtanh_backward|leaky_relu_backward|native_dropout_backward",
                                                 KIND_ELEMENTWISE, count_pointwise, .operands = 2, .flops = 1},
    {"mse_loss|tanh_backward|sigmoid_backward|elu_backward|hardswish_backward|hardsigmoid_backward",
                                                 KIND_ELEMENTWISE, count_pointwise, .operands = 2, .flops = 3},
    {"gelu_backward|silu_backward|mish_backward|softplus_backward",
                                                 KIND_ELEMENTWISE, count_pointwise, .operands = 2, .flops = 10},
    {"eq|ne|lt|le|gt|ge|logical_and|logical_or", KIND_ELEMENTWISE, count_pointwise, .operands = 2, .flops = 1, .output_bytes = 1},
    {"logical_not|isnan|isinf|isneginf",         KIND_ELEMENTWISE, count_pointwise, .operands = 1, .output_bytes = 1},
    {"where|masked_fill",                        KIND_ELEMENTWISE, count_pointwise, .operands = 3},
    {"addcmul|addcdiv|lerp|clamp|mse_loss_backward", KIND_ELEMENTWISE, count_pointwise, .operands = 3, .flops = 3},
    {"upsample_bilinear2d",                      KIND_ELEMENTWISE, count_resizing, .operands = 1, .flops = 7},
    {"_fused_adam|_fused_adamw",                 KIND_ELEMENTWISE, count_lists, .operands = 4, .flops = 14, .outputs = 3},
    {"_fused_sgd",                               KIND_ELEMENTWISE, count_lists, .operands = 3, .flops = 4, .outputs = 2},
    {"_amp_foreach_non_finite_check_and_unscale", KIND_ELEMENTWISE, count_lists, .operands = 1, .flops = 1, .outputs = 1},
    {"_C::rotary_embedding|sgl_kernel::rotary_embedding",
                                                 KIND_ELEMENTWISE, count_rewrite, .first = 1, .operands = 2, .outputs = 2, .output_type = 1, .flops = 3},
    {"_C::static_scaled_fp8_quant|_C::dynamic_scaled_fp8_quant|_C::dynamic_per_token_scaled_fp8_quant",
                                                 KIND_ELEMENTWISE, count_overwrite, .first = 1, .operands = 1, .flops = 1},
    {"_C::silu_and_mul|_C::gelu_and_mul|_C::gelu_tanh_and_mul|_C::gelu_new|_C::gelu_fast|_C::gelu_quick|"
     "sgl_kernel::silu_and_mul|sgl_kernel::gelu_and_mul|sgl_kernel::gelu_tanh_and_mul",
                                                 KIND_ELEMENTWISE, count_overwrite, .first = 1, .operands = 1, .flops = 5},
    {"triton_poi",                               KIND_ELEMENTWISE, count_triton, .operands = 1},
    {"triton_red|triton_per",                    KIND_REDUCTION, count_triton, .operands = 1},

    {"copy",                                     KIND_COPY, count_overwrite, .first = 1, .operands = 1},
    {"fill|zero|normal|uniform|bernoulli|exponential|random", KIND_COPY, count_overwrite, .operands = 0},
    {"flip|roll|embedding_dense_backward",       KIND_COPY, count_like_first, .operands = 2},
    {"cat",                                      KIND_COPY, count_concatenation, .operands = 1},
    {"gather",                                   KIND_COPY, count_selection, .first = 2, .operands = 1},
    {"index_select",                             KIND_COPY, count_selection, .first = 2, .operands = 1, .outputs = 1},
    {"index_copy|index_add",                     KIND_COPY, count_rewrite, .first = 3, .operands = 1, .outputs = 1},
    {"scatter|scatter_add",                      KIND_COPY, count_rewrite, .first = 2, .operands = 2, .outputs = 1},
    {"_C_cache_ops::reshape_and_cache|_C_cache_ops::reshape_and_cache_flash",
                                                 KIND_COPY, count_rewrite, .operands = 2, .outputs = 2, .output_type = 2},
    {"nll_loss_backward",                        KIND_COPY, count_rewrite, .first = 2, .operands = 1, .outputs = 1},
    {"nll_loss_forward",                         KIND_COPY, count_selection, .first = 1, .operands = 1},
    {"upsample_nearest1d|upsample_nearest2d|upsample_nearest3d", KIND_COPY, count_resizing, .operands = 1},
};
// clang-format on

#define LIST_PREFIX "aten::_foreach_"

const Operator *operator_find(const char *name) {
    char key[64] = "";
    size_t length = strlen(name);
    if (string_starts_with(name, "triton_")) { /* triton_poi_fused_add_0 */
        length = strnlen(name, strlen("triton_poi"));
    } else if (string_starts_with(name, "aten::")) {
        name += strlen(string_starts_with(name, LIST_PREFIX) ? LIST_PREFIX : "aten::");
        length = strlen(name);
        length -= length && name[length - 1] == '_';
    } else if (!strstr(name, "::")) {
        return NULL;
    }
    if (length < sizeof key)
        (void)snprintf(key, sizeof key, "%.*s", (int)length, name);
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (is_one_of(key, operators[i].names))
            return &operators[i];
    return NULL;
}

Work operator_work(const Call *call) {
    Work work = string_starts_with(call->name, LIST_PREFIX) ? count_lists(call) : call->op->rule(call);
    if (string_starts_with(call->name,
                           LIST_PREFIX "addcmul")) /* optimizers square with it: two lists are one */
        work.read_bytes *= 2.0 / 3;
    double bytes = work.read_bytes + work.written_bytes;
    if (!call->input_count || !(bytes >= 0 && work.flops >= 0 && isfinite(bytes + work.flops)))
        return WORK_UNKNOWN;
    return work;
}
