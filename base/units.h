/* Quantities as people write and read them. Values are in base units; prefixes are decimal unless they
 * are spelled as binary (KiB). Rafter never calls setlocale, so the decimal mark is always a point. */
#pragma once

#include "base/error.h"
#include <stddef.h>
#include <stdint.h>

/* Returned by value, for use inside a printf: quantity(3.2e12, "B/s").text */
typedef struct {
    char text[48];
} Quantity;

/* Three or four digits and a prefix: "3208 GB/s", "66.1 TFLOP/s", "345 ns", "1.98 GHz". Bandwidth stays in
 * GB/s from 1 GB/s up, as datasheets give it. "ratio" gives "2.41x". NaN gives "-". */
Quantity quantity(double value, const char *unit);

/* A size with a binary prefix: "48 KiB", "1.5 MiB". */
Quantity quantity_bytes(double bytes);

const char *plural(size_t count); /* "s", unless it is 1 */

/* The factor that turns `spelling` ("GB/s", "ms", "TFLOPS", "MiB") into the base `unit` ("B/s", "s",
 * "FLOP/s", "B", "FLOP", "OP/s", "Hz"). False if it is not a spelling of that unit. */
bool unit_factor(const char *spelling, const char *unit, double *factor);

/* "102GB/s", "1.5 ms" or a bare number, as a finite value of `unit` above zero. */
bool quantity_parse(const char *string, const char *unit, double *value, Error *error);

/* A whole number in [low, high]: "4096", "2^28", "64Mi", "1e6". */
bool count_parse(const char *string, uint64_t low, uint64_t high, uint64_t *count, Error *error);
