#include "bench/harness/harness.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include <math.h>
#include <unistd.h>

#define REST_SECONDS 0.03
#define POWER_AVERAGED_SECONDS 1.0 /* by NVML, so after a shorter load it tells of what ran before */

enum { FITS_MAX = 3 };

Outcome outcome_without_value(Status status, const char *reason) {
    Outcome outcome = {.status = status, .value = NAN, .joules_per_unit = NAN};
    device_info_set_text(outcome.reason, sizeof outcome.reason, reason, strlen(reason));
    return outcome;
}

Status status_of_error(const Error *error) {
    return error->kind == ERROR_FAILED    ? STATUS_FAILED
           : error->kind == ERROR_NO_ROOM ? STATUS_SKIPPED
                                          : STATUS_UNSUPPORTED;
}

Candidates job_candidates(const Job *job, const DeviceInfo *info) {
    Candidates candidates = candidates_at(job->benchmark, info, job->choice.size);
    if (!job->variants)
        candidates.count = candidates.proven_count;
    if (job->required.text[0])
        candidates = (Candidates){.list = {job->required}, .count = 1};
    if (job->variants && candidates.count) {
        Settings first = candidates.list[0];
        for (candidates.count = 0; job->variants[candidates.count] && candidates.count < CANDIDATES_MAX;
             candidates.count++)
            candidates.list[candidates.count] = settings_merge(first.text, job->variants[candidates.count]);
    }
    for (size_t i = 0; i < candidates.count; i++)
        candidates.list[i] =
            settings_merge(candidates.list[i].text,
                           settings_without(job->extra.text, job->variants ? job->variants[i] : NULL).text);
    return candidates;
}

/* A compile error is a failure, unless the driver lists a format that it cannot compile at all. */
static Outcome outcome_of_failure(const Trial *trial) {
    Device *device = trial->session->device;
    Features format = trial->benchmark->format;
    Error error = trial->error;
    if (error.kind == ERROR_FAILED && trial->not_built && format && device_has(trial->info, format) &&
        device->backend->builds_format && !device->backend->builds_format(device, format))
        error_set(&error, ERROR_UNSUPPORTED, "the driver lists fp%d, but no kernel in it builds",
                  format == HAS_FP16 ? 16 : 64);
    Outcome outcome = outcome_without_value(
        error.kind == ERROR_UNSUPPORTED ? STATUS_UNSUPPORTED : STATUS_FAILED, error.message);
    outcome.refused = trial->not_built || error.kind == ERROR_NO_ROOM;
    return outcome;
}

/* A load that is bound by power waits for the chip to regain the clock that the loads before it lowered. */
static void rest(const Session *session) {
    double left = session->idle_since_seconds + REST_SECONDS - clock_seconds();
    if (left > 0)
        usleep((useconds_t)(left * 1e6));
}

static void measure_value(Trial *trial, const Job *job, Outcome *outcome) {
    Pace pace = benchmark_type(trial->benchmark).pace;
    if (pace == PACE_POWER)
        rest(trial->session);
    if (job->soak_seconds > 0) {
        soak(trial, job->soak_seconds, outcome);
    } else if (trial->benchmark->measure) {
        trial->benchmark->measure(trial, outcome);
    } else {
        outcome->timing = timing_measure(trial);
        outcome->value = timing_value(trial, outcome->timing.seconds);
    }
    if (job->soak_seconds < POWER_AVERAGED_SECONDS)
        outcome->timing.reading.power_w = NAN;
    if (pace != PACE_HOST) /* the cores idle through those */
        trial->session->idle_since_seconds = clock_seconds();
}

/* If the host stalls while the trips are chosen, they come out so few that the figure measures the launch
 * and not the kernel. The timed passes show that, by being far shorter than the fit found them. */
static void fit_and_measure_value(Trial *trial, const Job *job, Outcome *outcome) {
    for (unsigned fit = 1;; fit++) {
        double fitted_seconds = trial_fit(trial);
        if (!trial->failed)
            measure_value(trial, job, outcome);
        if (trial->failed || outcome->timing.seconds >= fitted_seconds / 4 || fit == FITS_MAX)
            return;
        session_detail(trial->session, "%s: fitted during a stall, so fitting again", trial->benchmark->id);
        trial->trips = 0;
    }
}

/* The pool may have lent buffers that are larger than needed, so the same size may fit once it is empty. That
 * is tried where half the size will not do: it is not the one given, or a cache could hold much of it. */
static bool make_room(Trial *trial, const Job *job, bool *emptied) {
    bool keep_size = job->size_given || size_may_be_cached(trial->benchmark, trial->size / 2, trial->info);
    if (*emptied || !keep_size)
        return *emptied = !job->size_given && trial_shrink(trial);
    trial_release(trial);
    pool_empty(&trial->session->pool);
    trial->trips = 0;
    return *emptied = true;
}

/* Completes an outcome that has its value and timing. */
static Outcome outcome_of_trial(Trial *trial, Outcome outcome) {
    if (!(isfinite(outcome.value) && outcome.value > 0))
        trial_fail(trial, "the clocks give no usable time");
    session_detail(trial->session, "%s [%s] %s", trial->benchmark->id, trial->variant.text,
                   trial->failed ? trial->error.message
                                 : quantity(outcome.value, benchmark_unit(trial->benchmark)).text);
    if (trial->failed) {
        /* An input may have been only partly filled, so none is reused. */
        if (!trial->not_built)
            pool_empty(&trial->session->pool);
        return outcome_of_failure(trial);
    }
    outcome.choice = (Choice){true, trial->variant, trial->size, trial->trips};
    outcome.work = trial->work;
    outcome.flops = trial->flops;
    outcome.dram_bytes = trial->dram_bytes;
    outcome.launches = (double)trial->step_count;
    outcome.band =
        trial->benchmark->scaling == SCALE_BAND ? (double)trial->trips / (double)trial->max_trips : 1;
    outcome.evidence = trial->evidence;
    outcome.evidence.clock_hz = outcome.timing.reading.clock_hz;
    /* A slow device runs a loop in two work-groups, which may not fill it. */
    outcome.lower_bound =
        trial->lower_bound || (trial->session->slow && trial->benchmark->scaling == SCALE_LOOP &&
                               !lower_is_better(benchmark_unit(trial->benchmark)));
    return outcome;
}

/* Fits, times and verifies the trial's variant, at smaller sizes if memory runs out. */
static Outcome attempt(Trial *trial, const Job *job) {
    Outcome outcome = outcome_without_value(STATUS_OK, "");
    bool emptied = false;
    do
        fit_and_measure_value(trial, job, &outcome);
    while (trial->failed && trial->error.kind == ERROR_NO_ROOM && make_room(trial, job, &emptied));
    return outcome_of_trial(trial, outcome);
}

static bool is_better(const Outcome *outcome, const Outcome *best, const Benchmark *benchmark) {
    /* With no figure, a compile error must not hide behind a variant that is unsupported. */
    if (outcome->status != STATUS_OK || best->status != STATUS_OK)
        return outcome->status == STATUS_OK ||
               (outcome->status == STATUS_FAILED && best->status == STATUS_UNSUPPORTED);
    return lower_is_better(benchmark_unit(benchmark)) ? outcome->value < best->value
                                                      : outcome->value > best->value;
}

static Trial *choose(Trial *trial, const Choice *choice) {
    trial->variant = choice->variant;
    trial->size = choice->size;
    trial->trips = choice->trips;
    trial->failed = false;
    return trial;
}

/* A variant that does not build is skipped. One that computes a wrong result fails the benchmark. */
static Outcome tune(Trial *trial, const Job *job) {
    Candidates candidates = job_candidates(job, trial->info);
    Outcome best = outcome_without_value(STATUS_UNSUPPORTED, "it has no kernel for this kind of device");
    size_t measured = 0;
    for (size_t i = 0; i < candidates.count && (i < job->tries || measured == 0); i++) {
        Choice choice = {.variant = candidates.list[i],
                         .size = measured ? best.choice.size : job->choice.size};
        Outcome outcome = attempt(choose(trial, &choice), job);
        if (job->variants && settings_have(job->variants[i], "GROUP") &&
            settings_value(trial->variant.text, "GROUP", 1) !=
                settings_value(choice.variant.text, "GROUP", 1))
            outcome = outcome_without_value(STATUS_UNSUPPORTED,
                                            "the kernel allows fewer threads than the GROUP of --variant");
        if (outcome.status == STATUS_FAILED && !outcome.refused)
            return outcome;
        measured += outcome.status == STATUS_OK;
        if (i == 0 || is_better(&outcome, &best, job->benchmark))
            best = outcome;
    }
    /* The best of several is partly luck, so the figure comes from fresh samples. */
    return measured > 1 ? attempt(choose(trial, &best.choice), job) : best;
}

static Trial trial_of(Session *session, const Job *job) {
    return (Trial){.session = session,
                   .info = session->info,
                   .benchmark = job->benchmark,
                   .remotes = job->remotes,
                   .remote_count = job->remote_count};
}

Outcome harness_verify_each_pass(Session *session, const Job *job, double seconds) {
    Trial trial = trial_of(session, job);
    bool emptied = false;
    do {
        trial_prepare(choose(&trial, &job->choice));
        verify_each_pass(&trial, seconds);
    } while (trial.failed && trial.error.kind == ERROR_NO_ROOM &&
             make_room(&trial, &(Job){.size_given = true}, &emptied));
    Outcome outcome = trial.failed ? outcome_of_failure(&trial) : outcome_without_value(STATUS_OK, "");
    trial_release(&trial);
    return outcome;
}

void harness_measure_together(Session *const *sessions, const Job *jobs, size_t count, Outcome *outcomes) {
    SCOPED Trial *trials = allocate(count, sizeof *trials);
    SCOPED Timing *timings = allocate(count, sizeof *timings);
    for (size_t i = 0; i < count; i++) {
        trials[i] = trial_of(sessions[i], &jobs[i]);
        trials[i].size = jobs[i].choice.size;
        trial_fit(&trials[i]);
    }
    timing_together(trials, count, timings);
    for (size_t i = 0; i < count; i++) {
        Outcome outcome = outcome_without_value(STATUS_OK, "");
        outcome.timing = timings[i];
        outcome.value = timing_value(&trials[i], timings[i].seconds);
        outcomes[i] = outcome_of_trial(&trials[i], outcome);
        if (trials[i].failed && trials[i].error.kind == ERROR_NO_ROOM)
            outcomes[i].status = STATUS_SKIPPED;
        outcomes[i].other_processes = telemetry_other_processes(sessions[i]->telemetry);
        trial_release(&trials[i]);
    }
}

Outcome harness_measure(Session *session, const Job *job) {
    Trial trial = trial_of(session, job);
    Outcome outcome = job->choice.settled ? attempt(choose(&trial, &job->choice), job) : tune(&trial, job);
    trial_release(&trial);
    outcome.other_processes = telemetry_other_processes(session->telemetry);
    return outcome;
}
