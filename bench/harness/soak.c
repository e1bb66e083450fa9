#include "bench/harness/harness.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/stats.h"
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { WAIT_TICKS = 20, TICK_MICROSECONDS = 100000, CHECKED_PASSES_MIN = 6 };

typedef struct {
    double *values, *powers_w;
    size_t count, power_count;
    double start_seconds, start_energy_j, work;
} Settled;

/* From the energy counter where there is one, and else from the power that was read. */
static double joules_per_unit(Trial *trial, const Settled *settled) {
    double seconds = clock_seconds() - settled->start_seconds;
    double joules = telemetry_energy_j(trial->session->telemetry) - settled->start_energy_j;
    if (!(joules > 0))
        joules = stats_median(settled->powers_w, settled->power_count) * seconds;
    return joules / settled->work;
}

/* A driver goes on reporting the last load's throttling for a while. */
static void await_unthrottled(Telemetry *telemetry) {
    for (int tick = 0; tick < WAIT_TICKS && (telemetry_read(telemetry).throttle & THROTTLE_POWER); tick++)
        usleep(TICK_MICROSECONDS);
}

typedef struct {
    bool known;
    uint32_t digest; /* of an output that was verified */
    double launches;
} Checked;

/* False if an output is on the host, out of a kernel's reach. */
static bool digest_outputs(Trial *trial, uint32_t *digest) {
    FOR_EACH (output, trial->outputs, trial->output_count) {
        if (output->buffer->host)
            return false;
        uint64_t words = (output->bytes + GUARD_BYTES) / 4;
        *digest = 31 * *digest + verify_on_device(trial, "digest", 1, words,
                                                  ARGS(ARG_BUFFER(output->buffer), ARG_U64(words)));
    }
    return true;
}

/* In a timed window each pass overwrites the last one's output. Here every pass starts from poison, and is
 * verified in full unless its output has the digest of one that was. That keeps the device busy. */
static void check_each_pass(Trial *trial, double seconds, Checked *checked) {
    double start = clock_seconds();
    for (unsigned pass = 0;
         !trial->failed && (pass < CHECKED_PASSES_MIN || clock_seconds() - start < seconds); pass++) {
        trial_reset(trial);
        trial_queue_passes(trial, 1);
        checked->launches += (double)trial->step_count;
        uint32_t digest = 0;
        if (digest_outputs(trial, &digest) && checked->known && digest == checked->digest)
            continue;
        trial_finish(trial);
        checked->known = trial_verify(trial);
        checked->digest = digest;
        if (!trial->failed)
            trial_prepare(trial); /* frees what verification fetched */
    }
}

void verify_each_pass(Trial *trial, double seconds) {
    /* An output that starts as zeros sums all the timed passes, so none of those went unchecked. */
    bool overwrites = false;
    FOR_EACH (output, trial->outputs, trial->output_count)
        overwrites = overwrites || output->word == POISON;
    if (overwrites)
        check_each_pass(trial, seconds, &(Checked){0});
}

void soak(Trial *trial, double seconds, Outcome *outcome) {
    const SessionListener *listener = &trial->session->listener;
    double window_seconds = fmin(fmax(seconds / 100, 0.25), 5);
    Settled settled = {0};
    Checked checked = {0};
    await_unthrottled(trial->session->telemetry);
    trial->session->awake = true; /* no warm-up: the first seconds belong in the samples */
    double pass_seconds = timing_warm_up(trial), start = clock_seconds();
    while (!trial->failed && (clock_seconds() - start < seconds || settled.count == 0)) {
        bool late = clock_seconds() - start >= seconds * 2 / 3;
        if (late && settled.count == 0) {
            settled.start_energy_j = telemetry_energy_j(trial->session->telemetry);
            settled.start_seconds = clock_seconds();
        }
        outcome->timing = timing_sample(trial, pass_seconds, window_seconds);
        if (trial->failed)
            break;
        pass_seconds = outcome->timing.seconds;
        SoakSample sample = {clock_seconds() - start, timing_value(trial, pass_seconds),
                             outcome->timing.reading};
        if (listener->soak_sample)
            listener->soak_sample(&sample);
        if (late) {
            *APPEND(settled.values, settled.count) = sample.value;
            settled.work += trial->work * (double)trial->passes;
        }
        if (late && !isnan(sample.reading.power_w))
            *APPEND(settled.powers_w, settled.power_count) = sample.reading.power_w;
        trial_prepare(trial); /* frees what verification fetched */
        /* The last third gives the figure and the energy, so it holds timed passes alone. */
        if (clock_seconds() - start + window_seconds < seconds * 2 / 3)
            check_each_pass(trial, window_seconds, &checked);
    }
    outcome->value = stats_median(settled.values, settled.count);
    outcome->joules_per_unit = joules_per_unit(trial, &settled);
    check_each_pass(trial, fmin(window_seconds, seconds / 20), &checked);
    outcome->checked_launches = checked.launches;
    free(settled.values);
    free(settled.powers_w);
}
