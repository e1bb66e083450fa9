/* The calls that the injected library makes to the CUDA driver and to CUPTI, declared here so that no toolkit
 * is needed to build. tests/trace/declarations.c holds them against NVIDIA's headers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifndef CUDA_VERSION /* cupti.h has not been included */
typedef int CUresult, CUdevice, CUdevice_attribute, CUstreamCaptureMode;
typedef int CUfunction_attribute, CUpointer_attribute, CUjit_option;
typedef int CUptiResult, CUpti_ActivityKind, CUpti_CallbackDomain;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUkern_st *CUkernel;
typedef struct CUevent_st *CUevent;
typedef struct CUlib_st *CUlibrary;
typedef struct CUstream_st *CUstream;
typedef struct CUuuid_st CUuuid;
typedef struct CUpti_Subscriber_st *CUpti_SubscriberHandle;
typedef struct CUpti_Activity CUpti_Activity;
#endif

/* X(ours, NVIDIA's, value) */
#define NVIDIA_CONSTANTS(X)                                                                                  \
    X(DEVICE_UNITS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                            \
    X(DEVICE_UNIT_THREADS, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)                           \
    X(DEVICE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                        \
    X(DEVICE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                        \
    X(DEVICE_UNIT_SHARED, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81)                      \
    X(DEVICE_UNIT_REGISTERS, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 82)                       \
    X(DEVICE_UNIT_GROUPS, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106)                            \
    X(DEVICE_RESERVED_SHARED, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 111)                     \
    X(DEVICE_CACHE_BYTES, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)                                             \
    X(DEVICE_HAS_WATCHDOG, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 17)                                      \
    X(FUNCTION_MOST_THREADS, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                     \
    X(FUNCTION_LOCAL_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                           \
    X(FUNCTION_REGISTERS, CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                                     \
    X(FUNCTION_FIRST_SETTING, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                            \
    X(FUNCTION_LAST_SETTING, CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, 15)                     \
    X(POINTER_MEMORY, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                   \
    X(POINTER_IS_MANAGED, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                                \
    X(POINTER_START, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                                              \
    X(POINTER_BYTES, CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)                                                    \
    X(MEMORY_OF_HOST, CU_MEMORYTYPE_HOST, 1)                                                                 \
    X(JIT_OPTIMIZATION, CU_JIT_OPTIMIZATION_LEVEL, 7)                                                        \
    X(NOT_READY, CUDA_ERROR_NOT_READY, 600)                                                                  \
    X(FAULT_OF_ADDRESS, CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                     \
    X(FAULT_OF_WATCHDOG, CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                                     \
    X(FAULT_OF_ASSERTION, CUDA_ERROR_ASSERT, 710)                                                            \
    X(FIRST_OTHER_FAULT, CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                               \
    X(LAST_OTHER_FAULT, CUDA_ERROR_LAUNCH_FAILED, 719)                                                       \
    X(EVENT_UNTIMED, CU_EVENT_DISABLE_TIMING, 2)                                                             \
    X(STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)                                                        \
    X(CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                                    \
    X(LINK_PTX, CU_JIT_INPUT_PTX, 1)                                                                         \
    X(LINK_FATBIN, CU_JIT_INPUT_FATBINARY, 2)                                                                \
    X(DOMAIN_DRIVER, CUPTI_CB_DOMAIN_DRIVER_API, 1)                                                          \
    X(DOMAIN_RESOURCE, CUPTI_CB_DOMAIN_RESOURCE, 3)                                                          \
    X(CONTEXT_ENDING, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, 2)                                       \
    X(CALL_EXIT, CUPTI_API_EXIT, 1)                                                                          \
    X(FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED, 1)                                                     \
    X(RECORD_COPY, CUPTI_ACTIVITY_KIND_MEMCPY, 1)                                                            \
    X(RECORD_FILL, CUPTI_ACTIVITY_KIND_MEMSET, 2)                                                            \
    X(RECORD_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 10)                                              \
    X(RECORD_PEER_COPY, CUPTI_ACTIVITY_KIND_MEMCPY2, 22)                                                     \
    X(COPY_FIRST_WITHIN, CUPTI_ACTIVITY_MEMCPY_KIND_ATOA, 5)                                                 \
    X(COPY_LAST_WITHIN, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, 8)

#define NVIDIA_CONSTANT(ours, theirs, value) ours = (value),
enum { NVIDIA_CONSTANTS(NVIDIA_CONSTANT) };

/* Each release of CUPTI lengthens its records. These are the beginnings that 11 to 13 share. */
typedef struct {
    uint32_t kind;
    uint16_t unused1, registers;
    uint32_t unused2[2];
    uint64_t start, end, unused3;
    uint32_t device, unused4[2], grid[3], group[3];
    uint32_t static_shared, dynamic_shared, local_bytes, unused5, call;
    uint64_t unused6;
    const char *name;
} KernelRecord;

typedef struct {
    uint32_t kind;
    uint8_t direction; /* not of a fill */
    uint64_t bytes, start, end;
    uint32_t device, unused2[2], call, unused3[3], peer_call;
} CopyRecord;

typedef struct {
    int site;
    const char *function;
    void *parameters;
    CUresult *result;
    const char *kernel;
    CUcontext context;
    uint32_t unused1;
    uint64_t *unused2;
    uint32_t call;
} DriverCall;

/* The parameters of calls, or their beginnings. */
typedef struct {
    CUfunction function;
    uint32_t grid[3], group[3], shared_bytes;
    CUstream stream;
    void **arguments;
    void **packed; /* the other way to pass them; not of a cooperative launch */
} LaunchParameters;

typedef struct {
    const struct LaunchConfiguration {
        uint32_t grid[3], group[3], shared_bytes;
        CUstream stream;
        const void *attributes;
        unsigned attribute_count;
    } * configuration;
    CUfunction function;
    void **arguments, **packed;
} LaunchExParameters;

typedef struct {
    void **handle;
    const void *image; /* or a file's name */
    void *unused1[2];  /* from here on, of a library alone */
    unsigned unused2;
    void *unused3[2];
    unsigned library_option_count;
} LoadParameters;

typedef struct {
    void *link;
    int type;
    const void *image;
    size_t bytes; /* not of a file */
} LinkAddParameters;

typedef struct {
    void *link;
    void **cubin;
    size_t *bytes;
} LinkCompleteParameters;

/* X(name, optional, parameters) */
#define DRIVER_CALLS(X)                                                                                      \
    X(cuDeviceGetCount, false, (int *))                                                                      \
    X(cuDeviceGetName, false, (char *, int, CUdevice))                                                       \
    X(cuDeviceGetUuid, false, (CUuuid *, CUdevice))                                                          \
    X(cuDeviceGetAttribute, false, (int *, CUdevice_attribute, CUdevice))                                    \
    X(cuCtxGetCurrent, false, (CUcontext *))                                                                 \
    X(cuCtxGetDevice, false, (CUdevice *))                                                                   \
    X(cuCtxSetCurrent, false, (CUcontext))                                                                   \
    X(cuThreadExchangeStreamCaptureMode, false, (CUstreamCaptureMode *))                                     \
    X(cuStreamCreate, false, (CUstream *, unsigned))                                                         \
    X(cuStreamSynchronize, false, (CUstream))                                                                \
    X(cuMemAlloc_v2, false, (CUdeviceptr *, size_t))                                                         \
    X(cuMemsetD8Async, false, (CUdeviceptr, unsigned char, size_t, CUstream))                                \
    X(cuMemcpyHtoDAsync_v2, false, (CUdeviceptr, const void *, size_t, CUstream))                            \
    X(cuMemcpyDtoHAsync_v2, false, (void *, CUdeviceptr, size_t, CUstream))                                  \
    X(cuModuleLoadData, false, (CUmodule *, const void *))                                                   \
    X(cuModuleLoadDataEx, false, (CUmodule *, const void *, unsigned, CUjit_option *, void **))              \
    X(cuModuleGetFunction, false, (CUfunction *, CUmodule, const char *))                                    \
    X(cuFuncGetModule, false, (CUmodule *, CUfunction))                                                      \
    X(cuFuncGetAttribute, false, (int *, CUfunction_attribute, CUfunction))                                  \
    X(cuFuncSetAttribute, false, (CUfunction, CUfunction_attribute, int))                                    \
    X(cuKernelGetFunction, true, (CUfunction *, CUkernel))                                                   \
    X(cuKernelGetLibrary, true, (CUlibrary *, CUkernel))                                                     \
    X(cuLibraryGetModule, true, (CUmodule *, CUlibrary))                                                     \
    X(cuLaunchKernel, false,                                                                                 \
      (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void **,  \
       void **))                                                                                             \
    X(cuMemcpyDtoDAsync_v2, false, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                             \
    X(cuMemGetInfo_v2, false, (size_t *, size_t *))                                                          \
    X(cuPointerGetAttribute, false, (void *, CUpointer_attribute, CUdeviceptr))                              \
    X(cuStreamQuery, false, (CUstream))                                                                      \
    X(cuEventCreate, false, (CUevent *, unsigned))                                                           \
    X(cuEventRecord, false, (CUevent, CUstream))                                                             \
    X(cuEventQuery, false, (CUevent))                                                                        \
    X(cuEventDestroy_v2, false, (CUevent))                                                                   \
    X(cuModuleUnload, false, (CUmodule))                                                                     \
    X(cuModuleGetGlobal_v2, false, (CUdeviceptr *, size_t *, CUmodule, const char *))                        \
    X(cuLibraryGetGlobal, true, (CUdeviceptr *, size_t *, CUlibrary, const char *))

#define CUPTI_CALLS(X)                                                                                       \
    X(cuptiGetResultString, false, (CUptiResult, const char **))                                             \
    X(cuptiSubscribe, false,                                                                                 \
      (CUpti_SubscriberHandle *, void (*)(void *, CUpti_CallbackDomain, uint32_t, const void *), void *))    \
    X(cuptiUnsubscribe, false, (CUpti_SubscriberHandle))                                                     \
    X(cuptiEnableCallback, false, (uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain, uint32_t))        \
    X(cuptiGetCallbackName, false, (CUpti_CallbackDomain, uint32_t, const char **))                          \
    X(cuptiActivityEnable, false, (CUpti_ActivityKind))                                                      \
    X(cuptiActivityRegisterCallbacks, false,                                                                 \
      (void (*)(uint8_t **, size_t *, size_t *), void (*)(CUcontext, uint32_t, uint8_t *, size_t, size_t)))  \
    X(cuptiActivityGetNextRecord, false, (uint8_t *, size_t, CUpti_Activity **))                             \
    X(cuptiActivityGetNumDroppedRecords, false, (CUcontext, uint32_t, size_t *))                             \
    X(cuptiActivityFlushAll, false, (uint32_t))

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DRIVER_POINTER(name, optional, parameters) CUresult(*name) parameters;
#define CUPTI_POINTER(name, optional, parameters) CUptiResult(*name) parameters;
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    DRIVER_CALLS(DRIVER_POINTER)
} Driver;

typedef struct {
    CUPTI_CALLS(CUPTI_POINTER)
} Cupti;
