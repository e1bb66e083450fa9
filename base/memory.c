#include "base/memory.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*on_exhaustion)(void) = abort;

void memory_on_exhaustion(void (*end)(void)) {
    on_exhaustion = end;
}

static void *or_end(void *memory) {
    if (memory)
        return memory;
    on_exhaustion();
    abort();
}

void *allocate(size_t count, size_t size) {
    return or_end(calloc(count ? count : 1, size ? size : 1));
}

void *resize(void *array, size_t count, size_t size) {
    size_t bytes;
    bool too_many = __builtin_mul_overflow(count, size, &bytes);
    return or_end(too_many ? NULL : realloc(array, bytes ? bytes : 1));
}

void *grow(void *array, size_t count, size_t size) {
    bool full = (count & (count - 1)) == 0; /* capacities are powers of two */
    if (full)
        array = resize(array, count ? 2 * count : 1, size);
    memset((char *)array + count * size, 0, size);
    return array;
}

char *string_copy(const char *text) {
    return text ? or_end(strdup(text)) : NULL;
}

char *string_vformat(const char *format, va_list arguments) {
    char *string;
    return or_end(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

char *string_format(const char *format, ...) {
    return FORMATTED(format);
}

void free_scoped(void *address_of_pointer) {
    free(*(void **)address_of_pointer);
}
