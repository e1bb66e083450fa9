/* What every back end must do, on each that has a device. The program needs no other file. */
#include "base/clock.h"
#include "tests/bench/devices.h"
#include <stdlib.h>

extern const char conformance_source[];

#define MUST(call) ck_assert_msg(call, "%s: %s", #call, rig.error.message)
#define BACKEND(call, ...) rig.device->backend->call(rig.device, __VA_ARGS__)

enum { WORDS = 4096, BASE = 7 };

typedef struct {
    Device *device;
    void *program;
    Buffer buffer; /* of WORDS zeros */
    Text binary, log;
    Error error;
} Rig;

static const Source conformance = {"conformance.cl", conformance_source, "UNUSED=1 BASE=7"};

static Rig rig_open(int number) {
    static const uint32_t zeros[WORDS];
    Rig rig = {0};
    static Device *volatile lasting; /* until the process ends, which is no leak */
    MUST(lasting = test_device(number)->backend->open(test_device(number), &rig.error));
    rig.device = lasting;
    MUST(rig.program = BACKEND(build, &conformance, &rig.binary, &rig.log, &rig.error));
    MUST(device_allocate(rig.device, MEMORY_DEVICE, sizeof zeros, &rig.buffer, &rig.error));
    MUST(device_write(rig.device, &rig.buffer, zeros, sizeof zeros, &rig.error));
    return rig;
}

static void rig_close(Rig *rig) {
    device_release(rig->device, &rig->buffer);
    text_free(&rig->binary);
    text_free(&rig->log);
}

static Launch single_launch(Rig rig, const char *name, const Arg *args, size_t arg_count) {
    Kernel kernel;
    MUST(BACKEND(kernel, rig.program, name, &kernel, &rig.error));
    ck_assert_uint_ge(kernel.max_group, 1);
    return launch_of(&kernel, 1, 1, args, arg_count);
}

static uint32_t word_at(Rig rig, size_t index) {
    uint32_t word = 0;
    MUST(device_read(rig.device, &rig.buffer, index * 4, &word, 4, &rig.error));
    return word;
}

static uint32_t churned(uint32_t value, unsigned trips) {
    for (unsigned i = 0; i < trips; i++)
        value = (value ^ value >> 7) * 69069 + 1;
    return value;
}

static void assert_coordinates(Rig rig) {
    Launch launch = single_launch(rig, "coordinates", ARGS(ARG_BUFFER(&rig.buffer)));
    memcpy(launch.groups, (size_t[]){3, 2, 5}, sizeof launch.groups);
    memcpy(launch.group, (size_t[]){4, 3, 2}, sizeof launch.group);
    MUST(BACKEND(launch, 0, &launch, &rig.error));
    uint32_t got[12 * 6 * 10 + 1];
    MUST(device_read(rig.device, &rig.buffer, 0, got, sizeof got, &rig.error));
    for (uint32_t i = 0; i < 720; i++)
        ck_assert_uint_eq(got[i], BASE + i % 12 + 100 * (i / 12 % 6) + 10000 * (i / 72));
    ck_assert_uint_eq(got[720], 0);
}

START_TEST(an_open_device_describes_itself) {
    Rig rig = rig_open(_i);
    const DeviceInfo *info = &rig.device->info;
    ck_assert(info->name[0] && info->driver[0] && info->units && info->max_group);
    ck_assert(info->free_bytes > 0 && info->free_bytes <= info->memory_bytes && info->max_buffer_bytes > 0);
    rig_close(&rig);
}

START_TEST(a_launch_covers_three_axes_with_its_macros) {
    Rig rig = rig_open(_i);
    assert_coordinates(rig);
    rig_close(&rig);
}

START_TEST(scalars_of_each_size_arrive) {
    Rig rig = rig_open(_i);
    const unsigned char byte = 200;
    const int16_t narrow = -300;
    Launch launch = single_launch(rig, "scalars",
                                  ARGS(ARG_BUFFER(&rig.buffer), ARG_BYTES(&byte, 1),
                                       ARG_U64(UINT64_C(9) << 32), ARG_F32(2.75), ARG_BYTES(&narrow, 2)));
    MUST(BACKEND(launch, 0, &launch, &rig.error));
    const uint32_t expected[] = {200, 9, 11, 300};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ck_assert_uint_eq(word_at(rig, i), expected[i]);
    rig_close(&rig);
}

START_TEST(copies_keep_their_offsets_from_each_kind_of_host_memory) {
    Rig rig = rig_open(_i);
    for (MemoryKind kind = MEMORY_PINNED; kind <= MEMORY_PAGEABLE; kind++) {
        Buffer host;
        MUST(device_allocate(rig.device, kind, 2000, &host, &rig.error));
        for (size_t i = 0; i < 1000; i++)
            host.host[i] = (unsigned char)(i * kind + 1);
        MUST(BACKEND(copy, 0, &(Copy){true, &rig.buffer, 52, host.host, 1000}, &rig.error));
        MUST(BACKEND(copy, 0, &(Copy){false, &rig.buffer, 60, host.host + 1000, 992}, &rig.error));
        MUST(BACKEND(finish, &rig.error));
        ck_assert_mem_eq(host.host + 1000, host.host + 8, 992);
        ck_assert_uint_eq(word_at(rig, 12) | word_at(rig, 263), 0);
        device_release(rig.device, &host);
    }
    uint64_t past = 0;
    ck_assert(!device_read(rig.device, &rig.buffer, WORDS * 4 - 4, &past, 8, &rig.error));
    rig_close(&rig);
}

START_TEST(a_queue_waits_for_the_one_that_it_follows) {
    Rig rig = rig_open(_i);
    Launch launch = single_launch(rig, "churn", ARGS(ARG_BUFFER(&rig.buffer), ARG_U32(100000)));
    for (unsigned queue = 0; queue < QUEUES_MAX; queue++) {
        MUST(BACKEND(launch, queue, &launch, &rig.error));
        MUST(BACKEND(order, queue, (queue + 1) % QUEUES_MAX, &rig.error));
    }
    ck_assert_uint_eq(word_at(rig, 0), churned(0, QUEUES_MAX * 100000));
    rig_close(&rig);
}

/* A busy host can only lengthen its own time, so no lower bound is put on the device's. */
START_TEST(marks_lie_within_the_hosts_time) {
    Rig rig = rig_open(_i);
    Launch launch = single_launch(rig, "churn", ARGS(ARG_BUFFER(&rig.buffer), ARG_U32(200000)));
    double start = clock_seconds(), total = 0;
    for (unsigned mark = 0; mark < MARKS_MAX; mark++) {
        MUST(BACKEND(launch, 0, &launch, &rig.error));
        MUST(BACKEND(mark, mark, &rig.error));
    }
    MUST(BACKEND(finish, &rig.error));
    double host_seconds = clock_seconds() - start;
    for (unsigned mark = 1; mark < MARKS_MAX; mark++)
        total += BACKEND(elapsed, mark);
    ck_assert_double_gt(total, (MARKS_MAX - 1) * 200000 / 10e9);
    ck_assert_double_le(total, host_seconds * 1.01);
    rig_close(&rig);
}

START_TEST(a_kept_binary_serves_and_a_foreign_one_is_compiled_anew) {
    Rig rig = rig_open(_i);
    MUST(rig.program = BACKEND(build, &conformance, &rig.binary, &rig.log, &rig.error));
    assert_coordinates(rig);
    text_clear(&rig.binary);
    text_printf(&rig.binary, "%-400s", "this is no program");
    MUST(rig.program = BACKEND(build, &conformance, &rig.binary, &rig.log, &rig.error));
    assert_coordinates(rig);
    rig_close(&rig);
}

START_TEST(failures_say_why_and_leave_the_device_usable) {
    Rig rig = rig_open(_i);
    text_clear(&rig.binary);
    Source wrong = {"wrong", "no_such_name x = 1;", ""};
    ck_assert(!BACKEND(build, &wrong, &rig.binary, &rig.log, &rig.error));
    ck_assert_int_eq(rig.error.kind, ERROR_FAILED);
    ck_assert_contains(rig.error.message, "no_such_name");
    ck_assert_contains(text_string(&rig.log), "no_such_name");

    text_clear(&rig.log);
    Source lacking = {"lacking", "#error \"UNSUPPORTED: it has no abacus\"\n", ""};
    ck_assert(!BACKEND(build, &lacking, &rig.binary, &rig.log, &rig.error));
    ck_assert_int_eq(rig.error.kind, ERROR_UNSUPPORTED);
    ck_assert_str_eq(rig.error.message, "it has no abacus");

    Kernel kernel;
    ck_assert(!BACKEND(kernel, rig.program, "absent", &kernel, &rig.error));
    ck_assert_contains(rig.error.message, "'absent'");

    Buffer huge;
    ck_assert(!device_allocate(rig.device, MEMORY_DEVICE, (size_t)1 << 50, &huge, &rig.error));
    ck_assert_int_eq(rig.error.kind, ERROR_NO_ROOM);

    Launch launch = single_launch(rig, "coordinates", ARGS(ARG_BUFFER(&rig.buffer)));
    launch.group[0] = 2 * (size_t)rig.device->info.max_group;
    ck_assert(!BACKEND(launch, 0, &launch, &rig.error));
    assert_coordinates(rig);
    rig_close(&rig);
}

Suite *test_suite(void) {
    return DEVICE_SUITE_OF("back ends", an_open_device_describes_itself,
                           a_launch_covers_three_axes_with_its_macros, scalars_of_each_size_arrive,
                           copies_keep_their_offsets_from_each_kind_of_host_memory,
                           a_queue_waits_for_the_one_that_it_follows, marks_lie_within_the_hosts_time,
                           a_kept_binary_serves_and_a_foreign_one_is_compiled_anew,
                           failures_say_why_and_leave_the_device_usable);
}
