#include "base/stats.h"
#include "bench/user/cases.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define CHANGE_ERROR_MAX 0.25 /* of an update as a whole, unless the tolerance is more */
enum { SCALE_SAMPLES = 4099, SPARE_ROUNDINGS = 8, UNCOUNTED_FLOPS = 32 /* assumed, for each element */ };

typedef struct {
    const char *name;
    double tolerance; /* room for a sum of a million terms in another order, or a few roundings in 16 bits */
    double rounding;  /* the relative error of one */
} Accuracy;

/* The coarser of the buffer's type and the arithmetic's. */
static Accuracy accuracy_of(const ElementType *type, const char *precision) {
    static const Accuracy coarsest_first[] = {
        {"fp4", 0.25, 0x1p-2},   {"fp8", 0.125, 0x1p-4},  {"bf16", 4e-2, 0x1p-8},  {"fp16", 1e-2, 0x1p-11},
        {"tf32", 1e-2, 0x1p-11}, {"fp32", 1e-4, 0x1p-24}, {"fp64", 1e-10, 0x1p-53}};
    for (size_t i = 0; type->precision && i < COUNT_OF(coarsest_first); i++)
        if (strstr(type->precision, coarsest_first[i].name) ||
            (precision && strstr(precision, coarsest_first[i].name)))
            return coarsest_first[i];
    return (Accuracy){0};
}

/* A sum that happens to cancel has the error of its neighbours, so errors are measured against at least the
 * usual magnitude of the values, less `base` unless that is NULL. A median, so that a few huge values do not
 * excuse the rest. */
static double usual_magnitude(const BufferValues *values, const unsigned char *base) {
    const ElementType *type = values->argument->type;
    double magnitudes[SCALE_SAMPLES];
    size_t found = 0;
    uint64_t count = values->argument->count, stride = (count / SCALE_SAMPLES) | 1;
    for (uint64_t i = 0; i < count && found < SCALE_SAMPLES; i += stride) {
        double magnitude =
            fabs(element_load(type, values->after, i) - (base ? element_load(type, base, i) : 0));
        if (isfinite(magnitude) && magnitude > 0)
            magnitudes[found++] = magnitude;
    }
    return found ? stats_median(magnitudes, found) : 0;
}

typedef struct {
    Accuracy accuracy;
    double usual_value;
    bool is_update;             /* of real numbers in an `inout` buffer; the rest is for those */
    double usual_change, steps; /* that may each have rounded an element */
} Allowance;

static Allowance allowance_for(const BufferValues *own, const BufferValues *other, double tolerance) {
    const Argument *argument = own->argument;
    Allowance allowed = {accuracy_of(argument->type, own->by->precision), usual_magnitude(other, NULL),
                         argument->read && argument->type->precision, usual_magnitude(other, other->before),
                         0};
    /* Normalized channels are rounded from real numbers, so they may differ by one step. */
    if (!isnan(tolerance) || argument->image.normalized)
        allowed.accuracy.tolerance = isnan(tolerance) ? 1.001 / fmax(allowed.usual_value, 1) : tolerance;
    double count = (double)argument->count,
           flops = isnan(own->by->flops) ? UNCOUNTED_FLOPS * count : own->by->flops;
    allowed.steps = fmax(flops, case_threads(own->by)) / count;
    return allowed;
}

/* The tolerance of an update is a share of its change. Its result is rounded at its whole size, though, in
 * each of the two kernels. */
static double allowed_error(const Allowance *allowed, double before, double wanted) {
    double size = fmax(fabs(wanted), allowed->usual_value), tolerance = allowed->accuracy.tolerance;
    double of_update = tolerance * fmax(fabs(wanted - before), allowed->usual_change) +
                       2 * (SPARE_ROUNDINGS + allowed->steps) * allowed->accuracy.rounding * size;
    return allowed->is_update ? fmin(tolerance * size, of_update) : tolerance * size;
}

typedef struct {
    Elements wrong;
    Elements skipped;           /* written by the other side alone */
    uint64_t wrong_and_skipped; /* of `wrong` */
    uint64_t wrong_and_extra;   /* of `wrong`: written by this side alone */
    bool is_added_to;
    /* Sums of squares, in usual values, over the elements that either updated. */
    double errors, changes, sizes;
} Differences;

static void add_update(Differences *found, const Allowance *allowed, double before, double got,
                       double wanted) {
    double unit = allowed->usual_value > 0 ? allowed->usual_value : 1;
    double error = (got - wanted) / unit, change = (wanted - before) / unit, size = wanted / unit;
    if (!isfinite(error + change) || (error == 0 && change == 0))
        return;
    found->errors += error * error;
    found->changes += change * change;
    found->sizes += size * size;
}

static Differences compare_values(const BufferValues *own, const BufferValues *other,
                                  const Allowance *allowed) {
    const ElementType *type = own->argument->type;
    Differences found = {0};
    bool identical = memcmp(own->after, other->after, argument_bytes(own->argument)) == 0;
    /* Integers that stay zero are often flags, which a kernel may set only where they hold. */
    bool must_write_zeros = own->marked && other->marked && type->precision;
    if (identical &&
        (!must_write_zeros || memcmp(own->marked, other->marked, argument_bytes(own->argument)) == 0))
        return found;
    for (uint64_t i = 0; i < own->argument->count; i++) {
        double got = element_load(type, own->after, i), wanted = element_load(type, other->after, i);
        double before = allowed->is_update ? element_load(type, own->before, i) : 0;
        bool close = allowed->accuracy.tolerance > 0
                         ? isfinite(wanted) && fabs(got - wanted) <= allowed_error(allowed, before, wanted)
                         : type->precision && got == wanted;
        bool right = close || (isnan(got) && isnan(wanted)) ||
                     memcmp(own->after + i * type->bytes, other->after + i * type->bytes, type->bytes) == 0;
        if (allowed->is_update)
            add_update(&found, allowed, before, got, wanted);
        if (right && !must_write_zeros)
            continue;
        bool unwritten = is_unwritten(own, i), other_unwritten = other->by && is_unwritten(other, i);
        if (must_write_zeros && unwritten && !other_unwritten)
            count_element(&found.skipped, i);
        found.is_added_to = found.is_added_to || is_added_to(own, i);
        if (right)
            continue;
        count_element(&found.wrong, i);
        found.wrong_and_skipped += unwritten;
        found.wrong_and_extra += other_unwritten;
    }
    return found;
}

/* An update may be smaller than the rounding that each element is allowed at worst. Over the whole buffer,
 * roundings add up like a random walk, and a wrong update stands out. */
static OutputVerdict judge_update(const Argument *argument, const Differences *found,
                                  const Allowance *allowed, const char *name) {
    double error = sqrt(found->errors), change = sqrt(found->changes);
    if (error <= fmax(CHANGE_ERROR_MAX, allowed->accuracy.tolerance) * change)
        return (OutputVerdict){.state = OUTPUT_SAME};
    if (error <= fmax(2, sqrt(allowed->steps)) * allowed->accuracy.rounding * sqrt(found->sizes))
        return output_verdict(OUTPUT_UNCHECKED,
                              "the change to argument %zu is too small to tell from rounding",
                              argument->parameter + 1);
    return output_verdict(OUTPUT_DIFFERS,
                          "its change to argument %zu is off by %.0f%% of the change that %s makes",
                          argument->parameter + 1, 100 * error / change, name);
}

OutputVerdict find_difference(const BufferValues *own, const BufferValues *other, const Expected *expected) {
    const Argument *argument = own->argument;
    OutputVerdict verdict;
    if (other->by && is_all_unwritten(other) && !is_unchanged(own, 0, argument->count) &&
        find_gaps(other).has_gaps) {
        verdict = output_verdict(OUTPUT_UNCHECKED, "%s leaves all of argument %zu as it was", expected->name,
                                 argument->parameter + 1);
        verdict.writes_more = true;
        return verdict;
    }
    Allowance allowed = allowance_for(own, other, expected->tolerance);
    Differences found = compare_values(own, other, &allowed);
    bool only_skips = found.wrong.count == found.wrong_and_skipped;
    if (only_skips && (found.wrong.count || (found.skipped.count && !found.is_added_to))) {
        Elements missed = found.wrong.count ? found.wrong : found.skipped;
        return output_verdict(
            OUTPUT_UNWRITTEN,
            "it leaves %" PRIu64 " of the %" PRIu64 " elements of argument %zu unwritten, first at "
            "[%" PRIu64 "], unlike %s",
            missed.count, argument->count, argument->parameter + 1, missed.first, expected->name);
    }
    if (!found.wrong.count)
        return judge_update(argument, &found, &allowed, expected->name);
    int digits = argument->type->precision && argument->type->bytes < 8 ? 7 : 17;
    double got = element_load(argument->type, own->after, found.wrong.first);
    double wanted = element_load(argument->type, other->after, found.wrong.first);
    bool writes_more = found.wrong_and_extra == found.wrong.count;
    verdict =
        output_verdict(OUTPUT_DIFFERS,
                       "argument %zu differs in %" PRIu64 " of %" PRIu64 " elements, first at [%" PRIu64
                       "]: %.*g, where %s has %.*g%s",
                       argument->parameter + 1, found.wrong.count, argument->count, found.wrong.first, digits,
                       got, expected->name, digits, wanted, writes_more ? " and writes none of them" : "");
    verdict.writes_more = writes_more || (isfinite(got) && !isfinite(wanted));
    return verdict;
}
