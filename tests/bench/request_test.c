/* The tasks that follow from a request. */
#include "base/memory.h"
#include "bench/catalogue.h"
#include "bench/curves.h"
#include "bench/run/run.h"
#include "bench/run/stages.h"
#include "tests/bench/host_device.h"
#include "tests/support/support.h"
#include <stdlib.h>

static void use_empty_cache(void) {
    setenv("XDG_CACHE_HOME", temp_folder().text, 1);
}

/* The first job of a request. If it tunes in full, its first candidate wins and is remembered. */
static Job plan_and_tune(const Request *request, const DeviceInfo *info) {
    Tasks tasks = request_tasks(request, info);
    Task *task = &tasks.tasks[0];
    Job job = task->job;
    *APPEND(task->rounds, task->round_count) = (Outcome){
        .status = STATUS_OK, .choice = {.settled = true, .variant = job_candidates(&job, info).list[0]}};
    request_remember_tuning(&tasks, info);
    tasks_free(&tasks);
    return job;
}

static Job job_for_baseline(const char *id, const char *variant) {
    DeviceInfo info = hopper_info();
    Record *base = record_new(info.name);
    record_add_measurement(base, id, measurement_type(id).unit)->method.variant = string_copy(variant);
    Request request = request_repeating(base, NULL, 0);
    Job job = plan_and_tune(&request, &info);
    record_free(base);
    return job;
}

START_TEST(a_check_takes_the_baselines_variant_and_leaves_the_winner_alone) {
    use_empty_cache();
    DeviceInfo info = hopper_info();
    for (size_t i = 0; catalogue_at(i); i++) {
        const Benchmark *benchmark = catalogue_at(i);
        Candidates all = candidates_of(benchmark, &info);
        if (!benchmark->files || !all.count)
            continue;
        const char *last = all.list[all.count - 1].text;
        Job job = job_for_baseline(benchmark->id, settings_with(last, "set", 4096).text);
        ck_assert(!plan_and_tune(&(Request){.only = benchmark->id}, &info).choice.settled);
        ck_assert(!job_for_baseline(benchmark->id, last).choice.settled);
        Candidates tried = job_candidates(&job, &info);
        ck_assert_uint_eq(tried.count, 1);
        ck_assert_str_eq(tried.list[0].text, last);
    }
}

START_TEST(only_a_variant_that_is_on_offer_is_required) {
    use_empty_cache();
    ck_assert(settings_have(job_for_baseline("latency.launch", "GROUP=64").required.text, "GROUP=64"));
    ck_assert(!job_for_baseline("latency.launch", "GROUP=256 -I/elsewhere").required.text[0]);
    ck_assert(!job_for_baseline("latency.launch", "GROUP=0").required.text[0]);
    ck_assert(!job_for_baseline("matmul.vendor", "algorithm=1").required.text[0]);
}

START_TEST(a_new_cublas_is_tuned_again_and_nothing_else_is) {
    use_empty_cache();
    DeviceInfo info = hopper_info();
    const Request vendor = {.only = "matmul.vendor"}, own = {.only = "matmul.tuned"};
    info.blas_version = 120804;
    ck_assert(!plan_and_tune(&vendor, &info).choice.settled && !plan_and_tune(&own, &info).choice.settled);
    ck_assert(plan_and_tune(&vendor, &info).choice.settled);
    info.blas_version = 120901;
    ck_assert(!plan_and_tune(&vendor, &info).choice.settled && plan_and_tune(&own, &info).choice.settled);
}

START_TEST(a_default_run_measures_the_driver_and_its_compiler) {
    for (RunMode mode = MODE_DEFAULT; mode <= MODE_HEALTH; mode++) {
        const Request request = {.mode = mode};
        const bool is_wanted = mode == MODE_DEFAULT || mode == MODE_FULL;
        ck_assert(request_wants(&request, catalogue_find("compiler.math")) == is_wanted);
        ck_assert(request_wants(&request, catalogue_find("driver.start")) == is_wanted);
    }
}

START_TEST(the_anatomy_runs_in_full_by_name_or_from_a_baseline) {
    const Benchmark *probe = catalogue_find("atomic.word");
    for (RunMode mode = MODE_DEFAULT; mode <= MODE_HEALTH; mode++) {
        ck_assert(request_wants(&(Request){.mode = mode}, probe) == (mode == MODE_FULL));
        ck_assert(request_wants(&(Request){.mode = mode, .only = "!dram.*"}, probe) == (mode == MODE_FULL));
    }
    ck_assert(request_wants(&(Request){.only = "atomic.*,!dram.*"}, probe));
    ck_assert_ptr_eq(job_for_baseline(probe->id, NULL).benchmark, probe);
}

START_TEST(a_group_that_a_product_refuses_still_has_a_tile) {
    const Benchmark *product = catalogue_find("matmul.tensor");
    const DeviceInfo info = hopper_info();
    ck_assert(product->predict(product, "WGMMA=1 GROUP=128 CLUSTER=2 BN=256", 4096, &info) > 0);
}

START_TEST(hoppers_bandwidth_curve_keeps_its_requests_apart) {
    DeviceInfo info = hopper_info();
    info.cache_bytes = MIB(50), info.cache_is_exact = true;
    SweepPoints plan = {0};
    ck_assert_str_eq(sweeps[1].name, "bandwidth");
    sweeps[1].plan(&plan, &info);
    for (const SweepPoint *point = plan.points; point < plan.points + plan.count; point++) {
        uint64_t set = (uint64_t)point->x, bytes = set * settings_value(point->extra.text, "copies", 1);
        bool is_small_set_in_l2 = set > KIB(256) && set < MIB(16);
        ck_assert(is_small_set_in_l2 ? bytes >= MIB(12) && bytes <= MIB(16) : bytes == set);
    }
    ck_assert_uint_gt(plan.count, 20);
    free(plan.points);
}

START_TEST(a_quick_check_reads_the_draw_only_under_a_tight_power_limit) {
    const Request quick = {.mode = MODE_QUICK, .for_health = true};
    Record *record = record_new("a card");
    Measurement *row = record_add_measurement(record, "fp32.fma", "FLOP/s");
    row->status = STATUS_OK;
    row->value = 1e12;
    record->device.power_limit_w = record->device.default_power_limit_w = 700;
    ck_assert_ptr_null(request_brief_soak(&quick, record));
    record->device.power_limit_w = 400;
    ck_assert_pstr_eq(request_brief_soak(&quick, record), "fp32.fma");
    record->device.power_limit_w = record->device.default_power_limit_w = 72;
    ck_assert_pstr_eq(request_brief_soak(&quick, record), "fp32.fma");
    record_free(record);
}

Suite *test_suite(void) {
    return SUITE_OF(
        "request", the_anatomy_runs_in_full_by_name_or_from_a_baseline,
        a_group_that_a_product_refuses_still_has_a_tile, hoppers_bandwidth_curve_keeps_its_requests_apart,
        a_default_run_measures_the_driver_and_its_compiler,
        a_quick_check_reads_the_draw_only_under_a_tight_power_limit,
        a_check_takes_the_baselines_variant_and_leaves_the_winner_alone,
        only_a_variant_that_is_on_offer_is_required, a_new_cublas_is_tuned_again_and_nothing_else_is);
}
