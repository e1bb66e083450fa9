/* What is settled before a device runs: variants, sizes and physical limits. */
#include "bench/catalogue.h"
#include "bench/harness/benchmark.h"
#include "bench/telemetry/telemetry.h"
#include "calib/limits.h"
#include "tests/bench/host_device.h"
#include "tests/support/support.h"
#include <math.h>

#define ck_assert_settings(settings, expected)                                                               \
    do {                                                                                                     \
        Settings got = (settings);                                                                           \
        ck_assert_str_eq(got.text, expected);                                                                \
    } while (0)

START_TEST(later_settings_replace_earlier_ones_by_whole_name) {
    ck_assert_settings(settings_merge(" GROUP=256  GROUPS=3 set=1", "GROUP=64 PER=2"),
                       "GROUP=64 GROUPS=3 set=1 PER=2");
    ck_assert_settings(settings_merge(NULL, NULL), "");
    ck_assert_settings(settings_macros("groups=8 WIDTH=4 set=1 TX=2"), "WIDTH=4 TX=2");
    ck_assert_uint_eq(settings_value("GROUPS=3", "GROUP", 7), 7);
    ck_assert_uint_eq(settings_value(settings_with("set=1", "set", GIB(48)).text, "set", 0), GIB(48));
}

START_TEST(a_name_is_matched_whole) {
    const char *settings = "KIND=FP8 DOT=AMD_WMMA STREAMING=0";
    ck_assert(settings_have(settings, "KIND=FP8") && settings_have(settings, "DOT"));
    ck_assert(!settings_have(settings, "DOT=AMD") && !settings_have(settings, "KIND=FP80"));
    ck_assert(!settings_have(settings, "STREAM") && !settings_have(NULL, "KIND"));
    ck_assert_str_eq(settings_text(settings, "STREAMING"), "0");
    ck_assert_str_eq(settings_text(settings, "STREAM"), "");
}

START_TEST(a_group_halves_down_to_one_thread_and_keeps_whole_rows) {
    Settings settings = {"GROUP=1024 TX=32"};
    for (uint64_t group = 512; group; group /= 2) {
        ck_assert(settings_halve_group(&settings));
        ck_assert_uint_eq(settings_value(settings.text, "GROUP", 0), group);
        ck_assert_uint_eq(group % settings_value(settings.text, "TX", 0), 0);
    }
    ck_assert(!settings_halve_group(&settings));
}

START_TEST(candidates_suit_the_device) {
    const Benchmark benchmark = {.variants = VARIANTS({ON_GPU, "GROUP=512"}, {ON_GPU | FIRST, "GROUP=256"},
                                                      {ON_GPU | IF(HAS_WGMMA), "GROUP=384"},
                                                      {ON_GPU | UNLESS(HAS_SCALAR_WARPS), "GROUP=32"},
                                                      {ON_CPU | FIRST, "GROUP=1 WIDTH=16"})};
    DeviceInfo info = hopper_info();
    Candidates found = candidates_of(&benchmark, &info);
    ck_assert(found.count == 3 && found.first_count == 1);
    ck_assert_settings(found.list[0], "GROUP=256");
    ck_assert_settings(found.list[2], "GROUP=384");

    info = (DeviceInfo){.backend = &opencl_backend, .type = DEVICE_GPU, .max_group = 64};
    found = candidates_of(&benchmark, &info);
    ck_assert_uint_eq(found.count, 2);
    ck_assert_settings(found.list[0], "GROUP=64");

    info = cpu_info(8);
    found = candidates_of(&benchmark, &info);
    ck_assert_uint_eq(found.count, 1);
    ck_assert_settings(found.list[0], "GROUP=1 WIDTH=8");
}

static Candidates product_candidates(const char *id, unsigned units, uint64_t size) {
    DeviceInfo info = hopper_info();
    info.units = units;
    return candidates_at(catalogue_find(id), &info, size);
}

static bool offers(const Candidates *candidates, const char *words) {
    for (size_t i = 0; i < candidates->first_count; i++)
        if (strings_equal(settings_merge(candidates->list[i].text, words).text, candidates->list[i].text))
            return true;
    return false;
}

/* Each was the fastest tile on a chip with 132 units. */
START_TEST(a_products_tile_follows_from_its_size) {
    static const struct {
        const char *id;
        uint64_t size;
        const char *tile;
    } winners[] = {
        {"matmul.tensor", 1024, "BN=64"},
        {"matmul.tensor", 1536, "BN=144"},
        {"matmul.tensor", 2560, "BN=208"},
        {"matmul.tensor", 3000, "BN=192"},
        {"matmul.tensor", 0, "BN=256"},
        {"matmul.fp8", 2048, "BN=128"},
        {"matmul.fp8", 5000, "BN=224"},
        {"matmul.fp8", 8192, "BN=256"},
        {"convnet.tensor", 0, "BN=256"},
        {"matmul.tuned", 1024, "TMA=1 GROUP=256 TN=8"},
        {"matmul.tuned", 1536, "TMA=1 GROUP=384 TN=8"},
        {"matmul.tuned", 0, "TMA=1 GROUP=384 TN=16"},
    };
    for (size_t i = 0; i < COUNT_OF(winners); i++) {
        Candidates found = product_candidates(winners[i].id, 132, winners[i].size);
        ck_assert_msg(offers(&found, winners[i].tile), "%s lacks %s", winners[i].id, winners[i].tile);
        ck_assert_uint_le(found.count, 5); /* a short race */
    }
    Candidates slice = product_candidates("matmul.tensor", 16, 1024); /* 32 tiles of 256 keep it full */
    ck_assert(offers(&slice, "BN=256") && !offers(&slice, "BN=64"));
}

START_TEST(every_size_and_chip_has_a_first_tile) {
    static const unsigned units[] = {2, 7, 16, 78, 114, 132};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (uint64_t size = 1; size < 40000; size += size / 3 + 1) {
            Candidates found = product_candidates("matmul.tensor", units[i], size);
            ck_assert_msg(found.first_count > 0, "none for %u units at size %u", units[i], (unsigned)size);
            ck_assert_uint_eq(found.proven_count, found.count);
        }
}

START_TEST(ids_are_unique_and_every_device_has_a_first_variant) {
    const DeviceInfo devices[] = {
        hopper_info(), cpu_info(4), cpu_info(1), {.backend = &opencl_backend, .max_group = 64}};
    for (size_t i = 0; catalogue_at(i); i++) {
        const Benchmark *benchmark = catalogue_at(i);
        ck_assert_ptr_eq(catalogue_find(benchmark->id), benchmark);
        for (size_t j = 0; j < COUNT_OF(devices); j++) {
            Candidates found = candidates_of(benchmark, &devices[j]);
            bool absent = benchmark->why_unsupported && benchmark->why_unsupported(benchmark, &devices[j]);
            ck_assert_msg(absent || found.first_count || !found.count, "%s on device %zu", benchmark->id, j);
        }
    }
}

START_TEST(sizes_go_past_32_bits) {
    DeviceInfo info = hopper_info();
    const Benchmark *read = catalogue_find("dram.read");
    ck_assert_uint_eq(memory_budget(&info), GIB(79) / 4);
    ck_assert_uint_gt(size_largest(read, &info, memory_budget(&info)), GIB(18));
    ck_assert_uint_gt(size_largest(catalogue_find("vecadd"), &info, GIB(70)), UINT64_C(1) << 32);
    info.cache_bytes = GIB(3);
    ck_assert_uint_ge(size_usual(read, &info), GIB(8));
}

START_TEST(the_largest_size_fits_the_budget_and_the_largest_buffer) {
    Random random = {7};
    DeviceInfo info = hopper_info();
    for (size_t i = 0; catalogue_at(i); i++) {
        const Sizes *sizes = &catalogue_at(i)->sizes;
        for (int turn = 0; sizes->least && turn < 50; turn++) {
            uint64_t budget = (uint64_t)exp2(20 + 20 * random_uniform(&random));
            info.max_buffer_bytes = (uint64_t)exp2(20 + 20 * random_uniform(&random));
            double bytes =
                sizes->bytes * pow((double)size_largest(catalogue_at(i), &info, budget), sizes->dimensions);
            double room = fmin((double)budget, (double)info.max_buffer_bytes * sizes->buffers);
            ck_assert_msg(bytes <= room && bytes + sizes->bytes > room / 20, "%s takes %g of %g",
                          catalogue_at(i)->id, bytes, room);
        }
    }
}

START_TEST(every_benchmark_agrees_with_the_table_of_measurements) {
    for (size_t i = 0; catalogue_at(i); i++) {
        const Benchmark *benchmark = catalogue_at(i);
        MeasurementType type = measurement_type(benchmark->id);
        ck_assert_msg(type.known && !benchmark->unit, "%s needs a row, and no unit of its own",
                      benchmark->id);
        ck_assert_int_eq(type.group == GROUP_WORKLOAD, (benchmark->flags & WORKLOAD) != 0);
    }
}

static double limit_of(const char *id, DeviceInfo info, Switch mig) {
    Record *record = record_new(info.name);
    device_info_put(&info, &record->device);
    record->device.mig = mig;
    double limit = measurement_limit(&record->device, NULL, id, NAN);
    record_free(record);
    return limit;
}

START_TEST(limits_are_the_datasheets) {
    ck_assert_double_eq_tol(limit_of("dram.copy", hopper_info(), SWITCH_OFF), 3352e9, 1e9);
    ck_assert_double_eq_tol(limit_of("fp32.fma", hopper_info(), SWITCH_OFF), 66.9e12, 0.1e12);
    ck_assert_double_eq_tol(limit_of("fp64.fma", hopper_info(), SWITCH_OFF), 33.5e12, 0.1e12);
    ck_assert_double_eq_tol(limit_of("matmul.naive", hopper_info(), SWITCH_OFF), 66.9e12, 0.1e12);
    DeviceInfo rated = hopper_info();
    rated.max_clock_hz = 1.83e9; /* the clock of the datasheet's tensor rates */
    ck_assert_double_eq_tol(limit_of("tensor.bf16", rated, SWITCH_OFF), 989.4e12, 0.1e12);
    ck_assert_double_eq_tol(limit_of("tensor.fp16.acc16", rated, SWITCH_OFF), 989.4e12, 0.1e12);
    ck_assert_double_eq_tol(limit_of("tensor.fp8.sparse", rated, SWITCH_OFF), 3957.8e12, 0.2e12);
}

START_TEST(only_the_chips_own_limit_makes_a_rate_impossible) {
    static const struct {
        const char *id, *given;
        double value, limit;
        bool impossible, above_given;
    } cases[] = {{"fp32.fma", "fp32=1GFLOP/s", 60e12, 1e9, false, true},
                 {"fp32.fma", "fp32=1GFLOP/s", 90e12, 1e9, true, true},
                 {"fp32.fma", "fp32=100TFLOP/s", 90e12, 100e12, false, false},
                 {"matmul.tuned", "fp32=1GFLOP/s", 50e12, 1e9, false, true},
                 {"image.read", "image.read=1GB/s", 1e12, 1e9, false, true},
                 {"link.h2d", "link.h2d=8GB/s", 25e9, 8e9, false, true},
                 {"link.d2h", "link.h2d=1GB/s,link.d2h=8GB/s", 6e9, 8e9, false, false}};
    DeviceInfo info = hopper_info();
    Record *record = record_new(info.name);
    device_info_put(&info, &record->device);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        GivenLimits given = {0};
        Error error;
        ck_assert(given_limits_parse(&given, cases[i].given, &error));
        Measurement *row = record_add_measurement(record, cases[i].id, measurement_type(cases[i].id).unit);
        row->value = cases[i].value;
        LimitCheck check = measurement_check_limit(&record->device, &given, row);
        ck_assert_msg(check.limit == cases[i].limit && check.impossible == cases[i].impossible &&
                          check.above_given == cases[i].above_given,
                      "case %zu", i);
    }
    record_free(record);
}

START_TEST(an_unknown_limit_is_not_guessed) {
    DeviceInfo future = hopper_info(), jetson = hopper_info();
    device_info_set_capability(&future, 99, 0);
    jetson.unified_memory = true;
    ck_assert_double_nan(limit_of("fp32.fma", future, SWITCH_OFF));
    ck_assert_double_nan(limit_of("fp32.fma", cpu_info(8), SWITCH_OFF));
    ck_assert_double_nan(limit_of("fp32.div", hopper_info(), SWITCH_OFF));
    ck_assert_double_nan(limit_of("latency.dram", hopper_info(), SWITCH_OFF));
    ck_assert_double_nan(limit_of("dram.read", jetson, SWITCH_OFF));
    ck_assert_double_nan(limit_of("dram.read", hopper_info(), SWITCH_ON));
}

static uint64_t memory_under(const char *groups, const char *path, const char *limit) {
    TestPath root = temp_folder();
    temp_file(&root, "proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:   8000 kB\n");
    temp_file(&root, "proc/self/cgroup", groups);
    temp_file(&root, "sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
    temp_file(&root, path, limit);
    return host_memory_bytes(root.text);
}

START_TEST(a_control_group_limits_the_hosts_memory) {
    const char *v2 = "0::/slurm/job_7/step_0\n", *v1 = "5:cpu,cpuacct:/other\n4:memory:/slurm/job_7\n0::/\n";
    ck_assert_uint_eq(memory_under(v2, "sys/fs/cgroup/slurm/job_7/memory.max", "4096\n"), 4096);
    ck_assert_uint_eq(memory_under(v2, "sys/fs/cgroup/slurm/memory.high", "4096\n"), 4096);
    ck_assert_uint_eq(memory_under(v2, "sys/fs/cgroup/memory.max", "4096\n"), 4096);
    ck_assert_uint_eq(memory_under(v2, "sys/fs/cgroup/slurm/job_8/memory.max", "4096\n"), 8192000);
    ck_assert_uint_eq(memory_under(v1, "sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "4096\n"),
                      4096);
    ck_assert_uint_eq(memory_under(v1, "sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n"), 4096);
    ck_assert_uint_eq(memory_under(v1, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"),
                      8192000);
    ck_assert_uint_eq(memory_under(v1, "sys/fs/cgroup/memory/other/memory.limit_in_bytes", "4096\n"),
                      8192000);
}

Suite *test_suite(void) {
    return SUITE_OF("planning", a_control_group_limits_the_hosts_memory,
                    every_benchmark_agrees_with_the_table_of_measurements,
                    later_settings_replace_earlier_ones_by_whole_name, a_name_is_matched_whole,
                    a_products_tile_follows_from_its_size, every_size_and_chip_has_a_first_tile,
                    a_group_halves_down_to_one_thread_and_keeps_whole_rows, candidates_suit_the_device,
                    ids_are_unique_and_every_device_has_a_first_variant, sizes_go_past_32_bits,
                    the_largest_size_fits_the_budget_and_the_largest_buffer, limits_are_the_datasheets,
                    only_the_chips_own_limit_makes_a_rate_impossible, an_unknown_limit_is_not_guessed);
}
