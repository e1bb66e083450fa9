/* The few calls that Rafter makes to the CUDA driver, NVRTC and cuBLAS, declared here so that no toolkit
 * is needed to build. tests/faults/cuda_declarations.c checks them against NVIDIA's headers. */
#pragma once

#include "base/error.h"
#include <stddef.h>
#include <stdint.h>

#ifndef CUDA_VERSION /* cuda.h has not been included */
typedef int CUresult, CUdevice, CUdevice_attribute, CUfunction_attribute, CUpointer_attribute,
    CUstreamCaptureMode;
typedef unsigned long long CUdeviceptr, CUtexObject;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct CUuuid_st CUuuid;
typedef struct CUtensorMap_st CUtensorMap;
typedef struct CUDA_RESOURCE_DESC_st CUDA_RESOURCE_DESC;
typedef struct CUDA_TEXTURE_DESC_st CUDA_TEXTURE_DESC;
typedef struct CUDA_RESOURCE_VIEW_DESC_st CUDA_RESOURCE_VIEW_DESC;
typedef struct CUlaunchConfig_st CUlaunchConfig;
typedef int nvrtcResult;
typedef struct NvrtcProgram *nvrtcProgram;
#endif

#ifndef CUBLAS_VERSION /* nor cublasLt.h */
typedef struct cublasLtContext *cublasLtHandle_t;
typedef struct BlasOperation *cublasLtMatmulDesc_t;
typedef struct BlasLayout *cublasLtMatrixLayout_t;
typedef struct BlasPreference *cublasLtMatmulPreference_t;
typedef struct BlasAlgorithm cublasLtMatmulAlgo_t;
typedef struct BlasOffer cublasLtMatmulHeuristicResult_t;
#endif

/* X(ours, NVIDIA's, value) */
#define CUDA_CONSTANTS(X)                                                                                    \
    X(CUDA_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)                                                       \
    X(CUDA_NO_DEVICE, CUDA_ERROR_NO_DEVICE, 100)                                                             \
    X(CUDA_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY, 34)                                                        \
    X(CUDA_MODULE_MISMATCH, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803)                                          \
    X(CUDA_NO_COMPATIBILITY, CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, 804)                                 \
    X(CUDA_PTX_TOO_NEW, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                                             \
    X(CUDA_PEER_ENABLED, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, 704)                                        \
    X(CUDA_NOT_FOUND, CUDA_ERROR_NOT_FOUND, 500)                                                             \
    X(CUDA_MAX_GROUP, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                                          \
    X(CUDA_CLOCK_KHZ, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13)                                                    \
    X(CUDA_UNITS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                              \
    X(CUDA_INTEGRATED, CU_DEVICE_ATTRIBUTE_INTEGRATED, 18)                                                   \
    X(CUDA_PCI_BUS, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 33)                                                      \
    X(CUDA_PCI_DEVICE, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 34)                                                \
    X(CUDA_MEMORY_CLOCK_KHZ, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36)                                      \
    X(CUDA_BUS_BITS, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37)                                        \
    X(CUDA_L2_BYTES, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)                                                  \
    X(CUDA_UNIT_THREADS, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)                             \
    X(CUDA_PCI_DOMAIN, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 50)                                                \
    X(CUDA_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                          \
    X(CUDA_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                          \
    X(CUDA_KERNEL_MAX_GROUP, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                     \
    X(CUDA_KERNEL_SHARED_BYTES, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                      \
    X(CUDA_KERNEL_LOCAL_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                        \
    X(CUDA_KERNEL_REGISTERS, CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                                  \
    X(CUDA_KERNEL_MAX_DYNAMIC_SHARED, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                    \
    X(CUDA_STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)                                                   \
    X(CUDA_CAPTURE_GLOBAL, CU_STREAM_CAPTURE_MODE_GLOBAL, 0)                                                 \
    X(CUDA_POINTER_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                         \
    X(CUDA_DEVICE_MEMORY, CU_MEMORYTYPE_DEVICE, 2)                                                           \
    X(CUDA_EVENT_UNTIMED, CU_EVENT_DISABLE_TIMING, 2)                                                        \
    X(CUDA_RESOURCE_PITCHED, CU_RESOURCE_TYPE_PITCH2D, 3)                                                    \
    X(CUDA_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                               \
    X(CUDA_FORMAT_UINT32, CU_AD_FORMAT_UNSIGNED_INT32, 3)                                                    \
    X(CUDA_ADDRESS_CLAMP, CU_TR_ADDRESS_MODE_CLAMP, 1)                                                       \
    X(CUDA_READ_AS_INTEGER, CU_TRSF_READ_AS_INTEGER, 1)                                                      \
    X(CUDA_LAUNCH_EARLY, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6)                           \
    X(CUDA_MAP_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT8, 0)                                                      \
    X(CUDA_MAP_UINT32, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2)                                                    \
    X(CUDA_MAP_NO_SWIZZLE, CU_TENSOR_MAP_SWIZZLE_NONE, 0)                                                    \
    X(CUDA_MAP_UINT16, CU_TENSOR_MAP_DATA_TYPE_UINT16, 1)                                                    \
    X(CUDA_MAP_SWIZZLE_128, CU_TENSOR_MAP_SWIZZLE_128B, 3)                                                   \
    X(CUDA_MAP_PROMOTE_128, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, 2)

#define CUBLAS_CONSTANTS(X)                                                                                  \
    X(BLAS_NOT_STARTED, CUBLAS_STATUS_NOT_INITIALIZED, 1)                                                    \
    X(BLAS_NO_ROOM, CUBLAS_STATUS_ALLOC_FAILED, 3)                                                           \
    X(BLAS_WRONG_CHIP, CUBLAS_STATUS_ARCH_MISMATCH, 8)                                                       \
    X(BLAS_NOT_SUPPORTED, CUBLAS_STATUS_NOT_SUPPORTED, 15)                                                   \
    X(BLAS_MAJOR, MAJOR_VERSION, 0)                                                                          \
    X(BLAS_MINOR, MINOR_VERSION, 1)                                                                          \
    X(BLAS_PATCH, PATCH_LEVEL, 2)                                                                            \
    X(BLAS_PLAIN, CUBLAS_OP_N, 0)                                                                            \
    X(BLAS_TRANSPOSED, CUBLAS_OP_T, 1)                                                                       \
    X(BLAS_FP32, CUDA_R_32F, 0)                                                                              \
    X(BLAS_BF16, CUDA_R_16BF, 14)                                                                            \
    X(BLAS_COMPUTE_FP32, CUBLAS_COMPUTE_32F, 68)                                                             \
    X(BLAS_FP8, CUDA_R_8F_E4M3, 28)                                                                          \
    X(BLAS_FIRST_ORDER, CUBLASLT_MATMUL_DESC_TRANSA, 3)                                                      \
    X(BLAS_FAST_SUMS, CUBLASLT_MATMUL_DESC_FAST_ACCUM, 25)                                                   \
    X(BLAS_WORKSPACE, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, 1)                                           \
    X(BLAS_REDUCTIONS, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, 3)                                        \
    X(BLAS_REDUCE_IN_FP32, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE, 2)                                        \
    X(BLAS_ANY_REDUCTION, CUBLASLT_REDUCTION_SCHEME_MASK, 7)

enum { CUDA_OLDEST_TOOLKIT = 11 };

#define CUDA_ENUMERATOR(ours, theirs, value) ours = (value),
enum { CUDA_CONSTANTS(CUDA_ENUMERATOR) CUBLAS_CONSTANTS(CUDA_ENUMERATOR) };

/* CUDA_RESOURCE_DESC for pitched memory, and CUDA_TEXTURE_DESC. */
typedef struct {
    int type;
    CUdeviceptr address;
    int format;
    unsigned channels;
    size_t width, height, pitch_bytes;
    char reserved[96];
} CudaPitchedResource;

typedef struct {
    int address_modes[3], filter_mode;
    unsigned flags;
    char reserved[84];
} CudaTexture;

/* CUlaunchAttribute and CUlaunchConfig. */
typedef struct {
    int id;
    _Alignas(8) int value[16];
} CudaLaunchAttribute;

typedef struct {
    unsigned groups[3], group[3], shared_bytes;
    CUstream stream;
    CudaLaunchAttribute *attributes;
    unsigned attribute_count;
} CudaLaunch;

/* cublasLtMatmulHeuristicResult_t, which starts with its algorithm. */
typedef struct {
    uint64_t opaque[12];
} BlasChoice;

/* X(symbol, optional, parameters) */
// clang-format off
#define CUDA_DRIVER_CALLS(X)                                                                                 \
    X(cuInit, false, (unsigned))                                                                             \
    X(cuDriverGetVersion, false, (int *))                                                                    \
    X(cuGetErrorString, false, (CUresult, const char **))                                                    \
    X(cuDeviceGetCount, false, (int *))                                                                      \
    X(cuDeviceGet, false, (CUdevice *, int))                                                                 \
    X(cuDeviceGetName, false, (char *, int, CUdevice))                                                       \
    X(cuDeviceGetUuid_v2, true, (CUuuid *, CUdevice))                                                        \
    X(cuDeviceGetAttribute, false, (int *, CUdevice_attribute, CUdevice))                                    \
    X(cuDeviceTotalMem_v2, false, (size_t *, CUdevice))                                                      \
    X(cuDevicePrimaryCtxRetain, false, (CUcontext *, CUdevice))                                              \
    X(cuCtxSetCurrent, false, (CUcontext))                                                                   \
    X(cuCtxSynchronize, false, (void))                                                                       \
    X(cuMemGetInfo_v2, false, (size_t *, size_t *))                                                          \
    X(cuMemAlloc_v2, false, (CUdeviceptr *, size_t))                                                         \
    X(cuMemFree_v2, false, (CUdeviceptr))                                                                    \
    X(cuMemHostAlloc, false, (void **, size_t, unsigned))                                                    \
    X(cuMemFreeHost, false, (void *))                                                                        \
    X(cuMemcpyHtoDAsync_v2, false, (CUdeviceptr, const void *, size_t, CUstream))                            \
    X(cuMemcpyDtoHAsync_v2, false, (void *, CUdeviceptr, size_t, CUstream))                                  \
    X(cuMemcpyPeerAsync, true, (CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, size_t, CUstream))           \
    X(cuDeviceCanAccessPeer, true, (int *, CUdevice, CUdevice))                                              \
    X(cuCtxEnablePeerAccess, true, (CUcontext, unsigned))                                                    \
    X(cuModuleLoadData, false, (CUmodule *, const void *))                                                   \
    X(cuModuleGetFunction, false, (CUfunction *, CUmodule, const char *))                                    \
    X(cuFuncGetAttribute, false, (int *, CUfunction_attribute, CUfunction))                                  \
    X(cuFuncSetAttribute, false, (CUfunction, CUfunction_attribute, int))                                    \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, false, (int *, CUfunction, int, size_t))                  \
    X(cuLaunchKernel, false, (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,        \
                              unsigned, CUstream, void **, void **))                                         \
    X(cuLaunchKernelEx, true, (const CUlaunchConfig *, CUfunction, void **, void **))                        \
    X(cuStreamCreate, false, (CUstream *, unsigned))                                                         \
    X(cuStreamWaitEvent, false, (CUstream, CUevent, unsigned))                                               \
    X(cuStreamBeginCapture_v2, true, (CUstream, CUstreamCaptureMode))                                        \
    X(cuStreamEndCapture, true, (CUstream, CUgraph *))                                                       \
    X(cuGraphInstantiateWithFlags, true, (CUgraphExec *, CUgraph, unsigned long long))                       \
    X(cuGraphUpload, true, (CUgraphExec, CUstream))                                                          \
    X(cuGraphLaunch, true, (CUgraphExec, CUstream))                                                          \
    X(cuGraphDestroy, true, (CUgraph))                                                                       \
    X(cuGraphExecDestroy, true, (CUgraphExec))                                                               \
    X(cuEventCreate, false, (CUevent *, unsigned))                                                           \
    X(cuEventRecord, false, (CUevent, CUstream))                                                             \
    X(cuPointerGetAttribute, true, (void *, CUpointer_attribute, CUdeviceptr))                               \
    X(cuTexObjectCreate, true, (CUtexObject *, const CUDA_RESOURCE_DESC *, const CUDA_TEXTURE_DESC *,        \
                                const CUDA_RESOURCE_VIEW_DESC *))                                            \
    X(cuTexObjectDestroy, true, (CUtexObject))                                                               \
    X(cuTensorMapEncodeTiled, true, (CUtensorMap *, unsigned, uint32_t, void *, const uint64_t *,            \
                                     const uint64_t *, const uint32_t *, const uint32_t *, unsigned,         \
                                     unsigned, unsigned, unsigned))

/* Every driver exports these, but newer headers give their names to later versions. */
#define CUDA_FIRST_VERSION_CALLS(X)                                                                          \
    X(cuDeviceGetUuid, true, (CUuuid *, CUdevice))                                                           \
    X(cuEventElapsedTime, false, (float *, CUevent, CUevent))

#define NVRTC_CALLS(X)                                                                                       \
    X(nvrtcVersion, false, (int *, int *))                                                                   \
    X(nvrtcGetNumSupportedArchs, false, (int *))                                                             \
    X(nvrtcGetSupportedArchs, false, (int *))                                                                \
    X(nvrtcCreateProgram, false, (nvrtcProgram *, const char *, const char *, int, const char *const *,      \
                                  const char *const *))                                                      \
    X(nvrtcCompileProgram, false, (nvrtcProgram, int, const char *const *))                                  \
    X(nvrtcDestroyProgram, false, (nvrtcProgram *))                                                          \
    X(nvrtcGetProgramLogSize, false, (nvrtcProgram, size_t *))                                               \
    X(nvrtcGetProgramLog, false, (nvrtcProgram, char *))                                                     \
    X(nvrtcGetCUBINSize, false, (nvrtcProgram, size_t *))                                                    \
    X(nvrtcGetCUBIN, false, (nvrtcProgram, char *))                                                          \
    X(nvrtcGetPTXSize, false, (nvrtcProgram, size_t *))                                                      \
    X(nvrtcGetPTX, false, (nvrtcProgram, char *))

#define CUBLAS_CALLS(X)                                                                                      \
    X(cublasLtGetProperty, false, (unsigned, int *))                                                         \
    X(cublasLtCreate, false, (cublasLtHandle_t *))                                                           \
    X(cublasLtMatmulDescCreate, false, (cublasLtMatmulDesc_t *, unsigned, unsigned))                         \
    X(cublasLtMatmulDescSetAttribute, false, (cublasLtMatmulDesc_t, unsigned, const void *, size_t))         \
    X(cublasLtMatmulDescDestroy, false, (cublasLtMatmulDesc_t))                                              \
    X(cublasLtMatrixLayoutCreate, false, (cublasLtMatrixLayout_t *, unsigned, uint64_t, uint64_t, int64_t))  \
    X(cublasLtMatrixLayoutDestroy, false, (cublasLtMatrixLayout_t))                                          \
    X(cublasLtMatmulPreferenceCreate, false, (cublasLtMatmulPreference_t *))                                 \
    X(cublasLtMatmulPreferenceSetAttribute, false, (cublasLtMatmulPreference_t, unsigned, const void *,      \
                                                    size_t))                                                 \
    X(cublasLtMatmulPreferenceDestroy, false, (cublasLtMatmulPreference_t))                                  \
    X(cublasLtMatmulAlgoGetHeuristic, false, (cublasLtHandle_t, cublasLtMatmulDesc_t,                        \
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,                \
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,                \
                                              cublasLtMatmulPreference_t, int,                               \
                                              cublasLtMatmulHeuristicResult_t *, int *))                     \
    X(cublasLtMatmul, false, (cublasLtHandle_t, cublasLtMatmulDesc_t, const void *, const void *,            \
                              cublasLtMatrixLayout_t, const void *, cublasLtMatrixLayout_t, const void *,    \
                              const void *, cublasLtMatrixLayout_t, void *, cublasLtMatrixLayout_t,          \
                              const cublasLtMatmulAlgo_t *, void *, size_t, CUstream))
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): a parameter list cannot take another pair
#define CUDA_POINTER(symbol, optional, parameters) int(*symbol) parameters;
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    CUDA_DRIVER_CALLS(CUDA_POINTER)
    CUDA_FIRST_VERSION_CALLS(CUDA_POINTER)
} CudaDriver;

typedef struct {
    NVRTC_CALLS(CUDA_POINTER)
} Nvrtc;

typedef struct {
    CUBLAS_CALLS(CUDA_POINTER)
} Cublas;

extern CudaDriver cuda; /* once cuda_driver_open has filled it in */

/* Each gives ERROR_UNSUPPORTED where the library is missing. The driver comes back initialised. Of the
 * toolkit's libraries, the newest that the driver's version (12040 for 12.4) can run is preferred. */
bool cuda_driver_open(Error *error);
bool nvrtc_open(Nvrtc *nvrtc, int driver_version, Error *error);
bool cublas_open(Cublas *cublas, Error *error);

/* 0 with no driver. It does not initialise the driver. */
int cuda_driver_version(void);

static inline void *cuda_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): the libraries take it so
}

/* Turns a call's result into an error. */
bool cuda_succeeded(int result, const char *call, Error *error);
#define CUDA_CALL(call, error, ...) cuda_succeeded(cuda.call(__VA_ARGS__), #call, error)
