/* What the parts of python_select share. The .py files beside them are the hook, which runs in the script. */
#pragma once

#include "import/torch/torch.h"
#include "trace/trace.h"

/* One process of the script. */
typedef struct {
    Arena *arena;
    Import *import;
    Activities *timed;
    const char *folder; /* of its files */
    Activity **items;   /* in the order of their starts */
    const LogHost **hosts;
    size_t count, host_count;
} Script;

/* What was selected of it. */
typedef struct {
    unsigned steps;      /* 0: nothing */
    unsigned first_step; /* of recorded steps, from 1 */
    IdleTime idle;       /* of each step, where other steps give that; else NaN */
} Steady;

/* script.c */
FILE *script_open(const Script *script, const char *extension); /* a file that the hook wrote, or NULL */

/* Adds the launch to the trace's kernels, and links it to that one. `call` may be NULL. */
KernelEvent *script_add_kernel(Script *script, TorchTrace *trace, Activity *launch, const RuntimeCall *call);

/* recorded.c: selects the last steps whose operators PyTorch recorded, and joins the two. */
Steady select_recorded(Script *script);

/* repeats.c: selects the last long stretch in which the same launches repeat. */
Steady select_repeats(Script *script);

/* xla.c: gives the selected kernels the work that JAX's compiled program has for them. */
void join_xla(Script *script);
