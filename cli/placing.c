#include "base/memory.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "import/open.h"
#include "judge/judge.h"
#include "record/record_io.h"

#define MOST_EXPLAINED 10 /* kernels whose findings are printed in full */

/* Prepares the folder that -o names, if there is one, or saves the record in it. */
static bool with_folder(const Record *record, const Args *args, bool save, Error *error) {
    if (!args->output)
        return true;
    SCOPED char *folder = output_folder(args->output, record, error);
    return folder && (save ? output_save(folder, record, args->force, error)
                           : result_folder_prepare(folder, args->force, error));
}

/* Opens the board that --project-to names, if there is one, and projects `record` onto it, unless that is
 * NULL. */
static bool with_target(Record *record, const Args *args, Error *error) {
    if (!args->project_to)
        return true;
    Record *target = record_open(args->project_to, error);
    bool usable = target && placing_keep_roofs(target, NULL, error);
    if (usable && record) {
        record_project(record, target);
        SCOPED char *distrust = health_roof_warning(target);
        if (distrust)
            record_warn(record, "--project-to %.200s: %s", args->project_to, distrust);
    }
    record_free(target);
    return usable || FAIL_WITHIN(error, "--project-to");
}

bool placing_prepare_folder(const Record *record, const Args *args, Error *error) {
    return with_target(NULL, args, error) && with_folder(record, args, false, error);
}

Record *placing_begin(const char *result, const Args *args, Error *error) {
    Record *record = record_open(result, error);
    if (record &&
        !(placing_keep_roofs(record, args->label, error) && placing_prepare_folder(record, args, error))) {
        record_free(record);
        return NULL;
    }
    return record;
}

ExitStatus placing_finish(Record *record, const Args *args, Error *error) {
    bool projected = with_target(record, args, error);
    placing_derive(record);
    if (args->json) {
        output_print_all(&record, 1, false, args);
        output_print_problems(record);
    } else {
        output_print(record, (Detail){.findings = MOST_EXPLAINED});
    }
    return with_folder(record, args, true, error) && projected ? EXIT_FINE : EXIT_CANNOT;
}
