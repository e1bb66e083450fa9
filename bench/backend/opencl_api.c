#include "bench/backend/opencl.h"

#include "base/file.h"
#include "base/library.h"
#include "base/memory.h"
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#define OPENCL_SYMBOL(symbol) {#symbol, offsetof(OpenCl, symbol), false},

#if __SIZEOF_POINTER__ == 8
#define ANDROID_LIB "lib64"
#else
#define ANDROID_LIB "lib"
#endif

OpenCl cl;

/* `name` may be NULL. */
static void add(Map *libraries, const char *name) {
    if (name && name[0])
        map_intern(libraries, name);
}

static void add_icd_file(Map *libraries, const char *folder, const char *name) {
    SCOPED char *path = string_format("%s/%s", folder, name);
    SCOPED char *library = file_first_line(strchr(name, '/') || !path_exists(path) ? name : path);
    add(libraries, library);
}

static void add_folder(Map *libraries, const char *folder) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (string_ends_with(entries[i]->d_name, ".icd"))
            add_icd_file(libraries, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

static const char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && value[0] ? value : otherwise;
}

void opencl_drivers(Map *libraries) {
    const char *folder = setting("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const char *chosen = setting("OCL_ICD_VENDORS", NULL);
    if (!chosen || path_is_folder(chosen))
        add_folder(libraries, chosen ? chosen : folder);
    else if (string_ends_with(chosen, ".icd"))
        add_icd_file(libraries, folder, chosen);
    else
        add(libraries, chosen);
    for (char *rest = arena_copy(&libraries->arena, setting("OCL_ICD_FILENAMES", "")); rest;)
        add(libraries, strsep(&rest, ":"));
    if (!chosen && libraries->count == 0)
        map_intern(libraries, "");
    if (!chosen)
        add(libraries, OPENCL_NVIDIA_DRIVER);
}

bool opencl_open(const char *library, Error *error) {
    static const char *const names[] = {
        "libOpenCL.so.1",
        "libOpenCL.so",
        "/vendor/" ANDROID_LIB "/libOpenCL.so",
        "/system/vendor/" ANDROID_LIB "/libOpenCL.so",
        "/system/" ANDROID_LIB "/libOpenCL.so",
        "/vendor/" ANDROID_LIB "/egl/libGLES_mali.so",
        "/system/vendor/" ANDROID_LIB "/egl/libGLES_mali.so",
        "/vendor/" ANDROID_LIB "/libPVROCL.so",
        "/system/vendor/" ANDROID_LIB "/libPVROCL.so",
        "libmali.so.1",
        "libmali.so",
        "libMali.so",
        NULL,
    };
    static const LibrarySymbol symbols[] = {OPENCL_CALLS(OPENCL_SYMBOL)};
    if (library[0]) {
        /* ocl-icd takes a library's name in the first; Khronos's loader finds no folder there, and takes the
         * second. */
        setenv("OCL_ICD_VENDORS", library, 1);
        setenv("OCL_ICD_FILENAMES", library, 1);
    }
    /* A tool such as oclgrind takes the loader's place in this way, and a real driver beside it would crash.
     */
    const char *const preloaded[] = {library_preloaded("clGetPlatformIDs"), NULL};
    return library_open(preloaded, symbols, COUNT_OF(symbols), &cl, error) ||
           library_open(names, symbols, COUNT_OF(symbols), &cl, error) ||
           UNSUPPORTED(error, "there is no loader for OpenCL 1.2 (%s); install ocl-icd-libopencl1",
                       error->message);
}

#define NAMED(status) [-(status)] = #status

static const char *error_code_name(cl_int status) {
    static const char *const names[] = {NAMED(CL_DEVICE_NOT_AVAILABLE),
                                        NAMED(CL_COMPILER_NOT_AVAILABLE),
                                        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                        NAMED(CL_OUT_OF_RESOURCES),
                                        NAMED(CL_OUT_OF_HOST_MEMORY),
                                        NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
                                        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                                        NAMED(CL_INVALID_VALUE),
                                        NAMED(CL_INVALID_COMMAND_QUEUE),
                                        NAMED(CL_INVALID_MEM_OBJECT),
                                        NAMED(CL_INVALID_IMAGE_SIZE),
                                        NAMED(CL_INVALID_BUILD_OPTIONS),
                                        NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
                                        NAMED(CL_INVALID_KERNEL_NAME),
                                        NAMED(CL_INVALID_ARG_INDEX),
                                        NAMED(CL_INVALID_ARG_VALUE),
                                        NAMED(CL_INVALID_ARG_SIZE),
                                        NAMED(CL_INVALID_KERNEL_ARGS),
                                        NAMED(CL_INVALID_WORK_GROUP_SIZE),
                                        NAMED(CL_INVALID_WORK_ITEM_SIZE),
                                        NAMED(CL_INVALID_OPERATION),
                                        NAMED(CL_INVALID_BUFFER_SIZE),
                                        NAMED(CL_INVALID_GLOBAL_WORK_SIZE)};
    bool known = status < 0 && status > -(cl_int)COUNT_OF(names) && names[-status];
    return known ? names[-status] : "unknown error";
}

bool opencl_succeeded(cl_int status, const char *call, Error *error) {
    if (status == CL_SUCCESS)
        return true;
    /* Many drivers allocate at first use, and report a lack of memory from any call. */
    bool no_room = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
                   status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE ||
                   status == CL_INVALID_GLOBAL_WORK_SIZE;
    error_set(error, no_room ? ERROR_NO_ROOM : ERROR_FAILED, "%s: %s (OpenCL error %d)", call,
              error_code_name(status), status);
    return false;
}
