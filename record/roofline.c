#include "record/roofline.h"
#include <math.h>
#include <string.h>

/* Where several probes set a roof, it is the fastest. A soak runs one of them, which need not be that one. */
static void offer(Roof *roof, const Record *record, const Measurement *probe) {
    double sustained = measurement_value(record_form_of(record, probe->id, FORM_SUSTAINED));
    bool fastest = !roof->source || probe->value > roof->value;
    if (!roof->source || isnan(roof->sustained) || (fastest && !isnan(sustained)))
        roof->sustained = sustained;
    if (fastest) {
        roof->source = probe;
        roof->value = probe->value;
        roof->constant = measurement_value(record_form_of(record, probe->id, FORM_CONSTANT));
    }
}

Roofline roofline_of(const Record *record) {
    Roof by_type[ROOFS_MAX] = {{0}};
    FOR_EACH (probe, record->measurements, record->measurement_count) {
        MeasurementType type = measurement_type(probe->id);
        if (type.sets_roof && probe->status == STATUS_OK && probe->value > 0)
            offer(&by_type[roof_type_index(type.roof)], record, probe);
    }
    Roofline roofline = {0};
    for (size_t i = 0; roof_type_at(i); i++) {
        by_type[i].type = roof_type_at(i);
        if (by_type[i].source)
            roofline.roofs[roofline.count++] = by_type[i];
    }
    return roofline;
}

const Roof *roofline_find(const Roofline *roofline, const char *name) {
    for (size_t i = 0; name && i < roofline->count; i++)
        if (strcmp(roofline->roofs[i].type->name, name) == 0)
            return &roofline->roofs[i];
    return NULL;
}

const Measurement *roofline_dram_for_mix(const Record *record, double read_share) {
    const Measurement *best = NULL;
    double best_score = -INFINITY;
    for (size_t i = 0; measurement_id_at(i); i++) {
        const char *id = measurement_id_at(i);
        double probe_share = measurement_type(id).read_share;
        if (isnan(probe_share))
            break; /* the DRAM probes come first */
        double value = record_value(record, id);
        double score = isnan(read_share) ? value : -fabs(read_share - probe_share);
        if (value > 0 && score > best_score) {
            best_score = score;
            best = record_measurement(record, id);
        }
    }
    return best;
}
