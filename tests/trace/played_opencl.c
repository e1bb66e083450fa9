/* Preloaded after Rafter's library, it makes any OpenCL device look like NVIDIA's to that. A program's binary
 * is PTX in which `scale` does one add. Its copy with counters becomes OpenCL C that fills in the sample. */
#include "trace/inject/opencl_api.h"
#include "trace/ptx/sample.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static const char ptx[] = ".version 8.0\n.target sm_90\n.address_size 64\n"
                          ".entry scale(.param .u64 y, .param .u64 x, .param .u32 steps) {\n"
                          ".reg .f32 v; add.f32 v, v, v; ret; }\n";

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *value, size_t *bytes) {
    enum { NV_MAJOR = 0x4000 };
    if (what == CL_DEVICE_VENDOR)
        snprintf(value, room, "NVIDIA Corporation");
    else if (what == NV_MAJOR)
        *(cl_uint *)value = 9;
    else
        return REAL(clGetDeviceInfo)(device, what, room, value, bytes);
    return CL_SUCCESS;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info what, size_t room, void *value, size_t *bytes) {
    if (what == CL_PROGRAM_BINARY_SIZES)
        *(size_t *)value = sizeof ptx;
    else if (what == CL_PROGRAM_BINARIES)
        memcpy(*(char **)value, ptx, sizeof ptx);
    else
        return REAL(clGetProgramInfo)(program, what, room, value, bytes);
    return CL_SUCCESS;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *bytes, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *status) {
    (void)count, (void)devices, (void)bytes, (void)statuses;
    const char *id = strchr(strstr((const char *)*binaries, "@%rafter_if st.global.u32"), ',') + 1;
    char source[512];
    snprintf(
        source, sizeof source,
        "kernel void scale_rafter_dry(global float *y, global float *x, int steps, global uint *sample) {\n"
        "sample[%zu] = get_global_size(0); sample[%zu] = %luu; sample[%zu] = get_global_size(0) / 32; }",
        offsetof(PtxStripe, finished_threads) / 4, offsetof(PtxStripe, code) / 4, strtoul(id, NULL, 10),
        offsetof(PtxSample, counters) / 4);
    return clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, status);
}
