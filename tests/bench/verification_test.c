/* Every benchmark passes its verification, and fails it once its output is spoiled or a launch is lost. The
 * program needs no other file. It reports every fault before it fails. */
#include "bench/catalogue.h"
#include "bench/curves.h"
#include "bench/harness/trial.h"
#include "tests/bench/devices.h"
#include <stdio.h>
#include <stdlib.h>

enum { PASSES = 2, TRIPS = 3, ODD_SIZE_MOST = 1000 };

typedef struct {
    Session *session;
    unsigned tried, faults;
} Tally;

static void expect(Tally *tally, Trial *trial, bool holds, const char *fault) {
    if (!holds)
        fprintf(stderr, "%s: %s [%s] at size %llu: %s%s\n", trial->info->id, trial->benchmark->id,
                trial->variant.text, (unsigned long long)trial->size, fault,
                trial->failed ? trial->error.message : "");
    tally->faults += !holds;
    trial->failed = false;
}

/* The link's probes run even where the host's memory is the device's. */
static bool is_absent(const Benchmark *benchmark, DeviceInfo info) {
    info.unified_memory = false;
    return benchmark->why_unsupported && benchmark->why_unsupported(benchmark, &info);
}

static void run_passes(Trial *trial, uint64_t lost) {
    trial_reset(trial);
    trial_queue_passes(trial, PASSES - lost);
    trial->passes += lost;
    trial_finish(trial);
}

/* False if the device lacks what it takes, or it is at fault. */
static bool runs_rightly(Tally *tally, Trial *trial) {
    trial->session = tally->session;
    trial->info = tally->session->info;
    trial->trips = trial->benchmark->scaling == SCALE_BAND ? UINT32_MAX : TRIPS;
    if (trial_prepare(trial))
        run_passes(trial, 0);
    if (trial->failed && (trial->error.kind == ERROR_UNSUPPORTED ||
                          (trial->not_built && !device_has(trial->info, trial->benchmark->format))))
        return false;
    bool right = trial_verify(trial);
    tally->tried++;
    expect(tally, trial, right, "a sound run fails: ");
    return right;
}

static void write_word(Trial *trial, const Buffer *buffer, size_t offset, uint32_t word) {
    Device *device = trial->session->device;
    if (buffer->host)
        memcpy(buffer->host + offset, &word, sizeof word);
    else
        TRIAL_DO(trial,
                 device->backend->copy(device, 0, &(Copy){true, buffer, offset, (void *)&word, sizeof word},
                                       &trial->error));
    trial_finish(trial);
    ck_assert_msg(!trial->failed, "%s", trial->error.message);
}

static void spoil(Tally *tally, Trial *trial, const Buffer *buffer, size_t offset, uint32_t flip,
                  uint32_t set, const char *fault) {
    run_passes(trial, 0);
    uint32_t word = *(const uint32_t *)verify_fetch(trial, buffer, offset, sizeof word);
    write_word(trial, buffer, offset, (word ^ flip) | set);
    expect(tally, trial, !trial_verify(trial) && strstr(trial->error.message, "result"), fault);
}

/* A pipeline's outputs in between are judged through its last. */
static bool is_checked(const Trial *trial, const Buffer *buffer) {
    for (size_t i = 0; i < COUNT_OF(trial->buffers); i++)
        if (trial->buffers[i] == buffer)
            return true;
    return false;
}

static void spoil_outputs(Tally *tally, Trial *trial) {
    bool shifts_output = trial->steps[0].shifts_output, spoiled = false;
    for (size_t i = 0; i < trial->output_count; i++) {
        const Output *output = &trial->outputs[i];
        spoil(tally, trial, output->buffer, output->bytes, 1, 0, "a write past the output passes ");
        if (!is_checked(trial, output->buffer))
            continue;
        /* Neither the first word nor the last, which the host's samples always include. */
        size_t offset =
            (shifts_output ? (PASSES - 1U) * OUTPUT_SHIFT_BYTES : 0U) + (output->bytes > 20 ? 20U : 0U);
        spoil(tally, trial, output->buffer, offset, 1U << 30, 0, "a flipped bit passes ");
        spoil(tally, trial, output->buffer, offset, 0, POISON, "a NaN passes ");
        spoiled = true;
    }
    expect(tally, trial, spoiled || !trial->benchmark->check, "it has no output to check");
}

static void try_to_deceive(Tally *tally, const Benchmark *benchmark, const char *extra) {
    Candidates candidates = candidates_of(benchmark, tally->session->info);
    if (is_absent(benchmark, *tally->session->info) || candidates.count == 0)
        return;
    Trial trial = {.benchmark = benchmark,
                   .variant = settings_merge(candidates.list[0].text, extra),
                   .size = benchmark->sizes.least};
    if (runs_rightly(tally, &trial)) {
        spoil_outputs(tally, &trial);
        run_passes(&trial, 1);
        expect(tally, &trial, !trial_verify(&trial), "a lost launch passes");
        run_passes(&trial, 0);
        expect(tally, &trial, trial_verify(&trial), "a sound run fails after spoiled ones: ");
    }
    trial_release(&trial);
}

static void conclude(Tally *tally, unsigned least) {
    fprintf(stderr, "%s: %u trials, %u faults\n", tally->session->info->id, tally->tried, tally->faults);
    ck_assert_uint_eq(tally->faults, 0);
    ck_assert_uint_ge(tally->tried, least);
}

START_TEST(catalogue) {
    Tally tally = {.session = open_test_session(_i)};
    for (size_t i = 0; catalogue_at(i); i++)
        /* The driver's calls have no passes. tests/faults/gate.sh and cuda.sh spoil those. */
        if (benchmark_type(catalogue_at(i)).group != GROUP_DRIVER)
            try_to_deceive(&tally, catalogue_at(i), catalogue_at(i)->level ? "set=32768" : "");
    conclude(&tally, 30);
}

START_TEST(curves) {
    Tally tally = {.session = open_test_session(_i)};
    for (const Sweep *sweep = sweeps; sweep->name; sweep++) {
        SweepPoints plan = {0};
        sweep->plan(&plan, tally.session->info);
        for (size_t i = 0; i < plan.count; i++)
            if (i == 0 || plan.points[i].benchmark != plan.points[i - 1].benchmark)
                try_to_deceive(&tally, plan.points[i].benchmark, plan.points[i].extra.text);
        free(plan.points);
    }
    conclude(&tally, 4);
}

/* Forms that a CPU or a simulator is never given, but can check. */
START_TEST(forms_for_gpus) {
    Tally tally = {.session = open_test_session(_i)};
    Trial trials[] = {
        {.benchmark = &working_set_read,
         .variant = {"GROUP=32 WIDTH=4 PER=4 groups=3 FROM=L2 set=12288 copies=5"}},
        {.benchmark = &loaded_chase, .variant = {"GROUP=32 WIDTH=4 PER=1 BALLAST=1024"}, .size = KIB(128)},
        {.benchmark = catalogue_find("l2.write"), .variant = {"GROUP=32 WIDTH=4 PER=8 OWN=0 set=32768"}},
        {.benchmark = &partial_read, .variant = {"GROUP=32 WIDTH=4 PER=8 units=3"}, .size = KIB(128)},
        {.benchmark = catalogue_find("atomic.scattered"), .variant = {"GROUP=32 groups=3 set=1024"}},
        {.benchmark = catalogue_find("barrier"), .variant = {"GROUP=32 CHAINS=1 STEPS=1"}},
    };
    for (Trial *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        if (runs_rightly(&tally, trial))
            spoil_outputs(&tally, trial);
        trial_release(trial);
    }
    conclude(&tally, COUNT_OF(trials));
}

/* A CPU's driver compiles slowly, so there each workload has its first variant alone. */
START_TEST(odd_sizes) {
    static const uint64_t sizes[] = {1, 33, 257, ODD_SIZE_MOST};
    Tally tally = {.session = open_test_session(_i)};
    const DeviceInfo *info = tally.session->info;
    bool gpu = info->type == DEVICE_GPU && !tally.session->slow;
    for (size_t i = 0; catalogue_at(i); i++) {
        const Benchmark *benchmark = catalogue_at(i);
        if (!(benchmark->flags & WORKLOAD) || is_absent(benchmark, *info))
            continue;
        Candidates candidates = candidates_of(benchmark, info);
        for (size_t variant = 0; variant < smaller(candidates.count, gpu ? CANDIDATES_MAX : 1); variant++)
            for (size_t size = 0; size < COUNT_OF(sizes) - !gpu; size++) {
                Trial trial = {
                    .benchmark = benchmark, .variant = candidates.list[variant], .size = sizes[size]};
                runs_rightly(&tally, &trial);
                trial_release(&trial);
            }
    }
    conclude(&tally, 40);
}

Suite *test_suite(void) {
    return DEVICE_SUITE_OF("verification", catalogue, curves, forms_for_gpus, odd_sizes);
}
