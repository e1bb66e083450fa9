#include "calib/placing.h"
#include "base/clock.h"
#include "base/memory.h"
#include "calib/diagnose/diagnose.h"
#include <stdlib.h>
#include <string.h>

/* Its point is about to go, so it takes that point's counts. */
static void keep_workload(const Record *record, Measurement *workload) {
    const Point *point = record->source ? NULL : record_point(record, workload->id);
    if (point) {
        workload->method.work = point->flops > 0 ? point->flops : point->bytes[LEVEL_DRAM];
        workload->method.dram_bytes = point->bytes[LEVEL_DRAM];
    }
}

bool placing_keep_roofs(Record *roofs, const char *label, Error *error) {
    Roofline roofline = roofline_of(roofs);
    if (!roofline.count)
        return FAIL(error, "the result holds no roof; measure some with rafter run, or type them like "
                           "dram=10GB/s,fp32=20GFLOP/s");
    SCOPED bool *refutes = allocate(roofs->measurement_count, sizeof *refutes);
    for (size_t i = 0; i < roofline.count; i++) {
        const Measurement *workload = roof_refuted_by(roofs, &roofline.roofs[i]);
        if (workload)
            refutes[workload - roofs->measurements] = true;
    }
    for (size_t i = roofs->measurement_count; i-- > 0;)
        if (refutes[i])
            keep_workload(roofs, &roofs->measurements[i]);
        else if (roofs->measurements[i].status != STATUS_OK ||
                 record_point(roofs, roofs->measurements[i].id) ||
                 measurement_type(roofs->measurements[i].id).group == GROUP_PROGRAM)
            record_remove_measurement(roofs, i);
    if (roofs->program)
        fields_free(&program_layout, roofs->program);
    free(roofs->program);
    roofs->program = NULL;
    record_clear_points(roofs);
    record_clear_warnings(roofs);
    fields_free(&time_shares_layout, &roofs->timeline);

    if (!roofs->source)
        roofs->source = allocate(1, sizeof *roofs->source);
    fields_free(&origin_layout, roofs->source);
    roofs->source->roofs_created = roofs->created;
    roofs->created = string_copy(clock_timestamp().text);
    free(roofs->label);
    roofs->label = label ? utf8_clean(label, strlen(label)) : NULL;
    roofs->complete = true;
    return true;
}

void placing_add_source(Record *record, const char *tool, const char *file) {
    *APPEND(record->source->files, record->source->file_count) =
        (SourceFile){.tool = string_copy(tool), .file = string_copy(file)};
}

void placing_derive(Record *record) {
    record_derive(record);
    if (record->source && !record->source->device) /* `rafter kernel` reads no file of counts */
        warn_of_misreads(record);
    size_t count = 0;
    FOR_EACH (point, record->points, record->point_count)
        FOR_EACH (finding, point->findings, point->finding_count)
            count += finding->kind == FINDING_CLOCK_MISMATCH;
    if (count)
        record_warn(record,
                    "%zu of %zu kernels ran at another clock than the roofs were measured at; "
                    "all roofs but DRAM's are rescaled for them",
                    count, record->point_count);
}
