#include "bench/user/cases.h"
#include "record/roofs.h"
#include "trace/ptx/instrument.h"
#include "trace/ptx/lines.h"
#include <math.h>
#include <string.h>

/* A formula leaves out edges and a few operations per thread, and the counter sees whole sectors. */
#define DECLARED_TOLERANCE 0.1

/* The PtxLines of the user's file follow it. */
typedef struct {
    bool counted;
    PtxCounts counts;
    char unknown[PTX_NAME_BYTES + 1];
    Error error;
} Answer;

bool device_can_count(const DeviceInfo *info) {
    return device_has(info, HAS_INLINE_PTX);
}

static bool build_with_counters(Trial *trial, const KernelCase *own, Kernel *kernel, PtxCode *code,
                                Error *error) {
    Device *device = trial->session->device;
    const Source source = {trial->benchmark->files, own->source, LINE_INFORMATION};
    ScopedText ptx = {0}, counting = {0}, log = {0};
    const PtxKernel wanted = {.name = own->symbol, kernel->registers > 0 ? (unsigned)kernel->registers : 0};
    if (!device->backend->ptx(device, &source, &ptx, error) ||
        !ptx_instrument(text_string(&ptx), &(PtxOptions){.kernels = &wanted, 1}, code, &counting, error))
        return false;
    text_add_bytes(&counting, "", 1);
    /* With no source to fall back on, a program that the driver refuses is an error. */
    void *program =
        device->backend->build(device, &(Source){source.name, "#error", ""}, &counting, &log, error);
    return (program || FAIL(error, "the driver refuses its PTX with counters")) &&
           device->backend->kernel(device, program, own->symbol, kernel, error);
}

static bool count_launch(Trial *trial, const KernelCase *own, PtxCode *code, PtxResult *result,
                         Error *error) {
    if (own->arguments.parameter_count == ARGS_MAX)
        return FAIL(error, "it has no room for the counter's argument");
    if (trial_prepare(trial)) {
        Launch *launch = &trial->steps[0].launch;
        if (!build_with_counters(trial, own, &launch->kernel, code, error))
            return false;
        const Buffer *buffer = trial_counters(trial, PTX_SAMPLE_BYTES / 4);
        launch->args[launch->arg_count++] = ARG_BUFFER(buffer);
        trial_queue_passes(trial, 1);
        const PtxSample *sample = verify_fetch(trial, buffer, 0, PTX_SAMPLE_BYTES);
        if (!trial->failed)
            return ptx_sample_decode(sample, code, (uint64_t)case_threads(own), result) ||
                   FAIL(error, "not every thread was counted");
    }
    *error = trial->error;
    return false;
}

static void examine(void *context, size_t index, Trial *trial, Text *text) {
    const KernelSweep *sweep = context;
    Answer answer = {0};
    PtxCode code = {0};
    PtxResult result = {0};
    answer.counted = count_launch(trial, &sweep->cases[index], &code, &result, &answer.error);
    answer.counts = result.counts;
    memcpy(answer.unknown, result.unknown, sizeof answer.unknown);
    text_add_bytes(text, &answer, sizeof answer);
    for (size_t i = 0; i < result.lines.count; i++)
        if (string_ends_with(((const PtxLine *)result.lines.entries[i].value)->file, sweep->description.path))
            text_add_bytes(text, result.lines.entries[i].value, sizeof(PtxLine));
    map_free(&result.lines);
    map_free(&code.files);
}

static void check_declared(Record *record, const KernelCase *own, const char *what, double declared,
                           double counted) {
    if (fabs(counted - declared) > DECLARED_TOLERANCE * fmax(counted, declared))
        record_warn(record,
                    "%.200s declares %.4g %s per launch, but %.4g were counted; it is placed as declared",
                    own->name, declared, what, counted);
}

static void take_flops(KernelCase *own, const PtxCounts *counts, const Description *description,
                       Record *record) {
    const double flops = ptx_counts_flops(counts);
    PtxPrecision leader = PTX_FP32;
    for (PtxPrecision precision = 0; precision < PTX_PRECISIONS; precision++)
        leader = counts->flops[precision] > counts->flops[leader] ? precision : leader;
    if (description->flops.text) {
        /* The counter does not count integer operations, and 0 asks for a place under the DRAM roof. */
        if (own->flops > 0 && (flops > 0 || strcmp(roof_type_find(own->precision)->unit, "FLOP/s") == 0))
            check_declared(record, own, "FLOPs", own->flops, flops);
        return;
    }
    own->flops = flops;
    own->counted_by = COUNTED_BY_INSTRUMENTED;
    if (flops == 0 || !description->precision.text)
        own->precision = flops == 0 ? NULL : ptx_precision_name(leader);
}

void case_take_counts(KernelCase *own, const PtxCounts *counts, const Description *description,
                      Record *record) {
    take_flops(own, counts, description, record);
    double bytes = counts->read_bytes + counts->written_bytes;
    if (description->bytes.text) {
        check_declared(record, own, "bytes", own->bytes, bytes);
    } else if (bytes > 0) {
        own->bytes = bytes;
        own->counted = COUNTED_COMPULSORY;
        own->counted_by = own->flops == 0 ? COUNTED_BY_INSTRUMENTED : own->counted_by;
    }
    if (bytes > 0)
        own->read_share = counts->read_bytes / bytes;
    ptx_counts_to_evidence(counts, &own->evidence);
}

static void take_lines(KernelSweep *sweep, KernelCase *own, const Text *text) {
    ScopedMap counted = {0};
    PtxLine line;
    for (size_t at = sizeof(Answer); at + sizeof line <= text->length; at += sizeof line) {
        memcpy(&line, text->data + at, sizeof line);
        line.file = sweep->description.path;
        ptx_lines_add(&counted, &line, 1);
    }
    own->lines = source_lines(&sweep->arena, &counted, &own->line_count);
}

static void take(void *context, size_t index, const Text *text, const Error *loss) {
    KernelSweep *sweep = context;
    KernelCase *own = &sweep->cases[index];
    Answer answer = {.error = text ? (Error){0} : *loss};
    if (text && text->length >= sizeof answer)
        memcpy(&answer, text->data, sizeof answer);
    if (!text || !answer.counted) {
        record_warn(sweep->record, "%.200s was not counted: %s", own->name, answer.error.message);
        return;
    }
    if (answer.unknown[0])
        record_warn(sweep->record, "the counter does not know the instruction %s, so some counts are unknown",
                    answer.unknown);
    case_take_counts(own, &answer.counts, &sweep->description, sweep->record);
    take_lines(sweep, own, text);
}

void count_cases(KernelSweep *sweep) {
    case_step_run(&(CaseStep){"Counting", sweep, examine, take}, sweep, NULL);
    for (size_t i = 0; i < sweep->case_count; i++) {
        const KernelCase *own = &sweep->cases[i];
        if (task_is_open(&sweep->tasks.tasks[i]) &&
            (isnan(own->flops) || (own->flops == 0 && own->bytes == 0)))
            task_close(&sweep->tasks.tasks[i], STATUS_FAILED,
                       "no work could be counted; declare it, as with --flops '2*n'");
    }
}
