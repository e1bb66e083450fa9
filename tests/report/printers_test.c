/* The two printers, on reports made here. */
#include "report/report.h"
#include "tests/support/support.h"
#include <stdlib.h>
#include <string.h>

static Report *new_report(void) {
    Report *report = report_new("test");
    report->title = "Title";
    return report;
}

/* Both last as long as the report. */
static const char *as_text(Report *report, size_t columns) {
    Text text = {0};
    terminal_render(&text, report, (Screen){.columns = columns, .wraps = true});
    return report_take(report, &text);
}

static const char *as_page(Report *report) {
    Text text = {0};
    html_render(&text, report);
    return strstr(report_take(report, &text), "<body>");
}

START_TEST(what_is_empty_is_left_out) {
    Report *report = new_report();
    report_section(report, "first", "Hollow", EVERYWHERE);
    report_add(report, BLOCK_HEADING, "Hollow too");
    report_table(report);
    report_section(report, "second", "Rows", EVERYWHERE);
    Table *table = report_table(report);
    table_row(table, "Name", 0, "copy");
    table_cell(table, "Hollow", COLUMN_NUMBER, "-");
    table_number(table, "Change", 0, signed_percent(-0.1));
    ck_assert_str_eq(as_text(report, 80), "Title\n\nRows\nName  Change\ncopy  -10.0%\n");
    ck_assert_contains(as_page(report), "−10.0%");
    ck_assert_ptr_null(strstr(as_page(report), "Hollow"));
    report_free(report);
}
END_TEST

START_TEST(optional_columns_go_before_names_are_cut) {
    Report *report = new_report();
    Table *table = report_table(report);
    table_row(table, "Name", COLUMN_NAME, "a_name_of_twenty_four_ch");
    table_cell(table, "Extra", COLUMN_OPTIONAL, "12345");
    table_cell(table, "Need", 0, "1234");
    ck_assert_contains(as_text(report, 37), "a_name_of_twenty_four_ch  12345  1234\n");
    ck_assert_contains(as_text(report, 36), "a_name_of_twenty_four_ch  1234\n");
    ck_assert_contains(as_text(report, 26), "a_name_of_twe…our_ch  1234\n");
    report_free(report);
}
END_TEST

START_TEST(any_name_stays_text_in_a_row_that_fits) {
    Random random = {12};
    for (int trial = 0; trial < 200; trial++) {
        Report *report = new_report();
        Table *table = report_table(report);
        for (int row = 0; row < 4; row++) {
            const char *name = arena_keep(&report->arena, random_text(&random));
            table_row(table, "Name", COLUMN_NAME, report_format(report, "<x>%s%s", name, name));
            table_number(table, "Rate", COLUMN_OPTIONAL, quantity(1e12 * random_uniform(&random), "B/s"));
            table_number(table, "Share", 0, percent(random_uniform(&random)));
            table_cell(table, "Notes", COLUMN_NOTES, "some words that may not fit beside their row");
        }
        size_t columns = 40 + random_below(&random, 60);
        char **lines = arena_keep(&report->arena, list_split(as_text(report, columns), '\n', NULL));
        for (; *lines; lines++)
            ck_assert_msg(utf8_width(*lines) <= columns && !strchr(*lines, '\033'), "%s", *lines);
        ck_assert_ptr_null(strstr(as_page(report), "<x>"));
        report_free(report);
    }
}
END_TEST

START_TEST(the_verdict_opens_a_page_and_ends_the_text) {
    Report *report = new_report();
    report->verdict = (Fact){.value = "faulty", .detail = "1 check"};
    report_note(report, STYLE_PLAIN, "Why.");
    report_note(report, STYLE_PLAIN, "Legend.")->medium = ON_PAGE;
    ck_assert_str_eq(as_text(report, 80), "Title\n\nWhy.\n\nVerdict: faulty (1 check)\n");
    const char *page = as_page(report);
    ck_assert_contains(page, "faulty");
    ck_assert_contains(strstr(page, "faulty"), "Legend.");
    report_free(report);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("printers", what_is_empty_is_left_out, optional_columns_go_before_names_are_cut,
                    any_name_stays_text_in_a_row_that_fits, the_verdict_opens_a_page_and_ends_the_text);
}
