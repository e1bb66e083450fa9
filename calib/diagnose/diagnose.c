#include "calib/diagnose/diagnose.h"
#include "calib/diagnose/rules.h"
#include <math.h>
#include <string.h>

#define LIST_RULE(name) name,
static void (*const waste_rules[])(Case *) = {WASTE_RULES(LIST_RULE)};

/* The finding that saves most, or else the cause of it that does, and so on. */
static size_t next_finding(const Finding *findings, size_t count, const Finding *effect) {
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if ((!effect || finding_causes(findings[i].kind, effect->kind)) &&
            (best == count || findings[i].saving_seconds > findings[best].saving_seconds))
            best = i;
    return best == count ? (size_t)(effect - findings) : next_finding(findings, count, &findings[best]);
}

static void sort_findings(Finding *findings, size_t count) {
    for (; count > 1; findings++, count--) {
        size_t next = next_finding(findings, count, NULL);
        Finding moved = findings[next];
        memmove(findings + 1, findings, next * sizeof *findings);
        findings[0] = moved;
    }
}

static void examine(Case *c) {
    find_above_roof(c);
    size_t above = c->finding_count;
    for (size_t i = 0; i < COUNT_OF(waste_rules); i++)
        waste_rules[i](c);
    if (c->finding_count > above)
        sort_findings(c->findings + above, c->finding_count - above);
    if (!above)
        find_near_roof(c);
    find_cpu_limits(c);
    if (!c->finding_count || c->missing)
        find_unexplained(c);
    fit_advice_to_library(c);
    find_slow_precision(c);
    find_unfused_optimizer(c);
}

static void diagnose(const Record *record, const Roofline *roofline, Point *point) {
    Point nameless = *point;
    nameless.name = nameless.series = NULL;
    Case c = case_of(record, roofline, &nameless);
    if (point_is_uncertain(point)) {
        find_uncertain_counts(&c);
        point->least_seconds = NAN;
    } else {
        examine(&c);
        point->least_seconds = fmax(point->least_seconds, c.bound_seconds);
    }
    find_transfer_bound(&c);
    find_unfused(&c);
    find_clock_mismatch(&c);
    point->findings = c.findings;
    point->finding_count = c.finding_count;
}

void record_derive(Record *record) {
    Roofline roofline = roofline_of(record);
    FOR_EACH (point, record->points, record->point_count) {
        fields_forget_derived(&point_layout, point);
        place_point(&roofline, point);
        diagnose(record, &roofline, point);
    }
    fields_forget_derived(&record_layout, record);
    if (record->source)
        summarize(record);
}
