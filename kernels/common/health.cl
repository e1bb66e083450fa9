/* The tests of `rafter health`: patterns over memory, and the same work on each compute unit. */

/* With a seed, every bit depends on the word's place, so that two addresses that share a cell show. */
FUNCTION uint pattern_word(ulong place, uint seed, uint mask) {
    uint x = RANDOM_START(seed, place) * 0xcc9e2d51u;
    x = (x ^ (x >> 15u)) * 0x85ebca6bu;
    return (seed ? x ^ (x >> 13u) : 0u) ^ mask;
}

KERNEL write_pattern(COUNTERS, GLOBAL uint *words, ulong first, ulong count, uint seed, uint mask) {
    FOR_RUN(i, count) words[i] = pattern_word(first + i, seed, mask);
    if (LOCAL_ID == 0)
        atomic_add(counters + COUNTER_GROUPS_CHECKED, 1u);
}

KERNEL check_pattern(COUNTERS, GLOBAL const uint *words, ulong first, ulong count, uint seed, uint mask) {
    uint wrong = 0;
    FOR_RUN(i, count) wrong += words[i] != pattern_word(first + i, seed, mask);
    if (wrong)
        atomic_add(counters + COUNTER_WRONG, wrong);
    if (LOCAL_ID == 0)
        atomic_add(counters + COUNTER_GROUPS_CHECKED, 1u);
}

#if NVIDIA && defined(CHAINS)
/* Every work-group does the same multiply-adds, and leaves a GroupStamp (bench/health/in_worker.h). */
KERNEL time_units(GLOBAL ulong *stamps, uint trips) {
    SHARED uint digest;
    ulong start, end;
    uint unit;
    if (LOCAL_ID == 0)
        digest = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    BARRIER();

    float x[CHAINS];
    UNROLL for (uint i = 0; i < CHAINS; i++) x[i] = random_float(SEED_A, LOCAL_ID * CHAINS + i);
    NO_UNROLL for (uint trip = 0; trip < trips; trip++) {
        UNROLL for (uint step = 0; step < STEPS; step++) {
            UNROLL for (uint i = 0; i < CHAINS; i++) x[i] = fma(x[i], x[i], ORBIT_CONSTANT);
        }
    }
    uint sum = 0;
    UNROLL for (uint i = 0; i < CHAINS; i++) sum = sum * 31 + as_uint(x[i]);
    atomic_add(&digest, sum);
    BARRIER();

    if (LOCAL_ID != 0)
        return;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(end));
    asm volatile("mov.u32 %0, %%smid;" : "=r"(unit));
    stamps += 4 * GROUP_ID;
    stamps[0] = unit;
    stamps[1] = start;
    stamps[2] = end;
    stamps[3] = digest;
}
#endif
