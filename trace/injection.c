#include "base/cuda_files.h"
#include "base/file.h"
#include "trace/trace.h"
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

/* Made by tools/embed-library. */
extern const char injected_library[];
extern const size_t injected_library_bytes;

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts, (void)type, (void)place;
    (void)remove(path);
    return 0;
}

static void remove_folder(void *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static const char *make_folder(Arena *arena, Error *error) {
    const char *temporary = getenv("TMPDIR");
    /* LD_PRELOAD has no way to quote, and the program may change its working folder. */
    if (!temporary || *temporary != '/' || strpbrk(temporary, " :$"))
        temporary = "/tmp";
    char *folder = arena_format(arena, "%s/rafter-trace-XXXXXX", temporary);
    if (!arena_adopt(arena, mkdtemp(folder), remove_folder))
        return FAIL_NULL(error, "cannot write in %s: %s; set TMPDIR to another folder", temporary,
                         strerror(errno));
    struct statvfs mount;
    if (statvfs(folder, &mount) == 0 && mount.f_flag & ST_NOEXEC)
        return FAIL_NULL(error, "libraries cannot be loaded from %s (noexec); set TMPDIR to another folder",
                         temporary);
    return folder;
}

/* After what the user has in that list. */
static char *list_with(Arena *arena, const char *variable, const char *item) {
    const char *own = getenv(variable);
    return arena_format(arena, "%s=%s%s%s", variable, own ? own : "", own && *own ? ":" : "", item);
}

bool injection_prepare(Arena *arena, const ProfileOptions *options, double cache_bytes, const Text *plan,
                       Injection *injection, Error *error) {
    const char *folder = make_folder(arena, error), *python = NULL;
    if (!folder)
        return false;
    const char *library = arena_format(arena, "%s/librafter-trace.so", folder),
               *plan_path = arena_format(arena, "%s/plan", folder);
    *injection = (Injection){.logs = arena_format(arena, "%s/logs", folder)};
    if (!file_write(library, injected_library, injected_library_bytes, FILE_REPLACE, error) ||
        !folder_prepare(injection->logs, error) ||
        (plan && !file_write(plan_path, plan->data, plan->length, FILE_REPLACE, error)) ||
        (!plan && options->finds_steps && !(python = python_prepare(arena, folder, error))))
        return false;
    ScopedText cupti = {0}; /* sought here, since the program cannot tell where Rafter is installed */
    cuda_files_in_toolkits(&cupti, CUPTI_FILES);
    cuda_files_in_pythons(&cupti, CUPTI_FILES);
    const char *const variables[] = {
        arena_format(arena, TRACE_FOLDER "=%s", injection->logs),
        arena_format(arena, "CUDA_INJECTION64_PATH=%s", library),
        arena_format(arena, "NVTX_INJECTION64_PATH=%s", library),
        list_with(arena, "OPENCL_LAYERS", library),
        list_with(arena, "LD_PRELOAD", library),
        /* A program built with AddressSanitizer would refuse to start after a preloaded library. */
        list_with(arena, "ASAN_OPTIONS", "verify_asan_link_order=0"),
        /* A program that PyOpenCL takes from its cache has no source, and so no comments. */
        "PYOPENCL_NO_CACHE=1",
        arena_format(arena, TRACE_CUPTI "=%s", text_string(&cupti)),
        python,
        options->range ? arena_format(arena, TRACE_RANGE "=%s", options->range) : NULL,
        options->waits_for_start ? TRACE_WAIT "=1" : NULL,
        options->times_only ? NULL : arena_format(arena, TRACE_COUNT "=%.0f", cache_bytes),
        options->times_only ? NULL : "CUPY_COMPILE_WITH_PTX=1", /* else it loads machine code */
        plan ? arena_format(arena, TRACE_PLAN "=%s", plan_path) : NULL,
    };
    injection->environment = arena_allocate(arena, COUNT_OF(variables) + 1, sizeof *variables);
    for (size_t i = 0, count = 0; i < COUNT_OF(variables); i++)
        if (variables[i])
            injection->environment[count++] = variables[i];
    return true;
}
