#include "cli/output.h"
#include "import/open.h"
#include "record/record_io.h"
#include "tests/support/support.h"
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static Record *some_roofs(void) {
    Error error;
    return record_from_typed_roofs("dram=10GB/s,fp32=20GFLOP/s", &error);
}

static void assert_readable(const char *path) {
    Error error;
    Record *record = record_open(path, &error);
    ck_assert_msg(record, "%s", error.message);
    record_free(record);
}

/* The path that ends "... saved as PATH instead". */
static void assert_rescued(Error *error) {
    char *path = strstr(error->message, "saved as "), *end = strstr(error->message, " instead");
    ck_assert_msg(path && end, "%s", error->message);
    *end = '\0';
    assert_readable(path + strlen("saved as "));
}

START_TEST(names_in_a_pattern_stay_inside_their_folder) {
    Error error;
    Record *record = record_new("Odd `GPU`");
    field_set(&record->host.name, "../up");
    char *folder = output_folder("runs/%h/%u/100%%", record, &error);
    ck_assert_str_eq(folder, "runs/_._up/_._up_Odd__GPU__0/100%");
    ck_assert_ptr_null(output_folder("runs/%j", record, &error));
    ck_assert_ptr_null(output_folder("runs/%", record, &error));
    free(folder);
    record_free(record);
}

static bool is_prepared(const char *folder, bool force, Error *error) {
    Args args = {.force = force};
    bool prepared = result_folder_prepare(&args, folder, record_keep(&args.arena, some_roofs()), error);
    arena_free(&args.arena);
    return prepared;
}

START_TEST(a_bad_folder_is_refused_before_any_work) {
    Error error;
    TestPath folder = temp_folder(), result = temp_file(&folder, RECORD_FILE_NAME, "earlier");
    ck_assert(!is_prepared(folder.text, false, &error));
    ck_assert_contains(error.message, "--force");
    ck_assert(is_prepared(folder.text, true, &error));
    ck_assert(!is_prepared(path_in(&result, "below").text, true, &error));
    ck_assert_contains(error.message, "Not a directory");
    TestPath other = temp_folder();
    temp_file(&other, "report.html", "the user's own");
    ck_assert(!is_prepared(other.text, false, &error));
}

START_TEST(of_runs_at_once_one_wins_and_none_is_lost) {
    TestPath folder = temp_folder();
    int winners = 0, status;
    for (int run = 0; run < 4; run++) {
        if (check_fork() != 0)
            continue;
        Error error;
        bool saved = output_save(folder.text, some_roofs(), false, &error);
        if (!saved)
            assert_rescued(&error);
        _exit(saved ? 10 : 11);
    }
    while (wait(&status) > 0) {
        ck_assert(WIFEXITED(status) && WEXITSTATUS(status) >= 10);
        winners += WEXITSTATUS(status) == 10;
    }
    ck_assert_int_eq(winners, 1);
    assert_readable(folder.text);
}

START_TEST(a_result_outlives_its_folder) {
    Error error;
    Record *record = some_roofs();
    TestPath parent = temp_folder();
    ck_assert(!output_save(path_in(&parent, "gone").text, record, false, &error));
    assert_rescued(&error);
    record_free(record);
}

START_TEST(without_gnuplot_the_figure_is_still_drawn) {
    Error error;
    Record *record = some_roofs();
    TestPath folder = temp_folder(), figure = temp_file(&folder, "roofline.svg", "earlier");
    setenv("PATH", folder.text, 1);
    ck_assert(output_save(folder.text, record, true, &error));
    assert_readable(folder.text);
    ScopedText drawn = {0};
    ck_assert(file_read(figure.text, 1 << 20, &drawn, &error) && strstr(drawn.data, "<svg"));
    ck_assert(path_exists(path_in(&folder, "report.html").text));
    record_free(record);
}

Suite *test_suite(void) {
    return SUITE_OF("output", names_in_a_pattern_stay_inside_their_folder,
                    a_bad_folder_is_refused_before_any_work, of_runs_at_once_one_wins_and_none_is_lost,
                    a_result_outlives_its_folder, without_gnuplot_the_figure_is_still_drawn);
}
