#include "bench/harness/session.h"

#include "base/clock.h"
#include "base/memory.h"
#include "bench/harness/random.h"
#include <math.h>
#include <stdio.h>

#define SLOW_BYTES_PER_SECOND 1e8
#define SLICE_SECONDS 0.05

enum { PACE_FILLS = 4, SLICE_MIN_GROUPS = 16, SLICE_MAX_GROWTH = 16 };

void session_detail(Session *session, const char *format, ...) {
    SCOPED char *line = FORMATTED(format);
    if (session->listener.detail)
        session->listener.detail(line);
}

static void *build(Session *session, const Recipe *recipe, bool keep, Error *error) {
    ScopedText binary = {0}, log = {0};
    bool cached = keep && cache_get(recipe->key, &binary);
    void *program = session->device->backend->build(session->device, &recipe->source, &binary, &log, error);
    if (program && keep && !cached && binary.length)
        cache_put(recipe->key, binary.data, binary.length);
    if (!program && log.length && session->listener.compiler_log)
        session->listener.compiler_log(log.data);
    return program;
}

bool session_kernel(Session *session, const Benchmark *benchmark, const char *settings, const char *name,
                    Kernel *kernel, Error *error) {
    ScopedArena arena = {0};
    Recipe recipe = recipe_of(&arena, benchmark, settings, session->info);
    BuiltKernel built = {.key = recipe.key};
    for (size_t i = 0; i < session->kernel_count; i++) {
        const BuiltKernel *known = &session->kernels[i];
        if (known->key == recipe.key && (!built.program || strcmp(known->name, name) == 0))
            built = *known;
    }
    /* A user's kernel may include headers, whose changes its key would miss. */
    if (!built.program)
        built.program = build(session, &recipe, !benchmark->user_source, error);
    if (!built.program)
        return false;
    if (strcmp(built.name, name) != 0) {
        snprintf(built.name, sizeof built.name, "%s", name);
        if (!session->device->backend->kernel(session->device, built.program, name, &built.kernel, error))
            return false;
        *APPEND(session->kernels, session->kernel_count) = built;
    }
    *kernel = built.kernel;
    return true;
}

/* A watchdog kills a launch that lasts too long. So this starts with a small slice, and sizes each next one
 * by the time of the last. It does not wait for the final one. */
static bool launch_in_slices(Device *device, Launch launch, Error *error) {
    size_t total = launch.groups[0],
           least = device->info.units > SLICE_MIN_GROUPS ? device->info.units : SLICE_MIN_GROUPS;
    for (size_t done = 0, slice = least;;) {
        launch.offset_groups = done + 1; /* see the slice_prelude */
        launch.groups[0] = smaller(slice, total - done);
        done += launch.groups[0];
        double start = clock_seconds();
        if (!device->backend->launch(device, 0, &launch, error))
            return false;
        if (done == total)
            return true;
        if (!device->backend->finish(device, error))
            return false;
        double growth = fmin(SLICE_SECONDS / (clock_seconds() - start), SLICE_MAX_GROWTH);
        slice = (size_t)fmax((double)slice * growth, (double)least);
    }
}

bool session_support(Session *session, const Benchmark *program, const char *name, uint64_t rows,
                     uint64_t columns, const Arg *args, size_t arg_count, uint64_t *groups, Error *error) {
    Settings settings = candidates_of(program, session->info).list[0];
    Kernel kernel;
    do {
        if (!session_kernel(session, program, settings.text, name, &kernel, error))
            return false;
    } while (settings_value(settings.text, "GROUP", 1) > kernel.max_group && settings_halve_group(&settings));
    uint64_t group = settings_value(settings.text, "GROUP", 1);
    uint64_t count = rows * divide_up(columns, group * settings_value(settings.text, "RUN", 1));
    if (groups)
        *groups = count;
    Launch launch = launch_of(&kernel, count, group, args, arg_count);
    Device *device = session->device;
    return program->flags & SLICED && device->backend->slice_prelude
               ? launch_in_slices(device, launch, error)
               : device->backend->launch(device, 0, &launch, error);
}

bool session_zero_counters(Session *session, Error *error) {
    const uint32_t zeros[COUNTER_COUNT] = {0};
    return device_write(session->device, &session->counters, zeros, sizeof zeros, error);
}

static bool time_fill(Session *session, uint64_t bytes, double *seconds, Error *error) {
    Pooled *entry = pool_take(&session->pool, MEMORY_DEVICE, bytes, 0, error);
    double start = clock_seconds();
    bool ok =
        entry &&
        session_support(session, &fill_program, "fill_random", 1, bytes / 4,
                        ARGS(ARG_BUFFER(&entry->buffer), ARG_U64(bytes / 4), ARG_U32(SEED_A)), NULL, error) &&
        session->device->backend->finish(session->device, error);
    *seconds = clock_seconds() - start;
    pool_return_all(&session->pool);
    return ok;
}

/* Fills ever larger buffers until one goes at a real device's pace, or takes long. */
static bool judge_pace(Session *session, Error *error) {
    session->slow = true;
    double least = 0;
    for (uint64_t bytes = KIB(16); bytes <= MIB(16) && session->slow && least < 0.05; bytes *= 4) {
        least = INFINITY;
        /* The first may include compiling, and any may meet a stall of the host. */
        for (unsigned fill = 0; fill < PACE_FILLS && session->slow; fill++) {
            double seconds = 0;
            if (!time_fill(session, bytes, &seconds, error))
                return bytes > KIB(16) && error->kind == ERROR_NO_ROOM;
            least = fmin(least, seconds);
            session->slow = (double)bytes / seconds < SLOW_BYTES_PER_SECOND;
        }
    }
    return true;
}

Telemetry *device_telemetry(const DeviceInfo *info) {
    DeviceFacts facts;
    fields_init(&device_layout, &facts);
    device_info_put(info, &facts);
    Telemetry *telemetry = telemetry_open(&facts, "");
    fields_free(&device_layout, &facts);
    return telemetry;
}

Session *session_open(const DeviceInfo *info, SessionListener listener, Error *error) {
    Device *device = info->backend->open(info, error);
    if (!device)
        return NULL;
    Session *session = allocate(1, sizeof *session);
    *session = (Session){.device = device,
                         .info = &device->info,
                         .telemetry = device_telemetry(info),
                         .listener = listener,
                         .pool = {.device = device, .budget_bytes = memory_budget(&device->info)}};
    bool ok =
        device_allocate(device, MEMORY_DEVICE, COUNTER_COUNT * sizeof(uint32_t), &session->counters, error) &&
        session_zero_counters(session, error) && judge_pace(session, error);
    return ok ? session : NULL;
}
