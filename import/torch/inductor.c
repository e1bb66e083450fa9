/* The fused kernels of torch.compile. One takes the tensors that it changes in place, its inputs, its
 * outputs, and then the extents of its loops. Its name lists the operators that were fused. */
#include "import/torch/torch.h"
#include <math.h>
#include <string.h>

#define MOST_TAPS 16 /* of one tensor, per iteration */
#define MOST_LOOPS 3

static double product_of_last(const Call *call, size_t count) {
    double product = count <= call->input_count ? 1 : NAN;
    for (size_t i = 1; i <= count && i <= call->input_count; i++)
        product *= input_tensor(call, call->input_count - i).rank
                       ? NAN
                       : input_number(call, call->input_count - i, 0);
    return product;
}

/* Other numbers may precede the extents. The settings name each tiled loop; older traces lack them, and there
 * the loops are those that cover the last tensor. NaN if the trace has no extents. */
static double count_iterations(const Call *call, Tensor last) {
    size_t loops = call->op->kind == KIND_REDUCTION ? 2 : 1;
    if (call->settings)
        return product_of_last(call, loops + !!strstr(call->settings, "YBLOCK") +
                                         !!strstr(call->settings, "ZBLOCK") +
                                         !!strstr(call->settings, "R1_BLOCK"));
    for (size_t tiled = loops; tiled <= MOST_LOOPS; tiled++)
        if (product_of_last(call, tiled) == last.elements)
            return last.elements;
    return product_of_last(call, loops);
}

/* How many elements of a large tensor an iteration may touch. A pointwise kernel can hold a short sum. */
static double most_taps(const Call *call) {
    const bool sums =
        call->op->kind != KIND_REDUCTION && name_has_part(call->kernel, "_sum|_mean|_pool|_amax");
    return name_has_part(call->kernel, "_slice|_select|_split|_index|_gather|_embedding") && !sums
               ? 1
               : MOST_TAPS;
}

/* One FLOP per iteration, and one pass over each tensor, unless it can only touch a part. */
Work count_triton(const Call *call) {
    Tensor first = {0}, last = {0}, largest = {0};
    for (size_t i = 0; i < call->input_count; i++) {
        const Tensor tensor = input_tensor(call, i);
        first = first.rank ? first : tensor;
        last = tensor.rank ? tensor : last;
        largest = tensor.rank && tensor.elements > largest.elements ? tensor : largest;
    }
    const double iterations = count_iterations(call, last), most_touched = most_taps(call) * iterations;
    Work work = {isnan(iterations) ? largest.elements : iterations, 0, NAN, largest.type, true};
    for (size_t i = 0; i < call->input_count; i++) {
        const Tensor tensor = input_tensor(call, i);
        const double bytes = tensor.elements > most_touched ? iterations * tensor.type->bytes : tensor.bytes;
        work.read_bytes += bytes;
        work.written_bytes = tensor.rank ? bytes : work.written_bytes;
    }
    /* A pointwise kernel's output is as large as its loops; if the last tensor is not, it works in place. */
    if (call->op->kind != KIND_REDUCTION && last.elements < iterations && first.elements == iterations)
        work.written_bytes = first.bytes;
    else
        work.read_bytes -= work.written_bytes;
    return work;
}
