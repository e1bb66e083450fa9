#include "judge/criteria.h"
#include "tests/support/support.h"

START_TEST(thresholds_go_by_class) {
    const struct {
        const char *id;
        double share;
    } cases[] = {{"dram.read", 0.02},          {"latency.dram", 0.02},         {"matmul.vendor", 0.02},
                 {"tensor.bf16", 0.08},        {"tensor.fp8.sustained", 0.08}, {"matmul.tensor", 0.08},
                 {"driver.copy.mapped", 0.75}, {"link.overlap", 0.25},         {"matmul.vendor_tensor", 0.08},
                 {"latency.launch", 0.25}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_double_eq(criteria_threshold(&(Criteria){0}, cases[i].id, false), cases[i].share);
}
END_TEST

START_TEST(later_overrides_win) {
    Criteria criteria = {0};
    ScopedArena arena = {0};
    Error error;
    ck_assert(criteria_add_threshold(&criteria, &arena, "5, tensor.*=10%", &error));
    ck_assert(criteria_add_threshold(&criteria, &arena, "tensor.fp8=0.5%", &error));
    ck_assert_double_eq(criteria_threshold(&criteria, "link.h2d", false), 0.05);
    ck_assert_double_eq(criteria_threshold(&criteria, "tensor.bf16", false), 0.10);
    ck_assert_double_eq(criteria_threshold(&criteria, "tensor.fp8", false), 0.005);
}
END_TEST

START_TEST(doubtful_thresholds_are_refused) {
    const char *const doubtful[] = {"",     "abc",  "0",       "-3%", "100%", "nan",
                                    "0.05", "2,5%", "dram.*=", "=5%", "5%%"};
    for (size_t i = 0; i < COUNT_OF(doubtful); i++) {
        Criteria criteria = {0};
        ScopedArena arena = {0};
        Error error;
        ck_assert_msg(!criteria_add_threshold(&criteria, &arena, doubtful[i], &error), "took '%s'",
                      doubtful[i]);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("criteria", thresholds_go_by_class, later_overrides_win, doubtful_thresholds_are_refused);
}
