#include "cli/output.h"
#include "base/escape.h"
#include "cli/measuring.h"
#include "cli/terminal.h"
#include "record/record_io.h"
#include "report/verdicts.h"
#include <unistd.h>

static const struct {
    const char *name, *command;
    bool (*write)(const Plot *plot, const char *path, Error *error);
} drawings[] = {{"roofline.svg", "plot", plot_write_unchecked},
                {"report.html", "report", results_write_page}};

char *result_folder_prepare(Args *args, const char *pattern, const Record *record, Error *error) {
    char *folder = arena_keep(&args->arena, output_folder(pattern, record, error));
    bool is_free = folder && output_may_write(folder, RECORD_FILE_NAME, args->force, error);
    for (size_t i = 0; is_free && i < COUNT_OF(drawings); i++)
        is_free = output_may_write(folder, drawings[i].name, args->force, error);
    if (is_free && !folder_prepare(folder, error))
        return FAIL_NULL(error, "%s; choose another with -o", error->message);
    return is_free ? folder : NULL;
}

static bool draw(size_t index, const char *folder, const Record *record) {
    SCOPED char *path = path_in_folder(folder, drawings[index].name);
    Error error;
    if (drawings[index].write(&(Plot){.records = &record, .record_count = 1}, path, &error))
        return true;
    unlink(path); /* an earlier run's drawing would pass for this one's */
    ScopedText words = {0};
    escape_shell(&words, folder);
    text_add(&words, " -o ");
    escape_shell(&words, path);
    print_warning("%s was not drawn: %s. To draw it later: rafter %s %s", drawings[index].name, error.message,
                  drawings[index].command, words.data);
    return false;
}

/* With `may_keep_earlier`, a record that was cut short leaves an earlier one alone. */
static bool save(const char *folder, const Record *record, bool force, bool may_keep_earlier, Error *error) {
    if ((may_keep_earlier && output_keeps_earlier(folder, record, error)) ||
        !output_write_record(folder, record, force, error))
        return false;
    SCOPED char *result = path_in_folder(folder, RECORD_FILE_NAME);
    ScopedText drawn = {0};
    for (size_t i = 0; i < COUNT_OF(drawings); i++)
        if (draw(i, folder, record))
            text_printf(&drawn, ", %s", drawings[i].name);
    print_note("Wrote %s%s", result, text_string(&drawn));
    return true;
}

/* A record may also be incomplete because its roofs are, and that is no reason to keep the earlier one. */
bool output_save(const char *folder, const Record *record, bool force, Error *error) {
    return save(folder, record, force, supervision_was_interrupted(), error);
}

bool output_finish(const RunOutput *output, const Record *record, Error *error) {
    return save(output->folder, record, output->force || output->owns_result, !output->owns_result, error) &&
           (record->complete || FAIL(error, "interrupted; what was finished is saved in %s", output->folder));
}

void output_print(const Record *record, Detail detail) {
    print_report(report_of_results(&(Plot){.records = &record, .record_count = 1}, detail));
}

void output_print_all(Record *const *records, size_t count, bool is_node, const Args *args) {
    if (args->json) {
        json_auto_t *documents = json_array();
        for (size_t i = 0; i < count; i++)
            json_array_append_new(documents, record_to_json(records[i]));
        print_json(is_node ? documents : json_array_get(documents, 0));
        return;
    }
    for (size_t i = 0; i < count; i++)
        output_print(records[i], (Detail){.ceilings = true, .findings = args->findings ? SIZE_MAX : 0});
    Report *report = report_new(NULL);
    add_node_health(report, (const Record *const *)records, count);
    if (report->block_count)
        print_line(STYLE_PLAIN, "%s", "");
    print_report(report);
}

void output_print_problems(const Record *record) {
    FOR_EACH (measurement, record->measurements, record->measurement_count)
        if (measurement->status == STATUS_FAILED)
            print_note("%s failed: %.1000s", measurement->id, measurement->reason ? measurement->reason : "");
    print_warnings(report_of_results(&(Plot){.records = &record, .record_count = 1}, (Detail){0}));
}
