#include "judge/statistics/statistics.h"
#include "tests/support/support.h"
#include <math.h>

START_TEST(student_matches_closed_forms) {
    for (int step = -12; step <= 40; step++) {
        const double t = step / 4.0;
        ck_assert_double_eq_tol(student_tail(t, 1), 0.5 - atan(t) / M_PI, 1e-10);
        ck_assert_double_eq_tol(student_tail(t, 2), 0.5 - t / (2 * sqrt(2 + t * t)), 1e-10);
    }
}
END_TEST

START_TEST(critical_values_match_the_tables) {
    ck_assert_double_eq_tol(student_critical(0.05, 8), 1.860, 1e-3);
    ck_assert_double_eq_tol(student_critical(0.005, 4), 4.604, 1e-3);
    ck_assert_double_eq_tol(student_critical(0.025, 1e4), 1.960, 1e-3);
    for (int step = -1; step < 20; step++)
        ck_assert_double_eq_tol(bound_errors(pow(1.37, step)), student_critical(0.05, pow(1.37, step)), 1e-3);
    ck_assert_double_eq_tol(student_critical(0.005, INFINITY), 2.576, 1e-3);
}
END_TEST

START_TEST(one_stray_in_five_is_set_aside) {
    ck_assert_uint_eq(estimate_of_rounds((double[]){100, 100.1, 80, 99.9, 100}, 5).strays, 1);
    ck_assert_uint_eq(estimate_of_rounds((double[]){100, 100.1, 80, 81, 100}, 5).strays, 0);
    ck_assert_uint_eq(estimate_of_rounds((double[]){1980, 1980, 1983, 1980, 1980}, 5).strays, 0);
    ck_assert_uint_eq(estimate_of_rounds((double[]){100, 100.1, 80}, 3).strays, 0);
}
END_TEST

static Contrast contrast_of(Random *random, double change, double noise) {
    double before[5];
    double after[5];
    for (size_t i = 0; i < 5; i++) {
        before[i] = exp(noise * random_normal(random));
        after[i] = (1 + change) * exp(noise * random_normal(random));
    }
    return (Contrast){estimate_of_rounds(before, 5), estimate_of_rounds(after, 5), false, 0.02,
                      .row_count = 55};
}

START_TEST(equal_rounds_still_give_a_verdict) {
    Random random = {1};
    const Contrast same = contrast_of(&random, 0, 0);
    const Contrast slower = contrast_of(&random, -0.03, 0);
    ck_assert_int_eq(test_contrast(&same).verdict, VERDICT_UNCHANGED);
    ck_assert_int_eq(test_contrast(&slower).verdict, VERDICT_REGRESSED);
}
END_TEST

START_TEST(verdicts_agree_with_their_numbers) {
    Random random = {7};
    for (int trial = 0; trial < 3000; trial++) {
        const Contrast contrast =
            contrast_of(&random, 0.05 * random_normal(&random), 0.02 * random_uniform(&random));
        const ContrastResult result = test_contrast(&contrast);
        const double change = contrast.after.value / contrast.before.value - 1;
        ck_assert(result.change_low <= change && change <= result.change_high);
        ck_assert(result.verdict != VERDICT_UNCHANGED || result.change_low > -0.02);
        ck_assert(result.verdict != VERDICT_REGRESSED || (change < -0.02 && result.change_high < 0));
        ck_assert(result.verdict != VERDICT_IMPROVED || (change > 0.02 && result.change_low > 0));
    }
}
END_TEST

START_TEST(more_rows_ask_for_more_proof) {
    Contrast contrast = {estimate_of_rounds((double[]){99, 99.5, 100, 100.5, 101}, 5),
                         estimate_of_rounds((double[]){96.5, 97, 97.5, 98, 98.5}, 5), false, 0.02,
                         .row_count = 1};
    ck_assert_int_eq(test_contrast(&contrast).verdict, VERDICT_REGRESSED);
    contrast.row_count = 55;
    ck_assert_int_eq(test_contrast(&contrast).verdict, VERDICT_INCONCLUSIVE);
    ck_assert_uint_eq(rounds_to_settle(&contrast), 10);
}
END_TEST

START_TEST(outliers_do_not_move_the_centre) {
    const Peers few = healthy_peers_of((double[]){0.001, 0, NAN, -0.001, -0.5, 0.002}, 6, 0.02);
    ck_assert_uint_eq(few.count, 5);
    ck_assert_double_eq(few.centre, 0);
    ck_assert_double_lt(few.scatter, 0.002);
    ck_assert_double_eq_tol(healthy_peers_of((double[]){0.001, -0.3, -0.001, -0.31}, 4, 0.02).centre, 0,
                            1e-9);
    ck_assert_double_nan(healthy_peers_of((double[]){NAN}, 1, 0.02).centre);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("verdict statistics", student_matches_closed_forms, critical_values_match_the_tables,
                    one_stray_in_five_is_set_aside, equal_rounds_still_give_a_verdict,
                    verdicts_agree_with_their_numbers, more_rows_ask_for_more_proof,
                    outliers_do_not_move_the_centre);
}
