#include "import/torch/torch.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const DataType data_types[] = {
    {"c10::BFloat16|bf16", "bf16", 2, true},
    {"float|f32", "fp32", 4, true},
    {"c10::Half|f16", "fp16", 2, true},
    {"double|f64", "fp64", 8, true},
    {"c10::Float8_e4m3fn|c10::Float8_e5m2|c10::Float8_e4m3fnuz|c10::Float8_e5m2fnuz|c10::Float8_e8m0fnu|"
     "f8e4m3fn|f8e5m2",
     "fp8", 1, true},
    {"c10::Float4_e2m1fn_x2", "fp4", 1, true}, /* an element holds two numbers */
    {"long int|long|long long|__int64|long unsigned int|unsigned long", "int64", 8, false},
    {"int|unsigned int", "int32", 4, false},
    {"short int|short|short unsigned int|unsigned short", "int16", 2, false},
    {"signed char|unsigned char|s8", "int8", 1, false},
    {"bool", "bool", 1, false},
};

const DataType *data_type_find(const char *name) {
    for (size_t i = 0; name && *name && i < COUNT_OF(data_types); i++)
        if (is_one_of(name, data_types[i].names))
            return &data_types[i];
    return NULL;
}

void inputs_read(Call *call, const json_t *arguments) {
    const json_t *dims = json_object_get(arguments, "Input Dims");
    call->dims = dims ? dims : json_object_get(arguments, "Input dims");
    call->types = json_object_get(arguments, "Input type");
    call->strides = json_object_get(arguments, "Input Strides");
    call->values = json_object_get(arguments, "Concrete Inputs");
    call->input_count = json_array_size(call->dims);
    call->settings = json_get_string(arguments, "kernel_kwargs");
}

static double extent(const json_t *dims, size_t index) {
    const json_t *value = json_array_get(dims, index);
    return json_is_number(value) && json_number_value(value) >= 0 ? json_number_value(value) : NAN;
}

Tensor input_tensor(const Call *call, size_t position) {
    const json_t *dims = json_array_get(call->dims, position),
                 *strides = json_array_get(call->strides, position);
    Tensor tensor = {.type = data_type_find(json_string_value(json_array_get(call->types, position))),
                     .elements = NAN};
    if (!tensor.type || !json_is_array(dims) || json_array_size(dims) > MOST_DIMENSIONS) {
        /* A tensor of a type that is not known must not count as nothing. */
        bool shaped = json_is_number(json_array_get(dims, 0));
        return (Tensor){.elements = NAN, .bytes = shaped ? NAN : 0};
    }
    tensor.rank = json_array_size(dims);
    tensor.last_stride = extent(strides, tensor.rank - 1);
    tensor.elements = 1;
    tensor.bytes = tensor.type->bytes;
    for (size_t i = 0; i < tensor.rank; i++) {
        tensor.elements *= tensor.dims[i] = extent(dims, i);
        tensor.bytes *= extent(strides, i) == 0 ? fmin(tensor.dims[i], 1) : tensor.dims[i];
    }
    return tensor;
}

bool input_is_list(const Call *call, size_t position) {
    return strings_equal(json_string_value(json_array_get(call->types, position)), "TensorList");
}

double input_list_elements(const Call *call, size_t position) {
    const json_t *list = json_array_get(call->dims, position);
    double sum = json_array_size(list) ? 0 : NAN;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *dims = json_array_get(list, i);
        double elements = json_is_array(dims) ? 1 : NAN;
        for (size_t j = 0; j < json_array_size(dims); j++)
            elements *= extent(dims, j);
        sum += elements;
    }
    return sum;
}

size_t input_numbers(const Call *call, size_t position, double numbers[MOST_DIMENSIONS]) {
    const char *at = json_string_value(json_array_get(call->values, position));
    size_t count = 0;
    for (size_t i = 0; i < MOST_DIMENSIONS; i++)
        numbers[i] = NAN;
    while (at && count < MOST_DIMENSIONS && *(at += strspn(at, "[], "))) {
        char *end = NULL;
        double number = strtod(at, &end);
        numbers[count++] = end > at ? number : *at == 'T' ? 1 : *at == 'F' ? 0 : NAN;
        at += strcspn(at, ",]");
    }
    return count;
}

bool input_is_flag(const Call *call, size_t position) {
    const char *value = json_string_value(json_array_get(call->values, position));
    return value && is_one_of(value, "True|False");
}

double input_number(const Call *call, size_t position, size_t index) {
    double numbers[MOST_DIMENSIONS];
    return input_numbers(call, position, numbers) == 1 ? numbers[0]
           : index < MOST_DIMENSIONS                   ? numbers[index]
                                                       : NAN;
}

void inputs_describe(const Call *call, Text *text) {
    const Operator *op = call->op;
    const bool multiplies = op && kind_multiplies(op->kind);
    const size_t first = multiplies ? op->first : 0, others = op ? 2 : call->input_count;
    const size_t count = multiplies ? op->operands : others;
    const DataType *type = NULL;
    const json_t *last = NULL;
    for (size_t i = first, shown = 0; i < call->input_count && i - first < count && shown < 3; i++) {
        const json_t *dims = json_array_get(call->dims, i);
        Tensor tensor = input_tensor(call, i);
        if (input_is_list(call, i) && !shown && json_array_size(dims)) {
            text_printf(text, " %zu tensors, %.0f elements", json_array_size(dims),
                        input_list_elements(call, i));
            return;
        }
        if (!tensor.rank || (last && json_equal(dims, last)))
            continue;
        for (size_t j = 0; j < tensor.rank; j++)
            text_printf(text, "%s%.0f", j ? "x" : " ", tensor.dims[j]);
        type = type ? type : tensor.type;
        last = dims;
        shown++;
    }
    if (type)
        text_printf(text, " %s", type->label);
}
