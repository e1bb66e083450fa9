#include "bench/harness/harness.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/stats.h"
#include <math.h>
#include <pthread.h>
#include <time.h>

#define SAMPLE_SECONDS 0.0022
#define BRIEF_SAMPLE_SECONDS 0.0018 /* two launches of a loop */
#define HOST_SAMPLE_SECONDS 0.05
#define WARM_UP_WINDOW_SECONDS 0.004
#define WAKE_SECONDS 0.2
#define WARM_UP_MAX_SECONDS 3.0
#define STEADY_SPREAD 0.01
#define BRIEF_CLOCK_SHARE 0.96
#define OVERSHOOT 1.02
#define LONG_PASS_SECONDS 0.01

enum { SAMPLES_MAX = 9, BRIEF_SAMPLES = 3, TOGETHER_SAMPLES = 5, ATTEMPTS = 3 };

static double time_passes(Trial *trial, uint64_t passes) {
    double start = clock_seconds();
    trial_queue_passes(trial, passes);
    trial_finish(trial);
    return fmax(clock_seconds() - start, 1e-9);
}

double timing_estimate(Trial *trial) {
    uint32_t count = verify_launch_count(trial);
    double first = time_passes(trial, 1); /* may include compiling and page faults */
    double second = time_passes(trial, 1);
    /* A dropped launch takes no time, and sizing by it would make the next one endless. */
    verify_launches(trial, count, 2);
    return trial->failed ? NAN : fmin(first, second);
}

static uint64_t passes_for(double seconds, double pass_seconds, uint64_t most) {
    return (uint64_t)fmin(fmax(ceil(seconds / pass_seconds), 1), (double)most);
}

static double time_first_pass(Trial *trial) {
    /* A library loads its kernels in its first call, whose time says nothing of the next. */
    if (trial->step_count && trial->steps[0].kind == STEP_GEMM)
        time_passes(trial, 1);
    double seconds = time_passes(trial, 1);
    /* A loop is fitted to be short, so a long launch of one has paid for something else, such as its stack.
     */
    bool paid = seconds > LONG_PASS_SECONDS && trial->benchmark->scaling == SCALE_LOOP &&
                trial->info->type != DEVICE_CPU;
    return paid ? time_passes(trial, 1) : seconds;
}

/* Returns the seconds that a pass took, given what one took before. */
static double time_window(Trial *trial, double window_seconds, double pass_seconds) {
    uint64_t passes = passes_for(window_seconds, pass_seconds, SHIFTED_PASSES_MAX);
    return time_passes(trial, passes) / (double)passes;
}

double timing_warm_up(Trial *trial) {
    /* A governor takes its time to notice load, so a worker's first windows are long. */
    double window_seconds = trial->session->awake ? WARM_UP_WINDOW_SECONDS : WAKE_SECONDS / 2;
    double pass_seconds = time_first_pass(trial), previous = NAN, start = clock_seconds() - pass_seconds;
    if (pass_seconds > 8 * window_seconds && trial->session->awake)
        return pass_seconds;
    while (!trial->failed && !(pass_seconds > 0.98 * previous) &&
           clock_seconds() - start < WARM_UP_MAX_SECONDS) {
        previous = pass_seconds;
        pass_seconds = time_window(trial, window_seconds, pass_seconds);
    }
    trial->session->awake = true;
    return pass_seconds;
}

bool clocks_agree(const double *device_seconds, size_t count, double host_seconds) {
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(device_seconds[i] > 0))
            return false;
        total += device_seconds[i];
    }
    /* The host's time also holds the start of the first launch and the wait for the last. */
    return total <= host_seconds * 1.01 && total >= host_seconds * 0.97 - 3e-4;
}

/* The core clock over the samples that are timed comes from each compute unit's cycle counter and the chip's
 * nanosecond timer. Only inline PTX can read both. */
typedef struct {
    uint64_t unit, cycles, nanoseconds;
} Stamp;

/* Queues a kernel that stores both counters: 0 before the samples, 1 after. */
static void core_clock_stamp(Trial *trial, unsigned which) {
    Session *session = trial->session;
    Buffer *stamps = &session->stamps[which];
    if (!device_has(trial->info, HAS_INLINE_PTX) || !trial->info->units)
        return;
    if (!stamps->bytes)
        TRIAL_DO(trial, device_allocate(session->device, MEMORY_DEVICE, trial->info->units * sizeof(Stamp),
                                        stamps, &trial->error));
    trial_fill(trial, "stamp", trial->info->units, 1, ARGS(ARG_BUFFER(stamps)));
}

/* The median over the units, once the queue has finished; NaN if unknown. A latency probe runs on one unit,
 * and matrix instructions lower the clock of that part of the chip alone, so it gets the lowest. */
static double core_clock_hz(Trial *trial) {
    const Buffer *stamps = trial->session->stamps;
    if (trial->failed || !stamps[1].bytes)
        return NAN;
    const Stamp *before = verify_fetch(trial, &stamps[0], 0, stamps[0].bytes);
    const Stamp *after = verify_fetch(trial, &stamps[1], 0, stamps[1].bytes);
    size_t units = trial->info->units, count = 0;
    double *clocks_hz = trial_memory(trial, units, sizeof *clocks_hz);
    for (size_t i = 0; i < units; i++)
        for (size_t j = 0; j < units; j++)
            if (after[j].unit == before[i].unit && after[j].nanoseconds > before[i].nanoseconds) {
                clocks_hz[count++] = (double)(after[j].cycles - before[i].cycles) * 1e9 /
                                     (double)(after[j].nanoseconds - before[i].nanoseconds);
                break;
            }
    /* A counter that was reset, or a timer that ticks rarely, gives nonsense. The rated clock is no guide:
     * a laptop's chip may run at twice that. */
    double clock_hz = stats_median(clocks_hz, count);
    for (size_t i = 0; i < count && trial_is_latency(trial); i++)
        clock_hz = fmin(clock_hz, clocks_hz[i]);
    return clock_hz > 50e6 && clock_hz < 4e9 ? clock_hz : NAN;
}

/* Sensors are read from a thread of their own, in mid-window, so that a slow one delays neither clock. */
typedef struct {
    Telemetry *telemetry;
    double delay_seconds;
    Reading reading;
} Sensing;

static void *sense(void *argument) {
    Sensing *sensing = argument;
    double whole = floor(sensing->delay_seconds);
    nanosleep(&(struct timespec){(time_t)whole, (long)((sensing->delay_seconds - whole) * 1e9)}, NULL);
    sensing->reading = telemetry_read(sensing->telemetry);
    return NULL;
}

typedef struct {
    unsigned samples;
    uint64_t passes; /* per sample */
    bool by_host, in_graphs;
    double seconds[SAMPLES_MAX], host_seconds;
    double sensed_hz; /* the core clock that the driver reported meanwhile */
} Batch;

/* Makes a graph of each sample's passes. False if the driver cannot. */
static bool capture_samples(Trial *trial, const Batch *batch) {
    Device *device = trial->session->device;
    for (unsigned i = 0; i < batch->samples; i++) {
        if (trial->failed || !device->backend->capture || !device->backend->capture(device)) {
            trial->passes = 0; /* those that were captured will not run */
            return false;
        }
        trial_queue_passes(trial, batch->passes);
        Error error;
        if (!device->backend->keep(device, i, &error))
            trial_fail(trial, "%s", error.message);
    }
    trial_finish(trial);
    return true;
}

static void sample_by_device(Trial *trial, Batch *batch) {
    Device *device = trial->session->device;
    Error ignored;
    double start = clock_seconds();
    bool marked = device->backend->mark(device, 0, &ignored);
    for (unsigned i = 0; i < batch->samples; i++) {
        if (batch->in_graphs)
            TRIAL_DO(trial, device->backend->replay(device, i, &trial->error));
        else
            trial_queue_passes(trial, batch->passes);
        marked = marked && device->backend->mark(device, i + 1, &ignored);
    }
    core_clock_stamp(trial, 1);
    trial_finish(trial);
    batch->host_seconds = clock_seconds() - start;
    for (unsigned i = 0; i < batch->samples; i++)
        batch->seconds[i] = marked && !trial->failed ? device->backend->elapsed(device, i + 1) : NAN;
}

static void sample_by_host(Trial *trial, Batch *batch) {
    for (unsigned i = 0; i < batch->samples; i++)
        batch->seconds[i] = time_passes(trial, batch->passes);
    core_clock_stamp(trial, 1);
    trial_finish(trial);
}

Reading timing_reading(const Benchmark *benchmark, const DeviceInfo *info, Reading sensed,
                       double counted_hz) {
    MeasurementType type = benchmark_type(benchmark);
    /* While copies run the cores idle, and their clock says nothing. Cycles are counted only under load. */
    if (type.group == GROUP_LINK)
        sensed.clock_hz = NAN;
    else if (type.pace != PACE_HOST && !isnan(counted_hz))
        sensed.clock_hz = counted_hz;
    /* A driver goes on reporting the power limit for a while after the load that met it. */
    if (type.pace == PACE_HOST || sensed.clock_hz >= FULL_CLOCK_SHARE * info->max_clock_hz)
        sensed.throttle &= ~(unsigned)THROTTLE_POWER;
    return sensed;
}

static Reading run_batch(Trial *trial, Batch *batch, double pass_seconds) {
    trial_reset(trial);
    batch->in_graphs = trial->outruns_host && !batch->by_host && capture_samples(trial, batch);
    Sensing sensing = {trial->session->telemetry,
                       fmin(pass_seconds * (double)batch->passes * batch->samples / 2, 0.2),
                       {NAN, NAN, NAN, NAN, 0}};
    pthread_t thread;
    bool sensed = pthread_create(&thread, NULL, sense, &sensing) == 0;
    core_clock_stamp(trial, 0);
    if (batch->by_host)
        sample_by_host(trial, batch);
    else
        sample_by_device(trial, batch);
    if (sensed)
        pthread_join(thread, NULL);
    /* A lost launch makes a window uneven, so it must be sought even in one that is then set aside. */
    verify_launches(trial, 0, trial->passes);
    batch->sensed_hz = sensing.reading.clock_hz;
    return timing_reading(trial->benchmark, trial->info, sensing.reading, core_clock_hz(trial));
}

static Batch batch_of(const Trial *trial, unsigned samples, double sample_seconds, double pass_seconds) {
    bool shifts_output = false;
    for (size_t i = 0; i < trial->step_count; i++)
        shifts_output = shifts_output || trial->steps[i].shifts_output;
    uint64_t most = (uint64_t)(shifts_output ? SHIFTED_PASSES_MAX : 8 * SHIFTED_PASSES_MAX) / samples;
    return (Batch){.samples = samples, .passes = passes_for(sample_seconds, pass_seconds, most)};
}

static Batch plan_batch(const Trial *trial, double pass_seconds, double window_seconds, bool by_host) {
    double least_seconds = by_host ? HOST_SAMPLE_SECONDS : SAMPLE_SECONDS;
    double sample_seconds = fmax(fmax(least_seconds, window_seconds / SAMPLES_MAX), pass_seconds);
    unsigned least = pass_seconds > 0.3 ? 1 : 3;
    unsigned samples = (unsigned)fmin(fmax(window_seconds / sample_seconds + 0.5, least), SAMPLES_MAX) | 1U;
    Batch batch = batch_of(trial, samples, sample_seconds, pass_seconds);
    batch.by_host = by_host;
    return batch;
}

static Timing verified_timing(Trial *trial, const Batch *batch, Reading reading) {
    trial_verify(trial);
    return (Timing){stats_median(batch->seconds, batch->samples) / (double)batch->passes, batch->by_host,
                    reading};
}

Timing timing_sample(Trial *trial, double pass_seconds, double window_seconds) {
    Session *session = trial->session;
    if (window_seconds <= 0)
        window_seconds = trial->info->type == DEVICE_CPU ? 0.06 : 0.02;
    Batch batch;
    Reading reading;
    bool all_far = true;
    for (unsigned attempt = 0;; attempt++) {
        /* A busy host makes the clocks differ now and then; a longer window outweighs that. */
        batch = plan_batch(trial, pass_seconds, window_seconds * (1 + attempt),
                           session->broken_timer || attempt == ATTEMPTS);
        reading = run_batch(trial, &batch, pass_seconds);
        if (trial->failed || batch.by_host || clocks_agree(batch.seconds, batch.samples, batch.host_seconds))
            break;
        double ratio = stats_mean(batch.seconds, batch.samples) * batch.samples / batch.host_seconds;
        session_detail(session, "%s: the device's clock counted %.3g of the host's time",
                       trial->benchmark->id, ratio);
        all_far = all_far && !(ratio > 0.5 && ratio < 1.5);
        session->broken_timer = all_far && attempt + 1 == ATTEMPTS;
    }
    return verified_timing(trial, &batch, reading);
}

bool brief_window_stands(const BriefWindow *window, Pace pace) {
    double total = 0, least = INFINITY, most = 0;
    for (size_t i = 0; i < window->count; i++) {
        total += window->seconds[i];
        least = fmin(least, window->seconds[i]);
        most = fmax(most, window->seconds[i]);
    }
    /* The fixed allowance in clocks_agree would hide more in a brief window than in a full one. */
    if (!clocks_agree(window->seconds, window->count, window->host_seconds) ||
        total < BRIEF_CLOCK_SHARE * window->host_seconds || least < BRIEF_SAMPLE_SECONDS / 2)
        return false;
    /* What the host paces is repeated within a round. What power paces would only sink in a longer window. */
    if (pace == PACE_HOST || pace == PACE_POWER)
        return true;
    /* An H100 now and then runs 5% over its set clock for about 10 ms, which would fill a brief window. */
    if (window->counted_hz > OVERSHOOT * window->sensed_hz)
        return false;
    if (window->count == 1) {
        least = fmin(least, window->warm_up_seconds);
        most = fmax(most, window->warm_up_seconds);
    }
    return most <= least * (1 + STEADY_SPREAD);
}

/* A quiet GPU repeats a launch within 0.1%, so more samples would tell nothing more. False if it does not. */
static bool measure_briefly(Trial *trial, Timing *timing) {
    double pass_seconds = time_first_pass(trial);
    Pace pace = benchmark_type(trial->benchmark).pace;
    if (pass_seconds < BRIEF_SAMPLE_SECONDS)
        pass_seconds = time_window(
            trial, pace == PACE_POWER ? WARM_UP_WINDOW_SECONDS : BRIEF_SAMPLE_SECONDS / 2, pass_seconds);
    Batch batch = batch_of(trial, pass_seconds > LONG_PASS_SECONDS ? 1 : BRIEF_SAMPLES, BRIEF_SAMPLE_SECONDS,
                           pass_seconds);
    Reading reading = run_batch(trial, &batch, pass_seconds);
    BriefWindow window = {batch.seconds, batch.samples,    batch.host_seconds,
                          pass_seconds,  reading.clock_hz, batch.sensed_hz};
    if (!trial->failed && !brief_window_stands(&window, pace))
        return false;
    *timing = verified_timing(trial, &batch, reading);
    return true;
}

bool clocks_are_highest(const DeviceInfo *info, Reading sensed) {
    return info->max_clock_hz > 0 && sensed.clock_hz >= FULL_CLOCK_SHARE * info->max_clock_hz &&
           info->memory_clock_hz > 0 && sensed.memory_clock_hz >= FULL_CLOCK_SHARE * info->memory_clock_hz;
}

Timing timing_measure(Trial *trial) {
    Session *session = trial->session;
    session->awake = session->awake || clocks_are_highest(trial->info, telemetry_read(session->telemetry));
    /* A CPU is never that quiet, and DRAM's figures repeat more closely than its samples do. What power paces
     * rises in a shorter burst: by under 3% on Hopper, and elsewhere by an unknown amount that could hide a
     * loss. */
    Pace pace = benchmark_type(trial->benchmark).pace;
    bool may_be_brief = session->awake && !session->broken_timer && trial->info->type != DEVICE_CPU &&
                        pace != PACE_MEMORY_CLOCK && (pace != PACE_POWER || trial->info->capability == 900);
    Timing timing;
    if (may_be_brief && measure_briefly(trial, &timing))
        return timing;
    return timing_sample(trial, timing_warm_up(trial), 0);
}

/* Each sample is queued on every device before the next, so that all start together. True if no device's
 * clock is ahead of the host's, and the last to finish agrees with it. */
static bool sample_together(Trial *trials, size_t count, Batch *batches) {
    for (size_t i = 0; i < count; i++) {
        trial_reset(&trials[i]);
        trial_finish(&trials[i]);
    }
    double start = clock_seconds();
    for (unsigned mark = 0; mark <= TOGETHER_SAMPLES; mark++) {
        for (size_t i = 0; i < count; i++) {
            Device *device = trials[i].session->device;
            if (mark)
                trial_queue_passes(&trials[i], batches[i].passes);
            TRIAL_DO(&trials[i], device->backend->mark(device, mark, &trials[i].error));
        }
    }
    for (size_t i = 0; i < count; i++)
        trial_finish(&trials[i]);
    double host_seconds = clock_seconds() - start;
    bool any_agrees = false, all_fit = true;
    for (size_t i = 0; i < count; i++) {
        Device *device = trials[i].session->device;
        double *seconds = batches[i].seconds;
        batches[i].host_seconds = host_seconds;
        if (trials[i].failed)
            continue;
        for (unsigned sample = 0; sample < TOGETHER_SAMPLES; sample++)
            seconds[sample] = device->backend->elapsed(device, sample + 1);
        double own_seconds = stats_mean(seconds, TOGETHER_SAMPLES) * TOGETHER_SAMPLES;
        all_fit = all_fit && clocks_agree(seconds, TOGETHER_SAMPLES, fmin(own_seconds, host_seconds));
        any_agrees = any_agrees || clocks_agree(seconds, TOGETHER_SAMPLES, host_seconds);
    }
    return any_agrees && all_fit;
}

/* The first window shows how the devices slow each other, so that in the next all take equally long. */
void timing_together(Trial *trials, size_t count, Timing *timings) {
    SCOPED Batch *batches = allocate(count, sizeof *batches);
    for (size_t i = 0; i < count; i++)
        timings[i] = (Timing){timing_estimate(&trials[i]), true, {NAN, NAN, NAN, NAN, 0}};
    for (unsigned attempt = 0; attempt <= ATTEMPTS && (attempt < 2 || timings->by_host); attempt++) {
        double sample_seconds = SAMPLE_SECONDS * (double)count / 2 * attempt;
        for (size_t i = 0; i < count; i++)
            sample_seconds = fmax(sample_seconds, timings[i].seconds);
        for (size_t i = 0; i < count; i++)
            batches[i] = batch_of(&trials[i], TOGETHER_SAMPLES, sample_seconds, timings[i].seconds);
        bool by_host = !sample_together(trials, count, batches);
        for (size_t i = 0; i < count; i++) {
            double seconds = by_host ? batches[i].host_seconds / TOGETHER_SAMPLES
                                     : stats_median(batches[i].seconds, TOGETHER_SAMPLES);
            timings[i].seconds = seconds / (double)batches[i].passes;
            timings[i].by_host = by_host;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!trials[i].failed)
            trial_verify(&trials[i]);
}

double timing_value(const Trial *trial, double seconds) {
    return lower_is_better(benchmark_unit(trial->benchmark)) ? seconds / trial->work : trial->work / seconds;
}
