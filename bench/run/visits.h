/* The order of a round's work. The host's other work comes in bursts that outlast a window of samples, so a
 * task that depends on the host is visited several times in a round, and its median visit counts. */
#ifndef RAFTER_BENCH_RUN_VISITS_H
#define RAFTER_BENCH_RUN_VISITS_H

#include "bench/run/tasks.h"

enum { HOST_BOUND_VISITS = 5 };

typedef struct {
    size_t task;
    size_t slot;     /* which of the tasks of one visit it goes beside */
    unsigned number; /* among its task's visits */
} Visit;

/* A new array of `*count`. Each task's first visit is in its own place, and any others are spread from there
 * to the round's end. */
Visit *visits_plan(const Tasks *tasks, size_t *count);

/* Makes one round of the task's outcomes from `first` on: the median, or the last if that has no value. */
void visits_merge(Task *task, size_t first);

#endif
