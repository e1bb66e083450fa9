#include "bench/user/cases.h"
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define NPY_MAGIC "\x93NUMPY"
enum { NPY_HEADER_MAX = 65535 };

/* What follows "'key':", or "". */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static const ElementType *npy_type(const char *descr, Error *error) {
    static const char *const types[][2] = {{"f8", "double"}, {"f4", "float"}, {"f2", "half"},
                                           {"i8", "long"},   {"i4", "int"},   {"i2", "short"},
                                           {"i1", "char"},   {"u8", "ulong"}, {"u4", "uint"},
                                           {"u2", "ushort"}, {"u1", "uchar"}, {"b1", "uchar"}};
    int length = (int)strcspn(descr, "'\"");
    for (size_t i = 0; length == 3 && strchr("<|=", *descr) && i < COUNT_OF(types); i++)
        if (strncmp(descr + 1, types[i][0], 2) == 0)
            return element_type(types[i][1], strlen(types[i][1]), error);
    return FAIL_NULL(error,
                     "its type is '%.*s'; save little-endian integers or real numbers, as with astype('<f4')",
                     length < 20 ? length : 20, descr);
}

bool npy_header_read(const char *header, const ElementType **type, uint64_t *count, Error *error) {
    const char *at = value_of(header, "shape");
    if (*at != '(' || !strchr(at, ')'))
        return FAIL(error, "its header has no shape");
    if (!(*type = npy_type(value_of(header, "descr"), error)))
        return false;
    double elements = 1;
    unsigned long_axes = 0;
    for (at++; *(at += strspn(at, " ,L")) != ')';) {
        char *end = NULL;
        double side = (double)strtoull(at, &end, 10);
        if (end == at || (elements *= side) > 0x1p48)
            return FAIL(error, "its shape is damaged, or holds more than 2^48 elements");
        long_axes += side > 1;
        at = end;
    }
    *count = (uint64_t)elements;
    return long_axes < 2 || *value_of(header, "fortran_order") != 'T' ||
           FAIL(error, "it is in Fortran order; save numpy.ascontiguousarray(x), or x.T to keep that order");
}

/* The stream stands after the magic string. */
static bool open_npy(ValuesFile *file, uint64_t bytes, Error *error) {
    unsigned char version[2] = {0};
    uint32_t length = 0;
    bool whole = fread(version, sizeof version, 1, file->stream) == 1 &&
                 fread(&length, version[0] == 1 ? 2 : 4, 1, file->stream) == 1 && length <= NPY_HEADER_MAX;
    SCOPED char *header = allocate(NPY_HEADER_MAX + 1, 1);
    if (!whole || fread(header, length, 1, file->stream) != 1)
        return FAIL(error, "its .npy header is cut short or damaged");
    if (!npy_header_read(header, &file->stored, &file->count, error))
        return false;
    uint64_t held = (bytes - (uint64_t)ftell(file->stream)) / file->stored->bytes;
    return held >= file->count ||
           FAIL(error, "it is cut short: it holds %" PRIu64 " of its %" PRIu64 " elements", held,
                file->count);
}

static bool read_header(ValuesFile *file, Error *error) {
    struct stat status;
    if (fstat(fileno(file->stream), &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL(error, "it is not a regular file");
    uint64_t bytes = (uint64_t)status.st_size;
    char magic[sizeof NPY_MAGIC] = "";
    if (fread(magic, sizeof magic - 1, 1, file->stream) == 1 && strcmp(magic, NPY_MAGIC) == 0)
        return open_npy(file, bytes, error);
    /* Any bytes would pass for raw values, so the name must tell. */
    if (fnmatch("*.@(npy|npz|csv|tsv|txt|json|gz|zip|pt|pth|mtx|png|jpg)", file->path,
                FNM_EXTMATCH | FNM_CASEFOLD) == 0)
        return FAIL(error,
                    "it holds neither one .npy array nor raw values; save it with numpy.save or tofile");
    rewind(file->stream);
    file->count = bytes / file->wanted->bytes;
    return bytes % file->wanted->bytes == 0 ||
           FAIL(error, "its %" PRIu64 " bytes are no whole number of raw values of type %s", bytes,
                file->wanted->name);
}

bool values_open(ValuesFile *file, const char *path, const ElementType *wanted, Error *error) {
    *file = (ValuesFile){.path = path, .stream = fopen(path, "rb"), .stored = wanted, .wanted = wanted};
    if (!file->stream)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    if (read_header(file, error) && (file->count || FAIL(error, "it holds no values")))
        return true;
    values_close(file);
    return FAIL_WITHIN(error, "%s", path);
}

void values_close(ValuesFile *file) {
    if (file->stream)
        (void)fclose(file->stream);
    file->stream = NULL;
}

bool values_read(ValuesFile *file, size_t count, void *to, Error *error) {
    bool converted = file->stored->kind != file->wanted->kind || file->stored->bytes != file->wanted->bytes;
    SCOPED unsigned char *stored = allocate(converted ? count : 0, file->stored->bytes);
    if (fread(converted ? stored : to, file->stored->bytes, count, file->stream) != count)
        return FAIL(error, "%s is cut short", file->path);
    for (size_t i = 0; converted && i < count; i++)
        if (!element_store(file->wanted, element_load(file->stored, stored, i),
                           (unsigned char *)to + i * file->wanted->bytes, error))
            return FAIL_WITHIN(error, "%s", file->path);
    return true;
}
