#include "base/memory.h"
#include "calib/diagnose/rules.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_NAMED = 3 };

#define LEAST_LINE 0.15   /* of a cost, for a line to be named */
#define LEAST_SAVING 0.08 /* of the point's time */

static double exposed(const Case *c, double saving_seconds) {
    const double most = fmax(c->seconds - c->evidence->hidden_seconds, 0);
    return c->evidence->hidden_seconds > 0 && saving_seconds > most ? most : saving_seconds;
}

void add_finding(Case *c, FindingKind kind, double saving_seconds, const char *advice, const char *evidence,
                 ...) {
    if (kind != FINDING_LAUNCH_BOUND && kind != FINDING_TRANSFER_BOUND) /* which lie between kernels */
        saving_seconds = exposed(c, saving_seconds);
    *APPEND(c->findings, c->finding_count) = (Finding){.kind = kind,
                                                       .code = string_copy(finding_code(kind)),
                                                       .evidence = FORMATTED(evidence),
                                                       .advice = string_copy(advice),
                                                       .saving_seconds = saving_seconds};
}

double line_field(const Evidence *line, const void *offset) {
    return *(const double *)((const char *)line + *(const size_t *)offset);
}

void name_lines(Case *c, FindingKind kind, LineCost *cost, const void *context) {
    Finding *finding = c->finding_count ? &c->findings[c->finding_count - 1] : NULL;
    const Point *point = c->point;
    SCOPED double *costs = allocate(point->line_count, sizeof *costs);
    double total = 0;
    for (size_t i = 0; i < point->line_count; i++)
        total += costs[i] = point->lines[i].file ? fmax(cost(&point->lines[i].evidence, context), 0) : 0;
    if (!finding || finding->kind != kind || !(total > 0))
        return;
    Text text = {0};
    text_add(&text, finding->evidence);
    for (int named = 0; named < LINES_NAMED; named++) {
        size_t most = 0;
        for (size_t i = 0; i < point->line_count; i++)
            most = costs[i] > costs[most] ? i : most;
        if (named && costs[most] < LEAST_LINE * total)
            break;
        const char *file = point->lines[most].file, *slash = strrchr(file ? file : "", '/');
        text_printf(&text, "%s %s:%.0f (%.0f%%)", named ? "," : " See", slash ? slash + 1 : file,
                    point->lines[most].line, 100 * costs[most] / total);
        costs[most] = 0;
    }
    text_add(&text, ".");
    free(finding->evidence);
    finding->evidence = text_take(&text);
}

double saving_if_kept(const Case *c, double kept, double floor_seconds) {
    return isnan(kept) ? NAN : c->seconds - fmax(c->seconds * kept, floor_seconds);
}

bool worth_fixing(const Case *c, double saving_seconds) {
    return isfinite(saving_seconds) && exposed(c, saving_seconds) > LEAST_SAVING * c->seconds;
}

bool under_roof(const Case *c, RoofKind kind) {
    return c->roof && c->roof->type->kind == kind;
}

bool under_tensor_roof(const Case *c) {
    return c->roof && c->roof->type->flags & ROOF_TENSOR;
}

double roof_rate(const Case *c, const char *name) {
    return roof_value_for(roofline_find(c->roofline, name), c->point);
}

Case case_of(const Record *record, const Roofline *roofline, const Point *point) {
    const Measurement *dram = roofline_dram_for_mix(record, point->evidence.read_share);
    Case c = {.record = record,
              .roofline = roofline,
              .point = point,
              .evidence = &point->evidence,
              .roof = roofline_find(roofline, point->roof),
              .on_cpu = record->device.type == DEVICE_CPU && !point->other_chip,
              .seconds = point->seconds > 0 ? point->seconds : NAN,
              .bound_seconds = NAN};
    c.missing = c.roof ? NULL : missing_roof(roofline, point);
    c.compute_seconds = point->flops / roof_value_for(compute_roof(roofline, point), point);
    c.dram_seconds = point->bytes[LEVEL_DRAM] / (dram ? dram->value : NAN);
    c.dram_probe = dram ? dram->id : NULL;
    c.least_seconds = c.roof ? fmax(point->attainment * c.seconds, c.dram_seconds) : NAN;
    c.reached = c.least_seconds / c.seconds;
    return c;
}

static const CurveSeries *nearest_series(const Curve *curve, double chains) {
    const CurveSeries *nearest = NULL;
    double least_distance = INFINITY;
    FOR_EACH (series, curve->series, curve->series_count) {
        double distance = fabs(log(series->chains / chains));
        if (!nearest || distance < least_distance) {
            nearest = series;
            least_distance = distance;
        }
    }
    return nearest;
}

/* Between samples the rate follows a power law, as these curves do; past the ends it stays level. */
static double rate_at(const CurveSeries *series, double x) {
    const CurveSample *below = NULL, *above = NULL;
    FOR_EACH (sample, series->samples, series->sample_count) {
        if (!(sample->x > 0 && sample->y > 0))
            continue;
        if (sample->x <= x && (!below || sample->x > below->x))
            below = sample;
        if (sample->x > x && (!above || sample->x < above->x))
            above = sample;
    }
    if (below && above)
        return below->y * pow(above->y / below->y, log(x / below->x) / log(above->x / below->x));
    if (below)
        return below->y;
    return above ? above->y : NAN;
}

double curve_share(const Record *record, const char *name, double chains, double x) {
    const Curve *curve = record_curve(record, name);
    const CurveSeries *series = curve ? nearest_series(curve, chains) : NULL;
    if (!series)
        return NAN;
    double best = NAN;
    FOR_EACH (each, curve->series, curve->series_count)
        FOR_EACH (sample, each->samples, each->sample_count)
            best = fmax(best, sample->y);
    return rate_at(series, x) / best;
}
