/* Opens a file or a pipe, unpacks it, and tells its kind from its first bytes. */
#include "base/file.h"
#include "base/memory.h"
#include "import/readers.h"
#include "record/measurements.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define HEAD_BYTES 32768 /* in which a file shows its kind */
#define PIPE_LIMIT_BYTES (512u << 20)
#define EXPANSION_LIMIT 200    /* of gzip, far above what profiles reach */
#define SMALL_BYTES (64 << 20) /* unpacked, up to which any expansion is allowed */

static bool refuse_temporary(Error *error) {
    return FAIL(error, "cannot write in %s: %s; set TMPDIR to another folder", temporary_folder(),
                strerror(errno));
}

/* A file with no name, which goes when it is closed. */
static FILE *open_temporary(Error *error) {
    SCOPED char *path = path_in_folder(temporary_folder(), "rafter-input-XXXXXX");
    int descriptor = mkostemp(path, O_CLOEXEC);
    FILE *file = descriptor >= 0 && unlink(path) == 0 ? fdopen(descriptor, "w+b") : NULL;
    if (!file)
        refuse_temporary(error);
    return file;
}

static bool starts_trace(const char *head, size_t count) {
    ScopedText text = {0};
    text_add_decoded(&text, head, count);
    return is_torch_trace(text_string(&text));
}

static bool check_unpacking(gzFile file, Error *error) {
    int status = Z_OK;
    gzerror(file, &status);
    return (status != Z_BUF_ERROR && status != Z_DATA_ERROR) ||
           FAIL(error, "its compressed data is %s; copy or export it again",
                status == Z_BUF_ERROR ? "cut short" : "damaged");
}

/* Readers go back in a file, which a pipe does not allow. The copy is unpacked, so that one limit holds. It
 * ends early in a line that is too long in any encoding, since its reader will refuse it there. */
static bool spool(gzFile pipe, FILE *copy, Error *error) {
    char block[HEAD_BYTES];
    size_t count = gzfread(block, 1, sizeof block, pipe), total = 0, line_bytes = 0;
    bool has_lines = count && !starts_trace(block, count);
    while (count && fwrite(block, 1, count, copy) == count && line_bytes / 4 <= LINE_LIMIT_BYTES) {
        if ((total += count) > PIPE_LIMIT_BYTES)
            return FAIL(error, "over the limit of 512 MiB for a pipe, unpacked; give a file");
        line_bytes =
            !has_lines || memchr(block, '\n', count) || memchr(block, '\r', count) ? 0 : line_bytes + count;
        count = gzfread(block, 1, sizeof block, pipe);
    }
    if (ferror(copy) || fflush(copy) != 0 || lseek(fileno(copy), 0, SEEK_SET) != 0)
        return refuse_temporary(error);
    int status = Z_OK;
    gzerror(pipe, &status);
    return status == Z_ERRNO ? FAIL(error, "%s", strerror(errno)) : check_unpacking(pipe, error);
}

static bool expands_too_far(gzFile file) {
    return gztell(file) > SMALL_BYTES && !gzdirect(file) && gztell(file) / EXPANSION_LIMIT > gzoffset(file);
}

static ssize_t read_unpacked(void *file, char *bytes, size_t size) {
    if (expands_too_far(file))
        return -1;
    int count = gzread(file, bytes, size < INT_MAX ? (unsigned)size : INT_MAX), status = Z_OK;
    gzerror(file, &status);
    return status == Z_OK ? count : -1;
}

static int seek_unpacked(void *file, off64_t *offset, int whence) {
    *offset = gzseek(file, *offset, whence);
    return *offset < 0 ? -1 : 0;
}

/* zlib passes a file that is not compressed through unchanged. It takes the descriptor, which may be -1. */
static gzFile open_unpacked(int descriptor, Error *error) {
    gzFile file = gzdopen(descriptor, "rb");
    return file ? file : FAIL_NULL(error, "%s", strerror(errno));
}

static gzFile open_seekable(const char *path, bool is_regular, Error *error) {
    int descriptor =
        strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    gzFile given = open_unpacked(descriptor, error);
    if (!given || is_regular)
        return given;
    FILE *copy = open_temporary(error);
    gzFile file = copy && spool(given, copy, error)
                      ? open_unpacked(fcntl(fileno(copy), F_DUPFD_CLOEXEC, 0), error)
                      : NULL;
    if (copy)
        (void)fclose(copy);
    gzclose(given);
    return file;
}

/* PowerShell's redirection writes UTF-16, and the reader of traces takes only UTF-8. */
static const char *import_wide_trace(Import *import, FILE *stream, Error *error) {
    FILE *copy = open_temporary(error);
    if (!copy)
        return NULL;
    Lines lines = lines_open(stream, error);
    const char *tool = lines_copy(&lines, copy) ? import_torch_trace(import, copy, error) : NULL;
    lines_close(&lines);
    (void)fclose(copy);
    return tool;
}

/* A protocol buffer has no magic number: this one starts with a plane, named for the host or a device. */
static bool is_xla_profile(const char *head, size_t count) {
    return head[0] == '\n' && memchr(head, '\x12', count < 16 ? count : 16) &&
           (memmem(head, count, "/host:", 6) || memmem(head, count, "/device:", 8));
}

static const char *import_opened(Import *import, const char *path, FILE *stream, bool is_plain_file,
                                 Error *error) {
    static const struct {
        const char *magic, *refusal;
    } packed[] = {
        {LFS_MAGIC, LFS_REFUSAL},
        {"PK\3\4", "it is a workbook or an archive; save the sheet as CSV"},
        {"\xd0\xcf\x11\xe0", "it is a workbook; save the sheet as CSV"},
        {"\3757zXZ", "it is compressed with xz; unpack it, or use gzip"},
        {"\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it, or use gzip"},
    };
    char head[HEAD_BYTES + 1] = {0};
    rewind(stream);
    size_t count = fread(head, 1, HEAD_BYTES, stream);
    bool is_ncu = count >= sizeof "NVR" && strcmp(head, "NVR") == 0,
         is_database = strcmp(head, "SQLite format 3") == 0;
    bool is_nsys = string_starts_with(head, "NVIDIA Tegra Profiler");
    if ((is_ncu || is_database || is_nsys) && !is_plain_file)
        return FAIL_NULL(
            error, "a report or a database cannot be read from a pipe or compressed; give its plain file");
    if (is_database)
        return import_database(import, path, error);
    if (is_nsys)
        return import_nsys_report(import, path, error);
    if (starts_trace(head, count))
        return encoding_of(head, count) == UTF_8 ? import_torch_trace(import, stream, error)
                                                 : import_wide_trace(import, stream, error);
    if (is_xla_profile(head, count))
        return FAIL_NULL(error, "it is a profile of XLA (JAX or TensorFlow) in binary form; give the "
                                ".trace.json.gz that JAX writes beside it");
    for (size_t i = 0; i < COUNT_OF(packed); i++)
        if (string_starts_with(head, packed[i].magic))
            return FAIL_NULL(error, "%s", packed[i].refusal);
    if (import->options.by_range)
        return FAIL_NULL(error,
                         "--by-range needs a trace of PyTorch, or a report or database of Nsight Systems");
    if (is_ncu)
        return import_ncu_run(import, (const char *[]){"--import", path, NULL}, NULL, &(int){0}, error);
    const char *tool = import_stream(import, stream, error);
    if (!tool && head[0] == '{' && head[1 + strspn(head + 1, " \t\r\n")] == '"')
        return FAIL_NULL(error,
                         "it is JSON, but not a trace of PyTorch's profiler; from other profilers, give "
                         "a database or a CSV");
    return tool;
}

const char *import_file(Import *import, const char *path, Error *error) {
    if (path_is_folder(path))
        return FAIL_NULL(error, "%s is a folder; name the files in it", path);
    struct stat facts;
    const bool is_regular = strcmp(path, "-") != 0 && stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    gzFile file = open_seekable(path, is_regular, error);
    if (!file) {
        error_prefix(error, "cannot read %s", path);
        return NULL;
    }
    FILE *stream =
        fopencookie(file, "r", (cookie_io_functions_t){.read = read_unpacked, .seek = seek_unpacked});
    if (!stream) {
        error_set(error, ERROR_FAILED, "cannot read %s: %s", path, strerror(errno));
        gzclose(file);
        return NULL;
    }
    text_clear(&import->columns_taken);
    const char *tool = import_opened(import, path, stream, is_regular && gzdirect(file), error);
    if (!tool && check_unpacking(file, error) && expands_too_far(file))
        error_set(error, ERROR_FAILED,
                  "it expands over the limit of %d times its size; if it is a profile, unpack it first",
                  EXPANSION_LIMIT);
    (void)fclose(stream);
    gzclose(file);
    if (!tool)
        error_prefix(error, "%s", path);
    return tool;
}

static void release_counts(void *counts) {
    import_free(counts);
    record_free(((Import *)counts)->record);
}

bool import_read_counts(Import *import, const char *path, Error *error) {
    Record *table = record_new("table");
    for (size_t i = 0; roof_type_at(i); i++) { /* a dtype takes its highest roof */
        const RoofType *roof = roof_type_at(i);
        const char *id = roof_probe_id(roof);
        if (record_value(import->record, id) > 0)
            record_add_measurement(table, id, roof->unit)->value = record_value(import->record, id);
    }
    Import *counts = arena_allocate(&import->kernels.arena, 1, sizeof *counts);
    *counts = import_begin(table, (ImportOptions){.ncu = import->options.ncu, .nsys = import->options.nsys});
    counts->keeps_trace = true;
    import->counts = arena_adopt(&import->kernels.arena, counts, release_counts);
    bool read = import_file(counts, path, error);
    if (read && !counts->trace)
        import_finish(counts);
    FOR_EACH (row, table->points, table->point_count)
        if (read && row->per_second)
            read = FAIL(error, "'%.60s' has only rates; give its FLOPs and bytes per launch", row->name);
    return read || FAIL_WITHIN(error, "--counts");
}
