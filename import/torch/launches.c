/* Which call on the host launched each kernel, and which kernels have times that cannot be. */
#include "base/memory.h"
#include "import/torch/torch.h"
#include <math.h>
#include <stdlib.h>

#define CLOCKS_DIFFER_MICROSECONDS 1e4 /* the host's and the device's, in a sound trace */

void launches_see_process(Arena *arena, Launches *launches, uint32_t process) {
    if (launches->is_interleaved ||
        (launches->process_count && launches->processes[launches->process_count - 1] == process))
        return;
    for (size_t i = 0; i < launches->process_count; i++)
        launches->is_interleaved |= launches->processes[i] == process;
    *ARENA_APPEND(arena, launches->processes, launches->process_count) = process;
    launches->is_interleaved |= launches->process_count > MOST_PROCESSES;
}

static int by_correlation(const void *left, const void *right) {
    return ORDER(((const RuntimeCall *)left)->correlation, ((const RuntimeCall *)right)->correlation);
}

static int by_correlation_and_process(const void *left, const void *right) {
    const RuntimeCall *a = left, *b = right;
    return a->correlation != b->correlation ? by_correlation(a, b)
                                            : ORDER(a->where.process, b->where.process);
}

/* Each process counts its correlations from the start. Where ranks' traces were joined end to end, a kernel
 * is that of the process whose events precede it; where they were mixed, only a unique correlation tells. */
static const RuntimeCall *call_of(const Launches *launches, const KernelEvent *kernel) {
    if (!launches->call_count || isnan(kernel->correlation))
        return NULL;
    const RuntimeCall key = {.correlation = kernel->correlation, .where.process = kernel->process};
    const bool has_ranks = launches->process_count > 1;
    const RuntimeCall *first = launches->calls, *last = first + launches->call_count - 1,
                      *call = bsearch(&key, first, launches->call_count, sizeof key,
                                      has_ranks && !launches->is_interleaved ? by_correlation_and_process
                                                                             : by_correlation);
    if (!call || !launches->is_interleaved)
        return call;
    const bool is_repeated = (call > first && call[-1].correlation == key.correlation) ||
                             (call < last && call[1].correlation == key.correlation);
    return is_repeated ? NULL : call;
}

bool launches_repeat(const Launches *launches) {
    size_t repeats = 0;
    for (size_t i = 1; i < launches->call_count; i++) {
        const RuntimeCall *call = &launches->calls[i];
        repeats += call->correlation > 0 && call->is_of_driver == call[-1].is_of_driver &&
                   by_correlation_and_process(call, call - 1) == 0;
    }
    return 10 * repeats > launches->call_count;
}

bool launches_precede_trace(const Launches *launches, const KernelEvent *kernel) {
    return !kernel->launched_by && launches->call_count && kernel->correlation < launches->calls->correlation;
}

bool launches_trust_external_id(const Launches *launches, const KernelEvent *kernel) {
    if (launches->process_count > 1)
        return false;
    if (kernel->launched_by) /* some versions of PyTorch repeat the correlation there */
        return kernel->external_id != kernel->correlation;
    /* One that was launched before the trace began has the id of an earlier step's operator. */
    return !launches_precede_trace(launches, kernel);
}

static bool precedes_launch(const KernelEvent *kernel) {
    return kernel->launched_by && kernel->start < kernel->launched_by->start - CLOCKS_DIFFER_MICROSECONDS;
}

static int by_stream(const KernelEvent *a, const KernelEvent *b) {
    return a->process != b->process ? ORDER(a->process, b->process)
           : a->device != b->device ? ORDER(a->device, b->device)
                                    : ORDER(a->stream, b->stream);
}

static int by_stream_and_start(const void *left, const void *right) {
    const KernelEvent *a = *(KernelEvent *const *)left, *b = *(KernelEvent *const *)right;
    return by_stream(a, b) ? by_stream(a, b) : ORDER(a->start, b->start);
}

/* A stream runs its kernels in turn. A graph's may overlap, and a dependent launch may begin early. */
static void mark_overruns(const Launches *launches) {
    SCOPED KernelEvent **order = allocate(launches->count, sizeof(KernelEvent *));
    size_t count = 0;
    FOR_EACH (kernel, launches->kernels, launches->count)
        if (kernel->stream != NO_STREAM && !kernel->is_mistimed)
            order[count++] = kernel;
    qsort(order, count, sizeof(KernelEvent *), by_stream_and_start);
    for (size_t i = 0; i + 1 < count; i++) {
        const KernelEvent *kernel = order[i], *next = order[i + 1];
        order[i]->is_mistimed = by_stream(kernel, next) == 0 && next->correlation > kernel->correlation &&
                                next->start + next->duration < kernel->start + kernel->duration / 2;
    }
}

size_t launches_link(Launches *launches) {
    size_t early = 0, mistimed = 0;
    SORT(launches->calls, launches->call_count, by_correlation_and_process);
    FOR_EACH (kernel, launches->kernels, launches->count) {
        kernel->launched_by = call_of(launches, kernel);
        early += precedes_launch(kernel);
    }
    FOR_EACH (kernel, launches->kernels, launches->count) /* if most are early, the clocks differ */
        kernel->is_mistimed |= 2 * early <= launches->count && precedes_launch(kernel);
    if (!launches->is_interleaved)
        mark_overruns(launches);
    FOR_EACH (kernel, launches->kernels, launches->count)
        mistimed += kernel->is_mistimed;
    return mistimed;
}

void call_add_kernel(OperatorCall *call, const KernelEvent *kernel) {
    /* Where a call's other kernels ran, one that did not was lost rather than captured. */
    call->lacks_kernel |=
        kernel->is_mistimed || (call->kernel_count && call->is_captured != kernel->is_captured);
    call->is_captured = kernel->is_captured;
    call->kernel_count++;
    call->duration += kernel->duration;
    call->groups += kernel->groups;
    if (kernel->duration >= call->longest_duration) {
        call->longest_duration = kernel->duration;
        call->longest = kernel->name;
    }
}
