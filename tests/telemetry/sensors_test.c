/* The sysfs readers, on folder trees laid out as each vendor's kernel does. */
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "bench/telemetry/telemetry.h"
#include "tests/support/support.h"
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#define GPU "{\"type\": \"gpu\", \"vendor\": \"Any\"}"
#define CARD "{\"type\": \"gpu\", \"vendor\": \"Any\", \"pci\": \"0000:03:00.0\"}"
#define THERMAL "sys/class/thermal/"
#define SLOT "sys/bus/pci/devices/0000:03:00.0/"
#define HWMON SLOT "hwmon/hwmon4/"

typedef struct {
    const char *path, *contents;
} File;

typedef struct {
    Reading reading;
    DeviceFacts device;
} Seen;

static TestPath lay_out(const File *files) {
    TestPath parent = temp_folder(), root = path_in(&parent, "a [root]");
    for (; files->path; files++)
        temp_file(&root, files->path, files->contents);
    return root;
}

static Seen look_under(const char *description, const TestPath *root) {
    Seen seen = {.device = device_from(description)};
    Telemetry *telemetry = telemetry_open(&seen.device, root->text);
    telemetry_describe(telemetry, &seen.device);
    seen.reading = telemetry_read(telemetry);
    return seen;
}

static Seen look(const char *description, const File *files) {
    TestPath root = lay_out(files);
    return look_under(description, &root);
}

START_TEST(jetson_thor) {
    static const File files[] = {{"sys/class/devfreq/bwmgr/cur_freq", "4266000000\n"},
                                 {"sys/class/devfreq/gpu-gpc-0/cur_freq", "1575000000\n"},
                                 {"sys/class/devfreq/gpu-nvd-0/cur_freq", "1692000000\n"},
                                 {SLOT "class", "0x030200\n"},
                                 {SLOT "gpu-gpc-0/devfreq/gpu-gpc-0/cur_freq", "1575000000\n"},
                                 {"var/lib/nvpmodel/status", "pmode:0001"},
                                 {0}};
    for (int has_address = 0; has_address < 2; has_address++) {
        Seen seen = look(has_address ? CARD : GPU, files);
        ck_assert_double_eq(seen.reading.clock_hz, 1575e6);
        ck_assert_double_eq(seen.reading.memory_clock_hz, 4266e6);
        ck_assert_str_eq(seen.device.power_mode, "1");
        fields_free(&device_layout, &seen.device);
    }
}

START_TEST(jetson_orin_without_root) {
    static const File files[] = {{"sys/class/devfreq/17000000.gpu/cur_freq", "612000000\n"},
                                 {"sys/kernel/nvpmodel_clk_cap/emc", "2133000000\n"},
                                 {THERMAL "thermal_zone1/type", "gpu-thermal\n"},
                                 {THERMAL "thermal_zone1/temp", "55500\n"},
                                 {THERMAL "thermal_zone1/trip_point_0_type", "critical\n"},
                                 {THERMAL "thermal_zone1/trip_point_0_temp", "104500\n"},
                                 {THERMAL "thermal_zone1/trip_point_1_type", "passive\n"},
                                 {THERMAL "thermal_zone1/trip_point_1_temp", "99000\n"},
                                 {THERMAL "thermal_zone1/trip_point_2_type", "passive\n"},
                                 {THERMAL "thermal_zone1/trip_point_2_temp", "70000\n"},
                                 {0}};
    Seen seen = look(GPU, files);
    ck_assert_double_eq(seen.reading.memory_clock_hz, 2133e6);
    ck_assert(seen.device.slowdown_temperature_c == 99 && seen.device.throttle_known == SWITCH_OFF);
    fields_free(&device_layout, &seen.device);
}

START_TEST(intel_xe) {
    static const File files[] = {{SLOT "class", "0x030000\n"},
                                 {SLOT "tile0/gt0/freq0/act_freq", "2850\n"},
                                 {SLOT "tile0/gt1/freq0/act_freq", "400\n"},
                                 {HWMON "power1_max", "0\n"},
                                 {HWMON "power1_cap", "400000000\n"},
                                 {HWMON "power2_max", "150000000\n"},
                                 {HWMON "power2_rated_max", "190000000\n"},
                                 {HWMON "temp2_input", "66000\n"},
                                 {HWMON "temp2_crit", "100000\n"},
                                 {HWMON "temp3_crit", "105000\n"},
                                 {0}};
    Seen seen = look(CARD, files);
    ck_assert(seen.reading.clock_hz == 2850e6 && seen.reading.temperature_c == 66);
    ck_assert(seen.device.power_limit_w == 150 && seen.device.default_power_limit_w == 190);
    ck_assert(seen.device.slowdown_temperature_c == 100 && seen.device.throttle_known == SWITCH_OFF);
    fields_free(&device_layout, &seen.device);
}

START_TEST(intel_gives_a_file_for_each_cause_of_throttling) {
    static const char *const drivers[][2] = {
        {SLOT "tile0/gt0/freq0/throttle/status", SLOT "tile0/gt0/freq0/throttle/reason_"},
        {SLOT "drm/card1/gt/gt0/throttle_reason_status", SLOT "drm/card1/gt/gt0/throttle_reason_"}};
    static const struct {
        const char *name;
        unsigned throttle;
    } causes[] = {{"none", 0},
                  {"pl1", THROTTLE_POWER},
                  {"pl4", THROTTLE_POWER},
                  {"vr_tdc", THROTTLE_POWER},
                  {"thermal", THROTTLE_THERMAL},
                  {"ratl", THROTTLE_THERMAL},
                  {"prochot", THROTTLE_HARDWARE},
                  {"vr_thermalert", THROTTLE_HARDWARE}};
    for (size_t driver = 0; driver < COUNT_OF(drivers); driver++)
        for (size_t active = 0; active < COUNT_OF(causes); active++) {
            TestPath root = lay_out((const File[]){
                {SLOT "class", "0x030000\n"}, {drivers[driver][0], active ? "1\n" : "0\n"}, {0}});
            for (size_t i = 1; i < COUNT_OF(causes); i++) {
                SCOPED char *path = string_format("%s%s", drivers[driver][1], causes[i].name);
                temp_file(&root, path, i == active ? "1\n" : "0\n");
            }
            Seen seen = look_under(CARD, &root);
            ck_assert_msg(seen.reading.throttle == causes[active].throttle &&
                              seen.device.throttle_known == SWITCH_ON,
                          "%s%s", drivers[driver][1], causes[active].name);
            fields_free(&device_layout, &seen.device);
        }
}

START_TEST(intel_power_comes_from_its_count_of_energy) {
    TestPath root =
        lay_out((const File[]){{SLOT "class", "0x030000\n"}, {HWMON "energy1_input", "900000000\n"}, {0}});
    DeviceFacts device = device_from(CARD);
    Telemetry *telemetry = telemetry_open(&device, root.text);
    double start = clock_seconds();
    ck_assert_double_nan(telemetry_read(telemetry).power_w);
    temp_file(&root, HWMON "energy1_input", "903000000\n");
    usleep(20000);
    double power_w = telemetry_read(telemetry).power_w, seconds = clock_seconds() - start;
    ck_assert(isnan(power_w) ? seconds > 2 : power_w >= 3 / seconds && power_w <= 3 / 0.02);
    fields_free(&device_layout, &device);
}

START_TEST(amd_gives_its_causes_of_throttling_in_a_table) {
    static const struct {
        unsigned char format, revision;
        size_t bytes; /* the mask is the last eight */
        uint64_t mask;
        const char *hot_spot;
        Switch known;
        unsigned throttle;
    } cases[] = {
        {1, 3, 120, 0, "60000", SWITCH_ON, 0},
        {1, 3, 120, UINT64_C(1) << 36, "60000", SWITCH_ON, 0},
        {1, 3, 120, UINT64_C(1) << 36 | 1, "60000", SWITCH_ON, THROTTLE_POWER},
        {1, 3, 120, UINT64_C(1) << 36, "109000", SWITCH_ON, THROTTLE_THERMAL},
        {1, 3, 120, UINT64_C(1) << 34, "60000", SWITCH_ON, THROTTLE_THERMAL},
        {2, 2, 128, UINT64_C(1) << 47 | 1 << 16, "60000", SWITCH_ON, THROTTLE_HARDWARE | THROTTLE_POWER},
        {1, 3, 120, UINT64_MAX, "60000", SWITCH_OFF, 0},
        {1, 3, 119, 1, "60000", SWITCH_OFF, 0},
        {1, 5, 120, 1, "60000", SWITCH_OFF, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TestPath root = lay_out((const File[]){{SLOT "class", "0x030000\n"},
                                               {HWMON "temp1_input", "50000\n"},
                                               {HWMON "temp1_crit", "100000\n"},
                                               {HWMON "temp2_input", cases[i].hot_spot},
                                               {HWMON "temp2_crit", "110000\n"},
                                               {0}});
        unsigned char table[128] = {(unsigned char)cases[i].bytes, 0, cases[i].format, cases[i].revision};
        memcpy(table + cases[i].bytes - 8, &cases[i].mask, 8);
        Error error;
        ck_assert(
            file_write(path_in(&root, SLOT "gpu_metrics").text, table, cases[i].bytes, FILE_REPLACE, &error));
        Seen seen = look_under(CARD, &root);
        ck_assert_msg(seen.device.throttle_known == cases[i].known &&
                          seen.reading.throttle == cases[i].throttle,
                      "case %zu", i);
        ck_assert(seen.reading.temperature_c == 50 && seen.device.slowdown_temperature_c == 100);
        fields_free(&device_layout, &seen.device);
    }
}

START_TEST(jetson_orin) {
    static const File files[] = {
        {"sys/bus/pci/devices/0000:00:00.0/class", "0x060400\n"},
        {"sys/class/devfreq/15340000.vic/cur_freq", "115200000\n"},
        {"sys/class/devfreq/17000000.gpu/cur_freq", "1300500000\n"},
        {"sys/class/devfreq/17000000.gpu/governor", "nvhost_podgov\n"},
        {"sys/kernel/debug/bpmp/debug/clk/emc/rate", "3199000000\n"},
        {"sys/class/hwmon/hwmon1/in1_label", "VDD_IN\n"},
        {"sys/class/hwmon/hwmon1/in1_input", "19000\n"},
        {"sys/class/hwmon/hwmon1/curr1_input", "2000\n"},
        {"sys/class/hwmon/hwmon1/in2_label", "VDD_CPU_GPU_CV\n"},
        {"sys/class/hwmon/hwmon1/in2_input", "5000\n"},
        {"sys/class/hwmon/hwmon1/curr2_input", "1600\n"},
        {THERMAL "thermal_zone0/type", "cpu-thermal\n"},
        {THERMAL "thermal_zone0/temp", "70000\n"},
        {THERMAL "thermal_zone1/type", "gpu-thermal\n"},
        {THERMAL "thermal_zone1/temp", "55500\n"},
        {"var/lib/nvpmodel/status", "pmode:0002 fmode:quiet"},
        {"etc/nvpmodel.conf", "< POWER_MODEL ID=20 NAME=OTHER >\n< POWER_MODEL ID=2 NAME=MODE_30W >\n"},
        {0}};
    Seen seen = look("{\"type\": \"gpu\", \"vendor\": \"Any\", \"pci\": \"0000:00:00.0\"}", files);
    ck_assert_double_eq(seen.reading.clock_hz, 1300.5e6);
    ck_assert_double_eq(seen.reading.memory_clock_hz, 3199e6);
    ck_assert_double_eq_tol(seen.reading.power_w, 8, 1e-9);
    ck_assert_double_eq_tol(seen.reading.temperature_c, 55.5, 1e-9);
    ck_assert_str_eq(seen.device.power_mode, "MODE_30W");
    ck_assert_str_eq(seen.device.governor, "nvhost_podgov");
    ck_assert_str_eq(seen.device.telemetry, "sysfs");
    fields_free(&device_layout, &seen.device);
}

START_TEST(sleeping_jetson_xavier) {
    static const File files[] = {{"sys/class/devfreq/17000000.gv11b/cur_freq", "114750000\n"},
                                 {THERMAL "thermal_zone1/type", "GPU-therm\n"},
                                 {THERMAL "thermal_zone1/temp", "-256000\n"},
                                 {"var/lib/nvpmodel/status", "pmode:0008"},
                                 {0}};
    Seen seen = look(GPU, files);
    ck_assert_double_eq(seen.reading.clock_hz, 114.75e6);
    ck_assert_double_nan(seen.reading.temperature_c);
    ck_assert_str_eq(seen.device.power_mode, "8");
    fields_free(&device_layout, &seen.device);
}

START_TEST(hot_mali) {
    static const File files[] = {{"sys/class/misc/mali0/device/devfreq/fb000000.gpu/cur_freq", "600000000\n"},
                                 {"sys/class/devfreq/dmc/cur_freq", "2112000000\n"},
                                 {THERMAL "cooling_device0/type", "pwm-fan\n"},
                                 {THERMAL "cooling_device0/cur_state", "0\n"},
                                 {THERMAL "cooling_device3/type", "devfreq-fb000000.gpu\n"},
                                 {THERMAL "cooling_device3/cur_state", "2\n"},
                                 {0}};
    Seen seen = look(GPU, files);
    ck_assert_double_eq(seen.reading.clock_hz, 600e6);
    ck_assert_double_eq(seen.reading.memory_clock_hz, 2112e6);
    ck_assert_double_nan(seen.reading.power_w);
    ck_assert_uint_eq(seen.reading.throttle, THROTTLE_THERMAL);
    fields_free(&device_layout, &seen.device);
}

START_TEST(adreno) {
    static const File files[] = {{"sys/class/kgsl/kgsl-3d0/gpuclk", "585000000\n"},
                                 {"sys/class/kgsl/kgsl-3d0/temp", "47000\n"},
                                 {"sys/class/kgsl/kgsl-3d0/thermal_pwrlevel", "0\n"},
                                 {"sys/class/kgsl/kgsl-3d0/devfreq/governor", "msm-adreno-tz\n"},
                                 {0}};
    Seen seen = look(GPU, files);
    ck_assert_double_eq(seen.reading.clock_hz, 585e6);
    ck_assert_double_eq_tol(seen.reading.temperature_c, 47, 1e-9);
    ck_assert_uint_eq(seen.reading.throttle, 0);
    ck_assert_str_eq(seen.device.governor, "msm-adreno-tz");
    fields_free(&device_layout, &seen.device);
}

START_TEST(a_card_reads_its_own_slot_and_not_the_built_in_gpu) {
    static const File files[] = {{"sys/class/devfreq/fb000000.gpu/cur_freq", "600000000\n"},
                                 {SLOT "class", "0x030000\n"},
                                 {SLOT "numa_node", "1\n"},
                                 {SLOT "max_link_speed", "16.0 GT/s PCIe\n"},
                                 {SLOT "current_link_width", "8\n"},
                                 {SLOT "hwmon/hwmon4/freq1_input", "1700000000\n"},
                                 {SLOT "hwmon/hwmon4/power1_average", "250000000\n"},
                                 {SLOT "hwmon/hwmon4/power1_cap", "300000000\n"},
                                 {SLOT "hwmon/hwmon4/power1_cap_default", "350000000\n"},
                                 {SLOT "max_link_width", "16\n"},
                                 {SLOT "ras/umc_err_count", "ue: 2\nce: 31\n"},
                                 {0}};
    Seen seen = look("{\"type\": \"gpu\", \"vendor\": \"AMD\", \"pci\": \"0000:03:00.0\"}", files);
    ck_assert_double_eq(seen.reading.clock_hz, 1.7e9);
    ck_assert_double_eq_tol(seen.reading.power_w, 250, 1e-9);
    ck_assert_double_eq(seen.device.power_limit_w, 300);
    ck_assert_double_eq(seen.device.numa_node, 1);
    ck_assert_double_eq(seen.device.pcie_generation, 4);
    ck_assert_double_eq(seen.device.pcie_width, 8);
    ck_assert_double_eq(seen.device.pcie_max_width, 16);
    ck_assert_double_eq(seen.device.default_power_limit_w, 350);
    ck_assert(seen.device.uncorrected_errors == 2 && seen.device.corrected_errors == 31);
    fields_free(&device_layout, &seen.device);
}

START_TEST(a_cpu_reads_a_core_that_it_may_use) {
    cpu_set_t only;
    size_t cpu = (size_t)sched_getcpu();
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    ck_assert_int_eq(sched_setaffinity(0, sizeof only, &only), 0);
    char *clock = string_format("sys/devices/system/cpu/cpu%zu/cpufreq/scaling_cur_freq", cpu);
    const File files[] = {{clock, "3600000\n"},
                          {"sys/class/hwmon/hwmon0/name", "nvme\n"},
                          {"sys/class/hwmon/hwmon0/temp1_input", "30000\n"},
                          {"sys/class/hwmon/hwmon2/name", "k10temp\n"},
                          {"sys/class/hwmon/hwmon2/temp1_input", "64000\n"},
                          {0}};
    Seen seen = look("{\"type\": \"cpu\", \"vendor\": \"AMD\"}", files);
    ck_assert_double_eq(seen.reading.clock_hz, 3.6e9);
    ck_assert_double_eq_tol(seen.reading.temperature_c, 64, 1e-9);
    fields_free(&device_layout, &seen.device);
    free(clock);
}

START_TEST(absent_or_garbled_sensors_are_unknown) {
    Seen bare = look(GPU, (const File[]){{0}});
    ck_assert(isnan(bare.reading.clock_hz) && isnan(bare.reading.power_w) && !bare.reading.throttle);
    json_t *known = fields_to_json(&device_layout, &bare.device);
    ck_assert_uint_eq(json_object_size(known), 2);
    json_decref(known);
    Seen garbled = look(GPU, (const File[]){{"sys/class/devfreq/1.gpu/cur_freq", "<error>\n"}, {0}});
    ck_assert_double_nan(garbled.reading.clock_hz);
    fields_free(&device_layout, &bare.device);
    fields_free(&device_layout, &garbled.device);
}

START_TEST(slurm_names_the_host) {
    setenv("SLURMD_NODENAME", "gpu017", 1);
    Host host = {0};
    host_describe(&host);
    ck_assert_str_eq(host.name, "gpu017");
    ck_assert_ptr_nonnull(host.kernel);
    fields_free(&host_layout, &host);
}

Suite *test_suite(void) {
    return SUITE_OF("sensors", jetson_orin, jetson_thor, jetson_orin_without_root, intel_xe,
                    intel_gives_a_file_for_each_cause_of_throttling,
                    intel_power_comes_from_its_count_of_energy, amd_gives_its_causes_of_throttling_in_a_table,
                    sleeping_jetson_xavier, hot_mali, adreno,
                    a_card_reads_its_own_slot_and_not_the_built_in_gpu, a_cpu_reads_a_core_that_it_may_use,
                    absent_or_garbled_sensors_are_unknown, slurm_names_the_host);
}
