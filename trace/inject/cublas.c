/* cuBLAS's kernels have no PTX, so their work comes from the shapes of its calls. This library is preloaded,
 * and so stands before each of those. */
#include "trace/inject/cublas_api.h"
#include "trace/inject/inject.h"
#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* Every argument of these calls is an integer or a pointer, and on x86-64 and AArch64 each takes one word. So
 * one function passes on any of them, as the most words that any has. */
typedef union {
    int64_t wide;
    int32_t narrow;
    void *pointer;
} Word;

// clang-format off
#define WORDS(X)                                                                                             \
    X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), X(14), X(15),    \
    X(16), X(17), X(18), X(19), X(20), X(21), X(22)
// clang-format on
#define PARAMETER(index) Word word##index
#define ARGUMENT(index) word##index
#define ELEMENT(index) words[index]

#define LIST_WORTH_READING 1e6 /* elements, in all its operands */

typedef enum { GEMM, MATMUL, SYRK, TRSM, GEMV, GER, AXPY, COPY, SCAL, DOT, NRM2 } Operation;

typedef struct {
    const char *name, *arguments;
    Operation operation;
    int type;
    void *_Atomic real;
} Call;

typedef struct {
    double m, n, k, batch, a_count, b_count;
    int input_type, output_type, compute_type;
    bool adds; /* beta is not 0, so the output is read too */
    bool transposed, from_right;
    bool lists_operands; /* and a list could not be read, so they may all be the same */
} Problem;

static void *real_function(void *_Atomic *known, const char *name) {
    if (!*known)
        *known = loaded_function(name);
    return *known;
}

static double type_bytes(int type) {
    static const int bytes[] = {
        [TYPE_INT8] = 1, [TYPE_E4M3] = 1,  [TYPE_E5M2] = 1, [TYPE_H] = 2, [TYPE_BF16] = 2,
        [TYPE_S] = 4,    [TYPE_INT32] = 4, [TYPE_D] = 8,    [TYPE_C] = 8, [TYPE_Z] = 16};
    return (size_t)type < COUNT_OF(bytes) && bytes[type] ? (double)bytes[type] : NAN;
}

/* Of beta, and so of the sums. Older programs give the compute type as a type of data. */
static double scalar_bytes(const Problem *p) {
    if (p->compute_type == COMPUTE_FP16 || p->compute_type == COMPUTE_FP16_PEDANTIC ||
        p->compute_type == TYPE_H)
        return 2;
    return type_bytes(p->input_type) > 4 ? type_bytes(p->input_type) : 4;
}

/* The fastest units that cuBLAS may use for it. */
static PtxPrecision precision_of(const Problem *p, bool is_product) {
    if (p->input_type == TYPE_D || p->input_type == TYPE_Z)
        return is_product ? PTX_TENSOR_FP64 : PTX_FP64;
    if (!is_product)
        return PTX_FP32;
    if (p->input_type == TYPE_H || p->compute_type == COMPUTE_AS_FP16)
        return scalar_bytes(p) == 2 ? PTX_TENSOR_FP16_ACC16 : PTX_TENSOR_FP16;
    if (p->input_type == TYPE_BF16 || p->compute_type == COMPUTE_AS_BF16)
        return PTX_TENSOR_BF16;
    if (type_bytes(p->input_type) == 1)
        return p->input_type == TYPE_INT8 ? PTX_TENSOR_INT8 : PTX_TENSOR_FP8;
    return p->compute_type == COMPUTE_AS_TF32 ? PTX_TENSOR_TF32 : PTX_FP32;
}

static bool is_zero(const void *scalar, double bytes) {
    static const char zeros[16];
    return scalar && bytes > 0 && memcmp(scalar, zeros, (size_t)bytes) == 0;
}

static int handle_mode(void *_Atomic *known, const char *getter, void *handle) {
    int (*get)(void *, int *) = real_function(known, getter);
    int mode = -1;
    return get && get(handle, &mode) == 0 ? mode : -1;
}

/* NaN if it is not known. Small operands are not worth a read. */
static double distinct_operands(void *handle, const void *list, double batch, double elements) {
    static void *_Atomic known;
    int (*get_stream)(void *, void **) = real_function(&known, "cublasGetStream_v2");
    void *stream = NULL;
    return batch * elements >= LIST_WORTH_READING && get_stream && get_stream(handle, &stream) == 0
               ? distinct_pointers(list, (size_t)batch, stream)
               : NAN;
}

static Problem read_arguments(const Call *call, const Word *words) {
    static void *_Atomic get_pointer_mode, *_Atomic get_math_mode;
    Problem p = {.batch = 1, .input_type = call->type, .output_type = call->type};
    p.compute_type = call->type == TYPE_H ? COMPUTE_FP16 : p.compute_type;
    bool wide = strstr(call->name, "_64"), one_a = false, one_b = false;
    const void *beta = NULL, *a_list = NULL, *b_list = NULL;
    for (const char *letter = call->arguments; *letter; letter++, words++) {
        double size = wide ? (double)words->wide : words->narrow;
        p.m = *letter == 'm' ? size : p.m;
        p.n = *letter == 'n' ? size : p.n;
        p.k = *letter == 'k' ? size : p.k;
        p.batch = *letter == 'b' ? size : p.batch;
        p.input_type = *letter == 'A' ? words->narrow : p.input_type;
        p.output_type = *letter == 'C' ? words->narrow : p.output_type;
        p.compute_type = *letter == 'T' ? words->narrow : p.compute_type;
        p.transposed |= *letter == 't' && words->narrow;
        p.from_right |= *letter == 's' && words->narrow;
        one_a |= *letter == 'x' && !words->wide;
        one_b |= *letter == 'y' && !words->wide;
        a_list = *letter == 'P' ? words->pointer : a_list;
        b_list = *letter == 'Q' ? words->pointer : b_list;
        beta = *letter == 'B' ? words->pointer : beta;
    }
    void *handle = (words - strlen(call->arguments))->pointer;
    const double as = a_list  ? distinct_operands(handle, a_list, p.batch, p.m * p.k)
                      : one_a ? 1
                              : p.batch,
                 bs = b_list  ? distinct_operands(handle, b_list, p.batch, p.k * p.n)
                      : one_b ? 1
                              : p.batch;
    p.lists_operands = isnan(p.m >= p.n ? as : bs);
    p.a_count = fmin(as, p.batch);
    p.b_count = fmin(bs, p.batch);
    p.adds = beta && (handle_mode(&get_pointer_mode, "cublasGetPointerMode_v2", handle) != 0 ||
                      !is_zero(beta, scalar_bytes(&p)));
    if (p.compute_type != COMPUTE_AS_FP16 && p.compute_type != COMPUTE_AS_BF16 && scalar_bytes(&p) != 2 &&
        (handle_mode(&get_math_mode, "cublasGetMathMode", handle) & 15) == MATH_TF32)
        p.compute_type = COMPUTE_AS_TF32;
    return p;
}

/* -1 if it cannot be read. */
static int64_t lt_attribute(void *descriptor, bool is_layout, int attribute, size_t bytes) {
    static void *_Atomic getters[2];
    int (*get)(void *, int, void *, size_t, size_t *) =
        real_function(&getters[is_layout],
                      is_layout ? "cublasLtMatrixLayoutGetAttribute" : "cublasLtMatmulDescGetAttribute");
    int64_t value = 0;
    size_t written = 0;
    return get && descriptor && get(descriptor, attribute, &value, bytes, &written) == 0 ? value : -1;
}

static Problem read_descriptors(const Word *words) {
    void *operation = words[1].pointer, *a = words[4].pointer, *beta = words[7].pointer,
         *d = words[11].pointer;
    Problem p = {.m = (double)lt_attribute(d, true, LAYOUT_ROWS, 8),
                 .n = (double)lt_attribute(d, true, LAYOUT_COLUMNS, 8),
                 .batch = (double)lt_attribute(d, true, LAYOUT_BATCH, 4),
                 .input_type = (int)lt_attribute(a, true, LAYOUT_TYPE, 4),
                 .output_type = (int)lt_attribute(d, true, LAYOUT_TYPE, 4),
                 .compute_type = (int)lt_attribute(operation, false, MATMUL_COMPUTE_TYPE, 4)};
    p.k = (double)lt_attribute(a, true, LAYOUT_ROWS, 8) * (double)lt_attribute(a, true, LAYOUT_COLUMNS, 8) /
          p.m;
    p.a_count = lt_attribute(a, true, LAYOUT_STRIDE, 8) ? p.batch : 1;
    p.b_count = lt_attribute(words[6].pointer, true, LAYOUT_STRIDE, 8) ? p.batch : 1;
    p.adds = lt_attribute(operation, false, MATMUL_POINTER_MODE, 4) != 0 || !is_zero(beta, scalar_bytes(&p));
    return p;
}

/* The useful FLOPs, and the elements that must be read from the inputs and moved to or from the output. */
static LogWork work_of(Operation operation, const Problem *p) {
    double m = p->m, n = p->n, k = p->k, passes = p->adds ? 2 : 1, side = p->from_right ? n : m;
    const struct {
        double flops, inputs, outputs;
    } works[] =
        {
            [GEMM] = {2 * m * n * k * p->batch, m * k * p->a_count + k * n * p->b_count,
                      m * n * p->batch * passes},
            [SYRK] = {n * (n + 1) * k, n * k, n * (n + 1) / 2 * passes},
            [TRSM] = {m * n * side, side * (side + 1) / 2, 2 * m * n},
            [GEMV] = {2 * m * n, m * n + (p->transposed ? m : n), (p->transposed ? n : m) * passes},
            [GER] = {2 * m * n, m + n, 2 * m * n},
            [AXPY] = {2 * n, n, 2 * n},
            [COPY] = {0, n, n},
            [SCAL] = {n, 0, 2 * n},
            [DOT] = {2 * n, 2 * n, 0},
            [NRM2] = {2 * n, n, 0},
        },
      work = works[operation == MATMUL ? GEMM : operation];
    static _Atomic uint64_t calls;
    bool is_complex = p->input_type == TYPE_C || p->input_type == TYPE_Z;
    const double bytes = work.inputs * type_bytes(p->input_type) + work.outputs * type_bytes(p->output_type),
                 repeats = p->lists_operands ? (p->batch - 1) * k * fmax(m, n) : 0;
    return (LogWork){.number = ++calls,
                     .flops = isnan(type_bytes(p->input_type)) ? NAN : work.flops * (is_complex ? 4 : 1),
                     .bytes = bytes,
                     .shared_bytes = bytes - repeats * type_bytes(p->input_type),
                     .precision = precision_of(p, operation <= TRSM)};
}

static int pass_on(Call *call, const Word *words) {
    int (*real)(WORDS(PARAMETER)) = real_function(&call->real, call->name);
    if (!real)
        return BLAS_NOT_INITIALIZED;
    if (scope_in_work()) /* cuBLAS calls itself */
        return real(WORDS(ELEMENT));
    Problem problem = call->operation == MATMUL ? read_descriptors(words) : read_arguments(call, words);
    scope_enter_work(work_of(call->operation, &problem));
    int status = real(WORDS(ELEMENT));
    scope_enter_work((LogWork){0});
    return status;
}

#define STAND_BEFORE(symbol, operation, type, arguments)                                                     \
    EXPORTED int symbol(WORDS(PARAMETER)) {                                                                  \
        static Call call = {#symbol, arguments, operation, type, NULL};                                      \
        return pass_on(&call, (const Word[]){WORDS(ARGUMENT)});                                              \
    }

BLAS_CALLS(STAND_BEFORE)
