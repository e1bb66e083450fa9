/* What `compare`, `check`, `trend`, `fleet` and `health` share: their options, and a verdict in each form of
 * output. */
#pragma once

#include "cli/command.h"
#include "record/node.h"
#include "report/verdicts.h"

// clang-format off
#define CRITERIA_OPTIONS                                                                                     \
    {"only", 0, "GLOB,...", "judge only these measurements; !GLOB leaves some out", INTO(request.only)},     \
    {"threshold", 0, "[GLOB=]N%", "the least loss that matters; may be repeated", INTO(thresholds)}
#define FILE_OPTIONS                                                                                         \
    {"junit", 0, "FILE", "also write JUnit XML, for a CI system", INTO(junit)},                              \
    {"html", 0, "FILE", "also write a self-contained page", INTO(html)}
#define VERDICT_OPTIONS                                                                                      \
    CRITERIA_OPTIONS,                                                                                        \
    {"json", 0, NULL, "print JSON instead of a table", INTO(json)},                                          \
    FILE_OPTIONS
#define GPUS_OPTION {"gpus", 0, "N", "a node with fewer GPUs is faulty", INTO(gpus), RANGE(1, NODE_DEVICES_MAX)}
#define ALL_ROWS_OPTION {"all", 0, NULL, "also list the rows that passed", INTO(all_rows)}
// clang-format on

/* What a command that judges holds until it ends. It starts as {0}. */
typedef struct {
    Criteria criteria;
    Results results, base;
    Judgement *judgement;
} Judging;

void judging_free(Judging *judging);
#define ScopedJudging __attribute__((cleanup(judging_free))) Judging

/* Reads the criteria from the options, and refuses a file that could not be written later. */
bool judging_begin(Judging *judging, Args *args, Error *error);

/* Loads a RESULT, or all the results under a folder, into `results` or `base`. */
bool judging_load(const Judging *judging, Results *results, const char *argument, Error *error);

/* Refuses a file that an option names, if it could not be written or holds a result. `path` may be NULL. */
bool output_file_prepare(const char *path, const char *option, Error *error);

bool judgement_write_page(const Judgement *judgement, bool all_rows, const char *path, Error *error);

/* Prints the judgement, writes the files that were asked for, and gives the exit status. With no judgement,
 * the command could not be done. */
ExitStatus deliver(const Args *args, const Judgement *judgement, Error *error);
