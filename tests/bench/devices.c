#include "tests/bench/devices.h"

#include "bench/run/run.h"
#include <stdio.h>
#include <stdlib.h>

/* Check gives a test no argument but a number. */
static DeviceInfo devices[2];

static int find_devices(void) {
    const char *only = getenv("RAFTER_TEST_DEVICE");
    const char *wanted[] = {only ? only : "cuda", only ? NULL : "opencl"};
    int found = 0;
    for (size_t i = 0; i < COUNT_OF(wanted) && wanted[i]; i++) {
        Inventory inventory = {0};
        Error error;
        size_t count = 0;
        DeviceInfo *chosen =
            inventory_choose(&inventory, wanted[i], &(Supervisor){.timeout_seconds = 120}, &count, &error);
        if (chosen) {
            fprintf(stderr, "Device %d is %s (%s)\n", found, chosen->id, chosen->name);
            devices[found++] = *chosen;
        } else {
            fprintf(stderr, "SKIP: %s\n", error.message);
        }
        arena_free(&inventory.arena);
    }
    return found;
}

Suite *device_suite_of(const char *name, const TTest *const *tests) {
    /* PoCL takes a second to compile a kernel, so the suites of one build share what it has made. */
    const char *build = getenv("BUILD_ROOT");
    char cache[1024];
    if (build && snprintf(cache, sizeof cache, "%s/pocl-cache", build) < (int)sizeof cache)
        setenv("POCL_CACHE_DIR", cache, 0);
    int count = find_devices();
    if (count == 0)
        exit(77);
    Suite *suite = suite_create(name);
    for (; *tests; tests++) {
        TCase *each = tcase_create((*tests)->name);
        tcase_set_timeout(each, 850);
        tcase_add_loop_test(each, *tests, 0, count);
        suite_add_tcase(suite, each);
    }
    return suite;
}

const DeviceInfo *test_device(int number) {
    return &devices[number];
}

Session *open_test_session(int number) {
    Error error;
    static Session *volatile session; /* it lasts until the process ends, which is no leak */
    session = session_open(test_device(number), (SessionListener){0}, &error);
    ck_assert_msg(session, "%s", error.message);
    return session;
}
