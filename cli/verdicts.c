#include "cli/verdicts.h"
#include "cli/terminal.h"
#include "import/open.h"
#include "record/record_io.h"
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

/* With `--junit base.json new.json`, a forgotten file name would cost the user a result. */
static bool holds_a_result(const char *path) {
    Error ignored;
    Record *record = path_exists(path) ? record_read(path, &ignored) : NULL;
    const bool holds = record != NULL;
    record_free(record);
    return holds;
}

bool output_file_prepare(const char *path, const char *option, Error *error) {
    if (!path)
        return true;
    if (!*path || path_is_folder(path) || path[strlen(path) - 1] == '/')
        return FAIL(error, "--%s needs the name of a file, and '%s' is not one", option, path);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return true;
    if (holds_a_result(path))
        return FAIL(error, "--%s would overwrite the result %s; name another file", option, path);
    SCOPED char *copy = string_copy(path);
    return folder_prepare(dirname(copy), error) || FAIL_WITHIN(error, "--%s", option);
}

void judging_free(Judging *judging) {
    judgement_free(judging->judgement);
    arena_free(&judging->results.arena);
    arena_free(&judging->base.arena);
}

bool judging_begin(Judging *judging, Args *args, Error *error) {
    judging->criteria =
        (Criteria){.only = args->request.only, .limits = &args->request.limits, .gpus = args->gpus};
    for (size_t i = 0; args->thresholds && args->thresholds[i]; i++)
        if (!criteria_add_threshold(&judging->criteria, &args->arena, args->thresholds[i], error))
            return FAIL_WITHIN(error, "--threshold");
    return output_file_prepare(args->junit, "junit", error) && output_file_prepare(args->html, "html", error);
}

bool judging_load(const Judging *judging, Results *results, const char *argument, Error *error) {
    return results_load(results, argument, &(Loading){.open = record_open, .criteria = &judging->criteria},
                        error);
}

bool judgement_write_page(const Judgement *judgement, bool all_rows, const char *path, Error *error) {
    Report *report = report_of_judgement(judgement, all_rows);
    const bool written = html_write(report, path, error);
    report_free(report);
    return written;
}

ExitStatus deliver(const Args *args, const Judgement *judgement, Error *error) {
    if (!judgement)
        return EXIT_CANNOT;
    if (args->json) {
        json_auto_t *document = judgement_to_json(judgement);
        print_json(document);
        print_warnings(report_of_judgement(judgement, args->all_rows));
    } else if (args->prometheus) {
        Text text = {0};
        health_to_prometheus(&text, judgement);
        print_text(&text);
    } else {
        print_report(report_of_judgement(judgement, args->all_rows));
    }
    SCOPED char *xml = args->junit ? judgement_to_junit(judgement) : NULL;
    if ((xml && !file_write(args->junit, xml, strlen(xml), FILE_REPLACE, error)) ||
        (args->html && !judgement_write_page(judgement, args->all_rows, args->html, error)))
        return EXIT_CANNOT;
    if (judgement->verdict == VERDICT_REGRESSED)
        return EXIT_FINDING;
    return verdict_passes(judgement->verdict) ? EXIT_FINE : EXIT_INCONCLUSIVE;
}
