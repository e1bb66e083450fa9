/* What the driver's own calls cost the host. Each call is verified, so a driver cannot gain by skipping it.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/stats.h"
#include "bench/harness/harness.h"
#include "bench/probes/probes.h"
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define SAMPLE_SECONDS 0.0004

enum { SAMPLES = 3, GRAPH_KERNELS = 100, GRAPH_REPLAYS = 10 };

/* What the calls of one measurement share. */
typedef struct {
    Trial *trial;
    Device *device;
    const Buffer *words, *pinned; /* of at least one word each */
    uint32_t token;               /* differs in each call, and in each process */
    bool has_graph;
    int file;
} Calls;

/* A benchmark's `data`. */
typedef struct {
    void (*call)(Calls *calls);
    unsigned operations; /* in a call */
} Cost;

#define DO(function, ...) TRIAL_DO(calls->trial, function(calls->device, __VA_ARGS__, &calls->trial->error))

static void copy_and_wait(Calls *calls, Copy copy) {
    DO(calls->device->backend->copy, 0, &copy);
    trial_finish(calls->trial);
}

/* Copies the token from `host` to the last word of `buffer`, and back. */
static void round_trip(Calls *calls, const Buffer *buffer, unsigned char *host) {
    uint32_t word = calls->token;
    Copy copy = {true, buffer, buffer->bytes / sizeof word * sizeof word - sizeof word, host, sizeof word};
    memcpy(host, &word, sizeof word);
    copy_and_wait(calls, copy);
    memset(host, 0xff, sizeof word);
    copy.to_device = false;
    copy_and_wait(calls, copy);
    memcpy(&word, host, sizeof word);
    verify_word(calls->trial, "the copy at byte", copy.offset, word, calls->token);
}

static void copy_word(Calls *calls) {
    round_trip(calls, calls->words, calls->pinned->host);
}

/* OpenCL's drivers allocate at first use, so the memory is used too. */
static void use_new_memory(Calls *calls, MemoryKind kind) {
    Buffer buffer;
    DO(device_allocate, kind, round_up(calls->trial->size, 4), &buffer);
    if (calls->trial->failed)
        return;
    if (kind == MEMORY_PINNED)
        round_trip(calls, calls->words, buffer.host + buffer.bytes - 4);
    else
        round_trip(calls, &buffer, calls->pinned->host);
    device_release(calls->device, &buffer);
}

static void allocate_memory(Calls *calls) {
    use_new_memory(calls, MEMORY_DEVICE);
}

static void pin_memory(Calls *calls) {
    use_new_memory(calls, MEMORY_PINNED);
}

static void query_buffer(Calls *calls) {
    DO(calls->device->backend->query, calls->words);
}

static void launch_and_wait(Calls *calls) {
    trial_queue_passes(calls->trial, 1);
    trial_finish(calls->trial);
}

static void replay_graph(Calls *calls) {
    const Backend *backend = calls->device->backend;
    if (!calls->has_graph)
        DO(backend->graph, &calls->trial->steps[0].launch, GRAPH_KERNELS);
    calls->has_graph = true;
    for (unsigned i = 0; i < GRAPH_REPLAYS; i++, calls->trial->passes += GRAPH_KERNELS)
        DO(backend->replay, 0);
    trial_finish(calls->trial);
}

/* driver.copy.mapped */

static uint64_t mapped_words(const Trial *trial) {
    return divide_up(trial->size, 4);
}

static void mapped_prepare(Trial *trial) {
    trial->buffers[0] = trial_output(trial, MEMORY_DEVICE, trial->size);
}

/* A nameless file of the random words. */
static void make_file(Calls *calls) {
    Trial *trial = calls->trial;
    size_t bytes = mapped_words(trial) * 4;
    const void *words = verify_fetch(trial, trial_random(trial, SEED_A, mapped_words(trial)), 0, bytes);
    SCOPED char *path = path_in_folder(temporary_folder(), "rafter-XXXXXX");
    calls->file = mkstemp(path);
    if (calls->file < 0 || unlink(path) != 0 || write(calls->file, words, bytes) != (ssize_t)bytes)
        TRIAL_DO(trial,
                 UNSUPPORTED(&trial->error, "cannot write a file in %s; set TMPDIR", temporary_folder()));
}

/* The mapping is private and writable, like those from which programs load their weights. The token takes the
 * place of the last word, to show that this very copy arrived. */
static void copy_mapped(Calls *calls) {
    Trial *trial = calls->trial;
    if (calls->file < 0)
        make_file(calls);
    if (trial->failed)
        return;
    size_t last = mapped_words(trial) - 1, bytes = mapped_words(trial) * 4;
    uint32_t *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE, calls->file, 0);
    if (mapping == MAP_FAILED) {
        TRIAL_DO(trial, UNSUPPORTED(&trial->error, "cannot map a file: %s", strerror(errno)));
        return;
    }
    mapping[last] = calls->token;
    copy_and_wait(calls, (Copy){true, trial->buffers[0], 0, (unsigned char *)mapping, bytes});
    const uint32_t *arrived = verify_fetch(trial, trial->buffers[0], last * 4, 4);
    verify_word(trial, "word", last, *arrived, calls->token);
    munmap(mapping, bytes);
}

static void mapped_check(Trial *trial) {
    uint64_t words = mapped_words(trial) - 1;
    if (words)
        verify_on_device(trial, "check_random", 1, words,
                         ARGS(ARG_BUFFER(trial->buffers[0]), ARG_U64(0), ARG_U64(words)));
}

/* driver.compile */

/* A CPU's driver takes a second to compile anything, and as long again for a GPU's program. */
static unsigned compiled_steps(const DeviceInfo *info) {
    return info->type == DEVICE_CPU ? 50 : 500;
}

/* The program takes x from its argument, and y from the token, which keeps it out of every cache. */
static void write_ptx(Text *text, const DeviceInfo *info, uint32_t token) {
    text_printf(
        text,
        ".version 7.0\n.target sm_%u\n.address_size 64\n.visible .entry scramble(.param .u64 p) {\n"
        ".reg .u64 a;\n.reg .u32 x, y;\nld.param.u64 a, [p];\nld.global.u32 x, [a];\nmov.u32 y, %" PRIu32
        ";\n",
        (unsigned)smaller(info->capability / 10, 75), token);
    for (unsigned step = 0; step < compiled_steps(info); step++)
        text_add(text, "mad.lo.u32 x, x, x, y;\nxor.b32 y, y, x;\nadd.u32 y, y, 1;\n");
    text_add(text, "st.global.u32 [a], y;\nret;\n}\n");
}

static void write_source(Text *text, const DeviceInfo *info, uint32_t token) {
    text_printf(text, "__kernel void scramble(__global uint *a) {\nuint x = *a, y = %" PRIu32 "u;\n", token);
    for (unsigned step = 0; step < compiled_steps(info); step++)
        text_add(text, "x = x * x + y;\ny = (y ^ x) + 1;\n");
    text_add(text, "*a = y;\n}\n");
}

/* Drivers put off part of their compiling until the first launch, so that is included. */
static void compile_program(Calls *calls) {
    Trial *trial = calls->trial;
    const Backend *backend = calls->device->backend;
    ScopedText text = {0}, binary = {0}, log = {0};
    if (device_has(trial->info, HAS_CUDA_SOURCE))
        write_ptx(&binary, trial->info, calls->token);
    else
        write_source(&text, trial->info, calls->token);
    void *program = NULL;
    Kernel kernel = {0};
    uint32_t x = ~calls->token, y = calls->token;
    TRIAL_DO(trial, program = backend->build(calls->device, &(Source){"scramble", text.data, ""}, &binary,
                                             &log, &trial->error));
    DO(backend->kernel, program, "scramble", &kernel);
    DO(device_write, calls->words, &x, sizeof x);
    Launch launch = launch_of(&kernel, 1, 1, ARGS(ARG_BUFFER(calls->words)));
    DO(backend->launch, 0, &launch);
    for (unsigned step = 0; step < compiled_steps(trial->info); step++) {
        x = x * x + y;
        y = (y ^ x) + 1;
    }
    const uint32_t *got = verify_fetch(trial, calls->words, 0, sizeof *got);
    verify_word(trial, "the value after step", compiled_steps(trial->info), *got, y);
}

/* The median of a few samples, which leaves out what only the first call pays. Quick calls are timed in
 * batches. */
static void cost_measure(Trial *trial, Outcome *outcome) {
    const Cost *cost = trial->benchmark->data;
    Calls calls = {trial,
                   trial->session->device,
                   trial_scratch(trial, MEMORY_DEVICE, 4),
                   trial_scratch(trial, MEMORY_PINNED, 4),
                   random_hash((uint32_t)getpid(), (uint64_t)(clock_seconds() * 1e9)),
                   .file = -1};
    const size_t count = cost->call == compile_program && trial->info->type == DEVICE_CPU ? 1 : SAMPLES;
    double samples[SAMPLES] = {0};
    trial_reset(trial);
    trial_finish(trial);
    for (uint64_t taken = 0, batch = 1; taken < count && !trial->failed;) {
        double start = clock_seconds();
        for (uint64_t i = 0; i < batch && !trial->failed; i++, calls.token++)
            cost->call(&calls);
        double seconds = clock_seconds() - start;
        if (seconds < SAMPLE_SECONDS)
            batch *= 2;
        else
            samples[taken++] = seconds / (double)(batch * cost->operations);
    }
    if (calls.file >= 0)
        close(calls.file);
    trial_verify(trial);
    trial->work = 1;
    outcome->value = stats_median(samples, count);
    outcome->timing = (Timing){outcome->value, .reading = {NAN, NAN, NAN, NAN, 0}};
}

static void prepare_nothing(Trial *trial) {
    (void)trial;
}

static const char *needs_graphs(const Benchmark *benchmark, const DeviceInfo *info) {
    (void)benchmark;
    return info->backend->graph ? NULL : "OpenCL 1.2 has no graphs";
}

static const char *needs_free_memory(const Benchmark *benchmark, const DeviceInfo *info) {
    (void)benchmark;
    return info->unified_memory || device_has(info, HAS_CUDA_SOURCE)
               ? NULL
               : "OpenCL does not tell how much of a card's memory is free";
}

#define COST(function, count) .data = &(const Cost){function, count}, .measure = cost_measure
#define BYTES(usual) .sizes = {"bytes", KIB(64), usual, usual, 1, 2, 2}
#define NO_KERNEL .prepare = prepare_nothing

const Benchmark driver_probes[] = {
    {"driver.start", COLD, NO_KERNEL},
    {"driver.memory", COLD, NO_KERNEL, .why_unsupported = needs_free_memory},
    {"driver.compile", LONG_CALL, COST(compile_program, 1), NO_KERNEL},
    {"driver.alloc", 0, COST(allocate_memory, 1), NO_KERNEL, BYTES(MIB(256))},
    {"driver.pin", LONG_CALL, COST(pin_memory, 1), NO_KERNEL, BYTES(MIB(16))},
    {"driver.query", 0, COST(query_buffer, 1), NO_KERNEL},
    {"driver.copy", 0, COST(copy_word, 2), NO_KERNEL},
    {"driver.copy.mapped", LONG_CALL, COST(copy_mapped, 1), .prepare = mapped_prepare, .check = mapped_check,
     BYTES(MIB(8))},
    {"driver.sync", 0, COST(launch_and_wait, 1), EMPTY_LAUNCH},
    {"driver.graph", 0, COST(replay_graph, GRAPH_KERNELS *GRAPH_REPLAYS), EMPTY_LAUNCH,
     .why_unsupported = needs_graphs},
    END_OF_BENCHMARKS,
};
