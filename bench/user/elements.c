#include "bench/probes/probes.h"
#include "bench/user/cases.h"
#include <float.h>
#include <math.h>

static const ElementType types[] = {
    {"double", ELEMENT_FLOAT, 8, "fp64"},  {"float", ELEMENT_FLOAT, 4, "fp32"},
    {"half", ELEMENT_FLOAT, 2, "fp16"},    {"bf16", ELEMENT_BFLOAT, 2, "bf16"},
    {"long", ELEMENT_SIGNED, 8, NULL},     {"ulong", ELEMENT_UNSIGNED, 8, NULL},
    {"int", ELEMENT_SIGNED, 4, NULL},      {"uint", ELEMENT_UNSIGNED, 4, NULL},
    {"short", ELEMENT_SIGNED, 2, NULL},    {"ushort", ELEMENT_UNSIGNED, 2, NULL},
    {"char", ELEMENT_SIGNED, 1, NULL},     {"uchar", ELEMENT_UNSIGNED, 1, NULL},
    {"size_t", ELEMENT_UNSIGNED, 8, NULL}, {"unsigned", ELEMENT_UNSIGNED, 4, NULL},
};

const ElementType *element_type(const char *name, size_t length, Error *error) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strncmp(types[i].name, name, length) == 0 && !types[i].name[length])
            return &types[i];
    return FAIL_NULL(
        error,
        "unknown type '%.*s'; there are double, float, half, bf16, long, int, short, char, and ulong, "
        "uint, ushort, uchar",
        (int)length, name);
}

/* Every host and device that Rafter runs on is little-endian. */
static void store_bits(const ElementType *type, uint64_t bits, void *to) {
    memcpy(to, &bits, type->bytes);
}

/* Towards zero, and to zero below the normal range. */
static uint32_t half_bits(uint32_t word) {
    uint32_t sign = word >> 16 & 0x8000, magnitude = word & 0x7fffffff, bias = (127U - 15) << 23;
    if (magnitude >= 0x7f800000)
        return sign | (magnitude > 0x7f800000 ? 0x7e00 : 0x7c00);
    return magnitude < bias + (1U << 23) ? sign : sign | (magnitude - bias) >> 13;
}

static void store_real(const ElementType *type, double value, void *to) {
    uint32_t word = bits_of_float((float)value);
    if (type->bytes == sizeof value)
        memcpy(to, &value, sizeof value);
    else if (type->bytes == sizeof word)
        store_bits(type, word, to);
    else
        store_bits(type, type->kind == ELEMENT_BFLOAT ? word >> 16 : half_bits(word), to);
}

bool element_store(const ElementType *type, double value, void *to, Error *error) {
    if (type->precision) {
        double most = type->bytes == 8                                  ? DBL_MAX
                      : type->bytes == 2 && type->kind == ELEMENT_FLOAT ? 65504
                                                                        : FLT_MAX;
        if (isfinite(value) && fabs(value) > most)
            return FAIL(error, "%g does not fit in the type %s", value, type->name);
        store_real(type, value, to);
        return true;
    }
    bool is_signed = type->kind == ELEMENT_SIGNED;
    double end = ldexp(1, 8 * (int)type->bytes - is_signed);
    if (value != floor(value))
        return FAIL(error, "%g is not a whole number; round it with ceil() or floor()", value);
    if (value >= end || value < (is_signed ? -end : 0))
        return FAIL(error, "%.17g does not fit in the type %s", value, type->name);
    store_bits(type, is_signed ? (uint64_t)(int64_t)value : (uint64_t)value, to);
    return true;
}

double element_load(const ElementType *type, const void *array, uint64_t index) {
    const unsigned char *element = (const unsigned char *)array + index * type->bytes;
    union {
        uint64_t bits;
        float f32;
        double f64;
    } value = {0};
    if (type->bytes == 4) /* a copy of a constant size is far quicker */
        memcpy(&value, element, 4);
    else
        memcpy(&value, element, type->bytes);
    uint64_t sign = UINT64_C(1) << (8 * type->bytes - 1);
    switch (type->kind) {
    case ELEMENT_SIGNED:
        return (double)(int64_t)((value.bits ^ sign) - sign);
    case ELEMENT_UNSIGNED:
        return (double)value.bits;
    case ELEMENT_BFLOAT:
        return float_of_bits((uint32_t)value.bits << 16);
    default:
        return type->bytes == 8 ? value.f64 : type->bytes == 4 ? value.f32 : half_value((uint16_t)value.bits);
    }
}

void elements_random(const ElementType *type, uint32_t seed, uint64_t below, uint64_t first, size_t count,
                     void *to) {
    for (size_t i = 0; i < count; i++) {
        unsigned char *element = (unsigned char *)to + i * type->bytes;
        uint64_t bits = (uint64_t)random_hash(~seed, first + i) << 32 | random_hash(seed, first + i);
        /* A double's low bits are random too: a chip draws less power on zeros. */
        double fine = type->bytes == 8 ? (double)(bits >> 32) * 0x1p-56 : 0;
        if (type->precision)
            store_real(type, random_float(seed, first + i) * (1 + fine), element);
        else
            store_bits(type, below ? bits % below : bits, element);
    }
}
