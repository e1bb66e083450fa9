/* The operators that memory bounds. Their FLOPs are round figures per element. */
#include "import/torch/torch.h"
#include <math.h>
#include <string.h>

#define LIST_CHUNK_ELEMENTS 65536 /* per block of multi_tensor_apply_kernel */

static double operand_bytes(const Call *call) {
    double bytes = 0;
    for (size_t i = 0; i < call->op->operands; i++)
        bytes += input_tensor(call, call->op->first + i).bytes;
    return bytes;
}

/* It reads its operands, computes on `elements`, and writes `outputs` of this type. */
static Work stream(const Call *call, const DataType *type, double elements, double outputs) {
    const Operator *op = call->op;
    if (!type)
        return WORK_UNKNOWN;
    double output_bytes = (op->output_bytes > 0 ? op->output_bytes : type->bytes) + op->extra_bytes;
    return (Work){op->flops * elements, operand_bytes(call), outputs * output_bytes, type, false};
}

/* The output's shape is the operands' broadcast together, and its type the widest of those with dimensions.
 */
Work count_pointwise(const Call *call) {
    const DataType *type = input_tensor(call, 0).type;
    double extents[MOST_DIMENSIONS], elements = 1; /* from the last dimension */
    bool shaped = false, in_place = string_ends_with(call->name, "_");
    for (size_t i = 0; i < MOST_DIMENSIONS; i++)
        extents[i] = 1;
    for (size_t i = 0; i < call->op->operands; i++) {
        Tensor tensor = input_tensor(call, i);
        for (size_t j = 0; j < tensor.rank; j++)
            extents[j] = extents[j] == 1 ? tensor.dims[tensor.rank - 1 - j] : extents[j];
        if (!tensor.rank || (in_place && i))
            continue;
        if (!shaped || tensor.type->floating > type->floating ||
            (tensor.type->floating == type->floating && tensor.type->bytes > type->bytes))
            type = tensor.type;
        shaped = true;
    }
    for (size_t i = 0; i < MOST_DIMENSIONS; i++)
        elements *= extents[i];
    return stream(call, type, elements, elements);
}

/* The output is like argument 0. A backward pass may end with a mask that says that it is not wanted. */
Work count_like_first(const Call *call) {
    Tensor input = input_tensor(call, 0);
    double mask[MOST_DIMENSIONS];
    bool unwanted = input_numbers(call, call->input_count - 1, mask) > 1 && mask[0] == 0 &&
                    call->op->kind == KIND_NORMALIZATION;
    return stream(call, input.type, input.elements, unwanted ? 0 : input.elements);
}

/* It writes argument 0 without reading it. */
Work count_overwrite(const Call *call) {
    Tensor output = input_tensor(call, 0);
    return stream(call, output.type, output.elements, output.elements);
}

/* It writes as many elements as its first `outputs` operands have, in the type of the tensor at
 * `output_type`: in their place, or into a part of that tensor. */
Work count_rewrite(const Call *call) {
    const Operator *op = call->op;
    double outputs = op->outputs ? input_tensor(call, op->first).elements : 0;
    for (size_t i = 1; i < op->outputs; i++)
        outputs += fmax(input_tensor(call, op->first + i).elements, 0);
    return stream(call, input_tensor(call, op->output_type).type, outputs, outputs);
}

/* It sums rows of a table, which indices select, into a row for each offset. Some rows may be the same. */
Work count_bags(const Call *call) {
    const Tensor table = input_tensor(call, 0);
    if (table.rank != 2)
        return WORK_UNKNOWN;
    const double selected = input_tensor(call, 1).elements * table.dims[1];
    Work work = stream(call, table.type, selected, input_tensor(call, 2).elements * table.dims[1]);
    work.read_bytes += fmin(selected * table.type->bytes, table.bytes);
    work.estimated = true;
    return work;
}

/* `first` + `operands` is the position of the dimensions to reduce; with none, the output is one number. */
Work count_reduction(const Call *call) {
    Tensor input = input_tensor(call, 0);
    double axes[MOST_DIMENSIONS];
    size_t count = input_numbers(call, call->op->operands, axes);
    double outputs = count ? input.elements : 1;
    for (size_t i = 0; i < count; i++) {
        double axis = axes[i] < 0 ? axes[i] + (double)input.rank : axes[i];
        outputs /= axis >= 0 && axis < (double)input.rank ? input.dims[(size_t)axis] : outputs;
    }
    return stream(call, input.type, input.elements, fmax(outputs, 1));
}

/* The trace gives no type for a list, but the kernel's name has it among its template's arguments. */
static const DataType *type_in_name(const char *kernel) {
    static const struct {
        const char *part, *type;
    } parts[] = {{"OpaqueType<1", "bool"}, {"OpaqueType<2", "short"},     {"OpaqueType<4", "int"},
                 {"OpaqueType<8", "long"}, {"BFloat16", "c10::BFloat16"}, {"c10::Half", "c10::Half"},
                 {"<float", "float"},      {"<double", "double"},         {"<long", "long"},
                 {"<int", "int"}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(kernel, parts[i].part))
            return data_type_find(parts[i].type);
    return NULL;
}

Work count_concatenation(const Call *call) {
    const DataType *type = type_in_name(call->kernel);
    double bytes = type ? type->bytes * input_list_elements(call, 0) : NAN;
    return (Work){0, bytes, bytes, NULL, false};
}

/* A long list's shapes are not recorded. Its size then follows from the kernels' grids, though too large,
 * since each tensor's last block is partly empty. */
Work count_lists(const Call *call) {
    const Operator *op = call->op;
    const DataType *type = type_in_name(call->kernel);
    double elements = input_list_elements(call, 0), lists = 0;
    bool estimated = isnan(elements) && strstr(call->kernel, "multi_tensor_apply");
    if (estimated)
        elements = LIST_CHUNK_ELEMENTS * call->groups;
    for (size_t i = 0; i < op->operands; i++)
        lists += input_is_list(call, op->first + i);
    if (!type)
        return WORK_UNKNOWN;
    double outputs = op->rule == count_lists ? (double)op->outputs : op->kind != KIND_REDUCTION;
    return (Work){op->flops * elements, lists * elements * type->bytes, outputs * elements * type->bytes,
                  type, estimated};
}

/* It reads of argument 0 only what the indices, at `first`, select: single elements, or with one index for
 * each, slices along the dimension that argument 1 names. */
Work count_selection(const Call *call) {
    Tensor source = input_tensor(call, 0), indices = input_tensor(call, call->op->first);
    double outputs = indices.elements, axis = input_number(call, 1, 0);
    if (call->op->outputs) {
        axis = isnan(axis) ? 0 : axis < 0 ? axis + (double)source.rank : axis;
        outputs *=
            axis >= 0 && axis < (double)source.rank ? source.elements / source.dims[(size_t)axis] : NAN;
    }
    Work work = stream(call, source.type, 0, outputs);
    work.read_bytes += fmin(work.written_bytes, source.bytes);
    return work;
}

/* Argument 1 is the window, which is also the stride if that is empty. */
Work count_pooling(const Call *call) {
    const Operator *op = call->op;
    Tensor input = input_tensor(call, 0);
    double outputs = input.rank > 2 ? input.elements : NAN;
    for (size_t axis = 0; axis < 2 && input.rank > 2; axis++) {
        double extent = input.dims[input.rank - 2 + axis], window = input_number(call, 1, axis);
        double stride = input_number(call, op->stride, axis), padding = input_number(call, op->padding, axis);
        outputs *= (floor((extent + 2 * padding - window) / (isnan(stride) ? window : stride)) + 1) / extent;
    }
    return stream(call, input.type, input.elements, outputs);
}

/* Argument 1 gives the output's last dimensions. */
Work count_resizing(const Call *call) {
    Tensor input = input_tensor(call, 0);
    double sizes[MOST_DIMENSIONS];
    size_t count = input_numbers(call, 1, sizes);
    double outputs = count && count <= input.rank ? input.elements : NAN;
    for (size_t i = 0; i < count && count <= input.rank; i++)
        outputs *= sizes[i] / input.dims[input.rank - count + i];
    return stream(call, input.type, fmax(outputs, input.elements), outputs);
}

/* The backward pass of a pooling or a resizing. The output is like the forward pass's input: argument 1 is
 * that tensor, which need not be read, or argument 2 its sizes. */
Work count_spreading(const Call *call) {
    Tensor gradient = input_tensor(call, 0), input = input_tensor(call, 1);
    double sizes[MOST_DIMENSIONS], outputs = input.elements;
    size_t count = input.type ? 0 : input_numbers(call, 2, sizes);
    for (size_t i = 0; i < count; i++)
        outputs = (i ? outputs : 1) * sizes[i];
    Work work = stream(call, gradient.type, gradient.elements, outputs);
    work.read_bytes += call->op->first ? gradient.bytes : 0;
    return work;
}
