/* What C11 lacks. */
#pragma once

#include <stdint.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* For comparators: -1, 0 or 1. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* qsort may not be given NULL, which an empty array is. */
#define SORT(array, count, compare) ((count) ? qsort((array), (count), sizeof *(array), (compare)) : (void)0)

/* For a list of X(NAME, ...) that makes both an enum and its table, so that each row is written once. */
#define AS_ENUM(name, ...) name,
#define AS_VALUE(name, value) value,
#define AS_STRUCT(name, ...) {__VA_ARGS__},

/* Points `item` at each of `count` items in turn. The array may be NULL if there are none. */
#define FOR_EACH(item, array, count)                                                                         \
    for (__typeof__(*(array)) *(item) = (array); (size_t)((item) - (array)) < (size_t)(count); (item)++)
