/* A model's steps, and the optimizer's part of each. */
#include "import/torch/torch.h"
#include <math.h>

void steps_add_backward(TorchTrace *trace, uint32_t process, double end) {
    spans_add(trace->arena, &trace->backward, (HostThread){process, 0}, end, INFINITY,
              (uint32_t)trace->backward.count);
}

/* The last operator of a backward pass that had ended by then, on any thread, from 1; or 0. */
static uint32_t backward_before(TorchTrace *trace, HostThread where, double time) {
    const uint32_t found = spans_find(&trace->backward, (HostThread){where.process, 0}, time);
    return found == NO_SPAN ? 0 : found + 1;
}

void steps_group_optimizers(TorchTrace *trace) {
    if (trace->backward.count)
        FOR_EACH (step, trace->optimizer_steps.spans, trace->optimizer_steps.count)
            step->id = backward_before(trace, step->where, step->end);
}

/* An optimizer that is given a closure, as by Lightning, runs the model's two passes first. */
bool steps_in_optimizer(TorchTrace *trace, HostThread where, double time) {
    const uint32_t step = spans_find(&trace->optimizer_steps, where, time);
    return step != NO_SPAN && (!trace->backward.count || step == backward_before(trace, where, time));
}

/* The device may still work on earlier steps when the trace begins. This is all its work over the rest. */
static double with_earlier_steps(const Launches *launches) {
    double all = 0, own = 0;
    FOR_EACH (kernel, launches->kernels, launches->count) {
        const double duration = kernel->is_mistimed ? 0 : kernel->duration;
        all += duration;
        own += launches_precede_trace(launches, kernel) ? 0 : duration;
    }
    return own > 0 ? all / own : 1;
}

/* The ranges that hold a launch, once for each device. Without the profiler's own steps, the optimizers'
 * stand for them. */
void steps_count(TorchTrace *trace) {
    Spans *steps = trace->steps.count ? &trace->steps : &trace->optimizer_steps;
    double *lengths = arena_allocate(trace->arena, trace->steps.count, sizeof *lengths);
    for (size_t i = 0; i < trace->steps.count; i++)
        lengths[steps->spans[i].id] = 1e-6 * (steps->spans[i].end - steps->spans[i].start);
    ScopedMap used = {0};
    double seconds = 0;
    FOR_EACH (kernel, trace->launches.kernels, trace->launches.count) {
        const RuntimeCall *call = kernel->launched_by;
        const uint32_t step = call ? spans_find(steps, call->where, call->start) : NO_SPAN;
        const uint64_t key = (uint64_t)step << 32 | kernel->device;
        if (step == NO_SPAN || map_get(&used, key))
            continue;
        map_put(&used, key, trace);
        seconds += trace->steps.count ? lengths[step] : 0;
    }
    import_set_least_span(trace->import, seconds);
    import_add_steps(trace->import,
                     used.count ? round(10 * (double)used.count * with_earlier_steps(&trace->launches)) / 10
                                : NAN);
}
