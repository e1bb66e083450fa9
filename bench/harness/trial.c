#include "bench/harness/trial.h"

#include "base/memory.h"
#include "base/threads.h"
#include "base/units.h"
#include <math.h>

enum { UNROLLED_MAX = 31, SPARE_TRIPS = 1024 /* for the loops before and after the timed one */ };

/* Drivers add a few bytes of their own to a kernel's local memory, and run it all the same. */
enum { LOCAL_SLACK_BYTES = 64 };

enum { FILL_THREADS = 4 };

static const Buffer no_buffer;

void trial_fail(Trial *trial, const char *format, ...) {
    if (trial->failed)
        return;
    SCOPED char *message = FORMATTED(format);
    error_set(&trial->error, ERROR_FAILED, "%s", message);
    trial->failed = true;
}

void trial_release(Trial *trial) {
    Error ignored;
    (void)trial->session->device->backend->finish(trial->session->device, &ignored);
    for (size_t i = trial->object_count; i-- > 0;)
        if (trial->objects[i]->kind != MEMORY_DEVICE) /* else it was never made */
            device_release(trial->session->device, trial->objects[i]);
    pool_return_all(&trial->session->pool);
    for (size_t i = 0; i < trial->remote_count; i++)
        pool_return_all(&trial->remotes[i]->pool);
    arena_free(&trial->arena);
    *trial = (Trial){.session = trial->session,
                     .info = trial->session->info,
                     .benchmark = trial->benchmark,
                     .variant = trial->variant,
                     .size = trial->size,
                     .trips = trial->trips,
                     .remotes = trial->remotes,
                     .remote_count = trial->remote_count,
                     .flops = NAN,
                     .dram_bytes = NAN,
                     .evidence = evidence_unknown(),
                     .max_trips = 1 << 26,
                     .queues = 1};
}

static void describe_launch(Trial *trial, const Launch *launch) {
    Device *device = trial->session->device;
    Evidence *evidence = &trial->evidence;
    evidence->groups = (double)(launch->groups[0] * launch->groups[1] * launch->groups[2]);
    evidence->group_size = (double)(launch->group[0] * launch->group[1] * launch->group[2]);
    evidence->compute_units = trial->info->units;
    evidence->registers = launch->kernel.registers;
    evidence->spill_bytes = launch->kernel.spill_bytes;
    evidence->group_shared_bytes = launch->kernel.shared_bytes + (double)launch->shared_bytes;
    unsigned resident =
        device->backend->resident_groups ? device->backend->resident_groups(device, launch) : 0;
    if (resident && trial->info->unit_threads)
        evidence->occupancy = resident * evidence->group_size / trial->info->unit_threads;
}

/* The inner loop counts too where it is too long for the driver to unroll. */
static void limit_trips(Trial *trial) {
    if (trial->benchmark->scaling != SCALE_LOOP || !trial->info->max_loop_trips)
        return;
    uint64_t inner = trial_setting(trial, "STEPS", trial_setting(trial, "PER", 1));
    trial->max_trips = (trial->info->max_loop_trips - SPARE_TRIPS) / (inner > UNROLLED_MAX ? inner + 1 : 1);
    trial->trips = smaller(trial->trips, trial->max_trips);
}

bool trial_prepare(Trial *trial) {
    do {
        trial_release(trial);
        limit_trips(trial);
        trial->benchmark->prepare(trial);
    } while (trial->group_too_large && settings_halve_group(&trial->variant));
    trial_finish(trial);
    if (!trial->failed && trial->step_count && trial->steps[0].kind == STEP_LAUNCH)
        describe_launch(trial, &trial->steps[0].launch);
    return !trial->failed;
}

static bool queue_step(Device *device, const Step *step, uint64_t pass, Error *error) {
    size_t shift = step->shifts_output ? pass % SHIFTED_PASSES_MAX * OUTPUT_SHIFT_BYTES : 0;
    if (step->kind == STEP_LAUNCH)
        return device->backend->launch(device, step->queue, &step->launch, error);
    if (step->kind == STEP_GEMM) {
        Gemm gemm = step->gemm;
        gemm.c_offset += shift;
        return device->backend->gemm(device, &gemm, error);
    }
    if (step->kind == STEP_PULL) {
        Pull pull = step->pull;
        pull.offset += shift;
        return device->backend->pull(device, step->queue, &pull, error);
    }
    Copy copy = step->copy;
    if (copy.to_device)
        copy.offset += shift;
    else
        copy.host += shift;
    return device->backend->copy(device, step->queue, &copy, error);
}

void trial_queue_passes(Trial *trial, uint64_t passes) {
    Device *device = trial->session->device;
    /* Other queues start after queue 0 and end before it, so that its marks enclose them. */
    for (unsigned queue = 1; queue < trial->queues; queue++)
        TRIAL_DO(trial, device->backend->order(device, 0, queue, &trial->error));
    for (uint64_t pass = 0; pass < passes && !trial->failed; pass++, trial->passes++)
        for (size_t i = 0; i < trial->step_count; i++)
            TRIAL_DO(trial, queue_step(device, &trial->steps[i], trial->passes, &trial->error));
    for (unsigned queue = 1; queue < trial->queues; queue++)
        TRIAL_DO(trial, device->backend->order(device, queue, 0, &trial->error));
}

void trial_finish(Trial *trial) {
    Device *device = trial->session->device;
    TRIAL_DO(trial, device->backend->finish(device, &trial->error));
}

typedef struct {
    unsigned char *start;
    size_t bytes;
    int byte;
} HostFill;

/* One core would take longer to poison a copy's output than the link takes for all the timed copies. */
static void fill_part(void *context, size_t part) {
    const HostFill *whole = context;
    size_t share = whole->bytes / FILL_THREADS, first = part * share;
    memset(whole->start + first, whole->byte, part + 1 < FILL_THREADS ? share : whole->bytes - first);
}

void trial_reset(Trial *trial) {
    Session *session = trial->session;
    for (size_t i = 0; i < trial->output_count && !trial->failed; i++) {
        const Output *output = &trial->outputs[i];
        size_t bytes = output->bytes + GUARD_BYTES;
        if (output->buffer->host)
            threads_run(FILL_THREADS, fill_part,
                        &(HostFill){output->buffer->host, bytes, (int)(output->word & 0xff)});
        else
            trial_fill(trial, "fill_constant", 1, bytes / 4,
                       ARGS(ARG_BUFFER(output->buffer), ARG_U64(bytes / 4), ARG_U32(output->word)));
    }
    if (trial->setup.launch.kernel.handle)
        TRIAL_DO(trial, queue_step(session->device, &trial->setup, 0, &trial->error));
    TRIAL_DO(trial, session_zero_counters(session, &trial->error));
    trial->passes = 0;
}

uint64_t trial_setting(const Trial *trial, const char *name, uint64_t otherwise) {
    return settings_value(trial->variant.text, name,
                          settings_value(trial->benchmark->settings, name, otherwise));
}

bool trial_has(const Trial *trial, const char *word) {
    return settings_have(settings_merge(trial->benchmark->settings, trial->variant.text).text, word);
}

bool trial_is_latency(const Trial *trial) {
    return benchmark_type(trial->benchmark).group == GROUP_LATENCY;
}

size_t trial_groups(const Trial *trial) {
    if (trial_is_latency(trial))
        return 1;
    size_t units = trial->info->units ? trial->info->units : 1;
    return trial->session->slow ? 2 : units * trial_setting(trial, "groups", 1);
}

uint64_t trial_threads(const Trial *trial) {
    return trial_groups(trial) * trial_setting(trial, "GROUP", 1);
}

uint64_t trial_band(Trial *trial, uint64_t total, uint64_t granule) {
    trial->max_trips = divide_up(total, granule);
    trial->trips = smaller(trial->trips, trial->max_trips);
    return smaller(trial->trips * granule, total);
}

void trial_count_work(Trial *trial, double flops, double read_bytes, double written_bytes) {
    trial->flops = flops;
    trial->dram_bytes = trial->evidence.request_bytes = read_bytes + written_bytes;
    trial->work = flops > 0 ? flops : trial->dram_bytes;
    trial->evidence.read_share = read_bytes / trial->dram_bytes;
    trial->evidence.sector_use = trial->evidence.access_stride = 1;
    if (device_is_cpu_shaped(trial->info))
        trial->evidence.vector_use =
            fmin(1, (double)trial_setting(trial, "WIDTH", 1) / trial->info->vector_words);
}

void *trial_memory(Trial *trial, size_t count, size_t size) {
    return arena_allocate(&trial->arena, count, size);
}

void trial_visit(Trial *trial, size_t remote) {
    trial->visited = remote < trial->remote_count ? trial->remotes[remote] : NULL;
}

void trial_come_back(Trial *trial) {
    Device *device = trial->visited ? trial->visited->session->device : NULL;
    if (device)
        TRIAL_DO(trial, device->backend->finish(device, &trial->error));
    if (device && trial->failed) /* an input may have been only partly filled */
        pool_empty(&trial->visited->pool);
    trial->visited = NULL;
}

static Pooled *take(Trial *trial, MemoryKind kind, size_t bytes, uint64_t contents) {
    Pool *pool = trial->visited ? &trial->visited->pool : &trial->session->pool;
    Pooled *entry = NULL;
    TRIAL_DO(trial, entry = pool_take(pool, kind, bytes, contents, &trial->error));
    return entry;
}

const Buffer *trial_scratch(Trial *trial, MemoryKind kind, size_t bytes) {
    Pooled *entry = take(trial, kind, bytes, 0);
    return entry ? &entry->buffer : &no_buffer;
}

const Buffer *trial_cached_input(Trial *trial, MemoryKind kind, uint64_t contents, size_t bytes,
                                 bool *fresh) {
    Pooled *entry = take(trial, kind, bytes, contents);
    *fresh = entry && !entry->contents;
    if (*fresh) {
        entry->contents = contents;
        entry->filled_bytes = bytes;
    }
    return entry ? &entry->buffer : &no_buffer;
}

void trial_fill(Trial *trial, const char *name, uint64_t rows, uint64_t columns, const Arg *args,
                size_t arg_count) {
    Session *session = trial->visited ? trial->visited->session : trial->session;
    TRIAL_DO(trial, session_support(session, &fill_program, name, rows, columns, args, arg_count, NULL,
                                    &trial->error));
}

const Buffer *trial_random(Trial *trial, uint32_t seed, uint64_t words) {
    bool fresh = false;
    const Buffer *buffer = trial_cached_input(trial, MEMORY_DEVICE, seed, words * 4, &fresh);
    if (fresh)
        trial_fill(trial, "fill_random", 1, words, ARGS(ARG_BUFFER(buffer), ARG_U64(words), ARG_U32(seed)));
    return buffer;
}

const Buffer *trial_table(Trial *trial, const void *bytes, size_t length) {
    const Buffer *buffer = trial_scratch(trial, MEMORY_DEVICE, length);
    TRIAL_DO(trial, device_write(trial->session->device, buffer, bytes, length, &trial->error));
    return buffer;
}

const Buffer *trial_output(Trial *trial, MemoryKind kind, size_t bytes) {
    bytes = round_up(bytes, 4);
    const Buffer *buffer = trial_scratch(trial, kind, bytes + GUARD_BYTES);
    *ARENA_APPEND(&trial->arena, trial->outputs, trial->output_count) = (Output){buffer, bytes, POISON};
    return buffer;
}

const Buffer *trial_counters(Trial *trial, size_t words) {
    const Buffer *buffer = trial_output(trial, MEMORY_DEVICE, words * 4);
    trial->outputs[trial->output_count - 1].word = 0;
    trial_fill(trial, "fill_constant", 1, words, ARGS(ARG_BUFFER(buffer), ARG_U64(words), ARG_U32(0)));
    return buffer;
}

Buffer *trial_object(Trial *trial) {
    Buffer *object = trial_memory(trial, 1, sizeof *object);
    *ARENA_APPEND(&trial->arena, trial->objects, trial->object_count) = object;
    return object;
}

const Buffer *trial_image(Trial *trial, const Buffer *pixels, const ImageShape *shape) {
    Device *device = trial->session->device;
    Buffer *image = trial_object(trial);
    TRIAL_DO(trial, device->backend->image(device, pixels, shape, image, &trial->error));
    return image;
}

Kernel trial_kernel(Trial *trial, const char *name) {
    Kernel kernel = {0};
    if (trial->failed)
        return kernel;
    Settings settings = settings_merge(trial->benchmark->settings, trial->variant.text);
    TRIAL_DO(trial,
             session_kernel(trial->session, trial->benchmark, settings.text, name, &kernel, &trial->error));
    uint64_t local_bytes = trial->info->local_bytes;
    if (local_bytes && kernel.shared_bytes > (double)(local_bytes + LOCAL_SLACK_BYTES))
        TRIAL_DO(trial,
                 UNSUPPORTED(&trial->error, "the kernel needs %s of local memory, and the device has %s",
                             quantity_bytes(kernel.shared_bytes).text,
                             quantity_bytes((double)local_bytes).text));
    trial->not_built = trial->failed;
    return kernel;
}

Step *trial_step(Trial *trial, Step step) {
    Step *added = ARENA_APPEND(&trial->arena, trial->steps, trial->step_count);
    *added = step;
    return added;
}

Step *trial_launch(Trial *trial, const char *name, uint64_t groups, const Arg *args, size_t arg_count) {
    Kernel kernel = trial_kernel(trial, name);
    uint64_t group = trial_setting(trial, "GROUP", 1);
    if (!trial->failed && group > kernel.max_group) {
        trial->group_too_large = trial->not_built = true;
        trial_fail(trial, "the kernel allows only %u threads per work-group", kernel.max_group);
    }
    Arg all[ARGS_MAX] = {ARG_BUFFER(&trial->session->counters)};
    for (size_t i = 0; i < arg_count; i++)
        all[i + 1] = args[i];
    return trial_step(trial, (Step){.kind = STEP_LAUNCH,
                                    .counts_launches = true,
                                    .launch = launch_of(&kernel, groups, group, all, arg_count + 1)});
}
