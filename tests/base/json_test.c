#include "base/json.h"
#include "tests/support/support.h"
#include <string.h>

static void assert_as_jansson(const Text *text) {
    json_error_t own_fault, fault;
    json_auto_t *own = json_parse(text, &own_fault);
    json_auto_t *expected = json_loadb(text_string(text), text->length, 0, &fault);
    if (expected ? !json_equal(own, expected) : own || own_fault.position != fault.position)
        ck_abort_msg("'%s' is read otherwise", text_string(text));
}

START_TEST(any_two_changes_are_read_as_jansson_reads_them) {
    static const char whole[] =
        "{\"a\": [0, 12.5, -3e2, true, null, {}],\n \"b\\n\": \"\\u00e9\", \"a\": []}\n";
    static const char *const documents[] = {whole, "{\"k\": [10, 0.25, \"x\\\"\", [-1]], \"\": {\"n\": 1e9}}",
                                            "[123456789012345678, 9223372036854775807]"};
    static const char bytes[] = "{}[]\",:\\ \t0.9e-"; /* and NUL */
    ScopedText text = {0};
    for (size_t document = 0; document < COUNT_OF(documents); document++) {
        const size_t changes = strlen(documents[document]) * sizeof bytes;
        for (size_t first = 0; first < changes; first++) {
            for (size_t second = first; second < changes; second++) {
                text_set(&text, documents[document]);
                text.data[first / sizeof bytes] = bytes[first % sizeof bytes];
                text.data[second / sizeof bytes] = bytes[second % sizeof bytes];
                assert_as_jansson(&text);
            }
        }
    }
}
END_TEST

START_TEST(so_are_deep_long_and_empty_documents) {
    ScopedText text = {0};
    assert_as_jansson(&text);
    text_set(&text, "7");
    assert_as_jansson(&text);
    text_clear(&text);
    text_printf(&text, "{\"%0100d\": 99999999999999999999}", 1);
    assert_as_jansson(&text);
    for (int depth = 10; depth < 10000; depth *= 3) {
        text_clear(&text);
        for (int i = 0; i < 2 * depth; i++)
            text_add(&text, i < depth ? "[" : "]");
        assert_as_jansson(&text);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("json", any_two_changes_are_read_as_jansson_reads_them,
                    so_are_deep_long_and_empty_documents);
}
