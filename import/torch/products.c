/* Products, convolutions and attention. A multiply-add is 2 FLOPs. */
#include "import/torch/torch.h"
#include <math.h>
#include <string.h>

#define ATTENTION_BACKWARD 2.5 /* five products to the forward pass's two: it makes the scores again */

/* `b` is k by n, or a vector; any batch is in `a`'s elements. */
static Work multiply(Tensor a, Tensor b, double output_bytes) {
    if (!a.type || !b.type || !a.rank || !b.rank)
        return WORK_UNKNOWN;
    double columns = b.rank > 1 ? b.dims[b.rank - 1] : 1, depth = a.dims[a.rank - 1];
    return (Work){(strcmp(a.type->label, "fp4") == 0 ? 4 : 2) * a.elements * columns, a.bytes + b.bytes,
                  a.elements / depth * columns * (output_bytes > 0 ? output_bytes : a.type->bytes), a.type,
                  false};
}

/* Per element; 0 if they are the first factor's. An out_dtype is traced as its number in c10::ScalarType. */
static double product_output_bytes(const Call *call) {
    static const double bytes[] = {[3] = 4, [5] = 2, [6] = 4, [7] = 8, [15] = 2, [23] = 1, 1, 1, 1};
    const size_t known = COUNT_OF(bytes);
    double type = call->op->output_type ? input_number(call, call->op->output_type, 0) : NAN;
    return type >= 0 && type < (double)known ? bytes[(size_t)type] : call->op->output_bytes;
}

/* With `first` at 1, argument 0 is added, unless its factor beta is 0; or with `outputs`, it is the output.
 */
Work count_product(const Call *call) {
    const Operator *op = call->op;
    size_t first = op->first;
    Work work =
        multiply(input_tensor(call, first), input_tensor(call, first + 1), product_output_bytes(call));
    if (op->outputs)
        work.written_bytes = input_tensor(call, 0).bytes;
    else if (first && input_number(call, 3, 0) != 0)
        work.read_bytes += input_tensor(call, 0).bytes;
    return work;
}

/* A factor of two dimensions is cut into the groups: along its own outer dimension if the other has three,
 * else along the inner one. Rows past the last group cannot be seen in a trace, and count too. */
Work count_grouped_product(const Call *call) {
    Tensor a = input_tensor(call, 0), b = input_tensor(call, 1);
    Work work = multiply(a, b, product_output_bytes(call));
    if (a.rank == 3 && b.rank == 2) {
        work.flops /= a.dims[0];
        work.written_bytes /= a.dims[0];
    } else if (a.rank == 2 && b.rank == 2) {
        work.written_bytes *= input_tensor(call, call->op->groups).elements;
    }
    work.estimated = a.rank == 2 || b.rank == 2;
    return work;
}

/* Its tensors end with the two factors and the output, unless more was fused in. */
Work count_triton_template(const Call *call) {
    for (size_t i = 0; i + 2 < call->input_count && i < 2; i++) {
        Tensor a = input_tensor(call, i), b = input_tensor(call, i + 1), out = input_tensor(call, i + 2);
        if (!out.rank || a.rank < 2 || b.rank != 2 || !strstr(call->kernel, "mm"))
            continue;
        double depth = a.dims[a.rank - 1], columns = b.elements / depth; /* `b` may be transposed */
        if ((b.dims[0] == depth || b.dims[1] == depth) && out.elements == a.elements / depth * columns)
            return (Work){2 * a.elements * columns, a.bytes + b.bytes, out.bytes, a.type, false};
    }
    return WORK_UNKNOWN;
}

/* Each element of the output (of the input, if it is transposed) meets one filter. */
static double filter_flops(Tensor weight) {
    return 2 * weight.elements / weight.dims[0];
}

static double filter_reach(const Call *call, Tensor weight, size_t axis) {
    double dilation = call->op->dilation ? input_number(call, call->op->dilation, axis) : 1;
    return dilation * (weight.dims[axis + 2] - 1) + 1;
}

static bool are_images(Tensor input, Tensor weight) {
    return input.rank > 2 && input.rank == weight.rank;
}

Work count_convolution(const Call *call) {
    Tensor input = input_tensor(call, 0), weight = input_tensor(call, 1);
    if (!are_images(input, weight))
        return WORK_UNKNOWN;
    double outputs = input.dims[0] * weight.dims[0], touched = 1; /* a stride may skip some of the input */
    for (size_t axis = 0; axis + 2 < input.rank; axis++) {
        double padded = input.dims[axis + 2] + 2 * input_number(call, call->op->padding, axis);
        double steps =
            floor((padded - filter_reach(call, weight, axis)) / input_number(call, call->op->stride, axis)) +
            1;
        outputs *= steps;
        touched *= fmin(1, steps * weight.dims[axis + 2] / input.dims[axis + 2]);
    }
    return (Work){outputs * filter_flops(weight), touched * input.bytes + weight.bytes,
                  outputs * input.type->bytes, input.type, false};
}

Work count_transposed_convolution(const Call *call) {
    const Operator *op = call->op;
    Tensor input = input_tensor(call, 0), weight = input_tensor(call, 1);
    if (!are_images(input, weight))
        return WORK_UNKNOWN;
    double outputs = input.dims[0] * weight.dims[1] * input_number(call, op->groups, 0);
    for (size_t axis = 0; axis + 2 < input.rank; axis++)
        outputs *= (input.dims[axis + 2] - 1) * input_number(call, op->stride, axis) +
                   filter_reach(call, weight, axis) - 2 * input_number(call, op->padding, axis) +
                   input_number(call, op->output_padding, axis);
    return (Work){input.elements * filter_flops(weight), input.bytes + weight.bytes,
                  outputs * input.type->bytes, input.type, false};
}

/* Each of the two gradients costs as much as the forward pass. */
Work count_convolution_backward(const Call *call) {
    enum { GRADIENT, INPUT, WEIGHT, TRANSPOSED = 7, WANTED = 10 };
    Tensor gradient = input_tensor(call, GRADIENT), input = input_tensor(call, INPUT),
           weight = input_tensor(call, WEIGHT);
    if (!are_images(input, weight))
        return WORK_UNKNOWN;
    double of_input = input_number(call, WANTED, 0), of_weight = input_number(call, WANTED, 1);
    double forward =
        (input_number(call, TRANSPOSED, 0) > 0 ? input : gradient).elements * filter_flops(weight);
    return (Work){
        (of_input + of_weight) * forward, gradient.bytes + of_input * weight.bytes + of_weight * input.bytes,
        of_input * input.elements * input.type->bytes + of_weight * weight.bytes, input.type, false};
}

/* How many pairs of a query and a key a causal mask leaves, if each query sees at most `window` keys. */
static double causal_pairs(double queries, double keys, double window, bool align_last) {
    double seen_by_last = align_last ? keys : queries, hidden = fmax(seen_by_last - queries, 0);
    window = fmin(window, keys);
    double pairs[2];
    for (size_t i = 0; i < 2; i++) { /* those of the first n queries of a square mask */
        double n = i ? hidden : seen_by_last, growing = fmin(n, window);
        pairs[i] = growing * (growing + 1) / 2 + (n - growing) * window;
    }
    return pairs[0] - pairs[1];
}

/* With `first` at 1 it is the backward pass, whose argument 0 is the output's gradient. The trace does not
 * hold the lengths of packed sequences. */
Work count_attention(const Call *call) {
    const Operator *op = call->op;
    size_t first = op->first, tokens = op->heads_first ? 2 : 1;
    Tensor query = input_tensor(call, first), key = input_tensor(call, first + 1),
           value = input_tensor(call, first + 2);
    /* Older versions have fewer arguments, and something else at this position. */
    double causal =
        input_is_flag(call, op->causal) == op->mask_number ? NAN : input_number(call, op->causal, 0);
    double window = op->window ? input_number(call, op->window, 0) : NAN;
    if (op->mask_number) /* this window includes the query's own place, and 0 is none */
        window--;
    if ((op->packing && input_tensor(call, op->packing).rank) || query.rank != 4 || key.rank != 4 ||
        value.rank != 4 || isnan(causal) || (causal == 0 && window >= 0))
        return WORK_UNKNOWN;
    double queries = query.dims[tokens], keys = key.dims[tokens],
           heads = query.elements / queries / query.dims[3];
    double widest = window >= 0 ? window + 1 : keys;
    bool align_last = op->align_last || causal == 2;
    double pairs = causal == 0 ? queries * keys : causal_pairs(queries, keys, widest, align_last);
    double flops = 2 * heads * pairs * (query.dims[3] + value.dims[3]);
    double keys_seen = causal == 0 ? keys : fmin(keys, align_last ? queries + widest - 1 : queries);
    double operands = query.bytes + keys_seen / keys * (key.bytes + value.bytes);
    double output = heads * queries * value.dims[3] * query.type->bytes;
    if (first)
        return (Work){ATTENTION_BACKWARD * flops, operands + 2 * output, operands, query.type, false};
    return (Work){flops, operands, output, query.type, false};
}
