/* Which launches are counted, and the work that users declare. */
#include "base/memory.h"
#include "tests/support/support.h"
#include "trace/inject/inject.h"
#include "trace/trace.h"
#include <math.h>

static const LogDevice h100 = {.capability = 90};

typedef struct {
    double argument, groups, flops, seconds;
} Played;

typedef Played Program(unsigned launch, Random *random);

typedef struct {
    double ratio, error; /* the total over the true one, and the error that it gives, as a share */
    unsigned samples;
} Outcome;

static Activity launch_of(const Played *played, const LogArguments *arguments, uint32_t number) {
    Activity launch = {{.start_ns = 1,
                        1 + (uint64_t)(1e9 * played->seconds),
                        .grid = {(uint32_t)played->groups, 1, 1},
                        {256, 1, 1}},
                       &h100,
                       .launch = number,
                       .arguments = arguments,
                       .selected = true};
    launch.key = plan_key(1, launch.logged.grid, launch.logged.group);
    return launch;
}

/* The launches that the library would choose are counted, and all are then estimated. */
static Outcome play(Program *program, unsigned launches, bool is_dry, uint64_t seed) {
    ScopedArena arena = {0};
    Random random = {seed};
    Chooser chooser = {0};
    Sampling sampling = {0};
    Activity *all = arena_allocate(&arena, launches, sizeof *all);
    double truth = 0, total = 0, error = 0;
    for (unsigned i = 0; i < launches; i++) {
        Played played = program(i, &random);
        played.seconds *= 1 + (double)random_below(&random, 100) / 1000;
        LogArguments *arguments = arena_allocate(&arena, 1, sizeof *arguments);
        *arguments = (LogArguments){.values = {7, played.argument}};
        all[i] = launch_of(&played, arguments, i);
        truth += played.flops;
        const LaunchSizes sizes = activity_sizes(&all[i]);
        KnownSizes *picked = chooser_pick(&chooser, &sizes, is_dry);
        if (!picked)
            continue;
        chooser_launched(&chooser, picked);
        chooser_learn(&chooser, picked, played.flops + 1);
        LogSample *sample = arena_allocate(&arena, 1, sizeof *sample);
        sample->counts.flops[PTX_FP32] = played.flops;
        sampling_add(&sampling, &all[i], sample);
    }
    for (unsigned i = 0; i < launches; i++) {
        Estimated estimated;
        ck_assert(sampling_estimate(&sampling, &all[i], true, &estimated));
        total += estimated.counts.flops[PTX_FP32];
        error += estimated.flops_error;
    }
    map_free(&sampling.pools);
    return (Outcome){total / truth, error / total, chooser.samples};
}

#define PROGRAM(name, ...)                                                                                   \
    static Played name(unsigned i, Random *random) {                                                         \
        const double n = (double)random_below(random, 1000);                                                 \
        return (void)i, (void)n, (Played){__VA_ARGS__};                                                      \
    }

PROGRAM(steady, 5, 100, 1e6, 1e-4)
PROGRAM(numbered_steps, i, 100, 1e6, 1e-4)
PROGRAM(two_degrees, i < 3 ? 1 : 16, 8448, i < 3 ? 1e8 : 16e8, 2e-4) /* bound by DRAM at both */
PROGRAM(v_cycle, 1 << (25 - i % 12), 1056, 2 << (25 - i % 12), 3e-6 + 8e-12 * (1 << (25 - i % 12)))
PROGRAM(gram_schmidt, 1 + i % 30, 1056, 4e6 * (1 + i % 30), 5e-6 * (3 + i % 30))
PROGRAM(shrinking, 500 * (1000 - i), 1056, 1000 * (1000 - i), 3e-6)
PROGRAM(elimination, i, 4096, 2.0 * (1024 - i) * (1024 - i), 8e-6)
PROGRAM(wavefront, 0, 1 + i, 5e3 * (1 + i), 2e-5)
PROGRAM(by_data, 5, 100, 1e3 * n * n, 3e-6 + 1e-9 * n * n)
PROGRAM(rare_bursts, 5, 100, n < 20 ? 1e8 : 1e6, n < 20 ? 1e-3 : 1e-5)

START_TEST(work_that_follows_the_arguments_is_found) {
    static const struct {
        Program *program;
        unsigned launches, most_samples;
    } cases[] = {{steady, 100000, 30},    {numbered_steps, 10000, 50}, {two_degrees, 100, 12},
                 {v_cycle, 120, 20},      {gram_schmidt, 150, 30},     {shrinking, 1000, 70},
                 {elimination, 1023, 50}, {wavefront, 128, 50}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const Outcome outcome = play(cases[i / 2].program, cases[i / 2].launches, i % 2, i);
        ck_assert_msg(fabs(outcome.ratio - 1) < 0.02 && outcome.error < MOST_COUNT_ERROR &&
                          outcome.samples <= cases[i / 2].most_samples,
                      "case %zu: %g times, error %g, %u samples", i, outcome.ratio, outcome.error,
                      outcome.samples);
    }
}
END_TEST

START_TEST(work_that_follows_the_data_lies_within_its_range) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        const Outcome outcome =
            play(seed % 2 ? by_data : rare_bursts, 20 + 5 * (unsigned)seed, seed % 4 < 2, seed);
        ck_assert_msg(fmax(outcome.ratio, 1 / outcome.ratio) < 1.03 + 1.5 * outcome.error,
                      "seed %d: %g times, error %g", (int)seed, outcome.ratio, outcome.error);
    }
}
END_TEST

START_TEST(a_copy_that_replaces_its_launch_waits_for_a_like_one) {
    Chooser chooser = {0};
    const LaunchSizes small = {{100}}, large = {{1000}};
    ck_assert(!chooser_pick(&chooser, &small, false) && !chooser_pick(&chooser, &large, false));
    ck_assert(chooser_pick(&chooser, &small, false));
}
END_TEST

START_TEST(a_second_run_counts_the_longest_shapes_and_their_unlike_launches) {
    Activities timed = {0};
    Sampling sampling = {0};
    ScopedText file = {0};
    for (uint32_t i = 0; i < 1000; i++)
        *APPEND(timed.items, timed.count) =
            launch_of(&(Played){.groups = 9999, .seconds = i == 600 ? 5e-3 : 1e-4}, NULL, i);
    ck_assert(second_run_make_plan(&sampling, &timed, &file) == 1);
    const PlanShape *shape = plan_slot((DevicePlan *)file.data, timed.items->key);
    ck_assert(shape->sample_count == 4 && shape->launches[1] == 499 && shape->launches[3] == 600 &&
              shape->last_launch == 999);

    for (uint32_t groups = 1; groups <= 3 * PLAN_SLOTS; groups++)
        *APPEND(timed.items, timed.count) =
            launch_of(&(Played){.groups = groups, .seconds = 1e-6 * groups}, NULL, 0);
    text_clear(&file);
    second_run_make_plan(&sampling, &timed, &file);
    ck_assert_uint_eq(((CountingPlan *)file.data)->sample_count, PLAN_SAMPLES_MAX);
    ck_assert(!plan_slot((DevicePlan *)file.data, timed.items[1000].key)->key);
    ck_assert(plan_slot((DevicePlan *)file.data, timed.items[timed.count - 1].key)->key);
    activities_free(&timed);
}
END_TEST

static bool declare(const char *source, const char *kernel, Declared *declared, Error *error) {
    ScopedArena arena = {0};
    KernelComments comments = comments_read(&arena, source, kernel);
    bool done = comments_evaluate(&comments, 1000, NAN, (double[LOG_VALUES]){1, 2, 3, -1}, declared, error);
    return done;
}

START_TEST(comments_belong_to_their_kernel) {
    static const char source[] =
        "// rafter: kernel blur; flops 50 * threads * n; let n = 9\r\n"
        "/* rafter: kernel blur2; bytes 8 * m; precision fp64 */\r\n"
        "// rafter: kernel wrong; flops a\r\n"
        "kernel void blur2(global int *n, int m) {}\n"
        "kernel void blur (global int *x, // rows, columns\n float a, const uint n) {}\n"
        "kernel void wrong(float a) {}\n";
    Declared declared;
    Error error;
    ck_assert(declare(source, "blur", &declared, &error) && declared.flops == 150000 &&
              isnan(declared.bytes));
    ck_assert(declare(source, "blur2", &declared, &error) && declared.bytes == 16 && isnan(declared.flops));
    ck_assert_str_eq(declared.precision->name, "fp64");
    ck_assert(declare(source, "other", &declared, &error) && isnan(declared.flops));
    ck_assert(!declare(source, "wrong", &declared, &error) && isnan(declared.flops));
    ck_assert_contains(error.message, "flops: 'a' has no value");
}
END_TEST

START_TEST(parameters_are_those_of_the_definition) {
    static const struct {
        const char *code;
        double flops; /* 0: refused */
    } cases[] = {
        {"// was: void k(int n, int m) {}\nkernel void k(int m, int n) {}", 2},
        {"kernel void k(int n, int m);\nkernel void k(int m, int n) {}", 2},
        {"kernel void __attribute__((vec_type_hint(int))) k(int m, int n) {}", 2},
        {"kernel void k(int a, int b, int c, unsigned short n) {}", 65535},
        {"kernel void k(int a, int b, int c, uint n) {}", 4294967295},
        {"kernel void k(int a, int b, int c, int n) {}", 0},
        {"#if A\nkernel void k(int n, int a) {}\n#else\nkernel void k(int n) {}\n#endif", 1},
        {"#if A\nkernel void k(int n, int m) {}\n#else\nkernel void k(int m, int n) {}\n#endif", 0},
        {"kernel void __attribute__((", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED char *source = string_format("// rafter: flops n\n%s", cases[i].code);
        Declared declared;
        Error error;
        double flops = declare(source, "k", &declared, &error) ? declared.flops : 0;
        ck_assert_msg(flops == cases[i].flops, "%s: %g", cases[i].code, flops);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("sampling", work_that_follows_the_arguments_is_found,
                    work_that_follows_the_data_lies_within_its_range,
                    a_copy_that_replaces_its_launch_waits_for_a_like_one,
                    a_second_run_counts_the_longest_shapes_and_their_unlike_launches,
                    comments_belong_to_their_kernel, parameters_are_those_of_the_definition);
}
