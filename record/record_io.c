#include "record/record_io.h"
#include "base/embedded.h"
#include "base/memory.h"
#include "record/roofline.h"
#include <math.h>
#include <string.h>

#define BOARDS_FOLDER "results/boards/"

json_t *record_to_json(const Record *record) {
    json_t *document = json_pack("{s:s, s:i}", "format", RECORD_FORMAT, "version", RECORD_VERSION);
    json_t *ceilings = json_object();
    Roofline roofline = roofline_of(record);
    FOR_EACH (roof, roofline.roofs, roofline.count)
        json_put_number(ceilings, roof->type->name, roof->value);
    json_object_set_new(document, "ceilings", ceilings);
    json_auto_t *fields = fields_to_json(&record_layout, record);
    json_object_update_missing(document, fields);
    return document;
}

static bool check_heading(const json_t *document, Error *error) {
    if (!strings_equal(json_get_string(document, "format"), RECORD_FORMAT))
        return FAIL(error, "not a Rafter result: it lacks \"format\": \"" RECORD_FORMAT "\"");
    double version = json_get_number(document, "version");
    if (!(version >= 1) || version != floor(version))
        return FAIL(error, "its \"version\" must be a whole number from 1 up");
    if (version > RECORD_VERSION)
        return FAIL(error, "it is of version %g, and this Rafter reads up to version %d; use a newer Rafter",
                    version, RECORD_VERSION);
    if (!json_get_string(json_object_get(document, "device"), "name"))
        return FAIL(error, "it needs a \"device\" with a \"name\"");
    return true;
}

static bool check_ids(const Record *record, Error *error) {
    for (size_t i = 0; i < record->measurement_count; i++)
        if (record_measurement(record, record->measurements[i].id) != &record->measurements[i])
            return FAIL(error, "measurements[%zu]: %s is there twice", i, record->measurements[i].id);
    return true;
}

Record *record_from_json(const json_t *document, Error *error) {
    if (!check_heading(document, error))
        return NULL;
    Record *record = allocate(1, sizeof *record);
    fields_init(&record_layout, record);
    if (fields_from_json(&record_layout, record, document, error) && check_ids(record, error))
        return record;
    record_free(record);
    return NULL;
}

static const json_t *parse_document(Arena *arena, const Text *text, Error *error) {
    const char *start = text_string(text) + strspn(text_string(text), " \t\r\n");
    if (start == text_string(text) + text->length)
        return FAIL_NULL(error, "the file is empty; measure again with 'rafter run'");
    if (*start != '{')
        return FAIL_NULL(error, "not a Rafter result: give the result.json that 'rafter run' writes");
    json_error_t fault;
    const json_t *document = json_read(arena, text, 0, &fault);
    /* Other programs write a large rate as an integer of any length. */
    if (!document && json_error_code(&fault) == json_error_numeric_overflow)
        document = json_read(arena, text, JSON_DECODE_INT_AS_REAL, &fault);
    if (document)
        return document;
    bool at_end =
        (size_t)fault.position >= text->length && json_error_code(&fault) != json_error_end_of_input_expected;
    if (at_end || json_error_code(&fault) == json_error_premature_end_of_input)
        return FAIL_NULL(error, "the file is cut short at line %d; copy it again, or measure again",
                         fault.line);
    return FAIL_NULL(error, "not valid JSON at line %d, column %d: %s", fault.line, fault.column, fault.text);
}

Record *record_parse(const char *bytes, size_t length, Error *error) {
    ScopedText text = {0};
    text_add_decoded(&text, bytes, length);
    ScopedArena arena = {0};
    const json_t *document = parse_document(&arena, &text, error);
    return document ? record_from_json(document, error) : NULL;
}

Record *record_read(const char *path, Error *error) {
    ScopedText contents = {0};
    if (!file_read(path, RECORD_BYTES_MAX, &contents, error))
        return NULL;
    Record *record = record_parse(text_string(&contents), contents.length, error);
    if (!record)
        error_prefix(error, "%s", path);
    return record;
}

bool record_write(const Record *record, const char *path, FileWriteMode mode, Error *error) {
    json_auto_t *document = record_to_json(record);
    ScopedText text = {0};
    json_render(&text, document);
    return file_write(path, text.data, text.length, mode, error);
}

const char *stored_board_text(const char *name) {
    SCOPED char *path = string_format(BOARDS_FOLDER "%s/" RECORD_FILE_NAME, name);
    return embedded_text(path);
}

void record_list_boards(Text *names, const char *between) {
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (!string_starts_with(file->path, BOARDS_FOLDER))
            continue;
        const char *name = file->path + strlen(BOARDS_FOLDER);
        list_printf(names, between, "%.*s", (int)strcspn(name, "/"), name);
    }
}
