/* A library's kernels. Their user cannot edit them, but can change the calls. */
#include "base/memory.h"
#include "base/units.h"
#include "calib/diagnose/rules.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_CHAINED 0.25 /* of the point's time */
#define LEAST_READING 0.33 /* of a product's time, to be blamed on its operands */

static const char precision_advice[] =
    "If the accuracy allows, use tensor cores: allow TF32 (in PyTorch, "
    "torch.set_float32_matmul_precision('high'); in cuBLAS, CUBLAS_TF32_TENSOR_OP_MATH), or compute in bf16.";

bool is_of_pytorch(const Record *record) {
    return record->source && record->source->pytorch;
}

static const char *fuse_advice(const Case *c) {
    if (c->point->generated)
        return "The compiler has fused what it could. Try its autotuning, or a narrower type.";
    if (c->evidence->optimizer_seconds > c->seconds / 2)
        return "An optimizer must read and write its state: fewer parameters or a narrower type shorten "
               "that.";
    if (is_of_pytorch(c->record))
        return "Fuse it with its neighbours, so that the data crosses DRAM once: use torch.compile on the "
               "code around it.";
    return "Fuse it with its neighbours, in a fused operator or a kernel of your own, so that the data "
           "crosses DRAM once.";
}

static bool is_fp32_product(const Case *c) {
    return c->point->library && kind_multiplies(c->point->kind) && !c->on_cpu && c->roof &&
           strcmp(c->roof->type->name, "fp32") == 0;
}

static const char *library_advice(const Case *c) {
    bool memory = under_roof(c, ROOF_MEMORY);
    KernelKind kind = c->point->kind;
    if (kind == KIND_COPY && !is_of_pytorch(c->record))
        return "Avoid the copy: keep one layout and type between operators, or write results in place.";
    if (kind_streams(kind) || (c->point->generated && !kind_multiplies(kind)))
        return fuse_advice(c);
    if (kind == KIND_COMMUNICATION)
        return "Overlap the communication with computing, or send fewer bytes.";
    if (memory && kind_multiplies(kind) && c->reached >= LEAST_READING)
        return "Reading its operands sets its time: use larger batches, so that each is used more often, or "
               "store them in a narrower type.";
    if (c->reached >= AT_ROOF)
        return memory ? fuse_advice(c) : "Only fewer operations, or a faster precision, can make it faster.";
    if (kind == KIND_ATTENTION)
        return "Try another attention back end or a newer one; longer sequences and larger heads also run "
               "closer to the roof.";
    return "Change the call, since the kernel is a library's: try larger batches, sizes that are multiples "
           "of 64, another layout, or the library's autotuning.";
}

void fit_advice_to_library(Case *c) {
    for (size_t i = 0; c->point->library && i < c->finding_count; i++) {
        Finding *finding = &c->findings[i];
        if (isnan(finding->saving_seconds) || !finding_is_about_code(finding->kind) ||
            finding->kind == FINDING_CHANNELS_FIRST || finding->kind == FINDING_EXPLICIT_MASK)
            continue;
        free(finding->advice);
        finding->advice = string_copy(library_advice(c));
    }
}

/* At the same share of its roof, on `narrowing` times its bytes. NaN if the record lacks that roof. */
static double seconds_under(const Case *c, const char *roof, double narrowing) {
    double compute_seconds = c->point->flops / roof_rate(c, roof);
    return isnan(compute_seconds) ? NAN : fmax(compute_seconds, c->dram_seconds * narrowing) / c->reached;
}

void find_slow_precision(Case *c) {
    if (!is_fp32_product(c) || !(c->reached > 0))
        return;
    double tf32 = seconds_under(c, "tensor.tf32", 1), bf16 = seconds_under(c, "tensor.bf16", 0.5);
    double saving = c->seconds - (isnan(tf32) ? bf16 : tf32);
    if (isnan(saving) && !c->record->device.backend)
        add_finding(c, FINDING_SLOW_PRECISION, NAN, precision_advice,
                    "It multiplies in fp32. Add tensor.tf32 or tensor.bf16 to the roofs to see what they "
                    "would save.");
    if (!worth_fixing(c, saving))
        return;
    ScopedText savings = {0};
    if (tf32 < c->seconds)
        text_printf(&savings, "TF32 would save %s", quantity(c->seconds - tf32, "s").text);
    if (bf16 < c->seconds)
        list_printf(&savings, " and ", "bf16 would save %s", quantity(c->seconds - bf16, "s").text);
    add_finding(
        c, FINDING_SLOW_PRECISION, saving, precision_advice,
        "It multiplies in fp32, without tensor cores. At the same share of their roofs, %s of its %s.",
        text_string(&savings), quantity(c->seconds, "s").text);
}

/* Fused into the kernel before it, a launch costs nothing at best. */
void find_unfused(Case *c) {
    const double chained = c->evidence->chained_seconds - fmax(c->evidence->optimizer_seconds, 0);
    if (kind_streams(c->point->kind) && !c->point->generated && chained > LEAST_CHAINED * c->seconds &&
        c->seconds > 0)
        ADD_WASTE(c, FINDING_UNFUSED, fmin(chained, c->seconds), fuse_advice(c),
                  "It only streams its data, and %s of its time comes right after another such kernel.",
                  quantity(fmin(chained, c->seconds), "s").text);
}
