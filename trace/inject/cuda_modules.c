#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "trace/inject/cuda.h"
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_POINTER (UINT64_C(1) << 40)
#define BEYOND_ANY_CACHE 128e6 /* bytes */
#define POINTERS_END (UINT64_C(1) << 48)

/* The linker's output may be kept on disk by the program, so its PTX is found again when that is loaded. */
typedef struct {
    char *ptx;
    unsigned inputs;
} Link;

static CudaModule *modules;
static size_t module_count;
static Map links, linked_ptx; /* by the link's handle, and by cubin_hash */
static Map kernels;           /* by their module and name */
static Map launched;          /* the same by what launches name them by, which a later kernel may get too */
static _Thread_local CudaModule loading;

/* A cubin ends with its tables of sections and segments. */
static uint64_t cubin_hash(const void *cubin) {
    Elf64_Ehdr header;
    memcpy(&header, cubin, sizeof header);
    return hash_bytes(HASH_START, cubin, header.e_shoff > header.e_phoff ? header.e_shoff : header.e_phoff);
}

static char *ptx_of(const void *image, size_t bytes) {
    const bool is_cubin = bytes == SIZE_MAX && strncmp(image, ELFMAG, SELFMAG) == 0;
    const char *linked = is_cubin && linked_ptx.count ? map_get(&linked_ptx, cubin_hash(image)) : NULL;
    if (linked)
        return string_copy(linked);
    Error error;
    char *ptx = fatbin_ptx(image, bytes,
                           10 * current_attribute(DEVICE_MAJOR) + current_attribute(DEVICE_MINOR), &error);
    if (!ptx && error.kind != ERROR_UNSUPPORTED)
        log_warn("a module is not counted: %s", error.message);
    return ptx;
}

static char *ptx_of_file(const char *path) {
    ScopedText image = {0};
    Error ignored;
    return file_read(path, SIZE_MAX, &image, &ignored) ? ptx_of(image.data, image.length) : NULL;
}

/* Takes over `ptx`, which may be NULL, and gives the module's own text of it. */
static const char *add_text(CudaModule *module, char *ptx) {
    char *text = ptx ? arena_keep(&module->texts.arena, code_without_comments(ptx)) : NULL;
    free(ptx);
    for (const char *at = text; at && (at = strstr(at, ".entry"));) {
        at += strlen(".entry");
        at += strspn(at, " \t\r\n");
        const size_t length = strcspn(at, " \t\r\n({;");
        if (at[length + strcspn(at + length, "{;")] == '{')
            map_put(&module->texts, hash_bytes(HASH_START, at, length), text);
    }
    return text;
}

bool call_loads_file(const DriverCall *call) {
    return strcmp(call->function, "cuModuleLoad") == 0 || call_is(call, "cuLibraryLoadFromFile");
}

static CudaModule *begin_load(const DriverCall *call) {
    const void *image = ((const LoadParameters *)call->parameters)->image;
    loading = (CudaModule){.context = call_is(call, "cuModule") ? call->context : NULL};
    if (image && call_loads_file(call))
        loading.ptx = add_text(&loading, ptx_of_file(image));
    else if (image && fatbin_parts(image))
        for (const void *const *part = fatbin_parts(image); *part; part++)
            add_text(&loading, ptx_of(*part, SIZE_MAX));
    else if (image)
        loading.ptx = add_text(&loading, ptx_of(image, SIZE_MAX));
    return &loading;
}

static void end_load(const DriverCall *call) {
    if (*call->result == 0 && loading.texts.count) {
        loading.handle = *((LoadParameters *)call->parameters)->handle;
        *APPEND(modules, module_count) = loading;
    } else {
        map_free(&loading.texts);
    }
    loading = (CudaModule){0};
}

static void follow_link(const DriverCall *call) {
    Link *link = map_obtain(&links, (uintptr_t) * (void **)call->parameters, sizeof *link);
    if (call_is(call, "cuLinkAdd")) {
        const LinkAddParameters *input = call->parameters;
        if (link->inputs++ == 0 && (input->type == LINK_PTX || input->type == LINK_FATBIN))
            link->ptx = call_is(call, "cuLinkAddFile") ? ptx_of_file(input->image)
                                                       : ptx_of(input->image, input->bytes);
        return;
    }
    const LinkCompleteParameters *output = call->parameters;
    if (call_is(call, "cuLinkComplete") && link->ptx && link->inputs == 1 && output->cubin)
        map_put(&linked_ptx, cubin_hash(*output->cubin), link->ptx);
    else
        free(link->ptx);
    *link = (Link){0};
}

static void forget(void *handle, CUcontext context) {
    for (size_t i = 0; i < module_count; i++)
        if (handle ? modules[i].handle == handle : modules[i].context == context)
            modules[i].handle = NULL;
    map_free(&launched);
}

const CudaModule *modules_at(size_t index) {
    return index < module_count ? &modules[index] : NULL;
}

CudaModule *modules_on_call(const DriverCall *call) {
    const bool loads = call_is(call, "cuModuleLoad|cuLibraryLoad"), has_ended = call->site == CALL_EXIT;
    if (loads && !has_ended)
        return begin_load(call);
    if (loads)
        end_load(call);
    else if (has_ended && call_is(call, "cuLink") && *call->result == 0)
        follow_link(call);
    else if (!has_ended && call_is(call, "cuModuleUnload|cuLibraryUnload"))
        forget(*(void **)call->parameters, call->context);
    return NULL;
}

void modules_on_context_end(CUcontext context) {
    forget(NULL, context);
    kernels = (Map){0}; /* their handles may come again; samples that are not yet read still point to them */
}

/* To ask for a library's module loads that, which may wait for the device. So the kernel's own is used if
 * known. */
static bool is_loaded_as(const CudaModule *module, CUmodule loaded, CUlibrary library) {
    CUmodule own = module->context ? module->handle : NULL;
    if (!own && !library && driver.cuLibraryGetModule)
        driver.cuLibraryGetModule(&own, module->handle);
    return own == loaded || module->handle == library;
}

/* The runtime passes a CUkernel, which is not yet tied to a context. That may load it, as its launch would,
 * and so wait for another thread's launch. Gives its library, if the driver tells. */
static CUlibrary find_function(CudaKernel *kernel) {
    CUlibrary library = NULL;
    nvidia_unlock();
    if (driver.cuFuncGetModule(&kernel->module, kernel->function)) {
        if (driver.cuKernelGetLibrary)
            driver.cuKernelGetLibrary(&library, (CUkernel)kernel->function);
        if (!driver.cuKernelGetFunction ||
            driver.cuKernelGetFunction(&kernel->function, (CUkernel)kernel->function) ||
            driver.cuFuncGetModule(&kernel->module, kernel->function))
            kernel->module = NULL;
    }
    nvidia_lock();
    return library;
}

/* Two modules may have unlike kernels of one name, so only the driver can say whose it is. */
static CudaKernel *identify(const char *name, CUfunction function) {
    CudaKernel found = {.function = function};
    const uint64_t name_hash = hash_bytes(HASH_START, name, strlen(name));
    uint64_t key = name_hash;
    CUlibrary library = NULL;
    for (size_t i = 0; i < module_count && !found.ptx; i++) {
        const char *ptx = modules[i].handle ? map_get(&modules[i].texts, name_hash) : NULL;
        if (ptx && streams_are_captured())
            return NULL;
        if (ptx && !found.module)
            library = find_function(&found);
        if (ptx && found.module && modules[i].handle && is_loaded_as(&modules[i], found.module, library)) {
            found.ptx = ptx;
            found.build = i + 1;
            key = hash_bytes(name_hash + i, &found.module, sizeof found.module);
        }
    }
    CudaKernel *kernel = map_obtain(&kernels, key, sizeof *kernel);
    if (kernel->name)
        return kernel;
    *kernel = found;
    kernel->name = arena_copy(&kernel->arena, name);
    if (!found.ptx ||
        !ptx_parameters(&kernel->arena, found.ptx, name, &kernel->parameters, &kernel->parameter_count)) {
        kernel->ptx = NULL;
        log_refusal(name, true, NO_PTX);
    }
    return kernel;
}

CudaKernel *modules_find_kernel(const DriverCall *call, const LaunchParameters *launch) {
    const void *const handles[] = {call->context, launch->function};
    const uint64_t key = hash_bytes(HASH_START, handles, sizeof handles);
    CudaKernel *kernel = map_get(&launched, key);
    if (!kernel && (kernel = identify(call->kernel, launch->function)))
        map_put(&launched, key, kernel);
    return kernel;
}

static void add_value(CudaArguments *arguments, size_t *count, double value) {
    if (*count < LOG_VALUES)
        arguments->logged.values[(*count)++] = value;
}

/* PTX does not say which words are pointers, nor what a structure holds. */
static void read_words(CudaArguments *arguments, size_t *count, const char *bytes, size_t length) {
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, length - at < sizeof word ? length - at : sizeof word);
        if (word >= LEAST_POINTER && word < POINTERS_END) {
            if (arguments->pointer_count < POINTERS_MAX)
                arguments->pointers[arguments->pointer_count++] = word;
        } else {
            add_value(arguments, count, (int32_t)word);
            add_value(arguments, count, (int32_t)(word >> 32));
        }
    }
}

CudaArguments kernel_arguments(const CudaKernel *kernel, const LaunchParameters *launch) {
    CudaArguments arguments = {.logged = {.build = kernel->build, .buffer_bytes = NAN}};
    if (!kernel->ptx || launch->packed || (kernel->parameter_count && !launch->arguments))
        return arguments;
    size_t count = 0;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const PtxParameter *parameter = &kernel->parameters[i];
        int64_t word = 0;
        if (parameter->kind != PARAMETER_INTEGER || parameter->bytes > sizeof word)
            continue;
        memcpy(&word, launch->arguments[i], parameter->bytes);
        if (word < (int64_t)LEAST_POINTER)
            add_value(&arguments, &count, parameter->bytes == 4 ? (int32_t)word : (double)word);
        else if (arguments.pointer_count < POINTERS_MAX)
            arguments.pointers[arguments.pointer_count++] = (CUdeviceptr)word;
    }
    /* A structure's padding differs from run to run, so it is no part of the digest. */
    arguments.digest = hash_bytes(HASH_START, arguments.logged.values, sizeof arguments.logged.values);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].kind == PARAMETER_STRUCTURE)
            read_words(&arguments, &count, launch->arguments[i], kernel->parameters[i].bytes);
    arguments.logged.buffers = hash_bytes(HASH_START, arguments.pointers, sizeof arguments.pointers);
    for (size_t i = 0; i < arguments.pointer_count && arguments.logged.allocated_bytes < BEYOND_ANY_CACHE;
         i++) {
        size_t bytes = 0;
        driver.cuPointerGetAttribute(&bytes, POINTER_BYTES, arguments.pointers[i]);
        arguments.logged.allocated_bytes += (double)bytes;
    }
    return arguments;
}
