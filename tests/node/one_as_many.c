/* A CUDA driver that lists the first device of another ONE_AS times, each with a context of its own. That
 * runs all of a node's code but the link itself. With ONE_AS_APART=1 they have different PCI addresses, so
 * Rafter cannot tell that they are one. one_as_many.sh links it to the other driver, which answers every call
 * that is not here. */
#include "bench/backend/cuda_api.h"
#include "tests/faults/fault.h"
#include <dlfcn.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): its arguments are parts of a declaration
#define DECLARE(symbol, optional, parameters) int symbol parameters;
CUDA_DRIVER_CALLS(DECLARE)
int cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);

#define REAL(symbol) ((__typeof__(&(symbol)))dlsym(dlopen("libcuda-real.so", RTLD_NOW), #symbol))

int cuDeviceGetCount(int *count) {
    *count = (int)fault_number("ONE_AS", 2);
    return 0;
}

int cuDeviceGet(CUdevice *device, int index) {
    *device = index;
    return 0;
}

int cuDeviceGetName(char *name, int room, CUdevice device) {
    (void)device;
    return REAL(cuDeviceGetName)(name, room, 0);
}

int cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
    int result = REAL(cuDeviceGetUuid_v2)(uuid, 0);
    ((unsigned char *)uuid)[15] ^= (unsigned char)device;
    return result;
}

int cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device) {
    int result = REAL(cuDeviceGetAttribute)(value, which, 0);
    *value += which == CUDA_PCI_DEVICE && fault_is("ONE_AS_APART", "1") ? device : 0;
    return result;
}

int cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
    (void)device;
    return REAL(cuDeviceTotalMem_v2)(bytes, 0);
}

int cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    return device ? REAL(cuCtxCreate_v2)(context, 0, 0) : REAL(cuDevicePrimaryCtxRetain)(context, 0);
}

/* The driver refuses access between two contexts of one device, but their kernels have it anyway. */
int cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice other) {
    *can = device != other;
    return 0;
}

int cuCtxEnablePeerAccess(CUcontext other, unsigned flags) {
    (void)other, (void)flags;
    return 0;
}
