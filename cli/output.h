/* What the commands that print, place or draw records share. */
#pragma once

#include "calib/placing.h"
#include "cli/command.h"
#include "record/output_folder.h"
#include "report/result.h"

/* output.c: what a command gives of a record: its report on the terminal, and a folder with result.json,
 * roofline.svg and report.html. */

void output_print(const Record *record, Detail detail);

/* Each device's report, and then their node's; or under --json the records, as an array if `is_node`. */
void output_print_all(Record *const *records, size_t count, bool is_node, const Args *args);

/* Its failures and warnings alone, on standard error, where standard output holds JSON. */
void output_print_problems(const Record *record);

/* The record's folder, as output_folder names it. Call it before any work: it refuses one that cannot be
 * written or, without --force, holds one of the files. */
char *result_folder_prepare(Args *args, const char *pattern, const Record *record, Error *error);

/* Writes the three files and says where. Only result.json can fail it; a figure that cannot be drawn gets a
 * warning with the command that draws it later. After an interrupt, an earlier result stays. */
bool output_save(const char *folder, const Record *record, bool force, Error *error);

/* The same at a run's end. A record that was cut short is saved too, and the error says where. */
bool output_finish(const RunOutput *output, const Record *record, Error *error);

/* placing.c: what `place`, `profile` and `kernel` share: a record of the user's kernels under RESULT's roofs.
 * Their option tables hold PLACING_OPTIONS, which these functions read. */

// clang-format off
#define PLACING_OPTIONS                                                                                      \
    {"output", 'o', "DIR", "also write result.json, roofline.svg and report.html to DIR", INTO(output)},     \
    {"force", 0, NULL, "overwrite a result that is already in DIR", INTO(force)},                            \
    {"label", 0, "TEXT", "a name for this record in figures and comparisons", INTO(label)},                  \
    {"project-to", 0, "RESULT", "also give the times that they would take on this board", INTO(project_to)}, \
    {"json", 0, NULL, "print the record as JSON", INTO(json)}
// clang-format on

/* What they open lasts as long as the Args. */
typedef struct {
    Record *record;
    Record *target; /* of --project-to, or NULL */
    char *folder;   /* of -o, or NULL */
} Placing;

/* Call one of these before any work: each refuses an unusable -o or --project-to. The first opens RESULT for
 * new points. The second is for a record whose roofs are still to be measured. */
bool placing_open(Placing *placing, const char *result, Args *args, Error *error);
bool placing_begin(Placing *placing, Record *record, Args *args, Error *error);

/* Places and diagnoses the points, prints them (or the record, under --json) and saves it under -o. */
bool placing_finish(const Placing *placing, const Args *args, Error *error);

/* plotting.c: what `show`, `plot` and `report` share: their results, and the options that choose what a
 * roofline shows. */

// clang-format off
#define FOR_ROOFLINE .excludes = "curve,bars"
#define LEGEND_OPTION {"legend", 0, "NAME,...", "a name for each result", INTO(legend)}
#define PLOTTING_OPTIONS                                                                                     \
    {"roofs", 0, "GLOB,...", "the roofs to draw, such as 'dram,tensor.*'; or all, or none", INTO(plot.roofs), \
     FOR_ROOFLINE},                                                                                          \
    {"points", 0, "GLOB,...", "the points or ladders to draw; or all, or none", INTO(plot.points),           \
     FOR_ROOFLINE},                                                                                          \
    {"top", 0, "N", "only the N points of each result that took longest (default 40, most 100)",             \
     INTO(plot.top), RANGE(1, PLOT_POINTS_MAX), FOR_ROOFLINE},                                               \
    {"level", 0, "LEVEL", "count a point's bytes at dram (the default), l2, l1 or all", .read = read_level,  \
     FOR_ROOFLINE},                                                                                          \
    {"x-range", 0, "A:B", "the range across, such as 0.1:1000 or 1MiB:1GiB; an end may be left out",         \
     INTO(x_range), .excludes = "bars"},                                                                     \
    {"y-range", 0, "A:B", "the range up, such as 10GFLOP/s:1PFLOP/s or 10ns:500ns", INTO(y_range),           \
     .excludes = "bars"},                                                                                    \
    {"limits", 0, NULL, "draw the physical limits too, dashed", INTO(plot.limits), FOR_ROOFLINE},            \
    LEGEND_OPTION,                                                                                           \
    {"title", 0, "TEXT", "a title in place of the device's name", INTO(plot.title)}
// clang-format on

/* Starts as {0}. The arena of the Args owns these. */
typedef struct {
    Record **records;
    size_t count;
    const char *operands[PLOT_RECORDS_MAX]; /* that named each record of a plot */
} Opened;

/* Adds the records that a RESULT names: one, or the newest of each device under a node's folder. */
bool open_devices(Opened *opened, const char *result, Args *args, Error *error);

bool read_level(Args *args, const char *name, Error *error);

/* Completes `args->plot` with the operands' records and the shared options. */
bool plotting_open(Opened *opened, Args *args, Error *error);

/* Does a command's own job on such a plot, and then warns of roofs that cannot be trusted. */
typedef bool PlottingJob(const Plot *plot, const Args *args, Error *error);
ExitStatus plotting_run(PlottingJob *job, Args *args, Error *error);
