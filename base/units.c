#include "base/units.h"
#include "base/text.h"
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Three digits, or the whole number where that has more. An exact value, as one typed, gets no padding. */
static Quantity compose(double number, const char *space, const char *prefix, const char *unit) {
    Quantity result;
    char digits[24];
    double size = fabs(number);
    snprintf(digits, sizeof digits, "%.3g", number);
    bool exact = fabs(strtod(digits, NULL) - number) <= 1e-12 * size;
    if (size >= 99.95 && size < 1e9)
        snprintf(digits, sizeof digits, "%.0f", number);
    else if (!exact)
        snprintf(digits, sizeof digits, "%#.3g", number);
    snprintf(result.text, sizeof result.text, "%s%s%s%.16s", digits, space, prefix, unit);
    return result;
}

Quantity quantity(double value, const char *unit) {
    static const char *const prefixes[] = {"p", "n", "µ", "m", "", "k", "M", "G", "T"};
    if (!isfinite(value))
        return (Quantity){"-"};
    if (strings_equal(unit, "ratio"))
        return compose(value, "", "", "x");
    /* The range of prefixes that the field uses for a unit, as powers of 1000. */
    bool stays_small = strings_equal(unit, "s") || strings_equal(unit, "FLOP/B") ||
                       strings_equal(unit, "W") || !*unit || strings_equal(unit, "cycles") ||
                       string_ends_with(unit, "/clock");
    int highest = stays_small ? 0 : strings_equal(unit, "B/s") ? 3 : 4;
    int power = 0, lowest = strings_equal(unit, "s") || unit[0] == 'J' ? -4 : 0;
    for (; fabs(value) >= 999.5 && power < highest; power++)
        value /= 1000;
    for (; value != 0 && fabs(value) < 0.9995 && power > lowest; power--)
        value *= 1000;
    return compose(value, *unit ? " " : "", prefixes[power + 4], unit);
}

Quantity quantity_bytes(double bytes) {
    static const char *const prefixes[] = {"", "Ki", "Mi", "Gi", "Ti"};
    if (!isfinite(bytes))
        return (Quantity){"-"};
    size_t power = 0;
    for (; fabs(bytes) >= 1023.5 && power + 1 < COUNT_OF(prefixes); power++)
        bytes /= 1024;
    return compose(bytes, " ", prefixes[power], "B");
}

const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

typedef struct {
    const char *spelling;
    double factor;
} Prefix;

/* No unit takes both kinds, so letter case need not tell milli from mega. */
static const Prefix small_prefixes[] = {{"", 1},        {"m", 1e-3},  {"milli", 1e-3}, {"u", 1e-6},
                                        {"µ", 1e-6},    {"μ", 1e-6},  {"micro", 1e-6}, {"n", 1e-9},
                                        {"nano", 1e-9}, {"p", 1e-12}, {NULL, 0}};
static const Prefix large_prefixes[] = {{"", 1},        {"k", 1e3},     {"kilo", 1e3},  {"M", 1e6},
                                        {"mega", 1e6},  {"G", 1e9},     {"giga", 1e9},  {"T", 1e12},
                                        {"tera", 1e12}, {"P", 1e15},    {"Ki", 0x1p10}, {"Mi", 0x1p20},
                                        {"Gi", 0x1p30}, {"Ti", 0x1p40}, {NULL, 0}};

static const struct {
    const char *unit, *spellings;
} unit_spellings[] = {
    {"s", "s|sec|secs|second|seconds"},
    {"B", "B|byte|bytes"},
    {"B/s", "B/s|B/sec|B/second|Bps|byte/s|byte/sec|byte/second|bytes/s|bytes/sec|bytes/second"},
    {"FLOP", "FLOP|FLOPs"},
    {"FLOP/s", "FLOP/s|FLOP/sec|FLOP/second|FLOPs|FLOPs/s|FLOPs/sec|FLOPs/second"},
    {"OP/s", "OP/s|OP/sec|OP/second|OPs|OPs/s|OPs/sec|OPs/second"},
    {"Hz", "Hz"},
    {"ratio", "x"},
};

static bool spells(const char *word, const char *unit) {
    for (size_t i = 0; i < COUNT_OF(unit_spellings); i++)
        if (strings_equal(unit_spellings[i].unit, unit))
            return is_one_of(word, unit_spellings[i].spellings);
    return *unit && strcasecmp(word, unit) == 0;
}

/* "Gb/s" is bits to a network engineer and bytes to a hasty typist: eight times apart, so it is neither. */
static bool may_mean_bits(const char *spelling, size_t prefix_length) {
    const char *rest = spelling + prefix_length;
    return prefix_length && isupper((unsigned char)*spelling) && rest[0] == 'b' && rest[1] != 'y';
}

bool unit_factor(const char *spelling, const char *unit, double *factor) {
    char word[32];
    size_t length = 0;
    for (; *spelling; spelling++) {
        if (length + 1 == sizeof word)
            return false;
        if (!isspace((unsigned char)*spelling))
            word[length++] = *spelling;
    }
    word[length] = '\0';
    for (const Prefix *prefix = strings_equal(unit, "s") ? small_prefixes : large_prefixes; prefix->spelling;
         prefix++) {
        size_t skip = strlen(prefix->spelling);
        if (strncasecmp(word, prefix->spelling, skip) == 0 && spells(word + skip, unit) &&
            !may_mean_bits(word, skip)) {
            *factor = prefix->factor;
            return true;
        }
    }
    return false;
}

/* A decimal number: strtod alone would also take "inf" and hexadecimal. `rest` is what follows it. */
static double leading_number(const char *string, const char **rest) {
    char *end;
    double number = strtod(string, &end);
    *rest = end + strspn(end, " \t");
    return end > string && (size_t)(end - string) <= strspn(string, " \t+-.0123456789eE") ? number : NAN;
}

bool quantity_parse(const char *string, const char *unit, double *value, Error *error) {
    const char *rest;
    double number = leading_number(string, &rest), factor = 1;
    if (isnan(number) || (*rest && !unit_factor(rest, unit, &factor)))
        return FAIL(error, "'%s' is not a quantity in %s; write it like 1.5%s%s", string, unit,
                    strings_equal(unit, "s") ? "" : "G", unit);
    if (!(number * factor > 0) || isinf(number * factor))
        return FAIL(error, "'%s' must be a finite number above zero", string);
    *value = number * factor;
    return true;
}

static long double count_value(const char *string) {
    const char *rest;
    if (isnan(leading_number(string, &rest)))
        return NAN;
    long double number = strtold(string, NULL); /* a double would round a count above 2^53 */
    if (*rest == '^') {
        double exponent = leading_number(rest + 1, &rest);
        return *rest ? NAN : powl(number, exponent);
    }
    for (const Prefix *prefix = large_prefixes; prefix->spelling; prefix++)
        if (strcasecmp(rest, prefix->spelling) == 0)
            return number * prefix->factor;
    return NAN;
}

bool count_parse(const char *string, uint64_t low, uint64_t high, uint64_t *count, Error *error) {
    long double number = count_value(string), whole = roundl(number);
    if (isnan(number) || fabsl(number - whole) > 1e-6L)
        return FAIL(error, "'%s' is not a whole number; write it like 4096, 2^12 or 4Ki", string);
    if (whole < 0 || whole >= 0x1p64L || (uint64_t)whole < low || (uint64_t)whole > high)
        return FAIL(error, "'%s' is out of range; give a number from %" PRIu64 " to %" PRIu64, string, low,
                    high);
    *count = (uint64_t)whole;
    return true;
}
