#include "plot/figure/figure.h"

#include "base/units.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The first row that fits the unit, and that the axis's top reaches. */
static const struct {
    const char *unit, *prefix;
    double from, factor;
} prefixes[] = {
    {"FLOP/s", "T", 5e12, 1e12}, {"FLOP/s", "G", 2e9, 1e9}, {"FLOP/s", "M", 0, 1e6},
    {"OP/s", "T", 5e12, 1e12},   {"OP/s", "G", 0, 1e9},     {"B/s", "G", 1e9, 1e9},
    {"B/s", "M", 0, 1e6},        {"Hz", "M", 0, 1e6},       {"s", "", 0.5, 1},
    {"s", "m", 2e-3, 1e-3},      {"s", "µ", 5e-6, 1e-6},    {"s", "n", 0, 1e-9},
};

Span span_empty(void) {
    return (Span){INFINITY, -INFINITY};
}

void span_add(Span *span, double value) {
    span->low = fmin(span->low, value);
    span->high = fmax(span->high, value);
}

bool span_is_empty(Span span) {
    return span.low > span.high;
}

static Axis axis_start(double low, double high, const char *unit, bool logarithmic) {
    Axis axis = {.low = low, .high = high, .logarithmic = logarithmic, .factor = 1};
    const char *prefix = "";
    FOR_EACH (each, prefixes, COUNT_OF(prefixes)) {
        if (strcmp(each->unit, unit) == 0 && high >= each->from) {
            prefix = each->prefix;
            axis.factor = each->factor;
            break;
        }
    }
    (void)snprintf(axis.unit, sizeof axis.unit, "%s%s", prefix, unit);
    return axis;
}

/* NULL if the value is off the axis. */
static Tick *add_tick(Axis *axis, double value) {
    double fraction = axis_fraction(axis, value);
    if (fraction < -1e-9 || fraction > 1 + 1e-9 || axis->tick_count == TICKS_MAX)
        return NULL;
    Tick *tick = &axis->ticks[axis->tick_count++];
    tick->value = value;
    return tick;
}

static void write_number(Tick *tick, const Axis *axis) {
    double shown = tick->value / axis->factor;
    bool plain = shown == 0 || (shown > 0.00099 && shown < 99999);
    if (plain) {
        (void)snprintf(tick->text, sizeof tick->text, "%g", shown);
        return;
    }
    int exponent = (int)floor(log10(shown) + 1e-9);
    (void)snprintf(tick->text, sizeof tick->text, "%.2ge%d", shown / pow(10, exponent), exponent);
}

Axis axis_decades(double low, double high, const char *unit, double max_labels) {
    Axis axis = axis_start(low, high, unit, true);
    axis.decades = true;
    double decades = log10(high / low);
    int every = (int)ceil(decades / max_labels);
    bool one_two_five = decades < 3 && decades * 3 <= max_labels;
    for (int power = (int)floor(log10(low)); power <= (int)ceil(log10(high)); power++) {
        for (int digit = 1; digit <= (every > 1 || decades > 9 ? 1 : 9); digit++) {
            Tick *tick = add_tick(&axis, digit * pow(10, power));
            bool written = digit == 1
                               ? power % every == 0
                               : one_two_five && (digit == 2 || digit == 5 || (digit == 3 && decades < 1.5));
            if (tick && written)
                write_number(tick, &axis);
        }
    }
    return axis;
}

Axis axis_doublings(double low, double high, const char *unit, double max_labels) {
    bool bytes = strcmp(unit, "B") == 0;
    Axis axis = axis_start(low, high, bytes ? "" : unit, true);
    int every = (int)ceil(log2(high / low) / max_labels);
    for (int power = (int)floor(log2(low)); power <= (int)ceil(log2(high)); power++) {
        Tick *tick = add_tick(&axis, ldexp(1, power));
        if (!tick || power % every != 0)
            continue;
        if (bytes && power >= 0 && power < 50)
            (void)snprintf(tick->text, sizeof tick->text, "%.20s", quantity_bytes(tick->value).text);
        else if (power < 0 && power > -10 && axis.factor == 1)
            (void)snprintf(tick->text, sizeof tick->text, "1/%d", 1 << -power);
        else
            write_number(tick, &axis);
    }
    return axis;
}

Axis axis_linear(double low, double high, const char *unit, double max_labels) {
    Axis axis = axis_start(low, high, unit, false);
    double least_step = (high - low) / max_labels;
    double decade = pow(10, floor(log10(least_step)));
    double ratio = least_step / decade;
    double step = decade * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
    double first = ceil(low / step) + 0.0; /* never minus zero */
    for (Tick *tick; (tick = add_tick(&axis, (first + (double)axis.tick_count) * step));)
        write_number(tick, &axis);
    return axis;
}

Axis axis_blank(void) {
    return axis_start(0, 1, "", false);
}

bool axis_can_hold(double value) {
    return value >= 1e-12 && value <= 1e24;
}

double axis_fraction(const Axis *axis, double value) {
    if (axis->logarithmic)
        return log(value / axis->low) / log(axis->high / axis->low);
    return (value - axis->low) / (axis->high - axis->low);
}

double axis_value(const Axis *axis, double fraction) {
    if (axis->logarithmic)
        return axis->low * pow(axis->high / axis->low, fraction);
    return axis->low + fraction * (axis->high - axis->low);
}
