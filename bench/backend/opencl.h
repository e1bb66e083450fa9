/* The OpenCL 1.2 calls that Rafter makes, and the loader and drivers that are opened at run time. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include "bench/backend/backend.h"
#include <CL/cl.h>

// clang-format off
#define OPENCL_CALLS(X)                                                                                      \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)                            \
    X(clCreateContext) X(clCreateCommandQueue)                                                               \
    X(clCreateBuffer) X(clCreateImage) X(clReleaseMemObject) X(clSetMemObjectDestructorCallback)             \
    X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) X(clEnqueueCopyBufferToImage)                           \
    X(clCreateSubBuffer) X(clEnqueueCopyImageToBuffer) X(clCreateSampler) X(clReleaseSampler)                \
    X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clGetMemObjectInfo)                                     \
    X(clEnqueueCopyBuffer) X(clEnqueueMigrateMemObjects)                                                     \
    X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram) X(clReleaseProgram)          \
    X(clGetProgramInfo) X(clGetProgramBuildInfo)                                                             \
    X(clCreateKernel) X(clGetKernelWorkGroupInfo) X(clSetKernelArg)                                          \
    X(clEnqueueNDRangeKernel) X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList)                 \
    X(clFlush) X(clFinish) X(clGetEventProfilingInfo) X(clReleaseEvent)
// clang-format on

#define OPENCL_POINTER(symbol) __typeof__(symbol) *(symbol);

typedef struct {
    OPENCL_CALLS(OPENCL_POINTER)
} OpenCl;

extern OpenCl cl; /* once opencl_open has filled it in */

#define OPENCL_NVIDIA_DRIVER "libnvidia-opencl.so.1"

/* The libraries that the loader would open, and NVIDIA's, which containers hold with no .icd file. None is
 * loaded. Where nothing is registered, as on Android, "" stands for the loader itself. */
void opencl_drivers(Map *libraries);

/* Opens the loader, which then loads only the driver `library`, or all of them if that is "". This sets
 * the environment, and holds for the rest of the process. */
bool opencl_open(const char *library, Error *error);

/* Turns a call's status into an error. */
bool opencl_succeeded(cl_int status, const char *call, Error *error);

/* opencl_devices.c: lists, describes and finds again the devices of an OpenCL driver. */

bool opencl_list(const char *library, DeviceInfo **devices, size_t *count, Error *error);
Features opencl_features(const DeviceInfo *info);
bool opencl_find(const DeviceInfo *info, cl_platform_id *platform, cl_device_id *device, Error *error);

/* A property that is a number of any width, or 0. */
uint64_t opencl_number(cl_device_id device, cl_device_info property);
