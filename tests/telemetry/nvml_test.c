#include "bench/telemetry/telemetry.h"
#include "tests/support/support.h"
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#define BOARD                                                                                                \
    "{\"type\": \"gpu\", \"vendor\": \"NVIDIA\", \"uuid\": \"GPU-1\", \"driver\": \"CUDA 13.0\", "           \
    "\"max_clock_hz\": 1980e6}"

typedef struct {
    Telemetry *telemetry;
    DeviceFacts device;
} Board;

/* Once the stand-in is loaded, its name finds it. */
static Board open_under(const char *description, const TestPath *root) {
    ck_assert_ptr_nonnull(dlopen(build_path("tests/telemetry/libnvidia-ml.so.1").text, RTLD_NOW));
    Board board = {.device = device_from(description)};
    board.telemetry = telemetry_open(&board.device, root->text);
    telemetry_describe(board.telemetry, &board.device);
    return board;
}

static Board open_board(const char *description) {
    TestPath root = temp_folder();
    return open_under(description, &root);
}

static void close_board(Board board) {
    fields_free(&device_layout, &board.device);
}

static bool nvml_knows(const char *description) {
    Board board = open_board(description);
    bool known = board.device.telemetry != NULL;
    close_board(board);
    return known;
}

START_TEST(settings_and_readings_are_in_base_units) {
    Board board = open_board(BOARD);
    ck_assert_str_eq(board.device.driver, "580.178.04");
    ck_assert_double_eq(board.device.power_limit_w, 700);
    ck_assert_double_eq(board.device.pcie_generation, 5);
    ck_assert_double_eq(board.device.pcie_width, 16);
    ck_assert(board.device.ecc == SWITCH_ON && board.device.mig == SWITCH_OFF);
    ck_assert(board.device.throttle_known == SWITCH_ON && board.device.slowdown_temperature_c == 87);
    Reading reading = telemetry_read(board.telemetry);
    ck_assert_double_eq(reading.clock_hz, 1980e6);
    ck_assert_double_eq(reading.memory_clock_hz, 2619e6);
    ck_assert_double_eq(reading.power_w, 412.5);
    ck_assert_double_eq(reading.temperature_c, 61);
    ck_assert_double_gt(telemetry_energy_j(board.telemetry), 0);
    close_board(board);
}

START_TEST(errors_and_a_narrow_link_are_read) {
    setenv("STAND_IN_NVML_LANES", "4", 1);
    setenv("STAND_IN_NVML_ECC", "2", 1);
    setenv("STAND_IN_NVML_PENDING", "1", 1);
    Board board = open_board(BOARD);
    ck_assert(board.device.uncorrected_errors == 2 && board.device.corrected_errors == 7);
    ck_assert(board.device.retired_rows == 3 && board.device.retirement_pending == SWITCH_ON);
    LinkState link = telemetry_link(board.telemetry);
    ck_assert(link.generation == 4 && link.width == 4 && board.device.pcie_max_width == 16);
    close_board(board);
}

START_TEST(throttle_reasons_get_their_names) {
    static const struct {
        const char *reasons, *blip, *megahertz;
        unsigned throttle;
    } cases[] = {{"0x1", "0", "1980", 0},
                 {"0x4", "0", "1980", THROTTLE_POWER},
                 {"0x48", "0", "1980", THROTTLE_THERMAL | THROTTLE_HARDWARE},
                 {"0x88", "0", "495", THROTTLE_POWER | THROTTLE_HARDWARE},
                 {"0x22", "0", "1980", THROTTLE_THERMAL | THROTTLE_CLOCK_SETTING},
                 {"0x8", "0", "495", THROTTLE_HARDWARE},
                 {"0x8", "0", "1980", 0},
                 {"0", "0x8", "495", 0},
                 {"0x600", "0", "1980", 0},
                 {"0x200", "0", "1500", THROTTLE_CLOCK_SETTING},
                 {"0x400", "0", "1500", THROTTLE_CLOCK_SETTING}};
    Board board = open_board(BOARD);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("STAND_IN_NVML_REASONS", cases[i].reasons, 1);
        setenv("STAND_IN_NVML_BLIP", cases[i].blip, 1);
        setenv("STAND_IN_NVML_MHZ", cases[i].megahertz, 1);
        ck_assert_msg(telemetry_read(board.telemetry).throttle == cases[i].throttle, "case %zu", i);
    }
    close_board(board);
}

START_TEST(a_virtual_machine_is_told_from_its_host) {
    static const Virtualization modes[] = {VIRTUALIZATION_NONE, VIRTUALIZATION_PASSTHROUGH,
                                           VIRTUALIZATION_VGPU, VIRTUALIZATION_NONE};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        setenv("STAND_IN_NVML_VIRTUAL", (char[]){(char)('0' + i), 0}, 1);
        Board board = open_board(BOARD);
        ck_assert_int_eq(board.device.virtualization, modes[i]);
        ck_assert(board.device.pcie_slot_known == SWITCH_OFF && isnan(board.device.pcie_path_width));
        close_board(board);
    }
}

START_TEST(a_margin_is_not_taken_for_a_temperature) {
    setenv("STAND_IN_NVML_MAX_C", "0", 1);
    Board board = open_board(BOARD);
    ck_assert_double_eq(board.device.slowdown_temperature_c, 92);
    close_board(board);
}

/* The pids here are above any that Linux gives, and 0 is the caller's. */
START_TEST(only_busy_processes_count_where_the_driver_knows_them) {
    static const struct {
        const char *what, *compute, *graphics, *usage;
        int others;
    } cases[] = {
        {"an idle desktop", "0 5000001", "5000001 5000002", "0:99 5000001:1", 0},
        {"a desktop before any sample", "0 5000001", "5000002", "", 0},
        {"a game", "0 5000001", "5000001 5000002", "0:40 5000002:55", 1},
        {"a job, before the caller is sampled", "0 5000001", "", "5000001:98", 1},
        {"a process in both lists", "0 5000001", "5000001", "0:40 5000001:55", 1},
        {"the worker before", "0 5000001", "", "5000009:99", 0},
        {"the worker before, and this one", "0 5000001", "", "5000009:99 0:99", 0},
        {"a garbled sample", "0 5000001", "", "0:99 5000001:37100", 0},
        {"no samples on this board", "0 5000001", "5000001 5000002", NULL, 2},
        {"the host's pids, and an idle job", "5000000 5000001", "", "5000000:99", 0},
        {"the host's pids, and a busy job", "5000000 5000001", "", "5000000:50 5000001:50", 1},
        {"the host's pids, and a game", "5000000", "5000002", "5000002:90", 1},
        {"the host's pids in the samples alone", "0 5000001", "", "6000000:50 6000001:50", 1},
        {"root under MIG", "5000001:2 0:1 5000002:3", "", NULL, 0},
        {"root under MIG, sharing its instance", "5000001:2 0:1 5000002:1", "", NULL, 1},
        {"root under MIG, with the host's pids", "5000001:2 5000000:1", "", NULL, -1},
    };
    Board board = open_board(BOARD);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("STAND_IN_NVML_COMPUTE", cases[i].compute, 1);
        setenv("STAND_IN_NVML_GRAPHICS", cases[i].graphics, 1);
        unsetenv("STAND_IN_NVML_USAGE");
        if (cases[i].usage)
            setenv("STAND_IN_NVML_USAGE", cases[i].usage, 1);
        int others = telemetry_other_processes(board.telemetry);
        ck_assert_msg(others == cases[i].others, "%s: %d", cases[i].what, others);
    }
    close_board(board);
}

START_TEST(an_idle_process_still_needs_its_memory) {
    Board board = open_board(BOARD);
    ck_assert(!telemetry_memory_is_shared(board.telemetry));
    setenv("STAND_IN_NVML_COMPUTE", "0 5000001", 1);
    setenv("STAND_IN_NVML_USAGE", "0:99", 1);
    ck_assert(telemetry_memory_is_shared(board.telemetry) && telemetry_other_processes(board.telemetry) == 0);
    close_board(board);
}

START_TEST(a_mig_instance_is_asked_for_its_own_processes) {
    setenv("STAND_IN_NVML_UUID", "GPU-1", 1);
    setenv("STAND_IN_NVML_MIG_UUID", "MIG-7", 1);
    setenv("STAND_IN_NVML_COMPUTE", "5000001:2 5000000:1 5000002:1 5000003:3", 1);
    Board board = open_board("{\"uuid\": \"GPU-7\", \"pci\": \"0000:19:00.0\"}");
    ck_assert_int_eq(telemetry_other_processes(board.telemetry), 1);
    ck_assert_double_eq(board.device.power_limit_w, 700);
    close_board(board);
}

START_TEST(other_processes_are_counted_without_trusting_pids) {
    static const struct {
        const char *listed;
        int others;
    } cases[] = {{"1", 0}, {"3", 2}, {"1000", 999}, {"0", -1}};
    Board board = open_board(BOARD);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("STAND_IN_NVML_PROCESSES", cases[i].listed, 1);
        ck_assert_int_eq(telemetry_other_processes(board.telemetry), cases[i].others);
    }
    close_board(board);
}

START_TEST(a_board_is_found_by_uuid_or_address_and_never_by_ordinal) {
    setenv("STAND_IN_NVML_UUID", "GPU-1", 1);
    ck_assert(nvml_knows("{\"uuid\": \"1\"}"));
    ck_assert(nvml_knows("{\"uuid\": \"GPU-a-mig-instance\", \"pci\": \"0000:19:00.0\"}"));
    ck_assert(!nvml_knows("{\"uuid\": \"GPU-2\", \"pci\": \"0000:3b:00.0\", \"ordinal\": 0}"));
    ck_assert(!nvml_knows("{\"uuid\": \"GPU-1\", \"vendor\": \"ARM\"}"));
}

START_TEST(an_nvml_that_will_not_start_is_no_error) {
    setenv("STAND_IN_NVML", "no-driver", 1);
    Board board = open_board(BOARD);
    ck_assert_double_nan(telemetry_read(board.telemetry).clock_hz);
    ck_assert_double_nan(telemetry_energy_j(board.telemetry));
    ck_assert_int_eq(telemetry_other_processes(board.telemetry), -1);
    close_board(board);
}

START_TEST(sysfs_fills_in_what_nvml_does_not_support) {
    setenv("STAND_IN_NVML", "jetson", 1);
    TestPath root = temp_folder();
    temp_file(&root, "sys/class/devfreq/17000000.gpu/cur_freq", "1300500000\n");
    Board board = open_under(BOARD, &root);
    ck_assert_double_eq(telemetry_read(board.telemetry).clock_hz, 1300.5e6);
    ck_assert_double_nan(telemetry_read(board.telemetry).power_w);
    ck_assert_double_nan(board.device.power_limit_w);
    ck_assert(board.device.throttle_known == SWITCH_OFF && !board.device.virtualization);
    close_board(board);
}

Suite *test_suite(void) {
    return SUITE_OF("nvml", settings_and_readings_are_in_base_units, errors_and_a_narrow_link_are_read,
                    throttle_reasons_get_their_names, other_processes_are_counted_without_trusting_pids,
                    a_board_is_found_by_uuid_or_address_and_never_by_ordinal,
                    a_virtual_machine_is_told_from_its_host, a_margin_is_not_taken_for_a_temperature,
                    only_busy_processes_count_where_the_driver_knows_them,
                    an_idle_process_still_needs_its_memory, a_mig_instance_is_asked_for_its_own_processes,
                    an_nvml_that_will_not_start_is_no_error, sysfs_fills_in_what_nvml_does_not_support);
}
