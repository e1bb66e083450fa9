#include "import/totals.h"
#include "base/memory.h"
#include <math.h>
#include <string.h>

/* 1 for the fields that are totals, 0 for the means. */
static const Totals is_total = {.evidence = {.needed_bytes = 1,
                                             .request_bytes = 1,
                                             .shared_bytes = 1,
                                             .spill_traffic_bytes = 1,
                                             .issue_slots = 1,
                                             .idle_slots = 1,
                                             .fp32_slots = 1,
                                             .fp64_slots = 1,
                                             .special_slots = 1,
                                             .multiply_slots = 1,
                                             .atomics = 1,
                                             .host_bytes = 1,
                                             .cached_bytes = 1,
                                             .least_dram_bytes = 1,
                                             .most_dram_bytes = 1,
                                             .flops_error = 1,
                                             .bytes_error = 1,
                                             .transfer_seconds = 1,
                                             .chained_seconds = 1,
                                             .calls = 1,
                                             .hidden_seconds = 1,
                                             .sync_seconds = 1,
                                             .optimizer_seconds = 1,
                                             .replayed_seconds = 1,
                                             .masked_seconds = 1,
                                             .channels_first_seconds = 1,
                                             .turning_seconds = 1,
                                             .idle_seconds = 1}};

Totals totals_unknown(void) {
    Totals totals = {.launches = 1, .seconds = NAN};
    for (size_t i = 0; i < EVIDENCE_FIELDS; i++)
        totals.evidence_fields[i] = NAN;
    for (size_t i = 0; i < TOTALS_COUNTS; i++)
        totals.counts[i] = NAN;
    return totals;
}

double *totals_flops(Totals *totals, const char *roof) {
    return &totals->flops[roof_type_index(roof_type_find(roof))];
}

void totals_set_flops(Totals *totals, const RoofType *roof, double flops) {
    for (size_t i = 0; i < ROOFS_MAX; i++)
        totals->flops[i] = isnan(flops) ? NAN : 0;
    totals->flops[roof_type_index(roof)] = flops;
}

size_t totals_known_counts(const Totals *totals) {
    size_t known = 0;
    for (size_t i = 0; i < TOTALS_COUNTS; i++)
        known += isnan(totals->counts[i]) ? 0 : 1;
    return known;
}

void totals_scale(Totals *totals, double factor) {
    for (size_t i = 0; i < EVIDENCE_FIELDS; i++)
        totals->evidence_fields[i] *= is_total.evidence_fields[i] > 0 ? factor : 1;
    for (size_t i = 0; i < TOTALS_COUNTS; i++)
        totals->counts[i] *= factor;
    totals->seconds *= factor;
    totals->launches *= factor;
}

static void merge_flags(Totals *totals, const Totals *other) {
    totals->estimated |= other->estimated;
    totals->uncounted_flops |= other->uncounted_flops;
    totals->per_second |= other->per_second;
    if (!totals->from_parts)
        totals->from_parts = other->from_parts;
}

static CountedBy both(CountedBy one, CountedBy other) {
    return one == other ? one : COUNTED_BY_MIXED;
}

void totals_add(Totals *restrict sum, const Totals *restrict more) {
    double weight = more->seconds / (sum->seconds + more->seconds);
    if (isnan(weight))
        weight = more->launches / (sum->launches + more->launches);
    double *own = sum->evidence_fields;
    const double *other = more->evidence_fields;
    for (size_t i = 0; i < EVIDENCE_FIELDS; i++)
        if (is_total.evidence_fields[i] > 0)
            own[i] += other[i];
        else if (!isnan(other[i]))
            own[i] = isnan(own[i]) ? other[i] : own[i] + weight * (other[i] - own[i]);
    for (size_t i = 0; i < TOTALS_COUNTS; i++)
        sum->counts[i] += more->counts[i];
    sum->seconds += more->seconds;
    sum->launches += more->launches;
    sum->flops_by = both(sum->flops_by, more->flops_by);
    sum->bytes_by = both(sum->bytes_by, more->bytes_by);
    if (more->counted > sum->counted) /* a bound or a declaration in a sum makes it one too */
        sum->counted = more->counted;
    merge_flags(sum, more);
}

static void fill_in(double *values, const double *others, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (isnan(values[i]))
            values[i] = others[i];
}

bool totals_have_flops(const Totals *totals) {
    for (size_t i = 0; i < ROOFS_MAX; i++)
        if (!isnan(totals->flops[i]))
            return true;
    return false;
}

static void fill_in_origins(Totals *totals, const Totals *pass) {
    bool has_flops = false, gains_flops = false;
    for (size_t i = 0; i < ROOFS_MAX; i++) {
        has_flops |= totals->flops[i] > 0;
        gains_flops |= isnan(totals->flops[i]) && pass->flops[i] > 0;
    }
    if (gains_flops || !totals_have_flops(totals))
        totals->flops_by = has_flops ? both(totals->flops_by, pass->flops_by) : pass->flops_by;
    if (isnan(totals->bytes[LEVEL_DRAM]) && !isnan(pass->bytes[LEVEL_DRAM])) {
        totals->bytes_by = pass->bytes_by;
        totals->counted = pass->counted;
    }
}

void totals_fill_in(Totals *totals, const Totals *pass) {
    fill_in_origins(totals, pass);
    Totals scaled = *pass;
    totals_scale(&scaled, totals->launches / pass->launches);
    fill_in(totals->evidence_fields, scaled.evidence_fields, EVIDENCE_FIELDS);
    fill_in(totals->counts, scaled.counts, TOTALS_COUNTS);
    fill_in(&totals->seconds, &scaled.seconds, 1);
    merge_flags(totals, pass);
}

const char *totals_count_parts(Totals *totals) {
    if (!totals->from_parts)
        return NULL;
    Totals given = *totals;
    const char *warning = totals->from_parts(totals);
    bool has_counted = false, keeps_given = false;
    for (size_t i = 0; i < ROOFS_MAX; i++) {
        bool counted = !isnan(totals->flops[i]) && totals->flops[i] != given.flops[i];
        has_counted |= counted && totals->flops[i] > 0;
        keeps_given |= !counted && given.flops[i] > 0;
    }
    if (!keeps_given)
        totals->flops_by = has_counted || !totals_have_flops(&given) ? COUNTED_BY_COUNTERS : given.flops_by;
    else if (has_counted)
        totals->flops_by = both(given.flops_by, COUNTED_BY_COUNTERS);
    if (!isnan(totals->bytes[LEVEL_DRAM]) && totals->bytes[LEVEL_DRAM] != given.bytes[LEVEL_DRAM]) {
        totals->bytes_by = COUNTED_BY_COUNTERS;
        totals->counted = COUNTED_MEASURED;
    }
    fill_in(totals->counts, given.counts, TOTALS_COUNTS);
    return warning;
}

/* A point has the FLOPs of every precision, and the roof of the one with the most. It is known to have none
 * only if both fp32 and fp64 were counted. */
static void set_flops(Totals *totals, Point *point) {
    json_auto_t *mix = json_object();
    double sum = 0, most = 0;
    const char *largest = NULL;
    for (size_t i = 0; roof_type_at(i); i++) {
        double flops = totals->flops[i];
        if (!(flops > 0))
            continue;
        json_put_number(mix, roof_type_at(i)->name, flops);
        sum += flops;
        largest = flops > most ? roof_type_at(i)->name : largest;
        most = fmax(most, flops);
    }
    if (json_object_size(mix) > 1)
        point->flops_by_precision = json_incref(mix);
    if (totals->uncounted_flops || !isfinite(sum))
        return;
    point->flops = sum > 0 ? sum : *totals_flops(totals, "fp32") + *totals_flops(totals, "fp64");
    point->precision = string_copy(largest);
}

static void forget_impossible(double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] < 0 || isinf(values[i]))
            values[i] = NAN;
}

/* That of its FLOPs, since `counted` tells of the bytes; but a bound or a mix in the bytes is named first. */
static CountedBy origin_of(const Totals *totals, const Point *point) {
    CountedBy flops = isnan(point->flops) ? COUNTED_BY_UNKNOWN : totals->flops_by;
    CountedBy bytes = isnan(point->bytes[LEVEL_DRAM]) ? COUNTED_BY_UNKNOWN : totals->bytes_by;
    return !flops || bytes == COUNTED_BY_BUFFERS || bytes == COUNTED_BY_MIXED ? bytes : flops;
}

void totals_to_point(Totals *totals, Point *point) {
    forget_impossible(totals->evidence_fields, EVIDENCE_FIELDS);
    forget_impossible(totals->counts, TOTALS_COUNTS);
    point->evidence = totals->evidence;
    point->launches = totals->per_second || isinf(totals->launches) ? NAN : round(totals->launches);
    point->seconds = totals->seconds > 0 && isfinite(totals->seconds) ? totals->seconds : NAN;
    point->per_second = totals->per_second;
    memcpy(point->bytes, totals->bytes, sizeof point->bytes);
    if (point->evidence.cached_bytes > 0 && isnan(point->bytes[LEVEL_L2]))
        point->bytes[LEVEL_L2] = point_touched_bytes(point);
    set_flops(totals, point);
    point->counted = totals->estimated ? COUNTED_ESTIMATED : totals->counted;
    point->counted_by = origin_of(totals, point);
}
