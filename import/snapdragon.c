/* Snapdragon Profiler's exports: a snapshot, with one call per row, and a trace or a realtime capture, with
 * one block or one sample of a counter per row. */
#include "import/readers.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STALLS_HEADING "% Stalled on System Memory"
#define NO_FLOPS "Adreno counts no FLOPs, so time the kernel with rafter kernel"

static const LaunchSource snapshot_source = {
    "Snapdragon Profiler",
    "capture Read Total, Write Total, and GPU Execution Time or else "
    "Clocks, which needs --gpu-clock; " NO_FLOPS,
    .vendor = VENDOR_QUALCOMM};
static const LaunchSource trace_source = {"Snapdragon Profiler",
                                          "capture both Read Total and Write Total; " NO_FLOPS,
                                          .vendor = VENDOR_QUALCOMM, .counted = COUNTED_ESTIMATED};

static Totals totals_of(double seconds, double read, double written, double stall_percent) {
    Totals totals = totals_unknown();
    totals.seconds = seconds;
    totals.bytes[LEVEL_DRAM] = read + written;
    totals.evidence.read_share = read / (read + written);
    totals.evidence.memory_stalls = stall_percent / 100;
    return totals;
}

static void read_snapshot(Import *import, Rows *rows) {
    size_t name = rows_find(rows, "Name"), clocks = rows_find(rows, "Clocks");
    size_t read = rows_find(rows, "Read Total (Bytes)"), written = rows_find(rows, "Write Total (Bytes)");
    size_t time = rows_find(rows, "GPU Execution Time (ns)"), stalls = rows_find(rows, STALLS_HEADING);
    size_t width = rows->count;
    double clock_hz = import->options.mobile.clock_hz > 0 ? import->options.mobile.clock_hz : NAN;
    while (rows_next_of_table(rows, name, "Name", name)) {
        if (rows->count < width && !rows->lines.terminated && rows->count <= written && written != NO_COLUMN)
            rows_fail_short(rows);
        rows_learn_decimal_mark(rows, stalls);
        double seconds =
            time != NO_COLUMN ? rows_number(rows, time) * 1e-9 : rows_number(rows, clocks) / clock_hz;
        Totals totals = totals_of(seconds, rows_number(rows, read), rows_number(rows, written),
                                  rows_number(rows, stalls));
        if (!isnan(seconds) || totals_known_counts(&totals)) /* calls that only set state have no figures */
            reader_add(import, rows, &snapshot_source, rows_cell(rows, name), &totals);
    }
}

enum { READ_RATE, WRITE_RATE, STALLS, TRACKS };

/* A sample holds until the next. `area` is the integral of the track up to it. */
typedef struct {
    double time, value, area;
} Sample;

typedef struct {
    Sample *samples;
    size_t count;
} Track;

typedef struct {
    const char *name;
    double start, end;
} Block;

typedef struct {
    Arena arena;
    Track tracks[TRACKS];
    Block *blocks;
    size_t block_count;
} Capture;

static int by_time(const void *left, const void *right) {
    return ORDER(((const Sample *)left)->time, ((const Sample *)right)->time);
}

static void integrate(Track *track) {
    Sample *samples = track->samples;
    SORT(samples, track->count, by_time);
    for (size_t i = 1; i < track->count; i++)
        samples[i].area =
            samples[i - 1].area + samples[i - 1].value * (samples[i].time - samples[i - 1].time);
}

/* NaN before the first sample. */
static double area_until(const Track *track, double time) {
    size_t low = 0, high = track->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (track->samples[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    const Sample *last = low ? &track->samples[low - 1] : NULL;
    return last ? last->area + last->value * (time - last->time) : NAN;
}

static void add_block(Import *import, Rows *rows, const Capture *capture, const Block *block) {
    double areas[TRACKS], seconds = block->end - block->start;
    for (size_t i = 0; i < TRACKS; i++)
        areas[i] =
            area_until(&capture->tracks[i], block->end) - area_until(&capture->tracks[i], block->start);
    Totals totals = totals_of(seconds, areas[READ_RATE], areas[WRITE_RATE], areas[STALLS] / seconds);
    reader_add(import, rows, &trace_source, block->name, &totals);
}

/* The host's calls and threads have blocks too. */
static bool ran_on_gpu(const char *group, const char *track, const char *name) {
    bool host_call =
        (strncmp(name, "cl", 2) == 0 || strncmp(name, "vk", 2) == 0 || strncmp(name, "gl", 2) == 0) &&
        name[2] >= 'A' && name[2] <= 'Z';
    return !host_call && !strstr(track, "API") &&
           (name_has_part(group, "OpenCL|GPU|Rendering Stages") || strstr(track, "GPU"));
}

static void read_rows(Rows *rows, Capture *capture) {
    static const char *const names[TRACKS] = {"Read Total (Bytes/sec)", "Write Total (Bytes/sec)",
                                              STALLS_HEADING};
    size_t group = rows_find(rows, "Group"), track = rows_find(rows, "Track|Metric"),
           block = rows_find(rows, "Block Name");
    size_t start = rows_find(rows, "TimestampStart|Timestamp"), end = rows_find(rows, "TimestampEnd"),
           value = rows_find(rows, "Value");
    for (size_t count = 0; rows_next_of_table(rows, track, "Track|Metric", start);) {
        const char *name = rows_cell(rows, block);
        size_t i = 0;
        while (i < TRACKS && !string_starts_with(rows_cell(rows, track), names[i]))
            i++;
        if (i == TRACKS && !(*name && ran_on_gpu(rows_cell(rows, group), rows_cell(rows, track), name)))
            continue;
        double time = rows_number(rows, start) * 1e-6;
        double other = i < TRACKS ? rows_number(rows, value) : rows_number(rows, end) * 1e-6;
        if (++count > EVENT_LIMIT)
            lines_fail(&rows->lines, "over the limit of %d events; capture a shorter run", EVENT_LIMIT);
        else if (isnan(time))
            lines_fail(&rows->lines, "the row has no timestamp; export the file again");
        else if (i < TRACKS && isfinite(other))
            *ARENA_APPEND(&capture->arena, capture->tracks[i].samples, capture->tracks[i].count) =
                (Sample){time, other, 0};
        else if (i == TRACKS && other > time)
            *ARENA_APPEND(&capture->arena, capture->blocks, capture->block_count) =
                (Block){arena_copy(&capture->arena, name), time, other};
    }
}

static void read_trace(Import *import, Rows *rows) {
    Capture capture = {0};
    read_rows(rows, &capture);
    record_warn(import->record, "Snapdragon Profiler's timestamps are taken as microseconds, and each "
                                "sampled rate to hold until the next sample");
    Block whole = {.name = "whole capture", .start = NAN, .end = NAN};
    for (Track *track = capture.tracks; track < capture.tracks + TRACKS; track++) {
        integrate(track);
        if (track->count) {
            whole.start = fmax(whole.start, track->samples->time);
            whole.end = fmax(whole.end, track->samples[track->count - 1].time);
        }
    }
    if (!capture.block_count && whole.end > whole.start)
        add_block(import, rows, &capture, &whole);
    for (size_t i = 0; i < capture.block_count; i++)
        add_block(import, rows, &capture, &capture.blocks[i]);
    arena_free(&capture.arena);
}

const Reader snapdragon_snapshot_reader = {
    &snapshot_source, read_snapshot,
    .headers = {{"Name", "Read Total (Bytes)|Write Total (Bytes)"}, {"Name", "Clocks", "#|ID"}}};
const Reader snapdragon_trace_reader = {&trace_source, read_trace,
                                        .headers = {{"Process", "Value", "Block Name", "TimestampStart"},
                                                    {"Process", "Value", "Metric", "TimestampRaw"}}};
