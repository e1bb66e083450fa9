#include "base/memory.h"
#include "judge/inspection/inspection.h"

const char *const ADVICE_RESET_OR_REPLACE =
    "Reset the device or reboot, undo any overclocking, and test again; if it recurs, replace the board.";

const char *const ADVICE_FOR_LINK =
    "Look at the links with nvidia-smi topo -m and nvlink -e, and at dmesg. Reset the devices and test "
    "again; if it recurs, have the board, its bridges or the baseboard reseated or replaced.";

RunCheck *check_fail(const Inspection *inspection, const char *id, CheckState state, const char *advice,
                     const char *format, ...) {
    ObservedRun *run = inspection->run;
    RunCheck *check = ARENA_APPEND(&run->arena, run->checks, run->check_count);
    *check = (RunCheck){arena_copy(&run->arena, id), state, arena_keep(&run->arena, FORMATTED(format)),
                        .advice = advice};
    return check;
}

void check_pass(const Inspection *inspection, const char *id, const char *format, ...) {
    SCOPED char *evidence = inspection->is_full ? FORMATTED(format) : NULL;
    if (evidence)
        check_fail(inspection, id, CHECK_HEALTHY, NULL, "%s", evidence);
}

void check_allow(const Inspection *inspection, const char *format, ...) {
    SCOPED char *evidence = inspection->is_full ? FORMATTED(format) : NULL;
    if (evidence)
        check_fail(inspection, "allowance", CHECK_ALLOWANCE, NULL, "%s", evidence);
}

void check_leave(const Inspection *inspection, const char *id, const char *reason) {
    if (inspection->is_full)
        check_fail(inspection, id, CHECK_NOT_MADE, NULL, "%s", reason);
}

CheckState state_if_slow(const Inspection *inspection) {
    return inspection->run->is_disturbed ? CHECK_UNSTABLE : CHECK_FAULTY;
}

bool check_test_ran(const Inspection *inspection, const char *id, Status status, const char *reason,
                    bool has_figures) {
    reason = reason ? reason : "no reason was given";
    if (status == STATUS_FAILED)
        check_fail(inspection, id, CHECK_FAULTY, ADVICE_RESET_OR_REPLACE, "the test failed: %s", reason);
    else if (status == STATUS_UNSUPPORTED)
        check_leave(inspection, id, "the device cannot run this test");
    else if (status == STATUS_SKIPPED || !has_figures)
        check_fail(inspection, id, CHECK_UNKNOWN, "Run rafter health again, on a free device.",
                   "the %s test did not run: %s", id, reason);
    return status == STATUS_OK && has_figures;
}

bool is_asked(const Inspection *inspection, const char *id) {
    return id_matches(inspection->criteria->only, id);
}

bool is_quick_check(const Record *record) {
    return record->tests && strings_equal(record->run.mode, "quick");
}
