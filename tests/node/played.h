/* A played node: one library that is both its CUDA driver and its NVML.
 * - PLAYED_GPUS: how many; 8 by default.
 * - PLAYED_VISIBLE: or those that the process sees, as in "0,2".
 * - PLAYED_WIRING: switch (the default), bridges (0 with 1, 2 with 3, and nothing between the others), or
 * none.
 * - PLAYED: "FAULT:GPU", with one of these faults.
 *   - slow-link, corrupting-link, hung-link: all its transfers with other GPUs.
 *   - slow-pair: those with GPU 0.
 *   - dead-link, dead-links: its NVLink 5 is down, or all are.
 *   - fading-link: the driver tells of its last NVLink only once in a working folder.
 *   - link-errors, link-recoveries, replays, xid: counts that rise; Xid PLAYED_XID, 74 by default.
 *   - hot, warm: it slows by a third, or only runs hotter.
 *   - slow, fast: its DRAM loses an eighth, or that of all the others does.
 *   - hung, lost: it never finishes, or it cannot be described.
 *
 * If the library is also preloaded, a process that has a context lives in played time, which passes only as
 * the GPUs work. A busy host then changes no rate. */
#pragma once

#include "tests/faults/fault.h"

enum { GPUS_MAX = 16, FIRST_BUS = 0x18, NOT_SUPPORTED = 3 };

static inline bool plays(const char *fault, int gpu) {
    char wanted[48];
    snprintf(wanted, sizeof wanted, "%s:%d", fault, gpu);
    return fault_is("PLAYED", wanted);
}

static inline bool has_switch(void) {
    return !getenv("PLAYED_WIRING") || fault_is("PLAYED_WIRING", "switch");
}

/* A function that does no more than `effect`. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ANSWER(type, symbol, parameters, effect)                                                             \
    type symbol parameters {                                                                                 \
        effect;                                                                                              \
        return 0;                                                                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)
