/* The calls of operators that launched kernels: which kernels are whose, and the work of each. */
#include "import/torch/torch.h"
#include "record/measurements.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Past these, as with ever longer sequences, shapes are merged. */
#define MOST_SHAPED_NAMES (KERNEL_LIMIT / 2)
#define TURNING_KERNELS "nchwToNhwc|nhwcToNchw|batched_transpose_" /* cuDNN's and MIOpen's */

static int by_id(const void *left, const void *right) {
    return ORDER(((const ExternalId *)left)->id, ((const ExternalId *)right)->id);
}

/* A kernel belongs to the innermost operator around the call that launched it. Its External id is the second
 * choice: many kernels lack one. */
static uint32_t find_operator(TorchTrace *trace, KernelEvent *launch) {
    const RuntimeCall *call = launch->launched_by;
    const double time = call ? call->start + call->duration / 2 : NAN;
    launch->range = call ? import_range_at(trace->import, call->where, time) : NULL;
    launch->in_optimizer = call && steps_in_optimizer(trace, call->where, time);
    launch->is_replayed |= call && call->replays_graph;
    if (launch->is_replayed)
        return NO_SPAN;
    uint32_t op = call ? spans_find(&trace->operators, call->where, time) : NO_SPAN;
    if (op != NO_SPAN || !trace->external_id_count || isnan(launch->external_id) ||
        !launches_trust_external_id(&trace->launches, launch))
        return op;
    const ExternalId *known = bsearch(&(ExternalId){.id = launch->external_id}, trace->external_ids,
                                      trace->external_id_count, sizeof *known, by_id);
    return known ? known->op : NO_SPAN;
}

static void gather_calls(TorchTrace *trace) {
    SORT(trace->external_ids, trace->external_id_count, by_id);
    trace->call_of_operator =
        arena_allocate(trace->arena, trace->operator_count, sizeof *trace->call_of_operator);
    ARENA_APPEND(trace->arena, trace->calls, trace->call_count)->work = WORK_UNKNOWN; /* 0: none */
    FOR_EACH (launch, trace->launches.kernels, trace->launches.count) {
        uint32_t op = find_operator(trace, launch);
        if (op == NO_SPAN)
            continue;
        if (!trace->call_of_operator[op]) {
            trace->call_of_operator[op] = (uint32_t)trace->call_count;
            ARENA_APPEND(trace->arena, trace->calls, trace->call_count)->work = WORK_UNKNOWN;
        }
        launch->call = trace->call_of_operator[op];
        call_add_kernel(&trace->calls[launch->call], launch);
    }
}

/* As a causal one is. */
static bool has_square_mask(const Call *call) {
    const Tensor mask = input_tensor(call, call->op->mask);
    return call->op->mask && mask.rank == 4 && mask.dims[2] > 1 && mask.dims[2] == mask.dims[3] &&
           input_number(call, call->op->causal, 0) == 0;
}

static bool takes_channels_first(const Call *call) {
    const bool convolves = call->op->kind == KIND_CONVOLUTION;
    const Tensor image = input_tensor(call, convolves ? call->op->first : 0);
    return (convolves || name_has_part(call->name, "batch_norm|_pool2d")) && image.rank == 4 &&
           image.last_stride == 1 && image.dims[1] > 1 && image.dims[3] > 1;
}

/* Something like a module's forward is no operator, and its kernels keep their names. */
static void count_call(TorchTrace *trace, OperatorCall *call) {
    event_string(&trace->events, "\"name\"", &trace->scratch);
    const char *name = map_intern(&trace->names, text_string(&trace->scratch));
    const Operator *op = operator_find(name);
    if (!op && !string_starts_with(name, "aten::"))
        return;
    json_auto_t *arguments =
        json_loads(event_value(&trace->events, "\"args\""), JSON_DISABLE_EOF_CHECK, NULL);
    Call traced = {op, name, .kernel = call->longest, .groups = call->groups};
    inputs_read(&traced, arguments);
    if (op) {
        call->kind = op->kind;
        call->is_fused = op->rule == count_lists;
        call->is_masked = has_square_mask(&traced);
        call->is_channels_first = takes_channels_first(&traced);
        call->work = call->lacks_kernel ? WORK_UNKNOWN : operator_work(&traced);
        /* As for a list of single numbers, whose size was told from its kernel's grid. */
        if (call->work.estimated &&
            call->work.read_bytes + call->work.written_bytes >
                2e-6 * call->duration * record_value(trace->import->record, "dram.read"))
            call->work = WORK_UNKNOWN;
        trace->lacks_attention |= op->kind == KIND_ATTENTION && traced.input_count && !call->lacks_kernel &&
                                  isnan(call->work.flops);
    }
    inputs_describe(&traced, &trace->scratch);
    if (call->lacks_kernel)
        text_add(&trace->scratch, NOT_COUNTED_SUFFIX);
    bool is_new = !map_get_named(&trace->names, trace->scratch.data);
    if (is_new && (trace->shaped_names++ >= MOST_SHAPED_NAMES || trace->scratch.length > 512)) {
        text_clear(&trace->scratch);
        text_printf(&trace->scratch, "%s, other shapes%s", name,
                    isnan(call->work.flops) ? NOT_COUNTED_SUFFIX : "");
    }
    call->name = map_intern(&trace->names, trace->scratch.data);
}

bool calls_count(TorchTrace *trace, FILE *stream, Error *error) {
    gather_calls(trace);
    events_rewind(&trace->events, stream, error);
    for (size_t op = 0, left = trace->call_count - 1;
         left && op < trace->operator_count && events_next(&trace->events);)
        if (event_is(event_value(&trace->events, "\"cat\""), OPERATOR_CATEGORIES) &&
            trace->call_of_operator[op++]) {
            count_call(trace, &trace->calls[trace->call_of_operator[op - 1]]);
            left--;
        }
    graphs_count(trace);
    FOR_EACH (kernel, trace->launches.kernels, trace->launches.count)
        trace->turns_images |=
            trace->calls[kernel->call].is_channels_first && name_has_part(kernel->name, TURNING_KERNELS);
    if (trace->lacks_attention)
        record_warn(trace->import->record,
                    "some attention is not counted: the trace does not give the lengths of "
                    "packed sequences, or does not say which keys a query sees");
    return !trace->events.failed;
}

static bool has_roof(const Record *record, const char *name) {
    return roof_type_find(name) && record_value(record, roof_probe_id(roof_type_find(name))) > 0;
}

/* Products are held against the matrix units that their type may use; fp32 uses NVIDIA's only as TF32, which
 * the kernel's name shows. All else computes in fp32, whatever it stores. NULL for integer work, which has no
 * FLOPs. */
static const RoofType *roof_of(const Record *record, const OperatorCall *call) {
    const char *type = call->work.type ? call->work.type->label : "", *kernel = call->longest;
    if (call->kind > KIND_ATTENTION || !call->work.type)
        return call->work.type && call->work.type->floating
                   ? roof_type_find(strcmp(type, "fp64") == 0 ? type : "fp32")
                   : NULL;
    if (strcmp(type, "fp32") == 0 && name_has_part(kernel, "tf32|s1688|nvjet|fmha_cutlass|gemm_fusion_"))
        type = "tf32";
    char tensor[32];
    (void)snprintf(tensor, sizeof tensor, "tensor.%s", type);
    bool plain = !has_roof(record, tensor) &&
                 (call->work.type->bytes > 2 ? roof_type_find(type) != NULL : has_roof(record, type));
    return roof_type_find(plain ? type : tensor);
}

/* A call's kernels share its work by their time. */
static void share_work(const Record *record, const OperatorCall *call, double duration, Totals *totals) {
    const double share = call->duration > 0 ? duration / call->duration : 1.0 / call->kernel_count,
                 bytes = call->work.read_bytes + call->work.written_bytes;
    const RoofType *roof = roof_of(record, call);
    totals_set_flops(totals, roof ? roof : roof_type_find("fp32"), roof ? share * call->work.flops : 0);
    totals->bytes[LEVEL_DRAM] = share * bytes;
    totals->evidence.read_share = call->work.read_bytes / bytes;
    totals->estimated = call->work.estimated;
    totals->flops_by = totals->bytes_by = COUNTED_BY_SHAPES;
    totals->counted = COUNTED_COMPULSORY;
}

bool link_has_counts(OperatorLink link) {
    return link.trace && !isnan(link.trace->calls[link.trace->launches.kernels[link.kernel].call].work.flops);
}

void link_describe(OperatorLink link, DeviceEvent *event, Totals *totals) {
    TorchTrace *trace = link.trace;
    if (!trace)
        return;
    const KernelEvent *kernel = &trace->launches.kernels[link.kernel];
    OperatorCall *call = &trace->calls[kernel->call];
    const ImportOptions *options = &trace->import->options;
    Evidence *evidence = &totals->evidence;
    const bool is_turned = call->is_channels_first && trace->turns_images;
    evidence->optimizer_seconds = kernel->in_optimizer ? totals->seconds : 0;
    evidence->replayed_seconds = kernel->is_replayed ? totals->seconds : 0;
    evidence->masked_seconds = call->is_masked ? totals->seconds : 0;
    evidence->channels_first_seconds = is_turned ? totals->seconds : 0;
    evidence->turning_seconds =
        is_turned && name_has_part(kernel->name, TURNING_KERNELS) ? totals->seconds : 0;
    /* An optimizer with kernels of its own, as Apex's and DeepSpeed's have, is fused too. */
    evidence->chained_seconds = call->is_fused || (kernel->in_optimizer && !call->name) ? 0 : NAN;
    event->delays = host_delays_before(trace, kernel->launched_by);
    if (!call->name)
        return;
    event->name = call->name;
    event->library = true;
    event->operation = &call->kind;
    if (!options->by_range && !options->per_launch)
        evidence->calls = !call->was_added;
    call->was_added = true;
    /* A library's product may keep few blocks busy on purpose, and several kernels have no one shape. */
    if (call->kind <= KIND_ATTENTION || call->kernel_count > 1)
        evidence->groups = evidence->group_size = evidence->registers = evidence->compute_units =
            evidence->occupancy = evidence->spill_bytes = NAN;
    /* What was counted of a compiler's kernel is better than an estimate from its shapes. */
    const bool is_counted =
        kernel_is_generated(call->name) && totals_have_flops(totals) && !isnan(totals->bytes[LEVEL_DRAM]);
    if (!isnan(call->work.flops) && !is_counted)
        share_work(trace->import->record, call, kernel->duration, totals);
}
