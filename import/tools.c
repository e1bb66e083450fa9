#include "base/cuda_files.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "import/readers.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *program; /* also the name of the option that gives its path */
    const char *title, *package;
    const char *own_place; /* a glob for the folder where its own installer puts it */
} NvidiaTool;

/* Fills in the first word of `argv`. `process` has all else. */
static bool tool_run(const NvidiaTool *tool, const char *path, const char **argv, Process process,
                     int *status, Error *error) {
    process.argv = argv;
    argv[0] = path ? path : tool->program;
    if (process_run(&process, status, error))
        return true;
    if (error->kind != ERROR_UNSUPPORTED)
        return false;
    if (path)
        return UNSUPPORTED(error, "cannot run %s; give --%s the path of %s's %s", path, tool->program,
                           tool->title, tool->program);
    SCOPED char *found = cuda_program(tool->program, tool->own_place);
    argv[0] = found;
    if (found)
        return process_run(&process, status, error);
    return UNSUPPORTED(error,
                       "%s (%s) is not installed; install it with apt install %s, or give its path with --%s",
                       tool->title, tool->program, tool->package, tool->program);
}

/* An empty file for a tool's output: beside `final_path`, or if that is NULL, among the temporary files. */
static char *tool_make_file(const char *final_path, Error *error) {
    char *path = final_path ? string_format("%s.XXXXXX", final_path)
                            : string_format("%s/rafter-export-XXXXXX", temporary_folder());
    int descriptor = mkstemp(path);
    if (descriptor >= 0) {
        close(descriptor);
        return path;
    }
    error_set(error, ERROR_FAILED, "cannot write %s: %s", final_path ? final_path : path, strerror(errno));
    free(path);
    return NULL;
}

/* The log holds ncu's own messages, then the page. NULL if it has no page. */
static FILE *open_log(const char *path, int status, Error *error) {
    FILE *log = fopen(path, "rbe");
    if (!log)
        return FAIL_NULL(error, "cannot read %s: %s", path, strerror(errno));
    Lines lines = lines_open(log, error);
    SCOPED char *complaint = NULL;
    bool has_page = false, denied = false, no_kernels = false;
    while (!has_page && lines_next(&lines)) {
        const char *line = text_string(&lines.line), *marker = "==ERROR== ";
        has_page = strstr(line, "\"Kernel Name\"") != NULL;
        denied = denied || strstr(line, "ERR_NVGPUCTRPERM");
        no_kernels = no_kernels || strstr(line, "No kernels were profiled");
        if (!complaint && string_starts_with(line, marker))
            complaint = string_copy(line + strlen(marker));
    }
    if (denied)
        error_set(
            error, ERROR_UNSUPPORTED,
            "the driver denies this user the GPU's counters (ERR_NVGPUCTRPERM); run with sudo (in a "
            "container, add --cap-add SYS_ADMIN), or put 'options nvidia "
            "NVreg_RestrictProfilingToAdminUsers=0' in /etc/modprobe.d/nvidia-profiling.conf and reboot");
    else if (complaint)
        error_set(error, ERROR_FAILED, "ncu says: %s", complaint);
    else if (no_kernels || status == 0)
        error_set(error, ERROR_UNSUPPORTED,
                  "ncu saw no kernel; check that the program launches CUDA kernels, and "
                  "that --kernel and --skip leave some");
    else
        error_set(error, ERROR_FAILED, "ncu ended with status %d and no profile; see its messages above",
                  status);
    lines_close(&lines);
    if (has_page && !denied)
        return log;
    (void)fclose(log);
    return NULL;
}

const char *import_ncu_run(Import *import, const char *const *arguments, const char *keep_path, int *status,
                           Error *error) {
    static const NvidiaTool tool = {"ncu", "Nsight Compute", "nsight-compute",
                                    "/opt/nvidia/nsight-compute/*"};
    /* The page goes to a file, apart from the program's output. A failed run leaves an earlier one alone. */
    SCOPED char *path = tool_make_file(keep_path, error);
    if (!path)
        return NULL;
    const char *const page[] = {"ncu", "--csv", "--page", "raw", "--print-units", "base", "--log-file", path};
    SCOPED const char **argv = NULL;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(page); i++)
        *APPEND(argv, count) = page[i];
    do
        *APPEND(argv, count) = *arguments;
    while (*arguments++);
    bool was_interrupted = false; /* ncu then ends the program, and prints what it has */
    const Process process = {.was_interrupted = &was_interrupted, .progress = import->options.ncu_progress};
    FILE *log = tool_run(&tool, import->options.ncu, argv, process, status, error)
                    ? open_log(path, *status, error)
                    : NULL;
    if (was_interrupted && !*status)
        *status = 128 + SIGINT;
    if (!log || !keep_path)
        unlink(path);
    if (!log)
        return NULL;
    const char *name = NULL;
    if (keep_path && rename(path, keep_path) != 0)
        error_set(error, ERROR_FAILED, "cannot write %s: %s; the profile is in %s", keep_path,
                  strerror(errno), path);
    else if (!(name = import_stream(import, log, error)))
        error_prefix(error, "ncu's output");
    (void)fclose(log);
    return name;
}

const char *import_nsys_report(Import *import, const char *report, Error *error) {
    static const NvidiaTool tool = {"nsys", "Nsight Systems", "nsight-systems",
                                    "/opt/nvidia/nsight-systems*/*/bin"};
    SCOPED char *export = tool_make_file(NULL, error);
    if (!export)
        return NULL;
    SCOPED char *operand = string_format("%s%s", *report == '-' ? "./" : "", report);
    const char *argv[] = {"nsys", "export",   "--type", "sqlite", "--quiet", "true", "--force-overwrite",
                          "true", "--output", export,   operand,  NULL};
    ScopedText messages = {0};
    int status = 0;
    bool ran = tool_run(&tool, import->options.nsys, argv,
                        (Process){.output = &messages, .errors = &messages}, &status, error);
    const char *name = ran && status == 0 ? import_database(import, export, error) : NULL;
    unlink(export);
    const char *first = text_string(&messages) + strspn(text_string(&messages), " \n");
    if (ran && status != 0)
        error_set(error, ERROR_FAILED,
                  "nsys cannot export it, perhaps because it is older than the report; it says: %.*s",
                  (int)smaller(strcspn(first, "\n"), 300), first);
    return name;
}
