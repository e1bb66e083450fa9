#include "bench/probes/probes.h"
#include <math.h>
#include <string.h>

static const struct {
    const char *setting;
    size_t bits;
    int exponent_bits, fraction_bits;
} layouts[] = {
    [FORMAT_FP64] = {"KIND=FP64", 64, 11, 52}, [FORMAT_FP32] = {"KIND=FP32", 32, 8, 23},
    [FORMAT_FP16] = {"KIND=FP16", 16, 5, 10},  [FORMAT_BF16] = {"KIND=BF16", 16, 8, 7},
    [FORMAT_INT32] = {"KIND=INT32", 32, 0, 0}, [FORMAT_INT8] = {"KIND=INT8", 8, 0, 0},
    [FORMAT_TF32] = {"KIND=TF32", 32, 8, 10},  [FORMAT_FP8] = {"KIND=FP8", 8, 4, 3},
    [FORMAT_FP4] = {"KIND=FP4", 4, 2, 1},
};

Format format_of(const Benchmark *benchmark) {
    for (size_t format = 0; format < COUNT_OF(layouts); format++)
        if (settings_have(benchmark->settings, layouts[format].setting))
            return (Format)format;
    return FORMAT_FP32;
}

size_t format_bits(Format format) {
    return layouts[format].bits;
}

double format_round(Format format, double value) {
    int dropped = 52 - layouts[format].fraction_bits;
    if (dropped == 0)
        return value;
    uint64_t bits, unit = UINT64_C(1) << dropped;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits + unit / 2 - 1 + (bits >> dropped & 1)) & ~(unit - 1);
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t narrow_bits(int exponent_bits, int fraction_bits, double value) {
    int bias = (1 << (exponent_bits - 1)) - 1;
    int exponent = value == 0 || ilogb(value) < 1 - bias ? 1 - bias : ilogb(value);
    /* The leading 1 of a normal number carries into the exponent's field. */
    uint32_t significand = (uint32_t)ldexp(fabs(value), fraction_bits - exponent);
    uint32_t magnitude = ((uint32_t)(exponent + bias - 1) << fraction_bits) + significand;
    return (signbit(value) ? 1U : 0U) << (exponent_bits + fraction_bits) | magnitude;
}

void format_store(Format format, double value, void *array, size_t index) {
    unsigned char *to = (unsigned char *)array + index * format_bits(format) / 8;
    union {
        double fp64;
        float fp32;
        uint32_t word;
        uint16_t half;
        uint8_t byte;
    } stored = {.fp64 = value};
    int exponent_bits = layouts[format].exponent_bits, fraction_bits = layouts[format].fraction_bits;
    if (format == FORMAT_FP32 || format == FORMAT_TF32)
        stored.fp32 = (float)value;
    else if (format == FORMAT_FP16 || format == FORMAT_BF16)
        stored.half = (uint16_t)narrow_bits(exponent_bits, fraction_bits, value);
    else if (format == FORMAT_FP8)
        stored.byte = (uint8_t)narrow_bits(exponent_bits, fraction_bits, value);
    else if (format == FORMAT_FP4)
        stored.byte = (uint8_t)(*to | narrow_bits(exponent_bits, fraction_bits, value) << index % 2 * 4);
    else if (format == FORMAT_INT32)
        stored.word = (uint32_t)value;
    else if (format == FORMAT_INT8)
        stored.byte = (uint8_t)(int)value;
    memcpy(to, &stored, (format_bits(format) + 7) / 8);
}

double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}
