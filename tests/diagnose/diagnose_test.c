/* The rules, on a device with an H100's roofs. */
#include "base/memory.h"
#include "calib/diagnose/diagnose.h"
#include "import/open.h"
#include "record/record_io.h"
#include "tests/support/support.h"
#include <math.h>
#include <string.h>

#define GB 1e9

static Record *board(void) {
    Error error;
    Record *record =
        record_from_typed_roofs("dram=3200GB/s,l1=32000GB/s,shared=33000GB/s,fp32=66TFLOP/s", &error);
    record->device.compute_units = 132;
    return record;
}

static void add_rate(Record *record, const char *id, const char *unit, double value) {
    Measurement *measurement = record_add_measurement(record, id, unit);
    measurement->status = STATUS_OK;
    measurement->value = value;
}

/* A kernel of 1 GB at `share` of its roof. */
static Point *kernel(Record *record, double intensity, double share) {
    record_clear_points(record);
    Point *point = record_add_point(record, "k");
    point->precision = string_copy("fp32");
    point->flops = intensity * GB;
    point->bytes[LEVEL_DRAM] = GB;
    point->seconds = fmax(GB / 3200e9, point->flops / 66e12) / share;
    return point;
}

#define assert_findings(record, wanted)                                                                      \
    do {                                                                                                     \
        Text codes = finding_codes(record);                                                                  \
        ck_assert_str_eq(text_string(&codes), (wanted));                                                     \
        text_free(&codes);                                                                                   \
    } while (0)

static Text finding_codes(Record *record) {
    Text codes = {0};
    record_derive(record);
    for (size_t i = 0; i < record->points->finding_count; i++)
        text_printf(&codes, "%s%s", i ? " " : "", record->points->findings[i].code);
    return codes;
}

START_TEST(a_time_of_zero_is_no_time) {
    Record *record = board();
    kernel(record, 0.1, 1)->seconds = 0;
    assert_findings(record, "unexplained");
    record_free(record);
}
END_TEST

START_TEST(standing_goes_by_share_of_the_roof) {
    static const struct {
        double share;
        const char *code;
    } cases[] = {{0.64, "unexplained"}, {0.66, "near-roof"}, {0.84, "near-roof"},
                 {0.86, "at-roof"},     {1.03, "at-roof"},   {1.2, "above-roof"}};
    Record *record = board();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kernel(record, 100, cases[i].share);
        assert_findings(record, cases[i].code);
    }
    record_measurement(record, "fp32.fma")->lower_bound = true;
    assert_findings(record, "at-roof");
    record_measurement(record, "fp32.fma")->lower_bound = false;
    add_rate(record, "fp32.fma.constant", "FLOP/s", 80e12);
    assert_findings(record, "at-roof");
    record_free(record);
}
END_TEST

START_TEST(dram_is_judged_by_the_nearest_mix) {
    Record *record = record_new("board");
    add_rate(record, "dram.read", "B/s", 3200e9);
    add_rate(record, "dram.copy", "B/s", 2800e9);
    Point *point = kernel(record, 0, 0.8);
    assert_findings(record, "near-roof");
    point->evidence.read_share = 0.5;
    assert_findings(record, "at-roof");
    ck_assert_contains(point->findings[0].evidence, "80% of the dram roof"); /* as in its row */
    ck_assert_ptr_eq(strchr(point->findings[0].evidence, '%'), strrchr(point->findings[0].evidence, '%'));
    record_remove_measurement(record, 0);
    kernel(record, 0, 0.95); /* reads, 9% faster than the copy that is now the roof */
    assert_findings(record, "at-roof");
    record_free(record);
}
END_TEST

START_TEST(waste_ranks_above_the_roof) {
    Record *record = board();
    Point *point = kernel(record, 0.01, 0.95);
    point->counted = COUNTED_MEASURED;
    point->evidence.sector_use = 0.125;
    assert_findings(record, "uncoalesced at-roof");
    point->evidence.request_bytes = 0.125 * GB;
    assert_findings(record, "uncoalesced at-roof");
    point->evidence.sector_use = 0.6; /* a filter's edge pixels, which L1 serves */
    point->evidence.request_bytes = 1.7 * GB;
    assert_findings(record, "at-roof");
    kernel(record, 1, 0.9)->evidence.needed_bytes = GB / 3;
    assert_findings(record, "redundant-traffic at-roof");
    record_free(record);
}
END_TEST

START_TEST(rereading_is_waste_only_where_it_outweighs_the_arithmetic) {
    Record *record = board();
    kernel(record, 2.25, 0.7)->evidence.request_bytes = 5 * GB; /* a naive 3x3 filter */
    assert_findings(record, "redundant-traffic near-roof");
    add_rate(record, "l2.read", "B/s", 7800e9);
    record->points->bytes[LEVEL_L2] = 2.4 * GB; /* busy, but not with rereading */
    assert_findings(record, "redundant-traffic near-roof");
    kernel(record, 680, 0.12)->evidence.shared_bytes = 4 * 680 * GB; /* one output a thread */
    assert_findings(record, "redundant-traffic");
    Point *point = kernel(record, 680, 0.72); /* 8x8 outputs a thread */
    point->evidence.shared_bytes = 0.5 * 680 * GB;
    point->evidence.occupancy = 0.125;
    assert_findings(record, "near-roof");
    record_measurement(record, "l1.read")->value = 200e12; /* as on a CPU, where L1 outruns the FMAs */
    kernel(record, 680, 0.01)->evidence.request_bytes = 4 * 680 * GB;
    assert_findings(record, "redundant-traffic");
    record_free(record);
}
END_TEST

START_TEST(findings_go_by_the_time_saved) {
    Record *record = board();
    Point *point = kernel(record, 0, 0.1);
    point->evidence.sector_use = 0.6;
    point->evidence.shared_bytes = 2 * GB;
    point->evidence.bank_ways = 32;
    assert_findings(record, "bank-conflicts uncoalesced");
    point->evidence.sector_use = 0.2;
    assert_findings(record, "uncoalesced bank-conflicts");
    record_free(record);
}
END_TEST

START_TEST(too_little_in_flight) {
    Record *record = board();
    Point *point = kernel(record, 1, 0.05);
    point->evidence.occupancy = 0.1;
    point->evidence.groups = 8;
    assert_findings(record, "small-grid");
    point->evidence.groups = 8000;
    assert_findings(record, "low-occupancy");
    point = kernel(record, 100, 0.3);
    point->evidence.dependency_stalls = 0.7;
    assert_findings(record, "dependent-chain");
    point = kernel(record, 100, 0.3);
    point->evidence.registers = 64;
    point->evidence.spill_bytes = 512;
    assert_findings(record, "register-spill");
    add_rate(record, "latency.launch", "s", 3e-6);
    kernel(record, 1, 0.1)->launches = 1000;
    assert_findings(record, "launch-bound");
    record_free(record);
}
END_TEST

START_TEST(a_cause_comes_before_its_effect) {
    Record *record = board();
    Point *point = kernel(record, 680, 0.1);
    point->evidence.shared_bytes = 4 * 680 * GB;
    point->evidence.bank_ways = 2;
    assert_findings(record, "bank-conflicts redundant-traffic");
    ck_assert_double_lt(point->findings[0].saving_seconds, point->findings[1].saving_seconds);
    record_free(record);
}
END_TEST

START_TEST(counters_explain_only_a_kernel_below_its_roof) {
    static const struct {
        double wave_fill, issue_busy, memory_stalls, barrier_stalls, l1_busy;
        const char *codes;
    } cases[] = {{1, 0.8, 0.3, 0, 0.1, "instruction-bound"},
                 {1, 0.3, 0.8, 0, 0.1, "memory-latency"},
                 {0.55, 0.3, 0.8, 0, 0.1, "partial-wave memory-latency"},
                 {1, 0.3, 0.2, 0.6, 0.1, "barrier-stalls"},
                 {0.55, 0.3, 0.8, 0, 0.9, "unexplained"},
                 {1, 0.3, 0.3, 0.1, 0.1, "unexplained"}};
    Record *record = board();
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        Evidence *e = &kernel(record, 0.1, i % 2 ? 0.9 : 0.3)->evidence;
        e->arithmetic_share = 0.1;
        e->wave_fill = cases[i / 2].wave_fill;
        e->issue_busy = cases[i / 2].issue_busy;
        e->memory_stalls = cases[i / 2].memory_stalls;
        e->barrier_stalls = cases[i / 2].barrier_stalls;
        e->l1_busy = cases[i / 2].l1_busy;
        assert_findings(record, i % 2 ? "at-roof" : cases[i / 2].codes);
    }
    record_free(record);
}
END_TEST

START_TEST(a_missing_roof_is_named_and_no_other_stands_in) {
    Record *record = record_new("board");
    add_rate(record, "dram.read", "B/s", 3200e9);
    add_rate(record, "tensor.bf16", "FLOP/s", 950e12);
    Point *point = kernel(record, 100, 0.7);
    point->evidence.occupancy = 0.125; /* enough, as its roof would show */
    assert_findings(record, "unexplained");
    ck_assert_ptr_null(point->roof);
    ck_assert_contains(point->findings[0].advice, "fp32.fma");
    record_remove_measurement(record, 1);
    assert_findings(record, "unexplained");
    ck_assert_ptr_null(point->roof);
    point = kernel(record, 0.1, 0.3);
    assert_findings(record, "unexplained");
    ck_assert_str_eq(point->roof, "dram");
    record_remove_measurement(record, 0);
    add_rate(record, "fp32.fma", "FLOP/s", 66e12);
    assert_findings(record, "unexplained");
    ck_assert_ptr_null(point->roof);
    ck_assert_contains(point->findings[0].advice, "dram.read");
    record_free(record);
}
END_TEST

static void add_series(Curve *curve, double chains, double low_rate, double high_rate) {
    CurveSeries *series = curve_add_series(curve, "chains");
    series->chains = chains;
    *APPEND(series->samples, series->sample_count) = (CurveSample){0.125, low_rate};
    *APPEND(series->samples, series->sample_count) = (CurveSample){1, high_rate};
}

START_TEST(the_devices_own_curve_decides) {
    Record *record = board();
    Point *point = kernel(record, 100, 0.3);
    point->evidence.chains = 1;
    point->evidence.occupancy = 1;
    assert_findings(record, "unexplained");
    Curve *curve = record_add_curve(record, "occupancy");
    add_series(curve, 1, 5e12, 22e12);
    add_series(curve, 8, 60e12, 66e12);
    assert_findings(record, "dependent-chain");
    ck_assert_contains(point->findings[0].evidence, "33%");
    record_free(record);
}
END_TEST

static Record *cpu(void) {
    Record *record = record_new("cpu");
    record->device.type = DEVICE_CPU;
    add_rate(record, "dram.read", "B/s", 25e9);
    add_rate(record, "dram.write", "B/s", 20e9);
    add_rate(record, "dram.copy", "B/s", 40e9);
    add_rate(record, "l1.read", "B/s", 300e9);
    add_rate(record, "fp32.fma", "FLOP/s", 200e9);
    return record;
}

/* 1 GB on that CPU, which takes 25 ms at its roof. Each FLOP per byte takes 5 ms. */
static Evidence *cpu_kernel(Record *record, double intensity, double milliseconds) {
    Point *point = kernel(record, intensity, 1);
    point->seconds = milliseconds / 1000;
    point->evidence.read_share = 0.5;
    point->evidence.vector_use = 1;
    return &point->evidence;
}

START_TEST(a_cpus_limit_must_account_for_the_time) {
    Record *record = cpu();
    cpu_kernel(record, 20, 130)->load_bytes = 36 * GB; /* 120 ms */
    assert_findings(record, "near-roof load-bound");
    ck_assert_double_eq_tol(record->points->findings[1].saving_seconds, 0.02, 1e-9);
    cpu_kernel(record, 20, 130)->load_bytes = 30 * GB; /* no longer than the arithmetic */
    assert_findings(record, "near-roof");
    ck_assert_contains(record->points->findings[0].evidence, "0.75 loads per multiply-add");
    cpu_kernel(record, 20, 130)->load_bytes = 60 * GB; /* it runs faster than that */
    assert_findings(record, "near-roof");
    cpu_kernel(record, 20, 300)->load_bytes = 36 * GB;
    assert_findings(record, "unexplained");
    ck_assert_contains(record->points->findings[0].advice, "perf");

    cpu_kernel(record, 4, 48); /* 25 ms and 20 ms */
    assert_findings(record, "no-overlap");
    record->points->evidence.vector_use = NAN;
    assert_findings(record, "unexplained");
    cpu_kernel(record, 4, 60);
    assert_findings(record, "unexplained");
    cpu_kernel(record, 4, 28);
    assert_findings(record, "at-roof");

    Evidence *evidence = cpu_kernel(record, 0, 48); /* reads take 20 ms, and writes 25 ms */
    evidence->burst_bytes = 262144, evidence->run_bytes = 512;
    assert_findings(record, "no-overlap");
    ck_assert_contains(record->points->findings[0].evidence, "allows 22.2 GB/s");
    record->points->seconds = 0.1;
    assert_findings(record, "short-runs");
    record->device.type = DEVICE_GPU;
    assert_findings(record, "unexplained");
    record_free(record);
}
END_TEST

START_TEST(scalar_code_and_a_busy_host_explain_only_what_they_can) {
    Record *record = cpu();
    cpu_kernel(record, 20, 1000)->vector_use = 0.125;
    assert_findings(record, "scalar-code");
    cpu_kernel(record, 20, 400)->vector_use = 0.125; /* faster than one lane can be */
    assert_findings(record, "unexplained");
    record->run.host_load = 0.3;
    assert_findings(record, "unexplained");
    cpu_kernel(record, 20, 200);
    assert_findings(record, "busy-host");
    cpu_kernel(record, 4, 48);
    assert_findings(record, "busy-host no-overlap");
    record->run.host_load = 0.1;
    cpu_kernel(record, 20, 160);
    assert_findings(record, "unexplained");
    record_free(record);
}
END_TEST

static double random_figure(Random *random, double decades) {
    uint64_t kind = random_below(random, 8);
    return kind < 3 ? NAN : kind == 3 ? 0 : pow(10, decades * random_uniform(random) - 2);
}

START_TEST(any_evidence_gives_findings_in_real_numbers) {
    Record *record = board();
    Random random = {4};
    for (int trial = 0; trial < 5000; trial++) {
        Point *point = kernel(record, random_figure(&random, 5), 0.01 + random_uniform(&random));
        double fields[sizeof(Evidence) / sizeof(double)];
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            fields[i] = random_figure(&random, random_below(&random, 2) ? 2 : 14);
        memcpy(&point->evidence, fields, sizeof fields);
        point->bytes[LEVEL_DRAM] = GB * random_figure(&random, 3);
        point->seconds *= trial % 10 ? 1 : NAN;
        point->counted = trial % 3 ? COUNTED_MEASURED : COUNTED_COMPULSORY;
        point->library = trial % 4 == 0;
        record->device.type = trial % 5 < 2 ? DEVICE_CPU : DEVICE_GPU;
        point->kind = (KernelKind)random_below(&random, KIND_COMMUNICATION + 1);
        record_derive(record);
        ck_assert_uint_gt(point->finding_count, 0);
        for (size_t i = 0; i < point->finding_count; i++) {
            const char *text = point->findings[i].evidence;
            if (strstr(text, "nan") || strstr(text, "inf") || strstr(text, " -") || *text == '-')
                ck_abort_msg("trial %d: %s", trial, text);
        }
    }
    record_free(record);
}
END_TEST

/* A launch of 2^22 threads on the stored H100, with 32 MB of its own. */
static Point *counted_kernel(Record *record, const char *precision, double thread_flops, double seconds) {
    record_clear_points(record);
    Point *point = record_add_point(record, "k");
    point->precision = string_copy(precision);
    point->flops = thread_flops * 0x1p22;
    point->bytes[LEVEL_DRAM] = 0x1p25;
    point->seconds = seconds;
    point->counted_by = COUNTED_BY_INSTRUMENTED;
    point->evidence.issue_slots = 0x1p26;
    point->evidence.idle_slots = 0;
    return point;
}

START_TEST(a_busy_pipe_explains_the_time_and_gives_the_least_time) {
    Record *record = record_open("h100-sxm", &(Error){0});
    Point *point = counted_kernel(record, "fp64", 400, 520e-6); /* 200 divisions and 200 additions */
    point->evidence.fp64_slots = 1800 * 0x1p22;
    point->evidence.issue_slots = 2600 * 0x1p22;
    SourceLine lines[] = {{"src/a.cu", .line = 7, .evidence.fp64_slots = 1},
                          {"src/a.cu", .line = 9, .evidence.fp64_slots = 19}};
    point_add_lines(point, lines, COUNT_OF(lines));
    assert_findings(record, "pipe-bound");
    ck_assert_contains(point->findings->evidence, "fp64 instructions");
    ck_assert_contains(point->findings->evidence, "87% of its time. See a.cu:9 (95%).");
    ck_assert_double_eq_tol(point->least_seconds, 452e-6, 2e-6);
    point->evidence.sector_use = 0.25; /* mending that cannot take it under the pipe's time */
    point->seconds = 700e-6;
    assert_findings(record, "pipe-bound uncoalesced");
    ck_assert_double_eq_tol(point->findings[1].saving_seconds, 700e-6 - 452e-6, 2e-6);
    point->evidence.sector_use = 1;
    point->evidence.shared_bytes = 0x1p30; /* read again and again, but at a few percent of the roof */
    point->seconds = 1040e-6;
    assert_findings(record, "unexplained");

    point = counted_kernel(record, "fp32", 800, 840e-6);
    point->evidence.special_slots = 800 * 0x1p22;
    assert_findings(record, "pipe-bound");
    ck_assert_contains(point->findings->evidence, "special functions");

    point = counted_kernel(record, "fp32", 4000 / 32.0, 260e-6); /* one lane of each warp */
    point->evidence.issue_slots = point->evidence.fp32_slots = 2000 * 0x1p22;
    point->evidence.idle_slots = point->evidence.issue_slots * 31 / 32;
    assert_findings(record, "divergence");
    record_free(record);
}
END_TEST

START_TEST(atomics_gathers_the_link_and_l2_are_roofs_too) {
    Record *record = record_open("h100-sxm", &(Error){0});
    Point *point = counted_kernel(record, "fp32", 0, 2e-3);
    point->evidence.atomics = 0x1p22;
    point->evidence.read_share = 1 - 32 / 0x1p25;
    assert_findings(record, "atomic-bound");
    point->evidence.read_share = 1 - 60 / 0x1p25; /* they take over a tenth of its time, but surely not all */
    assert_findings(record, "atomic-bound");
    ck_assert_double_lt(point->findings[0].saving_seconds, 1.8e-3);
    point->evidence.read_share = 0.5; /* each has a word of its own */
    assert_findings(record, "unexplained");

    point = counted_kernel(record, "fp32", 1, 32e-6); /* one word of each sector */
    point->evidence.sector_use = 1.0 / 8;
    point->evidence.request_bytes = 0x1p22;
    assert_findings(record, "uncoalesced");
    ck_assert_contains(point->findings->evidence, "at 90% of this board's rate for scattered reads");
    ck_assert_double_eq_tol(point->least_seconds, 28.9e-6, 1e-7);

    point = counted_kernel(record, "fp32", 1, 700e-6);
    point->evidence.host_bytes = 0x1p25;
    assert_findings(record, "host-memory");

    point = counted_kernel(record, "fp32", 1, 18e-6);
    point->evidence.cached_bytes = 3 * 0x1p25;
    point->evidence.request_bytes = point->bytes[LEVEL_L2] = 4 * 0x1p25;
    assert_findings(record, "at-roof");
    ck_assert_str_eq(point->roof, "l2");
    record_free(record);
}
END_TEST

START_TEST(no_finding_rests_on_uncertain_counts) {
    Record *record = board();
    Point *point = kernel(record, 100, 0.9);
    point->evidence.flops_error = 0.09 * point->flops;
    assert_findings(record, "at-roof");
    point->evidence.flops_error = 0.11 * point->flops;
    assert_findings(record, "unexplained");
    ck_assert(isnan(point->least_seconds));
    record_free(record);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF(
        "diagnosis", a_busy_pipe_explains_the_time_and_gives_the_least_time,
        atomics_gathers_the_link_and_l2_are_roofs_too, no_finding_rests_on_uncertain_counts,
        standing_goes_by_share_of_the_roof, dram_is_judged_by_the_nearest_mix, waste_ranks_above_the_roof,
        rereading_is_waste_only_where_it_outweighs_the_arithmetic, findings_go_by_the_time_saved,
        too_little_in_flight, a_cause_comes_before_its_effect, counters_explain_only_a_kernel_below_its_roof,
        a_missing_roof_is_named_and_no_other_stands_in, the_devices_own_curve_decides,
        a_cpus_limit_must_account_for_the_time, scalar_code_and_a_busy_host_explain_only_what_they_can,
        any_evidence_gives_findings_in_real_numbers, a_time_of_zero_is_no_time);
}
