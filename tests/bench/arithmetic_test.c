/* The number formats, and the chains that the FMA probes iterate in them. */
#include "bench/probes/probes.h"
#include "tests/bench/host_device.h"
#include "tests/support/support.h"
#include <math.h>
#include <stdlib.h>

static uint64_t stored(Format format, double value) {
    uint64_t bits = 0;
    format_store(format, value, &bits, 0);
    return bits;
}

static double loaded(Format format, const void *from) {
    uint64_t bits = 0;
    double wide = 0;
    memcpy(&bits, from, format_bits(format) / 8);
    memcpy(&wide, &bits, sizeof wide);
    if (format != FORMAT_FP16)
        return format == FORMAT_FP64 ? wide
                                     : float_of_bits((uint32_t)bits << (format == FORMAT_BF16 ? 16 : 0));
    return half_value((uint16_t)bits);
}

START_TEST(known_values_have_their_bits) {
    ck_assert_uint_eq(stored(FORMAT_FP16, -2), 0xc000);
    ck_assert_uint_eq(stored(FORMAT_FP16, 65504), 0x7bff);
    ck_assert_uint_eq(stored(FORMAT_BF16, 1.5), 0x3fc0);
    ck_assert_uint_eq(stored(FORMAT_FP8, 448), 0x7e);
    ck_assert_uint_eq(stored(FORMAT_FP8, -0x1p-9), 0x81);
    uint8_t pair = 0;
    format_store(FORMAT_FP4, 0.5, &pair, 0);
    format_store(FORMAT_FP4, -6, &pair, 1);
    ck_assert_uint_eq(pair, 0xf1);
    ck_assert(isnan(half_value(0xffff)) && isinf(half_value(0x7c00)));
    ck_assert_uint_eq(stored(FORMAT_TF32, 1), 0x3f800000);
    ck_assert_uint_eq(stored(FORMAT_INT8, -3), 0xfd);
    ck_assert_uint_eq(stored(FORMAT_INT32, 4294967295.0), 0xffffffff);
}

START_TEST(every_finite_number_of_16_bits_is_stored_as_it_was_read) {
    for (uint32_t bits = 0; bits <= 0xffff; bits++) {
        bool half = (bits & 0x7c00) == 0x7c00 || stored(FORMAT_FP16, loaded(FORMAT_FP16, &bits)) == bits;
        bool brain = (bits & 0x7f80) == 0x7f80 || stored(FORMAT_BF16, loaded(FORMAT_BF16, &bits)) == bits;
        if (!half || !brain)
            ck_abort_msg("0x%04x changes", bits);
    }
}

START_TEST(rounding_is_to_the_nearest_with_ties_to_even) {
    ck_assert_double_eq(format_round(FORMAT_FP16, 2049), 2048);
    ck_assert_double_eq(format_round(FORMAT_FP16, -2051), -2052);
    ck_assert_double_eq(format_round(FORMAT_FP16, 2049.001), 2050);
    ck_assert_double_eq(format_round(FORMAT_BF16, 255.5), 256);
    Random random = {5};
    for (int turn = 0; turn < 2000; turn++) {
        double value = random_normal(&random);
        ck_assert_double_eq(format_round(FORMAT_FP32, value), (float)value);
    }
}

/* A chain at rest would give the right result with steps left out, and draw less power. */
static bool settles(Format format, double x, double k) {
    for (int step = 0; step < 4000; step++) {
        double next = format_round(format, fma(x, x, k));
        if (next == x || !(fabs(next) <= 2))
            return true;
        x = next;
    }
    return false;
}

enum { LONG_CYCLE = 100000 };

/* The length of the cycle that a chain falls into, or LONG_CYCLE if that is less. */
static uint64_t cycle_of(Format format, double x, double k) {
    double marker = x;
    for (uint64_t step = 1, marked = 0; step < LONG_CYCLE; step++) {
        x = format_round(format, fma(x, x, k));
        if (x == marker)
            return step - marked;
        if ((step & (step - 1)) == 0)
            marker = x, marked = step;
    }
    return LONG_CYCLE;
}

static uint64_t common_multiple(uint64_t a, uint64_t b) {
    uint64_t multiple = a;
    while (multiple % b)
        multiple += a;
    return multiple;
}

/* The starting values are those that the probe gives its kernel. */
static void assert_chains_move(const char *id, Format format, DeviceInfo info) {
    HostDevice device = host_device(info, MIB(64));
    Session session = {
        .device = &device.base, .info = &info, .pool = {.device = &device.base, .budget_bytes = MIB(64)}};
    Candidates candidates = candidates_of(catalogue_find(id), &info);
    ck_assert_uint_gt(candidates.count, 0);
    for (size_t i = 0; i < candidates.count; i++) {
        Trial trial = {
            .session = &session, .benchmark = catalogue_find(id), .variant = candidates.list[i], .trips = 1};
        ck_assert_msg(trial_prepare(&trial), "%s", trial.error.message);
        Chains chains = chains_of(&trial, format);
        size_t vector_bytes = chains.lanes * format_bits(format) / 8;
        const unsigned char *row = trial.steps[0].launch.args[2].buffer->handle;
        uint64_t together = 1;
        for (size_t class = 0; class < CLASSES; class ++, row += chains_row_bytes(&chains))
            for (size_t chain = 0; chain < chains.chains; chain++) {
                double x = loaded(format, row + chain * vector_bytes),
                       k = loaded(format, row + chains.chains * vector_bytes);
                ck_assert_msg(!settles(format, x, k), "%s [%s] settles from %g with %g", id,
                              trial.variant.text, x, k);
                if (together < LONG_CYCLE)
                    together = common_multiple(together, cycle_of(format, x, k));
            }
        ck_assert_uint_ge(together, LONG_CYCLE);
        trial_release(&trial);
    }
    pool_empty(&session.pool);
    free(session.kernels);
}

START_TEST(no_chain_settles_overflows_or_soon_repeats) {
    DeviceInfo devices[] = {hopper_info(),
                            cpu_info(16),
                            {.backend = &opencl_backend, .max_group = 256, .max_buffer_bytes = GIB(1)}};
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        assert_chains_move("fp64.fma", FORMAT_FP64, devices[i]);
        assert_chains_move("fp32.fma", FORMAT_FP32, devices[i]);
        assert_chains_move("fp16.fma", FORMAT_FP16, devices[i]);
    }
    assert_chains_move("bf16.fma", FORMAT_BF16, hopper_info());
    ck_assert(settles(FORMAT_FP32, 0.3, 0.1));
}

Suite *test_suite(void) {
    return SUITE_OF("arithmetic", known_values_have_their_bits,
                    every_finite_number_of_16_bits_is_stored_as_it_was_read,
                    rounding_is_to_the_nearest_with_ties_to_even, no_chain_settles_overflows_or_soon_repeats);
}
