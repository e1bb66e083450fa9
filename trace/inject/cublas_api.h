/* The calls of cuBLAS whose work Rafter knows, and the constants in their arguments.
 * tests/trace/declarations.sh holds them against NVIDIA's headers. */
#pragma once

/* X(ours, NVIDIA's, value) */
#define BLAS_CONSTANTS(X)                                                                                    \
    X(TYPE_S, CUDA_R_32F, 0)                                                                                 \
    X(TYPE_D, CUDA_R_64F, 1)                                                                                 \
    X(TYPE_H, CUDA_R_16F, 2)                                                                                 \
    X(TYPE_INT8, CUDA_R_8I, 3)                                                                               \
    X(TYPE_C, CUDA_C_32F, 4)                                                                                 \
    X(TYPE_Z, CUDA_C_64F, 5)                                                                                 \
    X(TYPE_INT32, CUDA_R_32I, 10)                                                                            \
    X(TYPE_BF16, CUDA_R_16BF, 14)                                                                            \
    X(TYPE_E4M3, CUDA_R_8F_E4M3, 28)                                                                         \
    X(TYPE_E5M2, CUDA_R_8F_E5M2, 29)                                                                         \
    X(COMPUTE_FP16, CUBLAS_COMPUTE_16F, 64)                                                                  \
    X(COMPUTE_FP16_PEDANTIC, CUBLAS_COMPUTE_16F_PEDANTIC, 65)                                                \
    X(COMPUTE_AS_FP16, CUBLAS_COMPUTE_32F_FAST_16F, 74)                                                      \
    X(COMPUTE_AS_BF16, CUBLAS_COMPUTE_32F_FAST_16BF, 75)                                                     \
    X(COMPUTE_AS_TF32, CUBLAS_COMPUTE_32F_FAST_TF32, 77)                                                     \
    X(MATH_TF32, CUBLAS_TF32_TENSOR_OP_MATH, 3)                                                              \
    X(BLAS_NOT_INITIALIZED, CUBLAS_STATUS_NOT_INITIALIZED, 1)                                                \
    X(LAYOUT_TYPE, CUBLASLT_MATRIX_LAYOUT_TYPE, 0)                                                           \
    X(LAYOUT_ROWS, CUBLASLT_MATRIX_LAYOUT_ROWS, 2)                                                           \
    X(LAYOUT_COLUMNS, CUBLASLT_MATRIX_LAYOUT_COLS, 3)                                                        \
    X(LAYOUT_BATCH, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 5)                                                   \
    X(LAYOUT_STRIDE, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, 6)                                         \
    X(MATMUL_COMPUTE_TYPE, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, 0)                                             \
    X(MATMUL_POINTER_MODE, CUBLASLT_MATMUL_DESC_POINTER_MODE, 2)

#define BLAS_CONSTANT(ours, theirs, value) ours = (value),
enum { BLAS_CONSTANTS(BLAS_CONSTANT) };

/* X(name, operation, element type, arguments). Each argument has a letter: m, n and k are sides; b the batch;
 * B beta; x and y the strides of A and B, or P and Q their lists; A and C those matrices' types; T the
 * compute type; t a transposition; s a side. A dot is an argument that does not matter. */
#define BLAS_WIDE(X, name, ...) X(name, __VA_ARGS__) X(name##_64, __VA_ARGS__)
#define BLAS_REAL(X, name, operation, arguments)                                                             \
    BLAS_WIDE(X, cublasS##name, operation, TYPE_S, arguments)                                                \
    BLAS_WIDE(X, cublasD##name, operation, TYPE_D, arguments)
#define BLAS_ALL(X, name, operation, arguments)                                                              \
    BLAS_REAL(X, name, operation, arguments)                                                                 \
    BLAS_WIDE(X, cublasC##name, operation, TYPE_C, arguments)                                                \
    BLAS_WIDE(X, cublasZ##name, operation, TYPE_Z, arguments)

// clang-format off
#define BLAS_CALLS(X)                                                                  \
    BLAS_ALL(X, gemm_v2, GEMM, "...mnk.....B..")                                       \
    BLAS_ALL(X, gemmBatched, GEMM, "...mnk.P.Q.B..b")                                  \
    BLAS_ALL(X, gemmStridedBatched, GEMM, "...mnk...x..yB...b")                        \
    BLAS_WIDE(X, cublasHgemm, GEMM, TYPE_H, "...mnk.....B..")                          \
    BLAS_WIDE(X, cublasHgemmBatched, GEMM, TYPE_H, "...mnk.P.Q.B..b")                  \
    BLAS_WIDE(X, cublasHgemmStridedBatched, GEMM, TYPE_H, "...mnk...x..yB...b")        \
    BLAS_WIDE(X, cublasSgemmEx, GEMM, TYPE_S, "...mnk..A....B.C.")                     \
    BLAS_WIDE(X, cublasGemmEx, GEMM, TYPE_S, "...mnk..A....B.C.T.")                    \
    BLAS_WIDE(X, cublasGemmBatchedEx, GEMM, TYPE_S, "...mnk.PA.Q..B.C.bT.")            \
    BLAS_WIDE(X, cublasGemmStridedBatchedEx, GEMM, TYPE_S, "...mnk..A.x...yB.C..bT.")  \
    BLAS_ALL(X, syrk_v2, SYRK, "...nk...B..")                                          \
    BLAS_ALL(X, trsm_v2, TRSM, ".s...mn.....")                                         \
    BLAS_ALL(X, gemv_v2, GEMV, ".tmn.....B..")                                         \
    BLAS_REAL(X, ger_v2, GER, ".mn.......")                                            \
    BLAS_ALL(X, axpy_v2, AXPY, ".n.....")                                              \
    BLAS_ALL(X, copy_v2, COPY, ".n....")                                               \
    BLAS_REAL(X, scal_v2, SCAL, ".n...")                                               \
    BLAS_REAL(X, dot_v2, DOT, ".n.....")                                               \
    BLAS_REAL(X, nrm2_v2, NRM2, ".n...")                                               \
    X(cublasLtMatmul, MATMUL, TYPE_S, "................")
// clang-format on
