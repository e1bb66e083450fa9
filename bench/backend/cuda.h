/* The parts of the CUDA back end. */
#pragma once

#include "bench/backend/backend.h"
#include "bench/backend/cuda_api.h"

/* cuda_devices.c: lists and describes the CUDA driver's devices. */

bool cuda_list(const char *library, DeviceInfo **devices, size_t *count, Error *error);

/* Adds to an NVIDIA device seen through OpenCL what only CUDA reports of it, so that both have limits. */
void cuda_complete(DeviceInfo *info);

/* cuda_compile.c: CUDA source to a cubin or PTX, through NVRTC. It needs neither a device nor a driver. */

/* Names the compiler in `info`, with the features that it cannot reach, or says in its `problem` why none can
 * serve this device. */
void cuda_describe_compiler(DeviceInfo *info);

Features cuda_features(const DeviceInfo *info);

/* A cubin where NVRTC knows the chip, unless DRIVER_COMPILES; else PTX for the newest that it knows, for the
 * driver to finish. */
bool cuda_compile(const DeviceInfo *info, const Source *source, Text *binary, Text *log, Error *error);

/* PTX in any case, for a driver that refuses the cubin. */
bool cuda_compile_ptx(const DeviceInfo *info, const Source *source, Text *binary, Text *log, Error *error);

/* As Backend.find_symbol. */
bool cuda_find_symbol(const DeviceInfo *info, const Source *source, const char *name, Text *addition,
                      Text *symbol, Text *log, Error *error);

/* cuda_blas.c: products by cuBLAS, through its cuBLASLt interface, which lets the caller choose among its
 * algorithms. */

typedef struct Blas Blas;

/* `*kept` starts as NULL, and the library is loaded at the first call. */
bool blas_gemm(Blas **kept, CUstream stream, const Gemm *gemm, Error *error);

/* 120804 for 12.8.4; 0 with no library. It needs no device. */
uint64_t blas_version(void);
