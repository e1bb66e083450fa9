/* Prepares every variant of every benchmark for chips that are not there, and prints as JSON what Rafter
 * would build and launch on each, and the work that it would count.
 *
 * Usage: dry_run */
#include "base/memory.h"
#include "bench/catalogue.h"
#include "bench/harness/trial.h"
#include "bench/workloads/product.h"
#include "record/revisions.h"
#include "tests/kernels/chips.h"
#include <stdio.h>
#include <stdlib.h>

enum { TRIPS = 3, SIDE = 3072 /* a multiple of every tile */ };

/* A device that does nothing. Its programs are their macros, and its kernels their names and macros. */
typedef struct {
    Device base;
    Backend backend;
    json_t *handles;
} DryDevice;

static void *keep(Device *device, json_t *handle) {
    json_array_append_new(((DryDevice *)device)->handles, handle);
    return handle;
}

static void *dry_build(Device *device, const Source *source, Text *binary, Text *log, Error *error) {
    (void)binary, (void)log, (void)error;
    return keep(device, json_string(source->defines));
}

static bool dry_kernel(Device *device, void *program, const char *name, Kernel *kernel, Error *error) {
    (void)error;
    json_t *handle = json_pack("{ss sO}", "kernel", name, "defines", program);
    *kernel = (Kernel){.handle = keep(device, handle), .max_group = device->info.max_group};
    return true;
}

static bool dry_allocate(Device *device, Buffer *buffer, Error *error) {
    (void)device, (void)error;
    buffer->handle = buffer->host = buffer->kind == MEMORY_PINNED ? allocate(buffer->bytes, 1) : NULL;
    return true;
}

static void dry_release(Device *device, Buffer *buffer) {
    (void)device;
    free(buffer->handle);
}

static bool dry_image(Device *device, const Buffer *pixels, const ImageShape *shape, Buffer *image,
                      Error *error) {
    (void)device, (void)pixels, (void)shape->size[0], (void)shape->size[1], (void)image, (void)error;
    return true;
}

static bool dry_launch(Device *device, unsigned queue, const Launch *launch, Error *error) {
    (void)device, (void)queue, (void)launch, (void)error;
    return true;
}

static bool dry_copy(Device *device, unsigned queue, const Copy *copy, Error *error) {
    (void)device, (void)queue, (void)copy, (void)error;
    return true;
}

static bool dry_finish(Device *device, Error *error) {
    (void)device, (void)error;
    return true;
}

static bool dry_tensor_map(Device *device, const Buffer *array, const TensorShape *shape, void *map,
                           Error *error) {
    (void)device, (void)array, (void)shape, (void)map, (void)error;
    return true;
}

static json_t *describe_variant(Session *session, const Benchmark *benchmark, const Settings *variant) {
    Trial trial = {.session = session,
                   .benchmark = benchmark,
                   .variant = settings_merge(variant->text, benchmark->level ? "set=32768" : ""),
                   .size = benchmark->sizes.dimensions == 2 || benchmark->check == product_check
                               ? SIDE
                               : benchmark->sizes.least,
                   .trips = benchmark->scaling == SCALE_BAND ? UINT32_MAX : TRIPS};
    if (!trial_prepare(&trial)) {
        fprintf(stderr, "%s [%s]: %s\n", benchmark->id, variant->text, trial.error.message);
        exit(1);
    }
    json_t *launches = json_array();
    for (const Step *step = trial.steps; step < trial.steps + trial.step_count; step++) {
        if (step->kind != STEP_LAUNCH)
            continue;
        json_t *launch = json_copy(step->launch.kernel.handle);
        json_put_number(launch, "threads", (double)(step->launch.groups[0] * step->launch.group[0]));
        json_array_append_new(launches, launch);
    }
    json_t *described = json_pack("{ss so}", "settings", variant->text, "launches", launches);
    json_put_flag(described, "lower_bound", trial.lower_bound);
    json_put_number(described, "size", (double)trial.size);
    json_put_number(described, "trips", (double)trial.trips);
    json_put_number(described, "work", trial.work);
    json_put_number(described, "dram_bytes", trial.dram_bytes);
    trial_release(&trial);
    return described;
}

static json_t *describe_benchmark(Session *session, const Benchmark *benchmark, const DeviceFacts *facts) {
    Candidates candidates = candidates_of(benchmark, session->info);
    if (benchmark->why_unsupported && benchmark->why_unsupported(benchmark, session->info))
        candidates.count = 0;
    json_t *variants = json_array();
    for (size_t i = 0; i < candidates.count; i++) {
        json_t *variant = describe_variant(session, benchmark, &candidates.list[i]);
        bool unproven = i >= candidates.proven_count;
        json_put_flag(variant, "unproven", unproven);
        json_put_flag(variant, "first",
                      i < (unproven ? candidates.proven_count + candidates.unproven_first_count
                                    : candidates.first_count));
        json_array_append_new(variants, variant);
    }
    ScopedArena arena = {0};
    Recipe recipe = recipe_of(&arena, benchmark, "", session->info);
    const Sizes *sizes = &benchmark->sizes;
    json_t *described =
        json_pack("{si ss ss? s[II] so}", "revision", (int)revision_now(benchmark->id, facts), "source",
                  benchmark->files ? recipe.source.text : "", "settings", benchmark->settings, "sizes",
                  (json_int_t)sizes->cpu, (json_int_t)sizes->gpu, "variants", variants);
    json_object_set_new(described, "in_full", json_boolean(benchmark->flags & IN_FULL));
    return described;
}

static json_t *describe_chip(DeviceInfo *info) {
    const Backend *real = info->backend;
    DryDevice device = {{&device.backend, .info = *info},
                        {.allocate = dry_allocate,
                         .image = dry_image,
                         .release = dry_release,
                         .build = dry_build,
                         .kernel = dry_kernel,
                         .launch = dry_launch,
                         .copy = dry_copy,
                         .finish = dry_finish,
                         .tensor_map = dry_tensor_map},
                        json_array()};
    Session session = {.device = &device.base, .info = info, .pool = {&device.base, .budget_bytes = GIB(4)}};
    DeviceFacts facts = {
        .backend = (char *)real->name, .architecture = info->architecture, .type = info->type};
    json_t *benchmarks = json_object();
    for (size_t i = 0; catalogue_at(i); i++)
        json_object_set_new(benchmarks, catalogue_at(i)->id,
                            describe_benchmark(&session, catalogue_at(i), &facts));
    pool_empty(&session.pool);
    free(session.kernels);
    json_decref(device.handles);
    return benchmarks;
}

int main(void) {
    json_t *chips = json_object();
    DeviceInfo info;
    for (size_t i = 0; chip_at(i, &info); i++)
        json_object_set_new(chips, info.name, describe_chip(&info));
    int status = json_dumpf(chips, stdout, JSON_COMPACT);
    json_decref(chips);
    return status != 0;
}
