#include "bench/run/visits.h"

#include "base/memory.h"
#include <stdlib.h>

static int order_of(size_t a, size_t b) {
    return (a > b) - (a < b);
}

static int by_turn(const void *left, const void *right) {
    const Visit *a = left, *b = right;
    if (a->slot != b->slot)
        return order_of(a->slot, b->slot);
    return a->number != b->number ? order_of(a->number, b->number) : order_of(a->task, b->task);
}

Visit *visits_plan(const Tasks *tasks, size_t *count) {
    size_t end = 0, place = 0;
    for (size_t i = 0; i < tasks->count; i++)
        end += tasks->tasks[i].visits == 1;
    Visit *visits = NULL;
    *count = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        unsigned last = tasks->tasks[i].visits - 1;
        *APPEND(visits, *count) = (Visit){i, place, 0};
        for (unsigned number = 1; number <= last; number++)
            *APPEND(visits, *count) = (Visit){i, place + (end - place) * number / last, number};
        place += last == 0;
    }
    if (visits)
        qsort(visits, *count, sizeof *visits, by_turn);
    return visits;
}

static int by_value(const void *left, const void *right) {
    double a = ((const Outcome *)left)->value, b = ((const Outcome *)right)->value;
    return (a > b) - (a < b);
}

void visits_merge(Task *task, size_t first) {
    size_t count = task->round_count - first;
    if (count < 2)
        return;
    Outcome *visits = task->rounds + first, merged = visits[count - 1];
    if (merged.status == STATUS_OK) {
        qsort(visits, count, sizeof *visits, by_value);
        merged = visits[count / 2];
        for (size_t i = 0; i < count; i++)
            if (visits[i].other_processes > merged.other_processes)
                merged.other_processes = visits[i].other_processes;
    }
    visits[0] = merged;
    task->round_count = first + 1;
}
