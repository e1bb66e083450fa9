/* Host allocation. Every input has a stated limit, so running out of memory ends the process and callers do
 * not check. The caller frees each result with free(). */
#pragma once

#include "base/macros.h"
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* `end` is then called in place of abort. It must not return, or allocate. */
void memory_on_exhaustion(void (*end)(void));

/* Zeroed; never NULL, even for a count of 0. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* Like realloc: what is added is not zeroed. */
void *resize(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* Returns `array`, which holds `count` items, with room for one more, zeroed. The array must have been
 * grown by this function alone: its capacity is derived from `count`. */
void *grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* Appends a zeroed item to `array` and gives its address. */
#define APPEND(array, count) ((array) = grow((array), (count), sizeof *(array)), &(array)[(count)++])

/* A local pointer that is freed when its scope ends: SCOPED char *path = string_format(...); */
#define SCOPED __attribute__((cleanup(free_scoped)))
void free_scoped(void *address_of_pointer);

/* NULL stays NULL. */
char *string_copy(const char *text);
char *string_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *string_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0)
    __attribute__((returns_nonnull));

/* In a function whose parameters end with `format, ...`: the string that they make. */
#define FORMATTED(format)                                                                                    \
    __extension__({                                                                                          \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        char *formatted = string_vformat(format, arguments);                                                 \
        va_end(arguments);                                                                                   \
        formatted;                                                                                           \
    })
