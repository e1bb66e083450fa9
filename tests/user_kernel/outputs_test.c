/* Judging a launch's buffers, files of values, and taking the counter's word. None needs a device. */
#include "base/file.h"
#include "base/memory.h"
#include "bench/user/cases.h"
#include "tests/support/support.h"
#include <math.h>

enum { COUNT = 5000 };

static const ElementType *type_named(const char *name) {
    Error error;
    return element_type(name, strlen(name), &error);
}

/* A kernel with one output of COUNT elements, and a thread and two FLOPs for each. */
static KernelCase *kernel_of(const char *type, bool is_inout) {
    static KernelCase own;
    own = (KernelCase){.source = "", .group = {1, 1, 1}, .groups = {COUNT, 1, 1}, .flops = 2 * COUNT};
    own.arguments = (Arguments){
        {{ARGUMENT_BUFFER, type_named(type), is_inout, true, .count = COUNT}}, 1, 1, {own.arguments.list}, 1};
    return &own;
}

/* As a kernel that writes `values`, but leaves alone those that are NaN. With `adds`, it adds them. */
static void write_values(const ElementType *type, unsigned char *array, const double *values, bool adds) {
    Error error;
    for (size_t i = 0; i < COUNT; i++)
        if (!isnan(values[i]))
            ck_assert(element_store(type, values[i] + (adds ? element_load(type, array, i) : 0),
                                    array + i * type->bytes, &error));
}

static Launched launch(const KernelCase *own, const double *values, bool adds) {
    const Argument *out = own->arguments.list;
    Launched launched = {0};
    launched_begin(&launched, own, &own->arguments, (unsigned char *[]){NULL});
    BufferValues *buffer = launched.buffers;
    buffer->before = guarded_values(&launched.arena, out, 0);
    if (out->read)
        elements_random(out->type, 1, 100, 0, COUNT, buffer->before);
    memcpy(buffer->after, buffer->before, argument_bytes(out));
    write_values(out->type, buffer->after, values, adds);
    if (launched_mark(&launched))
        write_values(out->type, buffer->marked, values, adds);
    return launched;
}

/* Alone, a launch with gaps counts as unchecked. */
static OutputState judge_launches(Launched own, Launched other, bool alone) {
    OutputVerdict verdict = outputs_judge(&own, alone ? NULL : &(Expected){"right", &other, NAN});
    arena_free(&own.arena);
    arena_free(&other.arena);
    return verdict.has_gaps ? OUTPUT_UNCHECKED : verdict.state;
}

static OutputState judge(const char *type, const double *got, bool adds, const double *right) {
    const KernelCase *own = kernel_of(type, false);
    return judge_launches(launch(own, got, adds), launch(own, right ? right : got, false), !right);
}

static OutputState judge_sums(const KernelCase *own, const double *got, const double *right) {
    return judge_launches(launch(own, got, true), launch(own, right, true), false);
}

static OutputState judge_by_file(const KernelCase *own, const double *got, const double *right) {
    Launched file = launch(own, right, own->arguments.list->read);
    file.buffers->by = NULL;
    file.buffers->marked = NULL;
    return judge_launches(launch(own, got, own->arguments.list->read), file, false);
}

static double got[COUNT], right[COUNT];

START_TEST(a_reordered_sum_passes_and_a_dropped_term_does_not) {
    enum { TERMS = 500 };
    float terms[TERMS];
    for (uint32_t i = 0; i < COUNT; i++) {
        float forwards = 0, backwards = 0;
        elements_random(type_named("float"), i + 1, 0, 0, TERMS, terms);
        for (size_t j = 0; j < TERMS; j++) {
            forwards += terms[j];
            backwards += terms[TERMS - 1 - j];
        }
        right[i] = forwards;
        got[i] = backwards;
    }
    ck_assert_int_eq(judge("float", got, false, right), OUTPUT_SAME);
    got[COUNT - 1] -= terms[0];
    ck_assert_int_eq(judge("float", got, false, right), OUTPUT_DIFFERS);
    right[7] = got[7] = 1e30; /* one huge value excuses nothing */
    ck_assert_int_eq(judge("float", got, false, right), OUTPUT_DIFFERS);
}

START_TEST(the_tolerance_suits_the_type) {
    static const struct {
        const char *type;
        double passes, fails;
    } cases[] = {{"double", 1e-11, 1e-7}, {"float", 1e-3, 0.1}, {"half", 0.25, 4},
                 {"bf16", 1, 16},         {"int", 0, 1},        {"uchar", 0, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t j = 0; j < COUNT; j++)
            got[j] = right[j] = 100;
        got[123] = 100 + cases[i].passes;
        ck_assert_msg(judge(cases[i].type, got, false, right) == OUTPUT_SAME, "%s", cases[i].type);
        got[123] = 100 + cases[i].fails;
        ck_assert_msg(judge(cases[i].type, got, false, right) == OUTPUT_DIFFERS, "%s", cases[i].type);
    }
    right[123] = INFINITY;
    ck_assert_int_eq(judge("float", got, false, right), OUTPUT_DIFFERS);
    ck_assert_int_eq(judge("float", right, false, got), OUTPUT_DIFFERS);
}

START_TEST(a_value_that_is_not_finite_vouches_for_nothing) {
    for (size_t i = 0; i < COUNT; i++)
        got[i] = INFINITY;
    ck_assert_int_eq(judge("double", got, false, got), OUTPUT_UNCHECKED);
    got[COUNT / 2] = 1;
    ck_assert_int_eq(judge("double", got, false, got), OUTPUT_UNCHECKED);
    for (size_t i = 0; i < COUNT; i++)
        got[i] = right[i] = i == 7 ? -INFINITY : 1;
    ck_assert_int_eq(judge("half", got, false, right), OUTPUT_UNCHECKED);
    ck_assert_int_eq(judge_by_file(kernel_of("float", false), got, right), OUTPUT_UNCHECKED);
    got[8] = 2; /* the others are still judged */
    ck_assert_int_eq(judge("half", got, false, right), OUTPUT_DIFFERS);
}

START_TEST(a_launch_that_falls_short_is_told_from_a_border) {
    enum { WIDTH = 100, HEIGHT = COUNT / WIDTH };
    static const struct {
        size_t left, right, top, bottom; /* how much is left out at each side */
        OutputState state;
    } cases[] = {{0, 0, 0, 0, OUTPUT_SAME},        {1, 1, 1, 1, OUTPUT_SAME},
                 {2, 2, 0, 0, OUTPUT_SAME},        {0, 0, 0, 47, OUTPUT_UNCHECKED},
                 {0, 0, 0, 1, OUTPUT_UNCHECKED},   {0, 50, 0, 0, OUTPUT_UNCHECKED},
                 {1, 1, 1, 2, OUTPUT_UNCHECKED},   {0, 0, 1, 0, OUTPUT_UNCHECKED},
                 {0, 0, 20, 20, OUTPUT_UNCHECKED}, {0, 99, 0, 49, OUTPUT_UNCHECKED}};
    static const char *const types[] = {"float", "half", "int", "uchar"};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        for (size_t i = 0, x = 0, y = 0; i < COUNT; i++, x = i % WIDTH, y = i / WIDTH)
            got[i] = x < cases[c].left || x >= WIDTH - cases[c].right || y < cases[c].top ||
                             y >= HEIGHT - cases[c].bottom
                         ? NAN
                         : 3;
        for (size_t t = 0; t < COUNT_OF(types); t++) {
            ck_assert_msg(judge(types[t], got, false, got) == cases[c].state, "%zu of %s", c, types[t]);
            ck_assert_msg(judge(types[t], got, false, NULL) == cases[c].state, "%zu of %s, alone", c,
                          types[t]);
            ck_assert_msg(judge_sums(kernel_of(types[t], true), got, got) == cases[c].state,
                          "%zu of inout %s", c, types[t]);
            ck_assert_msg(judge_by_file(kernel_of(types[t], false), got, got) == OUTPUT_SAME,
                          "%zu of %s, by a file", c, types[t]);
        }
    }
}

START_TEST(scattered_updates_and_empty_bins_are_results) {
    Random random = {5};
    for (unsigned trial = 0; trial < 60; trial++) {
        double share = trial % 2 ? 0.5 : 0.02;
        for (size_t i = 0; i < COUNT; i++)
            got[i] = random_uniform(&random) < share ? 1 : NAN;
        KernelCase *own = kernel_of(trial % 3 ? "float" : "int", trial % 5 < 2);
        own->source = "atomic_add";
        ck_assert_msg(judge_sums(own, got, got) == OUTPUT_SAME, "trial %u", trial);
    }
    for (size_t i = 0; i < COUNT; i++)
        got[i] = i < 100 ? 1 : NAN;
    KernelCase *own = kernel_of("uint", false);
    own->source = "atomic_inc";
    ck_assert_int_eq(judge_sums(own, got, got), OUTPUT_UNCHECKED);
    own->group[0] = 64;
    ck_assert_int_eq(judge_sums(own, got, got), OUTPUT_SAME);
}

START_TEST(a_reference_that_writes_nothing_neither_passes_nor_fails_a_kernel) {
    for (size_t i = 0; i < COUNT; i++) {
        got[i] = 1;
        right[i] = NAN;
    }
    for (size_t i = 0; i < 4; i++) {
        const KernelCase *own = kernel_of(i % 2 ? "int" : "float", i / 2);
        ck_assert_int_eq(judge_sums(own, got, right), OUTPUT_UNCHECKED);
        ck_assert_int_eq(judge_sums(own, right, right), OUTPUT_UNCHECKED);
        ck_assert_int_eq(judge_sums(own, right, got), OUTPUT_UNWRITTEN);
        ck_assert_int_eq(judge_by_file(own, right, right), OUTPUT_UNCHECKED);
    }
}

/* The wrong updates are all within the tolerance of the values themselves. */
START_TEST(an_update_is_judged_by_its_change) {
    static const struct {
        const char *type;
        double step, last_place;
    } cases[] = {{"double", 1e-11, 0x1p-53}, {"double", 1e-15, 0x1p-53}, {"float", 1e-5, 0x1p-24},
                 {"float", 5e-7, 0x1p-24},   {"half", 3e-3, 0x1p-11},    {"bf16", 1.2e-2, 0x1p-8}};
    static const double wrong_factors[] = {-1, 0, 3};
    Random random = {9};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        const KernelCase *own = kernel_of(cases[c].type, true);
        for (size_t i = 0; i < COUNT; i++) {
            right[i] = cases[c].step * (0.5 + 0.5 * random_uniform(&random)) * (i % 2 ? 1 : -1);
            got[i] = right[i] + cases[c].last_place * (random_uniform(&random) - 0.5) / 2;
        }
        ck_assert_msg(judge_sums(own, got, right) == OUTPUT_SAME, "%zu, rounded otherwise", c);
        for (size_t f = 0; f < COUNT_OF(wrong_factors); f++) {
            for (size_t i = 0; i < COUNT; i++)
                got[i] = wrong_factors[f] * right[i];
            OutputState state = judge_sums(own, got, right);
            ck_assert_msg(state == OUTPUT_DIFFERS || state == OUTPUT_UNWRITTEN, "%zu, times %g: %d", c,
                          wrong_factors[f], state);
            ck_assert_int_eq(judge_by_file(own, got, right), state);
        }
    }
    for (size_t i = 0; i < COUNT; i++)
        got[i] = right[i] = 1e-5;
    got[77] = 0;
    ck_assert_int_eq(judge_sums(kernel_of("float", true), got, right), OUTPUT_UNWRITTEN);
    for (size_t i = 0; i < COUNT; i++) /* under a last place, so that rounding keeps it or loses it */
        got[i] = (right[i] = 2.5e-8) / (double)(1 + i % 2);
    ck_assert_int_eq(judge_sums(kernel_of("float", true), got, right), OUTPUT_UNCHECKED);
}

START_TEST(a_written_zero_is_told_from_no_write) {
    for (size_t i = 0; i < COUNT; i++) {
        right[i] = 0;
        got[i] = NAN;
    }
    for (size_t i = 0; i < 2; i++) {
        ck_assert_int_eq(judge(i ? "int" : "float", right, false, NULL), OUTPUT_SAME);
        ck_assert_int_eq(judge(i ? "int" : "float", got, false, NULL), OUTPUT_UNWRITTEN);
    }
    right[0] = got[0] = 1;
    ck_assert_int_eq(judge("float", got, false, right), OUTPUT_UNWRITTEN);
    ck_assert_int_eq(judge("int", got, false, right), OUTPUT_SAME);  /* flags */
    ck_assert_int_eq(judge("float", got, true, right), OUTPUT_SAME); /* atomic sums rely on the zeros */
}

static bool read_file(const char *name, const char *dictionary, const void *values, size_t bytes,
                      const char *type, double *last, Error *error) {
    ScopedText contents = {0};
    if (dictionary) {
        text_add_bytes(&contents, "\x93NUMPY\2\0", 8);
        text_add_bytes(&contents, &(uint32_t){(uint32_t)strlen(dictionary)}, 4);
        text_add(&contents, dictionary);
    }
    text_add_bytes(&contents, values, bytes);
    TestPath folder = temp_folder(), path = path_in(&folder, name);
    ck_assert(file_write(path.text, contents.data, contents.length, FILE_REPLACE, error));
    ValuesFile file;
    uint64_t read[8];
    bool ok =
        values_open(&file, path.text, type_named(type), error) && values_read(&file, file.count, read, error);
    *last = ok ? element_load(type_named(type), read, file.count - 1) : NAN;
    values_close(&file);
    return ok;
}

START_TEST(a_file_is_read_as_numpy_saves_it_or_refused_with_the_cause) {
    static const int64_t values[] = {1, 2, 3, -300};
    static const char *const cases[][4] = {
        {"a.npy", "{'descr': '<i8', 'fortran_order': False, 'shape': (2, 2), }", "int", NULL},
        {"a.npy", "{\"shape\":(4L,1L),\"fortran_order\":True,\"descr\":\"<i8\"}", "half", NULL},
        {"a.bin", NULL, "long", NULL},
        {"a.npy", "{'descr': '<i8', 'fortran_order': False, 'shape': (4,), }", "uchar", "-300 does not fit"},
        {"a.npy", "{'descr': '<i8', 'fortran_order': True, 'shape': (2, 2), }", "int", "Fortran order"},
        {"a.npy", "{'descr': '>i8', 'fortran_order': False, 'shape': (4,), }", "int", "little-endian"},
        {"a.npy", "{'descr': '<c8', 'fortran_order': False, 'shape': (4,), }", "float", "'<c8'"},
        {"a.npy", "{'descr': '<i8', 'fortran_order': False, 'shape': (5,), }", "int", "cut short"},
        {"a.npy", "{'descr': '<i8', 'fortran_order': False, 'shape': (0,), }", "int", "no values"},
        {"a.npy", "{'descr': '<i8', 'shape': (99999999999, 99999999999), }", "int", "2^48"},
        {"a.CSV", NULL, "int", "numpy.save"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error = {0};
        double last;
        bool ok = read_file(cases[i][0], cases[i][1], values, sizeof values, cases[i][2], &last, &error);
        ck_assert_msg(cases[i][3] ? !ok && strstr(error.message, cases[i][3]) : ok && last == -300, "%zu: %s",
                      i, error.message);
    }
}

static void copy_values(Trial *trial, void *array, uint64_t first_byte, const void *values, size_t bytes) {
    (void)trial;
    memcpy((char *)array + first_byte, values, bytes);
}

START_TEST(sorted_indices_span_their_range_however_they_are_read) {
    enum { MANY = (1 << 20) + COUNT }; /* more than are made at a time */
    Argument argument = {ARGUMENT_BUFFER, type_named("int"), .read = true,          .count = MANY,
                         FILL_SORTED,     .seed = 3,         .below = 16 * MANY + 1};
    static int32_t values[MANY];
    Trial trial = {0};
    input_generate(&trial, &argument, copy_values, values);
    ck_assert(!trial.failed);
    int32_t longest = 0, shortest = 0;
    for (size_t i = 1; i < MANY; i++) {
        int32_t gap = values[i] - values[i - 1];
        longest = gap > longest ? gap : longest;
        shortest = gap < shortest ? gap : shortest;
    }
    ck_assert(values[0] == 0 && values[MANY - 1] == 16 * MANY);
    ck_assert(shortest == 0 && longest > 3 * 16 && longest < 20 * 16);
}

static KernelCase *counted_case(const char *statements, KernelSweep *plan, Record *record) {
    SCOPED char *source = string_format("// rafter: arg inout float[1000]; grid 1; group 1; %s", statements);
    Error error;
    *plan = (KernelSweep){.info = {.backend = &cuda_backend, .capability = 900}};
    ck_assert_msg(
        description_read(&plan->description, &plan->arena, "k.cu", source, strlen(source), &error) &&
            plan_cases(plan, &error),
        "%s", error.message);
    PtxCounts counts = {.flops = {[PTX_FP32] = 100, [PTX_FP64] = 900},
                        .least_sectors = 1,
                        .extra_sectors = 3,
                        .read_bytes = 3000,
                        .written_bytes = 1000};
    case_take_counts(plan->cases, &counts, &plan->description, record);
    return plan->cases;
}

START_TEST(counts_fill_in_what_is_not_declared_and_check_what_is) {
    Record *record = record_new("x");
    KernelSweep plan = {0};
    const KernelCase *own = counted_case("", &plan, record);
    ck_assert(own->flops == 1000 && own->bytes == 4000 && own->read_share == 0.75 &&
              own->evidence.sector_use == 0.25);
    ck_assert(own->counted_by == COUNTED_BY_INSTRUMENTED && strcmp(own->precision, "fp64") == 0);
    arena_free(&plan.arena);
    own = counted_case("flops 1050; bytes 8000", &plan, record);
    ck_assert(own->flops == 1050 && own->bytes == 8000 && own->counted_by == COUNTED_BY_DECLARED);
    ck_assert_uint_eq(record->warning_count, 1);
    ck_assert_contains(record->warnings[0], "declares 8000 bytes per launch, but 4000 were counted");
    arena_free(&plan.arena);
    record_free(record);
}

Suite *test_suite(void) {
    return SUITE_OF(
        "outputs", a_reordered_sum_passes_and_a_dropped_term_does_not, the_tolerance_suits_the_type,
        a_written_zero_is_told_from_no_write, a_value_that_is_not_finite_vouches_for_nothing,
        a_launch_that_falls_short_is_told_from_a_border, scattered_updates_and_empty_bins_are_results,
        a_reference_that_writes_nothing_neither_passes_nor_fails_a_kernel, an_update_is_judged_by_its_change,
        a_file_is_read_as_numpy_saves_it_or_refused_with_the_cause,
        sorted_indices_span_their_range_however_they_are_read,
        counts_fill_in_what_is_not_declared_and_check_what_is);
}
