#include "record/findings.h"
#include <stdint.h>

/* For the effects in the table. */
#define BIT(kind) (UINT64_C(1) << FINDING_##kind)
#define WAITING (BIT(LOW_OCCUPANCY) | BIT(DEPENDENT_CHAIN) | BIT(MEMORY_LATENCY))
#define MORE_ACCESSES (BIT(INSTRUCTION_BOUND) | BIT(MEMORY_LATENCY))

static const struct {
    const char *code;
    bool about_code;
    uint64_t effects;
} kinds[] = {FINDINGS(AS_STRUCT)};

const char *finding_code(FindingKind kind) {
    return kinds[kind].code;
}

bool finding_is_about_code(FindingKind kind) {
    return kinds[kind].about_code;
}

bool finding_causes(FindingKind cause, FindingKind effect) {
    return kinds[cause].effects >> effect & 1;
}
