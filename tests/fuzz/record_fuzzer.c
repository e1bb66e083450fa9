/* Any bytes give a record or an error, and a record that was read is written, read and written again
 * unchanged. docs/contributing.md says how to run it. */
#include "calib/diagnose/diagnose.h"
#include "import/open.h"
#include "judge/judge.h"
#include "record/record_io.h"
#include "report/result.h"
#include "report/verdicts.h"
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Text written(const Record *record) {
    Text text = {0};
    json_t *document = record_to_json(record);
    json_render(&text, document);
    json_decref(document);
    return text;
}

static void exercise(Record *record) {
    record_derive(record);
    Error error;
    Text first = written(record), exports = {0};
    Record *again = record_parse(first.data, first.length, &error);
    if (!again)
        abort();
    record_derive(again);
    Text second = written(again);
    if (strcmp(first.data, second.data) != 0)
        abort();
    free(health_roof_warning(record));
    records_to_csv(&exports, (const Record *[]){record}, 1);
    Judgement *judgement = judge_record_health(record);
    health_to_prometheus(&exports, judgement);
    judgement_free(judgement);
    text_free(&exports);
    text_free(&second);
    text_free(&first);
    record_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error = {0};
    Text text = {0};
    text_add_bytes(&text, data, size);
    Record *record = record_parse(text.data, text.length, &error);
    if (!record && !error.message[0])
        abort();
    if (!record)
        record = record_from_typed_roofs(text.data, &error);
    if (record)
        exercise(record);
    record_free(record);
    text_free(&text);
    return 0;
}
