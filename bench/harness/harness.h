/* Measures one benchmark once: tunes it if need be, then times and verifies fresh samples. */
#pragma once

#include "bench/harness/trial.h"

/* timing.c: timing a prepared trial by two clocks. */

typedef struct {
    double seconds; /* per pass: the median of the samples */
    bool by_host;   /* the device's clock disagreed with the host's */
    Reading reading;
} Timing;

/* Seconds per pass, by the host's clock: good enough to choose sizes, and unchecked. */
double timing_estimate(Trial *trial);

/* Runs passes until their rate stops rising. Returns the seconds that one then takes, roughly. */
double timing_warm_up(Trial *trial);

/* Resets the outputs, takes samples over about `window_seconds` (0: the usual), and verifies their output. */
Timing timing_sample(Trial *trial, double pass_seconds, double window_seconds);

/* Both: over a brief window where that stands, and else over the usual one. */
Timing timing_measure(Trial *trial);

/* The same for trials on different devices, which all run at once. */
void timing_together(Trial *trials, size_t count, Timing *timings);

/* The benchmark's figure, if a pass takes `seconds`. */
double timing_value(const Trial *trial, double seconds);

/* The device's state under a load, from its sensors and from the clock that its kernels counted (or NaN). */
Reading timing_reading(const Benchmark *benchmark, const DeviceInfo *info, Reading sensed, double counted_hz);

/* Whether the sum of a device's intervals agrees with the host's time for them all. */
bool clocks_agree(const double *device_seconds, size_t count, double host_seconds);

typedef struct {
    const double *seconds; /* of each sample, by the device's clock */
    size_t count;
    double host_seconds;    /* of them all */
    double warm_up_seconds; /* of a pass before them; a lone sample is one pass, and must agree with it */
    double counted_hz, sensed_hz; /* the core clock by the chip's counters and by the driver; may be NaN */
} BriefWindow;

/* Whether a brief window gives the figure, so that the usual one is not needed. */
bool brief_window_stands(const BriefWindow *window, Pace pace);

/* Whether the cores and the memory run at their rated clocks, so that no governor need be waited for. */
bool clocks_are_highest(const DeviceInfo *info, Reading sensed);

/* fit.c: fits a trial to its device: a size that memory and time allow, and the trips that make a launch last
 * long enough to time and far too short for a watchdog. */

/* Chooses the size and the trips where they are 0, and leaves the trial prepared. The setting `trips` fixes
 * them, to repeat a recorded launch exactly. Returns the time of the pass that kept it from choosing more
 * trips, or else 0. */
double trial_fit(Trial *trial);

typedef struct {
    uint64_t trips; /* of the longest launch that was tried */
    double seconds, one_trip_seconds, wanted_seconds;
} LoopTimes;

/* Whether a loop's time fails to grow with its trips. */
bool loop_is_folded(const DeviceInfo *info, const LoopTimes *times);

/* After ERROR_NO_ROOM: frees all memory and halves the size. False if it is already the least. */
bool trial_shrink(Trial *trial);

/* soak.c: a benchmark under sustained load. */

/* Runs a prepared trial for `seconds`, in verified windows that go to the session's listener. The figure is
 * the median of the last third, by when the device has settled. */
void soak(Trial *trial, double seconds, Outcome *outcome);

/* Only its checks: launches a prepared trial for `seconds`, untimed, and verifies every pass by itself. */
void verify_each_pass(Trial *trial, double seconds);

/* harness.c */

/* What the first round settles, and the later ones repeat. */
typedef struct {
    bool settled;
    Settings variant;
    uint64_t size, trips; /* 0: not chosen yet */
} Choice;

typedef struct {
    const Benchmark *benchmark;
    Settings
        extra; /* added to every variant, unless the user's sets it: a working set, or a curve's parameter */
    Choice choice;
    bool size_given; /* the size is the user's or a baseline's, and must not shrink */
    size_t tries;    /* how many candidates to tune over; more are tried only if none of these builds */
    const char *const *variants; /* the user's, in place of the candidates; ends with NULL. May be NULL. */
    Settings required;           /* a baseline's variant, which no other may stand in for; or "" */
    double soak_seconds;
    bool unproven;          /* an UNPROVEN variant: its failure must not fail the run */
    Remote *const *remotes; /* as in Trial */
    size_t remote_count;
} Job;

enum { REASON_BYTES = 480 };

/* Plain data, so that a worker can send it. */
struct Outcome {
    Status status;
    char reason[REASON_BYTES];
    bool refused; /* it failed because the compiler or the memory would not take it, and so never ran */
    Choice choice;
    double value;
    Timing timing;
    double work, flops, dram_bytes, launches; /* per pass */
    double band;                              /* the share of the problem that was run */
    Evidence evidence;
    bool lower_bound;
    int other_processes;
    double joules_per_unit, checked_launches; /* of a soak */
};

Outcome harness_measure(Session *session, const Job *job);

/* verify_each_pass for a job that is settled. The outcome has no value. */
Outcome harness_verify_each_pass(Session *session, const Job *job, double seconds);

/* Measures jobs that have no variants, each on its own device, all at once. */
void harness_measure_together(Session *const *sessions, const Job *jobs, size_t count, Outcome *outcomes);

/* The variants that a job that is not settled tunes over, with its extra settings. None is UNPROVEN,
 * unless the user or a baseline asks for it. */
Candidates job_candidates(const Job *job, const DeviceInfo *info);

Outcome outcome_without_value(Status status, const char *reason);

/* What becomes of a test that met this error: one that found no room is skipped. */
Status status_of_error(const Error *error);
