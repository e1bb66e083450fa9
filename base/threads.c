#include "base/threads.h"
#include "base/macros.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MOST_THREADS = 8 };

typedef struct {
    void (*job)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
} Jobs;

static void *take_jobs(void *argument) {
    Jobs *jobs = argument;
    for (size_t i; (i = atomic_fetch_add(&jobs->next, 1)) < jobs->count;)
        jobs->job(jobs->context, i);
    return NULL;
}

void threads_run(size_t count, void (*job)(void *context, size_t index), void *context) {
    Jobs jobs = {job, context, .count = count};
    pthread_t threads[MOST_THREADS];
    const uint64_t wanted = smaller(smaller(count, MOST_THREADS), (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, take_jobs, &jobs) == 0)
        started++;
    take_jobs(&jobs);
    while (started)
        pthread_join(threads[--started], NULL);
}
