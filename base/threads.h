/* Independent jobs, shared among the host's cores. */
#pragma once

#include <stddef.h>

/* Calls `job` once with each index below `count`, in any order, and returns when all are done. */
void threads_run(size_t count, void (*job)(void *context, size_t index), void *context);
