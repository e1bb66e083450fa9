/* The rows of a user's program, in made-up runs: how often their verdict is right, and what each command
 * makes of them. */
#include "base/memory.h"
#include "base/stats.h"
#include "record/measurements.h"
#include "tests/judge/synthetic.h"
#include <math.h>
#include <stdio.h>

enum { PAIRS = 500, MOST_RUNS = 5 };

/* Seconds. Each round is off by `noise`, each run by a third of that, and one round in fifty is far slower.
 */
typedef struct {
    double stencil, transfers, host, noise;
    const char *digest;
    unsigned board;
} Played;

#define SMALL_KERNEL_SECONDS 1
static const Played usual = {4, 1, 4, .digest = "a"};

static void add_row(Random *random, Record *record, const char *id, double value, double noise) {
    Measurement *row = record_add_measurement(record, id, measurement_type(id).unit);
    const double level = value * exp(noise / 3 * random_normal(random));
    for (int i = 0; i < USUAL_ROUNDS; i++)
        *APPEND(row->rounds, row->round_count) =
            level * exp(noise * random_normal(random)) *
            (noise > 0 && !random_below(random, 50) ? 1 + random_uniform(random) / 2 : 1);
    row->value = stats_median(row->rounds, row->round_count);
}

static Record *run_of(Random *random, Played played) {
    Record *record = synthetic_run(random, (Synthetic){.board = played.board});
    const double in_kernels = played.stencil + SMALL_KERNEL_SECONDS;
    add_row(random, record, PROGRAM_SECONDS, in_kernels + played.transfers + played.host, played.noise);
    add_row(random, record, PROGRAM_KERNELS, in_kernels, played.noise / 2);
    add_row(random, record, PROGRAM_OUTPUT, 1, 0);
    ProgramKernel kernels[] = {{"stencil", .seconds = played.stencil},
                               {"sum", .seconds = SMALL_KERNEL_SECONDS}};
    record->program =
        fields_clone(&program_layout, &(ProgramFacts){"app", NULL, 0, (char *)played.digest, played.transfers,
                                                      kernels, .kernel_count = COUNT_OF(kernels)});
    return record;
}

typedef struct {
    double passed, regressed;
} Shares;

static Shares simulate(double noise, double loss) {
    Random random = {24};
    size_t passed = 0, regressed = 0;
    Played played = usual;
    played.noise = noise;
    for (int pair = 0; pair < PAIRS; pair++) {
        Record *before = run_of(&random, played), *after = run_of(&random, played);
        scale_rows(after, PROGRAM_SECONDS "," PROGRAM_KERNELS, 1 + loss);
        Judged judged = compare_runs(&before, 1, after);
        const Verdict wall = row_of(&judged, PROGRAM_SECONDS)->verdict,
                      kernels = row_of(&judged, PROGRAM_KERNELS)->verdict;
        passed += verdict_passes(wall) && verdict_passes(kernels);
        regressed += wall == VERDICT_REGRESSED || kernels == VERDICT_REGRESSED;
        judged_free(&judged);
        record_free(before);
        record_free(after);
    }
    const Shares shares = {(double)passed / PAIRS, (double)regressed / PAIRS};
    printf("noise %2.0f%%, loss %2.0f%%: passed %5.1f%%  regressed %5.1f%%\n", 100 * noise, 100 * loss,
           100 * shares.passed, 100 * shares.regressed);
    fflush(stdout);
    return shares;
}

START_TEST(noise_raises_no_alarm) {
    const Shares quiet = simulate(0.01, 0), busy = simulate(0.03, 0);
    ck_assert_double_ge(quiet.passed, 0.97);
    ck_assert_double_ge(busy.passed, 0.8);
    ck_assert_double_eq(quiet.regressed + busy.regressed, 0);
    ck_assert_double_le(simulate(0.1, 0).regressed, FALSE_ALARM_LEVEL);
}
END_TEST

START_TEST(a_loss_never_passes) {
    const Shares quiet = simulate(0.01, 0.15), busy = simulate(0.03, 0.15);
    ck_assert_double_ge(quiet.regressed, 0.97);
    ck_assert_double_eq(quiet.passed + busy.passed, 0);
}
END_TEST

START_TEST(a_loss_says_where_it_lies) {
    static const struct {
        Played played;
        const char *note;
    } cases[] = {
        {{6, 1, 4, .digest = "a"}, "lost 2 s in kernels (2 s in stencil)"},
        {{4, 3, 4, .digest = "a"}, "lost 2 s in transfers"},
        {{4, 1.01, 7, .digest = "a"}, "lost 3 s on the host"},
        {{4, 2, 7, .digest = "a"}, "lost 1 s in transfers, 3 s on the host"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Random random = {i};
        Record *before = run_of(&random, usual), *after = run_of(&random, cases[i].played);
        Judged judged = compare_runs(&before, 1, after);
        ck_assert_int_eq(row_of(&judged, PROGRAM_SECONDS)->verdict, VERDICT_REGRESSED);
        ck_assert_pstr_eq(row_of(&judged, PROGRAM_SECONDS)->note, cases[i].note);
        judged_free(&judged);
        record_free(before);
        record_free(after);
    }
}
END_TEST

START_TEST(a_busy_host_proves_no_loss) {
    Random random = {1};
    Record *before = run_of(&random, usual), *after = run_of(&random, (Played){4, 1, 7, .digest = "a"});
    before->run.host_load = 0.01;
    after->run.host_load = 0.8;
    Judged judged = compare_runs(&before, 1, after);
    ck_assert_int_eq(row_of(&judged, PROGRAM_SECONDS)->verdict, VERDICT_INCONCLUSIVE);
    ck_assert_int_eq(row_of(&judged, PROGRAM_SECONDS)->cause, CAUSE_SHARED_DEVICE);
    judged_free(&judged);
    record_free(before);
    record_free(after);
}
END_TEST

/* A letter is an output, and "?" one that differs from round to round. */
static Record *run_with_output(Random *random, char letter, unsigned board) {
    const char digest[] = {letter, '\0'};
    Played played = usual;
    played.digest = letter == '?' ? NULL : digest;
    played.board = board;
    return run_of(random, played);
}

START_TEST(a_wrong_output_never_becomes_the_norm) {
    static const struct {
        const char *outputs;
        Verdict verdict;
    } cases[] = {{"aa", VERDICT_UNCHANGED},  {"ab", VERDICT_REGRESSED},  {"a?", VERDICT_REGRESSED},
                 {"?b", VERDICT_UNCHANGED},  {"abb", VERDICT_REGRESSED}, {"aabbb", VERDICT_REGRESSED},
                 {"a??", VERDICT_REGRESSED}, {"aba", VERDICT_UNCHANGED}, {"abcd", VERDICT_INCONCLUSIVE}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Random random = {i};
        Record *runs[MOST_RUNS] = {0};
        size_t count = 0;
        for (; cases[i].outputs[count]; count++)
            runs[count] = run_with_output(&random, cases[i].outputs[count], 0);
        Judged compared = compare_runs(runs, count - 1, runs[count - 1]),
               followed = trend_of_runs(runs, count);
        ck_assert_msg(row_of(&compared, PROGRAM_OUTPUT)->verdict == cases[i].verdict &&
                          row_of(&followed, PROGRAM_OUTPUT)->verdict == cases[i].verdict,
                      "%s", cases[i].outputs);
        judged_free(&compared);
        judged_free(&followed);
        while (count)
            record_free(runs[--count]);
    }
}
END_TEST

START_TEST(a_fleet_goes_by_the_output_of_most) {
    static const struct {
        const char *outputs;
        Verdict verdict, of_first;
    } cases[] = {{"aaaa", VERDICT_UNCHANGED, VERDICT_UNCHANGED},
                 {"????", VERDICT_UNCHANGED, VERDICT_UNCHANGED},
                 {"baaa", VERDICT_REGRESSED, VERDICT_REGRESSED},
                 {"aaa?", VERDICT_REGRESSED, VERDICT_UNCHANGED},
                 {"abcd", VERDICT_INCONCLUSIVE, VERDICT_INCONCLUSIVE}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Random random = {i};
        const TestPath folder = temp_folder();
        for (unsigned board = 0; cases[i].outputs[board]; board++)
            store_run(&folder, run_with_output(&random, cases[i].outputs[board], board));
        Judged judged = fleet_of_folder(&folder, NULL);
        ck_assert_msg(judged.judgement->verdict == cases[i].verdict &&
                          judged.device->verdict == cases[i].of_first,
                      "%s", cases[i].outputs);
        judged_free(&judged);
    }
}
END_TEST

START_TEST(a_wrong_output_counts_in_the_second_run) {
    Random random = {1};
    Record *before = run_of(&random, usual), *first = run_of(&random, usual);
    scale_rows(first, PROGRAM_SECONDS, 1.15);
    Judged judged = check_runs(&before, 1, first, run_with_output(&random, 'b', 0), PROGRAM_SECONDS);
    ck_assert_int_eq(row_of(&judged, PROGRAM_SECONDS)->verdict, VERDICT_UNCHANGED);
    ck_assert_int_eq(row_of(&judged, PROGRAM_OUTPUT)->verdict, VERDICT_REGRESSED);
    judged_free(&judged);
    record_free(before);
}
END_TEST

START_TEST(health_does_not_blame_the_board) {
    Random random = {1};
    Record *good = run_of(&random, usual), *record = run_of(&random, usual);
    scale_rows(record, PROGRAM_KERNELS, 10);
    take_value(record, PROGRAM_SECONDS, STATUS_FAILED);
    take_value(record, PROGRAM_OUTPUT, STATUS_SKIPPED);
    const Criteria all = {0};
    Results results = {0}, baseline = {0};
    Error error;
    results_of(&results, &record, 1, &all);
    results_of(&baseline, &good, 1, &all);
    Judgement *judgement = judge_health(&results, &baseline, &all, &error);
    const JudgedDevice *device = judgement->devices;
    ck_assert_uint_gt(device->check_count, 0);
    for (size_t i = 0; i < device->check_count; i++)
        ck_assert_int_ne(measurement_type(device->checks[i].id).group, GROUP_PROGRAM);
    judgement_free(judgement);
    arena_free(&results.arena);
    arena_free(&baseline.arena);
    record_free(good);
    record_free(record);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("program rows", noise_raises_no_alarm, a_loss_never_passes, a_loss_says_where_it_lies,
                    a_busy_host_proves_no_loss, a_wrong_output_never_becomes_the_norm,
                    a_fleet_goes_by_the_output_of_most, a_wrong_output_counts_in_the_second_run,
                    health_does_not_blame_the_board);
}
