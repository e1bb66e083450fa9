#include "bench/backend/cuda.h"

#include "base/memory.h"
#include <string.h>

enum { ALGORITHMS_MAX = 8 };

struct Blas {
    Cublas library;
    cublasLtHandle_t handle;
    /* The last product's, kept because choosing an algorithm takes longer than running it. */
    GemmShape shape;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t a, b, c;
    BlasChoice choice;
};

static bool succeeded(int status, const char *call, Error *error) {
    if (status == BLAS_NO_ROOM)
        return NO_ROOM(error, "%s: out of memory", call);
    if (status == BLAS_NOT_STARTED)
        return UNSUPPORTED(error, "cuBLAS does not start; it may be too new for the driver");
    if (status == BLAS_WRONG_CHIP || status == BLAS_NOT_SUPPORTED)
        return UNSUPPORTED(error, "cuBLAS has no such product for this chip");
    return status == 0 || FAIL(error, "%s failed with cuBLAS status %d", call, status);
}

#define CALL(call, ...) succeeded(blas->library.call(__VA_ARGS__), #call, error)

static void forget_product(Blas *blas) {
    cublasLtMatrixLayout_t layouts[] = {blas->a, blas->b, blas->c};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (layouts[i])
            blas->library.cublasLtMatrixLayoutDestroy(layouts[i]);
    if (blas->operation)
        blas->library.cublasLtMatmulDescDestroy(blas->operation);
    *blas = (Blas){.library = blas->library, .handle = blas->handle};
}

/* cuBLAS is column-major, so it is asked for the transpose of C, with the operands exchanged. */
static bool describe_product(Blas *blas, const GemmShape *shape, Error *error) {
    bool fp32 = shape->operand_bytes == 4, fp8 = shape->operand_bytes == 1;
    unsigned operands = fp32 ? BLAS_FP32 : fp8 ? BLAS_FP8 : BLAS_BF16, results = fp32 ? BLAS_FP32 : BLAS_BF16;
    int32_t order = fp32 ? BLAS_PLAIN : BLAS_TRANSPOSED;
    int8_t fast_sums = 1; /* left in the tensor cores' short accumulators, as Rafter's kernel leaves them */
    int64_t pitch = (int64_t)shape->pitch;
    return CALL(cublasLtMatmulDescCreate, &blas->operation, BLAS_COMPUTE_FP32, BLAS_FP32) &&
           CALL(cublasLtMatmulDescSetAttribute, blas->operation, BLAS_FIRST_ORDER, &order, sizeof order) &&
           (!fp8 ||
            CALL(cublasLtMatmulDescSetAttribute, blas->operation, BLAS_FAST_SUMS, &fast_sums,
                 sizeof fast_sums) ||
            UNSUPPORTED(error, "this cuBLAS is too old for fp8")) &&
           CALL(cublasLtMatrixLayoutCreate, &blas->b, operands, shape->side, shape->side, pitch) &&
           CALL(cublasLtMatrixLayoutCreate, &blas->a, operands, shape->side, shape->rows, pitch) &&
           CALL(cublasLtMatrixLayoutCreate, &blas->c, results, shape->side, shape->rows, pitch);
}

static bool choose_algorithm(Blas *blas, const GemmShape *shape, Error *error) {
    cublasLtMatmulPreference_t wishes = NULL;
    BlasChoice offers[ALGORITHMS_MAX];
    int count = 0;
    /* Partial sums that were rounded to bf16 would fail the check. */
    uint32_t reductions = shape->operand_bytes == 4 ? BLAS_ANY_REDUCTION : BLAS_REDUCE_IN_FP32;
    bool ok =
        CALL(cublasLtMatmulPreferenceCreate, &wishes) &&
        CALL(cublasLtMatmulPreferenceSetAttribute, wishes, BLAS_WORKSPACE, &shape->workspace_bytes,
             sizeof shape->workspace_bytes) &&
        CALL(cublasLtMatmulPreferenceSetAttribute, wishes, BLAS_REDUCTIONS, &reductions, sizeof reductions) &&
        CALL(cublasLtMatmulAlgoGetHeuristic, blas->handle, blas->operation, blas->b, blas->a, blas->c,
             blas->c, wishes, ALGORITHMS_MAX, (void *)offers, &count) &&
        succeeded(count > 0 ? 0 : BLAS_NOT_SUPPORTED, "", error);
    if (wishes)
        blas->library.cublasLtMatmulPreferenceDestroy(wishes);
    if (ok) {
        blas->choice = offers[shape->algorithm < (uint64_t)count ? shape->algorithm : 0];
        blas->shape = *shape;
    }
    return ok;
}

static bool plan_product(Blas *blas, const GemmShape *shape, Error *error) {
    if (!blas->handle && !(cublas_open(&blas->library, error) && CALL(cublasLtCreate, &blas->handle)))
        return false;
    forget_product(blas);
    return describe_product(blas, shape, error) && choose_algorithm(blas, shape, error);
}

bool blas_gemm(Blas **kept, CUstream stream, const Gemm *gemm, Error *error) {
    Blas *blas = *kept = *kept ? *kept : allocate(1, sizeof *blas);
    if (memcmp(&blas->shape, &gemm->shape, sizeof gemm->shape) != 0 &&
        !plan_product(blas, &gemm->shape, error))
        return false;
    const float one = 1, zero = 0;
    void *c = cuda_pointer(gemm->c->address + gemm->c_offset);
    return CALL(cublasLtMatmul, blas->handle, blas->operation, &one, cuda_pointer(gemm->b->address), blas->b,
                cuda_pointer(gemm->a->address), blas->a, &zero, c, blas->c, c, blas->c, (void *)&blas->choice,
                cuda_pointer(gemm->workspace->address), gemm->shape.workspace_bytes, stream);
}

uint64_t blas_version(void) {
    static const unsigned parts[] = {BLAS_MAJOR, BLAS_MINOR, BLAS_PATCH};
    Cublas library;
    Error ignored;
    uint64_t version = 0;
    if (!cublas_open(&library, &ignored))
        return 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        int number = 0;
        library.cublasLtGetProperty(parts[i], &number);
        version = version * 100 + (unsigned)number;
    }
    return version;
}
