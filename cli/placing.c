#include "cli/output.h"
#include "cli/terminal.h"
#include "import/open.h"
#include "judge/judge.h"
#include "record/record_io.h"

#define MOST_EXPLAINED 10 /* kernels whose findings are printed in full */

static Record *open_roofs(Arena *arena, const char *result, const char *label, Error *error) {
    Record *record = record_keep(arena, record_open(result, error));
    return record && placing_keep_roofs(record, label, error) ? record : NULL;
}

bool placing_begin(Placing *placing, Record *record, Args *args, Error *error) {
    *placing = (Placing){.record = record};
    if (args->project_to && !(placing->target = open_roofs(&args->arena, args->project_to, NULL, error)))
        return FAIL_WITHIN(error, "--project-to");
    return !args->output || (placing->folder = result_folder_prepare(args, args->output, record, error));
}

bool placing_open(Placing *placing, const char *result, Args *args, Error *error) {
    Record *record = open_roofs(&args->arena, result, args->label, error);
    return record && placing_begin(placing, record, args, error);
}

bool placing_finish(const Placing *placing, const Args *args, Error *error) {
    Record *record = placing->record;
    if (placing->target) {
        record_project(record, placing->target);
        SCOPED char *distrust = health_roof_warning(placing->target);
        if (distrust)
            record_warn(record, "--project-to %.200s: %s", args->project_to, distrust);
    }
    placing_derive(record);
    if (args->json) {
        output_print_all(&record, 1, false, args);
        output_print_problems(record);
    } else {
        output_print(record, (Detail){.findings = MOST_EXPLAINED});
    }
    return !placing->folder || output_save(placing->folder, record, args->force, error);
}
