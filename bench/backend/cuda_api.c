#include "bench/backend/cuda_api.h"

#include "base/cuda_files.h"
#include "base/library.h"
#include "base/memory.h"
#include <string.h>

#define DRIVER_SYMBOL(symbol, optional, parameters) {#symbol, offsetof(CudaDriver, symbol), optional},
#define NVRTC_SYMBOL(symbol, optional, parameters) {#symbol, offsetof(Nvrtc, symbol), optional},
#define CUBLAS_SYMBOL(symbol, optional, parameters) {#symbol, offsetof(Cublas, symbol), optional},

enum { NEWEST_KNOWN_TOOLKIT = 13 };

CudaDriver cuda;

static bool load_driver(Error *error) {
    static const char *const names[] = {"libcuda.so.1", NULL};
    static const LibrarySymbol symbols[] = {CUDA_DRIVER_CALLS(DRIVER_SYMBOL)
                                                CUDA_FIRST_VERSION_CALLS(DRIVER_SYMBOL)};
    static const LibrarySymbol version_only[] = {DRIVER_SYMBOL(cuDriverGetVersion, false, )};
    int version = 0;
    if (library_open(names, version_only, 1, &cuda, error) && cuda.cuDriverGetVersion(&version) == 0 &&
        version > 0 && version / 1000 < CUDA_OLDEST_TOOLKIT)
        return UNSUPPORTED(error,
                           "the NVIDIA driver runs CUDA %d.%d, and Rafter needs 11.2 or later; update it (a "
                           "Jetson Nano, TX1 or TX2 ends at CUDA 10.2, so Rafter cannot use its GPU)",
                           version / 1000, version % 1000 / 10);
    return library_open(names, symbols, COUNT_OF(symbols), &cuda, error) ||
           UNSUPPORTED(error, "no NVIDIA driver for CUDA 11 or later is installed (%s)", error->message);
}

static const char *start_remedy(int result) {
    switch (result) {
    case CUDA_STUB_LIBRARY:
        return "take the toolkit's stubs folder off LD_LIBRARY_PATH";
    case CUDA_MODULE_MISMATCH:
        return "libcuda and the kernel's module differ in version, so reboot after a driver update";
    case CUDA_NO_COMPATIBILITY:
        return "take the cuda-compat folder off the library path";
    default:
        return "check nvidia-smi, or on a Jetson that you are in the groups video and render";
    }
}

bool cuda_driver_open(Error *error) {
    if (!load_driver(error))
        return false;
    int result = cuda.cuInit(0);
    if (result == CUDA_NO_DEVICE)
        return UNSUPPORTED(error, "the NVIDIA driver sees no device; check nvidia-smi and "
                                  "CUDA_VISIBLE_DEVICES");
    return cuda_succeeded(result, "cuInit", error) ||
           FAIL(error, "%s; %s", error->message, start_remedy(result));
}

int cuda_driver_version(void) {
    Error ignored;
    int version = 0;
    return load_driver(&ignored) && cuda.cuDriverGetVersion(&version) == 0 ? version : 0;
}

typedef struct {
    const char *stem, *wheel;
    const char *version_11; /* CUDA 11's libraries are numbered each in its own way */
    const LibrarySymbol *symbols;
    size_t symbol_count;
    void (*opened_at)(const char *path, void *table); /* called for one off the search path; may be NULL */
} ToolkitLibrary;

static bool open_file(const ToolkitLibrary *library, const char *path, void *table, Error *error) {
    return library_open((const char *[]){path, NULL}, library->symbols, library->symbol_count, table, error);
}

static bool open_release(const ToolkitLibrary *library, int major, bool from_python, void *table,
                         Error *error) {
    SCOPED char *name = major == 11 ? string_format("%s.so.%s", library->stem, library->version_11)
                                    : string_format("%s.so.%d", library->stem, major);
    if (!from_python && open_file(library, name, table, error))
        return true;
    ScopedText paths = {0};
    (from_python ? cuda_files_in_pythons : cuda_files_in_toolkits)(&paths, name);
    for (char *rest = paths.data, *path; (path = strsep(&rest, "\n")) && *path;)
        if (open_file(library, path, table, error)) {
            if (library->opened_at)
                library->opened_at(path, table);
            return true;
        }
    return false;
}

/* Any toolkit that the driver can run comes before a Python's, so that entering a virtual environment does
 * not change the compiler between a baseline and its check. */
static bool open_toolkit(const ToolkitLibrary *library, int driver_version, void *table, Error *error) {
    int driver_major = driver_version / 1000;
    for (int from_python = 0; from_python <= 1; from_python++)
        for (int major = driver_major; major >= CUDA_OLDEST_TOOLKIT; major--)
            if (open_release(library, major, from_python, table, error))
                return true;
    for (int from_python = 0; from_python <= 1; from_python++)
        for (int major = driver_major < CUDA_OLDEST_TOOLKIT ? CUDA_OLDEST_TOOLKIT : driver_major + 1;
             major <= NEWEST_KNOWN_TOOLKIT; major++)
            if (open_release(library, major, from_python, table, error))
                return true;
    return UNSUPPORTED(error,
                       "%s of CUDA 11.2 or later was not found; pip install %s%s, or set CUDA_HOME to a "
                       "CUDA toolkit",
                       library->stem, library->wheel,
                       driver_major == 11   ? "-cu11"
                       : driver_major == 12 ? "-cu12"
                                            : "");
}

/* NVRTC loads this library by name, and so cannot find it off the search path. */
static void open_builtins(const char *nvrtc_path, void *table) {
    const Nvrtc *nvrtc = table;
    int major = 0, minor = 0, folder_length = (int)(strrchr(nvrtc_path, '/') - nvrtc_path);
    Error ignored;
    nvrtc->nvrtcVersion(&major, &minor);
    SCOPED char *path =
        string_format("%.*s/libnvrtc-builtins.so.%d.%d", folder_length, nvrtc_path, major, minor);
    (void)library_open((const char *[]){path, NULL}, NULL, 0, NULL, &ignored);
}

bool nvrtc_open(Nvrtc *nvrtc, int driver_version, Error *error) {
    static const LibrarySymbol symbols[] = {NVRTC_CALLS(NVRTC_SYMBOL)};
    static const ToolkitLibrary library = {"libnvrtc", "nvidia-cuda-nvrtc", "11.2",
                                           symbols,    COUNT_OF(symbols),   open_builtins};
    return open_toolkit(&library, driver_version, nvrtc, error);
}

bool cublas_open(Cublas *cublas, Error *error) {
    static const LibrarySymbol symbols[] = {CUBLAS_CALLS(CUBLAS_SYMBOL)};
    static const ToolkitLibrary library = {"libcublasLt", "nvidia-cublas",   "11",
                                           symbols,       COUNT_OF(symbols), NULL};
    return open_toolkit(&library, cuda_driver_version(), cublas, error);
}

bool cuda_succeeded(int result, const char *call, Error *error) {
    if (result == 0)
        return true;
    const char *text = NULL;
    if (cuda.cuGetErrorString((CUresult)result, &text) != 0 || !text)
        text = "unknown error";
    error_set(error, result == CUDA_OUT_OF_MEMORY ? ERROR_NO_ROOM : ERROR_FAILED, "%s: %s (CUDA error %d)",
              call, text, result);
    return false;
}
