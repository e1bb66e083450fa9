/* The tests that run in a worker. */
#pragma once

#include "bench/harness/session.h"

/* memory.c: writes patterns over a device's free memory and reads them back. */

extern const Benchmark pattern_program;

/* Wrong words are counted, and are no error. */
bool test_memory(Session *session, bool is_quick, MemoryTest *test, Error *error);

/* units.c: the rate of each compute unit, where a kernel can tell which unit runs it. */

enum { UNITS_MAX = 1024 };

typedef struct {
    uint64_t unit, start_ns, end_ns, digest;
} GroupStamp;

/* FLOP/s by the unit's number; 0 for a number that ran no work-group. Starts as {0}. */
typedef struct {
    double rates[UNITS_MAX];
} UnitRates;

extern const Benchmark unit_program;

bool test_units(Session *session, UnitTest *test, Error *error);

/* Raises each unit's rate to what it reached in this launch. Fails, naming the unit, if one computed another
 * result than the rest. `count` is 3 or more. */
bool unit_rates_add(UnitRates *units, const GroupStamp *stamps, size_t count, double group_flops,
                    Error *error);
