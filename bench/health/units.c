#include "bench/health/in_worker.h"

#include "base/memory.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A launch takes 17 ms on an H100. The device hands a work-group to whichever unit has room, so a slow unit
 * gets fewer. Each unit's best launch counts, which leaves out the ones in which the clock was still rising.
 */
enum { GROUPS_PER_UNIT = 256, TRIPS = 128, LAUNCHES = 12 };

const Benchmark unit_program = {
    .id = "units",
    .files = "common/health.cl",
    .variants = VARIANTS({ON_GPU | FIRST | IF(HAS_INLINE_PTX), "GROUP=512 RUN=1 CHAINS=8 STEPS=32"}),
};

typedef struct {
    uint64_t groups, start_ns, end_ns;
} UnitWork;

bool unit_rates_add(UnitRates *units, const GroupStamp *stamps, size_t count, double group_flops,
                    Error *error) {
    /* The majority's digest, by Boyer and Moore's vote. */
    uint64_t digest = 0, lead = 0;
    for (size_t i = 0; i < count; i++) {
        digest = lead ? digest : stamps[i].digest;
        lead = stamps[i].digest == digest ? lead + 1 : lead - 1;
    }
    UnitWork work[UNITS_MAX] = {0};
    for (const GroupStamp *stamp = stamps; stamp < stamps + count; stamp++) {
        if (!stamp->end_ns || stamp->unit >= UNITS_MAX)
            return FAIL(error, "work was not done: work-group %td of %zu left no result", stamp - stamps,
                        count);
        if (stamp->digest != digest)
            return FAIL(error, "wrong result: compute unit %" PRIu64 " disagrees with the others",
                        stamp->unit);
        UnitWork *own = &work[stamp->unit];
        own->start_ns = own->groups++ ? smaller(own->start_ns, stamp->start_ns) : stamp->start_ns;
        own->end_ns = stamp->end_ns > own->end_ns ? stamp->end_ns : own->end_ns;
    }
    for (size_t unit = 0; unit < UNITS_MAX; unit++)
        if (work[unit].end_ns > work[unit].start_ns)
            units->rates[unit] =
                fmax(units->rates[unit], (double)work[unit].groups * group_flops * 1e9 /
                                             (double)(work[unit].end_ns - work[unit].start_ns));
    return true;
}

bool test_units(Session *session, UnitTest *test, Error *error) {
    Device *device = session->device;
    Candidates candidates = candidates_of(&unit_program, session->info);
    if (!candidates.count || !session->info->units)
        return UNSUPPORTED(error, "only on NVIDIA's chips can a kernel tell which compute unit runs it");
    const char *settings = candidates.list[0].text;
    size_t count = (size_t)session->info->units * GROUPS_PER_UNIT, bytes = count * sizeof(GroupStamp);
    uint64_t group = settings_value(settings, "GROUP", 1);
    double group_flops =
        2.0 * TRIPS *
        (double)(group * settings_value(settings, "CHAINS", 1) * settings_value(settings, "STEPS", 1));
    Kernel kernel;
    Buffer buffer;
    if (!session_kernel(session, &unit_program, settings, "time_units", &kernel, error) ||
        !device_allocate(device, MEMORY_DEVICE, bytes, &buffer, error))
        return false;
    Launch launch = launch_of(&kernel, count, group, ARGS(ARG_BUFFER(&buffer), ARG_U32(TRIPS)));
    SCOPED GroupStamp *stamps = allocate(count, sizeof *stamps);
    UnitRates units = {0};
    bool ok = true;
    for (unsigned i = 0; ok && i < LAUNCHES; i++) {
        memset(stamps, 0, bytes);
        ok = device_write(device, &buffer, stamps, bytes, error) &&
             device->backend->launch(device, 0, &launch, error) &&
             device_read(device, &buffer, 0, stamps, bytes, error) &&
             unit_rates_add(&units, stamps, count, group_flops, error);
    }
    device_release(device, &buffer);
    FOR_EACH (rate, units.rates, UNITS_MAX)
        if (*rate > 0)
            *APPEND(test->rates, test->rate_count) = 1e6 * round(*rate / 1e6);
    return ok;
}
