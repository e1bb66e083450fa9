/* A first reading keeps a few numbers of each kernel, launch call and operator. A second one parses the
 * inputs of just those operators that launched kernels. */
#include "import/torch/torch.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TOOL "PyTorch"

static const LaunchSource shapes_source = {TOOL,
                                           "they keep their times, but they have no operator, or Rafter has "
                                           "no rule for it; state their work with --counts",
                                           .counted = COUNTED_COMPULSORY, .counted_by = COUNTED_BY_SHAPES};
static const LaunchSource graph_source = {
    TOOL,
    "a graph replayed them, so they have no operators; give a trace of the same step without graphs with "
    "--counts, or use rafter profile RESULT -- PROGRAM",
    .counted = COUNTED_COMPULSORY, .counted_by = COUNTED_BY_SHAPES};
static const LaunchSource no_shapes_source = {TOOL,
                                              "the trace has no shapes, so record it again: with "
                                              "torch.profiler.profile(record_shapes=True) as p: step(); then "
                                              "p.export_chrome_trace(\"trace.json.gz\")",
                                              .counted = COUNTED_COMPULSORY, .counted_by = COUNTED_BY_SHAPES};
static const LaunchSource xla_source = {
    "XLA", "a trace of JAX or TensorFlow holds only times; state their work with --counts",
    .counted = COUNTED_COMPULSORY, .counted_by = COUNTED_BY_SHAPES};

static const char *event_name(TorchTrace *trace) {
    event_string(&trace->events, "\"name\"", &trace->scratch);
    return text_string(&trace->scratch);
}

static uint32_t small_number(const Events *events, const char *key) {
    double number = fabs(event_number(events, key));
    return number < 0x1p63 ? (uint32_t)(uint64_t)number : 0;
}

static HostThread thread_of(const Events *events) {
    return (HostThread){small_number(events, "\"pid\""), small_number(events, "\"tid\"")};
}

static float product_of(const Events *events, const char *key) {
    double product = number_product(event_value(events, key));
    return product < 1e30 ? (float)product : NAN;
}

static void read_device(TorchTrace *trace) {
    const Events *events = &trace->events;
    ProfiledChip *chip = &trace->import->chip;
    const char *name = event_name(trace);
    chip->vendor = vendor_of(name)                              ? vendor_of(name)
                   : event_number(events, "\"warpSize\"") == 64 ? VENDOR_AMD
                                                                : VENDOR_NVIDIA;
    if (!chip->name[0]) /* the trace lists the unused devices too */
        chip_set_name(chip, name);
    if (chip->vendor == VENDOR_NVIDIA && !chip->capability) {
        chip->capability = (int)(small_number(events, "\"computeMajor\"") % 100 * 10 +
                                 small_number(events, "\"computeMinor\"") % 10);
        chip->compute_units = event_number(events, "\"numSms\"");
    }
}

static double external_id(const Events *events) {
    double id = event_number(events, "\"External id\"");
    return isnan(id) ? event_number(events, "\"external id\"") : id;
}

static bool read_device_event(TorchTrace *trace, const char *category, double start, double duration,
                              Error *error) {
    const Events *events = &trace->events;
    const char *name = event_name(trace);
    if (!(fabs(start) < 1e19 && duration >= 0 && duration < 1e12) || !*name)
        return FAIL(error, "the event '%.60s' lacks a name, a start or a duration; export the trace again",
                    name);
    const bool lacks_stamps = start == 0 && duration == 0;
    trace->origin = isnan(trace->origin) ? start : trace->origin;
    uint32_t device = small_number(events, trace->is_of_xla ? "\"pid\"" : "\"device\"");
    if (!event_is(category, "kernel")) {
        DeviceEvent event = {event_is(category, "gpu_memset|Memset") ? EVENT_FILL : copy_kind(name),
                             (start - trace->origin) * 1e-6, duration * 1e-6, .device = device};
        return lacks_stamps || import_launch(trace->import, NULL, &event, error);
    }
    if (trace->launches.count == EVENT_LIMIT)
        return FAIL(error, "over the limit of %d kernels; trace a shorter run", EVENT_LIMIT);
    *ARENA_APPEND(trace->arena, trace->launches.kernels, trace->launches.count) = (KernelEvent){
        .name = map_intern(&trace->names, name),
        .start = start,
        .duration = (float)duration,
        .device = device,
        .stream = *event_value(events, "\"stream\"") ? small_number(events, "\"stream\"") : NO_STREAM,
        .process = trace->process,
        .is_mistimed = lacks_stamps,
        .is_replayed = trace->is_of_xla && *event_value(events, "\"cuda_graph_id\""),
        .correlation = event_number(events, "\"correlation\""),
        .external_id = external_id(events),
        .groups = product_of(events, "\"grid\""),
        .group_size = product_of(events, "\"block\""),
        .registers = (float)small_number(events, "\"registers per thread\"")};
    return true;
}

/* XLA writes the same form with no categories, and gives each device a process. */
static const char *xla_category(TorchTrace *trace) {
    const Events *events = &trace->events;
    const char *category = *event_value(events, "\"kernel_details\"") ? "\"kernel\""
                           : *event_value(events, "emcpy_details\"")  ? "\"gpu_memcpy\""
                           : *event_value(events, "emset_details\"")  ? "\"gpu_memset\""
                                                                      : "";
    trace->is_of_xla |= *category != '\0';
    return category;
}

static void read_call(TorchTrace *trace, bool is_of_driver, HostThread where, double start, double duration) {
    const double correlation = event_number(&trace->events, "\"correlation\"");
    if (isnan(correlation + start + duration))
        return;
    const char *name = event_name(trace);
    *ARENA_APPEND(trace->arena, trace->launches.calls, trace->launches.call_count) = (RuntimeCall){
        correlation, start, (float)duration, is_of_driver, strstr(name, "GraphLaunch") != NULL, where};
    host_add(trace,
             strstr(name, "Synchronize") ? HOST_WAIT
             : strstr(name, "Memcpy")    ? HOST_COPY
                                         : HOST_CALL,
             where.process, start, duration);
}

static bool read_range(TorchTrace *trace, HostThread where, double start, double end, Error *error) {
    const char *name = event_name(trace);
    const bool is_step = string_starts_with(name, "ProfilerStep#");
    Spans *steps = is_step ? &trace->steps : &trace->optimizer_steps;
    if (is_step || string_starts_with(name, "Optimizer.step#"))
        spans_add(trace->arena, steps, where, start, end, (uint32_t)steps->count);
    return !trace->import->options.by_range ||
           import_add_range(trace->import, where, start, end, is_step ? "ProfilerStep" : name, error);
}

static bool read_event(TorchTrace *trace, Error *error) {
    const Events *events = &trace->events;
    const char *category = event_value(events, "\"cat\"");
    if (!*category && *event_value(events, "\"totalGlobalMem\""))
        read_device(trace);
    category = *category ? category : xla_category(trace);
    bool on_device = event_is(category, "kernel|gpu_memcpy|gpu_memset|Memcpy|Memset");
    bool is_operator = event_is(category, OPERATOR_CATEGORIES),
         is_call = event_is(category, "cuda_runtime|cuda_driver|Runtime");
    if (!on_device && !is_operator && !is_call && !event_is(category, "user_annotation|overhead"))
        return true;
    double start = event_number(events, "\"ts\""), duration = event_number(events, "\"dur\"");
    if (on_device)
        return !event_is(event_value(events, "\"ph\""), "X") ||
               read_device_event(trace, category, start, duration, error);
    const HostThread where = thread_of(events);
    if (is_operator || is_call)
        launches_see_process(trace->arena, &trace->launches, trace->process = where.process);
    if (is_operator) {
        if (!isnan(external_id(events)))
            *ARENA_APPEND(trace->arena, trace->external_ids, trace->external_id_count) =
                (ExternalId){external_id(events), trace->operator_count};
        trace->has_shapes = trace->has_shapes || strstr(events->event.data, "\"Input type\"");
        spans_add(trace->arena, &trace->operators, where, start, start + duration, trace->operator_count++);
        host_add(trace, HOST_OPERATOR, where.process, start, 0);
        if (string_starts_with(event_value(events, "\"name\""), "\"autograd::engine::evaluate_function"))
            steps_add_backward(trace, where.process, start + duration);
    } else if (is_call) {
        read_call(trace, event_is(category, "cuda_driver"), where, start, duration);
    } else if (event_is(category, "overhead")) { /* of CUPTI, which names no process */
        host_add(trace, HOST_OVERHEAD, trace->process, start, duration);
    } else {
        return read_range(trace, where, start, start + duration, error);
    }
    return true;
}

bool torch_trace_read(TorchTrace *trace, FILE *stream, Error *error) {
    events_rewind(&trace->events, stream, error);
    while (events_next(&trace->events)) {
        if (!read_event(trace, error))
            return false;
        if (trace->host.count + trace->steps.count + trace->optimizer_steps.count > HOST_EVENT_LIMIT ||
            !names_fit(&trace->names))
            return FAIL(error,
                        "over the limit of %d events on the host, or 64 MiB of names; trace a shorter run",
                        HOST_EVENT_LIMIT);
    }
    steps_group_optimizers(trace);
    return !trace->events.failed;
}

static const LaunchSource *source_of(const TorchTrace *trace, const KernelEvent *kernel) {
    return trace->is_of_xla                           ? &xla_source
           : kernel->is_replayed && !kernel->call     ? &graph_source
           : kernel->is_replayed || trace->has_shapes ? &shapes_source
                                                      : &no_shapes_source;
}

static bool add_launch(TorchTrace *trace, const KernelEvent *kernel, Error *error) {
    const OperatorCall *call = &trace->calls[kernel->call];
    Totals totals = totals_unknown();
    totals.seconds = kernel->duration * 1e-6;
    /* ROCm's grids count threads in some versions. */
    if (trace->import->chip.vendor == VENDOR_NVIDIA && !trace->import->options.by_range) {
        totals.evidence.groups = kernel->groups;
        totals.evidence.group_size = kernel->group_size;
        totals.evidence.registers = kernel->registers > 0 ? kernel->registers : NAN;
        totals.evidence.compute_units = trace->import->chip.compute_units;
    }
    DeviceEvent event = {.start = (kernel->start - trace->origin) * 1e-6,
                         .seconds = totals.seconds,
                         .device = kernel->device,
                         .name = kernel->name,
                         .range = kernel->range,
                         .totals = &totals,
                         .lacks_counts =
                             (trace->has_shapes || trace->import->counts) && isnan(call->work.flops)};
    link_describe((OperatorLink){trace, (size_t)(kernel - trace->launches.kernels)}, &event, &totals);
    return import_launch(trace->import, source_of(trace, kernel), &event, error);
}

static bool has_kernels(const TorchTrace *trace, Error *error) {
    return trace->launches.count ||
           FAIL(error, "the trace has no GPU kernel%s",
                trace->launches.call_count
                    ? ", though the host called the GPU's runtime: either it launched none, or CUPTI failed, "
                      "as it does when another profiler holds it; see what the run printed"
                    : "; give one of PyTorch's profiler, with ProfilerActivity.CUDA among its activities");
}

static bool link_launches(TorchTrace *trace, Error *error) {
    Launches *launches = &trace->launches;
    const size_t mistimed = launches_link(launches);
    if (launches_repeat(launches))
        return FAIL(error, "it joins traces that have the same process id, so their kernels cannot be told "
                           "apart; give them as separate files");
    if (mistimed == launches->count)
        return FAIL(error, "no kernel of the trace has its times; record it again");
    if (mistimed)
        record_warn(
            trace->import->record,
            "%zu of %zu kernels are left out, since their times cannot be: they are zero, start before "
            "the launch, or last past the next kernel of their stream",
            mistimed, launches->count);
    return true;
}

static void release(void *owned) {
    TorchTrace *trace = owned;
    map_free(&trace->names);
    text_free(&trace->scratch);
    text_free(&trace->events.event);
}

TorchTrace *torch_trace_new(Arena *arena, Import *import) {
    TorchTrace *trace = arena_allocate(arena, 1, sizeof *trace);
    *trace = (TorchTrace){import, arena, .origin = NAN};
    return arena_adopt(arena, trace, release);
}

const char *import_torch_trace(Import *import, FILE *stream, Error *error) {
    ScopedArena arena = {0};
    TorchTrace *trace = torch_trace_new(import->keeps_trace ? &import->kernels.arena : &arena, import);
    bool read = torch_trace_read(trace, stream, error) && has_kernels(trace, error);
    if (read && import->options.by_range && !import_has_ranges(import))
        read = FAIL(error, "the trace has no ranges; mark some with torch.profiler.record_function, or leave "
                           "out --by-range");
    read = read && link_launches(trace, error) && calls_count(trace, stream, error);
    if (read) {
        host_add_profiler(trace);
        steps_count(trace);
    }
    for (size_t i = 0; read && i < trace->launches.count; i++)
        read =
            trace->launches.kernels[i].is_mistimed || add_launch(trace, &trace->launches.kernels[i], error);
    import_end_trace(import);
    import->trace = import->keeps_trace ? trace : NULL;
    return !read ? NULL : trace->is_of_xla ? xla_source.tool : TOOL;
}
