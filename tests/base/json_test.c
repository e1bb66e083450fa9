#include "base/json.h"
#include "base/threads.h"
#include "tests/support/support.h"

enum { DOCUMENTS = 40 };

/* The later documents have a string and an array that are larger than any block of the arena. */
static void read_and_copy(void *results, size_t index) {
    const size_t size = index * 2000;
    ScopedText text = {0};
    text_printf(&text, "{\"a\": 1, \"a\": \"%*s\", \"b\": [0.5", (int)size, "");
    for (size_t i = 0; i < size; i++)
        text_printf(&text, ", %zu", i);
    text_add(&text, "]}");
    Arena arena = {0};
    json_auto_t *copy = json_deep_copy(json_read(&arena, &text, 0, NULL));
    arena_free(&arena);
    json_auto_t *expected = json_loadb(text.data, text.length, 0, NULL);
    ((int *)results)[index] += json_equal(copy, expected);
}

START_TEST(copies_outlast_the_arena_on_any_thread) {
    int results[DOCUMENTS] = {0};
    json_object_seed(0);
    threads_run(DOCUMENTS, read_and_copy, results);
    for (size_t i = 0; i < DOCUMENTS; i++)
        ck_assert_int_eq(results[i], 1);
}
END_TEST

START_TEST(an_error_keeps_its_place) {
    ScopedText text = {0};
    ScopedArena arena = {0};
    json_error_t fault;
    text_add(&text, "{\"a\": [1, \"b\"],\n \"c\": x}");
    ck_assert_ptr_null(json_read(&arena, &text, 0, &fault));
    ck_assert_int_eq(fault.line, 2);
    ck_assert_int_eq(fault.column, 7);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("json", copies_outlast_the_arena_on_any_thread, an_error_keeps_its_place);
}
