/* How often `health` is right about boards that it has never met. docs/figures.md sums up its table. */
#include "tests/judge/played.h"
#include <stdio.h>

enum { SEEDS = 25 };

static const char *const fault_names[FAULT_COUNT] = {"Nothing",
                                                     "DRAM at half or less",
                                                     "fp32 at half or less",
                                                     "Tensor cores at half or less",
                                                     "Clock stuck at half or less",
                                                     "Heat takes half or more",
                                                     "A false power reading takes half or more",
                                                     "Heat takes 70% or more under load",
                                                     "Link down to two lanes",
                                                     "Uncorrected memory errors",
                                                     "A wrong result"};

static CheckState health_of(Random *noise, Play play) {
    Record *record = played_run(noise, play);
    Judgement *judgement = judge_record_health(record);
    const CheckState state = judgement->devices->health;
    const bool is_false = play.fault == SOUND ? state == CHECK_FAULTY : state == CHECK_HEALTHY;
    ck_assert_msg(!is_false, "%s, in setting %d with seed %llu, is %s (%s); its fault: %s",
                  record->device.name, play.setting, (unsigned long long)play.seed, check_state_name(state),
                  judgement->devices->checks[0].evidence, fault_names[play.fault]);
    judgement_free(judgement);
    record_free(record);
    return state;
}

/* Gives the share that is healthy if they are sound, else faulty. */
static double print_cell(Random *noise, PlayedFault fault, PlayedSetting setting) {
    double counts[CHECK_FAULTY + 1] = {0}, total = 0;
    for (size_t board = 0; board < played_board_count; board++) {
        for (int seed = 0; seed < SEEDS; seed++) {
            const Play play = {&played_boards[board], setting, fault, .seed = random_next(noise)};
            if (!can_be_played(play))
                continue;
            counts[health_of(noise, play)]++;
            total++;
        }
    }
    const double decided = counts[fault == SOUND ? CHECK_HEALTHY : CHECK_FAULTY] / total;
    printf(" %.0f / %.0f / %.0f |", 100 * decided, 100 * counts[CHECK_UNKNOWN] / total,
           100 * counts[CHECK_UNSTABLE] / total);
    return decided;
}

START_TEST(no_sound_board_is_faulty_and_no_damaged_one_healthy) {
    Random noise = {23};
    printf("| What is wrong | Desktop | Cloud | Power cap | Laptop |\n|---|--:|--:|--:|--:|\n");
    for (PlayedFault fault = SOUND; fault < FAULT_COUNT; fault++) {
        printf("| %s |", fault_names[fault]);
        double decided = 0;
        for (PlayedSetting setting = 0; setting < SETTING_COUNT; setting++)
            decided += print_cell(&noise, fault, setting) / SETTING_COUNT;
        printf("\n");
        fflush(stdout);
        /* To say `unknown` of all would also be no false verdict. */
        ck_assert_double_ge(decided, fault == SOUND ? 0.7 : 0.3);
    }
}
END_TEST

START_TEST(no_board_is_healthy_whose_dram_lost_a_quarter) {
    Random noise = {29};
    for (size_t i = 0; i < played_board_count; i++) {
        PlayedBoard board = played_boards[i];
        board.dram_gbs *= 0.75;
        Record *record = played_run(&noise, (Play){&board, ON_DESKTOP, SOUND, .seed = 2});
        Judgement *judgement = judge_record_health(record);
        ck_assert_msg(judgement->devices->health != CHECK_HEALTHY, "%s is healthy", board.name);
        judgement_free(judgement);
        record_free(record);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("boards", no_sound_board_is_faulty_and_no_damaged_one_healthy,
                    no_board_is_healthy_whose_dram_lost_a_quarter);
}
